//! The grid on the instructor's page: a row for each student, and a cell for each problem.

use std::fmt;

use crate::report::wording;
use crate::results::{Grade, ProgramResult, Report, StudentInfo};
use crate::units::Points;
use crate::verdict::Verdict;

/// One student's results.
pub struct GridRow<'a> {
    /// Its place in the gradebook, which is also the address of the student's overview.
    pub number: usize,
    pub student: &'a StudentInfo,
    pub results: &'a [ProgramResult],
    /// The cell of each problem, where the report has a result for it.
    pub cells: Vec<Option<GridCell<'a>>>,
    pub grade: Grade,
}

/// One student's result on one problem. It displays as the address by which the script knows it.
#[derive(Clone, Copy)]
pub struct GridCell<'a> {
    pub row: usize,
    pub column: usize,
    pub student: &'a StudentInfo,
    pub result: &'a ProgramResult,
}

impl<'a> GridRow<'a> {
    pub fn all(report: &'a Report) -> Vec<Self> {
        let mut rows = Vec::new();
        for (row, (student, results)) in report.by_student().enumerate() {
            let cells = report.problems.iter().enumerate().map(|(column, problem)| {
                let result = results.iter().find(|result| result.problem == problem.id)?;
                Some(GridCell { row, column, student, result })
            });
            let grade = Grade::of(report, student, results);
            rows.push(Self { number: row, student, results, cells: cells.collect(), grade });
        }
        rows
    }

    /// The names and handles by which a search finds the student.
    pub fn search_terms(&self) -> String {
        let identity = &self.student.identity;
        [&identity.names[..], &identity.handles].concat().join(" ")
    }

    /// What lateness has taken off the total, if anything.
    pub fn penalty(&self) -> Option<Points> {
        Some(self.grade.earned? - self.grade.total?).filter(|it| *it > Points::ZERO)
    }

    /// The whole words by which a search finds the student.
    pub fn tags(&self) -> String {
        let StudentInfo { late, lateness, identity, group, .. } = self.student;
        let has_extension = lateness.as_ref().is_some_and(|it| it.extension.is_some());
        let tags = [late.then_some("late"), has_extension.then_some("extension")].into_iter();
        let places = identity.sections.iter().chain(group).map(String::as_str);
        Vec::from_iter(tags.flatten().chain(places)).join(" ")
    }
}

impl GridCell<'_> {
    /// The words by which a search finds the program, besides those that its cell shows.
    pub fn unseen_tags(&self) -> String {
        let result = self.result;
        let verdicts =
            result.failures().map(|case| case.verdict).filter(|it| *it != result.verdict);
        let mut tags = Vec::from_iter(verdicts.map(Verdict::code));
        tags.sort_unstable();
        tags.dedup();
        let marks = [
            (result.adjustment.is_some(), "adjusted"),
            (result.luck().is_some(), "luck"),
            (result.marks.iter().any(|mark| !mark.feedback.is_empty()), "commented"),
        ];
        let shown = wording::score_tag(result).unwrap_or_default();
        let unseen = marks.into_iter().filter(|(applies, word)| *applies && !shown.ends_with(word));
        tags.extend(unseen.map(|(_, word)| word));
        tags.join(" ")
    }
}

impl fmt::Display for GridCell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.row, self.column)
    }
}
