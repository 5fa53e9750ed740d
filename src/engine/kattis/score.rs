//! Skipping and scoring by a package's nested groups. Nothing here depends on timing.

use crate::engine::score::{STOPPED, Score};
use crate::problem::Problem;
use crate::problem::kattis::{Node, ScoreFiles, Tree, Verdicts};
use crate::results::{CaseResult, GroupResult};
use crate::units::Points;
use crate::verdict::Verdict::{self, Ac, Je, Mle, Ole, Re, Skip, Tle, Wa};

const WORST_FIRST: [Verdict; 7] = [Je, Re, Mle, Tle, Ole, Wa, Skip];

/// What a group or a case comes to in the format's own terms, where a part of the points can be
/// an `AC`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outcome {
    pub verdict: Verdict,
    pub score: f64,
}

/// Whether a case in `group` is sure to be skipped, given the groups with an earlier failure. It
/// may say no too often, since [`score`] has the last word.
pub fn skips(tree: &Tree, group: usize, mut failed: impl Iterator<Item = usize>) -> bool {
    let around: Vec<_> = tree.upwards(group).collect();
    let is_required = |at| around.iter().any(|&own| tree.nodes[own].requires.contains(&at));
    let absorbs =
        |node: &Node| node.ignored || node.accepts_any || node.verdicts == Verdicts::AlwaysAccept;
    failed.any(|start| {
        // Only the innermost group that holds both cases can stop between them.
        let mut upwards = tree.upwards(start);
        let decider = upwards.find(|at| around.contains(at) || absorbs(&tree.nodes[*at]));
        decider.is_some_and(|at| around.contains(&at) && tree.nodes[at].breaks)
            || tree.upwards(start).any(is_required)
    })
}

/// Scores what was run. A case that the rules skip is `SKIP` even if it ran.
pub fn score(
    problem: &Problem,
    tree: &Tree,
    ran: Vec<Option<CaseResult>>,
    fail_fast: bool,
) -> Score {
    let mut walk = Walk::new(problem, tree, ran, fail_fast);
    let root = walk.group(0, None);
    let verdicts = || walk.cases.iter().map(|case| case.verdict);
    let fault = verdicts().find(|&verdict| verdict == Je);
    let verdict = fault.or_else(|| verdicts().find(|it| it.is_failure())).unwrap_or(Ac);
    let void = tree.legacy && root.verdict != Ac;
    let earned = |at: usize| match problem.groups[at].points {
        _ if void => 0.0,
        // Its cases were not all selected.
        0.0 => 0.0,
        points if !tree.counts_scores => {
            points * f64::from(verdict == Ac || (tree.legacy && !void))
        }
        _ => walk.outcomes[at].map_or(0.0, |outcome| outcome.score),
    };
    let groups = problem.groups.iter().enumerate();
    let listed = groups.filter(|(at, group)| group.listed && walk.outcomes[*at].is_some());
    let points = |points| fault.is_none().then(|| Points::round(points));
    let has_own_score = tree.scored && !tree.counts_scores && fault.is_none() && !void;
    Score {
        verdict,
        total: points((0..problem.groups.len()).map(earned).sum()),
        groups: listed
            .map(|(at, group)| GroupResult {
                name: group.name.clone(),
                score: points(earned(at)),
                max_score: Points::round(group.points),
            })
            .collect(),
        note: has_own_score.then(|| format!("The package's own score is {}.", root.score)),
        cases: walk.cases,
    }
}

/// The outcome of each group that has cases, from the results of all of `problem`'s.
pub fn outcomes(problem: &Problem, tree: &Tree, cases: &[CaseResult]) -> Vec<Option<Outcome>> {
    let mut walk = Walk::new(problem, tree, cases.iter().cloned().map(Some).collect(), false);
    walk.group(0, None);
    walk.outcomes
}

/// Goes through the cases in their order, in which each group's stand together.
struct Walk<'a> {
    problem: &'a Problem,
    tree: &'a Tree,
    ran: Vec<Option<CaseResult>>,
    fail_fast: bool,
    stopped: bool,
    cases: Vec<CaseResult>,
    outcomes: Vec<Option<Outcome>>,
}

impl<'a> Walk<'a> {
    fn new(
        problem: &'a Problem,
        tree: &'a Tree,
        mut ran: Vec<Option<CaseResult>>,
        fail_fast: bool,
    ) -> Self {
        ran.resize(problem.cases.len(), None);
        let outcomes = vec![None; tree.nodes.len()];
        Self { problem, tree, ran, fail_fast, stopped: false, cases: Vec::new(), outcomes }
    }

    fn group(&mut self, at: usize, mut skipped: Option<String>) -> Outcome {
        let (tree, first) = (self.tree, self.cases.len());
        let node = &tree.nodes[at];
        let failed = |&&it: &&usize| self.outcomes[it].is_some_and(|own| own.verdict != Ac);
        if let Some(&required) = node.requires.iter().find(failed) {
            skipped.get_or_insert(format!(
                "runs only when the group {} passes",
                tree.nodes[required].name
            ));
        }
        let mut members = Vec::new();
        while let Some(case) = self.problem.cases.get(self.cases.len()) {
            let inner = tree.upwards(case.group).find(|&it| tree.nodes[it].parent == Some(at));
            let outcome = match inner {
                Some(inner) => self.group(inner, skipped.clone()),
                None if case.group == at => self.case(node, skipped.clone()),
                None => break,
            };
            if skipped.is_none() && inner.is_none_or(|inner| !tree.nodes[inner].ignored) {
                members.push(outcome);
                if node.breaks && outcome.verdict != Ac {
                    skipped = Some("the package stops after an earlier failure".to_owned());
                }
            }
        }
        let outcome = combine(node, &members);
        let (least, most) = node.range;
        let slack = 1e-9 * outcome.score.abs().max(1.0);
        let counts = outcome.verdict == Ac || !tree.legacy;
        let is_outside = outcome.score > most + slack || (counts && outcome.score < least - slack);
        let is_whole = self.problem.unassessed == 0.0 && !self.stopped;
        if is_outside
            && is_whole
            && !members.is_empty()
            && let Some(case) = self.cases.get_mut(first)
        {
            let cause = format!("the score of data/{} is outside {least} to {most}", node.name);
            (case.verdict, case.summary) = (Je, Some(cause));
        }
        *self.outcomes[at].insert(outcome)
    }

    fn case(&mut self, node: &Node, skipped: Option<String>) -> Outcome {
        let at = self.cases.len();
        let case = &self.problem.cases[at];
        let bare = |verdict, summary| CaseResult {
            summary: Some(summary),
            ..CaseResult::bare(&case.name, verdict, case.hidden)
        };
        let mut result = match skipped.or_else(|| self.stopped.then(|| STOPPED.to_owned())) {
            Some(why) => bare(Skip, why),
            None => {
                self.ran[at].take().unwrap_or_else(|| bare(Je, "this case was never run".into()))
            }
        };
        let score = match result.verdict {
            Ac => earnings(node, &result).unwrap_or_else(|fault| {
                (result.verdict, result.summary) = (Je, Some(format!("the validator {fault}")));
                0.0
            }),
            Skip => 0.0,
            _ => node.reject,
        };
        let verdict = result.verdict;
        self.stopped |= self.fail_fast && verdict.is_failure();
        self.cases.push(result);
        Outcome { verdict, score }
    }
}

/// What an accepted case earns, or what the validator did wrong.
fn earnings(node: &Node, result: &CaseResult) -> Result<f64, &'static str> {
    use ScoreFiles::{Bounded, Forbidden, Free, Ignored, Required};
    match (node.score_files, result.score, result.credit) {
        (Ignored, ..) | (Forbidden | Bounded | Free, None, None) => Ok(node.accept),
        (Forbidden, ..) => Err("gave a score, which this case's group does not take"),
        (_, Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt"),
        (Required, None, _) => Err("wrote no score.txt, which a group without a max_score needs"),
        (Bounded, Some(score), _) if score > node.accept * (1.0 + 1e-9) => {
            Err("gave a score above the case's maximum")
        }
        (_, Some(score), _) => Ok(score),
        (_, None, Some(share)) => Ok(node.accept * share),
    }
}

fn combine(node: &Node, members: &[Outcome]) -> Outcome {
    let has = |verdict: &Verdict| members.iter().any(|member| member.verdict == *verdict);
    let first = members.iter().map(|member| member.verdict).find(|&verdict| verdict != Ac);
    let verdict = match node.verdicts {
        _ if members.is_empty() => Skip,
        _ if node.accepts_any && has(&Ac) => Ac,
        Verdicts::AlwaysAccept => Ac,
        Verdicts::First => first.unwrap_or(Ac),
        Verdicts::Worst => WORST_FIRST.into_iter().find(has).unwrap_or(Ac),
    };
    let scores: Vec<_> = members.iter().map(|member| member.score).collect();
    Outcome { verdict, score: node.scores.of(&scores, verdict == Ac, node.most) }
}
