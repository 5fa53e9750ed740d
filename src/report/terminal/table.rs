//! Columns that line up, whatever the script.

use super::style::{DIM, PLAIN};
use super::{Page, Styled};

const GAP: usize = 2;
/// No column is squeezed below this.
const NARROWEST: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Debug)]
pub struct Table {
    columns: Vec<Align>,
    rows: Vec<Vec<Styled>>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = Align>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    /// A table whose first row holds the titles.
    pub fn titled<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        let columns = columns.into_iter().map(|(title, align)| (Styled::new(title, DIM), align));
        let (titles, columns) = columns.unzip();
        Self { columns, rows: vec![titles] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Styled>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    /// Empty columns are left out, and the widest are cut until all fit the page.
    pub fn write(self, page: &mut Page, indent: usize) {
        self.write_cells(page, indent, |cell, width| vec![cell.cut_middle(width)]);
    }

    /// For text of which nothing may be lost: a cell that is too wide takes further lines.
    pub fn write_wrapped(self, page: &mut Page, indent: usize) {
        self.write_cells(page, indent, |cell, width| cell.wrap(width));
    }

    fn write_cells(self, page: &mut Page, indent: usize, fit: fn(Styled, usize) -> Vec<Styled>) {
        let widths = self.widths(page.width().saturating_sub(indent));
        for row in self.rows {
            let cells: Vec<_> =
                row.into_iter().zip(&widths).map(|(cell, &width)| fit(cell, width)).collect();
            for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = Styled::default().pad(indent);
                let columns = cells.iter().zip(self.columns.iter().zip(&widths));
                for (cell, (align, width)) in columns.filter(|(_, (_, width))| **width > 0) {
                    let text = cell.get(index).cloned().unwrap_or_default();
                    let spare = width.saturating_sub(text.width());
                    let before = if *align == Align::Right { spare } else { 0 };
                    line = line.and(" ".repeat(before), PLAIN).join(&text);
                    line.push(&" ".repeat(spare - before + GAP), PLAIN);
                }
                page.line(line);
            }
        }
    }

    fn widths(&self, room: usize) -> Vec<usize> {
        let widest =
            |column| self.rows.iter().filter_map(|row| row.get(column)).map(Styled::width).max();
        let mut widths: Vec<usize> = (0..self.columns.len())
            .map(|column: usize| widest(column).unwrap_or(0).min(room))
            .collect();
        let total: usize = widths.iter().filter(|&&width| width > 0).map(|width| width + GAP).sum();
        for _ in room + GAP..total {
            match widths.iter_mut().max() {
                Some(width) if *width > NARROWEST => *width -= 1,
                _ => break,
            }
        }
        widths
    }
}
