//! Tells a program's prompts from its answers, by what it had printed each time that it read.
//!
//! Which text may be a prompt follows from the run and from the problem's [`AnswerLines`], so it is
//! the same in every case. The case's expected output only chooses among a few [`Reading`]s, each
//! of which leaves out all prompts of some kinds. It never picks one line and drops another like
//! it, so a program cannot offer several answers. docs/prompts.md has the rule.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use super::transcript::Transcript;
use super::wording::{self, Vocabulary, asks, is_blank, may_ask, topics};
use crate::model::AnswerLines;
use crate::results::{Dialogue, Speaker};
use crate::sandbox::Typing;

/// A longer line is no prompt.
const MAX_PROMPT_BYTES: usize = 1024;
/// How many different prompts are remembered, to be known when they come again.
const MAX_KNOWN_PROMPTS: usize = 16;
/// How many doubtful lines one warning names.
const MAX_DOUBTS_SHOWN: usize = 20;

/// The kinds of prompt, from the surest to the least sure.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Kind {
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
struct Prompt {
    range: Range<usize>,
    kind: Kind,
    /// Whether only its place, and not its wording, says that it is a prompt.
    is_doubtful: bool,
}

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

/// A line of an author's solution that may have been misjudged.
#[derive(Debug)]
pub struct Doubt {
    is_left_out: bool,
    line: String,
}

impl Doubt {
    /// One warning of the lines that were left out and one of those that were kept, if there are any.
    /// Each doubt comes with the label of its case.
    pub fn warnings(all: &[(String, &Doubt)]) -> Vec<String> {
        let warning = |is_left_out: bool| {
            let mut seen = HashSet::new();
            let alike = all.iter().filter(|(_, it)| it.is_left_out == is_left_out);
            let doubts = Vec::from_iter(alike.filter(|(_, it)| seen.insert(it.form())));
            let (case, _) = doubts.first()?;
            let shown = doubts.iter().take(MAX_DOUBTS_SHOWN);
            let shown = shown.map(|(_, it)| format!("`{}`", crate::text::shorten(&it.line, 60)));
            let lines = Vec::from_iter(shown).join(", ");
            let more = if doubts.len() > MAX_DOUBTS_SHOWN { " and more" } else { "" };
            let (others, subject) =
                if doubts.len() > 1 { (" or later", "and each") } else { ("", "which") };
            let outcome = match is_left_out {
                true => {
                    "left out as a prompt. If it is an answer, write it into the expected output"
                }
                false => {
                    "kept as an answer. If it is a prompt, end it with a colon, and see that no expected output has it"
                }
            };
            Some(format!(
                "on {case}{others}, the reference prints {lines}{more} before a read, {subject} is {outcome}"
            ))
        };
        [true, false].into_iter().filter_map(warning).collect()
    }

    /// What lines share that differ only in their numbers.
    fn form(&self) -> Option<[u8; 32]> {
        AnswerLines::digest(self.line.as_bytes())
    }
}

/// How much a program had printed, and how much it had read, when it asked to read.
#[derive(Debug, Clone, Copy)]
struct Request {
    printed: usize,
    taken: usize,
}

/// A run at a terminal: its input and output, and the prompts in that.
pub struct Session {
    input: Vec<u8>,
    output: Vec<u8>,
    /// How much of the input was read. This is unknown where the requests are guesses.
    taken: Option<usize>,
    requests: Vec<Request>,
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
        let taken = typing.map(|typing| input.len().min(typing.taken as usize));
        let (requests, prompts) = Default::default();
        let mut session =
            Self { input, output, taken, requests, prompts, has_unflushed_prompt: false };
        let unflushed = typing.map(|typing| session.take_requests(typing));
        if typing.is_none() {
            session.requests = guessed_requests(&session.output);
        }
        session.find_prompts(answer_lines);
        session.keep_answers(answer_lines);
        let is_unflushed = |it: &Prompt| {
            unflushed.as_ref().is_some_and(|ends| ends.binary_search(&it.range.end).is_ok())
        };
        session.has_unflushed_prompt = session.prompts.iter().any(is_unflushed);
        session
    }

    /// Returns where each text ends that was not flushed.
    fn take_requests(&mut self, typing: &Typing) -> Vec<usize> {
        let (mut last, mut unflushed) = (Request { printed: 0, taken: 0 }, Vec::new());
        for request in &typing.requests {
            let flushed = self.output.len().min(request.printed as usize);
            let held = request.held.and_then(|held| held.length_in(&self.output[flushed..]));
            last = Request {
                printed: last.printed.max(flushed + held.unwrap_or(0)),
                taken: (request.taken as usize).clamp(last.taken, self.input.len()),
            };
            unflushed.extend(held.map(|_| last.printed));
            self.requests.push(last);
        }
        // A last line without its end shows the end of the input early, and need not be read again.
        let end = self.input.len();
        if !self.input.ends_with(b"\n") && self.taken == Some(end) && last.taken < end {
            self.requests.push(Request { printed: self.output.len(), taken: end });
        }
        unflushed
    }

    fn text(&self, range: &Range<usize>) -> &[u8] {
        &self.output[range.clone()]
    }

    /// The lines in `range` that are not blank, last first. The first given may be unfinished.
    fn last_lines(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut end = range.end;
        let lines = std::iter::from_fn(move || {
            let body = self.output[range.start..end].split_last()?.1;
            let start = range.start + memchr::memrchr(b'\n', body).map_or(0, |at| at + 1);
            Some(start..std::mem::replace(&mut end, start))
        });
        lines.filter(|line| !is_blank(self.text(line)))
    }

    fn find_prompts(&mut self, answer_lines: &AnswerLines) {
        let Some(first) = self.requests.first() else { return };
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
            let found = self.later_prompts([before, now], &opening, &known, latest, answer_lines);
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
        self.prompts = prompts;
    }

    /// Whether `text` is all that was printed after a first line of input with one whole number. It
    /// then asks for each of that many items, and is no answer that happens to recur.
    fn follows_count(&self, text: &[u8]) -> bool {
        let [first, second, ..] = self.requests[..] else { return false };
        let typed = self.input[..second.taken].trim_ascii();
        self.output[first.printed..second.printed].trim_ascii() == text.trim_ascii()
            && typed.iter().all(u8::is_ascii_digit)
    }

    /// Whether one of `lines` is this prompt, or the line that it begins.
    fn is_among(&self, prompt: &Prompt, lines: &AnswerLines) -> bool {
        let text = self.text(&prompt.range);
        if prompt.kind == Kind::Banner {
            return self.last_lines(prompt.range.clone()).any(|line| lines.has(self.text(&line)));
        }
        let rest = &self.output[prompt.range.start..];
        let rest = &rest[..rest.len().min(MAX_PROMPT_BYTES)];
        lines.has(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())])
            || (lines.has(text) && !wording::ends_in_mark(text))
    }

    /// Takes back the prompts that are answers after all.
    fn keep_answers(&mut self, lines: &AnswerLines) {
        let mut prompts = std::mem::take(&mut self.prompts);
        // Text that does not ask stays together, or the wrong answers beside a right one would go.
        let mut kept_kinds = Vec::new();
        prompts.retain(|it| {
            let is_answer = kept_kinds.contains(&it.kind) || self.is_among(it, lines);
            if is_answer && it.kind >= Kind::Words && !kept_kinds.contains(&it.kind) {
                kept_kinds.push(it.kind);
            }
            !is_answer
        });
        prompts.retain(|it| !kept_kinds.contains(&it.kind));
        // Where nothing else is an answer, text that does not ask must not be free to count or not,
        // or one run would pass both where it is expected and where nothing is.
        if is_blank(&self.without(prompts.iter(), BlankLines::None)) {
            let has_input = !is_blank(&self.input);
            let asks_throughout =
                |it: &Prompt| it.kind != Kind::Banner && asks(self.text(&it.range));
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

    /// The prompts between two requests, last first. `opening` has the lines before the first read,
    /// also last first, if they asked for it. `latest` is the last prompt since those.
    fn later_prompts(
        &self,
        pair: [Request; 2],
        opening: &[&[u8]],
        known: &[&[u8]],
        latest: &[u8],
        answer_lines: &AnswerLines,
    ) -> Vec<Prompt> {
        let [before, now] = pair;
        let (read, unread) = self.input.split_at(now.taken);
        let is_space = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
        let mut lines = self.last_lines(before.printed..now.printed).peekable();
        let Some(line) = lines.next().filter(|line| line.len() <= MAX_PROMPT_BYTES) else {
            return Vec::new();
        };
        let text = self.text(&line);
        let is_line = text.ends_with(b"\n");
        let is_known = known.contains(&text);
        let typed = read[before.taken..].trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
        let is_echo = |text: &[u8]| typed.is_some_and(|it| wording::quotes(text, it) && asks(it));
        if !(is_space(read.last()) || is_space(unread.first())) || (is_echo(text) && !is_known) {
            return Vec::new();
        }
        let next = unread.iter().find(|&&byte| byte == b'\n' || !byte.is_ascii_whitespace());
        let is_mid_line = read.last().is_some_and(|&it| it != b'\n') && !is_space(next);
        let sure = |range, kind| Prompt {
            range,
            kind: if is_mid_line { Kind::MidLine } else { kind },
            is_doubtful: false,
        };
        let unsure = if is_line { Kind::Sentence } else { Kind::Words };
        let doubtful = |range| Prompt { range, kind: unsure, is_doubtful: true };
        let is_repeat = opening.first() == Some(&text);

        // An answer without a line end may stand before a prompt that is known. But `Again: ` is not
        // `Agai` and `n: `, so a word is split only where its start is an expected line.
        let is_in_word = |rest: &[u8]| rest.last().is_some_and(u8::is_ascii_lowercase);
        let ends_text = |it: &&&[u8]| {
            let rest = text.strip_suffix(**it).unwrap_or_default();
            let is_one_word = is_in_word(rest) && it.first().is_some_and(u8::is_ascii_lowercase);
            !is_blank(rest)
                && (!is_one_word || answer_lines.has(rest))
                && (!is_line || is_in_word(rest))
        };
        if let Some(prompt) = known.iter().find(ends_text).filter(|_| !is_known) {
            let rest = line.start..line.end - prompt.len();
            let may_lead = may_ask(self.text(&rest)) && !is_in_word(self.text(&rest));
            let kind = if is_line { Kind::Line } else { Kind::Unfinished };
            let words = may_lead.then(|| doubtful(rest.clone()));
            return [sure(rest.end..line.end, kind)].into_iter().chain(words).collect();
        }
        // A question may have its options below it.
        let all = || self.last_lines(before.printed..now.printed);
        let options = all().take_while(|it| wording::is_option(self.text(it))).count();
        let is_question = |it: Range<usize>| {
            let text = self.text(&it);
            it.len() <= MAX_PROMPT_BYTES && wording::is_request(text) && !is_echo(text)
        };
        if options > 1 && !is_repeat && all().nth(options).is_some_and(is_question) {
            return all().take(options + 1).map(|it| sure(it, Kind::Line)).collect();
        }
        let mut prompts = if asks(text)
            || (is_repeat && (!is_line || opening.iter().any(|it| asks(it))))
        {
            vec![sure(line, if is_line { Kind::Line } else { Kind::Unfinished })]
        } else {
            let is_again = || is_repeat || AnswerLines::digest(text) == AnswerLines::digest(latest);
            let repeats_input =
                |it: &[u8]| wording::word_count(it) > 0 && Vocabulary::of(text).covers(it);
            let tells =
                || opening.is_empty() || wording::states(text) || typed.is_some_and(repeats_input);
            let above = &self.output[before.printed..line.start];
            // It speaks of what the first prompt did, and the answers above it do not.
            let is_on_topic = LazyCell::new(|| {
                let first = Vec::from_iter(opening.first().into_iter().flat_map(|it| topics(it)));
                topics(text).any(|it| first.contains(&it) && !wording::quotes(above, it.as_bytes()))
            });
            let stands_alone = is_blank(above) && (text != latest || self.follows_count(text));
            let has_evidence = || stands_alone || *is_on_topic || wording::continues(text);
            let is_numbered = || is_line && text.iter().any(u8::is_ascii_digit) && *is_on_topic;
            if !(may_ask(text) || is_repeat || is_numbered())
                || (is_blank(unread) && !is_again())
                || (is_line && !is_repeat && (tells() || !has_evidence()))
            {
                return Vec::new();
            }
            vec![doubtful(line)]
        };
        let leads = |line: &Range<usize>| {
            line.len() <= MAX_PROMPT_BYTES && asks(self.text(line)) && !is_echo(self.text(line))
        };
        while let Some(range) = lines.next_if(leads) {
            prompts.push(Prompt { range, kind: Kind::Aside, is_doubtful: false });
        }
        let menu = lines.zip(opening.iter().skip(prompts.len()));
        let menu = menu.take_while(|(line, first)| is_repeat && self.text(line) == **first);
        let is_doubtful = prompts[0].is_doubtful;
        let kind = if is_doubtful { unsure } else { Kind::Banner };
        prompts.extend(menu.map(|(range, _)| Prompt { range, kind, is_doubtful }));
        prompts
    }

    /// The readings that suit this expected output, those that leave out the most first. There is
    /// at least one. What plainly asks stays only if its words are expected, and what does not is
    /// left out only if they are not.
    pub fn readings(&self, expected: &[u8]) -> Vec<Reading> {
        let vocabulary = LazyCell::new(|| Vocabulary::of(expected));
        let lines = LazyCell::new(|| AnswerLines::of([(expected, true)]));
        // `Mark 1 ` is a prompt even if an answer has those words, as in `Average mark 1`.
        let is_expected = |it: &Prompt| match it.kind {
            Kind::Words => self.is_among(it, &lines),
            _ => vocabulary.covers(self.text(&it.range)),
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
        let opening = &self.output[..self.requests.first().map_or(0, |it| it.printed)];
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
            let lines = Vec::from_iter(self.last_lines(it.range.clone()));
            lines.into_iter().rev().filter(|line| may_answer(it, self.text(line)))
        });
        let left_out = left_out.filter(|it| seen.insert(AnswerLines::digest(self.text(it))));
        let is_dropped = |line: &Range<usize>| {
            let next = dropped.partition_point(|it| it.range.end < line.end);
            dropped.get(next).is_some_and(|it| it.range.start < line.end)
        };
        // A program that never asks has only answers before its reads.
        let may_prompt = |line: &Range<usize>| {
            let text = self.text(line);
            let is_suspect = !dropped.is_empty() || !text.ends_with(b"\n") || asks(text);
            !is_dropped(line) && is_suspect && wording::word_count(text) > 0
        };
        let reads = self.requests.iter().filter(|it| it.taken < self.input.trim_ascii_end().len());
        let spans =
            reads.scan(0, |start, it| Some(std::mem::replace(start, it.printed)..it.printed));
        let kept = spans.filter_map(|span| self.last_lines(span).next()).find(may_prompt);
        let doubt = |line: Range<usize>, is_left_out| {
            let line = String::from_utf8_lossy(self.text(&line)).trim().to_owned();
            Doubt { is_left_out, line }
        };
        let left_out = left_out.take(MAX_DOUBTS_SHOWN + 1).map(|it| doubt(it, true));
        left_out.chain(kept.map(|it| doubt(it, false))).collect()
    }

    /// Whether the program ended at a `Press Enter to exit`, with no input left for it.
    pub fn ends_at_pause(&self) -> bool {
        self.taken == Some(self.input.len()) && self.last_pause(0).is_some()
    }

    /// The last line of the output from `start`, if it asks for a key.
    fn last_pause(&self, start: usize) -> Option<Range<usize>> {
        let last = self.last_lines(start..self.output.len()).next();
        last.filter(|line| line.len() <= MAX_PROMPT_BYTES && wording::asks_for_key(self.text(line)))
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
        let end = self.output.len();
        for prompt in prompts.chain(std::iter::once(end..end)) {
            let mut text = &self.output[start..prompt.start];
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
        let end = self.requests.first().map(|first| first.printed);
        let dropped = || self.prompts.iter().filter(|it| reading.drops(it));
        let asks_again = dropped().any(|it| Some(it.range.end) > end && it.kind != Kind::Aside);
        is_blank(&self.input)
            || dropped().any(|it| Some(it.range.end) == end && (!it.is_doubtful || asks_again))
    }

    /// Whether the answers hold what is worded as a prompt, though no read followed it.
    pub fn has_stray_prompt(answers: &[u8]) -> bool {
        let lines = answers.split_inclusive(|&byte| byte == b'\n').take(100);
        lines.filter(|line| line.len() <= MAX_PROMPT_BYTES).any(wording::has_asking_word)
    }

    /// The output with the input between its prompts, where the program's reads are known.
    pub fn dialogue(&self) -> Option<Dialogue> {
        let end = Request { printed: self.output.len(), taken: self.taken? };
        let (mut transcript, mut last) = (Transcript::default(), Request { printed: 0, taken: 0 });
        for &request in self.requests.iter().chain([&end]) {
            let typed = &self.input[last.taken..request.taken.max(last.taken)];
            transcript.add(Speaker::Interactor, typed);
            transcript.add(Speaker::Program, &self.output[last.printed..request.printed]);
            last = request;
        }
        Some(Dialogue { is_terminal: true, ..transcript.dialogue() })
    }
}

/// The places where a program would seem to have read, by the wording of its output alone.
fn guessed_requests(output: &[u8]) -> Vec<Request> {
    let (mut ends, mut offset) = (Vec::new(), 0);
    for line in output.split_inclusive(|&byte| byte == b'\n') {
        let mut start = 0;
        for end in
            (1..=line.len().min(MAX_PROMPT_BYTES)).filter(|&end| b" \n".contains(&line[end - 1]))
        {
            let text = &line[start..end];
            let Some(mark) = text.trim_ascii_end().last() else { continue };
            // `Sum: 3` is more likely an answer, unless the output begins so.
            let is_label = b":=".contains(mark) && !output.starts_with(text);
            let is_prompt = match wording::ends_in_mark(text) {
                true => !is_label || wording::has_asking_word(text),
                false => start == 0 && text.ends_with(b"\n") && wording::has_asking_word(text),
            };
            if is_prompt {
                ends.push(offset + end);
                start = end;
            }
        }
        offset += line.len();
    }
    // A question at the very end does not make a banner of all that precedes it.
    if ends.first().is_some_and(|&end| is_blank(&output[end..])) {
        ends.insert(0, 0);
    }
    ends.into_iter().map(|printed| Request { printed, taken: 0 }).collect()
}

#[cfg(test)]
#[path = "prompts_tests.rs"]
mod tests;
