//! A package's files. Links are followed where they stay inside it, and nowhere else.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{At, Error, Result};
use crate::text;

const MOST_ENTRIES: usize = 1_000_000;

/// All that judging reads. A link elsewhere, such as to a contest's logo, does no harm.
const READ: [&str; 10] = [
    "problem.yaml",
    "domjudge-problem.ini",
    ".timelimit",
    "data",
    "include",
    "submissions",
    "input_validators",
    "input_format_validators",
    "output_validator",
    "output_validators",
];

/// Fails on every link that leads out, to nothing, or in a circle, and on devices and pipes.
pub fn check_links(dir: &Path) -> Result<()> {
    let mut errors = Vec::new();
    let roots = READ.iter().map(|name| dir.join(name));
    for root in roots.filter(|root| root.symlink_metadata().is_ok()) {
        let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name().into_iter();
        let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || counts(entry.path()));
        let mut room = MOST_ENTRIES;
        while let Some(entry) = walk.next() {
            room = room.checked_sub(1).ok_or_else(|| {
                Error::new(format!("{} holds over {MOST_ENTRIES} files", text::path(&root)))
                    .hint("look for links that repeat whole folders")
            })?;
            let (path, what) = match entry {
                Err(error) => {
                    let path = text::path(error.path().unwrap_or(&root));
                    let failure = Error::new(format!("cannot read {path}")).cause(&error);
                    errors.push(failure.hint("mend or remove it"));
                    continue;
                }
                Ok(entry) if entry.path().is_symlink() && !is_inside(entry.path(), dir) => {
                    if entry.file_type().is_dir() {
                        walk.skip_current_dir();
                    }
                    (entry.into_path(), "is a link that leads out of the package")
                }
                Ok(entry) if entry.path().is_dir() || entry.path().is_file() => continue,
                Ok(entry) => (entry.into_path(), "is not an ordinary file"),
            };
            let error = Error::new(format!("{} {what}", text::path(&path)));
            errors.push(error.hint("put a copy of the file in its place"));
        }
    }
    Error::all(errors)
}

pub fn is_inside(path: &Path, dir: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.starts_with(dir))
}

fn counts(path: &Path) -> bool {
    let name = name_of(path);
    !name.starts_with('.') && !name.ends_with('~') && !["__MACOSX", "__pycache__"].contains(&&*name)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a folder holds, sorted. An absent folder holds nothing.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = fs::read_dir(folder).at("list", folder)?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<_> = listed.collect::<std::io::Result<_>>().at("list", folder)?;
    paths.retain(|path| counts(path));
    paths.sort();
    Ok(paths)
}

/// The files below a folder whose links are checked, each by its name there and its path.
pub fn files_below(folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let (mut files, mut open) = (Vec::new(), entries(folder)?);
    while let Some(path) = open.pop() {
        match path.strip_prefix(folder) {
            _ if path.is_dir() => open.extend(entries(&path)?),
            Ok(name) => files.push((name.to_owned(), path)),
            Err(_) => {}
        }
    }
    files.sort();
    Ok(files)
}
