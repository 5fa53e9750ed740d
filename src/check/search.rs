//! Looks for an expected line among the tokens of an output.

use std::ops::Range;

use super::items::{lines, shifted, trim};
use super::lexer;
use super::rules::Comparison;
use crate::diff::is_space;

/// The tokens in which lines are looked for. An empty one, which matches nothing, ends each line.
pub fn tokens<'a>(rules: &'a Comparison, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
    let lines = rules.parts(text).flat_map(move |part| {
        lines(&text[part.clone()]).map(move |line| trim(text, shifted(line, part.start)))
    });
    lines.flat_map(|line| {
        let Range { start, end } = line;
        lexer::tokens(&text[line]).map(move |it| shifted(it, start)).chain(Some(end..end))
    })
}

/// A token of the line, and the token of the output that stands in its place.
pub type NearMiss = [Range<usize>; 2];

/// Takes tokens of the output until it has found `line` of the expected text, and returns the last
/// of them. Otherwise it tells where the output came closest, if it did anywhere.
pub fn find(
    rules: &Comparison,
    [expected, output]: [&[u8]; 2],
    line: Range<usize>,
    tokens: &mut impl Iterator<Item = Range<usize>>,
) -> Result<Range<usize>, Option<NearMiss>> {
    let wanted = lexer::tokens(&expected[line.clone()]).map(|it| shifted(it, line.start));
    let wanted: Vec<_> = wanted.collect();
    let word = |index: usize| &expected[wanted[index].clone()];
    let fits = |index: usize, token: &[u8]| match token.first() {
        Some(&first) if is_space(first) => is_space(word(index)[0]),
        Some(_) => rules.same_item(word(index), token),
        None => false,
    };
    // This is the table of Knuth, Morris and Pratt, which keeps the search linear.
    let mut borders = vec![0; wanted.len() + 1];
    let extend = |borders: &[usize], mut length: usize, token: &[u8]| loop {
        match fits(length, token) {
            true => break length + 1,
            false if length == 0 => break 0,
            false => length = borders[length],
        }
    };
    for index in 1..wanted.len() {
        borders[index + 1] = extend(&borders, borders[index], word(index));
    }

    let (mut matched, mut begun) = (0, Vec::new());
    let (mut closest, mut near_miss) = (0, None);
    let starts_with_number = lexer::is_number(word(0));
    for place in tokens {
        let (token, before) = (&output[place.clone()], matched);
        matched = match rules.tolerance {
            None => extend(&borders, matched, token),
            // Being near is not transitive, so no table helps, and each beginning is followed.
            Some(_) => {
                begun.push(0);
                begun.retain(|&length| fits(length, token));
                begun.iter_mut().for_each(|length| *length += 1);
                begun.first().copied().unwrap_or(0)
            }
        };
        if matched == wanted.len() {
            return Ok(place);
        }
        // Where no beginning is found, the last number is the likeliest attempt at a number.
        let is_attempt = closest == 0 && starts_with_number && lexer::is_number(token);
        if matched <= before && (before > closest || is_attempt) {
            (closest, near_miss) = (before, Some([wanted[before].clone(), place]));
        }
    }
    Err(near_miss)
}
