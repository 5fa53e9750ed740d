//! `judge similar`

use std::path::PathBuf;

use serde::Serialize;

use super::args::{Background, ClassFiles, Global};
use super::{Outcome, console};
use crate::error::Result;
use crate::grading::{ClassReader, SimilarRequest};
use crate::results::{SCHEMA, Similarity};
use crate::similarity::Top;

/// List the programs of a class that are most alike, without running any
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge similar                                 The folders in submissions/
  judge similar submissions.zip --problem maze  An LMS download, on this week's problem
  judge similar --past 2025.zip --base lecture  Also last year's class, without the lecture's code")]
pub struct Args {
    /// A folder or an archive of submissions, or an LMS's download [default: submissions]
    source: Option<PathBuf>,
    /// Compare only this problem; repeat it for more
    #[arg(long = "problem", value_name = "ID", conflicts_with = "assignment")]
    ids: Vec<String>,
    /// Compare the problems of an assignment of judge.toml
    #[arg(long, value_name = "ID")]
    assignment: Option<String>,
    /// A table or workbook of the class, so that teammates are not paired
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// How many pairs of each problem to list, or 0 for all [default: 30, and any strong ones]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    background: Background,
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    #[serde(flatten)]
    similarity: &'a Similarity,
}

pub fn similar(args: &Args, global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let assignment = args.assignment.as_ref().map(|id| course.assignment(id)).transpose()?;
    let files = ClassFiles::find(&course, assignment, &args.source, &args.roster);
    let top = match args.top {
        None => Top::Usual,
        Some(0) => Top::Best(usize::MAX),
        Some(count) => Top::Best(count),
    };
    let request = SimilarRequest {
        course: &course,
        problems: &course.load(assignment.map_or(&args.ids, |it| &it.problems))?,
        background: args.background.paths(),
        top,
        keeps_evidence: false,
    };
    let results = files.base.join("results");
    let reader =
        ClassReader { course: &course, problems: request.problems, base: request.background.base };
    let class = reader.read(&files.source, files.roster, None, &[&results])?;
    class.warnings.iter().for_each(|warning| console::warn(warning));
    let similarity = &request.compare(&files.source, &class.students)?;
    let document = Document { schema: SCHEMA, similarity };
    global.print(&document, || console::screen().similar(similarity)).map(|()| Outcome::Success)
}
