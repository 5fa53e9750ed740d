//! The value that a call or a test got, beside the one that it expected.

use super::failed_run::{FailedRun, quote};
use super::findings::claiming;
use super::output::{LOST_FRACTION, rounding};
use crate::diff::{Line, Row};
use crate::engine::Findings;
use crate::language::scan::{Syntax, truncates_result};
use crate::results::{Claim, Hint, HintKind, Mismatch};

/// The two values as a diff shows them.
pub struct Values {
    pub wanted: String,
    pub given: String,
    /// Whether they may be the other way round, as the test does not say which is expected.
    pub is_unordered: bool,
}

pub fn values(run: &FailedRun<'_>) -> Option<Values> {
    let of_test = run.attempt.unit.as_ref().and_then(|failure| failure.mismatch.as_ref());
    let is_returned =
        |it: &&Mismatch| it.diff.as_ref().is_some_and(|(title, _)| title == Mismatch::RETURNED);
    let mismatch = of_test.or(run.attempt.mismatches.iter().find(is_returned))?;
    let Mismatch { diff: Some((_, diff)), other_title, .. } = mismatch else { return None };
    let side = |of: fn(&Row) -> &Option<Line>| {
        let lines = diff.rows.iter().filter_map(|row| of(row).as_ref());
        Vec::from_iter(lines.map(|line| line.text().replace('·', " "))).join("\n")
    };
    let (wanted, given) = (side(|row| &row.expected), side(|row| &row.output));
    Some(Values { wanted, given, is_unordered: other_title.is_some() })
}

/// A list that has the right items in another order.
pub fn order(run: &FailedRun<'_>) -> Option<Findings> {
    let Values { wanted, given, .. } = values(run)?;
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
    let is_flag = |it: &&str| matches!(&*it.to_lowercase(), "true" | "false" | "0" | "1");
    let is_choice = wanted.len() == 2 && (given.len() > 2 || wanted.iter().all(is_flag));
    let hint = Hint { kind: HintKind::Order, text };
    (is_same && !is_choice).then(|| claiming(hint, Claim::Pattern("items".into())))
}

/// A number without its fraction, from a function that cuts that off what it returns.
pub fn lost_fraction(run: &FailedRun<'_>) -> Option<Findings> {
    let Values { wanted, given, .. } = values(run)?;
    rounding(&given, &wanted).filter(|(fault, _)| *fault == LOST_FRACTION)?;
    let syntax = Syntax::of(run.subject.language_of(run.test)?);
    let (file, line) = run.student_files().into_iter().find_map(|file| {
        let line = truncates_result(syntax, &file.text)?;
        Some((file.name, line))
    })?;
    let text = format!(
        "{LOST_FRACTION}: you return {}, expected {}. Line {line} of {file} makes a whole number.",
        quote(&given),
        quote(&wanted)
    );
    Some(claiming(Hint { kind: HintKind::Precision, text }, Claim::Pattern(LOST_FRACTION.into())))
}

/// The items of a list that is shown whole.
fn items(list: &str) -> Option<Vec<&str>> {
    let inner = list.strip_prefix('[')?.strip_suffix(']')?;
    let (mut depth, mut open_quote, mut is_escaped) = (0, None, false);
    let is_end = |c: char| {
        match open_quote {
            Some(quote) if c == quote && !is_escaped => open_quote = None,
            Some(_) => is_escaped = c == '\\' && !is_escaped,
            None if "'\"".contains(c) => open_quote = Some(c),
            None => depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c)),
        }
        c == ',' && depth == 0 && open_quote.is_none()
    };
    (!list.contains('…')).then(|| inner.split(is_end).map(str::trim).collect())
}
