//! The one report that every writer reads, which is also the JSON document.
//!
//! Text in it is raw: each writer makes it safe for its own medium. Stored reports must open in
//! later releases, so a new field needs a default.

mod case;
mod class;
mod dialogue;
mod redact;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use case::{CaseResult, Detail, Hint, HintKind, SourceLine};
pub use class::{Adjustment, Identity, Shard, SourceText, StudentInfo};
pub use dialogue::{Dialogue, Said, Speaker};
pub use redact::Redacted;

use crate::units::Points;
use crate::verdict::Verdict;

pub const SCHEMA: u32 = 1;

/// Everything, hidden cases too. Writers for students take a [`Redacted`] one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub sandbox: String,
    #[serde(default)]
    pub title: Option<String>,
    #[serde(default)]
    pub problems: Vec<ProblemInfo>,
    /// In `grade`, everyone, in the order of the gradebook.
    #[serde(default)]
    pub students: Vec<StudentInfo>,
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Where this is one share of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// By student, then by problem.
    pub results: Vec<ProgramResult>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProblemInfo {
    pub id: String,
    pub name: String,
    pub max_score: Points,
}

/// One program on one problem.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProgramResult {
    pub student: Option<String>,
    pub problem: String,
    pub program: Option<String>,
    pub language: Option<String>,
    pub verdict: Verdict,
    /// `None` for a `JE`, which is never a zero.
    pub score: Option<Points>,
    pub max_score: Points,
    /// Points outside `max_score`, whose cases were withheld or not selected.
    #[serde(default)]
    pub unassessed: Points,
    /// The compiler's words, or the cause of a `JE`. It never quotes a hidden case.
    pub message: Option<String>,
    /// The limits as they applied to this program's language.
    #[serde(default)]
    pub limits: Option<AppliedLimits>,
    /// Equal for programs with the same content, whatever their files are called.
    #[serde(default)]
    pub fingerprint: Option<String>,
    /// Where `score` is the instructor's decision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    /// In `grade`, the program's text, its main file first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceText>,
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppliedLimits {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub output_kib: u64,
    /// What the problem's time limit was multiplied by.
    pub time_factor: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub name: String,
    pub score: Option<Points>,
    pub max_score: Points,
}

impl GroupResult {
    pub fn holds(&self, case: &CaseResult) -> bool {
        case.name.strip_prefix(&self.name).is_some_and(|rest| rest.starts_with('/'))
    }
}

impl ProgramResult {
    /// The innermost group that holds `case`.
    pub fn group_of(&self, case: &CaseResult) -> Option<&GroupResult> {
        self.groups.iter().filter(|group| group.holds(case)).max_by_key(|group| group.name.len())
    }

    /// The failure to show in full: the first whose details may be shown.
    pub fn shown_failure(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict.is_failure() && case.detail.is_some())
    }
}

impl Report {
    /// Each student with their results. Outside `grade` there are none.
    pub fn by_student(&self) -> impl Iterator<Item = (&StudentInfo, &[ProgramResult])> {
        let mut rest = &self.results[..];
        self.students.iter().map(move |student| {
            let is_theirs = |result: &&ProgramResult| result.student.as_ref() == Some(&student.id);
            let theirs;
            (theirs, rest) = rest.split_at(rest.iter().take_while(is_theirs).count());
            (student, theirs)
        })
    }
}
