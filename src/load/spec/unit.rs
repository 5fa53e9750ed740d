//! `[tests]` as it is written.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::quantity::Amount;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestsSpec {
    /// cargo, pytest, unittest, junit, gtest, go, node, or one of the course's own.
    #[schemars(with = "String")]
    pub framework: Spanned<String>,
    /// The share of each test within its group, by glob on its name. Default 1.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Amount>")]
    pub weights: BTreeMap<Spanned<String>, Amount>,
}
