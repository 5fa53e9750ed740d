//! Makes a failing input smaller, one edit at a time, for as long as it still fails.

mod cuts;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

/// Above this many lines or tokens, the edits whose number grows with their square are left out.
const FEW: usize = 24;

/// How far edits may go.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Freedom {
    /// A validator weeds out what breaks the format.
    Free,
    /// Nothing does, so only whole items are taken out, and no count is ever left untrue.
    Careful,
}

pub enum Reply {
    /// The candidate is valid, and fails in the same way.
    Fails,
    No,
    Stop,
}

struct Stopped;

type Pass<T> = fn(&mut T) -> Result<(), Stopped>;

struct Shrinker<'a> {
    best: String,
    freedom: Freedom,
    /// Of the first input. A list of two pairs looks like a square only once it has shrunk.
    grid: Option<cuts::Grid>,
    deadline: Instant,
    seen: HashSet<blake3::Hash>,
    ask: &'a mut dyn FnMut(&str) -> Reply,
}

/// Offers `ask` ever smaller candidates. Returns whether it ran out of edits before it was stopped.
pub fn shrink(
    input: &str,
    freedom: Freedom,
    deadline: Instant,
    ask: &mut dyn FnMut(&str) -> Reply,
) -> bool {
    Shrinker {
        best: input.to_owned(),
        freedom,
        grid: cuts::Grid::of(input),
        deadline,
        seen: HashSet::new(),
        ask,
    }
    .run()
    .is_ok()
}

impl Shrinker<'_> {
    /// The passes that gain most for their runs come first, and again after each gain.
    fn run(&mut self) -> Result<(), Stopped> {
        let passes: [Pass<Self>; 7] = [
            Self::rows_and_columns,
            |it| it.tokens(|length| length > cuts::HEADER_TOKENS),
            |it| it.each(values::simpler),
            |it| it.each(cuts::two_lines),
            |it| it.each(cuts::line_and_its_amount),
            |it| it.tokens(|length| length <= cuts::HEADER_TOKENS),
            Self::characters,
        ];
        let mut at = 0;
        while let Some(pass) = passes.get(at) {
            let before = self.best.clone();
            pass(self)?;
            at = if self.best == before { at + 1 } else { 0 };
        }
        Ok(())
    }

    fn rows_and_columns(&mut self) -> Result<(), Stopped> {
        let freedom = self.freedom;
        let is_free = freedom == Freedom::Free;
        if is_free || !self.grid.as_ref().is_some_and(|grid| grid.is_square && grid.width > 1) {
            self.ranges(
                |text| cuts::lines(text).len(),
                |text, range| cuts::rows(text, range, freedom),
            )?;
        }
        if is_free || self.grid.is_some() {
            self.ranges(|text| cuts::Grid::of(text).map_or(0, |grid| grid.width), cuts::columns)?;
        }
        Ok(())
    }

    /// Of the lines whose number of tokens `suits`.
    fn tokens(&mut self, suits: fn(usize) -> bool) -> Result<(), Stopped> {
        let freedom = self.freedom;
        let lengths: Vec<_> = self.best.lines().map(|it| it.split_whitespace().count()).collect();
        for at in (0..lengths.len()).filter(|&at| suits(lengths[at])) {
            let length = |text: &str| cuts::line(text, at).split_whitespace().count();
            self.ranges(length, |text, range| cuts::tokens(text, at, range, freedom))?;
        }
        Ok(())
    }

    fn characters(&mut self) -> Result<(), Stopped> {
        let lines = if self.freedom == Freedom::Free { cuts::lines(&self.best).len() } else { 0 };
        for at in 0..lines {
            let length = |text: &str| cuts::line(text, at).chars().count();
            self.ranges(length, |text, range| cuts::characters(text, at, range))?;
        }
        Ok(())
    }

    /// Tries to cut out all of the items, then each half, each quarter, and so on down to one.
    fn ranges(
        &mut self,
        count: impl Fn(&str) -> usize,
        cut: impl Fn(&str, Range<usize>) -> Vec<String>,
    ) -> Result<(), Stopped> {
        self.in_time()?;
        let mut end = count(&self.best);
        let mut length = end.next_power_of_two();
        while length > 0 {
            // From the end, since a header is at the start and what follows a failure is idle.
            while end > 0 {
                let start = end.saturating_sub(length);
                self.offer(cut(&self.best, start..end))?;
                end = start.min(count(&self.best));
            }
            (length, end) = (length / 2, count(&self.best));
        }
        Ok(())
    }

    /// Goes through edits that are numbered from 0, and takes each for as long as it helps.
    fn each(&mut self, edits: fn(&str, usize) -> Option<Vec<String>>) -> Result<(), Stopped> {
        let mut at = 0;
        while self.freedom == Freedom::Free
            && let Some(candidates) = edits(&self.best, at)
        {
            at += usize::from(!self.offer(candidates)?);
        }
        Ok(())
    }

    fn in_time(&self) -> Result<(), Stopped> {
        if Instant::now() < self.deadline { Ok(()) } else { Err(Stopped) }
    }

    /// Takes the first candidate that fails. Each is smaller, so shrinking ends.
    fn offer(&mut self, candidates: Vec<String>) -> Result<bool, Stopped> {
        self.in_time()?;
        for candidate in candidates {
            self.in_time()?;
            let is_smaller = (candidate.len(), &candidate) < (self.best.len(), &self.best);
            if is_smaller && self.seen.insert(blake3::hash(candidate.as_bytes())) {
                match (self.ask)(&candidate) {
                    Reply::Fails => {
                        self.best = candidate;
                        return Ok(true);
                    }
                    Reply::No => {}
                    Reply::Stop => return Err(Stopped),
                }
            }
        }
        Ok(false)
    }
}

/// Where the tokens of `text` are.
fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_whitespace().map(|token| span(text, token))
}

/// Where `part`, a slice of `text`, is.
fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// `text` with these replacements, which do not overlap.
fn edited(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|(range, _)| range.start);
    let (mut result, mut from) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        result.extend([&text[from..range.start.max(from)], &new]);
        from = range.end.max(from);
    }
    result + &text[from..]
}
