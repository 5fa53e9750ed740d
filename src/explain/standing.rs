//! How a program stands on the cases that may be spoken of.

use super::findings::hinting;
use crate::engine::{Findings, Judged, Subject};
use crate::results::{CaseResult, HintKind};

/// A program, and the indices of the cases with an input that it fails and passes.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub subject: Subject<'a>,
    pub cases: Judged<'a>,
    /// The smallest comes first.
    pub failed: &'a [usize],
    pub passed: &'a [usize],
    /// Whether one student waits for the answer, so that more runs can be afforded.
    pub thorough: bool,
    /// Whether hidden cases are explained too.
    pub reveal: bool,
}

impl Standing<'_> {
    pub fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.failed.iter().map(|&index| &self.cases.results[index])
    }

    /// Whether the case is a failure that gets a hint, with or without an input.
    pub fn is_shown(&self, case: &CaseResult) -> bool {
        case.verdict.is_failure() && (self.reveal || !case.hidden)
    }

    /// The same hint for every failure.
    pub fn on_all(&self, kind: HintKind, text: &str) -> Vec<(usize, Findings)> {
        self.failed.iter().map(|&index| (index, hinting(kind, text))).collect()
    }
}
