//! Sets each hint against the program's other failures, and withdraws one that they do not bear out.

use crate::engine::Findings;
use crate::results::{CaseResult, Claim, Hint};
use crate::verdict::Verdict;

/// This many numbers that are off by one in the same direction are no chance, whatever else passes.
const CONVINCING_STEPS: usize = 3;
const NO_BRANCH: &str = "Your program prints no answer for this input, though it does for others. \
    Look for a path through your code on which no branch prints.";

/// What becomes of the hints on `cases`, which are all that may be spoken of, by their indices.
pub fn review(cases: &[(usize, &CaseResult)]) -> Vec<(usize, Findings)> {
    let results = || cases.iter().map(|(_, case)| *case);
    let failed = Vec::from_iter(results().filter(|it| it.verdict.is_failure()));
    let passed = results().filter(|it| it.verdict == Verdict::Ac).count();
    let wrong = Vec::from_iter(failed.iter().copied().filter(|it| it.verdict == Verdict::Wa));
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
    let revised = |&(index, case): &(usize, &CaseResult)| {
        let (Hint { kind, text }, claim) = (case.hint.clone()?, case.basis.claim.as_ref()?);
        let holds = match claim {
            Claim::Blank => {
                let prints =
                    passed > 0 || wrong.iter().any(|it| it.basis.claim != case.basis.claim);
                let hint = Some(Hint { kind, text: NO_BRANCH.into() });
                return prints.then(|| (index, Findings { hint, ..Findings::default() }));
            }
            Claim::Slip => wrong.iter().all(|it| {
                // A blank output has no form that could be right or wrong.
                let is_blank = it.basis.claim == Some(Claim::Blank);
                is_right(it) || is_blank || it.basis.slips.contains(&kind)
            }),
            Claim::Pattern(_) => of_values().all(|other| other == Some(claim)),
            Claim::Step { is_up, .. } => steps(*is_up) >= Some(passed.clamp(1, CONVINCING_STEPS)),
        };
        let is_shared = failed.iter().all(|it| it.hint.as_ref().is_some_and(|it| it.kind == kind));
        let findings = match (holds, claim) {
            (true, _) if is_shared => return None,
            (true, _) => {
                Findings { hint: Some(Hint { kind, text: scoped(&text) }), ..Findings::default() }
            }
            (false, Claim::Slip) => Findings { notes: vec![scoped(&text)], ..Findings::default() },
            (false, _) => Findings::default(),
        };
        Some((index, findings))
    };
    cases.iter().filter_map(revised).collect()
}

/// The hint, as one that speaks of its own case alone.
fn scoped(text: &str) -> String {
    let mut letters = text.chars();
    let first = String::from_iter(letters.next().into_iter().flat_map(char::to_lowercase));
    format!("On this case, {first}{} Other cases show another mistake too.", letters.as_str())
}
