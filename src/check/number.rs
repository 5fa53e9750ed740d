//! Decimal numbers of any length, read piece by piece, and when two are close enough.

use std::io::{BufWriter, Write};

/// Digits beyond these cannot change an `f64` by enough to matter, so they are only hashed.
const KEPT_DIGITS: usize = 64;
/// An exponent saturates here, far beyond any output's length, so that `i64` cannot overflow.
const MAX_EXPONENT: i64 = 1 << 56;

/// How far a printed number may be from the expected one.
#[derive(Debug, Clone, Copy)]
pub enum Tolerance {
    /// The error may be absolute or relative, but an expected integer must be met exactly.
    Native(f64),
    /// Either bound is enough, and both cover integers too.
    Kattis { absolute: Option<f64>, relative: Option<f64> },
}

impl Tolerance {
    /// Whether two whole tokens that differ as text are close enough as numbers.
    pub fn allows_tokens(self, expected: &[u8], output: &[u8]) -> bool {
        // Only an integer needs more precision than an `f64` has.
        if expected.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
            let parse = |token| std::str::from_utf8(token).ok()?.parse().ok();
            return self.allows_values(parse(expected), parse(output));
        }
        self.allows(&Number::of(expected), &Number::of(output))
    }

    pub fn allows(self, expected: &Number, output: &Number) -> bool {
        match self {
            Self::Native(_) if expected.state == State::Integer => expected.equals(output),
            _ => self.allows_values(expected.value(), output.value()),
        }
    }

    fn allows_values(self, expected: Option<f64>, output: Option<f64>) -> bool {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        let Some((expected, output)) = finite(expected).zip(finite(output)) else { return false };
        let (error, magnitude) = ((output - expected).abs(), expected.abs());
        match self {
            Self::Native(tolerance) => {
                let allowed = tolerance * magnitude.max(1.0);
                // An error of exactly the tolerance must pass, however binary fractions round.
                error <= allowed + allowed.min(f64::EPSILON * magnitude.max(output.abs()))
            }
            Self::Kattis { absolute, relative } => {
                absolute.is_some_and(|allowed| error <= allowed)
                    || relative.is_some_and(|share| error <= share * magnitude)
            }
        }
    }
}

/// The part of a number that was read last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Start,
    Sign,
    Integer,
    /// A point with no digit before it.
    Point,
    Fraction,
    ExponentMark,
    ExponentSign,
    Exponent,
    Invalid,
}

/// A token read as `0.DIGITS` times a power of ten, with no zero at either end of the digits.
#[derive(Debug, Default)]
pub struct Number {
    state: State,
    negative: bool,
    digits: String,
    /// A hash of the digits after the first [`KEPT_DIGITS`].
    further_digits: Option<Box<BufWriter<blake3::Hasher>>>,
    /// Zeros that join the digits only if something else follows them.
    pending_zeros: u64,
    /// The power of ten that comes from the position of the decimal point.
    point: i64,
    exponent: i64,
    negative_exponent: bool,
}

impl Number {
    pub fn of(token: &[u8]) -> Self {
        let mut number = Self::default();
        number.read(token);
        number
    }

    pub fn read(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.is_invalid() {
                return;
            }
            self.state = self.next_state(byte);
        }
    }

    /// Whether nothing that follows can make this a number.
    pub fn is_invalid(&self) -> bool {
        self.state == State::Invalid
    }

    fn next_state(&mut self, byte: u8) -> State {
        match (self.state, byte) {
            (State::Start, b'+' | b'-') => {
                self.negative = byte == b'-';
                State::Sign
            }
            (State::Start | State::Sign | State::Integer, b'0'..=b'9') => {
                self.add_digit(byte);
                self.point += i64::from(!self.digits.is_empty());
                State::Integer
            }
            (State::Start | State::Sign, b'.') => State::Point,
            (State::Integer, b'.') => State::Fraction,
            (State::Point | State::Fraction, b'0'..=b'9') => {
                self.add_digit(byte);
                self.point -= i64::from(self.digits.is_empty());
                State::Fraction
            }
            (State::Integer | State::Fraction, b'e' | b'E') => State::ExponentMark,
            (State::ExponentMark, b'+' | b'-') => {
                self.negative_exponent = byte == b'-';
                State::ExponentSign
            }
            (State::ExponentMark | State::ExponentSign | State::Exponent, b'0'..=b'9') => {
                self.exponent = (self.exponent * 10 + i64::from(byte - b'0')).min(MAX_EXPONENT);
                State::Exponent
            }
            _ => State::Invalid,
        }
    }

    fn add_digit(&mut self, digit: u8) {
        if digit == b'0' {
            self.pending_zeros += u64::from(!self.digits.is_empty());
            return;
        }
        for _ in 0..std::mem::take(&mut self.pending_zeros) {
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
        matches!(self.state, State::Integer | State::Fraction | State::Exponent)
            .then_some(self.point + exponent)
    }

    fn value(&self) -> Option<f64> {
        let sign = if self.negative { "-" } else { "" };
        format!("{sign}0.{}0e{}", self.digits, self.power()?).parse().ok()
    }

    pub fn equals(&self, other: &Self) -> bool {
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
