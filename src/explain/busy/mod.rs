//! Says where a program was busy when a limit stopped it, and whether it is stuck or slow.

mod crashes;
mod growth;
mod place;
mod review;
mod size;

use std::time::Duration;

use super::failed_run::{FailedRun, small_text};
use super::findings::hinting;
use crate::engine::{Findings, Probe, Subject};
use crate::language::sampler::Profile;
use crate::language::scan::{LoopKind, identifiers};
use crate::model::{CaseFile, Check, ProblemLimits, Prompts, Test};
use crate::results::HintKind::{self, EndlessLoop, TooSlow};
use crate::verdict::Verdict;
pub use crashes::refine_crash;
pub use growth::Ladders;
use place::{Place, Pointer, Sources};
pub use review::review;
use size::{LARGE_INPUT, Size};

/// A shorter run would give too few samples.
const MIN_WINDOW: Duration = Duration::from_millis(100);
/// No run is sampled for longer than this.
const MAX_WINDOW: Duration = Duration::from_secs(5);
/// A program passes at once if it needs its time limit divided by this.
const AT_ONCE: u32 = 10;
const BUSY: &str = "Your program was busy";
/// A program that uses one of these may be waiting for a state that no sampler sees.
const CLOCKS: [&str; 8] = [
    "time",
    "clock",
    "chrono",
    "clock_gettime",
    "gettimeofday",
    "Instant",
    "SystemTime",
    "datetime",
];

/// What the run that failed has shown by itself.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    /// It printed the same over and over, and far more than the answer.
    pub floods: bool,
    pub printed_the_answer: bool,
}

/// Runs the case again under a sampler. `thorough` allows it more time than its limit.
pub fn explain(run: &FailedRun<'_>, signs: Signs, thorough: bool) -> Findings {
    let (subject, size) = (run.subject, Size::of(run));
    let is_timeout = run.attempt.verdict() == Verdict::Tle;
    let is_mute = (signs.floods || !is_timeout) && !subject.problem.is_steered();
    let time = window(run, &size, thorough && !signs.floods);
    let probe = Probe { time, is_mute, wants_lines: true };
    let test = if is_mute { &unchecked(run.test) } else { run.test };
    let (again, profile) = subject.profile(test, probe).unzip();
    let (profile, sources) = (profile.unwrap_or_default(), sources(run));
    let has_ended = again.is_some_and(|it| it.verdict() == Verdict::Ac) && !profile.was_stopped;
    let place = sources.as_ref().filter(|_| !profile.crashed).and_then(|it| it.place(&profile));
    let said = |kind, before: &str, after: &str| sentence(kind, place.as_ref(), before, after);

    if has_ended && is_mute {
        return Findings::default();
    }
    let lacks_line_end = !has_ended && passes_with_line_end(subject, run.test);
    if lacks_line_end || (profile.reads_past_end && !profile.crashed) {
        return misses_end(
            place.as_ref().map(Place::as_stuck),
            profile.reads_past_end,
            lacks_line_end,
        );
    }
    if has_ended {
        let after = "It is slow, not stuck: given more time, it comes to an end.";
        return said(TooSlow, BUSY, after);
    }
    if repeats(&profile, sources.as_ref()) {
        let after = "It comes back to the very same state, so it will never end. Check that each round \
                     changes what the loop's condition tests.";
        return said(EndlessLoop, "Your program is stuck", after);
    }
    // A large input may ask for a deep recursion, as a sorted one does of quicksort.
    if profile.deepens && size.bytes < LARGE_INPUT {
        let at = place.and_then(|it| it.recursion).map(|line| Pointer::to("at", line));
        let after =
            "Check that it always reaches its base case; if it must go this deep, use a loop.";
        return hint(EndlessLoop, at, "Your recursion keeps going deeper", after);
    }
    // A slow program may print a line for debugging at each of its steps.
    let is_open_ended =
        |it: &Place| it.suspect_kind() == Some(LoopKind::While) || !size.may_be_slow(it);
    if signs.floods && size.bytes < LARGE_INPUT && place.as_ref().is_none_or(is_open_ended) {
        let after = "It prints far more than the answer, so look for a loop that never ends.";
        return said(EndlessLoop, BUSY, after);
    }
    match &place {
        Some(place) if !is_timeout => {
            let Pointer { words, line } = place.as_slow();
            let notes = vec![format!("{BUSY} {words}.")];
            Findings { source: Some(line), notes, ..Findings::default() }
        }
        Some(place) if !signs.printed_the_answer && size.may_be_slow(place) => {
            let after = match place.recursion {
                Some(_) => {
                    "It may be too slow or never end: check that each call gets a smaller \
                     problem, and that none is solved twice."
                }
                None => "It may be too slow or never end: look first for a way with fewer steps.",
            };
            said(TooSlow, BUSY, after)
        }
        Some(_) => {
            let after =
                "It may never end or be too slow: check first that it can get out of there.";
            said(EndlessLoop, BUSY, after)
        }
        None => Findings::default(),
    }
}

/// How long to sample for. A run that `may_overrun` its limit can show that it does end.
fn window(run: &FailedRun<'_>, size: &Size, may_overrun: bool) -> Duration {
    let limit = run.subject.problem.limits.time;
    let used = run.attempt.execution.cpu.div_duration_f64(run.attempt.limits.cpu);
    let time = match run.attempt.verdict() == Verdict::Tle {
        false => limit.mul_f64(2.0 * used.min(0.5)) + MIN_WINDOW,
        true if may_overrun => 2 * limit,
        true if size.is_large() => limit / 2,
        true => limit / 4,
    };
    time.clamp(MIN_WINDOW, MAX_WINDOW)
}

fn sources(run: &FailedRun<'_>) -> Option<Sources> {
    Some(Sources::new(run.student_files(), run.subject.language_of(run.test)?))
}

fn repeats(profile: &Profile, sources: Option<&Sources>) -> bool {
    let has_clock = |text| identifiers(text).any(|word| CLOCKS.contains(&word));
    profile.repeats && sources.is_some_and(|it| !it.texts().any(has_clock))
}

/// A hint that has the place, if that is known, between its two parts.
fn sentence(kind: HintKind, place: Option<&Place>, before: &str, after: &str) -> Findings {
    let words = if kind == TooSlow { Place::as_slow } else { Place::as_stuck };
    hint(kind, place.map(words), before, after)
}

fn hint(kind: HintKind, place: Option<Pointer>, before: &str, after: &str) -> Findings {
    let (words, source) = place.map(|it| (it.words, it.line)).unzip();
    let text = format!("{before}{}. {after}", words.map(|it| format!(" {it}")).unwrap_or_default());
    Findings { source, ..hinting(kind, text) }
}

fn misses_end(place: Option<Pointer>, reads_on: bool, lacks_line_end: bool) -> Findings {
    let before = match reads_on {
        true => "After the input has ended, your program keeps reading",
        false => "Your program misses the end of the input",
    };
    let after = match lacks_line_end {
        true => {
            "This input's last line has no line end, and with one your program passes. Make the \
             loop stop at the end of the input too."
        }
        false => {
            "Check what should end the loop. It must stop at the end of the input at the latest."
        }
    };
    hint(EndlessLoop, place, before, after)
}

/// Whether the input lacks its last line end, and the program passes at once when that is added.
fn passes_with_line_end(subject: Subject<'_>, test: &Test) -> bool {
    let problem = subject.problem;
    let has_answer = test.expect.answer.is_some() && !problem.is_steered();
    let is_open = |it: &String| has_answer && !it.is_empty() && !it.ends_with('\n');
    let Some(input) = small_text(&test.run.input).filter(is_open) else { return false };
    let mut test = test.clone();
    test.run.input = CaseFile::Bytes((input + "\n").into());
    let usual = problem.limits;
    let limits = ProblemLimits { time: usual.time / AT_ONCE, wall: None, ..usual };
    let attempt = subject.runner().attempt_within(limits, &test);
    attempt.is_ok_and(|it| it.verdict() == Verdict::Ac)
}

/// `test`, which any run passes that ends well.
fn unchecked(test: &Test) -> Test {
    let mut test = test.clone();
    (test.expect.check, test.expect.prompts) = (Check::Unchecked, Prompts::Compare);
    test
}
