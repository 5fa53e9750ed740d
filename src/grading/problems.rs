//! The problems to judge, with the limits and the cases that the user's flags leave.

use std::path::Path;

use globset::Glob;

use super::grader::{Grader, RunSettings};
use super::time_limit;
use crate::engine::{self, Options};
use crate::error::{Error, Result};
use crate::load::Course;
use crate::model::{Case, Problem};
use crate::text;

/// The problems with these ids, or all if none is named. `on_measuring` is told of each whose time
/// limit takes running its solutions. It fails if this machine lacks anything that they need.
pub fn load_problems(
    course: &Course,
    ids: &[String],
    settings: &RunSettings,
    on_measuring: &dyn Fn(&Problem),
) -> Result<Vec<Problem>> {
    let mut problems = course.load(ids)?;
    if problems.iter().any(|problem| !problem.needs.is_empty()) {
        let builder = Grader::open(course, settings.options, &[])?.engine.builder;
        let mut errors = Vec::new();
        for error in
            problems.iter().filter_map(|it| builder.needed(it).err()).flat_map(Error::split)
        {
            // What the whole course needs is reported once.
            let is_new = errors.iter().all(|it: &Error| it.details().hint != error.details().hint);
            errors.extend(is_new.then_some(error));
        }
        Error::all(errors)?;
    }
    list_tests(course, &mut problems, settings.options)?;
    for problem in &mut problems {
        problem.limits.memory = settings.memory_limit.unwrap_or(problem.limits.memory);
        if let Some(time) = settings.time_limit {
            problem.limits.set_time(time);
        } else {
            settle_time_limit(course, problem, settings.options, on_measuring)?;
        }
    }
    Ok(problems)
}

/// Measures the time limit of `problem`, if it declares none and can be judged.
pub fn settle_time_limit(
    course: &Course,
    problem: &mut Problem,
    options: Options,
    on_measuring: &dyn Fn(&Problem),
) -> Result<()> {
    let Some(rule) = problem.time_rule.filter(|_| problem.unsupported.is_none()) else {
        return Ok(());
    };
    let grader = Grader::open(course, Options { fail_fast: false, ..options }, &[])?;
    time_limit::settle(&grader, problem, rule, on_measuring)
}

/// Makes a case of each unit test. A problem whose tests cannot be listed gives `JE` to every program.
pub fn list_tests(course: &Course, problems: &mut [Problem], options: Options) -> Result<()> {
    if problems.iter().any(Problem::has_unlisted_tests) {
        let engine = Grader::open(course, options, &[])?.engine;
        problems.iter_mut().for_each(|problem| engine::list_tests(&engine, problem));
    }
    Ok(())
}

/// Drops the problems that cannot be judged, and says why. It fails if that leaves none.
pub fn set_aside(problems: &mut Vec<Problem>) -> Result<Vec<String>> {
    let skipped: Vec<_> = problems.iter().filter_map(Problem::why_skipped).collect();
    problems.retain(|problem| problem.unsupported.is_none());
    let warnings = skipped.iter().map(Error::to_string).collect();
    if problems.is_empty() { Error::all(skipped).map(|()| warnings) } else { Ok(warnings) }
}

/// Keeps the cases that a pattern selects, by name, by folder or as a glob, and the problems that
/// have any. Without patterns, all stay.
pub fn select_cases(problems: &mut Vec<Problem>, patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let cases = || problems.iter().flat_map(|problem| &problem.cases);
    let mut selectors = Vec::new();
    for pattern in patterns {
        // A name with brackets in it may be no valid glob, and still is a name.
        let is_name = cases().any(|case| names_of(case).contains(&&**pattern));
        let glob = Glob::new(pattern).ok().filter(|_| !is_name).map(|it| it.compile_matcher());
        let selects = move |case: &Case| {
            names_of(case).into_iter().any(|name| {
                Path::new(name).starts_with(pattern)
                    || glob.as_ref().is_some_and(|it| it.is_match(name))
            })
        };
        if !cases().any(&selects) {
            let unlisted = problems.iter().find_map(Problem::why_unlisted);
            return Err(unlisted.cloned().unwrap_or_else(|| {
                let names = text::list(cases().map(|case| &case.name));
                Error::new(format!("no case matches `{pattern}`"))
                    .hint(format!("the cases are {names}"))
            }));
        }
        selectors.push(selects);
    }
    for problem in problems.iter_mut() {
        problem.keep_cases(|case| selectors.iter().any(|selects| selects(case)));
    }
    problems.retain(|problem| !problem.cases.is_empty());
    Ok(())
}

/// A unit test also goes by its name in its file, with or without its variant and its class.
fn names_of(case: &Case) -> Vec<&str> {
    let Some(unit) = case.test.unit() else { return vec![&case.name] };
    let own = case.name.rsplit('/').next().unwrap_or_default();
    let whole =
        case.name.strip_suffix(own).map_or(0, str::len) + own.find('[').unwrap_or(own.len());
    let last = unit.name.rsplit([':', '.']).next().unwrap_or_default();
    vec![&case.name, &case.name[..whole], own, &unit.name, last]
}
