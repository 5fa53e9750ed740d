//! Each comparison agrees with a naive one, and explains itself alike at any chunking.
#![no_main]

use std::sync::LazyLock;

use judge_fuzz::check::naive::{Chunked, naive};
use judge_fuzz::check::{Comparison, Mode, Pattern};

static PATTERN: LazyLock<Pattern> =
    LazyLock::new(|| r"<([^>]*)>|=(.*)".to_owned().try_into().unwrap());

fn comparison(choice: u8) -> Comparison {
    let native = Comparison::by;
    let kattis = |flags: &[&str]| Comparison::kattis(flags).unwrap();
    // No short decimal is just this far from another, where the naive one would round otherwise.
    let base = match choice / 2 % 13 {
        0 => native(Mode::Exact, None),
        1 => native(Mode::Lines, None),
        2 => native(Mode::Tokens, None),
        3 => native(Mode::Tokens, Some(0.123_456_789_1)),
        4 => native(Mode::Numbers, None),
        5 => native(Mode::Numbers, Some(0.123_456_789_1)),
        6 => native(Mode::Contains, None),
        7 => native(Mode::Contains, Some(0.123_456_789_1)),
        8 => Comparison { ignore_blank_lines: true, ..native(Mode::Lines, None) },
        9 => native(Mode::Trimmed, None),
        10 => native(Mode::Fields, None),
        11 => kattis(&["space_change_sensitive"]),
        _ => kattis(&["float_absolute_tolerance", "1.2345678912"]),
    };
    let extracts = choice >= 192 && !matches!(base.mode, Mode::Kattis(_));
    let extract = extracts.then(|| PATTERN.clone());
    Comparison { ignore_case: choice % 2 == 1, extract, ..base }
}

/// Two texts that are mostly alike. `|` moves on from both to the first alone, to the second
/// alone, and back to both; `*` repeats the byte before it, to make long lines and numbers.
fn texts(script: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let mut texts = (Vec::new(), Vec::new());
    for (turn, part) in script.split(|&byte| byte == b'|').enumerate() {
        let mut bytes = Vec::new();
        for &byte in part {
            match bytes.last() {
                Some(&last) if byte == b'*' => bytes.extend([last; 100]),
                _ => bytes.push(byte),
            }
        }
        if turn % 3 != 2 {
            texts.0.extend(&bytes);
        }
        if turn % 3 != 1 {
            texts.1.extend(&bytes);
        }
    }
    texts
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, sizes, script @ ..] = data else { return };
    let (comparison, (expected, output)) = (comparison(*choice), texts(script));
    let sizes = [sizes % 16, sizes / 16].map(|size| usize::from(size) + 1);
    let chunked = |bytes| Chunked::new(bytes, &sizes);
    let right = naive(&comparison, &expected, &output);
    assert_eq!(comparison.accepts(&mut chunked(&expected), &mut chunked(&output)).unwrap(), right);

    let (whole, _) = comparison.examine(&mut &expected[..], &mut &output[..]).unwrap();
    let (pieces, _) = comparison.examine(&mut &expected[..], &mut chunked(&output)).unwrap();
    assert_eq!((whole.is_none(), pieces.is_none()), (right, right));
    if let Some((whole, pieces)) = whole.zip(pieces) {
        assert!(whole.diff.rows.iter().any(|row| row.changed));
        assert!(!whole.summary.contains(char::is_control));
        assert_eq!((whole.position, whole.diff), (pieces.position, pieces.diff));
    }
});
