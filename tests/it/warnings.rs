//! The compiler's warnings, unset variables and luck: what is shown, and that no outcome changes.

use serde_json::Value;

use crate::support::{Course, assert_verdict, have, skip};
use crate::unit_gtest::have_gtest;
use crate::unit_tests::{result_of, stats};

/// Prints the larger of two numbers, and forgets that they may be equal.
const TIE: &str = r#"scanf("%d %d", &a, &b);
    int best;
    if (a > b) best = a; else if (b > a) best = b;
    printf("%d\n", best);"#;

/// The tests quote gcc, and count on what its optimiser makes of an unset variable.
fn have_gcc() -> bool {
    let is_gcc = || {
        let version = std::process::Command::new("cc").arg("--version").output().unwrap();
        String::from_utf8_lossy(&version.stdout).contains("Free Software Foundation")
    };
    have("cc") && (is_gcc() || skip("cc is not gcc"))
}

/// A program whose `body` begins at line 4.
fn program(body: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{\n    int a, b;\n    {body}\n    return 0;\n}}\n")
}

fn with_flags(course: Course, flags: &str) -> Course {
    course.write("judge.toml", format!("[language.c]\nflags = [{flags}]\n"));
    course
}

/// Each warning as `file:line text`, with `LUCK` before it if it has that flag.
fn warnings(result: &Value) -> Vec<String> {
    let line = |it: &Value| {
        let luck = if it["passes_by_luck"] == true { "LUCK " } else { "" };
        let [file, text] = [&it["source"]["file"], &it["text"]].map(|it| it.as_str().unwrap());
        format!("{luck}{file}:{} {text}", it["source"]["line"])
    };
    result["warnings"].as_array().into_iter().flatten().map(line).collect()
}

#[track_caller]
fn assert_warns(result: &Value, starts: &[&str]) {
    let found = warnings(result);
    let matches = found.iter().zip(starts).all(|(found, start)| found.starts_with(start));
    assert!(matches && found.len() == starts.len(), "{found:#?} are not {starts:#?}\n{result:#}");
}

/// The texts of the hints of the kind `uninitialised`.
fn unset_hints(result: &Value) -> Vec<&str> {
    let hints = result["cases"].as_array().unwrap().iter().map(|case| &case["hint"]);
    hints
        .filter(|it| it["kind"] == "uninitialised")
        .map(|it| it["text"].as_str().unwrap())
        .collect()
}

fn graded(course: &Course, file: &str, source: &str) -> Value {
    course.write(format!("submissions/ada/{file}"), source).grade("").exits(0);
    course.report()["results"][0].take()
}

#[test]
#[ignore = "slow"]
fn each_kind_of_bug_is_shown_at_its_line_without_wall() {
    if !have_gcc() {
        return;
    }
    let course = Course::single("", "3 4\n", "never\n");
    for (body, warning) in [
        (
            r#"printf("%d", 1.5);"#,
            "The format does not fit the type of its value. The compiler says: format `%d` expects",
        ),
        (r#"a = 0; scanf("%d", a);"#, "`scanf` needs the variable's address."),
        (r#"printf("%d %d", 1);"#, "The format asks for more values"),
        (r#"a = getchar(); if (a = 3) puts("x");"#, "`=` assigns"),
        (r#"a = getchar(); if (1 < a < 3) puts("x");"#, "Comparisons cannot be chained."),
        (r#"if (getchar() > 1); puts("x");"#, "The `;` ends this statement"),
        ("for (a = 0; a < getchar(); a++);\n        puts(\"x\");", "The `;` ends this statement"),
        (r#"char s[2] = "a"; if (s == "a") puts("x");"#, "This compares addresses"),
        (r#"if (getchar() == "a") puts("x");"#, "This compares an address with a number."),
        (
            r#"int v[2] = {0}; if (v == getchar()) puts("x");"#,
            "This compares an address, such as a whole array,",
        ),
    ] {
        assert_warns(&course.result("p", "p.c", program(body)), &[&format!("p.c:4 {warning}")]);
    }
    let functions =
        "int sign(int n) { if (n) return 1; }\nint *cell(void) { int n = 1; return &n; }\n";
    let result = course.result("p", "My p.C", functions.to_owned() + "int main() {}\n");
    assert_warns(&result, &["My p.C:1 This function can end", "My p.C:2 This returns the address"]);
}

#[test]
fn what_is_harmless_is_not_shown_even_under_wall() {
    if !have_gcc() {
        return;
    }
    let harmless = program(
        r#"int unused, i, top; char word[9];
    scanf("%s %d", &word, &a);
    for (i = 1; i <= a; i++) if (i == 1 || i > top) top = i;
    if (a < 0 && top || a > 9) puts("");
    printf("%d %d %lld\n", top, sizeof word, 1L);"#,
    );
    for (answer, verdict) in [("2 9 1\n", "AC"), ("other\n", "WA")] {
        let course = with_flags(Course::single("", "x 2\n", answer), "'-Wall', '-Wextra'");
        let result = course.result("p", "p.c", &harmless);
        assert_verdict(&result, verdict);
        assert_warns(&result, &[]);
    }
    // This is often meant, so only a failure makes it worth a look.
    let idiom = program(r#"while (a = getchar() - 10) putchar(a + 10);"#);
    assert_warns(&Course::single("", "x\n", "x\n").result("p", "p.c", &idiom), &[]);
    assert_warns(&Course::single("", "x\n", "y\n").result("p", "p.c", &idiom), &["p.c:4 `=`"]);
}

#[test]
#[ignore = "slow"]
fn the_flags_for_warnings_decide_no_build() {
    if !have_gcc() {
        return;
    }
    let source = program(r#"a = getchar(); if (a = 7) printf("%d\n", a);"#);
    for (flags, verdict, shown) in [
        ("'-Werror'", "AC", &["p.c:4 `=` assigns"][..]),
        ("'-Werror=vla'", "AC", &["p.c:4 `=` assigns"]),
        ("'-Wno-parentheses'", "AC", &[]),
        ("'-Wall', '-Werror'", "CE", &[]),
        ("'-Werror=parentheses'", "CE", &[]),
    ] {
        let result = with_flags(Course::single("", "", "7\n"), flags).result("p", "p.c", &source);
        assert_verdict(&result, verdict);
        assert_warns(&result, shown);
    }
    let course = Course::single("", "", "7\n");
    let broken = course.result("p", "p.c", source.replace("return 0", "return nothing"));
    assert!(!broken["message"].as_str().unwrap().contains("parentheses"), "{broken:#}");

    let picky = r#"case $* in *-W*) echo usage; exit 2;; esac; exec cc -o "$0" "$@""#;
    let build = format!("build = ['sh', '-c', '{picky}', '{{exe}}', '{{sources}}', '{{flags}}']");
    course.write("judge.toml", format!("[language.c]\n{build}\nfallback = []\nneeds = ['cc']\n"));
    assert_verdict(&course.result("p", "p.c", &source), "AC");
}

#[test]
fn a_drivers_warnings_are_left_out_and_its_blank_has_the_students_lines() {
    if !have_gcc() {
        return;
    }
    let course = Course::single("", "", "0\n");
    let driver = "#include <stdio.h>\nint lax(int n) { if (n) return 1; }\n@SOLUTION@\n\
        int main(void) { int n = getchar(); if (n = 1) printf(\"%d\\n\", f(n)); }\n";
    course.write("problems/p/include/c/main.c", driver);
    let source = "int f(int n) {\n    int r;\n    if (n = 0) return 1;\n    if (getchar() > 0) r = 0;\n    return r;\n}\n";
    assert_warns(&course.result("p", "p.c", source), &["LUCK p.c:2 ", "p.c:3 `=` assigns"]);
}

#[test]
fn a_makefile_and_a_build_command_give_the_warnings_that_they_print() {
    if !have_gcc() || !have("make") {
        return;
    }
    let source = program(&format!("{TIE}\n    if (a = 0) puts(\"\");"));
    for spec in ["", "[build]\ncommand = 'make'\nrun = './p'\n"] {
        let course = Course::single(spec, "5 5\n", "5\n");
        course
            .write("work/Makefile", "p: p.c\n\tcc -O2 -Wall -o p p.c\n")
            .write("work/p.c", &source);
        let result = course.judge(&["run", "p", "work", "--format=json"]).result();
        assert_warns(&result, &["LUCK p.c:5 ", "p.c:8 `=` assigns"]);
    }
}

#[test]
#[ignore = "slow"]
fn code_under_unit_tests_gets_its_warnings_and_its_hint() {
    if !have_gtest() || !have_gcc() {
        return;
    }
    let tests = "#include <gtest/gtest.h>\nint sum(int n);\n\
        TEST(Sum, Three) { int n = 0; if (n = 3) EXPECT_EQ(sum(n), 6); }\n";
    let right = "int sum(int n) { return n * (n + 1) / 2; }\n";
    let files = [("solutions/reference/stats.cpp", right), ("tests/basic/stats_test.cpp", tests)];
    let course = stats("[tests]\nframework = 'gtest'\n", &files);
    let source = "int sum(int n) {\n    int total;\n    for (int i = 1; i <= n; i++) total += i;\n    \
        if (0 < n < 9) return total;\n    return 0;\n}\n";
    let result = result_of(&course, &[("stats.cpp", source)]);
    let found = warnings(&result);
    assert!(found.iter().all(|it| it.contains("stats.cpp:")), "{found:#?}");
    assert!(found.iter().any(|it| it.starts_with("stats.cpp:4 Comparisons")), "{found:#?}");
    // What the variable holds is chance, and so is the verdict.
    match result["verdict"] == "AC" {
        true => assert!(found[0].starts_with("LUCK stats.cpp:2 "), "{found:#?}"),
        false => assert_eq!(unset_hints(&result).len(), 1, "{result:#}"),
    }
}

#[test]
fn luck_keeps_its_score_and_is_told_without_naming_a_hidden_case() {
    if !have_gcc() {
        return;
    }
    let course = Course::single("", "2 9\n", "9\n");
    assert_warns(&graded(&course, "p.c", &program(TIE)), &[]);
    course.case("p", "secret/tie", "5 5\n", "5\n");
    let result = graded(&course, "p.c", &program(TIE));
    assert_verdict(&result, "AC");
    assert_eq!(result["score"], 100.0);
    let start = "LUCK p.c:5 Your program passes a hidden case only by luck: `best` (line 5 of p.c)";
    assert_warns(&result, &[start]);
    assert_eq!(graded(&course, "p.c", &program(TIE))["warnings"], result["warnings"]);
}

#[test]
fn a_class_is_tried_where_the_optimiser_hides_the_variable_from_the_compiler() {
    if !have_gcc() {
        return;
    }
    let flag = r#"int found; scanf("%d", &a); if (a == 7) found = 1; puts(found ? "yes" : "no");"#;
    let course = with_flags(Course::single("", "3\n", "no\n"), "'-ansi', '-pedantic-errors'");
    course.case("p", "2", "4\n", "no\n");
    let result = graded(&course, "p.c", &program(flag));
    assert_eq!(unset_hints(&result).len(), 2, "{result:#}");
    assert!(unset_hints(&result)[0].contains("`found` (line 4 of p.c)"));
}

#[test]
#[ignore = "slow"]
fn the_variable_that_matters_is_named_among_others_in_c_and_cpp() {
    if !have_gcc() || !have("c++") {
        return;
    }
    let course = Course::single("", "3 1\n", "never\n");
    let text = r#"char spare[9], word[9]; scanf("%d %d", &a, &b); spare[0] = word[8] = 0;
    word[0] = 'a' + a; puts(word);"#;
    let cpp = "#include <iostream>\n#include <string>\nusing namespace std;\nusing Text = string;\n\
        int main() {\n    Text name; int n, m; cin >> n >> m; double all[n];\n    \
        switch (n) { case 0: int spare; case 1: break; }\n    \
        for (int i = 1; i < n; i++) all[i] = i;\n    cout << name << all[0] + all[1];\n}\n";
    for (file, source, named) in [
        ("p.c", &*program(text), "a part of `word` (line 4 of p.c)"),
        (
            "p.c",
            &program(r#"scanf("%d %d %d", &a, &a, &b); printf("%d", a + b);"#),
            "`b` (line 3 of p.c)",
        ),
        ("p.cpp", cpp, "a part of `all` (line 6 of p.cpp)"),
    ] {
        let result = course.result("p", file, source);
        // No value would give the answer here, so an array that began as 0 is only warned of.
        let said = unset_hints(&result).concat() + &result["warnings"][0]["text"].to_string();
        assert!(said.contains(&format!("depends on chance: {named}")), "{result:#}");
    }
}

#[test]
fn garbage_in_the_output_has_a_class_tried() {
    if !have_gcc() {
        return;
    }
    let source = program(
        r#"char word[9]; word[getchar() - 'a'] = 'a'; printf("%c%c%c", word[0], word[getchar() - 'a'], 0);"#,
    );
    let result = graded(&Course::single("", "ab", "ab"), "p.c", &source);
    assert!(unset_hints(&result).concat().contains("a part of `word`"), "{result:#}");
}

#[test]
#[ignore = "slow"]
fn a_precompiled_header_hides_no_warning_and_no_luck() {
    if !have_gcc() || !have("c++") {
        return;
    }
    let course = Course::single("", "5 5\n", "5\n");
    course.write("judge.toml", "[language.cpp.warm]\nrepaid_by = 0\n");
    let source =
        program(&format!("{TIE}\n    if (a = 0) puts(\"\");")).replace("stdio.h", "bits/stdc++.h");
    assert_warns(&course.result("p", "p.cpp", source), &["LUCK p.cpp:5 ", "p.cpp:8 `=` assigns"]);
}

#[test]
fn there_is_no_hint_unless_the_variable_explains_every_visible_failure() {
    if !have_gcc() {
        return;
    }
    let course = Course::single("", "5 5\n", "10\n");
    assert_eq!(unset_hints(&course.result("p", "p.c", program(TIE))).len(), 1);
    course.case("p", "2", "2 9\n", "11\n");
    let result = course.result("p", "p.c", program(TIE));
    assert_eq!(unset_hints(&result), [""; 0]);
    assert_warns(&result, &["p.c:5 On case 1, your answer depends on chance: `best`"]);

    let dice = r#"fread(&a, sizeof a, 1, fopen("/dev/urandom", "r")); printf("%d\n", a);"#;
    let result = course.result("p", "p.c", program(dice));
    assert_verdict(&result, "WA");
    assert_eq!(unset_hints(&result), [""; 0]);
    assert_warns(&result, &[]);
}

#[test]
#[ignore = "slow"]
fn garbage_from_elsewhere_is_blamed_on_no_variable() {
    if !have_gcc() || !have("c++") {
        return;
    }
    let course = Course::single("", "1\n", "never\n");
    for body in [
        r#"char c; double d; printf("%d %d %d %d %d %f %f\n");"#,
        r#"double d; printf("%d\n", 1.5);"#,
        r#"int *heap = (int *)__builtin_malloc(400); for (a = 0; a < 100; a++) printf("%d ", heap[a]);"#,
    ] {
        for file in ["p.c", "p.cpp"] {
            let result = course.result("p", file, program(body));
            assert!(!result.to_string().contains("depends on chance"), "{result:#}");
        }
    }
}

#[test]
fn an_error_that_only_the_optimiser_finds_stays_one_and_is_explained() {
    if !have_gcc() {
        return;
    }
    let strict = "'-Wall', '-Werror'";
    let course = with_flags(Course::single("", "2 9\n", "9\n"), strict);
    let result = graded(&course, "p.c", &program(TIE));
    assert_verdict(&result, "CE");
    let hint = result["hint"]["text"].as_str().unwrap();
    assert!(
        hint.contains("Give `best` a value") && hint.contains("add `-O0` to `flags`"),
        "{hint}"
    );

    let also_unused = course.result("p", "p.c", program(&format!("int unused; {TIE}")));
    assert_verdict(&also_unused, "CE");
    assert_eq!(also_unused["hint"], Value::Null);

    let course = with_flags(course, &format!("{strict}, '-O0'"));
    assert_verdict(&course.result("p", "p.c", program(TIE)), "AC");
}

#[test]
fn a_loop_that_only_counts_is_shown_whatever_the_indentation_below_it() {
    if !have_gcc() {
        return;
    }
    let source = program("b = getchar();\n    for (a = 0; a < b; a++);\n    printf(\"%d\", a);");
    let result = |answer| Course::single("", "3\n", answer).result("p", "p.c", &source);
    assert_warns(&result("012\n"), &["p.c:5 The `;` ends this statement"]);
    assert_warns(&result("51\n"), &[]);
}

#[test]
fn in_a_class_a_crash_that_the_compiler_foretold_gets_that_line() {
    if !have_gcc() {
        return;
    }
    let source = program("a = 0;\n    scanf(\"%d\", a);");
    let result = graded(&Course::single("", "3\n", "3\n"), "p.c", &source);
    let hint = result["cases"][0]["hint"]["text"].as_str().unwrap();
    assert!(hint.contains("Look first at line 5 of p.c"), "{hint}");
}
