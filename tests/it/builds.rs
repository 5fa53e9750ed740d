//! What a problem says of its submissions and their builds.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::support::{Course, Output, SUM_C, assert_verdict, have, sandbox_flags};

const MAIN_C: &str = "#include <stdio.h>\n#include \"add.h\"
int main(void) { long a, b; while (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", add(a, b)); }
";
const ADD_H: &str = "long add(long a, long b);\n";
const ADD_C: &str = "#include \"add.h\"\nlong add(long a, long b) { return a + b; }\n";
const WRONG_C: &str = "#include \"add.h\"\nlong add(long a, long b) { return a * b; }\n";
const CRASH_C: &str = "#include \"add.h\"\nlong add(long a, long b) {\n  long *volatile p = 0;\n  return *p + a + b;\n}\n";
const MAKEFILE: &str =
    "sum: main.o add.o\n\tgcc -o sum main.o add.o\n%.o: %.c\n\tgcc -Werror -c $<\n";
const SUM_PY: &str = "import sys\nfor line in sys.stdin:\n    print(sum(map(int, line.split())))\n";

/// The problem `sum`, with a driver and a Makefile for the student's `add.c`.
fn with_driver(spec: &str) -> Course {
    let course = Course::sum(spec);
    for (name, text) in [("main.c", MAIN_C), ("add.h", ADD_H), ("Makefile", MAKEFILE)] {
        course.write(format!("problems/sum/include/default/{name}"), text);
    }
    course
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn grade(course: &Course) -> Vec<Value> {
    let args = Vec::from_iter(
        ["grade", "submissions", "--format=json"].into_iter().chain(sandbox_flags()),
    );
    course.judge(&args).json()["results"].as_array().unwrap().clone()
}

fn verdicts(results: &[Value]) -> String {
    let line = |it: &Value| format!("{} {}", it["student"], it["verdict"]).replace('"', "");
    results.iter().map(line).collect::<Vec<_>>().join(", ")
}

fn run(course: &Course, path: &str) -> Value {
    course.judge(&["run", "--format=json", "sum", path]).result()
}

#[track_caller]
fn assert_says(result: &Value, verdict: &str, text: &str) {
    assert_verdict(result, verdict);
    assert!(result.to_string().contains(text), "no {text:?} in {result:#}");
}

#[test]
fn the_wanted_file_is_found_however_it_was_handed_in() {
    for build in ["", "[build]\ncommand = 'make'"] {
        let course = with_driver(&format!("submit = ['add.c']\n{build}"));
        course.write("submissions/ada/add.c", ADD_C).write("submissions/ada/sum.c", "junk");
        course.write("submissions/ada/add.h", "#error an edited header");
        course.write("submissions/bo/hw 1/src/Add.C", ADD_C);
        course.write("submissions/cy/work.zip", zip(&[("work/add-1.c", ADD_C.as_bytes())]));
        course.write("submissions/di/add.c", WRONG_C).write("submissions/di/old/add.c", ADD_C);
        course.write("submissions/ed/add.c", WRONG_C).write("submissions/ed/add (1).c", ADD_C);
        course.write("submissions/flo/plus.c", ADD_C);
        course.write("submissions/gus/plus.c", WRONG_C);
        course.write("submissions/hal/add.c.txt", ADD_C);
        let results = grade(&course);
        assert_eq!(
            verdicts(&results),
            "ada AC, bo AC, cy AC, di WA, ed JE, flo JE, gus MISSING, hal JE"
        );
        assert_says(&results[5], "JE", "`plus.c` as `add.c` would earn 100");
        assert_says(&results[6], "MISSING", "wants `add.c`, and found only plus.c");
        for (student, result) in ["ada", "bo", "cy", "di", "ed", "flo", "gus"].iter().zip(&results)
        {
            assert_eq!(
                run(&course, &format!("submissions/{student}"))["verdict"],
                result["verdict"]
            );
        }
        assert_verdict(&run(&course, "submissions/flo/plus.c"), "AC");
        course.write("problems/sum/solutions/reference.c", ADD_C);
        course.write("problems/sum/solutions/folder/add.c", WRONG_C);
        let spec = course.read("problems/sum/problem.toml");
        course.write("problems/sum/problem.toml", spec + "\n[solutions]\nfolder = 'WA'");
        course.judge(&["verify"]).exits(0).never_says("skipped").never_says("include/");
    }
}

#[test]
fn globs_take_their_files_and_each_problem_its_own_folder() {
    let course = Course::sum("submit = ['*.c', '*.h']");
    course
        .write("problems/twice/problem.toml", "submit = ['main.c']")
        .case("twice", "1", "2 2\n", "4\n");
    for (name, text) in [("main.c", MAIN_C), ("add (1).h", ADD_H), ("add.c", ADD_C)] {
        course.write(format!("submissions/ada/sum/{name}"), text);
    }
    course.write("submissions/ada/sum/tests/check.c", "junk");
    course.write("submissions/ada/twice/main.c", SUM_C);
    course.write("submissions/bo/sum/main.c", SUM_C);
    assert_eq!(verdicts(&grade(&course)), "ada AC, ada AC, bo AC, bo JE");
    assert_verdict(&run(&course, "submissions/ada/sum/add.c"), "AC");
}

#[test]
fn a_file_that_is_not_wanted_is_left_out_and_is_no_library() {
    let course = Course::sum("submit = ['total.py']");
    course.write("work/total.py", "import adding\n").write("work/adding.py", "add = sum\n");
    assert_says(&run(&course, "work"), "RE", "takes only total.py, and not adding.py");
    course.write("work/adding.py", SUM_PY);
    assert_says(&run(&course, "work"), "JE", "`adding.py` as `total.py` would earn 100");
    // In a class of loose files, no file can have the wanted name.
    for name in ["ada", "bo", "cy"] {
        course.write(format!("submissions/{name}.py"), SUM_PY);
    }
    assert_eq!(verdicts(&grade(&course)), "ada AC, bo AC, cy AC");
}

#[test]
fn a_header_can_be_the_whole_answer() {
    let course = Course::sum("submit = ['add.h']");
    course.write("problems/sum/include/c/main.c", MAIN_C);
    assert_verdict(
        &course.result("sum", "mine.h", "long add(long a, long b) { return a + b; }"),
        "AC",
    );
}

#[test]
fn a_wanted_file_keeps_its_name_under_a_driver() {
    let course = Course::sum("submit = ['total.py']");
    course.write("problems/sum/include/default/main.py", "__import__('total')");
    assert_verdict(&course.result("sum", "mine.py", SUM_PY), "AC");
}

#[test]
fn a_forbidden_name_is_a_compile_error_with_its_line() {
    let course = Course::sum("forbid = ['sorted', 'printf']");
    course.write("problems/sum/solutions/reference.py", format!("{SUM_PY}sorted([])\n"));
    let innocent = format!("{SUM_PY}sorted_list = 'sorted'  # sorted\n");
    assert_verdict(&course.result("sum", "sum.py", innocent), "AC");
    course.write("helper.py", "\r\nx = f'{sorted([])}'\r\n");
    let result = course.result("sum", "sum.py", format!("import helper\n{SUM_PY}"));
    assert_says(&result, "CE", "helper.py:2: error: `sorted` is not allowed");
    assert_says(&course.result("sum", "sum.sh", "#!/bin/sh\n"), "CE", "no ready-made program");

    // A program that needs its data is given all its files, of which it uses only some.
    course.write("data/sum.py", format!("open('words.txt')\n{SUM_PY}")).write("data/words.txt", "");
    course.write("data/test_it.py", "sorted([])");
    assert_verdict(&run(&course, "data"), "AC");

    let course = with_driver("forbid = ['printf']\n[build]\ncommand = 'make'");
    course.write("work/add.c", ADD_C).write("work/main.c", MAIN_C);
    assert_verdict(&run(&course, "work"), "AC");
    course.write("work/add.c", format!("{ADD_C}int printf(const char *, ...);\n"));
    assert_says(&run(&course, "work"), "CE", "add.c:3: error: `printf`");
}

#[test]
fn a_problems_language_goes_over_the_courses_and_holds_for_it_alone() {
    let course = Course::sum("[language.c]\nflags = ['-Wall', '-Werror']");
    course.write("judge.toml", "[language.c]\ntime_factor = 3");
    course.write("problems/lax/problem.toml", "").case("lax", "1", "1 2\n", "3\n");
    let careless = format!("static int unused;\n{SUM_C}");
    assert_says(&course.result("sum", "a.c", &careless), "CE", "unused");
    assert_verdict(&course.result("lax", "a.c", &careless), "AC");
    assert_eq!(course.result("sum", "a.c", SUM_C)["limits"]["time_factor"], 3.0);
    course.write("problems/sum/problem.toml", "[language.c]\nflags = ['--no-such-flag']");
    assert_says(&course.result("sum", "a.c", SUM_C), "JE", "not even a trivial C program");

    let spec = "[language.awk]\nextensions = ['awk']\nrun = ['awk', '-f', '{main}']";
    course
        .write("problems/sum/problem.toml", spec)
        .write("submissions/ada/sum.awk", "{ print $1 + $2 }");
    assert_eq!(verdicts(&grade(&course)), "ada MISSING, ada AC");
}

#[test]
fn nothing_stale_stands_in_for_the_sources() {
    let course = Course::sum("[build]\ncommand = 'make'");
    for (name, text) in [("main.c", MAIN_C), ("add.h", ADD_H), ("add.c", ADD_C)] {
        course.write(format!("work/hw/{name}"), text);
    }
    course.write("work/hw/Makefile", MAKEFILE.replace('\n', "\r\n"));
    assert_verdict(&run(&course, "work"), "AC");
    course.write("work/hw/Makefile", MAKEFILE);
    Output::of(Command::new("make").current_dir(course.path("work/hw"))).exits(0);
    course.write("work/hw/add.c", WRONG_C);
    assert_verdict(&run(&course, "work"), "WA");
    std::fs::remove_file(course.path("work/hw/add.c")).unwrap();
    assert_says(&run(&course, "work"), "CE", "No rule to make target");
    course
        .write("work/hw/Makefile", "sum:\n")
        .write("work/hw/sum", format!("#!/usr/bin/env python3\n{SUM_PY}"));
    assert_says(&run(&course, "work"), "CE", "made no sum");
}

#[test]
fn a_failed_build_is_the_students_unless_a_tool_is_absent_or_the_reference_fails_too() {
    let course = with_driver("submit = ['*.c']\n[build]\ncommand = 'make'");
    course.write("problems/sum/solutions/reference/add.c", ADD_C);
    course.write("work/$(touch hit); a.c", "").write("work/add.c", "long add(");
    assert_says(&run(&course, "work"), "CE", "add.c:1");
    course.write("work/add.c", ADD_C);
    assert_verdict(&run(&course, "work"), "AC");
    course.write("problems/sum/include/default/Makefile", "sum:\n\tgcc-1 main.c\n");
    assert_says(&run(&course, "work"), "JE", "needs `gcc-1`, which is not installed");
    course.write("problems/sum/include/default/Makefile", "sum:\n\tgcc absent.c\n");
    assert_says(&run(&course, "work"), "JE", "does not compile here either");
}

#[test]
fn a_lone_source_gets_the_name_that_the_build_has_for_it() {
    let course = with_driver("[build]\ncommand = 'make'");
    course.write("problems/sum/solutions/reference.c", ADD_C).write("work/mine.c", ADD_C);
    course.judge(&["verify"]).exits(0);
    assert_verdict(&run(&course, "work/mine.c"), "AC");
    assert_says(&run(&course, "work"), "JE", "`mine.c` as `add.c` would earn 100");
    let course = Course::sum("[build]\ncommand = 'make sum'");
    course.write("problems/sum/solutions/reference.c", SUM_C).judge(&["verify"]).exits(0);
}

#[test]
fn a_build_has_its_scripts_folders_and_data() {
    let course = Course::sum("[build]\ncommand = './go.sh'\nrun = 'cat header - | bin/sum'");
    course.write("problems/sum/include/default/go.sh", "#!/bin/sh\r\nmake && : >header\r\n");
    course.write("work/Makefile", "bin/sum:\n\t/usr/bin/gcc -o bin/sum src/sum.c\n");
    course.write("work/src/sum.c", SUM_C);
    assert_verdict(&run(&course, "work"), "AC");
}

#[test]
fn a_crash_has_its_line_whatever_the_makefile_says() {
    let course = with_driver("submit = ['add.c']\n[build]\ncommand = 'make'");
    let makefile = "sum:\n\t/usr/bin/gcc -O2 -s -Wall -Werror -o sum main.c add.c\n";
    course.write("problems/sum/include/default/Makefile", makefile);
    assert_says(&course.result("sum", "add.c", CRASH_C), "RE", "At line 4 of add.c");
}

#[test]
#[ignore = "slow"]
fn cmake_builds_a_project_beside_its_old_build() {
    if !have("cmake") {
        return;
    }
    let course = Course::sum(
        "[build]\ncommand = 'cmake -B build && cmake --build build'\nrun = 'build/sum'",
    );
    let lists = "cmake_minimum_required(VERSION 3.13)\nproject(sum C)\n\
        add_library(add SHARED src/add.c)\nadd_executable(sum src/main.c)\ntarget_link_libraries(sum add)\n";
    course
        .write("work/CMakeLists.txt", lists)
        .write("work/src/main.c", MAIN_C)
        .write("work/src/add.h", ADD_H);
    course.write("work/build/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=/Users/ada/sum\n");
    course.write("work/build/Makefile", "junk").write("work/src/add.c", ADD_C);
    assert_verdict(&run(&course, "work"), "AC");
    course.write("work/src/add.c", CRASH_C);
    assert_says(&run(&course, "work"), "RE", "At line 4 of src/add.c");
    course.write("work/src/add.c", "long add(");
    assert_says(&run(&course, "work"), "CE", "\"src/add.c:1");
}

type Files<'a> = &'a [(&'a str, &'a str)];

/// Grades a class in which each student has a correct project, but for the files in their row.
#[track_caller]
fn assert_class(course: &Course, class: &[(&str, &str, Files<'_>)]) -> Vec<Value> {
    for (student, _, own) in class {
        let given = [("main.c", MAIN_C), ("add.h", ADD_H), ("add.c", ADD_C)];
        for (name, text) in given.iter().chain(*own) {
            course.write(format!("submissions/{student}/{name}"), text);
        }
    }
    let results = grade(course);
    let expected = Vec::from_iter(class.iter().map(|it| format!("{} {}", it.0, it.1)));
    let messages = Vec::from_iter(results.iter().map(|it| &it["message"]));
    assert_eq!(verdicts(&results), expected.join(", "), "{messages:#?}");
    results
}

const MATH_C: &str =
    "#include <math.h>\nlong add(long a, long b) { volatile double z = 0; return a + b + sin(z); }";
const QSORT_C: &str = "#include <stdlib.h>\nint main(void) { qsort(0, 0, 0, 0); }\n";

#[test]
#[ignore = "slow"]
fn a_makefile_from_another_machine_builds_and_a_broken_program_does_not() {
    let course = Course::sum("[build]\ncommand = 'make'");
    let make = |text| [("Makefile", text)];
    let windows = MAIN_C.replace("add.h", ".\\Add.H").replace("stdio", "Stdio");
    let for_windows = "sum:\n\t@if not exist tmp mkdir tmp\n\tgcc -c add.c -o tmp/add.o\n\
        \tgcc -o sum main.c tmp/add.o -Wl,--stack,16777216\n";
    let clean = "all: clean sum\nclean:\n\trm sum\nsum:\n\tgcc -o sum main.c add.c\n";
    let results = assert_class(
        &course,
        &[
            ("a", "CE", &[("Makefile", clean), ("add.c", "long add(")]),
            ("b", "CE", &make("all:\n\tgcc main.c add.c\n")),
            ("c", "CE", &make("sum:\n\tgcc -o sum main.c plus.c\n")),
            ("d", "AC", &make(clean)),
            ("e", "AC", &[("Makefile", MAKEFILE), ("main.c", &windows)]),
            ("f", "AC", &[("Makefile.txt", MAKEFILE)]),
            ("g", "AC", &make("all:\n\tgcc -o Sum.exe main.c add.c\n")),
            ("h", "AC", &make("CC = gcc-1\nsum: Main.o ADD.o\n\t$(CC) -o $@ $^\n")),
            ("i", "AC", &make("all:\n\tdel sum.exe\n\tgcc.exe -o sum *.c\n\t.\\sum.exe\n")),
            ("j", "AC", &make("sum:\n\tgcc -std=c23 -Weverything -Werror -o sum *.c\n")),
            ("k", "AC", &[("Makefile", MAKEFILE), ("add.c", MATH_C)]),
            ("l", "AC", &make(for_windows)),
            ("m", "AC", &make("sum:\n\tgcc -o sum *.c -Wl,-stack_size -Wl,0x100000\n")),
        ],
    );
    assert_says(&results[0], "CE", "add.c:1");
    assert_says(&results[1], "CE", "It made a.out");
}

#[test]
fn a_makefiles_compiler_gets_the_languages_fallbacks_and_its_own_flags_win() {
    if !have("g++") {
        return;
    }
    let course = Course::sum("[build]\ncommand = 'make'");
    let [with_bool, crashing] = [ADD_C, CRASH_C].map(|it| format!("bool is_done;\n{it}"));
    let (any, c99) = ("sum:\n\tgcc -o sum *.c\n", "sum:\n\tgcc -std=c99 -o sum *.c\n");
    let results = assert_class(
        &course,
        &[
            ("a", "AC", &[("Makefile", any), ("add.c", &with_bool)]),
            ("b", "CE", &[("Makefile", c99), ("add.c", &with_bool)]),
            ("c", "RE", &[("Makefile", any), ("add.c", &crashing)]),
        ],
    );
    assert_says(&results[1], "CE", "add.c:1");
    assert!(!results[1]["message"].to_string().contains("-fpermissive"));
    assert_eq!(results[2]["cases"][0]["detail"]["source"]["line"], 5);
    course.write("work/Makefile", "sum:\n\tg++ -o sum sum.cpp\n");
    course.write("work/sum.cpp", format!("int zero = sqrt(0);\n{}", crate::support::SUM_C));
    assert_verdict(&run(&course, "work"), "AC");
}

#[test]
fn the_problems_makefile_decides_and_finds_files_in_any_letter_case() {
    let course = with_driver("[build]\ncommand = 'make'");
    course.write("work/Add.c", ADD_C).write("work/makefile", "sum:\n\tfalse\n");
    assert_verdict(&run(&course, "work"), "AC");
    course.write("work/Add.c", format!("{ADD_C}#warning its -Werror holds\n"));
    assert_says(&run(&course, "work"), "CE", "Add.c:3");
}

#[test]
#[ignore = "slow"]
fn a_project_for_another_cmake_builds_or_gets_no_score() {
    if !have("cmake") {
        return;
    }
    let build = "[build]\ncommand = 'cmake -B build && cmake --build build'\nrun = 'build/sum'";
    let lists = "cmake_minimum_required(VERSION 99.1)\nset(CMAKE_C_COMPILER /opt/none/gcc)\n\
        project(sum C)\nadd_executable(sum Main.c add.c)\n";
    let results = assert_class(
        &Course::sum(build),
        &[
            ("a", "CE", &[("CMakeLists.txt", lists), ("add.c", "long add(")]),
            ("b", "AC", &[("CmakeLists.txt", lists), ("add.c", MATH_C)]),
            ("c", "JE", &[("CMakeLists.txt", &format!("{lists}from_the_future()\n"))]),
        ],
    );
    assert_says(&results[0], "CE", "add.c:1");
}

#[test]
#[ignore = "slow"]
fn only_the_sources_that_a_program_is_built_from_can_have_a_forbidden_name() {
    let course = Course::sum("forbid = ['qsort']\n[build]\ncommand = 'make'");
    let both = format!("all: sum check\n{MAKEFILE}");
    let sorting =
        |source| format!("{source}#include <stdlib.h>\nvoid f(void) {{ qsort(0, 0, 0, 0); }}");
    let results = assert_class(
        &course,
        &[
            (
                "a",
                "CE",
                &[("Makefile", MAKEFILE), ("add.c", &sorting(ADD_C)), ("check.c", QSORT_C)],
            ),
            ("b", "CE", &[("Makefile", MAKEFILE), ("main.c", &sorting(MAIN_C))]),
            ("c", "AC", &[("Makefile", MAKEFILE), ("scratch/check.c", QSORT_C)]),
            ("d", "AC", &[("Makefile", &both), ("check.c", QSORT_C)]),
        ],
    );
    assert_says(&results[0], "CE", "add.c:4: error: `qsort`");
    assert!(!results[0]["message"].to_string().contains("check.c"));
    assert_says(&results[1], "CE", "main.c:5: error: `qsort`");

    let course =
        Course::sum("forbid = ['sorted']\n[build]\ncommand = 'true'\nrun = 'python3 go.py'");
    course.write("work/go.py", SUM_PY).write("work/trial.py", "sorted([])");
    assert_verdict(&run(&course, "work"), "AC");
    course.write("work/go.py", format!("import trial\n{SUM_PY}"));
    assert_says(&run(&course, "work"), "CE", "trial.py:1");
}

#[test]
fn a_need_is_checked_first_shown_by_doctor_and_then_within_reach() {
    let course = Course::sum("[needs]\nprograms = ['add-up']");
    course.write("judge.toml", "[needs]\npython = ['json', 'no-such-library']");
    course.write("sum.py", "import os\nos.execvp('add-up', ['add-up'])\n");
    let output = course.judge(&["run", "sum", "sum.py"]).exits(2).never_says("json");
    output.says("apt-get install -y add-up").says("python3 -m pip install no-such-library");
    course
        .judge(&["doctor", "--needs"])
        .exits(0)
        .says("apt-get install -y add-up")
        .never_says("json");

    let tools = Course::empty();
    tools.write("bin/real", "#!/bin/sh\nexec awk '{ print $1 + $2 }'\n");
    for name in ["", "bin", "bin/real"] {
        std::fs::set_permissions(tools.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    std::os::unix::fs::symlink("real", tools.path("bin/add-up")).unwrap();
    let path = format!("{}:{}", tools.path("bin").display(), std::env::var("PATH").unwrap());
    course.write("judge.toml", "[needs]\npython = ['json']");
    Output::of(course.command().env("PATH", path).args(["run", "sum", "sum.py"])).exits(0);
}

#[test]
#[ignore = "slow"]
fn jars_are_on_the_class_path_and_an_autograder_gets_all_needs() {
    if !have("javac") {
        return;
    }
    let spec = "submit = ['Sum.java']\n[needs]\njars = ['lib/*.jar']";
    let course = Course::sum(spec);
    course.write(
        "Adder.java",
        "public class Adder { public static long add(long a, long b) { return a + b; } }",
    );
    Output::of(Command::new("javac").arg(course.path("Adder.java"))).exits(0);
    let class = std::fs::read(course.path("Adder.class")).unwrap();
    course.write("problems/sum/lib/adder.jar", zip(&[("Adder.class", &class)]));
    let source = "public class Sum { public static void main(String[] a) { var in = new java.util.Scanner(System.in);
        while (in.hasNext()) System.out.println(Adder.add(in.nextLong(), in.nextLong())); } }";
    assert_verdict(&course.result("sum", "work/Sum.java", source), "AC");
    let build = "\n[build]\ncommand = 'javac *.java'\nrun = 'java Sum'";
    course.write("problems/sum/problem.toml", format!("{spec}{build}"));
    assert_verdict(&run(&course, "work"), "AC");

    course.write("judge.toml", "[needs]\nprograms = ['ninja']\npython = ['yaml']");
    course.judge(&["export", "gradescope", "--out", "out.zip"]).exits(0);
    let mut zip =
        zip::ZipArchive::new(std::fs::File::open(course.path("out.zip")).unwrap()).unwrap();
    assert!(zip.by_name("problems/sum/lib/adder.jar").is_ok());
    let setup = std::io::read_to_string(zip.by_name("setup.sh").unwrap()).unwrap();
    assert!(
        setup.contains("want ninja ninja-build\n")
            && setup.contains("want_python python3 PyYAML\n")
    );
    assert!(!setup.contains("golang"), "{setup}");
}

#[test]
fn each_slip_in_these_keys_has_its_remedy() {
    for (spec, words) in [
        ("submit = []", "no file is to be handed in"),
        ("submit = ['../a.c']", "not a name within a submission"),
        ("submit = ['[.c']", "not a glob"),
        ("submit = ['main.c']", "would replace the student's"),
        ("submit = ['notes.txt']", "none of these is a source"),
        ("forbid = ['sort()']", "this is not a name"),
        ("[limits]\nforbid = ['sort']", "at the top of problem.toml"),
        ("[build]\nrun = 1", "this is no command"),
        ("[build]\ncommand = ' '", "this is no command"),
        ("[needs]\nprograms = ['a; b']", "not a plain name"),
        ("[needs]\npython = ['numpy>=2']", "not a plain name"),
        ("[needs]\njars = ['*.jar']", "no file has this name"),
        ("[language.pyton]\nflags = []", "did you mean the built-in `python`?"),
    ] {
        with_driver(spec).judge(&["list"]).exits(2).says(words).says("^");
    }
}

#[test]
#[ignore = "slow"]
fn a_forbidden_header_is_not_added_for_a_program_that_lacks_it() {
    for (header, call) in [("math.h", "sqrt(4.0)"), ("algorithm", "std::sort(&n, &n)")] {
        let source = format!("void f(int n) {{ {call}; }}\n{SUM_C}");
        for (name, verdict) in [("search.h", "AC"), (header, "CE")] {
            let course = Course::sum(&format!("forbid = ['{name}']"));
            assert_verdict(&course.result("sum", "sum.cpp", &source), verdict);
        }
    }
}
