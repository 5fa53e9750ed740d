//! The files that a program may draw on, each read at most once.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::SourceFile;
use super::listing::{is_clutter, is_problem};
use super::names::ending;
use super::symbols::Symbols;
use super::tokens::live_code;
use crate::disk;
use crate::language::{Language, Languages};
use crate::text;
use crate::units::MIB;

const MOST_NEIGHBOURS: usize = 2000;

pub struct Pool<'a> {
    pub languages: &'a Languages,
    files: Files<'a>,
    texts: RefCell<HashMap<PathBuf, Rc<str>>>,
    symbols: RefCell<HashMap<PathBuf, Rc<Symbols>>>,
    entries: RefCell<HashMap<PathBuf, bool>>,
}

enum Files<'a> {
    /// Paths, by name.
    Listed(BTreeMap<&'a Path, &'a Path>),
    /// What lies around a file in this folder, looked up on demand. Names are absolute.
    Around(PathBuf),
}

impl<'a> Pool<'a> {
    pub fn of(files: &'a [SourceFile], languages: &'a Languages) -> Self {
        let files = files.iter().map(|file| (file.name.as_path(), file.path.as_path()));
        Self::new(Files::Listed(files.collect()), languages)
    }

    /// `folder` is canonical.
    pub fn around(folder: &Path, languages: &'a Languages) -> Self {
        Self::new(Files::Around(folder.to_owned()), languages)
    }

    fn new(files: Files<'a>, languages: &'a Languages) -> Self {
        Self {
            languages,
            files,
            texts: RefCell::default(),
            symbols: RefCell::default(),
            entries: RefCell::default(),
        }
    }

    pub fn path(&self, name: &Path) -> PathBuf {
        match &self.files {
            Files::Listed(files) => files.get(name).map(PathBuf::from).unwrap_or_default(),
            Files::Around(_) => name.to_owned(),
        }
    }

    /// The name of the file that `reference` means in `folder`, if a program may have it.
    pub fn resolve(&self, folder: &Path, reference: &Path) -> Option<PathBuf> {
        let mut name = folder.to_owned();
        for part in reference.components() {
            match part {
                Component::Normal(part) => name.push(part),
                Component::ParentDir if name.pop() => {}
                Component::CurDir => {}
                _ => return None,
            }
        }
        let allowed = match &self.files {
            Files::Listed(files) => files.contains_key(name.as_path()),
            Files::Around(home) => self.is_neighbour(home, &name),
        };
        allowed.then_some(name)
    }

    /// What is picked here is copied into the sandbox, so it must never be a case or a solution
    /// that the source merely names. From outside its own folder a source gets headers alone.
    fn is_neighbour(&self, home: &Path, name: &Path) -> bool {
        let Ok(real) = name.canonicalize() else { return false };
        let mut entered = real.ancestors().skip(1).take_while(|folder| !home.starts_with(folder));
        let is_header = self.languages.iter().any(|language| language.is_header(&real));
        real.is_file()
            && (real.starts_with(home) || is_header)
            && !entered.any(is_problem)
            && !["in", "out", "ans", "expected"].contains(&ending(&real).as_str())
    }

    /// The sources of `language` in `folder`, and below it where the files are listed.
    pub fn sources(&self, folder: &Path, language: &Language) -> Vec<PathBuf> {
        let mut names: Vec<PathBuf> = match &self.files {
            Files::Listed(files) => {
                let from = files.range::<&Path, _>(folder..).map(|(name, _)| name.to_path_buf());
                from.take_while(|name| name.starts_with(folder)).take(MOST_NEIGHBOURS).collect()
            }
            Files::Around(home) => {
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                let kept = |entry: &fs::DirEntry| !is_clutter(&entry.file_name().to_string_lossy());
                let paths = entries.take(MOST_NEIGHBOURS).filter(kept).map(|entry| entry.path());
                paths.filter(|p| language.is_source(p) && self.is_neighbour(home, p)).collect()
            }
        };
        names.retain(|name| language.is_source(name));
        names.sort();
        names
    }

    /// The start of a file; nothing where it cannot be read, which its build will report.
    pub fn text(&self, name: &Path) -> Rc<str> {
        let read = || text::decode(&disk::start(&self.path(name), MIB).unwrap_or_default()).into();
        self.texts.borrow_mut().entry(name.to_owned()).or_insert_with(read).clone()
    }

    pub fn symbols(&self, name: &Path, language: &Language) -> Rc<Symbols> {
        let scan = || Rc::new(Symbols::of(&language.id, &self.text(name)));
        self.symbols.borrow_mut().entry(name.to_owned()).or_insert_with(scan).clone()
    }

    pub fn has_entry(&self, name: &Path) -> bool {
        // A helper may keep a `main` for its own tests, in a comment or behind `#ifdef`.
        let has = |language: &Language| {
            let (text, is_like_c) = (self.text(name), ["c", "cpp", "go"].contains(&&*language.id));
            language.has_entry(&text) && (!is_like_c || language.has_entry(&live_code(&text)))
        };
        let look = || self.languages.of(name).is_some_and(has);
        *self.entries.borrow_mut().entry(name.to_owned()).or_insert_with(look)
    }

    /// `names` as the files of a program whose top folder is `root`.
    pub fn files<'n>(
        &self,
        root: &Path,
        names: impl IntoIterator<Item = &'n PathBuf>,
    ) -> Vec<SourceFile> {
        let file = |name: &PathBuf| {
            Some(SourceFile { name: name.strip_prefix(root).ok()?.into(), path: self.path(name) })
        };
        names.into_iter().filter_map(file).collect()
    }
}

/// ELF, Mach-O, PE or a `#!` script, whatever its name and its run bit.
pub fn is_executable(path: &Path) -> bool {
    const MARKS: [&[u8]; 7] = [
        b"\x7FELF",
        b"\xCF\xFA\xED\xFE",
        b"\xCE\xFA\xED\xFE",
        b"\xCA\xFE\xBA\xBE",
        b"MZ",
        b"#!",
        b"\xEF\xBB\xBF#!",
    ];
    let start = disk::start(path, 8).unwrap_or_default();
    // A Java class file begins like a Mach-O file for several processors.
    ending(path) != "class" && MARKS.iter().any(|mark| start.starts_with(mark))
}

pub fn folder_of(name: &Path) -> &Path {
    name.parent().unwrap_or(Path::new(""))
}
