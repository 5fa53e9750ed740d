//! Cargo projects, and the binaries in them.

use std::path::{Path, PathBuf};

use super::imports::Imports;
use super::names::{folder_of, stem};
use super::program::SourceFile;
use super::source_tree::{Names, SourceTree};
use crate::language::CARGO_LANGUAGE;
use crate::language::cargo::{BUILD_SCRIPT, LIBRARY, LOCK_FILE, MAIN, MANIFEST, is_source};

/// One binary target of a Cargo package.
pub struct Binary {
    pub name: String,
    pub main: PathBuf,
    /// The folder of its package.
    package: PathBuf,
    /// Whether the manifest names it. Cargo then wants its file even when it builds another.
    declared: bool,
}

pub fn binaries(tree: &SourceTree) -> Vec<Binary> {
    let manifests = tree.names().filter(|name| name.ends_with(MANIFEST));
    manifests.flat_map(|manifest| of_package(tree, folder_of(manifest))).collect()
}

/// The files of the package whose library starts in `main`, if it has no binary and no workspace.
pub fn library_files(tree: &SourceTree, main: &Path) -> Option<Vec<SourceFile>> {
    let package = folder_of(folder_of(main));
    tree.resolve(package, Path::new(MANIFEST))
        .filter(|_| tree.is_listed() && main.ends_with(LIBRARY))?;
    let library =
        Binary { name: String::new(), main: main.into(), package: package.into(), declared: false };
    let is_alone = of_package(tree, package).is_empty() && root(tree, &library) == package;
    is_alone.then(|| tree.files(package, &files(tree, &library, &[])))
}

/// A manifest that does not parse reads as empty here: Cargo says what is wrong with it.
fn manifest(tree: &SourceTree, folder: &Path) -> toml::Table {
    tree.text(&folder.join(MANIFEST)).parse().unwrap_or_default()
}

fn of_package(tree: &SourceTree, package: &Path) -> Vec<Binary> {
    let manifest = manifest(tree, package);
    let setting = |key| manifest.get("package")?.get(key)?.as_str();
    let mut found = vec![(setting("name").unwrap_or("main").to_owned(), package.join(MAIN))];
    found.retain(|(_, main)| tree.resolve(Path::new(""), main).is_some());
    let bin = package.join("src/bin");
    let sources = tree.languages.get(CARGO_LANGUAGE).map(|rust| tree.sources(&bin, rust));
    for main in sources.unwrap_or_default() {
        if folder_of(&main) == bin {
            found.push((stem(&main), main));
        } else if main.ends_with("main.rs") && folder_of(folder_of(&main)) == bin {
            found.push((stem(folder_of(&main)), main));
        }
    }
    let mut declared: Vec<_> = setting("default-run").into_iter().collect();
    for target in manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten() {
        let Some(name) = target.get("name").and_then(toml::Value::as_str) else { continue };
        declared.push(name);
        let path = target.get("path").and_then(toml::Value::as_str);
        if let Some(main) = path.and_then(|path| tree.resolve(package, Path::new(path))) {
            found.retain(|(other, file)| other != name && *file != main);
            found.push((name.to_owned(), main));
        }
    }
    let binary = |(name, main): (String, PathBuf)| {
        let declared = declared.contains(&name.as_str());
        Binary { name, main, package: package.to_owned(), declared }
    };
    found.into_iter().map(binary).collect()
}

/// The folder of the workspace that `binary` is in, or else that of its package.
pub fn root<'a>(tree: &SourceTree, binary: &'a Binary) -> &'a Path {
    let is_workspace = |folder: &&Path| manifest(tree, folder).contains_key("workspace");
    binary.package.ancestors().find(is_workspace).unwrap_or(&binary.package)
}

/// The files of the project that builds `binary`, without the programs for other problems.
pub fn files(tree: &SourceTree, binary: &Binary, all: &[Binary]) -> Names {
    let root = root(tree, binary);
    let is_other_program = |name: &Path| match all.iter().find(|other| other.main == name) {
        Some(other) => !other.declared && other.package == binary.package,
        // Cargo wants the file of each example, test and benchmark that the manifest names.
        None if name.iter().any(|it| it == "examples" || it == "tests" || it == "benches") => false,
        None => !name.ends_with(BUILD_SCRIPT) && !in_src(name, root) && tree.has_entry(name),
    };
    let is_part = |name: &Path| {
        let is_code = is_source(name) || name.ends_with(MANIFEST) || name.ends_with(LOCK_FILE);
        name.starts_with(root) && (is_code || in_src(name, root)) && !is_other_program(name)
    };
    let mut names = Names::from_iter(tree.all(is_part));
    if let Some(language) = tree.languages.get(CARGO_LANGUAGE) {
        let library = tree.resolve(&binary.package, Path::new(LIBRARY));
        for main in library.iter().chain([&binary.main]) {
            names.extend(Imports { tree, main, language }.likely());
        }
    }
    names
}

fn in_src(name: &Path, root: &Path) -> bool {
    name.strip_prefix(root).is_ok_and(|name| name.iter().any(|part| part == "src"))
}
