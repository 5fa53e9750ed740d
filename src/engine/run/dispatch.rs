//! Runs any case in the way that its kind needs, and again under a memory checker if it asks for one.

use super::attempt::Attempt;
use super::diagnosis::Subject;
use super::memory_watch::MemoryWatch;
use super::observers::Observers;
use super::runner::Runner;
use super::unit_failure::Failure;
use crate::engine::Instrument;
use crate::error::Result;
use crate::model::{MemoryChecker, Start, Test};
use crate::verdict::Verdict;

impl Subject<'_> {
    /// Runs any of the problem's cases.
    pub fn attempt(self, test: &Test) -> Result<Attempt> {
        let Self { engine, problem, program, .. } = self;
        if let Start::Linter(command) = &test.run.start {
            return self.lint(command);
        }
        let plain = match &program.compile_error {
            _ if test.unit().is_some() => {
                self.unit_attempt(test, None, problem.limits, Observers::default())?
            }
            Some(message) => Failure::of_program(message)
                .attempt(engine.host.options.run_limits(problem.limits, program.language())),
            None => self.runner().attempt(test)?,
        };
        // A run that fails by itself, perhaps in an endless loop, is not worth a slower one.
        match test.run.under.filter(|_| plain.verdict() == Verdict::Ac) {
            Some(checker) => Ok(self.watched(checker, test)?.unwrap_or(plain)),
            None => Ok(plain),
        }
    }

    /// The run under `checker`, unless the program's language looks after memory by itself.
    fn watched(self, checker: MemoryChecker, test: &Test) -> Result<Option<Attempt>> {
        let Self { engine, problem, recipe, program } = self;
        let watch = MemoryWatch::new(checker, problem.limits)?;
        let how = match checker {
            MemoryChecker::Sanitizer => Instrument::AddressSanitizer,
            MemoryChecker::Valgrind | MemoryChecker::StrictValgrind => Instrument::DebugInfo,
        };
        let limits = watch.limits(problem.limits);
        let observers = Observers { memory: Some(&watch), sampling: None };
        let attempt = match test.unit() {
            Some(_) => self.instrumented_unit(test, how, limits, observers)?,
            None => match engine.builder.instrumented(recipe, how)? {
                Some(Ok(program)) => {
                    let runner = Runner { engine, problem, program: &program };
                    Some(runner.attempt_watched(limits, test, observers)?)
                }
                Some(Err(message)) => {
                    return Err(watch.breakdown(&format!("its second build fails: {message}")));
                }
                None if program.language().is_some() => None,
                None => return Err(watch.breakdown("it has no sources to build again")),
            },
        };
        let Some(mut attempt) = attempt else { return Ok(None) };
        if matches!(attempt.verdict(), Verdict::Tle | Verdict::Mle | Verdict::Ce) {
            return Err(watch.breakdown(attempt.summary().unwrap_or_default()));
        }
        if attempt.verdict() != Verdict::Ac && attempt.memory_fault.is_none() {
            attempt.notes.push(format!(
                "The case passes in an ordinary run, and fails under {}. Look for a variable that is \
                 never set, or a function that ends without `return`.",
                checker.name()
            ));
        }
        Ok(Some(attempt))
    }
}
