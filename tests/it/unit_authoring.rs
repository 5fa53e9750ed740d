//! Problems with unit tests in the commands of authors and instructors.

use serde_json::{Value, json};

use crate::support::{Course, Output, sandbox_flags};
use crate::unit_tests::{hand_in, stats, verdicts};

pub const RIGHT: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
pub const BASIC: &str = "import unittest\nimport stats\n\nclass Mean(unittest.TestCase):\n    \
    def test_one(self):\n        self.assertEqual(stats.mean([4]), 4)\n\n    \
    def test_two(self):\n        self.assertEqual(stats.mean([1, 2]), 1.5)\n";
/// Its number is in every secret of these tests.
pub const HIDDEN: &str = "import unittest\nimport stats\n\nclass Edges(unittest.TestCase):\n    \
    def test_large(self):\n        self.assertEqual(stats.mean([77777, 77778]), 77777.5)\n";

/// The problem `stats`, with two visible tests and a hidden one. `more` follows the framework's line.
pub fn course(more: &str) -> Course {
    let files = [
        ("solutions/reference.py", RIGHT),
        ("tests/basic/test_mean.py", BASIC),
        ("tests/secret/test_edges.py", HIDDEN),
    ];
    stats(&format!("[tests]\nframework = 'unittest'\n{more}"), &files)
}

/// Each finding as its kind, its message and its cause.
fn findings(course: &Course, code: i32) -> Vec<String> {
    let document = course.judge(&["verify", "--format=json"]).exits(code).json();
    let text = |it: &Value| {
        ["kind", "message", "cause"].map(|key| it[key].as_str().unwrap_or_default()).join(" | ")
    };
    document["findings"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn verify_proves_that_the_tests_catch_the_wrong_solutions() {
    let course = course("[solutions]\n'floor.py' = 'WA'");
    course.write("problems/stats/solutions/floor.py", RIGHT.replace('/', "//"));
    let output = course.judge(&["verify"]).exits(0).says("  3 unit tests\n");
    output.never_says("warning").never_says("input");

    course.write("problems/stats/solutions/floor.py", RIGHT);
    course.judge(&["verify"]).exits(1).says("declared WA, but gets AC").says("add a test");
}

#[test]
#[ignore = "slow"]
fn verify_blames_the_problem_for_each_test_that_the_reference_fails() {
    let course = course("");
    course.write("problems/stats/solutions/reference.py", RIGHT.replace('/', "//"));
    let [first, second] = &findings(&course, 1)[..] else { panic!("{:?}", findings(&course, 1)) };
    assert!(first.contains("gets WA on basic/test_mean/Mean.test_two") && first.contains("1.5"));
    assert!(second.contains("Edges.test_large") && second.contains("77777.5"), "{second}");

    course.write("problems/stats/tests/secret/test_edges.py", format!("{HIDDEN}\n77777 +"));
    let [only] = &findings(&course, 2)[..] else { panic!("{:?}", findings(&course, 2)) };
    assert!(only.starts_with("tests | ") && only.contains("77777 +"), "{only}");
    for command in [&["list"][..], &["show", "stats"]] {
        course.judge(command).exits(0).says("test_edges.py").never_says("77777");
    }
    course.judge(&["export", "student", "--out=out"]).exits(2).says("judge verify stats");
    hand_in(&course, &[("stats.py", RIGHT)], &["--case=test_one"]).exits(2).says("test_edges.py");
}

#[test]
fn verify_warns_of_just_the_tests_that_take_any_result() {
    let course = course("weights = { test_free = 0 }");
    let reference =
        format!("{RIGHT}\nLIMIT = 9\n\ndef is_flat(xs):\n    return len(set(xs)) < 2\n");
    course.write("problems/stats/solutions/reference.py", reference);
    let tests = [
        ("true", "self.assertTrue(True)"),
        ("silent", "stats.mean([1])"),
        ("free", "pass"),
        ("false", "self.assertFalse(stats.is_flat([1, 2]))"),
        ("flat", "self.assertTrue(stats.is_flat([1, 1]))"),
        ("constant", "self.assertEqual(stats.LIMIT, 9)"),
    ];
    let tests = tests.map(|(name, body)| format!("\n    def test_{name}(self):\n        {body}\n"));
    course.write("problems/stats/tests/basic/test_mean.py", BASIC.to_owned() + &tests.concat());
    let [only] = &findings(&course, 0)[..] else { panic!("{:?}", findings(&course, 0)) };
    assert!(only.starts_with("weak-test | an empty solution passes 2 tests"), "{only}");
    assert!(only.contains("test_true") && only.contains("test_silent"), "{only}");
}

#[test]
fn a_problem_may_have_cases_beside_its_tests() {
    let course = course("");
    for command in ["answers", "stress stats work", "run stats work --input=work/stats.py"] {
        let words = Vec::from_iter(command.split(' '));
        course.write("work/stats.py", RIGHT).judge(&words).exits(2).says("only unit tests");
    }
    let main = "\nif __name__ == '__main__':\n    print(mean([*map(int, input().split())]))\n";
    course.write("problems/stats/solutions/reference.py", format!("{RIGHT}{main}"));
    course.write("problems/stats/cases/basic/1.in", "1 4\n");
    course.judge(&["answers"]).exits(0);
    assert_eq!(course.read("problems/stats/cases/basic/1.out"), "2.5\n");
    course.judge(&["verify"]).exits(0).says("3 unit tests, 1 case,").never_says("warning");
}

#[test]
fn list_and_show_give_the_tests_and_what_to_hand_in() {
    let course = course("");
    let problem = &course.judge(&["list", "--format=json"]).exits(0).json()["problems"][0];
    let facts = ["cases", "hidden_cases", "framework"].map(|key| &problem[key]);
    assert_eq!(json!(facts), json!([3, 1, "unittest"]));
    let shown = course.judge(&["show", "stats"]).exits(0).says("Mean.test_two");
    shown.says("Hand in    stats.py or ").says("Languages  Python\n").never_says("test_large");
}

#[test]
fn shards_in_different_folders_merge_unless_their_tests_differ() {
    let shard = |number: u32, hidden: &str| {
        let course = course("");
        course.write("problems/stats/tests/secret/test_edges.py", hidden);
        course.write("submissions/s1/stats.py", RIGHT);
        course.write("submissions/s2/stats.py", RIGHT.replace('/', "//"));
        let mut grade = course.command();
        grade.args(["grade", &format!("--shard={number}/2"), "--out=out"]).args(sandbox_flags());
        Output::of(&mut grade).exits(0);
        course
    };
    let first = shard(1, HIDDEN);
    let merge = |other: Course| {
        let reports = [&first, &other].map(|it| it.path("out/report.json"));
        Output::of(first.command().args(["merge", "--out=all"]).args(reports))
    };
    merge(shard(2, &HIDDEN.replace("77778]", "77778.0]"))).exits(2).says("stats");
    merge(shard(2, HIDDEN)).exits(0);
    let gradebook = first.read("all/gradebook.csv");
    assert!(gradebook.contains("s1,100") && gradebook.contains("s2,33.33"), "{gradebook}");
}

#[test]
fn a_test_is_selected_by_its_own_name() {
    let selected = |name: &str| {
        let flags = ["--format=json", "--case", name];
        verdicts(&hand_in(&course(""), &[("stats.py", RIGHT)], &flags).result())
    };
    for name in ["basic/test_mean/Mean.test_two", "Mean.test_two", "test_two", "*two"] {
        assert_eq!(selected(name), ["basic/test_mean/Mean.test_two AC"]);
    }
}
