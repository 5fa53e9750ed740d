//! The author's own programs: solutions with what is expected of them, and validators.

use std::path::PathBuf;

use crate::verdict::Verdict;

#[derive(Debug, Clone)]
pub struct Solution {
    pub path: PathBuf,
    /// What `judge verify` demands. `None` for a file in `solutions/` that the spec does not list.
    pub expected: Option<Verdict>,
}

/// A program that reads a case's input on stdin.
#[derive(Debug, Clone)]
pub struct Validator {
    pub path: PathBuf,
    pub args: Vec<String>,
    /// The exit codes that mean a valid input.
    pub valid: &'static [i32],
}
