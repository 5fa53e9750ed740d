//! Right answers in the wrong form: letter case, order, or not all of them.

use super::texts::{Suspect, Texts, joined, nonblank_lines};
use crate::check::Mode;
use crate::explain::failed_run::quote;
use crate::explain::pieces::pieces;
use crate::language::scan::offset;
use crate::results::{Claim, HintKind};
use crate::text::count;

const ORDER: &str = "You print the right lines in the wrong order";
const CUT: &str = "Your output is right as far as it goes";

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
        end = offset(expected, right) + right.len();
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
