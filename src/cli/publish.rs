//! What `grade` and `merge` do with the report of a class: write its files, and print it.

use std::path::{Path, PathBuf};

use super::args::Format;
use super::reports::{Kind, Reports};
use super::{Outcome, console};
use crate::class::{Adjustments, Scores, Upload};
use crate::error::{At, Result};
use crate::report::feedback::Feedback;
use crate::report::folder::Folder;
use crate::report::{csv, html, json};
use crate::results::{ProblemInfo, Report, StudentInfo};
use crate::text;

const REPORT: &str = "report.json";
const GRADEBOOK: &str = "gradebook.csv";
const UPLOAD: &str = "upload.csv";
const INDEX: &str = "index.html";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Results")]
#[group(id = "results")]
pub struct Args {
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
    pub reports: Reports,
}

impl Args {
    pub fn out(&self, base: &Path) -> PathBuf {
        self.out.clone().unwrap_or_else(|| base.join("results"))
    }

    pub fn tables(&self) -> impl Iterator<Item = &Path> {
        [&self.adjust, &self.gradebook].into_iter().filter_map(Option::as_deref)
    }

    pub fn adjustments(
        &self,
        students: &[&StudentInfo],
        problems: &[ProblemInfo],
        course: &[&str],
    ) -> Result<Adjustments> {
        let read = |path| Adjustments::read(path, students, problems, course);
        self.adjust.as_deref().map_or_else(|| Ok(Adjustments::default()), read)
    }

    pub fn upload(&self, problems: &[ProblemInfo]) -> Result<Option<Upload>> {
        let prepare = |path| Upload::prepare(path, problems, &self.columns);
        self.gradebook.as_deref().map(prepare).transpose()
    }
}

pub struct Publisher<'a> {
    reports: &'a Reports,
    out: PathBuf,
    adjustments: Adjustments,
    upload: Option<Upload>,
    earlier: Option<Scores>,
}

impl<'a> Publisher<'a> {
    /// Fails now, and not after an hour of judging, if `out` cannot take the results.
    pub fn prepare(
        args: &'a Args,
        out: PathBuf,
        students: &[StudentInfo],
        adjustments: Adjustments,
        upload: Option<Upload>,
    ) -> Result<Self> {
        let reports = &args.reports;
        reports.refuse(&Kind::GRADES, "a whole class")?;
        let publisher =
            Self { reports, earlier: Scores::read(&out.join(REPORT)), out, adjustments, upload };
        publisher.open()?.check(&file_names(students, publisher.upload.is_some()))?;
        let own = file_names(students, true).into_iter().map(|name| publisher.out.join(name));
        reports.prepare(own.chain(args.tables().map(Path::to_owned)))?;
        Ok(publisher)
    }

    fn open(&self) -> Result<Folder> {
        let ours = self.earlier.as_ref().map(|earlier| file_names(&earlier.students, true));
        Folder::open(&self.out, &ours.unwrap_or_default())
    }

    pub fn publish(self, mut report: Report, format: Format) -> Result<Outcome> {
        report.results.iter_mut().for_each(|result| self.adjustments.apply(result));
        let mut folder = self.open()?;
        let mut closing = Vec::new();
        if let Some(upload) = &self.upload {
            let filled = upload.fill(&mut report);
            folder.add(UPLOAD, &filled.bytes)?;
            closing.extend(filled.summary.iter().map(|line| format!("In {UPLOAD}, {line}.")));
        }
        add_files(&mut folder, &report, self.reports.reveal)?;
        folder.commit()?.iter().for_each(|kept| console::warn(kept));

        closing.push(format!(
            "Wrote {GRADEBOOK}, index.html, feedback/ and report.json to {}.",
            text::path(&self.out)
        ));
        let lines = self.changes(&report).into_iter().chain(closing);
        let closing: String = lines.map(|line| format!("{}\n", text::safe(&line))).collect();
        match format {
            Format::Text => {
                console::print(&format!("{}\n{closing}", console::screen().class(&report)))?
            }
            Format::Json => {
                report.warnings.iter().for_each(|warning| console::warn(warning));
                console::tell(&closing);
                console::print_json(&report)?;
            }
        }
        let had_adjustments = self.earlier.as_ref().is_some_and(Scores::has_adjustments);
        if had_adjustments && report.results.iter().all(|result| result.adjustment.is_none()) {
            console::warn(
                "the earlier results had adjustments: give --adjust FILE again to keep them",
            );
        }
        let is_graded = report.results.iter().all(|result| result.score.is_some());
        if self.reports.are_wanted() {
            self.reports.write(&report.redact(self.reports.reveal))?;
        }
        Ok(if is_graded { Outcome::Success } else { Outcome::Fault })
    }

    fn changes(&self, report: &Report) -> Vec<String> {
        let Some(earlier) = &self.earlier else { return Vec::new() };
        let changes = earlier.changes(report);
        let heading = match changes.len() {
            0 => "No score changed since the earlier report.".into(),
            count => format!("Scores changed for {}:", text::count(count, "student")),
        };
        let lines = changes.iter().map(|(student, change)| format!("  {student}: {change}"));
        [heading].into_iter().chain(lines).collect()
    }
}

/// Every file that is made from the report alone, which is what lets `merge` make the same ones.
fn add_files(folder: &mut Folder, report: &Report, reveal: bool) -> Result<()> {
    for (student, results) in report.by_student() {
        let feedback = Feedback::for_student(report, student, results, reveal);
        folder.add(&feedback_name(student, "txt"), feedback.text().as_bytes())?;
        // In memory first, so that a page which a regrade leaves as it was is not written again.
        let (name, mut page) = (feedback_name(student, "html"), Vec::new());
        html::feedback(&mut page, &feedback).at("write", Path::new(&name))?;
        folder.add(&name, &page)?;
    }
    folder.add_with(INDEX, |file| html::index(file, report))?;
    folder.add(GRADEBOOK, &csv::gradebook(report))?;
    // Last, so that a report in the folder means that all else of its run is there.
    folder.add_with(REPORT, |mut file| json::write(&mut file, report))
}

fn file_names(students: &[StudentInfo], with_upload: bool) -> Vec<String> {
    let top = [REPORT, GRADEBOOK, INDEX].into_iter().chain(with_upload.then_some(UPLOAD));
    let feedback = students
        .iter()
        .flat_map(|student| ["html", "txt"].map(|ending| feedback_name(student, ending)));
    top.map(String::from).chain(feedback).collect()
}

fn feedback_name(student: &StudentInfo, ending: &str) -> String {
    format!("feedback/{}.{ending}", student.feedback)
}
