//! Students who belong together on one problem: they fail alike, or their programs are the same.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};

use super::grid::GridCell;
use crate::report::wording;
use crate::results::{CaseResult, ProgramResult};
use crate::verdict::Verdict;

const MAX_QUOTED_CHARS: usize = 40;
/// Up to this many names are shown without a click.
pub const MAX_OPEN_MEMBERS: usize = 12;

/// Two or more students who have something in common on one problem.
pub struct Cluster<'a> {
    /// What they have in common, worded to follow "31 students".
    pub predicate: String,
    pub members: Vec<GridCell<'a>>,
}

/// Clusters students by the first case that they fail, and how.
pub fn failing_alike<'a>(cells: &[GridCell<'a>]) -> Vec<Cluster<'a>> {
    let line_for_line = is_line_for_line(cells);
    cluster_by(cells, |result| describe_failure(result, line_for_line))
}

pub fn identical<'a>(cells: &[GridCell<'a>]) -> Vec<Cluster<'a>> {
    let mut clusters = cluster_by(cells, |result| result.fingerprint.clone());
    // Students who handed in as a group share one file, which is no copy.
    clusters.retain(|Cluster { members, .. }| {
        members.iter().any(|cell| cell.result.program != members[0].result.program)
    });
    clusters.iter_mut().for_each(|it| it.predicate = "handed in the same program".into());
    clusters
}

/// Clusters the cells that share a key, which becomes the predicate. The largest come first.
fn cluster_by<'a>(
    cells: &[GridCell<'a>],
    key: impl Fn(&ProgramResult) -> Option<String>,
) -> Vec<Cluster<'a>> {
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    for (key, cell) in cells.iter().filter_map(|cell| Some((key(cell.result)?, cell))) {
        sets.entry(key).or_default().push(*cell);
    }
    let mut sets: Vec<_> = sets.into_iter().filter(|(_, members)| members.len() > 1).collect();
    sets.sort_by_key(|(_, members)| (Reverse(members.len()), members[0].row));
    sets.into_iter().map(|(predicate, members)| Cluster { predicate, members }).collect()
}

/// Whether the problem evidently wants a line of output for each line of input. Two or more cases
/// whose input and expected output are in full view must agree, and none may disagree.
fn is_line_for_line(cells: &[GridCell]) -> bool {
    let mut agreeing_cases = BTreeSet::new();
    for case in cells.iter().flat_map(|cell| &cell.result.cases) {
        let Some(detail) = &case.detail else { continue };
        let Some(diff) = detail.diff.as_ref().filter(|_| !detail.input.cut) else { continue };
        let expected = diff.rows.iter().filter_map(|row| row.expected.as_ref());
        let Some(last) = expected.map(|line| line.number).max() else { continue };
        match last.cmp(&(detail.input.lines.len() as u64)) {
            Ordering::Less if diff.more => {}
            Ordering::Equal => agreeing_cases.extend((!diff.more).then_some(&case.name)),
            _ => return false,
        }
    }
    agreeing_cases.len() > 1
}

fn describe_failure(result: &ProgramResult, line_for_line: bool) -> Option<String> {
    match result.verdict {
        _ if result.is_unbuilt() => return Some("handed in a program that does not build".into()),
        Verdict::Je => return None,
        _ => {}
    }
    let case = result.failures().next()?;
    let name = &case.name;
    Some(match case.verdict {
        // Their summaries hold measurements, which no two runs share.
        Verdict::Tle => format!("go over the time limit on {name}"),
        Verdict::Mle => format!("go over the memory limit on {name}"),
        Verdict::Ole => format!("go over the output limit on {name}"),
        _ => describe_wrong_output(case, line_for_line)
            .unwrap_or_else(|| format!("fail {name}. {}", wording::reason(case))),
    })
}

/// Gives a phrase such as ``print `2` for `a1 b2`, where `4` is expected (basic/1, line 3)``.
fn describe_wrong_output(case: &CaseResult, line_for_line: bool) -> Option<String> {
    let detail = case.detail.as_ref().filter(|_| case.verdict == Verdict::Wa)?;
    let row = detail.diff.as_ref()?.rows.iter().find(|row| row.changed)?;
    let (printed, expected) = (row.output.as_ref()?, row.expected.as_ref()?);
    let input = match &detail.input.lines[..] {
        [only] if !detail.input.cut => Some(only),
        lines if line_for_line => lines.get(expected.number.saturating_sub(1) as usize),
        _ => None,
    };
    let input = input.filter(|input| (1..=MAX_QUOTED_CHARS).contains(&input.len()));
    let cause = input.map(|input| format!(" for `{input}`")).unwrap_or_default();
    let location = format!("{}, line {}", case.name, expected.number);
    let [printed, expected] = [printed, expected].map(|line| line.fit(MAX_QUOTED_CHARS).text());
    (!printed.is_empty() && !expected.is_empty())
        .then(|| format!("print `{printed}`{cause}, where `{expected}` is expected ({location})"))
}
