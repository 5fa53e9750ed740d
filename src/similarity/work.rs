//! What is compared.

use crate::results::SourceText;

/// One program, which several students may have handed in together.
pub struct Work {
    pub students: Vec<String>,
    pub language: Option<String>,
    /// Its main file comes first.
    pub sources: Vec<SourceText>,
    /// Two programs that have any of these in common are one person's or one team's.
    pub owners: Vec<String>,
    pub is_past: bool,
}

impl Work {
    /// The first of its students, who stands for them all.
    pub fn id(&self) -> String {
        self.students[0].clone()
    }
}
