//! From one source to the program: the neighbours that it really uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::linker::{Linker, go_package, package_root};
use super::names::stem;
use super::pool::{Pool, folder_of};
use super::{Kind, scan};
use crate::language::Language;

/// Where a Makefile's `-I` usually points, from the main source.
const HEADER_FOLDERS: [&str; 4] = ["include", "inc", "../include", "../inc"];

/// The names of a program's files in the pool.
pub struct Used {
    pub names: BTreeSet<PathBuf>,
    /// Two sources of which it needs one, with nothing to say which.
    pub rivals: Option<[PathBuf; 2]>,
}

/// `main` and all that it uses, directly or not.
pub fn closure(pool: &Pool, main: &Path, language: &Language) -> Used {
    let (mut names, mut next) = (BTreeSet::new(), vec![main.to_owned()]);
    let mut linker = Linker::new(pool, main, language);
    while !next.is_empty() {
        while let Some(name) = next.pop() {
            if names.insert(name.clone()) {
                linker.add(&name);
                next.extend(referenced(pool, &name, main, language));
            }
        }
        next.extend(linker.provider());
    }
    Used { names, rivals: linker.rivals }
}

/// The program that starts in `main`.
pub fn sources(pool: &Pool, main: &Path, language: &Language) -> (Kind, Used) {
    let used = closure(pool, main, language);
    let holds_all = |folder: &&Path| used.names.iter().all(|name| name.starts_with(folder));
    let root = folder_of(main).ancestors().find(holds_all).unwrap_or(Path::new(""));
    let kind = Kind::Sources {
        language: language.id.clone(),
        main: main.strip_prefix(root).unwrap_or(main).to_owned(),
        files: pool.files(root, &used.names),
    };
    (kind, used)
}

/// The files that `name` includes or imports, and the sources that go with its headers.
fn referenced(pool: &Pool, name: &Path, main: &Path, language: &Language) -> Vec<PathBuf> {
    let (here, home, text) = (folder_of(name), folder_of(main), pool.text(name));
    let mut folders = vec![here.to_owned(), home.to_owned()];
    match language.id.as_str() {
        "go" => return go_packages(pool, &text, home, language),
        "java" => folders = vec![package_root(&text, here).to_owned()],
        "python" => {
            let extends = text.lines().filter(|line| line.contains("sys.path"));
            folders.extend(
                extends
                    .flat_map(scan::quoted)
                    .take(16)
                    .map(|it| here.join(it.trim_matches(['/', '.']))),
            );
        }
        _ => {}
    }
    let resolve = |choice: &Path| {
        let mut usual = HEADER_FOLDERS.iter().filter(|_| language.is_header(choice));
        let found = folders.iter().find_map(|folder| pool.resolve(folder, choice));
        found.or_else(|| usual.find_map(|at| pool.resolve(home, &Path::new(at).join(choice))))
    };
    let references = scan::references(&language.id, name, &text);
    let first = |choices: &Vec<PathBuf>| choices.iter().find_map(|choice| resolve(choice));
    let mut found: Vec<_> = references.iter().filter_map(first).collect();
    if language.is_source(name) {
        let named = scan::beside_itself(&text, |name| pool.languages.of(name).is_some());
        found.extend(named.into_iter().filter_map(resolve));
    }
    if language.is_header(name) {
        let mut twins = language.extensions.iter().map(|end| format!("{}.{end}", stem(name)));
        found.extend(twins.find_map(|it| resolve(it.as_ref()).filter(|it| !pool.has_entry(it))));
    }
    if language.id == "javascript" && name == main {
        // It says whether `.js` files are modules.
        found.extend(resolve("package.json".as_ref()));
    }
    found
}

/// The whole of each package that `text` imports from its own module, and that module's `go.mod`.
fn go_packages(pool: &Pool, text: &str, home: &Path, language: &Language) -> Vec<PathBuf> {
    let find = |folder| pool.resolve(folder, Path::new("go.mod"));
    let Some(manifest) = home.ancestors().find_map(find) else { return Vec::new() };
    let settings = pool.text(&manifest);
    let module = settings.lines().find_map(|line| line.trim().strip_prefix("module "));
    let start = format!("{}/", module.unwrap_or_default().trim().trim_matches('"'));
    let mut found = Vec::new();
    for package in text.lines().flat_map(scan::quoted).filter_map(|it| it.strip_prefix(&start)) {
        found.extend(go_package(pool, &folder_of(&manifest).join(package), language));
    }
    // Otherwise it would only ask for a version of Go.
    let manifest = Some(manifest).filter(|_| !found.is_empty());
    found.into_iter().chain(manifest).collect()
}
