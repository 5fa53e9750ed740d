//! Suspects mistakes in a wrong output. Each comes with the output as it would be without that
//! mistake, and becomes a hint only if that passes.

mod extra;
mod form;
mod no_value;
mod numbers;
mod spacing;
#[cfg(test)]
mod tests;
mod texts;
mod wording;

use std::collections::HashSet;

use crate::results::HintKind;
pub use no_value::{PRINTS_INSTEAD, returns_nothing};
pub use numbers::{LOST_FRACTION, rounding};
pub use texts::Texts;
use texts::{Suspect, nonblank_lines};
pub use wording::slips;

/// The likeliest suspects come first, and each is worked out only when it is asked for.
pub fn suspects(texts: &Texts<'_>) -> impl Iterator<Item = Suspect> {
    let single = [
        spacing::whitespace,
        spacing::invisible,
        form::letter_case,
        form::only_prompts,
        form::truncated,
        numbers::overflow,
        numbers::off_by_one,
        numbers::precision,
        form::order,
        extra::counted_prompt,
        wording::suspect,
    ];
    let mut tried = HashSet::from([texts.output.to_owned()]);
    (no_value::suspects(texts).into_iter())
        .chain(single.into_iter().filter_map(|find| find(texts)))
        .chain([extra::suspects, guesses].into_iter().flat_map(|find| find(texts)))
        .chain(std::iter::once_with(|| extra::misspaced_after_prompt(texts)).flatten())
        .filter(|_| !texts.expected.trim().is_empty())
        .map(|suspect| with_spacing(texts, suspect))
        .filter(move |suspect| tried.insert(suspect.mended.clone()))
}

/// One slip of form seldom comes alone, so a suspect that leaves only the spacing wrong takes that in.
fn with_spacing(texts: &Texts<'_>, mut suspect: Suspect) -> Suspect {
    let Texts { expected, comparison, .. } = *texts;
    let is_left = !matches!(suspect.hint.kind, HintKind::LetterCase | HintKind::Truncated)
        && suspect.mended.split_whitespace().eq(expected.split_whitespace())
        && comparison
            .is_some_and(|it| !it.accepts_bytes(expected.as_bytes(), suspect.mended.as_bytes()));
    if is_left {
        suspect.hint.text += " Then check your spacing, which differs too.";
        suspect.mended = expected.to_owned();
    }
    suspect
}

/// A checker accepts outputs that cannot be lined up with the expected one, so mistakes have to be
/// guessed. A guess is worth a run only if it makes the output begin and end more as expected.
fn guesses(texts: &Texts<'_>) -> Vec<Suspect> {
    if texts.comparison.is_some() {
        return Vec::new();
    }
    let (wanted, is_counted) = landmarks(texts.expected);
    let matching_landmarks = |output: &str| {
        let (found, has_count) = landmarks(output);
        let [first, second, last] = [0, 1, 2].map(|index| found[index] == wanted[index]);
        [first, second, last, has_count == is_counted]
    };
    let before @ [_, second_line, last_line, count] = matching_landmarks(texts.output);
    // If only the first line differs, and a count there is true, no mistake shows.
    if second_line && last_line && count {
        return Vec::new();
    }
    let guesses = numbers::shifted(texts).into_iter().chain(form::rearranged(texts));
    let mut guesses: Vec<_> = guesses.map(|it| (matching_landmarks(&it.mended), it)).collect();
    guesses.retain(|&(after @ [.., last_line, count], _)| {
        let loses_a_match = before.iter().zip(after).any(|(&before, after)| before && !after);
        last_line && count && after != before && !loses_a_match
    });
    guesses.sort_by_key(|(after, _)| after.iter().filter(|&&matches| !matches).count());
    guesses.into_iter().map(|(_, guess)| guess).collect()
}

/// The first, second and last lines without spacing, and whether the first counts the rest.
fn landmarks(output: &str) -> ([String; 3], bool) {
    let lines: Vec<_> = nonblank_lines(output).collect();
    let squeezed = |line: Option<&&str>| line.unwrap_or(&"").split_whitespace().collect::<String>();
    let first = squeezed(lines.first());
    let counts = first == lines.len().saturating_sub(1).to_string();
    ([first, squeezed(lines.get(1)), squeezed(lines.last())], counts)
}
