//! Gives a Rust crate back the folders that an LMS has taken from its files.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::names::{extension, folder_of, stem, without_copy_mark};
use super::namesakes;
use super::program::SourceFile;
use crate::language::cargo::{MANIFEST, is_source};
use crate::language::scan::tokens;
use crate::text;
use crate::units::MIB;

/// How many sources are read to tell which module each `mod.rs` is.
const MAX_READ: usize = 50;
const ROOTS: [&str; 2] = ["lib.rs", "main.rs"];
/// The file that stands for the module which its folder is.
pub const MODULE_FILE: &str = "mod.rs";

/// `files`, with each module of a crate that lies in one folder where its `mod` looks for it.
/// With `only_packages`, that is done only for a library and a binary beside their manifest.
pub fn with_crate_folders(files: &[SourceFile], only_packages: bool) -> Vec<SourceFile> {
    let roots = files.iter().filter(|file| ROOTS.contains(&&*plain_name(&file.name)));
    let folders = BTreeSet::from_iter(roots.map(|file| folder_of(&file.name)));
    let moves = BTreeMap::from_iter(
        folders.into_iter().flat_map(|folder| moves(files, folder, only_packages)),
    );
    let moved = |file: &SourceFile| SourceFile {
        name: moves.get(&file.name).unwrap_or(&file.name).clone(),
        ..file.clone()
    };
    files.iter().map(moved).collect()
}

fn plain_name(name: &Path) -> String {
    format!("{}.{}", without_copy_mark(&stem(name)), extension(name))
}

/// The old and the new name of each file of the crate in `folder`. Of several copies, none moves,
/// unless they are those of the file that each module may have.
fn moves(files: &[SourceFile], folder: &Path, only_packages: bool) -> Vec<(PathBuf, PathBuf)> {
    let mut flat = BTreeMap::<_, Vec<_>>::new();
    for file in files.iter().filter(|file| file.name.starts_with(folder)) {
        if folder_of(&file.name) == folder {
            flat.entry(plain_name(&file.name)).or_default().push(file);
        } else if is_source(&file.name) {
            return Vec::new();
        }
    }
    let is_package = flat.contains_key(MANIFEST) && ROOTS.iter().all(|it| flat.contains_key(*it));
    let mut modules = flat.remove(MODULE_FILE).unwrap_or_default();
    let read = |file: &SourceFile| text::read(&file.path, MIB).unwrap_or_default();
    let sources = files.iter().filter(|it| it.name.starts_with(folder) && is_source(&it.name));
    let code = LazyCell::new(|| Vec::from_iter(sources.take(MAX_READ).map(read)).join("\n"));
    let mut take_for = |module: &str| {
        let fit =
            |&at: &usize| namesakes::fit(module, &code, &modules[at].name, &read(modules[at]));
        (0..modules.len().min(MAX_READ)).max_by_key(fit).map(|at| modules.remove(at))
    };
    let mut take = |name: &str| flat.remove(name).filter(|all| all.len() == 1).map(|all| all[0]);
    // A manifest that names a `path` has its files where it wants them.
    let manifest = take(MANIFEST)
        .filter(|it| is_package && text::read(&it.path, MIB).is_ok_and(|it| !it.contains("path")));
    if only_packages && manifest.is_none() {
        return Vec::new();
    }
    let top = if manifest.is_some() { folder.join("src") } else { folder.to_owned() };
    let roots = ROOTS.iter().filter_map(|name| Some((take(name)?, top.join(name), top.clone())));
    let (mut pending, mut placed) = (Vec::from_iter(roots), Vec::new());
    let mut needs_moving = manifest.is_some();
    while let Some((file, name, below)) = pending.pop() {
        needs_moving |= folder_of(&name) != top;
        placed.push((file.name.clone(), name));
        let source = read(file);
        for words in tokens(&source).windows(3) {
            let ["mod", module, ";"] = words else { continue };
            let own = format!("{module}.rs");
            let found = take(&own).map(|it| (it, below.join(own)));
            let found =
                found.or_else(|| Some((take_for(module)?, below.join(module).join(MODULE_FILE))));
            pending.extend(found.map(|(file, name)| (file, name, below.join(module))));
        }
    }
    placed.extend(manifest.map(|it| (it.name.clone(), folder.join(MANIFEST))));
    if needs_moving { placed } else { Vec::new() }
}
