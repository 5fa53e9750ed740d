//! Says why a case failed: chooses the diagnosis for each failure, and how much to spend on it.

mod bugs;
mod busy;
mod consistency;
mod crash;
mod failed_run;
mod findings;
mod habits;
mod input;
mod limits;
mod narrow;
mod no_return;
mod output;
mod output_profile;
mod pieces;
mod returned;
mod standing;
mod unit;

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Attempt, Effort, Engine, Explain, Findings, Judged, OnceMap, Recipe};
use crate::engine::{Remarks, Review, Scope, Subject};
use crate::language::{Quirks, portability};
use crate::model::{Case, Prompts, Test};
use crate::results::HintKind::{OffByOne, Overflow, Precision};
use crate::results::{CaseResult, Claim, Hint, HintKind};
use crate::verdict::Verdict;
pub use crash::crash_signature;
use failed_run::{FailedRun, small_text};
use findings::{claiming, kind_of, leaves_cause_open};
use output_profile::OutputProfile;
use standing::Standing;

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

    fn wrong_answer(&self, run: &FailedRun<'_>) -> Option<Findings> {
        let Subject { engine, problem, program, recipe } = run.subject;
        if let Some(hint) = no_return::hint(run) {
            return Some(claiming(hint, Claim::Fact));
        }
        if let Some(findings) = returned::order(run).or_else(|| returned::lost_fraction(run)) {
            return Some(findings);
        }
        // A hint on the output says that mending it is enough.
        let is_the_fault = !problem.is_steered() && run.attempt.lacks_only_output(run.test);
        let output = run.output().filter(|_| is_the_fault)?;
        if output.trim().is_empty() {
            return run.no_output();
        }
        let learn = || Arc::new(OutputProfile::of(engine, problem));
        let quirks = Quirks::of(program.language_id());
        let texts = output::Texts {
            input: &small_text(&run.test.run.input).unwrap_or_default(),
            expected: &small_text(run.test.answer())?,
            output: &output,
            bytes: &run.attempt.output.head,
            source: &recipe.texts().concat(),
            no_value: no_return::word(run),
            profile: &self.profiles.get(problem.dir.clone(), learn),
            never_wraps: quirks.has_unbounded_integers,
            allows_prompts: run.test.expect.prompts != Prompts::Compare,
            comparison: run.test.expect.check.comparison(),
        };
        let max_suspects = if texts.comparison.is_some() { usize::MAX } else { CHECKER_RUNS };
        let mut suspects = output::suspects(&texts).take(max_suspects);
        let proved = suspects.find(|it| run.passes(&it.mended));
        let mut findings = proved.map(|it| claiming(it.hint, it.claim)).unwrap_or_default();
        findings.basis.slips = output::slips(&texts);
        let is_about_values =
            matches!(kind_of(&findings.hint), None | Some(Precision | Overflow | OffByOne));
        let difference = run.attempt.difference.as_ref().filter(|_| is_about_values);
        findings.summary = difference.and_then(|difference| texts.query_summary(difference));
        Some(findings)
    }

    /// Whether a case has a run of its own that may be spoken of.
    fn is_open(&self, case: &Case) -> bool {
        (self.reveal || !case.hidden) && case.test.has_input()
    }
}

impl Explain for Explainer {
    fn effort(&self, of: Scope, case: usize, verdict: Verdict, is_first: bool) -> Option<Effort> {
        let Scope { problem, language, .. } = of;
        let Case { hidden, test, .. } = &problem.cases[case];
        if (*hidden && !self.reveal) || verdict == Verdict::Ce {
            return None;
        }
        if test.is_derived() {
            return test.run.under.map(|_| Effort::Read);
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
                let mut findings = self.wrong_answer(&run).unwrap_or_default();
                if leaves_cause_open(&findings.hint) {
                    crash::add_undefined_behaviour(&run, &mut findings);
                }
                findings
            }
            Verdict::Re => crash::of_memory_checker(&run)
                .or_else(|| {
                    (effort == Effort::Rebuild && !self.thorough).then(|| crash::foretold(&run))?
                })
                .unwrap_or_else(|| busy::refine_crash(&run, crash::explain(&run))),
            _ => Findings::default(),
        }
    }

    fn review(&self, subject: Subject, cases: Judged) -> Review {
        let is_open = |index: &usize| self.is_open(&subject.problem.cases[*index]);
        let failed = &Vec::from_iter(cases.failures().into_iter().filter(is_open));
        // A hidden case that passed never counts, so that `reveal` changes nothing on its own.
        let has_passed = |index: &usize| {
            cases.results[*index].verdict == Verdict::Ac && !cases.results[*index].hidden
        };
        let passed = &Vec::from_iter((0..cases.results.len()).filter(is_open).filter(has_passed));
        let (thorough, reveal) = (self.thorough, self.reveal);
        let standing = Standing { subject, cases, failed, passed, thorough, reveal };
        // Each step sees the hints that those before it have left.
        let (mut review, mut results) = (Review::default(), cases.results.to_vec());
        for step in [consistency::review, narrow::review, input::review, habits::review] {
            let found = step(&Standing { cases: cases.with(&results), ..standing });
            review.extend(found, &mut results);
        }
        let of_bugs = bugs::review(Standing { cases: cases.with(&results), ..standing });
        review.cases.extend(of_bugs.cases);
        review.remarks = of_bugs.remarks;
        busy::review(standing, &self.ladders, &mut review);
        review
    }

    fn unbuilt(&self, engine: &Engine, of: Scope, recipe: &Recipe, message: &str) -> Remarks {
        let habit = portability::advice(message, &recipe.texts().join("\n"))
            .map(|text| Hint { kind: HintKind::Portability, text });
        let hint =
            habit.or_else(|| bugs::strict_optimiser(engine, of, recipe, message, self.thorough));
        Remarks { hint, ..Remarks::default() }
    }

    fn settings(&self, results: &[CaseResult]) -> String {
        let fails_hidden = results.iter().any(|it| it.hidden && it.verdict.is_failure());
        format!("{:?}", (self.reveal && fails_hidden, self.thorough))
    }
}
