//! A diff in a terminal: side by side where there is room, and unified where there is not.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::{BAD, BOLD, DIM, GOOD, PLAIN};
use super::{Page, Styled};
use crate::diff::{Diff, Line, Row, Span};

const SIDE_BY_SIDE: usize = 100;
/// Short lines stay this near each other, however wide the terminal is.
const NARROWEST_SIDE: usize = 20;
const INDENT: &str = "  ";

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
struct Layout {
    digits: usize,
    text: usize,
}

pub fn write(page: &mut Page, diff: &Diff) {
    write_titled(page, diff, ["Expected", "Your output"]);
}

impl Page {
    /// How the reference would change the expected output in `file`.
    pub fn change(&mut self, file: &str, diff: &Diff) {
        self.heading(Styled::new(file, BOLD));
        write_titled(self, diff, ["In the file", "From the reference"]);
        self.gap();
    }
}

fn write_titled(page: &mut Page, diff: &Diff, titles: [&str; 2]) {
    let last = lines(diff).map(|line| line.number).max().unwrap_or(0);
    let mut layout = Layout { digits: last.to_string().len(), text: 0 };
    let room = page.width() - INDENT.len();
    if page.width() >= SIDE_BY_SIDE {
        let longest = lines(diff).map(|line| line.text().width() + 1).max().unwrap_or(0);
        layout.text = longest.max(NARROWEST_SIDE).min((room - 2) / 2 - layout.gutter());
        side_by_side(page, diff, layout, titles);
    } else {
        layout.text = room - layout.gutter();
        unified(page, diff, layout, titles);
    }
    if !diff.legend.is_empty() {
        let entries = diff.legend.iter().map(|entry| format!("{} is {}", entry.symbol, entry.name));
        page.prose(INDENT, &entries.collect::<Vec<_>>().join(", "), DIM);
    }
}

fn lines(diff: &Diff) -> impl Iterator<Item = &Line> {
    diff.rows.iter().flat_map(|row| row.expected.iter().chain(&row.output))
}

fn side_by_side(page: &mut Page, diff: &Diff, layout: Layout, titles: [&str; 2]) {
    let mut both = |left: Styled, right: Styled| {
        let left = left.pad(layout.gutter() + layout.text + 2);
        page.line(Styled::from(INDENT).join(&left).join(&right));
    };
    both(Styled::new(titles[0], GOOD.bold()), Styled::new(titles[1], BAD.bold()));
    let first = diff.rows.iter().position(|row| row.changed);
    for (index, row) in diff.rows.iter().enumerate() {
        let [left, right] =
            [(&row.expected, EXPECTED), (&row.output, OUTPUT)].map(|(line, side)| {
                let side = if row.changed { side } else { UNCHANGED };
                line.as_ref()
                    .map_or_else(|| layout.margin(" ", "", DIM), |line| layout.line(line, side))
            });
        both(left, right);
        if let Some(carets) = layout.carets(row).filter(|_| Some(index) == first) {
            both(layout.margin(" ", "", DIM), carets);
        }
    }
    if diff.more {
        both(layout.more(), layout.more());
    }
}

fn unified(page: &mut Page, diff: &Diff, layout: Layout, titles: [&str; 2]) {
    let mut line = |line: Styled| page.line(Styled::from(INDENT).join(&line));
    let [old, new] = titles.map(|title| title.to_lowercase().replace("your output", "yours"));
    line(
        Styled::new("Output  ", BOLD).and(format!("- {old}  "), GOOD).and(format!("+ {new}"), BAD),
    );
    let first = diff.rows.iter().position(|row| row.changed);
    for (index, row) in diff.rows.iter().enumerate() {
        if row.changed {
            row.expected.iter().for_each(|expected| line(layout.line(expected, EXPECTED)));
            row.output.iter().for_each(|output| line(layout.line(output, OUTPUT)));
        } else if let Some(shown) = row.output.as_ref().or(row.expected.as_ref()) {
            line(layout.line(shown, UNCHANGED));
        }
        if let Some(carets) = layout.carets(row).filter(|_| Some(index) == first) {
            line(carets);
        }
    }
    if diff.more {
        line(layout.more());
    }
}

impl Layout {
    fn gutter(self) -> usize {
        self.margin(" ", "", DIM).width()
    }

    fn margin(self, sign: &str, number: &str, style: Style) -> Styled {
        Styled::new(format!("{sign} {number:>0$}", self.digits), style).and(" │ ", DIM)
    }

    fn more(self) -> Styled {
        Styled::new(format!("  {:>1$}", "⋮", self.digits), DIM)
    }

    fn line(self, line: &Line, side: Side) -> Styled {
        let number = if side.style == PLAIN { DIM } else { side.style };
        let mut styled = self.margin(side.sign, &line.number.to_string(), number);
        for Span { text, emphasised, symbol } in &line.fit(self.text).spans {
            let style = match (emphasised, symbol) {
                (true, _) => side.style.bold().invert(),
                (false, true) => side.style.dimmed(),
                (false, false) => side.style,
            };
            styled.push(text, style);
        }
        styled
    }

    /// Points at what is wrong in the output, or at where something is missing, for those who
    /// have no colour. A line that is wrong from end to end needs no pointer.
    fn carets(self, row: &Row) -> Option<Styled> {
        let line = row.expected.as_ref().and(row.output.as_ref())?.fit(self.text);
        if line.spans.iter().all(|span| span.emphasised) {
            return None;
        }
        let under = |span: &Span| if span.emphasised { "^" } else { " " }.repeat(span.text.width());
        let mut carets: String = line.spans.iter().map(under).collect();
        if !carets.contains('^') {
            let before: String = line.text().chars().take(line.focus).collect();
            carets = format!("{}^", " ".repeat(before.width()));
        }
        Some(self.margin(" ", "", DIM).and(carets, BAD.bold()))
    }
}
