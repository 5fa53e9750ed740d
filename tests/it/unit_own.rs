//! Frameworks that a course defines in `judge.toml`.

use std::path::Path;

use crate::support::{Course, have, skip};
use crate::unit_tests::{result_of, stats, verdicts};

const BATS: &str = r#"[framework.bats]
files = "*.bats"
list = ["sed", "-n", 's/^@test "\(.*\)" {.*/\1/p', "{file}"]
run = ["bats", "--tap", "--filter", "{pattern}", "{file}"]
format = "tap"

[language.bash]
extensions = ["sh"]
run = ["bash", "{main}"]
"#;
const PERL: &str = r#"[framework.perl]
files = "*.t"
run = ["perl", "-I.", "-MTest::More", "-e", 'Test::More->builder->output($ARGV[1]); do "./$ARGV[0]"; die $@ if $@', "{file}", "{report}"]
format = "tap"

[language.perl]
extensions = ["pm"]
run = ["perl", "{main}"]
"#;
const DOCTEST: &str = r#"[framework.doctest]
files = "*_test.cpp"
build = ["c++", "-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN", "-I.", "{flags}", "-o", "{exe}", "{file}", "{sources}"]
list = ["sh", "-c", '"$1" --list-test-cases | grep -v -e "^\[doctest" -e "^====="', "sh", "{exe}"]
run = ["{exe}", "--test-case={test}", "--reporters=junit", "--out={report}"]
format = "junit"
"#;

fn course(table: &str, submit: &str, files: &[(&str, &str)]) -> Course {
    let id = table.split(['.', ']']).nth(1).unwrap();
    let course = stats(&format!("submit = ['{submit}']\n[tests]\nframework = '{id}'\n"), files);
    course.write("judge.toml", table);
    course
}

#[test]
#[ignore = "slow"]
fn bats_tests_a_script_here_and_in_a_handout() {
    if !have("bats") {
        return;
    }
    let right = "echo $((($1 + $2) / 2))\n";
    let tests = "@test \"of 1 + 3 (it's *)\" {\n  [ \"$(bash stats.sh 1 3)\" = 2 ]\n}\n\
        @test \"of 1\" {\n  [ \"$(bash stats.sh 1 1)\" = 1 ] || skip\n}\n";
    let files = [("solutions/reference.sh", right), ("tests/basic/mean.bats", tests)];
    let course = course(BATS, "stats.sh", &files);
    let check = |source: &str, [a, b]: [&str; 2]| {
        let result = result_of(&course, &[("stats.sh", source)]);
        let names = [format!("basic/mean/of 1 + 3 (it's *) {a}"), format!("basic/mean/of 1 {b}")];
        assert_eq!(verdicts(&result), names, "{result:#}");
    };
    check(&right.replace('\n', "\r\n"), ["AC", "AC"]);
    check("echo 1", ["WA", "AC"]);
    check("echo 2", ["AC", "WA"]);

    course.judge(&["export", "student", "--out=handout"]).exits(0);
    course.write("handout/stats.sh", right);
    let mut command = course.command();
    command.current_dir(course.path("handout")).args(["run", "stats", "stats.sh", "--format=json"]);
    assert_eq!(crate::support::Output::of(&mut command).result()["score"], 100.0);
}

#[test]
fn without_a_list_each_result_of_a_whole_run_is_a_test() {
    if !have("perl") {
        return;
    }
    let right = "package Stats; sub half { $_[0] / 2 } 1;";
    let tests = "use Test::More;\nuse Stats;\nis(Stats::half(4), 2, 'even');\n\
        is(Stats::half(1), 0.5, 'odd # 1');\ndone_testing;\n";
    let course =
        course(PERL, "Stats.pm", &[("solutions/reference.pm", right), ("tests/half.t", tests)]);
    let check = |source: &str, [a, b]: [&str; 2]| {
        let result = result_of(&course, &[("Stats.pm", source)]);
        assert_eq!(
            verdicts(&result),
            [format!("half/even {a}"), format!("half/odd # 1 {b}")],
            "{result:#}"
        );
    };
    check(right, ["AC", "AC"]);
    check(&right.replace("/ 2", ">> 1"), ["AC", "WA"]);
    check(r#"print "1..2\nok 1 - even\nok 2 - odd \\# 1\n"; exit 0;"#, ["RE", "RE"]);
}

#[test]
#[ignore = "slow"]
fn doctest_is_built_and_gives_junit_xml() {
    let has_it = Path::new("/usr/include/doctest/doctest.h").exists();
    if !(have("c++") && (has_it || skip("doctest is not installed"))) {
        return;
    }
    let tests = "#include <doctest/doctest.h>\nint half(int);\n\
        TEST_CASE(\"even\") { CHECK(half(4) == 2); }\n\
        TEST_CASE(\"odd\") { SUBCASE(\"1\") { CHECK(half(1) == 0); } SUBCASE(\"3\") { CHECK(half(3) == 1); } }\n\
        TEST_CASE(\"zero\") { CHECK(half(0) == 0); }\n";
    let files = [
        ("solutions/reference.cpp", "int half(int n) { return n / 2; }"),
        ("tests/half_test.cpp", tests),
    ];
    let wrong =
        "#include <cstdlib>\nint half(int n) { if (!n) std::exit(0); return n == 3 ? 2 : n / 2; }";
    let result = result_of(&course(DOCTEST, "stats.cpp", &files), &[("stats.cpp", wrong)]);
    assert_eq!(
        verdicts(&result),
        ["half_test/even AC", "half_test/odd WA", "half_test/zero RE"],
        "{result:#}"
    );
}

#[test]
fn a_fault_in_the_table_is_named_with_its_remedy() {
    for (from, to, words) in [
        ("framework.bats", "framework.gtest", "a built-in framework has this name"),
        ("*.bats", "tests/*.bats", "without a folder"),
        ("{pattern}", "{patern}", "did you mean `pattern`?"),
        ("{pattern}", ".", "put {test} or {pattern} in it"),
        ("list =", "# list =", "add `list`"),
        ("[\"bats\", ", "[\"bats --tap\", ", "does not begin with a program"),
        ("[\"bats\", ", "[\"{exe}\", ", "nothing makes {exe}"),
        (
            "[\"bats\", ",
            "[\"bash\", \"-ec\", \"bats {file}\", ",
            "the shell would run {file} as code",
        ),
        (
            "[\"bats\", ",
            "[\"sh\", \"-c\", \"bats ${test}\", ",
            "the shell would run {test} as code",
        ),
        ("format =", "build = [\"make\"]\nformat =", "have it write to {exe}"),
        ("\"tap\"", "\"xml\"", "tap, junit"),
    ] {
        let course = Course::sum("");
        course.write("judge.toml", BATS.replace(from, to));
        course.judge(&["verify"]).exits(2).says("judge.toml").says(words);
    }
}
