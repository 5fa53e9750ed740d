//! Finds the characters in which two lines differ.

use std::ops::Range;

use super::align::{Pairing, align};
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

impl Emphasis {
    pub fn covers(&self, index: usize) -> bool {
        let next = self.ranges.partition_point(|range| range.end <= index);
        self.ranges.get(next).is_some_and(|range| range.contains(&index))
    }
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
    let pairs = align(&texts[0], &texts[1], &same);
    let runs = pairs.chunk_by(|a, b| a.same == b.same).filter(|run| !run[0].same);
    // With as many pieces on each side they are compared one by one, and otherwise as a whole.
    let even = |run: &[Pairing]| run.iter().all(|pair| pair.expected.and(pair.output).is_some());
    let stretches = runs.flat_map(|run| run.chunks(if even(run) { 1 } else { run.len() }));
    for (index, stretch) in stretches.enumerate() {
        let expected =
            join(lines[0], stretch.iter().filter_map(|pair| Some(rest[0][pair.expected?])));
        let output = join(lines[1], stretch.iter().filter_map(|pair| Some(rest[1][pair.output?])));
        if let Some((expected, output)) = expected.zip(output) {
            let focus = compare_characters([expected, output], &same, &mut found);
            if index == 0 {
                [found[0].focus, found[1].focus] = focus;
            }
        } else {
            found[0].ranges.extend(expected.map(|piece| piece.range()));
            found[1].ranges.extend(output.map(|piece| piece.range()));
        }
    }
    found
}

/// The stretch of `line` from the first of `pieces` to the last.
fn join<'a>(line: &RawLine<'a>, pieces: impl Iterator<Item = Piece<'a>>) -> Option<Piece<'a>> {
    let range = pieces.map(|piece| piece.range()).reduce(|first, last| first.start..last.end)?;
    Some(Piece { start: range.start, bytes: &line.bytes[range] })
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
