//! A diff in a terminal: side by side where its lines then stay whole, and unified elsewhere.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::page::GAP;
use super::style::{BAD, BOLD, DIM, GOOD, PLAIN};
use super::{Page, Styled};
use crate::diff::{Diff, Line, Row, Span};
use crate::results::Mismatch;

/// From this width on, each side has about 40 columns for its text.
const MIN_SIDE_BY_SIDE_WIDTH: usize = 100;
/// A side is as wide as its longest line, but at least this, which holds its title.
const MIN_SIDE_WIDTH: usize = 20;
const INDENT: &str = "  ";
/// The columns that a margin takes besides its number: a sign, a bar and three spaces.
const MARGIN_WIDTH: usize = 5;

#[derive(Clone, Copy)]
struct Side {
    sign: &'static str,
    style: Style,
}

const EXPECTED: Side = Side { sign: "-", style: GOOD };
const OUTPUT: Side = Side { sign: "+", style: BAD };
const UNCHANGED: Side = Side { sign: " ", style: PLAIN };

/// The columns that a line's number and its text may take.
#[derive(Clone, Copy)]
struct LineLayout {
    digits: usize,
    text_width: usize,
}

impl Page {
    /// Adds a diff of how the reference would change the expected output in `file`.
    pub fn answer_diff(&mut self, file: &str, diff: &Diff) {
        self.heading(Styled::new(file, BOLD));
        write(self, diff, ["In the file", "From the reference"]);
        self.blank_line();
    }
}

/// Writes a diff under the titles of its expected and its printed side.
pub fn write(page: &mut Page, diff: &Diff, titles: [&str; 2]) {
    let lines = diff.rows.iter().flat_map(|row| row.expected.iter().chain(&row.output));
    let digits = lines.clone().map(|line| line.number).max().unwrap_or(0).to_string().len();
    let available = page.width() - INDENT.len();
    // A pointer may stand one column after a line's end.
    let text_width = lines.map(|line| line.text().width() + 1).fold(MIN_SIDE_WIDTH, usize::max);
    let needed = 2 * (MARGIN_WIDTH + digits + text_width) + GAP;
    if page.width() >= MIN_SIDE_BY_SIDE_WIDTH && needed <= available {
        side_by_side(page, diff, LineLayout { digits, text_width }, titles);
    } else {
        let text_width = available - MARGIN_WIDTH - digits;
        unified(page, diff, LineLayout { digits, text_width }, titles);
    }
    if !diff.legend.is_empty() {
        let entries = diff.legend.iter().map(|entry| format!("{} is {}", entry.symbol, entry.name));
        page.prose(INDENT, &entries.collect::<Vec<_>>().join(", "), DIM);
    }
}

fn side_by_side(page: &mut Page, diff: &Diff, layout: LineLayout, titles: [&str; 2]) {
    let mut write_pair = |left: Styled, right: Styled| {
        let left = left.pad(MARGIN_WIDTH + layout.digits + layout.text_width + GAP);
        page.line(Styled::from(INDENT).join(&left).join(&right));
    };
    write_pair(Styled::new(titles[0], GOOD.bold()), Styled::new(titles[1], BAD.bold()));
    let first_change = diff.rows.iter().position(|row| row.changed);
    for (index, row) in diff.rows.iter().enumerate() {
        let cell = |line: &Option<Line>, side| match line {
            Some(line) => layout.line(line, if row.changed { side } else { UNCHANGED }),
            None => layout.empty_margin(),
        };
        write_pair(cell(&row.expected, EXPECTED), cell(&row.output, OUTPUT));
        if let Some(carets) = layout.carets(row).filter(|_| Some(index) == first_change) {
            write_pair(layout.empty_margin(), carets);
        }
    }
    if diff.more {
        write_pair(layout.ellipsis(), layout.ellipsis());
    }
}

fn unified(page: &mut Page, diff: &Diff, layout: LineLayout, titles: [&str; 2]) {
    let mut line = |line: Styled| page.line(Styled::from(INDENT).join(&line));
    let [old, new] = titles.map(|title| title.to_lowercase().replace("your output", "yours"));
    let is_value = ["Yours", "Right", Mismatch::RETURNED].contains(&titles[1]);
    let title = Styled::new(if is_value { "Value  " } else { "Output  " }, BOLD);
    line(title.and(format!("- {old}  "), GOOD).and(format!("+ {new}"), BAD));
    let first_change = diff.rows.iter().position(|row| row.changed);
    for (index, row) in diff.rows.iter().enumerate() {
        if row.changed {
            row.expected.iter().for_each(|expected| line(layout.line(expected, EXPECTED)));
            row.output.iter().for_each(|output| line(layout.line(output, OUTPUT)));
        } else if let Some(shown) = row.output.as_ref().or(row.expected.as_ref()) {
            line(layout.line(shown, UNCHANGED));
        }
        if let Some(carets) = layout.carets(row).filter(|_| Some(index) == first_change) {
            line(carets);
        }
    }
    if diff.more {
        line(layout.ellipsis());
    }
}

impl LineLayout {
    fn empty_margin(self) -> Styled {
        self.margin(" ", "", DIM)
    }

    fn margin(self, sign: &str, number: &str, style: Style) -> Styled {
        Styled::new(format!("{sign} {number:>0$}", self.digits), style).and(" │ ", DIM)
    }

    fn ellipsis(self) -> Styled {
        Styled::new(format!("  {:>1$}", "⋮", self.digits), DIM)
    }

    fn line(self, line: &Line, side: Side) -> Styled {
        let number_style = if side.style == PLAIN { DIM } else { side.style };
        let mut styled = self.margin(side.sign, &line.number.to_string(), number_style);
        for Span { text, emphasised, symbol } in line.fit(self.text_width).spans.iter() {
            let style = match (emphasised, symbol) {
                (true, _) => side.style.bold().invert(),
                (false, true) => side.style.dimmed(),
                (false, false) => side.style,
            };
            styled.push(&text, style);
        }
        styled
    }

    /// Points at what is wrong in the output, or at where something is missing, for those who
    /// have no colour. A line that is wrong from end to end needs no pointer.
    fn carets(self, row: &Row) -> Option<Styled> {
        let line = row.expected.as_ref().and(row.output.as_ref())?.fit(self.text_width);
        if line.spans.iter().all(|span| span.emphasised) {
            return None;
        }
        let under = |span: Span| if span.emphasised { "^" } else { " " }.repeat(span.text.width());
        let mut carets: String = line.spans.iter().map(under).collect();
        if !carets.contains('^') {
            let before: String = line.text().chars().take(line.focus).collect();
            carets = format!("{}^", " ".repeat(before.width().min(self.text_width - 1)));
        }
        Some(self.empty_margin().and(carets, BAD.bold()))
    }
}
