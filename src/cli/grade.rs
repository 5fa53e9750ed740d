//! `judge grade` and `judge merge`

use std::path::{Path, PathBuf};

use super::args::{Format, Global, Running, Selection, announce_measuring};
use super::reports::{GRADES, Reports};
use super::{Outcome, console, progress};
use crate::error::Result;
use crate::explain::Explainer;
use crate::grading::{
    self, ClassRequest, ClassResults, ClassRun, PublishOptions, Publisher, Share,
};
use crate::load::Course;
use crate::report::overwrite::Inputs;
use crate::{stress, text};

/// Grade a class, and write its gradebook and feedback
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge grade                                         The folders in submissions/
  judge grade submissions.zip --problem maze          An LMS download, on this week's problem
  judge grade submissions.zip --gradebook export.csv  Also fill in the LMS's gradebook")]
pub struct GradeArgs {
    /// A folder or an archive of submissions, or an LMS's download [default: submissions]
    source: Option<PathBuf>,
    /// A table or workbook of the class, so that those who handed in nothing have a row too
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Grade only share K of N, for `judge merge` to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Share>,
    /// Add a small failing input to the feedback on each program that fails
    #[arg(long)]
    shrink: bool,
    /// Give no hints and no warnings, as after an exam; scores are the same
    #[arg(long)]
    no_hints: bool,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    running: Running,
}

pub fn grade(args: &GradeArgs, global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    // From a folder deep in the course, the defaults are those at its top.
    let is_here = args.source.is_some() || Path::new("submissions").exists();
    let base = if is_here { Path::new("") } else { &course.root };
    let source = args.source.clone().unwrap_or_else(|| base.join("submissions"));
    let inputs = args.roster.iter().chain([&source]).cloned();
    let publishing = args.results.publish_options(base, inputs)?;
    let request = ClassRequest {
        course: &course,
        source: &source,
        roster: args.roster.as_deref(),
        problem_ids: &args.selection.ids,
        case_patterns: &args.selection.cases,
        shard: args.shard,
        settings: args.running.settings(args.selection.fail_fast),
        publishing: &publishing,
    };
    let run = ClassRun::prepare(&request, &announce_measuring)?;
    // Beside a roster, a shard needs the export to tell whose each submission is.
    if args.shard.is_some() && publishing.gradebook.is_some() && args.roster.is_none() {
        console::warn("a shard writes no upload.csv: give --gradebook to `judge merge`");
    }
    args.results.reports.prepare(&publishing.inputs, &publishing.files(&run.students))?;
    let grader = run.open_grader()?;
    console::tell(&format!("{}\n", text::safe(&run.describe())));
    let explainer = (!args.no_hints).then(|| Explainer::for_class(publishing.reveal));
    let mut published = run.grade(&grader, |entries| {
        let mut results = progress::judge(&grader, entries, explainer.as_ref());
        // A shard's count would be wrong for the class.
        if args.shard.is_none() {
            progress::with_status("trying more lenient comparisons", |_| {
                grader.advise(entries, &results)
            });
        }
        if args.shrink {
            grader.warn(progress::with_bar(0, "programs shrunk", |bar| {
                let advance = |programs| {
                    bar.set_length(programs as u64);
                    bar.inc(1);
                };
                let (engine, reveal) = (&grader.engine, publishing.reveal);
                stress::shrink_failures(engine, entries, &mut results, reveal, &advance)
            }));
        }
        results
    })?;
    if args.shrink {
        let results = &published.report.results;
        let failing = results.iter().filter(|it| it.failures().next().is_some()).count();
        let found = results.iter().filter(|it| it.shrunk.is_some()).count();
        let failing = text::count(failing, "failing program");
        published.summary.insert(0, format!("Found a small input for {found} of {failing}."));
    }
    args.results.print(published, global.format)
}

/// Join the reports of `grade --shard` into the results of the whole class
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  judge merge shard-*/report.json --out results")]
pub struct MergeArgs {
    /// The report.json of every shard, or the folders that hold them
    #[arg(required = true, value_name = "REPORT")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    results: Results,
}

pub fn merge(args: &MergeArgs, global: &Global) -> Result<Outcome> {
    let report = grading::merge(&args.shards)?;
    // No course is needed. Where there is one, rows for its other problems are no fault.
    let course = global.course().ok();
    let others = course.as_ref().map(Course::ids).unwrap_or_default();
    let inputs = args.shards.iter().map(|path| grading::report_path(path));
    let publishing = args.results.publish_options(Path::new(""), inputs)?;
    let publisher = Publisher::for_merged(&report, &publishing, &others)?;
    args.results.reports.prepare(&publishing.inputs, &publishing.files(&report.students))?;
    args.results.print(publisher.publish(report)?, global.format)
}

// The flags for a class's results, which both commands take.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Results")]
#[group(id = "results")]
struct Results {
    /// The folder for the gradebook, the report and the feedback [default: results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Your own decisions: a table of student, problem, score and note
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,
    /// An export from Canvas, Moodle, Blackboard or Brightspace, to fill in as upload.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The export's column for the total, or for one problem; repeat it for more
    #[arg(long = "column", value_name = "[PROBLEM=]TITLE", requires = "gradebook")]
    columns: Vec<String>,
    #[command(flatten)]
    reports: Reports,
}

impl Results {
    /// Without `--out`, the results folder lies in `base`. `inputs` are the command's own.
    fn publish_options(
        &self,
        base: &Path,
        inputs: impl Iterator<Item = PathBuf>,
    ) -> Result<PublishOptions<'_>> {
        self.reports.refuse(&GRADES, "a whole class")?;
        Ok(PublishOptions {
            out: self.out.clone().unwrap_or_else(|| base.join("results")),
            adjust: self.adjust.as_deref(),
            gradebook: self.gradebook.as_deref(),
            columns: &self.columns,
            reveal: self.reports.reveal,
            inputs: Inputs::new(inputs.chain(self.adjust.clone()).chain(self.gradebook.clone())),
        })
    }

    fn print(&self, published: ClassResults, format: Format) -> Result<Outcome> {
        let ClassResults { report, kept, summary, lost_adjustments } = published;
        kept.iter().for_each(|warning| console::warn(warning));
        let summary = String::from_iter(summary.iter().map(|line| text::safe(line) + "\n"));
        if format == Format::Json {
            report.warnings.iter().for_each(|warning| console::warn(warning));
            console::tell(&summary);
            console::print_json(&report)?;
        } else {
            console::print(&format!("{}\n{summary}", console::screen().class(&report)))?;
        }
        if lost_adjustments {
            let advice = "give --adjust FILE again to keep them";
            console::warn(&format!("the earlier results had adjustments: {advice}"));
        }
        let is_graded = report.results.iter().all(|result| result.score.is_some());
        if self.reports.are_wanted() {
            self.reports.write(&report.redact(self.reports.reveal))?;
        }
        Ok(if is_graded { Outcome::Success } else { Outcome::Fault })
    }
}
