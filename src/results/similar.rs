//! Which programs of a class are similar. This is for the staff alone, and changes no score.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::class::SourceText;

/// The programs that share more than the class does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Similarity {
    /// The most similar comes first.
    pub pairs: Vec<SimilarPair>,
    pub left_out: Vec<LeftOut>,
    pub problems: Vec<Spread>,
    /// In `grade`, the programs of the pairs, as they were compared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<ComparedProgram>,
    /// The paths that `--base` and `--past` gave.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub background: Vec<String>,
    /// Whether `grade --student` has kept this, as it lacked a part of the class or the background.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_earlier: bool,
}

impl Similarity {
    /// Pairs that are this similar make clusters.
    pub const STRONG: f64 = 0.7;
    /// A similarity is rounded up to a whole number of this many steps.
    pub const STEPS: f64 = 1e4;
}

// Two programs, each named by a student who handed it in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SimilarPair {
    pub problem: String,
    pub a: String,
    pub b: String,
    /// The share of their own code that they have in common, from 0 to 1. Rare code counts more.
    pub similarity: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Passage>,
}

// Code that both programs of a pair have.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Passage {
    pub a: Lines,
    pub b: Lines,
}

// Where a passage is in one program.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lines {
    /// An index of the program's `sources`.
    pub file: usize,
    /// From 1, without the comments and the unused code between them.
    pub lines: Vec<u32>,
}

// A program, or a file of one, that was not compared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub problem: String,
    pub student: String,
    pub reason: String,
}

// How similar the programs of one problem are at large.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spread {
    pub problem: String,
    /// For each program that was compared, its similarity to its closest match, from the least up.
    pub closest: Vec<f64>,
    /// The sets of three or more students that strong pairs connect.
    pub clusters: Vec<Vec<String>>,
    /// With `--past`, how many programs of earlier terms there were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub past: Option<usize>,
}

impl Spread {
    pub fn of(problem: &str, mut closest: Vec<f64>, clusters: Vec<Vec<String>>) -> Self {
        closest.sort_by(f64::total_cmp);
        Self { problem: problem.into(), closest, clusters, past: None }
    }

    /// How close the closest match of an ordinary program is.
    pub fn median(&self) -> Option<f64> {
        self.closest.get(self.closest.len().checked_sub(1)? / 2).copied()
    }
}

// One side of a pair.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ComparedProgram {
    pub problem: String,
    /// Pairs name it by the first.
    pub students: Vec<String>,
    pub language: Option<String>,
    pub sources: Vec<SourceText>,
}
