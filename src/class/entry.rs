//! One file or folder of a class, and what is known of the course when it is read.

use std::fs;
use std::path::{Path, PathBuf};

use super::lms::{Content, ParsedName};
use super::names::may_be_person;
use crate::language::Languages;
use crate::submission::problem_for;
use crate::submission::{
    SourceFile, Wanted, is_generic, list_handed_in, may_be_program, without_problem,
};
use crate::{archive, text};

/// What the course says about reading a class.
pub struct Intake<'a> {
    /// The ids of the problems to grade.
    pub problems: &'a [&'a str],
    /// What each of them says of its files, if anything.
    pub wanted: &'a [Option<Wanted>],
    /// The ids of all the course's problems, graded or not.
    pub course: &'a [&'a str],
    /// The folders of those problems.
    pub problem_dirs: &'a [PathBuf],
    /// The problems' starters, and any other files that students are known to have been given.
    pub given: &'a [SourceFile],
    pub languages: &'a Languages,
    /// Canonical paths that are no student's, such as the folder for the results.
    pub ignore: &'a [PathBuf],
}

impl<'a> Intake<'a> {
    /// The id of the one problem of the course for which the file `name` is named.
    pub(super) fn problem_for(&self, name: &Path) -> Option<&'a str> {
        problem_for(name, self.course).map(|index| self.course[index])
    }

    pub(super) fn is_source(&self, name: &Path) -> bool {
        self.languages.of(name).is_some()
    }

    /// Whether `name`, without any problem's name in it, could be a person's.
    pub(super) fn is_personal(&self, name: &str) -> bool {
        let (before, after) = without_problem(name, self.course).unwrap_or((name, ""));
        may_be_person(before) || may_be_person(after)
    }

    /// Whether `name` is personal, and more than a letter that may count the parts of some work.
    pub(super) fn names_someone(&self, name: &str) -> bool {
        name.len() > 1 && self.is_personal(name)
    }
}

/// A file or folder at the top of a class.
#[derive(Debug, Clone, Default)]
pub struct ClassEntry {
    pub path: PathBuf,
    pub file_name: String,
    pub is_folder: bool,
    pub parsed: ParsedName,
    /// Whether it may be a group's joint work or a folder of students, so that it counts for nobody.
    pub is_unclear: bool,
    /// Whether there is no roster, and most of the class is loose files under the students' names.
    pub is_among_loose_files: bool,
    /// What Brightspace's index has under the student's name, if that may be or lead to a program.
    pub comment: Option<String>,
}

impl ClassEntry {
    pub fn is_container(&self) -> bool {
        self.is_folder || archive::stem(&self.file_name).is_some()
    }

    /// Whether it may be a program or hold one, as a folder with only a report does not.
    pub fn has_program(&self, intake: &Intake) -> bool {
        let is_program = |path: &Path| may_be_program(path, intake.languages);
        match self.is_folder {
            true => list_handed_in(&self.path)
                .is_ok_and(|it| it.files.iter().any(|it| is_program(&it.path))),
            false => is_program(&self.path),
        }
    }

    /// The name that the student gave it, as far as the LMS kept that.
    pub fn own_name(&self) -> &str {
        match &self.parsed.content {
            Content::File(name) => name,
            _ => &self.file_name,
        }
    }

    /// The text of an LMS's receipt or index, if it is an ordinary file of at most `limit` bytes.
    pub fn receipt(&self, limit: u64) -> Option<String> {
        self.path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        text::read(&self.path, limit).ok()
    }
}

/// Whether `name` says what a program is, as `main` and `maze` do, and not whose it is.
pub fn is_program_name(name: &str, course: &[&str]) -> bool {
    is_generic(name) || without_problem(name, course) == Some(("", ""))
}

pub fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
