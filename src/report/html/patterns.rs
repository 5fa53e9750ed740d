//! Students who belong together on one problem: they fail alike, or their programs are the same.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};

use super::index::Entry;
use crate::report::wording;
use crate::results::{CaseResult, ProgramResult};
use crate::verdict::Verdict;

/// How many characters of a line are quoted.
const QUOTED: usize = 40;

pub struct Group<'a> {
    /// What follows "31 students".
    pub predicate: String,
    pub members: Vec<Entry<'a>>,
}

/// By the first case that they fail, and how.
pub fn failing_alike<'a>(entries: &[Entry<'a>]) -> Vec<Group<'a>> {
    let group = |(predicate, members)| Group { predicate, members };
    let by_line = answers_by_line(entries);
    sets(entries, |result| failure(result, by_line)).into_iter().map(group).collect()
}

pub fn identical<'a>(entries: &[Entry<'a>]) -> Vec<Group<'a>> {
    let group = |(_, members)| Group { predicate: "handed in the same program".into(), members };
    let mut sets = sets(entries, |result| result.fingerprint.clone());
    // The members of a group share one file.
    sets.retain(|(_, all)| all.iter().any(|it| it.result.program != all[0].result.program));
    sets.into_iter().map(group).collect()
}

/// Those of two or more, the largest first.
fn sets<'a>(
    entries: &[Entry<'a>],
    key: impl Fn(&ProgramResult) -> Option<String>,
) -> Vec<(String, Vec<Entry<'a>>)> {
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    for (key, entry) in entries.iter().filter_map(|entry| Some((key(entry.result)?, entry))) {
        sets.entry(key).or_default().push(*entry);
    }
    let mut sets: Vec<_> = sets.into_iter().filter(|(_, members)| members.len() > 1).collect();
    sets.sort_by_key(|(_, members)| (Reverse(members.len()), members[0].row));
    sets
}

/// Whether the problem evidently wants a line of output for each line of input: so it is in several
/// cases of which both ends are in view, and no case says otherwise.
fn answers_by_line(entries: &[Entry]) -> bool {
    let mut witnesses = BTreeSet::new();
    for case in entries.iter().flat_map(|entry| &entry.result.cases) {
        let Some(detail) = case.detail.as_ref().filter(|detail| !detail.input.cut) else {
            continue;
        };
        let Some(diff) = &detail.diff else { continue };
        let expected = diff.rows.iter().filter_map(|row| row.expected.as_ref());
        let Some(last) = expected.map(|line| line.number).max() else { continue };
        match last.cmp(&(detail.input.lines.len() as u64)) {
            Ordering::Less if diff.more => {}
            Ordering::Equal => witnesses.extend((!diff.more).then_some(&case.name)),
            _ => return false,
        }
    }
    witnesses.len() > 1
}

fn failure(result: &ProgramResult, by_line: bool) -> Option<String> {
    match result.verdict {
        Verdict::Ce => return Some("handed in a program that does not build".into()),
        Verdict::Je => return None,
        _ => {}
    }
    let case = result.cases.iter().find(|case| case.verdict.is_failure())?;
    let name = &case.name;
    Some(match case.verdict {
        // Their summaries hold measurements, which no two runs share.
        Verdict::Tle => format!("go over the time limit on {name}"),
        Verdict::Mle => format!("go over the memory limit on {name}"),
        Verdict::Ole => format!("go over the output limit on {name}"),
        _ => misprint(case, by_line)
            .unwrap_or_else(|| format!("fail {name}. {}", wording::reason(case))),
    })
}

/// ``print `2` for `a1 b2`, where `4` is expected (basic/1, line 3)``.
fn misprint(case: &CaseResult, by_line: bool) -> Option<String> {
    let detail = case.detail.as_ref().filter(|_| case.verdict == Verdict::Wa)?;
    let row = detail.diff.as_ref()?.rows.iter().find(|row| row.changed)?;
    let (printed, expected) = (row.output.as_ref()?, row.expected.as_ref()?);
    let input = match &detail.input.lines[..] {
        [only] if !detail.input.cut => Some(only),
        lines if by_line => lines.get(expected.number.saturating_sub(1) as usize),
        _ => None,
    };
    let input = input.filter(|input| (1..=QUOTED).contains(&input.len()));
    let cause = input.map(|input| format!(" for `{input}`")).unwrap_or_default();
    let place = format!("{}, line {}", case.name, expected.number);
    let [printed, expected] = [printed, expected].map(|line| line.fit(QUOTED).text());
    (!printed.is_empty() && !expected.is_empty())
        .then(|| format!("print `{printed}`{cause}, where `{expected}` is expected ({place})"))
}
