//! What a problem's right outputs look like, as its visible cases show.
//!
//! A line or a word that no right output has may be a prompt or a debug line. One that looks like
//! an answer is a wrong answer, and no hint may excuse it.

use std::collections::{HashMap, HashSet};

use super::failed_run::small_text;
use super::pieces::{is_number, pieces};
use crate::check::Comparison;
use crate::engine::{Engine, load_test};
use crate::model::Problem;

/// A profile is learnt from this many cases, and from this many lines of each text.
const MAX_CASES: usize = 8;
pub const MAX_LINES: usize = 2000;

/// The words and the shapes of line that right outputs have.
#[derive(Debug, Clone, Default)]
pub struct OutputProfile {
    /// The words and signs, in lower case.
    pieces: HashSet<String>,
    shapes: HashSet<String>,
    /// In how many of the cases' outputs each word stands.
    counts: HashMap<String, usize>,
    /// The lines, or the parts of them that are compared, that are answers in words.
    answers: HashSet<String>,
    /// The [`header_lines`] of each case.
    headers: Vec<Option<usize>>,
}

impl OutputProfile {
    pub fn of(engine: &Engine, problem: &Problem) -> Self {
        let mut profile = Self::default();
        for case in problem.cases.iter().filter(|case| !case.hidden).take(MAX_CASES) {
            if let Ok((test, _)) = load_test(&engine.host.cache, problem, case)
                && let Some(input) = small_text(&test.run.input)
                && let Some(expected) = small_text(test.answer())
            {
                profile.add_case(&input, &expected, test.expect.check.comparison());
            }
        }
        profile
    }

    pub fn add_case(&mut self, input: &str, expected: &str, comparison: Option<&Comparison>) {
        self.learn("", expected);
        self.headers.push(header_lines(input, expected));
        let words = expected.lines().take(MAX_LINES).flat_map(pieces).map(str::to_lowercase);
        for word in words.collect::<HashSet<_>>() {
            *self.counts.entry(word).or_default() += 1;
        }
        let answers: Vec<_> = match comparison.filter(|it| it.is_partial()) {
            Some(it) => it.items(expected.as_bytes()).filter_map(|at| expected.get(at)).collect(),
            None => expected.lines().collect(),
        };
        let is_worded = |it: &&str| it.chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        let answers = answers.into_iter().take(MAX_LINES).map(str::trim).filter(is_worded);
        self.answers.extend(answers.map(str::to_owned));
    }

    pub fn cases(&self) -> usize {
        self.headers.len()
    }

    /// Whether the right outputs have no other words than 0 and 1.
    pub fn is_binary(&self) -> bool {
        self.cases() > 1 && self.counts.keys().all(|it| matches!(it.trim(), "" | "0" | "1"))
    }

    /// Whether every right output has this word, so that it is no part of the answer.
    pub fn is_fixed(&self, word: &str) -> bool {
        self.counts.get(&word.to_lowercase()) == Some(&self.cases())
    }

    /// Whether `text` holds the answer to some case, as `Not Leap YearLeap Year` holds two.
    pub fn has_answer(&self, text: &str) -> bool {
        let is_inside = |at: usize, answer: &str| {
            let (before, after) = (&text[..at], &text[at + answer.len()..]);
            after.starts_with(char::is_lowercase)
                || (before.ends_with(char::is_alphabetic) && answer.starts_with(char::is_lowercase))
        };
        self.answers.iter().any(|it| text.match_indices(it).any(|(at, _)| !is_inside(at, it)))
    }

    /// A wrong answer may well be made of the input's words, so those are familiar too.
    pub fn learn(&mut self, input: &str, expected: &str) {
        self.shapes.extend(expected.lines().take(MAX_LINES).map(shape));
        let lines = input.lines().take(MAX_LINES).chain(expected.lines().take(MAX_LINES));
        let words = lines.flat_map(pieces).filter(|piece| !is_number(piece));
        self.pieces.extend(words.collect::<HashSet<_>>().into_iter().map(str::to_lowercase));
    }

    pub fn always_has_header(&self, lines: usize) -> bool {
        self.headers.iter().all(|other| *other == Some(lines))
    }

    /// Whether this word or sign is in no right output.
    pub fn is_foreign(&self, piece: &str) -> bool {
        let is_word_or_sign = !piece.trim().is_empty() && !is_number(piece);
        is_word_or_sign && !self.pieces.contains(&piece.to_lowercase())
    }

    pub fn has_foreign(&self, text: &str) -> bool {
        pieces(text).any(|piece| self.is_foreign(piece))
    }

    /// Whether `line` could not be mistaken for a part of an answer.
    pub fn is_stray(&self, line: &str) -> bool {
        !line.trim().is_empty() && (self.has_foreign(line) || !self.shapes.contains(&shape(line)))
    }
}

/// How many lines come before the queries, in an input with one query for each line of the output.
/// That is none, or one that holds just their number.
pub fn header_lines(input: &str, expected: &str) -> Option<usize> {
    let [mut input, mut answers]: [Vec<_>; 2] =
        [input, expected].map(|text| text.trim_end().lines().map(str::trim).collect());
    let width = |line: &&str| line.split_whitespace().count();
    let is_even = |lines: &[&str]| lines.windows(2).all(|two| width(&two[0]) == width(&two[1]));
    let header = match input.first()?.parse::<usize>() {
        Ok(count) if answers.len() == count && input.len() == count + 1 => 1,
        _ if input.len() == answers.len() && is_even(&input) => 0,
        _ => return None,
    };
    // As many lines come out of sorting or reversing them, and none answers its neighbour.
    input[header..].sort_unstable();
    answers.sort_unstable();
    (input[header..] != answers).then_some(header)
}

/// A line as a row of numbers and other things: `Al gets 3` is `ww9`.
fn shape(line: &str) -> String {
    line.split_whitespace().map(|token| if is_number(token) { '9' } else { 'w' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_numbers_of_lines_are_not_enough() {
        assert_eq!(header_lines("a1 b2\nh8 g7\n", "4\n4\n"), Some(0));
        assert_eq!(header_lines("2\n1 2\n3 4 5\n", "3\n12\n"), Some(1));
        assert_eq!(header_lines("3\n1 2\n3 4\n", "3\n7\n"), None, "the count is another's");
        assert_eq!(header_lines("3\n9\n5\n7\n", "5\n7\n9\n"), None, "sorted");
        assert_eq!(header_lines("3 1\nBOOK Al 3\n", "Al gets 3\nleft 0\n"), None, "a header");
    }
}
