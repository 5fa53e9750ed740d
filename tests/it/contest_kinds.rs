//! Packages that are more than one run for each case: graders, passes and handed-in answers.

use serde_json::{Value, json};

use crate::kattis::{CURRENT, add, each, echo, package};
use crate::support::{Course, assert_verdict, have, utf16};

const ECHO: &str = "print(input())\n";

fn judged(course: &Course, args: &[&str]) -> Value {
    course.judge(&[&["run", "--format=json", "p"], args].concat()).result()
}

#[track_caller]
fn assert_earns(result: &Value, verdict: &str, score: Value) {
    assert_eq!((&result["verdict"], &result["score"]), (&json!(verdict), &score), "{result:#}");
}

/// The grader squares the sum of the scores, and rejects a sum below its argument.
fn graded() -> Course {
    let cases = [("secret/a/1", "1", "1"), ("secret/a/2", "2", "0"), ("secret/b/1", "3", "3")];
    let course = package("type: scoring", &cases);
    let grader = "import sys\ntotal = sum(float(line.split()[1]) for line in sys.stdin)\n\
        print('AC' if total >= int(sys.argv[1]) else 'WA', total ** 2)";
    add(&course, "graders/square.py", grader);
    add(&course, "data/testdata.yaml", "range: 0 200");
    add(&course, "data/secret/testdata.yaml", "grading: custom\ngrader_flags: 1\naccept_score: 2");
    course
}

#[test]
fn a_grader_gives_each_group_below_it_its_verdict_and_its_score() {
    let course = graded();
    let result = echo(&course, &[]);
    assert_earns(&result, "WA", json!(64));
    assert_eq!((each(&result, "verdict"), &result["max_score"]), ("AC WA AC".into(), &json!(200)));
    // Its rejection ends the group above, and stored results of cases do not hide a change.
    add(&course, "data/secret/a/testdata.yaml", "grader_flags: 3");
    let result = echo(&course, &[]);
    assert_eq!(each(&result, "verdict"), "AC WA SKIP");
    add(&course, "data/secret/a/2.ans", "2");
    add(&course, "graders/square.py", "print('TLE 7')");
    assert_earns(&echo(&course, &[]), "TLE", json!(0));
    add(&course, "graders/square.py", "print('AC 7')");
    add(&course, "submissions/partially_accepted/echo.py", ECHO);
    course.judge(&["verify"]).exits(0).says("✓ partially_accepted/echo.py");
}

#[test]
fn a_graders_fault_is_never_a_zero() {
    let course = graded();
    for (grader, words) in [
        ("raise SystemExit('private words')", "on data/secret/a, the grader square.py exited"),
        ("print('fine')", "and not one result"),
        ("print('AC 201')", "outside 0 to 200"),
        ("print(", "does not compile"),
    ] {
        add(&course, "graders/square.py", grader);
        let result = echo(&course, &[]);
        assert_earns(&result, "JE", Value::Null);
        assert!(result["message"].as_str().unwrap().contains(words), "{result:#}");
    }
    course.judge(&["verify"]).exits(2).says("square.py does not compile");
    add(&course, "graders/square.py", "raise SystemExit('private words')");
    course.write("submissions/ada/p.py", ECHO).judge(&["grade"]).exits(2);
    assert!(!course.read("results/feedback/ada.txt").contains("private words"));
    // A grader is not asked about a part of a group.
    assert_verdict(&echo(&course, &["--case=secret/a/1"]), "AC");
    add(&course, "graders/other.py", "");
    course.judge(&["verify"]).exits(2).says("takes one grader, and there are 2");
}

/// The program must print `n + 1` for `n`. Each output is the next input, until that would be 3.
const COUNTER: &str = "import os, sys\nn = int(open(sys.argv[1]).read())\nTALK
os.makedirs(sys.argv[3] + 'own', exist_ok=True)
print(n, file=open(sys.argv[3] + 'own/seen', 'a'), flush=True)
if sys.stdin.readline().strip() != str(n + 1): sys.exit(43)
if n < 2: print(n + 1, file=open(sys.argv[3] + 'nextpass.in', 'w'), flush=True)
else: print(len(open(sys.argv[3] + 'own/seen').readlines()), file=open(sys.argv[3] + 'score.txt', 'w'), flush=True)
sys.exit(42)";
const NEXT: &str = "print(int(input()) + 1)\n";

fn in_passes(kinds: &str, passes: u32) -> Course {
    let yaml =
        format!("{CURRENT}type: [scoring, {kinds}]\nlimits: {{validation_passes: {passes}}}");
    let course = package(&yaml, &[("sample/1", "1\n", ""), ("secret/1", "-1\n", "")]);
    add(&course, "data/secret/test_group.yaml", "max_score: 10");
    let talk = if kinds.contains("interactive") { "print(n, flush=True)" } else { "" };
    add(&course, "output_validator/count.py", &COUNTER.replace("TALK", talk));
    course
}

#[test]
#[ignore = "slow"]
fn each_pass_reads_what_the_checker_wrote_and_the_last_has_the_score() {
    for kinds in ["multi-pass", "multi-pass, interactive"] {
        let course = in_passes(kinds, 4);
        assert_earns(&course.result("p", "p.py", NEXT), "AC", json!(4));
        // A program keeps nothing from one pass to the next.
        let sly = format!("import os\nassert not os.path.exists('a')\nopen('a', 'w')\n{NEXT}");
        assert_verdict(&course.result("p", "p.py", sly), "AC");
        let result = course.result("p", "p.py", "n = int(input())\nprint(n + 1 // (n != 2))");
        assert_eq!(each(&result, "verdict"), "RE RE");
        assert!(each(&result, "summary").starts_with("pass 2: the program exited"), "{result:#}");
        add(&course, "submissions/accepted/next.py", NEXT);
        course.judge(&["verify"]).exits(0).never_says("count.py");
    }
}

#[test]
fn a_later_input_is_shown_only_for_a_visible_case() {
    let course = in_passes("multi-pass", 4);
    course.write("p.py", "print(min(int(input()) + 1, 2))");
    course.judge(&["run", "p", "p.py"]).exits(1).says("input of pass 2").never_says("pass 4");
    course.judge(&["run", "p", "p.py", "--case=secret", "--reveal"]).says("input of pass 4");
}

#[test]
#[ignore = "slow"]
fn a_checker_that_breaks_the_rules_of_passes_is_at_fault() {
    let course = in_passes("multi-pass", 4);
    assert_verdict(&judged(course.write("p.py", NEXT), &["p.py"]), "AC");
    let fewer = course.read("problems/p/problem.yaml").replace("passes: 4", "passes: 3");
    add(&course, "problem.yaml", &fewer);
    assert_eq!(each(&judged(&course, &["p.py"]), "verdict"), "AC JE");
    let rejects = "import sys\nopen(sys.argv[3] + 'nextpass.in', 'w')\nsys.exit(43)";
    add(&course, "output_validator/count.py", rejects);
    assert_earns(&judged(&course, &["p.py"]), "JE", Value::Null);
    add(&course, "problem.yaml", &fewer.replace("passes: 3", "passes: 1"));
    course.judge(&["verify"]).exits(2).says("limits.validation_passes is out of range");
}

fn answered() -> Course {
    let cases = [("sample/1", "", "0\n"), ("secret/1", "", "one\n"), ("secret/2", "", "two\n")];
    let course = package(&format!("{CURRENT}type: [scoring, submit-answer]"), &cases);
    std::fs::remove_file(course.path("problems/p/.timelimit")).unwrap();
    course
}

#[test]
fn answers_are_files_that_are_named_after_their_cases() {
    let course = answered();
    course.write("mine/1.txt", utf16("one\r\n")).write("mine/README.txt", "By hand.");
    let result = judged(&course, &["mine", "--reveal"]);
    assert_earns(&result, "WA", json!(50));
    assert_eq!(each(&result, "summary"), "null null no answer to this case was handed in");
    assert_eq!(each(&result, "cpu_ms"), "null null null");
    course.write("mine/secret/2.out", "two");
    assert_earns(&judged(&course, &["mine"]), "AC", json!(100));
    assert_earns(&judged(&course, &["mine/secret/2.out"]), "WA", json!(50));
    assert_earns(&course.result("p", "p.py", "print('two')"), "WA", json!(50));

    add(&course, "submissions/accepted/hand/1.ans", "one");
    add(&course, "submissions/accepted/hand/2.ans", "two");
    add(&course, "submissions/wrong_answer/2.ans", "three");
    course.judge(&["verify"]).exits(0).says("✓ accepted/hand").says("✓ wrong_answer/2.ans");
}

#[test]
fn the_packages_own_answers_are_nobodys() {
    assert_verdict(&judged(&answered(), &[]), "MISSING");
}

#[test]
fn a_class_hands_in_answers_and_an_unclear_one_is_reviewed() {
    let course = answered();
    course.write("submissions/ada/1.ans", "one").write("submissions/ada/2.ans", "two");
    course.write("submissions/bo/p/secret/1.out", "one").write("submissions/bo/p/2.txt", "no");
    course.write("submissions/cy/1.ans", "one").write("submissions/cy/second_2.txt", "two");
    course.write("submissions/di/1.ans", "one").write("submissions/di/1.out", "uno");
    course.write("submissions/ed/p.py", "print('two')").write("submissions/ed/01.out", "one");
    course.write("submissions/fi/p.py", "print('two')").write("submissions/fi/README.txt", "Hi.");
    course.write("submissions/gu/1.out", "one").write("submissions/gu/2.out", "two");
    course.write("submissions/gu/samples/1.ans", "0\n");
    let report = course.judge(&["grade", "--format=json"]).json();
    let scores = report["results"].as_array().unwrap().iter().map(|it| it["score"].clone());
    assert_eq!(Value::from_iter(scores), json!([100, 50, null, null, null, 50, 100]), "{report:#}");
    assert!(!course.read("results/feedback/bo.txt").contains("two"));
}

#[test]
fn a_checktestdata_script_is_run_where_its_interpreter_is_installed() {
    if !have("pyctd") {
        return;
    }
    let course = package(&format!("{CURRENT}constants: {{max: 5}}"), &[("secret/1", "5\n", "5\n")]);
    add(&course, "submissions/accepted/echo.py", ECHO);
    add(&course, "data/secret/test_group.yaml", "input_validator_args: [--small]");
    add(&course, "input_validators/one.ctd", "\u{feff}INT(1, {{max}}) NEWLINE\r\nEOF\r\n");
    course.judge(&["verify"]).exits(0).says("all inputs valid");
    add(&course, "data/secret/1.in", "05\n");
    course.judge(&["verify"]).exits(1).says("one.ctd rejects");
    add(&course, "input_validators/one.ctd", "INT(1,");
    course.judge(&["verify"]).exits(2).says("one.ctd fails on");
}

#[test]
fn the_json_report_has_the_findings_without_what_they_quote() {
    let course = package("", &[("secret/1", "private\n", "private\n")]);
    add(&course, "input_validators/no.sh", "cat >&2\nexit 43\n");
    add(&course, "submissions/accepted/wrong.py", "print(1)");
    course.judge(&["verify", "--report=json=r.json"]).exits(1).says("private");
    let written = course.read("r.json");
    let report: Value = serde_json::from_str(&written).unwrap();
    assert_eq!(report["findings"][0]["message"], "no.sh rejects problems/p/data/secret/1.in");
    assert_eq!(report["verified"][0]["solutions"][0]["as_declared"], false);
    assert!(!written.contains("private"), "{written}");
    course.judge(&["verify", "--report=json=r.json", "--reveal"]).exits(1);
    let report: Value = serde_json::from_str(&course.read("r.json")).unwrap();
    assert_eq!(report["findings"][0]["cause"], "private");
}
