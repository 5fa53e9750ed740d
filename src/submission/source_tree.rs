//! The files that a program may draw on, each read at most once.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::clutter::is_clutter;
use super::edit::Edit;
use super::listing::is_private;
use super::names::{extension, folder_of, is_auxiliary, spelling, stem, without_copy_mark};
use super::program::SourceFile;
use crate::language::{Language, Languages};
use crate::units::MIB;
use crate::{disk, layout, text};

const MAX_NEIGHBOURS: usize = 2000;

/// The names of some files of a tree.
pub type Names = BTreeSet<PathBuf>;

/// The files among which a program's parts are looked up by name, with what was learnt of each.
pub struct SourceTree<'a> {
    pub languages: &'a Languages,
    /// The changes with which its files are read.
    pub edits: &'a [Edit],
    /// The files of a submission, in their given order.
    listed: &'a [SourceFile],
    paths: BTreeMap<&'a Path, &'a Path>,
    /// Where nothing is listed, files are looked up around this folder, and names are absolute.
    home: Option<PathBuf>,
    texts: RefCell<HashMap<PathBuf, Rc<str>>>,
    /// The paths of files that are asked for under another name, by the names asked for.
    aliases: RefCell<HashMap<PathBuf, PathBuf>>,
    has_entry: RefCell<HashMap<PathBuf, bool>>,
}

impl<'a> SourceTree<'a> {
    pub fn of(listed: &'a [SourceFile], languages: &'a Languages) -> Self {
        let paths = listed.iter().map(|file| (file.name.as_path(), file.path.as_path())).collect();
        let (texts, aliases, has_entry) = Default::default();
        Self { languages, edits: &[], listed, paths, home: None, texts, aliases, has_entry }
    }

    /// The tree of other files, which are read in the same way.
    pub fn with_files(&self, listed: &'a [SourceFile]) -> Self {
        Self { edits: self.edits, ..Self::of(listed, self.languages) }
    }

    pub fn listed(&self) -> &'a [SourceFile] {
        self.listed
    }

    /// The tree around `folder`, which must be canonical.
    pub fn around(folder: &Path, languages: &'a Languages) -> Self {
        Self { home: Some(folder.to_owned()), ..Self::of(&[], languages) }
    }

    pub fn names(&self) -> impl Iterator<Item = &Path> {
        self.listed.iter().map(|file| file.name.as_path())
    }

    pub fn is_listed(&self) -> bool {
        self.home.is_none()
    }

    /// The files that `keep` accepts. Where nothing is listed, these are in the home folder itself.
    pub fn all(&self, keep: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        match &self.home {
            None => self.names().filter(|name| keep(name)).map(Into::into).collect(),
            Some(home) => self.in_folder(home, keep),
        }
    }

    /// Where the folder `root` is on disk. A package may import itself by that folder's name.
    pub fn top_folder<'s>(&'s self, root: &'s Path) -> &'s Path {
        let on_disk = |file: &'s SourceFile| file.path.ancestors().nth(file.name.iter().count());
        self.listed.first().and_then(on_disk).unwrap_or(root)
    }

    pub fn path(&self, name: &Path) -> PathBuf {
        if let Some(path) = self.aliases.borrow().get(name) {
            return path.clone();
        }
        match self.home {
            Some(_) => name.to_owned(),
            None => self.paths.get(name).map(PathBuf::from).unwrap_or_default(),
        }
    }

    /// The name of the file that `reference` means in `folder`, if a program may have it.
    pub fn resolve(&self, folder: &Path, reference: &Path) -> Option<PathBuf> {
        join(folder, reference).filter(|name| match &self.home {
            None => self.paths.contains_key(name.as_path()),
            Some(home) => self.is_neighbour(home, name),
        })
    }

    /// The same, where letter case, composed accents, backslashes and a copy's mark such as ` (1)` do
    /// not count, as on its author's machine. The file then goes by the name asked for.
    pub fn resolve_loosely(&self, folder: &Path, reference: &Path) -> Option<PathBuf> {
        let with_slashes = reference.to_string_lossy().replace('\\', "/");
        let meant = join(folder, with_slashes.as_ref())?;
        let bare = |name: &Path| spelling(&name.with_extension("").to_string_lossy());
        let (meant_bare, meant_extension) = (bare(&meant), extension(&meant));
        let is_meant = |other: &Path| {
            let unmarked = || other.with_file_name(without_copy_mark(&stem(other)));
            extension(other) == meant_extension
                && (bare(other) == meant_bare
                    || spelling(&unmarked().to_string_lossy()) == meant_bare)
        };
        let real = self.all(is_meant).into_iter().min_by_key(|it| it.as_os_str().len())?;
        Some(self.alias(join(folder, reference)?, &real))
    }

    /// The file that ends in the path `reference`, the nearest to `folder` first.
    pub fn find(&self, folder: &Path, reference: &Path) -> Option<PathBuf> {
        let found = self.all(|name| name.ends_with(reference)).into_iter();
        let shared = |name: &PathBuf| name.iter().zip(folder).take_while(|(a, b)| a == b).count();
        found.min_by_key(|name| (is_auxiliary(name), Reverse(shared(name))))
    }

    /// Lets the file `real` go by `name` as well, and returns that name.
    pub fn alias(&self, name: PathBuf, real: &Path) -> PathBuf {
        let path = self.path(real);
        self.aliases.borrow_mut().insert(name.clone(), path);
        name
    }

    /// What is picked here is copied into the sandbox, so it must never be a case or a solution
    /// that the source merely names. From outside its own folder a source gets headers alone.
    fn is_neighbour(&self, home: &Path, name: &Path) -> bool {
        let Ok(real) = name.canonicalize() else { return false };
        let mut entered = real.ancestors().skip(1).take_while(|folder| !home.starts_with(folder));
        let is_header = self.languages.iter().any(|language| language.is_header(&real));
        real.is_file()
            && (real.starts_with(home) || is_header)
            && !entered.any(layout::has_spec)
            && !layout::is_case_data(&extension(&real))
            && !real.strip_prefix(home).is_ok_and(|name| is_private(home, name))
    }

    /// The sources of `language` in `folder`, and below it where the files are listed.
    pub fn sources(&self, folder: &Path, language: &Language) -> Vec<PathBuf> {
        if !self.is_listed() {
            return self.in_folder(folder, |name| language.is_source(name));
        }
        let from = self.paths.range::<&Path, _>(folder..).map(|(name, _)| *name);
        let below = from.take_while(|name| name.starts_with(folder)).take(MAX_NEIGHBOURS);
        below.filter(|name| language.is_source(name)).map(PathBuf::from).collect()
    }

    fn in_folder(&self, folder: &Path, keep: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let kept = |entry: &fs::DirEntry| !is_clutter(&entry.file_name().to_string_lossy());
        let paths = entries.take(MAX_NEIGHBOURS).filter(kept).map(|entry| entry.path());
        let is_neighbour = |path: &Path| self.home.iter().any(|home| self.is_neighbour(home, path));
        let mut names: Vec<_> = paths.filter(|path| keep(path) && is_neighbour(path)).collect();
        names.sort();
        names
    }

    /// The sources of `language` in `folder` itself, without its tests.
    pub fn package(&self, folder: &Path, language: &Language) -> Vec<PathBuf> {
        let mut names = self.sources(folder, language);
        names.retain(|name| folder_of(name) == folder && !stem(name).ends_with("_test"));
        names
    }

    /// The start of a file. An unreadable file is empty here, and its build reports the fault.
    pub fn text(&self, name: &Path) -> Rc<str> {
        let read = || {
            let bytes = disk::read_prefix(&self.path(name), MIB).unwrap_or_default();
            let text = text::decode(&bytes);
            Edit::apply_all(self.edits, name, &text).map_or_else(|| text.into(), Into::into)
        };
        self.texts.borrow_mut().entry(name.to_owned()).or_insert_with(read).clone()
    }

    pub fn has_entry(&self, name: &Path) -> bool {
        // A helper may keep a `main` for its own tests, in a comment or behind `#ifdef`.
        let has_live_entry = |language: &Language| {
            let text = self.text(name);
            let survives = |live_code: fn(&str) -> String| language.has_entry(&live_code(&text));
            language.has_entry(&text) && language.quirks().live_code.is_none_or(survives)
        };
        let scan = || self.languages.of(name).is_some_and(has_live_entry);
        *self.has_entry.borrow_mut().entry(name.to_owned()).or_insert_with(scan)
    }

    /// `names` as the files of a program whose top folder is `root`.
    pub fn files(&self, root: &Path, names: &Names) -> Vec<SourceFile> {
        let file = |name: &PathBuf| {
            Some(SourceFile { name: name.strip_prefix(root).ok()?.into(), path: self.path(name) })
        };
        names.iter().filter_map(file).collect()
    }
}

/// The name that `reference` means in `folder`, unless it leads above the top.
pub fn join(folder: &Path, reference: &Path) -> Option<PathBuf> {
    let mut name = folder.to_owned();
    for part in reference.components() {
        match part {
            Component::Normal(part) => name.push(part),
            Component::ParentDir if name.pop() => {}
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(name)
}
