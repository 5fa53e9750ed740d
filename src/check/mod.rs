//! Decides whether an output is right: by comparing it, or from a checker program's reply.

use std::io::{self, Read, Seek};

use serde::{Deserialize, Serialize};

use crate::diff::Diff;
use crate::sandbox::Exit;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Comparison {
    pub mode: Mode,
    pub ignore_case: bool,
    /// Absolute or relative. Only with [`Mode::Tokens`].
    pub tolerance: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Exact,
    #[default]
    Lines,
    Tokens,
}

/// A place in a text, counted from 1. Columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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

/// What is kept of an output that has streamed past.
#[derive(Debug, Clone, Default)]
pub struct Recording {
    /// The first 4 MiB at most.
    pub head: Vec<u8>,
    /// The last few KiB.
    pub tail: Vec<u8>,
    pub bytes: u64,
}

impl Recording {
    /// Reads `output` to its end, passing all of it on to `copy`.
    pub fn of(_output: &mut dyn Read, _copy: &mut dyn io::Write) -> io::Result<Self> {
        todo!()
    }
}

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl Comparison {
    /// Reads `output` to its end, in bounded memory. No difference means that it is right.
    pub fn examine(
        &self,
        _expected: &mut dyn ReadSeek,
        _output: &mut dyn Read,
    ) -> io::Result<(Option<Difference>, Recording)> {
        todo!()
    }

    /// The same decision, without the explanation.
    pub fn accepts(&self, _expected: &mut dyn Read, _output: &mut dyn Read) -> io::Result<bool> {
        todo!()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Kattis,
    Testlib,
}

/// What a checker left behind. The files are those of its feedback folder.
#[derive(Debug, Clone)]
pub struct RawReply {
    pub exit: Exit,
    pub stderr: String,
    pub team_message: Option<String>,
    pub judge_message: Option<String>,
    pub score: Option<String>,
    pub score_multiplier: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    pub accepted: bool,
    /// The share of the case's points, from 0 to 1, where the checker gave one.
    pub credit: Option<f64>,
    /// Kattis's `score.txt`, whose meaning depends on the problem.
    pub score: Option<f64>,
    pub message: Option<String>,
}

impl Protocol {
    /// The error says how the checker broke the protocol, and quotes nothing that it wrote.
    pub fn read_reply(self, _raw: &RawReply) -> Result<Reply, String> {
        todo!()
    }
}
