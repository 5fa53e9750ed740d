//! The zip file from which Gradescope builds an autograder.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use walkdir::WalkDir;

use super::bundle::Bundle;
use super::crates::Crates;
use super::image::Toolchain;
use super::setup::Setup;
use super::{Export, Exported, parts, spec, unit};
use crate::engine::{Options, TIMEOUTS_SHARE};
use crate::error::{At, Error, Result};

use crate::grading::{Controls, Grader};
use crate::language::{Language, Languages};
use crate::load::Course;
use crate::model::{Assignment, Problem};
use crate::submission::{SourceFile, is_clutter};
use crate::units::{MIB, show_size};
use crate::{disk, text};

const RUN: &str = include_str!("templates/run_autograder");

const NO_CONTROL: &str =
    "The autograder has no reference, so a faulty case costs students its points";

/// What Gradescope's smallest container leaves for a program, of its 768 MB.
const USUAL_MEMORY: u64 = 512 * MIB;

/// The longest timeout that Gradescope offers.
pub const MAX_TIMEOUT_MINUTES: f64 = 40.0;
/// Judging ends at this share of the timeout, and a judge that has not ended by the second is
/// killed. The rest is for the container to start, and for the results to be written.
const JUDGING_SHARE: f64 = 0.9;
const KILL_SHARE: f64 = 0.95;

/// How the assignment is set up on Gradescope.
pub struct AutograderOptions<'a> {
    pub time_factor: f64,
    /// Gradescope ends a run after this long, and gives it a zero.
    pub timeout: Duration,
    /// Whose deadline applies. Without one, it is that of the only assignment with just these problems.
    pub assignment: Option<&'a str>,
}

/// Writes the zip, and tells which toolchains its image will have.
pub fn export(
    course: &Course,
    ids: &[String],
    &AutograderOptions { time_factor, timeout, assignment }: &AutograderOptions,
    out: &Path,
) -> Result<(Export, Vec<Toolchain>)> {
    let problems = unit::load_listed(course, ids)?;
    let (mut bundle, mut needed, mut warnings) = (Bundle::default(), BTreeMap::new(), Vec::new());
    for problem in &problems {
        let languages = &problem.known_languages;
        let files = add_problem(&mut bundle, problem)?;
        let own = files.iter().filter_map(|file| languages.of(&file.path));
        let has_libraries = !problem.needs_with_tools().python.is_empty();
        let python = languages.get(Languages::PYTHON).filter(|_| has_libraries);
        // Two problems may have one language installed in two ways.
        let used =
            problem.expected_languages().chain(problem.tested_language()).chain(own).chain(python);
        needed.extend(used.map(|it| ((&it.id, it.tools(), &it.packages), it)));
        if problem.limits.memory > USUAL_MEMORY {
            let (id, memory) = (&problem.id, show_size(problem.limits.memory));
            warnings.push(format!("{id} allows {memory}: give the autograder more than that"));
        }
    }
    let options = Options { time_factor, ..Options::default() };
    warnings.extend(time_warnings(&problems, &options, timeout));
    let engine = Grader::open(course, options, &[])?.engine;
    // A problem that goes in whole has its solutions there, to be the control.
    let uncontrolled = problems.iter().filter(|problem| problem.spec.is_some());
    let faults = uncontrolled.filter_map(|problem| Controls::of(&engine, problem).warning());
    warnings.extend(faults.map(|fault| format!("{fault}. {NO_CONTROL}")));
    let setup = Setup::of(&engine, course, &problems, needed.into_values());
    warnings.extend(setup.warnings);
    let seconds = |share: f64| format!("{:.1}s", timeout.as_secs_f64() * share);
    let assignment = timed_assignment(course, &problems, assignment);
    warnings.extend(assignment.and_then(deadline_warning));
    let run = RUN
        .replace("@ASSIGNMENT@", &text::shell_words([assignment.map_or("", |it| &it.id)]))
        .replace("@TIME_FACTOR@", &time_factor.to_string())
        .replace("@TOTAL_TIME@", &seconds(JUDGING_SHARE))
        .replace("@KILL_TIME@", &seconds(KILL_SHARE));
    bundle.write("judge.toml", spec::settings(course, &problems)?)?;
    bundle.script("setup.sh", setup.script)?;
    bundle.script("run_autograder", run)?;
    if cfg!(target_os = "linux") {
        let running = std::env::current_exe().at("find", Path::new("the running judge"))?;
        bundle.copy("bin/judge", &running)?;
    }
    // The sources always go in, since only the image can tell whether the binary runs there.
    bundle.write("judge.tar.gz", parts::judge_sources()?)?;
    bundle.save_zip(out, 0o600)?;
    let problems = problems.iter().map(|problem| Exported::of(problem, problem, None)).collect();
    Ok((Export { problems, warnings }, setup.toolchains))
}

/// Returns the files that were copied, besides the cases.
fn add_problem(bundle: &mut Bundle, problem: &Problem) -> Result<Vec<SourceFile>> {
    let mut files = if problem.spec.is_some() {
        parts::add_spec_and_cases(bundle, problem, problem)?;
        program_files(problem, &problem.known_languages)?
    } else {
        all_files(problem)?
    };
    files.extend(parts::common_files(problem));
    files.extend([false, true].into_iter().flat_map(|it| parts::test_files(problem, it)));
    files.extend(problem.extra_files()?.iter().map(|path| parts::file(problem, path)));
    bundle.copy_all(&files)?;
    for (crates, number) in Crates::of(problem)?.into_iter().zip(1..) {
        for (name, text) in crates.files {
            bundle.write(format!("crates/{}-{number}/{name}", problem.id), text)?;
        }
    }
    Ok(files)
}

fn timed_assignment<'a>(
    course: &'a Course,
    problems: &'a [Problem],
    id: Option<&str>,
) -> Option<&'a Assignment> {
    let mut same = spec::whole_assignments(course, problems)
        .filter(|it| it.problems.len() >= problems.len() && id.is_none_or(|id| it.id == id));
    same.next().filter(|it| it.late.is_some() && same.next().is_none())
}

fn deadline_warning(assignment: &Assignment) -> Option<String> {
    let (id, due) = (&assignment.id, assignment.show(assignment.due?));
    let mut warning = format!(
        "the autograder takes the late penalty of {id} after {due}, or after a student's due date \
         on Gradescope if that is later"
    );
    if assignment.timezone.is_none() {
        warning += "; without a `timezone` in judge.toml, that time is in UTC";
    }
    if assignment.free_days > 0 {
        warning += "; it knows no free days, so grade Gradescope's export to have those";
    }
    Some(warning)
}

/// Says so if a submission could need more time than it will get.
fn time_warnings(problems: &[Problem], options: &Options, timeout: Duration) -> Vec<String> {
    let (mut warnings, mut worst) = (Vec::new(), 0.0);
    for problem in problems {
        if problem.time_rule.is_some() {
            let (id, remedy) = (&problem.id, problem.format.time_limit_remedy);
            warnings.push(format!(
                "{id} declares no time limit, so each submission spends some of its time on \
                 measuring one; {remedy}"
            ));
            continue;
        }
        // On Gradescope's half of a processor, a loop takes about as long as a sleep.
        let wall = |language: &Language| options.run_limits(problem.limits, Some(language)).wall;
        let longest = problem.expected_languages().map(wall).max();
        worst += longest.unwrap_or_default().as_secs_f64() / 60.0 * problem.cases.len() as f64;
    }
    let (minutes, needed) = (timeout.as_secs_f64() / 60.0, worst / JUDGING_SHARE / TIMEOUTS_SHARE);
    if needed > minutes {
        let remedy = match needed.ceil() {
            ..=MAX_TIMEOUT_MINUTES => format!(
                "raise the timeout on Gradescope to {} minutes or more, and give it to \
                 --timeout-minutes",
                needed.ceil()
            ),
            _ => "use fewer cases or lower time limits, or split the assignment".to_owned(),
        };
        warnings.push(format!(
            "timeouts on every case would take {worst:.1} minutes, more than a run of {minutes} \
             minutes can spare, so slow programs may have cases that are not run; {remedy}"
        ));
    }
    warnings
}

/// The files of what is built or run beside a submission.
fn program_files(problem: &Problem, languages: &Languages) -> Result<Vec<SourceFile>> {
    let mut files = parts::included(problem, languages)?;
    for checker in parts::checkers(problem) {
        files.extend(parts::program(problem, checker, languages)?);
    }
    Ok(files)
}

/// A problem in another format goes in whole: even its time limit may follow from its solutions.
fn all_files(problem: &Problem) -> Result<Vec<SourceFile>> {
    let walk = WalkDir::new(&problem.dir).follow_links(true).min_depth(1).into_iter();
    let mut files = Vec::new();
    let belongs = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        (name == ".timelimit" || !is_clutter(&name)) && disk::is_inside(entry.path(), &problem.dir)
    };
    for entry in walk.filter_entry(belongs) {
        let entry = entry.map_err(|error| Error::walk(&error, &problem.dir))?;
        files.extend(entry.file_type().is_file().then(|| parts::file(problem, entry.path())));
    }
    Ok(files)
}
