//! `[check]` as it is written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::quantity::Amount;
use crate::check::{Mode, Protocol};
use crate::model::Prompts;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckSpec {
    /// How outputs are compared. Default "lines".
    #[schemars(with = "Option<Mode>")]
    pub mode: Option<Spanned<Mode>>,
    #[schemars(with = "Option<bool>")]
    pub ignore_case: Option<Spanned<bool>>,
    /// Absolute or relative. It implies "tokens".
    #[schemars(with = "Option<Amount>")]
    pub tolerance: Option<Spanned<Amount>>,
    /// Whether what a program prints to ask for input counts. Default "compare".
    #[schemars(with = "Option<Prompts>")]
    pub prompts: Option<Spanned<Prompts>>,
    /// A checker, in place of `mode`, `ignore_case` and `tolerance`.
    #[schemars(with = "Option<String>")]
    pub program: Option<Spanned<String>>,
    /// How the checker is called. Default "kattis".
    #[schemars(with = "Option<Protocol>")]
    pub protocol: Option<Spanned<Protocol>>,
    /// The checker talks to the submission.
    #[schemars(with = "Option<bool>")]
    pub interactive: Option<Spanned<bool>>,
}
