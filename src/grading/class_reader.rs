//! Reads a class in the one way that `grade` and `similar` share.

use std::path::{Path, PathBuf};

use super::given::handed_out;
use crate::class::{Class, Intake, Roster};
use crate::error::{Error, Result};
use crate::load::Course;
use crate::model::Problem;

pub struct ClassReader<'a> {
    pub course: &'a Course,
    pub problems: &'a [Problem],
    /// The files and folders that `--base` names.
    pub base: &'a [PathBuf],
}

impl ClassReader<'_> {
    /// Neither the problems, the roster nor anything in `others` is a student's. `export` is the
    /// LMS's gradebook, which adds to the roster.
    pub fn read(
        &self,
        source: &Path,
        roster: Option<&Path>,
        export: Option<&Path>,
        others: &[&Path],
    ) -> Result<Class> {
        let ours = others.iter().copied().chain([&*self.course.folder]).chain(roster);
        let ignore = &Vec::from_iter(ours.flat_map(Path::canonicalize));
        let roster = roster.map(|path| Roster::read(path, export)).transpose()?;
        if source.canonicalize().is_ok_and(|source| ignore.contains(&source)) {
            return Err(Error::about(source, "cannot hold the submissions as well")
                .hint("give the submissions, the problems, --out and --past a folder each"));
        }
        let intake = Intake {
            problems: &Vec::from_iter(self.problems.iter().map(|it| it.id.as_str())),
            wanted: &Vec::from_iter(self.problems.iter().map(Problem::wanted)),
            course: &self.course.ids(),
            problem_dirs: &Vec::from_iter(self.course.dirs().map(Path::to_owned)),
            given: &handed_out(self.problems, self.base),
            languages: &self.course.languages_for(self.problems),
            ignore,
        };
        intake.read(source, roster.as_ref())
    }
}
