//! Decimal numbers of any length, read piece by piece, and when two are close enough.

use std::io::{BufWriter, Write};

/// Digits beyond these cannot change an `f64` by enough to matter, so they are only hashed.
const KEPT_DIGITS: usize = 64;

#[derive(Debug, Clone, Copy)]
pub enum Tolerance {
    /// Absolute or relative, but an expected integer must be met exactly.
    Native(f64),
    Kattis {
        absolute: Option<f64>,
        relative: Option<f64>,
    },
}

impl Tolerance {
    /// For two whole tokens that differ as text.
    pub fn allows_tokens(self, expected: &[u8], output: &[u8]) -> bool {
        let has_fraction = expected.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
        if has_fraction {
            let parse = |token| std::str::from_utf8(token).ok()?.parse().ok();
            return self.allows_values(parse(expected), parse(output));
        }
        self.allows(&Number::of(expected), &Number::of(output))
    }

    pub fn allows(self, expected: &Number, output: &Number) -> bool {
        match self {
            Self::Native(_) if expected.part == Part::Whole => expected.equals(output),
            _ => self.allows_values(expected.value(), output.value()),
        }
    }

    fn allows_values(self, expected: Option<f64>, output: Option<f64>) -> bool {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        let Some((expected, output)) = finite(expected).zip(finite(output)) else { return false };
        let (error, size) = ((output - expected).abs(), expected.abs());
        match self {
            Self::Native(tolerance) => {
                let allowed = tolerance * size.max(1.0);
                // An error of just the tolerance must not fail by how binary fractions round.
                error <= allowed + allowed.min(f64::EPSILON * size.max(output.abs()))
            }
            Self::Kattis { absolute, relative } => {
                absolute.is_some_and(|allowed| error <= allowed)
                    || relative.is_some_and(|share| error <= share * size)
            }
        }
    }
}

/// What was read last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    Nothing,
    Sign,
    Whole,
    /// A point with no digit before it.
    Point,
    Fraction,
    E,
    ExponentSign,
    Exponent,
    Text,
}

/// A token read as `0.DIGITS` times a power of ten, with no zero at either end of the digits.
#[derive(Debug, Default)]
pub struct Number {
    part: Part,
    negative: bool,
    digits: String,
    further_digits: Option<Box<BufWriter<blake3::Hasher>>>,
    /// Zeros that join the digits only if something else follows them.
    zeros: u64,
    point: i64,
    exponent: i64,
    negative_exponent: bool,
}

impl Number {
    fn of(token: &[u8]) -> Self {
        let mut number = Self::default();
        number.read(token);
        number
    }

    pub fn read(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.is_text() {
                return;
            }
            self.part = self.step(byte);
        }
    }

    /// Whether nothing that follows can make this a number.
    pub fn is_text(&self) -> bool {
        self.part == Part::Text
    }

    fn step(&mut self, byte: u8) -> Part {
        match (self.part, byte) {
            (Part::Nothing, b'+' | b'-') => {
                self.negative = byte == b'-';
                Part::Sign
            }
            (Part::Nothing | Part::Sign | Part::Whole, b'0'..=b'9') => {
                self.add_digit(byte);
                self.point += i64::from(!self.digits.is_empty());
                Part::Whole
            }
            (Part::Nothing | Part::Sign, b'.') => Part::Point,
            (Part::Whole, b'.') => Part::Fraction,
            (Part::Point | Part::Fraction, b'0'..=b'9') => {
                self.add_digit(byte);
                self.point -= i64::from(self.digits.is_empty());
                Part::Fraction
            }
            (Part::Whole | Part::Fraction, b'e' | b'E') => Part::E,
            (Part::E, b'+' | b'-') => {
                self.negative_exponent = byte == b'-';
                Part::ExponentSign
            }
            (Part::E | Part::ExponentSign | Part::Exponent, b'0'..=b'9') => {
                self.exponent = (self.exponent * 10 + i64::from(byte - b'0')).min(1 << 56);
                Part::Exponent
            }
            _ => Part::Text,
        }
    }

    fn add_digit(&mut self, digit: u8) {
        if digit == b'0' {
            self.zeros += u64::from(!self.digits.is_empty());
            return;
        }
        for _ in 0..std::mem::take(&mut self.zeros) {
            self.keep(b'0');
        }
        self.keep(digit);
    }

    fn keep(&mut self, digit: u8) {
        if self.digits.len() < KEPT_DIGITS {
            self.digits.push(char::from(digit));
        } else {
            let new = || Box::new(BufWriter::new(blake3::Hasher::new()));
            // Writing to a hasher cannot fail.
            _ = self.further_digits.get_or_insert_with(new).write_all(&[digit]);
        }
    }

    /// The power of ten, if this is a complete number.
    fn power(&self) -> Option<i64> {
        let exponent = if self.negative_exponent { -self.exponent } else { self.exponent };
        matches!(self.part, Part::Whole | Part::Fraction | Part::Exponent)
            .then_some(self.point + exponent)
    }

    fn value(&self) -> Option<f64> {
        let sign = if self.negative { "-" } else { "" };
        format!("{sign}0.{}0e{}", self.digits, self.power()?).parse().ok()
    }

    fn equals(&self, other: &Self) -> bool {
        let Some((power, other_power)) = self.power().zip(other.power()) else { return false };
        let hash = |number: &Self| {
            let digits = number.further_digits.as_ref()?;
            Some(digits.get_ref().clone().update(digits.buffer()).finalize())
        };
        self.digits == other.digits
            && (self.digits.is_empty()
                || (self.negative, power, hash(self)) == (other.negative, other_power, hash(other)))
    }
}
