//! Right answers among other text: prompts, labels and debug lines.

use std::collections::HashSet;

use super::spacing;
use super::texts::{Suspect, Texts, joined, nonblank_lines};
use crate::check::Mode;
use crate::explain::failed_run::quote;
use crate::explain::output_profile::{MAX_LINES, OutputProfile};
use crate::explain::pieces::{is_number, pieces};
use crate::results::HintKind;

/// With one of these, the text around an answer turns it into another: `not prime`.
const DENIALS: [&str; 8] = ["not", "no", "non", "never", "cannot", "isn", "doesn", "un"];
/// How a line begins that speaks to a person.
const REQUESTS: [&str; 6] = ["enter", "please", "input", "type", "give", "welcome"];

const ASKING_SIGNS: [char; 3] = [':', '?', '：'];

/// An output without some of its text.
#[derive(Default)]
struct Cleaned<'a> {
    lines: Vec<String>,
    /// The first label that was taken from a line with an answer.
    label: Option<&'a str>,
    /// The first whole line that was dropped, with its number.
    dropped: Option<(usize, &'a str)>,
    /// Whether any dropped line looks like the program's notes to its author.
    has_debug_line: bool,
    /// Whether any of the text that was taken is itself an answer.
    has_answer: bool,
}

struct Cleaner<'a> {
    texts: &'a Texts<'a>,
    profile: OutputProfile,
    input: HashSet<&'a str>,
}

pub fn suspects(texts: &Texts<'_>) -> Vec<Suspect> {
    // Other text can only make an output longer than the answer, if there is just one answer.
    let size = |text: &str| text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
    if texts.comparison.is_some_and(|it| it.tolerance.is_none())
        && size(texts.output) <= size(texts.expected)
    {
        return Vec::new();
    }
    // Garbage is no text that the student could leave out. A prompt may be in another encoding.
    let is_garbage = |c: char| match c {
        char::REPLACEMENT_CHARACTER => texts.source.is_ascii(),
        _ => c.is_control() && !c.is_ascii_whitespace() && c != '\x1B',
    };
    if texts.output.contains(is_garbage) {
        return Vec::new();
    }
    let mut profile = texts.profile.clone();
    profile.learn(texts.input, texts.expected);
    let cleaner =
        Cleaner { texts, profile, input: nonblank_lines(texts.input).take(MAX_LINES).collect() };
    // In `lines` mode, lines compare as text, so `aligned` finds any that are right.
    let may_differ = texts.comparison.is_none_or(|it| it.ignore_case || it.mode != Mode::Lines);
    let mut candidates = Vec::from_iter(cleaner.aligned());
    if candidates.is_empty() && may_differ {
        let strips = [Cleaner::without_labels, Cleaner::without_words, |_: &_, _| None];
        candidates.extend(strips.into_iter().filter_map(|strip| cleaner.by_appearance(strip)));
    }
    let mut suspects = Vec::new();
    for cleaned in candidates {
        let Some((kind, text)) = cleaned.hint(texts.allows_prompts) else { continue };
        // Only the text that the hint names is taken out, so a missing line end stays missing.
        let end = if texts.output.ends_with('\n') { "\n" } else { "" };
        suspects.push(Suspect::new(kind, text, cleaned.lines.join("\n") + end));
    }
    suspects
}

/// Where most words do not count, a prompt still may: `Enter 2 numbers:` has a number.
pub fn counted_prompt(texts: &Texts<'_>) -> Option<Suspect> {
    let comparison = texts.partial()?;
    let (mut first, mut lines) = (None, Vec::new());
    for line in texts.output.lines() {
        let asks = REQUESTS.iter().any(|it| line.trim_start().to_lowercase().starts_with(it));
        let prompt = line.split_inclusive([':', '?', '>', '：']).next().unwrap_or_default();
        let prompt = Some(prompt).filter(|it| (asks || it.ends_with('?')) && texts.counts(it));
        first = first.or(prompt);
        lines.push(&line[prompt.map_or(0, str::len)..]);
    }
    let prompt = first?;
    let item = prompt.get(comparison.items(prompt.as_bytes()).next()?)?;
    let text = format!(
        "Your answers are right, but the {} in {} is taken for an answer too. Leave it out.",
        quote(item),
        quote(prompt)
    );
    Some(Suspect::new(HintKind::Prompt, text, joined(lines)))
}

/// A prompt on a line of its own, above answers that are spaced wrongly too.
pub fn misspaced_after_prompt(texts: &Texts<'_>) -> Option<Suspect> {
    let is_prompt =
        |line: &&str| asks(line) && texts.counts(line) && !texts.expected.contains(line);
    let (prompts, rest): (Vec<_>, Vec<_>) = texts.output.lines().partition(is_prompt);
    let prompt = quote(prompts.first()?);
    spacing::whitespace(&Texts { output: &joined(rest), ..*texts })?;
    let text =
        format!("Your answers are right, but you also print {prompt}, and your spacing differs.");
    Some(Suspect::new(HintKind::Prompt, text, texts.expected))
}

/// Gives a line's answer, and the first text that was taken from it.
type Strip<'a> = fn(&Cleaner<'a>, &'a str) -> Option<(String, &'a str)>;

impl<'a> Cleaner<'a> {
    /// Finds each expected line in turn, alone or inside a line of the output.
    fn aligned(&self) -> Option<Cleaned<'a>> {
        let Texts { output, expected, .. } = *self.texts;
        let (mut wanted, mut cleaned) = (nonblank_lines(expected).peekable(), Cleaned::default());
        let mut spare =
            nonblank_lines(output).count().checked_sub(nonblank_lines(expected).count())?;
        let mut lines = output.lines().enumerate().peekable();
        while let Some((index, line)) = lines.next() {
            let answer = wanted.peek().copied();
            // `sum = 3` just before the answer `3` is a debug line, and not the answer itself.
            let comes_bare = spare > 0 && lines.peek().map(|(_, it)| it.trim_end()) == answer;
            if line.trim().is_empty() {
                cleaned.lines.push(line.to_owned());
            } else if Some(line.trim_end()) == answer {
                cleaned.lines.push(line.to_owned());
                wanted.next();
            } else if !comes_bare && let Some(label) = answer.and_then(|it| self.label(line, it)) {
                self.note_label(&mut cleaned, label);
                let spaces = &line[line.trim_end().len()..];
                cleaned.lines.extend(wanted.next().map(|it| [it, spaces].concat()));
            } else {
                let is_echo = self.input.contains(line.trim_end()) && !expected.contains(line);
                let has_value = |line: &str| line.contains(char::is_alphanumeric);
                let is_mere_sign =
                    !has_value(line) && nonblank_lines(expected).take(MAX_LINES).all(has_value);
                let is_stray = is_echo || is_mere_sign || self.profile.is_stray(line);
                spare = spare.checked_sub(1).filter(|_| is_stray)?;
                self.drop_line(&mut cleaned, index, line);
            }
        }
        wanted.next().is_none().then_some(cleaned)
    }

    fn note_label(&self, cleaned: &mut Cleaned<'a>, label: &'a str) {
        if self.texts.counts(label) {
            cleaned.label.get_or_insert(label);
            cleaned.has_answer |= !asks(label) && self.profile.has_answer(label);
        }
    }

    fn drop_line(&self, cleaned: &mut Cleaned<'a>, index: usize, line: &'a str) {
        if !self.texts.counts(line) {
            return;
        }
        // In any language, a fixed sentence before the first answer speaks to a person.
        let is_greeting = cleaned.lines.iter().all(|it| it.trim().is_empty())
            && line.split_whitespace().nth(2).is_some()
            && ['"', '\'']
                .iter()
                .any(|it| self.texts.source.contains(&format!("{it}{}", line.trim())));
        let is_prompt = (asks(line) || is_greeting) && !line.to_lowercase().contains("debug");
        // A debug line may quote an answer, as `found = yes` does, and has words of its own then.
        let is_own = self.texts.partial().is_none() && self.profile.has_foreign(line);
        cleaned.has_answer |= !is_prompt && !is_own && self.profile.has_answer(line);
        // A second `8 is the median` has only words of the answer.
        let mut words = pieces(line).filter(|it| it.starts_with(char::is_alphabetic)).peekable();
        let is_expected =
            |word: &str| pieces(self.texts.expected).take(MAX_LINES).any(|it| it == word);
        cleaned.has_answer |= !is_prompt && words.peek().is_some() && words.all(is_expected);
        // Where answers are made of the input's letters, a scrap of those is a wrong answer.
        let is_scrap = line.chars().all(char::is_alphabetic) && !self.input.contains(line);
        cleaned.has_answer |= is_scrap && self.texts.input.contains(line);
        cleaned.has_answer |= ["None", "undefined"].contains(&line.trim());
        cleaned.has_debug_line |= !is_prompt;
        cleaned.dropped.get_or_insert((index + 1, line));
    }

    /// The text before `answer` in `line`, or else that after it, if it only decorates it.
    fn label(&self, line: &'a str, answer: &str) -> Option<&'a str> {
        let start = line.rfind(answer.trim_start())?;
        let end = start + answer.trim_start().len();
        let mut bounds =
            pieces(line).scan(0, |end, piece| Some(*end + piece.len()).inspect(|it| *end = *it));
        // Where no answer has a digit, the `11` of `11YES` is left over from debugging.
        let is_numbered = !self.texts.expected.contains(|c: char| c.is_ascii_digit())
            && line[..start].contains(|c: char| c.is_ascii_digit())
            && line[..start].chars().all(|c| c.is_ascii_digit() || c == ' ')
            && answer.trim_start().starts_with(char::is_alphabetic);
        if is_numbered && line[end..].trim().is_empty() {
            return Some(&line[..start]);
        }
        let is_whole =
            (start == 0 || bounds.any(|index| index == start)) && bounds.any(|index| index == end);
        let (before, after) = (&line[..start], &line[end..]);
        let is_label = self.profile.has_foreign(before)
            || self.profile.has_foreign(after)
            || (self.input.contains(before.trim_end()) && after.trim().is_empty());
        let is_sole = !pieces(after).any(is_number) && !denies(before) && !denies(after);
        // The 3 of `Enter 3 numbers:` is no answer.
        let is_in_prompt = after.trim_end().ends_with(ASKING_SIGNS);
        let indent = &answer[..answer.len() - answer.trim_start().len()];
        let before = before.strip_suffix(indent).unwrap_or(before);
        let label = if before.trim().is_empty() { after } else { before };
        (is_whole && is_label && is_sole && !is_in_prompt).then_some(label)
    }

    /// Cleans by the look of the lines alone, for answers that differ from the expected text.
    fn by_appearance(&self, strip: Strip<'a>) -> Option<Cleaned<'a>> {
        let mut cleaned = Cleaned::default();
        for (index, line) in self.texts.output.lines().enumerate() {
            if !self.profile.is_stray(line) {
                cleaned.lines.push(line.to_owned());
                continue;
            }
            let is_answer =
                |(rest, _): &(String, _)| !rest.trim().is_empty() && !self.profile.is_stray(rest);
            match strip(self, line).filter(is_answer) {
                Some((answer, label)) => {
                    self.note_label(&mut cleaned, label);
                    cleaned.lines.push(answer);
                }
                None => self.drop_line(&mut cleaned, index, line),
            }
        }
        // What is left must be an answer of a likely size, to be worth a checker's run.
        let [left, wanted] =
            [&joined(&cleaned.lines), self.texts.expected].map(|it| nonblank_lines(it).count());
        let unstripped = cleaned.label.is_some() && self.is_answer_without_strays(left, wanted);
        (left > 0 && (left > 1) == (wanted > 1) && !unstripped).then_some(cleaned)
    }

    /// Whether dropping every stray line leaves the expected number, as stripping them did not.
    fn is_answer_without_strays(&self, left: usize, wanted: usize) -> bool {
        let mut plain = nonblank_lines(self.texts.output).filter(|it| !self.profile.is_stray(it));
        let Some(first) = plain.next() else { return false };
        let rest = plain.count();
        left != wanted && (rest + 1 == wanted || first.trim().parse() == Ok(rest))
    }

    /// Keeps what follows the last prompt or label: `Enter 6 rows: 1 0 1` gives `1 0 1`.
    fn without_labels(&self, line: &'a str) -> Option<(String, &'a str)> {
        let (index, sign) = line.rmatch_indices([':', '?', '=', '>', '：']).next()?;
        let answer = line[index + sign.len()..].trim_start();
        Some((answer.to_owned(), &line[..line.len() - answer.len()]))
    }

    /// Keeps the familiar pieces: `The path has 17 cells.` gives `17`.
    fn without_words(&self, line: &'a str) -> Option<(String, &'a str)> {
        let kept: String =
            pieces(line).map(|it| if self.profile.is_foreign(it) { " " } else { it }).collect();
        let first = kept.split_whitespace().next()?;
        let (before, _) = line.split_once(first)?;
        let label = if before.contains(char::is_alphabetic) { before } else { line };
        (!denies(line)).then(|| (kept.split_whitespace().collect::<Vec<_>>().join(" "), label))
    }
}

pub fn denies(text: &str) -> bool {
    pieces(text).any(|piece| DENIALS.contains(&&*piece.to_lowercase()))
}

fn asks(text: &str) -> bool {
    let lower = text.trim().to_lowercase();
    lower.ends_with(ASKING_SIGNS) || REQUESTS.iter().any(|it| lower.starts_with(it))
}

impl Cleaned<'_> {
    fn hint(&self, allows_prompts: bool) -> Option<(HintKind, String)> {
        const RIGHT: &str = "Your answers are right, but you also print";
        if self.has_answer {
            return None;
        }
        let debug_line = self.dropped.filter(|_| self.has_debug_line && self.label.is_none());
        if let Some((number, line)) = debug_line {
            let text = format!(
                "{RIGHT} other lines, such as {} in line {number}. Remove them, or print them to \
                 stderr, which is not checked.",
                quote(line)
            );
            return Some((HintKind::DebugOutput, text));
        }
        let extra = self.label.or(self.dropped.map(|(_, line)| line))?;
        let is_numeric = !extra.contains(char::is_alphabetic) && pieces(extra).any(is_number);
        let lead = if is_numeric { "more than that, as in " } else { "" };
        let remedy = match allows_prompts {
            true => {
                "Remove it, or if it is a prompt, end it with a colon and print it just before you read"
            }
            false => "Print only the answers",
        };
        let text = format!("{RIGHT} {lead}{}. {remedy}.", quote(extra));
        Some((HintKind::Prompt, text))
    }
}
