//! Which files and folders of a class are whose.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::download::{add_comments, correct_names};
use super::entry::{ClassEntry, Intake, is_program_name, without_extension};
use super::lms::{self, Lms, ParsedName};
use super::mentions::{Mentions, imports};
use crate::archive;
use crate::error::{At, Result};
use crate::submission::{
    Match, SourceFile, is_clutter, is_plain_data, list_handed_in, match_programs, may_be_program,
    without_copy_mark, without_problem,
};

/// A higher number after a problem's name may be the student's, and not that of a version.
const MAX_VERSION: u8 = 9;
/// A class may have a stray `maze.c` or two, but fewer than one for this many students.
pub const STUDENTS_PER_STRAY_PROGRAM: usize = 5;
/// What parts a student's name from the rest of a file's name.
const GAPS: [char; 3] = ['_', '-', ' '];

/// The entries of one folder, grouped by student.
#[derive(Clone)]
pub struct Layout {
    /// The entries of each student, of which there is at least one.
    pub students: Vec<Vec<ClassEntry>>,
    /// The names of files that are nobody's.
    pub unowned: Vec<String>,
}

/// Whether `name` is clutter that cannot be a student's name, as `target` or `ada#` can.
pub fn is_never_a_student(name: &str) -> bool {
    (name.starts_with('.') && evicted_name(name).is_none())
        || matches!(name, "__MACOSX" | "__pycache__" | "node_modules")
}

/// The name of the file that iCloud took off the disk, if `name` is what it left in its place.
pub fn evicted_name(name: &str) -> Option<&str> {
    name.strip_prefix('.')?.strip_suffix(".icloud").filter(|name| !name.starts_with('.'))
}

impl Layout {
    pub fn of(folder: &Path, intake: &Intake) -> Result<Self> {
        let mut entries = read_entries(folder, intake)?;
        correct_names(&mut entries, folder, intake.course);
        let is_plain_file = |entry: &ClassEntry| entry.parsed.lms.is_none() && !entry.is_folder;
        let is_handed_in = |entry: &ClassEntry| {
            !is_plain_file(entry)
                || may_be_program(&entry.path.with_file_name(&entry.file_name), intake.languages)
                || archive::is_misnamed(&entry.path)
        };
        let (mut submitted, mut others): (Vec<_>, _) = entries.into_iter().partition(is_handed_in);
        for entry in submitted.iter_mut().filter(|entry| is_plain_file(entry)) {
            entry.parsed.name = owner(&entry.file_name, intake);
        }
        join_helpers(&mut submitted, intake);
        let is_flat = submitted.iter().all(is_plain_file);
        let is_download = submitted.iter().any(|entry| entry.parsed.lms.is_some());
        let is_index = |entry: &mut ClassEntry| is_download && entry.file_name == "index.html";
        for index in others.extract_if(.., is_index) {
            add_comments(&index, &mut submitted, intake.languages);
        }
        let key = |parsed: &ParsedName| {
            // One student's name can be spelled in two ways, but their number cannot.
            let by_id =
                matches!(parsed.lms, Some(Lms::Moodle | Lms::Brightspace)) && !parsed.id.is_empty();
            (parsed.lms, parsed.id.clone(), if by_id { String::new() } else { parsed.name.clone() })
        };
        let mut students = BTreeMap::<_, Vec<_>>::new();
        for entry in submitted {
            students.entry(key(&entry.parsed)).or_default().push(entry);
        }
        share_data(&mut others, students.values_mut(), intake);
        let mut unowned = Vec::new();
        for mut entry in others {
            let name = owner(&entry.file_name, intake);
            let prefixes = name.rmatch_indices(GAPS).map(|(end, _)| &name[..end]);
            let is_known =
                |name: &&str| students.contains_key(&(None, String::new(), (*name).into()));
            entry.parsed.name = match [name.as_str()].into_iter().chain(prefixes).find(is_known) {
                Some(known) => known.into(),
                // Among `ada.c` and `bob.c`, `eve.pdf` is a student too.
                None if is_flat && !is_course_document(&entry.file_name) => name.clone(),
                None => {
                    unowned.push(entry.file_name);
                    continue;
                }
            };
            students.entry(key(&entry.parsed)).or_default().push(entry);
        }
        Ok(Self { students: students.into_values().collect(), unowned })
    }

    fn entries(&self) -> impl Iterator<Item = &ClassEntry> {
        self.students.iter().flatten()
    }

    /// The name of each student.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.students.iter().map(|entries| &*entries[0].parsed.name)
    }

    pub fn lms(&self) -> Option<Lms> {
        self.entries().find_map(|entry| entry.parsed.lms)
    }

    /// The one folder or archive here, which may hold the class.
    pub fn only_container(&self) -> Option<&ClassEntry> {
        let mut containers = self.entries().filter(|entry| entry.is_container());
        let first = containers.next()?;
        let is_alone = containers.next().is_none() && self.students.len() == 1;
        (is_alone && first.parsed.lms.is_none() && !first.path.is_symlink()).then_some(first)
    }

    /// Whether there is no more than a stray `maze.c` among many students.
    pub fn has_few_program_names(&self, intake: &Intake) -> bool {
        self.count_program_names(intake) * STUDENTS_PER_STRAY_PROGRAM < self.students.len()
    }

    pub fn has_mostly_program_names(&self, intake: &Intake) -> bool {
        2 * self.count_program_names(intake) > self.students.len()
    }

    /// How many of the names here belong within one student's work: `maze.c`, `src/`.
    fn count_program_names(&self, intake: &Intake) -> usize {
        self.names().filter(|it| *it == "src" || is_program_name(it, intake.course)).count()
    }

    pub fn has_only_files(&self) -> bool {
        self.entries().all(|entry| !entry.is_container())
    }

    /// Whether two of the supposed students answer one problem, which the folders of a single
    /// student (`code/` and `docs/`, or one for each problem) do not.
    pub fn answers_a_problem_twice(&self, intake: &Intake) -> bool {
        let Intake { course, languages, .. } = intake;
        let mut answered = BTreeSet::new();
        self.students.iter().map(|entries| &entries[0]).any(|entry| {
            let listing = entry.is_folder.then(|| list_handed_in(&entry.path).ok()).flatten();
            let found =
                listing.map(|own| match_programs(&own.files, course, &[], languages).programs);
            // What is in an archive is not known yet, so it may answer anything.
            let answers =
                |&index: &usize| found.as_ref().is_none_or(|all| all[index] != Match::Missing);
            (0..course.len()).filter(answers).any(|problem| !answered.insert(problem))
        })
    }
}

/// Gives `bob_Cell.java` to the owner of `bob_Maze.java`, if that program uses `Cell`.
fn join_helpers(entries: &mut [ClassEntry], intake: &Intake) {
    let (mut programs, mut others) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for entry in entries.iter_mut().filter(|it| it.parsed.lms.is_none() && !it.is_container()) {
        let file = SourceFile { name: entry.file_name.clone().into(), path: entry.path.clone() };
        match without_problem(&entry.file_name, intake.course) {
            Some(_) => programs.entry(entry.parsed.name.clone()).or_default().push(file),
            None => others.push(&mut entry.parsed.name),
        }
    }
    for name in others.into_iter().filter(|name| !programs.contains_key(*name)) {
        let cuts = name.rmatch_indices(GAPS).map(|(at, _)| (&name[..at], &name[at + 1..]));
        let uses = |(owner, part): &(&str, &str)| {
            programs.get(*owner).into_iter().flatten().any(|it| imports(it, part, intake.languages))
        };
        let found = cuts.flat_map(|(start, end)| [(start, end), (end, start)]).find(uses);
        if let Some((owner, _)) = found {
            *name = owner.to_owned();
        }
    }
}

/// Moves `k.txt` from `others` to each of `students` whose loose program names it. Work that may be
/// someone's stays, and so do the course's tables, which are not for a student's program to read.
fn share_data<'a>(
    others: &mut Vec<ClassEntry>,
    students: impl Iterator<Item = &'a mut Vec<ClassEntry>>,
    intake: &Intake,
) {
    let is_data = |it: &&ClassEntry| {
        !is_course_document(&it.file_name) && is_plain_data(&it.path, intake.languages)
    };
    let (data, mut shared) = (Vec::from_iter(others.iter().filter(is_data)), BTreeSet::new());
    for entries in students.filter(|it| !data.is_empty() && it[0].parsed.lms.is_none()) {
        let file =
            |it: &ClassEntry| SourceFile { name: (&it.file_name).into(), path: it.path.clone() };
        let mentions = Mentions::of(&Vec::from_iter(entries.iter().map(file)), intake.languages);
        for &entry in data.iter().filter(|it| mentions.has(&it.file_name)) {
            shared.insert(entry.path.clone());
            entries.push(ClassEntry { parsed: entries[0].parsed.clone(), ..entry.clone() });
        }
    }
    others.retain(|it| !shared.contains(&it.path));
}

fn read_entries(folder: &Path, intake: &Intake) -> Result<Vec<ClassEntry>> {
    let canonical = folder.canonicalize().at("read", folder)?;
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).at("read", folder)? {
        let entry = entry.at("read", folder)?;
        let (path, file_name) = (entry.path(), archive::file_name(&entry.file_name()));
        let file_name = evicted_name(&file_name).map_or_else(|| file_name.clone(), Into::into);
        let (is_folder, parsed) = (path.is_dir(), lms::parse(&file_name));
        let is_junk = is_never_a_student(&file_name)
            || (parsed.is_none() && !is_folder && is_clutter(&file_name));
        if !is_junk && !intake.ignore.contains(&canonical.join(entry.file_name())) {
            let parsed = parsed.unwrap_or_else(|| ParsedName::plain(&file_name));
            entries.push(ClassEntry {
                path,
                file_name,
                is_folder,
                parsed,
                ..ClassEntry::default()
            });
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// Whether `name` is that of a file which a course keeps beside the work, such as a table.
pub fn is_course_document(name: &str) -> bool {
    let name = name.to_lowercase();
    let prefixes = ["readme", "license", "licence", "index.", "roster", "notes.", "makefile"];
    let suffixes =
        [".csv", ".tsv", ".xls", ".xlsx", ".ods", ".json", ".toml", ".lock", ".md", ".h"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || suffixes.iter().any(|suffix| name.ends_with(suffix))
}

/// The student's name: `ada` for `ada.c`, `ada_maze.c`, `maze-ada.zip` and `ada_maze (2).c`.
pub fn owner(file_name: &str, intake: &Intake) -> String {
    let mut stem = archive::stem(file_name).unwrap_or_else(|| without_extension(file_name));
    if intake.languages.of(Path::new(stem)).is_some() && file_name.ends_with(".txt") {
        stem = without_extension(stem);
    }
    stem = archive::stem(stem).unwrap_or(stem);
    let is_version = |rest: &str| {
        rest == "final"
            || rest.trim_start_matches('v').parse::<u8>().is_ok_and(|number| number <= MAX_VERSION)
    };
    // A browser puts its mark after all else, and `maze (2)` may still be the second student's.
    let unmarked = without_problem(without_copy_mark(stem), intake.course);
    let unmarked = unmarked.filter(|parts| stem.ends_with(')') && *parts != ("", ""));
    match unmarked.or_else(|| without_problem(stem, intake.course)) {
        None | Some(("", "")) => stem.to_owned(),
        Some(("", name) | (name, "")) => name.to_owned(),
        Some((name, rest)) if is_version(rest) && !name.contains(|c: char| c.is_ascii_digit()) => {
            name.to_owned()
        }
        Some((start, rest)) => format!("{start}_{rest}"),
    }
}
