//! What all the checks of one problem share.

use std::collections::HashSet;

use crate::engine::{Engine, Task, judge, load_test};
use crate::error::{Error, Result};
use crate::grading::Grader;
use crate::model::{AuthorProgram, Case, Problem, ProblemLimits, Test};
use crate::results::CaseResult;
use crate::results::verification::{FindingKind, Severity, Verification};
use crate::submission::Program;
use crate::{parallel, text};

/// How many cases are named one by one for the same fault.
const NAMED_CASES: usize = 5;

type CaseError<'a> = (&'a Case, Error);

/// A problem under verification, and the findings so far.
pub struct Verifier<'a> {
    pub grader: &'a Grader,
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    /// The cases that could be read, without those that a group derives.
    pub cases: Vec<(&'a Case, Test)>,
    /// The indices of those that do not repeat an earlier one, as a case in several groups does.
    pub distinct: Vec<usize>,
    pub found: Verification,
}

impl<'a> Verifier<'a> {
    pub fn new(grader: &'a Grader, problem: &'a Problem) -> Self {
        let mut found = Verification::of(&problem.id);
        found.cases = problem.cases.len();
        let (engine, mut cases) = (&grader.engine, Vec::new());
        let (mut seen, mut distinct) = (HashSet::new(), Vec::new());
        for case in problem.cases.iter().filter(|case| case.test.has_input()) {
            match load_test(&engine.host.cache, problem, case) {
                Ok((test, digest)) => {
                    let is_new = seen.insert((digest, &case.test.run.start, &case.test.run.texts));
                    distinct.extend(is_new.then_some(cases.len()));
                    cases.push((case, test));
                }
                Err(error) => found.add(Severity::Fault, FindingKind::Spec, &error),
            }
        }
        let is_unit = |case: &&Case| case.test.unit().is_some() && !case.test.is_derived();
        (found.inputs, found.unit_tests) =
            (cases.len(), problem.cases.iter().filter(is_unit).count());
        Self { grader, engine, problem, cases, distinct, found }
    }

    pub fn warn(&mut self, kind: FindingKind, error: Error) {
        self.found.add(Severity::Warning, kind, &error);
    }

    pub fn fail(&mut self, kind: FindingKind, error: Error) {
        self.found.add(Severity::Error, kind, &error);
    }

    /// Adds the first few errors in full, and one finding for the rest.
    pub fn add_by_case(&mut self, severity: Severity, kind: FindingKind, errors: &[CaseError<'_>]) {
        let (named, rest) = errors.split_at(errors.len().min(NAMED_CASES));
        named.iter().for_each(|(_, error)| self.found.add(severity, kind, error));
        if !rest.is_empty() {
            let names = text::list(rest.iter().map(|(case, _)| &case.name));
            self.found.add(severity, kind, &Error::new(format!("the same goes for {names}")));
        }
    }

    pub fn on_cases<R: Send + Sync>(&self, work: impl Fn(&Test) -> R + Sync) -> Vec<R> {
        parallel::map(self.engine.host.options.jobs, &self.cases, |(_, test)| work(test))
    }

    /// The results of `program` on just these cases, of which none is skipped. There are none if it
    /// does not build.
    pub fn run(
        &self,
        program: &Program,
        cases: &[&Case],
        limits: ProblemLimits,
    ) -> Result<Vec<CaseResult>> {
        let cases = cases.iter().copied().cloned().collect();
        let problem = &mut Problem { cases, limits, ..self.problem.clone() };
        for group in &mut problem.groups.groups {
            (group.requires, group.stop_reason) = Default::default();
        }
        // A run may be repeated to time it again.
        self.engine.host.forget();
        let judged = judge(self.engine, &[Task { problem, program }], None, &|_| {}).remove(0)?;
        Ok(judged.score.map(|score| score.cases).unwrap_or_default())
    }

    /// The program, unless it cannot be run here, which is then a warning.
    pub fn available(&mut self, source: &AuthorProgram) -> Option<Program> {
        let skipped = |why: Error| {
            let (why, path) = (why.details(), text::path(&source.path));
            let error = Error::new(format!("{path} is skipped: {}", why.message));
            why.hint.iter().fold(why.cause.iter().fold(error, Error::cause), Error::hint)
        };
        let program = self.engine.builder.open_installed(source, self.problem);
        program.map_err(|why| self.warn(FindingKind::Skipped, skipped(why))).ok()
    }
}

/// At most `max` of `items`, from the first to the last at even steps.
pub fn spread<T>(items: &[T], max: usize) -> Vec<&T> {
    let count = items.len().min(max);
    (0..count).map(|index| &items[index * (items.len() - 1) / (count - 1).max(1)]).collect()
}

#[cfg(test)]
mod tests {
    use super::spread;

    #[test]
    fn a_spread_has_both_ends_and_no_repeats() {
        assert_eq!(spread(&[1, 2, 3, 4, 5], 3), [&1, &3, &5]);
        assert_eq!(spread(&[1, 2], 3), [&1, &2]);
        assert_eq!(spread(&[1], 3), [&1]);
        assert!(spread::<u8>(&[], 3).is_empty());
    }
}
