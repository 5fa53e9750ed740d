//! Takes the answers from a run's output, in each of the ways that its prompts allow.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use super::candidates::{Kind, Prompt};
use super::doubt::{Doubt, MAX_DOUBTS_SHOWN};
use super::reads::{MAX_PROMPT_BYTES, Reads};
use super::wording::{self, Vocabulary, asks, is_blank};
use crate::model::AnswerLines;
use crate::results::Dialogue;
use crate::sandbox::Typing;

/// A stray prompt is looked for in this many first lines of the answers.
const MAX_SEARCHED_LINES: usize = 100;

/// One way to take the answers from an output.
#[derive(Debug, Clone, Copy)]
pub struct Reading {
    /// Prompts of this kind and of all surer ones are left out.
    up_to: Kind,
    drops_banner: bool,
    blank_lines: BlankLines,
}

/// Which blank lines beside a prompt are left out with it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum BlankLines {
    BeforeFirstAnswer,
    None,
    All,
    /// As the first, and an answer that a prompt follows on its line ends there, as on a screen.
    AsTyped,
}

impl Reading {
    fn drops(self, prompt: &Prompt) -> bool {
        if prompt.kind == Kind::Banner { self.drops_banner } else { prompt.kind <= self.up_to }
    }
}

/// A run at a terminal, and the prompts in its output.
pub struct Session {
    reads: Reads,
    prompts: Vec<Prompt>,
    /// Whether a prompt was still in the program's buffer when it read.
    pub has_unflushed_prompt: bool,
}

impl Session {
    /// Without `typing`, the places at which the program read are guessed from the wording.
    pub fn new(
        input: Vec<u8>,
        output: Vec<u8>,
        typing: Option<&Typing>,
        answer_lines: &AnswerLines,
    ) -> Self {
        let reads = Reads::new(input, output, typing);
        let prompts = reads.prompts(answer_lines);
        let mut session = Self { reads, prompts, has_unflushed_prompt: false };
        session.keep_answers(answer_lines);
        let is_unflushed =
            |it: &Prompt| session.reads.unflushed.binary_search(&it.range.end).is_ok();
        session.has_unflushed_prompt = session.prompts.iter().any(is_unflushed);
        session
    }

    /// Takes back the prompts that are answers after all.
    fn keep_answers(&mut self, lines: &AnswerLines) {
        let mut prompts = std::mem::take(&mut self.prompts);
        // Text that does not ask stays together, or the wrong answers beside a right one would go.
        let mut kept_kinds = Vec::new();
        prompts.retain(|it| {
            let is_answer = kept_kinds.contains(&it.kind) || self.reads.is_among(it, lines);
            if is_answer && it.kind >= Kind::Words && !kept_kinds.contains(&it.kind) {
                kept_kinds.push(it.kind);
            }
            !is_answer
        });
        prompts.retain(|it| !kept_kinds.contains(&it.kind));
        // Where nothing else is an answer, text that does not ask must not be free to count or not,
        // or one run would pass both where it is expected and where nothing is.
        if is_blank(&self.without(prompts.iter(), BlankLines::None)) {
            let has_input = !is_blank(&self.reads.input);
            let asks_throughout =
                |it: &Prompt| it.kind != Kind::Banner && asks(self.reads.text(&it.range));
            let is_never_expected = |it: &Prompt| it.kind == Kind::Words && lines.is_complete();
            prompts.retain(|it| {
                (!it.is_doubtful || is_never_expected(it)) && (has_input || asks_throughout(it))
            });
            for prompt in prompts.iter_mut().filter(|it| !it.is_doubtful && !asks_throughout(it)) {
                prompt.kind = Kind::Certain;
            }
        }
        self.prompts = prompts;
    }

    /// The readings that suit this expected output, those that leave out the most first. There is
    /// at least one. What plainly asks stays only if its words are expected, and what does not is
    /// left out only if they are not.
    pub fn readings(&self, expected: &[u8]) -> Vec<Reading> {
        let vocabulary = LazyCell::new(|| Vocabulary::of(expected));
        let lines = LazyCell::new(|| AnswerLines::of([(expected, true)]));
        // `Mark 1 ` is a prompt even if an answer has those words, as in `Average mark 1`.
        let is_expected = |it: &Prompt| match it.kind {
            Kind::Words => self.reads.is_among(it, &lines),
            _ => vocabulary.covers(self.reads.text(&it.range)),
        };
        let suits = |reading: &Reading| {
            let mut in_question =
                self.prompts.iter().filter(|it| reading.drops(it) == it.is_doubtful);
            in_question.all(|it| is_expected(it) != it.is_doubtful)
        };
        let has = |kind| self.prompts.iter().any(|it| it.kind == kind);
        let kinds = [
            Kind::Sentence,
            Kind::Words,
            Kind::Aside,
            Kind::MidLine,
            Kind::Line,
            Kind::Unfinished,
            Kind::First,
        ];
        let depths = Vec::from_iter(kinds.into_iter().filter(|&it| has(it)).chain([Kind::Certain]));
        let mut readings = Vec::new();
        for drops_banner in [true, false].into_iter().filter(|&drops| !drops || has(Kind::Banner)) {
            // A banner is surer than unmarked words, and less sure than the prompt that follows it.
            let is_nested = |up_to: &&Kind| match drops_banner {
                true => **up_to >= Kind::First || !has(Kind::First),
                false => **up_to < Kind::Words || !has(Kind::Banner),
            };
            for &up_to in depths.iter().filter(is_nested) {
                let reading = Reading { up_to, drops_banner, blank_lines: BlankLines::None };
                if suits(&reading) {
                    let all = [
                        BlankLines::BeforeFirstAnswer,
                        BlankLines::None,
                        BlankLines::All,
                        BlankLines::AsTyped,
                    ];
                    readings.extend(all.map(|blank_lines| Reading { blank_lines, ..reading }));
                }
            }
        }
        readings
    }

    /// The reading where no output is expected yet. It leaves out all that may be a prompt, unless
    /// that is like the answers which remain.
    pub fn plain_reading(&self) -> Reading {
        let blank_lines = BlankLines::BeforeFirstAnswer;
        let barest = Reading { up_to: Kind::Sentence, drops_banner: true, blank_lines };
        let rest = self.answers(barest);
        // A last answer such as `even ` shows that the answers themselves are unfinished words.
        let last = rest.strip_suffix(b"\n").unwrap_or(&rest);
        let is_spaced = matches!(last, [.., letter, b' '] if letter.is_ascii_alphabetic());
        let mut readings = self.readings(&rest).into_iter();
        readings.find(|it| !is_spaced || it.up_to < Kind::Words).unwrap_or(barest)
    }

    /// The lines that `reading` leaves out though they may be answers, and the first that it keeps
    /// though it may be a prompt.
    pub fn doubts(&self, reading: Reading) -> Vec<Doubt> {
        let dropped = Vec::from_iter(self.prompts.iter().filter(|it| reading.drops(it)));
        let opening = &self.reads.output[..self.reads.requests.first().map_or(0, |it| it.printed)];
        let may_answer = |prompt: &Prompt, text: &[u8]| {
            let is_plain = || {
                !text.ends_with(b"\n")
                    || wording::is_request(text)
                    || (opening.ends_with(text) && asks(text))
            };
            prompt.is_doubtful
                || (prompt.kind > Kind::First && wording::states(text))
                || !is_plain()
        };
        let mut seen = HashSet::new();
        let left_out = dropped.iter().flat_map(|it| {
            let lines = Vec::from_iter(self.reads.last_lines(it.range.clone()));
            lines.into_iter().rev().filter(|line| may_answer(it, self.reads.text(line)))
        });
        let left_out = left_out.filter(|it| seen.insert(AnswerLines::digest(self.reads.text(it))));
        let is_dropped = |line: &Range<usize>| {
            let next = dropped.partition_point(|it| it.range.end < line.end);
            dropped.get(next).is_some_and(|it| it.range.start < line.end)
        };
        // A program that never asks has only answers before its reads.
        let may_prompt = |line: &Range<usize>| {
            let text = self.reads.text(line);
            let is_suspect = !dropped.is_empty() || !text.ends_with(b"\n") || asks(text);
            !is_dropped(line) && is_suspect && wording::word_count(text) > 0
        };
        let reads = self
            .reads
            .requests
            .iter()
            .filter(|it| it.taken < self.reads.input.trim_ascii_end().len());
        let spans =
            reads.scan(0, |start, it| Some(std::mem::replace(start, it.printed)..it.printed));
        let kept = spans.filter_map(|span| self.reads.last_lines(span).next()).find(may_prompt);
        let doubt = |line: Range<usize>, is_left_out| {
            let line = String::from_utf8_lossy(self.reads.text(&line)).trim().to_owned();
            Doubt { is_left_out, line }
        };
        let left_out = left_out.take(MAX_DOUBTS_SHOWN + 1).map(|it| doubt(it, true));
        left_out.chain(kept.map(|it| doubt(it, false))).collect()
    }

    /// Whether the program ended at a `Press Enter to exit`, with no input left for it.
    pub fn ends_at_pause(&self) -> bool {
        self.reads.taken == Some(self.reads.input.len()) && self.reads.last_pause(0).is_some()
    }

    pub fn answers(&self, reading: Reading) -> Vec<u8> {
        self.without(self.prompts.iter().filter(|it| reading.drops(it)), reading.blank_lines)
    }

    fn without<'a>(
        &self,
        prompts: impl Iterator<Item = &'a Prompt>,
        blanks: BlankLines,
    ) -> Vec<u8> {
        let (mut answers, mut start) = (Vec::new(), 0);
        let mut prompts = prompts.map(|it| it.range.clone()).peekable();
        let blanks = if prompts.peek().is_some() { blanks } else { BlankLines::None };
        let end = self.reads.output.len();
        for prompt in prompts.chain(std::iter::once(end..end)) {
            let mut text = &self.reads.output[start..prompt.start];
            let trims_start = match blanks {
                BlankLines::BeforeFirstAnswer | BlankLines::AsTyped => answers.is_empty(),
                BlankLines::None => false,
                BlankLines::All => answers.last().is_none_or(|&byte| byte == b'\n'),
            };
            if trims_start {
                let spaces = &text[..text.len() - text.trim_ascii_start().len()];
                text = &text[memchr::memrchr(b'\n', spaces).map_or(0, |at| at + 1)..];
            }
            if blanks == BlankLines::All && !prompt.is_empty() {
                let words = text.trim_ascii_end().len();
                let line_end = memchr::memchr(b'\n', &text[words..]);
                text = &text[..line_end.map_or(text.len(), |at| words + at + 1)];
            }
            answers.extend_from_slice(text);
            let is_open = text.last().is_some_and(|&byte| byte != b'\n') && !is_blank(text);
            if blanks == BlankLines::AsTyped && is_open && !prompt.is_empty() {
                answers.push(b'\n');
            }
            start = prompt.end;
        }
        answers
    }

    pub fn leaves_out_any(&self, reading: Reading) -> bool {
        self.prompts.iter().any(|it| reading.drops(it))
    }

    /// Whether the program asked before its first read, or had nothing to ask for. A whole line that
    /// does not plainly ask may be a greeting, so it is enough only if another prompt follows.
    pub fn has_asked(&self, reading: Reading) -> bool {
        let end = self.reads.requests.first().map(|first| first.printed);
        let dropped = || self.prompts.iter().filter(|it| reading.drops(it));
        let asks_again = dropped().any(|it| Some(it.range.end) > end && it.kind != Kind::Aside);
        is_blank(&self.reads.input)
            || dropped().any(|it| Some(it.range.end) == end && (!it.is_doubtful || asks_again))
    }

    /// Whether the answers hold what is worded as a prompt, though no read followed it.
    pub fn has_stray_prompt(answers: &[u8]) -> bool {
        let lines = answers.split_inclusive(|&byte| byte == b'\n').take(MAX_SEARCHED_LINES);
        lines.filter(|line| line.len() <= MAX_PROMPT_BYTES).any(wording::has_asking_word)
    }

    pub fn dialogue(&self) -> Option<Dialogue> {
        self.reads.dialogue()
    }
}
