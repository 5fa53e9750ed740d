//! A Python program that is forked from a server behaves, and is confined, as a fresh one is.
//! sandbox_escape.rs, sandbox_life.rs and measure.rs hold forks to the sandbox's other promises.

use serde_json::{Value, json};

use crate::sandbox_rig::{Rig, Setting, UNCONFINED, confined, levels};
use crate::support::{Course, Output, assert_verdict, have};

const OFF: &str = "[language.python]\nfork_server = false";
/// Defines `is_fork`. A fork keeps its server's command line.
const IS_FORK: &str = "is_fork = b'/dev/stdin' in open('/proc/self/cmdline', 'rb').read()\n";

fn forks(settings: Vec<Setting>) -> impl Iterator<Item = Setting> + Clone {
    settings.into_iter().filter(|_| have("/usr/bin/python3"))
}

/// All that a run of `program` shows.
fn behaviour(course: &Course, level: &str, program: &str) -> Value {
    let arguments = ["run", "--format=json", "--sandbox", level, "--input=input", "p", program];
    let report = course.judge(&arguments).json();
    let case = &report["results"][0]["cases"][0];
    assert!(case["verdict"].is_string() && case["verdict"] != "JE", "{report:#}");
    json!([case["verdict"], case["summary"], report["input"]])
}

fn both_ways(spec: &str) -> [Course; 2] {
    ["", OFF].map(|settings| {
        let course = Course::single(spec, "", "");
        course.write("judge.toml", settings).write("input", "one\r\ntwo é\n");
        course
    })
}

#[test]
#[ignore = "slow"]
fn a_program_cannot_tell_a_fork_from_a_fresh_interpreter() {
    let programs: toml::Table = include_str!("../data/fork/programs.toml").parse().unwrap();
    let courses = both_ways("limits.time = 10");
    for (Setting { level, .. }, (name, source)) in forks(levels()).cycle().zip(&programs) {
        let [forked, fresh] = courses
            .each_ref()
            .map(|course| behaviour(course.write("p.py", source.as_str().unwrap()), level, "p.py"));
        assert_eq!(forked, fresh, "{name} at {level}");
    }
}

#[test]
#[ignore = "slow"]
fn a_course_can_turn_forking_off() {
    for Setting { level, .. } in forks(levels()) {
        let printed = both_ways("").map(|course| {
            course.write("p.py", format!("{IS_FORK}print(is_fork)"));
            behaviour(&course, level, "p.py")[2]["output"].as_str().unwrap().trim().to_owned()
        });
        assert_eq!(printed, ["True", "False"], "{level}");
    }
}

#[test]
#[ignore = "slow"]
fn prompts_calls_and_unit_tests_are_forked_too() {
    if forks(levels()).next().is_none() {
        return;
    }
    let source = format!("{IS_FORK}def forked():\n    return is_fork\n");
    let asking = Course::single("check.prompts = 'required'", "1\n", "True\n");
    assert_verdict(
        &asking.result("p", "p.py", format!("{source}input('n? ')\nprint(is_fork)")),
        "AC",
    );

    let called = Course::empty();
    called.write("problems/p/problem.toml", "");
    called.write("problems/p/cases/cases.toml", "[[case]]\ncall = 'forked()'\nreturns = 'True'");
    assert_verdict(&called.result("p", "p.py", &source), "AC");

    let test =
        "import unittest, p\nclass T(unittest.TestCase):\n def test(self): assert p.forked()";
    let fixtures = "import pytest\n@pytest.fixture(autouse=True)\ndef ask(): import p; p.is_fork = p.is_fork == 0";
    let hooks = "def pytest_sessionstart(): import p; p.is_fork = p.is_fork == 0";
    let negated = test.replace("assert", "assert not");
    for (framework, test, conftest) in [
        ("unittest", test, ""),
        ("pytest", test, ""),
        ("pytest", &negated, fixtures),
        ("pytest", &negated, hooks),
    ] {
        let tested = Course::empty();
        tested.write("problems/p/problem.toml", format!("tests.framework = '{framework}'"));
        tested
            .write("problems/p/tests/test_p.py", test)
            .write("problems/p/tests/conftest.py", conftest);
        tested.write("problems/p/solutions/reference.py", &source);
        assert_verdict(&tested.result("p", "p.py", &source), "AC");
    }
}

#[test]
#[ignore = "slow"]
fn a_program_does_not_reach_its_server() {
    const SIGNALS: [&str; 5] =
        ["signal", "signal-group", "signal-thread", "signal-queue", "signal-by-pidfd"];
    for setting in forks(confined()).chain(forks(vec![UNCONFINED])) {
        let mut rig = Rig::new(setting, "");
        rig.course.write("p.py", include_str!("../data/sandbox/reach_server.py"));
        for way in SIGNALS {
            rig.case(way, if setting == UNCONFINED { "reached" } else { "blocked" });
        }
        rig.case("trace", "blocked").case("memory", "blocked").case("socket", "blocked");
        rig.verify(&Output::of(rig.judge().arg("p.py")));
    }
}

#[test]
fn a_server_that_is_killed_costs_no_case() {
    for setting in forks(vec![UNCONFINED]) {
        let mut rig = Rig::new(setting, "");
        let killer = include_str!("../data/sandbox/reach_server.py").replace("SIGURG", "SIGKILL");
        // A server that is still dying takes the next request, and that case then starts afresh.
        let waits = "import select\ntry: select.select([os.pidfd_open(server)], [], [])\nexcept OSError: pass\n";
        rig.course.write("p.py", killer + waits);
        rig.case("signal", "reached")
            .case("signal-group", "reached")
            .case("signal-thread", "reached");
        rig.verify(&Output::of(rig.judge().arg("p.py")));
    }
}

#[test]
fn nothing_of_one_case_is_in_the_memory_of_the_next() {
    // The marks are put together as it runs, and searched for in parts, so it never finds its own.
    const SEARCH: &str = "import builtins, ctypes, re, sys
order = input()
found = hasattr(builtins, 'left') or 'decimal' in sys.modules
for line in open('/proc/self/maps').read().splitlines():
    start, end = (int(it, 16) for it in line.split()[0].split('-'))
    if line.split()[1] == 'rw-p' and end - start < 64 << 20 and not found:
        memory = (ctypes.c_char * (end - start)).from_address(start)
        found = re.search(rb'hid[d]en-[0-9]{4}', memory) is not None
import decimal
builtins.left = True
print(is_fork, found)
";
    for setting in forks(levels()) {
        let mut rig = Rig::new(setting, "time = 10");
        rig.course.write("p.py", format!("{IS_FORK}{SEARCH}"));
        rig.case("hidden-1234", "True True")
            .case("arguments", "True True")
            .case("nothing", "True False");
        rig.course.write("problems/p/cases/2.args", "hidden-5678");
        rig.verify(&Output::of(rig.judge().arg("p.py")));
    }
}

#[test]
fn a_fork_reads_only_its_own_build_and_changes_none() {
    const THIEF: &str = "import os
try:
    name, mode = input().split()
    open(os.path.join(os.path.dirname(__file__), name), mode).close()
    print(is_fork, 'reached')
except OSError:
    print(is_fork, 'blocked')
";
    for setting in forks(confined()).chain(forks(vec![UNCONFINED])) {
        let mut rig = Rig::new(setting, "");
        rig.course.write("p.py", format!("{IS_FORK}{THIEF}"));
        let outcome = if setting == UNCONFINED { "True reached" } else { "True blocked" };
        // The second lies in the folder of all builds, but outside the program's own.
        rig.case("p.py r", "True reached").case("../record r", outcome).case("new w", outcome);
        rig.verify(&Output::of(rig.judge().arg("p.py")));
    }
}

#[test]
#[ignore = "slow"]
fn a_students_file_goes_before_any_module_and_never_runs_in_the_server() {
    if forks(levels()).next().is_none() {
        return;
    }
    let courses = both_ways("needs.python = ['numpy']");
    for (module, main) in [
        ("ctypes", "import ctypes"),
        ("resource", "import resource"),
        ("numpy", "import numpy"),
        ("numbers", "import numbers\nif not numbers: import numpy"),
    ] {
        let [forked, fresh] = courses.each_ref().map(|course| {
            course.write(format!("{module}/p.py"), main);
            course.write(format!("{module}/{module}.py"), "print('mine')");
            behaviour(course, levels()[0].level, &format!("{module}/p.py"))
        });
        assert_eq!(forked, fresh, "{module}");
        assert_eq!(forked[2]["output"].as_str().unwrap().trim(), "mine", "{module}");
    }
}

#[test]
#[ignore = "slow"]
fn a_needed_library_is_loaded_for_those_who_import_it_and_is_seeded_anew() {
    if forks(levels()).next().is_none() {
        return;
    }
    let course = Course::single("needs.python = ['numpy', 'this']", "", "");
    let printed = |source: &str| {
        course.write(
            "p.py",
            format!("import sys\n{IS_FORK}print(is_fork, 'numpy' in sys.modules)\n{source}"),
        );
        course.write("input", "");
        behaviour(&course, levels()[0].level, "p.py")[2]["output"].as_str().unwrap().to_owned()
    };
    assert_eq!(printed("").trim(), "True False");
    assert_eq!(
        printed("import numpy; print(numpy.eye(300).dot(numpy.eye(300)).sum())").trim(),
        "True True\n300.0"
    );
    assert_eq!(
        printed("import os; os.environ['OMP_NUM_THREADS'] = '1'; import numpy").trim(),
        "True False"
    );
    // What a library prints as it loads is part of the output, so that one is not loaded before.
    assert!(printed("import numpy, this").starts_with("True False\nThe Zen"));

    for case in 1..=3 {
        course.case("p", &case.to_string(), format!("{case}\n"), "");
    }
    let source = "import random, numpy\nprint(random.random(), numpy.random.rand())";
    let result = course
        .write("p.py", source)
        .judge(&["run", "--format=json", "-j1", "--no-cache", "p", "p.py"])
        .result();
    let lines =
        result["cases"].as_array().unwrap().iter().map(|case| case["detail"]["diff"].to_string());
    let text = String::from_iter(lines);
    let numbers = text.split(|it: char| !it.is_ascii_digit()).filter(|it| it.len() > 10);
    assert_eq!(std::collections::BTreeSet::from_iter(numbers).len(), 6, "{text}");
}

#[test]
#[ignore = "slow"]
fn a_fork_is_charged_its_own_use_and_the_start_of_its_interpreter() {
    const USER: &str = "import time
way, amount = input().split()
block = b'x' * (int(amount) << 20) if way == 'fill' else None
start = time.process_time()
while way == 'burn' and time.process_time() < start + int(amount) / 1000:
    pass
print(is_fork)
";
    for setting in forks(levels()) {
        let mut rig = Rig::new(setting, "time = '600ms'\nmemory = '128MiB'");
        rig.course.write("p.py", format!("{IS_FORK}{USER}"));
        rig.case("burn 300", "True").case("fill 64", "True").case("burn 0", "True");
        rig.failing("burn 9000", "TLE").failing("fill 200", "MLE").case("fill 0", "True");
        let cases = rig.verify(&Output::of(rig.judge().arg("p.py")));
        let number = |case: usize, key: &str| cases[case][key].as_f64().unwrap();
        let (time, mib) =
            (|case| number(case, "cpu_ms"), |case| number(case, "memory_kib") / 1024.0);
        assert!(time(0) >= 300.0 && time(2) < time(0) - 200.0, "{setting}: {cases:?}");
        assert!(
            (64.0..90.0).contains(&mib(1)) && (5.0..26.0).contains(&mib(5)),
            "{setting}: {cases:?}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn near_a_limit_a_fresh_interpreter_decides() {
    // It passes only afresh, and only as a fork does it come near the limit.
    const NEAR: &str = "import time
near = input()
block = b'x' * (120 << 20) if is_fork and near == 'memory' else None
while is_fork and near == 'time' and time.process_time() < 0.92:
    pass
print(is_fork)
";
    for setting in forks(levels()).take(1) {
        let mut rig = Rig::new(setting, "time = 1\nmemory = '128MiB'");
        rig.course.write("p.py", format!("{IS_FORK}{NEAR}"));
        rig.case("time", "False").case("memory", "False").case("neither", "True");
        rig.verify(&Output::of(rig.judge().arg("p.py")));
    }
}

#[test]
#[ignore = "slow"]
fn a_unit_test_pays_for_its_libraries_in_both_ways() {
    let spec = "tests.framework = 'unittest'\nneeds.python = ['numpy']\nlimits.memory = '64MiB'";
    let test = "import p, unittest\nclass T(unittest.TestCase):\n    def test_a(self): p.f()\n";
    // A fork fails the test, so a pass shows that a fresh interpreter has decided.
    let code = |mebibytes| {
        format!(
            "import numpy\n{IS_FORK}def f():\n    b'x' * ({mebibytes} << 20)\n    assert not is_fork\n"
        )
    };
    for Setting { level, .. } in forks(levels()).take(1) {
        let course = Course::empty();
        course.write("problems/p/problem.toml", spec).write("problems/p/tests/test_p.py", test);
        course.write("problems/p/solutions/reference.py", "def f(): pass");
        let verdict = |mebibytes: u32| {
            course.write("p.py", code(mebibytes));
            course.judge(&["run", "--format=json", "--sandbox", level, "p.py"]).result()["verdict"]
                .take()
        };
        assert_eq!([verdict(1), verdict(30), verdict(58)], ["RE", "AC", "MLE"]);
    }
}

#[test]
fn a_conftest_sets_up_logging_before_pytest_takes_it_over() {
    let course = Course::empty();
    let code = "import logging\ndef f(): logging.getLogger('p').info('done')\n";
    course.write("problems/p/problem.toml", "tests.framework = 'pytest'");
    course.write("problems/p/solutions/reference.py", code);
    course.write(
        "problems/p/tests/conftest.py",
        "import logging\nlogging.basicConfig(level=logging.INFO)",
    );
    course.write(
        "problems/p/tests/test_p.py",
        "from p import f\ndef test_a(caplog):\n    f()\n    assert 'done' in caplog.text\n",
    );
    assert_verdict(&course.result("p", "p.py", code), "AC");
}

#[test]
fn a_set_has_one_order_in_grading_and_verify_warns_of_it() {
    let source = "print(*set('abcdefghijklmnopqrstuvwxyz'))";
    let courses = both_ways("");
    let [forked, fresh] =
        courses.each_ref().map(|it| behaviour(it.write("p.py", source), "auto", "p.py"));
    assert_eq!(forked, fresh);
    courses[0].case("p", "1", "", forked[2]["output"].as_str().unwrap());
    courses[0].write("problems/p/solutions/reference.py", source);
    courses[0].judge(&["verify", "-j1"]).says("varies between runs");
    courses[0].write("judge.toml", "language.python.env.PYTHONHASHSEED = '0'");
    courses[0].judge(&["verify", "-j1"]).says("reference.py").never_says("varies between runs");
}
