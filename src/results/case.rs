//! The result of one case, and the evidence behind a failure.

use std::ops::RangeInclusive;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::hint::{Basis, Hint};
use crate::check::Position;
use crate::diff::Diff;
use crate::text::{Excerpt, shorten};
use crate::units::Points;
use crate::verdict::Verdict;

// How one program did on one case.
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
    /// The package that the crashed program reported as absent, which may be untrue.
    #[serde(skip)]
    pub missing_library: Option<String>,
    /// What the hint rests on, to be set against the program's other failures.
    #[serde(skip)]
    pub basis: Basis,
    /// Kept for a few of a program's failures, the smallest first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

impl CaseResult {
    /// The credit in percent, where it is neither none nor all.
    pub fn partial_credit(&self) -> Option<Points> {
        let share = self.credit.filter(|&share| share > 0.0 && share < 1.0)?;
        Some(Points::round(share * 100.0))
    }

    pub fn summary_line(&self) -> Option<&str> {
        self.summary.as_deref()?.lines().next()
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
            missing_library: None,
            basis: Basis::default(),
            detail: None,
        }
    }
}

/// What the failure screen shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Detail {
    /// Whether this is the program's smallest failure, which is shown first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_smallest: bool,
    /// `None` for an input that is in no file.
    pub input_path: Option<String>,
    // The failures of a class on one case share this.
    #[serde(serialize_with = "write_shared", deserialize_with = "read_shared")]
    #[schemars(with = "Excerpt")]
    pub input: Arc<Excerpt>,
    pub args: Vec<String>,
    /// The command line, as the student could type it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The code that was evaluated in the student's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// The lines of a unit test, and then those of a helper in which it failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub test: Vec<SourceLine>,
    /// The first few of the files that the case put in the working folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Exhibit>,
    /// The expectations that were not met, apart from a whole text on stdout and the exit code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<Mismatch>,
    /// Where the output was compared, and differs.
    pub diff: Option<Diff>,
    /// Where there is no diff, the start of the output, or the part that a checker's message cites.
    pub output: Option<Excerpt>,
    /// The matching part of the case's answer, where a checker may accept other outputs too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Excerpt>,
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

fn write_shared<S: Serializer>(text: &Excerpt, serializer: S) -> Result<S::Ok, S::Error> {
    text.serialize(serializer)
}

fn read_shared<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Excerpt>, D::Error> {
    Excerpt::deserialize(deserializer).map(Arc::new)
}

impl Detail {
    /// How many bytes a person has to read to know what the program was given.
    pub fn size(&self) -> u64 {
        let texts = self.args.iter().chain(&self.call).chain(&self.command);
        let files = self.files.iter().map(|file| file.text.bytes);
        self.input.bytes + texts.map(|text| text.len() as u64).chain(files).sum::<u64>()
    }
}

// A text that a failure screen shows under a title.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Exhibit {
    pub title: String,
    pub text: Excerpt,
}

// One expectation that a run did not meet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Mismatch {
    pub summary: String,
    /// The title of the student's side, and the diff.
    pub diff: Option<(String, Diff)>,
    /// The title of the diff's other side, where that is not known to be the expected one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_title: Option<String>,
    pub exhibits: Vec<Exhibit>,
}

impl Mismatch {
    /// The title of the value that a call gave.
    pub const RETURNED: &str = "Returned";

    pub fn other_title(&self) -> &str {
        self.other_title.as_deref().unwrap_or("Expected")
    }
}

// The line of the student's code at which a program crashed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceLine {
    /// The file's name within the program.
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
    /// The line and its neighbours, with their numbers.
    pub context: Vec<(u32, String)>,
}

impl SourceLine {
    /// How many lines are shown on each side of the one at fault.
    const CONTEXT_LINES: u32 = 2;
    const MAX_LINE_CHARS: usize = 200;

    /// The line of `text` with the number `line`, among its neighbours, if there is such a line.
    pub fn at(file: &str, text: &str, line: u32, column: Option<u32>) -> Option<Self> {
        let around =
            line.saturating_sub(Self::CONTEXT_LINES)..=line.saturating_add(Self::CONTEXT_LINES);
        Some(Self { column, ..Self::among(file, text, line, around)? })
    }

    /// The place as a sentence names it: `line 14 of maze.c`.
    pub fn in_words(&self) -> String {
        format!("line {} of {}", self.line, self.file)
    }

    /// Does what [`Self::at`] does, among the lines with the numbers `shown`.
    pub fn among(file: &str, text: &str, line: u32, shown: RangeInclusive<u32>) -> Option<Self> {
        let lines = (1..).zip(text.lines()).filter(|(number, _)| shown.contains(number));
        let context: Vec<_> =
            lines.map(|(number, code)| (number, shorten(code, Self::MAX_LINE_CHARS))).collect();
        let exists = context.iter().any(|(number, _)| *number == line);
        exists.then(|| Self { file: file.to_owned(), line, column: None, context })
    }
}

// A place in the student's code that is likely to be a bug, whether or not a case fails by it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    pub text: String,
    pub source: Option<SourceLine>,
    /// The program passes a case only by chance, which a second build has shown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passes_by_luck: bool,
}

/// The first and the last lines, in the order in which they arrived.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Dialogue {
    pub start: Vec<DialogueLine>,
    /// How many lines lie between the two parts.
    pub omitted: u64,
    pub end: Vec<DialogueLine>,
    /// Whether the program ran at a terminal, where the other side only types the input.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_terminal: bool,
}

// One line that the program or the interactor wrote to the other.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Said")]
pub struct DialogueLine {
    pub by: Speaker,
    /// Without its line end. One that was too long ends in `…`.
    pub text: String,
    /// Whether it lacks its line end, so that a terminal goes on in the same row.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_open: bool,
}

impl Dialogue {
    /// The rows of a terminal, in which a prompt and what is typed stand together. An empty row
    /// stands for the omitted lines.
    pub fn rows(&self) -> Vec<Vec<&DialogueLine>> {
        let gap = (self.omitted > 0).then_some(None);
        let lines = self.start.iter().map(Some).chain(gap).chain(self.end.iter().map(Some));
        let lines: Vec<_> = lines.collect();
        let goes_on = |a: &Option<&DialogueLine>, b: &Option<&DialogueLine>| {
            b.is_some() && a.is_some_and(|it| it.is_open && it.by == Speaker::Program)
        };
        lines.chunk_by(goes_on).map(|row| row.iter().flatten().copied().collect()).collect()
    }
}

// Who wrote a line of a dialogue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Interactor,
    Program,
}

impl Speaker {
    /// The name of the speaker on a screen, which is written for the student.
    pub fn label(self) -> &'static str {
        match self {
            Self::Interactor => "judge",
            Self::Program => "you",
        }
    }
}
