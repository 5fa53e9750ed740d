//! What `verify` finds out about a problem.

use std::time::Duration;

use serde::{Serialize, Serializer};

use super::{ProgramResult, Report};
use crate::error::Error;
use crate::units::{milliseconds, show_time};

/// The limit should be at least this multiple of the slowest accepted run.
pub const ACCEPTED_MARGIN: f64 = 2.0;
/// A solution that is meant to be too slow should need this multiple of the limit.
pub const TOO_SLOW_MARGIN: f64 = 1.5;

/// The JSON document of `verify`.
#[derive(Serialize)]
pub struct Verified<'a> {
    #[serde(flatten)]
    report: &'a Report,
    verified: Vec<&'a Verification>,
    findings: Vec<&'a Finding>,
}

impl<'a> Verified<'a> {
    pub fn new(report: &'a Report, all: impl IntoIterator<Item = &'a Verification>) -> Self {
        let verified = Vec::from_iter(all);
        Self { report, findings: verified.iter().flat_map(|it| &it.findings).collect(), verified }
    }
}

/// The checks of one problem.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Verification {
    pub problem: String,
    pub cases: usize,
    /// How many of the cases are unit tests, and how many have an input.
    pub unit_tests: usize,
    #[serde(skip)]
    pub inputs: usize,
    /// How many inputs the validators accept, if any could be run.
    pub valid_inputs: Option<usize>,
    pub solutions: Vec<SolutionRun>,
    pub timing: Option<Timing>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

/// A solution that was run.
#[derive(Debug, Clone, Serialize)]
pub struct SolutionRun {
    /// Its path below the solutions' folder.
    pub name: String,
    pub declared: Option<String>,
    /// This is `None` where nothing is declared.
    pub as_declared: Option<bool>,
    #[serde(skip)]
    pub result: ProgramResult,
}

/// One thing that is wrong with a problem, or that was left unchecked.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub problem: String,
    pub severity: Severity,
    pub kind: FindingKind,
    pub message: String,
    pub cause: Option<String>,
    pub hint: Option<String>,
}

/// How much a finding matters. The worst decides the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    /// A check failed.
    Error,
    /// A spec error or a `JE`: a check could not be made.
    Fault,
}

/// Which check made a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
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
    /// The unit tests cannot be listed.
    Tests,
    WeakTest,
}

impl Verification {
    pub fn of(problem: &str) -> Self {
        Self { problem: problem.to_owned(), ..Self::default() }
    }

    pub fn of_spec_errors(problem: &str, errors: Error) -> Self {
        let mut verification = Self::of(problem);
        for error in errors.split() {
            verification.add(Severity::Fault, FindingKind::Spec, &error);
        }
        verification
    }

    pub fn add(&mut self, severity: Severity, kind: FindingKind, error: &Error) {
        let details = error.details();
        let location = details.snippet.as_ref().map(|it| format!("{}:{}: ", it.path, it.line()));
        self.findings.push(Finding {
            problem: self.problem.clone(),
            severity,
            kind,
            message: location.unwrap_or_default() + &details.message,
            cause: details.cause.clone(),
            hint: details.hint.clone(),
        });
    }

    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).max()
    }
}

/// How the time limit lies between the solutions. Each time is divided by its language's factor.
#[derive(Debug, Clone, Serialize)]
pub struct Timing {
    #[serde(rename = "limit_ms", serialize_with = "as_ms")]
    pub limit: Duration,
    pub slowest_accepted: SlowestCase,
    pub fastest_too_slow: Option<SlowestCase>,
    /// The least round limit that leaves the accepted solutions their margin.
    #[serde(rename = "suggested_ms", serialize_with = "as_ms")]
    pub suggested: Duration,
}

/// A solution's slowest case.
#[derive(Debug, Clone, Serialize)]
pub struct SlowestCase {
    pub solution: String,
    pub case: String,
    #[serde(rename = "cpu_ms", serialize_with = "as_ms")]
    pub cpu: Duration,
    /// This is false where it was stopped, and so needs more than `cpu`.
    pub finished: bool,
    pub time_factor: f64,
}

fn as_ms<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(milliseconds(*time))
}

impl SlowestCase {
    /// `1.2 s`, or `over 1.2 s`.
    pub fn time(&self) -> String {
        format!("{}{}", if self.finished { "" } else { "over " }, show_time(self.cpu))
    }
}

impl Timing {
    /// How the suggested limit comes about.
    pub fn arithmetic(&self) -> String {
        let (cpu, suggested) = (self.slowest_accepted.cpu, show_time(self.suggested));
        let product = show_time(cpu.mul_f64(ACCEPTED_MARGIN));
        format!("{} × {ACCEPTED_MARGIN} = {product}, rounded up to {suggested}", show_time(cpu))
    }
}
