//! The instructor's page. Each program's result is in it as inert text, which is laid out only
//! when it is opened, so that the page of a large class opens at once.

use std::fmt;
use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::STYLE;
use super::patterns::{self, Group};
use super::program::{Program, prose, tone};
use super::statistics::{PassRate, Spread, pass_rates};
use crate::report::wording::{self, Total};
use crate::results::{ProblemInfo, ProgramResult, Report, StudentInfo};
use crate::text::{count, list};

const INDEX_STYLE: &str = include_str!("index.css");
const SCRIPT: &str = include_str!("index.js");

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'a> {
    report: &'a Report,
    rows: Vec<Row<'a>>,
    columns: Vec<Column<'a>>,
    totals: Option<Spread>,
}

struct Row<'a> {
    student: &'a StudentInfo,
    /// One for each problem.
    entries: Vec<Option<Entry<'a>>>,
    total: Total,
}

struct Column<'a> {
    problem: &'a ProblemInfo,
    spread: Option<Spread>,
    rates: Vec<PassRate<'a>>,
    alike: Vec<Group<'a>>,
    identical: Vec<Group<'a>>,
}

/// A cell of the grid. It displays as the address by which the script knows it.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub row: usize,
    column: usize,
    student: &'a StudentInfo,
    pub result: &'a ProgramResult,
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.row, self.column)
    }
}

pub fn write(to: &mut dyn Write, report: &Report) -> io::Result<()> {
    let row = |(row, (student, results))| Row::new(row, student, results, &report.problems);
    let rows: Vec<_> = report.by_student().enumerate().map(row).collect();
    let column = |(at, problem)| Column::new(at, problem, &rows);
    let columns = report.problems.iter().enumerate().map(column).collect();
    let most = report.problems.iter().map(|problem| problem.max_score).sum();
    let totals = Spread::of(rows.iter().map(|row| row.total.score), most);
    Index { report, rows, columns, totals }.write_into(to)
}

impl<'a> Row<'a> {
    fn new(
        row: usize,
        student: &'a StudentInfo,
        results: &'a [ProgramResult],
        problems: &[ProblemInfo],
    ) -> Self {
        let entry = |(column, problem): (usize, &ProblemInfo)| {
            let result = results.iter().find(|result| result.problem == problem.id)?;
            Some(Entry { row, column, student, result })
        };
        let entries = problems.iter().enumerate().map(entry).collect();
        Self { student, entries, total: Total::of(results) }
    }

    fn remarks(&self) -> Vec<String> {
        let StudentInfo { notes, unmatched, .. } = self.student;
        let unmatched = (!unmatched.is_empty()).then(|| format!("not judged: {}", list(unmatched)));
        notes.iter().cloned().chain(unmatched).collect()
    }

    /// What else the student can be searched by.
    fn aliases(&self) -> String {
        let identity = &self.student.identity;
        [&identity.names[..], &identity.handles].concat().join(" ")
    }
}

impl<'a> Column<'a> {
    fn new(at: usize, problem: &'a ProblemInfo, rows: &[Row<'a>]) -> Self {
        let entries: Vec<_> = rows.iter().filter_map(|row| row.entries[at]).collect();
        Self {
            problem,
            spread: Spread::of(entries.iter().map(|entry| entry.result.score), problem.max_score),
            rates: pass_rates(entries.iter().map(|entry| entry.result)),
            alike: patterns::failing_alike(&entries),
            identical: patterns::identical(&entries),
        }
    }
}

impl Index<'_> {
    fn entries(&self) -> impl Iterator<Item = &Entry<'_>> {
        self.rows.iter().flat_map(|row| row.entries.iter().flatten())
    }

    fn unscored(&self) -> Vec<&Entry<'_>> {
        self.entries().filter(|entry| entry.result.score.is_none()).collect()
    }

    fn adjusted(&self) -> Vec<&Entry<'_>> {
        self.entries().filter(|entry| entry.result.adjustment.is_some()).collect()
    }

    fn remarked(&self) -> Vec<&Row<'_>> {
        self.rows.iter().filter(|row| !row.remarks().is_empty()).collect()
    }

    fn to_review(&self) -> usize {
        self.unscored().len() + self.remarked().len() + self.report.warnings.len()
    }

    fn late(&self) -> usize {
        self.rows.iter().filter(|row| row.student.late).count()
    }

    fn alike(&self) -> usize {
        self.columns.iter().map(|column| column.alike.len()).sum()
    }

    fn identical(&self) -> usize {
        self.columns.iter().map(|column| column.identical.len()).sum()
    }

    /// By which the content security policy lets our script run, and no other.
    fn script_digest(&self) -> String {
        STANDARD.encode(Sha256::digest(SCRIPT))
    }
}
