//! Runs the author's solutions, and holds them to what is declared.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::requirements::{explain_verdict, first_breach};
use super::verifier::{Verifier, spread};
use crate::engine::{Runnable, Runner, tools};
use crate::error::Error;
use crate::grading::Entry;
use crate::model::{Case, Problem, Role, Solution, Test};
use crate::results::ProgramResult;
use crate::results::verification::{FindingKind, Severity, SolutionRun};
use crate::submission::{Match, Program};
use crate::verdict::Verdict;
use crate::{parallel, text};

/// The reference is run twice on this many cases.
const REPEATED_CASES: usize = 50;

/// A solution that bounds the time limit, from below or from above.
pub struct Bound {
    pub name: String,
    pub source: Program,
    pub program: Arc<Runnable>,
    pub accepted: bool,
    pub result: ProgramResult,
}

/// For each case that is tried, a digest of the output, unless the run failed.
type Outputs = Vec<Option<blake3::Hash>>;

pub fn check(verifier: &mut Verifier<'_>) -> Vec<Bound> {
    let problem = verifier.problem;
    if problem.reference().is_none() {
        let error = Error::new("no accepted solution shows that the problem can be solved");
        let hint = format!("add one as {}", problem.format.reference_path);
        verifier.warn(FindingKind::Solution, error.hint(hint));
    }
    let solutions = problem.solutions.iter();
    let runs: Vec<_> =
        solutions.filter_map(|it| Some((it, verifier.available(&it.program)?))).collect();
    let entries = runs.iter().map(|(_, found)| Entry::new(problem, Match::Found(found.clone())));
    let results = verifier.grader.judge(&entries.collect::<Vec<_>>(), None, &|_| {});
    let mut bounds = Vec::new();
    for ((solution, source), result) in runs.into_iter().zip(results) {
        let name = name_of(problem, &solution.program.path);
        let as_declared = hold_to_requirements(verifier, &name, solution, &result);
        if let Some(role) = solution.role
            && let Some(program) = built(verifier, &source)
        {
            let (name, accepted) = (name.clone(), role == Role::Accepted);
            bounds.push(Bound { name, source, program, accepted, result: result.clone() });
        }
        let declared = solution.declared();
        verifier.found.solutions.push(SolutionRun { name, declared, as_declared, result });
    }
    check_drivers(verifier, &bounds);
    bounds
}

/// Returns whether the solution meets every requirement, if there is any.
fn hold_to_requirements(
    verifier: &mut Verifier<'_>,
    name: &str,
    solution: &Solution,
    result: &ProgramResult,
) -> Option<bool> {
    let (problem, kind) = (verifier.problem, FindingKind::Solution);
    if result.verdict == Verdict::Je {
        verifier.found.add(Severity::Fault, kind, &explain_verdict(name, result));
        return Some(false);
    }
    if solution.requirements.is_empty() {
        verifier.warn(kind, (problem.format.undeclared_solution)(name, result.verdict));
        return None;
    }
    if let Some(breach) = first_breach(verifier.engine, problem, solution, name, result) {
        verifier.fail(kind, breach);
        if solution.role == Some(Role::Accepted) {
            name_failed_tests(verifier, name, result);
        }
        return Some(false);
    }
    let (score, max) = (result.score.unwrap_or_default(), result.max_score);
    if solution.role == Some(Role::Accepted) && score < max {
        let message = format!("{name} is accepted, but earns {score} of {max} points");
        verifier.warn(kind, Error::new(message));
    }
    if problem.tests.is_some() && result.verdict != Verdict::Ac && score >= max {
        let error = Error::new(format!("{name} gets {}, but earns all the points", result.verdict));
        verifier.warn(kind, error.hint("add a test that catches it to a group with points"));
    }
    Some(true)
}

/// Each unit test that a right solution fails is a fault of its own. The first has been named.
fn name_failed_tests(verifier: &mut Verifier<'_>, name: &str, result: &ProgramResult) {
    let cases = verifier.problem.cases.iter().zip(&result.cases);
    let failed = cases.filter(|(_, it)| it.verdict.is_failure()).skip(1);
    let failed = failed.filter(|(case, _)| case.test.unit().is_some()).map(|(case, it)| {
        let error = Error::new(format!("{name} gets {} on {}", it.verdict, it.name));
        (case, it.summary.iter().fold(error, Error::cause))
    });
    verifier.add_by_case(Severity::Error, FindingKind::Solution, &Vec::from_iter(failed));
}

/// A fault in a driver would be a compile error of every student who uses its language.
fn check_drivers(verifier: &mut Verifier<'_>, bounds: &[Bound]) {
    let problem = verifier.problem;
    let is_untried = |id: &&str| {
        problem.include(Some(id)).is_some()
            && !bounds.iter().any(|it| it.accepted && it.program.language_id() == Some(id))
    };
    let offered = verifier.engine.host.languages.iter().filter(|it| problem.offers(it));
    let ids = offered.map(|language| language.id.as_str());
    let untried = text::list(ids.filter(is_untried));
    if !untried.is_empty() && problem.format.drivers_need_solutions {
        let error = Error::new(format!("no accepted solution tries include/ for {untried}"));
        let hint = "add one in each, declared AC under [solutions]";
        verifier.warn(FindingKind::Skipped, error.hint(hint));
    }
}

/// A solution's path below the folder of solutions.
fn name_of(problem: &Problem, path: &Path) -> String {
    let below = path.strip_prefix(&problem.dir).unwrap_or(path);
    below.iter().skip(1).collect::<PathBuf>().display().to_string()
}

fn built(verifier: &Verifier<'_>, program: &Program) -> Option<Arc<Runnable>> {
    let builder = &verifier.engine.builder;
    builder.build_for_cases(&builder.recipe(program, verifier.problem).ok()?).ok()?.ok()
}

fn repeated_cases<'a>(verifier: &'a Verifier<'_>) -> Vec<&'a (&'a Case, Test)> {
    let indices = spread(&verifier.distinct, REPEATED_CASES);
    indices.into_iter().map(|&index| &verifier.cases[index]).collect()
}

/// Runs the reference on some cases, unless it cannot be run by itself; other checks say why.
pub fn reference_outputs(verifier: &Verifier<'_>) -> Option<Outputs> {
    let Verifier { engine, problem, .. } = verifier;
    let reference =
        problem.reference().filter(|_| !problem.is_steered() && !verifier.cases.is_empty())?;
    let program = built(verifier, &engine.builder.open_installed(reference, problem).ok()?)?;
    let runner = Runner { engine, problem, program: &program.with_unfixed_seeds() };
    let cases = repeated_cases(verifier);
    Some(parallel::map(engine.host.options.jobs, &cases, |(_, test)| {
        Some(blake3::hash(&tools::answer(runner, test).ok()?.ok()?))
    }))
}

/// Warns where the reference's outputs now differ from those `before`.
pub fn check_repeatability(verifier: &mut Verifier<'_>, before: Option<Outputs>) {
    let Some((before, reference)) = before.zip(verifier.problem.reference()) else { return };
    let pairs = before.into_iter().zip(reference_outputs(verifier).unwrap_or_default());
    let varying: Vec<_> = (repeated_cases(verifier).into_iter().zip(pairs))
        .filter(|(_, pair)| matches!(pair, (Some(first), Some(second)) if first != second))
        .map(|((case, _), _)| &case.name)
        .collect();
    if !varying.is_empty() {
        let (name, cases) = (name_of(verifier.problem, &reference.path), text::list(varying));
        let error = Error::new(format!("the output of {name} varies between runs, on {cases}"));
        let causes = "the order of a hash table, an unseeded random number or an unset variable";
        verifier.warn(FindingKind::VaryingOutput, error.hint(format!("look for {causes}")));
    }
}
