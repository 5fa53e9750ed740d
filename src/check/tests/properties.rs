//! The streaming comparison against a naive one that holds both texts.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::check::letters::fold;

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

/// Hands its bytes out in pieces of these sizes.
struct Chunked<'a>(&'a [u8], std::iter::Cycle<std::slice::Iter<'a, usize>>);

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(*self.1.next().unwrap());
        self.0.read(&mut buffer[..most])
    }
}

fn folded(text: &[u8], comparison: Comparison) -> Vec<u8> {
    match comparison.mode {
        _ if !comparison.ignore_case => text.to_vec(),
        Mode::Kattis(_) => text.to_ascii_lowercase(),
        _ => (text.utf8_chunks())
            .flat_map(|chunk| {
                [chunk.valid().chars().map(fold).collect::<String>().as_bytes(), chunk.invalid()]
                    .concat()
            })
            .collect(),
    }
}

fn lines(text: &[u8]) -> Vec<Vec<u8>> {
    let mut lines: Vec<_> = text.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
    for line in &mut lines {
        while line.pop_if(|byte| b" \t\r".contains(byte)).is_some() {}
    }
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines
}

fn tokens(text: &[u8], with_spaces: bool) -> Vec<&[u8]> {
    let runs = text.chunk_by(|a, b| a.is_ascii_whitespace() == b.is_ascii_whitespace());
    runs.filter(|run| with_spaces || !run[0].is_ascii_whitespace()).collect()
}

/// The sign, the digits and the power of ten of a number, in the one way to write it.
fn exact_value(token: &str) -> Option<(bool, String, i128)> {
    token.parse::<f64>().ok()?;
    let (mantissa, power) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{whole}{fraction}");
    let digits = all.trim_start_matches(['-', '0']);
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some((false, String::new(), 0));
    }
    let shift = (digits.len() - significant.len()) as i128 - fraction.len() as i128;
    Some((token.starts_with('-'), significant.into(), power.parse::<i128>().ok()? + shift))
}

fn close(expected: &[u8], output: &[u8], comparison: Comparison) -> Option<bool> {
    let (expected, output) = (str::from_utf8(expected).ok()?, str::from_utf8(output).ok()?);
    let (wanted, got) = (expected.parse::<f64>().ok()?, output.parse::<f64>().ok()?);
    let allowed = match comparison.mode {
        Mode::Kattis(rules) => rules.absolute_tolerance?,
        _ => comparison.tolerance? * wanted.abs().max(1.0),
    };
    if comparison.mode == Mode::Tokens && !expected.contains(['.', 'e', 'E']) {
        return Some(exact_value(expected) == exact_value(output));
    }
    Some(wanted.is_finite() && (wanted - got).abs() <= allowed)
}

fn naive(comparison: Comparison, expected: &[u8], output: &[u8]) -> bool {
    let (expected, output) = (folded(expected, comparison), folded(output, comparison));
    let with_spaces = match comparison.mode {
        Mode::Exact => return expected == output,
        Mode::Lines => return lines(&expected) == lines(&output),
        Mode::Tokens => false,
        Mode::Kattis(rules) => rules.space_change_sensitive,
    };
    let (expected, output) = (tokens(&expected, with_spaces), tokens(&output, with_spaces));
    let same = |(a, b): (&&[u8], &&[u8])| a == b || close(a, b, comparison) == Some(true);
    expected.len() == output.len() && expected.iter().zip(&output).all(same)
}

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
        let chunked = |bytes| Chunked(bytes, sizes.iter().cycle());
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
