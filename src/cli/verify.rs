//! `judge verify`

use std::path::PathBuf;

use serde::Serialize;

use super::args::{Format, Global, Running};
use super::reports::Reports;
use super::{Outcome, console, progress};
use crate::author::verify::{Finding, Severity, Verification, verify as verify_problem};
use crate::engine::{Cache, Engine};
use crate::error::{Error, Result};
use crate::problem::{Course, Problem};
use crate::results::Report;
use crate::text;

/// Check a problem before a class meets it: its inputs, checker, solutions and time limit
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge verify       Every problem
  judge verify maze  One problem

Exit codes: 0 all is as declared (warnings too), 1 a check failed, 2 a spec error or a JE.")]
pub struct Args {
    /// A problem's id or folder [default: every problem]
    #[arg(value_name = "PROBLEM")]
    names: Vec<PathBuf>,
    /// The same, as in `run` and `grade`
    #[arg(long = "problem", value_name = "ID")]
    ids: Vec<PathBuf>,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    running: Running,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    report: &'a Report,
    verified: &'a [Verification],
    findings: Vec<&'a Finding>,
}

pub fn verify(args: &Args, global: &Global) -> Result<Outcome> {
    args.reports.prepare_for_verify()?;
    let (mut problems, mut verified) = (Vec::new(), Vec::new());
    let (mut last, mut skipped) = (None, Vec::new());
    for (course, ids) in targets(args, global)? {
        let mut engine = args.running.engine(&course, Cache::open()?, &[])?;
        engine.options.reuse_results = false;
        for id in ids {
            let loaded = args.running.load_all(&course, std::slice::from_ref(&id));
            if let Some(why) = loaded.iter().flatten().find_map(Problem::why_skipped) {
                skipped.push(why);
                continue;
            }
            let found = match loaded.as_deref() {
                Ok([problem, ..]) => with_progress(&engine, problem),
                Ok([]) => continue,
                Err(errors) => Verification::of_spec_errors(&id, errors.clone()),
            };
            if global.format == Format::Text {
                console::print(&console::screen().verification(&found))?;
            }
            match loaded {
                Ok(loaded) => problems.extend(loaded),
                Err(errors) => {
                    console::error(&errors);
                    console::tell("\n");
                }
            }
            verified.push(found);
        }
        last = Some((engine, course.settings.title));
    }
    if verified.is_empty() {
        Error::all(skipped.clone())?;
    }
    let Some((engine, title)) = last else { return Ok(Outcome::Success) };
    let results = verified.iter().flat_map(|found| &found.solutions).map(|it| it.result.clone());
    let mut report = engine.report(title, &problems, results.collect());
    report.warnings.extend(skipped.iter().map(Error::to_string));
    report.warnings.iter().for_each(|warning| console::warn(warning));
    let findings = verified.iter().flat_map(|found| &found.findings).collect();
    match global.format {
        Format::Json => {
            console::print_json(&Document { report: &report, verified: &verified, findings })?
        }
        Format::Text => console::print(&console::screen().verified(&verified, &report.sandbox))?,
    }
    args.reports.write_verified(&report.redact(args.reports.reveal), &verified)?;
    Ok(match verified.iter().filter_map(Verification::worst).max() {
        None | Some(Severity::Warning) => Outcome::Success,
        Some(Severity::Error) => Outcome::Failure,
        Some(Severity::Fault) => Outcome::Fault,
    })
}

/// Each course that is named, with the ids of its problems to verify.
fn targets(args: &Args, global: &Global) -> Result<Vec<(Course, Vec<String>)>> {
    let mut targets: Vec<(Course, Vec<String>)> = Vec::new();
    for name in args.names.iter().chain(&args.ids) {
        let (course, id) = global.locate(name)?;
        let ids = course.chosen(&[id])?;
        match targets.iter_mut().find(|(known, _)| known.dirs().eq(course.dirs())) {
            Some((_, known)) if known.contains(&ids[0]) => {}
            Some((_, known)) => known.extend(ids),
            None => targets.push((course, ids)),
        }
    }
    if targets.is_empty() {
        let course = global.course()?;
        let ids = course.chosen(&[])?;
        targets.push((course, ids));
    }
    Ok(targets)
}

fn with_progress(engine: &Engine, problem: &Problem) -> Verification {
    progress::with_bar(crate::author::verify::STEPS, "steps", |bar| {
        verify_problem(engine, problem, &|step| {
            bar.inc(1);
            bar.set_message(format!("{}: {step}", text::safe(&problem.id)));
        })
    })
}
