//! Cargo projects, and the binaries in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::names::{ending, stem};
use super::pool::{Pool, folder_of};
use super::{Kind, SourceFile, uses};

pub const MANIFEST: &str = "Cargo.toml";

#[derive(Debug, Clone)]
pub struct Binary {
    pub name: String,
    pub main: PathBuf,
    /// The folder of its package.
    pub package: PathBuf,
    /// The manifest names it, so Cargo wants its file even when it builds another.
    declared: bool,
}

/// The binaries of every package among `files`.
pub fn binaries(pool: &Pool, files: &[SourceFile]) -> Vec<Binary> {
    let manifests = files.iter().filter(|file| file.name.ends_with(MANIFEST));
    manifests.flat_map(|manifest| of_package(pool, folder_of(&manifest.name))).collect()
}

/// A manifest that does not parse reads as empty here: Cargo says what is wrong with it.
fn manifest(pool: &Pool, folder: &Path) -> toml::Table {
    pool.text(&folder.join(MANIFEST)).parse().unwrap_or_default()
}

fn of_package(pool: &Pool, package: &Path) -> Vec<Binary> {
    let manifest = manifest(pool, package);
    let setting = |key| manifest.get("package")?.get(key)?.as_str();
    let mut found =
        vec![(setting("name").unwrap_or("main").to_owned(), package.join("src/main.rs"))];
    found.retain(|(_, main)| pool.resolve(Path::new(""), main).is_some());
    let bin = package.join("src/bin");
    for main in pool.languages.get("rust").map(|rust| pool.sources(&bin, rust)).unwrap_or_default()
    {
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
        if let Some(main) = path.and_then(|path| pool.resolve(package, Path::new(path))) {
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

/// The project that builds `binary`, without the programs for other problems, and the names of
/// its files in the pool.
pub fn project(
    pool: &Pool,
    files: &[SourceFile],
    binary: &Binary,
    all: &[Binary],
) -> (Kind, BTreeSet<PathBuf>) {
    let is_workspace = |folder: &&Path| manifest(pool, folder).contains_key("workspace");
    let root = binary.package.ancestors().find(is_workspace).unwrap_or(&binary.package);
    let is_other_program = |name: &Path| match all.iter().find(|other| other.main == name) {
        Some(other) => !other.declared && other.package == binary.package,
        None => !name.ends_with("build.rs") && !in_src(name, root) && pool.has_entry(name),
    };
    let is_part = |name: &Path| {
        let is_code =
            ending(name) == "rs" || name.ends_with(MANIFEST) || name.ends_with("Cargo.lock");
        name.starts_with(root) && (is_code || in_src(name, root)) && !is_other_program(name)
    };
    let mut used: BTreeSet<_> =
        files.iter().map(|f| f.name.clone()).filter(|n| is_part(n)).collect();
    if let Some(rust) = pool.languages.get("rust") {
        let library = pool.resolve(&binary.package, Path::new("src/lib.rs"));
        for start in library.iter().chain([&binary.main]) {
            used.extend(uses::closure(pool, start, rust).names);
        }
    }
    (Kind::Cargo { files: pool.files(root, &used), bin: Some(binary.name.clone()) }, used)
}

fn in_src(name: &Path, root: &Path) -> bool {
    name.strip_prefix(root).is_ok_and(|name| name.iter().any(|part| part == "src"))
}
