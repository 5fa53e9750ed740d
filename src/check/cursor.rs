//! A buffered reader that can tell where a marked byte was, and what stood around it.

use std::io::{self, ErrorKind, Read};

use super::Position;
use super::letters::is_continuation;
use crate::diff::Window;

/// How much a window holds on each side of the mark.
const BEFORE: usize = 4 << 10;
const AFTER: usize = 12 << 10;
/// The buffer starts small, since most outputs are, and doubles up to this size.
const CAPACITY: usize = 256 << 10;

pub struct Cursor<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    /// `buffer[at..filled]` is yet to be consumed.
    at: usize,
    filled: usize,
    ended: bool,
    /// Where `buffer[0]` is. Lines are counted only as bytes leave the buffer.
    origin: Position,
    mark: Mark,
}

enum Mark {
    At(usize),
    /// Its surroundings had to leave the buffer.
    Saved(Box<(Position, Window)>),
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        let (origin, mark) = (Position { line: 1, column: 1 }, Mark::At(0));
        Self { source, buffer: vec![0; 2 << 10], at: 0, filled: 0, ended: false, origin, mark }
    }

    /// The bytes ahead: at least `least` of them, unless the text ends first.
    #[inline]
    pub fn peek(&mut self, least: usize) -> io::Result<&[u8]> {
        while self.filled - self.at < least && !self.ended {
            self.read_more()?;
        }
        Ok(&self.buffer[self.at..self.filled])
    }

    #[inline]
    pub fn next_byte(&mut self) -> io::Result<Option<u8>> {
        Ok(self.peek(1)?.first().copied())
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.at += length;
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

    /// Remembers this place, as the one to show should the texts turn out to differ.
    #[inline]
    pub fn mark(&mut self) {
        self.mark = Mark::At(self.at);
    }

    pub fn into_marked(mut self) -> io::Result<(Position, Window)> {
        self.peek(AFTER + 1)?;
        Ok(match self.mark {
            Mark::At(index) => self.around(index),
            Mark::Saved(saved) => *saved,
        })
    }

    fn around(&self, index: usize) -> (Position, Window) {
        let position = advance(self.origin, &self.buffer[..index]);
        let (start, end) = (index.saturating_sub(BEFORE), self.filled.min(index + AFTER));
        let window = Window {
            bytes: self.buffer[start..end].to_vec(),
            focus: index - start,
            line: position.line,
            starts_line: advance(self.origin, &self.buffer[..start]).column == 1,
            ends_text: self.ended && end == self.filled,
        };
        (position, window)
    }

    #[cold]
    fn read_more(&mut self) -> io::Result<()> {
        if self.filled == CAPACITY {
            self.discard(self.at - BEFORE - AFTER);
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

    fn discard(&mut self, length: usize) {
        match self.mark {
            Mark::At(index) if index >= length + BEFORE => self.mark = Mark::At(index - length),
            Mark::At(index) => self.mark = Mark::Saved(Box::new(self.around(index))),
            Mark::Saved(_) => {}
        }
        self.origin = advance(self.origin, &self.buffer[..length]);
        self.buffer.copy_within(length..self.filled, 0);
        self.at -= length;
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
