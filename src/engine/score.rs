//! The scorer: which cases are skipped, and what the rest earn.
//!
//! Results may arrive in any order, but count in the order of running, so `-j` changes no score.

use crate::error::Result;
use crate::model::{
    Aggregation, Case, CustomGrader, Group, GroupId, Payout, Problem, ROUNDING, ScoreRule,
    VerdictRule,
};
use crate::results::{CaseResult, FurtherDetails, GroupResult};
use crate::units::Points;
use crate::verdict::Verdict::{self, Ac, Je, Mle, Ole, Re, Skip, Tle, Wa};

const WORST_FIRST: [Verdict; 7] = [Je, Re, Mle, Tle, Ole, Wa, Skip];

/// What a program earned on a problem.
#[derive(Clone)]
pub struct Score {
    pub verdict: Verdict,
    /// A `JE` has no total.
    pub total: Option<Points>,
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
    pub further_details: Option<FurtherDetails>,
    /// The cause of a `JE`, or else the score that a checker gave where it earns no points.
    pub message: Option<String>,
}

/// What a group or a case comes to by its own rules, before that is turned into points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroupOutcome {
    pub verdict: Verdict,
    pub score: f64,
}

/// Runs a problem's own grader, which is the scorer's only effect.
pub trait Grade: Sync {
    fn grade(&self, grader: &CustomGrader, members: &[GroupOutcome]) -> Result<GroupOutcome>;
}

/// Walks the tree of groups as one program's results come in.
pub struct Scorer<'a> {
    problem: &'a Problem,
    engine: &'a dyn Grade,
    /// The indices of the cases that have yet to count, in the order of running.
    pending: &'a [usize],
    fail_fast: bool,
    /// The earliest turn at which a case is known to have failed.
    first_failure: Option<Turn>,
    results: Vec<Option<CaseResult>>,
    groups: Vec<GroupState>,
    /// Why a group has no score: it is outside its range, or its grader failed.
    group_fault: Option<String>,
}

/// When a case counts: by its group's stage, and then by its index.
type Turn = (usize, usize);

#[derive(Default)]
struct GroupState {
    /// The earliest turn at which one of its own cases is known to have failed.
    first_failure: Option<Turn>,
    /// How many of its cases, and of its inner groups' cases, have yet to count.
    remaining: usize,
    is_empty: bool,
    /// The mean weight of its cases, by which each one's score is scaled.
    mean_weight: f64,
    members: Vec<GroupOutcome>,
    /// A member was rejected, and the group's rules skip the rest.
    stopped: bool,
    /// It is complete and not accepted, so the groups that require it are skipped.
    rejected: bool,
    has_fault: bool,
    outcome: Option<GroupOutcome>,
}

impl<'a> Scorer<'a> {
    /// `order` is the problem's [`Problem::run_order`].
    pub fn new(
        problem: &'a Problem,
        engine: &'a dyn Grade,
        order: &'a [usize],
        fail_fast: bool,
    ) -> Self {
        let state = |(size, weight): (usize, f64)| GroupState {
            remaining: size,
            is_empty: size == 0,
            mean_weight: if weight > 0.0 { weight / size as f64 } else { 1.0 },
            ..Default::default()
        };
        Self {
            problem,
            engine,
            pending: order,
            fail_fast,
            first_failure: None,
            results: vec![None; problem.cases.len()],
            groups: problem
                .group_sizes()
                .into_iter()
                .zip(problem.group_weights())
                .map(state)
                .collect(),
            group_fault: None,
        }
    }

    /// The index of the first case whose result is still needed.
    pub fn next_case(&self) -> Option<usize> {
        self.pending.first().copied()
    }

    /// Whether the results so far already show that this case is skipped.
    pub fn skips(&self, case: usize) -> bool {
        let (tree, turn) = (&self.problem.groups, self.turn(case));
        let group = self.problem.cases[case].group;
        // A failure that ran ahead of its turn will halt a group once it counts.
        let has_failed = |id: GroupId| self.groups[id.0].first_failure.is_some_and(|it| it < turn);
        let will_be_rejected = |&id: &GroupId| has_failed(id) && !tree[id].forgives_failure();
        self.why_halted(group).is_some()
            || self.fails_fast_before(turn)
            || (tree[group].stop_reason.is_some() && has_failed(group))
            || tree[group].requires.iter().any(will_be_rejected)
    }

    /// Takes the result of a case. One that ran ahead of its turn may yet be skipped.
    pub fn record(&mut self, case: usize, result: CaseResult) {
        if self.results[case].get_or_insert(result).verdict.is_failure() {
            let (id, turn) = (self.problem.cases[case].group, self.turn(case));
            for first in [&mut self.first_failure, &mut self.groups[id.0].first_failure] {
                *first = Some(first.map_or(turn, |earlier| earlier.min(turn)));
            }
        }
        while let Some(index) = self.next_case() {
            let case = &self.problem.cases[index];
            let halted = self.why_halted(case.group);
            let is_member = halted.is_none();
            if halted.is_some() || self.fails_fast_before(self.turn(index)) {
                let why = halted.unwrap_or_else(|| "stopped at the first failure".into());
                self.results[index] = Some(without_run(case, Skip, why));
            }
            let Some(result) = &self.results[index] else { return };
            let group = &self.problem.groups[case.group];
            let mut outcome = case_outcome(case, group, result);
            if group.aggregation == Aggregation::EqualShares {
                outcome.score *= case.weight() / self.groups[case.group.0].mean_weight;
            } else if group.aggregation == Aggregation::Deductions {
                outcome.score = (outcome.score - group.accept_score) * case.weight();
            }
            self.count(index, outcome, is_member);
            self.pending = &self.pending[1..];
        }
    }

    fn turn(&self, case: usize) -> Turn {
        (self.problem.groups[self.problem.cases[case].group].stage, case)
    }

    fn fails_fast_before(&self, turn: Turn) -> bool {
        self.fail_fast && self.first_failure.is_some_and(|failure| failure < turn)
    }

    /// The rule for skipping. A group halts when one that it requires is rejected, or when it has
    /// stopped at a rejected member. All that it holds halts with it, for the outermost reason.
    fn why_halted(&self, group: GroupId) -> Option<String> {
        let tree = &self.problem.groups;
        let reason = |id: GroupId| match self.rejected_requirement(id) {
            Some(required) => {
                Some(format!("runs only when the group {} passes", tree[required].name))
            }
            None => tree[id].stop_reason.filter(|_| self.groups[id.0].stopped).map(str::to_owned),
        };
        tree.ancestors(group).filter_map(reason).last()
    }

    fn rejected_requirement(&self, group: GroupId) -> Option<GroupId> {
        let mut requires = self.problem.groups[group].requires.iter().copied();
        requires.find(|required| self.groups[required.0].rejected)
    }

    /// Adds a case to its group, unless that has halted, and each completed group to its parent.
    fn count(&mut self, index: usize, case: GroupOutcome, is_member: bool) {
        let (tree, innermost) = (&self.problem.groups, self.problem.cases[index].group);
        // A range says nothing about the score of only some of the cases.
        let is_whole = self.problem.unassessed == 0.0
            && !self.fails_fast_before(self.turn(index))
            && !(self.fail_fast && case.verdict.is_failure());
        if is_member {
            self.add_member(innermost, case);
        }
        for id in tree.ancestors(innermost) {
            let state = &mut self.groups[id.0];
            state.has_fault |= case.verdict == Je;
            state.remaining -= 1;
            if state.remaining > 0 {
                continue;
            }
            let outcome = self.complete(id, is_whole);
            let parent = tree[id].parent.filter(|_| !tree[id].ignored);
            if let Some(parent) = parent.filter(|&parent| self.why_halted(parent).is_none()) {
                self.add_member(parent, outcome);
            }
        }
    }

    fn add_member(&mut self, id: GroupId, member: GroupOutcome) {
        let (group, state) = (&self.problem.groups[id], &mut self.groups[id.0]);
        state.members.push(member);
        state.stopped |= group.stop_reason.is_some() && group.rejects(member.verdict);
    }

    fn complete(&mut self, id: GroupId, checks_range: bool) -> GroupOutcome {
        let tree = &self.problem.groups;
        let members = std::mem::take(&mut self.groups[id.0].members);
        let Group { name, grader, score_range: (min, max), .. } = &tree[id];
        let folder = || format!("{}/{name}", tree.folder);
        let is_sound = !members.is_empty() && members.iter().all(|member| member.verdict != Je);
        let graded = grader.as_ref().filter(|_| is_sound).map(|it| self.engine.grade(it, &members));
        let outcome = graded.unwrap_or_else(|| Ok(combine(&tree[id], &members)));
        let outcome = outcome.unwrap_or_else(|error| {
            self.group_fault.get_or_insert(format!("on {}, {error}", folder()));
            GroupOutcome { verdict: Je, score: 0.0 }
        });
        let slack = ROUNDING * outcome.score.abs().max(1.0);
        let is_void = tree.rejection_voids_score && outcome.verdict != Ac;
        let is_outside = outcome.score > max + slack || (!is_void && outcome.score < min - slack);
        if is_outside && checks_range && !members.is_empty() {
            self.group_fault
                .get_or_insert(format!("the score of {} is outside {min} to {max}", folder()));
        }
        self.groups[id.0].rejected = outcome.verdict != Ac;
        // A group whose cases were all left out passes a rejection on to those that require it.
        for later in id.0 + 1..self.groups.len() {
            if self.groups[later].is_empty && self.rejected_requirement(GroupId(later)).is_some() {
                self.groups[later].rejected = true;
            }
        }
        *self.groups[id.0].outcome.insert(outcome)
    }

    pub fn finish(mut self) -> Score {
        while let Some(index) = self.next_case() {
            let never_run = "this case was never run".to_owned();
            self.record(index, without_run(&self.problem.cases[index], Je, never_run));
        }
        let cases: Vec<_> = std::mem::take(&mut self.results).into_iter().flatten().collect();
        let (tree, fault) = (&self.problem.groups, self.fault(&cases));
        let first_failure = cases.iter().map(|case| case.verdict).find(|it| it.is_failure());
        let root = self.groups[GroupId::ROOT.0].outcome;
        // Only a grader can reject a program that fails no case.
        let overruled =
            root.map(|it| it.verdict).filter(|it| it.is_failure() && first_failure.is_none());
        let verdict = if fault.is_some() { Je } else { first_failure.or(overruled).unwrap_or(Ac) };

        let is_void = tree.rejection_voids_score && root.is_some_and(|root| root.verdict != Ac);
        // Where the root's verdict can void the score, it also says what is accepted.
        let is_accepted = verdict == Ac || tree.rejection_voids_score;
        let earned = |(group, state): (&Group, &GroupState)| match (tree.payout, state.outcome) {
            _ if is_void || group.points == 0.0 => 0.0,
            (Payout::Score, Some(outcome)) => outcome.score * (group.points / group.max_score),
            (Payout::Acceptance { .. }, _) if is_accepted => group.points,
            _ => 0.0,
        };
        let groups = || tree.groups.iter().zip(&self.groups);
        let voids_all = fault.is_some() && tree.fault_voids_all_groups;
        let listed = groups().filter(|(group, state)| group.listed && !state.is_empty);
        let listed = listed.map(|(group, state)| GroupResult {
            name: group.name.clone(),
            score: (!voids_all && !state.has_fault).then(|| Points::round(earned((group, state)))),
            max_score: Points::round(group.points),
            manual: false,
        });
        let own_score = match (tree.payout, root) {
            (Payout::Acceptance { score_label: Some(label) }, Some(root)) if !is_void => {
                Some(format!("{label} is {}.", root.score))
            }
            _ => overruled.map(|_| "No case fails, but the grader rejects the results.".into()),
        };
        Score {
            verdict,
            total: fault.is_none().then(|| Points::round(groups().map(earned).sum())),
            groups: listed.collect(),
            cases,
            further_details: None,
            message: fault.or(own_score),
        }
    }

    /// Why no score can be given, if none can.
    fn fault(&self, cases: &[CaseResult]) -> Option<String> {
        if let Some(case) = cases.iter().find(|case| case.verdict == Je) {
            let cause = case.summary.as_deref().unwrap_or_default();
            return Some(format!("{cause}, on case {}", case.name));
        }
        self.group_fault.clone()
    }
}

/// The outcome of each group that has cases, by its id, given a result for every case.
pub fn group_outcomes(
    engine: &dyn Grade,
    problem: &Problem,
    cases: &[CaseResult],
) -> Vec<Option<GroupOutcome>> {
    let order = problem.run_order();
    let mut scorer = Scorer::new(problem, engine, &order, false);
    cases.iter().enumerate().for_each(|(index, case)| scorer.record(index, case.clone()));
    scorer.groups.iter().map(|state| state.outcome).collect()
}

/// What a program earns, given a result for every case. A `JE` leaves no total.
pub fn total(
    engine: &dyn Grade,
    problem: &Problem,
    cases: impl Iterator<Item = CaseResult>,
) -> Option<Points> {
    let order = problem.run_order();
    let mut scorer = Scorer::new(problem, engine, &order, false);
    cases.enumerate().for_each(|(index, case)| scorer.record(index, case));
    scorer.finish().total
}

/// The result of a case that was not run, with the reason as its `summary`.
pub fn without_run(case: &Case, verdict: Verdict, summary: String) -> CaseResult {
    CaseResult { summary: Some(summary), ..CaseResult::bare(&case.name, verdict, case.hidden) }
}

fn case_outcome(case: &Case, group: &Group, result: &CaseResult) -> GroupOutcome {
    let by_credit = result.credit.map(|credit| credit * group.accept_score);
    let score = match result.verdict {
        Skip => 0.0,
        Ac if case.test.expect.score_rule == ScoreRule::Ignored => group.accept_score,
        Ac => result.score.or(by_credit).unwrap_or(group.accept_score),
        _ => by_credit.unwrap_or(group.reject_score),
    };
    GroupOutcome { verdict: result.verdict, score }
}

fn combine(group: &Group, members: &[GroupOutcome]) -> GroupOutcome {
    let verdicts = || members.iter().map(|member| member.verdict);
    let has = |verdict: &Verdict| verdicts().any(|own| own == *verdict);
    let verdict = match group.verdict_rule {
        _ if members.is_empty() => Skip,
        _ if group.accepts_any && has(&Ac) => Ac,
        VerdictRule::AlwaysAccept => Ac,
        VerdictRule::Worst => WORST_FIRST.into_iter().find(has).unwrap_or(Ac),
        VerdictRule::FirstFailure | VerdictRule::FirstRejection => {
            verdicts().find(|&verdict| group.rejects(verdict)).unwrap_or(Ac)
        }
    };
    let scores: Vec<_> = members.iter().map(|member| member.score).collect();
    GroupOutcome { verdict, score: group.aggregate(&scores, verdict == Ac) }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::load::Course;
    use crate::model::{GroupTree, Test};

    /// A group's points, whether it is all or nothing, and a bit for each group that it requires.
    type Rules = (f64, bool, u8);
    /// A case's group, its verdict, and the share that a checker gave.
    type Run = (usize, Verdict, Option<f64>);

    struct NoGrader;

    impl Grade for NoGrader {
        fn grade(&self, _: &CustomGrader, _: &[GroupOutcome]) -> Result<GroupOutcome> {
            unreachable!("no group here has a grader")
        }
    }

    fn problem(rules: &[Rules], runs: &[Run]) -> Problem {
        let mut groups = GroupTree::flat([]);
        for (index, &(points, all, requires)) in rules.iter().enumerate() {
            let requires = (0..index).filter(|earlier| requires >> earlier & 1 == 1);
            let requires: Vec<_> = requires.map(|earlier| GroupId(earlier + 1)).collect();
            groups.groups.push(Group {
                points,
                listed: true,
                aggregation: if all { Aggregation::AllOrNothing } else { Aggregation::EqualShares },
                stop_reason: all.then_some("all or nothing"),
                stage: requires.iter().map(|&id| groups[id].stage + 1).max().unwrap_or(0),
                requires,
                ..Group::new(&index.to_string())
            });
        }
        let case = |(index, run): (usize, &Run)| Case {
            name: index.to_string(),
            group: GroupId(run.0 % rules.len() + 1),
            hidden: false,
            hint: None,
            test: Test::default(),
        };
        let cases = runs.iter().enumerate().map(case).collect();
        Problem { groups, cases, ..Problem::clone(&ANY_PROBLEM) }
    }

    static ANY_PROBLEM: std::sync::LazyLock<Problem> = std::sync::LazyLock::new(|| {
        let course = Course::find(Some(env!("CARGO_MANIFEST_DIR").as_ref())).unwrap();
        course.load(&["maze".into()]).unwrap().remove(0)
    });

    /// Scores `runs` as they arrive in this order, without running a case that is sure to be skipped.
    fn score(problem: &Problem, runs: &[Run], arrival: &[usize], fail_fast: bool) -> Score {
        let order = problem.run_order();
        let mut scorer = Scorer::new(problem, &NoGrader, &order, fail_fast);
        for &index in arrival {
            let (_, verdict, credit) = runs[index];
            if !scorer.skips(index) {
                scorer.record(index, CaseResult { credit, ..CaseResult::bare("", verdict, false) });
            }
        }
        scorer.finish()
    }

    fn total(problem: &Problem, runs: &[Run], fail_fast: bool) -> Points {
        score(problem, runs, &Vec::from_iter(0..runs.len()), fail_fast).total.unwrap()
    }

    fn run() -> impl Strategy<Value = Run> {
        let verdicts = vec![Ac, Ac, Ac, Wa, Tle];
        (0..60_usize, prop::sample::select(verdicts), prop::option::weighted(0.2, 0.0..=1.0))
    }

    #[test]
    fn a_failure_spares_later_cases_without_waiting_for_a_slow_earlier_one() {
        let runs = [0, 1, 1, 2].map(|group| (group, Verdict::Wa, None));
        let problem = problem(&[(1.0, false, 0), (1.0, true, 0), (1.0, false, 0b10)], &runs);
        let order = problem.run_order();
        let mut scorer = Scorer::new(&problem, &NoGrader, &order, false);
        scorer.record(1, CaseResult::bare("", Verdict::Wa, false));
        assert_eq!([0, 2, 3].map(|case| scorer.skips(case)), [false, true, true]);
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
            for index in (0..runs.len()).rev() {
                let now = total(&problem, &runs, fail_fast);
                prop_assert!(before <= now && now <= problem.max_score(), "{before} to {now}");
                (before, runs[index].1, runs[index].2) = (now, Verdict::Ac, None);
            }
            prop_assert_eq!(total(&problem, &runs, fail_fast), problem.max_score());
        }

        #[test]
        fn the_order_in_which_results_arrive_changes_nothing(
            rules in vec((0.0..100.0, any::<bool>(), any::<u8>()), 1..6),
            runs in vec(run(), 20),
            arrival in Just(Vec::from_iter(0..20)).prop_shuffle(),
            fail_fast: bool,
        ) {
            let problem = problem(&rules, &runs);
            let in_turn = score(&problem, &runs, &problem.run_order(), fail_fast);
            let shuffled = score(&problem, &runs, &arrival, fail_fast);
            prop_assert_eq!(in_turn.cases, shuffled.cases);
            prop_assert_eq!((in_turn.total, in_turn.groups), (shuffled.total, shuffled.groups));
        }
    }
}
