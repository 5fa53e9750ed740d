//! Right answers among other text: prompts, labels and debug lines.

use std::collections::HashSet;

use super::{Suspect, Texts, filled, joined};
use crate::explain::manner::{Manner, is_number, pieces};
use crate::explain::quote;
use crate::results::HintKind;

/// With one of these, the text around an answer turns it into another: `not prime`.
const DENIALS: [&str; 8] = ["not", "no", "non", "never", "cannot", "isn", "doesn", "un"];
/// How a line begins that speaks to a person.
const REQUESTS: [&str; 6] = ["enter", "please", "input", "type", "give", "welcome"];

/// An output without some of its text.
#[derive(Default)]
struct Cleaned<'a> {
    lines: Vec<String>,
    /// The first that was taken from a line with an answer.
    label: Option<&'a str>,
    /// The first whole line that was dropped, with its number.
    dropped: Option<(usize, &'a str)>,
    /// Whether any dropped line looks like the program's notes to its author.
    debugs: bool,
}

struct Cleaner<'a> {
    texts: &'a Texts<'a>,
    manner: Manner,
    input: HashSet<&'a str>,
}

pub fn suspects(texts: &Texts<'_>) -> Vec<Suspect> {
    // Other text can only make an output longer than the answer, if there is just one answer.
    let size = |text: &str| text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
    if texts.how.is_some_and(|how| how.tolerance.is_none())
        && size(texts.output) <= size(texts.expected)
    {
        return Vec::new();
    }
    let mut manner = texts.manner.clone();
    manner.learn(texts.input, texts.expected);
    let cleaner = Cleaner { texts, manner, input: filled(texts.input).take(2000).collect() };
    let mut suspects = Vec::new();
    let aligned = cleaner.aligned();
    let blind = [Cleaner::without_labels, Cleaner::without_words, |_: &_, _| None];
    let blind = blind.into_iter().filter(|_| aligned.is_none() && cleaner.is_worth_a_blind_try());
    let blind: Vec<_> = blind.filter_map(|strip| cleaner.blind(strip)).collect();
    for cleaned in aligned.iter().chain(&blind) {
        let Some((kind, text)) = cleaned.hint() else { continue };
        let mended = joined(&cleaned.lines);
        // A prompt often brings an empty line along.
        let compact = joined(filled(&mended));
        suspects.push(Suspect::new(kind, text.clone(), mended));
        suspects.extend(texts.how.map(|_| Suspect::new(kind, text, compact)));
    }
    suspects
}

/// Gives a line's answer, and the first text that was taken from it.
type Strip<'a> = fn(&Cleaner<'a>, &'a str) -> Option<(String, &'a str)>;

impl<'a> Cleaner<'a> {
    /// Finds each expected line in turn, alone or inside a line of the output.
    fn aligned(&self) -> Option<Cleaned<'a>> {
        let (mut wanted, mut cleaned) =
            (filled(self.texts.expected).peekable(), Cleaned::default());
        let mut spare =
            filled(self.texts.output).count().checked_sub(filled(self.texts.expected).count())?;
        let mut lines = self.texts.output.lines().enumerate().peekable();
        while let Some((at, line)) = lines.next() {
            let due = wanted.peek().copied();
            // `sum = 3` just before the answer `3` is a debug line, and not the answer itself.
            let comes_bare = spare > 0 && lines.peek().map(|(_, it)| it.trim_end()) == due;
            if line.trim().is_empty() {
                cleaned.lines.push(line.to_owned());
            } else if Some(line.trim_end()) == due {
                cleaned.lines.push(line.to_owned());
                wanted.next();
            } else if let Some(label) =
                due.filter(|_| !comes_bare).and_then(|it| self.around(line, it))
            {
                cleaned.label.get_or_insert(label);
                cleaned.lines.extend(wanted.next().map(str::to_owned));
            } else {
                spare = spare.checked_sub(1).filter(|_| self.is_stray(line))?;
                cleaned.drop(at, line);
            }
        }
        wanted.next().is_none().then_some(cleaned)
    }

    /// The text before `answer` in `line`, or else that after it, if it only decorates it.
    fn around(&self, line: &'a str, answer: &str) -> Option<&'a str> {
        let start = line.rfind(answer.trim_start())?;
        let end = start + answer.trim_start().len();
        let mut bounds =
            pieces(line).scan(0, |end, piece| Some(*end + piece.len()).inspect(|it| *end = *it));
        let is_whole = (start == 0 || bounds.any(|at| at == start)) && bounds.any(|at| at == end);
        let (before, after) = (&line[..start], &line[end..]);
        let denies = |piece: &str| DENIALS.contains(&&*piece.to_lowercase());
        let is_label = self.manner.has_foreign(before)
            || self.manner.has_foreign(after)
            || (self.input.contains(before.trim_end()) && after.trim().is_empty());
        let is_sole =
            !pieces(after).any(is_number) && !pieces(before).chain(pieces(after)).any(denies);
        (is_whole && is_label && is_sole).then_some(if before.trim().is_empty() {
            after
        } else {
            before
        })
    }

    fn is_stray(&self, line: &str) -> bool {
        self.manner.is_stray(line)
            || (self.input.contains(line.trim_end()) && !self.texts.expected.contains(line))
    }

    /// Lines compare as text in `lines` mode, so there the expected ones would have been found.
    fn is_worth_a_blind_try(&self) -> bool {
        self.texts.how.is_none_or(|how| how.ignore_case || how.mode != crate::check::Mode::Lines)
    }

    /// Cleans by the look of the lines alone, for answers that differ from the expected text.
    fn blind(&self, strip: Strip<'a>) -> Option<Cleaned<'a>> {
        let mut cleaned = Cleaned::default();
        for (at, line) in self.texts.output.lines().enumerate() {
            if !self.manner.is_stray(line) {
                cleaned.lines.push(line.to_owned());
                continue;
            }
            let is_answer =
                |(rest, _): &(String, _)| !rest.trim().is_empty() && !self.manner.is_stray(rest);
            match strip(self, line).filter(is_answer) {
                Some((answer, label)) => {
                    cleaned.label.get_or_insert(label);
                    cleaned.lines.push(answer);
                }
                None => cleaned.drop(at, line),
            }
        }
        // What is left must be an answer of a likely size, to be worth a checker's run.
        let [left, due] =
            [&joined(&cleaned.lines), self.texts.expected].map(|it| filled(it).count());
        let unstripped = cleaned.label.is_some() && self.is_answer_without_strays(left, due);
        (left > 0 && (left > 1) == (due > 1) && !unstripped).then_some(cleaned)
    }

    /// Whether dropping every stray line leaves the expected number, as stripping them did not.
    fn is_answer_without_strays(&self, left: usize, due: usize) -> bool {
        let mut plain = filled(self.texts.output).filter(|line| !self.manner.is_stray(line));
        let Some(first) = plain.next() else { return false };
        let rest = plain.count();
        left != due && (rest + 1 == due || first.trim().parse() == Ok(rest))
    }

    /// Keeps what follows the last prompt or label: `Enter 6 rows: 1 0 1` gives `1 0 1`.
    fn without_labels(&self, line: &'a str) -> Option<(String, &'a str)> {
        let (at, sign) = line.rmatch_indices([':', '?', '=', '>', '：']).next()?;
        let answer = line[at + sign.len()..].trim_start();
        Some((answer.to_owned(), &line[..line.len() - answer.len()]))
    }

    /// Keeps the familiar pieces: `The path has 17 cells.` gives `17`.
    fn without_words(&self, line: &'a str) -> Option<(String, &'a str)> {
        if pieces(line).any(|piece| DENIALS.contains(&&*piece.to_lowercase())) {
            return None;
        }
        let kept: String =
            pieces(line).map(|it| if self.manner.is_foreign(it) { " " } else { it }).collect();
        let first = kept.split_whitespace().next()?;
        let (before, _) = line.split_once(first)?;
        let label = if before.contains(char::is_alphabetic) { before } else { line };
        Some((kept.split_whitespace().collect::<Vec<_>>().join(" "), label))
    }
}

impl<'a> Cleaned<'a> {
    fn drop(&mut self, at: usize, line: &'a str) {
        let words = line.trim().to_lowercase();
        let asks =
            words.ends_with([':', '?', '：']) || REQUESTS.iter().any(|it| words.starts_with(it));
        self.debugs |= !asks || words.contains("debug");
        self.dropped.get_or_insert((at + 1, line));
    }

    fn hint(&self) -> Option<(HintKind, String)> {
        const RIGHT: &str = "Your answers are right, but you also print";
        if let Some((number, line)) = self.dropped.filter(|_| self.debugs && self.label.is_none()) {
            let text = format!(
                "{RIGHT} other lines, such as {} in line {number}. Remove them, or print them to \
                 stderr, which is not checked.",
                quote(line)
            );
            return Some((HintKind::DebugOutput, text));
        }
        let extra = self.label.or(self.dropped.map(|(_, line)| line))?;
        let text = match pieces(extra).all(|it| !it.contains(char::is_alphabetic))
            && pieces(extra).any(is_number)
        {
            true => format!("{RIGHT} other signs, as in {}. Print only the answers.", quote(extra)),
            false => format!("{RIGHT} {}. Print only the answers.", quote(extra)),
        };
        Some((HintKind::Prompt, text))
    }
}
