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
        prompts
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

    /// The last line of the output from `start`, if it asks for a key.
    pub fn last_pause(&self, start: usize) -> Option<Range<usize>> {
        let last = self.last_lines(start..self.output.len()).next();
        last.filter(|line| line.len() <= MAX_PROMPT_BYTES && wording::asks_for_key(self.text(line)))
    }
}
