//! Collects the files that count for each student.

use super::attempts;
use super::clone::unseen_work;
use super::crowd::Crowd;
use super::delivery::{Delivery, feedback_entry};
use super::entry::{ClassEntry, Intake};
use super::gatherer::{Attempt, Gatherer, Unreadable, is_lms_download};
use super::typed::Typed;
use super::unpacker::{MAX_NOTES, Unpacker};
use crate::submission::{SourceFile, Untried, may_be_program, still_needed};
use crate::text;

/// All that one student handed in.
#[derive(Debug, Clone)]
pub struct Gathered {
    /// The first of their entries, which says who they are.
    pub entry: ClassEntry,
    pub files: Vec<SourceFile>,
    /// The files of earlier attempts, and typed text, that do not count though they may have been meant to.
    pub superseded: Vec<SourceFile>,
    pub late: bool,
    pub delivery: Delivery,
    pub feedback_entry: Option<String>,
    pub notes: Vec<String>,
    pub unreadable: Vec<Unreadable>,
    /// What may hold or lead to a program, and is no file: typed text, or another branch of a clone.
    pub unseen: Vec<Untried>,
}

/// Collects the files of the newest attempt in one student's `entries`, and those that it lacks
/// from the earlier ones.
pub fn gather(entries: Vec<ClassEntry>, intake: &Intake, unpacker: &mut Unpacker) -> Gathered {
    let (entry, late) = (entries[0].clone(), entries.iter().any(|entry| entry.parsed.late));
    let mut gatherer = Gatherer::new(unpacker, intake.problem_dirs);
    let attempts = attempts::split(entries, intake);
    let newest = gatherer.attempt(&attempts[0]);
    let mut opened = vec![newest.opened()];
    let Attempt { mut files, set_aside, mut notes, mut unreadable } = newest;
    let date = &attempts[0][0].parsed.attempt;
    if attempts.len() > 1 && !date.is_empty() {
        notes.push(format!("{} attempts: the newest counts, of {date}", attempts.len()));
    } else {
        let replaced = attempts[1..].iter().flatten().take(MAX_NOTES);
        notes.extend(replaced.map(|it| format!("{} gave way to a later upload", it.file_name)));
    }
    let (mut taken, mut superseded) = (Vec::new(), Vec::new());
    for entries in &attempts[1..] {
        // Newer work that cannot be read is for review, and nothing older may stand in for it.
        let is_opaque = |file: &SourceFile| {
            !intake.is_source(&file.name)
                && file.name.extension().is_some_and(|it| it != "exe" && it != "out")
                && may_be_program(&file.path, intake.languages)
        };
        if !unreadable.is_empty() || files.iter().any(is_opaque) {
            break;
        }
        let mut earlier = gatherer.attempt(entries);
        opened.push(earlier.opened());
        let mut supplements = attempts::supplements(&earlier.files, &files, intake);
        taken.extend(supplements.iter().map(|file| file.name.display().to_string()));
        let newer = [&files[..], &superseded].concat();
        earlier.files.retain(|file| !supplements.contains(file));
        superseded.extend(attempts::superseded(earlier.files, &newer, date.is_empty(), intake));
        files.append(&mut supplements);
        unreadable.append(&mut earlier.unreadable);
    }
    if !taken.is_empty() {
        notes.push(format!("taken from an earlier upload: {}", text::list(taken)));
    }
    files.extend(still_needed(set_aside, &files, intake.course, intake.languages));
    files.sort();
    if let Some(message) = several_students(&entry, &files, intake) {
        files.clear();
        unreadable.push(Unreadable { message, ..Unreadable::default() });
    }
    let clones =
        attempts[0].iter().filter(|it| it.is_folder).filter_map(|it| unseen_work(&it.path));
    let mut unseen = Vec::from_iter(clones.map(|reason| Untried::new(reason, false)));
    for (age, entries) in attempts.iter().enumerate() {
        let read = |it| Typed::read(it, &files, intake.languages, gatherer.unpacker);
        for Typed { sources, doubt } in entries.iter().filter_map(read) {
            superseded.extend(sources);
            // Code that came with an earlier attempt is no correction of the newest.
            unseen.extend(doubt.map(|it| Untried { is_named: it.is_named && age == 0, ..it }));
        }
    }
    let (delivery, feedback_entry) =
        (Delivery::of(&attempts, &opened, &files, intake), feedback_entry(&attempts[0], intake));
    Gathered { entry, files, superseded, late, delivery, feedback_entry, notes, unreadable, unseen }
}

/// What to decide, if the `files` of `entry` are not to be graded as one student's.
fn several_students(entry: &ClassEntry, files: &[SourceFile], intake: &Intake) -> Option<String> {
    let name = entry.parsed.lms.is_none().then_some(&entry.parsed.name)?;
    if is_lms_download(files) {
        return Some(
            "this is an LMS download with several students in it: grade it by itself".into(),
        );
    }
    let is_suspect = entry.is_among_loose_files && entry.is_container();
    let crowd =
        is_suspect.then(|| Crowd::among(files, name, intake))?.filter(|it| it.has_all_sources)?;
    Some(crowd.question(name, false))
}
