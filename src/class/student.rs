//! The students of a class: their unique ids, and their program for each problem.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::civil::Time;
use unicode_normalization::UnicodeNormalization;

use super::attempts;
use super::delivery::{Arrival, Delivery, Judged};
use super::entry::Intake;
use super::gather::{Gathered, Unreadable};
use super::lms::{Lms, ParsedName};
use super::names::fold_case;
use super::pairing::compare_handles;
use super::people::LOGIN;
use super::unpacker::MAX_NOTES;
use crate::error::{Error, Result};
use crate::model::Assignment;
use crate::results::{Identity, Lateness, ProgramResult, StudentInfo};
use crate::submission::{
    Alternatives, Match, ProgramKind, SourceFile, Untried, Wanted, match_programs, may_be_program,
    problem_for,
};
use crate::verdict::Verdict;
use crate::{archive, text};

/// File systems allow 255 bytes, which must also hold a number and an extension.
const MAX_FILE_NAME_BYTES: usize = 150;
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
        let Gathered { entry, mut files, superseded, late, mut notes, unreadable, typed, .. } =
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
            others.untried.extend_from_slice(&typed);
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
        _ => problem_for(&unreadable.name, intake.course)
            .is_none_or(|index| intake.course[index] == problem),
    }
}

/// What cannot be read may hold a better program for `problem`, unless it is named for another.
fn untried(unreadable: &Unreadable, problem: &str, intake: &Intake) -> Option<Untried> {
    let named_for = problem_for(&unreadable.name, intake.course).map(|index| intake.course[index]);
    let is_source = intake.languages.of(&unreadable.name).is_some();
    let is_program = archive::stem(&unreadable.name.to_string_lossy()).is_some()
        || (unreadable.placeholder.is_some() && is_source);
    // A source among the problems may be the course's own solution, so it holds back only a zero.
    let is_misplaced = is_source && named_for.is_some();
    ((is_program || is_misplaced) && named_for.is_none_or(|id| id == problem))
        .then(|| Untried::new(unreadable.message.clone(), is_program && named_for.is_some()))
}

/// Gives each student an id and a feedback file that no other has, and sorts them by id.
pub fn assign_unique_ids(students: &mut [Student]) {
    let mut counts = HashMap::<String, usize>::new();
    for Student { info, .. } in students.iter_mut() {
        info.id = info.id.nfc().collect();
        *counts.entry(info.id.clone()).or_default() += 1;
    }
    // In a table, the roster's name or login for someone must never mean someone else.
    let mut listed = HashMap::<String, usize>::new();
    let aliases = |info: &StudentInfo| {
        HashSet::<String>::from_iter(
            info.roster_row.iter().flat_map(|it| it.split(" | ")).map(fold_case),
        )
    };
    students
        .iter()
        .flat_map(|it| aliases(&it.info))
        .for_each(|it| *listed.entry(it).or_default() += 1);
    let is_anothers = |info: &StudentInfo| {
        let id = fold_case(&info.id);
        let own = usize::from(aliases(info).contains(&id));
        info.roster_row.is_some()
            && !info.identity.kinds.contains_key(&info.id)
            && listed.get(&id) > Some(&own)
    };
    let mut ids: HashSet<_> = counts.keys().cloned().collect();
    for Student { info, .. } in students.iter_mut() {
        if counts[&info.id] > 1 || is_anothers(info) {
            // Namesakes all get a suffix, so that the bare name never means one of them by chance.
            let number = info.identity.lms_id.as_ref().and_then(|id| id.number());
            let handle = info.identity.handles.iter().find(|it| !it.nfc().eq(info.id.chars()));
            let suffixed =
                number.or(handle.map(String::as_str)).map(|suffix| format!("{}_{suffix}", info.id));
            info.id = unique(suffixed.as_ref().unwrap_or(&info.id), |id| ids.insert(id.to_owned()));
        }
    }
    students.sort_by(|a, b| text::natural_order(&a.info.id, &b.info.id));
    let mut files = HashSet::new();
    for Student { info, .. } in students {
        // Windows and macOS take `Ada.txt` and `ada.txt` for one file.
        let fold = |name: &str| name.to_lowercase().to_uppercase().nfkc().collect::<String>();
        info.feedback = unique(&file_name(&info.id), |name| files.insert(fold(name)));
    }
}

/// The first of `wanted`, `wanted~2`, `wanted~3` and so on that `reserve` accepts.
fn unique(wanted: &str, mut reserve: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}~{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| reserve(name)).unwrap_or_default()
}

/// A name that any system can store, and that is neither hidden nor taken for a flag.
fn file_name(id: &str) -> String {
    let is_banned =
        |c: char| "/\\:*?\"<>|".contains(c) || text::safe(&c.to_string()) != c.to_string();
    let kept = id.char_indices().take_while(|(offset, _)| *offset < MAX_FILE_NAME_BYTES);
    let name: String = kept.map(|(_, c)| if is_banned(c) { '_' } else { c }).collect();
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt")).unwrap_or_default();
    let is_windows_device =
        matches!(&*stem, "con" | "prn" | "aux" | "nul") || matches!(port.as_bytes(), [b'1'..=b'9']);
    let needs_prefix = stem.is_empty() || is_windows_device || name.starts_with('-');
    if needs_prefix { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_students_share_an_id_or_a_file() {
        let ids = ["ada", "Ada", "Jose\u{301}", "José", "a/b", "a:b", "..", "nul"];
        let info = |id: &str| StudentInfo { id: id.into(), ..StudentInfo::default() };
        let mut students = ids.map(|id| Student { info: info(id), ..Student::default() });
        assign_unique_ids(&mut students);
        let files = students.each_ref().map(|student| student.info.feedback.as_str());
        assert_eq!(files, ["_..", "a_b", "a_b~2", "Ada", "ada~2", "José~2", "José~3", "_nul"]);
        let distinct: HashSet<_> = students.iter().map(|student| &student.info.id).collect();
        assert_eq!(distinct.len(), ids.len());
    }
}
