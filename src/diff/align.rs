//! Pairs the lines, or the words, of two texts that differ in their first.

use std::time::{Duration, Instant};

use similar::{Algorithm, capture_diff_slices_deadline};

const PATIENCE: Duration = Duration::from_millis(200);
/// Alignments are judged by their beginning, since the items may be cut off at their end.
const JUDGED: usize = 16;

/// Indices into the expected and the printed items.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pairing {
    pub expected: Option<usize>,
    pub output: Option<usize>,
    pub same: bool,
}

/// Pairs items by their place, unless a few missing or extra ones explain far more.
///
/// Answers repeat a lot, so a shortest edit script alone would find chance matches, and show
/// wrong answers as moved ones.
pub fn align(
    expected: &[&[u8]],
    output: &[&[u8]],
    same: &dyn Fn(&[u8], &[u8]) -> bool,
) -> Vec<Pairing> {
    let pair = |i: Option<usize>, j: Option<usize>| {
        let same = i.zip(j).is_some_and(|(i, j)| i + j > 0 && same(expected[i], output[j]));
        Pairing { expected: i, output: j, same }
    };
    let side_by_side = |mut left: std::ops::Range<usize>, mut right: std::ops::Range<usize>| {
        (0..left.len().max(right.len())).map(move |_| pair(left.next(), right.next()))
    };
    let by_place: Vec<_> = side_by_side(0..expected.len(), 0..output.len()).collect();

    let (old, new) = keys(expected, output, same);
    let deadline = Some(Instant::now() + PATIENCE);
    let edits = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let by_edits: Vec<_> =
        edits.iter().flat_map(|edit| side_by_side(edit.old_range(), edit.new_range())).collect();

    let faults = |pairs: &[Pairing]| pairs.iter().take(JUDGED).filter(|pair| !pair.same).count();
    let margin = if expected.len() == output.len() { faults(&by_edits) / 2 } else { 0 };
    if faults(&by_edits) + margin < faults(&by_place) { by_edits } else { by_place }
}

/// Numbers that are equal where the items are the same, which is all that `similar` can compare.
fn keys(
    expected: &[&[u8]],
    output: &[&[u8]],
    same: &dyn Fn(&[u8], &[u8]) -> bool,
) -> (Vec<usize>, Vec<usize>) {
    let first_equal = |item| expected.iter().take_while(|&other| other != item).count();
    let old: Vec<_> = expected.iter().map(first_equal).collect();
    let key = |(j, item): (usize, &&[u8])| {
        // Its own place comes first, as sameness within a tolerance is not transitive.
        let mut candidates = (j..expected.len()).chain(0..j.min(expected.len()));
        let found = candidates.find(|&i| old[i] + j > 0 && same(expected[i], item));
        found.map_or(expected.len() + j, |i| old[i])
    };
    let new = output.iter().enumerate().map(key).collect();
    (old, new)
}
