//! Makes a problem of tests that are shell commands.

use std::time::Duration;

use super::repository;
use super::shell::{self, Installs};
use super::shell_test::{Expected, Site, Test};
use super::source::Source;
use super::suites::Suites;
use super::{regexes, replay};
use crate::author::new::draft::{Case, Draft, Group, HIDDEN, VISIBLE, time_limit};
use crate::author::toml_value::{number, string, table};
use crate::language::Languages;
use crate::text;
use crate::units::{GIB, show_time};

/// A hosted runner has several GiB of memory, and a case may have to compile.
const MEMORY: u64 = 2 * GIB;

/// A program that loops takes the whole limit on each case, so a longer one gets advice.
const LONG_TIME: Duration = Duration::from_secs(30);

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
            Some(Ok(())) => {
                // The framework does what the build tool's own steps did.
                let is_moot = test.setup.is_empty()
                    || test.setup.starts_with("chmod")
                    || shell::obstacle(&test.setup).is_some();
                let loss = format!("the setup of `{}` is not run: {}", test.name, test.setup);
                draft.losses.extend((!is_moot).then_some(loss));
                continue;
            }
            Some(Err(why)) => Some(why),
            None => test.obstacle.take().or_else(|| repository::obstacle(site, &test.commands())),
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
    if site.is_public {
        repository::add_statement(draft, site.source);
    }
    if !kept.is_empty() {
        let commands = Vec::from_iter(kept.iter().map(Test::commands));
        draft.extend("needs", "programs", commands.iter().flat_map(|it| shell::needs(it)));
        let runs_pytest = commands.iter().any(|it| it.contains("-m pytest"));
        draft.extend("needs", Languages::PYTHON, runs_pytest.then_some("pytest"));
        let runs = replay::plan(draft, site, &mut kept);
        add_cases(draft, &kept, runs);
        repository::add_tests(draft, site, &commands);
    }
    suites.write(draft, kept.is_empty());
    draft.groups.extend(manual);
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
    let times = tests.iter().map(|test| time_limit(test.seconds));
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
