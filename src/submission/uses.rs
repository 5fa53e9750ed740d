//! From one source to the program: the neighbours that it really uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::names::{is_aside, stem};
use super::pool::{Pool, folder_of};
use super::{Kind, scan};
use crate::language::Language;

/// Where a Makefile's `-I` usually points, from the main source.
const HEADER_FOLDERS: [&str; 4] = ["include", "inc", "../include", "../inc"];

/// `main` and all that it uses, directly or not.
pub fn closure(pool: &Pool, main: &Path, language: &Language) -> BTreeSet<PathBuf> {
    let mut used = BTreeSet::new();
    let mut next = vec![main.to_owned()];
    while !next.is_empty() {
        while let Some(name) = next.pop() {
            if used.insert(name.clone()) {
                next.extend(referenced(pool, &name, main, language));
            }
        }
        if scan::links_by_name(&language.id) {
            next.extend(provider(pool, &used, main, language));
        }
    }
    used
}

/// The program that starts in `main`, with the names of its files in the pool.
pub fn sources(pool: &Pool, main: &Path, language: &Language) -> (Kind, BTreeSet<PathBuf>) {
    let used = closure(pool, main, language);
    let holds_all = |folder: &&Path| used.iter().all(|name| name.starts_with(folder));
    let root = folder_of(main).ancestors().find(holds_all).unwrap_or(Path::new(""));
    let kind = Kind::Sources {
        language: language.id.clone(),
        main: main.strip_prefix(root).unwrap_or(main).to_owned(),
        files: pool.files(root, &used),
    };
    (kind, used)
}

/// The files that `name` includes or imports, and the sources that go with its headers.
fn referenced(pool: &Pool, name: &Path, main: &Path, language: &Language) -> Vec<PathBuf> {
    let (here, home) = (folder_of(name), folder_of(main));
    let resolve = |choice: &PathBuf| {
        let usual = HEADER_FOLDERS.iter().filter(|_| language.is_header(choice));
        let found = [here, home].into_iter().find_map(|folder| pool.resolve(folder, choice));
        found.or_else(|| {
            usual.into_iter().find_map(|at| pool.resolve(home, &Path::new(at).join(choice)))
        })
    };
    let references = scan::references(&language.id, name, &pool.text(name));
    let mut found: Vec<_> =
        references.iter().filter_map(|choices| choices.iter().find_map(resolve)).collect();
    if language.is_header(name) {
        let mut twins =
            language.extensions.iter().map(|end| format!("{}.{end}", stem(name)).into());
        found.extend(twins.find_map(|twin| resolve(&twin).filter(|twin| !pool.has_entry(twin))));
    }
    if language.id == "javascript" && name == main {
        // It says whether `.js` files are modules.
        found.extend(resolve(&"package.json".into()));
    }
    found
}

/// The nearest source that defines a name which the program mentions and lacks.
fn provider(
    pool: &Pool,
    used: &BTreeSet<PathBuf>,
    main: &Path,
    language: &Language,
) -> Option<PathBuf> {
    let home = folder_of(main);
    let is_java = language.id == "java";
    // Java packages lie beside each other; the folders beside a C program hold other programs.
    let top = if is_java { package_root(&pool.text(main), home) } else { home };
    let mut others = pool.sources(top, language);
    others.retain(|name| !used.contains(name) && (language.id != "go" || folder_of(name) == home));
    if others.is_empty() {
        return None;
    }
    others.sort_by_cached_key(|name| (folder_of(name) != home, is_aside(name)));
    let have: Vec<_> = used.iter().map(|name| pool.symbols(name, language)).collect();
    let has = |symbol: &String| have.iter().any(|file| file.defined.contains(symbol));
    let lacks = |symbol: &String| have.iter().any(|f| f.mentioned.contains(symbol)) && !has(symbol);
    others.into_iter().find(|name| {
        let defined = &pool.symbols(name, language).defined;
        // A Java class with a `main` of its own can still be used, but only by its own name.
        let usable = || !pool.has_entry(name) || (is_java && lacks(&stem(name)));
        defined.iter().any(lacks) && usable()
    })
}

fn package_root<'a>(source: &str, home: &'a Path) -> &'a Path {
    let package = source.lines().find_map(|line| line.trim().strip_prefix("package "));
    let package = package.unwrap_or_default().split(';').next().unwrap_or_default().trim();
    let folders: PathBuf = package.split('.').collect();
    let root = home.ancestors().nth(folders.iter().count());
    root.filter(|_| home.ends_with(&folders)).unwrap_or(home)
}
