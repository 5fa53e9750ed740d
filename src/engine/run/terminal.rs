//! Runs a job at a terminal, and takes its answers from among its prompts.

use std::io::Read;

use super::checker::CheckerCall;
use super::prompts::{Doubt, Reading, Session};
use crate::engine::Engine;
use crate::engine::decide::failure_under;
use crate::engine::host::unreadable_output;
use crate::error::{At, Result};
use crate::language::TERMINAL_ENV;
use crate::model::{Prompts, Test};
use crate::sandbox::{Finished, Job, Stdin};
use crate::verdict::Verdict;

/// The words that a program is taken to print where no output is expected yet.
const UNKNOWN_WORDS: u64 = 1 << 20;

/// A run whose prompts have been told from its answers.
pub struct Prompted {
    pub session: Session,
    reading: Reading,
    pub answers: Vec<u8>,
    is_watched: bool,
}

/// Whether the test's program runs at a terminal.
pub fn is_wanted(test: &Test) -> bool {
    test.expect.prompts != Prompts::Compare && test.expect.output_file.is_none()
}

/// Runs `job`, and takes the answers that the test's check accepts, or else those that come closest.
pub fn run<'a>(engine: &'a Engine, job: &Job<'_>, test: &Test) -> Result<(Finished<'a>, Prompted)> {
    let expected = test.expect.answer.as_ref().map(|it| it.prefix(u64::MAX)).transpose()?;
    let expected = expected.map(|(bytes, _)| bytes);
    let words = expected.as_ref().map(|it| memchr::memchr2_iter(b' ', b'\n', it).count() as u64);
    let (finished, session) = converse(engine, job, test, words.unwrap_or(UNKNOWN_WORDS))?;
    let has_failed =
        failure_under(test.expect.exit, &finished.execution, &job.limits, false).is_some();
    let sought = test.expect.check.search().map(|search| search.demand().1.as_bytes());
    let reading = match expected.as_deref().or(sought) {
        Some(expected) => best_reading(engine, test, &session, expected, has_failed)?,
        None => session.plain_reading(),
    };
    let (answers, is_watched) = (session.answers(reading), finished.typing.is_some());
    Ok((finished, Prompted { session, reading, answers, is_watched }))
}

/// Runs an author's solution, and returns its answers and the lines that it may have misjudged.
pub fn answers<'a>(
    engine: &'a Engine,
    job: &Job<'_>,
    test: &Test,
) -> Result<(Vec<u8>, Finished<'a>, Vec<Doubt>)> {
    let (finished, session) = converse(engine, job, test, UNKNOWN_WORDS)?;
    let reading = session.plain_reading();
    Ok((session.answers(reading), finished, session.doubts(reading)))
}

fn converse<'a>(
    engine: &'a Engine,
    job: &Job<'_>,
    test: &Test,
    words: u64,
) -> Result<(Finished<'a>, Session)> {
    let mut input = match job.stdin {
        Stdin::Bytes(bytes) => bytes.to_vec(),
        Stdin::File(path) => std::fs::read(path).at("read", path)?,
        Stdin::Pipe => Vec::new(),
    };
    let (finished, session) = type_input(engine, job, test, words, &input)?;
    let failure = failure_under(test.expect.exit, &finished.execution, &job.limits, false);
    if failure != Some(Verdict::Re) || !session.ends_at_pause() {
        return Ok((finished, session));
    }
    // Python fails where a last pause finds no key. Only a run that did so gets one, since a program
    // that reads to the end of its input could fail on an empty line.
    drop(finished);
    if input.last().is_some_and(|&byte| byte != b'\n') {
        input.push(b'\n');
    }
    input.push(b'\n');
    type_input(engine, job, test, words, &input)
}

fn type_input<'a>(
    engine: &'a Engine,
    job: &Job<'_>,
    test: &Test,
    words: u64,
    input: &[u8],
) -> Result<(Finished<'a>, Session)> {
    let mut job = Job { stdin: Stdin::Bytes(input), ..job.clone() };
    TERMINAL_ENV.iter().for_each(|(name, value)| job.set_harmless_variable(name, value));
    let (mut running, mut output) =
        (engine.host.sandbox.start_at_terminal(&job, words)?, Vec::new());
    running.read_to_end(&mut output).map_err(unreadable_output)?;
    let finished = running.finish()?;
    let session =
        Session::new(input.to_vec(), output, finished.typing.as_ref(), &test.expect.answer_lines);
    Ok((finished, session))
}

fn best_reading(
    engine: &Engine,
    test: &Test,
    session: &Session,
    expected: &[u8],
    has_failed: bool,
) -> Result<Reading> {
    let mut readings = session.readings(expected);
    // A reading that leaves out a prompt comes first, so of two alike that one stays.
    let mut seen = std::collections::HashSet::new();
    readings.retain(|&reading| seen.insert(blake3::hash(&session.answers(reading))));
    if let [only] = readings[..] {
        return Ok(only);
    }
    let mut closest = None;
    for &reading in &readings {
        let answers = session.answers(reading);
        if let Some(comparison) = test.expect.check.comparison() {
            let examined = comparison.examine(&mut &*expected, &mut &*answers);
            let (Some(difference), _) = examined.map_err(unreadable_output)? else {
                return Ok(reading);
            };
            let place = (difference.expected_position.line, difference.expected_position.column);
            if closest.is_none_or(|(best, _)| place > best) {
                closest = Some((place, reading));
            }
        } else if test.expect.check.search().is_some_and(|it| it.is_found_in(&answers)) {
            return Ok(reading);
        } else if let Some(checker) = test.expect.check.checker().filter(|_| !has_failed) {
            let ruling = CheckerCall::new(engine, checker, test).check(Stdin::Bytes(&answers))?;
            if ruling.is_ok_and(|reply| reply.accepted) {
                return Ok(reading);
            }
        }
    }
    let closest = closest.map(|(_, reading)| reading).or(readings.first().copied());
    Ok(closest.unwrap_or_else(|| session.plain_reading()))
}

impl Prompted {
    /// The rule about prompts that the run broke, if any.
    pub fn unmet(&self, test: &Test) -> Option<String> {
        let is_unmet =
            test.expect.prompts == Prompts::Required && !self.session.has_asked(self.reading);
        is_unmet
            .then(|| "your program must ask for its input first, as in `Enter a number: `".into())
    }

    /// Remarks for the screen of a failure.
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            (
                self.session.leaves_out_any(self.reading),
                "Prompts do not count in this problem. Only your answers are compared.",
            ),
            (
                self.session.has_unflushed_prompt,
                "Flush each prompt before you read, or a person will not see it in time.",
            ),
            (
                self.is_watched && Session::has_stray_prompt(&self.answers),
                "A prompt is left out only if it is the last thing printed, and flushed, before a read.",
            ),
            (
                !self.is_watched,
                "This machine cannot tell when a program reads, so prompts were found by their \
                 wording. A grader on Linux may decide otherwise.",
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
    }
}
