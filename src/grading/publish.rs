//! Writes the files of a class's results folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::changes::new_totals;
use super::deadline::TimeSources;
use super::earlier::{EarlierReport, GivenTables};
use super::handback::{GROUPS_ZIP, Handback, MAIL, STUDENTS_TOGETHER, ZIP};
use super::kept::Kept;
use super::modifiers::{Modifiers, Scope};
use super::stored::REPORT;
use super::{libraries, stale_marks};
use crate::class::Upload;
use crate::error::{At, Error, Result};
use crate::report::feedback::Feedback;
use crate::report::folder::{EARLIER_FOLDER, Folder};
use crate::report::overwrite::Inputs;
use crate::report::{csv, html, json};
use crate::results::{Grade, ProgramResult, Report, StudentInfo, alike};
use crate::units::Points;
use crate::{parallel, text};

const GRADEBOOK: &str = "gradebook.csv";
const UPLOAD: &str = "upload.csv";
const INDEX: &str = "index.html";
/// The table for markers to fill in. It is theirs as soon as they have.
pub const MARKS: &str = "marks.csv";

/// What the instructor asks to be made of a class's results.
pub struct PublishOptions<'a> {
    /// The results folder.
    pub out: PathBuf,
    /// The markers' tables.
    pub marks: Vec<PathBuf>,
    pub times: TimeSources<'a>,
    /// An LMS's gradebook to fill in, and which of its columns.
    pub gradebook: Option<&'a Path>,
    pub columns: &'a [String],
    /// Whether feedback shows hidden cases.
    pub reveal: bool,
    /// Whether only to tell what would change.
    pub is_dry_run: bool,
    /// Every file that the command was told to read.
    pub inputs: Inputs,
}

/// Applies the modifiers to a report, and writes its files.
pub struct Publisher<'a> {
    options: &'a PublishOptions<'a>,
    pub(super) modifiers: Modifiers,
    pub(super) upload: Option<Upload>,
    /// The earlier results of the students who are not graded now.
    pub(super) kept: Option<Kept>,
    /// Whether the scores come from only some of the cases.
    is_partial: bool,
}

/// A report whose files are written.
pub struct ClassResults {
    pub report: Report,
    /// Warnings about this run and the results folder, which are no part of the report.
    pub warnings: Vec<String>,
    /// What changed and what was written, a line each.
    pub summary: Vec<String>,
}

impl PublishOptions<'_> {
    /// The instructor's tables, which are no student's work wherever they lie.
    pub fn tables(&self) -> impl Iterator<Item = &Path> {
        let single = [self.gradebook, self.times.times, self.times.extensions];
        self.marks.iter().map(PathBuf::as_path).chain(single.into_iter().flatten())
    }

    /// The files that the results of these students are written to.
    pub fn files(&self, students: &[StudentInfo]) -> Vec<PathBuf> {
        all_names(students).into_iter().map(|name| self.out.join(name)).collect()
    }
}

impl<'a> Publisher<'a> {
    /// Reads the instructor's tables.
    pub(super) fn new(options: &'a PublishOptions<'a>, scope: &Scope<'_>) -> Result<Self> {
        let PublishOptions { marks, times, gradebook, columns, .. } = options;
        let Scope { problems, assignment, course, .. } = *scope;
        let assignment = assignment.map(|it| it.id.as_str());
        let assignments = if assignment.is_some() { &times.assignments[..] } else { &[] };
        let upload = gradebook
            .map(|path| Upload::prepare(path, problems, assignment, course, assignments, columns));
        let upload = upload.transpose()?;
        let modifiers = Modifiers::read(marks, times, scope)?;
        Ok(Self { modifiers, upload, kept: None, is_partial: false, options })
    }

    /// Notes that only some of the cases run, which is an error if the scores are to be uploaded.
    pub(super) fn mark_partial(&mut self) -> Result<()> {
        self.is_partial = true;
        let Some(export) = self.options.gradebook else { return Ok(()) };
        Err(Error::new(format!(
            "will not fill in {} from only some of the cases",
            text::path(export)
        ))
        .cause("--case, --fail-fast or a problem's `withheld` points leave points out")
        .hint("grade with all the cases, or leave out --gradebook"))
    }

    /// The publisher of a `report` that is already whole, with its folder checked.
    pub fn for_merged(
        report: &Report,
        options: &'a PublishOptions,
        course: &[&str],
    ) -> Result<Self> {
        let (students, assignment) = (Vec::from_iter(&report.students), report.assignment.as_ref());
        let scope = Scope { students: &students, problems: &report.problems, assignment, course };
        let mut publisher = Self::new(options, &scope)?;
        let has_withheld = |it: &ProgramResult| it.unassessed > it.manual.unwrap_or(Points::ZERO);
        if report.partial || report.results.iter().any(has_withheld) {
            publisher.mark_partial()?;
        }
        publisher.check_folder(&report.students, true).map(|()| publisher)
    }

    /// Fails now, and not after an hour of judging, if the folder cannot take these students' files.
    pub(super) fn check_folder(&self, students: &[StudentInfo], is_whole: bool) -> Result<()> {
        if self.options.is_dry_run {
            return Ok(());
        }
        let has_zip = is_whole && students.iter().any(|it| it.feedback_entry.is_some());
        let optional = [self.upload.is_some().then_some(UPLOAD), has_zip.then_some(ZIP)];
        self.open()?.check(&file_names(students, optional.into_iter().flatten()))
    }

    fn open(&self) -> Result<Folder> {
        let ours = || self.earlier().map_or(Vec::new(), |it| all_names(&it.students));
        let mut folder = Folder::open(&self.options.out, ours)?;
        folder.give_up_if_used(MARKS, &self.options.inputs);
        folder.check_inputs(&self.options.inputs).map(|()| folder)
    }

    fn reads_form(&self) -> bool {
        self.options.inputs.has(&self.options.out.join(MARKS))
    }

    /// The folder of kept results that has a copy of the form, which was thus filled in for those.
    fn kept_with_form(&self) -> Option<PathBuf> {
        let form = fs::read(self.options.out.join(MARKS)).ok()?;
        let kept = fs::read_dir(self.options.out.join(EARLIER_FOLDER)).ok()?;
        let has_copy = |it: &PathBuf| fs::read(it.join(MARKS)).is_ok_and(|copy| copy == form);
        kept.flatten().map(|it| it.path()).filter(has_copy).min()
    }

    fn earlier(&self) -> Option<EarlierReport> {
        EarlierReport::read(&self.options.out.join(REPORT))
    }

    pub fn publish(mut self, report: Report) -> Result<ClassResults> {
        let folder = (!self.options.is_dry_run).then(|| self.open()).transpose()?;
        // The folder is locked now, so these are the results that will be replaced.
        let earlier = self.earlier();
        let mut results = self.settle(report, earlier.as_ref());
        results
            .summary
            .extend(earlier.iter().flat_map(|old| old.changes(&results.report, folder.is_none())));
        match folder {
            Some(folder) => self.write(folder, &mut results, earlier.as_ref())?,
            None => {
                if results.summary.is_empty() {
                    results.summary = new_totals(&results.report, &self.options.out);
                }
                results.summary.push("This was a dry run, so nothing was written.".into());
            }
        }
        Ok(results)
    }

    /// Makes the report final: with its marks, its penalties and the students who were kept.
    fn settle(&mut self, mut report: Report, earlier: Option<&EarlierReport>) -> ClassResults {
        let mut warnings = Vec::new();
        self.modifiers.apply(&mut report);
        let reads_form = self.reads_form();
        let behind_form = reads_form.then(|| self.kept_with_form()).flatten();
        let behind_form = behind_form.and_then(|it| EarlierReport::read(&it.join(REPORT)));
        stale_marks::record_work(&mut report, earlier, behind_form.as_ref(), reads_form);
        let marked = behind_form.as_ref().or(earlier).filter(|_| reads_form);
        warnings.extend(marked.and_then(|old| stale_marks::of_other_work(&report, old)));
        let given = GivenTables {
            marks: self.modifiers.tables(),
            has_times: self.options.times.times.is_some(),
            has_extensions: self.options.times.extensions.is_some(),
        };
        warnings.extend(earlier.iter().flat_map(|old| old.forgotten_tables(&report, &given)));
        report.partial = self.is_partial;
        if let Some(kept) = self.kept.take() {
            let changed =
                kept.0.by_student().filter(|(it, own)| self.modifiers.would_change(it, own));
            let ids = text::list(changed.map(|(student, _)| &student.id));
            warnings.extend((!ids.is_empty()).then(|| {
                format!("the tables now say something else of {ids}, whose results are kept: grade without --student to apply it")
            }));
            warnings.extend(earlier.filter(|old| old.judges_otherwise(&report)).map(|_| {
                "an unchanged program now earns another score, as after a corrected case: grade \
                 without --student, so that the others are judged alike"
                    .into()
            }));
            kept.add_to(&mut report);
        }
        let grades =
            Vec::from_iter(report.by_student().map(|(it, own)| Grade::of(&report, it, own)));
        report.students.iter_mut().zip(grades).for_each(|(it, grade)| it.grade = Some(grade));
        report.failing_alike = Some(alike::groups(&report.results));
        // A shard's count would be wrong for the class, and `merge` keeps a shard's warnings.
        if report.shard.is_none() {
            report.warnings.extend(libraries::warnings(&report.results));
            report.warnings.extend(self.modifiers.warnings(&report));
            report.warnings.extend(stale_marks::warnings(&report));
        } else {
            warnings.extend(self.modifiers.warnings(&report));
        }
        ClassResults { report, warnings, summary: Vec::new() }
    }

    fn write(
        &self,
        mut folder: Folder,
        results: &mut ClassResults,
        earlier: Option<&EarlierReport>,
    ) -> Result<()> {
        let ClassResults { report, warnings, summary } = results;
        let PublishOptions { out, reveal, .. } = self.options;
        let mut form_copy = None;
        if let Some(old) = earlier.filter(|old| !old.is_superseded_by(report)) {
            let place = folder.keep_earlier(&old.folder_name());
            form_copy = Some(place.join(MARKS));
            let place = text::path(place);
            summary
                .push(format!("The earlier results, of {}, are kept in {place}.", old.describe()));
        }
        let mut participants = Vec::new();
        if let Some(upload) = &self.upload {
            let comment = |report: &Report, student: &StudentInfo, own: &[ProgramResult]| {
                Feedback::for_student(report, student, own, *reveal).summary_html()
            };
            let filled = upload.fill(report, &comment);
            folder.add(UPLOAD, &filled.bytes)?;
            summary.extend(filled.summary);
            participants = filled.participants;
        }
        // A shard lacks some of a group's members, so it cannot tell who would see a file.
        if report.shard.is_none() {
            let handback = Handback::of(report, &participants, *reveal)?;
            handback.files.iter().try_for_each(|(name, content)| folder.add(name, content))?;
            summary.extend(handback.summary);
            report.warnings.extend(handback.warnings);
        }
        let marks = text::path(&out.join(MARKS));
        let has_new_form = folder.check([&MARKS.to_owned()]).is_ok();
        if has_new_form {
            folder.add(MARKS, &csv::marks_to_fill(report))?;
            let is_awaited = report.results.iter().any(|it| !it.unmarked().is_empty());
            summary.extend(is_awaited.then(|| {
                format!("Fill in {marks}, or a copy for each marker, and give it with --adjust.")
            }));
        } else if !self.reads_form() {
            warnings.push(format!(
                "{marks} has been filled in, but counts only if it is given with --adjust"
            ));
        }
        add_files(&mut folder, report, *reveal)?;
        warnings.extend(folder.commit()?);
        // A filled form stays, as a later run may need it. Its copy tells which work it is about.
        if let Some(copy) = form_copy.filter(|_| !has_new_form && out.join(MARKS).is_file())
            && self.kept_with_form().is_none()
        {
            fs::copy(out.join(MARKS), &copy).at("write", &copy)?;
        }
        let form = if has_new_form { format!("{MARKS}, ") } else { String::new() };
        summary.push(format!(
            "Wrote {GRADEBOOK}, {INDEX}, {form}feedback/ and {REPORT} to {}.",
            text::path(out)
        ));
        Ok(())
    }
}

/// These files are made from the report alone, which is what lets `merge` make the same ones.
fn add_files(folder: &mut Folder, report: &Report, reveal: bool) -> Result<()> {
    // The files are made in memory, so that one which a regrade leaves unchanged is not rewritten.
    let render = |&(student, results): &(&StudentInfo, _)| {
        let feedback = Feedback::for_student(report, student, results, reveal);
        let (name, mut page) = (feedback_name(student, "html"), Vec::new());
        html::feedback(&mut page, &feedback).at("write", Path::new(&name))?;
        Ok([(feedback_name(student, "txt"), feedback.text().into_bytes()), (name, page)])
    };
    for files in parallel::stream(&Vec::from_iter(report.by_student()), STUDENTS_TOGETHER, render) {
        let files: Result<_> = files;
        files?.iter().try_for_each(|(name, content)| folder.add(name, content))?;
    }
    folder.add_with(INDEX, |file| html::index(file, report))?;
    folder.add(GRADEBOOK, &csv::gradebook(report))?;
    // The report comes last, so that its presence means that all else of its run is there.
    folder.add_with(REPORT, |mut file| json::write(&mut file, report))
}

/// Every file that may be written for these students, but for the one that markers fill in.
fn all_names(students: &[StudentInfo]) -> Vec<String> {
    file_names(students, [UPLOAD, ZIP, GROUPS_ZIP, MAIL])
}

fn file_names(
    students: &[StudentInfo],
    more: impl IntoIterator<Item = &'static str>,
) -> Vec<String> {
    let top = [REPORT, GRADEBOOK, INDEX].into_iter().chain(more);
    let feedback = |student| ["html", "txt"].map(|extension| feedback_name(student, extension));
    top.map(String::from).chain(students.iter().flat_map(feedback)).collect()
}

fn feedback_name(student: &StudentInfo, extension: &str) -> String {
    format!("feedback/{}.{extension}", student.feedback)
}
