//! An output that shows a function's missing result, as `None` or `undefined`.

use super::texts::{Suspect, Texts, joined};
use crate::explain::pieces::pieces;
use crate::results::HintKind;

/// This follows "Your function prints its answer".
pub const PRINTS_INSTEAD: &str = "instead of returning it. Use `return`: what a function prints \
    does not reach the code that calls it.";

pub fn returns_nothing(no_value: &str) -> String {
    format!(
        "Your function gives `{no_value}` here. Check that it reaches a `return` with the answer. \
         Some calls, such as those that print or that change a list, give no value to return."
    )
}

pub fn suspects(texts: &Texts<'_>) -> Vec<Suspect> {
    let has = |text: &str, word: &str| pieces(text).any(|piece| piece == word);
    let is_own = |word: &&str| {
        has(texts.output, word) && !has(texts.input, word) && !has(texts.expected, word)
    };
    // Where right outputs have the word, it is an answer.
    let Some(word) = texts.no_value.filter(is_own).filter(|it| texts.profile.is_foreign(it)) else {
        return Vec::new();
    };
    let suspect =
        |text, mended: String| Suspect::new(HintKind::NoReturn, text, mended).by_pattern(word);
    let printed = format!(
        "Your function prints its answer {PRINTS_INSTEAD} The caller gets `{word}`, and prints that."
    );
    let without = joined(texts.output.lines().filter(|line| line.trim() != word));
    // The word stands where an answer should, which may be a line of several words.
    let mut wanted = texts.expected.lines();
    let in_place = texts.output.lines().map(|line| match (wanted.next(), line.trim() == word) {
        (Some(right), true) => right,
        _ => line,
    });
    let by_token = texts.mend(|printed, _| printed == word).map(|(mended, _)| mended);
    let in_place = [joined(in_place)].into_iter().chain(by_token);
    let given = in_place.map(|mended| suspect(returns_nothing(word), mended));
    [suspect(printed, without)].into_iter().chain(given).collect()
}
