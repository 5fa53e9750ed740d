//! Edits that make an input's numbers smaller and its words shorter.

use std::ops::Range;

use super::{FEW, edited, span};

/// Edit 0 takes all numbers at once. Each later one takes a token, and then its equals with it.
pub fn simpler(text: &str, at: usize) -> Option<Vec<String>> {
    let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let Some(at) = at.checked_sub(1) else {
        return Some(scaled(
            text,
            &words().filter_map(|it| Some((span(text, it), number(it)?))).collect::<Vec<_>>(),
        ));
    };
    let word = words().nth(at)?;
    let equals: Vec<_> = words().filter(|it| *it == word).map(|it| span(text, it)).collect();
    let everywhere = |new: &String| edited(text, equals.iter().map(|it| (it.clone(), new.clone())));
    let Some(value) = number(word) else {
        let first: String = word.chars().take(1).collect();
        let shorter = [first, "a".into(), "b".into(), word.chars().skip(1).collect()];
        let shorter = shorter.iter().filter(|new| (1..word.len()).contains(&new.len()));
        return Some(shorter.map(everywhere).collect());
    };
    // Steps that halve find the least value that fails in few tries.
    let steps =
        std::iter::successors(Some(value / 2), |step| Some(step / 2)).take_while(|step| *step > 0);
    let smaller = [0, 1].into_iter().chain(steps.take(FEW / 4).map(|step| value - step));
    let smaller: Vec<_> = smaller.filter(|new| *new < value).map(|new| new.to_string()).collect();
    let here = smaller.iter().map(|new| edited(text, [(span(text, word), new.clone())]));
    Some(smaller.iter().map(everywhere).chain(here).collect())
}

/// Large numbers that must keep their ratios shrink only together.
fn scaled(text: &str, numbers: &[(Range<usize>, u128)]) -> Vec<String> {
    let lines = text.lines().count() as u128;
    let large = || numbers.iter().filter(|(_, value)| *value > lines);
    let divided = |by: u128| {
        edited(text, large().map(|(at, value)| (at.clone(), value.div_ceil(by).to_string())))
    };
    let common = large().fold(0, |common, (_, value)| divisor(common, *value));
    [common, 1000, 10, 2].into_iter().filter(|by| *by > 1).map(divided).collect()
}

fn divisor(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { divisor(b, a % b) }
}

/// `0010` is a string of digits, and no number.
fn number(word: &str) -> Option<u128> {
    word.parse().ok().filter(|value: &u128| value.to_string() == word)
}
