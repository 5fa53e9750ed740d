//! A `[[group]]` as it is written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::quantity::Amount;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupSpec {
    /// A folder below cases/.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    pub points: Option<Amount>,
    #[serde(default)]
    pub scoring: Scoring,
    /// Groups that must pass for this one to run.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub requires: Vec<Spanned<String>>,
    /// Default: true for a folder named secret, and all below it.
    pub hidden: Option<bool>,
    /// Points whose cases `export student` left out.
    #[schemars(with = "Option<Amount>")]
    pub withheld: Option<Spanned<Amount>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    Each,
    All,
}
