//! Chooses what to show of an output that a checker has rejected, and of the case's answer.

use std::ops::Range;

use super::exhibits::SHOWN_LINES;
use crate::check::citation::{self, Basis, Citation};
use crate::check::{Comparison, Recording};
use crate::error::Result;
use crate::model::CaseFile;
use crate::results::Detail;
use crate::text::{Excerpt, shorten};
use crate::units::MIB;

/// As much of an answer is read as is kept of an output.
const MAX_ANSWER_BYTES: u64 = 4 * MIB;
/// How many lines are shown on each side of a place in a longer text.
const CONTEXT_LINES: usize = 3;
/// An output is a near miss if all but a run of this many words is as in the answer.
const MAX_MISSED_WORDS: usize = 3;
/// A word beyond this column may be off a screen, so its line is shown from shortly before it.
const FAR_COLUMN: usize = 60;
const CHARS_BEFORE_WORD: usize = 30;
const CHARS_FROM_THERE: usize = 120;
const OTHERS_MAY_BE_RIGHT: &str =
    "A checker judges this output, so other answers may be right too.";

/// Puts the evidence for the checker's `message` in `detail`.
pub fn show(
    detail: &mut Detail,
    message: &str,
    output: &Recording,
    answer: &CaseFile,
) -> Result<()> {
    let (answer, answer_bytes) = answer.prefix(MAX_ANSWER_BYTES)?;
    let texts = [&output.head, &answer].map(|text| String::from_utf8_lossy(text));
    let [printed, wanted] = [0, 1].map(|side| texts[side].lines().collect::<Vec<_>>());
    let is_same = |(a, b): &(&&str, &&str)| a.split_whitespace().eq(b.split_whitespace());
    let agreed = printed.iter().zip(&wanted).take_while(is_same).count();
    let cited = citation::find(message, &printed);

    // A diff of two right answers would blame what is right, so only a near miss gets one.
    let is_whole = output.bytes == output.head.len() as u64 && answer_bytes <= MAX_ANSWER_BYTES;
    if is_whole
        && cited.as_ref().is_none_or(|it| it.lines == (agreed..agreed + 1))
        && is_near_miss(&texts[0], &texts[1])
        && let Ok((Some(difference), _)) =
            Comparison::default().examine(&mut &answer[..], &mut &output.head[..])
        && difference.position.line == agreed as u64 + 1
    {
        (detail.diff, detail.output) = (Some(difference.diff), None);
        detail.notes.push(OTHERS_MAY_BE_RIGHT.into());
        return Ok(());
    }

    let place = cited.as_ref().map_or(agreed..agreed + 1, |it| it.lines.clone());
    let mut shown = Excerpt::part(&output.head, output.bytes, window(&place, printed.len()));
    if cited.as_ref().is_some_and(|it| it.basis != Basis::Guess) {
        shown.cited = (place.start + 1..=place.end).take(SHOWN_LINES).collect();
    }
    // Where two texts have gone different ways, the same place in each has nothing to compare.
    let counterpart = match &cited {
        _ if texts[1].trim().is_empty() => None,
        Some(Citation { basis: Basis::Heading, .. }) => {
            citation::find(message, &wanted).map(|it| it.lines)
        }
        Some(Citation { basis: Basis::Position, .. }) if printed.len() == wanted.len() => {
            Some(place.clone())
        }
        _ => (agreed >= place.start || wanted.len() <= SHOWN_LINES).then(|| place.clone()),
    };
    detail.answer =
        counterpart.map(|it| Excerpt::part(&answer, answer_bytes, window(&it, wanted.len())));

    let [line, other] = [&printed, &wanted].map(|it| it.get(place.start).copied().unwrap_or(""));
    let common = line.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let quoted = citation::quotations(message).find_map(|word| line.find(word));
    let column = quoted.map_or(common, |offset| line[..offset].chars().count());
    bring_into_view(&mut shown, place.start, line, column);
    if let Some(answer) = detail.answer.as_mut().filter(|_| column <= common) {
        bring_into_view(answer, place.start, other, column);
    }
    detail.output = Some(shown);
    Ok(())
}

fn is_near_miss(output: &str, answer: &str) -> bool {
    let [a, b] = [output, answer].map(str::split_whitespace);
    let lengths = [a.clone().count(), b.clone().count()];
    let before = a.clone().zip(b.clone()).take_while(|(a, b)| a == b).count();
    let after = a.rev().zip(b.rev()).take_while(|(a, b)| a == b).count();
    let shared = before + after;
    lengths.iter().all(|&length| length <= shared + MAX_MISSED_WORDS.min(shared))
}

/// The lines to show for `place`, of a text that has `length`. A short text is shown whole.
fn window(place: &Range<usize>, length: usize) -> Range<usize> {
    if length <= SHOWN_LINES {
        return 0..SHOWN_LINES;
    }
    let start = place.start.min(length).saturating_sub(CONTEXT_LINES);
    // The start of a text also shows its format, which is worth some more lines.
    let end = (place.end + CONTEXT_LINES).max(if start == 0 { SHOWN_LINES / 2 } else { 0 });
    start..end.min(start + SHOWN_LINES)
}

/// Shows `line`, which has this `index` in its text, from shortly before a far `column`.
fn bring_into_view(excerpt: &mut Excerpt, index: usize, line: &str, column: usize) {
    let shown = (index + 1).checked_sub(excerpt.first_line.unwrap_or(1));
    if let Some(shown) = shown.and_then(|index| excerpt.lines.get_mut(index))
        && column > FAR_COLUMN
        && let Some((start, _)) = line.char_indices().nth(column - CHARS_BEFORE_WORD)
    {
        *shown = format!("…{}", shorten(&line[start..], CHARS_FROM_THERE));
    }
}
