//! The diff and the summary of a wrong output.

use super::*;
use crate::diff::Line;

/// The rows as `expected|output`, with `!` before a changed one and emphasis in brackets.
fn rows(
    comparison: Comparison,
    expected: impl AsRef<[u8]>,
    output: impl AsRef<[u8]>,
) -> Vec<String> {
    let show = |line: &Option<Line>| {
        let spans = line.iter().flat_map(|line| &line.spans);
        let spans = spans.map(|span| match span.emphasised {
            true => format!("[{}]", span.text),
            false => span.text.clone(),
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
    let shown = rows(NUMBERS, "1.0\n2.0 3 4.0\n5.0\n", "1\n2  9 4\n5.00000001\n\n");
    assert_eq!(shown, ["1.0|1", "!2.0 [3] 4.0|2  [9] 4", "5.0|5.00000001"]);
    let any_case = Comparison { ignore_case: true, ..LINES };
    assert_eq!(rows(any_case, "ab cd\nÉ\n", "AB CE\né\n"), ["!ab c[d]|AB C[E]", "É|é"]);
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
        let legend = difference(comparison, "a b\n", output).unwrap().diff.legend;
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
