//! The screen of one program on one problem, and that of `judge run`, which may have several.

use super::cases::{self, badge};
use super::failure::{self, RerunCommand};
use super::page::expand_tabs;
use super::style::{self, BAD, BOLD, DIM, GOOD, PLAIN, WARNING};
use super::{Align, Page, Screen, Styled, Table, marks, remarks};
use crate::report::wording::{self, Total, UNSETTLED};
use crate::results::{CaseResult, ProgramResult, Redacted, Report};
use crate::text::count;
use crate::units::Points;
use crate::verdict::Verdict;

/// How many of a compiler's lines are shown. Its later errors mostly follow from its first.
const MAX_COMPILER_LINES: usize = 50;
/// A line from the compiler is cut after this many rows of the screen, as C++ can make it endless.
const MAX_ROWS_PER_LINE: usize = 4;
const NOT_YOUR_FAULT: &str = "The fault is not in your program, and this is not a zero: there is \
    no score until it is put right. If you cannot do that yourself, show this to your instructor.";

impl Screen {
    /// Lays out every result. `rerun` gives the shell command that repeats a case.
    pub fn run(
        &self,
        report: &Redacted<Report>,
        rerun: &dyn Fn(&ProgramResult, &CaseResult) -> String,
    ) -> String {
        let mut page = self.page();
        if let [result] = &report.results[..] {
            write(&mut page, result, Some(&|case| rerun(result, case)));
        } else if !report.results.is_empty() {
            // Among several, a problem not yet begun needs no more than its line in the summary.
            for result in report.results.iter().filter(|it| it.verdict != Verdict::Missing) {
                write(&mut page, result, Some(&|case| rerun(result, case)));
                page.blank_line();
                page.line(Styled::new("━".repeat(page.prose_width()), DIM));
            }
            write_summary(&mut page, &report.results);
        }
        finish(page, report)
    }

    /// The end of [`Screen::run`] alone, for a log in which the programs are folded away.
    pub fn scores(&self, report: &Redacted<Report>) -> String {
        let mut page = self.page();
        write_summary(&mut page, &report.results);
        finish(page, report)
    }

    pub fn program(&self, result: &Redacted<ProgramResult>, rerun: Option<RerunCommand>) -> String {
        let mut page = self.page();
        write(&mut page, result, rerun);
        page.finish()
    }

    /// Lays out only a program's failures, without its list of cases or its score.
    pub fn failure(&self, result: &Redacted<ProgramResult>, rerun: Option<RerunCommand>) -> String {
        let mut page = self.page();
        failure::write_all(&mut page, result, rerun);
        remarks::write(&mut page, result);
        page.finish()
    }
}

/// Writes a program's whole result. The verdict comes last, where it stays in view.
fn write(page: &mut Page, result: &ProgramResult, rerun: Option<RerunCommand>) {
    let mut title = Styled::new(&result.problem, BOLD);
    if let Some(program) = &result.program {
        title = title.and("  ", PLAIN).and(program, PLAIN);
    }
    if let Some(language) = &result.language {
        title.push(&format!("  ({language})"), DIM);
    }
    page.blank_line();
    page.line(title.cut_middle(page.width()));
    if let Some(note) = &result.note {
        page.prose(Styled::new("note: ", WARNING), note, PLAIN);
    }
    if !result.cases.is_empty() {
        if let Some(limits) = result.limits {
            page.prose("", &wording::limits(limits), DIM);
        }
        page.blank_line();
        cases::write(page, result);
    }
    failure::write_all(page, result, rerun);
    write_message(page, result);
    remarks::write(page, result);
    marks::write(page, result);
    write_groups(page, result);
    page.blank_line();
    write_outcome(page, result);
}

fn write_message(page: &mut Page, result: &ProgramResult) {
    let message = result.trimmed_message();
    let problem = &result.problem;
    let heading = |title| Styled::new(title, style::verdict(result.verdict).bold());
    match result.verdict {
        _ if result.is_unbuilt() => {
            page.heading(heading("Your program could not be built, so no case ran"));
            write_compiler_output(page, message);
        }
        Verdict::Je => {
            let naming_advice = format!(
                "{UNSETTLED} The program that is meant should be the only source named after the \
                 problem, such as {problem}.py."
            );
            // In a class, the cause may as well be an archive or the roster as a file's name.
            let (title, advice) = match (result.is_review(), &result.student, &result.program) {
                (false, ..) => ("The judge could not finish", NOT_YOUR_FAULT),
                (true, None, None) => ("No program could be chosen", naming_advice.as_str()),
                (true, ..) => ("This needs review", UNSETTLED),
            };
            page.heading(heading(title));
            page.prose("  ", message, PLAIN);
            if result.is_unscored() {
                page.blank_line();
                page.wrapped("  ", advice);
            }
        }
        Verdict::Missing if message.is_empty() => {
            page.wrapped("  ", format!(
                "No program was found for this problem. Name its file or folder after the problem, \
                 such as {problem}.rs or {problem}.py."
            ));
        }
        Verdict::Missing => page.prose("  ", message, PLAIN),
        _ => {
            page.blank_line();
            page.prose("  ", message, PLAIN);
        }
    }
}

fn write_compiler_output(page: &mut Page, message: &str) {
    // A sentence of ours is wrapped, but a compiler's lines have pointers that must stay in place.
    if !message.contains('\n') {
        return page.prose("  ", message, PLAIN);
    }
    for line in message.lines().take(MAX_COMPILER_LINES) {
        let is_error = line.starts_with("error") || line.contains(" error: ");
        let style = if is_error { BOLD } else { PLAIN };
        let line = Styled::new(format!("  {}", expand_tabs(line)), style);
        page.line(line.cut(MAX_ROWS_PER_LINE * page.width()));
    }
    let more = message.lines().skip(MAX_COMPILER_LINES).count();
    if more > 0 {
        let rest = format!("⋮ {}; start with the first error", count(more, "more line"));
        page.prose("  ", &rest, DIM);
    }
}

fn write_groups(page: &mut Page, result: &ProgramResult) {
    let scored = result.scored_groups();
    if scored.is_empty() {
        return;
    }
    let mut table = Table::new([Align::Left, Align::Right, Align::Left]);
    for group in scored {
        let skipped = result.cases_in(group).filter(|case| case.verdict == Verdict::Skip);
        let reason = skipped.filter_map(|case| case.summary.as_deref()).next().unwrap_or_default();
        let points = score(group.score, group.max_score);
        table.row([Styled::from(&group.name), points, Styled::new(reason, DIM)]);
    }
    page.blank_line();
    if result.verdict != Verdict::Ac {
        page.heading(Styled::new("Score", BOLD));
    }
    table.write(page, 2);
}

fn write_outcome(page: &mut Page, result: &ProgramResult) {
    let mut line =
        Styled::new(wording::verdict(result.verdict), style::verdict(result.verdict).bold());
    if !result.cases.is_empty() {
        line.push(&format!(" · {}", wording::passed(&result.cases)), PLAIN);
    }
    line = match result.score {
        // There are no points to show, as when only a sample was run.
        Some(_) if result.max_score == Points::ZERO => line,
        Some(points) => {
            line.and(" · ", PLAIN).and(format!("{points}/{} points", result.max_score), BOLD)
        }
        None => line.and(" · no score", PLAIN),
    };
    page.wrapped(badge(result.verdict).and("  ", PLAIN), line);
    if result.verdict == Verdict::Ac && result.cases.is_empty() {
        page.prose("  ", "No case was run, so this says only that the program builds.", WARNING);
    }
    if let Some(sentence) =
        wording::unassessed(result.unassessed, result.manual.unwrap_or_default())
    {
        page.prose("  ", &sentence, DIM);
    }
}

fn write_summary(page: &mut Page, results: &[ProgramResult]) {
    let mut table = Table::new([Align::Left, Align::Left, Align::Right, Align::Left]);
    for result in results {
        let remark = match result.cases.is_empty() {
            true => Styled::new(result.verdict.description(), DIM),
            false => Styled::new(wording::passed(&result.cases), DIM),
        };
        let points = score(result.score, result.max_score);
        table.row([Styled::from(&result.problem), badge(result.verdict), points, remark]);
    }
    let total = Total::of(results);
    let points = score(total.score, total.max_score);
    let mut row = vec![Styled::new("Total", BOLD), Styled::default(), points];
    if total.unassessed > Points::ZERO {
        row.push(Styled::new(format!("{} points are unassessed", total.unassessed), DIM));
    }
    table.row(row);
    page.blank_line();
    table.write(page, 2);
    page.blank_line();
    for result in results.iter().filter(|result| result.verdict == Verdict::Missing) {
        let advice = "no program was found; name its file or folder after the problem";
        let advice = result.message.as_deref().unwrap_or(advice);
        page.prose("  ", &format!("{}: {advice}", result.problem), PLAIN);
        result.note.iter().for_each(|note| page.prose("    ", note, DIM));
    }
    page.blank_line();
}

fn finish(mut page: Page, report: &Report) -> String {
    for warning in &report.warnings {
        page.prose(Styled::new("warning: ", WARNING.bold()), warning, PLAIN);
    }
    sandbox(&mut page, &report.sandbox);
    page.finish()
}

pub fn sandbox(page: &mut Page, level: &str) {
    let warning = "Sandbox: none, so programs could reach your files and the network";
    match level {
        "none" => page.prose("", warning, WARNING),
        _ => page.prose("", &format!("Sandbox: {level}"), DIM),
    }
}

/// A score in its colour: `30/40`, or `?/40` where there is none.
fn score(score: Option<Points>, max_score: Points) -> Styled {
    let style = match score {
        None => style::verdict(Verdict::Je),
        Some(score) if score >= max_score => GOOD,
        Some(score) if score > Points::ZERO => WARNING,
        Some(_) => BAD,
    };
    let points = score.map_or("?".into(), |score| score.to_string());
    Styled::new(points, style).and(format!("/{max_score}"), DIM)
}
