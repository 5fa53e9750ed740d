//! Picks out of a text the items that count: its numbers, its lines or what a pattern matches.

use std::ops::Range;

use super::lexer;
use super::rules::{Comparison, Mode};
use crate::diff::{is_blank, is_space};

/// A comparison that picks items holds the expected text in memory, so its size is bounded.
pub const MAX_EXPECTED_BYTES: u64 = 64 << 20;
/// With a tolerance, the time to look for a line grows with its tokens, so those are bounded.
pub const MAX_INEXACT_TOKENS: usize = 100;

/// Places in a text, in order. Each is found only when it is asked for.
pub type Places<'a> = Box<dyn Iterator<Item = Range<usize>> + 'a>;

/// Why a comparison cannot test outputs against an expected text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unusable {
    TooLarge,
    NoMatch,
    BlankMatches,
    NoNumber,
    NoLine,
    LongLine,
}

impl Comparison {
    /// What `extract` picks out, or else the whole text.
    pub(super) fn parts<'a>(&'a self, text: &'a [u8]) -> Places<'a> {
        let Some(regex) = self.extract.as_ref().map(|pattern| pattern.regex()) else {
            return Box::new(std::iter::once(0..text.len()));
        };
        if regex.captures_len() == 1 {
            return Box::new(
                regex.find_iter(text).map(|it| it.range()).filter(|it| !it.is_empty()),
            );
        }
        let matches = regex.captures_iter(text).filter(|groups| !groups[0].is_empty());
        Box::new(matches.flat_map(|groups| {
            groups.iter().skip(1).flatten().map(|group| group.range()).collect::<Vec<_>>()
        }))
    }

    /// The items that are compared. None goes on past a line end.
    pub fn items<'a>(&'a self, text: &'a [u8]) -> Places<'a> {
        Box::new(self.parts(text).flat_map(move |part| {
            self.items_of_part(&text[part.clone()]).map(move |item| shifted(item, part.start))
        }))
    }

    fn items_of_part<'a>(&self, part: &'a [u8]) -> Places<'a> {
        let has_text = |line: &Range<usize>| !line.is_empty();
        let without_end =
            move |line: Range<usize>| trim_end(part, line, |byte| is_blank(byte) || byte == b'\n');
        match self.mode {
            Mode::Exact => Box::new(lines(part)),
            Mode::Trimmed => {
                let whole = trim(part, 0..part.len());
                Box::new(lines(&part[whole.clone()]).map(move |line| {
                    let line = shifted(line, whole.start);
                    let mut ends = [&b"\r\n"[..], b"\n"].into_iter();
                    let end = ends.find(|end| part[line.clone()].ends_with(end));
                    line.start..line.end - end.map_or(0, <[u8]>::len)
                }))
            }
            Mode::Fields => {
                let kept = lines(&part[trim_end(part, 0..part.len(), is_space)]);
                let counts_blank_lines = !self.ignore_blank_lines;
                let kept = kept.map(|line| trim_end(part, line, is_space));
                Box::new(kept.filter(move |line| counts_blank_lines || has_text(line)))
            }
            Mode::Lines if self.ignore_blank_lines => {
                Box::new(lines(part).map(without_end).filter(has_text))
            }
            Mode::Lines => Box::new(lines(&part[without_end(0..part.len())]).map(without_end)),
            Mode::Tokens | Mode::Kattis(_) => Box::new(words(part)),
            Mode::Numbers => Box::new(lexer::numbers(part)),
            Mode::Contains => Box::new(lines(part).map(|line| trim(part, line)).filter(has_text)),
        }
    }

    /// Why `expected` would test nothing, or too slowly. It may be cut off past the size limit.
    pub fn cannot_use(&self, expected: &[u8]) -> Option<Unusable> {
        let is_long = |line: Range<usize>| {
            let line = &expected[line];
            let mut tokens = lexer::tokens(line).filter(|token| !is_space(line[token.start]));
            tokens.nth(MAX_INEXACT_TOKENS).is_some()
        };
        let is_inexact = self.mode == Mode::Contains && self.tolerance.is_some();
        if self.picks_items() && expected.len() as u64 > MAX_EXPECTED_BYTES {
            Some(Unusable::TooLarge)
        } else if is_inexact && self.items(expected).any(is_long) {
            Some(Unusable::LongLine)
        } else {
            self.finds_nothing(expected)
        }
    }

    pub(super) fn finds_nothing(&self, expected: &[u8]) -> Option<Unusable> {
        if !self.is_partial() || self.items(expected).next().is_some() {
            return None;
        }
        match self.mode {
            _ if self.extract.as_ref().is_some_and(|it| !it.regex().is_match(expected)) => {
                Some(Unusable::NoMatch)
            }
            // An empty text asks for an output without numbers, as an empty list has none.
            Mode::Numbers if self.extract.is_none() && words(expected).next().is_none() => None,
            Mode::Numbers => Some(Unusable::NoNumber),
            _ if self.extract.is_some() => Some(Unusable::BlankMatches),
            _ => Some(Unusable::NoLine),
        }
    }
}

/// The lines with their ends. An empty text is one empty line.
pub fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let unended = (!text.ends_with(b"\n")).then_some(text.len());
    let ends = memchr::memchr_iter(b'\n', text).map(|index| index + 1).chain(unended);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
}

/// What lies between white space.
pub fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let all = text.split(|&byte| is_space(byte)).scan(0, |next, word| {
        let start = std::mem::replace(next, *next + word.len() + 1);
        Some(start..start + word.len())
    });
    all.filter(|word| !word.is_empty())
}

pub fn shifted(place: Range<usize>, by: usize) -> Range<usize> {
    place.start + by..place.end + by
}

pub fn trim(text: &[u8], place: Range<usize>) -> Range<usize> {
    let leading = text[place.clone()].iter().take_while(|&&byte| is_space(byte)).count();
    trim_end(text, place.start + leading..place.end, is_space)
}

pub fn trim_end(text: &[u8], place: Range<usize>, unwanted: fn(u8) -> bool) -> Range<usize> {
    let trailing = text[place.clone()].iter().rev().take_while(|&&byte| unwanted(byte)).count();
    place.start..place.end - trailing
}
