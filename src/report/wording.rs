//! Phrases and sums that several writers share. What they return is raw text.

use super::terminal::{capitalised, passed};
use crate::results::{CaseResult, ProgramResult, Report, StudentInfo};
use crate::units::Points;
use crate::verdict::Verdict;

pub const NOT_A_ZERO: &str = "The judge could not finish, so there is no score yet. This is not a \
    zero: show this to your instructor.";

/// The points of several results together.
#[derive(Debug, Clone, Copy)]
pub struct Total {
    /// `None` where any result has no score.
    pub score: Option<Points>,
    pub most: Points,
    pub unassessed: Points,
    pub verdict: Verdict,
}

impl Total {
    pub fn of(results: &[ProgramResult]) -> Self {
        let verdicts = || results.iter().map(|result| result.verdict);
        let fault = verdicts().find(|&verdict| verdict == Verdict::Je);
        Self {
            score: results.iter().map(|result| result.score).sum(),
            most: results.iter().map(|result| result.max_score).sum(),
            unassessed: results.iter().map(|result| result.unassessed).sum(),
            verdict: fault.or(verdicts().find(|it| it.is_failure())).unwrap_or(Verdict::Ac),
        }
    }

    pub fn points(&self) -> String {
        points(self.score, self.most)
    }

    /// A sentence on the points that are outside the total, where there are any.
    pub fn left_out(&self) -> Option<String> {
        let points = self.unassessed;
        (points > Points::ZERO)
            .then(|| format!("{points} points are unassessed: their cases were not run here."))
    }
}

pub fn title(report: &Report) -> &str {
    report.title.as_deref().unwrap_or("Results")
}

pub fn name(student: &StudentInfo) -> &str {
    student.identity.names.first().unwrap_or(&student.id)
}

/// `30/40`, or `no score`.
pub fn points(score: Option<Points>, most: Points) -> String {
    score.map_or("no score".into(), |score| format!("{score}/{most}"))
}

/// `Wrong answer, 3 of 10 cases passed`.
pub fn outcome(result: &ProgramResult) -> String {
    let words = capitalised(result.verdict.words());
    if result.cases.is_empty() { words } else { format!("{words}, {} passed", passed(result)) }
}

/// `maze: Wrong answer, 3 of 10 cases passed (30/100)`.
pub fn headline(result: &ProgramResult) -> String {
    let points = points(result.score, result.max_score);
    format!("{}: {} ({points})", result.problem, outcome(result))
}

/// One line on a case that did not pass.
pub fn reason(case: &CaseResult) -> String {
    let words = capitalised(case.verdict.words());
    match case.summary.as_deref().and_then(|summary| summary.lines().next()) {
        Some(summary) => format!("{words}: {summary}"),
        None if case.hidden => format!("{words} (hidden case)"),
        None => words,
    }
}

/// That a score is the instructor's decision. Their note on it is private.
pub fn adjusted(result: &ProgramResult) -> Option<String> {
    let (judged, score) = (result.adjustment.as_ref()?.judged, result.score?);
    let instead = judged.map(|judged| format!(", in place of {judged}")).unwrap_or_default();
    Some(format!("The instructor set this score to {score}{instead}."))
}
