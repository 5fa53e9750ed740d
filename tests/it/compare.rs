//! What counts as the right output, and how a wrong one is shown.

use serde_json::{Value, json};

use crate::support::{Course, Output, assert_verdict};

/// A course whose cases each give `cat` what to print, and say what was expected.
fn course(check: &str, cases: &[(impl AsRef<[u8]>, impl AsRef<[u8]>)]) -> Course {
    let course = Course::empty();
    course.write("problems/p/problem.toml", format!("[check]\n{check}"));
    for (number, (output, expected)) in cases.iter().enumerate() {
        course.case("p", &number.to_string(), output, expected);
    }
    course
}

#[track_caller]
fn assert_verdicts(check: &str, cases: &[(&str, &str, &str)]) {
    let texts: Vec<_> = cases.iter().map(|(output, expected, _)| (output, expected)).collect();
    let result = course(check, &texts).judge(&["run", "--format=json", "p", "--", "cat"]).result();
    for (index, (output, expected, verdict)) in cases.iter().enumerate() {
        assert_eq!(result["cases"][index]["verdict"], *verdict, "{output:?} for {expected:?}");
    }
}

/// The screen and the JSON result for a wrong `output`.
fn shown(check: &str, output: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) -> (Output, Value) {
    let course = course(check, &[("", expected)]);
    course.write("printed", output);
    let screen = course.judge(&["run", "p", "--", "cat", "printed"]).exits(1);
    (screen, course.judge(&["run", "--format=json", "p", "--", "cat", "printed"]).result())
}

#[test]
fn each_mode_forgives_only_what_it_should() {
    assert_verdicts(
        "",
        &[
            ("1 \n3\n\n\n", "1\n3", "AC"),
            ("91\n3\ngarbage\n", "1\n3\n", "WA"),
            ("1  3\n", "1 3\n", "WA"),
            ("yes\n", "YES\n", "WA"),
        ],
    );
    assert_verdicts(
        "mode = 'exact'",
        &[("1\r\n", "1\r\n", "AC"), ("1\n", "1\r\n", "WA"), ("1", "1\n", "WA")],
    );
    assert_verdicts(
        "mode = 'tokens'\nignore_case = true",
        &[("oui\n\n  ÉTÉ", "Oui été\n", "AC"), ("2.0\n", "2\n", "WA")],
    );
}

#[test]
fn numbers_are_compared_within_the_tolerance() {
    assert_verdicts(
        "tolerance = 1e-6",
        &[
            ("nan\n", "1.5\n", "WA"),
            ("0\n", "inf\n", "WA"),
            ("inf\n", "inf\n", "AC"),
            ("1000000001\n", "1000000000\n", "WA"),
            ("2\n", "2.0\n", "AC"),
            ("2.000\n", "2\n", "AC"),
            ("0.0\n", "0.0\n", "AC"),
            ("0.3333334\n", "0.333333333\n", "AC"),
            ("0.33\n", "0.333333333\n", "WA"),
        ],
    );
}

#[test]
fn the_diff_is_centred_on_line_317() {
    let expected: String = (1..=900).map(|n| format!("answer {n}\n")).collect();
    let (screen, result) = shown("", expected.replace("answer 317", "answer 377"), &expected);
    assert_eq!(result["cases"][0]["first_difference"], json!({"line": 317, "column": 9}));
    let screen = screen.says("- 317 │ answer 317").says("+ 317 │ answer 377");
    screen.says("answer 314").says("answer 320").never_says("answer 313").never_says("answer 321");
}

#[test]
fn the_diff_is_centred_after_5000_equal_characters() {
    let same = "x".repeat(5000);
    let (screen, result) = shown("", format!("{same}B{same}\n"), format!("{same}A{same}\n"));
    assert_eq!(result["cases"][0]["first_difference"], json!({"line": 1, "column": 5001}));
    let screen = screen.says("xxxxxxxxxxAxxxxxxxxxx").says("xxxxxxxxxxBxxxxxxxxxx");
    assert!(screen.stdout.len() < 3000, "{}", screen.stdout);
}

#[test]
fn an_invisible_difference_is_shown_by_name() {
    for (output, line, legend) in [
        ("a\0b\n", "a␀b", "␀ is a NUL character"),
        ("a\tb\n", "a→b", "→ is a tab"),
        ("a\u{a0}b\n", "a⍽b", "⍽ is a no-break space"),
    ] {
        shown("", output, "a b\n").0.says(line).says(legend);
    }
    shown("mode = 'exact'", "a b", "a b\n").0.says("the final line end is missing").says("a b␊");
}

#[test]
fn two_unrelated_outputs_of_60_mb_give_a_short_diff() {
    let course = course("", &[("", "expected line\n".repeat(4_300_000))]);
    course.write("printed", "something else\n".repeat(4_000_000));
    let judged = course.judge(&["run", "--format=json", "p", "--", "cat", "printed"]);
    let result = judged.result();
    assert_verdict(&result, "WA");
    assert_eq!(result["cases"][0]["detail"]["diff"]["rows"].as_array().map(Vec::len), Some(8));
    assert!(judged.stdout.len() < 50_000);
}
