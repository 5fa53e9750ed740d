//! A program that only its own Makefile, `CMakeLists.txt` or Cargo manifest can build.

use super::{WRONG_C, assert_graded};
use crate::support::{Course, SUM_C, have};

fn needs_flag() -> String {
    format!("#ifndef K\n#error\n#endif\n{SUM_C}")
}

#[test]
fn a_makefile_whose_first_goal_builds_only_a_test_builds_the_program_too() {
    if !have("make") {
        return;
    }
    let (source, test) = (("sum.c", &*needs_flag()), ("test.c", WRONG_C));
    let test_first = "check:\n\tcc test.c -o check\nsum:\n\tcc -DK sum.c -o sum";
    let debug_last = "all:\n\tcc -DK sum.c -o sum\ndebug:\n\tcc -DK -Dprintf=scanf sum.c -o sum";
    let made = "AC 100: judged `sum.c`, built by `Makefile`";
    assert_graded(
        &Course::sum(""),
        &[
            (&[source, test, ("Makefile", test_first)], made),
            (&[source, test, ("Makefile", debug_last)], made),
            (&[source, test, ("Makefile", "check:\n\tcc test.c -o sum")], "CE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn cmake_builds_a_program_that_does_not_build_otherwise() {
    if !have("cmake") || !have("make") {
        return;
    }
    let lists = "cmake_minimum_required(VERSION 99.1)\r\nproject(hw C)\r\n\
        add_executable(hw src/sum.c)\r\ntarget_compile_definitions(hw PRIVATE K)\r\n";
    let lists = ("CMakeLists.txt", lists);
    let stale = ("CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=/home/ada/hw");
    let course = Course::sum("");
    assert_graded(
        &course,
        &[
            (
                &[("src/sum.c", &needs_flag()), lists, stale],
                "AC 100: judged `src/sum.c`, built by `CMakeLists.txt`",
            ),
            (&[("src/sum.c", "int main("), lists], "CE 0"),
            (&[("src/sum.c", WRONG_C), lists], "WA 0"),
        ],
    );
    let feedback = course.read("results/feedback/s1.txt");
    assert!(feedback.contains("int main(") && !feedback.contains("By CMake"), "{feedback}");
}

#[test]
fn a_cargo_library_keeps_its_edition_under_a_driver() {
    if !have("cargo") {
        return;
    }
    let course = Course::sum("");
    let driver = "mod solution;\nfn main() { for line in std::io::stdin().lines() { println!(\"{}\", solution::sum(&line.unwrap())); } }";
    course.write("problems/sum/include/rust/driver.rs", driver);
    let library = "pub fn sum(line: &str) -> i64 { let async = line.split(' '); async.map(|it| it.parse::<i64>().unwrap()).sum() }";
    let manifest = |edition| format!("[package]\nname = \"sum\"\nedition = \"{edition}\"");
    assert_graded(
        &course,
        &[
            (
                &[("Cargo.toml", &manifest(2015)), ("src/lib.rs", library)],
                "AC 100: judged `src/lib.rs`, built by Cargo",
            ),
            (&[("Cargo.toml", &manifest(2021)), ("src/lib.rs", library)], "CE 0"),
        ],
    );
}
