//! Says why a case failed, and finds small inputs on which a program fails.

mod bench;
mod crash;
mod limits;
mod manner;
mod output;
mod query;
mod shrink;
mod stress;
mod trace;

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Attempt, Effort, Explain, Failure, Findings, OnceMap, Subject, Test};
use crate::problem::{CaseFile, Check};
use crate::results::{Hint, HintKind};
use crate::sandbox::Stdin;
use crate::text::shorten;
use crate::units::MIB;
use crate::verdict::Verdict;
pub use bench::{Bench, Trial};
use manner::Manner;
pub use stress::{Finding, Origin, Outcome, Plan, Stage, stress};

/// Larger texts are not searched for hints, which keeps failing about as cheap as passing.
const LARGEST: u64 = MIB;

/// The checker is asked about a problem's first few cases, and about a program's first failure.
const CHECKED_CASES: usize = 8;
const CHECKER_RUNS: usize = 2;

/// How many characters of a program's text a sentence quotes.
const QUOTED: usize = 60;

/// The diagnoses of one command.
#[derive(Default)]
pub struct Explainer {
    /// Whether hidden cases are explained too.
    reveal: bool,
    /// Whether a wrong answer is worth a build with sanitizers, as a crash always is.
    thorough: bool,
    manners: OnceMap<PathBuf, Arc<Manner>>,
}

impl Explainer {
    /// For a student who waits for the answer.
    pub fn for_student(reveal: bool) -> Self {
        Self { reveal, thorough: true, ..Self::default() }
    }

    /// For a whole class, where a second build of every wrong program would cost too much.
    pub fn for_class(reveal: bool) -> Self {
        Self { reveal, ..Self::default() }
    }

    fn wrong_answer(&self, run: &Run<'_>) -> Findings {
        let mut findings = Findings::default();
        if run.of.problem.is_interactive() {
            return findings;
        }
        let manner = || {
            let read = || Arc::new(Manner::of(run.of.engine, run.of.problem));
            self.manners.get(run.of.problem.dir.clone(), read)
        };
        if run.output().is_some_and(|output| output.trim().is_empty()) {
            findings.hint = run.silence();
        } else if let Some(output) = run.output()
            && let Some(expected) = small(&run.test.expected)
        {
            let (input, manner) = (small(&run.test.input).unwrap_or_default(), manner());
            let texts = output::Texts {
                input: &input,
                expected: &expected,
                output,
                manner: &manner,
                never_wraps: matches!(run.of.program.language_id(), Some("python" | "javascript")),
                how: match &run.of.problem.check {
                    Check::Compare(how) => Some(run.test.comparison(how)),
                    Check::Program(_) => None,
                },
            };
            let most = if texts.how.is_some() { usize::MAX } else { CHECKER_RUNS };
            let mut suspects = texts.suspects().take(most);
            findings.hint = suspects.find(|it| run.passes(&it.mended)).map(|it| it.hint);
            let difference = run.attempt.difference.as_ref();
            let is_about_values = findings.hint.as_ref().is_none_or(|hint| {
                matches!(hint.kind, HintKind::Precision | HintKind::Overflow | HintKind::OffByOne)
            });
            findings.summary =
                difference.filter(|_| is_about_values).and_then(|at| query::summary(&texts, at));
        }
        findings
    }
}

impl Explain for Explainer {
    fn effort(&self, failure: Failure<'_>) -> Option<Effort> {
        let Failure { problem, language, case, verdict, is_first: first } = failure;
        if case.is_some_and(|at| problem.cases[at].hidden) && !self.reveal {
            return None;
        }
        let sanitizes = language.is_some_and(|it| !it.sanitize.is_empty());
        let has_checker = matches!(problem.check, Check::Program(_));
        Some(match verdict {
            Verdict::Re if first && sanitizes => Effort::Rebuild,
            Verdict::Wa if first && sanitizes && self.thorough => Effort::Rebuild,
            Verdict::Wa | Verdict::Re if has_checker && (first || case < Some(CHECKED_CASES)) => {
                Effort::Check
            }
            _ => Effort::Read,
        })
    }

    fn explain(&self, of: Subject<'_>, test: &Test, attempt: &Attempt, effort: Effort) -> Findings {
        let run = Run { of, test, attempt, effort };
        match attempt.verdict {
            Verdict::Wa => {
                let mut findings = self.wrong_answer(&run);
                // A hint on the form of an output has shown that its values are right.
                let is_open = |hint: &Hint| {
                    use HintKind::{NoOutput, OffByOne, Overflow, Truncated};
                    matches!(hint.kind, NoOutput | OffByOne | Overflow | Truncated)
                };
                if findings.hint.as_ref().is_none_or(is_open) {
                    crash::add_undefined_behaviour(&run, &mut findings);
                }
                findings
            }
            Verdict::Re => crash::explain(&run),
            Verdict::Tle => limits::time(&run),
            Verdict::Ole => limits::output(&run),
            _ => Findings::default(),
        }
    }
}

/// One failed run, and what may be spent on it.
struct Run<'a> {
    of: Subject<'a>,
    test: &'a Test,
    attempt: &'a Attempt,
    effort: Effort,
}

impl Run<'_> {
    /// All that the program printed, if that is a small text.
    fn output(&self) -> Option<&str> {
        let output = &self.attempt.output;
        let is_whole = output.bytes <= LARGEST && output.bytes == output.head.len() as u64;
        std::str::from_utf8(&output.head).ok().filter(|_| is_whole)
    }

    /// Whether the problem would accept `output`. Where that cannot be learnt, it would not.
    fn passes(&self, output: &str) -> bool {
        match &self.of.problem.check {
            Check::Compare(how) => self.test.expected.open().is_ok_and(|mut expected| {
                self.test
                    .comparison(how)
                    .accepts(&mut expected, &mut output.as_bytes())
                    .unwrap_or(false)
            }),
            Check::Program(checker) if checker.interactive || self.effort < Effort::Check => false,
            Check::Program(checker) => {
                let output = Stdin::Bytes(output.as_bytes());
                let reply = self.of.engine.run_checker(checker, self.test, output);
                matches!(reply, Ok(Ok(reply)) if reply.accepted)
            }
        }
    }

    /// Whether a program that failed in another way had printed a right answer by then.
    fn printed_the_answer(&self) -> bool {
        match self.of.problem.check {
            _ if self.attempt.output.head.trim_ascii().is_empty() => false,
            Check::Compare(_) => self.attempt.difference.is_none(),
            Check::Program(_) => self.output().is_some_and(|output| self.passes(output)),
        }
    }

    /// For an output that is blank.
    fn silence(&self) -> Option<Hint> {
        let (expected, _) = self.test.expected.start(LARGEST).ok()?;
        if expected.trim_ascii().is_empty() {
            return None;
        }
        let (io, execution) = (&self.of.problem.io, &self.attempt.execution);
        let stderr = std::str::from_utf8(&execution.stderr).unwrap_or_default();
        let text = match (&io.output, &io.input) {
            (Some(file), _) => format!(
                "Your program wrote nothing to the file `{file}`. This problem takes its answer \
                 from that file, and not from standard output."
            ),
            _ if !stderr.trim().is_empty() && self.passes(stderr) => {
                "Your answers are right, but you print them to the error output (stderr). Print \
                 them to standard output."
                    .to_owned()
            }
            (None, input) => format!(
                "Your program ended without printing anything. Check that it reads {}, reaches \
                 the line that prints, and flushes any buffer of its own.",
                input.as_ref().map_or("standard input".into(), |file| format!("the file `{file}`"))
            ),
        };
        Some(Hint { kind: HintKind::NoOutput, text })
    }
}

/// The content of `file`, if that is a small text.
fn small(file: &CaseFile) -> Option<String> {
    let (_, size) = file.start(0).ok()?;
    String::from_utf8((size <= LARGEST).then(|| file.start(size).ok())??.0).ok()
}

fn quote(text: &str) -> String {
    format!("`{}`", shorten(text, QUOTED))
}
