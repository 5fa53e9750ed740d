//! What a report holds only when it is of a class.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::units::Points;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StudentInfo {
    /// Unique in the class; what `ProgramResult::student` holds.
    pub id: String,
    /// The name of their feedback files, without the ending. Unique on any file system.
    pub feedback: String,
    pub identity: Identity,
    pub late: bool,
    /// For the instructor.
    pub notes: Vec<String>,
    /// Files handed in that are no part of any program.
    pub unmatched: Vec<String>,
}

/// All that is known of who someone is, by which they are found in a roster or an LMS export.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Identity {
    /// Such as `canvas:4021`.
    pub lms_id: Option<String>,
    /// Logins, student numbers and addresses.
    pub handles: Vec<String>,
    /// The roster's spelling first, where there is one.
    pub names: Vec<String>,
}

/// A decision of the instructor's, from `--adjust`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Adjustment {
    /// The score that it replaces.
    pub judged: Option<Points>,
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceText {
    pub name: String,
    pub text: String,
    /// The file goes on.
    pub cut: bool,
}

/// Which share of a class a report holds, and digests of what the whole was graded from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
    pub problems: BTreeMap<String, String>,
    /// Of every student, also those of other shards.
    pub submissions: BTreeMap<String, String>,
}
