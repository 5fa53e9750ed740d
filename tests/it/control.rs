//! The reference solution as a control: which failures it excuses, and which stay the student's.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::class::{RIGHT, WRONG};
use crate::support::{Course, SUM_C, assert_verdict, have};

const REFERENCE: &str = "problems/sum/solutions/reference.sh";

/// The verdict and the score of each of `programs`, which are graded as one class.
fn graded(course: &Course, programs: &[(&str, &str)]) -> Vec<String> {
    for (index, (file, source)) in programs.iter().enumerate() {
        course.write(format!("submissions/s{index}/{file}"), source);
    }
    course.grade("");
    let outcome = |it: &Value| format!("{} {}", it["verdict"].as_str().unwrap(), it["score"]);
    course.report()["results"].as_array().unwrap().iter().map(outcome).collect()
}

#[test]
fn a_wrong_answer_file_costs_nobody_points_until_it_is_mended() {
    let course = Course::class();
    course.write(REFERENCE, RIGHT).case("sum", "secret/1", "700001 77776\n", "5\n");
    let programs = [("sum.sh", RIGHT), ("sum.sh", "exit 1"), ("sum.c", "int")];
    assert_eq!(graded(&course, &programs), ["JE null", "RE 0", "CE 0"]);
    course.grade("").exits(2).says("secret/1 too (wrong answer)");
    for file in ["s0.txt", "s0.html"] {
        let feedback = course.read(format!("results/feedback/{file}"));
        assert!(!feedback.contains("777777") && !feedback.contains("reference.sh"), "{feedback}");
    }
    course.judge(&["run", "submissions/s0/sum.sh"]).exits(2).never_says("777777");
    // The author is shown the failure itself.
    assert_verdict(&course.judge(&["verify", "--format=json"]).exits(1).result(), "WA");
    assert_verdict(&course.judge(&["run", "--format=json", "sum", REFERENCE]).result(), "WA");

    course.case("sum", "secret/1", "700001 77776\n", "777777\n");
    assert_eq!(graded(&course, &programs), ["AC 100", "RE 0", "CE 0"]);
}

#[test]
fn an_unsound_case_excuses_any_failure_of_a_program_that_is_not_plainly_wrong() {
    let crashes_on_blank =
        format!("input=$(cat); [ -n \"$input\" ] || exit 1; echo \"$input\" | {RIGHT}");
    let warnings = |fault: &str| {
        json!([format!(
            "the reference solution of sum fails {fault}; `judge verify sum` shows more"
        )])
    };
    for (reference, fault) in
        [(RIGHT, "secret/1 (wrong answer)"), (&crashes_on_blank, "secret/1 (runtime error)")]
    {
        let course = Course::class();
        course.write(REFERENCE, reference).case("sum", "secret/1", "", "5\n");
        // The instructor is told even if every score stands.
        let wrong = [WRONG, "exit 1"].map(|source| ("sum.sh", source));
        assert_eq!(graded(&course, &wrong), ["WA 0", "RE 0"]);
        assert_eq!(course.report()["warnings"], warnings(fault));
        let right = [RIGHT, &crashes_on_blank].map(|source| ("sum.sh", source));
        assert_eq!(graded(&course, &right), ["JE null"; 2]);
        assert_eq!(course.report()["warnings"], warnings(fault));
    }
}

#[test]
fn a_score_stands_where_the_shared_failure_cannot_have_changed_it() {
    let course = Course::class();
    let groups = "group = [{ name = 'basic', points = 50, scoring = 'all' }, \
                  { name = 'secret', points = 50 }]";
    course.write("problems/sum/problem.toml", groups).write(REFERENCE, RIGHT);
    course.case("sum", "sample/1", "1 2\n", "4\n");
    let programs = [("sum.sh", RIGHT), ("sum.sh", WRONG)];
    assert_eq!(graded(&course, &programs), ["WA 100", "WA 0"], "a sample earns nothing");
    // The wrong program fails basic/1 by itself, and never reaches basic/2.
    course.case("sum", "basic/2", "1 1\n", "3\n");
    assert_eq!(graded(&course, &programs), ["JE null", "WA 0"]);
}

#[test]
fn the_control_is_tried_on_a_case_that_its_own_failure_would_skip() {
    let course = Course::empty();
    course.write("judge.toml", Course::class().read("judge.toml"));
    course.write(
        "problems/sum/problem.toml",
        "group = [{ name = 'a', points = 9, scoring = 'all' }]",
    );
    course.case("sum", "a/1", "1\n", "1\n").case("sum", "a/2", "2\n", "2\n");
    course.write(REFERENCE, "echo 0");
    assert_eq!(graded(&course, &[("sum.sh", "echo 0"), ("sum.sh", "echo 1")]), ["JE null"; 2]);
}

#[test]
#[ignore = "slow"]
fn a_limit_that_the_reference_passes_excuses_that_limit_alone() {
    const LOOP: &str = "while :; do :; done";
    let course = Course::class();
    course.write("problems/sum/problem.toml", "limits.time = 0.2").write(REFERENCE, LOOP);
    assert_eq!(graded(&course, &[("sum.sh", LOOP), ("sum.sh", WRONG)]), ["JE null", "WA 0"]);
    course.grade("").says("--time-factor");
    // Another accepted solution shows that the limit can be met.
    course.write("problems/sum/solutions/quick.sh", RIGHT);
    course.write("problems/sum/problem.toml", "limits.time = 0.2\nsolutions.'quick.sh' = 'AC'");
    assert_eq!(graded(&course, &[]), ["TLE 0", "WA 0"]);
}

#[test]
fn a_crash_of_the_reference_is_never_quoted() {
    let course = Course::class();
    course.write(REFERENCE, "echo the-trick >&2; exit 3").write("sum.sh", WRONG);
    let output = course.judge(&["run", "--format=json", "sum.sh"]).exits(2);
    output.says("runtime error").never_says("the-trick");
}

#[test]
fn a_driver_that_does_not_compile_is_no_fault_of_those_who_need_it() {
    let course = Course::class();
    let add = "long add(long a, long b) { return a + b; }\n";
    course.write("problems/sum/include/c/driver.c", "int main(void) { return the_trick; }");
    course.write("problems/sum/solutions/reference.c", add);
    assert_eq!(graded(&course, &[("sum.c", add), ("sum.sh", WRONG)]), ["JE null", "WA 0"]);
    course.grade("").says("does not compile here either").never_says("the_trick");
}

#[test]
fn a_reference_that_cannot_be_tried_excuses_nothing() {
    let course = Course::class();
    let absent = "[language.x]\nextensions = ['x']\nrun = ['no-such-tool', '{main}']";
    course.write("judge.toml", course.read("judge.toml") + absent);
    course.write("problems/sum/solutions/reference.x", "");
    assert_eq!(graded(&course, &[("sum.sh", WRONG), ("sum.c", "int")]), ["WA 0", "CE 0"]);
    course.grade("").exits(0).says("the reference solution of sum cannot be judged here");
    std::fs::remove_file(course.path("problems/sum/solutions/reference.x")).unwrap();
    course.write("problems/sum/solutions/reference/notes.md", "");
    course.grade("").exits(0).says("the reference solution of sum cannot be read");
}

#[test]
fn a_language_that_is_not_allowed_is_ce_though_the_reference_is_in_it() {
    let course = Course::class();
    course.write("problems/sum/problem.toml", "languages = ['shell']");
    course.write("problems/sum/solutions/reference.c", SUM_C);
    course.case("sum", "secret/1", "1 1\n", "3\n");
    assert_eq!(graded(&course, &[("sum.c", SUM_C), ("sum.sh", RIGHT)]), ["CE 0", "JE null"]);
}

#[test]
fn the_reference_is_built_only_once_a_program_has_lost_points() {
    let (course, cache) = (Course::class(), Course::empty());
    course.write("problems/sum/solutions/reference.c", SUM_C);
    let builds_after = |source| {
        let judge = |args: &[&str]| {
            let mut judge = course.command();
            crate::support::Output::of(judge.env("JUDGE_CACHE_DIR", cache.root()).args(args))
        };
        course.write("sum.sh", source);
        judge(&["run", "sum.sh"]);
        judge(&["cache", "--format=json"]).json()["builds"]["entries"].take()
    };
    assert_eq!([RIGHT, WRONG, WRONG].map(builds_after), [1, 3, 3]);
}

#[test]
#[ignore = "slow"]
fn a_package_that_is_not_installed_is_named_with_those_it_hit() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("");
    let forged = "import sys\nsys.exit(\"ModuleNotFoundError: No module named 'NAME'\")";
    let sources = [
        "import sample_absent",
        "from sample_absent.part import add",
        "import maths",
        "import helper",
        "import os.absent",
        "import system",
        &forged.replace("NAME", "sample_absent"),
        &forged.replace("NAME", "sys"),
    ];
    let outcomes = graded(&course, &sources.map(|source| ("sum.py", source)));
    assert_eq!(outcomes, [&["JE null"; 2][..], &["RE 0"; 6]].concat());
    let warnings = json!(["sample_absent is not installed here, which hit 2 students: s0, s1"]);
    assert_eq!(course.report()["warnings"], warnings);
    course.judge(&["run", "submissions/s0/sum.py"]).exits(2).says("package sample_absent");

    for shard in 1..=8 {
        course.grade(&format!("--shard {shard}/8 --out part{shard}"));
    }
    let parts = (1..=8).map(|shard| format!("part{shard}"));
    let merge = ["merge", "--format=json"].map(String::from).into_iter().chain(parts);
    assert_eq!(course.judge(&Vec::from_iter(merge)).exits(2).json()["warnings"], warnings);
}

#[test]
fn a_package_that_the_reference_lacks_excuses_only_those_who_lack_it_too() {
    if have("python3") {
        let course = Course::sum("");
        course.write("problems/sum/solutions/reference.py", "import helper");
        let programs = ["import helper", "1 / 0", "print(1)"].map(|source| ("sum.py", source));
        assert_eq!(graded(&course, &programs), ["JE null", "RE 0", "WA 0"]);
        course.grade("").says("the reference solution of sum needs helper");
    }
}

#[test]
fn a_hidden_case_cannot_choose_the_package_that_a_student_is_told_of() {
    if have("python3") {
        let course = Course::sum("");
        let source = "if input() == '700001 77776':\n    import sample_absent";
        course.write("sum.py", source).write("submissions/s0/sum.py", source);
        course.judge(&["run", "--format=json", "sum.py"]).exits(2).never_says("sample_absent");
        course.grade("").says("sample_absent is not installed");
        assert!(!course.read("results/feedback/s0.txt").contains("sample_absent"));
    }
}

#[test]
#[ignore = "slow"]
fn each_language_tells_a_package_from_a_slip() {
    for (tool, file, template, package, slips) in [
        (
            "cc",
            "a.c",
            "#include @\nint main() {}",
            "<absent/a.h>",
            &["\"grid.h\"", "\"src/grid.h\"", "<studio.h>", "<std.io>", "<conio.h>"][..],
        ),
        ("c++", "a.cpp", "#include @\nint main() {}", "\"absent/a.hpp\"", &["<iostream.h>"]),
        (
            "go",
            "a.go",
            "package main\nimport _ \"@\"\nfunc main() {}",
            "sample.test/absent",
            &["fmtt"],
        ),
        ("rustc", "a.rs", "use @::Part;\nfn main() {}", "sample_absent", &["sdt", "io", "std"]),
        ("rustc", "a.rs", "use @::a::*;\nfn main() {}", "sample_absent", &["collections"]),
        ("rustc", "a.rs", "extern crate @;\nfn main() {}", "sample_absent", &[]),
        ("node", "a.js", "require('@')", "sample-absent", &["./grid", "readlin"]),
        ("node", "a.mjs", "import '@'", "@sample/absent", &["./grid.mjs"]),
        (
            "javac",
            "A.java",
            "import @.*; class A { void main() {} }",
            "org.sample.absent",
            &["java.utils", "System.out"],
        ),
    ] {
        let course = Course::single("", "", "");
        let result = |name| course.result("p", file, template.replace('@', name));
        if have(tool) {
            let lacking = result(package);
            assert_verdict(&lacking, "JE");
            let name = package.trim_matches(['<', '>', '"']);
            assert!(lacking["message"].as_str().unwrap().contains(name), "{lacking:#}");
            slips.iter().for_each(|slip| assert_eq!(result(slip)["score"], 0, "{slip}"));
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_header_in_quotes_is_a_library_if_a_classmate_takes_it_for_one() {
    let course = Course::sum("");
    let [quoted, angled] =
        ["\"absent.h\"", "<absent.h>"].map(|it| format!("#include {it}\n{SUM_C}"));
    let prose = "#include <absent.h>\nthis is no program";
    assert_eq!(graded(&course, &[("sum.c", &quoted), ("sum.c", prose)]), ["CE 0"; 2]);
    assert_eq!(graded(&course, &[("sum.c", &quoted), ("sum.c", &angled)]), ["JE null"; 2]);
    course.grade("").says("absent.h is not installed here, which hit 2 students");
}

#[test]
fn a_program_that_ends_itself_for_want_of_a_package_is_judged_once_that_is_installed() {
    if !have("python3") {
        return;
    }
    let (course, packages) = (Course::single("", "", "1\n"), Course::empty());
    std::fs::set_permissions(packages.root(), PermissionsExt::from_mode(0o755)).unwrap();
    course.write("judge.toml", format!("language.python.env.PYTHONPATH = {:?}", packages.root()));
    let verdict = |handler: &str, answer: u8| {
        let guard =
            format!("try:\n    import sys, sample_absent\nexcept ImportError:\n    {handler}");
        course.write("p.py", format!("{guard}\nprint({answer})"));
        course.judge(&["run", "p.py", "--sandbox=none", "--format=json"]).result()["verdict"].take()
    };
    assert_eq!([verdict("sys.exit('Install it.')", 1), verdict("pass", 2)], ["JE", "WA"]);
    assert_eq!(verdict("sys.exit(", 1), "CE");
    packages.write("sample_absent.py", "");
    assert_eq!(verdict("sys.exit('Install it.')", 1), "AC");
}

#[cfg(target_os = "linux")]
#[test]
fn a_library_that_cannot_be_linked_or_loaded_is_named() {
    let (course, folder) = (Course::sum(""), Course::empty());
    std::fs::set_permissions(folder.root(), PermissionsExt::from_mode(0o755)).unwrap();
    let flags = format!("language.c.flags = ['-L{}', '-lsample']", folder.root().display());
    course.write("judge.toml", flags);
    course.write("submissions/s0/sum.c", "int zero(void); int main(void) { return zero(); }");
    course.grade("--sandbox=none").says("-lsample is not installed here, which hit 1 student: s0");

    // The linker now finds it, and the loader does not.
    folder.write("zero.c", "int zero(void) { return 0; }");
    let mut cc = std::process::Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o", "libsample.so", "zero.c"]).current_dir(folder.root());
    assert!(cc.status().unwrap().success());
    course.grade("--sandbox=none").says("libsample.so is not installed here, which hit 1 student");
}

#[test]
#[ignore = "slow"]
fn a_package_that_the_driver_lacks_is_no_fault_of_the_students() {
    if !have("python3") {
        return;
    }
    let add = [("sum.py", "def add(a, b):\n    return a + b\n")];
    let with_driver = |imports: &str| {
        let course = Course::sum("");
        let main = "if __name__ == '__main__':\n    for line in open(0):\n        \
                    print(add(*map(int, line.split())))";
        let driver = format!("from solution import add\n{imports}\n{main}");
        course.write("problems/sum/include/python/main.py", driver);
        course
    };
    let guarded = "try:\n    import sample_absent\nexcept ImportError:\n    exit(1)";
    for (imports, name) in [
        ("import sample_absent", "sample_absent"),
        (guarded, "sample_absent"),
        ("import maths", "maths"),
    ] {
        let course = with_driver(imports);
        assert_eq!(graded(&course, &add), ["JE null"], "{imports}");
        course.grade("").says(&format!("{name} is not installed here, which hit 1 student"));
    }
    assert_eq!(graded(&with_driver(""), &[add[0], ("sum.py", "import maths")]), ["AC 100", "RE 0"]);

    let course = Course::sum("");
    course.write("problems/sum/include/c/driver.c", format!("#include <absent.h>\n{SUM_C}"));
    assert_eq!(graded(&course, &[("sum.c", "int f(void) { return 0; }")]), ["JE null"]);
}

#[test]
#[ignore = "slow"]
fn a_package_is_no_slip_for_resembling_something_standard() {
    let mut wrong = Vec::new();
    for (tool, file, rest, packages, slips) in [
        (
            "python3",
            "sum.py",
            "",
            &[
                "from Crypto.Cipher import AES",
                "import simpy",
                "import parse",
                "import json5",
                "from pipe import *",
                "import pipe as p\np.select",
                "from strings import shout",
            ][..],
            &[
                "import heappush",
                "import calender",
                "import reduce",
                "import StringIO",
                "from StringIO import StringIO",
                "from maths import *",
                "import Math as m\nm.sqrt(2)",
                "from collection import deque, Counter as C",
                "import stdin\nstdin.readline()",
            ][..],
        ),
        (
            "javac",
            "Sum.java",
            " class Sum { public static void main(String[] a) {} }",
            &["import lombok.Data;", "import Jama.Matrix;", "@lombok.Data"],
            &["import jav.util.*;", "import io.*;", "class A { Object a = new Point2D.Double(); }"],
        ),
        (
            "rustc",
            "sum.rs",
            "\nfn main() {}",
            &["fn f() { proconio::input! { n: u8 } }", "use time::{Instant, OffsetDateTime};"],
            &[
                "use time::Instant;",
                "use time::{Duration, Instant};",
                "fn f() { hashmap::new(); }",
                "fn f() { mpsc::channel::<u8>(); }",
                "use std::array; fn f() { array::sort(); }",
            ],
        ),
        (
            "c++",
            "sum.cpp",
            "\nint main() {}",
            &["#include <sample>"],
            &["#include <priority_queue>", "#include <stdexcep>", "#include <sys/type.h>"],
        ),
    ] {
        let course = Course::sum("");
        // These two are installed, and whatever this machine has stays out of reach.
        let installed = Course::empty();
        std::fs::set_permissions(installed.root(), PermissionsExt::from_mode(0o755)).unwrap();
        installed.write("sympy.py", "").write("parso.py", "");
        let python = "[language.python]\nrun = ['python3', '-S', '{main}']\nenv.PYTHONPATH";
        course.write("judge.toml", format!("{python} = {:?}", installed.root()));
        for source in packages.iter().chain(slips).filter(|_| have(tool)) {
            course.write(file, format!("{source}{rest}"));
            let run = course.judge(&["run", file, "--sandbox=none", "--format=json"]);
            let score = run.result()["score"].take();
            let expected = if packages.contains(source) { Value::Null } else { json!(0) };
            wrong.extend((score != expected).then_some(*source));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[ignore = "slow"]
fn a_header_that_the_driver_lacks_is_the_students_only_if_the_class_hands_it_in() {
    let course = Course::sum("");
    let driver = format!("#include \"add.h\"\n{SUM_C}");
    course.write("problems/sum/include/c/driver.c", driver);
    let add = ("sum.c", "int add(void) { return 0; }");
    course.write("problems/sum/solutions/reference.c", format!("#include \"add.h\"\n{}", add.1));
    course.write("problems/sum/solutions/add.h", "int add(void);");
    assert_eq!(graded(&course, &[add; 3]), ["JE null"; 3]);
    course.grade("").exits(2).says("driver needs the header add.h");
    course.write("submissions/s0/add.h", "int add(void);");
    assert_eq!(graded(&course, &[]), ["AC 100", "JE null", "JE null"]);
    course.write("submissions/s1/add.h", "mistake (");
    assert_eq!(graded(&course, &[]), ["AC 100", "CE 0", "CE 0"]);
}

#[test]
fn a_problem_may_be_named_after_a_package_that_is_not_installed() {
    if have("python3") {
        let course = Course::empty();
        course.write("problems/absent/problem.toml", "").case("absent", "1", "", "1\n");
        let files = ["main.py", "ada_absent.py", "ABSENT.py"];
        // Where letter case does not count, the last file would import itself.
        let files = &files[..if course.path("PROBLEMS").exists() { 2 } else { 3 }];
        let programs = Vec::from_iter(files.iter().map(|&it| (it, "import absent\nprint(1)")));
        assert_eq!(graded(&course, &programs), vec!["JE null"; files.len()]);
    }
}

#[test]
fn a_short_path_is_a_crates_if_a_classmate_imports_it() {
    if have("rustc") {
        let course = Course::sum("");
        let short = ("sum.rs", "fn main() { sample_absent::add(); }");
        let imported = ("sum.rs", "use sample_absent::add;\nfn main() { add(); }");
        assert_eq!(graded(&course, &[short]), ["CE 0"]);
        assert_eq!(graded(&course, &[short, imported]), ["JE null"; 2]);
    }
}
