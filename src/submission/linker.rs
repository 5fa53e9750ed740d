//! Finds the sources that a program needs but never names, by what they define.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::names::{is_aside, stem};
use super::pool::{Pool, folder_of};
use super::symbols::Symbols;
use crate::language::Language;

const BUILD_FILES: [&str; 3] = ["Makefile", "makefile", "CMakeLists.txt"];

/// The lower, the likelier a source belongs to the program.
type Distance = [bool; 4];

struct Spare {
    name: PathBuf,
    distance: Distance,
    symbols: Rc<Symbols>,
}

pub struct Linker<'a> {
    pool: &'a Pool<'a>,
    language: &'a Language,
    /// The sources that are not yet used, the nearest first.
    spare: Vec<Spare>,
    defined: HashSet<String>,
    lacking: HashSet<String>,
    /// Two sources that could each be the one that the program needs.
    pub rivals: Option<[PathBuf; 2]>,
}

impl<'a> Linker<'a> {
    pub fn new(pool: &'a Pool<'a>, main: &Path, language: &'a Language) -> Self {
        let home = folder_of(main);
        let project = if home.ends_with("src") { folder_of(home) } else { home };
        let names = candidates(pool, main, project, language);
        let recipes = BUILD_FILES.iter().filter(|_| !names.is_empty());
        let recipes = recipes.filter_map(|name| pool.resolve(project, Path::new(name)));
        let recipe: String = recipes.map(|name| pool.text(&name).to_string()).collect();
        let built: HashSet<_> =
            recipe.split(|c: char| c.is_whitespace() || "./()".contains(c)).collect();
        let spare = |name: PathBuf| {
            let is_built = built.contains(stem(&name).as_str());
            let is_kin = stem(&name).contains(&stem(main));
            let distance = [folder_of(&name) != home, is_aside(&name), !is_kin, !is_built];
            Spare { symbols: pool.symbols(&name, language), name, distance }
        };
        let mut spare: Vec<_> = names.into_iter().map(spare).collect();
        spare.sort_by_key(|spare| spare.distance);
        let (defined, lacking) = Default::default();
        Self { pool, language, spare, defined, lacking, rivals: None }
    }

    pub fn add(&mut self, name: &Path) {
        self.spare.retain(|spare| spare.name.as_os_str() != name.as_os_str());
        if !self.spare.is_empty() {
            let symbols = self.pool.symbols(name, self.language);
            self.defined.extend(symbols.defined.iter().cloned());
            self.lacking.extend(symbols.mentioned.difference(&self.defined).cloned());
            symbols.defined.iter().for_each(|symbol| _ = self.lacking.remove(symbol));
        }
    }

    /// The nearest source that defines a name which the program mentions and lacks, or else one
    /// that adds to a name which it defines.
    pub fn provider(&mut self) -> Option<PathBuf> {
        if self.language.id == "go" {
            // Go has no overloads, so a source that repeats a name is another program's.
            self.spare.retain(|spare| spare.symbols.defined.is_disjoint(&self.defined));
        }
        let provides = |Spare { name, symbols, .. }: &Spare| {
            // A Java class with a `main` of its own can still be used, but only by its own name.
            !symbols.defined.is_disjoint(&self.lacking)
                && (!self.pool.has_entry(name) || self.lacking.contains(&stem(name)))
        };
        let extends = |Spare { symbols, .. }: &Spare| !symbols.extends.is_disjoint(&self.defined);
        let Some(at) = self.spare.iter().position(provides) else {
            return Some(self.spare.remove(self.spare.iter().position(extends)?).name);
        };
        let chosen = self.spare.remove(at);
        // Overloads and methods share names with sources that are no rivals. In C none does.
        let given = || chosen.symbols.defined.intersection(&self.lacking);
        let is_rival = |other: &&Spare| {
            other.distance == chosen.distance
                && given().all(|symbol| other.symbols.defined.contains(symbol))
                && self.pool.text(&other.name) != self.pool.text(&chosen.name)
        };
        if let Some(rival) = self.spare.iter().filter(|_| self.language.id == "c").find(is_rival) {
            self.rivals = Some([chosen.name.clone(), rival.name.clone()]);
        }
        Some(chosen.name)
    }
}

/// The other sources that could be a part of the program that starts in `main`.
fn candidates(pool: &Pool, main: &Path, project: &Path, language: &Language) -> Vec<PathBuf> {
    let home = folder_of(main);
    let mut names = match language.id.as_str() {
        "c" | "cpp" => {
            let folders = BTreeSet::from([home, project]).into_iter();
            let names: BTreeSet<_> = folders.flat_map(|it| pool.sources(it, language)).collect();
            // Not `tests/mocks.c`, which may define even `scanf`.
            let is_near =
                |name: &PathBuf| folder_of(name) == home || is_aside(main) || !is_aside(name);
            names.into_iter().filter(is_near).collect()
        }
        "go" => go_package(pool, home, language),
        // Java's packages lie beside each other, where a C program has other programs.
        "java" => pool.sources(package_root(&pool.text(main), home), language),
        _ => Vec::new(),
    };
    // Outside Java, a source with an entry point is another program.
    names.retain(|name| name != main && (language.id == "java" || !pool.has_entry(name)));
    names
}

/// The sources of the Go package in `folder`, without its tests.
pub fn go_package(pool: &Pool, folder: &Path, go: &Language) -> Vec<PathBuf> {
    let mut names = pool.sources(folder, go);
    names.retain(|name| folder_of(name) == folder && !stem(name).ends_with("_test"));
    names
}

/// The folder in which the packages of a Java source in `home` begin.
pub fn package_root<'a>(source: &str, home: &'a Path) -> &'a Path {
    let package = source.lines().find_map(|line| line.trim().strip_prefix("package "));
    let package = package.unwrap_or_default().split(';').next().unwrap_or_default().trim();
    let folders: PathBuf = package.split('.').collect();
    let root = home.ancestors().nth(folders.iter().count());
    root.filter(|_| home.ends_with(&folders)).unwrap_or(home)
}
