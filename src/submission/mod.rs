//! What someone handed in, and which program in it answers which problem.

mod cargo;
mod endings;
mod linker;
mod listing;
mod matching;
mod names;
mod open;
mod pool;
mod program;
mod scan;
mod symbols;
#[cfg(test)]
mod tests;
mod tokens;
mod uses;

pub use endings::may_be_work;
pub use listing::{is_clutter, list_files, list_handed_in};
pub use matching::{Match, match_programs};
pub use names::{is_aside, is_generic, problem_for, without_copy_mark, without_problem};
pub use program::{Kind, Program, SourceFile};
pub use scan::references;
