//! The record of one run of one program on one test.

use super::exhibits::{SHOWN_LINES, given_files};
use super::rejected;
use super::unit_failure::Failure;
use crate::check::{Difference, Recording};
use crate::engine::decide::Decision;
use crate::engine::transient;
use crate::error::Result;
use crate::language::trace::Trace;
use crate::language::{Language, LibrarySystem, missing};
use crate::model::{Checker, Start, Test};
use crate::results::{CaseResult, Detail, Dialogue, Exhibit, Mismatch};
use crate::sandbox::{Execution, Exit, Limits, Startup, Stop};
use crate::text::Excerpt;
use crate::units::{KIB, milliseconds};
use crate::verdict::Verdict;

/// A busy machine can add about a tenth to a run's CPU time, so one above this share of the limit
/// might have been within it, or over it, on another try.
const CLOSE_TO_LIMIT: f64 = 0.9;

/// A run with its verdict, and the evidence from which a failure can be explained.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub(super) decision: Decision,
    pub limits: Limits,
    pub execution: Execution,
    pub output: Recording,
    /// Whether the test wants the output in a file, and the program made none.
    pub lacks_file: bool,
    /// The first difference from the expected output, whatever the verdict.
    pub difference: Option<Difference>,
    pub dialogue: Option<Dialogue>,
    pub mismatches: Vec<Mismatch>,
    /// What a memory checker found.
    pub memory_fault: Option<Trace>,
    /// The command line, where the run is more than the program with its arguments.
    pub command: Option<String>,
    /// Remarks for the failure screen, a sentence or two each.
    pub notes: Vec<String>,
    /// Why a unit test did not pass, or a case could not be built.
    pub unit: Option<Failure>,
    /// Whether code of the student's ran, so that the time and the memory mean anything.
    pub(super) has_run: bool,
    /// What the program read in a later pass, in place of the case's input.
    pub(super) pass_input: Option<Exhibit>,
}

/// Whether `run` was forked, and a fresh interpreter might have ended on the other side of a limit.
/// A fork that was stopped for its time has used all of that by itself.
pub(super) fn needs_fresh_start(run: &Execution, limits: &Limits) -> bool {
    let is_near_limit = |startup: Startup| {
        run.cpu > limits.cpu.mul_f64(CLOSE_TO_LIMIT)
            || run.wall > limits.wall.mul_f64(CLOSE_TO_LIMIT)
            || run.memory + startup.memory > limits.memory
    };
    matches!(run.stopped, None | Some(Stop::Memory)) && run.startup.is_some_and(is_near_limit)
}

impl Attempt {
    /// An attempt with no evidence besides how the run ended.
    pub(super) fn bare(decision: Decision, limits: Limits, execution: Execution) -> Self {
        Self {
            decision,
            limits,
            execution,
            output: Recording::default(),
            lacks_file: false,
            difference: None,
            dialogue: None,
            mismatches: Vec::new(),
            memory_fault: None,
            command: None,
            notes: Vec::new(),
            unit: None,
            has_run: true,
            pass_input: None,
        }
    }

    pub(super) fn wants_pass(&self) -> bool {
        self.verdict() == Verdict::Ac
            && self.decision.reply.as_ref().is_some_and(|it| it.wants_pass)
    }

    /// This pass, with the greatest time and memory of it and the `earlier` one, as each has the
    /// limits to itself. A run that was stopped keeps its own figures, which tell why.
    pub(super) fn after(mut self, earlier: &Self) -> Self {
        let (run, earlier) = (&mut self.execution, &earlier.execution);
        if run.stopped.is_none() {
            (run.cpu, run.wall) = (run.cpu.max(earlier.cpu), run.wall.max(earlier.wall));
            run.memory = run.memory.max(earlier.memory);
        }
        self
    }

    /// Has a failure say that it came in the pass with this `number`, which ran `test`.
    pub(super) fn in_pass(mut self, number: u32, test: &Test) -> Result<Self> {
        self.decision.summary = self.summary().map(|summary| format!("pass {number}: {summary}"));
        // What an interactor reads is its own secret.
        if number > 1 && self.dialogue.is_none() && !self.decision.output_accepted {
            let text = test.run.input.excerpt(SHOWN_LINES)?;
            self.pass_input = Some(Exhibit { title: format!("The input of pass {number}"), text });
        }
        Ok(self)
    }

    pub fn verdict(&self) -> Verdict {
        self.decision.verdict
    }

    pub fn summary(&self) -> Option<&str> {
        self.decision.summary.as_deref()
    }

    /// The share of the case's points that a checker gave, where it gave one.
    pub fn credit(&self) -> Option<f64> {
        self.decision.reply.as_ref()?.credit
    }

    /// Whether a right output would have been enough to pass `test`.
    pub fn lacks_only_output(&self, test: &Test) -> bool {
        let exits_well =
            matches!(self.execution.exit, Exit::Code(it) if test.expect.exit.allows(it));
        exits_well && self.mismatches.is_empty()
    }

    /// Whether a busy machine could have decided between this verdict and `TLE`.
    pub(super) fn is_close(&self) -> bool {
        self.execution.stopped.is_none()
            && self.execution.cpu > self.limits.cpu.mul_f64(CLOSE_TO_LIMIT)
            && !self.broke_down()
    }

    /// Whether the program did not start or the checker gave no reply, so that nothing was learnt.
    pub(super) fn broke_down(&self) -> bool {
        self.verdict() == Verdict::Je && !self.decision.output_accepted
    }

    /// Whether other work on the machine may have decided the run.
    pub fn was_disturbed(&self) -> bool {
        transient::was_disturbed(self.verdict(), &self.execution, &self.limits)
            || self.unit.as_ref().is_some_and(|failure| failure.is_late)
    }

    /// Whether a later run might end otherwise, on a calmer machine or with a module installed.
    pub(super) fn is_transient(&self) -> bool {
        self.was_disturbed() || self.reports_missing()
    }

    /// Stderr counts under any failure: an interactor may have ruled before the program crashed.
    fn reports_missing(&self) -> bool {
        let said = self.said();
        self.verdict().is_failure()
            && (missing::in_run(said.as_bytes())
                || (self.verdict() == Verdict::Ce && missing::in_build(&said)))
    }

    /// Stderr, and the message of a unit test.
    fn said(&self) -> String {
        let message = self.unit.as_ref().map_or("", |failure| &failure.message);
        format!("{}\n{message}", String::from_utf8_lossy(&self.execution.stderr))
    }

    /// The package that the program, which is in `language`, says that it failed for want of.
    pub(super) fn missing_library(&self, language: &Language) -> Option<String> {
        let system = LibrarySystem::of(language).filter(|_| self.reports_missing())?;
        system.reported(&self.said())
    }

    /// The result under `name`, with the evidence if it failed.
    pub fn result(&self, name: &str, test: &Test) -> Result<CaseResult> {
        let Decision { verdict, summary, output_accepted, reply, .. } = &self.decision;
        let difference = self.difference.as_ref().filter(|_| *verdict == Verdict::Wa);
        Ok(CaseResult {
            cached: Some(false),
            cpu_ms: self.has_run.then(|| milliseconds(self.execution.cpu)),
            wall_ms: self.has_run.then(|| milliseconds(self.execution.wall)),
            memory_kib: self.has_run.then(|| self.execution.memory.div_ceil(KIB)),
            first_difference: difference.map(|difference| difference.position),
            summary: summary.clone(),
            credit: self.credit(),
            score: reply.as_ref().and_then(|reply| reply.score).filter(|_| *output_accepted),
            judge_message: reply.as_ref().and_then(|reply| reply.judge_message.clone()),
            detail: (!output_accepted)
                .then(|| self.detail(test, difference).map(Box::new))
                .transpose()?,
            ..CaseResult::bare(name, *verdict, false)
        })
    }

    fn detail(&self, test: &Test, difference: Option<&Difference>) -> Result<Detail> {
        let stderr = self.decision.checker_stderr.as_ref().unwrap_or(&self.execution.stderr);
        let Recording { head, bytes, .. } = &self.output;
        let shows_output = difference.is_none()
            && self.dialogue.is_none()
            && !self.lacks_file
            && (*bytes > 0
                || (self.verdict() == Verdict::Wa && test.expect.check.needs_whole_output()));
        let Failure { lines, source, mismatch, notes, .. } = self.unit.clone().unwrap_or_default();
        let mut detail = Detail {
            test: lines,
            source,
            input: test.run.input.excerpt(SHOWN_LINES)?.into(),
            args: test.run.args.clone(),
            command: self.command.clone(),
            call: if let Start::Call(call) = &test.run.start { Some(call.clone()) } else { None },
            files: given_files(test)?.into_iter().chain(self.pass_input.clone()).collect(),
            mismatches: self.mismatches.iter().cloned().chain(mismatch).collect(),
            diff: difference.map(|difference| difference.diff.clone()),
            output: shows_output.then(|| Excerpt::head(head, *bytes, SHOWN_LINES)),
            stderr: (!stderr.is_empty()).then(|| Excerpt::tail(stderr, SHOWN_LINES)),
            dialogue: self.dialogue.clone(),
            notes: [self.notes.clone(), notes].concat(),
            ..Detail::default()
        };
        if let Some(reply) = &self.decision.reply
            && shows_output
            && !test.expect.check.checker().is_some_and(Checker::steers)
            && self.verdict() == Verdict::Wa
        {
            let message = reply.message.as_deref().unwrap_or_default();
            rejected::show(&mut detail, message, &self.output, test.answer())?;
        }
        Ok(detail)
    }
}
