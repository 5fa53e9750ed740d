//! Finds the characters in which two lines differ.

use std::ops::Range;

use super::align::align;
use super::window::RawLine;
use super::{Likeness, Spacing, is_space};

/// How many words and gaps are compared after the first that differs. No more fit on a screen.
const PIECES: usize = 200;

/// What to emphasise in one line.
#[derive(Debug, Clone, Default)]
pub struct Emphasis {
    /// Byte ranges, in order.
    pub ranges: Vec<Range<usize>>,
    /// The byte at which the line first differs, even if that is by lacking something.
    pub focus: usize,
}

/// A stretch of a line.
#[derive(Clone, Copy)]
struct Piece<'a> {
    start: usize,
    bytes: &'a [u8],
}

impl Piece<'_> {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }
}

pub fn compare(lines: [&RawLine; 2], likeness: &Likeness) -> [Emphasis; 2] {
    let starts = match lines.map(|line| line.focus) {
        [Some(i), Some(j)] => word_starts([&lines[0].bytes[..i], &lines[1].bytes[..j]]),
        _ => [0, 0],
    };
    let [expected, output] =
        [0, 1].map(|side| pieces(lines[side].bytes, starts[side], likeness.spacing));
    let same = |a: &[u8], b: &[u8]| {
        a == b || (!is_space(a[0]) && !is_space(b[0]) && (likeness.same)(a, b))
    };
    let agreed = expected.iter().zip(&output).take_while(|(a, b)| same(a.bytes, b.bytes)).count();
    let rest = [&expected, &output].map(|all| &all[agreed..all.len().min(agreed + PIECES)]);
    let texts = rest.map(|rest| rest.iter().map(|piece| piece.bytes).collect::<Vec<_>>());

    let mut found = [0, 1].map(|side| Emphasis {
        ranges: Vec::new(),
        focus: rest[side].first().map_or(lines[side].bytes.len(), |piece| piece.start),
    });
    for (index, pair) in align(&texts[0], &texts[1], &same).into_iter().enumerate() {
        match (pair.expected.map(|i| rest[0][i]), pair.output.map(|j| rest[1][j])) {
            _ if pair.same => {}
            (Some(expected), Some(output)) => {
                let focus = compare_characters([expected, output], &same, &mut found);
                if index == 0 {
                    [found[0].focus, found[1].focus] = focus;
                }
            }
            (expected, output) => {
                found[0].ranges.extend(expected.map(|piece| piece.range()));
                found[1].ranges.extend(output.map(|piece| piece.range()));
            }
        }
    }
    found
}

/// Goes back from the ends of two agreeing beginnings to the start of the word they share.
fn word_starts(agreed: [&[u8]; 2]) -> [usize; 2] {
    let begun = agreed.map(|text| text.iter().rev().take_while(|&&byte| !is_space(byte)).count());
    let inside_word = !begun.contains(&0);
    [0, 1].map(|side| agreed[side].len() - if inside_word { begun[side] } else { 0 })
}

/// The words from `start` on and, where they count, each white space character.
fn pieces(line: &[u8], mut start: usize, spacing: Spacing) -> Vec<Piece<'_>> {
    let pieces = line[start..].chunk_by(|&a, &b| !is_space(a) && !is_space(b)).map(|bytes| {
        start += bytes.len();
        Piece { start: start - bytes.len(), bytes }
    });
    pieces.filter(|piece| spacing != Spacing::Free || !is_space(piece.bytes[0])).collect()
}

fn characters(word: Piece<'_>) -> Vec<Piece<'_>> {
    let mut start = word.start;
    let characters = word.bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().split_inclusive(|_| true).map(str::as_bytes);
        valid.chain(chunk.invalid().chunks(1))
    });
    let piece = |bytes| {
        let piece = Piece { start, bytes };
        start = piece.range().end;
        piece
    };
    characters.map(piece).collect()
}

/// Emphasises what lies between the common beginning and end, and returns where that starts.
fn compare_characters(
    words: [Piece; 2],
    same: &dyn Fn(&[u8], &[u8]) -> bool,
    found: &mut [Emphasis; 2],
) -> [usize; 2] {
    let [a, b] = words.map(characters);
    // Digits are not numbers by themselves, so no tolerance may excuse one.
    let agree = |(a, b): &(&Piece, &Piece)| {
        a.bytes == b.bytes || (!a.bytes[0].is_ascii_digit() && same(a.bytes, b.bytes))
    };
    let before = a.iter().zip(&b).take_while(agree).count();
    let (a, b) = (&a[before..], &b[before..]);
    if a.len() == b.len() {
        for (a, b) in a.iter().zip(b).filter(|pair| !agree(pair)) {
            found[0].ranges.push(a.range());
            found[1].ranges.push(b.range());
        }
    } else {
        let after = a.iter().rev().zip(b.iter().rev()).take_while(agree).count();
        found[0].ranges.extend(a[..a.len() - after].iter().map(Piece::range));
        found[1].ranges.extend(b[..b.len() - after].iter().map(Piece::range));
    }
    [(a, words[0]), (b, words[1])]
        .map(|(rest, word)| rest.first().map_or(word.range().end, |c| c.start))
}
