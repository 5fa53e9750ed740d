//! The author's own programs: solutions with what is expected of them, and validators.

use std::fmt;
use std::path::PathBuf;

use crate::verdict::Verdict;

#[derive(Debug, Clone)]
pub struct Solution {
    pub path: PathBuf,
    /// `None` for a file in `solutions/` that the spec does not list.
    pub expected: Option<Expectation>,
}

/// What `judge verify` demands of a solution.
#[derive(Debug, Clone, PartialEq)]
pub enum Expectation {
    /// The program's verdict, which is that of its first failing case.
    Verdict(Verdict),
}

impl Expectation {
    pub fn is_met(&self, verdict: Verdict) -> bool {
        match self {
            Self::Verdict(declared) => *declared == verdict,
        }
    }

    /// Such a solution can be the reference, and the time limit must leave it room.
    pub fn is_accepted(&self) -> bool {
        *self == Self::Verdict(Verdict::Ac)
    }

    /// The time limit must keep well below such a solution.
    pub fn is_too_slow(&self) -> bool {
        *self == Self::Verdict(Verdict::Tle)
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verdict(verdict) => verdict.fmt(f),
        }
    }
}

/// A program that reads a case's input on stdin.
#[derive(Debug, Clone)]
pub struct Validator {
    pub path: PathBuf,
    pub args: Vec<String>,
    /// The exit codes that mean a valid input.
    pub valid: &'static [i32],
}
