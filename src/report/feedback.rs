//! What one student is told: their own work, and nothing that is the instructor's or a classmate's.

use askama::filters::Escaper as _;

use super::markup::Escaper;
use super::wording::{self, Total};
use super::{arithmetic, plain};
use crate::results::{Grade, ProblemInfo, ProgramResult, Redacted, Report, StudentInfo};
use crate::text;
use crate::units::Points;

/// The content of a student's feedback, which is written both as text and as HTML.
pub struct Feedback<'a> {
    pub(super) title: String,
    pub(super) student: Option<&'a str>,
    pub(super) problems: &'a [ProblemInfo],
    pub(super) results: Vec<Redacted<ProgramResult>>,
    pub(super) grade: Grade,
    /// Sentences on the work as a whole.
    pub(super) remarks: Vec<String>,
}

impl<'a> Feedback<'a> {
    pub fn for_student(
        report: &'a Report,
        student: &'a StudentInfo,
        results: &[ProgramResult],
        reveal: bool,
    ) -> Self {
        let redact = |result: ProgramResult| result.redact(reveal).for_student();
        let (total, grade) = (Total::of(results), Grade::of(report, student, results));
        let is_unscored = results.iter().any(ProgramResult::is_unscored) && !grade.is_settled();
        let mut remarks = Vec::from_iter(is_unscored.then(|| wording::NOT_A_ZERO.to_owned()));
        remarks.extend(wording::unassessed(total.unassessed - total.manual, Points::ZERO));
        remarks.extend(arithmetic::total(report, student, results));
        if !student.unopened.is_empty() {
            remarks.push(format!(
                "These files could not be opened, so nothing in them was judged: {}. An archive \
                 must be a zip or tar file that is whole, not too large, and has no password. Ask \
                 your instructor whether to hand it in again.",
                text::list(&student.unopened)
            ));
        }
        let files =
            text::list(student.unmatched.iter().filter(|it| !student.unopened.contains(it)));
        if !files.is_empty() {
            remarks.push(format!("These files matched no problem, and were not judged: {files}"));
        }
        Self {
            title: wording::heading(report),
            student: Some(wording::student_name(student)),
            problems: &report.problems,
            results: results.iter().cloned().map(redact).collect(),
            grade,
            remarks,
        }
    }

    pub(super) fn for_run(report: &'a Redacted<Report>) -> Self {
        let total = Total::of(&report.results);
        let remarks = total.caveats().collect();
        let grade = Grade::plain(total.score, total.max_score);
        Self {
            title: wording::heading(report),
            student: None,
            problems: &report.problems,
            results: report.programs().collect(),
            grade,
            remarks,
        }
    }

    /// The same feedback under the name of a `group`, if all its members are to see it.
    pub fn addressed_to(self, group: Option<&'a str>) -> Self {
        Self { student: group.or(self.student), ..self }
    }

    /// The scores, the marks and the remarks without any evidence, a line each.
    pub(super) fn summary(&self) -> Vec<String> {
        let mut lines = vec![format!("Total: {}", wording::grade(self.grade))];
        for result in &self.results {
            lines.push(wording::headline(result));
            lines.extend(arithmetic::problem(result));
            for mark in result.marks.iter().filter(|it| !it.feedback.is_empty()) {
                let title = Some(arithmetic::title(result, mark)).filter(|it| !it.is_empty());
                let title = title.map(|it| format!(" ({it})")).unwrap_or_default();
                lines.extend(format!("Comment{title}: {}", mark.feedback).lines().map(Into::into));
            }
        }
        [lines, self.remarks.clone()].concat()
    }

    /// The summary as an LMS takes it for a comment.
    pub fn summary_html(&self) -> String {
        let escape = |line: &String| {
            let mut html = String::new();
            Escaper.write_escaped_str(&mut html, line).expect("writing to memory cannot fail");
            html
        };
        Vec::from_iter(self.summary().iter().map(escape)).join("<br>")
    }

    pub fn text(&self) -> String {
        let mut page = plain::SCREEN.page();
        page.wrapped("", &self.title);
        page.wrapped(
            "",
            format!("{}: {}", self.student.unwrap_or("Total"), wording::grade(self.grade)),
        );
        page.blank_line();
        for result in &self.results {
            page.wrapped("  ", wording::headline(result));
            arithmetic::problem(result).iter().for_each(|note| page.wrapped("    ", note));
        }
        for remark in &self.remarks {
            page.blank_line();
            page.wrapped("", remark);
        }
        let rule = format!("\n{}\n\n", "━".repeat(plain::SCREEN.width));
        let screens = self.results.iter().map(plain::program);
        [plain::strip(&page.finish())].into_iter().chain(screens).collect::<Vec<_>>().join(&rule)
    }
}
