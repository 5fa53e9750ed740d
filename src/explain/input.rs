//! Mistakes in reading: input that is left unread, or lost between two readers.

use std::collections::HashSet;

use super::failed_run::quote;
use super::findings::hinting;
use super::standing::Standing;
use crate::check::words;
use crate::engine::{Fed, Findings, Runner, Subject};
use crate::language::Quirks;
use crate::model::{CaseFile, Prompts, Test};
use crate::results::{CaseResult, HintKind};
use crate::text::line_at;
use crate::units::KIB;
use crate::verdict::Verdict;

/// At most this many failing cases are run again.
const MAX_FAILING_IN_CLASS: usize = 4;
const MAX_FAILING_FOR_STUDENT: usize = 12;
/// At most this many cases that pass are run again.
const MAX_PASSING: usize = 3;
/// A larger input takes too long to feed in pieces.
const MAX_INPUT_BYTES: u64 = 64 * KIB;
/// Even at the end of just one input, a word like this only says that the input is over.
const SENTINELS: [&str; 7] = ["0", "-1", "q", "quit", "exit", "end", "stop"];
/// Among this many words at the start of an input, any may be a count.
const MAX_HEADER_WORDS: usize = 4;
/// A number is changed by at least this much, so that it no longer matches what it did.
const FAR_OFF: f64 = 97.0;

/// An input, and a run that never asked for a part of it.
struct Unread {
    input: String,
    fed: Fed,
}

pub fn review(standing: &Standing<'_>) -> Vec<(usize, Findings)> {
    lost(standing).or_else(|| unread(standing)).unwrap_or_default()
}

/// Whether the program ends without a look at the input of its smallest failure.
pub fn reads_nothing(standing: &Standing<'_>) -> bool {
    let Some((test, input)) = on_stdin(standing, standing.failed[0]) else { return false };
    standing.subject.runner().feed(test, input.as_bytes()).is_ok_and(|fed| fed.taken == 0)
}

/// The test at `index` with its input, if that is a small text on stdin.
pub fn on_stdin<'a>(standing: &Standing<'a>, index: usize) -> Option<(&'a Test, String)> {
    let test = standing.cases.test(index).filter(|it| !it.is_call())?;
    let input = test.run.input.text(MAX_INPUT_BYTES)?;
    let is_given = test.run.input_file.is_none() && !standing.subject.problem.is_steered();
    (is_given && !input.trim().is_empty()).then_some((test, input))
}

fn with_input(test: &Test, input: &str, prompts: Prompts) -> Test {
    let mut test = test.clone();
    (test.run.input, test.expect.prompts) = (CaseFile::Bytes(input.into()), prompts);
    test
}

fn left_by(runner: Runner<'_>, (test, input): (&Test, String)) -> Option<Unread> {
    let fed = runner.feed(test, input.as_bytes()).ok()?;
    input.get(fed.taken..).filter(|rest| !rest.trim().is_empty())?;
    Some(Unread { input, fed })
}

/// At most `count` of `items`, evenly spaced from the first to the last.
fn spread<T>(items: Vec<T>, count: usize) -> impl Iterator<Item = T> {
    let last = items.len().saturating_sub(1);
    let is_taken = move |index| (0..count).any(|step| step * last / (count - 1) == index);
    items.into_iter().enumerate().filter(move |(index, _)| is_taken(*index)).map(|(_, it)| it)
}

/// A crash that goes away when the input is typed, so that no reader can take too much of it.
fn lost(standing: &Standing<'_>) -> Option<Vec<(usize, Findings)>> {
    let Subject { recipe, program, .. } = standing.subject;
    let first = standing.failures().next().filter(|it| it.verdict == Verdict::Re)?;
    let advice = Quirks::of(program.language_id()).several_readers?(&recipe.texts().concat())?;
    let (test, input) = on_stdin(standing, standing.failed[0])?;
    let survives = |input: &str, prompts| {
        let attempt = standing.subject.runner().attempt(&with_input(test, input, prompts));
        attempt.is_ok_and(|it| matches!(it.verdict(), Verdict::Ac | Verdict::Wa))
    };
    // A terminal also answers a last "press Enter". If a spare line mends the crash, that was it.
    let needs_typing = |input: &str| {
        survives(input, Prompts::Ignore) && !survives(&format!("{input}\n\n"), Prompts::Compare)
    };
    let text = format!("{} {advice}", first.hint.as_ref()?.text);
    let mut hints = standing.on_all(HintKind::Crash, &text);
    hints.retain(|(index, _)| standing.cases.results[*index].hint == first.hint);
    (needs_typing(&input) || needs_typing(&input.replace(' ', "\n"))).then_some(hints)
}

fn unread(standing: &Standing<'_>) -> Option<Vec<(usize, Findings)>> {
    let is_open = |it: &CaseResult| it.hint.as_ref().is_none_or(|it| it.kind == HintKind::OffByOne);
    // Other hints on all of the cases have shown that mending the output is enough.
    if standing.failures().any(|it| it.verdict != Verdict::Wa) || !standing.failures().any(is_open)
    {
        return None;
    }
    let (runner, given) = (standing.subject.runner(), |index: &usize| on_stdin(standing, *index));
    let tried = standing.failed.iter().filter_map(|index| Some((*index, given(index)?)));
    let most = if standing.thorough { MAX_FAILING_FOR_STUDENT } else { MAX_FAILING_IN_CLASS };
    let tried = spread(tried.collect(), most);
    let left = tried.map(|(index, case)| Some((index, left_by(runner, case)?)));
    let left: Vec<_> = left.collect::<Option<_>>()?;
    let (smallest, unread) = left.first()?;
    let case = given(smallest)?;
    if is_sentinel(standing, unread.input[unread.fed.taken..].trim()) {
        return None;
    }
    // In the smallest case, the last value that was read may be a count.
    let (largest, longest) = left.last()?;
    let largest = given(largest)?.0;
    // Some inputs go on after all that matters.
    let Subject { engine, problem, .. } = standing.subject;
    let reference = problem.reference().and_then(|it| engine.builder.oracle(it, problem).ok());
    let is_enough = reference
        .and_then(|program| left_by(Runner { program: &program, ..runner }, case.clone()))
        .is_some_and(|it| it.fed.taken <= unread.fed.taken);
    let passed = Vec::from_iter(standing.passed.iter().filter_map(given).take(MAX_PASSING));
    let is_usual = || {
        unread.fed.taken > 0
            && passed.len() > 1
            && passed.iter().all(|case| left_by(runner, case.clone()).is_some())
    };
    let is_overlooked = !is_enough
        && unread.is_faithful(runner, case.0)
        && (left.len() == 1 || longest.is_faithful(runner, largest))
        && !is_usual()
        && !longest.is_by_choice(runner, largest);
    is_overlooked.then(|| left.iter().map(|(index, it)| (*index, it.findings())).collect())
}

/// Whether `rest` ends every input alike, and so holds nothing that an answer could need.
fn is_sentinel(standing: &Standing<'_>, rest: &str) -> bool {
    let ends_so = |input: &String| {
        input.trim_end().strip_suffix(rest).is_some_and(|it| it.ends_with(char::is_whitespace))
    };
    let all = standing.failed.iter().chain(standing.passed);
    let all = HashSet::<_>::from_iter(all.filter_map(|&it| Some(on_stdin(standing, it)?.1)));
    all.iter().all(ends_so) && (all.len() > 2 || SENTINELS.contains(&&*rest.to_lowercase()))
}

impl Unread {
    /// Whether the run was as with the whole input at once. A program that takes one short read
    /// for all of its input would be wronged by the pieces.
    fn is_faithful(&self, runner: Runner<'_>, test: &Test) -> bool {
        runner.attempt(&with_input(test, &self.input, Prompts::Compare)).is_ok_and(|whole| {
            self.fed.output.starts_with(&whole.output.head) && self.fed.exit == whole.execution.exit
        })
    }

    /// Whether the program reads on if its last values are others, as a search does that stops at
    /// a match or at a difference. It has then not overlooked the rest.
    fn is_by_choice(&self, runner: Runner<'_>, test: &Test) -> bool {
        let (read, rest) = self.input.split_at(self.fed.taken);
        let places = Vec::from_iter(words(read.as_bytes()));
        // A reader may have looked one word ahead. A count must stay as it is.
        let (kept, changed) = places.split_at(
            places.len().saturating_sub(1 + usize::from(places.len() > MAX_HEADER_WORDS)),
        );
        let Some(last) = changed.first().map(|it| &read[it.clone()]) else { return false };
        let mut others = match last.parse::<f64>() {
            Ok(number) => {
                Vec::from([1.0, -1.0].map(|it| (it * (number.abs().ceil() + FAR_OFF)).to_string()))
            }
            Err(_) => vec![last.chars().map(|c| if c == 'z' { 'y' } else { 'z' }).collect()],
        };
        others.extend(kept.last().map(|it| read[it.clone()].to_owned()));
        others.iter().any(|other| {
            let mut start = read.to_owned();
            changed.iter().rev().for_each(|it| start.replace_range(it.clone(), other));
            let fed = runner.feed(test, [&start, rest].concat().as_bytes());
            fed.is_ok_and(|it| it.taken > start.len())
        })
    }

    fn findings(&self) -> Findings {
        let (read, rest) = self.input.split_at(self.fed.taken);
        let line = line_at(read, read.len());
        let next = quote(rest.lines().next().unwrap_or_default().trim_end());
        let text = match read.rsplit('\n').next().unwrap_or_default().trim() {
            _ if read.is_empty() => "Your program never reads its standard input. Take the values \
                from there, and not from a file or from the code itself."
                .to_owned(),
            "" => format!(
                "Your program ends before it has read all of its input: it never reads input \
                 line {line}, {next}, or what follows. Check how much you read, and when you stop."
            ),
            start => {
                let is_one_word = !start.contains(' ') && start.contains(char::is_alphabetic);
                let advice = match is_one_word {
                    true => "Reading a word stops at the first space; a line takes another call.",
                    false => "Check how many values you read, and that each read succeeds.",
                };
                // A read that fails has looked at its word, so where it stopped is not known.
                format!(
                    "Your program ends before it has read all of its input: in input line {line}, it \
                     never gets as far as {next}. {advice}"
                )
            }
        };
        hinting(HintKind::UnreadInput, text)
    }
}
