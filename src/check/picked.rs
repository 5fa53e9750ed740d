//! Compares the items that are picked out of two whole texts, and explains the first that differs.

use std::collections::VecDeque;
use std::ops::Range;

use super::cursor::Position;
use super::difference::{self, Difference};
use super::items::{Places, trim_end};
use super::rules::{Comparison, Mode};
use super::search;
use crate::diff::{Diff, Equivalence, ItemPair, Line, align, is_space};

/// A diff is given this many items before the first difference, and as many after it.
const NEARBY_ITEMS: usize = 64;

/// One comparison of two texts. In each array of two, the expected side is first.
pub struct Picked<'a> {
    pub rules: &'a Comparison,
    pub texts: [&'a [u8]; 2],
}

/// The first difference, before it is put into words.
pub struct Mismatch<'a> {
    /// The last pairs that agree.
    agreed: VecDeque<ItemPair>,
    /// The items that differ. One is absent if its text has no more.
    places: [Option<Range<usize>>; 2],
    /// The items that follow those.
    rest: Option<[Places<'a>; 2]>,
}

impl<'a> Picked<'a> {
    pub fn mismatch(&self) -> Option<Mismatch<'a>> {
        if self.rules.mode == Mode::Contains {
            return self.missing_line();
        }
        let (mut agreed, mut items) = (VecDeque::new(), self.texts.map(|it| self.rules.items(it)));
        loop {
            match items.each_mut().map(Iterator::next) {
                [None, None] => return None,
                [Some(a), Some(b)] if self.rules.same_item(self.at(0, &a), self.at(1, &b)) => {
                    remember(&mut agreed, a, b)
                }
                places => return Some(Mismatch { agreed, places, rest: Some(items) }),
            }
        }
    }

    fn missing_line(&self) -> Option<Mismatch<'a>> {
        let (mut agreed, mut tokens) = (VecDeque::new(), search::tokens(self.rules, self.texts[1]));
        for line in self.rules.items(self.texts[0]) {
            let places = match search::find(self.rules, self.texts, line.clone(), &mut tokens) {
                Ok(found) => {
                    remember(&mut agreed, line, found);
                    continue;
                }
                Err(Some(near_miss)) => near_miss.map(Some),
                Err(None) => [Some(line), None],
            };
            return Some(Mismatch { agreed, places, rest: None });
        }
        None
    }

    fn at(&self, side: usize, place: &Range<usize>) -> &'a [u8] {
        &self.texts[side][place.clone()]
    }

    pub fn explain(&self, Mismatch { agreed, places, rest }: Mismatch<'_>) -> Difference {
        let same = |expected: &[u8], output: &[u8]| self.rules.same_item(expected, output);
        let common = match &places {
            [Some(a), Some(b)] if !matches!(self.rules.mode, Mode::Numbers | Mode::Contains) => {
                self.rules.common_start(self.at(0, a), self.at(1, b)).into()
            }
            _ => [0, 0],
        };
        let last = agreed.back().map(|pair| pair.places.clone().map(Option::unwrap_or_default));
        // White space at the end of a text is part of it only as far as it was an item.
        let ends = [0, 1].map(|side| {
            let end = trim_end(self.texts[side], 0..self.texts[side].len(), is_space).end;
            end.max(last.as_ref().map_or(0, |last| last[side].start))
        });
        let starts = [0, 1].map(|side| match &places[side] {
            Some(place) => place.start + common[side],
            None => ends[side],
        });
        let mut positions = [0, 1].map(|side| Position::of(self.texts[side], starts[side]));

        let is_below_last = |side: usize| match &last {
            Some(last) => {
                let between = self.texts[side].get(last[side].start..starts[side]);
                between.is_some_and(|between| between.contains(&b'\n'))
            }
            None => ends[side] > 0,
        };
        let mut below = self.aligned(&places, rest);
        if places[1].is_none() && self.rules.is_partial() && is_below_last(1) {
            // The last line gave no item, so it is likely to be where the missing one was meant.
            below[0].places[1] = Some(ends[1]..ends[1]);
        } else if places[1].is_none() && last.is_some() && is_below_last(0) {
            positions[1] = Position { line: positions[1].line + 1, column: 1 };
        }
        let pairs: Vec<_> = agreed.into_iter().chain(below).collect();
        let equivalence = Equivalence { spacing: self.rules.spacing(), same: &same };
        let diff = Diff::of_items(self.texts, &pairs, starts[1], &equivalence);

        let items = [0, 1].map(|side| {
            places[side].as_ref().map(|place| Line::of(self.at(side, place), common[side]))
        });
        let found_until = last.map(|[_, place]| Position::of(self.texts[1], place.start).line);
        let summary = self.summary(&diff, positions, items, found_until, starts[0]);
        let [expected_position, position] = positions;
        Difference { position, expected_position, summary, diff }
    }

    /// The items that differ and those after them, paired so that one too many shifts no other.
    fn aligned(
        &self,
        first: &[Option<Range<usize>>; 2],
        mut rest: Option<[Places<'_>; 2]>,
    ) -> Vec<ItemPair> {
        let places = [0, 1].map(|side| {
            let rest = rest.iter_mut().flat_map(|rest| &mut rest[side]).take(NEARBY_ITEMS);
            first[side].clone().into_iter().chain(rest).collect::<Vec<_>>()
        });
        let [expected, output] =
            [0, 1].map(|side| places[side].iter().map(|it| self.at(side, it)).collect::<Vec<_>>());
        let mut pairs = align(&expected, &output, &|a, b| self.rules.same_item(a, b));
        // Past the last item that was taken, an item is unknown rather than absent.
        let is_last = |index: &Option<usize>| *index == Some(NEARBY_ITEMS);
        let known = pairs.iter().position(|pair| pair.indices.iter().any(is_last));
        pairs.truncate(known.map_or(usize::MAX, |index| index + 1));
        let place = |side: usize, index: Option<usize>| Some(places[side][index?].clone());
        let pairs = pairs.iter().map(|pair| ItemPair {
            places: [0, 1].map(|side| place(side, pair.indices[side])),
            same: pair.same,
        });
        pairs.collect()
    }

    /// Quotes `line`, the expected line whose item is at `start`. A long line may begin with a
    /// prompt, so only the pattern's match in it is quoted.
    fn quote_expected(&self, start: usize, line: Option<&Line>) -> String {
        let text = self.texts[0];
        let mut matches = self.rules.extract.iter().flat_map(|it| it.regex().find_iter(text));
        let is_long = line.is_some_and(|it| it.fit(difference::QUOTED_COLUMNS) != *it);
        match matches.find(|it| it.end() > start).filter(|_| is_long) {
            Some(found) => {
                let form = Line::of(found.as_bytes().trim_ascii(), 0);
                format!("`{}`", form.fit(2 * difference::QUOTED_COLUMNS).text())
            }
            None => difference::quote(line),
        }
    }

    /// `found_until` is the output's line that holds the last right item, and `start` is where
    /// the expected text differs.
    fn summary(
        &self,
        diff: &Diff,
        [expected, Position { line, .. }]: [Position; 2],
        [wanted, printed]: [Option<Line>; 2],
        found_until: Option<u64>,
        start: usize,
    ) -> String {
        let quote = |item: &Option<Line>| {
            difference::quote(
                item.as_ref().filter(|it| !self.rules.is_partial() || !it.spans.is_empty()),
            )
        };
        let changed = || diff.rows.iter().filter(|row| row.changed);
        let mut wanted_lines = changed().filter_map(|row| row.expected.as_ref());
        let wanted_line = wanted_lines.find(|shown| shown.number == expected.line);
        let after = found_until.map_or(String::new(), |line| format!(" after line {line}"));
        let (is_numeric, has_pattern) =
            (self.rules.mode == Mode::Numbers, self.rules.extract.is_some());
        let (item, got) = (quote(&wanted), quote(&printed));
        let sentence = match (wanted, printed) {
            (_, None) if self.texts[1].iter().all(|&byte| is_space(byte)) => {
                format!("you print nothing, expected {item}")
            }
            (_, Some(_)) if self.rules.mode == Mode::Contains => {
                let shown = changed().find_map(|row| row.output.as_ref());
                let (got, wanted) = (difference::quote(shown), difference::quote(wanted_line));
                format!("line {line}: you print {got}, expected it to contain {wanted}")
            }
            (Some(_), Some(_)) => format!("line {line}: you print {got}, expected {item}"),
            (None, _) if is_numeric => {
                format!("line {line}: you print {got}, expected no more numbers")
            }
            (None, _) if has_pattern => {
                format!("line {line}: you print {got}, expected no more answers")
            }
            (None, _) => format!("line {line}: you print {got}, expected nothing more"),
            _ if self.rules.mode == Mode::Contains => format!("your output lacks {item}{after}"),
            _ if has_pattern => {
                let more = if found_until.is_some() { "further " } else { "" };
                let form = self.quote_expected(start, wanted_line);
                format!("you print no {more}answer in the form of {form}")
            }
            _ if is_numeric && found_until.is_none() => {
                format!("you print no number, expected {item}")
            }
            _ if is_numeric => format!("you print too few numbers, expected {item} next"),
            _ => format!("your output ends{after}, expected {item} next"),
        };
        difference::with_legend(sentence, diff)
    }
}

fn remember(agreed: &mut VecDeque<ItemPair>, expected: Range<usize>, output: Range<usize>) {
    if agreed.len() == NEARBY_ITEMS {
        agreed.pop_front();
    }
    agreed.push_back(ItemPair { places: [Some(expected), Some(output)], same: true });
}
