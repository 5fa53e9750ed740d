//! What a failed unit test shows: its message, its lines and its two values.

use std::path::Path;

use crate::check::{Comparison, Mode};
use crate::engine::build::Tested;
use crate::framework::{Frame, Record, Status, Values};
use crate::model::UnitTest;
use crate::results::{Exhibit, Mismatch, SourceLine};
use crate::text::{Excerpt, shorten};

const SHOWN_LINES: usize = 30;
const MAX_SUMMARY_CHARS: usize = 200;

/// Why a unit test did not pass.
#[derive(Debug, Clone, Default)]
pub struct Failure {
    pub status: Status,
    pub summary: String,
    /// The framework's or the compiler's words.
    pub message: String,
    /// The test's own lines, and then those of a helper in which it failed.
    pub lines: Vec<SourceLine>,
    /// The student's innermost line among the calls that led to the failure.
    pub source: Option<SourceLine>,
    pub mismatch: Option<Mismatch>,
    pub notes: Vec<String>,
}

impl Failure {
    /// The failure of a case whose program does not build.
    pub fn of_program(message: &str) -> Self {
        let summary = "the program does not compile".to_owned();
        let exhibits = vec![exhibit("The compiler says", message)];
        let mismatch = Some(Mismatch { summary: summary.clone(), exhibits, ..Mismatch::default() });
        Self {
            status: Status::Unbuilt,
            summary,
            message: message.into(),
            mismatch,
            ..Self::default()
        }
    }
}

/// One test, and the code that it was run on.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub tested: &'a Tested,
    pub unit: &'a UnitTest,
}

impl Evidence<'_> {
    /// The test's lines alone.
    pub fn of_test(self) -> Failure {
        Failure { status: Status::Passed, ..Failure::default() }
    }

    pub fn of_build(self, errors: &[String]) -> Failure {
        Failure::of_program(&errors.concat())
    }

    pub fn of_run(self, record: Record) -> Option<Failure> {
        let Record { status, message, values, frames, .. } = record;
        let summary = shorten(message.lines().next().unwrap_or_default(), MAX_SUMMARY_CHARS);
        let in_file = |name: &Path, text: &str, frame: &Frame| {
            let found = name.ends_with(&frame.file).then(|| {
                SourceLine::at(&name.display().to_string(), text, frame.line, frame.column)
            });
            found.flatten()
        };
        let lines = frames
            .iter()
            .filter_map(|it| in_file(&self.unit.file.name, &self.unit.text(), it))
            .collect();
        let source = frames.iter().find_map(|frame| {
            self.tested.sources.iter().find_map(|it| in_file(&it.built_as, &it.text, frame))
        });
        let diff = values.and_then(|Values { left, right, .. }| {
            let exact = Comparison { mode: Mode::Exact, ..Comparison::default() };
            Some((
                "Yours".to_owned(),
                exact.examine(&mut left.as_bytes(), &mut right.as_bytes()).ok()?.0?.diff,
            ))
        });
        let mismatch = Some(Mismatch {
            summary: summary.clone(),
            diff,
            exhibits: vec![exhibit("Its message", &message)],
            ..Mismatch::default()
        });
        (status != Status::Passed).then_some(Failure {
            status,
            summary,
            message,
            lines,
            source,
            mismatch,
            notes: Vec::new(),
        })
    }
}

fn exhibit(title: &str, text: &str) -> Exhibit {
    Exhibit {
        title: title.into(),
        text: Excerpt::head(text.as_bytes(), text.len() as u64, SHOWN_LINES),
    }
}
