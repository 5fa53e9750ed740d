//! `judge grade`

use std::path::{Path, PathBuf};

use super::args::{Global, Running, SandboxChoice, Selection};
use super::publish::{self, Publisher};
use super::{Outcome, console, progress};
use crate::class::{self, Class, Intake, Roster, Share};
use crate::engine::{Cache, Engine, Task};
use crate::error::{Error, Result};
use crate::explain::Explainer;
use crate::problem::{Course, Problem};
use crate::results::{ProblemInfo, ProgramResult};
use crate::sandbox::Level;
use crate::submission::Match;
use crate::text;
use crate::verdict::Verdict;

/// Grade a class, and write its gradebook and feedback
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge grade                                         The folders in submissions/
  judge grade submissions.zip --problem maze          An LMS download, on this week's problem
  judge grade submissions.zip --gradebook export.csv  Also fill in the LMS's gradebook")]
pub struct Args {
    /// A folder or an archive of submissions, or an LMS's download [default: submissions]
    source: Option<PathBuf>,
    /// A table of the class, so that those who handed in nothing have a row too
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Grade only share K of N, for `judge merge` to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Share>,
    #[command(flatten)]
    results: publish::Args,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    running: Running,
}

pub fn grade(args: &Args, global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let mut problems = args.running.load_all(&course, &args.selection.ids)?;
    let mut skipped = super::args::set_aside(&mut problems)?;
    args.selection.narrow(&mut problems)?;
    // From a folder deep in the course, the defaults are those at its top.
    let is_here = args.source.is_some() || Path::new("submissions").exists();
    let base = if is_here { Path::new("") } else { &course.root };
    let source = args.source.clone().unwrap_or_else(|| base.join("submissions"));
    let out = args.results.out(base);

    let mut class = read_class(args, &course, &problems, &source, &out)?;
    let infos: Vec<_> = problems.iter().map(info).collect();
    let everyone: Vec<_> = class.students.iter().map(|student| &student.info).collect();
    let adjustments = args.results.adjustments(&everyone, &infos, &course.ids())?;
    let mut upload = args.results.upload(&infos)?;
    if args.shard.is_some() && upload.take().is_some() {
        console::warn("a shard writes no upload.csv: give --gradebook to `judge merge`");
    }
    let found = format!("{} in {}", text::count(everyone.len(), "student"), class.origin);
    let shard = match args.shard {
        Some(share) => {
            let settings = format!("{} {}", env!("CARGO_PKG_VERSION"), args.selection.fail_fast);
            let digests = class::digest_problems(&course, &problems, &settings)?;
            Some(share.take(&mut class.students, &adjustments, digests))
        }
        None => None,
    };
    let students: Vec<_> = class.students.iter().map(|student| student.info.clone()).collect();
    let publisher = Publisher::prepare(&args.results, out.clone(), &students, adjustments, upload)?;
    let engine = open_engine(args, &course, &[&source, &out, class.scratch()])?;

    let share = shard.as_ref().map(|_| format!(", {} of them in this shard", students.len()));
    console::tell(&format!("{}{}\n", text::safe(&found), share.unwrap_or_default()));
    let results = judge(&engine, &class, &problems, args.results.reports.reveal);
    let mut report = engine.report(course.settings.title.clone(), &problems, results);
    (report.students, report.shard) = (students, shard);
    report.warnings.append(&mut skipped);
    report.warnings.append(&mut class.warnings);
    publisher.publish(report, global.format)
}

fn info(problem: &Problem) -> ProblemInfo {
    ProblemInfo {
        id: problem.id.clone(),
        name: problem.name.clone(),
        max_score: problem.max_score(),
    }
}

fn read_class(
    args: &Args,
    course: &Course,
    problems: &[Problem],
    source: &Path,
    out: &Path,
) -> Result<Class> {
    let roster = args.roster.as_deref().map(Roster::read).transpose()?;
    let tables = args.roster.as_deref().into_iter().chain(args.results.tables());
    let ours = [out, &course.folder].into_iter().chain(tables);
    let ignore: Vec<_> = ours.filter_map(|path| path.canonicalize().ok()).collect();
    if source.canonicalize().is_ok_and(|source| ignore.contains(&source)) {
        return Err(Error::new(format!(
            "{} cannot hold the submissions as well",
            text::path(source)
        ))
        .hint("give the submissions, the problems and --out a folder each"));
    }
    let intake = Intake {
        problems: &problems.iter().map(|problem| problem.id.as_str()).collect::<Vec<_>>(),
        course: &course.ids(),
        languages: &course.settings.languages,
        ignore: &ignore,
    };
    intake.read(source, roster.as_ref())
}

fn open_engine(args: &Args, course: &Course, secrets: &[&Path]) -> Result<Engine> {
    let mut engine = args.running.engine(course, Cache::open()?, secrets)?;
    engine.options.fail_fast = args.selection.fail_fast;
    if engine.level() == Level::None && args.running.sandbox != SandboxChoice::None {
        return Err(Error::new(
            "no sandbox is to be had here, and a class's programs are strangers'",
        )
        .hint("`judge doctor` says why; pass --sandbox none to grade without one"));
    }
    Ok(engine)
}

fn judge(engine: &Engine, class: &Class, problems: &[Problem], reveal: bool) -> Vec<ProgramResult> {
    let mut tasks = Vec::new();
    for student in &class.students {
        let task = |(program, problem): (&Match, _)| Task {
            student: Some(student.info.id.clone()),
            problem,
            program: program.clone(),
        };
        tasks.extend(student.programs.iter().zip(problems).map(task));
    }
    let mut results = progress::judge(engine, &tasks, Some(&Explainer::for_class(reveal)));
    let owners = class.students.iter().flat_map(|student| problems.iter().map(move |_| student));
    for ((result, task), student) in results.iter_mut().zip(&tasks).zip(owners) {
        if let Some(why) = class::missed_part(result, &student.spare, &engine.languages) {
            *result = engine.without_cases(task, Verdict::Je, Some(why.trim_end().into()));
        }
        result.message = result.message.as_deref().map(|message| class.relabel(message));
        if let Match::Found(program) = &task.program {
            result.sources = class::sources(program);
        }
    }
    results
}
