//! What each comparison accepts, and how it explains a wrong output.

use std::borrow::Borrow;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::naive::{Chunked, naive};
use super::*;
use crate::diff::Line;

const EXACT: Comparison = Comparison::by(Mode::Exact, None);
const LINES: Comparison = Comparison::by(Mode::Lines, None);
const TOKENS: Comparison = Comparison::by(Mode::Tokens, None);
const NEAR: Comparison = Comparison::by(Mode::Tokens, Some(1e-6));

fn difference(
    comparison: impl Borrow<Comparison>,
    expected: impl AsRef<[u8]>,
    output: impl AsRef<[u8]>,
) -> Option<Difference> {
    let (mut expected, mut output) = (expected.as_ref(), output.as_ref());
    let length = output.len() as u64;
    let (difference, recording) = comparison.borrow().examine(&mut expected, &mut output).unwrap();
    assert_eq!(recording.bytes, length);
    difference
}

fn kattis(flags: &str) -> Result<Comparison, String> {
    Comparison::kattis(&flags.split_whitespace().collect::<Vec<_>>())
}

/// Asserts that in each pair, the second text is a right output where the first is expected.
#[track_caller]
fn accepts(comparison: impl Borrow<Comparison>, pairs: &[(&str, &str)]) {
    for (expected, output) in pairs {
        let found = difference(comparison.borrow(), expected, output);
        assert!(found.is_none(), "{output:.80?} for {expected:.80?}");
    }
}

#[track_caller]
fn rejects(comparison: impl Borrow<Comparison>, pairs: &[(&str, &str)]) {
    for (expected, output) in pairs {
        let found = difference(comparison.borrow(), expected, output);
        assert!(found.is_some(), "{output:.80?} for {expected:.80?}");
    }
}

#[test]
fn each_mode_forgives_its_own_spacing() {
    accepts(EXACT, &[("a\n", "a\n")]);
    rejects(EXACT, &[("a\n", "a"), ("a\n", "a\r\n")]);
    accepts(LINES, &[("a b\nc\n", "a b \t\r\nc"), ("a\n\n \n", "a"), ("", "\n\n")]);
    rejects(LINES, &[("a b\n", "a  b\n"), ("a\n", " a\n"), ("a\nb\n", "a\n\nb\n")]);
    rejects(LINES, &[("a\n", "a\u{a0}\n")]);
    rejects(LINES, &[("1\n3\n", "91\n3\ngarbage\n"), ("1\n3\n", "1\n3\ngarbage\n")]);
    accepts(TOKENS, &[("a b\nc\n", "\n a\x0Bb\x0Cc")]);
    rejects(TOKENS, &[("ab\n", "a b\n"), ("1 2\n", "1 2 3\n"), ("2\n", "2.0\n")]);
}

#[test]
fn case_is_ignored_in_every_script() {
    for mode in [EXACT, LINES, TOKENS] {
        let any_case = Comparison { ignore_case: true, ..mode.clone() };
        accepts(&any_case, &[("Yes ÉCOLE Привет ΟΔΟΣ\n", "yES école пРИВЕТ οδος\n")]);
        accepts(&any_case, &[("\u{212A}m\n", "kM\n")]);
        rejects(&any_case, &[("é\n", "e\n"), ("é\n", "è\n")]);
        rejects(mode, &[("Yes\n", "yes\n")]);
    }
}

#[test]
fn a_tolerance_covers_fractions_but_not_integers() {
    accepts(NEAR, &[("2.0", "2"), ("0.0", "0.0"), ("0.0", "-1e-7")]);
    accepts(NEAR, &[("0.5", "0.500001"), ("1e9", "1000000999")]);
    rejects(NEAR, &[("0.5", "0.5000011"), ("1e9", "1000001001")]);
    accepts(NEAR, &[("2", "2.000"), ("200", "+02e2"), ("0", "-0.0")]);
    rejects(NEAR, &[("1000000000", "1000000001"), ("2", "-2"), ("2", "2.0000001")]);
    rejects(NEAR, &[("9007199254740993", "9007199254740992")]);
    accepts(NEAR, &[("inf nan", "inf nan")]);
    rejects(NEAR, &[("1.5", "nan"), ("1", "nan"), ("inf", "0"), ("inf", "infinity")]);
    rejects(NEAR, &[("1e999", "2e999"), ("1.5", "1.5x"), ("1", "1e99999999999999999999999")]);
}

#[test]
fn numbers_of_any_length_are_compared_by_value() {
    let (digits, zeros) = ("123456789".repeat(40_000), "0".repeat(300_000));
    accepts(NEAR, &[(&digits, &format!("00{digits}.000"))]);
    rejects(NEAR, &[(&format!("{digits}1"), &format!("{digits}2"))]);
    accepts(NEAR, &[(&format!("1{zeros}"), "1e300000")]);
    rejects(NEAR, &[(&format!("1{zeros}"), &format!("1{zeros}0"))]);
    accepts(NEAR, &[("0.1234568 x", &format!("0.{digits} x"))]);
    rejects(NEAR, &[("1", &format!("1.{zeros}1"))]);
}

#[test]
fn the_kattis_validator_follows_its_own_rules() {
    let with = |flags| kattis(flags).unwrap();
    accepts(with(""), &[("Yes  1\n", "YES\n1")]);
    rejects(with(""), &[("é", "É"), ("1", "1.0")]);
    rejects(with("case_sensitive"), &[("Yes", "YES")]);
    let with_spaces = with("space_change_sensitive float_tolerance 0.1");
    accepts(&with_spaces, &[("a  1\n", "A  1.05\n")]);
    rejects(&with_spaces, &[("a 1\n", "a  1\n"), ("a\n", "a"), ("a", " a")]);
    for (flags, right, wrong) in [
        ("float_tolerance 1e-6", ("1000000000", "1000000001"), ("inf", "0")),
        ("float_absolute_tolerance 1", ("100", "101"), ("100", "102")),
        ("float_relative_tolerance 0.1", ("100", "109"), ("0", "0.01")),
    ] {
        accepts(with(flags), &[right]);
        rejects(with(flags), &[wrong]);
    }
    assert!(kattis("case_sensitiv").unwrap_err().contains("`case_sensitive`"));
    for bad in ["float_tolerance", "float_tolerance x", "float_tolerance -1"] {
        assert!(kattis(bad).unwrap_err().contains("needs a number"));
    }
}

#[test]
fn positions_count_lines_and_characters_of_the_output() {
    let (wide, spaces, many) = ("迷".repeat(200_000), " ".repeat(600_000), "7\n".repeat(400_000));
    for (comparison, expected, output, position) in [
        (LINES, "迷宫 é\n", "迷宫 è\n", (1, 4)),
        (LINES, "1\n2\n", "1", (2, 1)),
        (LINES, "1\n2\n", "1\n", (2, 1)),
        (LINES, "1", "1\n2\n", (2, 1)),
        (LINES, "1\n", "", (1, 1)),
        (TOKENS, "1 2 3\n", "1\n\n2\n 4\n", (4, 2)),
        (TOKENS, "1 2 3\n", "1 2\n", (1, 4)),
        (TOKENS, "1\n2\n", "1", (2, 1)),
        (LINES, &format!("{many}{wide}a"), &format!("{many}{wide}b"), (400_001, 200_001)),
        (NEAR, &format!("{wide}a"), &format!("{wide}b"), (1, 200_001)),
        (LINES, "a\nb\n", &format!("a\nb{spaces}c"), (2, 2)),
    ] {
        let Position { line, column } = difference(comparison, expected, output).unwrap().position;
        assert_eq!((line, column), position, "{output:.40?} for {expected:.40?}");
    }
}

/// The rows as `expected|output`, with `!` before a changed one and emphasis in brackets.
fn rows(
    comparison: impl Borrow<Comparison>,
    expected: &str,
    output: impl AsRef<[u8]>,
) -> Vec<String> {
    let show = |line: &Option<Line>| {
        let spans = line.iter().flat_map(|line| line.spans.iter());
        let spans = spans.map(|span| match span.emphasised {
            true => format!("[{}]", span.text),
            false => span.text.into_owned(),
        });
        if line.is_some() { spans.collect::<String>().replace("][", "") } else { "~".into() }
    };
    let rows = difference(comparison, expected, output).unwrap().diff.rows.into_iter();
    let mark = |changed| if changed { "!" } else { "" };
    rows.map(|row| format!("{}{}|{}", mark(row.changed), show(&row.expected), show(&row.output)))
        .collect()
}

#[test]
fn only_the_differing_characters_are_emphasised() {
    assert_eq!(rows(LINES, "a\nsum 1234\n", "a \nsum 1294\n"), ["a|a", "!sum 12[3]4|sum 12[9]4"]);
    assert_eq!(rows(LINES, "5\n", "Enter n: 5\n"), ["!5|[Enter n: ]5"]);
    assert_eq!(rows(LINES, "#..#.\n", "##.##\n"), ["!#[.].#[.]|#[#].#[#]"]);
    assert_eq!(rows(LINES, "a b\n", "a  b\n"), ["!a·b|a·[·]b"]);
}

#[test]
fn what_the_comparison_forgives_is_not_marked() {
    let shown = rows(NEAR, "1.0\n2.0 3 4.0\n5.0\n", "1\n2  9 4\n5.00000001\n\n");
    assert_eq!(shown, ["1.0|1", "!2.0 [3] 4.0|2  [9] 4", "5.0|5.00000001"]);
    let any_case = Comparison { ignore_case: true, ..LINES };
    assert_eq!(rows(&any_case, "ab cd\nÉ\n", "AB CE\né\n"), ["!ab c[d]|AB C[E]", "É|é"]);
    assert_eq!(rows(TOKENS, "1 2 3\n", "1\n2\n4\n"), ["!1 2 [3]|[4]"]);
}

#[test]
fn an_extra_line_shifts_the_rest_and_wrong_answers_do_not() {
    assert_eq!(rows(LINES, "1\n2\n", "debug\n1\n2\n"), ["!~|debug", "1|1", "2|2"]);
    assert_eq!(rows(LINES, "1\n2\n3\n", "1\n3\n"), ["1|1", "!2|~", "3|3"]);
    assert_eq!(rows(LINES, "1\n2\n3\n", "2\n3\n4\n"), ["![1]|[2]", "![2]|[3]", "![3]|[4]"]);
}

#[test]
fn invisible_differences_are_shown_and_named() {
    for (comparison, output, row, name) in [
        (LINES, &b"a\0b\n"[..], "!a[·]b|a[␀]b", "a NUL character"),
        (LINES, b"a\tb\n", "!a[·]b|a[→]b", "a tab"),
        (LINES, "a\u{a0}b\n".as_bytes(), "!a[·]b|a[⍽]b", "a no-break space"),
        (LINES, b"a b\xFF\n", "!a b|a b[<FF>]", "a byte that is not UTF-8"),
        (LINES, "\u{feff}a b\n".as_bytes(), "!a b|[<U+FEFF>]a b", "a byte order mark"),
        (EXACT, b"a b  \n", "!a·b|a·b[··]", "a space"),
        (EXACT, b"a b\r\n", "!a b|a b[␍]", "a carriage return"),
        (EXACT, b"a b", "!a b[␊]|a b", "a line end"),
    ] {
        let legend = difference(&comparison, "a b\n", output).unwrap().diff.legend;
        assert!(legend.iter().any(|entry| entry.name == name), "{name}: {legend:?}");
        assert_eq!(rows(comparison, "a b\n", output), [row]);
    }
}

#[test]
fn the_view_is_centred_on_the_first_difference() {
    let lines =
        |wrong| (1..=9000).map(|n| format!("{}\n", n * i32::from(n != wrong))).collect::<String>();
    let diff = difference(LINES, lines(0), lines(317)).unwrap().diff;
    let numbers: Vec<_> = diff.rows.iter().map(|row| row.output.as_ref().unwrap().number).collect();
    assert_eq!((numbers, diff.more), ((314..=320).collect(), true));

    let same = "x".repeat(5000);
    for comparison in [EXACT, LINES, TOKENS] {
        let found = difference(comparison, format!("{same}A{same}"), format!("{same}B{same}"));
        let line = found.unwrap().diff.rows[0].output.clone().unwrap();
        assert_eq!(line.fit(11).text(), "…xxxxxBxxx…");
    }
}

#[test]
fn summaries_say_what_was_printed_and_expected() {
    for (comparison, expected, output, summary) in [
        (LINES, "1\n4\n", "1\n2\n", "line 2: you print `2`, expected `4`"),
        (LINES, "1\n2\n", &("x\n".repeat(10) + "1\n2\n"), "line 1: you print `x`, expected `1`"),
        (LINES, "1\n", "", "you print nothing, expected `1`"),
        (TOKENS, "1\n2\n", "1", "your output ends after line 1, expected `2` next"),
        (LINES, "1\n", "1\n\nbye\n", "line 3: you print `bye`, expected nothing more"),
        (LINES, "1\n2\n", "1\n\n2\n", "line 2: you print an empty line, expected `2`"),
        (LINES, "a\n", "a\0\n", "line 1: you print `a␀`, expected `a` (␀ is a NUL character)"),
        (EXACT, "1\n", "1", "line 1: the final line end is missing"),
        (EXACT, "1\n", "1\n\n", "line 2: you print an empty line, expected nothing more"),
    ] {
        assert_eq!(difference(comparison, expected, output).unwrap().summary, summary);
    }
}

const NUMBERS: Comparison = Comparison::by(Mode::Numbers, None);
const CONTAINS: Comparison = Comparison::by(Mode::Contains, None);

fn extracting(pattern: &str, base: Comparison) -> Comparison {
    Comparison { extract: Some(pattern.to_owned().try_into().unwrap()), ..base }
}

fn without_blanks() -> Comparison {
    Comparison { ignore_blank_lines: true, ..LINES }
}

#[test]
fn numbers_are_found_as_a_reader_would_find_them() {
    for (text, numbers) in [
        ("The sum is 5.", "5"),
        ("-3, +4 and is-5 or -$6.50, −7", "-3 4 -5 -$6.50 −7"),
        ("1-2 3--4 - 5 2024-01-05", "1 2 3 -4 5 2024 01 05"),
        ("x2 num_1 v1.2 is5", ""),
        ("5kg 3x4=12 1h30m 答案是7", "5 3 4 12 1 30 7"),
        ("1e5 2.5E-3 2e 3e+", "1e5 2.5E-3 2 3"),
        (".5 -.5 No.5 ...5 1.2.3", ".5 -.5 5 5 1.2 3"),
        ("1,000.5", "1 000.5"),
        ("inf -Infinity NaN info banana", "inf -Infinity NaN"),
    ] {
        let found: Vec<_> = NUMBERS.items(text.as_bytes()).map(|place| &text[place]).collect();
        assert_eq!(found.join(" "), numbers);
    }
}

#[test]
fn numbers_mode_compares_values_in_order() {
    accepts(NUMBERS, &[("3\n4\n", "a = 3.0, b = 04."), ("1e2 0", "100 -0.0"), ("", "none")]);
    accepts(NUMBERS, &[("-6.5 inf nan", "-$6.50 Infinity -nan")]);
    rejects(NUMBERS, &[("3 4", "4 3"), ("3", "3 3"), ("3", "-3"), ("3", ""), ("", "0")]);
    rejects(NUMBERS, &[("0.1", "0.10000000000000000001"), ("inf", "-inf"), ("5", "nan 5")]);
    let near = Comparison { tolerance: Some(0.01), ..NUMBERS };
    accepts(&near, &[("Mean: 2.50", "about 2.504!")]);
    rejects(&near, &[("2.5", "about 2.6"), ("1000", "1001")]);
}

#[test]
fn contains_mode_finds_whole_tokens_in_order() {
    for output in ["5", "is 5.", "(5)", "+5", "1-5", "x=5;", "答案是5个", "15 5"] {
        accepts(CONTAINS, &[("5\n", output)]);
    }
    for output in ["", "15", "51", "-5", "5.5", ".5", "5.0", "5e3", "1e-5", "x5", "5th", "1.2.5"] {
        rejects(CONTAINS, &[("5\n", output)]);
    }
    accepts(CONTAINS, &[(" a b\n\nc\n", "> a \t b, c\r\n"), ("a a b", "a a a b")]);
    rejects(CONTAINS, &[("a\nb", "b\na"), ("a\na", "a"), ("a b", "a\nb"), ("a b", "ab")]);
    rejects(CONTAINS, &[("possible", "impossible"), ("caf", "café"), ("Yes", "yes")]);
    let loose = Comparison { ignore_case: true, tolerance: Some(0.01), ..CONTAINS };
    accepts(&loose, &[("Mean: 2.50", "the MEAN: 2.501.")]);
    rejects(&loose, &[("Mean: 2.50", "Mean: 2.6 or 2.5")]);
}

#[test]
fn a_long_line_that_nearly_matches_everywhere_is_looked_for_in_one_pass() {
    rejects(CONTAINS, &[(&("0 ".repeat(50_000) + "1"), &"0 ".repeat(100_000))]);
}

#[test]
fn extract_compares_every_match_and_nothing_else() {
    let number = |base| extracting(r"is (-?[\d.]+)", base);
    accepts(number(LINES), &[("It is 5\nand is 6\n", "n? Sum is 5, product is 6!")]);
    rejects(number(LINES), &[("is 5", "5"), ("is 5", "is 5 is 6"), ("is 5", "is 5.0")]);
    accepts(number(NUMBERS), &[("1 is 5", "2 is 5.0")]);
    accepts(number(NEAR), &[("is 0.5", "is 0.5000001")]);
    accepts(number(CONTAINS), &[("is 5", "is 4, is 5")]);
    accepts(number(LINES).ignoring_case().unwrap(), &[("is 5", "IS 5")]);
    accepts(extracting(r"\d*", LINES), &[("a1b22", "1 22")]);
    accepts(extracting(r"grade (\w)|(failed)", LINES), &[("failed", "you failed")]);
    rejects(extracting(r"is (.)", LINES), &[("is  \n", "is x\n"), ("is  \n", "")]);
    rejects(extracting(r"is (.*)", EXACT), &[("is 5\n", "is 5 \n")]);
}

#[test]
fn blank_lines_may_be_ignored_while_other_spacing_counts() {
    accepts(without_blanks(), &[("a\n\n b\n", "\n \na\n b \r\n"), ("", "\n")]);
    rejects(without_blanks(), &[("a\n b\n", "a\n\nb\n"), ("a\nb\n", "a b\n"), ("", "a")]);
}

#[test]
fn an_expected_text_in_which_nothing_counts_is_compared_whole() {
    for (comparison, expected, why) in [
        (NUMBERS, "none\n", Unusable::NoNumber),
        (CONTAINS, " \n", Unusable::NoLine),
        (extracting(r"\d+", LINES), "none\n", Unusable::NoMatch),
        (extracting(r"is( )", TOKENS), "is 5\n", Unusable::BlankMatches),
    ] {
        assert_eq!(comparison.cannot_use(expected.as_bytes()), Some(why));
        accepts(&comparison, &[(expected, &format!("{expected}\n"))]);
        rejects(&comparison, &[(expected, "anything")]);
    }
    let near = Comparison { tolerance: Some(0.1), ..CONTAINS };
    let line = |tokens| "1.5 ".repeat(tokens).into_bytes();
    assert_eq!(near.cannot_use(&line(MAX_INEXACT_TOKENS)), None);
    assert_eq!(near.cannot_use(&line(MAX_INEXACT_TOKENS + 1)), Some(Unusable::LongLine));
}

#[test]
fn picked_items_are_shown_in_the_real_lines() {
    let shown = rows(NUMBERS, "3\n4\n5\n", "Hello\na: 3.0\n\nb: 9\nc: 5\n");
    assert_eq!(shown, ["~|Hello", "3|a: 3.0", "~|", "![4]|b: [9]", "5|c: 5"]);
    assert_eq!(rows(NUMBERS, "5\n", "Enter 2 numbers: 5\n"), ["!5|Enter [2] numbers: 5"]);
    assert_eq!(rows(NUMBERS, "1 2 3\n", "got 2 3\n"), ["![1] 2 3|got 2 3"]);
    assert_eq!(rows(NUMBERS, "1\n2\n", "a 1\n"), ["1|a 1", "![2]|~"]);
    assert_eq!(rows(CONTAINS, "Sum: 5\n", "n?\nSum: 15\n"), ["~|n?", "!Sum: 5|Sum: [1]5"]);
    let median = extracting(r"(\d+) is", LINES);
    assert_eq!(rows(median, "6 is it\n", "n?\nMedian: 6\n"), ["~|n?", "![6] is it|Median: 6"]);
    assert_eq!(rows(without_blanks(), "a\nb\n", "x\na\n\nb\n"), ["!~|[x]", "a|a", "~|", "b|b"]);
}

#[test]
fn picked_items_have_a_summary_and_a_position_in_the_real_output() {
    let is = || extracting(r"is (\w+)", LINES);
    let far = "7\n".repeat(30_000) + &"迷".repeat(30_000);
    let (far_expected, far_output) = (format!("{far}1"), format!("{far}2"));
    for (comparison, expected, output, position, summary) in [
        (NUMBERS, "5", "n?\né: 57", (2, 4), "line 2: you print `57`, expected `5`"),
        (NUMBERS, "5", "5\n6", (2, 1), "line 2: you print `6`, expected no more numbers"),
        (NUMBERS, "5 6", "is 5\n", (1, 5), "you print too few numbers, expected `6` next"),
        (NUMBERS, "5", "five\n", (1, 5), "you print no number, expected `5`"),
        (NUMBERS, "5", "", (1, 1), "you print nothing, expected `5`"),
        (
            NUMBERS,
            &far_expected,
            &far_output,
            (30_001, 30_001),
            "line 30001: you print `2`, expected `1`",
        ),
        (
            CONTAINS,
            "a 5",
            "a\nx a 6",
            (2, 5),
            "line 2: you print `x a 6`, expected it to contain `a 5`",
        ),
        (CONTAINS, "a\nb", "b\na\n", (3, 1), "your output lacks `b` after line 2"),
        (is(), "it is odd", "\n1 is old", (2, 7), "line 2: you print `old`, expected `odd`"),
        (is(), "it is odd", "odd", (1, 4), "you print no answer in the form of `it is odd`"),
        (
            is(),
            "Enter a number (and no more) > it is odd",
            "odd",
            (1, 4),
            "you print no answer in the form of `is odd`",
        ),
        (is(), "is a", "is a is b", (1, 9), "line 1: you print `b`, expected no more answers"),
        (
            without_blanks(),
            "a\nb c",
            "\na\n\nb d",
            (4, 3),
            "line 4: you print `b d`, expected `b c`",
        ),
        (
            without_blanks(),
            "a\nb",
            "\na\n",
            (3, 1),
            "your output ends after line 2, expected `b` next",
        ),
    ] {
        let found = difference(comparison, expected, output).unwrap();
        let Position { line, column } = found.position;
        assert_eq!(((line, column), &*found.summary), (position, summary));
    }
}

/// What random texts are made of, with `|` between the pieces. A run of zeros is one more.
const PIECES: &[u8] =
    b" | |\n|\n|\r\n|\t|\x0C|0|0|1|7|.|-|e|E|k|\0|\x1B|\xC3\xA9|\xC3\x89|\xE2\x84\xAA|\xC3|\xA9";
const ZEROS: &[u8] = &[b'0'; 300];

fn comparisons() -> impl Strategy<Value = Comparison> {
    let all = vec![
        EXACT,
        LINES,
        TOKENS,
        Comparison { tolerance: Some(0.1234), ..TOKENS },
        kattis("space_change_sensitive").unwrap(),
        kattis("float_absolute_tolerance 1.234").unwrap(),
    ];
    (select(all), any::<bool>()).prop_map(|(base, ignore_case)| Comparison { ignore_case, ..base })
}

/// Two texts that are nearly the same, since unrelated ones differ at once.
fn texts() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let piece = || select(PIECES.split(|&byte| byte == b'|').chain([ZEROS]).collect::<Vec<_>>());
    let alike: Vec<(&[u8], &[u8])> = vec![
        (b"\n", b" \r\n"),
        (b" ", b"\n\t"),
        (b"\xC3\xA9k", b"\xC3\x89\xE2\x84\xAA"),
        (b"1", b"1."),
        (b"e", b"E"),
        (b"", ZEROS),
    ];
    let step = prop_oneof![
        12 => piece().prop_map(|piece| (piece, piece)),
        3 => (select(alike), any::<bool>()).prop_map(|((a, b), swap)| if swap { (b, a) } else { (a, b) }),
        1 => (piece(), piece()),
    ];
    prop::collection::vec(step, 0..14).prop_map(|steps| {
        let (expected, output): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        (expected.concat(), output.concat())
    })
}

fn picking_comparisons() -> impl Strategy<Value = Comparison> {
    let near = |base| Comparison { tolerance: Some(0.1234), ..base };
    let modes = [EXACT, LINES, TOKENS, near(TOKENS), without_blanks()];
    let modes = [&modes[..], &[NUMBERS, near(NUMBERS), CONTAINS, near(CONTAINS)]].concat();
    let [trimmed, fields] = [Mode::Trimmed, Mode::Fields].map(|mode| Comparison::by(mode, None));
    let sparse = Comparison { ignore_blank_lines: true, ..near(fields.clone()) };
    let modes = [&modes[..], &[trimmed, fields, sparse]].concat();
    let patterns = ["", "", "", r"\d+", r"k(.*)", r"(?s)(\d)(.*)e", r"((1)|\S)\s*", r"(7*)\n"];
    let all = modes.iter().flat_map(|mode| {
        patterns.map(|it| if it.is_empty() { mode.clone() } else { extracting(it, mode.clone()) })
    });
    let all = all.flat_map(|it| [it.ignoring_case().unwrap(), it]).filter(Comparison::picks_items);
    select(all.collect::<Vec<_>>())
}

/// Two texts of words and numbers, of which the second has some more and some fewer.
fn wordy_texts() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let pieces = " | | |\n|\n|1|1|1 |7|0|1.1|1.2|.|-|−|$|e|k|K|,|inf|é|迷";
    let piece = || select(pieces.split('|').collect::<Vec<_>>());
    let step = prop_oneof![
        10 => piece().prop_map(|piece| (piece, piece)),
        3 => piece().prop_map(|piece| ("", piece)),
        1 => (piece(), piece()),
        1 => piece().prop_map(|piece| (piece, "")),
    ];
    prop::collection::vec(step, 0..24).prop_map(|steps| {
        let (expected, output): (String, String) = steps.into_iter().unzip();
        (expected.into_bytes(), output.into_bytes())
    })
}

#[test]
fn the_place_where_an_output_ends_does_not_depend_on_where_a_read_did() {
    let (mut expected, mut output) = (&b"    1"[..], Chunked::new(b"    ", &[1]));
    let (difference, _) = TOKENS.examine(&mut expected, &mut output).unwrap();
    assert_eq!(difference.unwrap().position, Position { line: 1, column: 5 });
}

proptest! {
    #![proptest_config(Config {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    #[ignore = "slow"]
    fn streaming_agrees_with_a_naive_comparison_at_any_chunking(
        comparison in comparisons(),
        (expected, output) in texts(),
        sizes in prop::collection::vec(1..9usize, 1..5),
    ) {
        let chunked = |bytes| Chunked::new(bytes, &sizes);
        let right = naive(&comparison, &expected, &output);
        prop_assert_eq!(comparison.accepts(&mut chunked(&expected), &mut chunked(&output))?, right);

        let whole = difference(&comparison, &expected, &output);
        prop_assert_eq!(whole.is_none(), right);
        let (pieces, _) = comparison.examine(&mut &expected[..], &mut chunked(&output))?;
        if let Some((whole, pieces)) = whole.zip(pieces) {
            prop_assert!(whole.diff.rows.iter().any(|row| row.changed));
            prop_assert!(!whole.summary.contains(char::is_control));
            prop_assert_eq!((whole.position, whole.diff), (pieces.position, pieces.diff));
        }
    }

    #[test]
    #[ignore = "slow"]
    fn picking_items_agrees_with_a_naive_comparison_and_shows_real_lines(
        comparison in picking_comparisons(),
        (expected, output) in prop_oneof![texts(), wordy_texts(), wordy_texts()],
    ) {
        let right = naive(&comparison, &expected, &output);
        let accepted = comparison.accepts(&mut &expected[..], &mut Chunked::new(&output, &[3]))?;
        let found = difference(&comparison, &expected, &output);
        prop_assert_eq!((accepted, found.is_none()), (right, right));
        if let Some(Difference { diff, summary, .. }) = found {
            prop_assert!(diff.rows.iter().any(|row| row.changed));
            prop_assert!(!summary.contains(char::is_control));
            let sides = diff.rows.iter().flat_map(|row| [(&row.expected, &expected), (&row.output, &output)]);
            for (line, text) in sides.filter_map(|(line, text)| Some((line.as_ref()?, text))) {
                let real = text.split(|&byte| byte == b'\n').nth(line.number as usize - 1).unwrap();
                if line.spans.iter().all(|span| !span.symbol) {
                    let real = String::from_utf8_lossy(real);
                    prop_assert_eq!(line.text().trim_end().to_owned(), real.trim_end());
                }
            }
        }
    }
}
