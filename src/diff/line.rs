//! A line of a diff, and how it is cut to a width.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use super::spans::{Span, Spans};

/// A line keeps its start only if this many columns, or a quarter of all, are left after the focus.
const COLUMNS_AFTER_FOCUS: usize = 8;

// One side of a row. A doc comment here would appear in the JSON schema.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Line {
    pub number: u64,
    /// What is invisible is already a symbol. A long line is cut, with `…` for what is left out.
    #[schemars(with = "Vec<Span>")]
    pub spans: Spans,
    /// How many characters of the spans come before the line's first difference.
    pub focus: usize,
}

impl Line {
    pub fn text(&self) -> String {
        self.spans.text().to_owned()
    }

    /// Changes the text, which then has no emphasis.
    pub fn edit(&mut self, edit: impl Fn(&mut String)) {
        let mut text = self.text();
        edit(&mut text);
        if text != self.spans.text() {
            (self.spans, self.focus) = Default::default();
            self.spans.push(&text, false, false);
        }
    }

    /// The whole line if it fits in `columns`, or else the part around its first difference.
    ///
    /// Two long lines that agree up to their focus are cut at the same place, so they stay aligned.
    pub fn fit(&self, columns: usize) -> Self {
        if self.spans.text().width() <= columns {
            return self.clone();
        }
        let spans = Vec::from_iter(self.spans.iter());
        let cells: Vec<(&str, &Span)> = (spans.iter())
            .flat_map(|span| span.text.split_inclusive(|_| true).map(move |cell| (cell, span)))
            .collect();
        let focus = self.focus.min(cells.len());
        let widths: Vec<_> = cells.iter().map(|(cell, _)| cell.width()).collect();
        let start = match widths[..focus].iter().sum::<usize>() {
            before if before + (columns / 4).min(COLUMNS_AFTER_FOCUS) <= columns => 0,
            _ => focus - count_fitting(widths[..focus].iter().copied().rev(), columns / 2),
        };
        // The `…` at either end takes a column.
        let available = columns.saturating_sub(usize::from(start > 0));
        let end_within = |columns| start + count_fitting(widths[start..].iter().copied(), columns);
        let is_cut = end_within(available) < cells.len();
        let end = end_within(available.saturating_sub(usize::from(is_cut)));

        let focus = focus - start + usize::from(start > 0);
        let mut line = Self { number: self.number, spans: Spans::default(), focus };
        line.push_ellipsis_if(start > 0);
        for (cell, span) in &cells[start..end] {
            line.spans.push(cell, span.emphasised, span.symbol);
        }
        line.push_ellipsis_if(end < cells.len());
        line
    }

    pub(super) fn push_ellipsis_if(&mut self, cut: bool) {
        if cut {
            self.spans.push("…", false, true);
        }
    }
}

/// How many of the first `widths` fit in `columns`.
pub fn count_fitting(widths: impl Iterator<Item = usize>, columns: usize) -> usize {
    let mut used = 0;
    let ends = widths.map(|width| {
        used += width;
        used
    });
    ends.take_while(|&end| end <= columns).count()
}
