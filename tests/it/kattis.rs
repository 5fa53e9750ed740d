//! Kattis packages: their files, validators, languages and limits.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;

use crate::support::{Course, SUM_C, assert_verdict, have};

pub const CURRENT: &str = "problem_format_version: 2025-09\n";
pub const ECHO_C: &str = "#include <stdio.h>
int main(void) { for (int c; (c = getchar()) != EOF;) putchar(c); }
";

/// The package `p`, with a declared time limit and these cases: a name, an input and an answer.
pub fn package(yaml: &str, cases: &[(&str, &str, &str)]) -> Course {
    let course = Course::empty();
    add(&course, "problem.yaml", yaml);
    add(&course, ".timelimit", "2\n");
    for (name, input, answer) in cases {
        add(&course, &format!("data/{name}.in"), input);
        add(&course, &format!("data/{name}.ans"), answer);
    }
    course
}

pub fn add(course: &Course, name: &str, content: &str) {
    course.write(format!("problems/p/{name}"), content);
}

/// The result of a program that prints its input. Stored results are used, to test their keys.
pub fn echo(course: &Course, flags: &[&str]) -> Value {
    course.write("echo.c", ECHO_C);
    course.judge(&[&["run", "--format=json", "p", "echo.c"], flags].concat()).result()
}

/// This field of every case, joined by spaces.
pub fn each(result: &Value, field: &str) -> String {
    let word = |case: &Value| case[field].to_string().replace('"', "");
    result["cases"].as_array().unwrap().iter().map(word).collect::<Vec<_>>().join(" ")
}

fn sum(yaml: &str) -> Course {
    let course = package(yaml, &[("sample/1", "1 2\n", "3\n"), ("secret/1", "5 6\n", "11\n")]);
    course.write("sum.c", SUM_C);
    course
}

#[test]
fn cases_run_in_lexicographic_order_and_only_samples_show() {
    let names = ["secret/2", "secret/10", "secret/1x/a", "secret/B", "sample/z"];
    let course = package("", &names.map(|name| (name, "Yes\n", "YES\n")));
    let result = echo(&course, &[]);
    assert_eq!(each(&result, "name"), "sample/z secret/10 secret/1x/a secret/2 secret/B");
    assert_eq!(each(&result, "hidden"), "false true true true true");
    assert_eq!((&result["verdict"], &result["score"]), (&"AC".into(), &100.into()));
}

#[test]
fn full_feedback_takes_old_booleans_and_brings_the_hint() {
    let course = package(CURRENT, &[("secret/1", "shown", "1"), ("secret/2", "private", "2")]);
    add(&course, "data/secret/1.yaml", "full_feedback: yes\nhint: Think of zero\n");
    add(&course, "data/secret/2.yaml", "hint: private advice\n");
    assert_eq!(each(&echo(&course, &[]), "hidden"), "false true");
    course.judge(&["run", "p", "echo.c"]).exits(1).says("Think of zero").never_says("private");
}

#[test]
fn case_files_are_untouched() {
    let course = package("", &[("secret/1", "\u{feff}a\r\n", "6")]);
    let count = "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; printf(\"%d\", n); }";
    assert_verdict(&course.result("p", "count.c", count), "AC");
}

#[test]
fn flags_of_groups_and_cases_decide_and_are_in_the_cache_key() {
    let cases = ["secret/1", "secret/2", "secret/3"].map(|name| (name, "1.4 a", "1 A"));
    let course = package(CURRENT, &cases);
    add(&course, "data/secret/test_group.yaml", "output_validator_args: [float_tolerance, 0.5]");
    assert_eq!(each(&echo(&course, &[]), "verdict"), "AC AC AC");
    add(&course, "data/secret/2.yaml", "output_validator_args: [float_tolerance, 1e-6]");
    assert_eq!(each(&echo(&course, &[]), "verdict"), "AC WA AC");

    let course = package(
        "validator_flags: float_tolerance 0.5",
        &[cases[0], ("secret/g/1", "1.4 a", "1 A")],
    );
    add(&course, "data/secret/g/testdata.yaml", "output_validator_flags: case_sensitive");
    assert_eq!(each(&echo(&course, &[]), "verdict"), "AC WA");
}

#[test]
fn a_case_brings_its_arguments_and_files() {
    let course = package(CURRENT, &[("secret/1", "", "007 no one two")]);
    add(&course, "data/secret/1.yaml", "args: [007, no]");
    add(&course, "data/secret/1.files/in/a.txt", "one");
    add(&course, "include/default/b.txt", "two");
    course.write(
        "p.py",
        "import sys\nprint(*sys.argv[1:], open('in/a.txt').read(), open('b.txt').read())",
    );
    let run = || course.judge(&["run", "p", "p.py"]);
    run().exits(0);
    add(&course, "data/secret/1.files/in/a.txt", "changed");
    run().exits(1);
}

#[test]
fn links_are_followed_inside_the_package_alone() {
    let course = sum("");
    let link =
        |target, name| symlink(target, course.path("problems/p/data/secret").join(name)).unwrap();
    link("../sample/1.in", "2.in");
    link("../sample/1.ans", "2.ans");
    link("../sample", "again");
    let result = course.result("p", "sum.c", SUM_C);
    assert_eq!(each(&result, "name"), "sample/1 secret/1 secret/2 secret/again/1");
    assert_verdict(&result, "AC");

    course.write("decoy.txt", "private");
    link("../../../../decoy.txt", "3.in");
    link(".", "circle");
    let refused = course.judge(&["run", "p", "sum.c", "--reveal"]).exits(2);
    refused.says("3.in is a link that leads out").says("circle").never_says("private");
}

#[test]
fn an_archive_is_read_like_a_folder() {
    if !have("tar") || !have("python3") {
        return;
    }
    let course = sum("name: Sums");
    symlink("../sample/1.in", course.path("problems/p/data/secret/2.in")).unwrap();
    std::fs::hard_link(
        course.path("problems/p/data/sample/1.ans"),
        course.path("problems/p/data/secret/2.ans"),
    )
    .unwrap();
    let pack = |line: &str| {
        assert!(
            Command::new("sh")
                .args(["-c", line])
                .current_dir(course.root())
                .status()
                .unwrap()
                .success()
        );
    };
    pack(
        "tar czf t.tgz -C problems p && cd problems/p && python3 -m zipfile -c ../z.kpp problem.yaml .timelimit data",
    );
    pack("python3 -m zipfile -c problems/handout.zip sum.c");
    for problem in ["t.tgz", "z"] {
        let result = course.judge(&["run", "--format=json", problem, "sum.c"]).exits(0).result();
        assert_eq!(each(&result, "verdict"), "AC AC AC");
    }
    course.judge(&["list"]).exits(0).says("Sums").never_says("handout");

    pack("ln -sf \"$PWD/sum.c\" problems/p/data/secret/2.in && tar czf t.tgz -C problems p");
    course.judge(&["run", "t.tgz", "sum.c"]).exits(2).says("leads out of the package");
}

#[test]
fn faults_name_the_file_and_the_remedy() {
    for (file, content, words) in [
        ("problem.yaml", "name: x\nvalidator_flag: a", "did you mean `validator_flags`?"),
        ("problem.yaml", "limits:\n  memory: lots", "problem.yaml:2"),
        ("problem.yaml", "limits: {memory: -1}", "limits.memory is out of range"),
        ("problem.yaml", "name: [", "problem.yaml:1"),
        ("problem.yaml", "problem_format_version: 2099-01", "unknown problem_format_version"),
        ("problem.yaml", "validation: custom", "needs an output validator"),
        ("problem.yaml", "validator_flags: float_tolerence 1", "`float_tolerance`"),
        ("problem.yaml", "type: scorring", "did you mean `scoring`?"),
        (".timelimit", "soon", ".timelimit: this is no time limit"),
        ("data/secret/2.in", "1 1", "has no .ans file"),
        ("data/secret/testdata.yaml", "grader_flags: mni", "unknown grader flag"),
        ("submissions/submissions.yaml", "accepted: {permitted: [OK]}", "the verdicts are"),
    ] {
        let course = sum("");
        add(&course, file, content);
        course.judge(&["run", "p", "sum.c"]).exits(2).says(words);
    }
}

#[test]
fn limits_come_from_the_first_file_that_has_them() {
    let course = sum("\u{feff}limits:\r\n  memory: 64\r\n");
    let limits = || course.judge(&["list", "--format=json"]).json()["problems"][0].take();
    assert_eq!((&limits()["cpu_ms"], &limits()["memory_kib"]), (&2000.0.into(), &65536.into()));
    add(&course, "domjudge-problem.ini", "name = Sums\ntimelimit='1.5'\n");
    assert_eq!((&limits()["cpu_ms"], &limits()["name"]), (&1500.0.into(), &"Sums".into()));
    add(&course, "problem.yaml", &format!("{CURRENT}limits: {{time_limit: 3, code: 1}}"));
    assert_eq!(limits()["cpu_ms"], 3000.0);
    assert_verdict(&course.result("p", "long.c", format!("{SUM_C}{}", " ".repeat(1024))), "CE");
}

#[test]
fn an_undeclared_time_limit_is_measured_once() {
    let course = sum("limits: {time_multiplier: 20}");
    std::fs::remove_file(course.path("problems/p/.timelimit")).unwrap();
    course.judge(&["list"]).says("measured");
    course.judge(&["run", "p", "sum.c"]).exits(2).says("no accepted submission runs here");
    course.judge(&["run", "p", "sum.c", "--time-limit=1"]).exits(0);

    let busy = SUM_C.replace("long a, b;", "long a, b; while (clock() < CLOCKS_PER_SEC / 8);");
    let unique = course.root().display();
    add(&course, "submissions/accepted/slow.c", &format!("// {unique}\n#include <time.h>\n{busy}"));
    let run = || course.judge(&["run", "--format=json", "--no-cache", "p", "sum.c"]).exits(0);
    let limit = run().says("Measuring").result()["limits"]["cpu_ms"].as_f64().unwrap();
    assert!(limit >= 3000.0 && limit % 1000.0 == 0.0, "{limit}");
    assert_eq!(run().never_says("Measuring").result()["limits"]["cpu_ms"], limit);
}

#[test]
fn every_output_validator_must_accept_and_scripts_build_them() {
    let cases = [("secret/1", "fine", ""), ("secret/2", "first", ""), ("secret/3", "second", "")];
    let course = package("validation: custom\nvalidator_flags: first", &cases);
    add(&course, "data/secret/testdata.yaml", "on_reject: continue");
    add(
        &course,
        "output_validators/a.py",
        "import sys\nsys.exit(43 if input() == sys.argv[4] else 42)",
    );
    add(&course, "output_validators/b/word", "second");
    add(&course, "output_validators/b/build", "#!/bin/sh\r\nmv word built\r\ncp script run\r\n");
    add(&course, "output_validators/b/script", "#!/bin/sh\ngrep -qf built && exit 43\nexit 42\n");
    assert_eq!(each(&echo(&course, &[]), "verdict"), "AC WA WA");
    add(&course, "output_validators/b/word", "fine");
    assert_eq!(each(&echo(&course, &[]), "verdict"), "WA WA AC");
    add(&course, "output_validators/b/build", "echo broken >&2; exit 1");
    course.judge(&["run", "p", "echo.c"]).exits(2).says("broken");
}

#[test]
fn a_build_script_is_confined() {
    let course = package("validation: custom", &[("secret/1", "", "")]);
    course.write("decoy.txt", "private");
    let decoy = course.path("decoy.txt");
    add(&course, "output_validators/v/build", &format!("cat '{}' >&2; exit 1", decoy.display()));
    course.write("echo.c", ECHO_C);
    let run = course.judge(&["run", "--format=json", "p", "echo.c"]).exits(2);
    if run.json()["sandbox"] != "none" {
        run.says("decoy.txt").never_says("private");
    }
}

#[test]
fn an_interactive_validator_gets_its_arguments_and_constants() {
    let course = package(
        &format!("{CURRENT}type: interactive\nconstants: {{word: ping}}"),
        &[("secret/1", "", ""), ("secret/2", "", "")],
    );
    add(&course, "data/secret/test_group.yaml", "output_validator_args: ['{{word}}']");
    add(&course, "data/secret/2.yaml", "output_validator_args: [pong]");
    add(
        &course,
        "output_validator/talk.py",
        "import sys\nprint('{{word}}', flush=True)\nsys.exit(42 if input() == sys.argv[4] else 43)",
    );
    assert_eq!(each(&course.result("p", "p.py", "print(input())"), "verdict"), "AC WA");
}

#[test]
fn included_files_go_by_the_formats_language_codes() {
    let yaml = format!("{CURRENT}languages: [python3]\nconstants: {{n: 21}}");
    let course = package(&yaml, &[("secret/1", "", "42 {{n}}")]);
    add(&course, "include/python3/__main__.py", "import p\nprint(p.double({{n}}), p.TEXT)");
    let source = "TEXT = '{{n}}'\ndef double(n): return 2 * n";
    assert_verdict(&course.result("p", "p.py", source), "AC");
    assert_verdict(&course.result("p", "p.c", SUM_C), "CE");
}

#[test]
fn a_capital_c_is_cpp_and_a_shebang_can_ask_for_python_2() {
    let course = package("", &[("secret/1", "", "")]);
    let result = course.result(
        "p",
        "p.C",
        "template <int N> int zero() { return N; }\nint main() { return zero<0>(); }",
    );
    assert_eq!((&result["verdict"], &result["language"]), (&"AC".into(), &"cpp".into()));
    course.write(
        "judge.toml",
        "[language.python2]\nextensions = ['py2']\nrun = ['absent-python', '{main}']",
    );
    let result = course.result("p", "p.py", "#!/usr/bin/env python2\nprint ''");
    assert_eq!((&result["verdict"], &result["language"]), (&"JE".into(), &"python2".into()));
}

#[test]
fn what_cannot_be_judged_is_named_and_skipped() {
    for (yaml, file, words) in [
        ("validation: custom multi-pass", "output_validators/a.py", "multi-pass, and has several"),
        ("validation: custom", "static_validator/check.py", "static validator"),
    ] {
        let course = sum(yaml);
        add(&course, "output_validators/b.py", "");
        add(&course, file, "");
        course.judge(&["run", "p", "sum.c"]).exits(2).says(words);
        course.judge(&["verify"]).says(words).never_says("1 problem verified");

        course.write("problems/q/problem.toml", "").case("q", "1", "1 2", "3");
        course.write("submissions/ada/q.c", SUM_C).write("submissions/ada/p.c", SUM_C);
        course.judge(&["grade"]).exits(0).says(words);
        assert!(course.read("results/gradebook.csv").contains("student,q,total"));
        assert!(course.read("results/report.json").contains(words));
    }
}

#[test]
fn input_validators_get_their_arguments_and_must_exit_with_42() {
    let course = sum(CURRENT);
    add(&course, "submissions/accepted/sum.c", SUM_C);
    add(&course, "input_validators/grammar.viva", "EOF");
    let validator =
        "import sys\nsys.exit(42 if int(input().split()[0]) <= int(sys.argv[1]) else 0)";
    add(&course, "input_validators/small.py", validator);
    add(&course, "data/sample/test_group.yaml", "input_validator_args: [1]");
    add(&course, "data/secret/test_group.yaml", "input_validator_args: {small: [5], other: [0]}");
    course.judge(&["verify"]).exits(0).says("grammar.viva is skipped");
    add(&course, "data/secret/1.yaml", "input_validator_args: [4]");
    course.judge(&["verify"]).exits(1).says("small.py rejects problems/p/data/secret/1.in");
}

#[test]
fn an_answer_file_need_not_be_a_right_output() {
    let course = package("validation: custom", &[("secret/1", "7\n", "a note")]);
    add(&course, "output_validators/v/run", "#!/bin/sh\ncmp -s - \"$1\" && exit 42\nexit 43\n");
    add(&course, "submissions/accepted/echo.c", ECHO_C);
    course.judge(&["verify"]).exits(0).says("rejects the expected output");
}
