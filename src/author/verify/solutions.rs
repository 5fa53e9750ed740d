//! Runs the author's solutions, and holds them to what is declared.

use std::path::Path;
use std::sync::Arc;

use super::{Judged, Kind, Severity, Verifier, open, spread};
use crate::author::parallel;
use crate::engine::{Build, Runnable, Task};
use crate::error::Error;
use crate::problem::Solution;
use crate::results::ProgramResult;
use crate::submission::{Match, Program};
use crate::text;
use crate::verdict::Verdict;

/// On how many cases the reference is run twice.
const REPEATED_CASES: usize = 50;

/// A solution that bounds the time limit, from below or from above.
pub struct Bound {
    pub name: String,
    pub program: Arc<Runnable>,
    pub accepted: bool,
    pub result: ProgramResult,
}

/// For each case that is tried, a digest of the output, unless the run failed.
type Outputs = Vec<Option<blake3::Hash>>;

impl Verifier<'_> {
    pub(super) fn check_solutions(&mut self) -> Vec<Bound> {
        let problem = self.problem;
        if problem.reference().is_none() {
            let error = Error::new("no accepted solution shows that the problem can be solved");
            self.warn(
                Kind::Solution,
                error.hint(format!("add one as {}", problem.reference_place())),
            );
        }
        let solutions = problem.solutions.iter();
        let runs: Vec<_> =
            solutions.filter_map(|it| Some((it, self.available(&it.path)?))).collect();
        let task = |(_, program): &(_, Program)| Task {
            student: None,
            problem,
            program: Match::Found(program.clone()),
        };
        let results = self.engine.judge(&runs.iter().map(task).collect::<Vec<_>>(), None, &|_| {});
        let mut bounds = Vec::new();
        for ((solution, program), result) in runs.into_iter().zip(results) {
            let name = self.name_of(&solution.path);
            let as_declared = self.hold_to_declaration(&name, solution, &result);
            let bounding = solution.expected.filter(|it| matches!(it, Verdict::Ac | Verdict::Tle));
            if let Some(expected) = bounding
                && let Some(program) = self.built(&program)
            {
                let (name, accepted) = (name.clone(), expected == Verdict::Ac);
                bounds.push(Bound { name, program, accepted, result: result.clone() });
            }
            let declared = match problem.package.as_ref().and_then(|it| it.example(&solution.path))
            {
                Some(example) => example.declared(),
                None => solution.expected.map(|verdict| verdict.to_string()),
            };
            self.found.solutions.push(Judged { name, declared, as_declared, result });
        }
        self.check_drivers(&bounds);
        bounds
    }

    /// A fault in a driver would be a compile error of every student who uses its language.
    fn check_drivers(&mut self, bounds: &[Bound]) {
        let problem = self.problem;
        let is_untried = |id: &&String| {
            problem.languages.as_ref().is_none_or(|allowed| allowed.contains(id))
                && problem.include(id).is_some_and(|folder| folder.is_dir())
                && !bounds.iter().any(|it| it.accepted && it.program.language_id() == Some(id))
        };
        let untried = text::list(self.engine.languages.iter().map(|it| &it.id).filter(is_untried));
        if !untried.is_empty() && problem.package.is_none() {
            let error = Error::new(format!("no accepted solution tries include/ for {untried}"));
            self.warn(Kind::Skipped, error.hint("add one in each, declared AC under [solutions]"));
        }
    }

    fn hold_to_declaration(
        &mut self,
        name: &str,
        solution: &Solution,
        result: &ProgramResult,
    ) -> Option<bool> {
        let verdict = result.verdict;
        let failure =
            result.cases.iter().find(|case| case.verdict == verdict && verdict.is_failure());
        let place = failure.map(|case| format!(" on {}", case.name)).unwrap_or_default();
        let cause = failure.and_then(|case| case.summary.as_ref()).or(result.message.as_ref());
        let explained = |message: String| cause.into_iter().fold(Error::new(message), Error::cause);
        if verdict == Verdict::Je {
            let error = explained(format!("{name} gets JE{place}"));
            self.found.add(Severity::Fault, Kind::Solution, &error);
            return Some(false);
        }
        if let Some(package) = &self.problem.package {
            return self.hold_to_package(package.example(&solution.path)?, &package.tree, result);
        }
        let Some(expected) = solution.expected else {
            let error = Error::new(format!("{name} has no declared verdict")).hint(format!(
                "if {verdict} is right, add under [solutions]: {name:?} = \"{verdict}\""
            ));
            self.warn(Kind::Solution, error);
            return None;
        };
        let is_met = expected == verdict;
        if !is_met {
            let error =
                explained(format!("{name} is declared {expected}, but gets {verdict}{place}"));
            let hint = match verdict {
                Verdict::Ac => "add a case that catches it, or change what is declared".to_owned(),
                _ => {
                    let words = [&self.problem.dir, &solution.path].map(|path| text::path(path));

                    format!("see why with `judge run {} --reveal`", text::shell_words(words))
                }
            };
            self.fail(Kind::Solution, error.hint(hint));
        } else if expected == Verdict::Ac {
            self.check_full_score(name, result);
        }
        Some(is_met)
    }

    pub(super) fn check_full_score(&mut self, name: &str, accepted: &ProgramResult) {
        let (score, most) = (accepted.score.unwrap_or_default(), accepted.max_score);
        if score < most {
            let error =
                Error::new(format!("{name} is accepted, but earns {score} of {most} points"));
            self.warn(Kind::Solution, error);
        }
    }

    fn name_of(&self, path: &Path) -> String {
        let below = path.strip_prefix(&self.problem.dir).unwrap_or(path);
        below.iter().skip(1).collect::<std::path::PathBuf>().display().to_string()
    }

    fn built(&self, program: &Program) -> Option<Arc<Runnable>> {
        match self.engine.build(program, Some(self.problem)) {
            Ok(Build::Ready(runnable)) => Some(runnable),
            _ => None,
        }
    }

    /// There are none where the reference cannot be run by itself; other checks say why.
    pub(super) fn reference_outputs(&self) -> Option<Outputs> {
        let reference = self.problem.reference().filter(|_| !self.problem.is_interactive())?;
        let program = self.built(&open(self.engine, self.problem, &reference.path).ok()?)?;
        let cases = spread(&self.cases, REPEATED_CASES);
        Some(parallel::map(self.engine.options.jobs, &cases, |(_, test)| {
            let output = self.engine.answer(self.problem, &program, test);
            Some(blake3::hash(&output.ok()?.ok()?))
        }))
    }

    pub(super) fn check_repeatability(&mut self, before: Option<Outputs>) {
        let Some((before, reference)) = before.zip(self.problem.reference()) else { return };
        let pairs = before.into_iter().zip(self.reference_outputs().unwrap_or_default());
        let varying: Vec<_> = (spread(&self.cases, REPEATED_CASES).into_iter().zip(pairs))
            .filter(|(_, pair)| matches!(pair, (Some(first), Some(second)) if first != second))
            .map(|((case, _), _)| &case.name)
            .collect();
        if !varying.is_empty() {
            let (name, cases) = (self.name_of(&reference.path), text::list(varying));
            let error = Error::new(format!("the output of {name} varies between runs, on {cases}"))
                .hint("look for the order of a hash table, an unseeded random number or an unset variable");
            self.warn(Kind::VaryingOutput, error);
        }
    }
}
