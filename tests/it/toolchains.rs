//! A verdict depends on the source and the course's flags, and not on the toolchain's version.
//!
//! Put another `cc` and `c++` first on `PATH` to try these tests with them.

use std::process::Command;

use crate::support::{Course, Output, SUM_C, assert_verdict, have, sandbox_flags, skip};

fn with_flags(language: &str, flags: &str) -> Course {
    let course = Course::single("", "", "1\n");
    let flags = Vec::from_iter(flags.split_whitespace());
    course.write("judge.toml", format!("language.{language}.flags = {flags:?}"));
    course
}

#[test]
#[ignore = "slow"]
fn the_trial_builds_under_strict_flags_so_a_mistake_is_ce() {
    const STRICT: &str = "-pedantic-errors -Wall -Wextra -Werror -Wconversion -Wshadow \
                          -Wmissing-declarations -Wwrite-strings -Wformat=2";
    let c = format!("{STRICT} -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition");
    let cpp = format!("{STRICT} -Weffc++ -Wold-style-cast -fno-exceptions");
    for (tool, language, file, flags) in [
        ("cc", "c", "a.c", format!("{c} -ansi")),
        ("cc", "c", "a.c", format!("{c} -std=c2x")),
        ("c++", "cpp", "a.cpp", format!("{cpp} -std=c++98")),
        ("c++", "cpp", "a.cpp", cpp.clone()),
        ("javac", "java", "A.java", "-Xlint:all -Xdoclint:all -Werror".into()),
        (
            "rustc",
            "rust",
            "a.rs",
            "-Dwarnings -Dmissing-docs -Dunused-results -Funsafe-code".into(),
        ),
        ("python3", "python", "a.py", "-Werror -bb -Xdev".into()),
    ] {
        if have(tool) {
            assert_verdict(&with_flags(language, &flags).result("p", file, "mistake ("), "CE");
        }
    }
}

#[test]
fn the_trial_has_the_problems_files_that_the_flags_name() {
    let course = with_flags("c", "-include course.h");
    course.write("problems/p/include/c/course.h", "#include <stdio.h>\n");
    assert_verdict(&course.result("p", "a.c", "int main(void) { puts(\"1\"); }"), "AC");
    assert_verdict(&course.result("p", "a.c", "mistake ("), "CE");
}

/// Each is an error or means something else by default in some version of gcc, or on some processor.
const OLD_C: [&str; 7] = [
    "int main(void) { puts(\"1\"); return 0; }",
    "#include <stdio.h>\nmain() { puts(\"1\"); return 0; }",
    "#include <stdio.h>\nint main(void) { int *p = 1; printf(\"%d\", p == (int *)1); }",
    "#include <stdio.h>\nint main(void) { long a = 1; int *p = &a; printf(\"%d\", p != 0); }",
    "#include <stdio.h>\nint f(void) { return; }\nint main(void) { f(); puts(\"1\"); }",
    "#include <stdio.h>\ntypedef enum { false, true } bool;\nint f();\n\
     int main(void) { printf(\"%d\", f(true)); }\nint f(int a) { return a; }",
    "#include <stdio.h>\nint main(void) { char c = EOF; printf(\"%d\", c == EOF); }",
];

#[test]
#[ignore = "slow"]
fn old_c_builds_unless_the_course_makes_errors_of_warnings() {
    let version = Output::of(Command::new("cc").arg("--version")).stdout;
    if version.contains("clang") && !skip("cc is Clang, which has no flag for this") {
        return;
    }
    let (lenient, strict) = (with_flags("c", ""), with_flags("c", "-Werror"));
    for (index, source) in OLD_C.iter().enumerate() {
        assert_verdict(&lenient.result("p", "a.c", source), "AC");
        assert_verdict(&strict.result("p", "a.c", source), if index < 5 { "CE" } else { "AC" });
    }
}

#[test]
fn a_variable_that_a_header_defines_is_one_variable() {
    let course = with_flags("c", "-Werror");
    course.write("p/count.h", "int count;\nvoid add(void);\n");
    course.write("p/count.c", "#include \"count.h\"\nvoid add(void) { count++; }\n");
    let main = "#include <stdio.h>\n#include \"count.h\"\n\
                int main(void) { add(); printf(\"%d\", count); }";
    course.write("p/main.c", main).judge(&["run", "p", "p"]).exits(0);
}

#[test]
#[ignore = "slow"]
fn cpp_may_lean_on_a_header_that_some_versions_bring_in() {
    if have("c++") {
        let source = "#include <iostream>\n#include <map>\nint main() {
            std::array<std::uint8_t, 2> a = {2, 1};
            std::sort(a.begin(), a.end());
            std::cout << (a[0] < std::numeric_limits<int>::max()); }";
        assert_verdict(&with_flags("cpp", "").result("p", "a.cpp", source), "AC");
    }
}

#[test]
fn cpp_gets_the_headers_that_it_misses_and_none_that_would_clash() {
    if have("c++") {
        let source =
            "#include <cstdio>\n#include <utility>\nusing namespace std;\nint stack, count;
            int main() { vector<int> a(1); printf(\"%d\", int(sqrt(a.size())) + stack + count); }";
        assert_verdict(&with_flags("cpp", "").result("p", "a.cpp", source), "AC");
    }
}

#[test]
fn c23_needs_no_header_for_an_assertion() {
    let source = "static_assert(sizeof(char) == 1);\nint main(void) { puts(\"1\"); }";
    assert_verdict(&with_flags("c", "").result("p", "a.c", source), "AC");
}

#[test]
fn the_user_has_a_name() {
    let source = "import getpass\nprint(int(getpass.getuser() == 'student'))";
    assert_verdict(&with_flags("python", "").result("p", "a.py", source), "AC");
}

#[test]
fn later_python_under_unit_tests_is_never_a_zero() {
    let course = Course::empty();
    let (total, test) = ("def total(a): return sum(a)\n", "s.assertEqual(total([1, 2]), 3)");
    course.write("problems/stats/problem.toml", "tests.framework = 'unittest'");
    course.write("problems/stats/solutions/reference.py", total);
    course.write(
        "problems/stats/tests/sample/test_a.py",
        format!("import unittest\nfrom stats import total\nclass T(unittest.TestCase):\n  def test_a(s): {test}\n"),
    );
    let helpers = ["f\"{\"a\"}\"", "class N:\n  def f(self, o: N): pass", "a = {\n  1: N,\n}"];
    for (index, helper) in helpers.iter().enumerate() {
        course.write(format!("submissions/s{index}/stats.py"), format!("import util\n{total}"));
        course.write(format!("submissions/s{index}/util.py"), helper);
    }
    course.grade("");
    let results = course.report()["results"].take();
    assert_eq!([0, 1, 2].map(|index| results[index]["score"] == 0), [false, false, true]);
}

#[test]
#[ignore = "slow"]
fn a_compile_error_mentions_no_flag_of_ours() {
    for (tool, file) in [("cc", "a.c"), ("c++", "a.cpp")] {
        if have(tool) {
            let result = with_flags("c", "").result("p", file, "int main(void) { return x; }");
            let message = result["message"].as_str().unwrap();
            assert!(!message.contains("-fpermissive") && !message.contains("-Wno"), "{message}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn an_assert_in_a_java_driver_counts() {
    if have("javac") {
        let course = Course::single("", "", "");
        let driver =
            "class Driver { public static void main(String[] a) { assert One.get() == 1; } }";
        course.write("problems/p/include/java/Driver.java", driver);
        for (value, verdict) in [(0, "RE"), (1, "AC")] {
            let source = format!("class One {{ static int get() {{ return {value}; }} }}");
            assert_verdict(&course.result("p", "One.java", source), verdict);
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_problem_keeps_its_own_language_beside_another_with_the_same_extension() {
    let second = "[language.checked]\nextensions = ['c']\n\
                  build = ['cc', '-o', '{exe}', '{sources}']\nrun = ['{exe}']";
    for (spec, driver, language) in [
        ("languages = ['c']", false, "c"),
        ("languages = ['checked']", false, "checked"),
        ("", false, "checked"),
        ("", true, "c"),
    ] {
        let course = Course::sum(spec);
        if driver {
            course.write("problems/sum/include/c/course.h", "");
        }
        let result = course.write("judge.toml", second).result("sum", "sum.c", SUM_C);
        assert_verdict(&result, "AC");
        assert_eq!(result["language"], language, "{spec}");
    }
    let course = Course::single("languages = ['c']", "", "");
    course.write("judge.toml", second).write("p/lib/zero.h", "int zero(void);");
    course.write("p/lib/zero.c", "int zero(void) { return 0; }");
    course.write("p/p.c", "#include \"zero.h\"\nint main(void) { return zero(); }");
    course.judge(&["run", "p", "p"]).exits(0);
}

#[test]
fn a_courses_rust_edition_replaces_ours_and_not_a_cargo_projects() {
    if !have("cargo") {
        return;
    }
    // `async` is a name in 2015 alone.
    let old = "fn main() { let async = 1; println!(\"{}\", async); }";
    for (flags, verdict) in [("--edition=2015 -O", "AC"), ("--edition 2018 -Copt-level=1", "CE")] {
        assert_verdict(&with_flags("rust", flags).result("p", "a.rs", old), verdict);
    }
    let course = with_flags("rust", "--edition=2018");
    course.write("p/Cargo.toml", "package = { name = 'p', version = '0.1.0', edition = '2015' }");
    course.write("p/src/main.rs", old).judge(&["run", "p", "p"]).exits(0);
}

#[test]
#[ignore = "slow"]
fn what_javac_is_told_of_libraries_holds_when_the_program_runs() {
    if !have("javac") || !have("jar") {
        return;
    }
    let library = Course::empty();
    library.write("One.java", "package org.sample; public class One { public int get = 1; }");
    let mut sh = Command::new("sh");
    sh.args(["-c", "javac -d . One.java && jar cf one.jar org"]).current_dir(library.root());
    Output::of(&mut sh).exits(0);
    let source = "import org.sample.One;
        class A { public static void main(String[] a) { System.out.println(new One().get); } }";
    for flags in ["-cp lib/one.jar", "--class-path=.:lib/*", "-p lib --add-modules one"] {
        let course = with_flags("java", flags);
        let jar = std::fs::read(library.path("one.jar")).unwrap();
        course.write("problems/p/include/java/lib/one.jar", jar);
        assert_verdict(&course.result("p", "A.java", source), "AC");
    }
    for name in ["one.jar", "*"].into_iter().filter(|_| sandbox_flags().is_none()) {
        let course = with_flags("java", &format!("-cp {}", library.path(name).display()));
        let result = course.result("p", "A.java", source);
        assert_verdict(&result, "JE");
        assert!(result["message"].as_str().unwrap().contains("sandbox hides"), "{result:#}");
    }
}

#[test]
fn a_limit_in_which_no_program_of_the_language_fits_gives_no_score() {
    if have("node") {
        let tight = Course::single("limits.memory = '6MiB'", "", "1\n");
        let result = tight.result("p", "a.js", "console.log(1)");
        assert_verdict(&result, "JE");
        assert!(result["message"].as_str().unwrap().contains("even a trivial"), "{result:#}");
        let hog = "int main(void) { volatile char a[1 << 26]; for (int i = 0; i < 1 << 26; i++) a[i] = 1; }";
        assert_eq!(tight.result("p", "a.c", hog)["score"], 0);
    }
}

#[test]
#[ignore = "slow"]
fn a_compile_error_that_a_newer_go_might_not_give_is_reviewed() {
    if !have("go") {
        return;
    }
    let course = Course::single("", "", "");
    let programs = [
        ("1.99", "func main() { newer(1) }", "JE"),
        ("1.99", "import \"newer\"\nfunc main() { newer.F() }", "JE"),
        ("1.99", "func main() { newer(1 }", "CE"),
        ("1.99", "func main() { a := 1 }", "CE"),
        ("1.16", "func main() { newer(1) }", "CE"),
        ("1.99", "func main() { println(“a”) }", "CE"),
        ("1.99", "func f() int {}\nfunc main() { f() }", "CE"),
    ];
    for (index, (version, source, _)) in programs.iter().enumerate() {
        course.write(format!("submissions/s{index}/go.mod"), format!("module p\ngo {version}\n"));
        let main = if index == 1 { "cmd/p/main.go" } else { "main.go" };
        course.write(format!("submissions/s{index}/{main}"), format!("package main\n{source}\n"));
    }
    course.grade("").exits(2);
    let results = course.report()["results"].take();
    for (index, (.., verdict)) in programs.iter().enumerate() {
        assert_verdict(&results[index], verdict);
    }
    assert_eq!(results[0]["review"], true);
    let message = results[0]["message"].as_str().unwrap();
    assert!(message.contains("with Go 1.") && message.contains("for Go 1.99"), "{message}");
    assert_verdict(&course.judge(&["run", "p", "submissions/s0", "--format=json"]).result(), "JE");
}

#[test]
#[ignore = "slow"]
fn points_that_an_older_gos_loop_variables_may_have_cost_are_reviewed() {
    if !have("go") {
        return;
    }
    let course = Course::single("", "", "1\n");
    let programs = [
        ("1.22", "&v", "1, 0"),
        ("1.22", "&v", "1"),
        ("1.22", "new(int)", "1"),
        ("1.21", "&v", "1, 0"),
    ];
    for (index, (version, kept, values)) in programs.iter().enumerate() {
        let source = format!(
            "package main\nimport \"fmt\"\nfunc main() {{ var all []*int\n\
             for _, v := range []int{{{values}}} {{ _ = v; all = append(all, {kept}) }}\n\
             fmt.Println(*all[0]) }}\n"
        );
        course.write(format!("submissions/s{index}/go.mod"), format!("module p\ngo {version}\n"));
        course.write(format!("submissions/s{index}/p.go"), source);
    }
    course.grade("");
    let results = course.report()["results"].take();
    let tags = std::process::Command::new("go")
        .args(["list", "-f", "{{context.ReleaseTags}}", "fmt"])
        .output();
    let is_old = !String::from_utf8(tags.unwrap().stdout).unwrap().contains("go1.22");
    if is_old {
        for (index, verdict) in ["JE", "AC", "WA", "WA"].iter().enumerate() {
            assert_verdict(&results[index], verdict);
        }
        assert!(results[0]["message"].as_str().unwrap().contains("asks for Go 1.22"));
    }
    assert_eq!(results[0]["review"] == true, is_old);
}
