//! The result files of grading platforms, which take one student's work as a list of scored tests.

mod classroom50;
mod gradescope;
mod scored_test;

pub use classroom50::classroom50;
pub use gradescope::gradescope;
