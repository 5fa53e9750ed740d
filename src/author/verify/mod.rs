//! Checks that a problem can be trusted, and collects all that is wrong with it.

mod checker;
mod finding;
mod inputs;
mod kattis;
mod solutions;
mod timing;

use std::path::Path;

pub use finding::{Finding, Judged, Kind, Severity, Verification};
pub use timing::{Measured, TOO_SLOW_MARGIN, Timing};

use super::parallel;
use crate::engine::{Engine, Test};
use crate::error::{Error, Result};
use crate::problem::kattis::has_scripts;
use crate::problem::{Case, Problem};
use crate::submission::{self, Program};
use crate::text;

/// How often [`verify`] reports a step, at most.
pub const STEPS: u64 = 4;
/// How many cases are named one by one for the same fault.
const NAMED_CASES: usize = 5;

struct Verifier<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    /// The cases that could be read.
    cases: Vec<(&'a Case, Test)>,
    found: Verification,
}

/// `engine` must not reuse stored results. `on_step` is told what is checked next.
pub fn verify(engine: &Engine, problem: &Problem, on_step: &dyn Fn(&str)) -> Verification {
    let found = Verification { cases: problem.cases.len(), ..Verification::of(&problem.id) };
    let mut verifier = Verifier { engine, problem, cases: Vec::new(), found };
    on_step("inputs");
    verifier.load_cases();
    verifier.check_inputs();
    on_step("checker");
    if verifier.check_checker() {
        on_step("solutions");
        // Taken before the other runs, so that an output that follows the clock has time to change.
        let outputs = verifier.reference_outputs();
        let accepted_or_slow = verifier.check_solutions();
        on_step("time limit");
        verifier.check_timing(&accepted_or_slow);
        verifier.check_repeatability(outputs);
    }
    verifier.found.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    verifier.found
}

impl Verifier<'_> {
    fn load_cases(&mut self) {
        for case in &self.problem.cases {
            match self.engine.load_test(self.problem, case) {
                Ok((test, _)) => self.cases.push((case, test)),
                Err(error) => self.found.add(Severity::Fault, Kind::Spec, &error),
            }
        }
    }

    fn warn(&mut self, kind: Kind, what: Error) {
        self.found.add(Severity::Warning, kind, &what);
    }

    fn fail(&mut self, kind: Kind, what: Error) {
        self.found.add(Severity::Error, kind, &what);
    }

    /// The first few in full, and one finding for the rest.
    fn add_by_case(&mut self, severity: Severity, kind: Kind, faults: &[(&Case, Error)]) {
        let (named, rest) = faults.split_at(faults.len().min(NAMED_CASES));
        named.iter().for_each(|(_, what)| self.found.add(severity, kind, what));
        if !rest.is_empty() {
            let names = text::list(rest.iter().map(|(case, _)| &case.name));
            self.found.add(severity, kind, &Error::new(format!("the same goes for {names}")));
        }
    }

    fn on_cases<R: Send + Sync>(&self, work: impl Fn(&Case, &Test) -> R + Sync) -> Vec<R> {
        parallel::map(self.engine.options.jobs, &self.cases, |(case, test)| work(case, test))
    }

    /// The program at `path`, unless it cannot be run here, which is then a warning.
    fn available(&mut self, path: &Path) -> Option<Program> {
        let program = open(self.engine, self.problem, path);
        program.map_err(|error| self.warn(Kind::Skipped, skipped(path, &error))).ok()
    }

    /// Whether the validator or generator at `path` is built. If not, a finding says why.
    fn build_tool(&mut self, path: &Path, kind: Kind) -> bool {
        let by_script = self.problem.package.is_some() && has_scripts(path);
        if !by_script && self.available(path).is_none() {
            return false;
        }
        self.engine
            .tool(path)
            .map_err(|error| self.found.add(Severity::Fault, kind, &error))
            .is_ok()
    }
}

/// Fails for a program whose language is unknown or not installed.
fn open(engine: &Engine, problem: &Problem, path: &Path) -> Result<Program> {
    if problem.package.is_some() {
        return engine.example_program(problem, path);
    }
    let program = Program::from_path(path, Some(&problem.id), &engine.languages)?;
    let language = match &program.kind {
        submission::Kind::Sources { language, .. } => engine.languages.get(language),
        submission::Kind::Cargo { .. } => engine.languages.get("rust"),
        _ => None,
    };
    language.map(|language| engine.toolchain(language)).transpose()?;
    Ok(program)
}

fn skipped(path: &Path, why: &Error) -> Error {
    let why = why.parts();
    let error = Error::new(format!("{} is skipped: {}", text::path(path), why.message));
    let error = why.cause.iter().fold(error, Error::cause);
    why.hint.iter().fold(error, Error::hint)
}

/// At most `most` of `items`, from the first to the last at even steps.
fn spread<T>(items: &[T], most: usize) -> Vec<&T> {
    let count = items.len().min(most);
    (0..count).map(|at| &items[at * (items.len() - 1) / (count - 1).max(1)]).collect()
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
