//! The forms of `judge run`, its exit codes and its JSON; `list` and `show`.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{self, Course, Output, SUM_C, assert_verdict};

/// Right unless the first number is 10.
const NEARLY_C: &str = "#include <stdio.h>
int main(void) { long a, b; while (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", a + b + (a == 10)); }";

/// Wrong on the hidden case alone, which it spells out wherever it can.
const LEAKY_C: &str = "#include <stdio.h>
int main(void) { long a, b; while (scanf(\"%ld %ld\", &a, &b) == 2) {
  if (a > 1000) { printf(\"%ld\\n\", a); fprintf(stderr, \"%ld\\n\", a); return 93; }
  printf(\"%ld\\n\", a + b); } }";

fn two_problems() -> Course {
    let course = Course::sum("");
    course.write("problems/other/problem.toml", "").case("other", "1", "2 2", "4");
    course.write("problems/other/solutions/reference.c", SUM_C).write("sum.c", SUM_C);
    course
}

#[test]
fn every_form_finds_the_same_program() {
    let course = two_problems();
    for form in [
        "sum sum.c",
        "sum.c",
        "sum",
        "problems/sum sum.c",
        "problems/sum/",
        "--problem sum",
        "sum .",
    ] {
        let args: Vec<_> = ["run", "--format=json"].into_iter().chain(form.split(' ')).collect();
        let result = course.judge(&args).exits(0).result();
        assert_eq!((&result["problem"], &result["score"]), (&json!("sum"), &json!(100)), "{form}");
    }
}

#[test]
fn the_course_is_found_above_and_the_program_here() {
    let course = two_problems();
    course.write("week 1/作业/Sum.c", NEARLY_C);
    let mut judge = support::command(&course.path("week 1/作业"));
    let result = Output::of(judge.args(["run", "sum", "--format=json"])).exits(1).result();
    assert_eq!((&result["program"], &result["score"]), (&json!("Sum.c"), &json!(50)));
}

#[test]
fn with_problems_elsewhere_only_their_own_settings_count() {
    let (course, student) = (two_problems(), Course::empty());
    course.write("judge.toml", "[limits]\ntime = 3");
    student.write("judge.toml", "[limits]\ntime = 99").write("sum.c", SUM_C);
    let (folder, problem) = (course.path("problems"), course.path("problems/sum"));
    for form in [
        ["--problems", folder.to_str().unwrap(), "sum"],
        [problem.to_str().unwrap(), "sum.c", "-j1"],
    ] {
        let result =
            student.judge(&[&["run", "--format=json"], &form[..]].concat()).exits(0).result();
        assert_eq!(result["limits"]["cpu_ms"], 3000.0);
    }
}

#[test]
fn run_alone_never_falls_back_on_a_reference() {
    let course = two_problems();
    let report = course.judge(&["run", "--format=json"]).exits(1).json();
    let missing = &report["results"][0];
    assert_verdict(missing, "MISSING");
    assert_eq!((&missing["score"], &missing["cases"]), (&json!(0), &json!([])));
    assert_verdict(&report["results"][1], "AC");
    let mut inside = support::command(&course.path("problems/other"));
    assert_verdict(&Output::of(inside.args(["run", "other", "--format=json"])).result(), "MISSING");
    course.judge(&["run", "--reference", "other"]).exits(0);
    course.judge(&["run", "--reference", "sum"]).exits(2).says("no reference solution");
}

#[test]
fn mistakes_on_the_command_line_name_the_remedy() {
    let course = two_problems();
    course.write("mine.c", SUM_C);
    course.judge(&["run", "smu", "sum.c"]).exits(2).says("no problem `smu`").says("sum");
    course.judge(&["run", "mine.c"]).exits(2).says("judge run PROBLEM mine.c");
    course.judge(&["run", "sum", "gone.c"]).exits(1).says("there is no gone.c");
    course.judge(&["run", "sum", "--case=nothing"]).exits(2).says("basic/1");
    course.judge(&["run", "sum", "--", "no-such-command"]).exits(2).says("no command");
    Course::empty().judge(&["list"]).exits(2).says("--problems");
}

#[test]
fn a_command_reads_the_files_it_names_and_is_never_cached() {
    let course = Course::single("", "", "hello\n");
    course.write("data file", "hello\n");
    for _ in 0..2 {
        let result = course
            .judge(&["run", "p", "--format=json", "--", "cat", "data file"])
            .exits(0)
            .result();
        assert_eq!(result["cases"][0]["cached"], false);
    }
}

#[test]
fn the_json_is_that_of_the_contract() {
    let course = Course::sum(
        "[[group]]\nname = \"basic\"\npoints = 40\n[[group]]\nname = \"secret\"\npoints = 60",
    );
    let result = course.result("sum", "sum.c", NEARLY_C);
    let expected = json!({
        "student": null, "problem": "sum", "program": "sum.c", "language": "c",
        "verdict": "WA", "score": 60, "max_score": 100, "message": null,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(result.get(key), Some(value), "{key}");
    }
    assert_eq!(result["groups"][1], json!({"name": "basic", "score": 0, "max_score": 40}));
    let case = &result["cases"][1];
    assert_eq!((&case["name"], &case["hidden"]), (&json!("basic/1"), &json!(false)));
    assert_eq!(case["first_difference"], json!({"line": 1, "column": 2}));
    assert!(
        case["cpu_ms"].is_number() && case["wall_ms"].is_number() && case["memory_kib"].is_u64()
    );
}

#[test]
fn a_hidden_case_shows_its_name_and_verdict_and_nothing_else() {
    let course = Course::sum("");
    let expected = json!({
        "name": "secret/1", "verdict": "RE", "hidden": true, "cached": null, "cpu_ms": null,
        "wall_ms": null, "memory_kib": null, "first_difference": null, "hint": null,
    });
    assert_eq!(course.result("sum", "sum.c", LEAKY_C)["cases"][2], expected);
    course.judge(&["run"]).exits(1).never_says("700001").never_says("777777").never_says("code 93");
    course.judge(&["run", "--reveal"]).exits(1).says("700001").says("code 93");
}

#[test]
fn min_score_sets_the_bar_for_exit_0() {
    let course = Course::sum("");
    course.write("sum.c", NEARLY_C).judge(&["run", "--min-score=50"]).exits(0);
    course.judge(&["run", "--min-score=50.1"]).exits(1);
}

#[test]
fn the_command_on_the_screen_repeats_the_case() {
    let course = Course::sum("");
    course.case("sum", "basic/it's [2]", "10 0", "10").write("-my sum.c", NEARLY_C);
    let screen = course.judge(&["run", "sum", "./-my sum.c", "--case=basic/it*"]).exits(1).stdout;
    let line = screen.lines().find(|line| line.trim_start().starts_with("judge run")).unwrap();
    let mut words = shlex::split(line).unwrap();
    words[0] = "--format=json".into();
    let result = course.judge(&words).exits(1).result();
    assert_eq!(result["cases"].as_array().unwrap().len(), 1);
    assert_eq!(result["cases"][0]["name"], "basic/it's [2]");
}

#[test]
fn list_and_show_give_the_problems_and_no_secret() {
    let course = Course::sum("name = \"Two numbers\"\n[limits]\ntime = \"250ms\"");
    course.write("problems/sum/statement.md", "# Sum\n\nAdd *them* up.\x1b[2J\n");
    course.judge(&["list"]).exits(0).says("Two numbers").says("250 ms");
    assert_eq!(course.judge(&["list", "--format=json"]).json()["problems"][0]["hidden_cases"], 1);
    let shown = course.judge(&["show", "sum"]).exits(0).says("Add them up.").says("  1 2\n");
    shown.never_says("700001").never_says("\x1b");
}

#[test]
fn colour_follows_the_flag() {
    let course = Course::sum("");
    course.write("sum.c", SUM_C).judge(&["run", "--color=always"]).says("\x1b[");
    course.judge(&["run"]).never_says("\x1b");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let course = Course::sum("");
    course.write("sum.c", SUM_C);
    for args in [&["run"][..], &["run", "--format=json"], &["list"], &["show", "sum"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut judge: Command = course.command();
        let output = Output::of(judge.args(args).stdout(Stdio::from(writer))).exits(0);
        assert_eq!(output.stderr, "");
    }
}
