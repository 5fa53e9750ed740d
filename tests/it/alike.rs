//! The groups of programs that fail alike.

use serde_json::{Value, json};

use crate::support::browser::unpacked;
use crate::support::class::{HALF, RIGHT, WRONG};
use crate::support::{Course, have};

const PROMPT: &str = "printf 'Enter two numbers: '; while read a b; do echo $((a + b)); done\n";

/// Each group as `student:problem student:problem`, in the order of the report.
fn members(report: &Value) -> Vec<String> {
    let name = |it: &Value| format!("{}:{}", it["student"], it["problem"]).replace('"', "");
    let names = |it: &Value| Vec::from_iter(it["programs"].as_array().unwrap().iter().map(name));
    report["failing_alike"].as_array().unwrap().iter().map(|it| names(it).join(" ")).collect()
}

/// Each pair of programs makes one mistake, under other names and in other lines.
#[track_caller]
fn assert_pairs_are_grouped(tool: &str, ending: &str, pairs: &[[&str; 2]]) {
    if !have(tool) {
        return;
    }
    let (course, mut expected) = (Course::single("", "", "ok\n"), Vec::new());
    for (index, [first, second]) in pairs.iter().enumerate() {
        course.write(format!("submissions/a{index}/p.{ending}"), first);
        course.write(format!("submissions/b{index}/my_p.{ending}"), format!("\n\n{second}\n"));
        expected.push(format!("a{index}:p b{index}:p"));
    }
    course.grade("").exits(0);
    assert_eq!(members(&course.report()), expected, "{:#}", course.report());
}

#[test]
#[ignore = "slow"]
fn c_errors_are_grouped_by_the_first() {
    assert_pairs_are_grouped(
        "gcc",
        "c",
        &[
            ["int main(void) { return 0 }", "int f(void);\nint main(void) { f() return x; }"],
            [
                "int main(void) { return nowhere; }",
                "int main(void) { int sum = 0; return sun + z; }",
            ],
            ["int f(void); int main(void) { return f(); }", "int g(void); int main(void) { g(); }"],
            ["int mian(void) { return 0; }", "int start(void) { return 1; }"],
            ["#include <studio.h>\nint main(void) {}", "#include <stdoi.h>\nint main(void) {}"],
        ],
    );
}

#[test]
#[ignore = "slow"]
fn cpp_errors_are_grouped_by_the_first() {
    assert_pairs_are_grouped(
        "g++",
        "cpp",
        &[
            ["int main() { cout << 1; }", "int main() { return total; }"],
            ["int f(int); int main() { f(1); }", "struct A { void g(); }; int main() { A().g(); }"],
        ],
    );
}

#[test]
fn rust_errors_are_grouped_by_the_first() {
    assert_pairs_are_grouped(
        "rustc",
        "rs",
        &[
            ["fn main() { let _ = x; }", "fn main() { let _ = total; }"],
            ["fn main() { let _: u8 = \"\"; }", "fn main() { let _: bool = 1; }"],
        ],
    );
}

#[test]
fn python_errors_are_grouped_by_the_first() {
    assert_pairs_are_grouped(
        "python3",
        "py",
        &[
            ["if 1\n  pass", "for a in b\n  pass"],
            ["if 1:\npass", "while 1:\npass"],
            ["print((1)", "x = (2"],
        ],
    );
}

#[test]
#[ignore = "slow"]
fn java_errors_are_grouped_by_the_first() {
    let main = |body| format!("class A {{ public static void main(String[] a) {{ {body} }} }}");
    let [a, b, c, d] = ["int x; x++;", "int sum; sum++;", "int x, x;", "int n, n;"].map(main);
    assert_pairs_are_grouped("javac", "java", &[[&a, &b], [&c, &d]]);
}

#[test]
#[ignore = "slow"]
fn go_errors_are_grouped_by_the_first() {
    let main = |body| format!("package main\nfunc main() {{ {body} }}");
    let [a, b, c, d] = ["x := 1", "total := 2", "print(y)", "print(count)"].map(main);
    assert_pairs_are_grouped("go", "go", &[[&a, &b], [&c, &d]]);
}

#[test]
fn javascript_errors_are_grouped_by_the_first() {
    assert_pairs_are_grouped(
        "node",
        "js",
        &[["let a; let a;", "const n = 1, n = 2;"], ["console.log(1;", "f('x: error: y';"]],
    );
}

#[test]
fn one_habit_is_one_group_across_problems() {
    let course = Course::class().with_problem("add");
    course.write("submissions/ada/sum.sh", PROMPT).write("submissions/ada/add.sh", PROMPT);
    course.write("submissions/bob/add.sh", PROMPT.replace("two numbers", "a pair"));
    let subtracts = "#!/bin/sh\nwhile read a b; do echo $((a - b)); done\n";
    course.write("submissions/cyd/sum.sh", subtracts).write("submissions/dee/add.sh", subtracts);
    course.grade("").exits(0);
    let report = course.report();
    assert_eq!(members(&report), ["ada:add bob:add ada:sum"]);
    assert_eq!(report["failing_alike"][0]["hint"]["kind"], "prompt");
    assert!(course.read("results/index.html").contains("<b>2 students</b> print a prompt"));
}

#[test]
fn crashes_are_alike_by_their_error_and_not_by_their_place() {
    assert_pairs_are_grouped(
        "python3",
        "py",
        &[["print(x)", "print(total)"], ["1 // 0", "2 // 0"]],
    );
}

#[test]
fn programs_that_fail_different_cases_are_apart() {
    let course = Course::class();
    let also_secret = "read a b; [ $a -lt 99 ] && echo $((a + b)); exit 0\n";
    for (student, source) in [("a", HALF), ("b", also_secret), ("c", HALF), ("d", also_secret)] {
        course.write(format!("submissions/{student}/sum.sh"), source);
    }
    course.grade("").exits(0);
    let report = course.report();
    assert_eq!(members(&report), ["a:sum c:sum", "b:sum d:sum"]);
    assert_eq!(report["failing_alike"][1]["programs"][0]["cases"], json!(["basic/1", "secret/1"]));
}

#[test]
fn merging_and_regrading_make_the_groups_anew() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", WRONG).write("submissions/bob/sum.sh", WRONG);
    course.grade("--shard 1/2 --out one").exits(0);
    course.grade("--shard 2/2 --out two").exits(0);
    course.judge(&["merge", "one", "two"]).exits(0);
    assert_eq!(members(&course.report()), ["ada:sum bob:sum"]);
    course.write("submissions/bob/sum.sh", RIGHT).grade("").exits(0);
    assert_eq!(course.report()["failing_alike"], json!([]));
}

#[test]
fn only_the_instructors_files_quote_a_hidden_case_in_a_group() {
    let course = Course::class();
    let small = "while read a b; do echo $(((a + b) % 1000)); done\n";
    course.write("submissions/ada/sum.sh", small).write("submissions/bob/sum.sh", small);
    course.grade("--report json=staff.json --report html=staff.html").exits(0);
    assert!(course.report()["failing_alike"][0]["summary"].as_str().unwrap().contains("777777"));
    let staff: Value = serde_json::from_str(&course.read("staff.json")).unwrap();
    assert_eq!(members(&staff), ["ada:sum bob:sum"]);
    for file in ["staff.json", "staff.html", "results/feedback/ada.html"] {
        assert!(!unpacked(&course.read(file)).contains("777777"), "{file}");
    }
    let run = course.judge(&["run", "--format=json", "sum", "submissions/ada/sum.sh"]);
    run.exits(1).never_says("failing_alike");
}
