//! The files that are imported from: a folder, an unpacked archive, or a single file.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::archive::{self, Budget, Scratch};
use crate::author::new::draft::{Content, Draft};
use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::units::{GIB, MIB};
use crate::{disk, submission, text};

/// A quiz holds its support files and pictures in its own text.
const MAX_TEXT_BYTES: u64 = 64 * MIB;
const MAX_FILES: usize = 400_000;
/// Graders keep their tests and solutions in these. Any other hidden folder is listed as one entry.
const OPENED: [&str; 3] = [".github", ".meta", ".docs"];
/// Nobody wrote what these hold, and it may be a great deal.
const INSTALLED: [&str; 3] = ["node_modules", "venv", "__pycache__"];

#[derive(Clone)]
pub struct Source {
    root: PathBuf,
    /// What messages call `root`, which for an archive is a scratch folder.
    shown: PathBuf,
    /// These are relative to `root`, and sorted.
    pub files: Vec<PathBuf>,
    /// The whole paths of the files that an importer has taken or understood.
    used: Rc<RefCell<HashSet<PathBuf>>>,
}

impl Source {
    pub fn folder(root: &Path) -> Result<Self> {
        Ok(Self { files: list(root)?, ..Self::empty(root)? })
    }

    /// A folder of which nothing is listed, since it may be the user's downloads.
    pub fn empty(root: &Path) -> Result<Self> {
        let real = Path::new(".").join(root).canonicalize().at("read", root)?;
        Ok(Self { root: real, shown: root.into(), files: Vec::new(), used: Rc::default() })
    }

    /// The archive's files last as long as the scratch folder.
    pub fn archive(path: &Path, warnings: &mut Vec<String>) -> Result<(Self, Scratch)> {
        let (scratch, mut budget) = (Scratch::new()?, Budget::new(8 * GIB, MAX_FILES as _));
        let unpacked = archive::unpack(path, scratch.path(), &mut budget, is_clutter)?;
        warnings.extend(unpacked.notes);
        // A problem that lacked a case unnoticed would pass programs that it should not.
        if let Some((name, why)) = unpacked.failed.first() {
            let error = format!("cannot unpack {} from {}", name.display(), text::path(path));
            let hint = "unpack the archive yourself, and give its folder";
            return Err(Error::new(error).cause(why).hint(hint));
        }
        Ok((Self { shown: path.into(), ..Self::folder(scratch.path())? }, scratch))
    }

    pub fn below(&self, folder: &Path) -> Self {
        let files = self.files.iter().filter_map(|name| name.strip_prefix(folder).ok());
        Self {
            root: self.root.join(folder),
            shown: self.shown.join(folder),
            files: files.map(Into::into).collect(),
            used: self.used.clone(),
        }
    }

    /// The name of its folder.
    pub fn name(&self) -> String {
        disk::name_of(&self.root)
    }

    /// A name may come from an imported file, so it leads to nothing outside the source.
    pub fn has(&self, name: impl AsRef<Path>) -> bool {
        let (name, path) = (name.as_ref(), self.root.join(&name));
        name.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
            && path.is_file()
            && self.root.canonicalize().is_ok_and(|root| disk::is_inside(&path, &root))
    }

    /// The path of a file, which from now on counts as imported.
    pub fn take(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        self.has(&name).then(|| self.take_listed(name.as_ref()))
    }

    /// The same for one of `files`, which may be a link to anywhere.
    pub fn take_listed(&self, name: &Path) -> PathBuf {
        let path = self.root.join(name);
        self.used.borrow_mut().insert(path.clone());
        path
    }

    pub fn copy(&self, name: impl AsRef<Path>) -> Option<Content> {
        self.take(name).map(Content::Copy)
    }

    /// Adds the file `name` to `draft` as `new`, if it is there.
    pub fn copy_to(&self, draft: &mut Draft, name: impl AsRef<Path>, new: impl Into<PathBuf>) {
        draft.files.extend(self.copy(name).map(|content| (new.into(), content)));
    }

    /// Those of `names` that are there, each with its content.
    pub fn copies<'a>(
        &self,
        names: impl IntoIterator<Item = &'a PathBuf>,
    ) -> BTreeMap<PathBuf, Content> {
        names.into_iter().filter_map(|name| Some((name.clone(), self.copy(name)?))).collect()
    }

    /// Has these files count as imported, since nothing depends on them.
    pub fn pass_over(&self, is_moot: impl Fn(&Path) -> bool) {
        self.files
            .iter()
            .filter(|name| is_moot(name))
            .for_each(|name| drop(self.take_listed(name)));
    }

    pub fn text(&self, name: impl AsRef<Path>) -> Result<String> {
        let absent = || self.fault(name.as_ref(), "is not a file of this source", "add it");
        text::read(&self.take(&name).ok_or_else(absent)?, MAX_TEXT_BYTES)
    }

    /// A file's text if it can be read, for a look that imports nothing.
    pub fn peek(&self, name: impl AsRef<Path>) -> String {
        let read = self.has(&name).then(|| text::read(&self.root.join(&name), MAX_TEXT_BYTES));
        read.and_then(Result::ok).unwrap_or_default()
    }

    pub fn yaml<T: DeserializeOwned>(&self, name: &Path) -> Result<T> {
        serde_saphyr::from_str(&self.text(name)?)
            .map_err(|why| self.malformed(name, why.without_snippet()))
    }

    pub fn fault(&self, name: &Path, predicate: impl std::fmt::Display, hint: &str) -> Error {
        Error::about(&self.shown.join(name), predicate).hint(hint)
    }

    pub fn malformed(&self, name: &Path, why: impl std::fmt::Display) -> Error {
        self.fault(name, "cannot be imported", "correct the file, or export it again").cause(why)
    }

    /// The files that a person wrote, without those of an IDE, a build or a grader's settings.
    pub fn written(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|name| is_written(name) && self.has(name))
    }

    pub fn has_code(&self, languages: &Languages) -> bool {
        self.written().any(|name| languages.of(name).is_some())
    }

    pub fn is_used(&self, name: &Path) -> bool {
        self.used.borrow().contains(&self.root.join(name))
    }

    /// The sentence that names every file which is not carried over, however many there are.
    pub fn leftovers(&self) -> Option<String> {
        let unused = self.files.iter().filter(|name| !self.is_used(name));
        naming("not imported, and may change verdicts or scores", unused)
    }
}

pub fn naming<'a>(what: &str, files: impl IntoIterator<Item = &'a PathBuf>) -> Option<String> {
    let names = Vec::from_iter(files.into_iter().map(|file| file.to_string_lossy()));
    (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
}

/// The extension of a file's name, in lower case.
pub fn extension(name: &Path) -> String {
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a person gave a file this name, and no tool.
pub fn is_written(name: &Path) -> bool {
    !name.iter().any(|part| submission::is_clutter(&part.to_string_lossy()))
}

pub fn is_hidden(name: &Path) -> bool {
    name.iter().any(|part| part.as_encoded_bytes().starts_with(b".") && part != "." && part != "..")
}

/// What a system or git leaves in a folder, which is nobody's work.
fn is_clutter(path: &Path) -> bool {
    let name = &*disk::name_of(path);
    name.starts_with("._") || [".git", ".DS_Store", "__MACOSX"].contains(&name)
}

fn list(root: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root).follow_links(true).min_depth(1).sort_by_file_name().into_iter();
    let (mut walk, mut files) = (walk.filter_entry(|entry| !is_clutter(entry.path())), Vec::new());
    while let Some(entry) = walk.next() {
        // A link that leads nowhere is listed, so that it is missed only if a test needs it.
        if let Some(link) = entry
            .as_ref()
            .err()
            .and_then(|it| it.path())
            .filter(|it| it.is_symlink() && !it.exists())
        {
            files.extend(link.strip_prefix(root).map(Path::to_owned));
            continue;
        }
        let entry = entry.map_err(|error| Error::walk(&error, root))?;
        let name = &*disk::name_of(entry.path());
        let is_closed = entry.file_type().is_dir()
            && ((name.starts_with('.') && !OPENED.contains(&name)) || INSTALLED.contains(&name));
        if is_closed {
            walk.skip_current_dir();
        }
        if is_closed || entry.file_type().is_file() {
            files.extend(entry.path().strip_prefix(root).map(Path::to_owned));
        }
        if files.len() > MAX_FILES {
            let error = Error::about(root, format!("holds more than {MAX_FILES} files"));
            return Err(error.hint("give the folder of one assignment"));
        }
    }
    Ok(files)
}
