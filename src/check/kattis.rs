//! The flags of the default output validator of a Kattis package.

use super::number::Tolerance;
use super::{Comparison, Mode};
use crate::text;

const FLAGS: [&str; 5] = [
    "case_sensitive",
    "space_change_sensitive",
    "float_tolerance",
    "float_absolute_tolerance",
    "float_relative_tolerance",
];

/// Unlike [`Mode::Tokens`], a tolerance covers integers too, and only ASCII letters have a case.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct KattisRules {
    pub space_change_sensitive: bool,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

impl KattisRules {
    pub(super) fn tolerance(self) -> Option<Tolerance> {
        let (absolute, relative) = (self.absolute_tolerance, self.relative_tolerance);
        absolute.or(relative).map(|_| Tolerance::Kattis { absolute, relative })
    }
}

impl Comparison {
    /// The default validator with these arguments. A later tolerance replaces an earlier one, as
    /// packages that add a group's flags to the problem's rely on.
    pub fn kattis(args: &[impl AsRef<str>]) -> Result<Self, String> {
        let (mut rules, mut ignore_case) = (KattisRules::default(), true);
        let mut args = args.iter().map(AsRef::as_ref);
        while let Some(flag) = args.next() {
            let mut amount = || tolerance(flag, args.next()).map(Some);
            match flag {
                "case_sensitive" => ignore_case = false,
                "space_change_sensitive" => rules.space_change_sensitive = true,
                "float_absolute_tolerance" => rules.absolute_tolerance = amount()?,
                "float_relative_tolerance" => rules.relative_tolerance = amount()?,
                "float_tolerance" => {
                    rules.absolute_tolerance = amount()?;
                    rules.relative_tolerance = rules.absolute_tolerance;
                }
                _ => return Err(unknown(flag)),
            }
        }
        Ok(Self { mode: Mode::Kattis(rules), ignore_case, tolerance: None })
    }
}

fn tolerance(flag: &str, amount: Option<&str>) -> Result<f64, String> {
    let amount = amount.and_then(|amount| amount.parse::<f64>().ok());
    amount
        .filter(|amount| amount.is_finite() && *amount >= 0.0)
        .ok_or_else(|| format!("`{flag}` needs a number of 0 or more after it, such as 1e-6"))
}

fn unknown(flag: &str) -> String {
    let remedy = match text::nearest(flag, FLAGS) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("its flags are {}", text::list(FLAGS)),
    };
    format!("the default validator has no flag `{flag}`; {remedy}")
}
