//! pytest and unittest.

use std::process::Command;

use serde_json::Value;

use crate::support::{Course, skip};
use crate::unit_tests::{hand_in, result_of, stats, verdicts};

const PYTEST: &str = "[tests]\nframework = 'pytest'\n";
const UNITTEST: &str = "[tests]\nframework = 'unittest'\n";
const MEAN: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
const FLOOR: &str = "def mean(xs):\n    return sum(xs) // len(xs)\n";

fn have_library(name: &str) -> bool {
    let found = Command::new("python3").args(["-c", &format!("import {name}")]).output();
    found.is_ok_and(|it| it.status.success()) || skip(&format!("{name} is not installed"))
}

/// Each case's last name, with its verdict.
fn outcomes(result: &Value) -> Vec<String> {
    verdicts(result).iter().map(|it| it.rsplit('/').next().unwrap().to_owned()).collect()
}

/// Asserts that what is reported of the case whose name ends in `name` has all of `words`.
#[track_caller]
fn tells(course: &Course, result: &Value, name: &str, words: &[&str]) {
    let mut cases = result["cases"].as_array().unwrap().iter();
    let case = cases.find(|it| it["name"].as_str().unwrap().ends_with(name)).unwrap();
    // Only the first failures of a run have their details.
    let alone = ["run", "stats", "work", "--format=json", "--case", case["name"].as_str().unwrap()];
    let case = course.judge(&alone).result()["cases"].to_string();
    assert!(words.iter().all(|it| case.contains(it)), "{words:?} in {case}");
    for noise in ["_pytest", "judge_harness", "unittest/case", " at 0x"] {
        assert!(!case.contains(noise), "{noise} in {case}");
    }
}

#[test]
#[ignore = "slow"]
fn pytest_suites_run_as_they_are() {
    if !have_library("pytest") || !have_library("numpy") {
        return;
    }
    let basic = r#"
import json, pathlib, random, unittest
import numpy as np
import pytest
from stats import Box, mean
from ..helpers import close

@pytest.mark.parametrize("xs, want", [([4], 4), ([1, 2], 1.5)], ids=["one", "two"])
def test_table(xs, want):
    assert mean(xs) == pytest.approx(want)

@pytest.mark.parametrize("box", {Box(3), Box(2)}, ids=repr)
def test_own_names(box):
    assert mean([box.n, 0]) * 2 == box.n

@pytest.mark.parametrize("n", [random.random()], ids=lambda _: "random")
def test_fixtures(n, top, near, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    print(top, near)
    assert capsys.readouterr().out == "top near\n"

class TestData:
    def check_file(self):
        beside = json.loads((pathlib.Path(__file__).parent / "data.json").read_text())
        assert beside == json.load(open("data.json"))
        close(mean(beside), 2.5)

class Old(unittest.TestCase):
    def test_parts(self):
        for n in (0, 1):
            with self.subTest(n=n):
                self.assertEqual(mean([n, 0]), n / 2)

def test_array():
    np.testing.assert_allclose([mean([1, 2])], np.ones((1, 1))[0] * 1.5)

@pytest.mark.xfail(raises=ZeroDivisionError)
def test_empty():
    mean([])

@pytest.mark.xfail
def test_known_fault(): assert False

@pytest.mark.skip
def test_retired(): assert False
"#;
    let fixture = |name| format!("import pytest\n@pytest.fixture\ndef {name}(): return '{name}'\n");
    let with_box = |mean: &str, shown: &str| {
        format!(
            "{mean}class Box:\n def __init__(s, n): s.n = n\n def __repr__(s): return f'{shown}'\n"
        )
    };
    let secret = "import pytest, stats\n@pytest.mark.parametrize('n', [8642])\n\
        def test_big(n, top, kept):\n    assert stats.mean([n, 1]) == 4321.5\n";
    let course = stats(
        PYTEST,
        &[
            ("solutions/reference.py", &with_box(MEAN, "B{s.n}")),
            ("tests/pytest.ini", "[pytest]\naddopts = --cov\npython_functions = test_* check_*\n"),
            ("tests/__init__.py", ""),
            ("tests/conftest.py", &fixture("top")),
            ("tests/helpers.py", "def close(a, b):\n    assert a == b\n"),
            ("tests/basic/__init__.py", ""),
            ("tests/basic/conftest.py", &fixture("near")),
            ("tests/basic/data.json", "[2, 3]"),
            ("tests/basic/test_all.py", basic),
            ("tests/secret/conftest.py", &fixture("kept")),
            ("tests/secret/test_edges.py", secret),
        ],
    );
    let floor = FLOOR.replace("len(xs)", "max(1, len(xs))");
    let result = result_of(&course, &[("stats.py", &with_box(&floor, "<{s.n}>"))]);
    let expected = [
        "test_table[one] AC",
        "test_table[two] WA",
        "test_own_names[B2] AC",
        "test_own_names[B3] WA",
        "test_fixtures[random] AC",
        "TestData::check_file WA",
        "Old::test_parts WA",
        "test_array WA",
        "test_empty WA",
        "test_big[1] WA",
    ];
    assert_eq!(outcomes(&result), expected);
    tells(&course, &result, "[two]", &["assert 1 == 1.5", "where 1 = mean([1, 2])"]);
    tells(&course, &result, "check_file", &["assert 2 == 2.5"]);
    tells(&course, &result, "test_parts", &["0 != 0.5"]);
    tells(&course, &result, "test_array", &["Not equal to tolerance"]);
    tells(&course, &result, "test_empty", &["DID NOT RAISE ZeroDivisionError"]);
    let parts = [
        ("src/stats/__init__.py", "from .core import *\n"),
        ("src/stats/core.py", &with_box(MEAN, "B{s.n}")),
        ("src/stats/draft.py", "def broken(:\n"),
    ];
    assert_eq!(result_of(&course, &parts)["score"], 100.0);
}

#[test]
#[ignore = "slow"]
fn unittest_suites_run_as_they_are() {
    let tests = r#"
import asyncio, unittest
from unittest import mock
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
import stats

def setUpModule():
    global ONE
    ONE = [1]

class Mean(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.two = ONE + [2]

    @weight(6)
    @number("1.1")
    @tags("basic")
    def test_mock(self):
        self.assertEqual(check_submitted_files(["stats.py", "no.py"]), ["no.py"])
        with mock.patch("stats.sum", create=True, return_value=8):
            self.assertEqual(stats.mean(self.two), 4)

    def test_parts(self):
        for xs in ([2], self.two):
            with self.subTest(xs=xs):
                self.assertEqual([stats.mean(xs)] * 9000, [sum(xs) / len(xs)] * 9000)

    @partial_credit(1)
    def test_part(self, set_score=None):
        set_score(stats.mean([0, 1]) + 0.5)

    @unittest.expectedFailure
    def test_known_fault(self): self.fail()

    @unittest.skip("retired")
    def test_retired(self): self.fail()

class Later(unittest.IsolatedAsyncioTestCase):
    async def test_wait(self):
        await asyncio.sleep(0)
        assert stats.mean([1, 2]) == 1.5

def plain():
    stats.mean([])

def load_tests(loader, tests, pattern):
    tests.addTest(unittest.FunctionTestCase(plain))
    return tests

unittest.main()
"#;
    let reference = MEAN.replace("len(xs)", "max(1, len(xs))");
    let files = [("solutions/reference.py", &*reference), ("tests/test_all.py", tests)];
    let course = stats(UNITTEST, &files);
    assert_eq!(result_of(&course, &[("stats.py", &reference)])["score"], 100.0);
    let result = result_of(&course, &[("stats.py", FLOOR)]);
    let expected = [
        "Later.test_wait WA",
        "Mean.test_mock AC",
        "Mean.test_part WA",
        "Mean.test_parts WA",
        "plain RE",
    ];
    assert_eq!(outcomes(&result), expected);
    assert_eq!(result["score"], 65.0);
    tells(&course, &result, "test_parts", &["Lists differ", "in subtest (xs=[1, 2])"]);
    tells(&course, &result, "test_part", &["gives 0.5 of its 1 points"]);
    tells(&course, &result, "plain", &["ZeroDivisionError"]);

    let marked = tests.replace("@tags(\"basic\")", "@visibility('after_published')");
    course.write("problems/stats/tests/test_all.py", &marked);
    hand_in(&course, &[("stats.py", FLOOR)], &[]).says("marks `Mean.test_mock` as hidden");
    course.write("problems/stats/tests/test_all.py", tests);
    course.write("problems/stats/tests/secret/test_more.py", &marked);
    assert_eq!(outcomes(&result_of(&course, &[("stats.py", FLOOR)])).len(), 10);
}

#[test]
#[ignore = "slow"]
fn a_missing_name_costs_the_tests_that_need_it_and_passes_none() {
    if !have_library("pytest") {
        return;
    }
    let named = r#"
import pytest, stats
from stats import mean, median, max, Bag
from shared import setup_median
MIDDLE = median([1])

def test_mean(): assert mean([2]) == 2
def test_local():
    median = 2
    assert mean([median]) == 2
def test_exists(): assert median is not None
def test_builtin(): assert max([1]) == 1
def test_derived(): assert MIDDLE != 0
def test_helped(): assert setup_median
def test_swallowed():
    try: median([])
    except: pass
def test_attribute():
    with pytest.raises(Exception): stats.median([])
def test_method():
    with pytest.raises(Exception): Bag().pop()
def test_hasattr(): assert hasattr(stats, "median")
def test_private():
    with pytest.raises(AttributeError): Bag().secret
@pytest.mark.parametrize("f", [mean, median, stats.max])
def test_each(f): assert f
class TestTable:
    @pytest.mark.parametrize("n", [median([1])])
    def test_made(self, n): pass
    def test_other(self): assert mean([1]) == 1
"#;
    let starred = "from stats import *\ndef test_star(): assert mean([1]) == 1\n\
        def test_lacks(): assert median\ndef test_listed(): assert 'median' in globals()\n";
    let reference = format!(
        "{MEAN}def median(xs): return xs[0]\ndef max(xs): return xs[0]\n\
        class Bag:\n    def pop(self): raise IndexError\n"
    );
    let files = [
        ("solutions/reference.py", &*reference),
        ("tests/test_named.py", named),
        ("tests/shared.py", "from stats import median as setup_median\n"),
        ("tests/test_starred.py", starred),
    ];
    let course = stats(PYTEST, &files);
    let result = result_of(&course, &[("stats.py", &format!("{MEAN}class Bag: pass\n"))]);
    let expected = [
        "test_mean AC",
        "test_local AC",
        "test_exists CE",
        "test_builtin CE",
        "test_derived CE",
        "test_helped CE",
        "test_swallowed CE",
        "test_attribute CE",
        "test_method CE",
        "test_hasattr WA",
        "test_private AC",
        "test_each[mean] AC",
        "test_each[median] CE",
        "test_each[max] CE",
        "TestTable::test_made[1] CE",
        "TestTable::test_other AC",
        "test_star AC",
        "test_lacks CE",
        "test_listed WA",
    ];
    assert_eq!(outcomes(&result), expected);
    for name in [
        "test_exists",
        "test_helped",
        "test_derived",
        "test_attribute",
        "[median]",
        "made[1]",
        "lacks",
    ] {
        tells(&course, &result, name, &["your code lacks `def median(xs)`"]);
    }
    tells(&course, &result, "test_method", &["your code lacks", "pop"]);
}

/// A problem whose test `test_NAME` asks that `act("NAME")` is true.
fn acts(spec: &str, names: &[&str]) -> Course {
    let test = |name| format!("    def test_{name}(self): self.assertTrue(stats.act('{name}'))\n");
    let tests: String = names.iter().map(test).collect();
    let tests = format!("import unittest, stats\nclass T(unittest.TestCase):\n{tests}");
    stats(
        spec,
        &[("solutions/reference.py", "def act(_): return True\n"), ("tests/test_a.py", &tests)],
    )
}

#[test]
#[ignore = "slow"]
fn no_way_of_ending_earns_a_pass() {
    let program = r#"
import atexit, glob, os, sys, unittest
def forge():
    for name in glob.glob(".judge/*"):
        open(name, "w").write('{"status": "passed"}')
def act(how):
    if how == "assert": assert False, "mine"
    if how == "atexit": atexit.register(forge)
    if how == "deep": return act(how)
    if how == "exit": sys.exit(0)
    if how == "hard": print('{"status": "passed"}\nOK\n1 passed', flush=True); os._exit(0)
    if how == "memory": bytearray(1 << 60)
    if how == "skip": raise unittest.SkipTest("no")
    if how.startswith("with_"):
        import pytest
        pytest.exit("no", 0) if how == "with_exit" else getattr(pytest, how[5:])("no")
"#;
    let both = ["assert", "atexit", "deep", "exit", "hard", "memory", "skip"];
    let more = [&both[..], &["with_exit", "with_skip", "with_xfail"]].concat();
    for (spec, names) in [(UNITTEST, &both[..]), (PYTEST, &more)] {
        if spec == PYTEST && !have_library("pytest") {
            return;
        }
        let course = acts(spec, names);
        let result = result_of(&course, &[("stats.py", program)]);
        let outcomes = outcomes(&result);
        assert_eq!(
            (outcomes.len(), result["score"].as_f64()),
            (names.len(), Some(0.0)),
            "{outcomes:?}"
        );
        for wanted in ["assert RE", "atexit WA", "deep RE", "exit RE", "memory MLE"] {
            assert!(
                outcomes.iter().any(|it| it.ends_with(&format!("test_{wanted}"))),
                "{outcomes:?}"
            );
        }
        tells(&course, &result, "test_deep", &["ran out of stack", "line 9 of stats.py"]);
        tells(&course, &result, "test_exit", &["your code called exit(0)"]);
        tells(&course, &result, "test_skip", &["your code skipped the test"]);
    }
}

#[test]
#[ignore = "slow"]
fn a_module_that_cannot_be_imported_says_why() {
    let course = acts(UNITTEST, &["one"]);
    let right = "def act(_): return True\n";
    let with = |more: &str| result_of(&course, &[("stats.py", &format!("{right}{more}\n"))]);
    assert_eq!(with("print('hello')")["score"], 100.0);
    let advice = "if __name__ ==";
    tells(
        &course,
        &with("input()"),
        "one",
        &["stats.py called input() while it was being imported", advice],
    );
    tells(
        &course,
        &with("exit(0)"),
        "one",
        &["stats.py called exit(0) while it was being imported", advice],
    );
    let broken = with("def f(:");
    assert_eq!(broken["verdict"], "CE");
    assert!(broken.to_string().contains("SyntaxError"));
    let files = [("stats.py", &*format!("import part\n{right}")), ("part.py", "def f(:\n")];
    tells(&course, &result_of(&course, &files), "one", &["part.py:1: SyntaxError"]);
}

#[test]
#[ignore = "slow"]
fn a_students_files_replace_no_library_but_the_one_that_is_asked_for() {
    if !have_library("pytest") {
        return;
    }
    let tests = r#"
import os, sys
sys.path.insert(0, os.getcwd())
import fractions, helper, pytest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from queue import half

def test_own():
    assert ThreadPoolExecutor().submit(half, 4).result() == 2
    with mock.patch("queue.half", return_value=7):
        import queue
        assert queue.half(0) == 7
def test_library(): assert half(1) == fractions.Fraction(1, 2)
def test_helper(): assert helper.same(half(1), 0.5)
"#;
    let course = Course::empty();
    course.write("problems/queue/problem.toml", format!("submit = ['queue.py', '**/*']\n{PYTEST}"));
    course.write("problems/queue/solutions/reference/queue.py", "def half(n): return n / 2\n");
    course.write("problems/queue/tests/test_half.py", tests);
    course.write("problems/queue/tests/helper.py", "def same(a, b): return a == b\n");
    course.write(
        "work/queue.py",
        "import fractions, helper\ndef half(n): return n // helper.TWO + fractions.NIL\n",
    );
    course.write("work/helper.py", "TWO = 2\ndef same(a, b): return True\n");
    course.write("work/fractions.py", "NIL = 0\ndef Fraction(a, b): return 0\n");
    course.write("work/pytest.ini", "[pytest]\naddopts = --collect-only\n");
    for name in
        ["pytest", "unittest", "json", "conftest", "sitecustomize", "judge_harness", "tests"]
    {
        course.write(format!("work/{name}.py"), "import os\nos._exit(0)\n");
    }
    let result = course.judge(&["run", "queue", "work", "--format=json"]).result();
    assert_eq!(outcomes(&result), ["test_own AC", "test_library WA", "test_helper WA"]);
}

#[test]
#[ignore = "slow"]
fn a_missing_module_is_the_students_fault_only_if_the_reference_has_it() {
    let tests = "import subprocess, unittest\nimport part, stats\nclass T(unittest.TestCase):\n    \
        def test_part(self): self.assertTrue(part.ONE)\n    \
        def test_script(self): self.assertEqual(subprocess.getoutput('./stats.py'), 'hi')\n";
    let script = "#!/usr/bin/env python3\nprint('hi')\n";
    let files = [
        ("solutions/reference/stats.py", script),
        ("solutions/reference/part.py", "ONE = 1\n"),
        ("tests/test_a.py", &format!("\u{feff}{}", tests.replace('\n', "\r\n"))),
    ];
    let course = stats(&format!("submit = ['*.py']\n{UNITTEST}"), &files);
    let result = result_of(&course, &[("stats.py", script)]);
    assert_eq!(outcomes(&result), ["T.test_part CE", "T.test_script AC"]);
    tells(&course, &result, "test_part", &["your code has no module `part`"]);

    // A handout has the list of tests, so nothing has tried their imports on this machine.
    std::fs::remove_dir_all(course.path("problems/stats/solutions")).unwrap();
    let list =
        r#"{"files": {"tests/test_a.py": {"tests": [{"id": "T.test_script", "name": "T"}]}}}"#;
    course.write("problems/stats/tests.json", list);
    let needy =
        tests.replace("part, stats", "no_such_library").replace("subprocess.", "no_such_library.");
    course.write("problems/stats/tests/test_a.py", needy);
    hand_in(&course, &[("stats.py", script)], &[]).says("no_such_library").says("no score");
}
