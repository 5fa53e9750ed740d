//! Sets each hint against the program's other failures, and withdraws one that they do not bear out.

use super::findings::{hinting, kind_of};
use super::standing::Standing;
use crate::engine::Findings;
use crate::results::{CaseResult, Claim, Hint};
use crate::units::KIB;
use crate::verdict::Verdict;

/// This many numbers that are off by one in the same direction are no chance, whatever else passes.
const CONVINCING_STEPS: usize = 3;
const NO_BRANCH: &str = "Your program prints no answer for this input, though it does for others. \
    Follow your code with this input: either no branch prints, or what it prints is blank.";

/// What becomes of the hints on the failures, by their indices.
pub fn review(standing: &Standing<'_>) -> Vec<(usize, Findings)> {
    let (failed, passed) = (Vec::from_iter(standing.failures()), standing.passed.len());
    let wrong = Vec::from_iter(failed.iter().copied().filter(|it| it.verdict == Verdict::Wa));
    let has_answer = |&index: &usize| {
        let start =
            standing.cases.test(index).and_then(|it| it.expect.answer.as_ref()?.prefix(KIB).ok());
        start.is_some_and(|(bytes, _)| !bytes.trim_ascii().is_empty())
    };
    // A case whose values are right says nothing about the wrong values of another.
    let is_right = |case: &CaseResult| case.basis.claim == Some(Claim::Slip);
    let of_values = || wrong.iter().filter(|it| !is_right(it)).map(|it| it.basis.claim.as_ref());
    let steps = |up: bool| -> Option<usize> {
        let numbers = of_values().map(|claim| match claim {
            Some(&Claim::Step { is_up, numbers }) if is_up == up => Some(numbers),
            _ => None,
        });
        numbers.sum()
    };
    let revised = |&index: &usize| {
        let case = &standing.cases.results[index];
        let (Hint { kind, text }, claim) = (case.hint.clone()?, case.basis.claim.as_ref()?);
        let holds = match claim {
            Claim::Blank => {
                let prints = standing.passed.iter().any(has_answer)
                    || wrong.iter().any(|it| it.basis.claim != case.basis.claim);
                return prints.then(|| (index, hinting(kind, NO_BRANCH)));
            }
            Claim::Slip => wrong.iter().all(|it| {
                // A blank output has no form that could be right or wrong.
                let is_blank = it.basis.claim == Some(Claim::Blank);
                is_right(it) || is_blank || it.basis.slips.contains(&kind)
            }),
            Claim::Fact => true,
            Claim::Pattern(_) => of_values().all(|other| other == Some(claim)),
            Claim::Step { is_up, .. } => steps(*is_up) >= Some(passed.clamp(1, CONVINCING_STEPS)),
        };
        let is_shared = failed.iter().all(|it| kind_of(&it.hint) == Some(kind));
        let findings = match (holds, claim) {
            (true, _) if is_shared => return None,
            (true, _) => hinting(kind, scoped(&text)),
            (false, Claim::Slip) => Findings { notes: vec![scoped(&text)], ..Findings::default() },
            (false, _) => Findings::default(),
        };
        Some((index, findings))
    };
    standing.failed.iter().filter_map(revised).collect()
}

/// The hint, as one that speaks of its own case alone.
fn scoped(text: &str) -> String {
    let mut letters = text.chars();
    let first = String::from_iter(letters.next().into_iter().flat_map(char::to_lowercase));
    format!("On this case, {first}{} That may not be your only mistake.", letters.as_str())
}
