//! The backups, hidden files and archives that a submission cannot do without.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::clutter::{BUILTIN, is_backup};
use super::names::problem_for;
use super::program::SourceFile;
use crate::language::Languages;
use crate::language::scan::quoted_names;
use crate::text;
use crate::units::MIB;

/// How many sources are read for the files that they name.
const MAX_READ_SOURCES: usize = 200;

/// The hidden files that a source names or that are called like `.py`, and the backups of which no
/// source can be a later version. `course` has the ids of the problems.
pub fn still_needed(
    mut set_aside: Vec<SourceFile>,
    files: &[SourceFile],
    course: &[&str],
    languages: &Languages,
) -> Vec<SourceFile> {
    let sources = || files.iter().filter(|it| languages.of(&it.name).is_some());
    let quoted = LazyCell::new(|| quoted_in(sources()));
    set_aside.retain(|SourceFile { name, .. }| match is_backup(name) {
        true => {
            let own = problem_for(name, course);
            let mut problems = sources().map(|it| problem_for(&it.name, course));
            problems.all(|it| it.is_some() && own.is_some() && it != own)
        }
        false => name.file_name().is_some_and(|it| {
            let is_ending = it.to_string_lossy().rfind('.') == Some(0)
                && languages.of(format!("a{}", it.display()).as_ref()).is_some();
            is_ending || quoted.contains(it)
        }),
    });
    set_aside
}

/// Adds each of the unpacked `archives` that a source which was handed in with it
/// names as its data. What it held moves aside, since a folder cannot share a file's name.
pub fn keep_named_archives(files: &mut Vec<SourceFile>, mut archives: Vec<SourceFile>) {
    let holder = |name: &Path| {
        let holders = archives.iter().filter(|it| it.name != name && name.starts_with(&it.name));
        holders.map(|it| it.name.clone()).max()
    };
    let sources = files.iter().filter(|it| BUILTIN.of(&it.name).is_some());
    let sources = Vec::from_iter(sources.take(MAX_READ_SOURCES).map(|it| (holder(&it.name), it)));
    let mut holders = BTreeSet::from_iter(archives.iter().map(|it| holder(&it.name)));
    holders.retain(|folder| sources.iter().any(|(own, _)| own == folder));
    let mut named = BTreeSet::new();
    for folder in holders {
        let quoted = quoted_in(sources.iter().filter(|it| it.0 == folder).map(|it| it.1));
        let is_quoted = |name: &Path| name.file_name().is_some_and(|it| quoted.contains(it));
        let own = archives.iter().filter(|it| is_quoted(&it.name) && holder(&it.name) == folder);
        named.extend(own.map(|it| it.name.clone()));
    }
    archives.retain(|it| named.contains(&it.name));
    // An inner archive comes first, so that it moves with the one around it.
    archives.sort_by(|a, b| b.cmp(a));
    for archive in archives {
        for file in files.iter_mut() {
            if let Ok(below) = file.name.strip_prefix(&archive.name) {
                file.name = unpacked_name(&archive.name).join(below);
            }
        }
        files.push(archive);
    }
}

/// The folder that has the content of the archive `name`, where the archive itself stays too.
pub fn unpacked_name(name: &Path) -> PathBuf {
    format!("{} (unpacked).zip", name.display()).into()
}

/// The names, without folders, that stand in quotes in the `sources`.
fn quoted_in<'a>(sources: impl Iterator<Item = &'a SourceFile>) -> BTreeSet<OsString> {
    let texts = sources.take(MAX_READ_SOURCES).filter_map(|it| text::read(&it.path, MIB).ok());
    let names = |text: String| {
        Vec::from_iter(quoted_names(&text).filter_map(Path::file_name).map(OsString::from))
    };
    texts.flat_map(names).collect()
}
