//! `judge merge`

use std::path::{Path, PathBuf};

use super::Outcome;
use super::args::Global;
use super::publish::{self, Publisher};
use crate::class;
use crate::error::Result;
use crate::problem::Course;

/// Join the reports of `grade --shard` into the results of the whole class
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  judge merge shard-*/report.json --out results")]
pub struct Args {
    /// The report.json of every shard, or the folders that hold them
    #[arg(required = true, value_name = "REPORT")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    results: publish::Args,
}

pub fn merge(args: &Args, global: &Global) -> Result<Outcome> {
    let report = class::merge(&args.shards)?;
    let students: Vec<_> = report.students.iter().collect();
    // No course is needed. Where there is one, rows for its other problems are no fault.
    let course = global.course().ok();
    let others = course.as_ref().map(Course::ids).unwrap_or_default();
    let adjustments = args.results.adjustments(&students, &report.problems, &others)?;
    let upload = args.results.upload(&report.problems)?;
    let out = args.results.out(Path::new(""));
    Publisher::prepare(&args.results, out, &report.students, adjustments, upload)?
        .publish(report, global.format)
}
