//! Kattis packages: their scores, and what they demand of their example submissions.

use serde_json::Value;

use crate::kattis::{CURRENT, ECHO_C, add, each, echo, package};
use crate::support::{Course, assert_verdict};

/// A package in which a program that prints its input fails the cases whose names end in `x`.
fn graded(yaml: &str, names: &str, settings: &[(&str, &str)]) -> Course {
    let case = |name| (name, "1", if str::ends_with(name, 'x') { "2" } else { "1" });
    let course = package(yaml, &names.split(' ').map(case).collect::<Vec<_>>());
    let file = if yaml.starts_with(CURRENT) { "test_group.yaml" } else { "testdata.yaml" };
    for (group, content) in settings {
        add(&course, &format!("data/{group}/{file}"), content);
    }
    course
}

/// Such as `30/100: AC WA`, which must not depend on the number of workers.
fn outcome(course: &Course) -> String {
    let show = |result: Value| {
        format!("{}/{}: {}", result["score"], result["max_score"], each(&result, "verdict"))
    };
    let [one, many] = ["-j1", "-j4"].map(|jobs| show(echo(course, &[jobs, "--no-cache"])));
    assert_eq!(one, many);
    assert_eq!(one, show(echo(course, &[])), "from the cache");
    one
}

fn subtasks(names: &str) -> Course {
    graded(
        "type: scoring",
        names,
        &[
            (".", "on_reject: continue\ngrader_flags: ignore_sample"),
            ("sample", "grader_flags: first_error\naccept_score: 0"),
            ("secret", "grader_flags: first_error accept_if_any_accepted"),
            ("secret/a", "on_reject: break\ngrader_flags: min\naccept_score: 30"),
            ("secret/b", "on_reject: break\ngrader_flags: min\naccept_score: 70"),
        ],
    )
}

#[test]
fn a_pass_fail_problem_is_all_or_nothing() {
    let names = "sample/1 secret/a/1x secret/a/2 secret/b/1";
    assert_eq!(outcome(&graded("", names, &[])), "0/100: AC WA SKIP SKIP");
    let inner = [("secret/a", "on_reject: continue")];
    assert_eq!(outcome(&graded("", names, &inner)), "0/100: AC WA AC SKIP");
    assert_eq!(outcome(&graded(CURRENT, names, &[])), "0/100: AC WA AC AC");
    assert_eq!(outcome(&graded(CURRENT, "sample/1x secret/1", &[])), "0/100: WA AC");
}

#[test]
fn legacy_subtasks_add_up() {
    let course = subtasks("sample/1x secret/a/1 secret/a/2x secret/a/3 secret/b/1 secret/b/2");
    assert_eq!(outcome(&course), "70/100: WA AC WA SKIP AC AC");
    let groups = serde_json::json!([
        {"name": "secret/a", "score": 0, "max_score": 30},
        {"name": "secret/b", "score": 70, "max_score": 70},
    ]);
    assert_eq!(echo(&course, &[])["groups"], groups);
    let part = echo(&course, &["--case=secret/b"]);
    assert_eq!([&part["score"], &part["max_score"], &part["unassessed"]], [70, 70, 30]);
    let part = echo(&course, &["--case=secret/a/1"]);
    assert_eq!([&part["score"], &part["max_score"], &part["unassessed"]], [0, 0, 100]);
    assert_eq!(each(&echo(&course, &["--fail-fast"]), "verdict"), "WA SKIP SKIP SKIP SKIP SKIP");
}

#[test]
fn the_default_grader_has_its_modes() {
    for (flags, expected) in [
        ("always_accept", "13/18"),
        ("always_accept avg", "4.33/6"),
        ("accept_if_any_accepted min", "1/6"),
        ("min always_accept max", "6/6"),
        ("always_accept first_error", "0/18"),
    ] {
        let settings =
            format!("on_reject: continue\naccept_score: 6\nreject_score: 1\ngrader_flags: {flags}");
        let course =
            graded("type: scoring", "secret/1 secret/2x secret/3", &[("secret", &settings)]);
        assert_eq!(outcome(&course), format!("{expected}: AC WA AC"), "{flags}");
    }
}

#[test]
fn a_group_breaks_on_its_members_verdicts_and_not_on_their_cases() {
    let settings = [("secret/a", "on_reject: continue\ngrader_flags: accept_if_any_accepted")];
    let run = |names| outcome(&graded("type: scoring", names, &settings));
    assert_eq!(run("secret/a/1x secret/a/2 secret/b/1"), "2/3: WA AC AC");
    assert_eq!(run("secret/a/1x secret/a/2x secret/b/1"), "0/3: WA WA SKIP");
}

#[test]
fn current_groups_aggregate_and_require_each_other() {
    let yaml = format!("{CURRENT}type: scoring");
    let settings = [
        ("secret/a", "max_score: 10"),
        ("secret/b", "max_score: 20\nrequire_pass: secret/a"),
        ("secret/c", "max_score: 30\nscore_aggregation: sum\nrequire_pass: [sample, secret/b]"),
        ("secret/d", "max_score: 40\nscore_aggregation: min"),
    ];
    let run = |names| outcome(&graded(&yaml, names, &settings));
    assert_eq!(
        run("sample/1 secret/a/1 secret/b/1 secret/c/1x secret/c/d/2 secret/d/1"),
        "85/100: AC AC AC WA AC AC"
    );
    assert_eq!(
        run("sample/1 secret/a/1x secret/b/1 secret/c/1 secret/d/1"),
        "40/100: AC WA SKIP SKIP AC"
    );
    assert_eq!(
        run("sample/1x secret/a/1 secret/b/1 secret/c/1 secret/d/1x"),
        "30/100: WA AC AC SKIP WA"
    );
    let unbounded = graded(&yaml, "secret/a/1", &[("secret/a", "")]);
    unbounded.judge(&["list"]).exits(2).says("needs a max_score");
}

/// Its validator writes the feedback files that a case's input names.
fn scored_by_validator(yaml: &str, inputs: [&str; 2]) -> Course {
    let course = package(yaml, &[("secret/1", inputs[0], ""), ("secret/2", inputs[1], "")]);
    let script = "#!/bin/sh\nwhile read name value; do echo $value > $3$name.txt; done\nexit 42\n";
    add(&course, "output_validators/v/run", script);
    course
}

#[test]
fn a_validator_gives_scores_within_the_rules() {
    let yaml = format!("{CURRENT}type: scoring");
    let run = |yaml: &str, inputs| outcome(&scored_by_validator(yaml, inputs));
    assert_eq!(run(&yaml, ["score 12.5\n", "score_multiplier 0.5\n"]), "37.5/100: AC AC");
    assert_eq!(run(&yaml, ["", "score 51\n"]), "null/100: AC JE");
    assert_eq!(run(&yaml, ["", "score 1\nscore_multiplier 1\n"]), "null/100: AC JE");
    assert_eq!(run(CURRENT, ["", "score 1\n"]), "null/100: AC JE");

    let legacy =
        scored_by_validator("type: scoring\nvalidation: custom score", ["score 7\n", "score 30\n"]);
    assert_eq!(echo(&legacy, &[])["score"], 100);
    legacy.judge(&["run", "p", "echo.c"]).says("has no maximum").says("own score is 37");
    add(&legacy, "data/testdata.yaml", "range: 0 50");
    assert_eq!(outcome(&legacy), "37/50: AC AC");
    add(&legacy, "data/testdata.yaml", "range: 0 20");
    assert_verdict(&echo(&legacy, &[]), "JE");
}

/// Whether `verify` finds each example as declared, by name.
fn as_declared(course: &Course) -> Vec<(String, Value)> {
    let document = course.judge(&["verify", "--format=json", "--memory-limit=32"]).json();
    let solutions = document["verified"][0]["solutions"].as_array().unwrap().iter();
    let entry = |it: &Value| (it["name"].as_str().unwrap().to_owned(), it["as_declared"].clone());
    let mut all: Vec<_> = solutions.map(entry).collect();
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}

fn check_examples(course: &Course, examples: &[(&str, &str, bool)]) {
    examples
        .iter()
        .for_each(|(name, source, _)| add(course, &format!("submissions/{name}"), source));
    let expected: Vec<_> =
        examples.iter().map(|(name, _, met)| (name.to_string(), Value::from(*met))).collect();
    assert_eq!(as_declared(course), expected);
}

/// On the inputs 1, 2 and 3: right, wrong, and a crash.
const MIXED: &str = "n = int(input())\nassert n < 3\nprint(1)";

#[test]
fn legacy_folders_demand_the_overall_verdict() {
    let course = subtasks("secret/a/1");
    add(&course, "data/secret/b/1.in", "2");
    add(&course, "data/secret/b/1.ans", "2");
    add(&course, "submissions/accepted/other.hs", "main = interact id");
    check_examples(
        &course,
        &[
            ("accepted/echo.c", ECHO_C, true),
            ("accepted/silent.py", "", false),
            ("odd/tagged.py", "# @EXPECTED_RESULTS@: TIMELIMIT, WRONG-ANSWER", true),
            ("partially_accepted/echo.c", ECHO_C, false),
            ("partially_accepted/one.py", MIXED, true),
            ("run_time_error/memory.py", "a = b'x' * (64 << 20)", true),
            ("wrong_answer/one.py", MIXED, false),
        ],
    );
    course.judge(&["verify"]).exits(1).says("other.hs is skipped").says("must get WA, but gets AC");
}

#[test]
fn current_rules_are_about_every_case() {
    let cases = [("secret/1", "1", "1"), ("secret/2", "2", "2"), ("secret/3", "3", "3")];
    let course = package(&format!("{CURRENT}type: scoring\nconstants: {{zero: 0}}"), &cases);
    let rules = "
run_time_error: {permitted: [AC, WA, RTE]}
'own/{a,b}.py':
  score: [33, 34]
  secret/1: {permitted: [AC]}
own/b.*:
  secret/3: {required: [WA]}
own/c.py: {score: 50}
own/d.py: {message: 'expected `2`'}
own/e.py: {message: never said}
";
    add(&course, "submissions/submissions.yaml", rules);
    check_examples(
        &course,
        &[
            ("accepted/a.py", "print(int(input()) + {{zero}})", true),
            ("brute_force/a.py", MIXED, false),
            ("own/a.py", MIXED, true),
            ("own/b.py", MIXED, false),
            ("own/c.py", MIXED, false),
            ("own/d.py", MIXED, true),
            ("own/e.py", MIXED, false),
            ("rejected/a.py", MIXED, true),
            ("run_time_error/a.py", MIXED, true),
            ("wrong_answer/a.py", MIXED, false),
        ],
    );
}

#[test]
fn a_rule_can_name_the_entry_point_and_the_validators_message() {
    let course = scored_by_validator(CURRENT, ["judgemessage close call\n", "teammessage other\n"]);
    add(&course, "submissions/accepted/two/a.py", "raise SystemExit(1)");
    add(&course, "submissions/accepted/two/b.py", "import sys\nprint(sys.stdin.read())");
    for (message, met) in [("close call", true), ("other", false)] {
        let rules = format!("accepted/two: {{entrypoint: b.py, message: {message}}}");
        add(&course, "submissions/submissions.yaml", &rules);
        assert_eq!(as_declared(&course), [("accepted/two".to_owned(), met.into())]);
    }
}
