//! Puts files back where a program's sources look for them. An LMS keeps no folders, so
//! `#include "../include/grid.h"` arrives beside a plain `grid.h`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::DirEntry;
use std::path::{Component, Path, PathBuf};

use super::flattened::MODULE_FILE;
use super::imports::Imports;
use super::lost_folders::{self, LENGTHS, LEVELS, MAX_PIECES, folder_mark};
use super::names::{extension, folder_of, is_auxiliary, spelling, stem, without_copy_mark};
use super::namesakes;
use super::program::SourceFile;
use super::source_tree::{Names, join};
use super::surroundings::may_be_given;
use crate::language::scan::{Import, identifiers, quoted_names};
use crate::language::{declares_package, is_standard_header, own_packages};
use crate::text;

/// A file that was put back may name further ones. Each such step is a round, and so is each `..`.
const MAX_ROUNDS: usize = 8;
const MAX_MOVES: usize = 200;
/// How many of the paths in one source are looked up.
const MAX_PATHS: usize = 500;
/// The folder that holds the submission where a source names a file above it.
const LOST_FOLDER: &str = "src";

/// A submission's files, with those that one program misses at the paths that it has for them.
#[derive(Clone)]
pub struct Restored {
    pub files: Vec<SourceFile>,
    pub main: PathBuf,
    /// Whether more than the loss of folders is needed to explain a file's place or name.
    pub is_doubtful: bool,
    /// How a message names each change, by the path that it filled.
    changes: BTreeMap<PathBuf, String>,
}

/// A path that a source in `folder` has for the file that was handed in as `real`.
struct Move<'a> {
    folder: PathBuf,
    path: PathBuf,
    real: &'a Path,
}

impl Restored {
    /// Gives nothing for a file that was typed, which has no submission around it.
    pub fn find(original: Imports<'_>) -> Option<Self> {
        let Imports { tree, language, .. } = original;
        let mut restored = tree.is_listed().then(|| Self::unchanged(original))?;
        restored.add_empty_folders(original);
        let handed_in = HandedIn::new(original);
        for _ in (0..MAX_ROUNDS).take_while(|_| !handed_in.by_name.is_empty()) {
            let tree = tree.with_files(&restored.files);
            let moves =
                handed_in.missed_by(Imports { tree: &tree, main: &restored.main, language });
            if moves.is_empty() {
                break;
            } else if moves.iter().any(|it| join(&it.folder, &it.path).is_none()) {
                restored.move_down();
            } else {
                moves.into_iter().for_each(|it| restored.apply(it, original));
            }
        }
        Some(restored)
    }

    fn unchanged(Imports { tree, main, .. }: Imports<'_>) -> Self {
        let files = tree.files(Path::new(""), &tree.names().map(Into::into).collect());
        Self { files, main: main.into(), is_doubtful: false, changes: BTreeMap::new() }
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// The same, with the data files also in each folder that the program's strings could name.
    /// Changes that are in doubt are undone, so that what this earns is in none.
    pub fn with_lost_folders(mut self, original: Imports<'_>) -> Vec<Self> {
        let data = lost_folders::data_files(original);
        let may_write = |name: &PathBuf| lost_folders::names_a_file(&original.tree.text(name));
        if data.is_empty() && !sources(original).iter().any(may_write) {
            return Vec::new();
        } else if self.is_doubtful {
            self = Self::unchanged(original);
        }
        (folder_of(&self.main).iter().count()..LEVELS).for_each(|_| self.move_down());
        let tree = original.tree.with_files(&self.files);
        let now = Imports { tree: &tree, main: &self.main, ..original };
        let mut texts = Vec::from_iter(sources(now).iter().map(|name| tree.text(name).to_string()));
        let settings = data.iter().filter(|name| lost_folders::holds_settings(name));
        texts.extend(settings.map(|name| lost_folders::settings(name, &original.tree.text(name))));
        let with_copies = |lengths| {
            let mut copies = lost_folders::copies(now, &texts, original, &data, lengths);
            let (first, mut all) = (copies.first()?, self.clone());
            let content =
                if *first == folder_mark(folder_of(&first.name)) { "" } else { "its data in " };
            all.changes
                .insert(first.name.clone(), format!("{content}each folder that it may name"));
            all.files.append(&mut copies);
            Some(all)
        };
        LENGTHS.into_iter().filter_map(with_copies).collect()
    }

    /// Such as "`grid.h` as `../include/grid.h`".
    pub fn describe(&self) -> String {
        let mut changes = Vec::from_iter(self.changes.values());
        changes.sort();
        changes.dedup();
        text::list(changes)
    }

    /// Adds each folder that the program names, and that was handed in with no file that counts.
    fn add_empty_folders(&mut self, imports: Imports<'_>) {
        let (Imports { tree, main, .. }, on_disk) = (imports, imports.tree.path(imports.main));
        let texts = Vec::from_iter(sources(imports).iter().map(|name| tree.text(name)));
        let paths = texts.iter().flat_map(|text| quoted_paths(text));
        for path in
            Names::from_iter(paths.flat_map(|it| it.ancestors().map(Into::into).collect::<Names>()))
        {
            for (folder, on_disk) in main.ancestors().zip(on_disk.ancestors()).skip(1) {
                if let Some(name) = join(folder, &path)
                    && is_empty_folder(&on_disk.join(&path))
                    && !self.files.iter().any(|file| file.name.starts_with(&name))
                    && self.changes.len() < MAX_MOVES
                {
                    let change = format!("the empty folder `{}`", name.display());
                    let SourceFile { name, path } = folder_mark(&name);
                    self.add(name, path, change);
                }
            }
        }
    }

    fn move_down(&mut self) {
        let names = self.files.iter_mut().map(|file| &mut file.name).chain([&mut self.main]);
        names.for_each(|name| *name = Path::new(LOST_FOLDER).join(&name));
        let changes = std::mem::take(&mut self.changes).into_iter();
        self.changes = changes.map(|(name, it)| (Path::new(LOST_FOLDER).join(name), it)).collect();
    }

    fn apply(&mut self, Move { folder, path, real }: Move<'_>, original: Imports<'_>) {
        let (Imports { main, language, .. }, content) = (original, original.tree.path(real));
        let is_free = |name: &PathBuf| {
            self.files.iter().all(|it| !it.name.starts_with(name) && !name.starts_with(&it.name))
        };
        let name = join(&folder, &path).filter(is_free);
        let Some(name) = name.filter(|_| self.changes.len() < MAX_MOVES) else { return };
        let is_renamed =
            extension(real) == "txt" && spelling(&stem(real)) == spelling(&last_part(&path));
        self.is_doubtful |= folder_of(real) != folder_of(main) || is_renamed;
        // A compiler must not see a source twice, while a script may know a file by both paths.
        if !language.is_script() && language.is_code(&name) {
            self.files.retain(|it| it.path != content || self.changes.contains_key(&it.name));
        }
        let shown = name.strip_prefix(folder_of(&self.main)).unwrap_or(&path);
        let change = format!("`{}` as `{}`", real.display(), shown.display());
        self.add(name, content, change);
    }

    fn add(&mut self, name: PathBuf, path: PathBuf, change: String) {
        self.changes.insert(name.clone(), change);
        self.files.push(SourceFile { name, path });
    }
}

/// The files as they were handed in, among which a missing one is sought by its last part.
struct HandedIn<'a> {
    original: Imports<'a>,
    by_name: HashMap<String, Vec<&'a Path>>,
}

impl<'a> HandedIn<'a> {
    fn new(original: Imports<'a>) -> Self {
        let Imports { tree, main, .. } = original;
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for name in tree.names().filter(|name| *name != main) {
            let (stem, extension) = (stem(name), extension(name));
            let mut names =
                vec![last_part(name), format!("{}.{extension}", without_copy_mark(&stem))];
            // Editors on Windows add `.txt` unasked.
            names.extend((extension == "txt" && stem.contains('.')).then_some(stem));
            names.iter().for_each(|it| by_name.entry(spelling(it)).or_default().push(name));
        }
        Self { original, by_name }
    }

    /// The file that has the last part of `path` for its name, the nearest to the program first.
    fn called(&self, path: &Path) -> Option<&'a Path> {
        let Imports { tree, main, language } = self.original;
        let alike = self.by_name.get(&spelling(&last_part(path)))?.iter().copied();
        let alike = alike.filter(|name| may_be_given(tree, name));
        let place = |name: &Path| (folder_of(name) != folder_of(main), is_auxiliary(name));
        let mut tops = language.quirks().package_files.iter().chain([&MODULE_FILE]);
        if !tops.any(|name| path.ends_with(name)) {
            return alike.min_by_key(|name| (place(name), name.as_os_str().len()));
        }
        // Every folder has a file of this name, so only its content tells which is which.
        let code = tree.all(|name| language.is_source(name)).into_iter().take(MAX_MOVES);
        let code = String::from_iter(code.map(|name| format!("{}\n", tree.text(&name))));
        let fit = |name| namesakes::fit(&last_part(folder_of(path)), &code, name, &tree.text(name));
        alike.take(MAX_MOVES).min_by_key(|&name| (place(name), Reverse(fit(name))))
    }

    fn beside_main(&self) -> impl Iterator<Item = &'a Path> {
        let Imports { tree, main, .. } = self.original;
        let is_beside = move |name: &&Path| *name != main && folder_of(name) == folder_of(main);
        tree.names().filter(is_beside).filter(|name| may_be_given(tree, name)).take(MAX_MOVES)
    }

    /// What the program misses in the files as they lie `now`.
    fn missed_by(&self, now: Imports<'_>) -> Vec<Move<'a>> {
        let missed = |source: &PathBuf| {
            let code = self.imported(now, source).into_iter().chain(self.packages(now, source));
            code.chain(self.opened(now, source))
        };
        sources(now).iter().flat_map(missed).take(MAX_MOVES).collect()
    }

    fn imported(&self, now: Imports<'_>, source: &Path) -> Vec<Move<'a>> {
        let Imports { tree, main, language } = now;
        let (quirks, text) = (language.quirks(), tree.text(source));
        // A class is found by its declaration, wherever it lies.
        if quirks.classes.is_some() {
            return Vec::new();
        }
        let folders = match quirks.relative_import {
            Some(mark) if text.contains(mark) => vec![folder_of(source), folder_of(main)],
            Some(_) => vec![folder_of(main)],
            None => vec![folder_of(source)],
        };
        let is_moved = self.original.tree.resolve(Path::new(""), source).is_none()
            && folder_of(source) != folder_of(main);
        let is_strict = quirks.root_paths.is_some() || (is_moved && language.is_script());
        let mut moves = Vec::new();
        for import in quirks.imports(source, &text).into_iter().take(MAX_PATHS) {
            let paths = possible_paths(now, source, import);
            for &folder in &folders {
                // An `__init__.py` fits any import, so it goes only where a module has gone, or
                // where it has what the source takes from the package.
                let fits = |path: &&PathBuf| {
                    let home = join(folder, folder_of(path)).unwrap_or_default();
                    !quirks.package_files.iter().any(|name| path.ends_with(name))
                        || tree.names().any(|name| folder_of(name) == home)
                        || self.supplies(path, &text)
                };
                let is_there = |path: &PathBuf| match is_strict {
                    true => tree.resolve(folder, path).is_some(),
                    // A script finds a package in a folder above by `-m`, but no lone module.
                    false if language.is_script() && !is_in_package(path) => {
                        now.finds(source, path) || tree.resolve_loosely(folder, path).is_some()
                    }
                    false => now.finds(source, path) || is_near(now, source, path),
                };
                let found = paths.iter().filter(fits).find_map(|it| Some((it, self.called(it)?)));
                if let Some((path, real)) = found.filter(|_| !paths.iter().any(is_there)) {
                    moves.push(Move { folder: folder.into(), path: path.clone(), real });
                }
            }
        }
        moves
    }

    /// Whether the file that was handed in for the package file `path` has a name which `source`
    /// takes from that package, and does not itself take it from there.
    fn supplies(&self, path: &Path, source: &str) -> bool {
        let Some(real) = self.called(path) else { return false };
        let (package, text) = (last_part(folder_of(path)), self.original.tree.text(real));
        let own = HashSet::<_>::from_iter(identifiers(&text));
        let is_foreign = own.contains(&*package) && !text.contains(&format!("from {package}."));
        !is_foreign && namesakes::members(&package, source).any(|it| own.contains(it))
    }

    /// Where a folder is imported whole, its files are those that declare its name.
    fn packages(
        &self,
        Imports { tree, main, language }: Imports<'_>,
        source: &Path,
    ) -> Vec<Move<'a>> {
        let (folder, text) = (folder_of(main), tree.text(source));
        let manifest =
            language.quirks().module_file.and_then(|it| tree.resolve(folder, it.as_ref()));
        let Some(manifest) = manifest else { return Vec::new() };
        let mut moves = Vec::new();
        for package in own_packages(&tree.text(&manifest), &text).into_iter().map(Path::new) {
            if tree.package(&folder.join(package), language).is_empty() {
                let declares = |name: &&Path| {
                    declares_package(&self.original.tree.text(name), &last_part(package))
                };
                let files = self.beside_main().filter(|it| language.is_source(it)).filter(declares);
                moves.extend(files.map(|real| Move::below(folder, package, real)));
            }
        }
        moves
    }

    fn opened(&self, now: Imports<'_>, source: &Path) -> Vec<Move<'a>> {
        let Imports { tree, main, .. } = now;
        let is_data = |name: &&Path| !tree.languages.iter().any(|it| it.is_code(name));
        let mut moves = Vec::new();
        for path in quoted_paths(&tree.text(source)) {
            if let Some(real) = self.called(&path).filter(is_data) {
                let (is_missed, folder) =
                    (is_data(&&*path) && !is_near(now, source, &path), folder_of(main));
                moves.extend(is_missed.then(|| Move { folder: folder.into(), path, real }));
            }
        }
        moves
    }
}

impl<'a> Move<'a> {
    /// Puts `real` into `home`, as that is named in `folder`.
    fn below(folder: &Path, home: &Path, real: &'a Path) -> Self {
        Self { folder: folder.into(), path: home.join(last_part(real)), real }
    }
}

/// A file such as `.gitkeep` is there only to keep its folder.
fn is_empty_folder(path: &Path) -> bool {
    let is_hidden = |entry: DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    path.read_dir().is_ok_and(|entries| entries.flatten().all(is_hidden))
}

/// The sources and headers that the program is likely to consist of.
fn sources(imports: Imports<'_>) -> Names {
    let mut names = imports.likely();
    names.retain(|name| imports.language.is_code(name));
    names
}

/// Those paths of an `import` in `source` that may be a file of the program's own.
fn possible_paths(
    Imports { main, language, .. }: Imports<'_>,
    source: &Path,
    mut import: Import,
) -> Import {
    let quirks = language.quirks();
    if quirks.root_paths.is_some() && import.len() > 1 {
        // The first half lies in a folder of the module's name, which the top of a folder has not.
        let beside = import.split_off(import.len() / 2);
        if source == main || stem(source) == "mod" {
            import = beside;
        }
    }
    import.retain(|path| {
        let has_dot =
            matches!(path.components().next(), Some(Component::CurDir | Component::ParentDir));
        (has_dot || !quirks.own_imports_begin_with_dot)
            && is_relative(path)
            && !is_standard_header(&path.to_string_lossy())
    });
    import
}

fn is_in_package(path: &Path) -> bool {
    path.components().filter(|it| *it != Component::CurDir).count() > 1
}

/// Whether `path` leads to a file from the folder of `source`, or from one in which the program may start.
fn is_near(Imports { tree, main, .. }: Imports<'_>, source: &Path, path: &Path) -> bool {
    let mut folders = [folder_of(source)].into_iter().chain(folder_of(main).ancestors());
    folders.any(|it| tree.resolve(it, path).or_else(|| tree.resolve_loosely(it, path)).is_some())
}

/// The strings of `text` that may be paths, alone and joined with those before them on their line.
fn quoted_paths(text: &str) -> Vec<PathBuf> {
    let is_folder = |piece: &&Path| {
        piece.to_string_lossy().chars().all(|c| c.is_alphanumeric() || "_-/".contains(c))
            || *piece == Path::new("..")
    };
    let mut paths = Vec::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with("#include")) {
        let pieces = Vec::from_iter(quoted_names(line));
        for (end, last) in pieces.iter().enumerate().take(MAX_PATHS.saturating_sub(paths.len())) {
            let mut path = PathBuf::from(last.to_string_lossy().replace("\\\\", "\\"));
            paths.push(path.clone());
            let before = pieces[..end].iter().rev().take(MAX_PIECES - 1).copied();
            for folder in before.take_while(|it| is_folder(it) && last.extension().is_some()) {
                path = folder.join(path);
                paths.push(path.clone());
            }
        }
    }
    let mut seen = HashSet::new();
    paths.retain(|path| is_relative(path) && seen.insert(path.as_os_str().to_owned()));
    paths
}

/// A path such as `C:/Users/ada/k.txt` leads to no file, wherever that is put.
fn is_relative(path: &Path) -> bool {
    path.is_relative() && !path.to_string_lossy().contains([':', '\0'])
}

fn last_part(path: &Path) -> String {
    path.to_string_lossy().rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
}
