//! Holds a Kattis package's example submissions to what their folders and submissions.yaml demand.

use super::{Kind, Verifier};
use crate::engine::{Outcome, outcomes};
use crate::error::Error;
use crate::problem::kattis::{CaseDemand, Demand, Example, Tree};
use crate::problem::{Check, Problem};
use crate::results::ProgramResult;
use crate::verdict::Verdict;

struct Run<'a> {
    problem: &'a Problem,
    tree: &'a Tree,
    result: &'a ProgramResult,
    groups: Vec<Option<Outcome>>,
}

impl Verifier<'_> {
    /// Whether it meets every demand, if there is any.
    pub(super) fn hold_to_package(
        &mut self,
        example: &Example,
        tree: &Tree,
        result: &ProgramResult,
    ) -> Option<bool> {
        let (name, problem) = (&example.name, self.problem);
        if example.demands.is_empty() {
            let error =
                Error::new(format!("nothing is demanded of {name}, which gets {}", result.verdict));
            self.warn(
                Kind::Solution,
                error.hint("move it to a folder such as accepted/ or wrong_answer/"),
            );
            return None;
        }
        let run = Run { problem, tree, result, groups: outcomes(problem, tree, &result.cases) };
        let Some(breach) = example.demands.iter().find_map(|demand| run.breach(demand)) else {
            if example.is_accepted() {
                self.check_full_score(name, result);
            }
            return Some(true);
        };
        let failure = result.cases.iter().find(|case| case.verdict.is_failure());
        let cause =
            failure.and_then(|case| Some(format!("{}: {}", case.name, case.summary.as_ref()?)));
        let error = Error::new(format!("{name} {breach}"));
        self.fail(
            Kind::Solution,
            cause.or(result.message.clone()).into_iter().fold(error, Error::cause),
        );
        Some(false)
    }
}

impl Run<'_> {
    /// How the run falls short of `demand`, as a predicate.
    fn breach(&self, demand: &Demand) -> Option<String> {
        let whole = match self.groups[0].filter(|_| !self.result.cases.is_empty()) {
            Some(whole) => whole,
            None => Outcome { verdict: self.result.verdict, score: 0.0 },
        };
        let Outcome { verdict, score } = whole;
        let range = self.tree.nodes[0].range;
        let best = if self.tree.minimises { range.0 } else { self.tree.nodes[0].most };
        match demand {
            Demand::Overall(allowed) => (!is_among(verdict, allowed))
                .then(|| format!("must get {}, but gets {verdict}", either(allowed))),
            _ if verdict == Verdict::Ce => Some("does not compile".into()),
            Demand::Partial if verdict != Verdict::Ac && (self.tree.legacy || score == 0.0) => {
                Some(format!("must earn a part of the score, but gets {verdict}"))
            }
            Demand::Partial => {
                is_near(score, best).then(|| "earns the full score, not a part".into())
            }
            Demand::Cases(demand) => self.case_breach(demand).or_else(|| self.score_breach(demand)),
        }
    }

    fn case_breach(&self, demand: &CaseDemand) -> Option<String> {
        let covers = demand.covers();
        let cases: Vec<_> = self.result.cases.iter().filter(|case| covers(&case.name)).collect();
        let place = demand.pattern.as_deref().unwrap_or("the problem");
        if cases.is_empty() {
            return Some(format!(
                "has a rule for `{place}` in submissions.yaml, which names no case"
            ));
        }
        // These rules know four verdicts, and a program that is stopped for its output has crashed.
        let among = |verdict, set: &[Verdict]| {
            is_among(if verdict == Verdict::Ole { Verdict::Re } else { verdict }, set)
        };
        let mut ran = cases.iter().filter(|case| case.verdict != Verdict::Skip);
        if let Some(permitted) = &demand.permitted
            && let Some(case) = ran.find(|case| !among(case.verdict, permitted))
        {
            let (verdict, name) = (case.verdict, &case.name);
            return Some(format!(
                "may only get {}, but gets {verdict} on {name}",
                either(permitted)
            ));
        }
        if let Some(required) = &demand.required
            && !cases.iter().any(|case| among(case.verdict, required))
        {
            return Some(format!(
                "must get {} on a case of {place}, and does not",
                either(required)
            ));
        }
        let words = demand.message.as_deref().filter(|words| !words.is_empty())?;
        let messages = |case: &&crate::results::CaseResult| match self.problem.check {
            Check::Program(_) => case.judge_message.clone(),
            Check::Compare(_) => case.summary.clone(),
        };
        let is_said = cases.iter().filter_map(messages).any(|message| message.contains(words));
        (!is_said).then(|| format!("must make the validator say {words:?}, and does not"))
    }

    fn score_breach(&self, demand: &CaseDemand) -> Option<String> {
        let ((least, most), names) = (demand.score?, demand.names());
        let named = self.tree.nodes.iter().zip(&self.groups).filter(|(node, _)| names(&node.name));
        let scores: Vec<_> =
            named.filter_map(|(_, outcome)| Some(outcome.as_ref()?.score)).collect();
        let place = demand.pattern.as_ref().map(|group| format!(" in {group}")).unwrap_or_default();
        let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
        let is_off = |score: &&f64| !is_near(**score, score.clamp(least, most));
        match scores.iter().find(is_off) {
            None if scores.is_empty() => {
                Some(format!("must score {wanted}{place}, which is no group"))
            }
            off => off.map(|score| format!("must score {wanted}{place}, but scores {score}")),
        }
    }
}

/// The format has no verdict for memory: a program that runs out of it crashes.
fn is_among(verdict: Verdict, set: &[Verdict]) -> bool {
    set.contains(&if verdict == Verdict::Mle { Verdict::Re } else { verdict })
}

fn is_near(score: f64, other: f64) -> bool {
    other.is_finite() && (score - other).abs() <= 1e-6 * other.abs().max(1.0)
}

fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}
