//! Reads the flags of a Kattis package's default validator.

use super::rules::{Comparison, KattisRules, Mode};
use crate::text;

const FLAGS: [&str; 5] = [
    "case_sensitive",
    "space_change_sensitive",
    "float_tolerance",
    "float_absolute_tolerance",
    "float_relative_tolerance",
];

impl Comparison {
    /// The default validator with these arguments. A later tolerance replaces an earlier one,
    /// because a package may add a group's flags to the problem's.
    pub fn kattis(args: &[impl AsRef<str>]) -> Result<Self, String> {
        let (mut rules, mut ignore_case) = (KattisRules::default(), true);
        let mut args = args.iter().map(AsRef::as_ref);
        while let Some(flag) = args.next() {
            let mut amount = || parse_tolerance(flag, args.next()).map(Some);
            match flag {
                "case_sensitive" => ignore_case = false,
                "space_change_sensitive" => rules.space_change_sensitive = true,
                "float_absolute_tolerance" => rules.absolute_tolerance = amount()?,
                "float_relative_tolerance" => rules.relative_tolerance = amount()?,
                "float_tolerance" => {
                    rules.absolute_tolerance = amount()?;
                    rules.relative_tolerance = rules.absolute_tolerance;
                }
                _ => return Err(unknown_flag(flag)),
            }
        }
        Ok(Self { mode: Mode::Kattis(rules), ignore_case, ..Self::default() })
    }
}

fn parse_tolerance(flag: &str, amount: Option<&str>) -> Result<f64, String> {
    let amount = amount.and_then(|amount| amount.parse::<f64>().ok());
    amount
        .filter(|amount| amount.is_finite() && *amount >= 0.0)
        .ok_or_else(|| format!("`{flag}` needs a number of 0 or more after it, such as 1e-6"))
}

fn unknown_flag(flag: &str) -> String {
    let remedy = match text::nearest(flag, FLAGS) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("its flags are {}", text::list(FLAGS)),
    };
    format!("the default validator has no flag `{flag}`; {remedy}")
}
