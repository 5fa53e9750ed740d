//! The one report that every writer reads, which is also the JSON document.
//!
//! Text in it is raw: each writer makes it safe for its own medium. Stored reports must open in
//! later releases, so a new field needs a default.

mod case;
mod redact;

use serde::{Deserialize, Serialize};

pub use case::{CaseResult, Detail, Hint, HintKind, SourceLine};
pub use redact::Redacted;

use crate::units::Points;
use crate::verdict::Verdict;

pub const SCHEMA: u32 = 1;

/// Everything, hidden cases too. Writers for students take a [`Redacted`] one.
#[derive(Debug, Clone, Serialize, Deserialize)]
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
    /// By student, then by problem.
    pub results: Vec<ProgramResult>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProblemInfo {
    pub id: String,
    pub name: String,
    pub max_score: Points,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StudentInfo {
    /// Unique in the class; what `ProgramResult::student` holds.
    pub id: String,
    pub late: bool,
    /// For the instructor.
    pub notes: Vec<String>,
    /// Files handed in that are no part of any program.
    pub unmatched: Vec<String>,
}

/// One program on one problem.
#[derive(Debug, Clone, Serialize, Deserialize)]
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
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct AppliedLimits {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub output_kib: u64,
    /// What the problem's time limit was multiplied by.
    pub time_factor: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub score: Option<Points>,
    pub max_score: Points,
}

impl ProgramResult {
    /// The failure to show in full: the first whose details may be shown.
    pub fn shown_failure(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict.is_failure() && case.detail.is_some())
    }
}
