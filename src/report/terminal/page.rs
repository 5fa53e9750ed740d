//! Lines that add up to a screen.

use std::fmt::Write;

use anstyle::Style;

use super::Styled;
use super::style::DIM;

/// Narrower than this, nothing could be laid out; the terminal wraps what is too long.
const NARROWEST: usize = 40;
/// Longer lines of prose are hard to read.
const PROSE: usize = 100;

#[derive(Debug)]
pub struct Page {
    width: usize,
    text: String,
}

impl Page {
    pub(super) fn new(width: usize) -> Self {
        Self { width: width.max(NARROWEST), text: String::new() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub(super) fn prose_width(&self) -> usize {
        self.width.min(PROSE)
    }

    /// One line, however long: for a path or a command, which must survive copying.
    pub fn line(&mut self, line: impl Into<Styled>) {
        _ = writeln!(self.text, "{}", line.into());
    }

    /// An empty line, unless there is one already or this is the top.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Wrapped text after `label`, and indented as far on its further lines.
    pub fn hang(&mut self, label: impl Into<Styled>, text: impl Into<Styled>) {
        let mut label = label.into();
        let indent = label.width();
        let room = self.prose_width().saturating_sub(indent).max(NARROWEST / 2);
        for line in text.into().wrap(room) {
            self.line(std::mem::take(&mut label).pad(indent).join(&line));
        }
    }

    /// The same for raw text that may have several lines.
    pub fn prose(&mut self, label: impl Into<Styled>, text: &str, style: Style) {
        let mut label = label.into();
        let indent = label.width();
        for line in text.lines() {
            self.hang(std::mem::take(&mut label).pad(indent), Styled::new(untab(line), style));
        }
    }

    /// A title in a rule.
    pub fn heading(&mut self, title: Styled) {
        self.gap();
        let start = Styled::new("── ", DIM).join(&title.cut_middle(self.width - 6));
        let rest = self.prose_width().saturating_sub(start.width() + 1).max(2);
        self.line(start.and(format!(" {}", "─".repeat(rest)), DIM));
    }

    pub fn finish(self) -> String {
        self.text
    }
}

pub(super) fn untab(line: &str) -> String {
    line.replace('\t', "    ")
}
