//! Screens drawn from made-up results.

use std::io::Cursor;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::Screen;
use crate::check::Comparison;
use crate::results::{CaseResult, Report};
use crate::text::Excerpt;

fn case(name: &str, verdict: &str) -> Value {
    let hidden = name.starts_with("secret");
    json!({"name": name, "verdict": verdict, "hidden": hidden, "cached": false,
           "cpu_ms": 1.5, "memory_kib": 2048})
}

fn wrong(name: &str, expected: &str, output: &str) -> Value {
    let examined =
        Comparison::default().examine(&mut Cursor::new(expected), &mut output.as_bytes());
    let difference = examined.unwrap().0.unwrap();
    let mut case = case(name, "WA");
    case["summary"] = difference.summary.into();
    case["detail"] = json!({"input": Excerpt::head(b"1 2\n", 4, 5), "diff": difference.diff});
    case
}

fn result(student: &str, problem: &str, verdict: &str, cases: Vec<Value>) -> Value {
    let score = (verdict != "JE").then_some(30);
    json!({"student": student, "problem": problem, "verdict": verdict, "score": score,
           "max_score": 100, "groups": [], "cases": cases})
}

fn report(results: Vec<Value>) -> Report {
    serde_json::from_value(json!({"schema": 1, "sandbox": "landlock", "results": results})).unwrap()
}

/// Removes the escapes of our own styles. Any other escape stays.
fn plain(text: &str) -> String {
    crate::text::pattern(r"\x1B\[[0-9]{1,2}m").replace_all(text, "").into_owned()
}

fn run(width: usize, results: Vec<Value>) -> String {
    let repeat = |_: &_, case: &CaseResult| format!("judge run --case {}", case.name);
    plain(&Screen { width }.run(&report(results).redact(false), &repeat))
}

#[track_caller]
fn assert_shows(screen: &str, part: &str) {
    assert!(screen.contains(part), "no\n{part}\nin\n{screen}");
}

#[track_caller]
fn assert_fits(screen: &str, width: usize) {
    assert!(screen.lines().all(|line| line.width() <= width), "wider than {width}:\n{screen}");
}

#[test]
fn a_diff_is_unified_when_narrow_and_side_by_side_when_wide() {
    let results =
        || vec![result("", "p", "WA", vec![wrong("1", "迷宫\n出口 12\n", "迷宫\n出口 13\n")])];
    let unified = ["    1 │ 迷宫", "  - 2 │ 出口 12", "  + 2 │ 出口 13", "      │       ^"];
    assert_shows(&run(80, results()), &unified.join("\n"));
    let side_by_side = [
        "    1 │ 迷宫                    1 │ 迷宫",
        "  - 2 │ 出口 12               + 2 │ 出口 13",
        "      │                           │       ^",
    ];
    assert_shows(&run(160, results()), &side_by_side.join("\n"));
}

#[test]
fn long_lines_fit_any_width_and_keep_their_difference() {
    let same = "迷x".repeat(2500);
    let case = wrong("1", &format!("{same}A{same}"), &format!("{same}B{same}"));
    for width in [40, 61, 80, 99, 100, 160, 400] {
        let screen = run(width, vec![result("", "p", "WA", vec![case.clone()])]);
        assert_fits(&screen, width);
        let column = |mark| {
            let line = screen.lines().find(|it| it.contains('│') && it.contains(mark)).unwrap();
            line[..line.find(mark).unwrap()].width()
        };
        assert_eq!(column('B'), column('^'), "{screen}");
    }
}

#[test]
fn a_line_that_fits_the_screen_is_shown_whole() {
    for width in [40, 80, 100, 120, 200] {
        for length in 1..width - 9 {
            let line = "x".repeat(length.min(95));
            let case = wrong("1", &format!("{line}.\n"), &format!("{line}\n"));
            let screen = run(width, vec![result("", "p", "WA", vec![case])]);
            assert_fits(&screen, width);
            assert_shows(&screen, &format!("- 1 │ {line}."));
            assert_shows(&screen, &format!("+ 1 │ {line}\n"));
        }
    }
}

#[test]
fn many_passes_fold_but_a_failure_or_a_rerun_keeps_its_line() {
    let mut cases: Vec<_> = (1..=40).map(|n| case(&format!("basic/{n}"), "AC")).collect();
    cases[19] = wrong("basic/20", "1\n", "2\n");
    cases[39]["rerun"] = true.into();
    let lines = [
        "  ✓ AC  basic/1 … 19   ≤ 1.5 ms  ≤ 2 MiB  19 cases",
        "  ✗ WA  basic/20         1.5 ms    2 MiB",
        "  ✓ AC  basic/21 … 39  ≤ 1.5 ms  ≤ 2 MiB  19 cases",
        "  ✓ AC  basic/40         1.5 ms    2 MiB  rerun",
    ];
    assert_shows(&run(80, vec![result("", "p", "WA", cases)]), &lines.join("\n"));
}

#[test]
fn a_hidden_failure_is_explained_but_not_shown() {
    let cases = vec![case("sample/1", "AC"), wrong("secret/1", "777\n", "888\n")];
    let screen = run(80, vec![result("", "p", "WA", cases)]);
    assert_shows(&screen, "Only hidden cases fail");
    assert!(!["777", "888", "--case"].iter().any(|secret| screen.contains(secret)), "{screen}");
}

#[test]
fn a_judge_error_leaves_no_total() {
    let results = || vec![result("ada", "p", "WA", vec![]), result("ada", "q", "JE", vec![])];
    assert_shows(&run(80, results()), "?/200");
    let table = plain(&Screen { width: 80 }.class(&report(results())));
    let row = table.lines().find(|line| line.starts_with("ada")).unwrap();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>(), ["ada", "30", "WA", "JE"]);
    assert_shows(&table, "JE in q");
}

#[test]
fn a_class_of_many_problems_and_long_names_loses_no_cell() {
    let names = ["欧阳".repeat(20) + "甲", "欧阳".repeat(20) + "乙", "bo".into()];
    let row =
        |name| (1..=14).map(move |n| result(name, &format!("problem-{n}"), "MISSING", vec![]));
    let results = names.iter().map(String::as_str).flat_map(row).collect();
    let table = plain(&Screen { width: 80 }.class(&report(results)));
    assert_fits(&table, 80);
    assert_eq!((table.matches("30 MISSING").count(), table.matches("420").count()), (42, 3));
    assert!(table.contains('甲') && table.contains('乙'), "{table}");
}

#[test]
fn late_work_notes_and_unmatched_files_reach_the_instructor() {
    let mut class = report(vec![result("ada", "p", "WA", vec![])]);
    let ada =
        json!({"id": "ada", "late": true, "notes": ["two versions"], "unmatched": ["essay.c"]});
    class.students = vec![serde_json::from_value(ada).unwrap()];
    let table = plain(&Screen { width: 80 }.class(&class));
    assert_shows(&table, "ada      30 WA     30  late");
    assert_shows(&table, "  ada\n    two versions\n    matched to no problem: essay.c");
}

#[test]
fn a_crash_points_at_its_line_and_like_failures_are_named_once() {
    let crash = |name| {
        let mut case = case(name, "RE");
        case["summary"] = "it crashed".into();
        case["hint"] = json!({"kind": "crash", "text": "Look at line 10."});
        let context = json!([[9, "{"], [10, "\t迷 = a[i];"]]);
        case["detail"] =
            json!({"source": {"file": "a.c", "line": 10, "column": 6, "context": context}});
        case
    };
    let screen = run(80, vec![result("", "p", "RE", ["1", "2", "3"].map(crash).into())]);
    assert_shows(&screen, "a.c:10:6\n     9 │ {\n  > 10 │     迷 = a[i];\n       │          ^\n");
    assert_shows(&screen, "RE  the same on 2, 3");
    assert_eq!(screen.matches("Hint: Look at line 10.").count(), 1);
}

#[test]
fn a_statement_is_wrapped_with_its_lists_code_and_tables() {
    let text = "# Maze\n\nFind the **shortest** way through a maze of `n` rows, $a_1*b_1*c$.\n\n\
                1. up\n   - or\n2. down\n\n```\n#.\n```\n\n| a | b |\n|-|-:|\n| 迷宫 | 10 |\n";
    let shown = "Maze\n\nFind the shortest way through a maze of\n`n` rows, $a_1*b_1*c$.\n\n \
                 1. up\n      • or\n 2. down\n\n    #.\n\n  a      b\n  迷宫  10\n";
    assert_eq!(plain(&Screen { width: 40 }.markdown(text)), shown);
}

fn awkward_text() -> impl Strategy<Value = String> {
    let controls = ["\x1B[2J", "\x1B]0;x\x07", "\r", "\n", "\t", "\0", "\u{9B}", "\u{202E}"];
    let commands = ["::error::", ":", "##", "[error]", "##[error]"];
    let ordinary = [" ", "迷宫", "e\u{301}", "a-rather-long-word-with-no-space-in-it", "> ", "- "];
    let pieces = [&controls[..], &commands, &ordinary].concat();
    prop::collection::vec(select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_control_character_or_command_reaches_the_terminal(
        text in awkward_text(),
        other in awkward_text(),
        verdict in select(vec!["WA", "CE", "JE", "MISSING"]),
        width in 0..170usize,
    ) {
        let mut case = wrong(&text, &format!("{other}1"), &format!("{text}2"));
        let excerpt = Excerpt::head(text.as_bytes(), text.len() as u64, 9);
        case["hint"] = json!({"kind": "prompt", "text": text});
        case["detail"] = json!({
            "diff": case["detail"]["diff"], "input": excerpt, "input_path": text, "args": [text],
            "stderr": excerpt, "notes": [text],
            "source": {"file": text, "line": 1, "column": 3, "context": [[1, text]]},
        });
        let mut result = result(&text, &text, verdict, vec![case, wrong("2", "1", &text)]);
        result["message"] = text.clone().into();
        result["program"] = text.clone().into();
        let results = vec![result; 2];
        let mut class = report(results.clone());
        (class.title, class.warnings) = (Some(text.clone()), vec![text.clone()]);

        let screen = Screen { width };
        let shown = run(width, results) + &plain(&(screen.class(&class) + &screen.markdown(&text)));
        for line in shown.split('\n') {
            prop_assert!(!line.contains(|c: char| c.is_control() || c == '\u{202E}'), "{line:?}");
            prop_assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{line:?}");
        }
    }
}
