//! Copies of a course for others: a handout for students, and an autograder for Gradescope.
//!
//! A copy is built from a list of what may go in, never by leaving things out of a folder.

mod bundle;
pub mod gradescope;
mod parts;
mod repository;
mod secrets;
mod sources;
mod spec;
mod statement;
pub mod student;

use serde::Serialize;

use crate::units::Points;

/// What an export came to.
#[derive(Debug, Default, Serialize)]
pub struct Export {
    pub problems: Vec<Exported>,
    /// What the instructor should know before passing it on.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub id: String,
    pub cases: usize,
    pub withheld_cases: usize,
    pub max_score: Points,
    pub unassessed: Points,
    pub starter: Option<String>,
}
