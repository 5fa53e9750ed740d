//! `judge answers`

use std::path::PathBuf;

use serde::Serialize;

use super::args::{Format, Global, Running};
use super::target::reference_of;
use super::{Outcome, console};
use crate::author::answers::answers as find_answers;
use crate::engine::{Cache, Engine};
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::report::terminal::{Styled, style};
use crate::results::SCHEMA;
use crate::text::{self, count};

/// For how many files of one problem the change is shown.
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

/// What became of one problem's files.
#[derive(Default, Serialize)]
struct Tally {
    problem: String,
    written: Vec<String>,
    replaced: Vec<String>,
    /// These differ, and were left as they are.
    kept: Vec<String>,
    unchanged: usize,
}

pub fn answers(args: &Args, global: &Global) -> Result<Outcome> {
    let (mut course, ids) = match &args.problem {
        Some(name) => global.locate(name).map(|(course, id)| (course, vec![id]))?,
        None => (global.course()?, Vec::new()),
    };
    course.settings.answers_may_lack = true;
    let problems = args.running.load(&course, &ids)?;
    let engine = args.running.engine(&course, Cache::open()?, &[])?;
    let (mut tallies, mut errors) = (Vec::new(), Vec::new());
    for problem in &problems {
        match write(&engine, problem, args.overwrite, global.format) {
            Ok(tally) => tallies.push(tally),
            Err(error) => errors.push(error),
        }
    }
    if global.format == Format::Json {
        console::print_json(&serde_json::json!({ "schema": SCHEMA, "problems": tallies }))?;
    }
    Error::all(errors)?;
    let all_agree = tallies.iter().all(|tally| tally.kept.is_empty());
    Ok(if all_agree { Outcome::Success } else { Outcome::Failure })
}

fn write(engine: &Engine, problem: &Problem, overwrite: bool, format: Format) -> Result<Tally> {
    let mut tally = Tally { problem: problem.id.clone(), ..Tally::default() };
    let mut page = console::screen().page();
    if problem.is_interactive() {
        page.line(format!("{}: interactive, so it needs no expected output", problem.id));
    } else {
        let answers = find_answers(engine, problem, reference_of(problem)?)?;
        tally.unchanged = problem.cases.len() - answers.len();
        for answer in answers {
            let path = text::path(&answer.path);
            let shown = tally.kept.len() + tally.replaced.len();
            if let Some(diff) = answer.change.as_ref().filter(|_| shown < SHOWN_CHANGES) {
                page.change(&path, diff);
            }
            match (answer.change.is_some(), overwrite) {
                (true, false) => tally.kept.push(path),
                (true, true) => answer.write().map(|()| tally.replaced.push(path))?,
                (false, _) => answer.write().map(|()| tally.written.push(path))?,
            }
        }
        page.line(tally.summary());
    }
    if !tally.kept.is_empty() {
        page.hang("  would change: ", text::list(&tally.kept));
        let hint = "if the reference is right, run this again with --overwrite";
        page.hang(Styled::new("  hint: ", style::ACCENT.bold()), hint);
    }
    if format == Format::Text {
        console::print(&page.finish())?;
    }
    Ok(tally)
}

impl Tally {
    fn summary(&self) -> String {
        let parts = [
            (self.written.len(), "written"),
            (self.replaced.len(), "replaced"),
            (self.kept.len(), "different and kept"),
            (self.unchanged, "unchanged"),
        ];
        let parts = parts.iter().filter(|(number, _)| *number > 0);
        let parts = parts.map(|(number, state)| format!("{} {state}", count(*number, "file")));
        format!("{}: {}", self.problem, text::list(parts))
    }
}
