//! Holds a solution's result to what its author requires of it.

use crate::engine::{Engine, GroupOutcome, group_outcomes};
use crate::error::Error;
use crate::model::{CaseRequirement, GroupId, Problem, Requirement, Solution};
use crate::results::{CaseResult, ProgramResult};
use crate::text;
use crate::verdict::Verdict;

/// The first requirement that the solution called `name` does not meet, if there is one.
pub fn first_breach(
    engine: &Engine,
    problem: &Problem,
    solution: &Solution,
    name: &str,
    result: &ProgramResult,
) -> Option<Error> {
    let run = Run { problem, result, groups: group_outcomes(engine, problem, &result.cases) };
    solution.requirements.iter().find_map(|requirement| {
        let breach = match requirement {
            Requirement::Verdict(verdict) => return run.wrong_verdict(*verdict, solution, name),
            Requirement::RootVerdict(allowed) => run.root_breach(allowed)?,
            _ if result.is_unbuilt() => "does not compile".into(),
            Requirement::PartialScore => run.partial_breach()?,
            Requirement::Cases(cases) => {
                run.case_breach(cases).or_else(|| run.score_breach(cases))?
            }
        };
        let failure = result.cases.iter().find(|case| case.verdict.is_failure());
        let cause = failure.and_then(|it| Some(format!("{}: {}", it.name, it.summary.as_ref()?)));
        let error = Error::new(format!("{name} {breach}"));
        Some(cause.or(result.message.clone()).into_iter().fold(error, Error::cause))
    })
}

/// An error that says `lead`, then the result's verdict with the case and the cause behind it.
pub fn explain_verdict(lead: &str, result: &ProgramResult) -> Error {
    let verdict = result.verdict;
    let failure = result.cases.iter().find(|case| case.verdict == verdict && verdict.is_failure());
    let on_case = failure.map(|case| format!(" on {}", case.name)).unwrap_or_default();
    let cause = failure.and_then(|case| case.summary.as_ref()).or(result.message.as_ref());
    cause.into_iter().fold(Error::new(format!("{lead} gets {verdict}{on_case}")), Error::cause)
}

/// One solution's result. Each `breach` method words a shortfall to follow the solution's name.
struct Run<'a> {
    problem: &'a Problem,
    result: &'a ProgramResult,
    groups: Vec<Option<GroupOutcome>>,
}

impl Run<'_> {
    fn wrong_verdict(&self, declared: Verdict, solution: &Solution, name: &str) -> Option<Error> {
        let hint = match self.result.verdict {
            verdict if verdict == declared => return None,
            Verdict::Ac => {
                let what = if self.problem.tests.is_some() { "test" } else { "case" };
                format!("add a {what} that catches it, or change what is declared")
            }
            _ => {
                let paths = [&self.problem.dir, &solution.program.path].map(|it| text::path(it));
                format!("see why with `judge run {} --reveal`", text::shell_words(paths))
            }
        };
        let lead = format!("{name} is declared {declared}, but");
        Some(explain_verdict(&lead, self.result).hint(hint))
    }

    fn root(&self) -> GroupOutcome {
        let without_cases = GroupOutcome { verdict: self.result.verdict, score: 0.0 };
        self.groups[GroupId::ROOT.0].unwrap_or(without_cases)
    }

    fn root_breach(&self, allowed: &[Verdict]) -> Option<String> {
        let verdict = self.root().verdict;
        (!is_among(verdict, allowed))
            .then(|| format!("must get {}, but gets {verdict}", either(allowed)))
    }

    fn partial_breach(&self) -> Option<String> {
        let (GroupOutcome { verdict, score }, tree) = (self.root(), &self.problem.groups);
        if verdict != Verdict::Ac && (tree.rejection_voids_score || score == 0.0) {
            return Some(format!("must earn a part of the score, but gets {verdict}"));
        }
        let root = &tree[GroupId::ROOT];
        let best = if tree.lower_is_better { root.score_range.0 } else { root.max_score };
        is_near(score, best).then(|| "earns the full score, not a part".into())
    }

    fn case_breach(&self, requirement: &CaseRequirement) -> Option<String> {
        let covers = requirement.pattern.covers();
        let cases: Vec<_> = self.result.cases.iter().filter(|case| covers(&case.name)).collect();
        let scope = requirement.pattern.text().unwrap_or("the problem");
        if cases.is_empty() {
            let rule = format!("a rule for `{scope}` in {}", self.problem.format.solutions_file);
            return Some(format!("has {rule}, which names no case"));
        }
        // These rules know four verdicts, and a program that is stopped for its output has crashed.
        let among = |verdict, set: &[Verdict]| {
            is_among(if verdict == Verdict::Ole { Verdict::Re } else { verdict }, set)
        };
        let mut ran = cases.iter().filter(|case| case.verdict != Verdict::Skip);
        if let Some(permitted) = &requirement.permitted
            && let Some(case) = ran.find(|case| !among(case.verdict, permitted))
        {
            let (permitted, CaseResult { verdict, name, .. }) = (either(permitted), case);
            return Some(format!("may only get {permitted}, but gets {verdict} on {name}"));
        }
        if let Some(required) = &requirement.required
            && !cases.iter().any(|case| among(case.verdict, required))
        {
            let required = either(required);
            return Some(format!("must get {required} on a case of {scope}, and does not"));
        }
        let wanted = requirement.message.as_deref().filter(|text| !text.is_empty())?;
        let messages = |case: &&CaseResult| match self.problem.check().checker() {
            Some(_) => case.judge_message.clone(),
            None => case.summary.clone(),
        };
        let is_printed = cases.iter().filter_map(messages).any(|message| message.contains(wanted));
        (!is_printed).then(|| format!("must make the validator say {wanted:?}, and does not"))
    }

    fn score_breach(&self, requirement: &CaseRequirement) -> Option<String> {
        let ((min, max), names) = (requirement.score?, requirement.pattern.names());
        let groups = self.problem.groups.groups.iter().zip(&self.groups);
        let named = groups.filter(|(group, _)| names(&group.name));
        let scores: Vec<_> = named.flat_map(|(_, outcome)| outcome).map(|it| it.score).collect();
        let scope = requirement.pattern.text().map(|it| format!(" in {it}")).unwrap_or_default();
        let wanted = if min == max { min.to_string() } else { format!("{min} to {max}") };
        if scores.is_empty() {
            return Some(format!("must score {wanted}{scope}, which is no group"));
        }
        let score = scores.into_iter().find(|&score| !is_near(score, score.clamp(min, max)))?;
        Some(format!("must score {wanted}{scope}, but scores {score}"))
    }
}

/// These requirements have no verdict for memory: a program that runs out of it has crashed.
fn is_among(verdict: Verdict, set: &[Verdict]) -> bool {
    set.contains(&if verdict == Verdict::Mle { Verdict::Re } else { verdict })
}

/// Whether two scores agree to a millionth, as authors round what they declare.
fn is_near(score: f64, other: f64) -> bool {
    other.is_finite() && (score - other).abs() <= 1e-6 * other.abs().max(1.0)
}

fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}
