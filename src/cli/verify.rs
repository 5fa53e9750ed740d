//! `judge verify`

use std::path::PathBuf;
use std::slice::from_ref;

use super::args::{Format, Global, Running, announce_measuring};
use super::reports::{Reports, SCORES};
use super::{Outcome, console, progress};
use crate::author::verify::{STEPS, targets, verify as verify_problem};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::grading::{Grader, load_problems};
use crate::model::Problem;
use crate::report::overwrite::Inputs;
use crate::results::verification::{Severity, Verification, Verified};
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

pub fn verify(args: &Args, global: &Global) -> Result<Outcome> {
    args.reports.refuse(&SCORES, "a verification")?;
    args.reports.prepare(&Inputs::default(), &[])?;
    let (mut problems, mut verified) = (Vec::new(), Vec::new());
    let (mut last_grader, mut skipped) = (None, Vec::new());
    let settings = args.running.settings(false);
    let options = Options { reuse_results: false, ..settings.options };
    let names = [&args.names[..], &args.ids].concat();
    for (course, ids) in targets(&names, global.problems.as_deref())? {
        let grader = Grader::open(&course, options, &[])?;
        for id in ids {
            let loaded = load_problems(&course, from_ref(&id), &settings, &announce_measuring);
            if let Some(why) = loaded.iter().flatten().find_map(Problem::why_skipped) {
                skipped.push(why);
                continue;
            }
            let verification = match loaded.as_deref() {
                Ok([problem, ..]) => progress::with_bar(STEPS, "steps", |bar| {
                    verify_problem(&grader, problem, &|step| {
                        bar.inc(1);
                        bar.set_message(format!("{}: {step}", text::safe(&id)));
                    })
                }),
                Ok([]) => continue,
                Err(errors) => Verification::of_spec_errors(&id, errors.clone()),
            };
            if global.format == Format::Text {
                console::print(&console::screen().verification(&verification))?;
            }
            match loaded {
                Ok(loaded) => problems.extend(loaded),
                Err(errors) => {
                    console::error(&errors);
                    console::tell("\n");
                }
            }
            verified.push(verification);
        }
        last_grader = Some(grader);
    }
    if verified.is_empty() {
        Error::all(skipped.clone())?;
    }
    let Some(grader) = last_grader else { return Ok(Outcome::Success) };
    let results = verified.iter().flat_map(|it| &it.solutions).map(|it| it.result.clone());
    let mut report = grader.report(&problems, results.collect());
    report.warnings.extend(skipped.iter().map(Error::to_string));
    report.warnings.iter().for_each(|warning| console::warn(warning));
    let document = Verified::new(&report, &verified);
    let summary = || console::screen().verification_summary(&verified, &report.sandbox);
    global.print(&document, summary)?;
    args.reports.write_verified(&report.redact(args.reports.reveal), &verified)?;
    Ok(match verified.iter().filter_map(Verification::worst).max() {
        None | Some(Severity::Warning) => Outcome::Success,
        Some(Severity::Error) => Outcome::Failure,
        Some(Severity::Fault) => Outcome::Fault,
    })
}
