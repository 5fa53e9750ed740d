//! A student of a class, with their program for each problem.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::attempts;
use super::delivery::Delivery;
use super::entry::Intake;
use super::gather::Gathered;
use super::gatherer::Unreadable;
use super::lms::{Lms, ParsedName};
use super::names::fold_case;
use super::pairing::compare_handles;
use super::people::LOGIN;
use super::unpacker::MAX_NOTES;
use crate::archive;
use crate::results::{Identity, StudentInfo};
use crate::submission::{
    Alternatives, Match, SourceFile, Untried, Wanted, match_programs, may_be_program,
};

/// The note on a student whose zeros are for their absence.
pub const HANDED_IN_NOTHING: &str = "handed in nothing";
/// The extensions of archives that students hand in, and that are not unpacked.
const FOREIGN_ARCHIVES: [&str; 5] = ["rar", "7z", "bz2", "xz", "zst"];

/// A student, and what they handed in.
#[derive(Debug, Clone, Default)]
pub struct Student {
    pub info: StudentInfo,
    /// What was found for each of the problems to grade.
    pub programs: Vec<Match>,
    /// What else may be tried for each. It is empty for a student who handed in nothing.
    pub alternatives: Vec<Arc<Alternatives>>,
    /// The files that are in none of the programs.
    pub unmatched_files: Vec<SourceFile>,
    /// For each problem that they answer with teammates, a number which those have too.
    pub teams: Vec<Option<usize>>,
    pub(super) delivery: Delivery,
    /// What a submission was read from, so that a part of it can be taken out.
    pub(super) gathered: Option<Gathered>,
}

impl Student {
    /// Reads the student whose files are `gathered`. Their id is not yet unique in the class.
    pub(super) fn read(gathered: Gathered, intake: &Intake) -> Self {
        let Gathered { entry, mut files, superseded, late, mut notes, unreadable, unseen, .. } =
            gathered.clone();
        let (delivery, feedback_entry) =
            (gathered.delivery.clone(), gathered.feedback_entry.clone());
        let (id, mut identity) = identify(&entry.parsed);
        if entry.parsed.lms.is_none() && entry.is_folder && entry.file_name != entry.parsed.name {
            identity.handles.push(entry.file_name);
        }
        let mut matches = match_programs(&files, intake.problems, intake.course, intake.languages);
        let earlier = attempts::with_superseded(&files, &superseded, intake);
        for (others, more) in matches.alternatives.iter_mut().zip(earlier) {
            others.doubtful.extend(more);
        }
        for (index, wanted) in intake.wanted.iter().enumerate() {
            let Some(wanted) = wanted else { continue };
            matches.replace(index, |guessed| find_wanted(wanted, &gathered, intake, guessed));
        }
        let (mut programs, mut alternatives) = (matches.programs, matches.alternatives);
        let by_problem = alternatives.iter().zip(intake.wanted).filter(|(_, it)| it.is_some());
        for program in by_problem.flat_map(|(all, _)| &all.named).map(|it| it.program().files()) {
            let taken = files.iter().filter(|file| program.iter().any(|it| it.path == file.path));
            let taken: HashSet<_> = taken.map(|file| &file.name).collect();
            matches.unmatched.retain(|name| !taken.contains(name));
        }
        for (others, problem) in alternatives.iter_mut().zip(intake.problems) {
            others.untried.extend(unreadable.iter().filter_map(|it| untried(it, problem, intake)));
            others.untried.extend_from_slice(&unseen);
        }
        for (program, problem) in programs.iter_mut().zip(intake.problems) {
            let cause = unreadable.iter().find(|item| affects(item, program, problem, intake));
            if let Some(cause) = cause {
                *program = Match::Review(cause.message.clone());
            }
        }
        let unopened = unopened(&files, &unreadable);
        let messages = unreadable.into_iter().map(|item| item.message);
        let is_unreported = |message: &String| !programs.contains(&Match::Review(message.clone()));
        notes.extend(messages.filter(is_unreported).take(MAX_NOTES));
        let unmatched = matches.unmatched.iter().map(|name| name.display().to_string()).collect();
        // Gradescope files a team's work once, for all who submitted it.
        let group = entry.parsed.listed.is_some().then(|| gathered.entry.file_name.clone());
        let info = StudentInfo {
            id,
            group,
            identity,
            feedback_entry,
            late,
            notes,
            unmatched,
            unopened,
            ..StudentInfo::default()
        };
        let unmatched_names: HashSet<_> = matches.unmatched.iter().collect();
        files.retain(|file| unmatched_names.contains(&file.name));
        let alternatives = alternatives.into_iter().map(Arc::new).collect();
        Self {
            info,
            programs,
            alternatives,
            unmatched_files: files,
            teams: Vec::new(),
            delivery,
            gathered: Some(gathered),
        }
    }

    /// Whether only the roster knows of them.
    pub fn is_absent(&self) -> bool {
        self.alternatives.is_empty()
    }

    /// Puts every problem under review, since the LMS's `table` knows of work that is not here. A
    /// review that names work which may be theirs stays.
    pub fn await_work(&mut self, table: &str) {
        let reason = format!(
            "{table} says that they submitted, but the work is not here: download the submissions \
             again, or set the score with --adjust"
        );
        let missing = self.programs.iter_mut().filter(|it| **it == Match::Missing);
        missing.for_each(|it| *it = Match::Review(reason.clone()));
        self.info.notes.retain(|note| note != HANDED_IN_NOTHING);
    }

    /// Whether they have a program for the problem with this index, or one that may be for it.
    pub(super) fn may_answer(&self, problem: usize, intake: &Intake) -> bool {
        self.programs[problem] != Match::Missing
            || self.alternatives.get(problem).is_some_and(|all| !all.untried.is_empty())
            || self.unmatched_files.iter().any(|file| may_be_program(&file.path, intake.languages))
    }

    pub(super) fn has_work(&self, intake: &Intake) -> bool {
        (0..self.programs.len()).any(|problem| self.may_answer(problem, intake))
    }

    /// Adds the work of `other`. If both answer one problem, it adds nothing and gives `None`.
    pub(super) fn join(&mut self, other: &Self) -> Option<()> {
        let mut both = self.programs.iter().zip(&other.programs);
        both.all(|(own, other)| *own == Match::Missing || *other == Match::Missing).then_some(())?;
        if self.alternatives.is_empty() {
            self.alternatives.clone_from(&other.alternatives);
        } else {
            let both = self.alternatives.iter_mut().zip(&other.alternatives);
            for ((own, other), program) in both.zip(&self.programs) {
                let (chosen, rest) =
                    if *program == Match::Missing { (other, &*own) } else { (&*own, other) };
                let mut all = Alternatives::clone(chosen);
                all.unused = [&all.unused[..], &rest.unused].concat().into();
                all.chosen = [&all.chosen[..], &rest.chosen].concat().into();
                all.doubtful.extend_from_slice(&rest.doubtful);
                all.untried.extend_from_slice(&rest.untried);
                *own = Arc::new(all);
            }
        }
        for (own, other) in self.programs.iter_mut().zip(&other.programs) {
            if *own == Match::Missing {
                *own = other.clone();
            }
        }
        self.info.late |= other.info.late;
        self.delivery.join(&other.delivery);
        self.info.notes.extend_from_slice(&other.info.notes);
        self.info.unmatched.extend_from_slice(&other.info.unmatched);
        self.info.unopened.extend_from_slice(&other.info.unopened);
        self.unmatched_files.extend_from_slice(&other.unmatched_files);
        Some(())
    }
}

/// The program for a problem that says which files it wants.
fn find_wanted(
    wanted: &Wanted,
    Gathered { entry, files, superseded, .. }: &Gathered,
    intake: &Intake,
    guessed: (Match, Alternatives),
) -> (Match, Alternatives) {
    // Where a class is a folder of files, each has its owner's name and so cannot have the wanted one.
    let is_loose = entry.parsed.lms.is_none() && !entry.is_container();
    let only = guessed.1.named.first().filter(|_| is_loose && guessed.1.named.len() == 1);
    let only = only.map(|it| SourceFile { name: it.name.clone(), path: it.path.clone() });
    let (found, mut all) = wanted.find(files, intake.course, guessed);
    if let Some(taken) =
        only.filter(|_| found == Match::Missing).and_then(|it| wanted.take_as_only(&it))
    {
        return taken;
    } else if superseded.is_empty() {
        return (found, all);
    }
    let mut every = [&files[..], superseded].concat();
    every.sort();
    let (older, mut with_older) =
        wanted.find(&every, intake.course, (Match::Missing, Alternatives::default()));
    // Earlier uploads supply the files that the newest lacks.
    if found == Match::Missing && older != Match::Missing && !wanted.patterns.is_empty() {
        with_older.doubtful.append(&mut all.doubtful);
        return (older, Alternatives { untried: all.untried, ..with_older });
    }
    all.doubtful.extend(with_older.named.iter().filter_map(|it| it.needing(superseded)));
    (found, all)
}

/// Makes one student of `Ada_maze.c` and `ada_stones.c`, whose names differ only in letter case and
/// who answer different problems.
pub fn join_namesakes(submissions: Vec<Student>) -> Vec<Student> {
    let (mut students, mut first_called) = (Vec::<Student>::new(), HashMap::new());
    for student in submissions {
        let StudentInfo { id, identity, .. } = &student.info;
        let first = *first_called.entry(fold_case(id)).or_insert(students.len());
        let namesake =
            students.get_mut(first).filter(|it| !are_two_people(&it.info.identity, identity));
        if namesake.and_then(|namesake| namesake.join(&student)).is_none() {
            students.push(student);
        }
    }
    students
}

/// Whether an LMS gives the two different ids, or lists them with different addresses or numbers.
pub(super) fn are_two_people(one: &Identity, other: &Identity) -> bool {
    one.conflicts_with(other) || compare_handles(one, other).iter().any(|(_, is_same)| !is_same)
}

/// The id and the identity of the student whose work has this name.
pub fn identify(parsed: &ParsedName) -> (String, Identity) {
    if let Some(listed) = &parsed.listed {
        return (parsed.name.clone(), listed.clone());
    }
    let mut identity =
        Identity { sections: Vec::from_iter(parsed.section.clone()), ..Identity::default() };
    if parsed.is_anonymous() && parsed.lms == Some(Lms::Canvas) {
        // Canvas makes up this id for the assignment, so it is in no export.
        return (format!("{}_{}", parsed.name, parsed.id), identity);
    }
    if let Some(lms) = parsed.lms.filter(|_| !parsed.id.is_empty()) {
        identity.set_lms_id(lms.name(), &parsed.id);
    }
    if matches!(parsed.lms, None | Some(Lms::Blackboard)) {
        identity.handles.push(parsed.name.clone());
    }
    if parsed.lms == Some(Lms::Blackboard) {
        identity.kinds.insert(parsed.name.clone(), LOGIN.into());
    }
    if parsed.is_anonymous() || (parsed.lms.is_some() && parsed.name.is_empty()) {
        return (format!("{}_{}", parsed.name, parsed.id), identity);
    }
    identity.names.push(parsed.name.clone());
    (parsed.name.clone(), identity)
}

/// The names of what could not be read, and of the archives in formats that are not unpacked.
fn unopened(files: &[SourceFile], unreadable: &[Unreadable]) -> Vec<String> {
    let is_packed = |file: &&SourceFile| {
        let extension = file.name.extension().unwrap_or_default();
        FOREIGN_ARCHIVES.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let packed = files.iter().filter(is_packed).map(|file| &file.name);
    let names = unreadable.iter().map(|item| &item.name).chain(packed);
    names
        .map(|name| name.display().to_string())
        .filter(|it| !it.is_empty())
        .take(MAX_NOTES)
        .collect()
}

/// Whether `unreadable` is a part of the program for `problem`, or may hold that program.
fn affects(unreadable: &Unreadable, program: &Match, problem: &str, intake: &Intake) -> bool {
    match program {
        Match::Found(program) => {
            program.files().iter().any(|file| Some(&file.path) == unreadable.placeholder.as_ref())
        }
        _ => intake.problem_for(&unreadable.name).is_none_or(|own| own == problem),
    }
}

/// What cannot be read may hold a better program for `problem`, unless it is named for another.
fn untried(unreadable: &Unreadable, problem: &str, intake: &Intake) -> Option<Untried> {
    let named_for = intake.problem_for(&unreadable.name);
    let is_source = intake.is_source(&unreadable.name);
    let is_program = archive::stem(&unreadable.name.to_string_lossy()).is_some()
        || (unreadable.placeholder.is_some() && is_source);
    // A source among the problems may be the course's own solution, so it holds back only a zero.
    let is_misplaced = is_source && named_for.is_some();
    ((is_program || is_misplaced) && named_for.is_none_or(|id| id == problem))
        .then(|| Untried::new(unreadable.message.clone(), is_program && named_for.is_some()))
}
