//! What `verify` finds out about a problem.

use serde::Serialize;

use super::Timing;
use crate::error::Error;
use crate::results::ProgramResult;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Verification {
    pub problem: String,
    pub cases: usize,
    /// How many inputs the validators accept, if any could be run.
    pub valid_inputs: Option<usize>,
    pub solutions: Vec<Judged>,
    pub timing: Option<Timing>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

/// A solution that was run.
#[derive(Debug, Clone, Serialize)]
pub struct Judged {
    /// Its path below the solutions' folder.
    pub name: String,
    pub declared: Option<String>,
    /// `None` where nothing is declared.
    pub as_declared: Option<bool>,
    #[serde(skip)]
    pub result: ProgramResult,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub problem: String,
    pub severity: Severity,
    pub kind: Kind,
    pub message: String,
    pub cause: Option<String>,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    /// A check failed.
    Error,
    /// A spec error or a `JE`: a check could not be made.
    Fault,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Spec,
    /// Something was left unchecked, such as a program in a language that is not installed.
    Skipped,
    InvalidInput,
    DuplicateCase,
    IntegerAmongDecimals,
    Validator,
    Generator,
    ExpectedRejected,
    Checker,
    Solution,
    VaryingOutput,
    TimeLimit,
}

impl Verification {
    pub fn of(problem: &str) -> Self {
        Self { problem: problem.to_owned(), ..Self::default() }
    }

    /// Of a problem that could not be loaded.
    pub fn of_spec_errors(problem: &str, errors: Error) -> Self {
        let mut found = Self::of(problem);
        errors.split().iter().for_each(|error| found.add(Severity::Fault, Kind::Spec, error));
        found
    }

    pub fn add(&mut self, severity: Severity, kind: Kind, what: &Error) {
        let parts = what.parts();
        let place = parts.snippet.as_ref().map(|at| format!("{}:{}: ", at.path, at.line()));
        self.findings.push(Finding {
            problem: self.problem.clone(),
            severity,
            kind,
            message: place.unwrap_or_default() + &parts.message,
            cause: parts.cause.clone(),
            hint: parts.hint.clone(),
        });
    }

    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).max()
    }
}
