//! `judge run`

use std::ffi::OsString;
use std::path::PathBuf;

use super::args::{Format, Global, Running, Selection};
use super::reports::Reports;
use super::target::{Source, Target};
use super::watch::{self, Failed};
use super::{Outcome, console, github, input};
use crate::engine::{Cache, Task};
use crate::error::{Error, Result};
use crate::explain::Explainer;
use crate::report::wording::Total;
use crate::results::{CaseResult, ProgramResult, Report};
use crate::text;
use crate::units::Points;
use crate::verdict::Verdict;

/// Judge a program, or every program in the current folder
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge run maze.rs                  The problem is inferred from the name
  judge run maze src/                A folder or a Cargo project
  judge run maze -- python3 maze.py  A command
  judge run maze.rs --watch          Again on each save
  judge run maze.rs --input my.txt   On an input of your own
  judge run                          Every problem, with the programs in this folder")]
pub struct Args {
    /// A problem's id or folder; or, alone, a program that is named after its problem
    #[arg(id = "PROBLEM")]
    problem: Option<PathBuf>,
    /// A source file, a folder or an executable [default: found in the current folder]
    program: Option<PathBuf>,
    /// A command to judge; arguments that name files are exposed to it read-only
    #[arg(last = true, conflicts_with = "program")]
    command: Vec<OsString>,
    /// Judge the reference solutions
    #[arg(long, conflicts_with_all = ["program", "command"])]
    reference: bool,
    /// Exit with 0 if this share of the points is reached, whatever failed
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    min_score: Option<f64>,
    /// Judge again whenever a source is saved, the cases that failed first
    #[arg(long)]
    watch: bool,
    /// Run on an input of your own (- for stdin), and compare with the reference if there is one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cases", "min_score", "requests"])]
    input: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    running: Running,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("give a number from 0 to 100")
}

pub fn run(args: &Args, global: &Global) -> Result<Outcome> {
    args.reports.prepare(args.problem.iter().chain(&args.program).cloned())?;
    if args.watch && args.input.as_deref().is_some_and(input::is_stdin) {
        return Err(Error::new("--watch cannot read stdin again and again")
            .hint("save the input in a file, and give that to --input"));
    }
    let target =
        || Target::new(args.problem.as_deref(), args.source(), &args.selection.ids, global);
    let mut failed = Failed::default();
    let mut pass = |target: &Target| match &args.input {
        Some(file) => input::run(target, file, &args.running, global),
        None => publish(args, target, global, judge(args, target, &mut failed)?),
    };
    match args.watch {
        true => watch::watch(&target, args.input.as_deref(), global, &mut pass),
        false => pass(&target()?),
    }
}

fn publish(args: &Args, target: &Target, global: &Global, report: Report) -> Result<Outcome> {
    let report = report.redact(args.reports.reveal);
    let written = args.reports.write(&report);
    let repeat =
        |result: &ProgramResult, case: &CaseResult| args.repeat(target, global, result, case);
    let log = github::is_active().then(|| github::log(&report, &repeat));
    match (global.format, log) {
        (Format::Json, log) => {
            console::tell_commands(&log.unwrap_or_default());
            console::print_json(&*report)?;
        }
        (Format::Text, Some(log)) => console::print_commands(&log)?,
        (Format::Text, None) => console::print(&console::screen().run(&report, &repeat))?,
    }
    written?;
    Ok(outcome(&report.results, args.min_score))
}

/// `failed` holds the cases that failed in the pass before, and then those of this one.
fn judge(args: &Args, target: &Target, failed: &mut Failed) -> Result<Report> {
    let mut problems = args.running.load(&target.course, &target.ids)?;
    args.selection.narrow(&mut problems)?;
    let programs = target.programs(&problems)?.into_iter().zip(&problems);
    let tasks: Vec<_> =
        programs.map(|(program, problem)| Task { student: None, problem, program }).collect();
    let mut engine = args.running.engine(&target.course, Cache::open()?, &[])?;
    engine.options.fail_fast = args.selection.fail_fast;
    let explainer = Explainer::for_student(args.reports.reveal);
    let mut results = failed.judge_first(&engine, &tasks, &explainer, args.reports.reveal);
    results.iter_mut().for_each(|result| target.explain_missing(result));
    Ok(engine.report(target.course.settings.title.clone(), &problems, results))
}

fn outcome(results: &[ProgramResult], min_score: Option<f64>) -> Outcome {
    let Total { score: Some(score), most, verdict, .. } = Total::of(results) else {
        return Outcome::Fault;
    };
    // With nothing to earn, any share would count as reached.
    let reaches = |percent: f64| {
        (most > Points::ZERO || percent == 0.0)
            && score.get() * 100.0 + 1e-6 >= percent * most.get()
    };
    match verdict == Verdict::Ac || min_score.is_some_and(reaches) {
        true => Outcome::Success,
        false => Outcome::Failure,
    }
}

impl Args {
    fn source(&self) -> Option<Source> {
        let command = (!self.command.is_empty()).then(|| Source::Command(self.command.clone()));
        command
            .or(self.program.clone().map(Source::Path))
            .or(self.reference.then_some(Source::Reference))
    }

    /// The command that judges just `case` again.
    fn repeat(
        &self,
        target: &Target,
        global: &Global,
        result: &ProgramResult,
        case: &CaseResult,
    ) -> String {
        let (mut words, last) =
            target.words(&result.problem, result.program.as_deref().unwrap_or_default());
        match case.name.starts_with('-') {
            true => words.push(format!("--case={}", case.name)),
            false => words.extend(["--case".to_owned(), case.name.clone()]),
        }
        words.extend(
            global.problems.iter().map(|folder| format!("--problems={}", folder.display())),
        );
        words.extend(self.running.words());
        words.extend(case.hidden.then(|| "--reveal".to_owned()));
        format!("judge run {}", text::shell_words(words.into_iter().chain(last)))
    }
}
