//! Guesses from a case's input whether a program may need long for it.

use super::place::{Outlook, Place};
use crate::explain::failed_run::FailedRun;
use crate::language::scan::{LoopKind, identifiers};
use crate::model::Start;
use crate::units::KIB;

/// An input of this size may keep a slow program busy, whatever it holds.
pub const LARGE_INPUT: u64 = 4 * KIB;
/// So may a smaller one with a number like this, as the bound of nested loops.
const LARGE_NUMBER: f64 = 1e3;
/// About this many steps take a second.
const MANY_STEPS: f64 = 1e8;

/// How much work a case may ask for.
pub struct Size {
    pub bytes: u64,
    /// The largest number in its input, its arguments, its call or its test.
    number: f64,
}

impl Size {
    pub fn of(run: &FailedRun<'_>) -> Self {
        let given = &run.test.run;
        let (input, mut bytes) = given.input.prefix(LARGE_INPUT).unwrap_or_default();
        let mut texts = vec![String::from_utf8_lossy(&input).into_owned(), given.args.join(" ")];
        if let Start::Call(code) | Start::Shell(code) = &given.start {
            bytes += code.len() as u64;
            texts.push(code.clone());
        }
        let lines = run.attempt.unit.iter().flat_map(|it| &it.lines).flat_map(|it| &it.context);
        texts.extend(lines.map(|(_, text)| text.clone()));
        bytes += given.texts.iter().map(|(_, text)| text.len() as u64).sum::<u64>();
        bytes +=
            given.files.iter().filter_map(|it| Some(it.path.metadata().ok()?.len())).sum::<u64>();
        let text = texts.join("\n").replace('_', "").replace("10**", "1e").replace("10 ** ", "1e");
        let numbers = identifiers(&text).filter_map(|word| word.parse::<f64>().ok());
        Self { bytes, number: numbers.filter(|it| it.is_finite()).fold(0.0, f64::max) }
    }

    pub fn is_large(&self) -> bool {
        self.bytes >= LARGE_INPUT || self.number >= LARGE_NUMBER
    }

    /// Whether slowness is the likelier reason for a time-out at `place`. This is a guess, which
    /// chooses the hint's kind and never enters its text.
    pub fn may_be_slow(&self, place: &Place) -> bool {
        let depth = place.loops.len() as i32;
        match place.suspect_kind() {
            _ if self.bytes >= LARGE_INPUT => true,
            _ if place.outlook.is_some() => place.outlook == Some(Outlook::Finite),
            Some(LoopKind::Forever) => false,
            Some(LoopKind::While) => self.number.powi(depth) >= MANY_STEPS,
            Some(LoopKind::For) | None => {
                place.recursion.is_some()
                    || self.number >= LARGE_NUMBER
                    || self.number.powi(depth) >= MANY_STEPS
            }
        }
    }
}
