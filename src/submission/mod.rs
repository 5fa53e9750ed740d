//! What someone handed in, and which program in it answers which problem.

mod cargo;
mod listing;
mod matching;
mod names;
mod open;
mod pool;
mod program;
mod scan;
#[cfg(test)]
mod tests;
mod uses;

pub use listing::{Listing, is_clutter, list_files};
pub use matching::{Match, Matches, match_programs};
pub use names::problem_for;
pub use program::{Kind, Program, SourceFile};
