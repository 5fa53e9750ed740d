//! Programs of every kind and language: building them, and how their runtimes meet the limits.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Course, Output, SUM_C, assert_verdict, have};

/// Each program in tests/data/languages/ does what its input says, and then prints `好`.
fn behaves(tool: &str, file: &str, source: &str, acts: &[(&str, &str)]) {
    behaves_under("", tool, file, source, acts);
}

fn behaves_under(settings: &str, tool: &str, file: &str, source: &str, acts: &[(&str, &str)]) {
    if !have(tool) {
        return;
    }
    let course = Course::empty();
    course.write("problems/p/problem.toml", "[limits]\ntime = 20\noutput = 1").write(file, source);
    course.write("judge.toml", settings);
    for (act, _) in acts {
        course.case("p", act, format!("{act}\n"), "好\n");
    }
    let mut judge = course.command();
    judge.env("LANG", "C").env("LC_ALL", "C").args(["run", "--format=json", "p", file]);
    let result = Output::of(&mut judge).result();
    for (act, verdict) in acts {
        let cases = result["cases"].as_array().unwrap();
        let case = cases.iter().find(|case| case["name"] == *act);
        assert_verdict(case.unwrap_or_else(|| panic!("{result:#}")), verdict);
    }
}

const USUAL: [(&str, &str); 4] =
    [("plain", "AC"), ("deep", "AC"), ("endless", "RE"), ("hog", "MLE")];

#[test]
#[ignore = "slow"]
fn cpp() {
    behaves("c++", "actor.cpp", include_str!("../data/languages/actor.cpp"), &USUAL);
}

#[test]
#[ignore = "slow"]
fn rust() {
    behaves("rustc", "actor.rs", include_str!("../data/languages/actor.rs"), &USUAL);
}

#[test]
#[ignore = "slow"]
fn go() {
    behaves("go", "actor.go", include_str!("../data/languages/actor.go"), &USUAL);
}

#[test]
#[ignore = "slow"]
fn javascript() {
    let acts = [&USUAL[..], &[("garbage", "AC")]].concat();
    behaves("node", "actor.js", include_str!("../data/languages/actor.js"), &acts);
}

#[test]
#[ignore = "slow"]
fn python() {
    let acts =
        [("plain", "AC"), ("endless", "RE"), ("hog", "MLE"), ("refused", "MLE"), ("flood", "OLE")];
    behaves("python3", "actor.py", include_str!("../data/languages/actor.py"), &acts);
}

#[test]
#[ignore = "slow"]
fn java_in_a_package_and_renamed_by_canvas() {
    let acts = [&USUAL[..], &[("garbage", "AC"), ("array", "AC")]].concat();
    behaves("javac", "Actor-1.java", include_str!("../data/languages/Actor.java"), &acts);
}

#[test]
#[ignore = "slow"]
fn csharp() {
    let acts = [&USUAL[..], &[("garbage", "AC")]].concat();
    behaves("mcs", "my actor.cs", include_str!("../data/languages/actor.cs"), &acts);
}

#[test]
#[ignore = "slow"]
fn kotlin() {
    behaves("kotlinc", "my actor.kt", include_str!("../data/languages/actor.kt"), &USUAL);
}

#[test]
fn pypy() {
    let (settings, source) =
        ("language.pypy.extensions = ['py']", include_str!("../data/languages/actor.py"));
    let acts = [("plain", "AC"), ("endless", "RE"), ("hog", "MLE"), ("refused", "MLE")];
    behaves_under(settings, "pypy3", "actor.py", source, &acts);
}

#[test]
fn a_python_program_runs_under_pypy_only_where_that_is_asked_for() {
    if !have("pypy3") {
        return;
    }
    let (plain, marked) = ("import sys\nprint(sys.implementation.name)", "#!/usr/bin/env pypy3\n");
    let marked = format!("{marked}{plain}");
    let runs_as = |course: &Course, source: &str| {
        let result = course.result("p", "p.py", source);
        format!("{} {}", result["language"], result["verdict"]).replace('"', "")
    };
    let course = Course::single("", "", "pypy\n");
    assert_eq!(runs_as(&course, &marked), "python WA");
    course.judge(&["show", "p"]).never_says("PyPy").never_says("Kotlin");
    course.write("judge.toml", "language.pypy.extensions = ['py']");
    assert_eq!(runs_as(&course, plain), "pypy AC");
    assert_eq!(
        runs_as(&Course::single("languages = ['c', 'pypy']", "", "pypy\n"), plain),
        "pypy AC"
    );
    let package = crate::kattis::package("", &[("secret/1", "", "pypy\n")]);
    assert_eq!([runs_as(&package, plain), runs_as(&package, &marked)], ["python WA", "pypy AC"]);
    package.write("problems/p/problem.yaml", "languages: [python3]");
    package.write("problems/p/include/python3/given.py", "");
    package.write("judge.toml", "language.pypy.extensions = ['py']");
    assert_eq!(runs_as(&package, &format!("import given\n{plain}")), "pypy AC");
    crate::export::export(&package, &[]).exits(0);
}

/// Runs `judge` on a machine that has only Python.
fn with_python_alone(course: &Course, args: &[&str]) -> Output {
    let mut python = Command::new("python3");
    let python = Output::of(python.args(["-c", "import sys; print(sys.executable)"])).stdout;
    if std::fs::create_dir(course.path("bin")).is_ok() {
        std::os::unix::fs::symlink(python.trim(), course.path("bin/python3")).unwrap();
    }
    let mut judge = course.command();
    judge.env("PATH", course.path("bin")).args(args);
    Output::of(judge.args(crate::support::sandbox_flags()))
}

#[test]
fn an_optional_language_that_is_not_asked_for_gives_way() {
    if !have("python3") {
        return;
    }
    let package = crate::kattis::package("validation: custom", &[("secret/1", "", "7\n")]);
    package.write("problems/p/output_validators/v/v.py", "#!/usr/bin/env pypy3\nexit(42)");
    package.write("problems/p/output_validators/v/Old.cs", "class A { static void Main() {} }");
    package.write("p.py", "#!/usr/bin/env pypy3\nprint(7)");
    let result = with_python_alone(&package, &["run", "p", "p.py", "--format=json"]).result();
    assert_eq!([&result["language"], &result["verdict"]], ["python", "AC"], "{result:#}");

    let native = Course::single("", "", "7\n");
    for (course, optional, usual) in [
        (&package, "submissions/accepted/0.cs", "submissions/accepted/a.py"),
        (&native, "solutions/reference.cs", "solutions/reference.py"),
    ] {
        course.write(format!("problems/p/{optional}"), "class A { static void Main() {} }");
        course.write(format!("problems/p/{usual}"), "print(7)");
        crate::export::export(course, &["--with-reference"]).exits(0);
        assert!(course.path(format!("out/problems/p/{usual}")).is_file(), "{usual}");
    }
}

#[test]
fn doctor_installs_the_languages_that_are_asked_for() {
    if !have("python3") {
        return;
    }
    let needs = |course: &Course| with_python_alone(course, &["doctor", "--needs"]).exits(0);
    needs(&Course::single("languages = ['csharp']", "", "")).says("mono-mcs").never_says("pypy");
    let course = Course::single("", "", "");
    assert_eq!(needs(&course).stdout, "");
    needs(course.write("judge.toml", "[language.pypy]")).says("install -y pypy3");
}

#[test]
fn a_courses_own_language_takes_the_place_of_an_optional_one() {
    let course = Course::single("", "", "7\n");
    course.write("judge.toml", "[language.kotlin]\nextensions = ['kt']\nrun = ['cat', '{main}']");
    assert_verdict(&course.result("p", "p.kt", "7"), "AC");
}

#[test]
fn an_optional_language_that_is_not_installed_is_never_a_zero() {
    let course = Course::single("", "", "7\n");
    course.write("submissions/ada/p.cs", "class A { static void Main() {} }");
    course.write("submissions/bo/Main.kt", "fun main() {}");
    let mut judge = course.command();
    judge.env("PATH", course.root()).args(["grade", "--format=json"]);
    let report = Output::of(judge.args(crate::support::sandbox_flags())).json();
    assert_fails(&report["results"][0], "JE", "C# needs `mcs`");
    assert_fails(&report["results"][1], "JE", "Kotlin needs `");
}

#[test]
fn csharp_that_mono_is_too_old_for_is_reviewed() {
    if have("mcs") {
        let course = Course::single("", "", "7\n");
        assert_fails(&course.result("p", "p.cs", "Console.WriteLine(7);"), "JE", "may need C# 9");
        let wrong = "class A { static void Main() { x = 1; } }";
        assert_fails(&course.result("p", "p.cs", wrong), "CE", "p.cs(1,32): error");
    }
}

#[track_caller]
fn assert_fails(result: &Value, verdict: &str, words: &str) {
    assert_verdict(result, verdict);
    assert_eq!(result["score"], if verdict == "JE" { Value::Null } else { json!(0) });
    assert_eq!(result["cases"], json!([]));
    let message = result["message"].as_str().unwrap();
    assert!(message.contains(words) && !message.contains("judge-cache"), "{message}");
}

#[test]
fn a_compile_error_has_the_compilers_words_and_the_students_file_name() {
    let course = Course::sum("");
    for (tool, file, source, words) in [
        ("cc", "my sum.c", "int main(void) { return x; }", "my sum.c:1:25: error"),
        ("rustc", "Sum 2.rs", "fn main() { x }", "--> Sum 2.rs:1:13"),
        ("python3", "sum.py", "\nprint(1", "File \"sum.py\", line 2"),
        ("node", "sum.js", "let = = 1", "SyntaxError"),
        ("javac", "Sum-1.java", "public class Sum { int x = y; }", "Sum-1.java:1: error"),
    ] {
        if have(tool) {
            assert_fails(&course.result("sum", file, source), "CE", words);
        }
    }
}

#[test]
fn rust_of_either_edition_builds() {
    let course = Course::single("", "", "1\n");
    let old = "fn main() { let gen = 1; println!(\"{gen}\"); }";
    let new = "fn main() { if let Some(x) = Some(1) && x > 0 { println!(\"{x}\"); } }";
    assert_verdict(&course.result("p", "old.rs", old), "AC");
    assert_verdict(&course.result("p", "new.rs", new), "AC");
}

#[test]
fn c_has_its_headers_its_other_sources_and_the_maths_library() {
    let course = Course::single("", "16", "4\n");
    course.write("p/include/root.h", "double root(double);");
    course.write("p/root.c", "#include <math.h>\ndouble root(double x) { return sqrt(x); }");
    let main = "#include <stdio.h>\n#include \"root.h\"\nint main(void) { double x; scanf(\"%lf\", &x); printf(\"%g\\n\", root(x)); }";
    course.write("p/main.c", main).judge(&["run", "p", "p"]).exits(0);
}

#[test]
fn odd_names_and_encodings_of_sources_just_work() {
    let course = Course::sum("");
    let gbk = [b"// \xC7\xF3\xBA\xCD\r\n", SUM_C.as_bytes()].concat();
    for name in ["./-o.c", "it's \"$(x)\" {exe}.c", "./@sum.c", "SUM.C"] {
        assert_verdict(&course.result("sum", name, &gbk), "AC");
    }
    if have("python3") {
        let course = Course::single("", "", "é\n");
        assert_verdict(
            &course.result("p", "a.py", b"# caf\xE9 au lait\r\nprint('\\xe9')\r\n"),
            "AC",
        );
        assert_verdict(&course.result("p", "b.py", b"# coding: latin-1\nprint('\xE9')\n"), "AC");
    }
}

#[test]
fn an_executable_runs_without_its_run_bit_and_a_script_with_crlf() {
    let course = Course::sum("");
    course.write("sum.c", SUM_C);
    assert!(Command::new("cc").arg("sum.c").current_dir(course.root()).status().unwrap().success());
    let built = std::fs::read(course.path("a.out")).unwrap();
    assert_verdict(&course.result("sum", "mine", built), "AC");
    let script = "#!/usr/bin/env sh\r\nwhile read a b; do echo $((a + b)); done\r\n";
    assert_verdict(&course.result("sum", "script", script), "AC");
    assert_fails(
        &course.result("sum", "sum.exe", b"MZ\x90\0\x03\0\0\0"),
        "JE",
        "built for Windows",
    );
}

const MANIFEST: &str = "[package]\nname = \"work\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

#[test]
#[ignore = "slow"]
fn a_cargo_project_builds_offline_with_the_crates_at_hand() {
    let course = Course::single("", "", "2\n");
    course.write("work/Cargo.toml", format!("{MANIFEST}[dependencies]\nstrsim = \"0.11\""));
    course.write("work/src/bin/other.rs", "this does not compile");
    course.write(
        "work/src/bin/p.rs",
        "fn main() { println!(\"{}\", strsim::levenshtein(\"a\", \"bc\")); }",
    );
    course.judge(&["run", "p", "work"]).exits(0);
    assert!(!course.path("work/target").exists() && !course.path("work/Cargo.lock").exists());
}

#[test]
fn a_cargo_projects_mistake_is_ce_and_a_crate_not_at_hand_is_je() {
    let course = Course::sum("");
    course.write("work/Cargo.toml", MANIFEST);
    assert_fails(
        &course.result("sum", "work/src/main.rs", "fn main() { x }"),
        "CE",
        "src/main.rs:1:13",
    );
    course
        .write("work/Cargo.toml", format!("{MANIFEST}[dependencies]\nnot-downloaded-here = \"1\""));
    assert_fails(&course.result("sum", "work/src/main.rs", "fn main() {}"), "JE", "cargo fetch");
}

#[test]
fn a_course_adds_languages_and_overrides_flags() {
    let course = Course::single("", "", "7\n");
    let settings = r#"
        [language.c]
        flags = ["-DANSWER=7"]
        [language.shell]
        extensions = [".shl"]
        run = ["sh", "{main}"]
        [language.copied]
        extensions = ["copied"]
        build = ["cp", "{main}", "result"]
        run = ["cat", "./result"]
    "#;
    course.write("judge.toml", settings);
    let source = "#include <stdio.h>\nint main(void) { printf(\"%d\", ANSWER); }";
    assert_verdict(&course.result("p", "p.c", source), "AC");
    assert_verdict(&course.result("p", "p.copied", "7"), "AC");
    let result = course.result("p", "p.shl", "echo 7");
    assert_eq!((&result["verdict"], &result["language"]), (&json!("AC"), &json!("shell")));
}

#[test]
fn a_missing_or_broken_compiler_is_je_and_never_a_zero() {
    let course = Course::sum("");
    course.write("judge.toml", "[language.c]\nbuild = [\"no-such-cc\", \"{sources}\"]");
    assert_fails(&course.result("sum", "sum.c", SUM_C), "JE", "needs `no-such-cc`");
    course.write("judge.toml", "[language.c]\nflags = [\"--no-such-flag\"]");
    assert_fails(&course.result("sum", "sum.c", SUM_C), "JE", "--no-such-flag");
}

#[test]
fn a_language_that_the_problem_does_not_allow_is_ce() {
    let course = Course::sum("languages = [\"rust\", \"cpp\"]");
    assert_fails(&course.result("sum", "sum.c", SUM_C), "CE", "C is not allowed");
    assert_fails(&course.result("sum", "script", "#!/bin/sh\n"), "CE", "Rust, C++");
}

#[test]
fn a_program_may_raise_its_stack_limit() {
    if have("python3") {
        let most = rustix::process::getrlimit(rustix::process::Resource::Stack).maximum;
        let most = most.map_or("-1".into(), |bytes| bytes.to_string());
        let source = format!("from resource import *\nsetrlimit(RLIMIT_STACK, ({most}, {most}))");
        assert_verdict(&Course::single("", "", "").result("p", "p.py", source), "AC");
    }
}

#[test]
fn java_that_runs_out_of_memory_in_a_thread_is_mle() {
    if have("javac") {
        let source = "class P { public static void main(String[] a) {
            new Thread(() -> System.out.println(new long[1 << 28].length)).start(); } }";
        assert_verdict(&Course::single("", "", "1").result("p", "P.java", source), "MLE");
    }
}

#[test]
fn a_member_of_a_workspace_with_a_root_package_is_built() {
    if have("cargo") {
        let course = Course::single("", "", "");
        let package = |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\n");
        course.write("w/Cargo.toml", package("root") + "[workspace]\nmembers = ['p']");
        course.write("w/src/lib.rs", "").write("w/p/Cargo.toml", package("p"));
        course.write("w/p/src/main.rs", "fn main() {}").judge(&["run", "p", "w"]).exits(0);
    }
}
