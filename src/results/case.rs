//! The result of one case, and the evidence behind a failure.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Dialogue;
use crate::check::Position;
use crate::diff::Diff;
use crate::text::Excerpt;
use crate::units::Points;
use crate::verdict::Verdict;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    pub hidden: bool,
    pub cached: Option<bool>,
    pub cpu_ms: Option<f64>,
    pub wall_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    pub first_difference: Option<Position>,
    pub hint: Option<Hint>,
    /// One line on what went wrong, or on why the case was skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The share of the case's points that a checker gave, where it gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<f64>,
    /// What a Kattis package's validator wrote in `score.txt`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// What it wrote for the judges, where the package has a rule about that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge_message: Option<String>,
    /// The first run ended close to the time limit, so this is a second one, made alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rerun: bool,
    /// Kept for a program's first few failures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

impl CaseResult {
    /// The credit in percent, where it is neither none nor all.
    pub fn partial_credit(&self) -> Option<Points> {
        self.credit.filter(|&share| share > 0.0 && share < 1.0).map(|it| Points::round(it * 100.0))
    }

    /// A name and a verdict, and nothing else.
    pub fn bare(name: &str, verdict: Verdict, hidden: bool) -> Self {
        Self {
            name: name.to_owned(),
            verdict,
            hidden,
            cached: None,
            cpu_ms: None,
            wall_ms: None,
            memory_kib: None,
            first_difference: None,
            hint: None,
            summary: None,
            credit: None,
            score: None,
            judge_message: None,
            rerun: false,
            detail: None,
        }
    }
}

/// What the failure screen shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Detail {
    /// `None` for an input that is in no file.
    pub input_path: Option<String>,
    pub input: Excerpt,
    pub args: Vec<String>,
    /// Where the output was compared, and differs.
    pub diff: Option<Diff>,
    /// The start of the output, where there is no diff.
    pub output: Option<Excerpt>,
    /// In an interactive problem, in place of the output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogue: Option<Dialogue>,
    /// The end of stderr, where there was any.
    pub stderr: Option<Excerpt>,
    /// The student's own line at which the program crashed.
    pub source: Option<SourceLine>,
    /// Further findings, a sentence each.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceLine {
    /// The file's name within the program.
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
    /// The line and its neighbours, with their numbers.
    pub context: Vec<(u32, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub kind: HintKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HintKind {
    Prompt,
    DebugOutput,
    Whitespace,
    LetterCase,
    Order,
    NoOutput,
    Truncated,
    Precision,
    Overflow,
    OffByOne,
    StackOverflow,
    Crash,
    ExitCode,
    Idle,
}
