//! Gives all of a program's time-outs the hint of the smallest, and measures how a slow one's time grows.

use super::crashes::crashes_past_end;
use super::growth::{Ladders, Measured};
use super::place::Sources;
use super::size::LARGE_INPUT;
use super::{BUSY, MAX_WINDOW, MIN_WINDOW, Signs, explain, sentence};
use crate::engine::{Effort, Findings, Probe, Review, Subject, tools};
use crate::explain::failed_run::FailedRun;
use crate::explain::findings::{hinting, kind_of};
use crate::explain::standing::Standing;
use crate::results::Hint;
use crate::results::HintKind::{EndlessLoop, Idle, TooSlow};
use crate::verdict::Verdict;

/// Adds to `review`, in which the earlier steps have left their findings.
pub fn review(standing: Standing<'_>, ladders: &Ladders, review: &mut Review) {
    let Standing { subject, cases, thorough, .. } = standing;
    let failed = |verdict| {
        let smallest_first = cases.failures().into_iter().map(|it| (it, &cases.results[it]));
        smallest_first.filter(move |(_, case)| case.verdict == verdict && standing.is_shown(case))
    };
    let measure = || ladders.measure(subject, cases, thorough);
    for verdict in [Verdict::Tle, Verdict::Ole, Verdict::Re] {
        let Some((first, case)) = failed(verdict).next() else { continue };
        let Some(Hint { kind: kind @ (EndlessLoop | TooSlow), mut text }) = case.hint.clone()
        else {
            continue;
        };
        if let Some(growth) = (kind == TooSlow).then(|| measure()?.growth).flatten() {
            text += &format!(" {growth}");
        }
        let source = case.detail.as_ref().and_then(|detail| detail.source.clone());
        for (index, other) in failed(verdict) {
            // An unset variable that was shown to be the cause says more than a line does.
            let has_cause = review.cases.iter().any(|(at, it)| *at == index && it.hint.is_some());
            // One crash says little of another.
            let is_alike = || {
                verdict != Verdict::Re
                    || cases.test(index).is_some_and(|it| crashes_past_end(subject, it))
            };
            let text = match index == first {
                _ if has_cause || kind_of(&other.hint) == Some(Idle) => continue,
                true => text.clone(),
                false if !is_alike() => continue,
                false => format!("On case {}: {text} This case was not examined.", case.name),
            };
            review.cases.push((index, Findings { source: source.clone(), ..hinting(kind, text) }));
        }
    }
    if failed(Verdict::Tle).next().is_none()
        && cases.results.iter().any(|it| it.verdict == Verdict::Tle)
    {
        let hint = measure().and_then(|it| on_generated_input(subject, it));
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
        sentence(TooSlow, place.as_ref(), BUSY, &after)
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
