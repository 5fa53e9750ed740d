//! Suspects mistakes in a wrong output. Each comes with the output as it would be without that
//! mistake, and becomes a hint only if that passes.

mod extra;
mod form;
mod numbers;
#[cfg(test)]
mod tests;

use super::manner::Manner;
use crate::check::Comparison;
use crate::results::{Hint, HintKind};

pub struct Texts<'a> {
    pub input: &'a str,
    pub expected: &'a str,
    /// Not blank.
    pub output: &'a str,
    pub manner: &'a Manner,
    /// The program's language has no integers of a fixed size.
    pub never_wraps: bool,
    /// Absent where a checker decides, and `expected` is just one right output of many.
    pub how: Option<&'a Comparison>,
}

pub struct Suspect {
    pub hint: Hint,
    pub mended: String,
}

impl Suspect {
    fn new(kind: HintKind, text: String, mended: impl Into<String>) -> Self {
        Self { hint: Hint { kind, text }, mended: mended.into() }
    }
}

/// A token of the output that is not the expected one.
struct Change<'a> {
    line: usize,
    printed: &'a str,
    expected: &'a str,
}

impl<'a> Texts<'a> {
    /// The likeliest first, each worked out only when it is asked for.
    pub fn suspects(&self) -> impl Iterator<Item = Suspect> {
        let aligned: [fn(&Texts<'_>) -> Option<Suspect>; 7] = [
            form::whitespace,
            form::letter_case,
            form::truncated,
            numbers::overflow,
            numbers::off_by_one,
            numbers::precision,
            form::order,
        ];
        let loose: [fn(&Texts<'_>) -> Vec<Suspect>; 2] = [extra::suspects, |it| it.guesses()];
        let mut tried = vec![self.output.to_owned()];
        (aligned.into_iter().filter_map(|suspect| suspect(self)))
            .chain(loose.into_iter().flat_map(|suspects| suspects(self)))
            .filter(|_| !self.expected.trim().is_empty())
            .filter(move |it| {
                !tried.contains(&it.mended) && {
                    tried.push(it.mended.clone());
                    true
                }
            })
    }

    /// For a checker, whose other right outputs cannot be lined up with the expected one. A guess
    /// is worth its run only if it makes the output begin and end more as that does.
    fn guesses(&self) -> Vec<Suspect> {
        if self.how.is_some() {
            return Vec::new();
        }
        let wanted = landmarks(self.expected);
        let likeness = |output: &str| -> u32 {
            let marks = landmarks(output).into_iter().zip(&wanted).enumerate();
            marks.map(|(at, (mark, wanted))| u32::from(mark == *wanted) << at).sum()
        };
        let before = likeness(self.output);
        // Only the first line differs, and a count there is true: no slip shows.
        if before >> 1 == 0b111 {
            return Vec::new();
        }
        let guesses = numbers::shifted(self).into_iter().chain(form::rearranged(self));
        let mut guesses: Vec<_> = guesses.map(|it| (likeness(&it.mended), it)).collect();
        // It must lose no likeness, and end as it should with its count as it should be.
        guesses.retain(|(after, _)| {
            *after != before && after & before == before && after >> 2 == 0b11
        });
        guesses.sort_by_key(|(after, _)| std::cmp::Reverse(after.count_ones()));
        guesses.into_iter().map(|(_, guess)| guess).collect()
    }

    /// The output with each wrong token put right, if `explains` accounts for them all, and those
    /// tokens. Spacing stays as it was.
    fn mend(&self, explains: impl Fn(&str, &str) -> bool) -> Option<(String, Vec<Change<'a>>)> {
        let (mut wanted, mut mended, mut changes) =
            (self.expected.split_ascii_whitespace(), String::new(), Vec::new());
        let mut line = 1;
        for chunk in self.output.split_inclusive(|c: char| c.is_ascii_whitespace()) {
            let printed = chunk.trim_ascii_end();
            let mut token = printed;
            if !printed.is_empty() {
                let expected = wanted.next()?;
                if !self.is_same(printed, expected) {
                    explains(printed, expected).then_some(())?;
                    changes.push(Change { line, printed, expected });
                    token = expected;
                }
            }
            mended.extend([token, &chunk[printed.len()..]]);
            line += usize::from(chunk.ends_with('\n'));
        }
        (wanted.next().is_none() && !changes.is_empty()).then_some((mended, changes))
    }

    fn is_same(&self, printed: &str, expected: &str) -> bool {
        printed == expected
            || self
                .how
                .is_some_and(|how| how.accepts_bytes(expected.as_bytes(), printed.as_bytes()))
    }
}

/// Without spacing: the first line, the second, the last, and whether the first counts the rest.
fn landmarks(output: &str) -> [String; 4] {
    let lines: Vec<_> = filled(output).collect();
    let squeezed =
        |line: Option<&&str>| line.map_or(String::new(), |it| it.split_whitespace().collect());
    let first = squeezed(lines.first());
    let counts = first == lines.len().saturating_sub(1).to_string();
    [first, squeezed(lines.get(1)), squeezed(lines.last()), counts.to_string()]
}

/// The lines that are not blank.
fn filled(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

fn joined(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().fold(String::new(), |text, line| text + line.as_ref() + "\n")
}
