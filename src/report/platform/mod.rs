//! The result files of grading platforms, which take one student's work as a list of scored tests.

pub mod classroom50;
pub mod gradescope;
mod parts;
