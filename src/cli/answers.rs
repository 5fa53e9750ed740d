//! `judge answers`

use std::path::PathBuf;

use super::args::{Format, Global, Running};
use super::{Outcome, console};
use crate::author::answers::{Tally, write_answers};
use crate::error::{Error, Result};
use crate::load::Course;
use crate::report::terminal::{Styled, style};
use crate::results::SCHEMA;
use crate::text::{self, count};

const SHOWN_CHANGES: usize = 3;

/// Write the missing expected outputs from the reference solution
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge answers                   Write those that are missing
  judge answers maze --overwrite  Replace those that differ too

Exit codes: 0 every expected output is the reference's, 1 some differ and were kept, 2 an error.")]
pub struct Args {
    /// A problem's id or folder [default: every problem]
    problem: Option<PathBuf>,
    /// Also replace the expected outputs that differ from the reference's
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    running: Running,
}

pub fn answers(args: &Args, global: &Global) -> Result<Outcome> {
    let folder = global.problems.as_deref();
    let (mut course, ids) = match &args.problem {
        Some(name) => Course::locate(name, folder).map(|(course, id)| (course, vec![id]))?,
        None => (global.course()?, Vec::new()),
    };
    course.settings.allows_missing_answers = true;
    let mut problems = args.running.load(&course, &ids)?;
    let tested = Vec::from_iter(problems.extract_if(.., |problem| !problem.starts_program()));
    if problems.is_empty() {
        let ids = text::list(tested.iter().map(|problem| &problem.id));
        return Err(Error::new(format!(
            "there are only unit tests in {ids}, so no outputs to write"
        ))
        .hint("the tests hold their own answers; `judge verify` runs them on the reference"));
    }
    let engine = args.running.grader(&course, false)?.engine;
    let (mut tallies, mut errors) = (Vec::new(), Vec::new());
    for problem in &problems {
        let has_lists = problem.cases.iter().any(|case| case.test.listed.is_some());
        let written = write_answers(&engine, problem, args.overwrite).and_then(|tally| {
            if global.format == Format::Text {
                console::print(&screen(
                    &tally,
                    problem.is_steered(),
                    if has_lists { "answer" } else { "file" },
                ))?;
            }
            tally.warnings.iter().for_each(|warning| console::warn(warning));
            Ok(tally)
        });
        tallies.extend(written.map_err(|error| errors.push(error)));
    }
    if global.format == Format::Json {
        console::print_json(&serde_json::json!({ "schema": SCHEMA, "problems": tallies }))?;
    }
    Error::all(errors)?;
    Ok(Outcome::success_if(tallies.iter().all(|tally| tally.kept.is_empty())))
}

fn screen(tally: &Tally, is_steered: bool, noun: &str) -> String {
    let mut page = console::page();
    for (path, diff) in tally.changes.iter().take(SHOWN_CHANGES) {
        page.answer_diff(path, diff);
    }
    let counts = [
        (tally.written.len(), "written"),
        (tally.replaced.len(), "replaced"),
        (tally.kept.len(), "different and kept"),
        (tally.unchanged, "unchanged"),
    ];
    let counts = counts.iter().filter(|(number, _)| *number > 0);
    let parts = counts.map(|(number, state)| format!("{} {state}", count(*number, noun)));
    page.line(match is_steered {
        true => {
            format!("{}: interactive or multi-pass, so it needs no expected output", tally.problem)
        }
        false => format!("{}: {}", tally.problem, text::list(parts)),
    });
    for case in &tally.raised {
        let label = Styled::new("  note: ", style::ACCENT.bold());
        page.wrapped(label, format!("check that this call is meant to raise: {case}"));
    }
    if !tally.kept.is_empty() {
        page.wrapped("  would change: ", text::list(&tally.kept));
        let hint = "if the reference is right, run this again with --overwrite";
        page.wrapped(Styled::new("  hint: ", style::ACCENT.bold()), hint);
    }
    page.finish()
}
