//! Numbers that are wrong in a telling way: wrapped, rounded, or off by one.

use std::sync::LazyLock;

use regex::Regex;

use super::texts::{Change, Suspect, Texts, joined};
use crate::explain::pieces::{is_number, pieces};
use crate::results::{Claim, HintKind};
use crate::text::pattern;

const COUNTING_ADVICE: &str = "Check where your counting starts and ends, and how you round.";
pub const LOST_FRACTION: &str = "Your number lacks its fraction";
static TRUNCATES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)//|\bint\(|floor|trunc|round\([^,\n]*$|parseInt|\| ?0|%d"));

pub fn overflow(texts: &Texts<'_>) -> Option<Suspect> {
    let (mended, changes) = texts.mend(|printed, wanted| wrapped(printed, wanted).is_some())?;
    let first = changes.first()?;
    let bits = wrapped(first.printed, first.expected)?;
    // Many large answers wrap to these, and so many other mistakes print them.
    let is_common = changes.iter().all(|it| matches!(it.printed, "0" | "1" | "-1"));
    let fits = first.expected.parse::<i64>().is_ok() || first.expected.parse::<u64>().is_ok();
    if is_common && (texts.never_wraps || !fits) {
        return None;
    }
    let lost_its_sign = first.expected.starts_with('-') && !first.printed.starts_with('-');
    // A sign and nine digits always fit in 32 bits.
    let remedy = if lost_its_sign && first.expected.len() <= 10 {
        "Use a signed type, for the variables and for printing them."
    } else if bits == 32 && fits {
        "Use a 64-bit type (`long long`, `long`, `i64`), also for the steps on the way."
    } else {
        "Use a wider type, or big integers."
    };
    let text = format!(
        "A number overflows: {first}. Yours is that number wrapped to {bits} bits. {remedy}"
    );
    let suspect = Suspect::new(HintKind::Overflow, text, mended);
    Some(if is_common { suspect.by_pattern("wrapped") } else { suspect })
}

/// The size of the integer type, signed or not, in which `wanted` becomes `printed`.
fn wrapped(printed: &str, wanted: &str) -> Option<u32> {
    let printed = integer(printed).filter(|printed| Some(*printed) != integer(wanted))?;
    let digits = wanted.strip_prefix('-').unwrap_or(wanted);
    let add = |sum: u64, c: char| Some(sum.wrapping_mul(10).wrapping_add(c.to_digit(10)?.into()));
    let low = digits
        .chars()
        .try_fold(0, add)
        .filter(|_| !digits.is_empty() && !digits.starts_with('0'))?;
    let low = if wanted.starts_with('-') { low.wrapping_neg() } else { low };
    let narrow = [i128::from(low as i32), i128::from(low as u32)];
    let wide = [i128::from(low as i64), i128::from(low)];
    if narrow.contains(&printed) { Some(32) } else { wide.contains(&printed).then_some(64) }
}

/// Reads an integer only as it is usually written: `007` and `010110` are strings of digits.
fn integer(token: &str) -> Option<i128> {
    token.parse().ok().filter(|number: &i128| number.to_string() == token)
}

pub fn off_by_one(texts: &Texts<'_>) -> Option<Suspect> {
    let step = |printed: &str, wanted: &str| integer(printed)?.checked_sub(integer(wanted)?);
    let (mended, changes) = texts.mend(|a, b| matches!(step(a, b), Some(1 | -1)))?;
    let first = changes.first()?;
    let by = step(first.printed, first.expected)?;
    let is_uniform = changes.iter().all(|it| step(it.printed, it.expected) == Some(by));
    // -1 stands for "none", and 0 and 1 for "no" and "yes": such answers are wrong, not near.
    let is_none = changes.iter().all(|it| it.printed == "-1" || it.expected == "-1");
    let tokens = || [texts.output, texts.expected].into_iter().flat_map(str::split_whitespace);
    let is_choice = tokens().all(|it| it == "0" || it == "1")
        && (tokens().nth(4).is_some() || texts.profile.is_binary());
    // The largest of 2, 2 and 3 is not missed by counting, but by taking the wrong one.
    let is_given = |number: &str| pieces(texts.input).any(|it| it == number);
    let is_pick = || changes.len() == 1 && is_given(first.printed) && is_given(first.expected);
    let subject = if changes.len() == 1 { "Your one wrong number" } else { "Every wrong number" };
    let text = format!("{subject} is {}: {first}. {COUNTING_ADVICE}", amount(by));
    // Such a case is no evidence, but it does not speak against other cases that are.
    let evidence = if is_choice || is_pick() { 0 } else { changes.len() };
    (is_uniform && !is_none).then(|| stepped(text, mended, by, evidence))
}

fn stepped(text: String, mended: String, by: i128, numbers: usize) -> Suspect {
    let claim = Claim::Step { is_up: by > 0, numbers };
    Suspect { claim, ..Suspect::new(HintKind::OffByOne, text, mended) }
}

fn amount(by: i128) -> &'static str {
    if by > 0 { "1 too large" } else { "1 too small" }
}

/// Guesses at the usual off-by-one mistakes, for a checker to confirm.
pub fn shifted(texts: &Texts<'_>) -> Vec<Suspect> {
    let lines: Vec<_> = texts.output.trim_end().lines().collect();
    let end = lines.len();
    if end < 2 {
        return Vec::new();
    }
    // The smallest change comes first.
    let parts = [
        (end - 1..end, "The number in your last line"),
        (0..1, "The number in your first line"),
        (1..end, "After the first line, every number"),
        (0..end, "Every number"),
    ];
    let mut suspects = Vec::new();
    for ((part, subject), by) in parts.iter().flat_map(|part| [(part, -1), (part, 1)]) {
        let shift = |token: &str| {
            integer(token).map_or(token.to_owned(), |number| number.saturating_sub(by).to_string())
        };
        let mend = |line: &str| line.split(' ').map(shift).collect::<Vec<_>>().join(" ");
        let (printed, wanted) = (lines[part.start], mend(lines[part.start]));
        let change = Change { line: part.start + 1, printed, expected: &wanted };
        let text = format!("{subject} is {}: {change}. {COUNTING_ADVICE}", amount(by));
        let mended = lines.iter().enumerate().map(|(index, line)| match part.contains(&index) {
            true => mend(line),
            false => (*line).to_owned(),
        });
        if printed != wanted {
            suspects.push(stepped(text, joined(mended), by, part.len()));
        }
    }
    suspects
}

pub fn precision(texts: &Texts<'_>) -> Option<Suspect> {
    let (mended, changes) = texts.mend(|printed, wanted| rounding(printed, wanted).is_some())?;
    let first = changes.first()?;
    let (fault, remedy) = rounding(first.printed, first.expected)?;
    // Where a division keeps the fraction, it takes a call or an operator to lose it.
    if fault == LOST_FRACTION
        && texts.never_wraps
        && !TRUNCATES.is_match(&texts.source.replace("int(input", ""))
    {
        return None;
    }
    let suspect = Suspect::new(HintKind::Precision, format!("{fault}: {first}. {remedy}"), mended);
    Some(if fault == LOST_FRACTION { suspect.by_pattern(fault) } else { suspect })
}

/// The mistake in rounding by which `wanted` becomes `printed`, and its remedy.
pub fn rounding(printed: &str, wanted: &str) -> Option<(&'static str, &'static str)> {
    let ((value, unit), (exact, exact_unit)) = (decimal(printed)?, decimal(wanted)?);
    let is_integer = |token: &str| !token.contains(['.', 'e', 'E']);
    // Rounding moves a number by half a step, and floating point by a little more.
    let within = |exact: f64, unit: f64| (value - exact).abs() <= unit * 0.500_001;
    let zeros = |token: &str| token.len() - token.trim_start_matches('0').len();
    if value == 0.0 && printed.strip_prefix('-') == Some(wanted) {
        Some(("You print a negative zero", "Print 0 for a result that rounds to it."))
    } else if is_integer(printed) && is_integer(wanted) {
        let is_same = printed.trim_start_matches('0') == wanted.trim_start_matches('0');
        is_same.then_some(match zeros(printed) < zeros(wanted) {
            true => ("You print too few leading zeros", "Pad the number, as `%02d` does."),
            false => ("You print too many leading zeros", "Leave them out."),
        })
    } else if value == exact.trunc()
        && value != exact
        && (is_integer(printed) || !within(exact, unit))
    {
        Some((LOST_FRACTION, "If you divide two integers, or keep the value in one, that is why."))
    } else if unit > exact_unit && within(exact, unit) {
        Some(("You print too few digits", "Ask for more in the print format."))
    } else if unit < exact_unit && within(exact, exact_unit) {
        // A whole number is no rounding of `2.4`.
        let is_rounded = !is_integer(wanted) || value == exact;
        is_rounded.then_some(("You print too many digits", "Round as the statement says."))
    } else {
        let is_f32 = value != exact && within(f64::from(exact as f32), unit);
        is_f32.then_some(("Only your first digits are right", "Use `double`, not `float`."))
    }
}

/// A number's value, and that of one step in its last digit.
fn decimal(token: &str) -> Option<(f64, f64)> {
    let value = token.parse::<f64>().ok().filter(|value| value.is_finite() && is_number(token))?;
    let (digits, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let decimals = i32::try_from(digits.split_once('.').map_or(0, |(_, it)| it.len())).ok()?;
    Some((value, 10f64.powi(exponent.parse::<i32>().ok()?.checked_sub(decimals)?)))
}
