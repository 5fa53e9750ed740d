//! `problem.toml` as it is written, before it is checked. The doc comments are its JSON Schema.

mod build;
mod cases;
mod check;
mod framework;
mod group;
mod quantity;
mod unit;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub use build::{BuildSpec, NeedsSpec, RunSpec};
pub use cases::{
    ArgsSpec, CaseSpec, CasesSpec, ContentSpec, ExitSpec, ExitWord, ExpectedSpec, FilesSpec,
};
pub use check::CheckSpec;
pub use framework::FrameworkSpec;
pub use group::{GroupSpec, Scoring};
pub use quantity::Amount;
pub use unit::TestsSpec;

use crate::language::Language;
use crate::model::ProblemLimits;
use crate::verdict::Verdict;
use quantity::{Size, Time};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The name that people see. Default: the name of the folder.
    pub name: Option<String>,
    /// Default 100; with groups, their sum.
    #[schemars(with = "Option<Amount>")]
    pub points: Option<Spanned<Amount>>,
    /// Points whose cases `export student` left out.
    #[schemars(with = "Option<Amount>")]
    pub withheld: Option<Spanned<Amount>>,
    /// The ids of the languages allowed. Default: all.
    #[schemars(with = "Option<Vec<String>>")]
    pub languages: Option<Spanned<Vec<Spanned<String>>>>,
    /// Files for every run's working folder, by name or glob from the problem's folder.
    #[schemars(with = "Vec<String>")]
    pub files: Vec<Spanned<String>>,
    /// The student's files, by name or glob. Default: the program is found by its name.
    #[schemars(with = "Option<Vec<String>>")]
    pub submit: Option<Spanned<Vec<Spanned<String>>>>,
    /// Names that the student's code must not have, outside comments and strings.
    #[schemars(with = "Vec<String>")]
    pub forbid: Vec<Spanned<String>>,
    /// As in judge.toml, for this problem alone.
    #[schemars(with = "BTreeMap<String, Language>")]
    pub language: BTreeMap<Spanned<String>, Language>,
    pub build: Option<BuildSpec>,
    pub tests: Option<TestsSpec>,
    pub needs: NeedsSpec,
    pub limits: LimitsSpec,
    pub check: CheckSpec,
    pub io: IoSpec,
    pub group: Vec<GroupSpec>,
    /// The verdict that each file in solutions/ must get.
    #[schemars(with = "BTreeMap<String, Verdict>")]
    pub solutions: BTreeMap<Spanned<String>, Verdict>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LimitsSpec {
    /// CPU time for each case. Default 2s.
    time: Option<Time>,
    /// Time by the clock. Default: twice `time`, and a second.
    wall: Option<Time>,
    /// Resident memory. Default 256MiB.
    memory: Option<Size>,
    /// Default 64MiB.
    output: Option<Size>,
}

impl LimitsSpec {
    /// `limits`, with those that are written here in their place.
    pub fn over(&self, mut limits: ProblemLimits) -> ProblemLimits {
        if let Some(Time(time)) = self.time {
            limits.set_time(time);
        }
        limits.wall = self.wall.map(|Time(wall)| wall).or(limits.wall);
        limits.memory = self.memory.map_or(limits.memory, |Size(size)| size);
        limits.output = self.output.map_or(limits.output, |Size(size)| size);
        limits
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct IoSpec {
    /// A file in the working folder, in place of stdin.
    #[schemars(with = "Option<String>")]
    pub input: Option<Spanned<String>>,
    /// A file in the working folder, in place of stdout.
    #[schemars(with = "Option<String>")]
    pub output: Option<Spanned<String>>,
}
