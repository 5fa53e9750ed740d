//! The programs that came with the assignment, such as the `tests/brute.py` of every repository.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{Intake, without_extension};
use super::fingerprint::{Fingerprint, fingerprint};
use super::gather::Gathered;
use super::student::Student;
use super::templates::{self, MIN_HOLDERS, are_most};
use crate::language::scan::{identifiers, quoted_names};
use crate::submission::{
    Alternatives, Candidate, Match, Reading, Rule, SourceFile, Wanted, Way, is_auxiliary,
    is_makefile, is_old_copy, is_starter, without_copy_mark, without_problem,
};
use crate::units::MIB;
use crate::{disk, text};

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
    let common = find(students, intake);
    templates::doubt(students, intake);
    let known = intake.given.iter().filter_map(|it| Some(fingerprint(it, intake)?.meaning));
    let given = Given { known: known.collect(), common, intake };
    if given.common.is_empty() && given.known.is_empty() {
        return HashSet::new();
    }
    let mut holders = HashMap::<PathBuf, HashSet<PathBuf>>::new();
    for Student { programs, alternatives, info, gathered, .. } in students {
        let handed_in = gathered.as_ref().map_or(&[][..], |it| &it.files);
        for (index, (program, all)) in programs.iter_mut().zip(alternatives).enumerate() {
            let all = Arc::make_mut(all);
            all.untried
                .retain(|it| it.document.as_ref().and_then(|it| given.variants(it)).is_none());
            let wanted = intake.wanted.get(index).and_then(Option::as_ref);
            let first = Vec::from_iter(
                all.named.iter().take(1).flat_map(|it| it.program().possible_files()),
            );
            let recognise = |candidate: &Candidate, first: &[SourceFile]| match wanted {
                Some(wanted) => given.among_wanted(candidate, first, wanted, handed_in),
                None => given.recognise(candidate),
            };
            let chosen = take_out(&mut all.named, |it| recognise(it, &[]));
            let mut own = all.unused.to_vec();
            let mut unused = take_out(&mut own, |it| recognise(it, &[]));
            all.unused = own.into();
            // Where a problem wants certain files, every other program is among the doubtful.
            unused.extend(take_out(&mut all.doubtful, |it| {
                wanted.and_then(|_| recognise(it, &first))
            }));
            let own = all.chosen.iter().filter(|(_, it)| !given.are_common(&it.program().files()));
            all.chosen = own.cloned().collect();
            let has_own = !all.named.is_empty();
            if !chosen.is_empty() && matches!(program, Match::Found(_)) {
                let rest = gathered.clone().filter(|_| !has_own);
                let again = rest.map(|rest| read_without(&chosen, rest, index, intake));
                let (found, mut next) = again.unwrap_or((Match::Missing, Alternatives::default()));
                next.named.retain(|it| recognise(it, &[]).is_none());
                if let Some(wanted) = wanted {
                    let handout = &chosen[0];
                    let is_rival = |it: &mut Candidate| !replaces(it, handout, wanted, handed_in);
                    let copies = Vec::from_iter(next.named.extract_if(.., is_rival));
                    let own = given.own_sources(handed_in, wanted);
                    let stand_ins = wanted.stand_ins(&handout.candidate.program().files(), &own);
                    let guessed = all.guessed.iter().filter(|it| it.program().language().is_some());
                    let rivals =
                        stand_ins.iter().chain(&copies).chain(&next.doubtful).chain(guessed);
                    let rivals = rivals.filter(|it| recognise(it, &first).is_none());
                    add_rivals(&mut all.doubtful, rivals);
                }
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
            } else if let Some(wanted) = wanted.filter(|it| it.has_build) {
                let rivals = all.named.iter().flat_map(|it| given.with_added_source(it, wanted));
                add_rivals(&mut all.doubtful, Vec::from_iter(rivals).iter());
            }
            for Handout { candidate, name, files, is_known } in chosen.into_iter().chain(unused) {
                let (is_marked, is_starter) = (is_auxiliary(&name), is_starter(&name));
                let note = match is_known {
                    true => format!("{} is as it was handed out", name.display()),
                    false => format!(
                        "{} is the same in most submissions, so it was handed out",
                        name.display()
                    ),
                };
                let may_be_mended = |file: &SourceFile| {
                    given.variants(file).is_some_and(|it| it.in_layout || (is_starter && it.at_all))
                };
                holders.entry(name).or_default().insert(candidate.path.clone());
                if is_known {
                    // A starter may earn points as it is, and whether those count is for a person to say.
                    all.doubtful.extend((!has_own).then(|| candidate.as_handout()));
                } else if !is_marked || files.iter().any(may_be_mended) {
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

/// A program that came with the assignment.
struct Handout {
    candidate: Candidate,
    /// Its name in the submission.
    name: PathBuf,
    /// The files that it stands for, under their names in the submission.
    files: Vec<SourceFile>,
    /// Whether the course has it, and not just most of the class.
    is_known: bool,
}

fn take_out(
    candidates: &mut Vec<Candidate>,
    recognise: impl Fn(&Candidate) -> Option<Handout>,
) -> Vec<Handout> {
    let mut handouts = Vec::new();
    candidates.retain(|it| recognise(it).map(|it| handouts.push(it)).is_none());
    handouts
}

/// Whether `copy` is plainly the student's version of `handout`: it has the same name, is no old copy,
/// and lies beside it or in a folder that is named for the problem. Another `main.py` may be last week's.
fn replaces(
    copy: &Candidate,
    handout: &Handout,
    wanted: &Wanted,
    handed_in: &[SourceFile],
) -> bool {
    let is_in_place = |file: &SourceFile| {
        let folder = file.name.parent();
        let is_beside = handout.files.iter().any(|it| it.name.parent() == folder);
        let is_named = |it| without_problem(&disk::name_of(it), &[&wanted.problem]).is_some();
        !is_auxiliary(&file.name) && (is_beside || folder.is_some_and(is_named))
    };
    let files = copy.program().files();
    let mut real = handed_in.iter().filter(|it| files.iter().any(|file| file.path == it.path));
    copy.name.file_name() == handout.candidate.name.file_name() && real.all(is_in_place)
}

/// Adds those of `rivals` that are not among the `doubtful` yet.
fn add_rivals<'a>(doubtful: &mut Vec<Candidate>, rivals: impl Iterator<Item = &'a Candidate>) {
    let files = |it: &Candidate| BTreeSet::from_iter(it.program().files().into_owned());
    let mut seen = BTreeSet::from_iter(doubtful.iter().map(files));
    doubtful.extend(rivals.filter(|it| seen.insert(files(it))).map(Candidate::as_rival));
}

/// Whether the course hands out a file of this name, in any folder.
fn has_given_name(name: &Path, intake: &Intake) -> bool {
    intake.given.iter().any(|it| it.name.file_name() == name.file_name())
}

/// The files that students were given.
struct Given<'a> {
    /// The contents that the course has. A name does not count, as `starter.py` goes out as `maze.py`.
    known: HashSet<blake3::Hash>,
    /// Those that the class shows to have been handed out.
    common: HashMap<Fingerprint, Variants>,
    intake: &'a Intake<'a>,
}

impl Given<'_> {
    fn variants(&self, file: &SourceFile) -> Option<Variants> {
        self.common.get(&fingerprint(file, self.intake)?).copied()
    }

    fn are_common(&self, files: &[SourceFile]) -> bool {
        all_code(files, self.intake, |it| self.common.contains_key(it))
    }

    /// The code among `files` that was not handed out, and is not named for another problem.
    fn own_sources<'f>(&self, files: &'f [SourceFile], wanted: &Wanted) -> Vec<&'f SourceFile> {
        let is_given =
            |it: Fingerprint| self.known.contains(&it.meaning) || self.common.contains_key(&it);
        let is_own = |file: &&SourceFile| {
            is_code(file, self.intake)
                && self.intake.problem_for(&file.name).is_none_or(|it| it == wanted.problem)
                && !fingerprint(file, self.intake).is_some_and(is_given)
        };
        files.iter().filter(is_own).collect()
    }

    /// A `project` whose only work is one added source, which its build may not know of, with that in
    /// the place of each untouched one.
    fn with_added_source(&self, project: &Candidate, wanted: &Wanted) -> Vec<Candidate> {
        let project = project.program().files();
        match self.own_sources(&project, wanted)[..] {
            [added] if !has_given_name(&added.name, self.intake) => {
                let untouched = Vec::from_iter(project.iter().filter(|it| *it != added).cloned());
                wanted.stand_ins(&untouched, &[added])
            }
            _ => Vec::new(),
        }
    }

    fn recognise(&self, candidate: &Candidate) -> Option<Handout> {
        // A program that reads data files may have been given for the student to write those.
        let mut whole = candidate.readings.iter().filter(|it| it.way == Way::Whole);
        let is_known = whole.all(|it| it.program.workdir.as_ref().is_none_or(|it| it.as_module))
            && all_code(&with_parts(candidate), self.intake, |it| self.known.contains(&it.meaning));
        (is_known || self.are_common(&needed(candidate))).then(|| {
            let (name, files) = (candidate.name.clone(), candidate.files());
            Handout { candidate: candidate.clone(), name, files, is_known }
        })
    }

    /// The same where the problem says which files it wants, so that a change to any of them is work.
    /// A rival of the choice whose files are `first` is told by what it has in their place.
    fn among_wanted(
        &self,
        candidate: &Candidate,
        first: &[SourceFile],
        wanted: &Wanted,
        handed_in: &[SourceFile],
    ) -> Option<Handout> {
        let all = [&with_parts(candidate)[..], &candidate.program().files()].concat();
        let mut work = wanted.work_among(&Vec::from_iter(BTreeSet::from_iter(all)));
        if work.iter().any(|it| !first.contains(it)) {
            work.retain(|it| !first.contains(it));
        }
        let (mut files, mut is_known) = (Vec::new(), true);
        for file in &work {
            let file = handed_in.iter().find(|it| it.path == file.path).unwrap_or(file);
            let print = fingerprint(file, self.intake)?;
            if !self.known.contains(&print.meaning) {
                self.common.get(&print)?;
                is_known = false;
            }
            files.push(file.clone());
        }
        let name =
            files.iter().find(|it| it.path == candidate.path).or(files.first())?.name.clone();
        Some(Handout { candidate: candidate.clone(), name, files, is_known })
    }
}

/// The files that `candidate` needs, and any that only another reading has, as the student's work may.
fn with_parts(candidate: &Candidate) -> Vec<SourceFile> {
    let is_other =
        |it: &&Reading| matches!(it.way, Way::OtherVersion | Way::OtherSources | Way::ForDriver);
    let others = candidate.readings.iter().filter(is_other);
    let parts = others.flat_map(|it| it.program.files().into_owned());
    needed(candidate).into_iter().chain(parts).collect()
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
    handouts: &[Handout],
    mut rest: Gathered,
    problem: usize,
    intake: &Intake,
) -> (Match, Alternatives) {
    let mut gone = HashSet::<_>::from_iter(handouts.iter().map(|it| it.candidate.path.clone()));
    // A part of the wanted files would be taken for the whole.
    if intake.wanted.get(problem).is_some_and(Option::is_some) {
        let all = handouts.iter().flat_map(|it| it.candidate.program().files().into_owned());
        let code = all.filter(|it| is_code(it, intake) || is_makefile(&it.name));
        gone.extend(code.map(|it| it.path));
    }
    rest.files.retain(|file| !gone.contains(&file.path));
    let Student { mut programs, mut alternatives, .. } = Student::read(rest, intake);
    (programs.swap_remove(problem), Arc::unwrap_or_clone(alternatives.swap_remove(problem)))
}

/// The sources and documents that most submissions have alike, and that some have beside their own answers.
fn find(students: &[Student], intake: &Intake) -> HashMap<Fingerprint, Variants> {
    let has_all = |it: &&Student| it.programs.iter().all(|it| matches!(it, Match::Found(_)));
    let witnesses = Vec::from_iter(students.iter().filter(has_all).map(|it| &it.alternatives[..]));
    let mut names = HashSet::new();
    for (all, others) in witnesses.iter().flat_map(|it| it.iter().zip(unused(it))) {
        let programs = all.named.iter().chain(others.iter().copied());
        let programs = programs.filter(|_| all.named.len() + others.len() > 1);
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

/// For each problem, the programs that are no part of any answer.
fn unused(alternatives: &[Arc<Alternatives>]) -> Vec<Vec<&Candidate>> {
    let named = alternatives.iter().flat_map(|all| &all.named);
    let used = named.flat_map(|it| it.program().files().into_owned());
    let used = HashSet::<_>::from_iter(used.map(|it| it.path));
    let is_apart = |it: &&Candidate| it.program().files().iter().all(|it| !used.contains(&it.path));
    let each = alternatives.iter();
    each.map(|all| all.unused.iter().chain(all.guessed.iter().filter(is_apart)).collect()).collect()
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
    let (unused, mut seen) = (unused(alternatives), HashSet::new());
    let distinct = unused.iter().flatten().filter(|it| seen.insert(&it.path));
    distinct.for_each(|it| add(it, &answers, false));
    let is_shared = |it: &&Candidate| all_code(&it.program().files(), intake, is_common);
    for ((all, id), unused) in alternatives.iter().zip(intake.problems).zip(&unused) {
        // Where the problem names its file, only another of that name speaks against it.
        let stem = |it: &Candidate| it.name.file_stem().unwrap_or_default().display().to_string();
        let is_evidence = |other: &&Candidate| {
            let is_namesake = |it: &Candidate| {
                [&*stem(other), without_copy_mark(&stem(other))].contains(&&*stem(it))
            };
            all.rule != Some(Rule::Submit) || all.named.iter().any(is_namesake)
        };
        let may_answer = |it: &&Candidate| {
            let problem = intake.problem_for(&it.name);
            !it.is_library && !is_auxiliary(&it.name) && problem.is_none_or(|it| it == *id)
        };
        let others = unused.iter().copied().filter(may_answer).filter(is_evidence);
        let programs = all.named.iter().chain(others);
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
