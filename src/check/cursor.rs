//! A buffered reader that can tell where a marked byte was, and what stood around it.

use std::io::{self, ErrorKind, Read};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prefix::is_continuation;
use crate::diff::Window;

/// A window holds this many bytes on each side of the mark, which is enough for a diff's rows.
const BYTES_BEFORE: usize = 4 * 1024;
const BYTES_AFTER: usize = 12 * 1024;
/// The buffer starts small, since most outputs are, and doubles as it fills.
const MIN_CAPACITY: usize = 2 * 1024;
const MAX_CAPACITY: usize = 256 * 1024;

/// A place in a text, counted from 1. Columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

impl Position {
    /// The position of the byte at `index`.
    pub(super) fn of(text: &[u8], index: usize) -> Self {
        advance(Self { line: 1, column: 1 }, &text[..index])
    }
}

/// The position of a marked byte, and the text around it.
pub struct Marked {
    pub position: Position,
    pub window: Window,
}

pub struct Cursor<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    /// `buffer[consumed..filled]` is yet to be consumed.
    consumed: usize,
    filled: usize,
    ended: bool,
    /// The position of `buffer[0]`. Lines are counted only as bytes leave the buffer.
    origin: Position,
    mark: Mark,
}

enum Mark {
    InBuffer(usize),
    /// The text around the mark was copied before it left the buffer.
    Saved(Box<Marked>),
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        let (origin, mark) = (Position { line: 1, column: 1 }, Mark::InBuffer(0));
        let buffer = vec![0; MIN_CAPACITY];
        Self { source, buffer, consumed: 0, filled: 0, ended: false, origin, mark }
    }

    /// The bytes ahead: at least `min_bytes` of them, unless the text ends first.
    #[inline]
    pub fn peek(&mut self, min_bytes: usize) -> io::Result<&[u8]> {
        while self.filled - self.consumed < min_bytes && !self.ended {
            self.read_more()?;
        }
        Ok(&self.buffer[self.consumed..self.filled])
    }

    #[inline]
    pub fn next_byte(&mut self) -> io::Result<Option<u8>> {
        Ok(self.peek(1)?.first().copied())
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.consumed += length;
    }

    /// Consumes bytes while they are `wanted`, and returns the first that is not.
    #[inline]
    pub fn skip(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.peek(1)?;
            let length = ahead.iter().take_while(|&&byte| wanted(byte)).count();
            let next = ahead.get(length).copied();
            self.consume(length);
            if next.is_some() || length == 0 {
                return Ok(next);
            }
        }
    }

    /// Remembers the current position as the one to show if the texts turn out to differ.
    #[inline]
    pub fn mark(&mut self) {
        self.mark = Mark::InBuffer(self.consumed);
    }

    pub fn into_marked(mut self) -> io::Result<Marked> {
        self.peek(BYTES_AFTER + 1)?;
        Ok(match self.mark {
            Mark::InBuffer(index) => self.around(index),
            Mark::Saved(saved) => *saved,
        })
    }

    fn around(&self, index: usize) -> Marked {
        let position = advance(self.origin, &self.buffer[..index]);
        let (start, end) =
            (index.saturating_sub(BYTES_BEFORE), self.filled.min(index + BYTES_AFTER));
        let window = Window {
            bytes: self.buffer[start..end].to_vec(),
            focus: index - start,
            line: position.line,
            starts_line: advance(self.origin, &self.buffer[..start]).column == 1,
            ends_text: self.ended && end == self.filled,
        };
        Marked { position, window }
    }

    #[cold]
    fn read_more(&mut self) -> io::Result<()> {
        if self.filled == MAX_CAPACITY {
            self.discard(self.consumed - BYTES_BEFORE - BYTES_AFTER);
        } else if self.filled == self.buffer.len() {
            self.buffer.resize(2 * self.filled, 0);
        }
        match self.source.read(&mut self.buffer[self.filled..]) {
            Ok(0) => self.ended = true,
            Ok(length) => self.filled += length,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Drops the first `length` bytes of the buffer, without losing the mark.
    fn discard(&mut self, length: usize) {
        match self.mark {
            Mark::InBuffer(index) if index >= length + BYTES_BEFORE => {
                self.mark = Mark::InBuffer(index - length)
            }
            Mark::InBuffer(index) => self.mark = Mark::Saved(Box::new(self.around(index))),
            Mark::Saved(_) => {}
        }
        self.origin = advance(self.origin, &self.buffer[..length]);
        self.buffer.copy_within(length..self.filled, 0);
        self.consumed -= length;
        self.filled -= length;
    }
}

/// The position that follows `bytes`, which start at `from`.
fn advance(from: Position, bytes: &[u8]) -> Position {
    let characters = |bytes: &[u8]| match bytes.is_ascii() {
        true => bytes.len() as u64,
        false => bytes.iter().filter(|&&byte| !is_continuation(byte)).count() as u64,
    };
    match memchr::memrchr(b'\n', bytes) {
        Some(last) => Position {
            line: from.line + memchr::memchr_iter(b'\n', bytes).count() as u64,
            column: 1 + characters(&bytes[last + 1..]),
        },
        None => Position { line: from.line, column: from.column + characters(bytes) },
    }
}
