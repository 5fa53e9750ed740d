//! Numbers that are wrong in a telling way: wrapped, rounded, or off by one.

use super::{Change, Suspect, Texts, joined};
use crate::explain::manner::is_number;
use crate::explain::quote;
use crate::results::HintKind;

impl Change<'_> {
    fn words(&self) -> String {
        let (printed, expected) = (quote(self.printed), quote(self.expected));
        format!("in line {} you print {printed}, expected {expected}", self.line)
    }
}

pub fn overflow(texts: &Texts<'_>) -> Option<Suspect> {
    let (mended, changes) = texts.mend(|printed, wanted| wrapped(printed, wanted).is_some())?;
    let first = changes.first()?;
    let bits = wrapped(first.printed, first.expected)?;
    // Many large answers wrap to these, and so many other mistakes print them.
    let is_plain = changes.iter().all(|it| matches!(it.printed, "0" | "1" | "-1"));
    let fits = first.expected.parse::<i64>().is_ok() || first.expected.parse::<u64>().is_ok();
    let remedy = match bits {
        _ if is_plain && (texts.never_wraps || !fits) => return None,
        _ if first.expected.starts_with('-')
            && !first.printed.starts_with('-')
            && first.expected.len() < 11 =>
        {
            "Use a signed type, for the variables and for printing them."
        }
        32 if fits => {
            "Use a 64-bit type (`long long`, `long`, `i64`), also for the steps on the way."
        }
        _ => "Use a wider type, or big integers.",
    };
    let text = format!(
        "A number overflows: {}. Yours is that number wrapped to {bits} bits. {remedy}",
        first.words()
    );
    Some(Suspect::new(HintKind::Overflow, text, mended))
}

/// The size of the integer type, signed or not, in which `wanted` becomes `printed`.
fn wrapped(printed: &str, wanted: &str) -> Option<u32> {
    let printed = integer(printed).filter(|printed| Some(*printed) != integer(wanted))?;
    let digits = wanted.strip_prefix('-').unwrap_or(wanted);
    let add = |sum: u64, c: char| Some(sum.wrapping_mul(10).wrapping_add(c.to_digit(10)?.into()));
    let low = digits.chars().try_fold(0, add).filter(|_| !digits.is_empty())?;
    let low = if wanted.starts_with('-') { low.wrapping_neg() } else { low };
    let narrow = [i128::from(low as i32), i128::from(low as u32)];
    let wide = [i128::from(low as i64), i128::from(low)];
    [(32, narrow), (64, wide)]
        .into_iter()
        .find(|(_, it)| it.contains(&printed))
        .map(|(bits, _)| bits)
}

/// Only as integers are usually written: `007` and `010110` are strings of digits.
fn integer(token: &str) -> Option<i128> {
    token.parse().ok().filter(|number: &i128| number.to_string() == token)
}

pub fn off_by_one(texts: &Texts<'_>) -> Option<Suspect> {
    let step = |printed: &str, wanted: &str| integer(printed)?.checked_sub(integer(wanted)?);
    let (mended, changes) = texts.mend(|a, b| matches!(step(a, b), Some(1 | -1)))?;
    let first = changes.first()?;
    let by = step(first.printed, first.expected)?;
    let is_even = changes.iter().all(|it| step(it.printed, it.expected) == Some(by));
    // -1 stands for "none", and 0 and 1 for "no" and "yes": such answers are wrong, not near.
    let is_none = changes.iter().all(|it| it.printed == "-1" || it.expected == "-1");
    let tokens = || [texts.output, texts.expected].into_iter().flat_map(str::split_whitespace);
    let is_choice = tokens().all(|it| it == "0" || it == "1") && tokens().nth(4).is_some();
    let subject = if changes.len() == 1 { "Your one wrong number" } else { "Every wrong number" };
    let text = format!("{subject} is {}: {}. {ADVICE}", amount(by), first.words());
    (is_even && !is_none && !is_choice).then(|| Suspect::new(HintKind::OffByOne, text, mended))
}

const ADVICE: &str = "Check where your counting starts and ends.";

fn amount(by: i128) -> &'static str {
    if by > 0 { "1 too large" } else { "1 too small" }
}

/// Usual slips by one, in an output that may differ from the expected one.
pub fn shifted(texts: &Texts<'_>) -> Vec<Suspect> {
    let lines: Vec<_> = texts.output.trim_end().lines().collect();
    let end = lines.len();
    if end < 2 {
        return Vec::new();
    }
    // The smallest change first.
    let parts = [
        (end - 1..end, "The number in your last line"),
        (0..1, "The number in your first line"),
        (1..end, "After the first line, every number"),
        (0..end, "Every number"),
    ];
    let mut suspects = Vec::new();
    for ((part, subject), by) in parts.iter().flat_map(|part| [(part, -1), (part, 1)]) {
        let shift = |token: &str| match integer(token) {
            Some(number) => number.saturating_sub(by).to_string(),
            None => token.to_owned(),
        };
        let mend = |line: &str| line.split(' ').map(shift).collect::<Vec<_>>().join(" ");
        let (printed, wanted) = (lines[part.start], mend(lines[part.start]));
        let change = Change { line: part.start + 1, printed, expected: &wanted };
        let text = format!("{subject} is {}: {}. {ADVICE}", amount(by), change.words());
        let mended = lines.iter().enumerate().map(|(at, line)| match part.contains(&at) {
            true => mend(line),
            false => (*line).to_owned(),
        });
        if printed != wanted {
            suspects.push(Suspect::new(HintKind::OffByOne, text, joined(mended)));
        }
    }
    suspects
}

#[derive(Clone, Copy)]
enum Rounding {
    TooFew,
    TooMany,
    Chopped,
    Single,
}

pub fn precision(texts: &Texts<'_>) -> Option<Suspect> {
    let (mended, changes) = texts.mend(|printed, wanted| rounding(printed, wanted).is_some())?;
    let first = changes.first()?;
    let (fault, remedy) = match rounding(first.printed, first.expected)? {
        Rounding::TooFew => ("You print too few digits", "Ask for more in the print format."),
        Rounding::TooMany => ("You print too many digits", "Round as the statement says."),
        Rounding::Chopped => ("You lose the fraction", "Look for a division of two integers."),
        Rounding::Single => ("Only your first digits are right", "Use `double`, not `float`."),
    };
    Some(Suspect::new(HintKind::Precision, format!("{fault}: {}. {remedy}", first.words()), mended))
}

fn rounding(printed: &str, wanted: &str) -> Option<Rounding> {
    let ((value, unit), (due, due_unit)) = (decimal(printed)?, decimal(wanted)?);
    let is_integer = |token: &str| !token.contains(['.', 'e', 'E']);
    let within = |due: f64, unit: f64| (value - due).abs() <= unit * 0.500_001;
    if is_integer(printed) && is_integer(wanted) {
        None
    } else if is_integer(printed) && value == due.trunc() && value != due {
        Some(Rounding::Chopped)
    } else if unit > due_unit && within(due, unit) {
        Some(Rounding::TooFew)
    } else if unit < due_unit && within(due, due_unit) {
        // A whole number is no rounding of `2.4`.
        (!is_integer(wanted) || value == due).then_some(Rounding::TooMany)
    } else {
        (value != due && within(f64::from(due as f32), unit)).then_some(Rounding::Single)
    }
}

/// A number's value, and that of one step in its last digit.
fn decimal(token: &str) -> Option<(f64, f64)> {
    let value = token.parse::<f64>().ok().filter(|value| value.is_finite() && is_number(token))?;
    let (digits, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let decimals = i32::try_from(digits.split_once('.').map_or(0, |(_, it)| it.len())).ok()?;
    Some((value, 10f64.powi(exponent.parse::<i32>().ok()?.checked_sub(decimals)?)))
}
