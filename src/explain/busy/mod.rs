//! Says where a program was busy when a limit stopped it, and whether it is stuck or slow.

mod crashes;
mod growth;
mod place;
mod review;

use std::time::Duration;

use super::failed_run::{FailedRun, small_text};
use crate::engine::{Findings, Probe, Subject};
use crate::language::sampler::Profile;
use crate::language::scan::{LoopKind, identifiers};
use crate::model::{CaseFile, Check, ProblemLimits, Prompts, Start, Test};
use crate::results::HintKind::{self, EndlessLoop, TooSlow};
use crate::results::{Hint, SourceLine};
use crate::units::KIB;
use crate::verdict::Verdict;
pub use crashes::refine_crash;
pub use growth::Ladders;
use place::{Outlook, Place, Sources, named};
pub use review::review;

/// An input of this size may keep a slow program busy, whatever it holds.
const LARGE_INPUT: u64 = 4 * KIB;
/// So may a smaller one with a number like this, as the bound of nested loops.
const LARGE_NUMBER: f64 = 1e3;
/// About this many steps take a second.
const MANY_STEPS: f64 = 1e8;
/// A shorter run would give too few samples.
const MIN_WINDOW: Duration = Duration::from_millis(100);
/// No run is sampled for longer than this.
const MAX_WINDOW: Duration = Duration::from_secs(5);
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
    let limit = subject.problem.limits.time;
    let used = run.attempt.execution.cpu.div_duration_f64(run.attempt.limits.cpu);
    let time = match is_timeout {
        false => limit.mul_f64(2.0 * used.min(0.5)) + MIN_WINDOW,
        true if thorough && !signs.floods => 2 * limit,
        true if size.bytes >= LARGE_INPUT || size.number >= LARGE_NUMBER => limit / 2,
        true => limit / 4,
    };
    let is_mute = (signs.floods || !is_timeout) && !subject.problem.is_steered();
    let probe = Probe { time: time.clamp(MIN_WINDOW, MAX_WINDOW), is_mute, wants_lines: true };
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
        return said(TooSlow, "Your program was busy", after);
    }
    if repeats(&profile, sources.as_ref()) {
        let after = "It comes back to the very same state, so it will never end. Check that each round \
                     changes what the loop's condition tests.";
        return said(EndlessLoop, "Your program is stuck", after);
    }
    // A large input may ask for a deep recursion, as a sorted one does of quicksort.
    if profile.deepens && size.bytes < LARGE_INPUT {
        let at = place
            .as_ref()
            .and_then(|it| it.recursion.clone())
            .map(|it| (format!("at {}", named(&it)), it));
        let after =
            "Check that it always reaches its base case; if it must go this deep, use a loop.";
        return hint(EndlessLoop, at, "Your recursion keeps going deeper", after);
    }
    // A slow program may print a line for debugging at each of its steps.
    let is_open_ended =
        |it: &Place| it.suspect_kind() == Some(LoopKind::While) || !size.may_be_slow(it);
    if signs.floods && size.bytes < LARGE_INPUT && place.as_ref().is_none_or(is_open_ended) {
        let after = "It prints far more than the answer, so look for a loop that never ends.";
        return said(EndlessLoop, "Your program was busy", after);
    }
    match &place {
        Some(place) if !is_timeout => {
            let (words, line) = place.as_slow();
            let notes = vec![format!("Your program was busy {words}.")];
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
            said(TooSlow, "Your program was busy", after)
        }
        Some(_) => {
            let after =
                "It may never end or be too slow: check first that it can get out of there.";
            said(EndlessLoop, "Your program was busy", after)
        }
        None => Findings::default(),
    }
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

fn hint(
    kind: HintKind,
    place: Option<(String, SourceLine)>,
    before: &str,
    after: &str,
) -> Findings {
    let (words, source) = place.unzip();
    let text = format!("{before}{}. {after}", words.map(|it| format!(" {it}")).unwrap_or_default());
    Findings { hint: Some(Hint { kind, text }), source, ..Findings::default() }
}

fn misses_end(
    place: Option<(String, SourceLine)>,
    reads_on: bool,
    lacks_line_end: bool,
) -> Findings {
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
    let limits = ProblemLimits { time: usual.time / 10, wall: None, ..usual };
    let attempt = subject.runner().attempt_within(limits, &test);
    attempt.is_ok_and(|it| it.verdict() == Verdict::Ac)
}

/// `test`, which any run passes that ends well.
fn unchecked(test: &Test) -> Test {
    let mut test = test.clone();
    (test.expect.check, test.expect.prompts) = (Check::Unchecked, Prompts::Compare);
    test
}

/// How much work a case may ask for.
struct Size {
    bytes: u64,
    /// The largest number in its input, its arguments, its call or its test.
    number: f64,
}

impl Size {
    fn of(run: &FailedRun<'_>) -> Self {
        let given = &run.test.run;
        let (input, mut bytes) = given.input.prefix(LARGE_INPUT).unwrap_or_default();
        let mut texts = vec![String::from_utf8_lossy(&input).into_owned(), given.args.join(" ")];
        if let Start::Call(code) | Start::Shell(code) = &given.start {
            bytes += code.len() as u64;
            texts.push(code.clone());
        }
        let lines = run.attempt.unit.iter().flat_map(|it| &it.lines).flat_map(|it| &it.context);
        texts.extend(lines.map(|(_, text)| text.clone()));
        bytes += given.texts.iter().map(|(_, text)| text.len() as u64).sum::<u64>();
        bytes +=
            given.files.iter().filter_map(|it| Some(it.path.metadata().ok()?.len())).sum::<u64>();
        let text = texts.join("\n").replace('_', "").replace("10**", "1e").replace("10 ** ", "1e");
        let numbers = identifiers(&text).filter_map(|word| word.parse::<f64>().ok());
        Self { bytes, number: numbers.filter(|it| it.is_finite()).fold(0.0, f64::max) }
    }

    /// Whether slowness is the likelier reason for a time-out at `place`. This is a guess, which
    /// chooses the hint's kind and never enters its text.
    fn may_be_slow(&self, place: &Place) -> bool {
        let depth = place.loops.len() as i32;
        match place.suspect_kind() {
            _ if self.bytes >= LARGE_INPUT => true,
            _ if place.outlook.is_some() => place.outlook == Some(Outlook::Finite),
            Some(LoopKind::Forever) => false,
            Some(LoopKind::While) => self.number.powi(depth) >= MANY_STEPS,
            Some(LoopKind::For) | None => {
                place.recursion.is_some()
                    || self.number >= LARGE_NUMBER
                    || self.number.powi(depth) >= MANY_STEPS
            }
        }
    }
}
