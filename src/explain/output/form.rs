//! Right answers in the wrong form: spacing, letter case, order, or not all of them.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::texts::{Suspect, Texts, joined, nonblank_lines};
use crate::check::Mode;
use crate::diff::with_symbols;
use crate::explain::failed_run::{MAX_QUOTED_CHARS, quote};
use crate::explain::output_profile::pieces;
use crate::results::{Claim, HintKind};
use crate::text::{count, list, shorten};

const ORDER: &str = "You print the right lines in the wrong order";
const CUT: &str = "Your output is right as far as it goes";
/// How many characters are quoted before a difference, and before the last one of a long line.
const CHARS_BEFORE_DIFFERENCE: usize = 20;
const CHARS_BEFORE_END: usize = 30;
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1B\\[[0-9;]*m").expect("a valid pattern"));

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
    let line = texts.output[..at].matches('\n').count() + 1;
    let text = format!(
        "Your answers are right, but in line {line} you also print `{symbol}`, {name}, which a \
         screen may not show.{cause}"
    );
    let plain = COLOUR.replace_all(texts.output, "").replace(is_stray, "");
    Some(Suspect::new(HintKind::Whitespace, text, plain))
}

fn quote_end(line: &str) -> String {
    let line = line.trim();
    let start = line.char_indices().nth_back(CHARS_BEFORE_END);
    start.map_or_else(|| quote(line), |(start, _)| format!("`…{}`", &line[start..]))
}

pub fn letter_case(texts: &Texts<'_>) -> Option<Suspect> {
    let (mended, changes) = texts.mend(|a, b| a.to_lowercase() == b.to_lowercase())?;
    let text = format!("Only capital and small letters differ: {}.", changes.first()?);
    Some(Suspect::new(HintKind::LetterCase, text, mended))
}

pub fn order(texts: &Texts<'_>) -> Option<Suspect> {
    let size = |text| nonblank_lines(text).map(str::len).sum::<usize>();
    if size(texts.output) != size(texts.expected) {
        return None;
    }
    let [mut printed, mut wanted]: [Vec<_>; 2] =
        [texts.output, texts.expected].map(|text| nonblank_lines(text).collect());
    let (early, right) = printed.iter().zip(&wanted).find(|(a, b)| a != b)?;
    let text = match printed.iter().eq(wanted.iter().rev()) {
        true => format!("{ORDER}: they are reversed, and {} should come first.", quote(wanted[0])),
        false => format!("{ORDER}: you print {} where {} is due.", quote(early), quote(right)),
    };
    printed.sort_unstable();
    wanted.sort_unstable();
    let is_permuted = printed == wanted;
    // `YES` and `NO` in each other's places are wrong answers.
    wanted.dedup();
    let is_word = |line: &&str| matches!(*line, "0" | "1") || line.chars().all(char::is_alphabetic);
    let in_input = |word: &&str| word.len() > 1 && texts.input.contains(word);
    let is_choice = wanted.len() == 2 && wanted.iter().all(is_word) && !wanted.iter().all(in_input);
    (is_permuted && !is_choice)
        .then(|| Suspect::new(HintKind::Order, text, texts.expected).by_pattern(ORDER))
}

/// An output with nothing that counts is blank if it ends in a prompt, or has only expected lines.
/// Any other line may be an answer in a form of the student's own.
pub fn only_prompts(texts: &Texts<'_>) -> Option<Suspect> {
    let is_expected =
        |line: &str| nonblank_lines(texts.expected).any(|it| it.trim() == line.trim());
    let ends_in_prompt = texts.output.trim_end().ends_with([':', '?', '>']);
    let is_blank = texts.partial()?.mode != Mode::Contains
        && !texts.counts(texts.output)
        && (ends_in_prompt || nonblank_lines(texts.output).all(is_expected));
    let text = match ends_in_prompt {
        true => "Your program asks for its input, and then ends without printing an answer.",
        false => "Your program prints the text around the answer, but no answer.",
    };
    let suspect = Suspect::new(HintKind::NoOutput, text.into(), texts.expected);
    is_blank.then_some(Suspect { claim: Claim::Blank, ..suspect })
}

pub fn truncated(texts: &Texts<'_>) -> Option<Suspect> {
    let Texts { output, expected, .. } = *texts;
    let lines = output.trim_end().lines().count();
    let mut wanted = expected.split_ascii_whitespace();
    let mut printed = output.split_ascii_whitespace().peekable();
    let mut end = 0;
    while let Some(token) = printed.next() {
        let right = wanted.next()?;
        end = right.as_ptr().addr() - expected.as_ptr().addr() + right.len();
        // A buffer that was never flushed ends anywhere, but a lone `1` for `12` is just wrong.
        let is_cut = printed.peek().is_none() && lines > 1 && output.ends_with(token);
        if is_cut && right.starts_with(token) {
            end -= right.len() - token.len();
        } else if !texts.is_same(token, right) {
            return None;
        }
    }
    let (rest, all) = (&expected[end..], expected.trim_end().lines().count());
    let next = nonblank_lines(rest).next()?.trim_start();
    let in_line = !rest.trim_start_matches([' ', '\t', '\r']).starts_with('\n');
    // A finished line that is too short, such as the answer `0`, is no beginning of a longer text.
    if in_line && output.ends_with('\n') && lines < all {
        return None;
    }
    let stop = match in_line {
        true => format!("in the middle of line {lines}"),
        false if lines < all => format!("after {} of {all}", count(lines, "line")),
        false => format!("after line {lines}"),
    };
    let text = format!("{CUT}, but it stops {stop}: {} should come next.", quote(next));
    Some(
        Suspect::new(HintKind::Truncated, text, [output.trim_end(), rest].concat()).by_pattern(CUT),
    )
}

/// Guesses at the usual mistakes in an output's order and end, for a checker to confirm.
pub fn rearranged(texts: &Texts<'_>) -> Vec<Suspect> {
    let lines: Vec<_> = texts.output.trim_end().lines().collect();
    let [first, .., last] = lines[..] else { return Vec::new() };
    let (but_first, but_last) = (&lines[1..], &lines[..lines.len() - 1]);
    let order = |mistake: String, lines: &[&[&str]]| {
        Suspect::new(HintKind::Order, format!("{ORDER}: {mistake}."), joined(lines.concat()))
            .by_pattern(ORDER)
    };
    let reversed: Vec<_> = but_first.iter().copied().rev().collect();
    let rest_reversed =
        format!("after the first they are reversed, and {} should come next", quote(last));
    let right = nonblank_lines(texts.expected).next_back().unwrap_or_default();
    let early = format!("{CUT}, but its last line is missing: {} should come next.", quote(right));
    // A checker that searches the output accepts the right line after a wrong one too.
    let is_short = nonblank_lines(texts.output).count() != nonblank_lines(texts.expected).count()
        && !is_variant(last, right);
    let ended = Suspect::new(HintKind::Truncated, early, joined(lines.iter().chain([&right])));
    let orders = [
        order("they are reversed".into(), &[&reversed, &[first]]),
        order(rest_reversed, &[&[first], &reversed]),
        order(format!("{} should come last", quote(first)), &[but_first, &[first]]),
        order(format!("{} should come first", quote(last)), &[&[last], but_last]),
    ];
    orders.into_iter().chain(is_short.then(|| ended.by_pattern(CUT))).collect()
}

/// Whether two lines are the same sentence with another value: they share a word.
fn is_variant(line: &str, other: &str) -> bool {
    let is_word = |piece: &&str| piece.len() > 1 && piece.chars().all(char::is_alphabetic);
    pieces(line).filter(is_word).any(|word| pieces(other).any(|it| it.eq_ignore_ascii_case(word)))
}
