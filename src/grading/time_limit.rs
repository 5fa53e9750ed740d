//! Measures the time limit of a problem that declares none.

use std::time::Duration;

use super::entry::Entry;
use super::grader::Grader;
use crate::engine::{Engine, Key, load_test};
use crate::error::Result;
use crate::model::{Problem, Role, TimeRule};
use crate::results::ProgramResult;
use crate::submission::{Match, Program};
use crate::verdict::Verdict;

/// Each case may take this long while there is no limit yet.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(60);

/// A solution, and the cases that it must finish within the limit.
struct Timed<'a> {
    program: Program,
    fingerprint: Option<String>,
    is_accepted: bool,
    cases: Vec<&'a str>,
}

/// Gives `problem` the limit that `rule` asks for, or else marks it as unsupported.
pub fn settle(
    grader: &Grader,
    problem: &mut Problem,
    rule: TimeRule,
    on_measuring: &dyn Fn(&Problem),
) -> Result<()> {
    let (engine, cache) = (&grader.engine, &grader.engine.host.cache);
    let timed = timed_solutions(engine, problem);
    let key = key(engine, problem, rule, &timed)?;
    if let Some(limit) = cache.get(&key) {
        (problem.limits.time, problem.time_rule) = (limit, None);
        return Ok(());
    }
    on_measuring(problem);
    let remedy = problem.format.time_limit_remedy;
    let provisional = Vec::from_iter(timed.iter().map(|timed| {
        let mut part = problem.clone();
        part.limits.time = PROVISIONAL_LIMIT;
        // On the other cases it may be meant to take for ever.
        part.keep_cases(|case| timed.cases.binary_search(&case.name.as_str()).is_ok());
        part
    }));
    let entries = timed.iter().zip(&provisional);
    let entries =
        entries.map(|(timed, part)| Entry::new(part, Match::Found(timed.program.clone())));
    let results = grader.judge(&Vec::from_iter(entries), None, &|_| {});
    // A limit must not follow from only some of the runs.
    engine.host.sandbox.check_deadline()?;
    let runs = || timed.iter().zip(&results);
    let Some(slowest) = runs().filter_map(|(_, run)| slowest(engine, run)).max() else {
        let why = "it declares no time limit, and no accepted submission runs here to measure one";
        // A limit is no remedy for a checker that does not build.
        let fault = results.iter().find(|it| it.verdict == Verdict::Je);
        let fault = fault.and_then(|it| it.message.as_deref()?.lines().next());
        problem.unsupported = Some(match fault {
            Some(fault) => format!("{why}, since {fault}"),
            None => format!("{why}; {remedy}"),
        });
        return Ok(());
    };
    if runs().any(|(timed, result)| timed.is_accepted && result.verdict == Verdict::Ac) {
        // A case that changed meanwhile was not the one that is in the key.
        if self::key(engine, problem, rule, &timed)? == key {
            cache.put(&key, &rule.limit(slowest));
        }
    } else {
        let why = "its time limit is a guess, since none of its accepted submissions passes";
        problem.warnings.push(format!("{why}; mend one, or {remedy}"));
    }
    (problem.limits.time, problem.time_rule) = (rule.limit(slowest), None);
    Ok(())
}

/// The solutions that bound the limit from below and can be run here, in the order of their paths.
fn timed_solutions<'a>(engine: &Engine, problem: &'a Problem) -> Vec<Timed<'a>> {
    let names: Vec<_> = problem.cases.iter().map(|case| case.name.as_str()).collect();
    let mut solutions = Vec::from_iter(&problem.solutions);
    solutions.sort_by_key(|solution| &solution.program.path);
    let timed = solutions.into_iter().filter_map(|solution| {
        let cases = Some(solution.timed_cases(&names)).filter(|cases| !cases.is_empty())?;
        let program = engine.builder.open_installed(&solution.program, problem).ok()?;
        let fingerprint = engine.builder.fingerprint(&program).ok()?;
        let is_accepted = solution.role == Some(Role::Accepted);
        Some(Timed { program, fingerprint, is_accepted, cases })
    });
    timed.collect()
}

/// The key holds nothing of the judge's version or the compilers', so an upgrade moves no limit.
fn key(engine: &Engine, problem: &Problem, rule: TimeRule, timed: &[Timed<'_>]) -> Result<String> {
    let mut key = Key::new("time limit").value((&problem.id, rule, &problem.constants));
    for case in &problem.cases {
        key = key.bytes(load_test(&engine.host.cache, problem, case)?.1);
    }
    for Timed { fingerprint, cases, .. } in timed {
        key = key.value((fingerprint, cases));
    }
    let included = problem.includes.values().flat_map(|include| &include.run_files);
    Ok(included.fold(key, |key, (name, content)| key.value(name).bytes(content)).finish())
}

/// The longest time that counts among a solution's runs.
fn slowest(engine: &Engine, result: &ProgramResult) -> Option<Duration> {
    let counted = result.cases.iter().filter(|case| case.verdict != Verdict::Tle);
    let milliseconds = counted.filter_map(|case| case.cpu_ms).reduce(f64::max)?;
    // The limit will be multiplied by the language's factor again.
    let language = result.language.as_deref().and_then(|id| engine.host.languages.get(id));
    let factor = language.and_then(|language| language.time_factor).unwrap_or(1.0);
    Some(Duration::from_secs_f64(milliseconds / 1000.0 / factor))
}
