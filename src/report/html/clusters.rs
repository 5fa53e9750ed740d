//! Students who belong together on the instructor's page: they fail alike, or their programs are the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::grid::{GridCell, GridRow};
use crate::results::{FailingAlike, FailingProgram, Report, alike};
use crate::text::{count, list};

/// Up to this many names are shown without a click.
pub const MAX_OPEN_MEMBERS: usize = 12;
/// A group in more problems than this has them counted, and not named.
const MAX_NAMED_PROBLEMS: usize = 3;
const MAX_NAMED_CASES: usize = 4;

/// A group of programs that fail alike, with the cell of each.
pub struct AlikeGroup<'a> {
    pub group: FailingAlike,
    /// The programs that fail the same cases of one problem.
    pub parts: Vec<Vec<GridCell<'a>>>,
}

impl<'a> AlikeGroup<'a> {
    /// An older report has no groups stored, so they are made from its results.
    pub fn all(report: &Report, rows: &[GridRow<'a>]) -> Vec<Self> {
        let cells = rows.iter().flat_map(|row| row.cells.iter().flatten());
        let cells: HashMap<_, _> =
            cells.map(|it| ((&it.student.id, &it.result.problem), *it)).collect();
        let cell = |it: &FailingProgram| cells.get(&(&it.student, &it.problem)).copied();
        let with_cells = |group: FailingAlike| {
            let parts =
                group.programs.chunk_by(|a, b| (&a.problem, &a.cases) == (&b.problem, &b.cases));
            let parts = parts.map(|part| part.iter().filter_map(cell).collect::<Vec<_>>());
            Self { parts: parts.filter(|part| !part.is_empty()).collect(), group }
        };
        let groups = report.failing_alike.clone().unwrap_or_else(|| alike::groups(&report.results));
        groups.into_iter().map(with_cells).collect()
    }

    /// The problems that the group is in, and its cases where all fail the same.
    pub fn place(&self) -> String {
        let mut problems: Vec<_> = self.group.programs.iter().map(|it| &it.problem).collect();
        problems.dedup();
        match (&self.parts[..], problems.len()) {
            ([only], _) => place(only),
            (_, ..=MAX_NAMED_PROBLEMS) => list(problems),
            (_, many) => count(many, "problem"),
        }
    }
}

/// The problem and the cases that these programs all fail.
pub fn place(part: &[GridCell]) -> String {
    let Some(GridCell { result, .. }) = part.first() else { return String::new() };
    let (problem, all) = (&result.problem, result.cases.len());
    match result.failures().count() {
        0 => problem.clone(),
        failed if failed == all => format!("{problem}: every case"),
        1..=MAX_NAMED_CASES => {
            let noun = if result.failures().nth(1).is_some() { "cases" } else { "case" };
            format!("{problem}: {noun} {}", list(result.failures().map(|case| &case.name)))
        }
        failed => format!("{problem}: {failed} of {all} cases"),
    }
}

/// The sets of students with the same program, the largest first.
pub fn identical<'a>(cells: &[GridCell<'a>]) -> Vec<Vec<GridCell<'a>>> {
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    for (key, cell) in cells.iter().filter_map(|it| Some((it.result.fingerprint.as_ref()?, it))) {
        sets.entry(key).or_default().push(*cell);
    }
    let mut sets: Vec<_> = sets.into_values().collect();
    // Students who handed in as a group share one file, which is no copy.
    sets.retain(|set| set.iter().any(|cell| cell.result.program != set[0].result.program));
    sets.sort_by_key(|set| (Reverse(set.len()), set[0].row));
    sets
}
