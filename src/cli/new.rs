//! `judge new`

use std::path::{Path, PathBuf};

use super::args::{Format, Global};

use super::{Outcome, console};
use crate::author::new::{Created, Start, create, languages};
use crate::error::Result;
use crate::problem::{Course, Settings};
use crate::report::terminal::{Styled, style};
use crate::text::{count, shell_words};

/// Start a problem: a small example, or the cases that you already have
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge new word-count                 An example to edit, which verifies at once
  judge new maze --from maze-data.zip  With cases from Polygon, CMS, USACO, oj and others")]
pub struct Args {
    /// The name of its folder in problems/
    id: String,
    /// A folder or an archive to take the cases from
    #[arg(long, value_name = "CASES")]
    from: Option<PathBuf>,
    /// The language of the example's reference [default: one that is installed]
    #[arg(long, value_name = "ID", value_parser = languages(), conflicts_with = "from")]
    language: Option<String>,
}

pub fn new(args: &Args, global: &Global) -> Result<Outcome> {
    let (folder, settings) = place(global)?;
    let start = args.from.as_deref().map_or(Start::Example(args.language.as_deref()), Start::Cases);
    let created = create(&folder, &args.id, &start, &settings)?;
    created.warnings.iter().for_each(|warning| console::warn(warning));
    match global.format {
        Format::Json => console::print_json(&created)?,
        Format::Text => {
            let problem = if global.problems.is_some() { &created.path } else { &args.id };
            console::print(&next_steps(&created, &shell_words([problem])))?;
        }
    }
    Ok(Outcome::Success)
}

/// The course's problems folder; where there is no course, one to begin.
fn place(global: &Global) -> Result<(PathBuf, Settings)> {
    let here = std::env::current_dir().unwrap_or_default();
    let folder = match &global.problems {
        Some(folder) if !folder.exists() => folder,
        None if !here.ancestors().any(Course::is_course) && !Course::is_problem(&here) => {
            Path::new("problems")
        }
        _ => return global.course().map(|course| (course.folder, course.settings)),
    };
    Ok((folder.to_owned(), Settings::of(folder.parent().unwrap_or(folder))?))
}

fn next_steps(created: &Created, problem: &str) -> String {
    let mut page = console::screen().page();
    let (cases, samples) = (count(created.cases, "case"), count(created.samples, "sample"));
    let made = format!(" {}, with {cases} ({samples})", created.path);
    page.line(Styled::new("Created", style::GOOD.bold()).and(made, style::PLAIN));
    let answers = format!("`judge answers {problem}`");
    let steps = match &created.reference {
        Some(reference) => [
            Some(format!("Edit statement.md and {reference}.")),
            Some("Replace the cases in cases/ with your own inputs.".to_owned()),
            Some(format!("Write their expected outputs: {answers}")),
        ],
        None => [
            Some("Write statement.md, and add a right program as solutions/reference.*".to_owned()),
            (created.samples == 0).then(|| {
                "Every case is hidden. Move one from cases/secret/ to cases/sample/.".to_owned()
            }),
            (created.unanswered > 0).then(|| {
                format!("Write {}: {answers}", count(created.unanswered, "missing expected output"))
            }),
        ],
    };
    page.gap();
    let steps = steps.into_iter().flatten().chain([format!("Check it: `judge verify {problem}`")]);
    for (step, number) in steps.zip(1..) {
        page.hang(format!("  {number}. "), step);
    }
    page.finish()
}
