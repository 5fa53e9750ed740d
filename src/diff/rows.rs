//! Chooses the rows of a diff.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::align::align;
use super::emphasis::{self, Emphasis};
use super::input::{Equivalence, RawLine, Spacing, Window};
use super::line::Line;
use super::visible::{LegendEntry, must_show_spaces, render_line};

/// This many unchanged rows are shown above the first difference and below the last one shown.
pub const CONTEXT_ROWS: usize = 3;
/// At most this many rows are shown from the first difference on.
pub const MAX_ROWS: usize = 8;
/// More lines are aligned than are shown, so that those shown are aligned well.
const ALIGNED_LINES: usize = 40;

// The two texts side by side. A doc comment here would appear in the JSON schema.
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

/// A row whose lines are still bytes. Here, as in each array of two, the expected side is first.
struct RawRow<'a> {
    lines: [Option<RawLine<'a>>; 2],
    changed: bool,
}

impl Diff {
    /// Shows the texts around the focus of each window.
    pub fn new(expected: &Window, output: &Window, equivalence: &Equivalence) -> Self {
        let mut below = rows_below([expected, output], equivalence);
        let last_change = below.iter().take(MAX_ROWS).rposition(|row| row.changed).unwrap_or(0);
        // A line of each text is always shown, however many lines are extra or missing.
        let first_with_both = below.iter().position(|row| row.lines.iter().all(Option::is_some));
        let shown =
            MAX_ROWS.min(last_change + 1 + CONTEXT_ROWS).max(first_with_both.unwrap_or(0) + 1);
        let more = below.len() > shown || !expected.ends_text || !output.ends_text;
        below.truncate(shown);

        let mut legend = Vec::new();
        let mut render = |row: &RawRow| render_row(row, equivalence, &mut legend);
        // The changed rows are rendered first, so that the legend starts with what matters most.
        let below: Vec<_> = below.iter().map(&mut render).collect();
        let above = rows_above([expected, output], equivalence);
        let rows = above.iter().rev().map(render).chain(below).collect();
        Self { rows, more, legend }
    }
}

/// The rows above the first difference, nearest first, as far as both texts break lines alike.
fn rows_above<'a>(windows: [&'a Window; 2], equivalence: &Equivalence) -> Vec<RawRow<'a>> {
    let [expected, output] = windows.map(|window| window.lines_above(equivalence.spacing));
    let pairs = expected.zip(output).take_while(|(a, b)| (equivalence.same)(a.bytes, b.bytes));
    let rows = pairs.map(|(a, b)| RawRow { lines: [Some(a), Some(b)], changed: false });
    rows.take(CONTEXT_ROWS).collect()
}

/// The row of the first difference and those after it.
fn rows_below<'a>(windows: [&'a Window; 2], equivalence: &Equivalence) -> Vec<RawRow<'a>> {
    let lines = windows.map(|window| {
        let lines = window.lines_below(equivalence.spacing).take(ALIGNED_LINES);
        // A later line that is cut off cannot be compared.
        lines.filter(|line| line.focus.is_some() || !line.cut_end).collect::<Vec<_>>()
    });
    let texts = [0, 1].map(|side| lines[side].iter().map(|line| line.bytes).collect::<Vec<_>>());
    let mut rows = Vec::new();
    let mut used = [0, 0];
    for pair in align(&texts[0], &texts[1], equivalence.same) {
        // Past the end of a window, a line is unknown rather than absent.
        let unknown = |side: usize| used[side] == lines[side].len() && !windows[side].ends_text;
        if !rows.is_empty() && (unknown(0) || unknown(1)) {
            break;
        }
        let sides = [0, 1].map(|side| Some(lines[side][pair.indices[side]?]));
        used = [0, 1].map(|side| used[side] + usize::from(sides[side].is_some()));
        let empty = sides.iter().flatten().all(|line| line.bytes.is_empty());
        let is_forgiven = empty && equivalence.spacing == Spacing::Free && !rows.is_empty();
        rows.push(RawRow { lines: sides, changed: !pair.same && !is_forgiven });
    }
    rows
}

fn render_row(row: &RawRow, equivalence: &Equivalence, legend: &mut Vec<LegendEntry>) -> Row {
    let emphases = match &row.lines {
        [Some(a), Some(b)] if row.changed => emphasis::compare([a, b], equivalence),
        _ => <[Emphasis; 2]>::default(),
    };
    let needs_spaces =
        |side: usize| row.lines[side].is_some_and(|line| must_show_spaces(&line, &emphases[side]));
    let show_spaces = row.changed && (needs_spaces(0) || needs_spaces(1));
    let mut render =
        |side: usize| Some(render_line(row.lines[side]?, &emphases[side], show_spaces, legend));
    Row { expected: render(0), output: render(1), changed: row.changed }
}
