//! Reads a class that has a folder for each problem, with the students inside.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::entry::{ClassEntry, Intake};
use super::layout::Layout;
use super::lms::Content;
use super::names::{
    has_digit, is_called_section, is_for_late_work, is_short_number, section_key, words,
};
use super::shared::MAX_AFFIXES;
use crate::archive;
use crate::submission::without_problem;

/// The folders and archives that are named for a problem and for no person, one for each problem.
pub fn problem_folders(layout: &Layout, intake: &Intake) -> Vec<String> {
    let mut by_problem = HashMap::<_, Vec<_>>::new();
    for entry in layout.students.iter().flatten().filter(|it| it.is_container()) {
        let name = archive::stem(&entry.file_name).unwrap_or(&entry.file_name);
        let Some((before, after)) = without_problem(name, intake.course) else { continue };
        if [before, after].iter().all(|it| !intake.is_personal(it) || is_called_section(it)) {
            let problem = problem_of(name, intake);
            by_problem.entry(problem).or_default().push(entry.file_name.clone());
        }
    }
    // In `17_maze` beside `18_maze`, the numbers are the students.
    by_problem.into_values().filter(|names| names.len() == 1).flatten().collect()
}

/// The problem that a folder of this `name` is for.
pub fn problem_of<'a>(name: &str, intake: &Intake<'a>) -> Option<&'a str> {
    let named = intake.course.iter().filter(|id| without_problem(name, &[id]).is_some());
    named.max_by_key(|id| id.len()).copied()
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

fn own(entry: &ClassEntry) -> String {
    entry.parsed.name.rsplit('/').next().unwrap_or_default().to_owned()
}

/// Takes from the names in each folder a start and an end that stand for its problem, as the `hw1-` of
/// `hw1-ada` and the `_q1` of `ada_q1` do. Most names in the folder have it, and none in another.
fn drop_labels(answers: &mut [(String, Vec<ClassEntry>)], intake: &Intake) {
    if answers.iter().all(|(folder, _)| *folder == answers[0].0) {
        return;
    }
    for is_start in [true, false] {
        let cuts = |name: &str| {
            let cut = |(at, _): (usize, &str)| match is_start {
                true => (name[..=at].to_owned(), name[at + 1..].to_owned()),
                false => (name[at..].to_owned(), name[..at].to_owned()),
            };
            Vec::from_iter(name.match_indices(['-', '_', ' ']).take(MAX_AFFIXES).map(cut))
        };
        let mut sizes = HashMap::<String, usize>::new();
        let mut holders = HashMap::<String, Vec<String>>::new();
        for (folder, entries) in &*answers {
            *sizes.entry(folder.clone()).or_default() += 1;
            for (label, _) in cuts(&own(&entries[0])) {
                holders.entry(label).or_default().push(folder.clone());
            }
        }
        for (folder, entries) in &mut *answers {
            let is_label = |(label, rest): &(String, String)| {
                let (holders, words) = (&holders[label], words(label));
                let inner = if is_start { words.last() } else { words.first() };
                let is_numbered = has_digit(label) && label.contains(char::is_alphabetic);
                (is_numbered || without_problem(label, intake.course).is_some())
                    && 2 * holders.len() > sizes[folder]
                    && holders.iter().all(|it| it == folder)
                    && (!intake.is_personal(label)
                        || (holders.len() > 1 && inner.is_some_and(|it| !intake.is_personal(it))))
                    && (intake.is_personal(rest) || is_short_number(rest))
            };
            let name = own(&entries[0]);
            let rests = cuts(&name).into_iter().filter(is_label).map(|(_, rest)| rest);
            if let Some(rest) = rests.min_by_key(String::len) {
                entries[0].parsed.name = rest;
            }
        }
    }
}

/// Makes one student of the `answers` under one name, each of which comes with its problem's folder.
/// A name that one folder has twice, or that two sections have, keeps its section in front.
pub fn join(
    mut answers: Vec<(String, Vec<ClassEntry>)>,
    intake: &Intake,
) -> impl Iterator<Item = Vec<ClassEntry>> + use<> {
    drop_labels(&mut answers, intake);
    let (mut seen, mut repeated) = (HashSet::new(), HashSet::new());
    let mut sections = HashMap::<_, BTreeSet<_>>::new();
    for (folder, entries) in &answers {
        let (name, section) = (own(&entries[0]), entries[0].parsed.section.as_deref());
        let known = sections.entry(name.clone()).or_default();
        known.extend(section.filter(|it| !is_for_late_work(it)).map(section_key));
        if !seen.insert((folder, name.clone())) || known.len() > 1 {
            repeated.insert(name);
        }
    }
    let mut students = BTreeMap::<_, Vec<_>>::new();
    for (folder, mut entries) in answers {
        let name = match (own(&entries[0]), &entries[0].parsed.section) {
            (name, Some(section)) if repeated.contains(&name) => format!("{section}/{name}"),
            (name, _) => name,
        };
        entries[0].parsed.name.clone_from(&name);
        entries.iter_mut().for_each(|entry| file_under(&folder, entry));
        students.entry(name).or_default().append(&mut entries);
    }
    students.into_values()
}

/// Whether `name` is that of a problem, and nothing more.
pub fn is_named_for_problem(name: &str, intake: &Intake) -> bool {
    without_problem(name, intake.course) == Some(("", ""))
}
