//! The files that make up each part of a problem, under their names in an export.

use std::path::{Path, PathBuf};

use super::bundle::Bundle;
use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::problem::{Case, Check, Problem, spec_path};
use crate::submission::{Kind, Program, SourceFile, list_files};

/// Where a problem lies in an export.
pub fn home(problem: &Problem) -> PathBuf {
    Path::new("problems").join(&problem.id)
}

pub fn is_native(problem: &Problem) -> bool {
    spec_path(&problem.dir).is_file()
}

pub fn checkers(problem: &Problem) -> Vec<&std::path::PathBuf> {
    match &problem.check {
        Check::Program(checker) => [&checker.path].into_iter().chain(&checker.afterwards).collect(),
        Check::Compare(_) => Vec::new(),
    }
}

/// A file in the problem's folder, or named from there.
pub fn file(problem: &Problem, path: &Path) -> SourceFile {
    SourceFile { name: home(problem).join(relative(path, &problem.dir)), path: path.to_owned() }
}

/// One of the author's programs: just what its build is given, not all that lies beside it.
pub fn program(problem: &Problem, path: &Path, languages: &Languages) -> Result<Vec<SourceFile>> {
    let files = match Program::from_path(path, None, languages)?.kind {
        Kind::Sources { files, .. } | Kind::Cargo { files, .. } => files,
        Kind::Executable(path) => vec![SourceFile { name: PathBuf::new(), path }],
        Kind::Command(_) => Vec::new(),
    };
    // The spec may reach the folder through a link, and must find it by the same name.
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let (named, real) = (file(problem, folder).name, folder.canonicalize().at("read", folder)?);
    let rename = |SourceFile { path, .. }| {
        let from = if path.starts_with(folder) { folder } else { &real };
        SourceFile { name: named.join(relative(&path, from)), path }
    };
    Ok(files.into_iter().map(rename).collect())
}

/// What is built together with submissions.
pub fn included(problem: &Problem, languages: &Languages) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for language in languages.iter().filter(|language| allows(problem, &language.id)) {
        let folder = problem.dir.join("include").join(&language.id);
        if folder.is_dir() {
            files.extend(list_files(&folder)?.files.iter().map(|it| file(problem, &it.path)));
        }
    }
    Ok(files)
}

pub fn allows(problem: &Problem, language: &str) -> bool {
    problem.languages.as_ref().is_none_or(|ids| ids.iter().any(|id| id == language))
}

pub fn add(bundle: &mut Bundle, files: &[SourceFile]) -> Result<()> {
    files.iter().try_for_each(|file| bundle.copy(&file.name, &file.path))
}

pub fn add_cases(bundle: &mut Bundle, problem: &Problem) -> Result<()> {
    for case in &problem.cases {
        for path in case_files(case) {
            bundle.copy(file(problem, path).name, path)?;
        }
        if !case.args.is_empty() {
            let words = shlex::try_join(case.args.iter().map(String::as_str)).map_err(|error| {
                Error::new(format!("cannot write the arguments of {}", case.name)).cause(error)
            })?;
            bundle.write(file(problem, &case.input).name.with_extension("args"), words + "\n")?;
        }
    }
    Ok(())
}

pub fn case_files(case: &Case) -> impl Iterator<Item = &PathBuf> {
    [&case.input].into_iter().chain(&case.expected)
}

/// The way from the folder `from` to `path`.
fn relative(path: &Path, from: &Path) -> PathBuf {
    let way =
        |(up, shared)| Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(shared).ok()?));
    from.ancestors().enumerate().find_map(way).unwrap_or_else(|| path.to_owned())
}
