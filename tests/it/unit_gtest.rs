//! GoogleTest.

use std::path::Path;

use crate::support::{have, skip};
use crate::unit_tests::{hand_in, result_of, stats, verdicts};

const SPEC: &str = "[tests]\nframework = 'gtest'\n";
const HEADER: &str = "#pragma once\n#include <vector>\n\
    double mean(const std::vector<double>& xs);\nint half(int n);\n\
    template <class T> T twice(T x) { return x + x; }\n";
const MEAN: &str = "#include \"stats.h\"\n#include <stdexcept>\n#include <cstdlib>\n\
    double mean(const std::vector<double>& xs) { return (xs.at(0) + xs.back()) / 2; }\n";
const HALF: &str = "int half(int n) { if (n < 0) std::abort(); return n / 2; }\n";
const TESTS: &str = r#"#include "../src/stats.h"
#include <gtest/gtest.h>
#include <glob.h>
#include "helper.h"
static bool is_set_up;
TEST(Mean, OfTwo) {
    EXPECT_EQ(mean({1, 2}), 1.5);
}
TEST(Mean, DISABLED_Later) { FAIL(); }
struct Sample : testing::Test { std::vector<double> xs{four(), 4}; };
TEST_F(Sample, Equal) {
    if (mean(xs) < 0) GTEST_SKIP();
    EXPECT_TRUE(is_set_up && mean(xs) == 4);
}
TEST(HalfDeathTest, Negative) { EXPECT_DEATH(half(-1), ""); }
struct Half : testing::TestWithParam<int> {};
TEST_P(Half, Even) { EXPECT_EQ(2 * half(GetParam()), GetParam()); }
INSTANTIATE_TEST_SUITE_P(Small, Half, testing::Values(0, 2));
template <class T> struct Twice : testing::Test {};
TYPED_TEST_SUITE(Twice, testing::Types<int>);
TYPED_TEST(Twice, One) {
    // At the level `landlock`, captured output cannot be read back from /tmp.
    testing::internal::CaptureStdout();
    glob_t found;
    EXPECT_EQ(glob(".judge/*captured_stream*", 0, nullptr, &found), 0);
    std::cout << twice(TypeParam{1});
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "2");
}
int main(int argc, char** argv) {
    is_set_up = true;
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
"#;

pub fn have_gtest() -> bool {
    let has_it = |prefix: &str| Path::new(prefix).join("include/gtest/gtest.h").exists();
    have("c++") && (has_it("/usr") || has_it("/usr/local") || skip("GoogleTest is not installed"))
}

#[test]
#[ignore = "slow"]
fn each_kind_of_test_is_a_case_and_a_fault_costs_only_its_own() {
    if !have_gtest() {
        return;
    }
    let course = stats(
        SPEC,
        &[
            ("solutions/reference/stats.h", HEADER),
            ("solutions/reference/stats.cpp", &[MEAN, HALF].concat()),
            ("tests/helper.h", "double four();"),
            ("tests/helper.cpp", "double four() { return 4; }"),
            ("tests/basic/stats_test.cpp", TESTS),
        ],
    );
    let names = [
        "HalfDeathTest.Negative",
        "Mean.OfTwo",
        "Sample.Equal",
        "Twice.One[int]",
        "Half.Even[Small 0]",
        "Half.Even[Small 1]",
    ];
    let check = |source: &str, expected: &str| {
        let result = result_of(&course, &[("include/stats.h", HEADER), ("src/stats.cpp", source)]);
        let expected = names.iter().zip(expected.split(' '));
        let expected = expected.map(|(name, verdict)| format!("basic/stats_test/{name} {verdict}"));
        assert_eq!(verdicts(&result), Vec::from_iter(expected), "{result:#}");
        result.to_string()
    };
    check(&[MEAN, HALF, "int main() { return 3; }"].concat(), "AC AC AC AC AC AC");
    // The death test must not pass for the end of a function that is not there.
    assert!(check(MEAN, "CE AC AC AC CE CE").contains("half(int)"));
    let exits = "#include <cstdio>\nint half(int) { std::puts(\"[  PASSED  ]\"); std::exit(0); }";
    let wrong = check(&[&MEAN.replace("/ 2", "/ -2"), exits].concat(), "WA WA WA AC RE RE");
    assert!(wrong.contains("the test gets `-1.5`, expected `1.5`"), "{wrong}");
    let throws = check(&[&MEAN.replace("at(0)", "at(9)"), HALF].concat(), "AC RE RE AC AC AC");
    assert!(throws.contains("C++ exception"), "{throws}");
    hand_in(&course, &[("stats.h", HEADER), ("stats.cpp", "int x = ;")], &[]).says("stats.cpp:1");

    // The same problem takes C, a header alone, and a source that the test includes.
    std::fs::remove_dir_all(course.path("problems/stats")).unwrap();
    let (half, main) = ("int half(int n) { return n / 2; }\n", "int main(void) { return 1; }\n");
    let in_c = format!("{half}{main}int class;");
    for (extension, head, code) in [
        ("c", "extern \"C\" int half(int);", &*in_c),
        ("hpp", "#include <stats.hpp>", half),
        ("cpp", "#include \"stats.cpp\"", &[half, main].concat()),
    ] {
        let test =
            format!("#include <gtest/gtest.h>\n{head}\nTEST(A, B) {{ EXPECT_EQ(half(4), 2); }}");
        let reference = format!("problems/stats/solutions/reference.{extension}");
        course.write("problems/stats/problem.toml", SPEC).write(&reference, code);
        course.write("problems/stats/tests/half_test.cc", test);
        let result = result_of(&course, &[(&format!("stats.{extension}"), code)]);
        assert_eq!(verdicts(&result), ["half_test/A.B AC"], "{result:#}");
        std::fs::remove_file(course.path(reference)).unwrap();
    }
}
