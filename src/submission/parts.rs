//! The sets of sources to try, where the compiler must be told each source of a program.
//!
//! No function is looked for here. The first set that builds is the program.

use std::path::{Path, PathBuf};

use super::imports::Imports;
use super::names::{folder_of, is_auxiliary, stem};
use super::source_tree::Names;
use crate::layout;

/// How many sets are built for one program, in each of the two lists. A plain compile error costs
/// that many builds at most.
const MAX_SETS: usize = 8;

/// The files that a program is likely to consist of, and the spare sources that it may need too.
pub struct Parts<'a> {
    imports: Imports<'a>,
    likely: Names,
    /// The sources without an entry point in the program's project, the nearest first.
    near: Vec<PathBuf>,
    /// The tests and old copies among them, and those that lie elsewhere.
    far: Vec<PathBuf>,
    /// Those that another problem's program consists of.
    taken: Vec<PathBuf>,
}

impl<'a> Parts<'a> {
    pub fn find(imports: Imports<'a>, taken: &Names) -> Self {
        let Imports { tree, main, language } = imports;
        let (home, likely) = (folder_of(main), imports.likely());
        let project = home.ancestors().find(|it| it.ends_with("src")).map_or(home, folder_of);
        // An author's solutions lie side by side, and none is a part of another.
        let is_solution = layout::SOLUTION_FOLDERS.iter().any(|name| home.ends_with(name))
            && layout::has_spec(folder_of(folder_of(&tree.path(main))));
        let mut spare = match language.one_folder {
            _ if is_solution || !language.lists_sources() => Vec::new(),
            true => tree.package(home, language),
            false => tree.all(|name| language.may_link(name)),
        };
        let texts: Vec<_> = likely.iter().map(|name| tree.text(name)).collect();
        let find_classes = language.quirks().classes;
        let own: Vec<_> = texts.iter().filter_map(|text| Some(find_classes?(text))).collect();
        let is_wanted = |class: &&str| {
            own.iter().any(|it| it.used.contains(class))
                && !own.iter().any(|it| it.declared.contains(class))
        };
        // A class may keep a `main` for its own tests, which clashes with no other.
        let has_wanted_class = |name: &Path| {
            find_classes.is_some_and(|find| find(&tree.text(name)).declared.iter().any(is_wanted))
        };
        spare.retain(|name| {
            !likely.contains(name) && (!tree.has_entry(name) || has_wanted_class(name))
        });
        spare.sort_by_key(|name| (folder_of(name) != home, !stem(name).contains(&stem(main))));
        let (taken, spare): (_, Vec<_>) = spare.into_iter().partition(|name| taken.contains(name));
        let is_near = |name: &PathBuf| name.strip_prefix(project).is_ok_and(|it| !is_auxiliary(it));
        let (near, far) = spare.into_iter().partition(is_near);
        Self { imports, likely, near, far, taken }
    }

    /// The sets to build in turn until one builds. There is at least one.
    pub fn sets(&self) -> Vec<Names> {
        let home = folder_of(self.imports.main);
        let mut sets = vec![self.likely.clone(), self.with(&self.near)];
        // A package is meant whole, and may build without a part that changes what it does.
        if self.imports.language.one_folder {
            sets.reverse();
        }
        sets.push(self.with(self.near.iter().filter(|name| folder_of(name) == home)));
        let sets = distinct(sets.into_iter().chain(self.selections(&self.near)), MAX_SETS - 3);
        let last = [
            self.with(self.near.iter().chain(&self.far)),
            self.with(self.near.iter().chain(&self.taken)),
            self.imports.certain(),
        ];
        distinct(sets.into_iter().chain(last), MAX_SETS)
    }

    /// The other ways to choose among the spare sources, which may build a different program.
    pub fn other_sets(&self) -> Vec<Names> {
        let spare = [&self.near[..], &self.far].concat();
        distinct(self.selections(&spare), if spare.len() > 1 { 2 * MAX_SETS } else { 0 })
    }

    /// The sets in which a spare source replaces one of a like name, as `grid2.c` may `grid.c`.
    pub fn swaps(&self) -> Vec<Names> {
        let Imports { main, language, .. } = self.imports;
        let parts = self.likely.iter().filter(|part| *part != main && language.is_source(part));
        let swaps = parts.flat_map(|part| {
            let spare = self.near.iter().chain(&self.far).filter(|_| self.near.len() <= MAX_SETS);
            spare.filter(|other| are_alike(part, other)).map(move |other| {
                let mut set = self.with([other]);
                set.remove(part);
                set
            })
        });
        distinct(swaps, MAX_SETS)
    }

    /// Each header or module of the program, with a file that may be another version of it.
    pub fn versions(&self) -> Vec<(&Path, PathBuf)> {
        let Imports { tree, main, language } = self.imports;
        let is_code = |name: &Path| language.is_code(name);
        let parts =
            self.likely.iter().filter(|it| *it != main && is_code(it) && !language.may_link(it));
        let versions = parts.flat_map(|part| {
            let is_version = |other: &Path| {
                other.extension() == part.extension()
                    && are_alike(part, other)
                    && !is_auxiliary(other)
                    && self.likely.iter().all(|it| tree.path(it) != tree.path(other))
            };
            tree.all(is_version).into_iter().map(move |other| (&**part, other))
        });
        versions.take(MAX_SETS).collect()
    }

    /// The headers, and the modules in the program's folder, that it does not import.
    pub fn unused_modules(&self) -> Vec<PathBuf> {
        let Imports { tree, main, language } = self.imports;
        let is_module = |name: &Path| match folder_of(name) == folder_of(main) {
            true => {
                language.is_header(name) || (language.is_source(name) && !language.may_link(name))
            }
            false => language.is_header(name) && !is_auxiliary(name),
        };
        // Beside a file that was typed lie the user's own.
        tree.all(|name| tree.is_listed() && is_module(name) && !self.likely.contains(name))
    }

    /// Each of `spare` alone, and all but each. Among many, such a choice would be blind, and each
    /// build is slow.
    fn selections<'s>(&'s self, spare: &'s [PathBuf]) -> impl Iterator<Item = Names> + 's {
        let but = move |left_out| self.with(spare.iter().filter(|name| *name != left_out));
        let few = spare.iter().filter(|_| spare.len() <= MAX_SETS);
        few.flat_map(move |one| [self.with([one]), but(one)])
    }

    fn with<'s>(&self, spare: impl IntoIterator<Item = &'s PathBuf>) -> Names {
        self.imports.with(&self.likely, spare.into_iter().cloned())
    }
}

fn are_alike(one: &Path, other: &Path) -> bool {
    stem(other).to_lowercase().contains(&stem(one).to_lowercase())
}

/// The first `count` different ones of `sets`.
fn distinct(sets: impl Iterator<Item = Names>, count: usize) -> Vec<Names> {
    let mut kept = Vec::new();
    for set in sets {
        if kept.len() == count {
            break;
        } else if !kept.contains(&set) {
            kept.push(set);
        }
    }
    kept
}
