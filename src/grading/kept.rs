//! Grades some students again, and keeps the results of the others.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::stored;
use crate::class::{Finder, Span, Student, same_people};
use crate::error::{Error, Result};
use crate::model::Assignment;
use crate::results::{ProblemInfo, ProgramResult, Report, SharedInputs, Similarity, StudentInfo};
use crate::text;

const GRADE_EVERYONE: &str = "grade the whole class, without --student";

/// The earlier results of everyone who is not graded again.
pub struct Kept(pub Report);

impl Kept {
    /// Leaves in `students` only those whom `names` mean. `out` is the results folder.
    pub fn take(
        names: &[String],
        students: &mut Vec<Student>,
        out: &Path,
        (problems, assignment): (&[ProblemInfo], Option<&Assignment>),
    ) -> Result<Self> {
        let path = stored::report_path(out);
        if !path.is_file() {
            return Err(Error::about(out, "holds no results to keep").hint(GRADE_EVERYONE));
        }
        let mut report = stored::read(&path, GRADE_EVERYONE, &mut SharedInputs::default())?;
        let points = |all: &[ProblemInfo]| {
            Vec::from_iter(all.iter().map(|it| (it.id.clone(), it.max_score)))
        };
        let refusal = match () {
            _ if report.shard.is_some() => Some("it is a shard's"),
            _ if points(&report.problems) != points(problems) => {
                Some("its problems or their points differ")
            }
            _ if report.assignment.as_ref() != assignment => {
                Some("its assignment or deadline differs")
            }
            _ => None,
        };
        if let Some(cause) = refusal {
            let message = format!("cannot keep the results in {}", text::path(&path));
            return Err(Error::new(message).cause(cause).hint(GRADE_EVERYONE));
        }
        let now = Vec::from_iter(students.iter().map(|it| &it.info));
        let before = Vec::from_iter(&report.students);
        let links = same_people(&now, &before, Span::Assignment);
        let chosen = chosen(names, &now, &before, &links)?;
        let mut replaced = HashSet::new();
        for (index, mut student) in std::mem::take(students).into_iter().enumerate() {
            if !chosen.contains(&index) {
                continue;
            }
            // Their files keep their names, even if they now have work under another.
            if let Some(old) = links[index].map(|row| &report.students[row]) {
                let had_work = |it: &ProgramResult| {
                    it.student.as_ref() == Some(&old.id) && it.program.is_some()
                };
                if student.is_absent() && report.results.iter().any(had_work) {
                    return Err(Error::new(format!(
                        "{} had work, and has none in this source",
                        old.id
                    ))
                    .hint("give the folder or the download that holds it"));
                }
                (student.info.id, student.info.feedback) = (old.id.clone(), old.feedback.clone());
                replaced.insert(old.id.clone());
            }
            students.push(student);
        }
        report.students.retain(|it| !replaced.contains(&it.id));
        report.results.retain(|it| it.student.as_ref().is_none_or(|id| !replaced.contains(id)));
        students.iter().try_for_each(|it| check_distinct(&it.info, &report.students))?;
        students.sort_by(|a, b| text::natural_order(&a.info.id, &b.info.id));
        Ok(Self(report))
    }

    /// Whether the earlier pairs say more than `now`, which compares the `handed_in` works of a source
    /// from which `regraded` students are graded.
    pub fn has_better_pairs(&self, now: &Similarity, handed_in: usize, regraded: usize) -> bool {
        let had_work = |own: &[ProgramResult]| own.iter().any(|it| it.program.is_some());
        let others = self.0.by_student().filter(|(_, own)| had_work(own)).count();
        let mut background = self.0.similar.iter().flat_map(|it| &it.background);
        // A source with only the regraded work says nothing of the class.
        handed_in < others + regraded || background.any(|it| !now.background.contains(it))
    }

    pub fn add_to(mut self, report: &mut Report) {
        self.0.similar.iter_mut().for_each(|similar| similar.is_earlier = true);
        // The warnings are about the whole class, and are made anew.
        stored::join(report, Report { warnings: Vec::new(), ..self.0 });
    }
}

/// The indices in `now` of those whom `names` mean, by what they are called now or were `before`.
fn chosen(
    names: &[String],
    now: &[&StudentInfo],
    before: &[&StudentInfo],
    links: &[Option<usize>],
) -> Result<BTreeSet<usize>> {
    let finder = Finder::new(now);
    let find = |name: &String| {
        let by_old_id =
            links.iter().position(|link| link.is_some_and(|row| before[row].id == *name));
        let index = |student: &StudentInfo| now.iter().position(|it| it.id == student.id);
        match (by_old_id, finder.named(name)) {
            (Some(index), _) => Ok(vec![index]),
            (None, Ok(students)) => Ok(students.into_iter().filter_map(index).collect()),
            (None, Err(why)) => Err(Error::new(why.message).hint(why.hint)),
        }
    };
    Ok(Error::collect(names.iter().map(find))?.into_iter().flatten().collect())
}

/// A newcomer must not take the row or the feedback of a namesake.
fn check_distinct(student: &StudentInfo, kept: &[StudentInfo]) -> Result<()> {
    let clashes = |it: &&StudentInfo| {
        it.id == student.id || it.feedback.to_lowercase() == student.feedback.to_lowercase()
    };
    kept.iter().find(clashes).map_or(Ok(()), |other| {
        let message = format!("cannot tell `{}` from the earlier `{}`", student.id, other.id);
        Err(Error::new(message).hint(GRADE_EVERYONE))
    })
}
