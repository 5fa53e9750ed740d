//! The whole screen of `judge run`.

use super::cases::badge;
use super::program::{self, passed, score};
use super::style::{BOLD, DIM, PLAIN, WARNING};
use super::{Align, Page, Screen, Styled, Table};
use crate::report::wording::Total;
use crate::results::{CaseResult, ProgramResult, Redacted, Report};
use crate::units::Points;
use crate::verdict::Verdict;

impl Screen {
    pub fn run(
        &self,
        report: &Redacted<Report>,
        repeat: &dyn Fn(&ProgramResult, &CaseResult) -> String,
    ) -> String {
        let mut page = self.page();
        let several = report.results.len() > 1;
        // Among several, a problem not yet begun needs no more than its line in the summary.
        for result in
            report.programs().filter(|result| !several || result.verdict != Verdict::Missing)
        {
            program::write(&mut page, &result, Some(&|case| repeat(&result, case)));
            if several {
                page.gap();
                page.line(Styled::new("━".repeat(page.prose_width()), DIM));
            }
        }
        if several {
            summary(&mut page, &report.results);
        }
        closing(page, report)
    }

    /// The end of [`Screen::run`] alone, for a log in which the programs are folded away.
    pub fn scores(&self, report: &Redacted<Report>) -> String {
        let mut page = self.page();
        summary(&mut page, &report.results);
        closing(page, report)
    }
}

fn closing(mut page: Page, report: &Report) -> String {
    for warning in &report.warnings {
        page.prose(Styled::new("warning: ", WARNING.bold()), warning, PLAIN);
    }
    sandbox(&mut page, &report.sandbox);
    page.finish()
}

fn summary(page: &mut Page, results: &[ProgramResult]) {
    let mut table = Table::new([Align::Left, Align::Left, Align::Right, Align::Left]);
    for result in results {
        let remark = match result.cases.is_empty() {
            true => result.verdict.words().to_owned(),
            false => format!("{} passed", passed(result)),
        };
        let points = score(result.score, result.max_score);
        table.row([
            Styled::from(&result.problem),
            badge(result.verdict),
            points,
            Styled::new(remark, DIM),
        ]);
    }
    let total = Total::of(results);
    let remark = match total.unassessed {
        points if points > Points::ZERO => format!("{points} points are unassessed"),
        _ => String::new(),
    };
    table.row([
        Styled::new("Total", BOLD),
        Styled::default(),
        score(total.score, total.most),
        Styled::new(remark, DIM),
    ]);
    page.gap();
    table.write(page, 2);
    page.gap();
    for result in results.iter().filter(|result| result.verdict == Verdict::Missing) {
        let advice = "no program was found; name its file or folder after the problem";
        let advice = result.message.as_deref().unwrap_or(advice);
        page.prose("  ", &format!("{}: {advice}", result.problem), PLAIN);
    }
    page.gap();
}

pub fn sandbox(page: &mut Page, level: &str) {
    match level {
        "none" => page.prose(
            "",
            "Sandbox: none, so programs could reach your files and the network",
            WARNING,
        ),
        _ => page.prose("", &format!("Sandbox: {level}"), DIM),
    }
}
