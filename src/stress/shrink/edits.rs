//! Edits that make an input smaller and mend its counts. Each gives the candidates to try.

use std::ops::Range;

use crate::language::scan::offset;

/// A line with more tokens than this holds data, and no counts.
pub const MAX_HEADER_TOKENS: usize = 5;
/// How far back a count is looked for, besides in the first line.
const MAX_HEADER_LINES: usize = 64;
/// How many numbers are tried as the count of what is cut.
const MAX_GUESSES: usize = 3;
/// How many lines in a row are tried as arrays that share one count.
const MAX_ARRAYS: usize = 4;
/// Above this many lines, the edits whose number grows with their square are left out.
const MAX_PAIRED_LINES: usize = 24;
/// How many values are tried for a number, besides 0 and 1.
const MAX_HALVINGS: usize = 6;

type Edit = (Range<usize>, String);

/// A number that may count something.
struct Count {
    line: usize,
    span: Range<usize>,
    value: usize,
}

impl Count {
    fn reduced(&self, by: usize) -> Edit {
        (self.span.clone(), self.value.saturating_sub(by).to_string())
    }
}

/// One line without its line end. It is empty if there is no such line.
pub fn line(text: &str, index: usize) -> &str {
    text.lines().nth(index).unwrap_or(&text[text.len()..])
}

/// The numbers in the short lines before line `end`: the first line's, then the nearest.
fn counts(text: &str, end: usize) -> Vec<Count> {
    let lines: Vec<_> = text.lines().take(end).collect();
    let near = (1..lines.len()).rev().take(MAX_HEADER_LINES);
    let headers = (0..lines.len().min(1)).chain(near);
    let headers =
        headers.filter(|&index| lines[index].split_whitespace().nth(MAX_HEADER_TOKENS).is_none());
    let numbers = |index: usize| {
        lines[index].split_whitespace().filter_map(move |token| {
            Some(Count { line: index, span: span(text, token), value: number(token)? })
        })
    };
    headers.flat_map(numbers).collect()
}

fn deletion(range: Range<usize>) -> Edit {
    (range, String::new())
}

pub fn rows(text: &str, range: Range<usize>, has_validator: bool) -> Vec<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let cut = deletion(span(text, lines[range.start]).start..span(text, lines[range.end - 1]).end);
    let counts = counts(text, range.start);
    let mended = |count: &Count| edited(text, [count.reduced(range.len()), cut.clone()]);
    let exact = counts.iter().filter(|it| it.line + 1 + it.value == lines.len());
    let mut candidates: Vec<_> = exact.clone().take(MAX_GUESSES).map(mended).collect();
    if !has_validator {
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
    // A number may count one section among several, or the tests that these lines are one of.
    let covers = counts.iter().filter(|it| it.value >= range.len() && it.value < lines.len());
    let covers = covers.filter(|it| it.line + it.value + 1 >= range.end || it.line == 0);
    candidates.extend(covers.take(MAX_GUESSES).map(mended));
    let tests = counts.first().filter(|it| it.line == 0 && it.value > 1 && it.value < lines.len());
    candidates.extend(tests.map(|tests| edited(text, [tests.reduced(1), cut.clone()])));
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
    /// Whether the cells are tokens, and not characters.
    spaced: bool,
    /// Whether the header's one number is its height too.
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
        let is_uniform = rows.iter().all(|row| row.is_ascii() && width_of(row) == width);
        let has_height = header.iter().any(|count| count.value == rows.len());
        let count = header.swap_remove(header.iter().rposition(|it| it.value == width)?);
        (is_uniform && has_height).then_some(Self { width, spaced, is_square, count })
    }
}

pub fn columns(text: &str, range: Range<usize>) -> Vec<String> {
    let Some(grid) = Grid::of(text).filter(|grid| range.len() < grid.width) else {
        return Vec::new();
    };
    let cuts = text.split_inclusive('\n').skip(1).enumerate().map(|(index, row)| {
        let start = span(text, row).start;
        let cells = match grid.spaced {
            _ if grid.is_square && range.contains(&index) => 0..row.len(),
            true => token_span(row, range.clone()),
            false => range.clone(),
        };
        deletion(start + cells.start..start + cells.end)
    });
    vec![edited(text, cuts.chain([grid.count.reduced(range.len())]))]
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

pub fn tokens(text: &str, index: usize, range: Range<usize>, has_validator: bool) -> Vec<String> {
    let line = line(text, index);
    let (start, length) = (span(text, line).start, line.split_whitespace().count());
    let cut_from = |line: &str| {
        let (start, within) = (span(text, line).start, token_span(line, range.clone()));
        deletion(start + within.start..start + within.end)
    };
    let mut counts = counts(text, index);
    counts.retain(|count| count.value == length && (count.line == 0 || count.line + 1 == index));
    // The line may begin with its own count.
    if let Some(first) = spans(line).next().filter(|_| range.start > 0)
        && line[first.clone()].parse() == Ok(length - 1)
    {
        let span = start + first.start..start + first.end;
        counts.insert(0, Count { line: index, span, value: length - 1 });
    }
    let mut candidates = Vec::new();
    let is_long = |line: &&str| line.split_whitespace().count() == length;
    let alike: Vec<_> = text.lines().skip(index).take_while(is_long).take(MAX_ARRAYS).collect();
    for count in counts.iter().take(MAX_GUESSES) {
        let others = text.lines().skip(count.line + 1).filter(is_long).count();
        let is_sure = counts.len() == 1 && range.len() < count.value && others <= 1;
        if has_validator || is_sure {
            candidates.push(edited(text, [count.reduced(range.len()), cut_from(line)]));
        }
        if has_validator && alike.len() > 1 {
            // Several arrays may share one length.
            let cuts = alike.iter().map(|line| cut_from(line));
            candidates.push(edited(text, cuts.chain([count.reduced(range.len())])));
        }
    }
    candidates.extend(has_validator.then(|| edited(text, [cut_from(line)])));
    candidates
}

pub fn characters(text: &str, index: usize, range: Range<usize>) -> Vec<String> {
    let line = line(text, index);
    let start_of = |nth| {
        span(text, line).start + line.char_indices().nth(nth).map_or(line.len(), |(start, _)| start)
    };
    let (cut, length) =
        (deletion(start_of(range.start)..start_of(range.end)), line.chars().count());
    let counts = counts(text, index).into_iter().filter(|count| count.value == length).take(1);
    let mended = counts.map(|count| edited(text, [count.reduced(range.len()), cut.clone()]));
    mended.chain([edited(text, [cut.clone()])]).collect()
}

/// The two likeliest ways to take one line out, where there is a validator.
fn without_line(text: &str, index: usize) -> impl Iterator<Item = String> + use<> {
    rows(text, index..index + 1, true).into_iter().take(2)
}

/// Two lines that undo each other, such as a push and its pop, can only go together.
pub fn two_lines(text: &str, index: usize) -> Option<Vec<String>> {
    let length = text.lines().count();
    let seconds = (index + 1..length).flat_map(|second| without_line(text, second));
    let candidates = seconds.filter_map(|text| without_line(&text, index).next());
    (index < length && length <= MAX_PAIRED_LINES).then(|| candidates.collect())
}

/// A line that uses up some of what the first line provides can only go with that amount.
pub fn line_and_its_amount(text: &str, index: usize) -> Option<Vec<String>> {
    let used = text.lines().nth(index + 1).filter(|_| text.lines().count() <= MAX_PAIRED_LINES)?;
    let amounts = used.split_whitespace().filter_map(|it| it.parse().ok()).take(MAX_HEADER_TOKENS);
    let mut candidates = Vec::new();
    for text in without_line(text, index + 1) {
        for total in counts(&text, 1) {
            candidates.extend(amounts.clone().map(|amount| edited(&text, [total.reduced(amount)])));
        }
    }
    Some(candidates)
}

/// Makes numbers smaller and words shorter. Edit 0 changes all numbers at once. Each later one
/// changes a token with all its equals, or alone.
pub fn simpler(text: &str, index: usize) -> Option<Vec<String>> {
    let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let Some(index) = index.checked_sub(1) else { return Some(scaled(text, words())) };
    let word = words().nth(index)?;
    let equals: Vec<_> = words().filter(|it| *it == word).map(|it| span(text, it)).collect();
    let everywhere = |new: &String| edited(text, equals.iter().map(|it| (it.clone(), new.clone())));
    let Some(value) = number::<u128>(word) else {
        let first: String = word.chars().take(1).collect();
        let shorter = [first, "a".into(), "b".into(), word.chars().skip(1).collect()];
        let shorter = shorter.iter().filter(|new| (1..word.len()).contains(&new.len()));
        return Some(shorter.map(everywhere).collect());
    };
    // Steps that halve find the least value that fails in few tries.
    let steps =
        std::iter::successors(Some(value / 2), |step| Some(step / 2)).take_while(|step| *step > 0);
    let smaller = [0, 1].into_iter().chain(steps.take(MAX_HALVINGS).map(|step| value - step));
    let smaller: Vec<_> = smaller.filter(|new| *new < value).map(|new| new.to_string()).collect();
    let here = smaller.iter().map(|new| edited(text, [(span(text, word), new.clone())]));
    Some(smaller.iter().map(everywhere).chain(here).collect())
}

/// Large numbers that must keep their ratios shrink only together.
fn scaled<'a>(text: &str, words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let lines = text.lines().count() as u128;
    let numbers = words.filter_map(|word| Some((word, number::<u128>(word)?)));
    let large: Vec<_> = numbers.filter(|(_, value)| *value > lines).collect();
    let divided = |by: u128| {
        let divide =
            |&(word, value): &(&str, u128)| (span(text, word), value.div_ceil(by).to_string());
        edited(text, large.iter().map(divide))
    };
    let common = large.iter().fold(0, |common, (_, value)| gcd(common, *value));
    [common, 1000, 10, 2].into_iter().filter(|by| *by > 1).map(divided).collect()
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `0010` is a string of digits, and no number.
fn number<T: std::str::FromStr + ToString>(word: &str) -> Option<T> {
    word.parse().ok().filter(|value: &T| value.to_string() == word)
}

fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_whitespace().map(|token| span(text, token))
}

/// Where `part`, a slice of `text`, is.
fn span(text: &str, part: &str) -> Range<usize> {
    let start = offset(text, part);
    start..start + part.len()
}

/// `text` with these replacements, which do not overlap.
fn edited(text: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|(range, _)| range.start);
    let (mut result, mut from) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        result.extend([&text[from..range.start.max(from)], &new]);
        from = range.end.max(from);
    }
    result + &text[from..]
}
