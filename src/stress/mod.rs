//! Tries a program on inputs that are no case: a student's own, or generated ones that it shrinks.

mod adhoc;
mod class;
mod format;
mod search;
mod shrink;

pub use adhoc::{AdHoc, Trial};
pub use class::shrink_failures;
pub use search::{Counterexample, Origin, SearchOptions, SearchReport, stress};
