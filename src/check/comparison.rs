//! Walks the expected output and a program's side by side, forgiving what the settings allow.

use std::io::{self, Read};

use super::cursor::Cursor;
use super::difference::Difference;
use super::number::{Number, Tolerance};
use super::picked::Picked;
use super::prefix::{LetterCase, MAX_CHAR_BYTES, common_prefix, matching_prefixes};
use super::recording::{Recorder, Recording};
use super::rules::{Comparison, Mode};
use crate::diff::{Equivalence, Spacing, is_blank, is_space};

/// Tokens shorter than this are compared in one piece, and longer ones as they stream past.
const SHORT_TOKEN: usize = 256;

impl Comparison {
    /// Reads `output` to its end, where no difference means that it is right. Memory is bounded,
    /// unless the comparison [picks items](Self::picks_items): the caller then bounds both texts.
    pub fn examine(
        &self,
        expected: &mut dyn Read,
        output: &mut dyn Read,
    ) -> io::Result<(Option<Difference>, Recording)> {
        let mut recorder = Recorder::new(output);
        if self.picks_items() {
            let (expected, output) = (read_all(expected)?, read_all(&mut recorder)?);
            let difference = match self.fallback(&expected) {
                Some(whole) => whole.examine(&mut &expected[..], &mut &output[..])?.0,
                None => {
                    let picked = Picked { rules: self, texts: [&expected, &output] };
                    picked.mismatch().map(|mismatch| picked.explain(mismatch))
                }
            };
            return Ok((difference, recorder.finish(&mut io::sink())?));
        }
        let mut comparer = Comparer::new(self, expected, &mut recorder);
        let mut difference = None;
        if !comparer.agrees()? {
            let same = |expected: &[u8], output: &[u8]| self.accepts_bytes(expected, output);
            let equivalence = Equivalence { spacing: self.spacing(), same: &same };
            let expected = comparer.expected.into_marked()?;
            let output = comparer.output.into_marked()?;
            difference = Some(Difference::new(expected, output, &equivalence));
        }
        Ok((difference, recorder.finish(&mut io::sink())?))
    }

    /// Whether `output` is right. Reading may stop at the first difference, which is not explained.
    pub fn accepts(&self, expected: &mut dyn Read, output: &mut dyn Read) -> io::Result<bool> {
        match self.picks_items() {
            true => Ok(self.accepts_bytes(&read_all(expected)?, &read_all(output)?)),
            false => Comparer::new(self, expected, output).agrees(),
        }
    }

    pub fn accepts_bytes(&self, mut expected: &[u8], mut output: &[u8]) -> bool {
        match self.fallback(expected) {
            _ if expected == output => true,
            Some(whole) => whole.accepts_bytes(expected, output),
            None if self.picks_items() => {
                Picked { rules: self, texts: [expected, output] }.mismatch().is_none()
            }
            None => self.accepts(&mut expected, &mut output).unwrap_or(false),
        }
    }

    /// Where nothing in `expected` counts, all of it is compared, so that not just any output passes.
    /// A spec refuses such an answer, but the reference may print one for an input that is no case.
    fn fallback(&self, expected: &[u8]) -> Option<Self> {
        self.finds_nothing(expected)?;
        let mode = if self.spacing() == Spacing::Free { Mode::Tokens } else { self.mode };
        Some(Self { mode, extract: None, ..*self })
    }
}

fn read_all(source: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    source.read_to_end(&mut text).map(|_| text)
}

/// One comparison in progress.
struct Comparer<'a> {
    expected: Cursor<'a>,
    output: Cursor<'a>,
    comparison: &'a Comparison,
    case: LetterCase,
    tolerance: Option<Tolerance>,
}

impl<'a> Comparer<'a> {
    fn new(
        comparison: &'a Comparison,
        expected: &'a mut dyn Read,
        output: &'a mut dyn Read,
    ) -> Self {
        let (expected, output) = (Cursor::new(expected), Cursor::new(output));
        let (case, tolerance) = match comparison.mode {
            Mode::Kattis(rules) => {
                let (absolute, relative) = (rules.absolute_tolerance, rules.relative_tolerance);
                let bounds =
                    absolute.or(relative).map(|_| Tolerance::Kattis { absolute, relative });
                (LetterCase::IgnoredInAscii, bounds)
            }
            _ => (LetterCase::Ignored, comparison.tolerance.map(Tolerance::Native)),
        };
        let case = if comparison.ignore_case { case } else { LetterCase::Significant };
        Self { expected, output, comparison, case, tolerance }
    }

    /// Whether the texts agree. If not, both cursors are left marked at the first difference.
    fn agrees(&mut self) -> io::Result<bool> {
        match self.comparison.mode {
            Mode::Exact => {
                self.skip_matching_text()?;
                Ok(self.expected.next_byte()?.is_none() && self.output.next_byte()?.is_none())
            }
            Mode::Lines => self.same_lines(),
            _ => self.same_tokens(),
        }
    }

    fn same_lines(&mut self) -> io::Result<bool> {
        loop {
            self.skip_equal_lines()?;
            self.skip_matching_text()?;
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
            // Shared spaces are skipped even where they do not count, so that the mark of a text
            // that ends here does not depend on where a read ended.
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

    /// Skips as far as the texts match character by character, and marks that point.
    fn skip_matching_text(&mut self) -> io::Result<()> {
        loop {
            let expected = self.expected.peek(MAX_CHAR_BYTES)?;
            let output = self.output.peek(MAX_CHAR_BYTES)?;
            let (i, j) = matching_prefixes(expected, output, self.case);
            let sees_difference = (expected.len() - i).min(output.len() - j) >= MAX_CHAR_BYTES;
            self.consume((i, j));
            if i == 0 || sees_difference {
                self.mark();
                return Ok(());
            }
        }
    }

    /// Skips buffered lines that differ only by one CR or space at the end of the output's line.
    /// This is a fast path for programs that end every line so.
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

    /// Skips identical bytes, up to the start of a token that may differ.
    fn skip_equal_tokens(&mut self) -> io::Result<()> {
        let (expected, output) = (self.expected.peek(1)?, self.output.peek(1)?);
        let equal = &expected[..common_prefix(expected, output)];
        if let Some(last) = equal.iter().rposition(|&byte| is_space(byte)) {
            self.consume((last + 1, last + 1));
        }
        Ok(())
    }

    /// Skips the white space that both texts have here, and returns whether neither has more.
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
        let expected = short_token(self.expected.peek(SHORT_TOKEN)?);
        let output = short_token(self.output.peek(SHORT_TOKEN)?);
        if expected.len() == SHORT_TOKEN || output.len() == SHORT_TOKEN {
            return self.same_long_token();
        }
        let lengths = (expected.len(), output.len());
        let (i, j) = if expected == output {
            lengths
        } else {
            matching_prefixes(expected, output, self.case)
        };
        let same = expected[i..] == output[j..]
            || self.tolerance.is_some_and(|tolerance| tolerance.allows_tokens(expected, output));
        self.consume(if same { lengths } else { (i, j) });
        self.mark();
        Ok(same)
    }

    /// Compares two tokens as text and as numbers in one pass, since they cannot be read again.
    fn same_long_token(&mut self) -> io::Result<bool> {
        let (mut expected_number, mut output_number) = (Number::default(), Number::default());
        loop {
            let expected = long_token(self.expected.peek(MAX_CHAR_BYTES)?);
            let output = long_token(self.output.peek(MAX_CHAR_BYTES)?);
            if expected.is_empty() && output.is_empty() {
                return Ok(true);
            }
            let (i, j) = matching_prefixes(expected, output, self.case);
            if i == 0 {
                break;
            }
            if self.tolerance.is_some() {
                expected_number.read(&expected[..i]);
                output_number.read(&output[..j]);
            }
            self.consume((i, j));
        }
        self.mark();
        let Some(tolerance) = self.tolerance else { return Ok(false) };
        finish_number(&mut self.expected, &mut expected_number)?;
        finish_number(&mut self.output, &mut output_number)?;
        Ok(tolerance.allows(&expected_number, &output_number))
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
fn short_token(bytes: &[u8]) -> &[u8] {
    let bytes = &bytes[..bytes.len().min(SHORT_TOKEN)];
    &bytes[..bytes.iter().position(|&byte| is_space(byte)).unwrap_or(bytes.len())]
}

/// The bytes before the first white space. Of a long token, this may be only the first piece.
fn long_token(bytes: &[u8]) -> &[u8] {
    // With no early exit inside a block, this compiles to vector instructions.
    let has_no_space =
        |block: &&[u8]| block.iter().fold(u8::MAX, |min, &byte| min.min(byte)) > b' ';
    let skipped = SHORT_TOKEN * bytes.chunks_exact(SHORT_TOKEN).take_while(has_no_space).count();
    &bytes[..skipped + short_token(&bytes[skipped..]).len()]
}

/// Reads the rest of a token into `number`, unless it turns out not to be a number.
fn finish_number(cursor: &mut Cursor, number: &mut Number) -> io::Result<()> {
    loop {
        let piece = long_token(cursor.peek(1)?);
        if piece.is_empty() || number.is_invalid() {
            return Ok(());
        }
        number.read(piece);
        let length = piece.len();
        cursor.consume(length);
    }
}

/// Whether only blank lines follow the line end at which `cursor` stands.
fn only_blank_lines(cursor: &mut Cursor) -> io::Result<bool> {
    cursor.consume(1);
    cursor.mark();
    Ok(cursor.skip(|byte| is_blank(byte) || byte == b'\n')?.is_none())
}
