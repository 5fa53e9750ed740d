//! What a problem's right outputs look like, as its visible cases show.
//!
//! A line or a word that no right output has may be a prompt or a debug line. One that looks like
//! an answer is a wrong answer, and no hint may excuse it.

use std::collections::HashSet;

use super::query::Pairing;
use super::small;
use crate::engine::Engine;
use crate::problem::Problem;

const CASES: usize = 8;
/// How much of each text is learnt from.
const LINES: usize = 2000;

#[derive(Debug, Clone, Default)]
pub struct Manner {
    /// In lower case.
    pieces: HashSet<String>,
    shapes: HashSet<String>,
    /// Of each case, how its input's lines pair with its output's, if they do.
    pairings: Vec<Option<Pairing>>,
}

impl Manner {
    pub fn of(engine: &Engine, problem: &Problem) -> Self {
        let mut manner = Self::default();
        for case in problem.cases.iter().filter(|case| !case.hidden).take(CASES) {
            if let Ok((test, _)) = engine.load_test(problem, case)
                && let Some((input, expected)) = small(&test.input).zip(small(&test.expected))
            {
                manner.learn("", &expected);
                manner.pairings.push(Pairing::of(&input, &expected));
            }
        }
        manner
    }

    /// A wrong answer may well be made of the input's words, so those are familiar too.
    pub fn learn(&mut self, input: &str, expected: &str) {
        for line in expected.lines().take(LINES) {
            self.shapes.insert(shape(line));
        }
        let lines = input.lines().take(LINES).chain(expected.lines().take(LINES));
        let words = lines.flat_map(pieces).filter(|piece| !is_number(piece));
        self.pieces.extend(words.collect::<HashSet<_>>().into_iter().map(str::to_lowercase));
    }

    pub fn pairs(&self, pairing: Pairing) -> bool {
        self.pairings.iter().all(|other| *other == Some(pairing))
    }

    /// Whether this word or sign is in no right output.
    pub fn is_foreign(&self, piece: &str) -> bool {
        !piece.trim().is_empty()
            && !is_number(piece)
            && !self.pieces.contains(&piece.to_lowercase())
    }

    pub fn has_foreign(&self, text: &str) -> bool {
        pieces(text).any(|piece| self.is_foreign(piece))
    }

    /// Whether `line` could not be mistaken for a part of an answer.
    pub fn is_stray(&self, line: &str) -> bool {
        !line.trim().is_empty() && (self.has_foreign(line) || !self.shapes.contains(&shape(line)))
    }
}

/// A line as a row of numbers and other things: `Al gets 3` is `ww9`.
fn shape(line: &str) -> String {
    line.split_whitespace().map(|token| if is_number(token) { '9' } else { 'w' }).collect()
}

pub fn is_number(piece: &str) -> bool {
    let digits = piece.strip_prefix('-').unwrap_or(piece);
    digits.starts_with(|c: char| c.is_ascii_digit()) && piece.parse::<f64>().is_ok()
}

/// Numbers, words, and every other character by itself. Together they are `text` again.
pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let numeric = digit_at(0) || (first == '-' && digit_at(1));
        let goes_on = |(at, c): &(usize, char)| match numeric {
            true => c.is_alphanumeric() || (*c == '.' && digit_at(at + 1)),
            false => c.is_alphanumeric() && first.is_alphanumeric(),
        };
        let end = text.char_indices().skip(1).find(|it| !goes_on(it));
        let piece;
        (piece, text) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        Some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_its_sign_and_its_point() {
        let found: Vec<_> = pieces("e2->-3.5. 答案:").collect();
        assert_eq!(found, ["e2", "-", ">", "-3.5", ".", " ", "答案", ":"]);
    }
}
