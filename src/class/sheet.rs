//! A table as a spreadsheet or an LMS saved it, which can be written back with a few cells changed.
//!
//! The `csv` crate does not say where in the text a cell lies, and that is what keeps all else as
//! it was.

use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use unicode_normalization::UnicodeNormalization;

use crate::disk;
use crate::error::{At, Error, Result};
use crate::text;
use crate::units::{MIB, show_size};

const LARGEST: u64 = 16 * MIB;
/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 16_384;
/// How far down a header is looked for.
const TOP_ROWS: usize = 30;

#[derive(Debug)]
pub struct Sheet {
    /// Its path, for messages.
    pub label: String,
    /// Those below the header that hold anything.
    pub rows: Vec<Row>,
    /// The rows that were taken for a title above the header.
    pub above: Vec<Row>,
    pub header: Option<Row>,
    pub separator: char,
    text: String,
    encoding: &'static Encoding,
    bom: Vec<u8>,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub line: usize,
    /// Without quotes and outer spaces.
    pub cells: Vec<String>,
    spans: Vec<Range<usize>>,
}

impl Row {
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// A title as it is compared: lower-case letters and digits alone.
pub fn title_key(title: &str) -> String {
    title.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A number with a decimal point or a decimal comma. Of both marks, the first is for thousands.
pub fn number(cell: &str) -> Option<f64> {
    let mut text: String = cell.nfkc().collect();
    if let Some((comma, point)) = text.find(',').zip(text.find('.'))
        && comma.abs_diff(point) == 4
    {
        text.remove(comma.min(point));
    }
    text.replacen(',', ".", 1).parse().ok().filter(|number: &f64| number.is_finite())
}

impl Sheet {
    /// The header is the row near the top with the most titles whose key `is_title` knows.
    pub fn read(path: &Path, is_title: fn(&str) -> bool) -> Result<Self> {
        let (label, bytes) = (text::path(path), disk::start(path, LARGEST + 1).at("read", path)?);
        let refuse = |why: &str| Error::new(format!("{label} {why}"));
        if bytes.len() as u64 > LARGEST {
            let why = format!("is larger than {}, the limit for a table", show_size(LARGEST));
            return Err(refuse(&why).hint("check that it is the right file"));
        }
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return Err(refuse("is a workbook, not a text table").hint("save it as CSV"));
        }
        let encoding = text::encoding_of(&bytes);
        let (bom, body) = bytes.split_at(Encoding::for_bom(&bytes).map_or(0, |(_, length)| length));
        let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(body) else {
            let why = format!("is not valid {} throughout", encoding.name());
            return Err(refuse(&why).hint("save it as CSV in UTF-8"));
        };
        let (separator, header) = dialect(&text, is_title);
        let rows = Rows::new(&text, separator).collect::<Result<Vec<_>, _>>();
        let mut rows = rows.map_err(|(line, fault)| {
            Error::new(format!("{label}:{line}: {fault}"))
                .hint("mend this line, or save the file again from a spreadsheet")
        })?;
        let mut above: Vec<_> = rows.drain(..header.map_or(0, |header| header + 1)).collect();
        let header = above.pop();
        Ok(Self {
            label,
            rows,
            header,
            above,
            separator,
            text: text.into(),
            encoding,
            bom: bom.into(),
        })
    }

    /// Takes the row above `first` for the header, whatever its titles.
    pub fn start_at(&mut self, first: usize) {
        self.header = self.rows.drain(..first).next_back().or(self.header.take());
    }

    pub fn titles(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }

    /// The file with new values for some cells, each by row and column, and all else the same.
    pub fn with(&self, mut changes: Vec<(usize, usize, String)>) -> Vec<u8> {
        changes.sort();
        let (mut text, mut done, mut last) = (String::new(), 0, None);
        for (row, column, value) in changes {
            let spans = &self.rows[row].spans;
            let end = spans.last().map_or(0, |span| span.end);
            let span = spans.get(column).cloned().unwrap_or(end..end);
            text += &self.text[done..span.start];
            // A row may stop short of its empty cells.
            let reached = last.filter(|&(last, _)| last == row).map_or(0, |(_, column)| column);
            let lacking = column.saturating_sub(reached.max(spans.len() - 1));
            text.extend(std::iter::repeat_n(self.separator, lacking));
            let is_quoted =
                self.text[span.clone()].starts_with('"') || value.contains(self.separator);
            text += &if is_quoted { format!("\"{value}\"") } else { value };
            (done, last) = (span.end, Some((row, column)));
        }
        text += &self.text[done..];
        let body: Vec<u8> = match self.encoding {
            encoding if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            encoding if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            encoding => encoding.encode(&text).0.into(),
        };
        [&self.bom[..], &body].concat()
    }
}

/// The separator, and the index of the header among the rows that hold anything.
fn dialect(text: &str, is_title: fn(&str) -> bool) -> (char, Option<usize>) {
    let weigh = |separator| {
        let rows: Vec<_> = Rows::new(text, separator).take(TOP_ROWS).flatten().collect();
        let known = |row: &Row| row.cells.iter().filter(|cell| is_title(&title_key(cell))).count();
        let best =
            rows.iter().enumerate().rev().max_by_key(|(_, row)| (known(row), row.cells.len()));
        let titles = best.map_or(0, |(_, row)| known(row));
        let header = best.map(|(index, _)| index).filter(|_| titles > 0);
        let width = header.map(|at| &rows[at]).or(rows.last()).map_or(0, |row| row.cells.len());
        let alike = rows.iter().filter(|row| width > 1 && row.cells.len() == width).count();
        ((titles, alike), separator, header)
    };
    // Of equals the last wins, so that `Doe, Jane` in a table of one column stays whole.
    let best = [',', ';', '\t'].map(weigh).into_iter().max_by_key(|(weight, ..)| *weight);
    best.map_or((',', None), |(_, separator, header)| (separator, header))
}

/// Yields the rows that hold anything, or the line at which the table breaks off, and why.
struct Rows<'a> {
    text: &'a str,
    separator: char,
    at: usize,
    line: usize,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, separator: char) -> Self {
        // Excel's own way to name the separator.
        let hint = text.lines().next().filter(|line| line.len() == 5 && line.starts_with("sep="));
        Self { text, separator, at: hint.map_or(0, str::len), line: 1 }
    }

    fn break_off(&mut self, fault: String) -> Option<Result<Row, (usize, String)>> {
        self.at = self.text.len();
        Some(Err((self.line, fault)))
    }

    fn cell(&mut self) -> Option<String> {
        let (mut rest, mut value) = (self.text[self.at..].trim_start_matches(' '), String::new());
        let mut is_first = true;
        while let Some(quoted) = rest.strip_prefix('"') {
            let (inside, after) = quoted.split_once('"')?;
            value.extend((!is_first).then_some('"'));
            value += inside;
            (rest, is_first) = (after, false);
        }
        self.line += value.matches('\n').count();
        let end = rest.find([self.separator, '\r', '\n']).unwrap_or(rest.len());
        self.at = self.text.len() - rest.len() + end;
        let value = (value + &rest[..end]).replace(['\u{A0}', '\0'], " ").nfc().collect::<String>();
        // `="007"` and `'007` are how a spreadsheet is told to keep zeros.
        let value = value.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        let formula = value.strip_prefix("=\"").and_then(|value| value.strip_suffix('"'));
        let marked = value.strip_prefix('\'').filter(|rest| !rest.starts_with(char::is_alphabetic));
        Some(formula.or(marked).unwrap_or(value).to_owned())
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, (usize, String)>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.at < self.text.len() {
            let mut row = Row { line: self.line, cells: Vec::new(), spans: Vec::new() };
            loop {
                let start = self.at;
                if row.cells.len() == MOST_COLUMNS {
                    return self.break_off(format!("a row has more than {MOST_COLUMNS} columns"));
                }
                let Some(cell) = self.cell() else {
                    return self.break_off("a quote is never closed".into());
                };
                row.cells.push(cell);
                row.spans.push(start..self.at);
                let rest = &self.text[self.at..];
                self.at += if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) };
                if !rest.starts_with(self.separator) {
                    break;
                }
            }
            self.line += 1;
            if row.cells.iter().any(|cell| !cell.is_empty()) {
                return Some(Ok(row));
            }
        }
        None
    }
}
