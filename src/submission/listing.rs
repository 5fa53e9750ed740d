//! The files of a folder that someone meant to hand in.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::SourceFile;
use super::endings::DATA;
use super::names::{ending, is_generic, problem_for, stem};
use super::pool::folder_of;
use crate::error::{At, Result};

const MOST_ENTRIES: usize = 10_000;
const DEEPEST: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// In order of name.
    pub files: Vec<SourceFile>,
    /// What was passed over, and why, a sentence each.
    pub notes: Vec<String>,
    /// Those of the notes that may be about lost work, each with the name of the link, device or
    /// folder that it concerns.
    pub lost: Vec<(PathBuf, String)>,
}

/// The files of a folder of the user's own. Where that is a course, its class is left out.
pub fn list_files(folder: &Path) -> Result<Listing> {
    list(folder, folder.join("judge.toml").is_file() || holds_problems(&folder.join("problems")))
}

/// The files of a student, to whom a `judge.toml` among them must make no difference.
pub fn list_handed_in(folder: &Path) -> Result<Listing> {
    list(folder, false)
}

/// Lists `folder` level by level, so that what a limit cuts off is the deepest.
fn list(folder: &Path, is_course: bool) -> Result<Listing> {
    let root = folder.canonicalize().at("read", folder)?;
    let (mut listing, mut links, mut room) = (Listing::default(), Vec::new(), MOST_ENTRIES);
    let (mut queue, mut too_deep) = (VecDeque::from([PathBuf::new()]), false);
    while let Some(parent) = queue.pop_front().filter(|_| room > 0) {
        let mut entries: Vec<_> = match fs::read_dir(folder.join(&parent)) {
            Ok(entries) => entries.flatten().take(room).collect(),
            Err(error) if parent.as_os_str().is_empty() => return Err(error).at("read", folder),
            Err(error) => {
                listing.refuse(parent, &format!("cannot be read: {error}"));
                continue;
            }
        };
        room -= entries.len();
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let (name, path) = (parent.join(entry.file_name()), entry.path());
            match entry.file_type() {
                _ if is_clutter(&entry.file_name().to_string_lossy()) => {}
                Ok(kind) if kind.is_file() => listing.files.push(SourceFile { name, path }),
                Ok(kind) if kind.is_symlink() => links.push(SourceFile { name, path }),
                Ok(kind) if !kind.is_dir() => listing.refuse(name, "is not an ordinary file"),
                _ if is_the_courses(&name, &path, is_course) => {
                    listing.notes.push(format!("{}/ belongs to a course: ignored", name.display()));
                    listing.note_misplaced(&name, &path);
                }
                _ if name.components().count() > DEEPEST => too_deep = true,
                _ => queue.push_back(name),
            }
        }
    }
    if too_deep || room == 0 {
        let limits = format!("{MOST_ENTRIES} files or {DEEPEST} levels of folders");
        listing.lose(
            PathBuf::new(),
            format!("what lies past the limit of {limits} was not looked at"),
        );
    }
    listing.add_links(links, &root);
    Ok(listing)
}

impl Listing {
    fn refuse(&mut self, name: PathBuf, why: &str) {
        let note = format!("{} {why}", name.display());
        self.lose(name, note);
    }

    fn lose(&mut self, name: PathBuf, note: String) {
        self.notes.push(note.clone());
        self.lost.push((name, note));
    }

    /// A program saved in or beside the copy of its problem's folder is not judged, but is not nothing.
    fn note_misplaced(&mut self, name: &Path, folder: &Path) {
        let entries = WalkDir::new(folder).max_depth(3).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != "cases").flatten();
        for entry in entries.take(MOST_ENTRIES).filter(|entry| entry.file_type().is_file()) {
            let file = entry.path();
            if is_misplaced_program(file) {
                let name = name.join(file.strip_prefix(folder).unwrap_or(file));
                self.refuse(name, "lies among the problems, where no program is looked for");
            }
        }
    }

    /// A link counts only as another name for a file that is listed anyway.
    fn add_links(&mut self, links: Vec<SourceFile>, root: &Path) {
        self.files.sort();
        let mut inside = Vec::new();
        for link in links {
            let target = link.path.canonicalize().unwrap_or_default();
            let listed = |name| self.files.binary_search_by(|f| f.name.as_path().cmp(name)).is_ok();
            if target.strip_prefix(root).is_ok_and(listed) {
                inside.push(link);
            } else {
                self.refuse(link.name, "is a link to no file of the submission: not followed");
            }
        }
        self.files.append(&mut inside);
        self.files.sort();
    }
}

/// Whether a file or folder of this name was left by a tool, and not written by a person.
pub fn is_clutter(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "__macosx",
        "__pycache__",
        "target",
        "node_modules",
        "venv",
        "cmakefiles",
        "thumbs.db",
        "desktop.ini",
    ];
    const ENDINGS: [&str; 7] = ["~", "#", ".swp", ".bak", ".orig", ".dsym", ":zone.identifier"];
    let name = name.to_lowercase();
    name.starts_with('.')
        || name.starts_with("~$")
        || name.starts_with("cmake-build-")
        || NAMES.contains(&name.as_str())
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_misplaced_program(file: &Path) -> bool {
    let (home, ending) = (folder_of(file), ending(file));
    let problem = if home.ends_with("solutions") { folder_of(home) } else { home };
    let id = problem.file_name().unwrap_or_default().to_string_lossy();
    let is_named = is_generic(&stem(file))
        || problem_for(file.file_name().unwrap_or_default().as_ref(), &[&id]).is_some();
    let is_text = DATA.iter().chain(&["pdf", "tex", "html"]).any(|known| *known == ending);
    !is_text && ((is_named && is_problem(problem)) || is_problem(&file.with_extension("")))
}

/// A student's own folder may be called `problems`, so the name alone does not decide.
fn is_the_courses(name: &Path, path: &Path, in_course: bool) -> bool {
    is_problem(path)
        || (name.ends_with("problems") && holds_problems(path))
        || (in_course && (name == Path::new("submissions") || name == Path::new("results")))
}

pub(super) fn is_problem(folder: &Path) -> bool {
    ["problem.toml", "problem.yaml"].iter().any(|spec| folder.join(spec).exists())
}

fn holds_problems(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten().take(100);
    entries.any(|entry| is_problem(&entry.path()) || entry.path().join("cases").is_dir())
}
