//! Notices a submission that seems to hold other people's work, and yet was not opened as a section.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::by_problem::is_problem_folder;
use super::entry::Intake;
use super::layout::owner;
use super::mentions::Mentions;
use super::names::{is_called_section, key};
use crate::submission::{SourceFile, problem_for};
use crate::text;

/// More names than this in one folder are not compared, as two already make a crowd.
const MAX_COMPARED_NAMES: usize = 20;

/// The names within one submission that could be those of other students.
pub struct Crowd {
    pub names: BTreeSet<String>,
    /// Whether two of the names have a program for the same problem.
    pub competes: bool,
    /// Whether the names are those of folders, or say as much, as those of files alone do not.
    pub has_folders: bool,
    /// Whether there are several names, and no source that is under none of them.
    pub has_all_sources: bool,
}

/// The folders beside one of these are the parts of one project.
const BUILD_FILES: [&str; 7] = [
    "Makefile",
    "CMakeLists.txt",
    "pom.xml",
    "build.gradle",
    "Cargo.toml",
    "go.mod",
    "package.json",
];

/// How to have the students in a crowd graded one by one.
pub fn remedy(has_roster: bool) -> &'static str {
    match has_roster {
        true => "move the students up into the class's folder",
        false => "give a --roster, or move the students up into the class's folder",
    }
}

impl Crowd {
    /// What a person must decide about the submission `name`, which holds this crowd.
    pub fn question(&self, name: &str, has_roster: bool) -> String {
        let (names, remedy) = (text::list(&self.names), remedy(has_roster));
        format!(
            "`{name}` may hold several students ({names}): if so, {remedy}; if not, list it in a roster"
        )
    }

    /// Finds programs under several personal names that do not use each other, or a lone folder
    /// with such a name. `files` were handed in under the name `student`.
    pub fn among(files: &[SourceFile], student: &str, intake: &Intake) -> Option<Self> {
        let sources: Vec<_> = files.iter().filter(|it| intake.is_source(&it.name)).collect();
        let part =
            |file: &SourceFile, depth| Some(file.name.iter().nth(depth)?.to_str()?.to_owned());
        let first = sources.first()?;
        let is_wrapper = |&depth: &usize| {
            part(first, depth + 1).is_some()
                && sources.iter().all(|it| part(it, depth) == part(first, depth))
        };
        let depth = (0..).take_while(is_wrapper).count();
        let builds_all = |file: &SourceFile| {
            part(file, depth)
                .is_some_and(|name| BUILD_FILES.iter().any(|it| name.eq_ignore_ascii_case(it)))
        };
        if files.iter().any(builds_all) {
            return None;
        }
        if let Some(crowd) = Self::in_problem_folders(&sources, student, intake) {
            return Some(crowd);
        }
        let mut by_name = BTreeMap::<String, Vec<SourceFile>>::new();
        for &file in &sources {
            let name = owner(&part(file, depth)?, intake);
            if intake.is_personal(&name) && by_name.len() < MAX_COMPARED_NAMES {
                by_name.entry(name).or_default().push(file.clone());
            }
        }
        if by_name.len() > 1 {
            // A module is named by the sources that use it, and another student is not.
            let is_used = |(name, own): (&String, &Vec<SourceFile>)| {
                let others = sources.iter().filter(|it| !own.contains(it)).map(|&it| it.clone());
                let mentions = Mentions::of(&others.collect::<Vec<_>>(), intake.languages);
                let stem = |it: &SourceFile| Some(it.name.file_stem()?.to_str()?.to_owned());
                let is_loose = own.iter().any(|it| part(it, depth + 1).is_none());
                mentions.has(name)
                    || (is_loose && own.iter().filter_map(stem).any(|it| mentions.has(&it)))
            };
            let used: Vec<_> =
                by_name.iter().filter(|&it| is_used(it)).map(|it| it.0.clone()).collect();
            by_name.retain(|name, _| !used.contains(name));
        }
        if by_name.len() < 2 {
            let lone = owner(&part(first, 0).filter(|_| depth > 0)?, intake);
            let is_own = key(&lone).contains(&key(student)) || key(student).contains(&key(&lone));
            let is_other = intake.is_personal(&lone)
                && !is_own
                && Path::new(&part(first, 0)?).extension().is_none();
            return is_other.then(|| Self {
                names: [lone].into(),
                competes: false,
                has_folders: true,
                has_all_sources: false,
            });
        }
        // A program that is named for no problem may be for any.
        let problems = |own: &Vec<SourceFile>| -> BTreeSet<_> {
            own.iter().filter_map(|file| problem_for(&file.name, intake.course)).collect()
        };
        let named: Vec<_> = by_name.values().map(problems).collect();
        let count: usize = named.iter().map(BTreeSet::len).sum();
        let competes = named.iter().flatten().collect::<BTreeSet<_>>().len() < count
            || (intake.course.len() < named.len() || count > 0)
                && named.iter().any(BTreeSet::is_empty);
        let has_folders = by_name.values().flatten().all(|file| part(file, depth + 1).is_some());
        let has_all_sources = by_name.values().map(Vec::len).sum::<usize>() == sources.len()
            || by_name.len() == MAX_COMPARED_NAMES;
        Some(Self { names: by_name.into_keys().collect(), competes, has_folders, has_all_sources })
    }

    /// Finds the people of `monday/maze/ada.py` and `monday/stones/bob.py`, where every source
    /// lies under a personal name in the folder of a problem.
    fn in_problem_folders(sources: &[&SourceFile], student: &str, intake: &Intake) -> Option<Self> {
        let mut by_name = BTreeMap::<_, (BTreeSet<_>, Vec<_>)>::new();
        for &file in sources {
            let mut parts = file.name.iter().filter_map(|it| it.to_str());
            let (problem, name) =
                (parts.find(|it| is_problem_folder(it, intake))?, owner(parts.next()?, intake));
            let (problems, own) =
                by_name.entry(intake.names_someone(&name).then_some(name)?).or_default();
            problems.insert(problem);
            own.push(file);
        }
        let is_unused = |(name, (_, own)): &(String, (_, Vec<&SourceFile>))| {
            let others = sources.iter().filter(|it| !own.contains(it)).map(|&it| it.clone());
            !Mentions::of(&Vec::from_iter(others), intake.languages).has(name)
        };
        let people = by_name.into_iter().take(MAX_COMPARED_NAMES).filter(is_unused);
        let (names, answered): (BTreeSet<_>, Vec<_>) =
            people.map(|(name, it)| (name, it.0)).unzip();
        let problems = BTreeSet::from_iter(answered.iter().flatten()).len();
        let competes = problems > 1 && answered.iter().flatten().count() > problems;
        // One student seldom has the same two names for the programs of several problems.
        let is_plain = answered.iter().filter(|it| it.len() > 1).count() > 1
            || (is_called_section(student) && !names.is_empty());
        (competes || is_plain).then_some(Self {
            names,
            competes: true,
            has_folders: is_plain,
            has_all_sources: is_plain,
        })
    }
}
