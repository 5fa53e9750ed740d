//! Without a roster, holds back the zero of a student whose work may lie in another's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::by_problem::is_named_for_problem;
use super::by_problem::problem_of;
use super::entry::Intake;
use super::layout::owner;
use super::names::key;
use super::resubmissions;
use super::student::Student;
use crate::submission::{Match, Untried};

/// Work may hold the program of anyone whose name is in its paths, or the missing one of anyone at all if
/// it is that problem's folder and is under review. With a roster, `absences` sees to this.
pub fn hold_zeros(mut students: Vec<Student>, intake: &Intake) -> Vec<Student> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (index, student) in students.iter().enumerate() {
        by_name.entry(key(&student.info.id)).or_default().push(index);
    }
    let mut held = Vec::new();
    for Student { info, programs, gathered, .. } in &students {
        let plain = gathered.iter().filter(|it| it.entry.parsed.lms.is_none());
        let files = plain.flat_map(|it| &it.files);
        let sources = files.filter(|it| intake.is_source(&it.name));
        let parts = HashSet::<_>::from_iter(sources.flat_map(|it| &it.name));
        let names = parts.iter().filter_map(|it| it.to_str()).map(|it| owner(it, intake));
        let names = names.filter(|it| intake.names_someone(it) && key(it) != key(&info.id));
        let named = Vec::from_iter(names.filter_map(|it| by_name.get(&key(&it))).flatten());
        let own = is_named_for_problem(&info.id, intake).then(|| problem_of(&info.id, intake));
        for (problem, program) in programs.iter().enumerate() {
            let doubt = |index: usize| (index, problem, info.id.clone());
            match program {
                Match::Missing => {}
                Match::Review(_) if own == Some(Some(intake.problems[problem])) => {
                    let lacks_it = |&it: &usize| students[it].programs[problem] == Match::Missing;
                    held.extend((0..students.len()).filter(lacks_it).map(doubt));
                }
                _ => held.extend(named.iter().map(|&&index| doubt(index))),
            }
        }
    }
    for (index, problem, holder) in held {
        let Student { programs, alternatives, .. } = &mut students[index];
        let reason = format!(
            "`{holder}` may hold their program: if so, move it to their own work; if not, set a zero \
             with --adjust"
        );
        match &mut programs[problem] {
            program @ Match::Missing => *program = Match::Review(reason),
            _ => {
                Arc::make_mut(&mut alternatives[problem]).untried.push(Untried::new(reason, false))
            }
        }
    }
    resubmissions::add_rivals(&mut students, intake);
    students
}
