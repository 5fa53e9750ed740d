//! Half-finished work: what is missing costs the tests that need it, and lets none pass.

use crate::support::have;
use crate::unit_tests::{result_of, stats, verdicts};

#[test]
#[ignore = "slow"]
fn rust_takes_no_missing_constant_for_a_variable_and_drops_unused_helpers() {
    let half = "pub fn low() -> u8 { 1 }\npub fn hihg() -> u8 { 2 }\n";
    let whole = format!(
        "{}pub const LIMIT: u8 = 1;\npub const TOP: u8 = 0;\n",
        half.replace("hihg", "high")
    );
    let tests = "use stats::*;\nmod common;\n\
        macro_rules! rows { ($($name:ident: $value:expr;)*) => { $(#[test] fn $name() { assert!($value > 0); })* } }\n\
        rows! {\n    first: low();\n    second: high();\n}\n\
        #[test]\nfn limit() { assert!(matches!(low(), LIMIT)); }\n\
        #[test]\nfn capped() { assert!(common::is_top(0)); }\n\
        #[test]\nfn helped() { assert_eq!(common::one(), 1); }\n";
    let common = "pub fn one() -> u8 { stats::low() }\npub fn two() -> u8 { stats::high() }\n\
        use stats::*;\npub fn is_top(n: u8) -> bool { matches!(n, TOP) }\n";
    let course = stats(
        "[tests]\nframework = 'cargo'\n",
        &[
            ("solutions/reference.rs", &whole),
            ("tests/t.rs", tests),
            ("tests/common/mod.rs", common),
        ],
    );
    let result = result_of(&course, &[("stats.rs", half)]);
    assert_eq!(
        verdicts(&result),
        ["t/first AC", "t/second CE", "t/limit CE", "t/capped CE", "t/helped AC"]
    );
    let summary = |index: usize| result["cases"][index]["summary"].as_str().unwrap();
    assert_eq!(summary(1), "your code lacks `pub fn high() -> u8`, but has `hihg`");
    assert!(summary(2).starts_with("your code lacks `pub const LIMIT: u8`"), "{}", summary(2));
}

#[test]
#[ignore = "slow"]
fn node_passes_no_test_on_what_is_undefined() {
    if !have("node") {
        return;
    }
    let whole = "exports.NONE = -1; exports.find = () => -1;\n\
        class Sum { constructor() {} add() { throw new TypeError('no number'); }\n}\nexports.Sum = Sum;";
    let tests = "const test = require('node:test'), assert = require('node:assert');\n\
        const { NONE, find, Sum } = require('./stats');\n\
        test('none', () => assert.strictEqual(find(), NONE));\n\
        test('text', () => assert.throws(() => new Sum().add('x'), TypeError));\n\
        test('fixed', () => assert.throws(() => new Sum().push(1), TypeError));\n";
    let course = stats(
        "[tests]\nframework = 'node'\n",
        &[("solutions/reference.js", whole), ("tests/t.test.js", tests)],
    );
    let of = |code| verdicts(&result_of(&course, &[("stats.js", code)]));
    assert_eq!(of(whole), ["t/none AC", "t/text AC", "t/fixed AC"]);
    assert_eq!(
        of("exports.find = () => {}; exports.Sum = class {};"),
        ["t/none CE", "t/text CE", "t/fixed AC"]
    );
}

#[test]
#[ignore = "slow"]
fn a_go_helper_may_have_a_name_of_the_students() {
    if !have("go") {
        return;
    }
    let right = "package stats\n\nfunc One() int { return 1 }\n";
    let tests = "package stats\n\nimport \"testing\"\n\nfunc most() int { return 1 }\n\n\
        var row = struct{ most int }{most: most()}\n\n\
        func TestOne(t *testing.T) {\n\tif One() != row.most {\n\t\tt.Fail()\n\t}\n}\n";
    let course = stats(
        "[tests]\nframework = 'go'\n",
        &[("solutions/reference.go", right), ("tests/a_test.go", tests)],
    );
    let own = format!("{right}\nfunc most() int {{ return 2 }}\n");
    assert_eq!(verdicts(&result_of(&course, &[("stats.go", &own)])), ["a_test/TestOne AC"]);
}

#[test]
#[ignore = "slow"]
fn a_sanitizer_finds_a_leak_and_lets_a_death_test_be() {
    if !crate::unit_gtest::have_gtest() {
        return;
    }
    let right =
        "#include <cstdlib>\ninline int one() { return 1; }\ninline void die() { abort(); }\n";
    let tests = "#include <gtest/gtest.h>\n#include \"stats.hpp\"\n\
        TEST(A, One) { EXPECT_EQ(one(), 1); }\nTEST(A, Dies) { EXPECT_DEATH(die(), \"\"); }\n";
    let spec = "[tests]\nframework = 'gtest'\n[[group]]\nname = 'basic'\npoints = 1\n\
        [[group]]\nname = 'memory'\npoints = 1\nrerun = 'basic'\nunder = 'sanitizer'\n";
    let course = stats(spec, &[("solutions/reference.hpp", right), ("tests/basic/t.cpp", tests)]);
    let leaks = right.replace("return 1;", "for (int i = 0; i < 9; i++) new int; return 1;");
    let found = verdicts(&result_of(&course, &[("stats.hpp", &leaks)]));
    let found = Vec::from_iter(found.iter().map(|it| it.rsplit('.').next().unwrap()));
    assert_eq!(found, ["One AC", "Dies AC", "One RE", "Dies AC"]);
}
