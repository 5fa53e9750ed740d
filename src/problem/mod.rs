//! A problem, as every loader gives it: validated, so that nothing later has to doubt it.

mod case_file;
mod cases;
mod course;
mod groups;
pub mod kattis;
mod native;
mod settings;
mod solution;
mod spec;
mod toml_file;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use case_file::{CaseFile, Survey};
pub use course::Course;
pub use settings::{Settings, Written as WrittenSettings};
pub use solution::{Solution, Validator};
pub use spec::Spec;
pub use toml_file::{settings_path, spec_path};

use crate::check::{Comparison, Protocol};
use crate::units::{MIB, Points};
use crate::verdict::Verdict;

#[derive(Debug, Clone)]
pub struct Problem {
    pub id: String,
    pub name: String,
    /// Canonical, as are the paths below.
    pub dir: PathBuf,
    pub statement: Option<PathBuf>,
    /// `None` allows every language, and executables too.
    pub languages: Option<Vec<String>>,
    pub limits: Limits,
    pub check: Check,
    pub io: Io,
    /// A group comes after those that it requires.
    pub groups: Vec<Group>,
    /// In the order in which they are reported.
    pub cases: Vec<Case>,
    /// Points outside the groups' own, whose cases were withheld or not selected.
    pub unassessed: f64,
    /// The reference comes first.
    pub solutions: Vec<Solution>,
    pub validators: Vec<Validator>,
    pub generator: Option<PathBuf>,
    pub package: Option<Box<kattis::Package>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub time: Duration,
    /// `None` follows from the time.
    pub wall: Option<Duration>,
    pub memory: u64,
    pub output: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(2), wall: None, memory: 256 * MIB, output: 64 * MIB }
    }
}

impl Limits {
    /// Replaces the time limit. A wall limit that was meant for a shorter one no longer holds.
    pub fn set_time(&mut self, time: Duration) {
        self.time = time;
        self.wall = self.wall.filter(|wall| *wall > time);
    }
}

#[derive(Debug, Clone)]
pub enum Check {
    Compare(Comparison),
    Program(Checker),
}

#[derive(Debug, Clone)]
pub struct Checker {
    pub path: PathBuf,
    pub protocol: Protocol,
    pub interactive: bool,
    /// A testlib checker that reads the output file which a testlib interactor wrote.
    pub afterwards: Option<PathBuf>,
    pub package: Option<kattis::CheckerRules>,
}

/// Files in the working folder that stand in for stdin and stdout.
#[derive(Debug, Clone, Default)]
pub struct Io {
    pub input: Option<String>,
    pub output: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub name: String,
    /// What its cases can earn.
    pub points: f64,
    pub scoring: Scoring,
    /// Places in [`Problem::groups`].
    pub requires: Vec<usize>,
    /// False for the groups that only carry the points of a problem that declares none.
    pub listed: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    Each,
    All,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    /// Absent only where an interactive checker needs none.
    pub expected: Option<PathBuf>,
    pub args: Vec<String>,
    /// A place in [`Problem::groups`].
    pub group: usize,
    pub hidden: bool,
    pub extras: Option<Arc<kattis::Extras>>,
}

impl Case {
    pub fn is_sample(&self) -> bool {
        cases::is_sample(&self.name)
    }
}

impl Problem {
    pub const DEFAULT_POINTS: f64 = 100.0;

    pub fn max_score(&self) -> Points {
        Points::round(self.groups.iter().map(|group| group.points).sum())
    }

    pub fn reference(&self) -> Option<&Solution> {
        self.solutions.iter().find(|it| it.expected == Some(Verdict::Ac))
    }

    /// The folder whose files are built together with a program in this language.
    pub fn include(&self, language: &str) -> Option<PathBuf> {
        match &self.package {
            Some(package) => package.include(language).map(|include| include.folder.clone()),
            None => Some(self.dir.join("include").join(language)),
        }
    }

    /// Where a reference solution belongs, below the problem's folder.
    pub fn reference_place(&self) -> &'static str {
        if self.package.is_some() { "submissions/accepted/*" } else { "solutions/reference.*" }
    }

    pub fn is_interactive(&self) -> bool {
        matches!(&self.check, Check::Program(checker) if checker.interactive)
    }

    /// Whether case files reach the program and the comparison byte for byte.
    pub fn is_exact(&self) -> bool {
        self.package.is_some()
            || matches!(&self.check, Check::Compare(how) if how.mode == crate::check::Mode::Exact)
    }

    /// How many cases each group has, with those of the groups inside it.
    pub fn group_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.groups.len()];
        for case in &self.cases {
            match &self.package {
                Some(package) => package.tree.upwards(case.group).for_each(|at| sizes[at] += 1),
                None => sizes[case.group] += 1,
            }
        }
        sizes
    }

    /// Drops the other cases. Points that the kept ones cannot settle become unassessed.
    pub fn keep_cases(&mut self, keep: impl FnMut(&Case) -> bool) {
        let before = self.group_sizes();
        self.cases.retain(keep);
        let after = self.group_sizes();
        for (group, (before, after)) in self.groups.iter_mut().zip(before.into_iter().zip(after)) {
            let kept = match group.scoring {
                _ if before == after => group.points,
                Scoring::Each => group.points * after as f64 / before as f64,
                Scoring::All => 0.0,
            };
            self.unassessed += group.points - kept;
            group.points = kept;
        }
    }
}
