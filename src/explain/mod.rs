//! Says why a case failed: chooses the diagnosis for each failure, and how much to spend on it.

mod bugs;
mod busy;
mod crash;
mod failed_run;
mod limits;
mod output;
mod output_profile;
mod unit;

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Attempt, Effort, Engine, Explain, Findings, Judged, OnceMap, Recipe};
use crate::engine::{Remarks, Review, Scope, Subject};
use crate::language::Quirks;
use crate::model::{Prompts, Test};
use crate::results::HintKind::{NoOutput, OffByOne, Overflow, Precision, Truncated};
use crate::verdict::Verdict;
pub use crash::crash_signature;
use failed_run::{FailedRun, small_text};
use output_profile::OutputProfile;

/// The checker is asked about a problem's first few cases, and about a program's first failure.
const CHECKED_CASES: usize = 8;
/// It is asked about at most this many mended outputs for each of those.
const CHECKER_RUNS: usize = 2;

/// Explains the failures of one command.
#[derive(Default)]
pub struct Explainer {
    /// Whether hidden cases are explained too.
    reveal: bool,
    /// Whether a wrong answer is worth a build with sanitizers, as a crash always is.
    thorough: bool,
    profiles: OnceMap<PathBuf, Arc<OutputProfile>>,
    ladders: busy::Ladders,
}

impl Explainer {
    /// An explainer for a student who waits for the answer.
    pub fn for_student(reveal: bool) -> Self {
        Self { reveal, thorough: true, ..Self::default() }
    }

    /// An explainer for a class, where a second build of every wrong program would cost too much.
    pub fn for_class(reveal: bool) -> Self {
        Self { reveal, ..Self::default() }
    }

    fn wrong_answer(&self, run: &FailedRun<'_>) -> Findings {
        let Subject { engine, problem, program, .. } = run.subject;
        // A hint on the output says that mending it is enough.
        let is_the_fault = !problem.is_interactive() && run.attempt.lacks_only_output(run.test);
        let Some(output) = run.output().filter(|_| is_the_fault) else {
            return Findings::default();
        };
        if output.trim().is_empty() {
            return Findings { hint: run.no_output_hint(), ..Findings::default() };
        }
        let Some(expected) = small_text(run.test.answer()) else { return Findings::default() };
        let learn = || Arc::new(OutputProfile::of(engine, problem));
        let texts = output::Texts {
            input: &small_text(&run.test.run.input).unwrap_or_default(),
            expected: &expected,
            output,
            profile: &self.profiles.get(problem.dir.clone(), learn),
            never_wraps: Quirks::of(program.language_id()).has_unbounded_integers,
            allows_prompts: run.test.expect.prompts != Prompts::Compare,
            comparison: run.test.expect.check.comparison(),
        };
        let max_suspects = if texts.comparison.is_some() { usize::MAX } else { CHECKER_RUNS };
        let mut suspects = output::suspects(&texts).take(max_suspects);
        let hint = suspects.find(|it| run.passes(&it.mended)).map(|it| it.hint);
        let is_about_values =
            hint.as_ref().is_none_or(|hint| matches!(hint.kind, Precision | Overflow | OffByOne));
        let difference = run.attempt.difference.as_ref().filter(|_| is_about_values);
        let summary = difference.and_then(|difference| texts.query_summary(difference));
        Findings { hint, summary, ..Findings::default() }
    }
}

impl Explain for Explainer {
    fn effort(&self, of: Scope, case: usize, verdict: Verdict, is_first: bool) -> Option<Effort> {
        let Scope { problem, language, .. } = of;
        if problem.cases[case].hidden && !self.reveal {
            return None;
        }
        if verdict == Verdict::Ce {
            return None;
        }
        if problem.cases[case].test.is_derived() {
            return problem.cases[case].test.run.under.map(|_| Effort::Read);
        }
        let sanitizes = language.is_some_and(|it| !it.sanitize.is_empty());
        let has_checker = problem.check().checker().is_some();
        Some(match verdict {
            Verdict::Tle | Verdict::Ole if is_first => Effort::Rebuild,
            Verdict::Re if is_first && language.is_some_and(|it| it.makes_executable()) => {
                Effort::Rebuild
            }
            Verdict::Re if is_first && sanitizes => Effort::Rebuild,
            Verdict::Wa if is_first && sanitizes && self.thorough => Effort::Rebuild,
            Verdict::Wa | Verdict::Re if has_checker && (is_first || case < CHECKED_CASES) => {
                Effort::Check
            }
            _ => Effort::Read,
        })
    }

    fn explain(&self, subject: Subject, test: &Test, run: &Attempt, effort: Effort) -> Findings {
        let run = FailedRun { subject, test, attempt: run, effort };
        match run.attempt.verdict() {
            Verdict::Tle | Verdict::Ole => limits::explain(&run, self.thorough),
            _ if test.unit().is_some() => busy::refine_crash(&run, unit::explain(&run)),
            Verdict::Wa => {
                if let Some(findings) = crash::behind_wrong_answer(&run) {
                    return findings;
                }
                let mut findings = self.wrong_answer(&run);
                // A hint on the form of an output has shown that its values are right.
                let kind = findings.hint.as_ref().map(|hint| hint.kind);
                if matches!(kind, None | Some(NoOutput | OffByOne | Overflow | Truncated)) {
                    crash::add_undefined_behaviour(&run, &mut findings);
                }
                findings
            }
            Verdict::Re => crash::of_memory_checker(&run)
                .unwrap_or_else(|| busy::refine_crash(&run, crash::explain(&run))),
            _ => Findings::default(),
        }
    }

    fn review(&self, subject: Subject, cases: Judged) -> Review {
        let mut review = bugs::review(subject, cases, self.thorough, self.reveal);
        busy::review(subject, cases, &self.ladders, self.thorough, self.reveal, &mut review);
        review
    }

    fn unbuilt(&self, engine: &Engine, of: Scope, recipe: &Recipe, message: &str) -> Remarks {
        let hint = bugs::strict_optimiser(engine, of, recipe, message, self.thorough);
        Remarks { hint, ..Remarks::default() }
    }

    fn settings(&self) -> String {
        format!("{:?}", (self.reveal, self.thorough))
    }
}
