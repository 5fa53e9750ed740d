//! Gives all of a program's time-outs the hint of the smallest, and measures how a slow one's time grows.

use super::crashes::crashes_past_end;
use super::growth::{Ladders, Measured};
use super::place::Sources;
use super::{LARGE_INPUT, MAX_WINDOW, MIN_WINDOW, Signs, explain, sentence};
use crate::engine::{Effort, Findings, Judged, Probe, Review, Subject, tools};
use crate::explain::failed_run::FailedRun;
use crate::results::HintKind::{EndlessLoop, Idle, TooSlow};
use crate::results::{CaseResult, Hint};
use crate::verdict::Verdict;

/// Adds to `review`. `reveal` says whether hidden cases are explained.
pub fn review(
    subject: Subject,
    cases: Judged,
    ladders: &Ladders,
    thorough: bool,
    reveal: bool,
    review: &mut Review,
) {
    let kind = |case: &CaseResult| case.hint.as_ref().map(|hint| hint.kind);
    let failed = |verdict| {
        let is_shown = move |case: &CaseResult| case.verdict == verdict && (reveal || !case.hidden);
        let smallest_first = cases.failures().into_iter().map(|it| (it, &cases.results[it]));
        smallest_first.filter(move |(_, case)| is_shown(case))
    };
    for verdict in [Verdict::Tle, Verdict::Ole, Verdict::Re] {
        let Some((first, case)) = failed(verdict).next() else { continue };
        let Some(mut hint) =
            case.hint.clone().filter(|it| matches!(it.kind, EndlessLoop | TooSlow))
        else {
            continue;
        };
        let measure = || ladders.measure(subject, cases, thorough)?.growth;
        hint.text.extend((hint.kind == TooSlow).then(measure).flatten().map(|it| format!(" {it}")));
        let source = case.detail.as_ref().and_then(|detail| detail.source.clone());
        // An unset variable that was shown to be the cause says more than a line does.
        let taken =
            Vec::from_iter(review.cases.iter().filter(|it| it.1.hint.is_some()).map(|it| it.0));
        for (index, _) in
            failed(verdict).filter(|(at, it)| kind(it) != Some(Idle) && !taken.contains(at))
        {
            let text = match index == first {
                true => hint.text.clone(),
                // One crash says little of another.
                false
                    if verdict == Verdict::Re
                        && !cases.test(index).is_some_and(|it| crashes_past_end(subject, it)) =>
                {
                    continue;
                }
                false => {
                    format!("On case {}: {} This case was not examined.", case.name, hint.text)
                }
            };
            let hint = Some(Hint { text, ..hint });
            review
                .cases
                .push((index, Findings { hint, source: source.clone(), ..Findings::default() }));
        }
    }
    if failed(Verdict::Tle).next().is_none()
        && cases.results.iter().any(|it| it.verdict == Verdict::Tle)
    {
        let measured = ladders.measure(subject, cases, thorough);
        let hint = measured.and_then(|it| on_generated_input(subject, it));
        review.remarks.hint = hint.or(review.remarks.hint.take());
    }
}

/// The hint for a program that times out on hidden cases alone, of which nothing may be told.
fn on_generated_input(
    subject: Subject<'_>,
    Measured { test, attempt, growth }: Measured,
) -> Option<Hint> {
    let Subject { engine, problem, recipe, .. } = subject;
    let is_timeout = attempt.verdict() == Verdict::Tle;
    let is_near_limit = 2 * attempt.execution.cpu >= attempt.limits.cpu;
    if !(is_timeout || is_near_limit || growth.is_some())
        || tools::rejection(engine, problem, &test).ok()?.is_some()
    {
        return None;
    }
    let findings = if is_timeout && growth.is_none() {
        let run = FailedRun { subject, test: &test, attempt: &attempt, effort: Effort::Rebuild };
        explain(&run, Signs::default(), false)
    } else {
        let probe = Probe {
            time: (problem.limits.time / 4).clamp(MIN_WINDOW, MAX_WINDOW),
            is_mute: true,
            wants_lines: true,
        };
        let sources = subject.language_of(&test).map(|it| Sources::new(recipe.student_files(), it));
        let place = sources.and_then(|it| it.place(&subject.profile(&test, probe)?.1));
        let after = growth.unwrap_or_else(|| "It used more than half of its time limit.".into());
        sentence(TooSlow, place.as_ref(), "Your program was busy", &after)
    };
    let (hint, (_, bytes)) = (findings.hint?, test.run.input.prefix(0).ok()?);
    let ending = if is_timeout { ", and timed out" } else { "" };
    let text = format!(
        "Your program also ran on a {} generated input{ending}. {}",
        if bytes < LARGE_INPUT { "small" } else { "large" },
        hint.text
    );
    Some(Hint { text, ..hint })
}
