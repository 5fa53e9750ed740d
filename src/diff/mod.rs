//! A short, aligned view of two texts around their first difference, for any medium.

mod align;
mod emphasis;
mod line;
mod rows;
mod visible;
mod window;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use line::{Line, Span};
pub use window::Window;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Diff {
    /// A few rows that agree, the first difference, and a few rows after it.
    pub rows: Vec<Row>,
    /// Whether either text goes on below the last row.
    pub more: bool,
    /// What the symbols in the rows stand for.
    pub legend: Vec<LegendEntry>,
}

/// A line of each text, or of one where the other has nothing to match it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub expected: Option<Line>,
    pub output: Option<Line>,
    /// Lines that the comparison takes as equal are unchanged, even if they look different.
    pub changed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LegendEntry {
    pub symbol: String,
    /// Such as `a tab`.
    pub name: String,
}

/// Which differences count.
pub struct Likeness<'a> {
    pub spacing: Spacing,
    /// Whether an expected and a printed line, or word, are as good as equal.
    pub same: &'a dyn Fn(&[u8], &[u8]) -> bool,
}

/// Where white space counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    Exact,
    /// Not at the end of a line or of the text.
    WithinLines,
    /// It only separates words.
    Free,
}

/// White space as C's `isspace` has it.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// What may stand unseen before a line end.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}
