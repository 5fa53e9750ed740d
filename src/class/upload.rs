//! The instructor's own LMS export, with the scores filled in.

use std::collections::HashSet;
use std::path::Path;

use super::columns::{ScoreColumn, choose_columns};
use super::comments;
use super::lms::Lms;
use super::pairing::pair_with_groups;
use super::people::PeopleTable;
use super::sheet::number;
use super::student::Student;
use super::upload_rules::{self, Recipient, RowWarning};
use crate::error::{Error, Result};
use crate::results::{Grade, Identity, ProblemInfo, ProgramResult, Report, StudentInfo};
use crate::text;
use crate::units::Points;

/// An LMS's export of its gradebook, and the columns of it that take the scores.
pub struct Upload {
    table: PeopleTable,
    targets: Vec<ScoreColumn>,
}

/// A row, a column, and the new text of their cell.
type Change = (usize, usize, String);

/// The export with the scores in it, to be written as `upload.csv`.
pub struct FilledExport {
    pub bytes: Vec<u8>,
    /// What went into each column, and what to know before uploading, a sentence each.
    pub summary: Vec<String>,
    /// If the export is a Moodle worksheet, the index of a student for each row that is theirs.
    pub participants: Vec<(usize, Identity)>,
}

/// Gives the summary of a student's feedback, as HTML.
type Comment<'a> = &'a dyn Fn(&Report, &StudentInfo, &[ProgramResult]) -> String;

const NOT_UPLOADED: &str = "not in upload.csv";

impl Upload {
    /// Reads the export, and decides where the scores will go. `columns` are from `--column`.
    pub fn prepare(
        path: &Path,
        problems: &[ProblemInfo],
        assignment: Option<&str>,
        course: &[&str],
        assignments: &[&str],
        columns: &[String],
    ) -> Result<Self> {
        let table = PeopleTable::read(path)?;
        if table.sheet.header.is_none() {
            let cause =
                "no column has a title such as Student, Identifier, Username or OrgDefinedId";
            let error = Error::new(format!("{} is not a gradebook export", table.sheet.label));
            let hint = "export the gradebook (in Moodle, the grading worksheet) as CSV";
            return Err(error.cause(cause).hint(hint));
        }
        upload_rules::check_takes_numbers(&table)?;
        let targets = choose_columns(&table, problems, assignment, course, assignments, columns)?;
        Ok(Self { table, targets })
    }

    /// Puts each absent student under review whose cell says that they submitted. Blackboard's words
    /// for that are translated, so any will do that a student with work has too.
    pub fn await_missing_work(&self, students: &mut [Student]) {
        let identities = Vec::from_iter(students.iter().map(|it| &it.info.identity));
        let is_absent = |index: usize| students[index].is_absent();
        let rows =
            pair_with_groups(&identities, is_absent, &self.table, &self.table.identities()).rows;
        let remarks = |index: usize| {
            let row = rows[index].map(|row| &self.table.sheet.rows[row]);
            let cells = self.targets.iter().filter_map(move |it| Some(row?.get(it.index)));
            cells.filter(|it| upload_rules::is_remark(it) && !upload_rules::is_excusal(it))
        };
        let with_work = (0..students.len()).filter(|&it| !is_absent(it));
        let submitted =
            HashSet::<_>::from_iter(with_work.flat_map(remarks).chain(["Needs Grading"]));
        for (index, student) in students.iter_mut().enumerate() {
            if student.is_absent() && remarks(index).any(|it| submitted.contains(it)) {
                student.await_work(&self.table.sheet.label);
            }
        }
    }

    /// Fills in the scores, and adds to `report` a warning about each student or row left over.
    pub fn fill(&self, report: &mut Report, comment: Comment<'_>) -> FilledExport {
        let sheet = &self.table.sheet;
        let listed = self.table.identities();
        let students: Vec<_> = report.students.iter().map(|student| &student.identity).collect();
        let has_no_work: Vec<_> =
            report.by_student().map(|(_, results)| upload_rules::is_blank(results)).collect();
        let pairing = pair_with_groups(&students, |index| has_no_work[index], &self.table, &listed);
        let rows_of =
            |index: usize| pairing.rows[index].iter().chain(&pairing.members[index]).copied();
        let (mut recipients, mut participants) = (Vec::new(), Vec::new());
        for (index, (student, results)) in report.by_student().enumerate() {
            let grade = Grade::of(report, student, results);
            for row in rows_of(index) {
                let scores = self.targets.iter().map(|it| score(it, results, grade)).collect();
                recipients.push(Recipient { row, student, results, listed: &listed[row], scores });
                let is_worksheet = self.table.lms == Some(Lms::Moodle);
                participants.extend(is_worksheet.then(|| (index, listed[row].clone())));
            }
        }
        let has_policy = report.assignment.as_ref().is_some_and(|it| it.late.is_some());
        let penalised = has_policy.then(|| upload_rules::second_penalty(&self.table, &recipients));
        let (changes, mut warnings) =
            self.changes(recipients, &|it| comment(report, it.student, it.results));
        warnings.extend(penalised);
        let free_rows = listed.iter().zip(pairing.free_rows()).filter(|(_, is_free)| *is_free);
        let name = |person: &Identity| person.names.first().or(person.handles.first()).cloned();
        let unclaimed = free_rows.filter_map(|(person, _)| name(person)).collect();
        let has_groups = pairing.members.iter().any(|members| !members.is_empty());
        let mut without_row = Vec::new();
        for (index, student) in report.students.iter_mut().enumerate() {
            // A student whose results were kept has the note of the run before.
            student.notes.retain(|note| note != NOT_UPLOADED);
            if rows_of(index).next().is_none() && !(has_no_work[index] && has_groups) {
                student.notes.push(NOT_UPLOADED.into());
                without_row.push(student.id.clone());
            }
        }
        let no_row =
            format!("no single row of {} is theirs, so upload.csv lacks their scores", sheet.label);
        let no_work = "no submission is theirs, so upload.csv leaves their rows as they were";
        warnings.insert(0, (unclaimed, no_work));
        for (names, message) in [(without_row, no_row.as_str())].into_iter().chain(warnings) {
            if !names.is_empty() {
                report.warnings.push(format!("{}: {message}", text::list(names)));
            }
        }
        let doubts =
            self.targets.iter().filter_map(|it| upload_rules::column_warning(&self.table, it));
        report.warnings.extend(self.targets.iter().filter_map(upload_rules::guess_warning));
        report.warnings.extend(doubts);
        let summary = self.targets.iter().map(|column| self.describe(column, &report.problems));
        let reminder = upload_rules::reminder(&self.table, &report.students).map(String::from);
        FilledExport {
            bytes: sheet.with(changes),
            summary: summary.chain(reminder).collect(),
            participants,
        }
    }

    /// The new cells of `recipients`, and what the instructor should know of them.
    fn changes(
        &self,
        mut recipients: Vec<Recipient<'_>>,
        comment: &dyn Fn(&Recipient<'_>) -> String,
    ) -> (Vec<Change>, Vec<RowWarning>) {
        let teammates = upload_rules::take_possible_teammates(&self.table, &mut recipients);
        let submitters = upload_rules::take_false_absences(&self.table, &mut recipients);
        let decimal_mark = if self.has_decimal_commas() { "," } else { "." };
        let (mut changes, mut excused) = (Vec::new(), Vec::new());
        let (mut lowered, mut uncleared) = (Vec::new(), Vec::new());
        let (mut to_excuse, mut remarked) = (Vec::new(), Vec::new());
        let comments = comments::column(&self.table);
        for recipient @ Recipient { row, student, results, scores, .. } in &recipients {
            if let Some(column) =
                comments.filter(|&it| self.targets.iter().all(|to| to.index != it))
            {
                let old = self.table.sheet.rows[*row].get(column);
                changes.push((*row, column, comments::with_summary(old, &comment(recipient))));
            }
            for (column, score) in self.targets.iter().zip(scores) {
                let cell = self.table.sheet.rows[*row].get(column.index);
                if upload_rules::is_excusal(cell) {
                    let is_marked = column.problems.iter().all(|&it| results[it].excused);
                    excused.extend((!is_marked).then(|| student.id.clone()));
                    continue;
                }
                if column.problems.iter().all(|&it| results[it].excused) {
                    match self.table.lms {
                        Some(Lms::Canvas) | None => changes.push((*row, column.index, "EX".into())),
                        _ => to_excuse.push(student.id.clone()),
                    }
                    continue;
                }
                if upload_rules::is_remark(cell) && upload_rules::is_blank(results) {
                    remarked.push(format!("{} ({cell})", student.id));
                    continue;
                }
                let is_lower_than = |old| score.is_none_or(|new| new < Points::round(old));
                if number(cell).is_some_and(is_lower_than) {
                    let stays = score.is_none() && self.table.lms == Some(Lms::Moodle);
                    let names = if stays { &mut uncleared } else { &mut lowered };
                    names.push(format!("{} ({cell} in `{}`)", student.id, column.label));
                }
                let score = score.map(|score| score.to_string().replace('.', decimal_mark));
                changes.push((*row, column.index, score.unwrap_or_default()));
            }
        }
        excused.dedup();
        to_excuse.dedup();
        let mut warnings = vec![
            (
                excused,
                "excused, which upload.csv keeps; the gradebook, the feedback and the term count their score until you give a mark of EX",
            ),
            (
                to_excuse,
                "this LMS takes no excusal in an upload, so their cells stay as they were: excuse them there",
            ),
            (remarked, "they have no work here, so upload.csv keeps what the export says of them"),
            (lowered, "upload.csv lowers or empties the score that the export had"),
            (uncleared, "there is no score now, but Moodle will keep the old one: clear it there"),
            teammates,
            submitters,
        ];
        warnings.extend(upload_rules::row_warnings(&self.table, &recipients));
        (changes, warnings)
    }

    /// Whether the export writes `7,5`. If no number has decimals, its separator tells.
    fn has_decimal_commas(&self) -> bool {
        let cells = || self.table.sheet.rows.iter().flat_map(|row| &row.cells);
        let has_decimals = |mark| {
            // Three digits after the mark may be thousands.
            let is_decimal =
                |cell: &String| cell.split_once(mark).is_some_and(|(_, end)| end.len() != 3);
            cells().any(|cell| is_decimal(cell) && number(cell).is_some())
        };
        !has_decimals('.') && (has_decimals(',') || self.table.sheet.separator == ';')
    }

    fn describe(&self, column: &ScoreColumn, problems: &[ProblemInfo]) -> String {
        let summed: Vec<_> = column.problems.iter().map(|&index| &problems[index]).collect();
        let content = match summed.len() {
            count if count > 1 && count == problems.len() => "the total".into(),
            _ => summed.iter().map(|problem| problem.id.as_str()).collect::<Vec<_>>().join(" + "),
        };
        let max_score: Points = summed.iter().map(|problem| problem.max_score).sum();
        let column_max = column.max_score.map(Points::round).filter(|&max| max != max_score);
        let scaled = column_max.map(|max| format!(", scaled from {max_score} to its {max} points"));
        let lms = self.table.lms.map(|lms| format!(" {}", lms.name())).unwrap_or_default();
        let scale = scaled.unwrap_or_else(|| format!(", out of {max_score}"));
        format!("In upload.csv, the{lms} column `{}` takes {content}{scale}.", column.label)
    }
}

/// The sum on the column's own scale, or `None` where one of its problems has no score. Columns
/// share the penalty of the whole `grade` by what they earned, so that they add up to its total.
fn score(column: &ScoreColumn, results: &[ProgramResult], grade: Grade) -> Option<Points> {
    let own = Grade::before_penalty(column.problems.iter().filter_map(|&it| results.get(it)));
    if grade.total == Some(Points::ZERO) {
        return grade.total;
    }
    let kept = match grade.penalty? {
        Points::ZERO => 1.0,
        _ => grade.total?.get() / grade.earned?.get(),
    };
    let column_max = column.max_score.filter(|_| own.possible > Points::ZERO);
    let scale = column_max.map_or(1.0, |column_max| column_max / own.possible.get());
    Some(Points::round(own.earned?.get() * kept * scale))
}
