//! The list of a program's cases.

use std::time::Duration;

use super::style::{self, DIM, PLAIN, WARNING};
use super::{Align, Page, Styled, Table};
use crate::results::{CaseResult, ProgramResult};
use crate::units::{KIB, show_size, show_time};
use crate::verdict::Verdict;

/// Up to this many cases each get a line.
const FEW: usize = 16;
/// The shortest runs that are folded: of passes or skips, and of like failures.
const QUIET_RUN: usize = 3;
const FAILING_RUN: usize = 12;
/// From this share of a limit on, a figure stands out.
const CLOSE: f64 = 0.8;

pub fn write(page: &mut Page, result: &ProgramResult) {
    let mut measured = result.cases.iter().filter_map(|case| case.cached).peekable();
    let all_cached = measured.peek().is_some() && measured.all(|cached| cached);
    let mut table = Table::new([Align::Left, Align::Left, Align::Right, Align::Right, Align::Left]);
    for run in result.cases.chunk_by(alike) {
        let alone = match run[0].verdict.is_failure() {
            _ if result.cases.len() <= FEW => run.len(),
            true if run.len() >= FAILING_RUN => QUIET_RUN,
            false if run.len() >= QUIET_RUN => 0,
            _ => run.len(),
        };
        let (single, folded) = run.split_at(alone);
        for cases in single.chunks(1).chain((!folded.is_empty()).then_some(folded)) {
            table.row(row(cases, result, all_cached));
        }
    }
    table.write(page, 2);
    page.gap();
    if all_cached {
        page.prose(
            "  ",
            "Nothing changed, so these are cached results; --no-cache runs them again.",
            DIM,
        );
    }
    if result.cases.iter().any(|case| case.rerun) {
        page.prose("  ", "rerun: it came close to the time limit, so it ran again by itself.", DIM);
    }
}

/// Whether one line can stand for both.
fn alike(a: &CaseResult, b: &CaseResult) -> bool {
    let key = |case: &CaseResult| (case.verdict, case.hidden, case.cached, case.credit, case.rerun);
    key(a) == key(b) && split(&a.name).0 == split(&b.name).0
}

/// The folder and the rest of a case's name.
fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// The line of one case, or of several with the largest time and memory among them.
fn row(cases: &[CaseResult], result: &ProgramResult, all_cached: bool) -> [Styled; 5] {
    let (first, verdict) = (&cases[0], cases[0].verdict);
    let mut name = Styled::new(&first.name, if verdict == Verdict::Skip { DIM } else { PLAIN });
    let mut remarks = Vec::new();
    if let [_, .., last] = cases {
        name = name.and(" … ", DIM).and(split(&last.name).1, PLAIN);
        remarks.push(format!("{} cases", cases.len()));
    }
    remarks.extend(first.partial_credit().map(|credit| format!("{credit}% credit")));
    let cached = first.cached == Some(true) && !all_cached;
    let marks = [(first.hidden, "hidden"), (first.rerun, "rerun"), (cached, "cached")];
    remarks.extend(marks.into_iter().filter(|(set, _)| *set).map(|(_, mark)| mark.to_owned()));

    let figure = |text: String, used: f64, limit: Option<f64>| {
        let close = limit.is_some_and(|limit| used >= CLOSE * limit);
        let text = if cases.len() > 1 { format!("≤ {text}") } else { text };
        Styled::new(text, if close { WARNING } else { DIM })
    };
    let time = cases.iter().filter_map(|case| case.cpu_ms).reduce(f64::max);
    let time = time.map(|ms| figure(time_of(ms), ms, result.limits.map(|limits| limits.cpu_ms)));
    let memory = cases.iter().filter_map(|case| case.memory_kib).max().map(|kib| {
        figure(size_of(kib), kib as f64, result.limits.map(|limits| limits.memory_kib as f64))
    });
    let remarks = Styled::new(remarks.join(", "), DIM);
    [badge(verdict), name, time.unwrap_or_default(), memory.unwrap_or_default(), remarks]
}

/// `✓ AC`.
pub fn badge(verdict: Verdict) -> Styled {
    let style = style::verdict(verdict);
    let style = if verdict.is_failure() && style != DIM { style.bold() } else { style };
    Styled::new(format!("{} {verdict}", style::sign(verdict)), style)
}

pub fn time_of(ms: f64) -> String {
    show_time(Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default())
}

pub fn size_of(kib: u64) -> String {
    show_size(kib.saturating_mul(KIB))
}
