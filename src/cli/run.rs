//! `judge run`

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::args::{Format, Global, Running, Selection, source};
use super::reports::Reports;
use super::{Outcome, adhoc, console, github, progress, watch};
use crate::error::{Error, Result};
use crate::explain::Explainer;
use crate::grading::{self, FailedCases, Source, Target, select_cases};
use crate::report::overwrite::Inputs;
use crate::results::{CaseResult, ProgramResult, Report};
use crate::units;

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
    /// End within this time by the clock, such as 9min, and say which cases it left out
    #[arg(long, value_name = "TIME", value_parser = units::parse_time, conflicts_with = "input")]
    total_time: Option<Duration>,
    /// Judge the problems of this assignment in judge.toml
    #[arg(long, value_name = "ID", conflicts_with_all = ["PROBLEM", "ids"])]
    assignment: Option<String>,
    /// Gradescope's submission_metadata.json, by which its report gets the late penalty
    #[arg(long, value_name = "FILE", requires = "assignment")]
    gradescope_metadata: Option<PathBuf>,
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
    let (problem, folder) = (args.problem.as_deref(), global.problems.as_deref());
    let reference = || args.reference.then_some(Source::Reference);
    let source = || source(&args.program, &args.command).or_else(reference);
    let ids = match &args.assignment {
        Some(id) => global.course()?.assignment(id)?.problems.clone(),
        None => args.selection.ids.clone(),
    };
    let target = || Target::new(problem, source(), &ids, folder);
    let mut inputs = Vec::from_iter(args.problem.iter().chain(&args.program).cloned());
    inputs.extend(args.gradescope_metadata.clone());
    inputs.extend(args.command.iter().map(Into::into));
    if let Ok(Target { source, course, .. }) = target() {
        inputs.extend(course.settings.schedule.paths().cloned());
        // The current folder is read without being named.
        if let Source::Folder(folder) = source {
            inputs.push(folder);
        }
    }
    args.reports.prepare(&Inputs::new(inputs), &[])?;
    if args.watch && args.input.as_deref().is_some_and(adhoc::is_stdin) {
        return Err(Error::new("--watch cannot read stdin again and again")
            .hint("save the input in a file, and give that to --input"));
    }
    let mut failed = FailedCases::default();
    let mut pass = |target: &Target| match &args.input {
        Some(file) => adhoc::input(target, file, &args.running, global),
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
    let rerun_command = |result: &ProgramResult, case: &CaseResult| {
        let program = result.program.as_deref().unwrap_or_default();
        let (mut arguments, last) = target.arguments(&result.problem, program);
        match case.name.starts_with('-') {
            true => arguments.push(format!("--case={}", case.name)),
            false => arguments.extend(["--case".to_owned(), case.name.clone()]),
        }
        arguments.extend(global.flags().into_iter().chain(args.running.flags()));
        arguments.extend(case.hidden.then(|| "--reveal".to_owned()));
        console::run_command(arguments.into_iter().chain(last))
    };
    let log = console::is_github_actions().then(|| github::log(&report, &rerun_command));
    match (global.format, log) {
        (Format::Json, log) => {
            console::tell_commands(&log.unwrap_or_default());
            console::print_json(&*report)?;
        }
        (Format::Text, Some(log)) => console::print_commands(&log)?,
        (Format::Text, None) => console::print(&console::screen().run(&report, &rerun_command))?,
    }
    written?;
    Ok(grading::passes(&report.results, args.min_score).map_or(Outcome::Fault, Outcome::success_if))
}

/// `failed` holds the cases that failed in the pass before, and then those of this one.
fn judge(args: &Args, target: &Target, failed: &mut FailedCases) -> Result<Report> {
    let deadline = args.total_time.map(|time| Instant::now() + time);
    let running = Running { deadline, ..args.running };
    let mut problems = running.load(&target.course, &target.ids)?;
    select_cases(&mut problems, &args.selection.cases)?;
    let entries = target.entries(&problems)?;
    let grader = running.grader(&target.course, args.selection.fail_fast)?;
    let explainer = Explainer::for_student(args.reports.reveal);
    let mut results = failed.judge(
        &entries,
        |entries| progress::judge(&grader, entries, Some(&explainer)),
        |retried| watch::tell_retried(retried, args.reports.reveal),
    );
    target.relabel(&mut results);
    let mut report = grader.report(&problems, results);
    if let Some((id, metadata)) = args.assignment.as_ref().zip(args.gradescope_metadata.as_ref()) {
        grading::add_autograder_lateness(&mut report, target.course.assignment(id)?, metadata)?;
    }
    Ok(report)
}
