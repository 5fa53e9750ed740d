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

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::problem::{Case, Check, Group, Io, Limits};

    /// A group's points, whether it is all or nothing, and a bit for each group that it requires.
    type Rules = (f64, bool, u8);
    /// A case's group, its verdict, and the share that a checker gave.
    type Run = (usize, Verdict, Option<f64>);

    fn problem(rules: &[Rules], runs: &[Run]) -> Problem {
        let group = |(at, &(points, all, requires)): (usize, &Rules)| Group {
            name: at.to_string(),
            points,
            scoring: if all { Scoring::All } else { Scoring::Each },
            requires: (0..at).filter(|earlier| requires >> earlier & 1 == 1).collect(),
            listed: true,
        };
        let case = |(at, run): (usize, &Run)| Case {
            name: at.to_string(),
            input: Default::default(),
            expected: None,
            args: Vec::new(),
            group: run.0 % rules.len(),
            hidden: false,
            extras: None,
        };
        Problem {
            id: "p".into(),
            name: "p".into(),
            dir: Default::default(),
            statement: None,
            languages: None,
            limits: Limits::default(),
            check: Check::Compare(Default::default()),
            io: Io::default(),
            groups: rules.iter().enumerate().map(group).collect(),
            cases: runs.iter().enumerate().map(case).collect(),
            unassessed: 0.0,
            solutions: Vec::new(),
            validators: Vec::new(),
            generator: None,
            package: None,
        }
    }

    fn total(problem: &Problem, runs: &[Run], fail_fast: bool) -> Points {
        let result = |&(_, verdict, credit): &Run| {
            Some(CaseResult { credit, ..CaseResult::bare("", verdict, false) })
        };
        score(problem, runs.iter().map(result).collect(), fail_fast).total.unwrap()
    }

    fn run() -> impl Strategy<Value = Run> {
        let verdicts = vec![Verdict::Ac, Verdict::Ac, Verdict::Ac, Verdict::Wa, Verdict::Tle];
        (0..60_usize, prop::sample::select(verdicts), prop::option::weighted(0.2, 0.0..=1.0))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_score_stays_in_range_and_never_falls_when_a_case_turns_ac(
            rules in vec((0.0..100.0, any::<bool>(), any::<u8>()), 1..6),
            mut runs in vec(run(), 1..20),
            fail_fast: bool,
        ) {
            // The loader allows no group without a case.
            runs.extend((0..rules.len()).map(|group| (group, Verdict::Ac, None)));
            let problem = problem(&rules, &runs);
            let mut before = Points::ZERO;
            for at in (0..runs.len()).rev() {
                let now = total(&problem, &runs, fail_fast);
                prop_assert!(before <= now && now <= problem.max_score(), "{before} to {now}");
                (before, runs[at].1, runs[at].2) = (now, Verdict::Ac, None);
            }
            prop_assert_eq!(total(&problem, &runs, fail_fast), problem.max_score());
        }
    }
}
