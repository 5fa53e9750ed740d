//! The texts of a wrong answer, and how to mend the output token by token.

use std::fmt;
use std::ops::Range;

use crate::check::{Comparison, Difference, Mode, words};
use crate::explain::failed_run::{MAX_QUOTED_CHARS, quote};
use crate::explain::output_profile::{OutputProfile, header_lines};
use crate::explain::pieces::pieces;
use crate::results::{Claim, Hint, HintKind};

/// A wrong output, with all that a hint on it may draw on.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub input: &'a str,
    pub expected: &'a str,
    /// This is never blank.
    pub output: &'a str,
    /// The same as it was printed, with any bytes that are not UTF-8.
    pub bytes: &'a [u8],
    /// The student's code.
    pub source: &'a str,
    /// What the language prints for the result of a function that returns nothing.
    pub no_value: Option<&'a str>,
    pub profile: &'a OutputProfile,
    /// Whether the program's language lacks integers of a fixed size.
    pub never_wraps: bool,
    /// Whether the problem lets a program ask for its input.
    pub allows_prompts: bool,
    /// This is absent where a checker decides, and `expected` is just one right output of many.
    pub comparison: Option<&'a Comparison>,
}

/// A possible mistake: its hint, and the output as it would be without it.
pub struct Suspect {
    pub hint: Hint,
    pub mended: String,
    pub claim: Claim,
}

impl Suspect {
    pub fn new(kind: HintKind, text: String, mended: impl Into<String>) -> Self {
        Self { hint: Hint { kind, text }, mended: mended.into(), claim: Claim::Slip }
    }

    /// The same mistake, as one that a single case may show by chance.
    pub fn by_pattern(self, name: &str) -> Self {
        Self { claim: Claim::Pattern(name.to_owned()), ..self }
    }
}

/// A token of the output that is not the expected one.
pub struct Change<'a> {
    pub line: usize,
    pub printed: &'a str,
    pub expected: &'a str,
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (printed, expected) = (quote(self.printed), quote(self.expected));
        write!(f, "in line {} you print {printed}, expected {expected}", self.line)
    }
}

impl<'a> Texts<'a> {
    /// The output with each wrong token put right, if `explains` accounts for them all, and those
    /// tokens. Spacing stays as it was.
    pub fn mend(&self, explains: impl Fn(&str, &str) -> bool) -> Option<(String, Vec<Change<'a>>)> {
        let mut wanted = self.tokens(self.expected).map(|place| self.expected.get(place));
        let (mut mended, mut changes, mut line, mut copied) = (String::new(), Vec::new(), 1, 0);
        for place in self.tokens(self.output) {
            let (printed, expected) = (self.output.get(place.clone())?, wanted.next()??);
            if !self.is_same(printed, expected) {
                let between = self.output.get(copied..place.start)?;
                line += between.matches('\n').count();
                for (printed, expected) in parts(printed, expected, &explains)? {
                    changes.push(Change { line, printed, expected });
                }
                mended.extend([between, expected]);
                copied = place.end;
            }
        }
        mended.push_str(&self.output[copied..]);
        (wanted.next().is_none() && !changes.is_empty()).then_some((mended, changes))
    }

    /// Where the tokens of `text` lie that the comparison looks at.
    fn tokens(&self, text: &'a str) -> Box<dyn Iterator<Item = Range<usize>> + 'a> {
        let text = text.as_bytes();
        let Some(partial) = self.partial() else { return Box::new(words(text)) };
        Box::new(partial.items(text).flat_map(|Range { start, end }| {
            words(&text[start..end]).map(move |word| start + word.start..start + word.end)
        }))
    }

    /// The comparison, if it passes over some of the text.
    pub fn partial(&self) -> Option<&'a Comparison> {
        self.comparison.filter(|it| it.is_partial())
    }

    /// Whether `text` could be what makes an output wrong. No hint may blame one that could not.
    pub fn counts(&self, text: &str) -> bool {
        self.partial().is_none_or(|it| {
            it.mode != Mode::Contains && it.items(text.as_bytes()).next().is_some()
        })
    }

    pub fn is_same(&self, printed: &str, expected: &str) -> bool {
        let accepts = |it: &Comparison| match it.picks_items() {
            true => it.same_item(expected.as_bytes(), printed.as_bytes()),
            false => it.accepts_bytes(expected.as_bytes(), printed.as_bytes()),
        };
        printed == expected || self.comparison.is_some_and(accepts)
    }

    /// Names the input that a wrong line answers: `line 317: for h8 g7 you print 2, expected 4`.
    pub fn query_summary(&self, difference: &Difference) -> Option<String> {
        let Self { input, expected, output, profile, .. } = *self;
        let line = difference.position.line;
        let count = |text: &str| text.trim_end().lines().count();
        let answers = count(expected);
        // An input's only line is in plain view, and a line too many or too few shifts the rest.
        if line != difference.expected_position.line || answers < 2 || count(output) != answers {
            return None;
        }
        // Where a line is missing from the whole output, its position is only a guess.
        if self.comparison.is_some_and(|it| it.mode == Mode::Contains) {
            return None;
        }
        let header = header_lines(input, expected).filter(|it| profile.always_has_header(*it))?;
        let index = usize::try_from(line - 1).ok()?;
        let query = input.lines().nth(index + header)?.trim();
        let line_of = |text: &'a str| text.lines().nth(index).map(str::trim_end);
        let (printed, wanted) = (line_of(output)?, line_of(expected)?);
        // The usual summary is better at long lines and at what cannot be seen.
        let is_legible = |text: &str| {
            let is_seen = |c: char| c.is_alphanumeric() || c.is_ascii_graphic() || c == ' ';
            (1..=MAX_QUOTED_CHARS).contains(&text.len()) && text.chars().all(is_seen)
        };
        let show = |text: &str| if text.contains(' ') { quote(text) } else { text.to_owned() };
        let values = format!("you print {}, expected {}", show(printed), show(wanted));
        let are_legible = [query, printed, wanted].into_iter().all(is_legible);
        are_legible.then(|| format!("line {line}: for {query} {values}"))
    }
}

/// Two tokens, or else their pieces that differ, if `explains` accounts for those. So it sees the
/// numbers of `(1.5,2.0).` too.
fn parts<'a>(
    printed: &'a str,
    expected: &'a str,
    explains: impl Fn(&str, &str) -> bool,
) -> Option<Vec<(&'a str, &'a str)>> {
    if explains(printed, expected) {
        return Some(vec![(printed, expected)]);
    }
    let differing = pieces(printed).zip(pieces(expected)).filter(|(a, b)| a != b);
    let differing: Vec<_> = differing.collect();
    let is_aligned = pieces(printed).count() == pieces(expected).count();
    (is_aligned && differing.iter().all(|(a, b)| explains(a, b))).then_some(differing)
}

pub fn nonblank_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

pub fn joined(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().fold(String::new(), |text, line| text + line.as_ref() + "\n")
}
