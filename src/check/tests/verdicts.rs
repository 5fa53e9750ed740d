//! What each mode accepts, and where it finds the first difference.

use super::*;

#[track_caller]
fn check(comparison: Comparison, cases: &[(&str, &str, bool)]) {
    for (expected, output, right) in cases {
        let accepted = difference(comparison, expected, output).is_none();
        assert_eq!(accepted, *right, "{output:.80?} for {expected:.80?}");
    }
}

#[test]
fn each_mode_forgives_its_own_spacing() {
    check(EXACT, &[("a\n", "a\n", true), ("a\n", "a", false), ("a\n", "a\r\n", false)]);
    check(
        LINES,
        &[
            ("a b\nc\n", "a b \t\r\nc", true),
            ("a\n\n \n", "a", true),
            ("", "\n\n", true),
            ("a b\n", "a  b\n", false),
            ("a\n", " a\n", false),
            ("a\nb\n", "a\n\nb\n", false),
            ("a\n", "a\u{a0}\n", false),
            ("1\n3\n", "91\n3\ngarbage\n", false),
            ("1\n3\n", "1\n3\ngarbage\n", false),
        ],
    );
    check(
        TOKENS,
        &[
            ("a b\nc\n", "\n a\x0Bb\x0Cc", true),
            ("ab\n", "a b\n", false),
            ("1 2\n", "1 2 3\n", false),
            ("2\n", "2.0\n", false),
        ],
    );
}

#[test]
fn case_is_ignored_in_every_script() {
    for mode in [EXACT, LINES, TOKENS] {
        check(
            Comparison { ignore_case: true, ..mode },
            &[
                ("Yes ÉCOLE Привет ΟΔΟΣ\n", "yES école пРИВЕТ οδος\n", true),
                ("\u{212A}m\n", "kM\n", true),
                ("é\n", "e\n", false),
                ("é\n", "è\n", false),
            ],
        );
        check(mode, &[("Yes\n", "yes\n", false)]);
    }
}

#[test]
fn a_tolerance_covers_fractions_but_not_integers() {
    check(
        NUMBERS,
        &[
            ("2.0", "2", true),
            ("0.0", "0.0", true),
            ("0.0", "-1e-7", true),
            ("0.5", "0.500001", true),
            ("0.5", "0.5000011", false),
            ("1e9", "1000000999", true),
            ("1e9", "1000001001", false),
            ("1000000000", "1000000001", false),
            ("2", "2.000", true),
            ("200", "+02e2", true),
            ("0", "-0.0", true),
            ("2", "-2", false),
            ("2", "2.0000001", false),
            ("9007199254740993", "9007199254740992", false),
            ("1.5", "nan", false),
            ("1", "nan", false),
            ("inf", "0", false),
            ("inf", "infinity", false),
            ("inf nan", "inf nan", true),
            ("1e999", "2e999", false),
            ("1.5", "1.5x", false),
            ("1", "1e99999999999999999999999", false),
        ],
    );
}

#[test]
fn numbers_of_any_length_are_compared_by_value() {
    let (digits, zeros) = ("123456789".repeat(40_000), "0".repeat(300_000));
    check(
        NUMBERS,
        &[
            (&digits, &format!("00{digits}.000"), true),
            (&format!("{digits}1"), &format!("{digits}2"), false),
            (&format!("1{zeros}"), "1e300000", true),
            (&format!("1{zeros}"), &format!("1{zeros}0"), false),
            ("0.1234568 x", &format!("0.{digits} x"), true),
            ("1", &format!("1.{zeros}1"), false),
        ],
    );
}

#[test]
fn the_kattis_validator_follows_its_own_rules() {
    let kattis = |flags: &str| Comparison::kattis(&flags.split_whitespace().collect::<Vec<_>>());
    let with = |flags| kattis(flags).unwrap();
    check(with(""), &[("Yes  1\n", "YES\n1", true), ("é", "É", false), ("1", "1.0", false)]);
    check(with("case_sensitive"), &[("Yes", "YES", false)]);
    check(
        with("space_change_sensitive float_tolerance 0.1"),
        &[
            ("a  1\n", "A  1.05\n", true),
            ("a 1\n", "a  1\n", false),
            ("a\n", "a", false),
            ("a", " a", false),
        ],
    );
    check(with("float_tolerance 1e-6"), &[("1000000000", "1000000001", true), ("inf", "0", false)]);
    check(with("float_absolute_tolerance 1"), &[("100", "101", true), ("100", "102", false)]);
    check(with("float_relative_tolerance 0.1"), &[("100", "109", true), ("0", "0.01", false)]);
    assert!(kattis("case_sensitiv").unwrap_err().contains("`case_sensitive`"));
    for bad in ["float_tolerance", "float_tolerance x", "float_tolerance -1"] {
        assert!(kattis(bad).unwrap_err().contains("needs a number"));
    }
}

#[test]
fn positions_count_lines_and_characters_of_the_output() {
    let (wide, spaces, many) = ("迷".repeat(200_000), " ".repeat(600_000), "7\n".repeat(400_000));
    for (comparison, expected, output, place) in [
        (LINES, "迷宫 é\n", "迷宫 è\n", (1, 4)),
        (LINES, "1\n2\n", "1", (2, 1)),
        (LINES, "1\n2\n", "1\n", (2, 1)),
        (LINES, "1", "1\n2\n", (2, 1)),
        (LINES, "1\n", "", (1, 1)),
        (TOKENS, "1 2 3\n", "1\n\n2\n 4\n", (4, 2)),
        (TOKENS, "1 2 3\n", "1 2\n", (1, 4)),
        (TOKENS, "1\n2\n", "1", (2, 1)),
        (LINES, &format!("{many}{wide}a"), &format!("{many}{wide}b"), (400_001, 200_001)),
        (NUMBERS, &format!("{wide}a"), &format!("{wide}b"), (1, 200_001)),
        (LINES, "a\nb\n", &format!("a\nb{spaces}c"), (2, 2)),
    ] {
        let Position { line, column } = difference(comparison, expected, output).unwrap().position;
        assert_eq!((line, column), place, "{output:.40?} for {expected:.40?}");
    }
}
