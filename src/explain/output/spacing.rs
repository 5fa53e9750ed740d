//! Right answers with the wrong white space, or among characters that cannot be seen.

use std::collections::HashSet;

use super::texts::{Suspect, Texts};
use crate::check::Mode;
use crate::diff::with_symbols;
use crate::explain::failed_run::{MAX_QUOTED_CHARS, quote};
use crate::results::HintKind;
use crate::text::{line_at, list, shorten, without_colours};

/// How many characters are quoted before a difference, and before the last one of a long line.
const CHARS_BEFORE_DIFFERENCE: usize = 20;
const CHARS_BEFORE_END: usize = 30;

pub fn whitespace(texts: &Texts<'_>) -> Option<Suspect> {
    let (mut printed, mut wanted) = (gaps(texts.output), gaps(texts.expected));
    let mut changes = HashSet::new();
    loop {
        match (printed.next(), wanted.next()) {
            (None, None) => break,
            (Some((a, gap)), Some((b, wanted_gap))) if a == b => {
                changes.extend((gap != wanted_gap).then_some((gap, wanted_gap)));
            }
            _ => return None,
        }
    }
    // `1 23` for `12 3` has the right digits by chance, and so has a 5 by 4 frame for a 4 by 5 one.
    let adds = changes.iter().any(|(gap, wanted)| gap > wanted);
    let removes = changes.iter().any(|(gap, wanted)| gap < wanted);
    let is_grid = |text: &str| {
        let mut widths = text.trim().lines().map(|line| line.split_whitespace().count());
        widths.next().is_some_and(|first| widths.all(|width| width == first))
    };
    let joins = changes.iter().any(|&(a, b)| a == Gap::None || b == Gap::None);
    if adds && removes && (joins || (is_grid(texts.output) && is_grid(texts.expected))) {
        return None;
    }
    let text = format!("Only your spacing is wrong: {}.", spacing_fault(texts)?);
    Some(Suspect::new(HintKind::Whitespace, text, texts.expected))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Hash)]
enum Gap {
    None,
    Space,
    Line,
}

/// Each character that is not white space, and the gap before it.
fn gaps(text: &str) -> impl Iterator<Item = (char, Gap)> {
    let tokens = text.lines().flat_map(|line| line.split_whitespace().enumerate());
    tokens.flat_map(|(place, token)| {
        let gap = if place == 0 { Gap::Line } else { Gap::Space };
        token.char_indices().map(move |(index, c)| (c, if index == 0 { gap } else { Gap::None }))
    })
}

fn spacing_fault(texts: &Texts<'_>) -> Option<String> {
    let is_lenient = texts.comparison.is_some_and(|it| it.mode == Mode::Lines);
    let picking = texts.comparison.filter(|it| it.picks_items());
    let differ = |a: &str, b: &str| match picking {
        Some(rules) => !rules.accepts_bytes(b.as_bytes(), a.as_bytes()),
        None if is_lenient => a.trim_end() != b.trim_end(),
        None => a != b,
    };
    let counts = |line: &str| picking.is_none() || !line.trim().is_empty();
    let printed = texts.output.split('\n').zip(1..).filter(|(line, _)| counts(line));
    let mut pairs = printed.zip(texts.expected.split('\n').filter(|line| counts(line)));
    // A line in which nothing counts is not at fault, however it is spaced.
    let matters = |a: &str, b: &str| {
        texts.counts(a) || texts.counts(b) || picking.is_some_and(|it| it.mode == Mode::Contains)
    };
    let first = pairs.find(|((a, _), b)| differ(a, b) && matters(a, b));
    let Some(((printed, line), wanted)) = first else {
        if picking.is_some() {
            return None;
        }
        return Some(match texts.output.len().cmp(&texts.expected.len()) {
            std::cmp::Ordering::Less => "a line end is missing at the very end".into(),
            std::cmp::Ordering::Greater => "there is a line end too many at the very end".into(),
            std::cmp::Ordering::Equal => return None,
        });
    };
    let length = |line: &str| gaps(line).count();
    Some(match (length(printed), length(wanted)) {
        (0, 1..) => format!("line {line} is empty, and should not be there"),
        (1.., 0) => format!("an empty line is missing before your line {line}"),
        (a, b) if a > b => format!("line {line} should end after {}", quote_end(wanted)),
        (a, b) if a < b => format!("line {line} ends after {}, too early", quote_end(printed)),
        _ if printed.strip_suffix('\r') == Some(wanted) => {
            format!("line {line} ends in a carriage return")
        }
        _ if printed.trim_end() == wanted => {
            format!("line {line} has {} at its end", names(&printed.as_bytes()[wanted.len()..]))
        }
        _ if wanted.trim_end() == printed => {
            format!("line {line} lacks {} at its end", names(&wanted.as_bytes()[printed.len()..]))
        }
        _ if is_lenient => side_by_side(line, printed.trim_end(), wanted.trim_end()),
        _ => side_by_side(line, printed, wanted),
    })
}

/// What the invisible characters of `text` are called.
fn names(text: &[u8]) -> String {
    let mut legend = Vec::new();
    with_symbols(text, true, &mut legend);
    list(legend.into_iter().map(|entry| entry.name))
}

/// Quotes two lines from near their first difference. Spaces that are hard to count become dots.
fn side_by_side(line: usize, printed: &str, wanted: &str) -> String {
    let same = printed.chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
    let skipped = same.saturating_sub(CHARS_BEFORE_DIFFERENCE);
    let is_unclear = |it: &str| it.contains("  ") || it.starts_with(' ') || it.ends_with(' ');
    let (shows_spaces, mut legend) = (is_unclear(printed) || is_unclear(wanted), Vec::new());
    let [printed, wanted] = [printed, wanted].map(|text| {
        let near = shorten(&String::from_iter(text.chars().skip(skipped)), MAX_QUOTED_CHARS);
        let cut = if skipped > 0 { "…" } else { "" };
        format!("`{cut}{}`", with_symbols(near.as_bytes(), shows_spaces, &mut legend))
    });
    let legend = Vec::from_iter(legend.iter().map(|it| format!("`{}` is {}", it.symbol, it.name)));
    let legend = if legend.is_empty() { String::new() } else { format!(" ({})", list(legend)) };
    format!("in line {line} you print {printed}, expected {wanted}{legend}")
}

/// Right answers among characters that a screen does not show.
pub fn invisible(texts: &Texts<'_>) -> Option<Suspect> {
    let is_stray = |c: char| {
        (c.is_control() && !c.is_ascii_whitespace())
            || matches!(c, '\u{FEFF}' | '\u{200B}' | char::REPLACEMENT_CHARACTER)
    };
    // The text before the first of them is valid, so it is as long as its bytes.
    let (at, stray) = texts.output.char_indices().find(|(_, c)| is_stray(*c))?;
    let length = if stray == char::REPLACEMENT_CHARACTER { 1 } else { stray.len_utf8() };
    let bytes = texts.bytes.get(at..at + length)?;
    let cause = match bytes {
        [0xFF] => {
            " That is what `EOF` becomes when it is printed. Check for `EOF` before you store or print a character."
        }
        [0] => " That is the end of a C string, or a place in an array that was never filled.",
        [0x1B] => " It begins a code for colour.",
        _ => "",
    };
    let (symbol, name) = (with_symbols(bytes, false, &mut Vec::new()), names(bytes));
    let line = line_at(texts.output, at);
    let text = format!(
        "Your answers are right, but in line {line} you also print `{symbol}`, {name}, which a \
         screen may not show.{cause}"
    );
    let plain = without_colours(texts.output).replace(is_stray, "");
    Some(Suspect::new(HintKind::Whitespace, text, plain))
}

fn quote_end(line: &str) -> String {
    let line = line.trim();
    let start = line.char_indices().nth_back(CHARS_BEFORE_END);
    start.map_or_else(|| quote(line), |(start, _)| format!("`…{}`", &line[start..]))
}
