//! Groups without a folder: reruns under a memory checker, linters, and points that a person gives.

use serde_json::Value;

use crate::listed_cases::listed;
use crate::support::{self, Course, Output, assert_verdict, have, repository};

const CASES: &str = "[[case]]\nargs = 'a'\nstdout = './p a'\nstderr = ''\nexit = 1\n\
    [[case]]\nrun = './p b | cat'\nstdout = './p b'";

/// Line 6 allocates, and line 12 frees. The overflow of `big` is undefined, but no invalid access.
const COPY_C: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
volatile int big = 2147483647;
static char *copy(const char *text) {
    return strcpy(malloc(strlen(text) + 1), text);
}
static void show(char **argv) {
    char *word = copy(argv[1]);
    big += 1;
    printf("%s %s\n", argv[0], word);
    free(word);
}
int main(int argc, char **argv) { show(argv); return argc - 1; }
"#;

fn memory(under: &str, more: &str) -> Course {
    let groups = "[[group]]\nname = 'basic'\npoints = 80\n[[group]]\nname = 'memory'\npoints = 20";
    listed(&format!("{more}\n{groups}\nrerun = 'basic'\nunder = '{under}'"), CASES)
}

fn run(course: &Course, source: &str, flags: &[&str]) -> Output {
    course.write("p.c", source).judge(&[&["run", "p", "p.c"], flags].concat())
}

fn finds_each_fault_at_its_line(course: &Course, flags: &[&str]) {
    run(course, COPY_C, flags).exits(0).says("100/100");
    let leak =
        run(course, &COPY_C.replace("free(word);", "word = 0;"), flags).exits(1).says("80/100");
    let leak = leak.says("Runtime error on memory/basic/1").says("the same on memory/basic/2");
    leak.says("At line 6 of p.c").says("2 bytes in 1 block").says("called from p.c:9, p.c:14");
    let overflow = COPY_C.replace("free(word);", "big = word[2]; free(word);");
    run(course, &overflow, flags).exits(1).says("80/100").says("At line 12 of p.c");
}

#[test]
#[ignore = "slow"]
fn the_sanitizers_find_a_leak_and_an_overflow_at_both_levels() {
    let course = memory("sanitizer", "");
    for level in ["--sandbox=namespaces", "--sandbox=landlock"] {
        match run(&course, COPY_C, &[level, "--case=basic"]).code {
            Some(0) => finds_each_fault_at_its_line(&course, &[level]),
            _ => _ = support::skip(&format!("{level} does not work here")),
        }
    }
}

#[test]
#[ignore = "slow"]
fn valgrind_finds_a_leak_and_an_overflow() {
    if have("valgrind") {
        finds_each_fault_at_its_line(&memory("valgrind", ""), &[]);
    }
}

#[test]
fn a_makefile_that_names_gcc_is_built_with_the_sanitizers_all_the_same() {
    let course = memory("sanitizer", "submit = ['p.c']\nbuild.command = 'make'");
    course.write("problems/p/include/default/Makefile", "p: p.c\n\tgcc -O1 -s -o p p.c\n");
    if have("make") {
        finds_each_fault_at_its_line(&course, &[]);
    }
}

#[test]
fn a_rerun_needs_the_right_answer_and_keeps_a_hidden_case_hidden() {
    let spec = "[[group]]\nname = 'basic'\npoints = 0\nhidden = true\n\
        [[group]]\nname = 'memory'\npoints = 20\nrerun = 'basic'\nhidden = false";
    let course = listed(spec, "[[case]]\nstdin = 'zebra'\nstdout = 'quagga'");
    assert_eq!(course.result("p", "p.py", "print('quagga')")["score"], 20);
    course.write("p.py", "print(input())");
    let wrong = course.judge(&["run", "p", "p.py"]).exits(1).says("0/20");
    wrong.never_says("zebra").never_says("quagga");
}

#[test]
fn a_linter_earns_its_points_by_exit_code_0_and_its_words_are_the_feedback() {
    let spec = |command| {
        format!(
            "[[group]]\nname = 'basic'\npoints = 9\n[[group]]\nname = 'style'\npoints = 1\ncommand = '{command}'"
        )
    };
    let course = listed(&spec("cc -Wall -Werror -fsyntax-only *.c"), "[[case]]\nexit = 0");
    run(&course, "int main(void) { return 0; }", &[]).exits(0).says("10/10");
    let unused = run(&course, "int main(void) {\nint spare; }", &[]).exits(1).says("9/10");
    unused
        .says("on style/command")
        .says("p.c:2:5: error: unused variable")
        .says("-fsyntax-only *.c");

    for absent in ["no-such-linter .", "python3 -m no_such_linter ."] {
        course.write("problems/p/problem.toml", spec(absent));
        assert_eq!(course.result("p", "p.py", "")["score"], Value::Null, "{absent}");
    }

    course.write("problems/p/problem.toml", spec("! grep -f .flake8 p.c"));
    for (banned, code) in [("goto", 0), ("main", 1)] {
        course.write("problems/p/include/default/.flake8", banned);
        run(&course, "int main(void) { return 0; }", &[]).exits(code);
    }
}

#[test]
fn clippy_looks_at_a_cargo_project() {
    let spec = "[[group]]\nname = 'basic'\npoints = 9\n\
        [[group]]\nname = 'style'\npoints = 1\ncommand = 'cargo clippy -- -D warnings'";
    let course = listed(spec, "[[case]]\nexit = 0");
    course.write("p/Cargo.toml", "[package]\nname = 'p'\nversion = '0.1.0'\nedition = '2021'");
    if have("cargo-clippy") {
        course.write("p/src/main.rs", "fn main() {}").judge(&["run", "p", "p"]).exits(0);
        course.write("p/src/main.rs", "fn main() {\n    return;\n}");
        course.judge(&["run", "p", "p"]).exits(1).says("unneeded `return` statement").says("9/10");
    }
}

#[test]
fn manual_points_are_unassessed() {
    let spec = "[[group]]\nname = 'basic'\npoints = 9\n[[group]]\nname = 'design'\npoints = 3\nmanual = true";
    let course = listed(spec, "[[case]]\nexit = 0");
    let result = course.result("p", "problems/p/solutions/reference.py", "pass");
    assert_verdict(&result, "AC");
    assert_eq!([&result["max_score"], &result["unassessed"], &result["manual"]], [9, 3, 3]);
    run(&course, "int main(void) {}", &[])
        .exits(0)
        .says("3 points are unassessed: they are marked by hand");
    course.judge(&["verify"]).exits(0).never_says("warning");
}

#[test]
fn a_faulty_group_is_a_spec_error() {
    for (keys, message) in [
        ("rerun = 'basci'", "did you mean `basic`"),
        ("under = 'valgrind'", "this group reruns nothing"),
        ("rerun = 'basic'\nunder = 'asan'", "unknown value `asan`"),
        ("manual = true\ncommand = 'true'", "one of `rerun`, `command` and `manual`"),
        ("manual = true\nrequires = ['basic']", "a manual group has no cases"),
    ] {
        let spec = format!(
            "[[group]]\nname = 'basic'\npoints = 1\n[[group]]\nname = 'g'\npoints = 1\n{keys}"
        );
        listed(&spec, "[[case]]\nexit = 0").judge(&["list"]).exits(2).says(message).says("^");
    }
}

#[test]
#[ignore = "slow"]
fn the_coursework_example_verifies_and_its_handout_judges_alike() {
    if !["make", "cmake", "valgrind"].into_iter().all(have) {
        return;
    }
    let (example, scratch) = (repository().join("examples/coursework"), Course::empty());
    // Those with unit tests have a test of their own.
    let problems = std::fs::read_dir(example.join("problems")).unwrap().flatten();
    let others = problems.filter(|it| !it.path().join("tests").exists());
    let ids = Vec::from_iter(others.map(|it| format!("--problem={}", it.file_name().display())));
    let judge = |args: &[&str]| Output::of(support::command(&example).args(args).args(&ids));
    assert_eq!(
        judge(&["verify", "--format=json"]).exits(0).json()["findings"],
        serde_json::json!([])
    );
    let out = format!("--out={}", scratch.path("out").display());
    judge(&["export", "student", "--action=a/b@v1", &out]).exits(0);
    let reference = std::fs::read(example.join("problems/spell/solutions/reference.c")).unwrap();
    scratch.write("out/spell/words.c", reference);
    let handout = Output::of(support::command(&scratch.path("out")).args(["run", "spell"]));
    handout.exits(0).says("90/90");
}

#[test]
#[ignore = "slow"]
fn memory_that_is_still_reachable_is_a_leak_only_on_request() {
    let kept =
        COPY_C.replace("char *word =", "static char *word; word =").replace("free(word);", "");
    let course = memory("valgrind", "");
    if have("valgrind") {
        run(&course, &kept, &[]).exits(0);
        let spec = course.read("problems/p/problem.toml") + "\nstill_reachable = true";
        run(course.write("problems/p/problem.toml", spec), COPY_C, &[]).exits(0);
        run(&course, &kept, &[]).exits(1).says("At line 6 of p.c").says("2 bytes in 1 block");
    }
}

#[test]
fn a_linter_finds_the_program_under_the_name_that_it_uses() {
    let spec = "[[group]]\nname = 'basic'\npoints = 9\n\
        [[group]]\nname = 'style'\npoints = 1\ncommand = 'cc -Wall -Werror -fsyntax-only p.c'";
    let course = listed(spec, "[[case]]\nexit = 0");
    assert_eq!(course.result("p", "P (1).c", "int main(void) {}")["score"], 10);
    assert_eq!(course.result("p", "mine.c", "int main(void) { int spare; }")["score"], 9);
}

#[test]
fn a_leak_keeps_its_evidence_beside_a_case_that_fails_by_itself() {
    let source = COPY_C.replace("free(word);", "word = 0;").replace("argc - 1", "0");
    let result = memory("sanitizer", "").result("p", "p.c", source);
    let cases = result["cases"].as_array().unwrap().iter();
    let shown = cases.filter(|case| case["detail"].is_object()).map(|case| &case["name"]);
    assert_eq!(Vec::from_iter(shown), ["basic/1", "memory/basic/2"]);
}
