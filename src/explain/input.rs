//! Mistakes in reading: input that is left unread, taken from a file, or lost between two readers.

use super::failed_run::{quote, small_text};
use crate::engine::{Findings, Judged, Runner, Subject};
use crate::language::Quirks;
use crate::language::portability::{Stream, reopens};
use crate::model::{CaseFile, Prompts, Test};
use crate::results::{Claim, Hint, HintKind};
use crate::verdict::Verdict;

/// At most this many failing cases are run again, and this many that pass.
const MAX_FAILING: usize = 12;
const MAX_PASSING: usize = 3;
/// A larger input takes too long to feed in pieces.
const MAX_INPUT_BYTES: usize = 64 << 10;

/// A program's results on the cases that may be spoken of.
pub struct Reading<'a> {
    pub subject: Subject<'a>,
    pub cases: Judged<'a>,
    /// The smallest comes first.
    pub failed: &'a [usize],
    pub passed: &'a [usize],
}

/// A case's input, and where the part of it begins that a program never asked for.
struct Unread {
    input: String,
    start: usize,
}

impl Reading<'_> {
    pub fn review(&self) -> Vec<(usize, Findings)> {
        if self.failed.is_empty() || self.subject.problem.is_interactive() {
            return Vec::new();
        }
        let hints = self.reopened().or_else(|| self.lost()).or_else(|| self.unread());
        let findings =
            |(index, hint)| (index, Findings { hint: Some(hint), ..Findings::default() });
        hints.into_iter().flatten().map(findings).collect()
    }

    fn runner(&self) -> Runner<'_> {
        let Subject { engine, problem, program, .. } = self.subject;
        Runner { engine, problem, program }
    }

    fn on_all(&self, kind: HintKind, text: &str) -> Vec<(usize, Hint)> {
        self.failed.iter().map(|&index| (index, Hint { kind, text: text.to_owned() })).collect()
    }

    /// The test at `index` with its input, if that is a small text on stdin.
    fn on_stdin(&self, index: usize) -> Option<(&Test, String)> {
        let test = self.cases.test(index).filter(|it| it.has_input() && !it.is_call())?;
        let input = small_text(&test.run.input).filter(|it| it.len() <= MAX_INPUT_BYTES)?;
        test.run.input_file.is_none().then_some((test, input))
    }

    fn left_by(&self, runner: Runner<'_>, index: usize) -> Option<Unread> {
        let (test, input) = self.on_stdin(index).filter(|(_, it)| !it.trim().is_empty())?;
        let fed = runner.feed(test, input.as_bytes()).ok()?;
        // The end of a word may be unread where a program takes one character.
        input.get(fed.taken..).filter(|rest| !rest.trim().is_empty())?;
        // A program that takes one short read for all of its input would be wronged by the pieces.
        let whole = runner.attempt(test).ok()?;
        let is_same = fed.output.starts_with(&whole.output.head) || fed.taken == 0;
        let is_same = is_same || test.expect.prompts != Prompts::Compare;
        (is_same && fed.exit == whole.execution.exit).then_some(Unread { input, start: fed.taken })
    }

    /// `freopen`, which other judges switch off with a macro.
    fn reopened(&self) -> Option<Vec<(usize, Hint)>> {
        let Subject { problem, recipe, program, .. } = self.subject;
        let source = String::from_iter(recipe.student_files().into_iter().map(|it| it.text + "\n"));
        let is_blank = |&index: &usize| self.cases.results[index].basis.claim == Some(Claim::Blank);
        let reads_nothing =
            || self.left_by(self.runner(), self.failed[0]).is_some_and(|it| it.start == 0);
        let stream = if reopens(&source, Stream::Output)
            && problem.template.expect.output_file.is_none()
            && self.failed.iter().all(is_blank)
        {
            "output"
        } else if reopens(&source, Stream::Input) && reads_nothing() {
            "input"
        } else {
            return None;
        };
        // The call may be switched off, and the executable then does not name it.
        let is_built = program.files().any(|it| memchr::memmem::find(&it, b"freopen").is_some());
        let guard = match source.contains("ONLINE_JUDGE") {
            true => " `ONLINE_JUDGE` is not defined here, so put it under `#ifdef LOCAL` instead.",
            false => " Remove the call.",
        };
        let text = format!(
            "Your program calls `freopen` to use a file in place of standard {stream}. Here it must \
             read standard input and print to standard output.{guard}"
        );
        is_built.then(|| self.on_all(HintKind::Portability, &text))
    }

    /// A crash that goes away when the input is typed, so that no reader can take too much of it.
    fn lost(&self) -> Option<Vec<(usize, Hint)>> {
        let Subject { recipe, program, .. } = self.subject;
        let first = &self.cases.results[self.failed[0]];
        let suspect = Quirks::of(program.language_id()).several_readers?;
        let advice = suspect(&recipe.texts().concat()).filter(|_| first.verdict == Verdict::Re)?;
        let (test, input) = self.on_stdin(self.failed[0])?;
        let survives = |input: String, prompts| {
            let mut test = test.clone();
            (test.run.input, test.expect.prompts) = (CaseFile::Bytes(input.into()), prompts);
            self.runner()
                .attempt(&test)
                .is_ok_and(|it| matches!(it.verdict(), Verdict::Ac | Verdict::Wa))
        };
        // At a terminal, a pause at the end gets a key too, which a file can give as well.
        let needs_typing = |input: String| {
            survives(input.clone(), Prompts::Ignore) && !survives(input + "\n\n", Prompts::Compare)
        };
        let is_proved = needs_typing(input.clone()) || needs_typing(input.replace(' ', "\n"));
        let text = format!("{} {advice}", first.hint.as_ref()?.text);
        let mut hints = self.on_all(HintKind::Crash, &text);
        hints.retain(|(index, _)| self.cases.results[*index].hint == first.hint);
        is_proved.then_some(hints)
    }

    fn unread(&self) -> Option<Vec<(usize, Hint)>> {
        let results = self.failed.iter().map(|&index| &self.cases.results[index]);
        // Any other hint has shown that mending the output is enough.
        let is_open = |kind| matches!(kind, None | Some(HintKind::OffByOne));
        if !results
            .into_iter()
            .all(|it| it.verdict == Verdict::Wa && is_open(it.hint.as_ref().map(|hint| hint.kind)))
        {
            return None;
        }
        let is_small = |index: &&usize| self.on_stdin(**index).is_some();
        let tried = self.failed.iter().filter(is_small).take(MAX_FAILING);
        let left = tried.map(|&index| Some((index, self.left_by(self.runner(), index)?)));
        let left: Vec<_> = left.collect::<Option<_>>()?;
        let (smallest, Unread { start, .. }) = left.first()?;
        // Some inputs go on after all that matters, and some answers are known early.
        let Subject { engine, problem, .. } = self.subject;
        let reference = problem.reference().and_then(|it| engine.builder.oracle(it, problem).ok());
        let by_reference = reference.and_then(|program| {
            self.left_by(Runner { engine, problem, program: &program }, *smallest)
        });
        let passed = Vec::from_iter(self.passed.iter().take(MAX_PASSING));
        let is_usual = *start > 0
            && passed.len() > 1
            && passed.iter().all(|&&index| self.left_by(self.runner(), index).is_some());
        let is_enough = by_reference.is_some_and(|it| it.start <= *start);
        let hints = left.iter().map(|(index, unread)| (*index, unread.hint()));
        (!is_enough && !is_usual).then(|| hints.collect())
    }
}

impl Unread {
    fn hint(&self) -> Hint {
        let (read, rest) = self.input.split_at(self.start);
        let line = read.matches('\n').count() + 1;
        let next = quote(rest.lines().next().unwrap_or_default().trim_end());
        let text = match read.rsplit('\n').next().unwrap_or_default().trim() {
            _ if read.is_empty() => "Your program never reads its standard input. Take the values \
                from there, and not from a file or from the code itself."
                .to_owned(),
            "" => format!(
                "Your program ends before it has read all of its input: it never reads line \
                 {line}, {next}, or what follows. Check how much you read, and when you stop."
            ),
            start => {
                let is_one_word = !start.contains(' ') && start.contains(char::is_alphabetic);
                let advice = match is_one_word {
                    true => "Reading a word, as `%s` and `>>` do, stops at the first space.",
                    false => "Check how many values you read, and that each read succeeds.",
                };
                format!(
                    "Your program ends before it has read all of its input: in line {line} it \
                     stops before {next}. {advice}"
                )
            }
        };
        Hint { kind: HintKind::UnreadInput, text }
    }
}
