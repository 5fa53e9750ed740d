//! The files that make up each part of an export, under their names there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::bundle::Bundle;
use super::{needed, spec, unit};
use crate::archive::pack;
use crate::engine::{Engine, Options};
use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::layout::{ARGUMENTS, TEST_LIST};
use crate::model::{AuthorProgram, Case, Listing, Problem};
use crate::submission::{Program, SourceFile, list_given};

/// The sources of this very program, as build.rs lists them, so that an export needs no release.
const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// Where a problem lies in an export.
pub fn folder_of(problem: &Problem) -> PathBuf {
    Path::new("problems").join(&problem.id)
}

pub fn checkers(problem: &Problem) -> impl Iterator<Item = &AuthorProgram> {
    problem.check().checker().into_iter().flat_map(|checker| checker.programs())
}

/// A file in the problem's folder, or named from there.
pub fn file(problem: &Problem, path: &Path) -> SourceFile {
    let name = folder_of(problem).join(relative(path, &problem.dir));
    SourceFile { name, path: path.to_owned() }
}

/// One of the author's programs: just what its build is given, not all that lies beside it.
pub fn program(
    problem: &Problem,
    own: &AuthorProgram,
    languages: &Languages,
) -> Result<Vec<SourceFile>> {
    if problem.spec.is_none() {
        return Ok(needed::files(own, languages)?
            .iter()
            .map(|it| file(problem, &it.path))
            .collect());
    }
    let path = own.path.as_path();
    let mut program = Program::from_path(path, None, languages)?;
    // Only a build tells which of the sources beside it are its own, and the others may be secret.
    if !program.fallbacks.is_empty() {
        let engine =
            Engine::open(languages.clone(), Options::default(), vec![problem.dir.clone()])?;
        program = engine.builder.settle(&program)?;
    }
    let files = program.files().into_owned();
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
    let allowed = languages.iter().filter(|language| problem.allows(&language.id));
    for include in allowed.filter_map(|language| problem.include(Some(&language.id))) {
        files.extend(list_given(&include.folder)?.iter().map(|it| file(problem, &it.path)));
    }
    Ok(files)
}

/// Adds the spec and the cases of `problem`, which is `whole` without what is withheld.
pub fn add_spec_and_cases(bundle: &mut Bundle, whole: &Problem, problem: &Problem) -> Result<()> {
    let written = spec::problem(whole, problem, unit::weights(problem))?;
    bundle.write(folder_of(problem).join("problem.toml"), written)?;
    if let Some(list) = unit::list(problem)? {
        bundle.write(folder_of(problem).join(TEST_LIST), list)?;
    }
    let mut lists = BTreeMap::<_, BTreeSet<_>>::new();
    for case in problem.cases.iter().filter(|case| !case.test.is_derived()) {
        for path in case_files(problem, case) {
            bundle.copy(file(problem, path).name, path)?;
        }
        if let Some(Listing { path, index }) = &case.test.listed {
            lists.entry(path).or_default().insert(*index);
        }
        if let Some(path) = args_file(problem, case) {
            let failure = Error::new(format!("cannot write the arguments of {}", case.name));
            let args = case.test.run.args.iter().map(String::as_str);
            let line = shlex::try_join(args).map_err(|it| failure.cause(it))?;
            bundle.write(file(problem, &path).name.with_extension(ARGUMENTS), line + "\n")?;
        }
    }
    for (path, kept) in lists {
        bundle.write(file(problem, path).name, spec::case_list(path, &kept)?)?;
    }
    Ok(())
}

/// The files that are the case's own, apart from its arguments and its list.
pub fn case_files<'a>(problem: &'a Problem, case: &'a Case) -> impl Iterator<Item = &'a Path> {
    let common = &problem.template.run.files;
    case.test.paths().filter(|path| common.iter().all(|file| file.path != *path))
}

/// The file that holds the case's arguments, if it has any and they are not in its list.
pub fn args_file(problem: &Problem, case: &Case) -> Option<PathBuf> {
    let beside = |extension: &str| match case.test.listed {
        Some(_) => problem.dir.join("cases").join(format!("{}.{extension}", case.name)),
        None => case.input_path().with_extension(extension),
    };
    let found = [ARGUMENTS, "ARGS"].map(beside).into_iter().find(|path| path.is_file());
    let unlisted = case.test.listed.is_none().then(|| beside(ARGUMENTS));
    found.or(unlisted).filter(|_| !case.test.run.args.is_empty())
}

/// The hidden files of `tests/`, or else the visible ones.
pub fn test_files(problem: &Problem, hidden: bool) -> Vec<SourceFile> {
    let all = problem.tests.iter().flat_map(|tests| &tests.files);
    all.filter(|it| it.1 == hidden).map(|(own, _)| file(problem, &own.path)).collect()
}

/// The files that the problem gives to every run.
pub fn common_files(problem: &Problem) -> Vec<SourceFile> {
    problem.template.run.files.iter().map(|common| file(problem, &common.path)).collect()
}

/// The way from the folder `from` to `path`.
fn relative(path: &Path, from: &Path) -> PathBuf {
    let way =
        |(up, shared)| Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(shared).ok()?));
    from.ancestors().enumerate().find_map(way).unwrap_or_else(|| path.to_owned())
}

/// A gzipped tar file that unpacks into `judge/`. The same sources give the same bytes.
pub fn judge_sources() -> Result<&'static [u8]> {
    static PACKED: LazyLock<std::io::Result<Vec<u8>>> = LazyLock::new(|| {
        pack::tar_gz(SOURCES.iter().map(|&(name, content)| (format!("judge/{name}"), content)))
    });
    PACKED
        .as_deref()
        .map_err(|error| Error::new("cannot pack the judge's own sources").cause(error))
}
