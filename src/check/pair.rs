//! Walks an expected and an actual output side by side, as far as they agree.

use std::io::{self, Read};

use super::cursor::Cursor;
use super::letters::{Case, LONGEST_CHARACTER, agreement, common_prefix};
use super::number::{Number, Tolerance};
use super::{Comparison, Mode, Position};
use crate::diff::{Spacing, Window, is_blank, is_space};

/// Tokens shorter than this are compared in one piece.
const SHORT_TOKEN: usize = 256;

pub struct Pair<'a> {
    expected: Cursor<'a>,
    output: Cursor<'a>,
    comparison: Comparison,
    case: Case,
    tolerance: Option<Tolerance>,
}

impl<'a> Pair<'a> {
    pub fn new(
        comparison: &Comparison,
        expected: &'a mut dyn Read,
        output: &'a mut dyn Read,
    ) -> Self {
        let (ignored, tolerance) = match comparison.mode {
            Mode::Kattis(rules) => (Case::IgnoredInAscii, rules.tolerance()),
            _ => (Case::Ignored, comparison.tolerance.map(Tolerance::Native)),
        };
        Self {
            expected: Cursor::new(expected),
            output: Cursor::new(output),
            comparison: *comparison,
            case: if comparison.ignore_case { ignored } else { Case::Matters },
            tolerance,
        }
    }

    /// Where they do not agree, both are left marked at the first difference.
    pub fn agrees(&mut self) -> io::Result<bool> {
        match self.comparison.mode {
            Mode::Exact => self.same_bytes(),
            Mode::Lines => self.same_lines(),
            Mode::Tokens | Mode::Kattis(_) => self.same_tokens(),
        }
    }

    /// The marked places: in the expected output, then in the program's.
    pub fn windows(self) -> io::Result<[(Position, Window); 2]> {
        Ok([self.expected.into_marked()?, self.output.into_marked()?])
    }

    fn same_bytes(&mut self) -> io::Result<bool> {
        self.skip_agreement()?;
        Ok(self.expected.next_byte()?.is_none() && self.output.next_byte()?.is_none())
    }

    fn same_lines(&mut self) -> io::Result<bool> {
        loop {
            self.skip_equal_lines()?;
            self.skip_agreement()?;
            match (self.expected.skip(is_blank)?, self.output.skip(is_blank)?) {
                (Some(b'\n'), Some(b'\n')) => self.consume((1, 1)),
                (Some(b'\n'), None) => return only_blank_lines(&mut self.expected),
                (None, Some(b'\n')) => return only_blank_lines(&mut self.output),
                (None, None) => return Ok(true),
                _ => return Ok(false),
            }
        }
    }

    fn same_tokens(&mut self) -> io::Result<bool> {
        let spaces_count = self.comparison.spacing() == Spacing::Exact;
        loop {
            self.skip_equal_tokens()?;
            // A text that has run out stays marked after the spaces that both have, even where a
            // read ended among them.
            if !self.same_spaces()? && spaces_count {
                return Ok(false);
            }
            match (self.expected.skip(is_space)?, self.output.skip(is_space)?) {
                (None, None) => return Ok(true),
                (Some(_), Some(_)) if self.same_token()? => continue,
                (Some(_), Some(_)) => {}
                (Some(_), None) => self.expected.mark(),
                (None, Some(_)) => self.output.mark(),
            }
            return Ok(false);
        }
    }

    fn skip_agreement(&mut self) -> io::Result<()> {
        loop {
            let expected = self.expected.peek(LONGEST_CHARACTER)?;
            let output = self.output.peek(LONGEST_CHARACTER)?;
            let (i, j) = agreement(expected, output, self.case);
            let in_sight = (expected.len() - i).min(output.len() - j) >= LONGEST_CHARACTER;
            self.consume((i, j));
            if i == 0 || in_sight {
                self.mark();
                return Ok(());
            }
        }
    }

    /// Passes over the lines in sight that differ only by a CR or a space at the output's line
    /// end, as every line of a program may.
    fn skip_equal_lines(&mut self) -> io::Result<()> {
        let (expected, output) = (self.expected.peek(1)?, self.output.peek(1)?);
        let (mut i, mut j) = (0, 0);
        loop {
            let equal = common_prefix(&expected[i..], &output[j..]);
            match (&expected[i + equal..], &output[j + equal..]) {
                ([b'\n', ..], [blank, b'\n', ..]) if is_blank(*blank) => {}
                _ => break,
            }
            (i, j) = (i + equal + 1, j + equal + 2);
        }
        self.consume((i, j));
        Ok(())
    }

    /// Passes over identical bytes, up to the start of a token that may differ.
    fn skip_equal_tokens(&mut self) -> io::Result<()> {
        let (expected, output) = (self.expected.peek(1)?, self.output.peek(1)?);
        let equal = &expected[..common_prefix(expected, output)];
        if let Some(last) = equal.iter().rposition(|&byte| is_space(byte)) {
            self.consume((last + 1, last + 1));
        }
        Ok(())
    }

    fn same_spaces(&mut self) -> io::Result<bool> {
        loop {
            let expected = self.expected.next_byte()?.filter(|&byte| is_space(byte));
            let output = self.output.next_byte()?.filter(|&byte| is_space(byte));
            if expected != output || expected.is_none() {
                self.mark();
                return Ok(expected == output);
            }
            self.consume((1, 1));
        }
    }

    fn same_token(&mut self) -> io::Result<bool> {
        let expected = token(self.expected.peek(SHORT_TOKEN)?);
        let output = token(self.output.peek(SHORT_TOKEN)?);
        let lengths = (expected.len(), output.len());
        if lengths.0 == SHORT_TOKEN || lengths.1 == SHORT_TOKEN {
            return self.same_long_token();
        }
        let agreed =
            if expected == output { lengths } else { agreement(expected, output, self.case) };
        let same = expected[agreed.0..] == output[agreed.1..]
            || self.tolerance.is_some_and(|tolerance| tolerance.allows_tokens(expected, output));
        self.consume(if same { lengths } else { agreed });
        self.mark();
        Ok(same)
    }

    /// Compares as text and reads as numbers in one pass, since there is no going back.
    fn same_long_token(&mut self) -> io::Result<bool> {
        let mut numbers = (Number::default(), Number::default());
        loop {
            let expected = long_token(self.expected.peek(LONGEST_CHARACTER)?);
            let output = long_token(self.output.peek(LONGEST_CHARACTER)?);
            if expected.is_empty() && output.is_empty() {
                return Ok(true);
            }
            let (i, j) = agreement(expected, output, self.case);
            if i == 0 {
                break;
            }
            if self.tolerance.is_some() {
                numbers.0.read(&expected[..i]);
                numbers.1.read(&output[..j]);
            }
            self.consume((i, j));
        }
        self.mark();
        let Some(tolerance) = self.tolerance else { return Ok(false) };
        finish_number(&mut self.expected, &mut numbers.0)?;
        finish_number(&mut self.output, &mut numbers.1)?;
        Ok(tolerance.allows(&numbers.0, &numbers.1))
    }

    fn consume(&mut self, (in_expected, in_output): (usize, usize)) {
        self.expected.consume(in_expected);
        self.output.consume(in_output);
    }

    fn mark(&mut self) {
        self.expected.mark();
        self.output.mark();
    }
}

/// The bytes before the first white space, or the first [`SHORT_TOKEN`] of them.
#[inline]
fn token(bytes: &[u8]) -> &[u8] {
    let bytes = &bytes[..bytes.len().min(SHORT_TOKEN)];
    &bytes[..bytes.iter().position(|&byte| is_space(byte)).unwrap_or(bytes.len())]
}

/// The bytes before the first white space; of a long token, perhaps only a first piece.
fn long_token(bytes: &[u8]) -> &[u8] {
    // With no early exit inside a block, this compiles to vector instructions.
    let solid = |block: &&[u8]| block.iter().fold(u8::MAX, |least, &byte| least.min(byte)) > b' ';
    let passed = SHORT_TOKEN * bytes.chunks_exact(SHORT_TOKEN).take_while(solid).count();
    &bytes[..passed + token(&bytes[passed..]).len()]
}

fn finish_number(cursor: &mut Cursor, number: &mut Number) -> io::Result<()> {
    loop {
        let piece = long_token(cursor.peek(1)?);
        if piece.is_empty() || number.is_text() {
            return Ok(());
        }
        number.read(piece);
        let length = piece.len();
        cursor.consume(length);
    }
}

/// For a text that stands at a line end when the other has ended.
fn only_blank_lines(cursor: &mut Cursor) -> io::Result<bool> {
    cursor.consume(1);
    cursor.mark();
    Ok(cursor.skip(|byte| is_blank(byte) || byte == b'\n')?.is_none())
}
