//! `judge grade` and `judge merge`

use std::path::{Path, PathBuf};

use super::args::{Background, ClassFiles, Format, Global, Running, Selection, announce_measuring};
use super::reports::{GRADES, Reports};
use super::{Outcome, console, progress};
use crate::error::{Error, Result};
use crate::explain::Explainer;
use crate::grading::{
    self, ClassRequest, ClassResults, ClassRun, PublishOptions, Publisher, Share, TimeSources,
};
use crate::load::Course;
use crate::report::overwrite::Inputs;
use crate::results::{Grade, ProgramResult, StudentInfo};
use crate::{stress, text};

/// Grade a class, and write its gradebook and feedback
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge grade                                         The folders in submissions/
  judge grade submissions.zip --problem maze          An LMS download, on this week's problem
  judge grade submissions.zip --gradebook export.csv  Also fill in the LMS's gradebook
  judge grade submissions.zip --assignment hw1        With its deadline, into results/hw1")]
pub struct GradeArgs {
    /// A folder or an archive of submissions, or an LMS's download [default: submissions]
    source: Option<PathBuf>,
    /// A table or workbook of the class, so that those who handed in nothing have a row too
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Grade only this student or group again, and keep the others' results; repeat it for more
    #[arg(long = "student", value_name = "ID", conflicts_with = "shard")]
    students: Vec<String>,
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
    #[command(flatten)]
    background: Background,
}

pub fn grade(args: &GradeArgs, global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let assignment =
        args.results.assignment.as_ref().map(|id| course.assignment(id)).transpose()?;
    if assignment.is_some() && !args.selection.ids.is_empty() {
        return Err(Error::new("--assignment grades all its problems, so it takes no --problem")
            .hint("leave out one of the two"));
    } else if assignment.is_none() && !course.assignment_ids().is_empty() {
        console::tell("No deadline applies, as no --assignment is given.\n");
    }
    let ClassFiles { base, source, own_roster, roster } =
        ClassFiles::find(&course, assignment, &args.source, &args.roster);
    if args.source.is_none() && !source.exists() {
        return Err(Error::about(&source, "is not there")
            .hint("give the class as `judge grade FOLDER` or `judge grade DOWNLOAD.zip`"));
    }
    let id = assignment.map(|it| it.id.as_str());
    let inputs = roster.into_iter().chain([&*source]).map(Into::into);
    let mut publishing = args.results.publish_options(Some(&course), id, base, inputs)?;
    // The roster of the whole course may be another assignment's worksheet.
    publishing.times.worksheets.splice(0..0, own_roster);
    let request = ClassRequest {
        course: &course,
        source: &source,
        roster,
        assignment,
        students: &args.students,
        problem_ids: assignment.map_or(&args.selection.ids, |it| &it.problems),
        case_patterns: &args.selection.cases,
        shard: args.shard,
        background: args.background.paths(),
        settings: args.running.settings(args.selection.fail_fast),
        publishing: &publishing,
    };
    let run = ClassRun::prepare(&request, &announce_measuring)?;
    // Beside a roster, a shard needs the export to tell whose each submission is.
    if args.shard.is_some()
        && publishing.gradebook.is_some()
        && roster.is_none()
        && assignment.is_none()
    {
        console::warn("a shard writes no upload.csv: give --gradebook to `judge merge`");
    }
    if !request.compares() && request.background.paths().next().is_some() {
        console::warn("only the first shard compares programs: give --base and --past to that one");
    }
    args.results.prepare_reports(&publishing, &run.students)?;
    let grader = run.open_grader()?;
    console::tell(&format!("{}\n", text::safe(&run.describe())));
    let explainer = (!args.no_hints).then(|| Explainer::for_class(publishing.reveal));
    let mut published = run.grade(&grader, |entries| {
        let mut results = progress::judge(&grader, entries, explainer.as_ref());
        // A shard's count would be wrong for the class.
        if args.shard.is_none() && args.students.is_empty() {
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
    let id = report.assignment.as_ref().map(|it| it.id.clone());
    if let Some(asked) = args.results.assignment.as_ref().filter(|&it| Some(it) != id.as_ref()) {
        return Err(Error::new(format!("the shards were not graded as {asked}"))
            .hint(format!("give each of them --assignment {asked}")));
    }
    let publishing =
        args.results.publish_options(course.as_ref(), id.as_deref(), Path::new(""), inputs)?;
    let publisher = Publisher::for_merged(&report, &publishing, &others)?;
    args.results.prepare_reports(&publishing, &report.students)?;
    args.results.print(publisher.publish(report)?, global.format)
}

// The flags for a class's results, which both commands take.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Results")]
#[group(id = "results")]
struct Results {
    /// An assignment of judge.toml: its problems and its deadline
    #[arg(long, value_name = "ID")]
    assignment: Option<String>,
    /// The folder for the gradebook, the report and the feedback [default: results, or results/ID]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Marks and comments, in a table such as results/marks.csv; repeat it for more
    #[arg(long, value_name = "FILE")]
    adjust: Vec<PathBuf>,
    /// When each student handed in, where the download does not say: a table of student, submitted
    #[arg(long, value_name = "FILE")]
    times: Option<PathBuf>,
    /// Later due dates: a table of student, assignment, due
    #[arg(long, value_name = "FILE")]
    extensions: Option<PathBuf>,
    /// Print whose scores would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// An export from Canvas, Moodle, Blackboard or Brightspace, to fill in as upload.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The export's column for the total, or for one problem; repeat it for more
    #[arg(long = "column", value_name = "[PROBLEM=]TITLE")]
    columns: Vec<String>,
    #[command(flatten)]
    reports: Reports,
}

impl Results {
    /// Without `--out`, the results folder lies in `base`. `inputs` are the command's own.
    fn publish_options<'a>(
        &'a self,
        course: Option<&'a Course>,
        assignment: Option<&str>,
        base: &Path,
        inputs: impl Iterator<Item = PathBuf>,
    ) -> Result<PublishOptions<'a>> {
        self.reports.refuse(&GRADES, "a whole class")?;
        if let Some(table) = self.extensions.as_ref().filter(|_| assignment.is_none()) {
            return Err(
                Error::about(table, "has no due date to extend").hint("give --assignment ID")
            );
        }
        let (results, schedule) = (base.join("results"), course.map(|it| &it.settings.schedule));
        let out =
            self.out.clone().or(assignment.map(|id| results.join(id))).unwrap_or(results.clone());
        let term_folders =
            [out.parent().map(Into::into), Some(results), course.map(|it| it.root.join("results"))];
        let files = schedule.map(|it| it.files_of(assignment));
        let gradebook = self.gradebook.as_deref().or(files.and_then(|it| it.gradebook.as_deref()));
        if gradebook.is_none() && !self.columns.is_empty() {
            return Err(
                Error::new("--column has no export to look in").hint("give --gradebook FILE")
            );
        }
        let times = TimeSources {
            times: self.times.as_deref().or(files.and_then(|it| it.times.as_deref())),
            extensions: self
                .extensions
                .as_deref()
                .or(schedule.and_then(|it| it.extensions.as_deref())),
            worksheets: Vec::from_iter(gradebook),
            date_order: schedule.and_then(|it| it.date_order),
            assignments: course.map(Course::assignment_ids).unwrap_or_default(),
            term_folders: term_folders.into_iter().flatten().collect(),
        };
        let mut options = PublishOptions {
            out,
            marks: files.iter().flat_map(|it| &it.marks).chain(&self.adjust).cloned().collect(),
            times,
            gradebook,
            columns: &self.columns,
            reveal: self.reports.reveal,
            is_dry_run: self.dry_run,
            inputs: Inputs::default(),
        };
        let named = schedule.into_iter().flat_map(|it| it.paths().cloned());
        options.inputs = Inputs::new(inputs.chain(options.tables().map(Into::into)).chain(named));
        Ok(options)
    }

    fn prepare_reports(
        &self,
        publishing: &PublishOptions<'_>,
        students: &[StudentInfo],
    ) -> Result<()> {
        match self.dry_run {
            true => Ok(()),
            false => self.reports.prepare(&publishing.inputs, &publishing.files(students)),
        }
    }

    fn print(&self, published: ClassResults, format: Format) -> Result<Outcome> {
        let ClassResults { report, warnings, summary } = published;
        let summary = String::from_iter(summary.iter().map(|line| text::safe(line) + "\n"));
        if format == Format::Json || self.dry_run {
            report.warnings.iter().for_each(|warning| console::warn(warning));
        }
        match format {
            Format::Json => {
                console::tell(&summary);
                console::print_json(&report)?;
            }
            Format::Text if self.dry_run => console::print(&summary)?,
            Format::Text => {
                console::print(&format!("{}\n{summary}", console::screen().class(&report)))?
            }
        }
        warnings.iter().for_each(|warning| console::warn(warning));
        let is_graded = report.students.iter().flat_map(|it| &it.grade).all(Grade::is_settled)
            && !report.results.iter().any(ProgramResult::is_unscored);
        if self.reports.are_wanted() && !self.dry_run {
            self.reports.write(&report.redact(self.reports.reveal))?;
        }
        Ok(if is_graded { Outcome::Success } else { Outcome::Fault })
    }
}
