//! Tells the instructor which scores a grading changes.

use std::collections::HashMap;
use std::path::Path;

use super::earlier::EarlierReport;
use crate::results::Grade;
use crate::results::{ProgramResult, Report, StudentInfo};
use crate::text;
use crate::units::Points;

impl EarlierReport {
    /// A heading, and a line such as `ada: maze 40 -> 100` for each student who differs in `report`.
    /// Only the problems that both have are compared, and nothing is said if there are none.
    pub fn changes(&self, report: &Report, is_dry_run: bool) -> Vec<String> {
        let shared = self.shared_problems(report);
        if shared.is_empty() || self.students_in(report) == 0 {
            return Vec::new();
        }
        let is_all = shared.len() == report.problems.len() && shared.len() == self.problems.len();
        let compared = self.results.iter().filter(|old| shared.contains(&&old.problem));
        let before: HashMap<_, _> = compared
            .map(|old| ((&old.student, &old.problem), show(old.score, old.excused)))
            .collect();
        let mut gone: HashMap<_, _> = self.students.iter().map(|it| (&it.id, it.grade)).collect();
        let mut changes = Vec::new();
        for (student, results) in report.by_student() {
            let difference = |result: &ProgramResult| {
                let new = show(result.score, result.excused);
                let old = before.get(&(&student.id, &result.problem)).filter(|old| **old != new)?;
                Some(format!("{} {old} -> {new}", result.problem))
            };
            let mut differences: Vec<_> = results.iter().filter_map(difference).collect();
            let new = Grade::of(report, student, results);
            let total = |grade: Grade| show(grade.total, grade.excused);
            let Some(old) = gone.remove(&student.id) else {
                changes.push((student.id.as_str(), format!("new, with {}", total(new))));
                continue;
            };
            // A total that is only the sum of the scores says nothing more.
            let says_more = |old: &Grade| {
                total(*old) != total(new)
                    && (differences.is_empty()
                        || old.total != old.earned
                        || new.total != new.earned)
            };
            let old = old.filter(|_| is_all).filter(says_more);
            differences.extend(old.map(|old| format!("total {} -> {}", total(old), total(new))));
            changes
                .extend((!differences.is_empty()).then(|| (&*student.id, differences.join(", "))));
        }
        changes.extend(gone.into_keys().map(|id| (id.as_str(), "no longer listed".into())));
        changes.sort_by(|a, b| text::natural_order(a.0, b.0));
        let scope = if is_all { String::new() } else { format!(" in {}", text::list(shared)) };
        let (verb, since) =
            if is_dry_run { ("would change", "from") } else { ("changed", "since") };
        let heading = match changes.len() {
            0 => format!("No score{scope} {verb} {since} the earlier report."),
            count => format!("Scores{scope} {verb} for {}:", text::count(count, "student")),
        };
        let lines = changes.iter().map(|(student, change)| format!("  {student}: {change}"));
        [heading].into_iter().chain(lines).collect()
    }
}

/// What a dry run tells where it has nothing to compare with.
pub fn new_totals(report: &Report, out: &Path) -> Vec<String> {
    let line = |student: &StudentInfo| {
        let grade = student.grade?;
        Some(format!("  {}: {}", student.id, show(grade.total, grade.excused)))
    };
    let heading =
        format!("{} holds no results of this work, so every total would be new:", text::path(out));
    [heading].into_iter().chain(report.students.iter().filter_map(line)).collect()
}

fn show(score: Option<Points>, is_excused: bool) -> String {
    match score {
        _ if is_excused => "excused".into(),
        Some(score) => score.to_string(),
        None => "no score".into(),
    }
}
