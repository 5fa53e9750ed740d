//! `[check]` as it is written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::quantity::Amount;
use crate::check::{Mode, Pattern, Protocol};
use crate::model::Prompts;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckSpec {
    /// How outputs are compared. Default "lines".
    #[schemars(with = "Option<Mode>")]
    pub mode: Option<Spanned<Mode>>,
    #[schemars(with = "Option<bool>")]
    pub ignore_case: Option<Spanned<bool>>,
    /// Absolute or relative. In place of "lines", it implies "tokens".
    #[schemars(with = "Option<Amount>")]
    pub tolerance: Option<Spanned<Amount>>,
    #[schemars(with = "Option<bool>")]
    pub ignore_blank_lines: Option<Spanned<bool>>,
    /// A regular expression. Only what it matches is compared, or its groups if it has any.
    #[schemars(with = "Option<String>")]
    pub extract: Option<Spanned<Pattern>>,
    /// Whether what a program prints to ask for input counts. Default "compare".
    #[schemars(with = "Option<Prompts>")]
    pub prompts: Option<Spanned<Prompts>>,
    /// A checker, in place of the keys that say how outputs are compared.
    #[schemars(with = "Option<String>")]
    pub program: Option<Spanned<String>>,
    /// How the checker is called. Default "kattis".
    #[schemars(with = "Option<Protocol>")]
    pub protocol: Option<Spanned<Protocol>>,
    /// The checker talks to the submission.
    #[schemars(with = "Option<bool>")]
    pub interactive: Option<Spanned<bool>>,
}
