//! What one student is told: their own work, and nothing that is the instructor's or a classmate's.

use super::plain;
use super::wording::{self, Total};
use crate::results::{ProblemInfo, ProgramResult, Redacted, Report, StudentInfo};
use crate::text;

pub struct Feedback<'a> {
    pub(super) title: &'a str,
    pub(super) student: Option<&'a str>,
    pub(super) problems: &'a [ProblemInfo],
    pub(super) results: Vec<Redacted<ProgramResult>>,
    pub(super) total: Total,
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
        let theirs = results.iter().map(|result| for_sending(result.clone()).redact(reveal));
        let mut feedback = Self::new(report, theirs.collect(), Total::of(results));
        feedback.student = Some(wording::name(student));
        feedback.remarks.extend(student.late.then(|| "This work was handed in late.".into()));
        if !student.unmatched.is_empty() {
            let files = text::list(&student.unmatched);
            feedback
                .remarks
                .push(format!("These files matched no problem, and were not judged: {files}"));
        }
        feedback
    }

    pub(super) fn for_run(report: &'a Redacted<Report>) -> Self {
        let mut feedback =
            Self::new(report, report.programs().collect(), Total::of(&report.results));
        feedback.remarks.extend(report.warnings.iter().cloned());
        feedback
    }

    fn new(report: &'a Report, results: Vec<Redacted<ProgramResult>>, total: Total) -> Self {
        let fault = total.score.is_none().then(|| wording::NOT_A_ZERO.to_owned());
        Self {
            title: wording::title(report),
            student: None,
            problems: &report.problems,
            results,
            total,
            remarks: fault.into_iter().chain(total.left_out()).collect(),
        }
    }

    pub fn text(&self) -> String {
        let mut page = plain::SCREEN.page();
        page.hang("", self.title);
        page.hang("", format!("{}: {}", self.student.unwrap_or("Total"), self.total.points()));
        page.gap();
        for result in &self.results {
            page.hang("  ", wording::headline(result));
            wording::adjusted(result).into_iter().for_each(|it| page.hang("    ", it));
        }
        for remark in &self.remarks {
            page.gap();
            page.hang("", remark);
        }
        let rule = format!("\n{}\n\n", "━".repeat(plain::SCREEN.width));
        let screens = self.results.iter().map(plain::program);
        [plain::strip(&page.finish())].into_iter().chain(screens).collect::<Vec<_>>().join(&rule)
    }
}

/// Without what concerns the instructor's machine, or the instructor alone.
fn for_sending(mut result: ProgramResult) -> ProgramResult {
    result.adjustment.iter_mut().for_each(|adjustment| adjustment.note.clear());
    result.program = result.program.map(|path| {
        let folder = format!("/{}/", result.student.as_deref().unwrap_or_default());
        let parts = path.split_once(&folder).or(path.rsplit_once('/'));
        parts.map_or(&*path, |(_, theirs)| theirs).to_owned()
    });
    for case in &mut result.cases {
        case.cached = None;
        case.detail.iter_mut().for_each(|detail| detail.input_path = None);
    }
    result
}
