//! `judge verify`

use serde_json::Value;

use crate::support::{Course, SUM_C, have};

fn sound(spec: &str) -> Course {
    let course = Course::sum(spec);
    course.write("problems/sum/solutions/reference.c", SUM_C);
    course
}

/// Each finding as `severity kind: message`, a line each.
#[track_caller]
fn findings(course: &Course, code: i32) -> String {
    let document = course.judge(&["verify", "--format=json"]).exits(code).json();
    let line = |it: &Value| {
        let [severity, kind, message] =
            ["severity", "kind", "message"].map(|key| it[key].as_str().unwrap());
        format!("{severity} {kind}: {message}\n")
    };
    document["findings"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_has(findings: &str, lines: &[&str]) {
    assert!(lines.iter().all(|line| findings.contains(line)), "{findings}");
    assert_eq!(findings.lines().count(), lines.len(), "{findings}");
}

#[test]
fn a_sound_problem_has_no_finding_and_its_runs_are_fresh() {
    if !have("cc") {
        return;
    }
    let course = sound("");
    course.judge(&["verify", "sum", "problems/sum"]).exits(0).says("× 2 =").never_says("warning");
    let output = course.judge(&["verify", "--format=json"]).exits(0);
    assert_eq!(output.json()["findings"], serde_json::json!([]));
    assert_eq!(output.result()["cases"][2]["cached"], false, "hidden cases show everything");
    course.judge(&["verify", "sun"]).exits(2).says("did you mean `sum`");
}

#[test]
#[ignore = "slow"]
fn all_findings_come_together_even_beside_a_spec_error() {
    if !have("cc") || !have("python3") {
        return;
    }
    let course = sound("[solutions]\n'right.c' = 'WA'");
    course
        .write("problems/sum/solutions/right.c", SUM_C)
        .write("problems/sum/solutions/stray.c", SUM_C);
    course
        .write("problems/sum/validator.py", "assert b'-' not in open(0, 'rb').read(), 'negative'");
    course.write("problems/sum/generator.py", "print(-1, 1)");
    course.case("sum", "basic/2", "1 2\r\n", "3\n");
    let mut expected = vec![
        "error invalid-input: validator.py rejects problems/sum/cases/basic/1.in",
        "error generator: validator.py rejects what `generator.py 1 1` prints",
        "error solution: right.c is declared WA, but gets AC",
        "warning validator: validator.py takes garbage",
        "warning duplicate-case: basic/2 is a duplicate of sample/1",
        "warning solution: stray.c has no declared verdict",
    ];
    assert_has(&findings(&course, 1), &expected);
    course.write("problems/a/problem.toml", "nmae = 'a'");
    expected.push("fault spec: problems/a/problem.toml:1:");
    assert_has(&findings(&course, 2), &expected);
    course.judge(&["verify"]).exits(2).says("nmae").says("negative").says("2 of 2 problems failed");
}

#[test]
#[ignore = "slow"]
fn a_checker_is_held_to_both_sides() {
    if !have("cc") || !have("python3") {
        return;
    }
    let course = sound("check.program = 'checker.py'");
    let with = |checker: &str, code| {
        let start =
            "import sys\ngot, want = open(0, 'rb').read(), open(sys.argv[2], 'rb').read()\n";
        findings(course.write("problems/sum/checker.py", format!("{start}{checker}")), code)
    };
    assert_has(&with("exit(42)", 1), &["accepts empty output", "accepts garbage"]);
    assert_has(
        &with("exit(42 if got == want != b'3\\n' else 43)", 1),
        &["rejects the expected output problems/sum/cases/sample/1.out", "gets WA on sample/1"],
    );
    assert_has(
        &with("got.decode()\nexit(42 if got == want else 43)", 1),
        &["fails on binary garbage"],
    );
    assert_has(
        &with("exit(42 if got.startswith(want) else 43)", 0),
        &["garbage after the expected"],
    );
    assert_has(&with("(", 2), &["fault checker: problems/sum/checker.py does not compile"]);
}

#[test]
fn a_varying_reference_and_integers_among_decimals_are_warned_of() {
    if !have("python3") {
        return;
    }
    let course = Course::single("check.tolerance = 1e-3", "", "2 0.5\n");
    course.write(
        "problems/p/solutions/reference.py",
        "import random\nprint(2, 0.5 + random.random() / 1e4)",
    );
    assert_has(
        &findings(&course, 0),
        &["warning integer-among-decimals", "warning varying-output"],
    );
}

#[test]
#[ignore = "slow"]
fn a_limit_too_near_either_side_is_warned_of() {
    if !have("cc") {
        return;
    }
    // These spin by their own CPU clock, which no load on the machine changes.
    let spins =
        |ms| format!("#include <time.h>\nint main(void) {{ while (clock() < {ms} * 1000); }}");
    let course = Course::single("limits.time = '400ms'\n[solutions]\n'slow.c' = 'TLE'", "", "");
    course.write("problems/p/solutions/reference.c", spins(210));
    course.write("problems/p/solutions/slow.c", spins(460));
    assert_has(&findings(&course, 0), &["near the slowest accepted", "near the fastest TLE"]);
}

#[test]
fn a_language_that_is_not_installed_is_a_named_skip() {
    if !have("cc") {
        return;
    }
    let course = sound("[solutions]\n'other.zz' = 'AC'");
    course
        .write("judge.toml", "[language.zz]\nextensions = ['zz']\nrun = ['no-such-zz', '{main}']");
    course.write("problems/sum/solutions/other.zz", "");
    assert_has(&findings(&course, 0), &["other.zz is skipped: zz needs `no-such-zz`"]);
}

#[test]
fn a_driver_that_no_solution_tries_is_pointed_out() {
    if have("cc") {
        let course = sound("");
        course.write("problems/sum/include/python/driver.py", "not Python");
        assert_has(&findings(&course, 0), &["no accepted solution tries include/ for python"]);
    }
}
