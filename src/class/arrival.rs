//! When the work that counts for a student came, as far as the download tells.

use std::collections::HashSet;

use jiff::civil::Time;

use super::delivery::{Arrival, Judged};
use super::student::Student;
use crate::error::{Error, Result};
use crate::model::Assignment;
use crate::results::{Lateness, ProgramResult};
use crate::submission::{Match, ProgramKind, SourceFile};
use crate::verdict::Verdict;

impl Student {
    /// What the download says of when their work came. The `results`, once there are any, tell
    /// which attempts count.
    pub fn lateness(&self, assignment: &Assignment, results: &[ProgramResult]) -> Result<Lateness> {
        let times = |attempts: &[&Arrival]| {
            let written = attempts.iter().flat_map(|it| &it.times);
            let times = written.map(|it| it.resolve(assignment, Time::MIN));
            times.collect::<Result<Vec<_>, _>>().map_err(|(fault, hint)| {
                Error::new(format!("a time in the download {fault}")).hint(hint)
            })
        };
        let counted = self.delivery.counted(&self.judged(results));
        let with_work = Vec::from_iter(self.delivery.0.iter().filter(|it| it.may_count));
        let (own, others) = (times(&counted)?, times(&with_work)?);
        let (submitted, first) = (own.iter().max().copied(), own.iter().chain(&others).min());
        Ok(Lateness {
            submitted,
            first_attempt: first.copied().filter(|&first| Some(first) < submitted),
            marked_late: self.info.late || counted.iter().any(|it| it.is_filed_as_late),
            free_days_before: assignment.free_days,
            ..Lateness::default()
        })
    }

    fn judged(&self, results: &[ProgramResult]) -> Judged {
        let mut judged = Judged { is_all: true, ..Judged::default() };
        for (result, found) in results.iter().zip(&self.programs) {
            judged.is_all &= result.verdict == Verdict::Missing
                || (result.judged.is_some() && !result.is_unscored());
            let Some(program) = &result.judged else { continue };
            let chosen = match found {
                Match::Found(it) if !matches!(it.kind, ProgramKind::Make { .. }) => it.files(),
                _ => Default::default(),
            };
            let chosen = HashSet::<_>::from_iter(chosen.iter().map(|it| &it.path));
            let used = |it: &SourceFile| (it.path.clone(), chosen.contains(&it.path));
            judged.files.extend(program.files().iter().map(used));
        }
        judged
    }
}
