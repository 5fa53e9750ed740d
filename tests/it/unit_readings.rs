//! Code for unit tests is found as a program is: no score stands if another reading earns more.

use crate::support::Course;
use crate::unit_tests::{result_of, stats};

const RIGHT: &str = "def one():\n    return 1\n";
const STARTER: &str = "def one():\n    pass\n";

fn python() -> Course {
    let tests = "import unittest\nfrom stats import one\n\nclass T(unittest.TestCase):\n    \
        def test_one(self):\n        self.assertEqual(one(), 1)\n";
    let files = [("solutions/reference.py", RIGHT), ("tests/test_one.py", tests)];
    stats("[tests]\nframework = 'unittest'\n", &files)
}

/// Each student's verdict, where the class has one for each of these submissions.
fn class(course: &Course, submissions: &[&[(&str, &str)]]) -> Vec<String> {
    for (files, student) in submissions.iter().zip('a'..) {
        for (name, text) in *files {
            course.write(format!("submissions/student-{student}/{name}"), text);
        }
    }
    let report = course.judge(&["grade", "--format=json"]).json();
    let results = report["results"].as_array().unwrap().iter();
    results.map(|it| it["verdict"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn python_has_its_own_files_and_a_better_version_is_a_review() {
    let reads = "def one():\n    return int(open('k.txt').read())\n";
    let found = class(
        &python(),
        &[
            &[("stats/main.py", RIGHT)],
            &[("stats.py", reads), ("k.txt", "1")],
            &[
                ("hw/stats.py", "from .own import one\n"),
                ("hw/own.py", RIGHT),
                ("hw/__init__.py", ""),
            ],
            &[("stats.py", STARTER), ("stats_final.py", RIGHT)],
            &[("stats/stats.py", STARTER), ("stats.py", RIGHT)],
            &[
                ("stats.py", STARTER),
                ("problems/stats/stats.py", RIGHT),
                ("problems/stats/problem.toml", ""),
            ],
            &[("stats.py", STARTER), ("notes.py", "print(2)\n")],
        ],
    );
    assert_eq!(found, ["AC", "AC", "AC", "JE", "JE", "JE", "WA"]);
}

#[test]
#[ignore = "slow"]
fn a_crate_is_whole_without_its_folders_and_its_work_may_be_in_the_binary() {
    let (right, manifest) =
        ("pub fn one() -> u8 { 1 }\n", "[package]\nname = 'stats'\nedition = '2021'\n");
    let binary = format!("{right}fn main() {{ println!(\"1\"); }}\n");
    let course = stats(
        "[tests]\nframework = 'cargo'\n",
        &[
            ("solutions/reference.rs", &binary),
            ("tests/t.rs", "#[test]\nfn one() { assert_eq!(stats::one(), 1); }\n"),
            ("cases/1.in", ""),
            ("cases/1.out", "1\n"),
        ],
    );
    let found = class(
        &course,
        &[
            &[
                ("Cargo-1.toml", manifest),
                ("lib-1.rs", "mod own;\npub use own::one;\n"),
                ("mod.rs", right),
                ("main.rs", "fn main() { println!(\"{}\", stats::one()); }"),
            ],
            &[
                ("Cargo.toml", manifest),
                ("src/lib.rs", "pub fn add() {}"),
                ("src/main.rs", &binary),
            ],
        ],
    );
    assert_eq!(found, ["AC", "AC"]);
}

#[test]
fn unittests_own_way_to_stop_a_test_earns_nothing() {
    let stops = "import unittest\ndef one():\n    raise unittest.case._ShouldStop\n";
    assert_eq!(result_of(&python(), &[("stats.py", stops)])["score"], 0.0);
}

#[test]
fn a_handout_warns_of_data_that_only_hidden_tests_name() {
    let course = python();
    let hidden = course.read("problems/stats/tests/test_one.py") + "open('edges.json')\n";
    course.write("problems/stats/tests/secret/test_edges.py", hidden);
    course
        .write("problems/stats/tests/edges.json", "[]")
        .write("problems/stats/tests/test_edges.py.orig", "x");
    course.judge(&["export", "student", "--out", "out"]).says("tests/edges.json");
    assert!(!course.path("out/problems/stats/tests/test_edges.py.orig").exists());
}

#[test]
fn two_files_whose_names_are_swapped_are_reviewed() {
    let course = python();
    let other = |text: &str| text.replace("stats", "words").replace("one", "two");
    for name in ["problem.toml", "solutions/reference.py", "tests/test_one.py"] {
        let text = other(&course.read(format!("problems/stats/{name}")));
        course.write(format!("problems/words/{name}"), text);
    }
    assert_eq!(
        class(&course, &[&[("stats.py", &other(RIGHT)), ("words.py", RIGHT)]]),
        ["JE", "JE"]
    );
}

#[test]
fn folders_around_the_work_change_no_score() {
    let reads = |name| format!("def one():\n    return int(open('{name}').read())\n");
    let (near, far) = (reads("k.txt"), reads("data/k.txt"));
    let layouts: [&[(&str, &str)]; 4] = [
        &[("stats.py", &near), ("k.txt", "1")],
        &[("code/stats.py", &far), ("data/k.txt", "1")],
        &[("hw/stats.py", "from hw.own import one\n"), ("hw/own.py", RIGHT)],
        &[("stats.py", STARTER), ("stats_latest.py", RIGHT)],
    ];
    for top in ["", "week 3/project/"] {
        let moved = layouts
            .map(|all| Vec::from_iter(all.iter().map(|it| (format!("{top}{}", it.0), it.1))));
        let moved = moved.each_ref().map(|all| Vec::from_iter(all.iter().map(|it| (&*it.0, it.1))));
        let found = class(&python(), &moved.each_ref().map(Vec::as_slice));
        assert_eq!(found, ["AC", "AC", "AC", "JE"], "{top}");
    }
}
