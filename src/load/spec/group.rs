//! A `[[group]]` as it is written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::quantity::Amount;
use crate::model::MemoryChecker;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupSpec {
    /// A folder below cases/, unless the group has `rerun`, `command` or `manual`.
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
    /// A folder of cases, each of which must pass again with no leak and no invalid access.
    #[schemars(with = "Option<String>")]
    pub rerun: Option<Spanned<String>>,
    /// What watches those runs. Default "sanitizer".
    #[schemars(with = "Option<MemoryChecker>")]
    pub under: Option<Spanned<MemoryChecker>>,
    /// Under valgrind, whatever is not freed at the end is a leak, though a variable points to it.
    #[schemars(with = "Option<bool>")]
    pub still_reachable: Option<Spanned<bool>>,
    /// A command for sh, in a copy of the submission. Exit code 0 earns the points.
    #[schemars(with = "Option<String>")]
    pub command: Option<Spanned<String>>,
    /// A person gives the points.
    #[schemars(with = "Option<bool>")]
    pub manual: Option<Spanned<bool>>,
}

impl GroupSpec {
    pub fn is_manual(&self) -> bool {
        self.manual.as_ref().is_some_and(|manual| *manual.get_ref())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    Each,
    All,
    Min,
    Deduct,
}
