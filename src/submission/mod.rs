//! What someone handed in, and which program in it answers which problem.

mod program;

pub use program::{Kind, Program, SourceFile};
