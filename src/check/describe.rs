//! Turns the place where two outputs part into a diff and a sentence.

use super::{Comparison, Difference, Position};
use crate::diff::{Diff, Likeness, Line, Row, Spacing, Window};

/// How many characters of a line a summary quotes.
const QUOTED: usize = 32;

impl Comparison {
    pub(super) fn describe(
        &self,
        [mut expected, mut output]: [(Position, Window); 2],
    ) -> Difference {
        let spacing = self.spacing();
        if spacing != Spacing::Exact {
            leave_finished_line(&mut output, &expected.1);
            leave_finished_line(&mut expected, &output.1);
        }
        let same = |expected: &[u8], output: &[u8]| self.accepts_bytes(expected, output);
        let diff = Diff::new(&expected.1, &output.1, &Likeness { spacing, same: &same });
        let summary = summary(&diff, output.0, &expected.1, &output.1);
        Difference { position: output.0, expected_position: expected.0, summary, diff }
    }
}

/// Where a text is over and the other goes on in a new line, its own last line is not at fault.
fn leave_finished_line((position, window): &mut (Position, Window), other: &Window) {
    if window.is_over() && !window.is_first_in_line() && other.is_first_in_line() {
        window.bytes.truncate(window.focus);
        window.bytes.push(b'\n');
        window.focus += 1;
        window.line += 1;
        *position = Position { line: window.line, column: 1 };
    }
}

fn summary(diff: &Diff, at: Position, expected: &Window, output: &Window) -> String {
    let line = at.line;
    match (expected.rest(), output.rest()) {
        (b"\n", b"") => return format!("line {line}: the final line end is missing"),
        (b"", b"\n") if at.column > 1 => {
            return format!("line {line}: you print a final line end, and none is expected");
        }
        _ => {}
    }
    let Some(first) = diff.rows.iter().find(|row| row.changed) else {
        return format!("line {line}: the output differs");
    };
    let quote = |line: Option<&Line>| line.map_or("nothing".into(), quote);
    let sentence = match first {
        Row { output: None, .. } if output.is_over() => {
            let wanted = quote(first_with_text(diff, |row| &row.expected));
            match line {
                1 => format!("you print nothing, expected {wanted}"),
                _ => format!("your output ends after line {}, expected {wanted} next", line - 1),
            }
        }
        Row { expected: None, .. } if expected.is_over() => {
            let extra = first_with_text(diff, |row| &row.output);
            let line = extra.map_or(line, |extra| extra.number);
            format!("line {line}: you print {}, expected nothing more", quote(extra))
        }
        _ => {
            let printed = diff.rows.iter().filter_map(|row| row.output.as_ref());
            let wanted = diff.rows.iter().filter_map(|row| row.expected.as_ref());
            let printed = quote(printed.into_iter().find(|shown| shown.number == output.line));
            let wanted = quote(wanted.into_iter().find(|shown| shown.number == expected.line));
            let column = if at.column > QUOTED as u64 {
                format!(", column {}", at.column)
            } else {
                String::new()
            };
            format!("line {line}{column}: you print {printed}, expected {wanted}")
        }
    };
    match diff.legend.iter().find(|entry| sentence.contains(&entry.symbol)) {
        Some(entry) => format!("{sentence} ({} is {})", entry.symbol, entry.name),
        None => sentence,
    }
}

/// Of one side's changed lines, the first that is not empty, or else the first.
fn first_with_text(diff: &Diff, side: fn(&Row) -> &Option<Line>) -> Option<&Line> {
    let lines = diff.rows.iter().filter(|row| row.changed).filter_map(|row| side(row).as_ref());
    lines.min_by_key(|line| line.spans.is_empty())
}

fn quote(line: &Line) -> String {
    if line.spans.is_empty() {
        return "an empty line".into();
    }
    format!("`{}`", line.fit(QUOTED).text())
}
