//! A crash points at the student's own line, in every language.

use serde_json::Value;

use crate::support::{Course, have};

/// The one case of a program that gets the input `0`.
fn case(file: &str, source: &str) -> Value {
    let course = Course::single("[limits]\ntime = \"10s\"\nmemory = \"128MiB\"", "0\n", "3\n");
    course.result("p", file, source)["cases"][0].take()
}

/// `program` has one line with `FAULT`, for which `crash` and then `recursion` stand in.
fn check(tool: &str, file: &str, program: &str, [crash, words]: [&str; 2], recursion: &str) {
    if !have(tool) {
        return;
    }
    let line = program.lines().position(|line| line.contains("FAULT")).unwrap() + 1;
    let crashed = case(file, &program.replace("FAULT", crash));
    let (text, source) =
        (crashed["hint"]["text"].as_str().unwrap_or_default(), &crashed["detail"]["source"]);
    assert!(crashed["verdict"] == "RE" && crashed["hint"]["kind"] == "crash", "{crashed:#}");
    assert!(
        text.contains(&format!("line {line} of {file}")) && text.contains(words),
        "{crashed:#}"
    );
    assert!(source["line"] == line && source["context"].to_string().contains(crash), "{source}");

    let deep = case(file, &program.replace("FAULT", recursion));
    assert!(deep["verdict"] == "RE" && deep["hint"]["kind"] == "stack-overflow", "{deep:#}");
    assert_eq!(deep["hint"].to_string().contains("sys.setrecursionlimit"), tool == "python3");
}

#[test]
#[ignore = "slow"]
fn in_c() {
    let program = "#include <stdio.h>
int f(int n) {
    return FAULT;
}
int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", f(n)); }";
    check("cc", "p.c", program, ["*(int *)(long)n", "null pointer"], "printf(\"%.0d\", f(n + 1))");
}

#[test]
#[ignore = "slow"]
fn in_cpp() {
    let program = "#include <cstdio>
#include <vector>
int f(int n) {
    return FAULT;
}
int main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", f(n)); }";
    check(
        "c++",
        "p.cpp",
        program,
        ["std::vector<int>().at(n)", "outside a vector"],
        "printf(\"%.0d\", f(n + 1))",
    );
}

#[test]
fn in_rust() {
    let program = "fn f(n: usize) -> usize {
    FAULT
}
fn main() { println!(\"{}\", f(std::env::args().count())); }";
    check(
        "rustc",
        "p.rs",
        program,
        ["vec![7][n]", "index out of bounds"],
        "std::hint::black_box(f(n + 1))",
    );
}

#[test]
fn in_python_past_the_librarys_frames() {
    let program = "import statistics\ndef f(n):\n    return FAULT\nprint(f(0))\n";
    check("python3", "my 迷宫.py", program, ["statistics.mean([])", "StatisticsError"], "f(n + 1)");
}

#[test]
#[ignore = "slow"]
fn in_java_under_the_students_own_file_name() {
    let program = "public class Main {
    static int f(int n) {
        return FAULT;
    }
    public static void main(String[] args) { System.out.println(f(0)); }
}";
    check(
        "javac",
        "p-1.java",
        program,
        ["java.util.List.of(1).get(7)", "IndexOutOfBounds"],
        "f(n + 1) + 1",
    );
}

#[test]
fn in_go_in_a_file_named_like_one_of_the_runtimes() {
    let program = "package main
func f(n int) int {
	return FAULT
}
func main() { println(f(0)) }";
    check("go", "panic.go", program, ["make([]int, n)[n]", "index out of range"], "f(n+1) + 1");
}

#[test]
fn in_javascript() {
    let program = "function f(n) {\n  return FAULT;\n}\nconsole.log(f(0));\n";
    check("node", "p.mjs", program, ["[][n].length", "TypeError"], "f(n + 1) + 1");
}

#[test]
fn a_wrong_answer_in_c_is_searched_for_undefined_behaviour_by_run_alone() {
    if !have("cc") {
        return;
    }
    let course = Course::single("", "4\n", "-5\n");
    let source = "#include <stdio.h>
int squares[4] = {0, 1, 4, 9};
int main(void) {
    int n; scanf(\"%d\", &n);
    printf(\"%d\\n\", squares[n] & 1);
}";
    course.write("class/sample/p.c", source);
    let graded = course.judge(&["grade", "class", "--format=json"]).exits(0).result();
    assert_eq!(graded["cases"][0]["detail"]["source"], Value::Null);
    let run = course.judge(&["run", "p", "class/sample/p.c"]).exits(1);
    run.says("Wrong answer").says("At line 5 of p.c").says("outside a global array").says("> 5 │");
}

#[test]
fn where_sanitizers_do_not_build_a_crash_is_still_a_crash() {
    if !have("cc") {
        return;
    }
    let course = Course::single("", "0\n", "3\n");
    course.write("judge.toml", "[language.c]\nsanitize = [\"-fsanitize=absent\"]");
    let result = course.result("p", "p.c", "int main(void) { return *(volatile int *)8; }");
    let case = &result["cases"][0];
    assert!(result["verdict"] == "RE" && case["hint"]["kind"] == "crash", "{result:#}");
    assert_eq!(case["detail"]["source"], Value::Null);
}
