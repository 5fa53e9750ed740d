//! `judge list`

use serde::Serialize;

use super::args::{Format, Global};
use super::{Outcome, console};
use crate::error::Result;
use crate::problem::Problem;
use crate::report::terminal::{Align, Styled, Table, style};
use crate::results::SCHEMA;
use crate::units::{KIB, Points, milliseconds, show_size, show_time};

/// List the problems
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  judge list --problems ../course/problems")]
pub struct Args {}

/// A problem in brief, as JSON.
#[derive(Serialize)]
pub struct Brief<'a> {
    id: &'a str,
    name: &'a str,
    max_score: Points,
    unassessed: Points,
    cases: usize,
    hidden_cases: usize,
    /// `None` where it is measured when the problem is judged.
    cpu_ms: Option<f64>,
    memory_kib: u64,
    languages: Option<&'a [String]>,
}

impl<'a> Brief<'a> {
    pub fn of(problem: &'a Problem) -> Self {
        Self {
            id: &problem.id,
            name: &problem.name,
            max_score: problem.max_score(),
            unassessed: Points::round(problem.unassessed),
            cases: problem.cases.len(),
            hidden_cases: problem.cases.iter().filter(|case| case.hidden).count(),
            cpu_ms: (!problem.time_is_unknown()).then(|| milliseconds(problem.limits.time)),
            memory_kib: problem.limits.memory.div_ceil(KIB),
            languages: problem.languages.as_deref(),
        }
    }
}

pub fn list(global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let (problems, title) = (course.load(&[])?, &course.settings.title);
    problems
        .iter()
        .filter_map(Problem::why_skipped)
        .for_each(|why| console::warn(&why.to_string()));
    let briefs: Vec<_> = problems.iter().map(Brief::of).collect();
    if global.format == Format::Json {
        console::print_json(
            &serde_json::json!({ "schema": SCHEMA, "title": title, "problems": briefs }),
        )?;
        return Ok(Outcome::Success);
    }
    let names = ["Problem", "Name"].map(|title| (title, Align::Left));
    let numbers =
        ["Points", "Cases", "Hidden", "Time", "Memory"].map(|title| (title, Align::Right));
    let mut table = Table::titled(names.into_iter().chain(numbers));
    for (problem, brief) in problems.iter().zip(briefs) {
        table.row([
            problem.id.clone(),
            problem.name.clone(),
            Points::round(brief.max_score.get() + problem.unassessed).to_string(),
            brief.cases.to_string(),
            brief.hidden_cases.to_string(),
            brief.cpu_ms.map_or("measured".into(), |_| show_time(problem.limits.time)),
            show_size(problem.limits.memory),
        ]);
    }
    let mut page = console::screen().page();
    if let Some(title) = title {
        page.line(Styled::new(title, style::BOLD));
        page.gap();
    }
    table.write(&mut page, 0);
    console::print(&page.finish()).map(|()| Outcome::Success)
}
