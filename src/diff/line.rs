//! A line of a diff, and how it is cut to a width.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Line {
    pub number: u64,
    /// What is invisible is already a symbol. A long line is cut, with `…` for what is left out.
    pub spans: Vec<Span>,
    /// How many characters of the spans come before the line's first difference.
    pub focus: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Span {
    pub text: String,
    /// The other text differs here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub emphasised: bool,
    /// Not the text's own characters, but a symbol of the legend or the `…` of a cut.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub symbol: bool,
}

impl Line {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    /// The part around the first difference that fits in `columns`.
    ///
    /// Two lines that agree up to their focus are cut at the same place, so they stay aligned.
    pub fn fit(&self, columns: usize) -> Self {
        let cells: Vec<(&str, &Span)> = (self.spans.iter())
            .flat_map(|span| span.text.split_inclusive(|_| true).map(move |cell| (cell, span)))
            .collect();
        let focus = self.focus.min(cells.len());
        let widths: Vec<_> = cells.iter().map(|(cell, _)| cell.width()).collect();
        let start = match widths[..focus].iter().sum::<usize>() {
            before if before + (columns / 4).min(8) <= columns => 0,
            _ => focus - fitting(widths[..focus].iter().rev(), columns / 2),
        };
        let room = columns.saturating_sub(usize::from(start > 0));
        let end = match start + fitting(&widths[start..], room) {
            end if end == cells.len() => end,
            _ => start + fitting(&widths[start..], room.saturating_sub(1)),
        };

        let focus = focus - start + usize::from(start > 0);
        let mut line = Self { number: self.number, spans: Vec::new(), focus };
        line.cut_if(start > 0);
        for (cell, span) in &cells[start..end] {
            line.push(cell, span.emphasised, span.symbol);
        }
        line.cut_if(end < cells.len());
        line
    }

    pub(super) fn cut_if(&mut self, cut: bool) {
        if cut {
            self.push("…", false, true);
        }
    }

    pub(super) fn push(&mut self, text: &str, emphasised: bool, symbol: bool) {
        match self.spans.last_mut() {
            Some(last) if (last.emphasised, last.symbol) == (emphasised, symbol) => {
                last.text.push_str(text);
            }
            _ => self.spans.push(Span { text: text.to_owned(), emphasised, symbol }),
        }
    }
}

/// How many of the first `widths` fit in `columns`.
fn fitting<'a>(widths: impl IntoIterator<Item = &'a usize>, columns: usize) -> usize {
    let mut used = 0;
    let fits = |width: &&usize| {
        used += **width;
        used <= columns
    };
    widths.into_iter().take_while(fits).count()
}
