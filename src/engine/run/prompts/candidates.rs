//! Which of the lines that a program printed before its reads may be prompts, and how surely.

use std::cell::LazyCell;
use std::ops::Range;

use super::reads::{MAX_PROMPT_BYTES, Reads, Request};
use super::wording::{self, Vocabulary, asks, is_blank, may_ask, topics};
use crate::model::AnswerLines;

/// How many different prompts are remembered, to be known when they come again.
const MAX_KNOWN_PROMPTS: usize = 16;

/// The kinds of prompt, from the surest to the least sure.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Kind {
    /// What no reading keeps.
    Certain,
    /// The prompt before the first read.
    First,
    /// An unfinished line before a line of input.
    Unfinished,
    /// A whole line before a line of input.
    Line,
    /// Either of those, before a later value on a line of input.
    MidLine,
    /// A line that asks, above a prompt or at the very end.
    Aside,
    /// Unfinished words that do not plainly ask.
    Words,
    /// A whole line that does not plainly ask, from a program that asked before its first read.
    Sentence,
    /// What precedes the first prompt, and a menu that repeats it.
    Banner,
}

#[derive(Debug)]
pub struct Prompt {
    pub range: Range<usize>,
    pub kind: Kind,
    /// Whether only its place, and not its wording, says that it is a prompt.
    pub is_doubtful: bool,
}

impl Reads {
    /// All that may be a prompt, in the order of the output.
    pub fn prompts(&self, answer_lines: &AnswerLines) -> Vec<Prompt> {
        let Some(first) = self.requests.first() else { return Vec::new() };
        let mut prompts = self.opening(first.printed);
        let opening: Vec<_> = match prompts.is_empty() {
            true => Vec::new(),
            false => self.last_lines(0..first.printed).map(|line| self.text(&line)).collect(),
        };
        let mut known = Vec::from_iter(opening.first().copied());
        let mut latest: &[u8] = b"";
        let (input_end, mut reads_after_answer) = (self.input.trim_ascii_end().len(), false);
        for pair in self.requests.windows(2) {
            let [before, now] = [pair[0], pair[1]];
            let gap = Gap { reads: self, before, now, opening: &opening, known: &known, latest };
            let found = gap.prompts(answer_lines);
            reads_after_answer |= found.is_empty()
                && now.taken < input_end
                && !is_blank(&self.output[before.printed..now.printed]);
            if let Some(last) = found.first() {
                latest = self.text(&last.range);
                if !last.is_doubtful && known.len() < MAX_KNOWN_PROMPTS && !known.contains(&latest)
                {
                    known.push(latest);
                }
            }
            prompts.extend(found.into_iter().rev());
        }
        // A program that reads straight after one answer may do so after any.
        if reads_after_answer {
            prompts
                .retain(|it| it.kind != Kind::Sentence || opening.contains(&self.text(&it.range)));
        }
        // The key that ends a pause may be a line end that the program holds already, so no read shows.
        let pause = self.last_pause(self.requests.last().map_or(0, |last| last.printed));
        prompts.extend(pause.map(|range| Prompt { range, kind: Kind::Aside, is_doubtful: false }));
        prompts
    }

    /// Whether one of `lines` is this prompt, or the line that it begins.
    pub fn is_among(&self, prompt: &Prompt, lines: &AnswerLines) -> bool {
        let text = self.text(&prompt.range);
        if prompt.kind == Kind::Banner {
            return self.last_lines(prompt.range.clone()).any(|line| lines.has(self.text(&line)));
        }
        let rest = &self.output[prompt.range.start..];
        let rest = &rest[..rest.len().min(MAX_PROMPT_BYTES)];
        lines.has(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())])
            || (lines.has(text) && !wording::ends_in_mark(text))
    }

    /// The first prompt and the banner before it, in the output up to `end`.
    fn opening(&self, end: usize) -> Vec<Prompt> {
        let is_short = |line: &Range<usize>| line.len() <= MAX_PROMPT_BYTES;
        let Some(last) = self.last_lines(0..end).next().filter(is_short) else { return Vec::new() };
        let text = self.text(&last);
        let unfinished = Some(last).filter(|_| !text.ends_with(b"\n") && may_ask(text));
        let marked = || self.last_lines(0..end).filter(is_short).filter(|it| asks(self.text(it)));
        let asking = || marked().find(|it| !wording::is_title(self.text(it)));
        let Some(Range { start, .. }) = unfinished.or_else(asking) else {
            let banner = Prompt { range: 0..end, kind: Kind::Banner, is_doubtful: true };
            let is_banner = may_ask(text) || wording::is_option(text) || marked().next().is_some();
            return Vec::from_iter(is_banner.then_some(banner));
        };
        let banner = Prompt { range: 0..start, kind: Kind::Banner, is_doubtful: false };
        let banner = Some(banner).filter(|it| !is_blank(self.text(&it.range)));
        let first = Prompt { range: start..end, kind: Kind::First, is_doubtful: false };
        banner.into_iter().chain([first]).collect()
    }

    /// The last line of the output from `start`, if it asks for a key.
    pub fn last_pause(&self, start: usize) -> Option<Range<usize>> {
        let last = self.last_lines(start..self.output.len()).next();
        last.filter(|line| line.len() <= MAX_PROMPT_BYTES && wording::asks_for_key(self.text(line)))
    }
}

/// What a program printed between two requests, and what is known of its earlier prompts.
struct Gap<'a> {
    reads: &'a Reads,
    before: Request,
    now: Request,
    /// The lines before the first read, last first, if they asked for it.
    opening: &'a [&'a [u8]],
    known: &'a [&'a [u8]],
    /// The last prompt since the opening.
    latest: &'a [u8],
}

impl Gap<'_> {
    /// Its prompts, last first.
    fn prompts(&self, answer_lines: &AnswerLines) -> Vec<Prompt> {
        let mut lines = self.last_lines().peekable();
        let Some(line) = lines.next().filter(|line| line.len() <= MAX_PROMPT_BYTES) else {
            return Vec::new();
        };
        let text = self.reads.text(&line);
        let (is_known, is_repeat) = (self.known.contains(&text), self.repeats_opening(text));
        if self.is_within_word() || (self.is_echo(text) && !is_known) {
            return Vec::new();
        }
        if !is_known && let Some(prompts) = self.known_after_answer(&line, answer_lines) {
            return prompts;
        }
        if !is_repeat && let Some(prompts) = self.question_with_options() {
            return prompts;
        }
        let has_asked_so = !text.ends_with(b"\n") || self.opening.iter().any(|it| asks(it));
        let last = if asks(text) || (is_repeat && has_asked_so) {
            self.sure(line)
        } else if self.may_be_prompt(&line) {
            self.doubtful(line)
        } else {
            return Vec::new();
        };
        let (kind, is_doubtful) =
            (if last.is_doubtful { last.kind } else { Kind::Banner }, last.is_doubtful);
        let mut prompts = vec![last];
        while let Some(range) = lines.next_if(|line| self.is_worded(line, asks)) {
            prompts.push(Prompt { range, kind: Kind::Aside, is_doubtful: false });
        }
        let menu = lines.zip(self.opening.iter().skip(prompts.len()));
        let menu = menu.take_while(|(line, first)| is_repeat && self.reads.text(line) == **first);
        prompts.extend(menu.map(|(range, _)| Prompt { range, kind, is_doubtful }));
        prompts
    }

    /// The prompts of a last `line` in which an answer without a line end precedes a known prompt.
    fn known_after_answer(
        &self,
        line: &Range<usize>,
        answer_lines: &AnswerLines,
    ) -> Option<Vec<Prompt>> {
        let text = self.reads.text(line);
        // `Again: ` is not `Agai` and `n: `, so a word is split only where its start is expected.
        let is_in_word = |rest: &[u8]| rest.last().is_some_and(u8::is_ascii_lowercase);
        let ends_text = |it: &&&[u8]| {
            let rest = text.strip_suffix(**it).unwrap_or_default();
            let is_one_word = is_in_word(rest) && it.first().is_some_and(u8::is_ascii_lowercase);
            !is_blank(rest)
                && (!is_one_word || answer_lines.has(rest))
                && (!text.ends_with(b"\n") || is_in_word(rest))
        };
        let rest = line.start..line.end - self.known.iter().find(ends_text)?.len();
        let may_lead = may_ask(self.reads.text(&rest)) && !is_in_word(self.reads.text(&rest));
        let words = may_lead.then(|| Prompt { range: rest.clone(), ..self.doubtful(line.clone()) });
        Some([self.sure(rest.end..line.end)].into_iter().chain(words).collect())
    }

    /// The last lines, if they are a question and the options below it.
    fn question_with_options(&self) -> Option<Vec<Prompt>> {
        let is_option = |line: &Range<usize>| wording::is_option(self.reads.text(line));
        let options = self.last_lines().take_while(is_option).count();
        let question = self.last_lines().nth(options)?;
        let prompt = |range| self.sure_as(range, Kind::Line);
        (options > 1 && self.is_worded(&question, wording::is_request))
            .then(|| self.last_lines().take(options + 1).map(prompt).collect())
    }

    /// Whether a last `line` that does not plainly ask may be a prompt all the same.
    fn may_be_prompt(&self, line: &Range<usize>) -> bool {
        let Self { reads, opening, latest, .. } = *self;
        let (text, above) = (reads.text(line), &reads.output[self.before.printed..line.start]);
        let (is_line, is_repeat) = (text.ends_with(b"\n"), self.repeats_opening(text));
        let is_again = || is_repeat || AnswerLines::digest(text) == AnswerLines::digest(latest);
        let repeats_input =
            |it: &[u8]| wording::word_count(it) > 0 && Vocabulary::of(text).covers(it);
        let tells =
            || opening.is_empty() || wording::states(text) || repeats_input(self.last_typed());
        // It speaks of what the first prompt did, and the answers above it do not.
        let is_on_topic = LazyCell::new(|| {
            let first = Vec::from_iter(opening.first().into_iter().flat_map(|it| topics(it)));
            topics(text).any(|it| first.contains(&it) && !wording::quotes(above, it.as_bytes()))
        });
        let stands_alone = is_blank(above) && (text != latest || self.follows_count(text));
        let has_evidence = || stands_alone || *is_on_topic || wording::continues(text);
        let is_numbered = || is_line && text.iter().any(u8::is_ascii_digit) && *is_on_topic;
        (may_ask(text) || is_repeat || is_numbered())
            && (!is_blank(&reads.input[self.now.taken..]) || is_again())
            && (!is_line || is_repeat || (!tells() && has_evidence()))
    }

    /// Whether `text` is all that was printed after a first line of input with one whole number. It
    /// then asks for each of that many items, and is no answer that happens to recur.
    fn follows_count(&self, text: &[u8]) -> bool {
        let Reads { input, output, requests, .. } = self.reads;
        let [first, second, ..] = requests[..] else { return false };
        output[first.printed..second.printed].trim_ascii() == text.trim_ascii()
            && input[..second.taken].trim_ascii().iter().all(u8::is_ascii_digit)
    }

    fn last_lines(&self) -> impl Iterator<Item = Range<usize>> {
        self.reads.last_lines(self.before.printed..self.now.printed)
    }

    /// The last line of input that was read before it.
    fn last_typed(&self) -> &[u8] {
        let typed = self.reads.input[self.before.taken..self.now.taken].trim_ascii_end();
        typed.rsplit(|&byte| byte == b'\n').next().unwrap_or_default()
    }

    /// Whether `text` asks only because it quotes an input that does.
    fn is_echo(&self, text: &[u8]) -> bool {
        wording::quotes(text, self.last_typed()) && asks(self.last_typed())
    }

    /// Whether `line` is short enough, and of its own accord has the wording that `test` looks for.
    fn is_worded(&self, line: &Range<usize>, test: fn(&[u8]) -> bool) -> bool {
        let text = self.reads.text(line);
        text.len() <= MAX_PROMPT_BYTES && test(text) && !self.is_echo(text)
    }

    fn repeats_opening(&self, text: &[u8]) -> bool {
        self.opening.first() == Some(&text)
    }

    /// Whether the read that follows goes on with a word of the input.
    fn is_within_word(&self) -> bool {
        let (read, unread) = self.reads.input.split_at(self.now.taken);
        [read.last(), unread.first()]
            .iter()
            .all(|it| it.is_some_and(|it| !it.is_ascii_whitespace()))
    }

    fn sure(&self, range: Range<usize>) -> Prompt {
        let is_line = self.reads.text(&range).ends_with(b"\n");
        self.sure_as(range, if is_line { Kind::Line } else { Kind::Unfinished })
    }

    /// A prompt of this `kind`, unless it asks for a later value on a line of input.
    fn sure_as(&self, range: Range<usize>, kind: Kind) -> Prompt {
        let (read, unread) = self.reads.input.split_at(self.now.taken);
        let next = unread.iter().find(|&&byte| byte == b'\n' || !byte.is_ascii_whitespace());
        let is_mid_line = [read.last(), next].iter().all(|it| it.is_some_and(|&it| it != b'\n'));
        Prompt { range, kind: if is_mid_line { Kind::MidLine } else { kind }, is_doubtful: false }
    }

    fn doubtful(&self, range: Range<usize>) -> Prompt {
        let is_line = self.reads.text(&range).ends_with(b"\n");
        Prompt {
            range,
            kind: if is_line { Kind::Sentence } else { Kind::Words },
            is_doubtful: true,
        }
    }
}
