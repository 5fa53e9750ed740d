//! The programs that came with the assignment, such as the `tests/brute.py` of every repository.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::entry::{Intake, without_extension};
use super::fingerprint::{Fingerprint, fingerprint};
use super::gather::Gathered;
use super::student::Student;
use crate::language::scan::{identifiers, quoted_names};
use crate::submission::{
    Alternatives, Candidate, Match, Reading, Rule, SourceFile, Way, is_auxiliary, is_old_copy,
    is_starter,
};
use crate::units::MIB;
use crate::{disk, text};

/// Two students may have one file because they worked together.
const MIN_HOLDERS: usize = 3;
/// One student's draft or spare script says little, so it takes two, and one in five of the holders.
const MIN_WITNESSES: usize = 2;
const HOLDERS_PER_WITNESS: usize = 5;

/// How others' copies of a common file differ from it. Theirs may be what was handed out, and the
/// common one the repair that most have made.
#[derive(Clone, Copy)]
struct Variants {
    /// Whether one differs only in white space that matters.
    in_layout: bool,
    at_all: bool,
}

/// Keeps a program that was handed out from earning points. Only a person may take it for the
/// student's, and nobody is asked where it cannot be the class's common answer: if it is a test or
/// an example, or a starter that nobody has otherwise and that loses points. Returns the names under
/// which several students have such programs.
pub fn set_aside(students: &mut [Student], intake: &Intake) -> HashSet<PathBuf> {
    doubt_shared_executables(students);
    let handouts = find(students, intake);
    let known =
        HashSet::<_>::from_iter(intake.given.iter().filter_map(|it| fingerprint(it, intake)));
    if handouts.is_empty() && known.is_empty() {
        return HashSet::new();
    }
    // A program that reads data files may have been given for the student to write those.
    let is_known = |candidate: &Candidate| {
        let mut whole = candidate.readings.iter().filter(|it| it.way == Way::Whole);
        // The student's work may be a part that only another reading has.
        let is_other = |it: &&Reading| {
            matches!(it.way, Way::OtherVersion | Way::OtherSources | Way::ForDriver)
        };
        let parts = candidate
            .readings
            .iter()
            .filter(is_other)
            .flat_map(|it| it.program.files().into_owned());
        let files = Vec::from_iter(needed(candidate).into_iter().chain(parts));
        whole.all(|it| it.program.workdir.as_ref().is_none_or(|it| it.as_module))
            && all_code(&files, intake, |it| known.contains(it))
    };
    let was_given =
        |file: &SourceFile| fingerprint(file, intake).is_some_and(|it| handouts.contains_key(&it));
    let may_be_mended = |file: &SourceFile, is_for_editing: bool| {
        let variants = fingerprint(file, intake).and_then(|it| handouts.get(&it));
        variants.is_some_and(|it| it.in_layout || (is_for_editing && it.at_all))
    };
    let are_handouts =
        |files: &[SourceFile]| all_code(files, intake, |it| handouts.contains_key(it));
    let is_handout = |it: &Candidate| are_handouts(&needed(it)) || is_known(it);
    let mut holders = HashMap::<PathBuf, HashSet<PathBuf>>::new();
    for Student { programs, alternatives, info, gathered, .. } in students {
        for (index, (program, all)) in programs.iter_mut().zip(alternatives).enumerate() {
            let all = Arc::make_mut(all);
            all.untried.retain(|it| !it.document.as_ref().is_some_and(was_given));
            if intake.wanted.get(index).is_some_and(Option::is_some) {
                continue;
            }
            let chosen = Vec::from_iter(all.named.extract_if(.., |it| is_handout(it)));
            let (unused, own): (Vec<_>, Vec<_>) = all.unused.iter().cloned().partition(is_handout);
            all.unused = own.into();
            let own = all.chosen.iter().filter(|(_, it)| !are_handouts(&it.program().files()));
            all.chosen = own.cloned().collect();
            let has_own = !all.named.is_empty();
            if !chosen.is_empty() && matches!(program, Match::Found(_)) {
                let rest = gathered.clone().filter(|_| !has_own);
                let again = rest.map(|rest| read_without(&chosen, rest, index, intake));
                let (found, mut next) = again.unwrap_or((Match::Missing, Alternatives::default()));
                next.named.retain(|it| !is_handout(it));
                if !has_own {
                    let is_unused =
                        |it: &&Candidate| next.named.iter().all(|own| own.path != it.path);
                    all.unused = all.unused.iter().filter(is_unused).cloned().collect();
                    all.rule = next.rule.filter(|_| !next.named.is_empty());
                    (all.named, all.is_last_resort) = (next.named, next.is_last_resort);
                }
                *program = match (all.named.first(), found) {
                    (Some(first), _) => Match::Found(first.program().clone()),
                    (None, review @ Match::Review(_)) => review,
                    (None, _) => Match::Missing,
                };
            }
            for candidate in chosen.iter().chain(&unused) {
                holders.entry(candidate.name.clone()).or_default().insert(candidate.path.clone());
                let (name, is_known) = (candidate.name.display(), is_known(candidate));
                let note = match is_known {
                    true => format!("{name} is as it was handed out"),
                    false => {
                        format!("{name} is the same in most submissions, so it was handed out")
                    }
                };
                let (is_marked, is_starter) =
                    (is_auxiliary(&candidate.name), is_starter(&candidate.name));
                if is_known {
                    // A starter may earn points as it is, and whether those count is for a person to say.
                    all.doubtful.extend((!has_own).then(|| candidate.as_handout()));
                } else if !is_marked
                    || candidate.files().iter().any(|it| may_be_mended(it, is_starter))
                {
                    all.doubtful.push(candidate.as_handout());
                } else if is_starter {
                    all.doubtful.push(candidate.as_starter());
                }
                if (is_marked || is_known)
                    && *program == Match::Missing
                    && !info.notes.contains(&note)
                {
                    info.notes.push(note);
                }
            }
        }
    }
    holders.into_iter().filter(|(_, all)| all.len() >= MIN_HOLDERS).map(|(name, _)| name).collect()
}

/// An executable that is all of someone's answer, and that several others have too, may be the
/// instructor's demonstration.
fn doubt_shared_executables(students: &mut [Student]) {
    let is_executable = |all: &Alternatives| all.rule == Some(Rule::Executable);
    let chosen = students.iter().flat_map(|it| &it.alternatives).filter(|all| is_executable(all));
    let names =
        HashSet::<_>::from_iter(chosen.flat_map(|all| &all.named).map(|it| it.name.file_name()));
    let mut copies = HashMap::<_, HashSet<_>>::new();
    let files = students.iter().flat_map(|it| &it.gathered).flat_map(|it| &it.files);
    for file in files.filter(|it| names.contains(&it.name.file_name())) {
        copies.entry(disk::digest(&file.path).ok()).or_default().insert(file.path.clone());
    }
    let shared = HashSet::<_>::from_iter(
        copies.into_values().filter(|it| it.len() >= MIN_HOLDERS).flatten(),
    );
    for Student { programs, alternatives, .. } in students {
        for (program, all) in programs.iter_mut().zip(alternatives) {
            if is_executable(all) && all.named.iter().all(|it| shared.contains(&it.path)) {
                let all = Arc::make_mut(all);
                all.doubtful.extend(all.named.drain(..).map(|it| it.as_handout()));
                (*program, all.rule) = (Match::Missing, None);
            }
        }
    }
}

/// Whether so many `holders` of one file, among `all` submissions, cannot have written it together.
pub fn are_most(holders: usize, all: usize) -> bool {
    holders >= MIN_HOLDERS && 2 * holders > all
}

/// The files that `candidate` is built from, and those around it that it quotes or imports. A
/// student's `sum.py` is no part of a handout that only calls `sum()`.
fn needed(candidate: &Candidate) -> Vec<SourceFile> {
    let own = Vec::from_iter(candidate.program().possible_files());
    let paths = HashSet::<_>::from_iter(own.iter().map(|it| &it.path));
    let mut files = candidate.files();
    if files.iter().all(|it| paths.contains(&it.path)) {
        return files;
    }
    let texts = Vec::from_iter(paths.iter().filter_map(|it| text::read(it, MIB).ok()));
    let lines = texts.iter().flat_map(|it| it.lines());
    let imports = lines.filter(|it| identifiers(it).any(|word| ["import", "mod"].contains(&word)));
    let quoted = texts.iter().flat_map(|it| quoted_names(it)).filter_map(|it| it.to_str());
    let quoted = quoted.flat_map(|it| it.split(['/', '\\', '.']));
    let named = HashSet::<_>::from_iter(imports.flat_map(identifiers).chain(quoted));
    files.retain(|file| {
        paths.contains(&file.path) || named.contains(without_extension(&disk::name_of(&file.name)))
    });
    files
}

/// What a problem would have had without the `handouts`: the next choice, or a review of `maze.pdf`.
fn read_without(
    handouts: &[Candidate],
    mut rest: Gathered,
    problem: usize,
    intake: &Intake,
) -> (Match, Alternatives) {
    rest.files.retain(|file| handouts.iter().all(|it| it.path != file.path));
    let Student { mut programs, mut alternatives, .. } = Student::read(rest, intake);
    (programs.swap_remove(problem), Arc::unwrap_or_clone(alternatives.swap_remove(problem)))
}

/// The sources and documents that most submissions have alike, and that some have beside their own answers.
fn find(students: &[Student], intake: &Intake) -> HashMap<Fingerprint, Variants> {
    let has_all = |it: &&Student| it.programs.iter().all(|it| matches!(it, Match::Found(_)));
    let witnesses = Vec::from_iter(students.iter().filter(has_all).map(|it| &it.alternatives[..]));
    let mut names = HashSet::new();
    for all in witnesses.iter().copied().flatten() {
        let programs = all.named.iter().chain(&*all.unused);
        let programs = programs.filter(|_| all.named.len() + all.unused.len() > 1);
        let sources = programs.flat_map(|it| sources(it, intake));
        let documents = all.untried.iter().filter_map(|it| it.document.clone());
        names.extend(
            sources.chain(documents).filter_map(|it| it.name.file_name().map(OsString::from)),
        );
    }
    let mut holders = HashMap::<Fingerprint, usize>::new();
    let mut layouts = HashMap::<_, HashSet<_>>::new();
    let mut versions = HashMap::<_, HashSet<_>>::new();
    let submissions = Vec::from_iter(students.iter().filter_map(|it| it.gathered.as_ref()));
    for submission in &submissions {
        let has_name = |it: &&SourceFile| it.name.file_name().is_some_and(|it| names.contains(it));
        let files = submission.files.iter().filter(has_name);
        for file in HashSet::<_>::from_iter(files.filter_map(|it| fingerprint(it, intake))) {
            layouts.entry(file.words).or_default().insert(file.meaning);
            versions.entry(file.name.clone()).or_default().insert(file.meaning);
            *holders.entry(file).or_default() += 1;
        }
    }
    holders.retain(|_, count| are_most(*count, submissions.len()));
    let (mut plain, mut votes) = (HashSet::new(), HashMap::<_, usize>::new());
    for alternatives in witnesses.into_iter().filter(|_| !holders.is_empty()) {
        let spare = spare_files(alternatives, &|it| holders.contains_key(it), intake);
        plain.extend(spare.iter().filter(|(_, is_plain)| *is_plain).map(|(it, _)| it.clone()));
        for file in HashSet::<_>::from_iter(spare.into_iter().map(|(it, _)| it)) {
            *votes.entry(file).or_default() += 1;
        }
    }
    holders.retain(|file, count| {
        let needed = MIN_WITNESSES.max(count.div_ceil(HOLDERS_PER_WITNESS));
        plain.contains(file) || votes.get(file) >= Some(&needed)
    });
    let with_variants = |file: Fingerprint| {
        let (in_layout, at_all) = (layouts[&file.words].len() > 1, versions[&file.name].len() > 1);
        (file, Variants { in_layout, at_all })
    };
    holders.into_keys().map(with_variants).collect()
}

/// The files that a student has beside their answers, whichever the names prefer. Each comes with
/// whether it is plainly not theirs, as an earlier version or a first choice may be.
fn spare_files(
    alternatives: &[Arc<Alternatives>],
    is_common: &dyn Fn(&Fingerprint) -> bool,
    intake: &Intake,
) -> Vec<(Fingerprint, bool)> {
    let documents = alternatives.iter().flat_map(|all| &all.untried).flat_map(|it| &it.document);
    let mut spare =
        Vec::from_iter(documents.filter_map(|it| Some((fingerprint(it, intake)?, true))));
    let mut add = |candidate: &Candidate, answers: &[SourceFile], may_be_answer: bool| {
        let known = Vec::from_iter(answers.iter().filter_map(|it| fingerprint(it, intake)));
        let is_version = |file: &Fingerprint| {
            !is_auxiliary(&candidate.name)
                && known.iter().any(|it| it.name == file.name || it.meaning == file.meaning)
        };
        let mut files = sources(candidate, intake);
        files.retain(|it| answers.iter().all(|own| own.path != it.path));
        for file in files.iter().filter_map(|it| fingerprint(it, intake)) {
            let is_plain = !may_be_answer && !is_old_copy(&candidate.name) && !is_version(&file);
            spare.push((file, is_plain));
        }
    };
    let named = alternatives.iter().flat_map(|all| &all.named);
    let answers = Vec::from_iter(named.flat_map(|it| sources(it, intake)));
    let unused = alternatives.iter().take(1).flat_map(|all| &*all.unused);
    unused.for_each(|it| add(it, &answers, false));
    let is_shared = |it: &&Candidate| all_code(&it.program().files(), intake, is_common);
    for (all, id) in alternatives.iter().zip(intake.problems) {
        let may_answer = |it: &&Candidate| {
            let problem = intake.problem_for(&it.name);
            !it.is_library && !is_auxiliary(&it.name) && problem.is_none_or(|it| it == *id)
        };
        let programs = all.named.iter().chain(all.unused.iter().filter(may_answer));
        let own = programs.filter(|it| !is_shared(it));
        let own = Vec::from_iter(own.flat_map(|it| sources(it, intake)));
        for candidate in all.named.iter().filter(|it| !own.is_empty() && is_shared(it)) {
            add(candidate, &own, true);
        }
    }
    spare
}

fn sources(candidate: &Candidate, intake: &Intake) -> Vec<SourceFile> {
    candidate.program().files().iter().filter(|it| is_code(it, intake)).cloned().collect()
}

/// Whether there is code among `files`, and all of it `fits`.
fn all_code(files: &[SourceFile], intake: &Intake, fits: impl Fn(&Fingerprint) -> bool) -> bool {
    let mut code = files.iter().filter(|it| is_code(it, intake)).peekable();
    code.peek().is_some() && code.all(|it| fingerprint(it, intake).is_some_and(|it| fits(&it)))
}

fn is_code(file: &SourceFile, intake: &Intake) -> bool {
    intake.languages.iter().any(|language| language.is_code(&file.name))
}
