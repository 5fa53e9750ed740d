//! Decides whether an output is right: by comparing it, or from a checker program's reply.

mod cursor;
mod describe;
mod kattis;
mod letters;
#[cfg(any(test, fuzzing))]
pub mod naive;
mod number;
mod pair;
mod recording;
mod reply;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Seek};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use kattis::KattisRules;
pub use recording::Recording;
pub use reply::{Protocol, RawReply, Reply};

use crate::diff::{Diff, Spacing};
use pair::Pair;
use recording::Recorder;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Comparison {
    pub mode: Mode,
    pub ignore_case: bool,
    /// Absolute or relative. Only with [`Mode::Tokens`].
    pub tolerance: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Exact,
    #[default]
    Lines,
    Tokens,
    /// The default validator of a Kattis package; see [`Comparison::kattis`].
    #[serde(skip)]
    Kattis(KattisRules),
}

/// A place in a text, counted from 1. Columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

#[derive(Debug, Clone)]
pub struct Difference {
    /// In the program's output.
    pub position: Position,
    pub expected_position: Position,
    /// One raw line, such as ``line 317: you print `2`, expected `4` ``.
    pub summary: String,
    pub diff: Diff,
}

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl Comparison {
    /// Reads `output` to its end, in bounded memory. No difference means that it is right.
    pub fn examine(
        &self,
        expected: &mut dyn ReadSeek,
        output: &mut dyn Read,
    ) -> io::Result<(Option<Difference>, Recording)> {
        let mut recorder = Recorder::new(output);
        let mut pair = Pair::new(self, expected, &mut recorder);
        let difference = if pair.agrees()? { None } else { Some(self.describe(pair.windows()?)) };
        Ok((difference, recorder.finish(&mut io::sink())?))
    }

    /// The same decision, without the explanation. It stops reading at the first difference.
    pub fn accepts(&self, expected: &mut dyn Read, output: &mut dyn Read) -> io::Result<bool> {
        Pair::new(self, expected, output).agrees()
    }

    /// The same decision, for texts in memory.
    pub fn accepts_bytes(&self, mut expected: &[u8], mut output: &[u8]) -> bool {
        expected == output || self.accepts(&mut expected, &mut output).unwrap_or(false)
    }

    fn spacing(&self) -> Spacing {
        match self.mode {
            Mode::Exact => Spacing::Exact,
            Mode::Lines => Spacing::WithinLines,
            Mode::Kattis(rules) if rules.space_change_sensitive => Spacing::Exact,
            Mode::Tokens | Mode::Kattis(_) => Spacing::Free,
        }
    }
}
