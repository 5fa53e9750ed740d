//! The screen of one program on one problem.

use super::cases::{self, badge, size_of, time_of};
use super::failure::{self, capitalised};
use super::page::untab;
use super::style::{self, BAD, BOLD, DIM, GOOD, PLAIN, WARNING};
use super::{Align, Page, Screen, Styled, Table};
use crate::results::{AppliedLimits, CaseResult, ProgramResult, Redacted};
use crate::text::count;
use crate::units::Points;
use crate::verdict::Verdict;

/// A compiler's later errors mostly follow from its first.
const MESSAGE_LINES: usize = 50;

/// Gives the shell command that repeats a case.
type Repeat<'a> = &'a dyn Fn(&CaseResult) -> String;

impl Screen {
    pub fn program(&self, result: &Redacted<ProgramResult>, repeat: Option<Repeat>) -> String {
        let mut page = self.page();
        write(&mut page, result, repeat);
        page.finish()
    }

    /// This failed case in full, for the writers that list cases themselves.
    pub(in crate::report) fn case(&self, case: &CaseResult) -> String {
        let mut page = self.page();
        failure::write(&mut page, case, None);
        page.finish()
    }

    /// One failed case in full, by itself.
    pub fn failure(&self, result: &Redacted<ProgramResult>, repeat: Option<Repeat>) -> String {
        let mut page = self.page();
        failures(&mut page, result, repeat);
        page.finish()
    }
}

/// The verdict comes last, where it stays in view.
pub(super) fn write(page: &mut Page, result: &Redacted<ProgramResult>, repeat: Option<Repeat>) {
    header(page, result);
    if !result.cases.is_empty() {
        page.gap();
        cases::write(page, result);
    }
    failures(page, result, repeat);
    message(page, result);
    groups(page, result);
    page.gap();
    outcome(page, result);
}

fn header(page: &mut Page, result: &ProgramResult) {
    page.gap();
    let mut title = Styled::new(&result.problem, BOLD);
    if let Some(program) = &result.program {
        title = title.and("  ", PLAIN).and(program, PLAIN);
    }
    if let Some(language) = &result.language {
        title = title.and(format!("  ({language})"), DIM);
    }
    page.line(title.cut_middle(page.width()));
    if let Some(limits) = result.limits.filter(|_| !result.cases.is_empty()) {
        page.prose("", &limits_line(limits), DIM);
    }
}

pub fn limits_line(limits: AppliedLimits) -> String {
    let mut time = format!("{} of CPU time", time_of(limits.cpu_ms));
    if limits.time_factor != 1.0 {
        let base = time_of(limits.cpu_ms / limits.time_factor);
        time += &format!(" ({base} × time factor {})", Points::round(limits.time_factor));
    }
    format!("Limits: {time}, {} of memory", size_of(limits.memory_kib))
}

fn failures(page: &mut Page, result: &ProgramResult, repeat: Option<Repeat>) {
    let shown = result.shown_failure();
    if let Some(case) = shown {
        failure::write(page, case, repeat.map(|repeat| repeat(case)));
    }
    failure::write_others(page, &result.cases, shown);
    let mut failed = result.cases.iter().filter(|case| case.verdict.is_failure());
    let only_hidden = failed.clone().all(|case| case.hidden && case.summary.is_none());
    if let Some(first) = failed.next()
        && only_hidden
        && shown.is_none()
        && result.verdict != Verdict::Je
    {
        failure::write_hidden(page, first);
    }
}

fn message(page: &mut Page, result: &ProgramResult) {
    let message = result.message.as_deref().unwrap_or_default().trim_end();
    let heading = |title| Styled::new(title, style::verdict(result.verdict).bold());
    match result.verdict {
        Verdict::Ce => {
            page.heading(heading("Your program could not be built, so no case ran"));
            compiler_words(page, message);
        }
        Verdict::Je if result.program.is_none() => {
            page.heading(heading("No program could be chosen"));
            page.prose("  ", message, PLAIN);
            if result.score.is_none() {
                let problem = &result.problem;
                page.gap();
                page.hang("  ", format!(
                    "This is not a zero: there is no score until it is settled. Exactly one source \
                     should be named after the problem, such as {problem}.c or {problem}.py."
                ));
            }
        }
        Verdict::Je => {
            page.heading(heading("The judge could not finish"));
            page.prose("  ", message, PLAIN);
            if result.score.is_none() {
                page.gap();
                page.hang(
                    "  ",
                    "The fault is not in your program, and this is not a zero: there is no score \
                     until it is put right. If you cannot do that yourself, show this to your \
                     instructor.",
                );
            }
        }
        Verdict::Missing if message.is_empty() => {
            let problem = &result.problem;
            page.hang("  ", format!(
                "No program was found for this problem. Name its file or folder after the problem, \
                 such as {problem}.rs or {problem}.py."
            ));
        }
        Verdict::Missing => page.prose("  ", message, PLAIN),
        _ => {
            page.gap();
            page.prose("  ", message, PLAIN);
        }
    }
}

fn compiler_words(page: &mut Page, message: &str) {
    // A sentence of ours is wrapped, but a compiler's lines have pointers that must stay in place.
    if !message.contains('\n') {
        return page.prose("  ", message, PLAIN);
    }
    for line in message.lines().take(MESSAGE_LINES) {
        let is_error = line.starts_with("error") || line.contains(" error: ");
        let line = Styled::new(format!("  {}", untab(line)), if is_error { BOLD } else { PLAIN });
        page.line(line.cut(4 * page.width()));
    }
    let more = message.lines().skip(MESSAGE_LINES).count();
    if more > 0 {
        let rest = format!("⋮ {}; start with the first error", count(more, "more line"));
        page.prose("  ", &rest, DIM);
    }
}

fn groups(page: &mut Page, result: &ProgramResult) {
    let scored: Vec<_> =
        result.groups.iter().filter(|group| group.max_score > Points::ZERO).collect();
    if scored.is_empty() || result.cases.is_empty() {
        return;
    }
    let mut table = Table::new([Align::Left, Align::Right, Align::Left]);
    for group in scored {
        let inside = |case: &&CaseResult| group.holds(case);
        let skipped =
            result.cases.iter().filter(inside).filter(|case| case.verdict == Verdict::Skip);
        let reason = skipped.filter_map(|case| case.summary.as_deref()).next().unwrap_or_default();
        table.row([
            Styled::from(&group.name),
            score(group.score, group.max_score),
            Styled::new(reason, DIM),
        ]);
    }
    page.gap();
    if result.verdict != Verdict::Ac {
        page.heading(Styled::new("Score", BOLD));
    }
    table.write(page, 2);
}

fn outcome(page: &mut Page, result: &ProgramResult) {
    let words = capitalised(result.verdict.words());
    let mut line = Styled::new(words, style::verdict(result.verdict).bold());
    if !result.cases.is_empty() {
        line.push(&format!(" · {} passed", passed(result)), PLAIN);
    }
    line = match result.score {
        // As when only a sample was run.
        Some(_) if result.max_score == Points::ZERO => line,
        Some(points) => {
            line.and(" · ", PLAIN).and(format!("{points}/{} points", result.max_score), BOLD)
        }
        None => line.and(" · no score", PLAIN),
    };
    page.hang(badge(result.verdict).and("  ", PLAIN), line);
    if result.unassessed > Points::ZERO {
        let points = result.unassessed;
        page.prose(
            "  ",
            &format!("{points} points are unassessed: their cases were not run here."),
            DIM,
        );
    }
}

/// `3 of 10 cases`.
pub fn passed(result: &ProgramResult) -> String {
    let passed = result.cases.iter().filter(|case| case.verdict == Verdict::Ac).count();
    format!("{passed} of {}", count(result.cases.len(), "case"))
}

/// `30/40`, or `?/40` where there is no score.
pub(super) fn score(score: Option<Points>, most: Points) -> Styled {
    let points = match score {
        None => Styled::new("?", style::verdict(Verdict::Je)),
        Some(score) if score >= most => Styled::new(score.to_string(), GOOD),
        Some(score) => {
            Styled::new(score.to_string(), if score > Points::ZERO { WARNING } else { BAD })
        }
    };
    points.and(format!("/{most}"), DIM)
}
