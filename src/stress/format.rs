//! Stands in for a missing validator, where nobody is there to check what shrinking has left.

use super::adhoc::AdHoc;
use crate::model::{CaseFile, Test};

/// A statement often asks for two or three items, so an input keeps this many tokens.
const MIN_TOKENS: usize = 4;
/// These are unlike most inputs, so that an answer changes if they are read.
const STRAY_NUMBERS: &str = "9973 9967 9949 9941\n9931 9929 9923 9907\n";

/// What a legal input and the reference show of a problem's format.
pub struct Format<'a> {
    adhoc: &'a AdHoc<'a>,
    legal: &'a str,
    min_tokens: usize,
    reads_on: ReadsOn,
}

/// Whether the reference would read more than an input has, and does not stop where a count says.
#[derive(Default)]
struct ReadsOn {
    /// It takes further values from the last line.
    in_line: bool,
    /// It takes further lines.
    past_line: bool,
}

/// How few tokens an input may have, given how many each visible case has.
pub fn min_tokens(visible: &[usize]) -> usize {
    match visible {
        [first, _, ..] if visible.iter().all(|it| it == first) => *first,
        _ => visible.iter().copied().fold(MIN_TOKENS, usize::min),
    }
}

impl<'a> Format<'a> {
    /// The format of `legal`, which is the input of `test`, if it is a list of like items. Among
    /// unlike ones, such as `push 3` and `pop`, one may depend on another.
    pub fn of(
        adhoc: &'a AdHoc<'a>,
        test: &Test,
        legal: &'a str,
        min_tokens: usize,
    ) -> Option<Self> {
        let mut shapes = legal.lines().skip(1).map(shape);
        let first = shapes.next();
        shapes.all(|shape| Some(shape) == first).then_some(())?;
        let format = Self { adhoc, legal, min_tokens, reads_on: ReadsOn::default() };
        Some(Self { reads_on: format.reads_on(test, legal)?, ..format })
    }

    /// Whether `input`, which is that of `test` and was cut from the legal one, looks legal too.
    pub fn allows(&self, test: &Test, input: &str) -> bool {
        let Self { legal, .. } = self;
        if input.split_whitespace().count() < self.min_tokens {
            return false;
        }
        if !self.reads_on.past_line {
            // If the reference now wants more, then the number that was lowered was no count.
            let stops = |it: ReadsOn| !it.past_line && (!it.in_line || self.reads_on.in_line);
            return self.reads_on(test, input).is_some_and(stops);
        }
        let mut lines = legal.lines();
        let has_header = lines.clone().next().map(shape) != lines.clone().nth(1).map(shape);
        (!has_header || input.lines().next() == legal.lines().next())
            && input.lines().all(|line| lines.any(|it| it == line))
    }

    /// Finds out whether text after the end of `input` makes a difference to the reference.
    fn reads_on(&self, test: &Test, input: &str) -> Option<ReadsOn> {
        let answer =
            |text: String| self.adhoc.answer(&test.with_files(CaseFile::Bytes(text.into()), None));
        let plain = Some(answer(input.to_owned())?);
        let changes = |gap, more| answer([input.trim_end(), gap, more].concat()) != plain;
        let past_line = changes("\n", STRAY_NUMBERS) || changes("\n", self.legal);
        Some(ReadsOn { in_line: changes(" ", STRAY_NUMBERS), past_line })
    }
}

/// For each run of numbers or of words in a line, whether it is of numbers.
fn shape(line: &str) -> Vec<bool> {
    let mut shape: Vec<_> = line.split_whitespace().map(|it| it.parse::<f64>().is_ok()).collect();
    shape.dedup();
    shape
}
