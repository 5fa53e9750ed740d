//! A simple comparison of two whole texts. Tests and the fuzzer check the real one against it.

use std::io::{self, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::lexer;
use super::prefix::{first_character, fold_case};
use super::rules::{Comparison, Mode};

/// A reader that hands out its bytes in pieces of the given sizes, in turn.
pub struct Chunked<'a> {
    bytes: &'a [u8],
    sizes: std::iter::Cycle<std::slice::Iter<'a, usize>>,
}

impl<'a> Chunked<'a> {
    pub fn new(bytes: &'a [u8], sizes: &'a [usize]) -> Self {
        Self { bytes, sizes: sizes.iter().cycle() }
    }
}

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = buffer.len().min(*self.sizes.next().unwrap());
        self.bytes.read(&mut buffer[..size])
    }
}

fn folded(text: &[u8], comparison: &Comparison) -> Vec<u8> {
    let fold = |chunk: std::str::Utf8Chunk| {
        let valid: String = chunk.valid().chars().map(fold_case).collect();
        [valid.as_bytes(), chunk.invalid()].concat()
    };
    match comparison.mode {
        _ if !comparison.ignore_case => text.to_vec(),
        Mode::Kattis(_) => text.to_ascii_lowercase(),
        _ => text.utf8_chunks().flat_map(fold).collect(),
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
    let is_space = |byte: &u8| b" \t\n\x0B\x0C\r".contains(byte);
    let runs = text.chunk_by(|a, b| is_space(a) == is_space(b));
    runs.filter(|run| with_spaces || !is_space(&run[0])).collect()
}

/// The sign, the digits and the power of ten of a number, in a canonical form.
fn exact_value(token: &str) -> Option<(bool, String, i128)> {
    token.parse::<f64>().ok().filter(|_| token.contains(|c: char| c.is_ascii_digit()))?;
    let (mantissa, power) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{whole}{fraction}");
    let digits = all.trim_start_matches(['+', '-', '0']);
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some((false, String::new(), 0));
    }
    let shift = (digits.len() - significant.len()) as i128 - fraction.len() as i128;
    Some((token.starts_with('-'), significant.into(), power.parse::<i128>().ok()? + shift))
}

fn within_tolerance(expected: &[u8], output: &[u8], comparison: &Comparison) -> Option<bool> {
    let (expected, output) = (str::from_utf8(expected).ok()?, str::from_utf8(output).ok()?);
    let (wanted, got) = (expected.parse::<f64>().ok()?, output.parse::<f64>().ok()?);
    let allowed = match comparison.mode {
        Mode::Kattis(rules) => rules.absolute_tolerance?,
        _ => comparison.tolerance? * wanted.abs().max(1.0),
    };
    if comparison.tolerance.is_some() && !expected.contains(['.', 'e', 'E']) {
        return Some(exact_value(expected)? == exact_value(output)?);
    }
    Some(wanted.is_finite() && (wanted - got).abs() <= allowed)
}

fn same_token(expected: &[u8], output: &[u8], comparison: &Comparison) -> bool {
    folded(expected, comparison) == folded(output, comparison)
        || within_tolerance(expected, output, comparison) == Some(true)
}

/// Each number, with `-` for any minus and one spelling for what is not finite.
fn numbers(text: &[u8]) -> Vec<String> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1B\[[0-?]*[A-Za-z]").unwrap());
    CODE.split(text).flat_map(plain_numbers).collect()
}

fn plain_numbers(text: &[u8]) -> Vec<String> {
    const NUMBER: &str = r"^([-−]\$?)?(?:((?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|((?i-u:nan|infinity|inf)))";
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let name = r"^[A-Za-z_](?:[0-9]+(?:\.[0-9]+)*|[A-Za-z_])*";
        [NUMBER, name, "^[A-Za-z_]+"].map(|it| Regex::new(it).unwrap())
    });
    let [number, name, unit] = &*PATTERNS;
    let (mut found, mut at, mut follows_number) = (Vec::new(), 0, false);
    while at < text.len() {
        let (before, rest) = (*text[..at].last().unwrap_or(&b' '), &text[at..]);
        let parts = number.captures(rest).filter(|parts| {
            let goes_on = first_character(&rest[parts[0].len()..]).is_some_and(lexer::is_in_word);
            match (parts.get(1), parts.get(3)) {
                (_, Some(_)) if goes_on => false,
                (Some(_), _) => !before.is_ascii_digit(),
                (None, Some(_)) => before.is_ascii() && !before.is_ascii_alphanumeric(),
                _ => rest[0] != b'.' || !(before.is_ascii_alphanumeric() || before == b'.'),
            }
        });
        let word = if follows_number { unit } else { name };
        follows_number = parts.is_some();
        let Some(parts) = parts else {
            at += word.find(rest).map_or(1, |it| it.len());
            continue;
        };
        let sign = if parts.get(1).is_some() { "-" } else { "" };
        let body = parts.get(2).map_or_else(|| &parts[3][..3], |digits| digits.as_bytes());
        let value = format!("{sign}{}", String::from_utf8_lossy(body).to_lowercase());
        found.push(value.replace("-nan", "nan"));
        at += parts[0].len();
    }
    found
}

/// The tokens of each line that is not blank, with one space for any white space.
fn token_lines(text: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let line = |line: &[u8]| {
        let line = tokens(line, false).join(&b' ');
        lexer::tokens(&line).map(|place| line[place].to_vec()).collect::<Vec<_>>()
    };
    text.split(|&byte| byte == b'\n').map(line).filter(|line| !line.is_empty()).collect()
}

fn contains(expected: &[&[u8]], output: &[&[u8]], comparison: &Comparison) -> bool {
    let lines = output.iter().flat_map(|part| token_lines(part));
    let all: Vec<_> = lines.flat_map(|line| line.into_iter().chain([b"\n".to_vec()])).collect();
    let mut rest = &all[..];
    expected.iter().flat_map(|part| token_lines(part)).all(|line| {
        let fits = |it: &[Vec<u8>]| line.iter().zip(it).all(|(a, b)| same_token(a, b, comparison));
        let found = rest.windows(line.len()).position(fits);
        found.inspect(|start| rest = &rest[start + line.len()..]).is_some()
    })
}

fn extracted<'a>(text: &'a [u8], comparison: &Comparison) -> Vec<&'a [u8]> {
    let Some(pattern) = &comparison.extract else { return vec![text] };
    let mut parts = Vec::new();
    for groups in pattern.regex().captures_iter(text).filter(|groups| !groups[0].is_empty()) {
        let skipped = usize::from(groups.len() > 1);
        parts.extend(groups.iter().skip(skipped).flatten().map(|group| group.as_bytes()));
    }
    parts
}

fn items(part: &[u8], comparison: &Comparison) -> Vec<Vec<u8>> {
    let owned = |items: Vec<&[u8]>| items.into_iter().map(<[u8]>::to_vec).collect();
    match comparison.mode {
        Mode::Lines if comparison.ignore_blank_lines => {
            lines(part).into_iter().filter(|line| !line.is_empty()).collect()
        }
        Mode::Lines if !lines(part).is_empty() => lines(part),
        Mode::Lines => vec![Vec::new()],
        Mode::Trimmed => {
            let is_text = |byte: &u8| !tokens(&[*byte], false).is_empty();
            let start = part.iter().position(is_text).unwrap_or(0);
            let mut kept =
                part[start..part.iter().rposition(is_text).map_or(0, |it| it + 1)].iter();
            let mut lines = vec![Vec::new()];
            while let Some(&byte) = kept.next() {
                match byte {
                    b'\n' => lines.push(Vec::new()),
                    b'\r' if kept.as_slice().starts_with(b"\n") => {}
                    _ => lines.last_mut().unwrap().push(byte),
                }
            }
            lines
        }
        Mode::Fields => {
            let lines = part.split(|&byte| byte == b'\n').map(|line| tokens(line, false));
            let mut lines = Vec::from_iter(lines);
            while lines.len() > 1 && lines.pop_if(|line| line.is_empty()).is_some() {}
            lines.retain(|line| !line.is_empty() || !comparison.ignore_blank_lines);
            owned(lines.into_iter().flat_map(|line| line.into_iter().chain([&b"\n"[..]])).collect())
        }
        Mode::Exact if part.is_empty() => vec![Vec::new()],
        Mode::Exact => owned(part.split_inclusive(|&byte| byte == b'\n').collect()),
        Mode::Tokens | Mode::Contains => owned(tokens(part, false)),
        Mode::Kattis(rules) => owned(tokens(part, rules.space_change_sensitive)),
        Mode::Numbers => numbers(part).into_iter().map(String::into_bytes).collect(),
    }
}

pub fn naive(comparison: &Comparison, expected: &[u8], output: &[u8]) -> bool {
    let (mode, parts) = (comparison.mode, [expected, output].map(|it| extracted(it, comparison)));
    let [wanted, printed] = parts
        .each_ref()
        .map(|parts| parts.iter().flat_map(|part| items(part, comparison)).collect::<Vec<_>>());
    let has_words = !tokens(expected, false).is_empty();
    let needs_items = comparison.extract.is_some()
        || mode == Mode::Contains
        || (mode == Mode::Numbers && has_words);
    if needs_items && wanted.is_empty() {
        let counts_spaces = matches!(mode, Mode::Exact | Mode::Trimmed | Mode::Lines);
        let mode = if counts_spaces { mode } else { Mode::Tokens };
        return naive(&Comparison { mode, extract: None, ..*comparison }, expected, output);
    }
    if mode == Mode::Contains {
        return contains(&parts[0], &parts[1], comparison);
    }
    let value = |item: &[u8]| exact_value(str::from_utf8(item).ok()?);
    let same = |(a, b): (&Vec<u8>, &Vec<u8>)| {
        same_token(a, b, comparison)
            || (mode == Mode::Numbers && value(a).is_some() && value(a) == value(b))
    };
    wanted.len() == printed.len() && wanted.iter().zip(&printed).all(same)
}
