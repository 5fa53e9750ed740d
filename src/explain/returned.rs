//! The value that a call or a test got, beside the one that it expected.

use super::failed_run::{FailedRun, claiming, quote};
use crate::diff::{Line, Row};
use crate::engine::Findings;
use crate::results::{Claim, Hint, HintKind, Mismatch};

/// The expected value, the student's, and whether the two may be the other way round.
pub fn values(run: &FailedRun<'_>) -> Option<(String, String, bool)> {
    let of_test = run.attempt.unit.as_ref().and_then(|failure| failure.mismatch.as_ref());
    let mismatch = of_test.or(run.attempt.mismatches.first().filter(|_| run.test.is_call()))?;
    let Mismatch { diff: Some((_, diff)), other_title, .. } = mismatch else { return None };
    let side = |of: fn(&Row) -> &Option<Line>| {
        let lines = diff.rows.iter().filter_map(|row| of(row).as_ref());
        Vec::from_iter(lines.map(|line| line.text().replace('·', " "))).join("\n")
    };
    Some((side(|row| &row.expected), side(|row| &row.output), other_title.is_some()))
}

/// A list that has the right items in another order.
pub fn order(run: &FailedRun<'_>) -> Option<Findings> {
    let (wanted, given, _) = values(run)?;
    let (mut wanted, mut given) = (items(&wanted)?, items(&given)?);
    let (early, due) = given.iter().zip(&wanted).find(|(a, b)| a != b)?;
    let (early, due) = (quote(early), quote(due));
    let text =
        format!("You return the right items in the wrong order: {early} is where {due} is due.");
    wanted.sort_unstable();
    given.sort_unstable();
    let is_same = wanted == given;
    // Two values in each other's places, such as `True` and `False`, are wrong answers.
    wanted.dedup();
    let hint = Hint { kind: HintKind::Order, text };
    (is_same && (wanted.len() > 2 || wanted.len() == given.len()))
        .then(|| claiming(hint, Claim::Pattern("items".into())))
}

/// The items of a list that is shown whole.
fn items(list: &str) -> Option<Vec<&str>> {
    let (inner, mut depth) = (list.strip_prefix('[')?.strip_suffix(']')?, 0);
    let is_end = |c: char| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        c == ',' && depth == 0
    };
    (!list.contains('…')).then(|| inner.split(is_end).map(str::trim).collect())
}
