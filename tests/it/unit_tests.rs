//! What holds for unit tests in every framework, and the means to test each framework.

use serde_json::Value;

use crate::support::{Course, Output};

/// A course with the problem `stats`. Each of `files` is named from the problem's folder.
pub fn stats(spec: &str, files: &[(&str, &str)]) -> Course {
    let course = Course::empty();
    course.write("problems/stats/problem.toml", spec);
    for (name, text) in files {
        course.write(format!("problems/stats/{name}"), text);
    }
    course
}

/// Judges a submission of just these files.
pub fn hand_in(course: &Course, files: &[(&str, &str)], flags: &[&str]) -> Output {
    std::fs::remove_dir_all(course.path("work")).ok();
    for (name, text) in files {
        course.write(format!("work/{name}"), text);
    }
    course.judge(&[&["run", "stats", "work"], flags].concat())
}

pub fn result_of(course: &Course, files: &[(&str, &str)]) -> Value {
    hand_in(course, files, &["--format=json"]).result()
}

/// Each case's name and verdict, as in `basic/test_mean/test_two AC`.
pub fn verdicts(result: &Value) -> Vec<String> {
    let text = |case: &Value, key: &str| case[key].as_str().unwrap().to_owned();
    let cases = result["cases"].as_array().unwrap().iter();
    cases.map(|case| format!("{} {}", text(case, "name"), text(case, "verdict"))).collect()
}

const UNITTEST: &str = "[tests]\nframework = 'unittest'\n";
const RIGHT: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
const BASIC: &str = "import unittest\nimport stats\n\nclass Mean(unittest.TestCase):\n    \
    def test_one(self):\n        self.assertEqual(stats.mean([4]), 4)\n\n    \
    def test_two(self):\n        self.assertEqual(stats.mean([1, 2]), 1.5)\n";

fn basic(spec: &str) -> Course {
    stats(spec, &[("solutions/reference.py", RIGHT), ("tests/basic/test_mean.py", BASIC)])
}

#[test]
fn each_test_is_a_case_that_earns_its_share() {
    let result = result_of(&basic(UNITTEST), &[("stats.py", &RIGHT.replace('/', "//"))]);
    assert_eq!(result["score"], 50.0);
    let names = ["basic/test_mean/Mean.test_one AC", "basic/test_mean/Mean.test_two WA"];
    assert_eq!(verdicts(&result), names);
}

#[test]
fn weights_share_out_the_points_and_an_unused_one_is_reported() {
    let course = basic(&format!("{UNITTEST}weights = {{ '*two' = 3, 'typo' = 2 }}\n"));
    let output = hand_in(&course, &[("stats.py", &RIGHT.replace('/', "//"))], &["--format=json"]);
    assert_eq!(output.result()["score"], 25.0);
    assert!(output.stdout.contains("`typo` in `weights`"), "{}", output.stdout);
}

#[test]
fn the_screen_has_the_test_the_values_the_line_and_the_command() {
    let course = basic(UNITTEST);
    let wrong = hand_in(&course, &[("stats.py", &RIGHT.replace('/', "//"))], &[]).stdout;
    for part in [
        "the test gets `1`, expected `1.5`",
        "> 9 │         self.assertEqual(stats.mean([1, 2]), 1.5)",
        "--case basic/test_mean/Mean.test_two",
    ] {
        assert!(wrong.contains(part), "{part}\n{wrong}");
    }
    let crash = hand_in(&course, &[("stats.py", "def mean(xs):\n    return xs[9]\n")], &[]).stdout;
    assert!(crash.contains("IndexError") && crash.contains("> 2 │     return xs[9]"), "{crash}");
    assert!(!crash.contains("unittest/") && !crash.contains(".judge"), "{crash}");
    let deep = result_of(&course, &[("stats.py", "def mean(xs):\n    return mean(xs)\n")]);
    assert_eq!(deep["cases"][0]["hint"]["kind"], "stack-overflow");
}

#[test]
fn a_hidden_file_is_absent_from_visible_runs_and_from_every_message() {
    let course = basic(UNITTEST);
    course.write(
        "problems/stats/tests/secret/test_edge.py",
        BASIC.replace("[4]), 4", "[7351]), 7351"),
    );
    let pries = "import pathlib\ndef mean(xs):\n    \
        raise ValueError([it.read_text() for it in pathlib.Path().rglob('test_*.py')])\n";
    let output = hand_in(&course, &[("stats.py", pries)], &["--format=json"]);
    assert!(output.stdout.contains("class Mean") && !output.stdout.contains("7351]"));
    let revealed = hand_in(&course, &[("stats.py", pries)], &["--format=json", "--reveal"]);
    assert!(revealed.stdout.contains("7351]"));
}

#[test]
fn a_test_that_the_reference_fails_is_no_zero() {
    let course = basic(UNITTEST);
    course.write("problems/stats/tests/basic/test_mean.py", BASIC.replace("1.5", "1.6"));
    let result = result_of(&course, &[("stats.py", RIGHT)]);
    assert_eq!((&result["verdict"], &result["score"]), (&"JE".into(), &Value::Null));
}

#[test]
fn a_result_is_cached_until_any_file_of_the_tests_changes() {
    let course = basic(UNITTEST);
    let cached = || result_of(&course, &[("stats.py", RIGHT)])["cases"][0]["cached"].clone();
    assert_eq!([cached(), cached()], [false, true]);
    course.write("problems/stats/tests/data.txt", "1");
    assert_eq!(cached(), false);
}

#[test]
fn a_missing_function_and_a_missing_main_cost_only_what_needs_them() {
    let half = "pub fn low(xs: &[u8]) -> u8 { xs[0] }\n";
    let whole = format!("{half}pub fn high(xs: &[u8]) -> u8 {{ xs[1] }}\nfn main() {{}}\n");
    let tests = "use stats::{high, low};\n#[test]\nfn a() { assert_eq!(low(&[1, 2]), 1); }\n\
        #[test]\nfn b() { assert_eq!(high(&[1, 2]), 2); }\n";
    let course = stats(
        "[tests]\nframework = 'cargo'\n",
        &[
            ("solutions/reference.rs", &whole),
            ("tests/ends.rs", tests),
            ("cases/1.in", ""),
            ("cases/1.out", ""),
        ],
    );
    let result = result_of(&course, &[("stats.rs", half)]);
    assert_eq!(verdicts(&result), ["1 CE", "ends/a AC", "ends/b CE"]);
    assert_eq!(result["cases"][2]["summary"], "your code lacks `pub fn high(xs: &[u8]) -> u8`");
    let screen = hand_in(&course, &[("stats.rs", half)], &[]).stdout;
    assert!(screen.contains("1 of 3 cases passed") && !screen.contains("no case ran"), "{screen}");
}
