//! Finds the numbers and the words in text that was written for people.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::number::Number;
use super::prefix::first_character;
use crate::diff::is_space;

/// A currency sign may stand between a minus and its digits.
const MINUS_SIGNS: [&str; 4] = ["-$", "-", "−$", "−"];
const ESCAPE: u8 = 0x1B;
const NOT_FINITE: [&str; 3] = ["nan", "inf", "infinity"];

/// Where the numbers are. Digits in a word that begins with a letter, such as `x2`, are none,
/// nor are those of a terminal's codes for colours and the like.
pub fn numbers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let codes = memchr::memchr_iter(ESCAPE, text).filter_map(|at| Some(at..end_of_code(text, at)?));
    let codes = codes.chain(std::iter::once(text.len()..text.len()));
    let parts = codes.scan(0, |start, code| Some(std::mem::replace(start, code.end)..code.start));
    parts.flat_map(|Range { start, end }| {
        plain_numbers(&text[start..end]).map(move |it| start + it.start..start + it.end)
    })
}

/// The end of the control sequence at `start`, such as `ESC[1;32m`.
fn end_of_code(text: &[u8], start: usize) -> Option<usize> {
    text[start..].starts_with(&[ESCAPE, b'[']).then_some(())?;
    let last = end_of_run(text, start + 2, |byte| (b'0'..=b'?').contains(&byte));
    text.get(last)?.is_ascii_alphabetic().then_some(last + 1)
}

fn plain_numbers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || byte == b'_';
    let (mut next, mut number_end) = (0, None);
    std::iter::from_fn(move || {
        loop {
            let (start, &byte) = (next, text.get(next)?);
            if let Some(end) = end_of_number(text, start) {
                (next, number_end) = (end, Some(end));
                return Some(start..end);
            }
            next = match is_letter(byte) {
                // The letters after a number are its unit or an operator, as in `1h30m` and `3x4`.
                true if number_end == Some(start) => end_of_run(text, start, is_letter),
                true => end_of_word(text, start, |c| c.is_ascii_alphanumeric() || c == '_'),
                false => start + 1,
            };
        }
    })
}

/// Splits a line into numbers, words, runs of white space, terminal codes, and other characters one by one.
pub fn tokens(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        next = match is_space(*line.get(start)?) {
            true => end_of_run(line, start, is_space),
            false => end_of_word(line, end_of_number(line, start).unwrap_or(start), is_in_word),
        };
        if next == start {
            let one = first_character(&line[start..]).map_or(1, char::len_utf8);
            next = end_of_code(line, start).unwrap_or(start + one);
        }
        Some(start..next)
    })
}

/// Whether all of `token` is one number.
pub fn is_number(token: &[u8]) -> bool {
    end_of_number(token, 0) == Some(token.len())
}

/// A number as [`Number`] reads it, with one spelling for each value that is not finite.
pub fn canonical(number: &[u8]) -> Vec<u8> {
    let sign = sign_length(number);
    let minus: &[u8] = if sign > 0 { b"-" } else { b"" };
    match number.get(sign) {
        Some(b'n' | b'N') => b"nan".to_vec(),
        Some(b'i' | b'I') => [minus, b"inf"].concat(),
        _ => [minus, &number[sign..]].concat(),
    }
}

/// Whether two canonical numbers have the same value, however many digits that takes.
pub fn have_equal_values(a: &[u8], b: &[u8]) -> bool {
    a == b || Number::of(a).equals(&Number::of(b))
}

/// The scripts of wide characters put no space between words, so each is a token of its own.
pub fn is_in_word(c: char) -> bool {
    match c.width() {
        Some(0) => true,
        Some(1) => c.is_alphanumeric() || c == '_',
        _ => false,
    }
}

fn sign_length(text: &[u8]) -> usize {
    MINUS_SIGNS.iter().find(|sign| text.starts_with(sign.as_bytes())).map_or(0, |sign| sign.len())
}

fn end_of_number(text: &[u8], start: usize) -> Option<usize> {
    let is_digit = |index: usize| text.get(index).is_some_and(u8::is_ascii_digit);
    let end_of_digits = |index| end_of_run(text, index, |byte| byte.is_ascii_digit());
    let before = start.checked_sub(1).map_or(b' ', |index| text[index]);
    // After a digit, a minus is a dash or an operator, as in `1-2` and in dates.
    let body = start + if before.is_ascii_digit() { 0 } else { sign_length(&text[start..]) };
    let mut end = end_of_digits(body);
    // After a word or another point, a point is punctuation, as in `No.5` and `...5`.
    let is_punctuation = end == start && (before.is_ascii_alphanumeric() || before == b'.');
    if text.get(end) == Some(&b'.') && is_digit(end + 1) && !is_punctuation {
        end = end_of_digits(end + 1);
    }
    if end == body {
        let starts_word = body > start || !(before.is_ascii_alphanumeric() || before >= 0x80);
        let is_it = |word: &&str| {
            let found = text.get(body..body + word.len());
            found.is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
                && !first_character(&text[body + word.len()..]).is_some_and(is_in_word)
        };
        return NOT_FINITE
            .into_iter()
            .find(is_it)
            .filter(|_| starts_word)
            .map(|it| body + it.len());
    }
    let power = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
    let has_power = matches!(text.get(end), Some(b'e' | b'E')) && is_digit(power);
    Some(if has_power { end_of_digits(power) } else { end })
}

fn end_of_run(text: &[u8], start: usize, wanted: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&byte| wanted(byte)).count()
}

/// A point between two digits does not end a word, so `v1.2` is one.
fn end_of_word(text: &[u8], start: usize, wanted: impl Fn(char) -> bool) -> usize {
    let is_digit = |index: usize| text.get(index).is_some_and(u8::is_ascii_digit);
    let mut end = start;
    while let Some(c) = first_character(&text[end..]) {
        let joins_digits = c == '.' && end > 0 && is_digit(end - 1) && is_digit(end + 1);
        if !wanted(c) && !joins_digits {
            break;
        }
        end += c.len_utf8();
    }
    end
}
