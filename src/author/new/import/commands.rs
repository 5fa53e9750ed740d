//! Makes a problem of tests that are shell commands in a student's repository.
//!
//! There the tests ran in one folder, one after another. Here each case starts from the same build,
//! so it repeats those earlier commands that it depends on.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::regexes::{self, Dialect};
use super::repository;
use super::shell::{self, Installs};
use super::source::{Source, extension};
use super::suites::Suites;
use crate::author::new::draft::{Case, Draft, Group, HIDDEN, VISIBLE, number, string, table};
use crate::language::Languages;
use crate::load::Settings;
use crate::text;
use crate::units::{GIB, show_time};

/// A hosted runner has several, and a case may have to compile.
const MEMORY: u64 = 2 * GIB;
const MAX_SECONDS: f64 = 24.0 * 3600.0;
/// A program that loops takes the whole limit on each case, so a longer one gets advice.
const LONG_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct Test {
    pub name: String,
    pub setup: String,
    pub run: String,
    pub input: String,
    pub expected: Expected,
    /// `None` allows any.
    pub exit: Option<i64>,
    pub seconds: f64,
    pub points: f64,
    pub hidden: bool,
    /// Whether it runs pytest, whose tests share its points.
    pub is_shared: bool,
    /// Whether it earns its points only together with the test before it.
    pub continues: bool,
    /// Why it cannot be imported, where its format already shows that.
    pub obstacle: Option<String>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Expected {
    #[default]
    Nothing,
    /// This text, but for the white space at its ends.
    Trimmed(String),
    Contains(String),
    Regex(String, Dialect),
}

/// Where the tests ran.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub source: &'a Source,
    pub settings: &'a Settings,
    /// Whether `source` is what students have, and not the instructor's alone.
    pub is_public: bool,
    /// Whether a test finds the files that earlier ones left.
    pub shares_files: bool,
}

impl Test {
    /// Its command with its input, as a step of another test.
    pub fn replayed(&self) -> String {
        match self.input.is_empty() {
            true => self.run.clone(),
            false => format!(
                "printf %s {} | {}",
                text::shell_words([&self.input]),
                shell::enclosed(&self.run)
            ),
        }
    }

    fn build(&self) -> Option<String> {
        let parts = [Some(&*self.setup).filter(|it| !it.is_empty()), shell::build_part(&self.run)];
        match parts {
            [Some(setup), Some(own)] => Some(format!("{} && {own}", shell::enclosed(setup))),
            [setup, own] => setup.or(own).map(Into::into),
        }
    }
}

pub fn add(draft: &mut Draft, site: Site<'_>, mut tests: Vec<Test>) {
    // A grader that gives no points still says which tests pass.
    if tests.iter().all(|test| test.points == 0.0) {
        tests.iter_mut().filter(|test| !test.continues).for_each(|test| test.points = 1.0);
    }
    let (mut suites, mut kept) = (Suites::new(site.source, site.settings), Vec::<Test>::new());
    set_limits(draft, &tests);
    for mut test in tests {
        without_installs(draft, site.source, &mut test);
        let obstacle = match suites.add(&test.run, test.is_shared, test.points, test.hidden) {
            Some(Ok(())) => continue,
            Some(Err(why)) => Some(why),
            None => test
                .obstacle
                .take()
                .or_else(|| shell::obstacle(&format!("{}\n{}", test.setup, test.run))),
        };
        let unusable = || match &test.expected {
            Expected::Regex(pattern, dialect) => regexes::expectation(pattern, *dialect, "").err(),
            _ => None,
        };
        match obstacle.or_else(unusable) {
            None => kept.push(test),
            Some(why) => set_aside(draft, &test, &why),
        }
    }
    let manual = std::mem::take(&mut draft.groups);
    let advice =
        "The tests that cannot run here are manual groups. Mark them by hand, or write cases.";
    draft.advice.extend((!manual.is_empty()).then(|| advice.into()));
    if !kept.is_empty() {
        let commands =
            Vec::from_iter(kept.iter().map(|test| format!("{}\n{}", test.setup, test.run)));
        repository::add_tests(
            draft,
            site.source,
            &site.settings.languages,
            &commands,
            site.is_public,
        );
        commands
            .iter()
            .for_each(|command| draft.extend("needs", "programs", shell::needs(command)));
        draft.extend(
            "needs",
            Languages::PYTHON,
            commands.iter().any(|it| it.contains("-m pytest")).then_some("pytest"),
        );
        let runs = plan(draft, site, &kept);
        add_cases(draft, &kept, runs);
    }
    suites.write(draft, kept.is_empty());
    draft.groups.extend(manual);
    if site.is_public {
        repository::add_statement(draft, site.source);
    }
}

/// A test that would fail everyone must cost nobody points, so a person gives them.
fn set_aside(draft: &mut Draft, test: &Test, why: &str) {
    let (name, points) = (&test.name, test.points);
    draft.losses.push(format!("the test `{name}` cannot run here: {why}"));
    if points > 0.0 {
        let name = format!("manual/{}", draft.free_name("manual", name));
        let manual = Some(format!("It ran: {}", text::shorten(&test.run, 200)));
        draft.groups.push(Group { name, points, manual, ..Group::default() });
    }
}

fn set_limits(draft: &mut Draft, tests: &[Test]) {
    let times =
        tests.iter().map(|test| Duration::from_secs_f64(test.seconds.max(0.001).min(MAX_SECONDS)));
    let Some((least, most)) = times.clone().min().zip(times.max()) else { return };
    (draft.time, draft.wall, draft.memory) = (Some(most), Some(most), Some(MEMORY));
    let [shortest, longest] = [least, most].map(show_time);
    if least != most {
        draft.losses.push(format!(
            "the tests had time limits from {shortest} to {longest}; now all have the longest"
        ));
    }
    if most > LONG_TIME {
        draft.advice.push(format!("Lower `time` and `wall` in problem.toml: a program that loops takes {longest} on each case."));
    }
}

/// What a test installs becomes a need of the problem, since the sandbox has no network.
fn without_installs(draft: &mut Draft, source: &Source, test: &mut Test) {
    let script = shell::names(&test.setup).last().filter(|_| shell::is_simple(&test.setup));
    let in_script = Installs::of(&script.map(|name| source.peek(name)).unwrap_or_default());
    if !in_script.pip.is_empty() || !in_script.apt.is_empty() {
        let loss = format!(
            "`{}` installs packages, so it is not run; [needs] lists its libraries",
            test.setup
        );
        draft.losses.extend((!draft.losses.contains(&loss)).then_some(loss));
        test.setup.clear();
    }
    let [setup, run] = [&test.setup, &test.run].map(|command| Installs::of(command));
    for Installs { pip, apt, .. } in [&in_script, &setup, &run] {
        repository::add_libraries(draft, source, pip.iter().map(String::as_str));
        let loss =
            format!("install these packages on every machine that grades: {}", apt.join(", "));
        draft.losses.extend((!apt.is_empty() && !draft.losses.contains(&loss)).then_some(loss));
    }
    (test.setup, test.run) =
        (setup.rest, if run.rest.is_empty() { "true".into() } else { run.rest });
}

/// Sets `[build]`, and returns the `run` of each test that needs one of its own.
fn plan(draft: &mut Draft, site: Site<'_>, tests: &[Test]) -> Vec<Option<String>> {
    let builds = Vec::from_iter(tests.iter().map(Test::build));
    let first = builds[0].as_ref();
    // What was compiled on a student's machine is dropped from their submission.
    let mut started =
        tests.iter().filter_map(|test| test.run.trim_start_matches('(').strip_prefix("./"));
    let is_compiled = |name: &PathBuf| {
        ["", "out", "exe"].contains(&&*extension(name)) && !site.source.peek(name).starts_with("#!")
    };
    let unbuilt = started.find_map(|rest| shell::names(rest).next().filter(is_compiled));
    if let Some(name) = unbuilt.filter(|_| builds.iter().all(Option::is_none)) {
        let name = name.display();
        draft
            .losses
            .push(format!("no test builds ./{name}; write a `command` under [build] that does"));
    }
    let uses_build = |test: &Test| {
        let starts = test.run.starts_with("./") || test.run.starts_with("java ");
        site.shares_files && starts && !test.run.contains(".sh")
    };
    let mut pairs = tests.iter().zip(&builds);
    // If every test fails with one build, that is the problem's own, and its failure is a `CE`.
    let is_common = pairs
        .all(|(test, own)| own.as_ref() == first || (own.is_none() && uses_build(test)))
        && tests.iter().all(|it| shell::build_part(&it.run).is_none() || after_build(it).is_some());
    let runs = if is_common {
        first.into_iter().for_each(|build| draft.set("build", "command", string(build)));
        Vec::from_iter(tests.iter().map(|test| after_build(test).unwrap_or(&test.run).to_owned()))
    } else {
        with_own_builds(draft, site, tests, &builds)
    };
    let runs =
        runs.into_iter().enumerate().map(|(index, run)| match earlier_writer(site, tests, index) {
            Some(writer) => after(&writer.replayed(), ";", &run),
            None => run,
        });
    let runs = Vec::from_iter(runs);
    let mut programs = runs.iter().filter(|run| *run != "true");
    let only = programs
        .next()
        .filter(|run| is_common && shell::is_simple(run) && programs.all(|it| it == *run));
    // A test that only looks at files starts no program.
    match only.filter(|run| !shell::only_views(run)) {
        Some(run) => draft.set("build", "run", run),
        None => draft.set("build", "run", false),
    }
    let is_usual = |run: &String| only == Some(run) && !shell::only_views(run);
    runs.iter().map(|run| (!is_usual(run)).then(|| run.clone())).collect()
}

/// What is left of a test's command once the build at its start has passed, if it has one.
fn after_build(test: &Test) -> Option<&str> {
    let build = shell::build_part(&test.run)?;
    let rest = test.run.trim().strip_prefix(build)?.trim_start();
    match rest.strip_prefix("&&") {
        _ if build.contains("cd ") || build.contains("export ") => None,
        Some(rest) => Some(rest.trim_start()),
        None => (rest.is_empty() && test.expected == Expected::Nothing).then_some("true"),
    }
}

/// Each test runs its own setup. What later tests count on is built once, whether or not that fails.
fn with_own_builds(
    draft: &mut Draft,
    site: Site<'_>,
    tests: &[Test],
    builds: &[Option<String>],
) -> Vec<String> {
    let compiles = |build: &Option<String>| build.as_deref().and_then(shell::build_part).is_some();
    let last_dependent =
        builds.iter().rposition(|own| site.shares_files && !compiles(own)).unwrap_or(0);
    let mut shared: Vec<&String> = Vec::new();
    for build in builds[..last_dependent].iter().flatten() {
        shared.retain(|known| *known != build);
        shared.push(build);
    }
    if !shared.is_empty() {
        let lines = String::from_iter(shared.iter().map(|build| shell::enclosed(build) + "\n"));
        draft.set(
            "build",
            "command",
            string(&(lines + "true    # A failure costs only the cases that need it.\n")),
        );
    }
    let run = |(index, test): (usize, &Test)| match builds[..index].iter().flatten().next_back() {
        _ if !test.setup.is_empty() => after(&test.setup, " &&", &test.run),
        // A later build may have replaced what this test is to run.
        Some(latest)
            if builds[index].is_none() && shared.last().is_some_and(|it| *it != latest) =>
        {
            after(latest, ";", &test.run)
        }
        _ => test.run.clone(),
    };
    tests.iter().enumerate().map(run).collect()
}

/// `run` after `first`, which neither reads its input nor adds to its output.
fn after(first: &str, separator: &str, run: &str) -> String {
    let is_plain = !run.contains([';', '\n']) && !run.contains("||");
    let run = if is_plain || separator == ";" { run.into() } else { shell::enclosed(run) };
    let no_input = if shell::build_part(first) == Some(first) { "" } else { " </dev/null" };
    format!("{}{no_input} >&2{separator} {run}", shell::enclosed(first))
}

/// The earlier test that made a file which this one reads.
fn earlier_writer<'a>(site: Site<'_>, tests: &'a [Test], index: usize) -> Option<&'a Test> {
    let (test, mut earlier) =
        (&tests[index], tests[..index].iter().rev().filter(|_| site.shares_files));
    let writes = |test: &Test, name: &Path| {
        let targets = test.run.split('>').skip(1);
        targets.filter_map(|rest| shell::names(rest).next()).any(|it| it == name)
    };
    let is_made = |name: &Path| {
        name.extension().is_some()
            && !site.source.has(name)
            && site.settings.languages.of(name).is_none()
    };
    let made =
        Vec::from_iter(shell::names(&test.run).filter(|name| is_made(name) && !writes(test, name)));
    let by_redirection = earlier.clone().find(|other| made.iter().any(|name| writes(other, name)));
    let is_looked_at = !made.is_empty() && shell::only_views(&test.run);
    by_redirection.or_else(|| earlier.find(|other| is_looked_at && !shell::only_views(&other.run)))
}

fn add_cases(draft: &mut Draft, tests: &[Test], runs: Vec<Option<String>>) {
    let is_step = |index: usize| {
        tests[index].continues || tests.get(index + 1).is_some_and(|it| it.continues)
    };
    let single =
        Vec::from_iter((0..tests.len()).filter(|&it| !is_step(it)).map(|it| tests[it].points));
    if !single.is_empty() {
        draft.groups.push(Group {
            name: VISIBLE.into(),
            points: single.iter().sum(),
            ..Group::default()
        });
    }
    let mut group = String::new();
    for (index, (test, run)) in tests.iter().zip(runs).enumerate() {
        if !is_step(index) {
            group = VISIBLE.into();
        } else if !test.continues || group.is_empty() {
            group = format!("steps/{}", draft.free_name("steps", &test.name));
            draft.groups.push(Group {
                name: group.clone(),
                points: test.points,
                scoring: Some("all"),
                ..Group::default()
            });
        }
        let folder = if test.hidden { format!("{group}/{HIDDEN}") } else { group.clone() };
        let mut case = Case::new(&folder, &test.name);
        case.keys.extend(run.map(|run| ("run", string(&run))));
        if !test.input.is_empty() {
            case.set_text("stdin", test.input.as_bytes());
        }
        expect(draft, &mut case, test);
        if !is_step(index) && single.iter().any(|points| *points != single[0]) {
            case.set("weight", number(test.points));
        }
        draft.add_case(case);
    }
}

fn expect(draft: &mut Draft, case: &mut Case, test: &Test) {
    let stdout = match &test.expected {
        Expected::Trimmed(text) => {
            draft.set("check", "mode", "trimmed");
            let line_end = if text.trim().is_empty() { "" } else { "\n" };
            case.set_text(
                "stdout",
                (text.replace("\r\n", "\n").trim().to_owned() + line_end).as_bytes(),
            );
            None
        }
        Expected::Contains(text) if !text.is_empty() => Some(table("contains", string(text))),
        Expected::Regex(pattern, dialect) => regexes::expectation(pattern, *dialect, "").ok(),
        // A case must expect something, and this asks only that the program ends.
        _ if test.exit.is_none() => Some(table("regex", "".into())),
        _ => return case.set("exit", test.exit.unwrap_or(0)),
    };
    case.keys.extend(stdout.map(|it| ("stdout", it)));
    match test.exit {
        Some(0) => {}
        Some(code) => case.set("exit", code),
        None => case.set("exit", "any"),
    }
}
