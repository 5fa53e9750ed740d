//! From one source to the program: the neighbours that it really uses.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Kind;
use super::names::{is_aside, stem};
use super::pool::{Pool, folder_of};
use super::scan::{self, Symbols};
use crate::language::Language;

/// Where a Makefile's `-I` usually points, from the main source.
const HEADER_FOLDERS: [&str; 4] = ["include", "inc", "../include", "../inc"];

/// `main` and all that it uses, directly or not.
pub fn closure(pool: &Pool, main: &Path, language: &Language) -> BTreeSet<PathBuf> {
    let (mut used, mut next) = (BTreeSet::new(), vec![main.to_owned()]);
    let mut linker = Linker::new(pool, main, language);
    while !next.is_empty() {
        while let Some(name) = next.pop() {
            if used.insert(name.clone()) {
                linker.add(&name);
                next.extend(referenced(pool, &name, main, language));
            }
        }
        next.extend(linker.provider());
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

/// Finds the sources that a program needs but never names, by what they define.
struct Linker<'a> {
    pool: &'a Pool<'a>,
    language: &'a Language,
    /// The sources that are not yet used, the nearest first.
    spare: Vec<(PathBuf, Rc<Symbols>)>,
    defined: HashSet<String>,
    lacking: HashSet<String>,
}

impl<'a> Linker<'a> {
    fn new(pool: &'a Pool<'a>, main: &Path, language: &'a Language) -> Self {
        let home = folder_of(main);
        let mut names = match language.id.as_str() {
            "c" | "cpp" | "go" => pool.sources(home, language),
            // Java's packages lie beside each other, where a C program has other programs.
            "java" => pool.sources(package_root(&pool.text(main), home), language),
            _ => Vec::new(),
        };
        names.retain(|name| name != main && (language.id != "go" || folder_of(name) == home));
        // Outside Java, a source with an entry point is another program.
        names.retain(|name| language.id == "java" || !pool.has_entry(name));
        names.sort_by_cached_key(|name| (folder_of(name) != home, is_aside(name)));
        let spare = names.into_iter().map(|name| (name.clone(), pool.symbols(&name, language)));
        Self {
            pool,
            language,
            spare: spare.collect(),
            defined: HashSet::new(),
            lacking: HashSet::new(),
        }
    }

    fn add(&mut self, name: &Path) {
        self.spare.retain(|(spare, _)| spare.as_os_str() != name.as_os_str());
        if !self.spare.is_empty() {
            let symbols = self.pool.symbols(name, self.language);
            self.defined.extend(symbols.defined.iter().cloned());
            self.lacking.extend(symbols.mentioned.difference(&self.defined).cloned());
            symbols.defined.iter().for_each(|symbol| _ = self.lacking.remove(symbol));
        }
    }

    /// The nearest source that defines a name which the program mentions and lacks.
    fn provider(&mut self) -> Option<PathBuf> {
        let provides = |(name, symbols): &(PathBuf, Rc<Symbols>)| {
            // A Java class with a `main` of its own can still be used, but only by its own name.
            !symbols.defined.is_disjoint(&self.lacking)
                && (!self.pool.has_entry(name) || self.lacking.contains(&stem(name)))
        };
        let at = self.spare.iter().position(provides)?;
        Some(self.spare.remove(at).0)
    }
}

fn package_root<'a>(source: &str, home: &'a Path) -> &'a Path {
    let package = source.lines().find_map(|line| line.trim().strip_prefix("package "));
    let package = package.unwrap_or_default().split(';').next().unwrap_or_default().trim();
    let folders: PathBuf = package.split('.').collect();
    let root = home.ancestors().nth(folders.iter().count());
    root.filter(|_| home.ends_with(&folders)).unwrap_or(home)
}
