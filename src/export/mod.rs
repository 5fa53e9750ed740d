//! Copies of a course for others: a handout for students, and an autograder for Gradescope.
//!
//! A copy is built from a list of what may go in, never by leaving things out of a folder.

mod bundle;
mod copies;
pub mod crates;
mod elf;
pub mod gradescope;
pub mod image;
pub mod listing;
mod needed;
mod parts;
mod portable;
mod repository;
mod secrets;
mod setup;
mod spec;
pub mod student;
mod trial;
mod unit;

use serde::Serialize;

use crate::model::Problem;
use crate::units::Points;

/// What an export came to.
pub struct Export {
    pub problems: Vec<Exported>,
    /// What the instructor should know before passing it on.
    pub warnings: Vec<String>,
}

/// What an export holds of one problem.
#[derive(Serialize)]
pub struct Exported {
    pub id: String,
    pub cases: usize,
    pub withheld_cases: usize,
    pub max_score: Points,
    pub unassessed: Points,
    pub starter: Option<String>,
    /// The files that students hand in, where the problem names them.
    #[serde(skip)]
    submit: String,
}

impl Exported {
    /// `part` is `whole` without the cases that are withheld.
    fn of(whole: &Problem, part: &Problem, starter: Option<String>) -> Self {
        Self {
            id: whole.id.clone(),
            cases: part.cases.len(),
            withheld_cases: whole.cases.len() - part.cases.len(),
            max_score: part.max_score(),
            unassessed: Points::round(part.unassessed),
            starter,
            submit: whole.to_hand_in(),
        }
    }
}
