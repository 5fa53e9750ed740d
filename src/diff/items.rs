//! A diff of the real lines of two texts, in which only some items count.
//!
//! Each array of two holds the expected side first, then the printed one.

use std::ops::Range;

use super::emphasis::{self, Emphasis};
use super::input::{Equivalence, RawLine, is_space};
use super::line::Line;
use super::rows::{CONTEXT_ROWS, Diff, MAX_ROWS, Row};
use super::visible::{LegendEntry, must_show_spaces, render_line};

/// Of a long line or item, this many bytes on each side of the focus are looked at.
const NEARBY_BYTES: usize = 2048;

/// Where an expected and a printed item lie, each within one line. Either may be missing.
pub struct ItemPair {
    pub places: [Option<Range<usize>>; 2],
    pub same: bool,
}

/// A row whose lines are still places in the texts, without their line ends.
#[derive(Default)]
struct Draft {
    lines: [Option<Range<usize>>; 2],
    /// What differs, as places in the texts. It is absent while nothing on that side does.
    emphases: [Option<Emphasis>; 2],
    changed: bool,
}

impl Diff {
    /// Shows the output's lines around its byte `focus`, each beside the expected line that its
    /// items answer. One of `pairs` must differ.
    pub fn of_items(
        texts: [&[u8]; 2],
        pairs: &[ItemPair],
        focus: usize,
        equivalence: &Equivalence,
    ) -> Self {
        let mut drafts = drafts(texts, pairs, focus, equivalence);
        let first = drafts.iter().position(|row| row.changed).unwrap_or(0);
        let last = drafts.iter().take(first + MAX_ROWS).rposition(|row| row.changed).unwrap_or(0);
        drafts.truncate((first + MAX_ROWS).min(last + 1 + CONTEXT_ROWS));
        let goes_on = |side: usize| {
            let shown = drafts.iter().filter_map(|row| Some(row.lines[side].as_ref()?.end)).max();
            texts[side][shown.unwrap_or(0)..].iter().any(|&byte| !is_space(byte))
        };
        let (more, mut legend) = (goes_on(0) || goes_on(1), Vec::new());
        let shown = &drafts[first.saturating_sub(CONTEXT_ROWS)..];
        let rows = shown.iter().map(|row| row.render(texts, &mut legend)).collect();
        Self { rows, more, legend }
    }
}

impl Line {
    /// One item by itself, whose first difference is at its byte `focus`.
    pub fn of(item: &[u8], focus: usize) -> Self {
        let (raw, emphasis) = nearby(item, 0..item.len(), &Emphasis { ranges: Vec::new(), focus });
        render_line(raw, &emphasis, false, &mut Vec::new())
    }
}

/// A row for each line of the output from a little above `focus`, and for each missing line.
fn drafts(
    texts: [&[u8]; 2],
    pairs: &[ItemPair],
    focus: usize,
    equivalence: &Equivalence,
) -> Vec<Draft> {
    let [expected, output] = texts;
    let top =
        memchr::memrchr_iter(b'\n', &output[..focus]).nth(CONTEXT_ROWS).map_or(0, |it| it + 1);
    let (mut rows, mut next_line) = (Vec::<Draft>::new(), top);
    let add_line = |rows: &mut Vec<Draft>, next_line: &mut usize| {
        let line = line_at(output, *next_line);
        *next_line = line.end + 1;
        rows.push(Draft { lines: [None, Some(line)], ..Draft::default() });
    };
    let is_full = |rows: &[Draft]| rows.iter().skip_while(|row| !row.changed).count() > MAX_ROWS;
    for pair in pairs {
        let [wanted, printed] = &pair.places;
        let has_wanted = |row: &Draft| row.holds(0, wanted);
        match printed {
            Some(place) if place.start < top && pair.same => continue,
            Some(place) => {
                let before = rows.len();
                while next_line <= place.start {
                    add_line(&mut rows, &mut next_line);
                    if is_full(&rows) {
                        return rows;
                    }
                }
                // A line that lacks its first item is still the answer to its expected line.
                if let Some([lacking, _]) = rows.get(before.wrapping_sub(1)..)
                    && lacking.lines[1].is_none()
                    && has_wanted(lacking)
                {
                    rows[before - 1].lines[1] = rows.pop().and_then(|row| row.lines[1].clone());
                }
            }
            None if rows.last().is_some_and(has_wanted) => {}
            None => rows.push(Draft::default()),
        }
        let index = rows.iter().rposition(|row| row.holds(1, printed));
        let Some(index) = index.or(rows.len().checked_sub(1)) else { continue };
        let row = &mut rows[index];
        if let Some(place) = wanted.as_ref().filter(|_| !has_wanted(row))
            && (row.lines[0].is_none() || (!pair.same && row.emphases[0].is_none()))
        {
            row.lines[0] = Some(line_at(expected, place.start));
        }
        if !pair.same {
            row.mark(texts, pair, equivalence);
        }
    }
    let end = output.trim_ascii_end().len();
    while next_line < end && !is_full(&rows) {
        add_line(&mut rows, &mut next_line);
    }
    rows
}

impl Draft {
    fn holds(&self, side: usize, place: &Option<Range<usize>>) -> bool {
        let both = self.lines[side].as_ref().zip(place.as_ref());
        both.is_some_and(|(line, place)| (line.start..=line.end).contains(&place.start))
    }

    fn mark(&mut self, texts: [&[u8]; 2], pair: &ItemPair, equivalence: &Equivalence) {
        self.changed = true;
        let places = pair.places.clone().map(Option::unwrap_or_default);
        let items = [0, 1].map(|side| &texts[side][places[side].clone()]);
        let equal = items[0].iter().zip(items[1]).take_while(|(a, b)| a == b).count();
        let skipped = equal.saturating_sub(NEARBY_BYTES);
        let [a, b] = items.map(|item| RawLine {
            bytes: &item[skipped..item.len().min(equal + NEARBY_BYTES)],
            ..RawLine::default()
        });
        for (side, found) in emphasis::compare([&a, &b], equivalence).into_iter().enumerate() {
            if self.holds(side, &pair.places[side]) {
                let start = places[side].start + skipped;
                let first = Emphasis { ranges: Vec::new(), focus: start + found.focus };
                let ranges = &mut self.emphases[side].get_or_insert(first).ranges;
                ranges.extend(found.ranges.iter().map(|it| start + it.start..start + it.end));
                // The groups of a pattern may lie within one another.
                ranges.sort_by_key(|range| range.end);
            }
        }
    }

    fn render(&self, texts: [&[u8]; 2], legend: &mut Vec<LegendEntry>) -> Row {
        let sides = [0, 1].map(|side| {
            let (text, Range { start, end }) = (texts[side], self.lines[side].clone()?);
            let plain = Emphasis { ranges: Vec::new(), focus: start };
            let emphasis = self.emphases[side].as_ref().unwrap_or(&plain);
            // White space at the end is shown only where it is at fault.
            let at_fault = emphasis.ranges.last().map_or(start, |range| range.end);
            let end = at_fault.max(start + text[start..end].trim_ascii_end().len());
            Some(nearby(text, start..end, emphasis))
        });
        let show_spaces = sides.iter().flatten().any(|(raw, it)| must_show_spaces(raw, it));
        let [expected, output] = sides.map(|side| {
            side.map(|(raw, emphasis)| render_line(raw, &emphasis, show_spaces, legend))
        });
        Row { expected, output, changed: self.changed }
    }
}

/// The line that holds the byte at `index`, without its end.
fn line_at(text: &[u8], index: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..index]).map_or(0, |end| end + 1);
    start..memchr::memchr(b'\n', &text[index..]).map_or(text.len(), |end| index + end)
}

/// The part of `line` around the focus, with the emphasis counted from the start of that part.
fn nearby<'a>(text: &'a [u8], line: Range<usize>, emphasis: &Emphasis) -> (RawLine<'a>, Emphasis) {
    let focus = emphasis.focus.clamp(line.start, line.end);
    let start = line.start.max(focus.saturating_sub(NEARBY_BYTES));
    let end = line.end.min(focus + NEARBY_BYTES);
    let raw = RawLine {
        number: 1 + memchr::memchr_iter(b'\n', &text[..line.start]).count() as u64,
        bytes: &text[start..end],
        focus: None,
        cut_start: start > line.start,
        cut_end: end < line.end,
    };
    let inside = |index: usize| index.clamp(start, end) - start;
    let ranges = emphasis.ranges.iter().map(|it| inside(it.start)..inside(it.end)).collect();
    (raw, Emphasis { ranges, focus: focus - start })
}
