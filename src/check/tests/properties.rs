//! The streaming comparison against a naive one that holds both texts.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::check::naive::{Chunked, naive};

const PIECES: [&[u8]; 24] = [
    b" ",
    b" ",
    b"\n",
    b"\n",
    b"\r\n",
    b"\t",
    b"\x0C",
    b"0",
    b"0",
    b"1",
    b"7",
    b".",
    b"-",
    b"e",
    b"E",
    b"k",
    b"\0",
    b"\x1B",
    b"\xC3\xA9",
    b"\xC3\x89",
    b"\xE2\x84\xAA",
    b"\xC3",
    b"\xA9",
    &[b'0'; 300],
];

fn comparisons() -> impl Strategy<Value = Comparison> {
    let kattis = |flags: &[&str]| Comparison::kattis(flags).unwrap();
    let all = vec![
        EXACT,
        LINES,
        TOKENS,
        Comparison { tolerance: Some(0.1234), ..TOKENS },
        kattis(&["space_change_sensitive"]),
        kattis(&["float_absolute_tolerance", "1.234"]),
    ];
    (select(all), any::<bool>()).prop_map(|(base, ignore_case)| Comparison { ignore_case, ..base })
}

/// Two texts that are nearly the same, since unrelated ones differ at once.
fn texts() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let piece = || select(&PIECES[..]);
    let alike: Vec<(&[u8], &[u8])> = vec![
        (b"\n", b" \r\n"),
        (b" ", b"\n\t"),
        (b"\xC3\xA9k", b"\xC3\x89\xE2\x84\xAA"),
        (b"1", b"1."),
        (b"e", b"E"),
        (b"", &[b'0'; 300]),
    ];
    let step = prop_oneof![
        12 => piece().prop_map(|piece| (piece, piece)),
        3 => (select(alike), any::<bool>()).prop_map(|((a, b), swap)| if swap { (b, a) } else { (a, b) }),
        1 => (piece(), piece()),
    ];
    prop::collection::vec(step, 0..14).prop_map(|steps| {
        let (expected, output): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        (expected.concat(), output.concat())
    })
}

#[test]
fn the_place_where_an_output_ends_does_not_depend_on_where_a_read_did() {
    let (mut expected, mut output) = (Cursor::new("    1"), Chunked::new(b"    ", &[1]));
    let (difference, _) = TOKENS.examine(&mut expected, &mut output).unwrap();
    assert_eq!(difference.unwrap().position, Position { line: 1, column: 5 });
}

proptest! {
    #![proptest_config(Config {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn streaming_agrees_with_a_naive_comparison_at_any_chunking(
        comparison in comparisons(),
        (expected, output) in texts(),
        sizes in prop::collection::vec(1..9usize, 1..5),
    ) {
        let chunked = |bytes| Chunked::new(bytes, &sizes);
        let right = naive(comparison, &expected, &output);
        prop_assert_eq!(comparison.accepts(&mut chunked(&expected), &mut chunked(&output))?, right);

        let whole = difference(comparison, &expected, &output);
        prop_assert_eq!(whole.is_none(), right);
        let (pieces, _) = comparison.examine(&mut Cursor::new(&expected), &mut chunked(&output))?;
        if let Some((whole, pieces)) = whole.zip(pieces) {
            prop_assert!(whole.diff.rows.iter().any(|row| row.changed));
            prop_assert!(!whole.summary.contains(char::is_control));
            prop_assert_eq!((whole.position, whole.diff), (pieces.position, pieces.diff));
        }
    }
}
