//! Outputs that deserve a hint, and outputs that only resemble those.

use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;
use crate::check::{Comparison, Mode};
use crate::explain::output_profile::OutputProfile;
use crate::results::HintKind::*;
use crate::results::{Claim, Hint};

const LINES: Comparison = Comparison::by(Mode::Lines, None);
const EXACT: Comparison = Comparison::by(Mode::Exact, None);
const NEAR: Comparison = Comparison::by(Mode::Tokens, Some(1e-6));
const NUMBERS: Comparison = Comparison::by(Mode::Numbers, None);
const CONTAINS: Comparison = Comparison::by(Mode::Contains, None);
const TEXT: &str = "[-01e.: \n\r答\u{a0}]{0,12}";
static PROFILE: LazyLock<OutputProfile> = LazyLock::new(OutputProfile::default);

fn texts<'a>(input: &'a str, expected: &'a str, output: &'a str) -> Texts<'a> {
    Texts {
        input,
        expected,
        output,
        bytes: output.as_bytes(),
        source: output,
        no_value: Some("None"),
        profile: &PROFILE,
        never_wraps: false,
        allows_prompts: false,
        comparison: None,
    }
}

fn hint(comparison: &Comparison, expected: &str, output: &str) -> Option<Hint> {
    let texts = Texts { comparison: Some(comparison), ..texts("1 2\n", expected, output) };
    let passes = |it: &Suspect| comparison.accepts_bytes(expected.as_bytes(), it.mended.as_bytes());
    let is_evidence = |it: &Suspect| !matches!(it.claim, Claim::Step { numbers: 0, .. });
    suspects(&texts).find(passes).filter(is_evidence).map(|it| it.hint)
}

#[test]
fn each_mistake_is_named_with_its_evidence() {
    const PROMPT: &str = "you also print `Enter n: `. Print only the answers.";
    let rows = [
        (LINES, "3\n", "Enter n: 3\n", Prompt, PROMPT),
        (LINES, "3\n", "Enter n:\n\n3\n", Prompt, "`Enter n:`"),
        (LINES, "3\n", "The answer is 3.\n", Prompt, "`The answer is `"),
        (LINES, "3\n", "1 + 2 = 3\n", Prompt, "`1 + 2 = `"),
        (LINES, "3\n4\n", "3 moves\n4 moves\n", Prompt, "` moves`"),
        (LINES, "3\n", "请输入：3\n", Prompt, "`请输入：`"),
        (NEAR, "2.5\n", "Mean: 2.5000001\n", Prompt, "`Mean: `"),
        (LINES, "3\n", "sum = 3\n3\n", DebugOutput, "`sum = 3` in line 1"),
        (LINES, "3\n", "1 2\n3\n", DebugOutput, "`1 2`"),
        (NEAR, "2.5\n", "n = 2\n2.5000001\n", DebugOutput, "`n = 2`"),
        (LINES, "1\n2\n", "1 2\n", Whitespace, "line 1 should end after `1`"),
        (LINES, "1 2\n", "12\n", Whitespace, "you print `12`, expected `1 2`"),
        (LINES, "1\n2\n", "1\n\n2\n", Whitespace, "line 2 is empty"),
        (EXACT, "1\n", "1", Whitespace, "a line end is missing"),
        (EXACT, "1\n", "1 \n", Whitespace, "a space at its end"),
        (LINES, "YES\n", "Yes\n", LetterCase, "`Yes`, expected `YES`"),
        (LINES, "a\nb\nc\n", "c\nb\na\n", Order, "reversed"),
        (LINES, "1\n2\n3\n", "1\n", Truncated, "after 1 line of 3: `2` should"),
        (LINES, "10\n2345\n", "10\n23", Truncated, "in the middle of line 2"),
        (NEAR, "0.3333333\n", "0.33\n", Precision, "too few digits"),
        (NEAR, "1234567.5\n", "1.23457e+06\n", Precision, "too few digits"),
        (LINES, "0.33\n", "0.333333\n", Precision, "too many digits"),
        (NEAR, "2.5\n", "2\n", Precision, "two integers"),
        (LINES, "123456789.00\n", "123456792.00\n", Precision, "`double`"),
        (LINES, "1\n4000000000\n", "1\n-294967296\n", Overflow, "32 bits"),
        (LINES, "51090942171709440000\n", "-4249290049419214848\n", Overflow, "64 bits"),
        (LINES, "-2\n", "4294967294\n", Overflow, "signed"),
        (LINES, "at (5,7).\n", "at (4,6).\n", OffByOne, "`4`, expected `5`"),
        (LINES, "3.50\n", "3.00\n", Precision, "lacks its fraction"),
        (LINES, "00:01:00\n", "0:1:0\n", Precision, "too few leading zeros"),
        (LINES, "0.00\n", "-0.00\n", Precision, "negative zero"),
        (EXACT, "0.33\n", "0.333333", Precision, "Then check your spacing"),
        (EXACT, "a\tb\n", "a\tb\t\n", Whitespace, "a tab at its end"),
        (LINES, "a\tb\n", "a b\n", Whitespace, "expected `a→b` (`→` is a tab)"),
        (LINES, "ab\n", "ab\0\n", Whitespace, "`␀`, a NUL character"),
        (LINES, "ok\n", "\x1b[32mok\x1b[0m\n", Whitespace, "colour"),
        (EXACT, "YES\n", "yes", LetterCase, "and the spacing"),
        (LINES, "Take 3 boxes.\n", "Take 3 boxes\n", Wording, "expected `Take 3 boxes.`"),
        (LINES, "3 is odd\n", "3 is odd.\n", Wording, "you print `3 is odd.`"),
        (LINES, "Acute Triangle\n", "Acute Traingle\n", Wording, "`Acute Traingle`"),
        (EXACT, "min: 5, max: 7\n", "Min = 5 Max = 7", Wording, "numbers are right"),
        (LINES, "All on one line\n", "All on the one line\n", Wording, "`All on the one line`"),
        (
            EXACT,
            "  1\n",
            "n?  1 \n",
            Prompt,
            "`n?`. Print only the answers. Then check your spacing",
        ),
        (EXACT, "1\n", "n? 1", Prompt, "Then check your spacing"),
        (LINES, "TOTAL: 6\n", "TOTAL 6\n", Wording, "`TOTAL: 6`"),
        (LINES, "$6.00\n", "6.00\n", Wording, "`$6.00`"),
        (LINES, "x = 6\n", "x: 6\n", Wording, "`x = 6`"),
        (LINES, "01:05\n", "01:05\n:", Prompt, "`:`"),
        (LINES, "3 4 6\n", "Numbers:\n346\n", Prompt, "and your spacing differs"),
        (LINES, "YES\n", "11YES\n", Prompt, "`11`"),
        (LINES, "8\n", "8\nNone\n", NoReturn, "instead of returning"),
        (LINES, "Sum 8\n", "Sum None\n", NoReturn, "gives `None`"),
        (LINES, "a 5\n7\n9\n", "a 4\n7\n8\n", OffByOne, "1 too small: in line 1"),
    ];
    for (comparison, expected, output, kind, evidence) in rows {
        let hint = hint(&comparison, expected, output).expect(output);
        assert!(hint.kind == kind && hint.text.contains(evidence), "{output:?}: {hint:?}");
    }
}

#[test]
fn a_wrong_answer_that_resembles_a_slip_gets_no_hint() {
    let rows = [
        ("1\n3\n", "91\n3\ngarbage\n"),
        ("3\n", "-3\n"),
        ("3\n", "Answer: 13\n"),
        ("3\n", "Answer: 3.5\n"),
        ("1\n", "Case 1: 5\n"),
        ("prime\n", "not prime\n"),
        ("possible\n", "impossible\n"),
        ("3\n", "7\n3\n"),
        ("Al gets 3\n", "Al gets 3\nAl gets 3\n"),
        ("12 3\n", "1 23\n"),
        ("1111\n1  1\n1  1\n1  1\n1111\n", "11111\n1   1\n1   1\n11111\n"),
        ("11111\n1   1\n1   1\n11111\n", "1111\n1  1\n1  1\n1  1\n1111\n"),
        ("12\n", "1"),
        ("0 1 1\n1\n", "0\n"),
        ("5\n7\n", "4\n8\n"),
        ("-1\n", "0\n"),
        ("1\n0\n1\n", "1\n1\n1\n"),
        ("010110\n", "010111\n"),
        ("2\n", "2.4\n"),
        ("0.333\n", "0.35\n"),
        ("EVEN\nODD\n", "ODD\nEVEN\n"),
        ("815915283247897734345611269596115894272000000000\n", "0\n"),
        ("", "Enter n: "),
        ("2\n", "1\n"),
        ("3\n", "Enter 3 numbers:\nMax is 7\n"),
        ("a B grade\n", "a C grade\n"),
        ("5 is possible\n", "5 is impossible\n"),
        ("Not Leap Year\n", "Leap Year\n"),
        ("Sum is !\n", "Sum is ?\n"),
        ("x + y\n", "x - y\n"),
        ("..:\n", ".::\n"),
        ("Take 3 boxes.\n", "Take 8 boxes\n"),
        ("3.50\n", "2.00\n"),
        (".Q.\n", "Q..\n"),
        (".XO\n", "XO.\n"),
        ("3 != 4\n", "3 = 4\n"),
        ("((aa + bb) * cc)\n", "(aa + bb * cc)\n"),
        ("1. [x] milk\n", "1. [ ] milk\n"),
        ("*\n**\n", "\n*\n"),
        ("Row one: .Q.. ok\n", "Row one: ..Q. ok\n"),
        ("Board\n..Q\n...\nend\n", "Board\n..Q\nend\n"),
        ("Monday === 3\n", "Monday == 3\n"),
        ("So 3 <= 4\n", "So 3 < 4\n"),
        ("Vowels: a e\n", "Vowels: e\n"),
        ("abc\n", "0 4 abc\x7F\n"),
        ("abc\n", "abc\u{FFFD}[y\x7F\n"),
    ];
    for (expected, output) in rows {
        assert_eq!(hint(&LINES, expected, output), None, "{output:?} for {expected:?}");
    }
}

#[test]
fn a_grid_of_another_shape_is_not_a_matter_of_spacing() {
    let kind = |output| hint(&LINES, "* * *\n* * *\n", output).map(|it| it.kind);
    assert_eq!([kind("* *\n* *\n* *\n"), kind("* * * * * *\n")], [None, Some(Whitespace)]);
}

#[test]
fn a_hint_blames_only_what_the_comparison_counts() {
    let is = || Comparison { extract: r"is (\S+)".to_owned().try_into().ok(), ..LINES };
    let no_blanks = Comparison { ignore_blank_lines: true, ..LINES };
    let rows = [
        (NUMBERS, "5\n", "n?\nThe sum is 4.\n", Some("in line 2 you print `4`, expected `5`")),
        (NUMBERS, "0.333\n", "mean=0.33\n", Some("too few digits")),
        (NUMBERS, "5\n", "Welcome\nEnter 2 numbers:\n5\n", Some("`Enter 2 numbers:`")),
        (NUMBERS, "a b\n1 2\n", "a  b\n\n12\n", Some("in line 3 you print `12`")),
        (NUMBERS, "Sum 5\n", "sum 8\n", None),
        (NUMBERS, "5\n", "Enter 2 values: It is 5\n", Some("the `2` in `Enter 2 values:`")),
        (NUMBERS, "5\n", "Enter 2 values: It is 8\n", None),
        (is(), "It is odd\n", "it is Odd\n", Some("you print `Odd`, expected `odd`")),
        (is(), "It is 5\n", "1 it is 4\n", Some("1 too small")),
        (is(), "n? It is odd\n", "n?\n", Some("without printing an answer")),
        (is(), "Helo, it is odd\n", "Hello, it is odd.\n", Some("you print `Hello, it is odd.`")),
        (CONTAINS, "a b\n", "n?\nab\n", None),
        (CONTAINS, "Yes\n", "yes\n", Some("capital")),
        (no_blanks, "1\n2 3\n", "1\n\n2  3\n", Some("in line 3 you print `2··3`")),
    ];
    for (comparison, expected, output, evidence) in rows {
        match (hint(&comparison, expected, output), evidence) {
            (Some(hint), Some(evidence)) => assert!(hint.text.contains(evidence), "{hint:?}"),
            (hint, evidence) => {
                assert!(hint.is_none() && evidence.is_none(), "{output:?}: {hint:?}")
            }
        }
    }
}

#[test]
fn where_prompts_are_allowed_the_hint_says_how_to_ask() {
    let texts = Texts {
        comparison: Some(&LINES),
        allows_prompts: true,
        ..texts("1\n", "3\n", "Enter n: 3\n")
    };
    assert!(suspects(&texts).any(|it| it.hint.text.ends_with("just before you read.")));
}

proptest! {
    #[test]
    fn no_text_makes_a_diagnosis_panic(expected in TEXT, output in TEXT) {
        prop_assume!(!output.trim().is_empty());
        for comparison in [Some(LINES), Some(EXACT), Some(NEAR), Some(NUMBERS), Some(CONTAINS), None] {
            let texts = Texts { comparison: comparison.as_ref(), ..texts("1\n", &expected, &output) };
            prop_assert!(suspects(&texts).all(|it| it.mended != *output));
        }
    }
}

#[test]
fn a_zero_is_no_overflow_in_a_language_that_never_wraps() {
    let texts = Texts { comparison: Some(&LINES), ..texts("", "1099511627776\n", "0\n") };
    assert!(numbers::overflow(&texts).is_some());
    assert!(numbers::overflow(&Texts { never_wraps: true, ..texts }).is_none());
}

#[test]
fn other_cases_tell_fixed_text_from_an_answer() {
    let mut profile = OutputProfile::default();
    for expected in ["The sum is 3\nLeap Year\n", "The sum is 9\nNot Leap Year\n", "The sum is 4\n"]
    {
        profile.add_case("", expected, None);
    }
    let kind = |expected: &str, output: &str| {
        let texts =
            Texts { comparison: Some(&LINES), profile: &profile, ..texts("", expected, output) };
        let passes = |it: &Suspect| LINES.accepts_bytes(expected.as_bytes(), it.mended.as_bytes());
        suspects(&texts).find(passes).map(|it| it.hint.kind)
    };
    assert_eq!(kind("The sum is 4\n", "4\n"), Some(Wording));
    assert_eq!(kind("The sum is 4\n", "Total 4\n"), Some(Wording));
    assert_eq!(kind("The sum is 4\n", "The sum is not 4\n"), None);
    assert_eq!(kind("Leap Year\n", "Not Leap YearLeap Year\n"), None);
    assert_eq!(kind("Leap Year\n", "Leap Year\nNot Leap Year\n"), None);
}

#[test]
fn a_word_that_comes_from_the_input_or_not_from_the_code_is_no_fixed_text() {
    let lines =
        |texts: Texts<'_>| wording::suspect(&Texts { comparison: Some(&LINES), ..texts }).is_some();
    assert!(lines(texts("", "hello world\n", "helo world\n")));
    assert!(lines(Texts { source: "puts(\"NO\")", ..texts("", "NO.\n", "NO\n") }));
    assert!(lines(texts("", "YES.\n", "YES\n")) && !lines(texts("", "XO.\n", "XO\n")));
    assert!(!lines(texts("hello\n", "hello world\n", "helo world\n")));
    assert!(!lines(Texts { source: "", ..texts("", "hello world\n", "helo world\n") }));
}
