//! The part of a text that lies around its first difference.

use super::{Spacing, is_blank, is_space};

#[derive(Debug, Clone)]
pub struct Window {
    pub bytes: Vec<u8>,
    /// The index at which the texts part; all before it is known to agree.
    pub focus: usize,
    /// The number of the line that holds the focus.
    pub line: u64,
    /// Whether the first byte begins a line.
    pub starts_line: bool,
    /// Whether the last byte ends the text.
    pub ends_text: bool,
}

/// A line without what does not count at its end. With exact spacing, that keeps the line end.
#[derive(Debug, Clone, Copy)]
pub(super) struct RawLine<'a> {
    pub number: u64,
    pub bytes: &'a [u8],
    /// For the line in which the texts part, the index at which they do.
    pub focus: Option<usize>,
    pub cut_start: bool,
    pub cut_end: bool,
}

impl Window {
    /// The bytes from the focus on.
    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.focus..]
    }

    /// Whether the text has only white space left.
    pub fn is_over(&self) -> bool {
        self.ends_text && self.rest().iter().all(|&byte| is_space(byte))
    }

    /// Whether only white space comes before the focus in its line.
    pub fn is_first_in_line(&self) -> bool {
        self.bytes[self.line_start()..self.focus].iter().all(|&byte| is_space(byte))
    }

    fn line_start(&self) -> usize {
        memchr::memrchr(b'\n', &self.bytes[..self.focus]).map_or(0, |end| end + 1)
    }

    /// The whole lines above the focus, nearest first.
    pub(super) fn lines_above(&self, spacing: Spacing) -> impl Iterator<Item = RawLine<'_>> {
        let mut above = &self.bytes[..self.line_start()];
        if !self.starts_line {
            above = &above[memchr::memchr(b'\n', above).map_or(0, |end| end + 1)..];
        }
        let lines = above.split_inclusive(|&byte| byte == b'\n').rev();
        lines.zip((1..self.line).rev()).map(move |(bytes, number)| RawLine {
            number,
            bytes: trim(bytes, spacing),
            focus: None,
            cut_start: false,
            cut_end: false,
        })
    }

    /// The line of the focus and those below it, as far as they count.
    pub(super) fn lines_below(&self, spacing: Spacing) -> impl Iterator<Item = RawLine<'_>> {
        let start = self.line_start();
        let mut below = &self.bytes[start..];
        if self.ends_text && spacing != Spacing::Exact {
            below = trim_end(below, |byte| byte == b'\n' || ignored(byte, spacing));
        }
        let lines = below.split_inclusive(|&byte| byte == b'\n').zip(self.line..);
        lines.map(move |(whole, number)| {
            let (bytes, first) = (trim(whole, spacing), number == self.line);
            RawLine {
                number,
                bytes,
                focus: first.then(|| bytes.len().min(self.focus - start)),
                cut_start: first && start == 0 && !self.starts_line,
                cut_end: !self.ends_text && !whole.ends_with(b"\n"),
            }
        })
    }
}

fn trim(line: &[u8], spacing: Spacing) -> &[u8] {
    match spacing {
        Spacing::Exact => line,
        _ => trim_end(line, |byte| byte == b'\n' || ignored(byte, spacing)),
    }
}

fn ignored(byte: u8, spacing: Spacing) -> bool {
    if spacing == Spacing::Free { is_space(byte) } else { is_blank(byte) }
}

fn trim_end(bytes: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| !unwanted(byte)).map_or(0, |last| last + 1)]
}
