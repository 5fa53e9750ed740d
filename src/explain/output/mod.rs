//! Suspects mistakes in a wrong output. Each comes with the output as it would be without that
//! mistake, and becomes a hint only if that passes.

mod extra;
mod form;
mod numbers;
#[cfg(test)]
mod tests;
mod texts;

use std::collections::HashSet;

pub use texts::Texts;
use texts::{Suspect, nonblank_lines};

/// The likeliest suspects come first, and each is worked out only when it is asked for.
pub fn suspects(texts: &Texts<'_>) -> impl Iterator<Item = Suspect> {
    let single = [
        form::whitespace,
        form::letter_case,
        form::truncated,
        numbers::overflow,
        numbers::off_by_one,
        numbers::precision,
        form::order,
        extra::counted_prompt,
    ];
    let mut tried = HashSet::from([texts.output.to_owned()]);
    (single.into_iter().filter_map(|find| find(texts)))
        .chain([extra::suspects, guesses].into_iter().flat_map(|find| find(texts)))
        .filter(|_| !texts.expected.trim().is_empty())
        .filter(move |suspect| tried.insert(suspect.mended.clone()))
}

/// A checker accepts outputs that cannot be lined up with the expected one, so mistakes have to be
/// guessed. A guess is worth a run only if it makes the output begin and end more as expected.
fn guesses(texts: &Texts<'_>) -> Vec<Suspect> {
    if texts.comparison.is_some() {
        return Vec::new();
    }
    let expected = landmarks(texts.expected);
    let matching_landmarks = |output: &str| -> [bool; 4] {
        let found = landmarks(output);
        std::array::from_fn(|index| found[index] == expected[index])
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
fn landmarks(output: &str) -> [String; 4] {
    let lines: Vec<_> = nonblank_lines(output).collect();
    let squeezed = |line: Option<&&str>| line.unwrap_or(&"").split_whitespace().collect::<String>();
    let first = squeezed(lines.first());
    let counts = first == lines.len().saturating_sub(1).to_string();
    [first, squeezed(lines.get(1)), squeezed(lines.last()), counts.to_string()]
}
