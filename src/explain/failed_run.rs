//! A run that is being explained, and the questions that every diagnosis asks of it.

use std::borrow::Cow;

use super::findings::claiming;
use crate::diff::with_symbols;
use crate::engine::{Attempt, CheckerCall, Effort, Findings, StudentFile, Subject};
use crate::model::{CaseFile, Check, Test};
use crate::results::{Claim, Hint, HintKind};
use crate::sandbox::Stdin;
use crate::text::{count, shorten};
use crate::units::MIB;

/// Larger texts are not searched for hints, which keeps failing about as cheap as passing.
const MAX_TEXT_BYTES: u64 = MIB;
/// A sentence quotes at most this many characters of a program's text.
pub const MAX_QUOTED_CHARS: usize = 60;

/// One failed run, and what may be spent on it.
pub struct FailedRun<'a> {
    pub subject: Subject<'a>,
    pub test: &'a Test,
    pub attempt: &'a Attempt,
    pub effort: Effort,
}

impl FailedRun<'_> {
    pub fn student_files(&self) -> Vec<StudentFile> {
        let tested = self.subject.recipe.tested.as_ref().filter(|_| self.test.unit().is_some());
        tested.map_or_else(|| self.subject.recipe.student_files(), |it| it.sources.clone())
    }

    /// All that the program printed, if that is small.
    pub fn output(&self) -> Option<Cow<'_, str>> {
        let output = &self.attempt.output;
        let is_whole = output.bytes <= MAX_TEXT_BYTES && output.bytes == output.head.len() as u64;
        is_whole.then(|| String::from_utf8_lossy(&output.head))
    }

    /// Whether the problem would accept `output`. Where that cannot be learnt, it would not.
    pub fn passes(&self, output: &str) -> bool {
        match &self.test.expect.check {
            Check::Unchecked => false,
            Check::Compare(comparison) => self.test.answer().open().is_ok_and(|mut expected| {
                comparison.accepts(&mut expected, &mut output.as_bytes()).unwrap_or(false)
            }),
            Check::Search(search) => search.is_found_in(output.as_bytes()),
            Check::Program(checker) if checker.steers() || self.effort < Effort::Check => false,
            Check::Program(checker) => {
                let call = CheckerCall::new(self.subject.engine, checker, self.test);
                matches!(call.check(Stdin::Bytes(output.as_bytes())), Ok(Ok(it)) if it.accepted)
            }
        }
    }

    /// Whether a program that failed in another way had printed a right answer by then.
    pub fn printed_the_answer(&self) -> bool {
        match self.test.expect.check {
            _ if self.test.unit().is_some() => false,
            _ if self.attempt.output.head.trim_ascii().is_empty() => false,
            Check::Compare(_) => self.attempt.difference.is_none(),
            _ => self.output().is_some_and(|output| self.passes(&output)),
        }
    }

    /// The findings on a blank output.
    pub fn no_output(&self) -> Option<Findings> {
        let (expected, _) = self.test.answer().prefix(MAX_TEXT_BYTES).ok()?;
        if expected.trim_ascii().is_empty() {
            let lines = count(memchr::memchr_iter(b'\n', &expected).count(), "line end");
            let text = format!("Only your spacing is wrong: the answer is blank, with {lines}.");
            let hint = Hint { kind: HintKind::Whitespace, text };
            return self
                .passes(&String::from_utf8_lossy(&expected))
                .then(|| claiming(hint, Claim::Slip));
        }
        let stderr = std::str::from_utf8(&self.attempt.execution.stderr).unwrap_or_default();
        let nothing = match (&self.attempt.dialogue, self.attempt.output.bytes) {
            (None, 0) => "nothing",
            _ => "no answer",
        };
        let (claim, text) = match (&self.test.expect.output_file, &self.test.run.input_file) {
            (Some(file), _) => (
                Claim::Blank,
                format!(
                    "Your program wrote {nothing} to the file `{file}`. This problem takes its \
                     answer from that file, and not from standard output."
                ),
            ),
            _ if !stderr.trim().is_empty() && self.passes(stderr) => (
                Claim::Slip,
                "Your answers are right, but you print them to the error output (stderr). Print \
                 them to standard output."
                    .to_owned(),
            ),
            (None, input) => (
                Claim::Blank,
                format!(
                    "Your program printed {nothing} before it ended. Check that it reads {}, \
                     reaches the line that prints, and flushes any buffer of its own.",
                    input.as_ref().map_or("standard input".into(), |it| format!("the file `{it}`"))
                ),
            ),
        };
        Some(claiming(Hint { kind: HintKind::NoOutput, text }, claim))
    }
}

/// Whether the program is in C or C++.
pub fn is_c_family(subject: Subject<'_>) -> bool {
    subject.program.language().is_some_and(|it| it.is_c_family())
}

/// The content of `file`, if that is a small text.
pub fn small_text(file: &CaseFile) -> Option<String> {
    file.text(MAX_TEXT_BYTES)
}

/// `text` between backticks, with what cannot be seen shown as a diff shows it.
pub fn quote(text: &str) -> String {
    let text = shorten(text, MAX_QUOTED_CHARS);
    format!("`{}`", with_symbols(text.as_bytes(), false, &mut Vec::new()))
}
