//! Gives each case the files that its test found.
//!
//! A grader ran its tests in one folder, one after another. Here each case has a folder of its own,
//! so it repeats the earlier commands that it depends on, unless one build serves all the tests.

use std::path::PathBuf;

use super::shell_test::{Expected, Site, Test};
use super::source::extension;
use super::{shell, unseen_files};
use crate::author::new::draft::Draft;
use crate::author::toml_value::string;
use crate::text;

/// Sets `[build]`, and returns the `run` of each test that needs one of its own. A test that repeats
/// a hidden one is hidden too.
pub fn plan(draft: &mut Draft, site: Site<'_>, tests: &mut [Test]) -> Vec<Option<String>> {
    let builds = Vec::from_iter(tests.iter().map(Test::build));
    let is_compiled = |name: &PathBuf| {
        ["", "out", "exe"].contains(&&*extension(name)) && !site.source.peek(name).starts_with("#!")
    };
    // What was compiled on a student's machine is dropped from their submission.
    if let Some(name) = tests.iter().filter_map(Test::started).find(is_compiled)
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
    draft.losses.extend(unseen_files::loss(site, tests).filter(|_| site.shares_files));
    let mut runs = Vec::new();
    for index in 0..tests.len() {
        let test = &tests[index];
        let mut run = match is_common {
            true => after_build(test).unwrap_or(&test.run).to_owned(),
            false if test.setup.is_empty() => test.run.clone(),
            false => after(&test.setup, " &&", &test.run),
        };
        let earlier = if site.shares_files {
            earlier_commands(site, tests, index, is_common)
        } else {
            Vec::new()
        };
        for (other, command) in earlier.iter().rev() {
            run = after(command, ";", &run);
            tests[index].hidden |= tests[*other].hidden;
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

fn only_compiles(command: &str) -> bool {
    shell::is_simple(command) && shell::build_part(command).is_some()
}

/// Whether every test fails if the first one's build does. That is then the problem's own build.
fn has_common_build(site: Site<'_>, tests: &[Test], builds: &[Option<String>]) -> bool {
    let Some(first) = &builds[0] else { return builds.iter().all(Option::is_none) };
    // A build of several programs may fail after it has made some of them.
    let mut programs = tests.iter().filter_map(Test::started);
    let is_one_program = programs.next().is_none_or(|one| programs.all(|it| it == one))
        && shell::outputs(first).len() <= 1;
    let uses_it = |test: &Test| {
        let starts = test.started().is_some_and(|it| extension(&it) != "sh")
            || test.run.starts_with("java ");
        site.shares_files && starts && is_one_program
    };
    let is_served = |(test, own): (&Test, &Option<String>)| match own {
        Some(own) => {
            own == first && (shell::build_part(&test.run).is_none() || after_build(test).is_some())
        }
        None => uses_it(test),
    };
    tests.iter().zip(builds).all(is_served) && !tests[0].hidden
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

/// The earlier commands that a test may depend on, in order, each with the index of its own test.
fn earlier_commands(
    site: Site<'_>,
    tests: &[Test],
    index: usize,
    is_built: bool,
) -> Vec<(usize, String)> {
    let test = &tests[index];
    let own_build = test.build();
    let mut read = shell::inputs(&test.commands());
    let unseen = unseen_files::writers(site, tests, index);
    // They are a guess, so they must leave the test time to pass without them.
    let seconds = test.seconds / 2.0 / unseen.len() as f64;
    // What a script or a Makefile reads cannot be seen, so only a plain command may do without a build.
    let mut programs =
        tests[..index].iter().filter_map(Test::build).flat_map(|it| shell::outputs(&it));
    let is_plain = match &own_build {
        Some(build) => stands_alone(build),
        None => test.started().is_some_and(|own| programs.any(|it| it == own)),
    };
    let (mut commands, mut builds) = (Vec::<(usize, String)>::new(), Vec::from_iter(own_build));
    for (at, other) in tests[..index].iter().enumerate().rev() {
        let makes_input =
            |command: &str| shell::outputs(command).iter().any(|it| read.contains(it));
        let rest = after_build(other).unwrap_or(&other.run);
        let writer = (!only_compiles(rest) && makes_input(rest)).then(|| other.replayed());
        let writer = writer.or(unseen.contains(&at).then(|| within(seconds, other)));
        // A writer needs its builds before it, though they are made again later.
        if writer.is_some() {
            builds.clear();
        }
        let build = other.build().filter(|build| !is_built && !builds.contains(build));
        let is_other_program =
            |build: &String| is_plain && stands_alone(build) && !makes_input(build);
        let build = build.filter(|build| writer.is_some() || !is_other_program(build));
        builds.extend(build.clone());
        for command in writer.into_iter().chain(build) {
            read.extend(shell::inputs(&command));
            commands.push((at, command));
        }
    }
    commands.reverse();
    commands
}

/// Whether `build` is one compiler that makes a whole program of sources.
fn stands_alone(build: &str) -> bool {
    let is_made = |name: PathBuf| ["o", "a", "so"].contains(&&*extension(&name));
    only_compiles(build)
        && !["make", " -c", " -L"].iter().any(|it| build.contains(it))
        && !shell::names(build).any(is_made)
}

/// `run` after `first`, which neither reads its input nor adds to its output.
fn after(first: &str, separator: &str, run: &str) -> String {
    let is_plain = !run.contains([';', '\n']) && !run.contains("||");
    let run = if is_plain || separator == ";" { run.into() } else { shell::enclosed(run) };
    let no_input = if shell::build_part(first) == Some(first) { "" } else { " </dev/null" };
    format!("{}{no_input} >&2{separator} {run}", shell::enclosed(first))
}

fn within(seconds: f64, test: &Test) -> String {
    let seconds = ((seconds * 100.0).ceil() / 100.0).to_string();
    text::shell_words(["timeout", &seconds, "sh", "-c", &test.replayed()])
}
