//! Properties of all writers together, on reports made from a fixed seed.

use std::io::Read;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use super::feedback::Feedback;
use super::platform::{classroom50, gradescope};
use super::{annotation, csv, html, junit, markdown};
use crate::results::{CaseText, Exhibit, FurtherDetails, Report};

/// A case's verdict, and whether it is hidden.
type Shape = Vec<(&'static str, bool)>;

fn check<S: Strategy>(strategy: S, property: impl Fn(S::Value)) {
    let config = Config { cases: 48, failure_persistence: None, ..Config::default() };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let outcome = TestRunner::new_with_rng(config, seeded).run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap();
}

fn shapes() -> impl Strategy<Value = Shape> {
    let verdict = prop::sample::select(&["AC", "WA", "TLE", "MLE", "OLE", "RE", "SKIP", "JE"][..]);
    prop::collection::vec((verdict, any::<bool>()), 1..6)
}

/// A case with `text` and `number` wherever a program or a case can put one.
fn case(name: String, (verdict, hidden): (&str, bool), text: &str, number: u32) -> Value {
    let excerpt = json!({"lines": [text], "cut": number.is_multiple_of(2), "bytes": number});
    let line = json!({"number": number, "spans": [{"text": text, "emphasised": true}]});
    let diff = json!({
        "rows": [{"expected": line, "output": line, "changed": true}],
        "legend": [{"symbol": text, "name": text}],
    });
    json!({
        "name": name, "verdict": verdict, "hidden": hidden, "summary": text,
        "cached": number.is_multiple_of(2), "rerun": number.is_multiple_of(3),
        "cpu_ms": number, "wall_ms": number, "memory_kib": number, "credit": 1.0 / f64::from(number),
        "first_difference": {"line": number, "column": number},
        "hint": {"kind": "crash", "text": text},
        "detail": {
            "input_path": text, "input": excerpt, "args": [text], "output": excerpt, "answer": excerpt,
            "diff": (verdict == "WA").then_some(diff), "stderr": excerpt, "notes": [text],
            "dialogue": {"start": [{"by": "program", "text": text}], "omitted": number},
            "source": {"file": text, "line": number, "column": number, "context": [[number, text]]},
        },
    })
}

fn result(student: &str, shape: &Shape, shown: &str, (secret, number): (&str, u32)) -> Value {
    let case = |(index, &shape): (usize, &(&str, bool))| match shape {
        (_, true) => case(format!("g/{index}"), shape, secret, number),
        (_, false) => case(format!("g/{index}{shown}"), shape, shown, 7),
    };
    let has = |wanted| shape.iter().any(|(verdict, _)| *verdict == wanted);
    let failed = ["JE", "WA", "TLE", "MLE", "OLE", "RE"].into_iter().find(|&it| has(it));
    let score = (!has("JE")).then_some(33.33);
    json!({
        "student": student, "problem": "p", "program": shown, "language": shown, "message": shown,
        "verdict": failed.unwrap_or("AC"), "score": score, "max_score": 100, "fingerprint": "same",
        "shrunk": shape.iter().position(|(_, hidden)| *hidden).map(|index| json!({
            "input": secret, "from_case": format!("g/{index}"), "is_smaller": true,
            "failure": case((index, &shape[index])),
        })),
        "hint": {"kind": "portability", "text": shown},
        "warnings": [{"text": shown, "source": {"file": shown, "line": 1, "context": [[1, shown]]}}],
        "sources": [{"name": shown, "text": shown, "cut": false}],
        "groups": [{"name": "g", "score": score, "max_score": 100}],
        "cases": shape.iter().enumerate().map(case).collect::<Value>(),
    })
}

fn report(title: &str, students: Value, results: &[Value]) -> Report {
    let problems = json!([{"id": "p", "name": title, "max_score": 100}]);
    let mut report: Report = serde_json::from_value(json!({
        "schema": 1, "sandbox": "none", "title": title, "problems": problems,
        "students": students, "results": results,
    }))
    .unwrap();
    // Whatever the details hold is also in the other places where a class keeps its evidence.
    for result in &mut report.results {
        let details = result.cases.iter().filter_map(|it| Some((it, *it.detail.clone()?)));
        for (case, detail) in details.clone() {
            let input = crate::text::Excerpt::clone(&detail.input);
            let expected = vec![Exhibit { title: input.lines.concat(), text: input.clone() }];
            let texts = report.case_texts.entry(result.problem.clone()).or_default();
            texts.insert(case.name.clone(), CaseText { hidden: case.hidden, input, expected });
        }
        result.further_details = FurtherDetails::pack(details.map(|(case, it)| (&case.name, it)));
    }
    report
}

/// A page, followed by all the parts that it holds compressed.
fn unpacked(page: &str) -> String {
    let chunks = page.lines().filter_map(|line| line.strip_suffix("</script>")?.split_once("\">"));
    chunks.fold(page.to_owned(), |all, (_, data)| {
        let (packed, mut parts) = (BASE64_STANDARD.decode(data).unwrap(), String::new());
        flate2::read::ZlibDecoder::new(&packed[..]).read_to_string(&mut parts).unwrap();
        // Had a text's own NUL got in, it would have moved every later part to a wrong address.
        assert!(parts.split('\0').skip(1).all(|part| part.trim_start().starts_with('<')));
        all + &parts.replace('\0', "")
    })
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The first student's feedback, as text and as HTML.
fn feedback(report: &Report, reveal: bool) -> [String; 2] {
    let (student, results) = report.by_student().next().unwrap();
    let feedback = Feedback::for_student(report, student, results, reveal);
    [feedback.text(), written(|to| html::feedback(to, &feedback))]
}

fn all_reports(report: Report, reveal: bool) -> Vec<String> {
    let report = report.redact(reveal);
    let annotations = report.programs().flat_map(|result| annotation::of(&result));
    vec![
        written(|to| super::json::write(to, &*report)),
        written(|to| junit::write(to, &report)),
        written(|to| html::write(to, &report)),
        String::from_utf8(csv::gradebook(&report)).unwrap(),
        markdown::write(&report, usize::MAX),
        gradescope(&report).to_string(),
        json!(classroom50(&report, |_| None, SystemTime::UNIX_EPOCH)).to_string(),
        format!("{:?}", annotations.collect::<Vec<_>>()),
    ]
}

#[test]
#[ignore = "slow"]
fn nothing_that_a_student_sees_depends_on_a_hidden_case() {
    check((shapes(), "\\PC{1,20}", 3..100_000_u32), |(shape, secret, number)| {
        let outputs = |secret, reveal| {
            let results = [result("ada", &shape, "shown", secret)];
            let class = report("T", json!([{"id": "ada"}]), &results);
            let mut outputs = all_reports(report("T", json!([]), &results), reveal);
            outputs.extend(feedback(&class, reveal));
            outputs.extend(all_reports(class, reveal));
            outputs
        };
        assert_eq!(outputs((&secret, number), false), outputs(("other", 2), false));
        // The same comparison does tell two secrets apart once they are revealed.
        let has_secret = shape.iter().any(|(_, hidden)| *hidden);
        assert_eq!(outputs((&secret, number), true) != outputs(("other", 2), true), has_secret);
    });
}

#[test]
fn feedback_depends_on_no_classmate_and_no_private_note() {
    check((shapes(), shapes(), "\\PC{1,20}"), |(own, others, private)| {
        let outputs = |others: &Shape, private: &str| {
            let mut own = result("ada", &own, "shown", ("secret", 2));
            own["adjustment"] = json!({"judged": 1, "note": private});
            let students = json!([{"id": "ada", "notes": [private]}, {"id": private}]);
            let mut class =
                report("T", students, &[own, result(private, others, private, ("", 2))]);
            class.warnings.push(private.into());
            feedback(&class, true)
        };
        assert_eq!(outputs(&others, &private), outputs(&own, "other"));
    });
}

#[test]
#[ignore = "slow"]
fn nothing_that_is_sent_to_a_student_depends_on_the_words_of_a_fault_or_on_a_path() {
    check(
        (shapes(), "[^/]{1,20}", any::<bool>(), any::<bool>()),
        |(mut shape, text, review, reveal)| {
            shape.push(("JE", false));
            let reports = |private: &str| {
                let mut own = result("ada", &shape, "shown", ("secret", 2));
                for (index, &kind) in shape.iter().enumerate() {
                    if kind.0 == "JE" {
                        own["cases"][index] = case(format!("g/{index}"), kind, private, 7);
                    }
                    own["cases"][index]["judge_message"] = private.into();
                    own["cases"][index]["detail"]["input_path"] = private.into();
                }
                (own["message"], own["program"]) =
                    (private.into(), format!("/{private}/ada/p.c").into());
                own["review"] = review.into();
                let mut run = report("T", json!([]), &[own.clone()]);
                run.results[0].student = None;
                run.warnings.push(private.into());
                (run, report("T", json!([{"id": "ada"}]), &[own]))
            };
            let sent = |private| {
                let (run, class) = reports(private);
                let run = Report::clone(&run.redact(reveal).for_student());
                (all_reports(run, reveal), feedback(&class, reveal))
            };
            let private = format!("a{text}");
            assert_eq!(sent(&private), sent("other"));
            let index = |private| written(|to| html::index(to, &reports(private).1));
            assert_ne!(index(&private), index("other"));
        },
    );
}

#[test]
fn text_never_becomes_markup() {
    let pieces =
        ["<x>", "</script>", "<!--", "]]>", "\"", "'", "&", "`", "\n```\n", "|", "\0", "\x1b"];
    let texts = prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..6);
    check((shapes(), texts), |(shape, pieces)| {
        let text = format!("<x>[a](b){}", pieces.concat());
        let results = [result(&text, &shape, &text, (&text, 2))];
        let student = json!({"id": text, "notes": [text], "identity": {"names": [text]}});
        for students in [json!([]), json!([student])] {
            let report = report(&text, students, &results).redact(true);
            let page = unpacked(&written(|to| html::write(to, &report)));
            assert!(page.contains("<article class=\"program\">"));
            assert!(!page.contains("<x>") && !page.contains("<!--") && !page.contains('\0'));
            assert_eq!(page.matches("<script").count(), page.matches("</script").count());
            let xml = written(|to| junit::write(to, &report));
            let xml = roxmltree::Document::parse(&xml).unwrap();
            assert!(!xml.descendants().any(|node| node.has_tag_name("x")));
            let markdown = markdown::write(&report, usize::MAX);
            for event in pulldown_cmark::Parser::new(&markdown) {
                use pulldown_cmark::{Event::*, Tag::Link};
                let is_markup = matches!(event, Html(_) | InlineHtml(_) | Start(Link { .. }));
                assert!(!is_markup, "{markdown}");
            }
        }
    });
}

#[test]
fn a_page_shows_the_hint_the_dialogue_and_the_line_of_a_crash() {
    let results = [result("ada", &vec![("RE", false)], "it", ("", 2))];
    let [_, page] = feedback(&report("T", json!([{"id": "ada"}]), &results), false);
    for part in ["Hint:</b> it", "Note:</b> it", "\"you\">it", "it:7:7", "aria-current=\"true\">it"]
    {
        assert!(page.contains(part), "no {part} in {page}");
    }
}

/// All that a student may read of `result`, with the name of each writer.
fn sent_of(result: Value) -> Vec<(&'static str, String)> {
    let results = [result];
    let mut texts = all_reports(report("T", json!([]), &results), false);
    texts.extend(feedback(&report("T", json!([{"id": "ada"}]), &results), false));
    let names = "json junit html csv markdown gradescope classroom50 annotations text page";
    names.split(' ').zip(texts).filter(|(name, _)| !["json", "csv"].contains(name)).collect()
}

#[test]
fn every_writer_gives_a_programs_hint_and_warnings_once() {
    for verdict in ["AC", "WA", "CE"] {
        let mut result = result("ada", &vec![(verdict, false)], "shown", ("", 2));
        if verdict == "CE" {
            (result["verdict"], result["cases"]) = ("CE".into(), json!([]));
        }
        result["hint"]["text"] = "Advice".into();
        let source = json!({"file": "lucky.c", "line": 2, "context": [[2, "total++"]]});
        result["warnings"] = json!([{"text": "Unset", "source": source}]);
        for (writer, text) in sent_of(result) {
            for part in ["Advice", "Unset", "lucky.c", "total++"] {
                assert_eq!(text.matches(part).count(), 1, "{part} in {writer}: {text}");
            }
        }
    }
}

#[test]
fn a_hint_that_the_shown_case_gives_is_not_repeated() {
    let mut result = result("ada", &vec![("WA", false)], "shown", ("", 2));
    result["hint"]["text"] = "Advice".into();
    result["cases"][0]["hint"] = result["hint"].clone();
    for (writer, text) in sent_of(result) {
        assert_eq!(text.matches("Advice").count(), 1, "{writer}: {text}");
    }
}

#[test]
fn groups_that_are_not_summed_make_one_test() {
    let mut result = result("", &vec![("WA", false)], "", ("", 2));
    let group = |name, score| json!({"name": name, "score": score, "max_score": 100});
    result["groups"] = json!([group("g", 33.33), group("h", 100.0)]);
    let document = gradescope(&report("T", json!([]), &[result]).redact(false));
    let [test] = &document["tests"].as_array().unwrap()[..] else { panic!("{document}") };
    assert_eq!([&test["score"], &test["max_score"]], [33.33, 100.0]);
}

#[test]
fn platforms_get_scores_that_add_up() {
    check(prop::collection::vec((1..5000_u32, 0..=7_u32), 1..8), |groups| {
        let round = |points: f64| (points * 100.0).round() / 100.0;
        let exact: Vec<_> = (groups.iter())
            .map(|&(size, sevenths)| (f64::from(size * sevenths) / 2100.0, f64::from(size) / 300.0))
            .collect();
        let (score, max_score) =
            exact.iter().fold((0.0, 0.01), |sum, group| (sum.0 + group.0, sum.1 + group.1));
        let group = |(index, &(score, max)): (usize, &(f64, f64))| {
            let name = index.to_string();
            json!({"name": name, "score": round(score), "max_score": round(max)})
        };
        let mut result = result("", &vec![("WA", false)], "", ("", 2));
        result["groups"] = exact.iter().enumerate().map(group).collect();
        (result["score"], result["max_score"]) = (round(score).into(), round(max_score).into());
        let report = report("T", json!([]), &[result]).redact(false);
        let sum = |document: &Value, key: &str| {
            let tests = document["tests"].as_array().unwrap().iter();
            round(tests.map(|test| test[key].as_f64().unwrap()).sum())
        };
        let cents = gradescope(&report);
        assert_eq!(sum(&cents, "score"), round(score));
        assert_eq!(sum(&cents, "max_score"), round(max_score));
        let whole = classroom50(&report, |_| None, SystemTime::UNIX_EPOCH).unwrap();
        for (key, exact) in [("score", score), ("max-score", max_score)] {
            assert_eq!(whole[key].as_u64().unwrap() as f64, sum(&whole, key));
            assert!((sum(&whole, key) - exact).abs() < 1.5);
        }
    });
}
