//! Gives each case the files that its test found.
//!
//! A grader ran its tests in one folder, one after another. Here each case has a folder of its own,
//! so it repeats the earlier commands that it depends on, unless one build serves all the tests.

use std::path::{Path, PathBuf};

use super::shell;
use super::shell_test::{Expected, Site, Test};
use super::source::extension;
use crate::author::new::draft::{Draft, string};

/// Sets `[build]`, and returns the `run` of each test that needs one of its own. A test that repeats
/// what is secret in a hidden one is hidden too.
pub fn plan(draft: &mut Draft, site: Site<'_>, tests: &mut [Test]) -> Vec<Option<String>> {
    let builds = Vec::from_iter(tests.iter().map(Test::build));
    let is_compiled = |name: &PathBuf| {
        ["", "out", "exe"].contains(&&*extension(name)) && !site.source.peek(name).starts_with("#!")
    };
    // What was compiled on a student's machine is dropped from their submission.
    if let Some(name) = tests.iter().filter_map(started).find(is_compiled)
        && builds.iter().all(Option::is_none)
    {
        let loss = format!(
            "no test builds ./{}; write a `command` under [build] that does",
            name.display()
        );
        draft.losses.push(loss);
    }
    let is_common = has_common_build(site, tests, &builds);
    if let Some(build) = builds[0].as_ref().filter(|_| is_common) {
        draft.set("build", "command", string(build));
    }
    let mut runs = Vec::new();
    for index in 0..tests.len() {
        let test = &tests[index];
        let mut run = match is_common {
            true => after_build(test).unwrap_or(&test.run).to_owned(),
            false if test.setup.is_empty() => test.run.clone(),
            false => after(&test.setup, " &&", &test.run),
        };
        let needed = if is_common || !site.shares_files {
            Vec::new()
        } else {
            needed_builds(tests, &builds, index)
        };
        let mut earlier =
            Vec::from_iter(needed.into_iter().filter_map(|it| Some((it, builds[it].clone()?))));
        earlier.extend(earlier_writer(site, tests, index).map(|it| (it, tests[it].replayed())));
        for (other, command) in earlier.iter().rev() {
            run = after(command, ";", &run);
            tests[index].hidden |= tests[*other].hidden && !only_compiles(command);
        }
        runs.push(run);
    }
    let mut programs = runs.iter().filter(|run| *run != "true");
    let only = programs.next().filter(|run| is_common && programs.all(|it| it == *run));
    let only = only.filter(|run| {
        shell::is_simple(run) && !shell::only_views(run) && tests.iter().any(|it| !it.hidden)
    });
    draft.set("build", "run", only.map_or(false.into(), |run| string(run)));
    runs.iter().map(|run| (only != Some(run)).then(|| run.clone())).collect()
}

/// The file that a test's command starts, if it begins with one.
fn started(test: &Test) -> Option<PathBuf> {
    shell::names(test.run.trim_start_matches('(').strip_prefix("./")?).next()
}

fn only_compiles(command: &str) -> bool {
    shell::is_simple(command) && shell::build_part(command).is_some()
}

/// Whether every test fails if the first one's build does. That is then the problem's own build.
fn has_common_build(site: Site<'_>, tests: &[Test], builds: &[Option<String>]) -> bool {
    let Some(first) = &builds[0] else { return builds.iter().all(Option::is_none) };
    // A build of several programs may fail after it has made some of them.
    let mut programs = tests.iter().filter_map(started);
    let is_one_program = programs.next().is_none_or(|one| programs.all(|it| it == one));
    let uses_it = |test: &Test| {
        let starts =
            started(test).is_some_and(|it| extension(&it) != "sh") || test.run.starts_with("java ");
        site.shares_files && starts && is_one_program
    };
    let is_served = |(test, own): (&Test, &Option<String>)| match own {
        Some(own) => {
            own == first && (shell::build_part(&test.run).is_none() || after_build(test).is_some())
        }
        None => uses_it(test),
    };
    tests.iter().zip(builds).all(is_served) && (!tests[0].hidden || only_compiles(first))
}

/// What is left of a test's command once the build at its start has passed, if it has one.
fn after_build(test: &Test) -> Option<&str> {
    let build = shell::build_part(&test.run)?;
    let rest = test.run.trim().strip_prefix(build)?.trim_start();
    // What make prints was a part of the output.
    let is_compared = matches!(test.expected, Expected::Trimmed(_) | Expected::Regex(..));
    match rest.strip_prefix("&&") {
        _ if build.contains("cd ")
            || build.contains("export ")
            || (is_compared && build.contains("make")) =>
        {
            None
        }
        Some(rest) => Some(rest.trim_start()),
        None => (rest.is_empty() && test.expected == Expected::Nothing).then_some("true"),
    }
}

/// The earlier tests whose builds this one may depend on, in order.
fn needed_builds(tests: &[Test], builds: &[Option<String>], index: usize) -> Vec<usize> {
    // A compiler that is given only sources needs nothing that another has made.
    let stands_alone = |at: usize| {
        builds[at].as_deref().is_some_and(|build| {
            let is_made = |name: PathBuf| ["o", "a", "so"].contains(&&*extension(&name));
            only_compiles(build)
                && !build.contains("make")
                && !build.contains(" -l")
                && !shell::names(build).any(is_made)
        })
    };
    let makes_program = |at: &usize| {
        let outputs = builds[*at].as_deref().map(shell::outputs).unwrap_or_default();
        started(&tests[index]).is_some_and(|program| outputs.contains(&program))
    };
    let maker =
        if builds[index].is_some() { Some(index) } else { (0..index).rev().find(makes_program) };
    let maker = maker.filter(|&at| stands_alone(at));
    let is_needed = |&at: &usize| {
        let is_repeated = builds[at + 1..=index].contains(&builds[at]);
        let is_other_program =
            maker.is_some_and(|it| it != at) && builds[at].as_deref().is_some_and(only_compiles);
        builds[at].is_some() && !is_repeated && !is_other_program
    };
    (0..index).filter(is_needed).collect()
}

/// `run` after `first`, which neither reads its input nor adds to its output.
fn after(first: &str, separator: &str, run: &str) -> String {
    let is_plain = !run.contains([';', '\n']) && !run.contains("||");
    let run = if is_plain || separator == ";" { run.into() } else { shell::enclosed(run) };
    let no_input = if shell::build_part(first) == Some(first) { "" } else { " </dev/null" };
    format!("{}{no_input} >&2{separator} {run}", shell::enclosed(first))
}

/// The earlier test that made a file which this one reads.
fn earlier_writer(site: Site<'_>, tests: &[Test], index: usize) -> Option<usize> {
    let (run, mut earlier) = (&tests[index].run, (0..index).rev().filter(|_| site.shares_files));
    let is_made = |name: &Path| {
        name.extension().is_some()
            && !site.source.has(name)
            && site.settings.languages.of(name).is_none()
            && !shell::outputs(run).iter().any(|it| it == name)
            && started(&tests[index]).is_none_or(|it| it != name)
    };
    let made = Vec::from_iter(shell::names(run).filter(|name| is_made(name)));
    let names_it = |at: &usize| shell::outputs(&tests[*at].run).iter().any(|it| made.contains(it));
    let is_looked_at = !made.is_empty() && shell::only_views(run);
    let by_name = earlier.clone().find(names_it);
    by_name.or_else(|| earlier.find(|&at| is_looked_at && !shell::only_views(&tests[at].run)))
}
