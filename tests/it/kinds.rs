//! Interactive problems, partial scores, files, arguments and drivers.

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Course, Output, assert_verdict, command, have, repository};

fn examples() -> PathBuf {
    repository().join("tests/data/kinds")
}

/// Judges `source`, saved as `file`, on one of the example problems.
fn on_example(problem: &str, file: &str, source: &str) -> Value {
    let problem = examples().join("problems").join(problem);
    Course::empty().result(problem.to_str().unwrap(), file, source)
}

/// A C program with `body` for its `main`, and unbuffered output.
fn c(body: &str) -> String {
    let headers = ["signal", "stdio", "stdlib", "unistd"].map(|it| format!("#include <{it}.h>\n"));
    let start = "int main(int argc, char **argv) { int n = 0; setvbuf(stdout, 0, _IOLBF, 0);";
    format!("{}{start}\n{body}\n}}\n", headers.concat())
}

fn talk(limits: &str, interactor: &str, program: &str) -> Value {
    let spec = format!("limits = {{ {limits} }}\n[check]\nprogram = 'i.c'\ninteractive = true");
    Course::single(&spec, "", "").write("problems/p/i.c", c(interactor)).result(
        "p",
        "p.c",
        c(program),
    )
}

#[test]
#[ignore = "slow"]
fn every_example_verifies_without_a_warning() {
    if ["cc", "c++", "rustc", "python3", "javac", "go", "node"].into_iter().all(have) {
        let output = Output::of(command(&examples()).arg("verify"));
        output.exits(0).says("7 problems verified").never_says("warning");
    }
}

#[test]
#[ignore = "slow"]
fn a_failure_shows_the_dialogue_and_a_forgotten_flush_is_idle() {
    if !have("cc") || !have("python3") {
        return;
    }
    let run = |name: &str| {
        let program = format!("problems/guess/solutions/{name}.c");
        Output::of(command(&examples()).args(["run", "guess", &program])).exits(1)
    };
    let wrong = run("counts-up").says("10 guesses were not enough").never_says("1000");
    wrong.says("judge │ 100\n      you │ 1\n    judge │ higher");
    run("never-flushes").says("TLE").says("idle").says("fflush(stdout)");
}

#[test]
#[ignore = "slow"]
fn who_failed_first_decides() {
    if !have("cc") {
        return;
    }
    let reads_one = "return scanf(\"%d\", &n) == 1 && n == 1 ? 42 : 43;";
    for (interactor, program, verdict) in [
        (reads_one, "puts(\"1\");", "AC"),
        // The interactor rejects, and the program then crashes on end-of-file, or spins.
        (reads_one, "puts(\"2\"); if (getchar() == EOF) abort();", "WA"),
        (reads_one, "puts(\"2\"); for (;;);", "WA"),
        // It crashes on being told so, before the interactor has exited.
        ("puts(\"-1\"); usleep(20000); return 43;", "getchar(); abort();", "WA"),
        // It crashes right after a wrong line, however long the interactor takes over that.
        (reads_one, "puts(\"2\"); abort();", "WA"),
        ("usleep(400000); getchar(); return 43;", "puts(\"2\"); abort();", "WA"),
        ("getchar(); usleep(400000); return 43;", "puts(\"2\"); abort();", "WA"),
        (reads_one, "puts(\"1\"); abort();", "RE"),
        ("usleep(400000); getchar(); return 43;", "abort();", "RE"),
        (reads_one, "abort();", "RE"),
        (reads_one, "puts(\"1\"); getchar(); return 3;", "RE"),
        (reads_one, "puts(\"1\"); for (;;);", "TLE"),
        (reads_one, "", "WA"),
        // The program exits while the interactor writes.
        ("while (n++ < 100000) puts(\"words\"); return getchar() == EOF ? 43 : 42;", "", "WA"),
        ("while (getchar() != EOF); return 43;", "for (;;) printf(\"%999d\\n\", 1);", "OLE"),
        ("abort();", "getchar(); abort();", "JE"),
        ("return 0;", "", "JE"),
    ] {
        let result = talk("time = 0.3, wall = 5, output = 1", interactor, program);
        assert_eq!(result["verdict"], verdict, "{interactor} / {program}: {result:#}");
    }
}

#[test]
#[ignore = "slow"]
fn a_slow_interactor_costs_the_program_nothing_but_its_own_sleep_does() {
    if !have("cc") {
        return;
    }
    let echo = "while (scanf(\"%d\", &n) == 1) puts(\"0\");";
    for (interactor, program, verdict) in [
        (
            "while (n++ < 8) { usleep(100000); puts(\"1\"); getchar(); getchar(); } return 42;",
            echo,
            "AC",
        ),
        ("usleep(900000); puts(\"1\"); return getchar() == '0' ? 42 : 43;", echo, "AC"),
        (
            "while (n++ < 8) { puts(\"1\"); getchar(); getchar(); } return 42;",
            "while (scanf(\"%d\", &n) == 1) { usleep(200000); puts(\"0\"); }",
            "TLE",
        ),
        // A program that asks and never listens is not waiting for its answers.
        (
            "while (getchar() != EOF) { usleep(1000); puts(\"1\"); } return 43;",
            "while (n++ < 5000000) puts(\"0\");",
            "TLE",
        ),
        // Words after end-of-file do not make the silence the interactor's.
        ("getchar(); puts(\"-1\"); return 43;", "getchar();", "TLE"),
    ] {
        let result = talk("time = 0.3, wall = 0.3", interactor, program);
        assert_eq!(result["verdict"], verdict, "{interactor} / {program}: {result:#}");
    }
}

#[test]
fn thousands_of_round_trips_arrive_in_order() {
    if !have("cc") {
        return;
    }
    let interactor = "for (int i = 0; i < 5000; i++) {
        printf(\"%d\\n\", i); if (scanf(\"%d\", &n) != 1 || n != i + 1) return 43; } return 42;";
    let program = "while (scanf(\"%d\", &n) == 1) printf(\"%d\\n\", n + 1);";
    assert_verdict(&talk("time = 2", interactor, program), "AC");
}

#[test]
fn a_checker_reads_what_a_testlib_interactor_wrote() {
    if !have("cc") {
        return;
    }
    let spec = "[check]\nprogram = 'interactor.c'\nprotocol = 'testlib'\ninteractive = true";
    let course = Course::single(spec, "", "");
    let records =
        "if (scanf(\"%d\", &n) != 1) return 2; fprintf(fopen(argv[2], \"w\"), \"%d\", n);";
    course.write("problems/p/interactor.c", c(records));
    assert_verdict(&course.result("p", "p.c", c("puts(\"2\");")), "AC");
    course.write("problems/p/checker.c", c("return fgetc(fopen(argv[2], \"r\")) != '1';"));
    assert_verdict(&course.judge(&["run", "--format=json", "p", "p.c"]).result(), "WA");
    assert_verdict(&course.result("p", "p.c", c("puts(\"1\");")), "AC");
    assert_verdict(&course.result("p", "p.c", c("")), "WA");
}

#[test]
#[ignore = "slow"]
fn a_checker_gives_partial_scores_in_either_protocol() {
    if !have("cc") || !have("python3") {
        return;
    }
    assert_eq!(on_example("divisors", "p.py", "print(1)")["score"], 25);
    assert_eq!(on_example("split", "p.py", "print(0, input())")["score"], 50);
    let group = "[[group]]\nname = 'g'\npoints = 100\nscoring = 'all'";
    for (groups, share, score) in
        [("", "0.4", 40.into()), ("", "40", Value::Null), (group, "0.4", 0.into())]
    {
        let course = Course::empty();
        course.write("problems/p/problem.toml", format!("check.program = 'c.py'\n{groups}"));
        let checker = format!("print({share}, file=open('feedback/score.txt', 'w'))\nexit(42)");
        course.write("problems/p/c.py", checker).case("p", "g/1", "", "");
        assert_eq!(course.result("p", "p.py", "")["score"], score, "{groups} {share}");
    }
}

#[test]
fn a_missing_output_file_is_said_plainly() {
    if !have("python3") {
        return;
    }
    for (source, verdict, words) in [
        ("", "WA", "did not create the output file shout.out"),
        (
            "print('HELLO')",
            "WA",
            "printed to stdout, but this problem wants the answer in the file",
        ),
        ("input()", "RE", "The input is in the file shout.in"),
    ] {
        let result = on_example("shout", "p.py", source);
        assert_verdict(&result, verdict);
        assert!(result.to_string().contains(words), "{result:#}");
    }
}

/// The function under each of `files` names, with a `main` of its own; and the blank.
fn is_driven(tool: &str, files: &[&str], function: &str) {
    if !have(tool) {
        return;
    }
    for file in files {
        assert_verdict(&on_example("twice", file, function), "AC");
    }
    let statement = if tool == "python3" { "if n:\n  n *= 2" } else { "n *= 2; // twice" };
    assert_verdict(&on_example("blank", files[0], statement), "AC");
}

#[test]
fn drivers_in_c_and_cpp() {
    let source = "int twice(int n) { return 2 * n; }\nint\nmain(void) { return twice(1); }";
    is_driven("cc", &["twice-1.c", "driver.c"], source);
    is_driven("c++", &["my work.cc"], source);
}

#[test]
fn drivers_in_rust() {
    let source = "pub fn twice(n: i64) -> i64 { 2 * n }\nfn main() {}";
    is_driven("rustc", &["twice (1).rs"], source);
    if have("cargo") {
        let (course, problem) = (Course::empty(), examples().join("problems/twice"));
        course.write("w/Cargo.toml", "[package]\nname = 'w'\nversion = '0.1.0'\nedition = '2021'");
        assert_verdict(&course.result(problem.to_str().unwrap(), "w/src/main.rs", source), "AC");
    }
}

#[test]
#[ignore = "slow"]
fn drivers_in_java_and_go() {
    let class = "public class Solution { static int twice(int n) { return 2 * n; }
        public static void main(String[] args) {} }";
    is_driven("javac", &["Solution-1.java"], class);
    is_driven(
        "go",
        &["twice.go"],
        "package main\nfunc twice(n int) int { return 2 * n }\nfunc main() {}",
    );
}

#[test]
fn drivers_in_scripts() {
    let source = "def twice(n):\n  return 2 * n\nif __name__ == '__main__':\n  print('mine')";
    is_driven("python3", &["twice-1.py", "driver.py"], source);
    is_driven("node", &["twice-1.js"], "exports.twice = (n) => 2 * n;");
}

#[test]
fn a_compile_error_beside_a_driver_names_the_students_file() {
    for (tool, file) in [("cc", "twice-1.c"), ("python3", "twice-1.py")] {
        if have(tool) {
            let result = on_example("twice", file, "int twice(int n) { return m; }");
            assert_verdict(&result, "CE");
            assert!(result["message"].as_str().unwrap().contains(file), "{result:#}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn an_error_in_a_blank_names_the_students_line() {
    for (tool, file, source, place) in [
        ("cc", "mine.c", "\nn *= 2;\nn = m;\n", "mine.c:3:"),
        ("cc", "mine.c", "\nn *= 2;\nn = m;\n", " 3 | n = m;"),
        ("rustc", "mine.rs", "\nn *= 2;\nn = m;\n", "mine.rs:3:"),
        ("python3", "mine.py", "\nn *= 2\nn = = 1\n", "line 3"),
        ("python3", "mine.py", "\nn *= 2\nn //= 0\n", "At line 3 of mine.py"),
    ] {
        if have(tool) {
            let result = on_example("blank", file, source);
            assert!(result.to_string().contains(place), "{place}: {result:#}");
        }
    }
}

#[test]
fn a_missing_output_file_is_not_shown_as_an_empty_one() {
    let course = Course::class();
    course.write("problems/sum/problem.toml", "io.output = 'sum.out'").write("sum.sh", "echo 3");
    for flags in [&[][..], &["--input", "problems/sum/cases/sample/1.in"]] {
        let output = course.judge(&[&["run", "sum.sh"], flags].concat()).exits(1);
        output.says("printed to stdout").never_says("(empty)");
    }
}
