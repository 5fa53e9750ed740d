//! Which cases are skipped, and what the rest earn. Nothing here depends on timing.

use super::kattis;
use crate::problem::{Problem, Scoring};
use crate::results::{CaseResult, GroupResult};
use crate::units::Points;
use crate::verdict::Verdict;

pub const STOPPED: &str = "stopped at the first failure";

/// The places of a problem's cases in the order of running: a group after those that it requires.
pub fn run_order(problem: &Problem) -> Vec<usize> {
    let mut depths: Vec<usize> = Vec::new();
    for group in &problem.groups {
        depths.push(group.requires.iter().map(|&required| depths[required] + 1).max().unwrap_or(0));
    }
    let mut order: Vec<_> = (0..problem.cases.len()).collect();
    order.sort_by_key(|&at| depths[problem.cases[at].group]);
    order
}

/// The failures seen so far, and which cases they make pointless. Steps are places in `run_order`.
pub struct Failures<'a> {
    problem: &'a Problem,
    fail_fast: bool,
    first: Option<usize>,
    first_in_group: Vec<Option<usize>>,
}

impl<'a> Failures<'a> {
    pub fn new(problem: &'a Problem, fail_fast: bool) -> Self {
        Self { problem, fail_fast, first: None, first_in_group: vec![None; problem.groups.len()] }
    }

    pub fn add(&mut self, step: usize, group: usize) {
        for first in [&mut self.first, &mut self.first_in_group[group]] {
            *first = Some(first.map_or(step, |earlier| earlier.min(step)));
        }
    }

    /// Why the case at `step` is skipped, if it is.
    pub fn skips(&self, step: usize, group: usize) -> Option<String> {
        let groups = &self.problem.groups;
        let earlier = |first: Option<usize>| first.is_some_and(|first| first < step);
        if let Some(package) = &self.problem.package {
            let failed = (0..groups.len()).filter(|&at| earlier(self.first_in_group[at]));
            let skips = kattis::skips(&package.tree, group, failed);
            (skips || (self.fail_fast && earlier(self.first))).then(|| STOPPED.to_owned())
        } else if let Some(&failed) =
            groups[group].requires.iter().find(|&&required| self.has_failed(required))
        {
            Some(format!("runs only when the group {} passes", groups[failed].name))
        } else if groups[group].scoring == Scoring::All && earlier(self.first_in_group[group]) {
            Some("an earlier case of this all-or-nothing group failed".to_owned())
        } else {
            (self.fail_fast && earlier(self.first)).then(|| STOPPED.to_owned())
        }
    }

    /// Whether a group has a failure, or requires one that has.
    fn has_failed(&self, group: usize) -> bool {
        let mut failed = Vec::with_capacity(group + 1);
        for (group, first) in self.problem.groups.iter().zip(&self.first_in_group).take(group + 1) {
            failed.push(first.is_some() || group.requires.iter().any(|&required| failed[required]));
        }
        failed[group]
    }
}

pub struct Score {
    pub verdict: Verdict,
    pub total: Option<Points>,
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
    /// What the numbers leave unsaid.
    pub note: Option<String>,
}

/// Scores what was run. A case that the rules skip is `SKIP` even if it ran.
pub fn score(problem: &Problem, mut ran: Vec<Option<CaseResult>>, fail_fast: bool) -> Score {
    if let Some(package) = &problem.package {
        return kattis::score(problem, &package.tree, ran, fail_fast);
    }
    let mut failures = Failures::new(problem, fail_fast);
    for (step, at) in run_order(problem).into_iter().enumerate() {
        let case = &problem.cases[at];
        let bare = |verdict, summary| CaseResult {
            summary: Some(summary),
            ..CaseResult::bare(&case.name, verdict, case.hidden)
        };
        let result = match failures.skips(step, case.group) {
            Some(why) => ran[at].insert(bare(Verdict::Skip, why)),
            None => {
                ran[at].get_or_insert_with(|| bare(Verdict::Je, "this case was never run".into()))
            }
        };
        if result.verdict.is_failure() {
            failures.add(step, case.group);
        }
    }
    let cases: Vec<_> = ran.into_iter().flatten().collect();
    let mut by_group = vec![Vec::new(); problem.groups.len()];
    problem.cases.iter().zip(&cases).for_each(|(case, result)| by_group[case.group].push(result));
    let earned: Vec<_> = problem
        .groups
        .iter()
        .zip(&by_group)
        .map(|(group, results)| Some(group.points * share(group.scoring, results)?))
        .collect();

    let verdicts = || cases.iter().map(|case| case.verdict);
    let worst = verdicts().find(|&verdict| verdict == Verdict::Je);
    let groups = problem.groups.iter().zip(&earned).zip(&by_group);
    let groups = groups.filter(|((group, _), results)| group.listed && !results.is_empty());
    Score {
        verdict: worst
            .or_else(|| verdicts().find(|verdict| verdict.is_failure()))
            .unwrap_or(Verdict::Ac),
        total: earned.iter().copied().sum::<Option<f64>>().map(Points::round),
        groups: groups
            .map(|((group, earned), _)| GroupResult {
                name: group.name.clone(),
                score: earned.map(Points::round),
                max_score: Points::round(group.points),
            })
            .collect(),
        cases,
        note: None,
    }
}

/// The share of its points that a group earns; none can be given where a case is `JE`.
fn share(scoring: Scoring, results: &[&CaseResult]) -> Option<f64> {
    if results.iter().any(|result| result.verdict == Verdict::Je) {
        return None;
    }
    let passed = |result: &CaseResult| f64::from(result.verdict == Verdict::Ac);
    let mut credits =
        results.iter().map(|result| result.credit.unwrap_or(passed(result)).clamp(0.0, 1.0));
    Some(match scoring {
        Scoring::Each => credits.sum::<f64>() / results.len().max(1) as f64,
        Scoring::All => f64::from(credits.all(|credit| credit == 1.0)),
    })
}
