//! Comparisons, from the outside.

mod diffs;
mod properties;
mod verdicts;

use std::io::Cursor;

use super::*;

const EXACT: Comparison = Comparison { mode: Mode::Exact, ignore_case: false, tolerance: None };
const LINES: Comparison = Comparison { mode: Mode::Lines, ..EXACT };
const TOKENS: Comparison = Comparison { mode: Mode::Tokens, ..EXACT };
const NUMBERS: Comparison = Comparison { tolerance: Some(1e-6), ..TOKENS };

fn difference(
    comparison: Comparison,
    expected: impl AsRef<[u8]>,
    output: impl AsRef<[u8]>,
) -> Option<Difference> {
    let (mut expected, mut output) = (Cursor::new(expected.as_ref()), output.as_ref());
    let length = output.len() as u64;
    let (difference, recording) = comparison.examine(&mut expected, &mut output).unwrap();
    assert_eq!(recording.bytes, length);
    difference
}
