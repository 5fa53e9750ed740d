//! Edits that take lines, columns, tokens or characters out of an input, and mend its counts.

use std::ops::Range;

use super::{FEW, Freedom, edited, span, spans};

/// A line with more tokens than this holds data, and no counts.
pub const HEADER_TOKENS: usize = 5;
/// How far back a count is looked for, besides in the first line.
const HEADER_LINES: usize = 64;
const MOST_GUESSES: usize = 3;

type Edit = (Range<usize>, String);

/// A number that may count something.
struct Count {
    line: usize,
    span: Range<usize>,
    value: usize,
}

impl Count {
    fn less(&self, by: usize) -> Edit {
        (self.span.clone(), self.value.saturating_sub(by).to_string())
    }
}

/// With their line ends.
pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Without its line end, and empty if there is no such line.
pub fn line(text: &str, at: usize) -> &str {
    text.lines().nth(at).unwrap_or(&text[text.len()..])
}

/// The numbers in the short lines before line `end`: the first line's, then the nearest.
fn counts(text: &str, end: usize) -> Vec<Count> {
    let lines: Vec<_> = text.lines().take(end).collect();
    let near = (1..lines.len()).rev().take(HEADER_LINES);
    let headers = (0..lines.len().min(1)).chain(near);
    let headers = headers.filter(|&at| lines[at].split_whitespace().nth(HEADER_TOKENS).is_none());
    let numbers = |at: usize| {
        lines[at].split_whitespace().filter_map(move |token| {
            let value = token.parse().ok().filter(|value: &usize| value.to_string() == token)?;
            Some(Count { line: at, span: span(text, token), value })
        })
    };
    headers.flat_map(numbers).collect()
}

fn gone(range: Range<usize>) -> Edit {
    (range, String::new())
}

pub fn rows(text: &str, range: Range<usize>, freedom: Freedom) -> Vec<String> {
    let lines = lines(text);
    let cut = gone(span(text, lines[range.start]).start..span(text, lines[range.end - 1]).end);
    let counts = counts(text, range.start);
    let mended = |count: &Count| edited(text, [count.less(range.len()), cut.clone()]);
    let exact = counts.iter().filter(|it| it.line + 1 + it.value == lines.len());
    let mut candidates: Vec<_> = exact.clone().take(MOST_GUESSES).map(mended).collect();
    if freedom == Freedom::Careful {
        return match exact.clone().next() {
            Some(count) if count.line == 0 && count.value > range.len() => {
                // Which of two equal numbers is the count, nothing here could tell.
                let is_plain = exact.filter(|it| it.line == 0).count() == 1;
                candidates.truncate(usize::from(is_plain));
                candidates
            }
            _ if is_list(&lines) && range.len() < lines.len() => vec![edited(text, [cut])],
            _ => Vec::new(),
        };
    }
    candidates.push(edited(text, [cut.clone()]));
    // A count of one section among several, or of the tests that these lines are one of.
    let covers = counts.iter().filter(|it| it.value >= range.len() && it.value < lines.len());
    let covers = covers.filter(|it| it.line + it.value + 1 >= range.end || it.line == 0);
    candidates.extend(covers.take(MOST_GUESSES).map(mended));
    let tests = counts.first().filter(|it| it.line == 0 && it.value > 1 && it.value < lines.len());
    candidates.extend(tests.map(|tests| edited(text, [tests.less(1), cut.clone()])));
    candidates
}

/// Whether the lines look alike, and the first is no header that counts the others.
fn is_list(lines: &[&str]) -> bool {
    let width = |line: &&str| line.split_whitespace().count();
    let counts_rest = |token: &str| token.parse() == Ok(lines.len() - 1);
    let is_text = lines[0].split_whitespace().any(|token| token.parse::<f64>().is_err());
    !lines[0].split_whitespace().any(counts_rest)
        && (is_text || lines.iter().all(|line| width(line) == width(&lines[0])))
}

/// Lines of equal width that follow a header which gives that width.
pub struct Grid {
    pub width: usize,
    /// The cells are tokens, and not characters.
    spaced: bool,
    /// The header's one number is its height too.
    pub is_square: bool,
    count: Count,
}

impl Grid {
    pub fn of(text: &str) -> Option<Self> {
        let rows: Vec<_> = text.lines().skip(1).collect();
        let spaced = rows.first()?.contains(' ');
        let width_of = |row: &&str| if spaced { row.split_whitespace().count() } else { row.len() };
        let width = width_of(&rows[0]);
        let mut header = counts(text, 1);
        let is_square = header.len() == 1;
        let is_even = rows.iter().all(|row| row.is_ascii() && width_of(row) == width);
        let has_height = header.iter().any(|count| count.value == rows.len());
        let count = header.swap_remove(header.iter().rposition(|it| it.value == width)?);
        (is_even && has_height).then_some(Self { width, spaced, is_square, count })
    }
}

pub fn columns(text: &str, range: Range<usize>) -> Vec<String> {
    let Some(grid) = Grid::of(text).filter(|grid| range.len() < grid.width) else {
        return Vec::new();
    };
    let cuts = lines(text).into_iter().skip(1).enumerate().map(|(at, row)| {
        let start = span(text, row).start;
        let cells = match () {
            () if grid.is_square && range.contains(&at) => 0..row.len(),
            () if grid.spaced => token_span(row, range.clone()),
            () => range.clone(),
        };
        gone(start + cells.start..start + cells.end)
    });
    vec![edited(text, cuts.chain([grid.count.less(range.len())]))]
}

/// Where these tokens of `line` are, with the gap on one side.
fn token_span(line: &str, range: Range<usize>) -> Range<usize> {
    let spans: Vec<_> = spans(line).take(range.end + 1).collect();
    match (spans.get(range.end), range.start.checked_sub(1)) {
        (Some(next), _) => spans[range.start].start..next.start,
        (None, Some(before)) => spans[before].end..spans[range.end - 1].end,
        (None, None) => spans[0].start..spans[range.end - 1].end,
    }
}

pub fn tokens(text: &str, at: usize, range: Range<usize>, freedom: Freedom) -> Vec<String> {
    let line = line(text, at);
    let (start, length) = (span(text, line).start, line.split_whitespace().count());
    let cut_from = |line: &str| {
        let (start, within) = (span(text, line).start, token_span(line, range.clone()));
        gone(start + within.start..start + within.end)
    };
    let mut counts = counts(text, at);
    counts.retain(|count| count.value == length && (count.line == 0 || count.line + 1 == at));
    // The line may begin with its own count.
    if let Some(first) = spans(line).next().filter(|_| range.start > 0)
        && line[first.clone()].parse() == Ok(length - 1)
    {
        let span = start + first.start..start + first.end;
        counts.insert(0, Count { line: at, span, value: length - 1 });
    }
    let mut candidates = Vec::new();
    let is_long = |line: &&str| line.split_whitespace().count() == length;
    let alike: Vec<_> = text.lines().skip(at).take_while(is_long).take(4).collect();
    for count in counts.iter().take(MOST_GUESSES) {
        let others = text.lines().skip(count.line + 1).filter(is_long).count();
        let is_sure = counts.len() == 1 && range.len() < count.value && others <= 1;
        if freedom == Freedom::Free || is_sure {
            candidates.push(edited(text, [count.less(range.len()), cut_from(line)]));
        }
        if freedom == Freedom::Free && alike.len() > 1 {
            // Arrays that share one length.
            let cuts = alike.iter().map(|line| cut_from(line));
            candidates.push(edited(text, cuts.chain([count.less(range.len())])));
        }
    }
    candidates.extend((freedom == Freedom::Free).then(|| edited(text, [cut_from(line)])));
    candidates
}

pub fn characters(text: &str, at: usize, range: Range<usize>) -> Vec<String> {
    let line = line(text, at);
    let offset =
        |nth| span(text, line).start + line.char_indices().nth(nth).map_or(line.len(), |it| it.0);
    let (cut, length) = (gone(offset(range.start)..offset(range.end)), line.chars().count());
    let counts = counts(text, at).into_iter().filter(|count| count.value == length).take(1);
    let mended = counts.map(|count| edited(text, [count.less(range.len()), cut.clone()]));
    mended.chain([edited(text, [cut.clone()])]).collect()
}

/// Two lines that undo each other, such as a push and its pop, can only go together.
pub fn two_lines(text: &str, at: usize) -> Option<Vec<String>> {
    let length = lines(text).len();
    (at < length && length <= FEW).then(|| {
        let without =
            |text: &str, at: usize| rows(text, at..at + 1, Freedom::Free).into_iter().take(2);
        let seconds = (at + 1..length).flat_map(|second| without(text, second));
        seconds.filter_map(|text| without(&text, at).next()).collect()
    })
}

/// A line that uses up some of what the first line provides can only go with that amount.
pub fn line_and_its_amount(text: &str, at: usize) -> Option<Vec<String>> {
    let length = lines(text).len();
    (at + 1 < length && length <= FEW).then(|| {
        let amounts = line(text, at + 1).split_whitespace().filter_map(|token| token.parse().ok());
        let amounts: Vec<usize> = amounts.take(HEADER_TOKENS).collect();
        let mut candidates = Vec::new();
        for text in rows(text, at + 1..at + 2, Freedom::Free).iter().take(2) {
            for total in counts(text, 1) {
                candidates.extend(amounts.iter().map(|&amount| edited(text, [total.less(amount)])));
            }
        }
        candidates
    })
}
