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
