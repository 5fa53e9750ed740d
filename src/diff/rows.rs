//! Chooses the rows of a diff.

use super::align::align;
use super::emphasis::{self, Emphasis};
use super::visible::{Painter, needs_dots};
use super::window::{RawLine, Window};
use super::{Diff, Likeness, Row, Spacing};

/// Unchanged rows above the first difference, and below the last one shown.
const CONTEXT: usize = 3;
/// The most rows from the first difference on.
const SHOWN: usize = 8;
/// Lines that are aligned: more than are shown, so that those shown are aligned well.
const ALIGNED: usize = 40;

#[derive(Clone, Copy)]
struct RawRow<'a> {
    expected: Option<RawLine<'a>>,
    output: Option<RawLine<'a>>,
    changed: bool,
}

impl Diff {
    pub fn new(expected: &Window, output: &Window, likeness: &Likeness) -> Self {
        let mut below = rows_below(expected, output, likeness);
        let last_change = below.iter().take(SHOWN).rposition(|row| row.changed).unwrap_or(0);
        // However many lines are extra or missing, both texts come into view.
        let both = below.iter().position(|row| row.expected.and(row.output).is_some());
        let shown = SHOWN.min(last_change + 1 + CONTEXT).max(both.unwrap_or(0) + 1);
        let more = below.len() > shown || !expected.ends_text || !output.ends_text;
        below.truncate(shown);

        let mut painter = Painter::default();
        // These come first so that the legend starts with what matters most.
        let below: Vec<_> = below.iter().map(|row| paint(row, likeness, &mut painter)).collect();
        let above = rows_above(expected, output, likeness);
        let above = above.iter().rev().map(|row| paint(row, likeness, &mut painter));
        let rows = above.chain(below).collect();
        Self { rows, more, legend: painter.legend }
    }
}

/// Nearest first. They stop where the texts break their lines differently.
fn rows_above<'a>(
    expected: &'a Window,
    output: &'a Window,
    likeness: &Likeness,
) -> Vec<RawRow<'a>> {
    let pairs = expected.lines_above(likeness.spacing).zip(output.lines_above(likeness.spacing));
    let pairs = pairs.take(CONTEXT).take_while(|(a, b)| (likeness.same)(a.bytes, b.bytes));
    pairs.map(|(a, b)| RawRow { expected: Some(a), output: Some(b), changed: false }).collect()
}

fn rows_below<'a>(
    expected: &'a Window,
    output: &'a Window,
    likeness: &Likeness,
) -> Vec<RawRow<'a>> {
    let windows = [expected, output];
    let lines = windows.map(|window| {
        let lines = window.lines_below(likeness.spacing).take(ALIGNED);
        // A later line that is cut off cannot be compared.
        lines.filter(|line| line.focus.is_some() || !line.cut_end).collect::<Vec<_>>()
    });
    let texts = [0, 1].map(|side| lines[side].iter().map(|line| line.bytes).collect::<Vec<_>>());
    let mut rows = Vec::new();
    let mut used = [0, 0];
    for pair in align(&texts[0], &texts[1], likeness.same) {
        let indices = [pair.expected, pair.output];
        // Past the end of a window, a line is unknown rather than absent.
        let unknown = |side: usize| used[side] == lines[side].len() && !windows[side].ends_text;
        if !rows.is_empty() && (unknown(0) || unknown(1)) {
            break;
        }
        let [expected, output] = [0, 1].map(|side| indices[side].map(|index| lines[side][index]));
        used = [0, 1].map(|side| used[side] + usize::from(indices[side].is_some()));
        let empty = expected.iter().chain(&output).all(|line| line.bytes.is_empty());
        let harmless = empty && likeness.spacing == Spacing::Free && !rows.is_empty();
        rows.push(RawRow { expected, output, changed: !pair.same && !harmless });
    }
    rows
}

fn paint(row: &RawRow, likeness: &Likeness, painter: &mut Painter) -> Row {
    let [in_expected, in_output] = match (&row.expected, &row.output) {
        (Some(expected), Some(output)) if row.changed => {
            emphasis::compare([expected, output], likeness)
        }
        _ => <[Emphasis; 2]>::default(),
    };
    let sides = [(&row.expected, &in_expected), (&row.output, &in_output)];
    let dotted = row.changed
        && sides
            .iter()
            .any(|(line, emphasis)| line.is_some_and(|line| needs_dots(&line, emphasis)));
    Row {
        expected: row.expected.map(|line| painter.line(&line, &in_expected, dotted)),
        output: row.output.map(|line| painter.line(&line, &in_output, dotted)),
        changed: row.changed,
    }
}
