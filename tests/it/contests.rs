//! What published contest packages rely on, beyond the format's common ground.

use crate::kattis::{CURRENT, add, each, package};
use crate::support::assert_verdict;

const ECHO: &str = "print(input())\n";

#[test]
fn a_program_sees_the_end_of_an_interactors_output() {
    let course = package(&format!("{CURRENT}type: interactive"), &[("secret/1", "a b c\n", "")]);
    let interactor = "import os, sys\nos.write(1, open(sys.argv[1], 'rb').read())\nos.close(1)\n\
        os._exit(42 if sys.stdin.read() == '3\\n' else 43)";
    add(&course, "output_validator/talk.py", interactor);
    for (count, verdict) in [("len(words)", "AC"), ("7", "WA"), ("1 / 0", "RE")] {
        let source = format!("import sys\nwords = sys.stdin.read().split()\nprint({count})");
        assert_verdict(&course.result("p", "p.py", source), verdict);
    }
}

#[test]
fn a_dialogue_may_be_longer_than_the_output_limit() {
    let yaml = "validation: custom interactive\nlimits: {output: 1}";
    let course = package(yaml, &[("secret/1", "", "")]);
    let interactor = "import sys\nsys.exit(42 if len(sys.stdin.read()) == 3000000 else 43)";
    add(&course, "output_validators/v/v.py", interactor);
    assert_verdict(&course.result("p", "p.py", "print('?\\n' * 1500000, end='')"), "AC");
}

#[test]
fn what_is_permitted_decides_which_submissions_are_accepted() {
    let course = package(CURRENT, &[("secret/1", "1\n", "1\n")]);
    add(&course, "submissions/accepted/seven.py", "print(7)\n");
    add(&course, "submissions/right/echo.py", ECHO);
    let rules = "accepted: {permitted: [WA]}\nright: {permitted: [AC]}\n";
    add(&course, "submissions/submissions.yaml", rules);
    std::fs::remove_file(course.path("problems/p/.timelimit")).unwrap();
    course.judge(&["verify"]).exits(0).says("right/echo.py on secret/1").never_says("warning");
}

#[test]
fn a_limit_is_measured_only_on_the_cases_that_bound_it() {
    let course = package(CURRENT, &[("sample/1", "0\n", "0\n"), ("secret/1", "1\n", "1\n")]);
    add(&course, "submissions/accepted/echo.py", ECHO);
    // A run on the secret case would end the whole measurement at its deadline.
    add(
        &course,
        "submissions/slow/nap.py",
        "import time\nn = input()\ntime.sleep(999 * int(n))\nprint(n)",
    );
    add(&course, "submissions/submissions.yaml", "slow: {sample: {use_for_time_limit: lower}}");
    std::fs::remove_file(course.path("problems/p/.timelimit")).unwrap();
    course.write("p.py", ECHO);
    let result = course.judge(&["run", "p", "p.py", "--format=json", "--total-time=50s"]).result();
    assert_eq!(each(&result, "verdict"), "AC AC");
}

#[test]
#[ignore = "slow"]
fn a_slow_submission_is_also_timed_on_the_cases_that_were_skipped() {
    let course = package("", &[("secret/1", "12\n", "12\n"), ("secret/2", "500\n", "500\n")]);
    add(&course, ".timelimit", "1\n");
    add(&course, "submissions/accepted/echo.py", ECHO);
    let spin = "import time\nn = int(input())\nwhile time.process_time() < n / 10: pass\nprint(n)";
    add(&course, "submissions/time_limit_exceeded/spin.py", spin);
    course.judge(&["verify"]).exits(0).says("spin.py on secret/2").never_says("fastest TLE");
}

#[test]
fn many_groups_cut_no_submissions_name() {
    let names = Vec::from_iter((1..=7).map(|group| format!("secret/subtask{group}/1")));
    let course = package("", &Vec::from_iter(names.iter().map(|name| (&**name, "1\n", "1\n"))));
    for group in 1..=7 {
        add(&course, &format!("data/secret/subtask{group}/testdata.yaml"), "");
    }
    add(&course, "problem.yaml", "type: scoring");
    add(&course, "submissions/accepted/by_a_long_name.py", ECHO);
    course.judge(&["verify"]).says("✓ accepted/by_a_long_name.py").says("subtask7").never_says("…");
}

#[test]
fn a_shell_validator_needs_no_first_line() {
    let course = package("", &[("secret/1", "1\n", "1\n")]);
    add(&course, "submissions/accepted/echo.py", ECHO);
    add(&course, "input_validators/small.sh", "read n\n[[ $n -lt 5 ]] && exit 42\nexit 43\n");
    course.judge(&["verify"]).exits(0).says("all inputs valid");
    add(&course, "data/secret/1.in", "9\n");
    course.judge(&["verify"]).exits(1).says("1 input not valid");
}

#[test]
fn show_prefers_english_and_the_files_that_are_meant_for_a_statement() {
    let course = package(CURRENT, &[("sample/1", "given\n", "for the validator\n")]);
    add(&course, "statement/problem.sv.md", "Svenska");
    add(&course, "statement/problem.en.tex", "English");
    add(&course, "data/sample/1.out", "1 2 3\n");
    let show = || course.judge(&["show", "p"]).exits(0).never_says("for the validator");
    show().says("English").says("given").says("1 2 3");
    add(&course, "data/sample/1.interaction", ">50\n<lower\n");
    show().says("<lower").never_says("given");
}

#[test]
fn a_case_that_is_linked_into_several_groups_runs_once() {
    let course = package("", &[("secret/a/1", "1\n", "1\n")]);
    for (group, extension) in [("b", "in"), ("b", "ans"), ("c", "in"), ("c", "ans")] {
        add(&course, &format!("data/secret/{group}/testdata.yaml"), "");
        let link = course.path(format!("problems/p/data/secret/{group}/1.{extension}"));
        std::os::unix::fs::symlink(format!("../a/1.{extension}"), link).unwrap();
    }
    add(&course, "data/testdata.yaml", "on_reject: continue");
    course.write("p.py", "import os\nprint(os.urandom(8).hex())");
    let args = ["run", "p", "p.py", "--format=json", "--no-cache", "--reveal", "-j3"];
    let result = course.judge(&args).result();
    let summaries = Vec::from_iter((0..3).map(|case| &result["cases"][case]["summary"]));
    assert!(summaries.iter().all(|it| it.is_string() && *it == summaries[0]), "{summaries:?}");
    add(&course, "submissions/accepted/p.py", &course.read("p.py"));
    course.judge(&["verify"]).says("varies between runs, on secret/a/1\n");
}

#[test]
fn piped_verify_reports_a_problem_before_the_next_has_ended() {
    use std::io::BufRead;
    let course = package("", &[("secret/1", "1\n", "1\n")]);
    add(&course, "submissions/accepted/echo.py", ECHO);
    course.write("problems/q/problem.toml", "[limits]\ntime = 30").case("q", "1", "", "");
    course.write("problems/q/solutions/reference.py", "import time\ntime.sleep(20)");
    let mut judge = course.command();
    let mut judge = judge.arg("verify").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(judge.stdout.take().unwrap()).lines();
    let is_reported = lines.any(|line| line.unwrap().contains("✓ accepted/echo.py"));
    judge.kill().unwrap();
    assert!(is_reported && judge.wait().unwrap().code().is_none());
    assert!(lines.all(|line| !line.unwrap().contains("reference.py")));
}

#[test]
fn a_limit_that_a_broken_validator_keeps_from_being_measured_names_it() {
    let course = package(CURRENT, &[("secret/1", "1\n", "1\n")]);
    add(&course, "submissions/accepted/echo.py", ECHO);
    add(&course, "output_validator/check.py", "print(");
    std::fs::remove_file(course.path("problems/p/.timelimit")).unwrap();
    course.judge(&["verify"]).exits(2).says("output_validator does not compile");
}

#[test]
fn an_interactor_that_is_probed_may_say_more_than_a_validator() {
    let yaml = "validation: custom interactive\nlimits: {validation_output: 1}";
    let course = package(yaml, &[("secret/1", "", "")]);
    add(&course, "output_validators/v.py", "print('?' * 2000000)\nraise SystemExit(43)");
    course.judge(&["verify"]).exits(0).never_says("fails on");
}
