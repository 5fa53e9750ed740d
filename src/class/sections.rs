//! Tells a section, which is a folder of students, from the folder of one student.
//!
//! A folder or an archive is opened as a section only on good evidence. One that stays closed and
//! yet seems to hold other people's work is a `Crowd`, which the instructor is told about.

use std::collections::{BTreeSet, HashMap};

use super::by_problem::{self, file_under, holds_answers, is_problem_folder, problem_folders};
use super::contents::{Level, levels};
use super::directory::Rows;
use super::entry::{ClassEntry, Intake};
use super::finding::Finding;
use super::gatherer::STUDENT_BUDGET;
use super::layout::{Layout, STUDENTS_PER_STRAY_PROGRAM};
use super::lms::ParsedName;
use super::lookup::Lookup;
use super::names::is_called_section;
use super::roster::Roster;
use super::tags::excludes_a_member;
use super::templates::are_most;
use super::unpacker::Unpacker;
use crate::archive;

/// A folder that holds names which could be students'.
struct PossibleSection {
    /// Which of the folder's levels has the names.
    depth: usize,
    /// Whether the roster says that it is a section.
    is_listed: bool,
    /// Whether the roster or the folder's name says that it is a section.
    is_declared: bool,
    /// Whether the roster knows most of the names in it, and not just as numbers.
    holds_known: bool,
    /// Whether it holds a folder or an archive for each student, and no loose programs.
    has_only_containers: bool,
    /// Whether it may as well be the joint work of the group whose name it has.
    is_unclear: bool,
    /// Whether it has a group's name, and only one member's program.
    is_lone_member: bool,
}

/// What the names of the programs in a group's folder make of it.
#[derive(PartialEq)]
enum GroupFolder {
    Joint,
    Section,
    Unclear,
}

/// Replaces each section in `layout` by its students. A folder is a section if the roster knows the
/// names in it and its own is no person's, if it is called one or after a problem, or if the whole
/// class is laid out in sections.
pub fn flatten(
    layout: &mut Layout,
    intake: &Intake,
    roster: Option<&Roster>,
    unpacker: &mut Unpacker,
    warnings: &mut Vec<String>,
) {
    let problem_folders = problem_folders(layout, intake);
    open_all(layout, &problem_folders, intake, roster, unpacker, warnings);
}

/// The first of `levels` that holds the answers to the `problem`, once its own sections are opened.
/// The folder of a problem is read as a class for that one problem would be.
fn find_answers(
    levels: &mut [Level],
    problem: &str,
    intake: &Intake,
    roster: Option<&Roster>,
    unpacker: &mut Unpacker,
) -> Option<usize> {
    levels.iter_mut().position(|level| {
        let (mut inner, mut notes) = (level.layout.clone(), Vec::new());
        let alone = Intake { problems: &[problem], wanted: &[], course: &[problem], ..*intake };
        open_all(&mut inner, &[], &alone, roster, unpacker, &mut notes);
        let is_found = holds_answers(&inner, intake);
        if is_found {
            level.layout = inner;
            level.notes.append(&mut notes);
        }
        is_found
    })
}

fn open_all(
    layout: &mut Layout,
    problem_folders: &[String],
    intake: &Intake,
    roster: Option<&Roster>,
    unpacker: &mut Unpacker,
    warnings: &mut Vec<String>,
) {
    let lookup = roster.map(|roster| Lookup::new(roster, intake).among(layout.names()));
    let open = |entries: &Vec<ClassEntry>| {
        let is_problems = problem_folders.contains(&entries[0].file_name);
        let top = may_be_section(entries, is_problems, intake, lookup.as_ref());
        // It may yet turn out to be one student's, so it gets no more room than that.
        let mut budget = STUDENT_BUDGET;
        levels(top, intake, |it, notes| unpacker.unpack_students(&it.path, &mut budget, notes))
    };
    let contents: Vec<_> = layout.students.iter().map(open).collect();
    // The only student of one section has the affixes of those in the others.
    let inner = contents.iter().flatten().flat_map(|it| it.layout.names());
    let inner: BTreeSet<_> = inner.filter(|it| intake.is_personal(it)).collect();
    let lookup = lookup.map(|it| it.among(inner));
    let mut candidates: Vec<_> =
        contents.iter().map(|it| best_candidate(it, intake, lookup.as_ref())).collect();
    // Joint work often has the name of whoever uploaded it. Only a group whose members each handed
    // in their own shows that the work is individual.
    if !candidates.iter().flatten().any(|it| it.is_listed && !it.is_lone_member) {
        candidates.iter_mut().for_each(|it| *it = it.take().filter(|it| !it.is_lone_member));
    }
    let are_all = |is_counted: fn(&ClassEntry) -> bool| {
        let all = layout.students.iter().zip(contents.iter().zip(&candidates));
        let all = all.filter(|(entries, _)| is_counted(&entries[0]));
        let all = all.map(|(_, (levels, it))| it.as_ref().map(|it| (it, &levels[it.depth].layout)));
        all.collect::<Option<Vec<_>>>().is_some_and(|all| are_all_sections(&all, intake))
    };
    let (all_folders, all) = (are_all(|it| it.is_folder), are_all(ClassEntry::is_container));
    let is_loose = roster.is_none() && is_mostly_loose(layout, &contents, intake);
    let (mut moved, mut by_problem) = (Vec::new(), Vec::new());
    let students = std::mem::take(&mut layout.students).into_iter();
    for ((mut entries, mut levels), candidate) in students.zip(contents).zip(candidates) {
        entries[0].is_unclear = candidate.as_ref().is_some_and(|it| it.is_unclear);
        let candidate = candidate.filter(|it| !it.is_unclear);
        let ClassEntry { file_name, is_folder, parsed, .. } = &entries[0];
        let is_nobodys = || lookup.as_ref().is_none_or(|it| it.find(parsed).rows().is_empty());
        let answers = (problem_folders.contains(file_name) && is_nobodys())
            .then(|| by_problem::problem_of(file_name, intake))
            .and_then(|problem| find_answers(&mut levels, problem?, intake, roster, unpacker));
        let section = candidate.filter(|it| it.is_declared || all || (all_folders && *is_folder));
        let Some(depth) = answers.or(section.map(|it| it.depth)) else {
            entries[0].is_among_loose_files = is_loose;
            layout.students.push(entries);
            continue;
        };
        let mut students = Vec::new();
        for mut level in levels.into_iter().take(depth + 1) {
            warnings.append(&mut level.notes);
            layout.unowned.append(&mut level.layout.unowned);
            students = level.layout.students;
            // Only its folder says what `late/maze/dee.py` is for.
            let folder = &level.wrapper.file_name;
            if answers.is_none() && intake.course.len() > 1 && is_problem_folder(folder, intake) {
                let loose = students
                    .iter_mut()
                    .flatten()
                    .filter(|it| !it.is_container() && it.parsed.lms.is_none());
                loose.for_each(|entry| file_under(folder, entry));
            }
        }
        let section = archive::stem(file_name).unwrap_or(file_name);
        if answers.is_none() {
            moved.extend(students.into_iter().map(|student| (section.to_owned(), student)));
            continue;
        }
        by_problem.extend(students.into_iter().map(|student| (section.to_owned(), student)));
    }
    layout.students.extend(by_problem::join(by_problem, intake));
    let counts = name_counts(moved.iter().map(|(_, entries)| entries).chain(&layout.students));
    for (section, mut entries) in moved {
        let parsed = &mut entries[0].parsed;
        if parsed.lms.is_none() && counts[&parsed.name] > 1 {
            parsed.name = format!("{section}/{}", parsed.name);
        }
        parsed.section = Some(section);
        layout.students.push(entries);
    }
}

/// Whether most submissions are a loose file under someone's name, or a folder of several such files
/// with a name that no other folder has. Students who each have `bfs.py` and `dfs.py` are neither, and
/// nor are those who have their own file beside the `brute.py` that most have.
fn is_mostly_loose(layout: &Layout, contents: &[Vec<Level>], intake: &Intake) -> bool {
    let are_loose = |entries: &Vec<ClassEntry>| {
        intake.names_someone(&entries[0].parsed.name)
            && entries.iter().all(|it| !it.is_container() && it.parsed.lms.is_none())
    };
    let counts =
        name_counts(contents.iter().flat_map(|it| it.last()).flat_map(|it| &it.layout.students));
    let is_handout = |holders| are_most(holders, layout.students.len());
    let holds_loose = |Level { layout: inner, .. }: &Level| {
        inner.names().filter(|&name| !is_handout(counts[name])).count() > 1
            && inner.students.iter().all(are_loose)
            && inner.names().any(|name| counts[name] == 1)
    };
    let all = layout.students.iter().zip(contents);
    let loose = all
        .filter(|(entries, levels)| are_loose(entries) || levels.last().is_some_and(holds_loose));
    2 * loose.count() > layout.students.len()
}

/// The only section that handed in looks like one of the class's `wrappers`. Its `Team 1` must not
/// count for that of another section.
pub fn place_group(name: &mut ParsedName, wrappers: &[String], lookup: &Lookup) {
    let directory = &lookup.roster.directory;
    let Finding::Group(members) = lookup.find(name) else { return };
    let listed = wrappers.iter().find(|it| directory.has_section(it));
    let alike = || wrappers.iter().find(|it| excludes_a_member(it, &members, directory));
    if let Some(section) = listed.or_else(alike).filter(|_| directory.spans_sections(&members)) {
        name.section = Some(section.clone());
    }
}

/// The only one of `entries`, if it is a folder or an archive that is not known to be a person's.
fn may_be_section<'a>(
    entries: &'a [ClassEntry],
    is_problems: bool,
    intake: &Intake,
    lookup: Option<&Lookup>,
) -> Option<&'a ClassEntry> {
    let [entry] = entries else { return None };
    let name = &entry.parsed.name;
    let is_plain = entry.is_container() && entry.parsed.lms.is_none() && !entry.path.is_symlink();
    let is_someones = |own: Finding| {
        !own.rows().is_empty() && !matches!(own, Finding::Group(_)) && intake.is_personal(name)
    };
    let may_be = || match lookup {
        Some(lookup) => !is_someones(lookup.find(&entry.parsed)),
        // Without a roster, every student's archive would have to be unpacked twice.
        None => entry.is_folder || is_problems || is_called_section(name),
    };
    (is_plain && may_be()).then_some(entry)
}

/// The outermost of `levels` that the roster lists, or else that holds names. A wrapper with the name
/// of someone else is not looked through, as what is in it is theirs.
fn best_candidate(
    levels: &[Level],
    intake: &Intake,
    lookup: Option<&Lookup>,
) -> Option<PossibleSection> {
    let rows = |level: &Level| lookup.map(|it| it.find(&level.wrapper.parsed).rows());
    let is_wrapper = |&depth: &usize| {
        depth == 0
            || rows(&levels[depth]).is_none_or(|it| it.is_empty() || Some(it) == rows(&levels[0]))
    };
    let all = (0..levels.len()).take_while(is_wrapper);
    let all = all.filter_map(|depth| candidate(levels, depth, intake, lookup));
    let all = all.filter(|it| it.depth == 0 || it.is_declared || it.holds_known);
    all.min_by_key(|it| (!it.is_listed, !it.holds_known))
}

fn candidate(
    levels: &[Level],
    depth: usize,
    intake: &Intake,
    lookup: Option<&Lookup>,
) -> Option<PossibleSection> {
    let (folder, inner) = (&levels[0].wrapper.parsed, &levels[depth].layout);
    let (name, roster) = (&folder.name, lookup.map(|it| it.roster));
    let own = lookup.map(|it| it.find(folder).rows()).filter(|it| !it.is_empty());
    let count = |counts: &dyn Fn(&ClassEntry) -> bool| {
        inner.students.iter().filter(|entries| counts(&entries[0])).count()
    };
    let is_most = |count: usize| 2 * count > inner.students.len();
    let within = lookup.map(|it| it.clone().among(inner.names()));
    let known = within.as_ref().map(|it| known_in(inner, it)).unwrap_or_default();
    let holds_known = is_most(known.len());
    let people = count(&|it| it.parsed.lms.is_some() || intake.is_personal(&it.parsed.name));
    let holds_people = is_most(people) && inner.has_few_program_names(intake);
    // These say more than `1/` and `2/`, which may be the parts of one student's work.
    let named: Vec<_> = known
        .iter()
        .filter(|it| intake.names_someone(&it.parsed.name) && it.has_program(intake))
        .collect();
    let has_section_name =
        is_called_section(name) || roster.is_some_and(|it| it.directory.has_section(name));
    // One name is too little, as a student may call a file after themselves or a partner.
    let is_plainly_section = holds_known && (named.len() > 1 || has_section_name);
    let reading = match own.as_ref().zip(within.as_ref()) {
        Some((members, within)) => match read_group(inner, members, within, intake) {
            None if is_plainly_section && inner.answers_a_problem_twice(intake) => {
                GroupFolder::Section
            }
            reading => reading.unwrap_or(GroupFolder::Joint),
        },
        None if is_plainly_section => GroupFolder::Section,
        None => GroupFolder::Joint,
    };
    // To open `ada_and_eve` would lose what its name says.
    let names_people = roster.is_some_and(|it| !it.directory.names_in(name).names.is_empty());
    if own.is_none() && names_people && !has_section_name {
        return None;
    }
    let (is_listed, is_unclear) = (reading != GroupFolder::Joint, reading == GroupFolder::Unclear);
    let holds_known = holds_known && !named.is_empty();
    if !is_listed && (own.is_some() || !holds_people) {
        return None;
    }
    // A student may add their class (班) to their name, so that takes two people as well.
    let is_class = name.ends_with('班') && inner.answers_a_problem_twice(intake);
    let has_only_containers = count(&|it| !it.is_container() && it.parsed.lms.is_none()) == 0;
    let programs = count(&|it| it.has_program(intake));
    let is_lone_member = own.is_some() && programs == 1 && !has_section_name;
    let is_declared = is_listed || is_called_section(name) || (is_class && has_only_containers);
    Some(PossibleSection {
        depth,
        is_listed,
        is_declared,
        holds_known,
        has_only_containers,
        is_unclear,
        is_lone_member,
    })
}

/// How to read the folder of a group, if `inner` has a program under the name of some `members`.
fn read_group(
    inner: &Layout,
    members: &Rows,
    lookup: &Lookup,
    intake: &Intake,
) -> Option<GroupFolder> {
    let programs = inner.students.iter().map(|it| &it[0]).filter(|it| it.has_program(intake));
    let named = |entry: &ClassEntry| {
        let found = lookup.named_for(&entry.parsed.name);
        let is_someones = !found.rows().is_empty() && found.rows() != *members;
        (is_someones && intake.names_someone(&entry.parsed.name)).then_some(found)
    };
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for entry in programs {
        match named(entry) {
            Some(found) => own.extend(found.rows().is_subset(members).then_some(found)),
            None => others.push(&entry.parsed.name),
        }
    }
    own.first()?;
    // A name with a label, such as `test_ada`, is that of a part.
    let are_parts = own.iter().all(|it| matches!(it, Finding::Unknown(_)));
    // `solver` or `bobby` may be a student, and one `maze.c` among many names may be a stray.
    let joint = others.iter().filter(|name| !intake.is_personal(name)).count();
    let has_joint_program = joint * STUDENTS_PER_STRAY_PROGRAM >= own.len();
    Some(if others.is_empty() {
        GroupFolder::Section
    } else if are_parts || has_joint_program {
        GroupFolder::Joint
    } else {
        GroupFolder::Unclear
    })
}

/// The entries of `inner` whose names the roster knows.
fn known_in<'a>(inner: &'a Layout, lookup: &Lookup) -> Vec<&'a ClassEntry> {
    let entries = || inner.students.iter().map(|entries| &entries[0]);
    let findings = lookup.find_together(&Vec::from_iter(entries().map(|it| &it.parsed)));
    entries().zip(findings).filter(|it| !it.1.rows().is_empty()).map(|it| it.0).collect()
}

/// Whether every folder holds folders with someone who is in no other, and at least half of them
/// hold two answers to one problem. Students who each have a `bfs/` and a `dfs/` fail the first.
/// Beside a section, it is enough that every folder holds people who are on the roster.
fn are_all_sections(all: &[(&PossibleSection, &Layout)], intake: &Intake) -> bool {
    let counts = name_counts(all.iter().flat_map(|(_, inner)| &inner.students));
    let is_section = |(it, inner): &(&PossibleSection, &Layout)| {
        it.is_declared || (it.has_only_containers && inner.names().any(|name| counts[name] == 1))
    };
    let crowded = all.iter().filter(|(_, inner)| inner.answers_a_problem_twice(intake));
    let are_listed = all.iter().all(|(it, _)| it.holds_known)
        && all.iter().any(|(it, inner)| it.is_listed && inner.students.len() > 1);
    all.iter().all(is_section) && (are_listed || 2 * crowded.count() >= all.len())
}

fn name_counts<'a>(students: impl Iterator<Item = &'a Vec<ClassEntry>>) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    students.for_each(|entries| *counts.entry(entries[0].parsed.name.clone()).or_default() += 1);
    counts
}
