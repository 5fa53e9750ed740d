//! Writes the `go.mod` or the `Cargo.toml` without which a program cannot import its own library.

use std::path::{Path, PathBuf};

use super::edit::{EMPTY_FILE, Edit};
use super::flattened::with_crate_folders;
use super::imports::Imports;
use super::names::{folder_of, stem, without_copy_mark};
use super::program::SourceFile;
use crate::disk;
use crate::language::scan::tokens;
use crate::language::{CARGO_LANGUAGE, cargo, declares_package, imported_packages};

/// How many sources are read for the package that they declare.
const MAX_READ: usize = 200;
/// A path that begins with one of these names no crate of a student's.
const BUILT_IN: [&str; 6] = ["alloc", "core", "crate", "self", "std", "super"];

/// The manifest that a program lacks.
pub struct LostManifest {
    pub name: &'static str,
    folder: PathBuf,
    text: String,
}

impl LostManifest {
    /// Finds that of a program which is no binary of a Cargo package.
    pub fn of(imports: Imports<'_>) -> Option<Self> {
        match imports.language.quirks().module_file {
            _ if !imports.tree.has_entry(imports.main) => None,
            Some(name) => Self::of_module(imports, name),
            None => (imports.language.id == CARGO_LANGUAGE).then(|| Self::of_crate(imports))?,
        }
    }

    /// Adds it to `files`, and returns the edit that gives it its text.
    pub fn add_to(self, files: &mut Vec<SourceFile>) -> Edit {
        let name = self.folder.join(self.name);
        files.retain(|file| file.name != name);
        if self.name == cargo::MANIFEST {
            *files = with_crate_folders(files, false);
        }
        files.push(SourceFile { name, path: EMPTY_FILE.into() });
        Edit::Fill { name: self.name, text: self.text }
    }

    /// An import of `hw/calc` beside a folder or a package `calc` shows that the module was called `hw`.
    fn of_module(
        Imports { tree, main, language }: Imports<'_>,
        name: &'static str,
    ) -> Option<Self> {
        let home = folder_of(main);
        if home.ancestors().any(|folder| tree.resolve(folder, name.as_ref()).is_some()) {
            return None;
        }
        let mut sources = tree.all(|it| language.is_source(it));
        sources.truncate(MAX_READ);
        let own = [main.to_owned()].into_iter().chain(tree.package(home, language));
        let texts = Vec::from_iter(own.take(MAX_READ).map(|it| tree.text(&it)));
        let imports = texts.iter().flat_map(|it| imported_packages(it)).map(Path::new);
        let imports = Vec::from_iter(imports.take(MAX_READ));
        sources.retain(|it| !declares_package(&tree.text(it), "main"));
        imports.iter().find_map(|&import| {
            let (last, has_folders) = (disk::name_of(import), import.iter().count() > 1);
            let declares = |it: &&PathBuf| declares_package(&tree.text(it), &last);
            let is_in_folder = |it: &&PathBuf| has_folders && folder_of(it).ends_with(&last);
            let source =
                sources.iter().find(declares).or_else(|| sources.iter().find(is_in_folder));
            let package = folder_of(source?);
            let is_apart = package != home;
            let (folder, module) = match has_folders && package.ends_with(&last) && is_apart {
                true => {
                    let pairs = import.iter().rev().zip(package.iter().rev());
                    let depth = pairs.take_while(|(a, b)| a == b).count();
                    let depth = depth.min(import.iter().count() - 1);
                    (package.ancestors().nth(depth)?, import.ancestors().nth(depth)?)
                }
                // A library above the program is the root of its module.
                false if is_apart && home.starts_with(package) => (package, import),
                false if !has_folders => return None,
                // The folders are lost too, and will be made from the rest of each import.
                false => (home, shortest_module(import, &imports)?),
            };
            // The version is lowered to the one that is installed.
            let text = format!("module {}\n\ngo 1.99\n", module.display());
            home.starts_with(folder).then(|| Self { name, folder: folder.into(), text })
        })
    }

    /// A path such as `hw::solve`, where `lib.rs` has `solve`, shows that the package was called `hw`.
    fn of_crate(imports: Imports<'_>) -> Option<Self> {
        let Imports { tree, main, .. } = imports;
        let binaries = main.ancestors().skip(1).take(2).find(|it| it.ends_with("bin"));
        let top = folder_of(binaries.unwrap_or(main));
        let is_library = |name: &Path| {
            folder_of(name) == top
                && cargo::is_source(name)
                && without_copy_mark(&stem(name)) == "lib"
        };
        let library = tree.all(is_library).into_iter().max_by_key(|it| it.as_os_str().len())?;
        let own = imports.likely().into_iter().filter(|it| cargo::is_source(it) && *it != library);
        let own = String::from_iter(own.take(MAX_READ).map(|it| format!("{}\n", tree.text(&it))));
        let offered = tree.text(&library);
        let (own, offered) = (tokens(&own), tokens(&offered));
        let is_declared =
            |word: &str| own.windows(2).any(|it| it[1] == word && [":", "mod"].contains(&it[0]));
        let is_offered = |item: &str| {
            ["*", "{"].contains(&item)
                || offered.split(|it| [";", "(", "="].contains(it)).any(|statement| {
                    statement.iter().skip_while(|it| **it != "pub").any(|it| *it == item)
                })
        };
        let package = own.windows(4).find_map(|words| {
            let [root, ":", ":", item] = *words else { return None };
            let may_be_crate =
                root.starts_with(|c: char| c.is_ascii_lowercase()) && !BUILT_IN.contains(&root);
            (may_be_crate && is_offered(item) && !is_declared(root)).then_some(root)
        })?;
        let below = |it: &Path| it.strip_prefix(top).unwrap_or(it).to_string_lossy().into_owned();
        let [library, main_path] = [&*library, main].map(|it| toml::Value::from(below(it)));
        let text = format!(
            "[package]\nname = \"{package}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\
             [lib]\npath = {library}\n[[bin]]\nname = \"program\"\npath = {main_path}\n"
        );
        Some(Self { name: cargo::MANIFEST, folder: top.into(), text })
    }
}

/// The start of `import` that will do as its module's name. Go lets a program import from a folder
/// `internal` only if it lies beside that or below, so the name reaches to any among `imports`.
fn shortest_module<'a>(import: &'a Path, imports: &[&'a Path]) -> Option<&'a Path> {
    let first = Path::new(import.iter().next()?);
    let mut folders =
        imports.iter().copied().filter(|it| it.starts_with(first)).flat_map(Path::ancestors);
    Some(folders.find(|it| it.ends_with("internal") && *it != first).map_or(first, folder_of))
}
