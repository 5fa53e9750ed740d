//! Whose scores a regrade changed.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::results::{Report, StudentInfo};
use crate::text;
use crate::units::Points;

/// As much of an earlier report as a comparison needs.
#[derive(Debug, Deserialize)]
pub struct Scores {
    pub students: Vec<StudentInfo>,
    results: Vec<Score>,
}

#[derive(Debug, Deserialize)]
struct Score {
    student: String,
    problem: String,
    score: Option<Points>,
    adjustment: Option<IgnoredAny>,
}

impl Scores {
    /// None where there is no readable report of a class.
    pub fn read(report: &Path) -> Option<Self> {
        // Read whole, as parsing from a reader is several times slower.
        let bytes = fs::read(Some(report).filter(|path| path.is_file())?).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn has_adjustments(&self) -> bool {
        self.results.iter().any(|score| score.adjustment.is_some())
    }

    /// Each student who differs in `report`, with words such as `maze 40 -> 100`.
    pub fn changes<'a>(&'a self, report: &'a Report) -> Vec<(&'a str, String)> {
        let before: HashMap<_, _> =
            self.results.iter().map(|old| ((&old.student, &old.problem), old.score)).collect();
        let mut gone: HashSet<_> = self.students.iter().map(|student| &student.id).collect();
        let show =
            |score: Option<Points>| score.map_or("no score".into(), |score| score.to_string());
        let mut changes = Vec::new();
        for (student, results) in report.by_student() {
            let differences: Vec<_> = results
                .iter()
                .filter_map(|new| {
                    let old = *before.get(&(&student.id, &new.problem))?;
                    (old != new.score)
                        .then(|| format!("{} {} -> {}", new.problem, show(old), show(new.score)))
                })
                .collect();
            if !gone.remove(&student.id) {
                let total = results.iter().map(|result| result.score).sum();
                changes.push((student.id.as_str(), format!("new, with {}", show(total))));
            } else if !differences.is_empty() {
                changes.push((&student.id, differences.join(", ")));
            }
        }
        changes.extend(gone.into_iter().map(|id| (id.as_str(), "no longer listed".into())));
        changes.sort_by(|a, b| text::natural_order(a.0, b.0));
        changes
    }
}
