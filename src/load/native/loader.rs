//! Finds the files that a spec names, and those that a problem's folder holds by convention.

use std::path::{Path, PathBuf};

use toml::Spanned;

use super::given::course_of;
use crate::disk::{self, name_of};
use crate::language::Languages;
use crate::load::kattis;
use crate::load::toml_file::TomlFile;
use crate::model::{AuthorProgram, Constants, Problem};
use crate::submission::Program;
use crate::text;

/// One problem while it is loaded. Its faults gather in `file`.
pub struct Loader<'a> {
    pub dir: &'a Path,
    pub file: TomlFile,
    pub languages: &'a Languages,
}

impl Loader<'_> {
    pub fn programs_named(&self, stem: &str) -> Vec<PathBuf> {
        let mut found = entries(self.dir);
        found.retain(|path| has_stem(path, stem) && self.is_program(path));
        found
    }

    pub fn is_program(&self, path: &Path) -> bool {
        let is_script = path.extension().is_some_and(|extension| extension == "sh");
        path.is_dir() || is_script || self.languages.of(path).is_some()
    }

    /// The file that the spec names in `folder`. It must lie in the course, as the spec may not be
    /// trustworthy.
    pub fn existing(&mut self, folder: &Path, name: &Spanned<String>) -> PathBuf {
        let path = folder.join(name.get_ref());
        let course = course_of(self.dir);
        match path.canonicalize() {
            Ok(real) if real.starts_with(course) => {}
            Ok(_) => {
                let hint = "copy it into the problem's folder";
                self.file.fault(name, "this file lies outside the course", hint);
            }
            Err(_) => {
                let present = entries(folder);
                let names = present.iter().filter_map(|path| path.file_name()?.to_str());
                let hint = match text::nearest(name.get_ref(), names) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "add the file, or remove this line".to_owned(),
                };
                self.file.fault(name, &format!("there is no {}", text::path(&path)), &hint);
            }
        }
        path
    }
}

/// The author's files are found as a student's are. `problem` picks among a folder's programs.
pub fn program_at(path: PathBuf, problem: Option<String>) -> AuthorProgram {
    AuthorProgram::new(path, Constants::default(), move |path, languages| {
        Program::from_path(path, problem.as_deref(), languages)
    })
}

/// A solution is read with its problem's own languages, and as that problem wants its files.
pub fn solution_at(path: PathBuf, problem: &Problem) -> AuthorProgram {
    let (id, languages) = (problem.id.clone(), problem.known_languages.clone());
    let wanted = problem.wanted();
    AuthorProgram::new(path, Constants::default(), move |path, _| match &wanted {
        Some(wanted) => wanted.solution(path),
        None => Program::from_path(path, Some(&id), &languages),
    })
}

/// A checker, a validator or a generator. One that is borrowed from a package is built as there.
pub fn tool(path: PathBuf) -> AuthorProgram {
    kattis::validator_at(&path).unwrap_or_else(|| program_at(path, None))
}

/// What a folder holds, sorted, without dot files. An absent folder holds nothing.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = disk::list(folder).unwrap_or_default();
    paths.retain(|path| !name_of(path).starts_with('.') && !path.ends_with("__pycache__"));
    paths
}

pub fn span<T>(value: &Option<Spanned<T>>) -> Option<std::ops::Range<usize>> {
    value.as_ref().map(Spanned::span)
}

/// Where a flag is written, if it is set to true.
pub fn span_if_on(flag: &Option<Spanned<bool>>) -> Option<std::ops::Range<usize>> {
    flag.as_ref().filter(|flag| *flag.get_ref()).map(Spanned::span)
}

pub fn has_stem(path: &Path, stem: &str) -> bool {
    path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
}
