//! What people read in a terminal: text with escapes for colour, and clear without them.

mod cases;
mod class;
mod diff;
mod failure;
mod markdown;
mod page;
mod program;
mod run;
pub mod style;
mod styled;
mod table;
#[cfg(test)]
mod tests;
mod verify;

pub use cases::badge;
pub(super) use cases::{size_of, time_of};
pub(super) use failure::{capitalised, hidden_advice};
pub use page::Page;
pub(super) use program::{limits_line, passed};
pub use run::sandbox;
pub use styled::Styled;
pub use table::{Align, Table};

/// A terminal, or a text file, of this many columns.
#[derive(Debug, Clone, Copy)]
pub struct Screen {
    pub width: usize,
}

impl Screen {
    pub fn page(&self) -> Page {
        Page::new(self.width)
    }
}
