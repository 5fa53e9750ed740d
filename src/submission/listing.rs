//! The files of a folder that someone meant to hand in.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::clutter::{
    BUILTIN, is_hidden_or_backup, is_in_environment, is_left_by_a_tool, is_own_script,
};
use super::file_type::{is_data, is_executable};
use super::names::{extension, folder_of, is_generic, problem_for, stem};
use super::program::SourceFile;
use super::starters::place_in_problem;
use crate::disk;
use crate::error::{At, Result};
use crate::layout::{self, has_spec};

/// These bounds lie far above any coursework, and keep a stray home folder from taking minutes.
const MAX_ENTRIES: usize = 10_000;
const MAX_DEPTH: usize = 16;
const MAX_PROBED_ENTRIES: usize = 100;
/// Where a course keeps its class.
const CLASS_FOLDERS: [&str; 2] = ["submissions", "results"];

/// The files in and below a folder, sorted by name, and what was passed over.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub files: Vec<SourceFile>,
    /// Each note is a sentence that says what was passed over, and why.
    pub notes: Vec<String>,
    /// The notes that may be about lost work, each with the link, device or folder concerned.
    pub lost: Vec<(PathBuf, String)>,
    /// The hidden files and the backups, which are not among `files`.
    pub set_aside: Vec<SourceFile>,
}

/// The files of a folder of the user's own. Where that is a course, its class is left out.
pub fn list_files(folder: &Path) -> Result<Listing> {
    list(folder, is_course(folder))
}

/// The files that a problem gives to programs. A hidden folder among them is its author's own.
pub fn list_given(folder: &Path) -> Result<Vec<SourceFile>> {
    let mut files = list_files(folder)?.files;
    files.retain(|file| !is_private(folder, &file.name));
    Ok(files)
}

/// Whether `name`, below a folder of the user's own, is hidden or is a part of a course's class.
pub fn is_private(folder: &Path, name: &Path) -> bool {
    name.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
        || (CLASS_FOLDERS.iter().any(|it| name.starts_with(it)) && is_course(folder))
}

fn is_course(folder: &Path) -> bool {
    layout::settings_path(folder).is_file() || holds_problems(&folder.join("problems"))
}

/// The files of a student, to whom a `judge.toml` among them must make no difference.
pub fn list_handed_in(folder: &Path) -> Result<Listing> {
    list(folder, false)
}

/// Lists `folder` level by level, so that what a limit cuts off is the deepest.
fn list(folder: &Path, is_course: bool) -> Result<Listing> {
    let root = folder.canonicalize().at("read", folder)?;
    let (mut listing, mut links, mut remaining) = (Listing::default(), Vec::new(), MAX_ENTRIES);
    let (mut queue, mut too_deep) = (VecDeque::from([PathBuf::new()]), false);
    while let Some(parent) = queue.pop_front().filter(|_| remaining > 0) {
        let mut entries: Vec<_> = match fs::read_dir(folder.join(&parent)) {
            Ok(entries) => entries.flatten().take(remaining).collect(),
            Err(error) if parent.as_os_str().is_empty() => return Err(error).at("read", folder),
            Err(error) => {
                listing.refuse(parent, &format!("cannot be read: {error}"));
                continue;
            }
        };
        remaining -= entries.len();
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let (name, path) = (parent.join(entry.file_name()), entry.path());
            match entry.file_type() {
                Ok(kind) if kind.is_file() && is_hidden_or_backup(&name) => {
                    listing.set_aside.push(SourceFile { name, path })
                }
                _ if is_left_by_a_tool(&name) => {}
                Ok(kind) if kind.is_file() && is_launcher(&path) => {}
                Ok(kind) if kind.is_file() => listing.files.push(SourceFile { name, path }),
                Ok(kind) if kind.is_symlink() => links.push(SourceFile { name, path }),
                Ok(kind) if !kind.is_dir() => listing.refuse(name, "is not an ordinary file"),
                _ if is_in_environment(&path) => listing.note_among_commands(&name, &path),
                _ if belongs_to_course(&name, &path, is_course) => {
                    listing.notes.push(format!("{}/ belongs to a course: ignored", name.display()));
                    listing.note_misplaced(&name, &path);
                }
                _ if name.components().count() > MAX_DEPTH => too_deep = true,
                _ => queue.push_back(name),
            }
        }
    }
    if too_deep || remaining == 0 {
        let limits = format!("{MAX_ENTRIES} files or {MAX_DEPTH} levels of folders");
        let note = format!("what lies past the limit of {limits} was not looked at");
        listing.note_lost(PathBuf::new(), note);
    }
    listing.add_links(links, &root);
    Ok(listing)
}

/// Whether `path` is the script that starts a handout's judge, and so is nobody's work.
fn is_launcher(path: &Path) -> bool {
    let start = || disk::read_prefix(path, 200).unwrap_or_default();
    disk::name_of(path).contains(layout::LAUNCHER)
        && extension(path).is_empty()
        && String::from_utf8_lossy(&start()).contains(layout::LAUNCHER_MARK)
}

impl Listing {
    fn refuse(&mut self, name: PathBuf, why: &str) {
        let note = format!("{} {why}", name.display());
        self.note_lost(name, note);
    }

    fn note_lost(&mut self, name: PathBuf, note: String) {
        self.notes.push(note.clone());
        self.lost.push((name, note));
    }

    /// A program saved in or beside a copy of its problem is not judged, so it is reported.
    fn note_misplaced(&mut self, name: &Path, folder: &Path) {
        let entries = WalkDir::new(folder).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != "cases").flatten();
        for entry in entries.take(MAX_ENTRIES) {
            if entry.file_type().is_file() && is_misplaced_program(entry.path()) {
                let name = name.join(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
                self.refuse(name, "lies among the problems, where no program is looked for");
            }
        }
    }

    /// An installed command begins with `#!`, so another script there may be the student's.
    fn note_among_commands(&mut self, name: &Path, folder: &Path) {
        let entries = WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().flatten();
        for entry in entries.take(MAX_PROBED_ENTRIES).filter(|it| it.file_type().is_file()) {
            if is_own_script(entry.path()) && !is_executable(entry.path()) {
                let why = "lies in a Python environment, where no program is looked for";
                self.refuse(name.join(entry.file_name()), why);
            }
        }
    }

    /// A link counts only as another name for a file that is listed anyway.
    fn add_links(&mut self, links: Vec<SourceFile>, root: &Path) {
        self.files.sort();
        let leads_to_listed = |link: &SourceFile| {
            let target = link.path.canonicalize().unwrap_or_default();
            let find = |name| self.files.binary_search_by(|file| file.name.as_path().cmp(name));
            target.strip_prefix(root).is_ok_and(|name| find(name).is_ok())
        };
        let (inside, outside): (Vec<_>, _) = links.into_iter().partition(leads_to_listed);
        for link in outside {
            self.refuse(link.name, "is a link to no file of the submission: not followed");
        }
        self.files.extend(inside);
        self.files.sort();
    }
}

fn is_misplaced_program(file: &Path) -> bool {
    let (home, extension) = (folder_of(file), extension(file));
    let problem = if home.ends_with("solutions") { folder_of(home) } else { home };
    let id = problem.file_name().unwrap_or_default().to_string_lossy();
    let is_named = is_generic(&stem(file))
        || problem_for(file.file_name().unwrap_or_default().as_ref(), &[&id]).is_some();
    let is_text = is_data(&extension) || ["pdf", "tex", "html"].contains(&extension.as_str());
    let is_starter =
        || BUILTIN.iter().any(|it| it.is_code(file)) && place_in_problem(file).is_some();
    !is_text
        && ((is_named && has_spec(problem)) || has_spec(&file.with_extension("")) || is_starter())
}

/// A student's own folder may be called `problems`, so the name alone does not decide.
fn belongs_to_course(name: &Path, path: &Path, in_course: bool) -> bool {
    has_spec(path)
        || (name.ends_with("problems") && holds_problems(path))
        || (in_course && CLASS_FOLDERS.map(Path::new).contains(&name))
}

fn holds_problems(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_PROBED_ENTRIES);
    entries.any(|entry| layout::is_problem(&entry.path()))
}
