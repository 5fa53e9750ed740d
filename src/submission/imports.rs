//! Follows a source's imports to the files that it names.
//!
//! This only says what to build first, so that a program is not built again whenever a file beside
//! it changes. What it misses is found by trying the other readings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::names::{folder_of, stem, without_copy_mark};
use super::source_tree::{Names, SourceTree};
use crate::language::scan::{Import, opened_files, quoted_names};
use crate::language::{Language, is_standard_header, own_packages};

/// Where a Makefile's `-I` usually points, from the main source.
const HEADER_FOLDERS: [&str; 4] = ["include", "inc", "../include", "../inc"];

/// Finds the files of the program that starts in `main`.
#[derive(Clone, Copy)]
pub struct Imports<'a> {
    pub tree: &'a SourceTree<'a>,
    pub main: &'a Path,
    pub language: &'a Language,
}

impl Imports<'_> {
    /// The main source, what it imports, and the sources that go with those by convention: `grid.c`
    /// with `grid.h`, and `Cell.java` with the word `Cell`.
    pub fn likely(self) -> Names {
        self.with(&Names::new(), [self.main.to_owned()])
    }

    /// `known`, with `sources` and all that is likely to go with them.
    pub fn with(self, known: &Names, sources: impl IntoIterator<Item = PathBuf>) -> Names {
        close(known, sources, |name| [self.imported(name), self.conventional(name)].concat())
    }

    /// The main source and what it imports, and nothing by convention.
    pub fn certain(self) -> Names {
        close(&Names::new(), [self.main.to_owned()], |name| self.imported(name))
    }

    /// Whether an import of `path` in the source `name` leads to a file.
    pub fn finds(self, name: &Path, path: &Path) -> bool {
        self.resolve(&self.search_path(name), path).is_some()
    }

    /// The files that `name` includes or imports, or opens beside itself.
    fn imported(self, name: &Path) -> Vec<PathBuf> {
        let Self { tree, main, language } = self;
        let (quirks, text) = (language.quirks(), tree.text(name));
        if let Some(module_file) = quirks.module_file {
            let find_manifest = |folder| tree.resolve(folder, Path::new(module_file));
            let Some(manifest) = folder_of(main).ancestors().find_map(find_manifest) else {
                return Vec::new();
            };
            let packages = own_packages(&tree.text(&manifest), &text).into_iter();
            let folders = packages.map(|package| folder_of(&manifest).join(package));
            let mut found = Vec::from_iter(folders.flat_map(|it| tree.package(&it, language)));
            // Without such packages, the manifest would only demand a version of the compiler.
            found.extend((!found.is_empty()).then_some(manifest));
            return found;
        }
        let folders = self.search_path(name);
        let resolve = |path: &Path| self.resolve(&folders, path);
        let first_found = |import: &Import| import.iter().find_map(|path| resolve(path));
        let mut found: Vec<_> =
            quirks.imports(name, &text).iter().filter_map(first_found).collect();
        if language.is_source(name) {
            let opened = opened_files(&text, |name| tree.languages.of(name).is_some());
            match quirks.package_root {
                Some(_) => {
                    found.extend(opened.iter().flat_map(|it| self.resource(name, &folders[0], it)))
                }
                None => found.extend(opened.into_iter().filter_map(resolve)),
            }
        }
        // On Windows, `#include "lib\grid.h"` finds `lib/Grid.h`.
        for header in quoted_names(&text).filter(|name| language.is_header(name)) {
            let usual =
                HEADER_FOLDERS.iter().map(|it| (folder_of(main), Path::new(it).join(header)));
            let mut places = [(folder_of(name), header.to_owned())].into_iter().chain(usual);
            let loosely = || places.find_map(|(folder, path)| tree.resolve_loosely(folder, &path));
            found.extend(resolve(header).or_else(loosely));
        }
        if name == main {
            found.extend(quirks.settings_file.and_then(|settings| resolve(settings.as_ref())));
        }
        found
    }

    /// A build tool copies a resource from wherever it lies to the classes: to the `root` of the
    /// packages, or beside its `user`.
    fn resource(self, user: &Path, root: &Path, name: &Path) -> Vec<PathBuf> {
        let Some(real) = self.tree.find(folder_of(user), name) else { return Vec::new() };
        [root, folder_of(user)].map(|folder| self.tree.alias(folder.join(name), &real)).into()
    }

    fn conventional(self, name: &Path) -> Vec<PathBuf> {
        let Self { tree, language, .. } = self;
        if language.is_header(name) {
            // A header in a folder that the program does not name may be one that was given out.
            let mut folders = self.search_path(name);
            let is_named = |it: &Path| {
                it.iter().count() > 1 && name.iter().rev().take(2).eq(it.iter().rev().take(2))
            };
            if !quoted_names(&tree.text(self.main)).any(is_named) {
                folders.reverse();
            }
            let source = |extension| {
                let source = self.resolve(&folders, format!("{}.{extension}", stem(name)).as_ref());
                source.filter(|source| !tree.has_entry(source))
            };
            return Vec::from_iter(language.extensions.iter().find_map(source));
        }
        let Some(find_classes) = language.quirks().classes else { return Vec::new() };
        let (text, root) = (tree.text(name), self.search_path(name).swap_remove(0));
        let mut words = find_classes(&text).used;
        let mut sources = tree.sources(&root, language);
        sources.retain(|source| {
            let mut package = folder_of(source).strip_prefix(&root).into_iter().flatten();
            folder_of(source) == folder_of(name)
                || package.all(|part| words.contains(&*part.to_string_lossy()))
        });
        // Of `Cell.java`, `Cell-1.java` and `old/Cell.java`, the first is the one that is meant.
        sources.sort_by_cached_key(|it| (folder_of(it) != folder_of(name), it.as_os_str().len()));
        sources.retain(|source| words.remove(without_copy_mark(&stem(source))));
        sources
    }

    /// The folders in which the imports of `name` are looked up.
    fn search_path(self, name: &Path) -> Vec<PathBuf> {
        let (quirks, text) = (self.language.quirks(), self.tree.text(name));
        let mut folders = match quirks.package_root {
            Some(find_root) => vec![find_root(&text, folder_of(name)).to_owned()],
            None => vec![folder_of(name).to_owned(), folder_of(self.main).to_owned()],
        };
        let added = quirks.added_folders.map(|find| find(&text)).unwrap_or_default();
        folders.extend(added.iter().map(|folder| folder_of(name).join(folder)));
        folders
    }

    fn resolve(self, folders: &[PathBuf], path: &Path) -> Option<PathBuf> {
        let usual = HEADER_FOLDERS.iter().filter(|_| self.language.is_header(path));
        let mut usual = usual.map(|folder| Path::new(folder).join(path));
        let found = folders.iter().find_map(|folder| self.tree.resolve(folder, path));
        let home = folder_of(self.main);
        // A `math.h` in a distant folder is another project's, and must not hide the system's.
        let is_own = self.language.is_header(path) && !is_standard_header(&path.to_string_lossy());
        let anywhere = || is_own.then(|| self.tree.find(home, path))?;
        found.or_else(|| usual.find_map(|path| self.tree.resolve(home, &path))).or_else(anywhere)
    }
}

/// `known`, with `start` and all that `next` leads to from there.
fn close(
    known: &Names,
    start: impl IntoIterator<Item = PathBuf>,
    next: impl Fn(&Path) -> Vec<PathBuf>,
) -> Names {
    let (mut found, mut pending): (BTreeSet<_>, Vec<_>) = (known.clone(), Vec::from_iter(start));
    while let Some(name) = pending.pop() {
        if found.insert(name.clone()) {
            pending.extend(next(&name));
        }
    }
    found
}
