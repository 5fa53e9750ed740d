//! A package's files, in a folder or an archive. Links are followed only where they stay inside it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use crate::archive::{self, Budget};
use crate::disk::{self, is_inside, name_of};
use crate::error::{At, Error, Result};
use crate::layout::{DOMJUDGE_INI, PROBLEM_YAML};
use crate::submission::SourceFile;
use crate::text;
use crate::units::GIB;

const MAX_ENTRIES: usize = 1_000_000;

/// A folder with either of these is a package.
const SPECS: [&str; 2] = [PROBLEM_YAML, DOMJUDGE_INI];

pub const INPUT_VALIDATORS: [&str; 2] = ["input_validators", "input_format_validators"];
/// The legacy format keeps several programs in this folder.
pub const OUTPUT_VALIDATORS: &str = "output_validators";
/// In the later formats, this folder is the one program.
pub const OUTPUT_VALIDATOR: &str = "output_validator";

pub const GRADERS: &str = "graders";
pub const STATEMENT_FOLDERS: [&str; 2] = ["statement", "problem_statement"];
/// DOMjudge may keep the time limit in this file.
pub const TIME_LIMIT: &str = ".timelimit";

pub fn validator_folders() -> impl Iterator<Item = &'static str> {
    INPUT_VALIDATORS.into_iter().chain([OUTPUT_VALIDATOR, OUTPUT_VALIDATORS, GRADERS])
}

pub fn is_package(dir: &Path) -> bool {
    SPECS.iter().any(|spec| dir.join(spec).is_file())
}

/// Whether `path` is named `problem.EXT` or `problem.LANG.EXT`, where `LANG` is like `en` or `pt-BR`.
pub fn is_statement(path: &Path) -> bool {
    // Most words of three letters, such as `sol` and `key`, are meant as no language.
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?-u)^problem(\.([a-z]{2}|fil|yue)([-_]([A-Za-z]{2}|Han[st]|\d{3}))?)?\.\w+$";
        Regex::new(pattern).expect("a valid pattern")
    });
    NAME.is_match(&name_of(path))
}

/// Fails on every link that leads out, to nothing, or in a circle, and on devices and pipes.
pub fn check_links(dir: &Path) -> Result<()> {
    let mut errors = Vec::new();
    // Judging reads only these. A link elsewhere, such as to a contest's logo, does no harm.
    let parts = SPECS.into_iter().chain([TIME_LIMIT, "data", "include", "submissions"]);
    let roots = parts.chain(validator_folders()).map(|name| dir.join(name));
    for root in roots.filter(|root| root.symlink_metadata().is_ok()) {
        let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name().into_iter();
        let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || is_content(entry.path()));
        let mut remaining = MAX_ENTRIES;
        while let Some(entry) = walk.next() {
            remaining = remaining.checked_sub(1).ok_or_else(|| {
                Error::about(&root, format!("holds over {MAX_ENTRIES} files"))
                    .hint("look for links that repeat whole folders")
            })?;
            let refusal =
                |path, what| Error::about(path, what).hint("put a copy of the file in its place");
            match &entry {
                Err(error) => errors.push(Error::walk(error, &root)),
                Ok(entry) if entry.path().is_symlink() && !is_inside(entry.path(), dir) => {
                    if entry.file_type().is_dir() {
                        walk.skip_current_dir();
                    }
                    errors.push(refusal(entry.path(), "is a link that leads out of the package"));
                }
                Ok(entry) if entry.path().is_dir() || entry.path().is_file() => {}
                Ok(entry) => errors.push(refusal(entry.path(), "is not an ordinary file")),
            }
        }
    }
    Error::all(errors)
}

/// Editors and archivers leave files behind that are no part of the package.
fn is_content(path: &Path) -> bool {
    let name = name_of(path);
    !name.starts_with('.') && !name.ends_with('~') && !["__MACOSX", "__pycache__"].contains(&&*name)
}

/// What a folder holds, sorted. An absent folder holds nothing.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = if folder.is_dir() { disk::list(folder).at("list", folder)? } else { Vec::new() };
    Ok(paths.into_iter().filter(|path| is_content(path)).collect())
}

/// The files below a folder whose links have been checked.
pub fn files_below(folder: &Path) -> Result<Vec<SourceFile>> {
    let (mut files, mut pending) = (Vec::new(), entries(folder)?);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(entries(&path)?);
        } else if let Ok(name) = path.strip_prefix(folder) {
            files.push(SourceFile { name: name.to_owned(), path });
        }
    }
    files.sort();
    Ok(files)
}

/// The problem's id, if `name` is that of an archive.
pub fn archive_id(name: &str) -> Option<&str> {
    let own = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("kpp"));
    own.map(|(stem, _)| stem).or_else(|| archive::stem(name))
}

/// Whether `path` is an archive of a package. An unreadable one counts, so that it is reported.
pub fn is_archive(path: &Path) -> bool {
    let names_a_spec = |name: &String| {
        let mut parts = name.trim_start_matches("./").split(['/', '\\']).take(2);
        parts.any(|part| SPECS.contains(&part))
    };
    archive_id(&name_of(path)).is_some()
        && path.is_file()
        && archive::zip_names(path).is_none_or(|names| names.iter().any(names_a_spec))
}

/// Unpacks into the new folder `into`, and returns the package's own folder there.
pub fn unpack(path: &Path, into: &Path) -> Result<PathBuf> {
    let skip = |name: &Path| name.ends_with("__MACOSX") || name.ends_with(".git");
    let unpacked = archive::unpack(path, into, &mut Budget::new(8 * GIB, 500_000), skip)?;
    let is_link = |name: &PathBuf| unpacked.links.contains_key(name);
    let lost = unpacked.failed.iter().filter(|(name, _)| !is_link(name));
    let refusal = |cause: String| {
        let error = Error::new(format!("cannot unpack all of {}", text::path(path)));
        error.cause(cause).hint("unpack it yourself, or pack it again")
    };
    let lost = lost.map(|(name, why)| format!("{} {why}", name.display()));
    Error::all(lost.chain(unpacked.notes.iter().cloned()).map(refusal).collect())?;
    // Links come last, and their folders exist by now, so nothing is written through one.
    for (name, target) in &unpacked.links {
        let link = into.join(name);
        std::os::unix::fs::symlink(target, &link).at("create", &link)?;
    }
    let inner = entries(into)?.into_iter().filter(|inner| !inner.is_symlink());
    match &inner.filter(|inner| is_package(inner)).collect::<Vec<_>>()[..] {
        _ if is_package(into) => Ok(into.to_owned()),
        [only] => Ok(only.clone()),
        _ => Err(Error::about(path, "does not hold one problem package")
            .hint("pack one folder with its problem.yaml; unpack a whole contest first")),
    }
}
