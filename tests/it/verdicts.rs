//! Every verdict, checkers that fail, and scoring.

use serde_json::{Value, json};

use crate::support::{Course, SUM_C, assert_verdict};

/// Does what its input says. Each misdeed is bounded, in case a limit fails to stop it.
const ACTOR_C: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
int main(void) {
  char act[32] = "";
  if (scanf("%31s", act) != 1) return 0;
  if (!strcmp(act, "wrong")) return puts("no") < 0;
  puts("ok");
  fflush(stdout);
  if (!strcmp(act, "debug")) for (int i = 0; i < 200000; i++) fputs("debug text\n", stderr);
  if (!strcmp(act, "spin")) while (clock() < 20 * CLOCKS_PER_SEC) {}
  if (!strcmp(act, "sleep")) sleep(20);
  if (!strcmp(act, "flood")) for (int i = 0; i < 50000000; i++) puts("ok");
  if (!strcmp(act, "hog")) for (int i = 0; i < 600; i++) { char *volatile p = malloc(1 << 20); memset(p, 1, 1 << 20); }
  if (!strcmp(act, "segv")) *(volatile int *)0 = 1;
  if (!strcmp(act, "abort")) abort();
  return !strcmp(act, "exit") ? 3 : 0;
}"#;

/// A problem whose cases are named and scripted like this, all expecting `ok`.
fn scripted(spec: &str, cases: &[(&str, &str)]) -> Course {
    let course = Course::empty();
    course.write("problems/p/problem.toml", spec).write("p.c", ACTOR_C);
    for (name, act) in cases {
        course.case("p", name, act, "ok\n");
    }
    course
}

fn judged(course: &Course, flags: &[&str]) -> Value {
    course.judge(&[&["run", "--format=json", "--no-cache"], flags].concat()).result()
}

fn verdicts(result: &Value) -> String {
    let cases = result["cases"].as_array().unwrap().iter();
    cases.map(|case| case["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "slow"]
fn each_failure_has_its_verdict_and_its_words() {
    let acts = [
        ("debug", "AC", ""),
        ("wrong", "WA", "no"),
        ("spin", "TLE", "busy"),
        ("sleep", "TLE", "idle"),
        ("flood", "OLE", "1 MiB"),
        ("hog", "MLE", "32 MiB"),
        ("segv", "RE", "segmentation fault"),
        ("abort", "RE", "SIGABRT"),
        ("exit", "RE", "code 3"),
    ];
    let spec = "[limits]\ntime = \"400ms\"\nmemory = 32\noutput = 1";
    let result = judged(&scripted(spec, &acts.map(|(act, ..)| (act, act))), &[]);
    for (act, verdict, words) in acts {
        let case =
            result["cases"].as_array().unwrap().iter().find(|case| case["name"] == act).unwrap();
        assert_verdict(case, verdict);
        assert!(case["summary"].as_str().unwrap_or_default().contains(words), "{case:#}");
    }
    assert_verdict(&result, "RE");
    assert_eq!(result["score"], 11.11);
}

#[test]
fn samples_earn_nothing_unless_there_are_only_samples() {
    let course = scripted("points = 10", &[("sample/1", "wrong"), ("sample/2", "ok")]);
    assert_eq!(judged(&course, &[])["score"], 5);
    course.case("p", "1", "ok", "ok");
    let result = judged(&course, &[]);
    assert_eq!((&result["verdict"], &result["score"]), (&json!("WA"), &json!(10)));
}

const GROUPS: &str = r#"
[[group]]
name = "advanced"
points = 20
requires = ["all"]
[[group]]
name = "all"
points = 30
scoring = "all"
[[group]]
name = "each"
points = 50
"#;

#[test]
fn groups_score_and_skip_alike_at_any_parallelism() {
    let cases = [
        ("advanced/1", "ok"),
        ("all/1", "ok"),
        ("all/2", "wrong"),
        ("all/3", "exit"),
        ("all/4", "ok"),
        ("each/1", "ok"),
        ("each/2", "exit"),
        ("each/3", "ok"),
    ];
    let course = scripted(GROUPS, &cases);
    for jobs in ["-j1", "-j8"] {
        let result = judged(&course, &[jobs]);
        assert_eq!(verdicts(&result), "SKIP AC WA SKIP SKIP AC RE AC");
        assert_eq!((&result["verdict"], &result["score"]), (&json!("WA"), &json!(33.33)));
        assert_eq!(
            verdicts(&judged(&course, &[jobs, "--fail-fast"])),
            "SKIP AC WA SKIP SKIP SKIP SKIP SKIP"
        );
    }
    course.case("p", "all/2", "ok", "ok").case("p", "all/3", "ok", "ok");
    assert_eq!(judged(&course, &[])["score"], 83.33);
}

#[test]
fn points_of_cases_not_run_are_unassessed() {
    let spec = "[[group]]\nname = \"basic\"\npoints = 60\n[[group]]\nname = \"secret\"\npoints = 40\nwithheld = 40";
    let course = scripted(spec, &[("basic/1", "ok"), ("basic/2", "ok")]);
    let points = |flags: &[&str]| {
        let result = judged(&course, flags);
        ["score", "max_score", "unassessed"].map(|key| result[key].as_f64().unwrap())
    };
    assert_eq!(points(&[]), [60.0, 60.0, 40.0]);
    assert_eq!(points(&["--case", "basic/2"]), [30.0, 30.0, 70.0]);
    course.judge(&["run", "--min-score=100"]).exits(0);
}

#[test]
fn a_secret_folder_is_hidden_at_any_depth_unless_its_group_says_otherwise() {
    let spec = "group = [{name = \"a\", points = 1, hidden = false}, {name = \"b\", points = 1, hidden = true}, {name = \"secret\", points = 1, hidden = false}]";
    let course =
        scripted(spec, &["a/1", "a/Secret/x/1", "b/1", "secret/1"].map(|name| (name, "ok")));
    let result = judged(&course, &[]);
    let hidden: Vec<_> =
        result["cases"].as_array().unwrap().iter().map(|case| &case["hidden"]).collect();
    assert_eq!(hidden, [false, true, true, false]);
}

/// Accepts an output within 1 of the answer, unless the input tells it to break down.
const CHECKER_C: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
  long first, answer, given;
  char path[4096];
  if (argc < 4 || fscanf(fopen(argv[1], "r"), "%ld", &first) != 1) return 1;
  if (first == 700001) { fprintf(stderr, "stuck on %ld\n", first); abort(); }
  if (first == -1) return 0;
  if (first == -2) sleep(60);
  if (fscanf(fopen(argv[2], "r"), "%ld", &answer) != 1) return 1;
  if (scanf("%ld", &given) == 1 && labs(given - answer) <= 1) return 42;
  snprintf(path, sizeof path, "%sjudgemessage.txt", argv[3]);
  fputs("too far off", fopen(path, "w"));
  return 43;
}"#;

fn checked(input: &str, expected: &str) -> Course {
    let course = Course::single("[check]\nprogram = \"checker.c\"", input, expected);
    course.write("problems/p/checker.c", CHECKER_C).write("p.c", SUM_C);
    course
}

#[test]
fn a_checker_decides_and_gives_its_reason() {
    checked("1 2", "4").judge(&["run"]).exits(0);
    checked("1 2", "5").judge(&["run"]).exits(1).says("too far off");
    checked(&"1 2\n".repeat(600_000), "3").judge(&["run"]).exits(0);
}

#[test]
#[ignore = "slow"]
fn a_checker_that_fails_is_je_with_no_score() {
    for (input, words) in [("700001 1", "crashed"), ("-1 1", "0"), ("-2 1", "in time")] {
        let result =
            checked(input, "0").judge(&["run", "--format=json", "--min-score=0"]).exits(2).result();
        assert_eq!((&result["verdict"], &result["score"]), (&json!("JE"), &Value::Null));
        assert!(result["message"].as_str().unwrap().contains(words), "{result:#}");
    }
    let course = checked("1 2", "3");
    course
        .write("problems/p/checker.c", "not C")
        .judge(&["run"])
        .exits(2)
        .says("checker.c does not compile");
}

#[test]
fn a_je_outranks_an_earlier_failure_and_keeps_a_hidden_case_hidden() {
    let course = checked("1 2", "9");
    course.case("p", "secret/1", "700001 1", "0");
    let output = course.judge(&["run", "--format=json"]).exits(2).never_says("700001");
    assert_eq!(verdicts(&output.result()), "WA JE");
    assert_verdict(&output.result(), "JE");
}
