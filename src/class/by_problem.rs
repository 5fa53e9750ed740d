//! Reads a class that has a folder for each problem, with the students inside.

use std::collections::HashMap;

use super::entry::{ClassEntry, Intake};
use super::layout::Layout;
use super::lms::Content;
use super::names::{is_called_section, is_short_number};
use crate::archive;
use crate::submission::without_problem;

/// The folders and archives that are named for a problem and for no person, one for each problem.
pub fn problem_folders(layout: &Layout, intake: &Intake) -> Vec<String> {
    let mut by_problem = HashMap::<_, Vec<_>>::new();
    for entry in layout.students.iter().flatten().filter(|it| it.is_container()) {
        let name = archive::stem(&entry.file_name).unwrap_or(&entry.file_name);
        let Some((before, after)) = without_problem(name, intake.course) else { continue };
        if [before, after].iter().all(|it| !intake.is_personal(it) || is_called_section(it)) {
            let named = intake.course.iter().filter(|id| without_problem(name, &[id]).is_some());
            let problem = named.max_by_key(|id| id.len());
            by_problem.entry(problem).or_default().push(entry.file_name.clone());
        }
    }
    // In `17_maze` beside `18_maze`, the numbers are the students.
    by_problem.into_values().filter(|names| names.len() == 1).flatten().collect()
}

/// Whether `name` is that of a problem's folder, and says nothing of whose it is.
pub fn is_problem_folder(name: &str, intake: &Intake) -> bool {
    without_problem(name, intake.course).is_some() && !intake.is_personal(name)
}

/// Whether the folder of a problem holds its students' answers, and not the parts of one program.
/// The download of an LMS is left alone, as its ids and attempts hold for one assignment only.
pub fn holds_answers(inner: &Layout, intake: &Intake) -> bool {
    let is_student = |name: &&str| {
        (intake.is_personal(name) || is_short_number(name)) && !is_called_section(name)
    };
    2 * inner.names().filter(is_student).count() > inner.students.len()
        && inner.has_few_program_names(intake)
        && inner.lms().is_none()
}

/// Gives `entry` the `folder` of its problem within its student's work, as nothing else may say
/// what `main.py` is for.
pub fn file_under(folder: &str, entry: &mut ClassEntry) {
    entry.parsed.content = Content::File(match entry.is_folder {
        true => folder.to_owned(),
        false => format!("{folder}/{}", entry.file_name),
    });
}
