//! Which files count when a student has uploaded more than once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::entry::{ClassEntry, Intake};
use super::lms::{Content, Lms};
use super::mentions::Mentions;
use crate::submission::{
    Alternatives, Candidate, MODULE_FILE, SourceFile, is_generic, match_programs, may_be_program,
    problem_for, without_copy_mark,
};

/// Splits one student's `entries` into attempts, the newest first. Each entry of a Canvas download
/// gets back the name that the student gave it.
pub fn split(mut entries: Vec<ClassEntry>, intake: &Intake) -> Vec<Vec<ClassEntry>> {
    if entries.iter().all(|entry| entry.parsed.lms == Some(Lms::Canvas)) {
        undo_canvas_renames(&mut entries, intake);
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.parsed.upload));
        // The second newest upload of each name is in the second attempt, and so on.
        let (mut attempts, mut seen) = (Vec::<Vec<_>>::new(), BTreeMap::<String, usize>::new());
        for entry in entries {
            let age = seen.entry(entry.own_name().into()).or_default();
            attempts.resize(attempts.len().max(*age + 1), Vec::new());
            attempts[*age].push(entry);
            *age += 1;
        }
        return attempts;
    }
    // If any date cannot be read, all are kept, and a problem with two programs goes to review.
    if entries.iter().any(|entry| entry.parsed.attempt.is_empty()) {
        return vec![entries];
    }
    let mut by_date = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        by_date.entry(entry.parsed.attempt.clone()).or_default().push(entry);
    }
    by_date.into_values().rev().collect()
}

/// Canvas adds `-1` to a name that it has seen, which would break an import. The number is the
/// student's own if a source mentions it, or if it tells `data-1.txt` from `data-2.txt`.
fn undo_canvas_renames(entries: &mut [ClassEntry], intake: &Intake) {
    let names: Vec<_> = entries.iter().map(|entry| entry.own_name().to_owned()).collect();
    let unmarked = |name: &str| {
        let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
        format!("{}{extension}", without_copy_mark(stem))
    };
    let originals: Vec<_> = names.iter().map(|name| unmarked(name)).collect();
    if names == originals {
        return;
    }
    let file = |it: &ClassEntry| SourceFile { name: it.own_name().into(), path: it.path.clone() };
    let mentions = Mentions::of(&entries.iter().map(file).collect::<Vec<_>>(), intake.languages);
    let problem = |name: &str| problem_for(Path::new(name), intake.course);
    for ((entry, name), original) in entries.iter_mut().zip(&names).zip(&originals) {
        // Each folder of a crate may have had a `mod.rs`, so the second is no later version.
        let is_one_of_a_series = problem(original).is_none()
            && (original == MODULE_FILE || (!names.contains(original) && !mentions.has(original)))
            && originals.iter().filter(|other| *other == original).count() > 1;
        let is_renamed = problem(original) == problem(name) && !mentions.has(name);
        if is_renamed && !is_one_of_a_series && matches!(entry.parsed.content, Content::File(_)) {
            entry.parsed.content = Content::File(original.clone());
        }
    }
}

/// The files of an `earlier` attempt that the `newer` ones lack: the programs for other problems,
/// and the files that belong with the programs that count.
pub fn supplements(
    earlier: &[SourceFile],
    newer: &[SourceFile],
    intake: &Intake,
) -> Vec<SourceFile> {
    let is_source = |file: &&SourceFile| intake.is_source(&file.name);
    let is_program = |file: &&SourceFile| may_be_program(&file.path, intake.languages);
    let problem = |file: &SourceFile| problem_for(&file.name, intake.course);
    let answered: BTreeSet<_> = newer.iter().filter(is_program).map(problem).collect();
    let is_replaced = |file: &SourceFile| {
        newer.iter().any(|it| it.name == file.name)
            || (is_program(&file) && problem(file).is_some() && answered.contains(&problem(file)))
    };
    let stem = |file: &SourceFile| file.name.file_stem().unwrap_or_default().display().to_string();
    let parts: Vec<_> =
        newer.iter().filter(is_source).map(stem).filter(|it| !is_generic(it)).collect();
    let is_wanted = |file: &&SourceFile| {
        let uses_newer = || {
            let mentions = Mentions::of(std::slice::from_ref(file), intake.languages);
            parts.iter().any(|part| mentions.has(part))
        };
        // A program without a problem's name is replaced by any newer one for the only problem.
        let may_be_for_another = intake.course.len() > answered.len() && !answered.contains(&None);
        is_program(file) && (problem(file).is_some() || may_be_for_another || uses_newer())
    };
    let (mut kept, mut rest): (Vec<_>, Vec<_>) =
        earlier.iter().filter(|file| !is_replaced(file)).partition(is_wanted);
    let mut added: Vec<_> = newer.iter().chain(kept.iter().copied()).cloned().collect();
    while !added.is_empty() && !rest.is_empty() {
        let mentions = Mentions::of(&added, intake.languages);
        let is_used = |file: &&SourceFile| !is_generic(&stem(file)) && mentions.has(&stem(file));
        let used: Vec<_> = rest.extract_if(.., |file| is_used(&&**file)).collect();
        added = used.iter().copied().cloned().collect();
        kept.extend(used);
    }
    kept.into_iter().cloned().collect()
}

/// The files of an `earlier` attempt that may still matter beside the `newer` ones. A file of the
/// same name replaces one for good, unless that name could be given to each problem's program, or
/// only a copy's mark says that it `is_guessed` to be earlier.
pub fn superseded(
    earlier: Vec<SourceFile>,
    newer: &[SourceFile],
    is_guessed: bool,
    intake: &Intake,
) -> impl Iterator<Item = SourceFile> {
    earlier.into_iter().filter_map(move |SourceFile { mut name, path }| {
        while newer.iter().any(|it| it.name == name) {
            if !is_guessed && (intake.course.len() == 1 || intake.problem_for(&name).is_some()) {
                return None;
            }
            name = Path::new("earlier").join(name);
        }
        Some(SourceFile { name, path })
    })
}

/// For each problem, the programs that `files` would hold with the `superseded` ones beside them.
pub fn with_superseded(
    files: &[SourceFile],
    superseded: &[SourceFile],
    intake: &Intake,
) -> Vec<Vec<Candidate>> {
    if superseded.is_empty() {
        return Vec::new();
    }
    let mut all = [files, superseded].concat();
    all.sort();
    let matches = match_programs(&all, intake.problems, intake.course, intake.languages);
    let of_problem = |(found, id): (&Alternatives, &&str)| {
        let may_answer =
            |it: &&Candidate| intake.problem_for(&it.name).is_none_or(|own| own == *id);
        let candidates = found.named.iter().chain(found.unused.iter().filter(may_answer));
        candidates.filter_map(|it| it.needing(superseded)).collect()
    };
    matches.alternatives.iter().zip(intake.problems).map(of_problem).collect()
}
