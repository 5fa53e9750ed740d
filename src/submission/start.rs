//! Lists the readings of the program that starts in one source.

use std::path::{Path, PathBuf};

use super::candidate::{CMAKE_LISTS, Candidate, MAKEFILES, Reading, Way};
use super::cargo::{self, Binary};
use super::edit::Edit;
use super::imports::Imports;
use super::lost_manifest::LostManifest;
use super::names::{common_folder, folder_of, stem};
use super::parts::Parts;
use super::program::{Program, ProgramKind, SourceFile, Workdir};
use super::restored::Restored;
use super::signed::Signature;
use super::source_tree::{Names, SourceTree};
use super::surroundings::{Placement, Surroundings};
use super::{absolute_paths, windows_text};
use crate::{disk, layout, text};

/// How many files of a program are also tried as programs of their own.
const MAX_PARTS_ALONE: usize = 8;

/// Gives the readings of a program, from its start and the way in which a message names that.
type Reader<'a> = dyn Fn(Start<'_>, &str) -> Vec<Reading> + 'a;

/// Where a program starts.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub imports: Imports<'a>,
    /// The binary that it is, among all those of the submission's Cargo projects.
    pub binary: Option<(&'a Binary, &'a [Binary])>,
}

impl Start<'_> {
    /// The files that the program is likely to consist of.
    pub fn names(self) -> Names {
        match self.binary {
            Some((binary, all)) => cargo::files(self.imports.tree, binary, all),
            None => self.imports.likely(),
        }
    }

    /// The candidate, with the readings that leave its sources as they are. `taken` has the files
    /// of the programs that names chose.
    pub fn candidate(self, taken: &Names) -> Candidate {
        self.read_by(&|start, shown| start.readings(shown, taken))
    }

    /// The candidate with what `read` gives for its files as they are, and as they may have been.
    fn read_by(self, read: &Reader<'_>) -> Candidate {
        let Imports { tree, main, language } = self.imports;
        let with_restored = |start: Start<'_>, shown: &str| {
            [read(start, shown), start.restored(shown, read)].concat()
        };
        let mut readings = with_restored(self, &format!("`{}`", main.display()));
        readings.extend(self.unsigned(&with_restored));
        readings.extend(self.edited(&with_restored));
        let converted =
            readings.iter().filter_map(|it| windows_text::converted(it, tree.languages));
        readings.extend(Vec::from_iter(converted));
        let has_entry = tree.has_entry(main);
        let is_library = !has_entry
            && language.entry.is_some()
            && !language.is_script()
            && !tree.text(main).contains("main");
        Candidate { name: main.to_owned(), path: tree.path(main), has_entry, is_library, readings }
    }

    /// `shown` is how a message names the main source.
    fn readings(self, shown: &str, taken: &Names) -> Vec<Reading> {
        let sets = self.sets(taken);
        let program = self.program(&sets, |set| self.kind(set, None));
        let mut readings = vec![Reading { program, way: Way::Plain, description: shown.into() }];
        let around = Surroundings::of(self.imports, &sets);
        for Placement { workdir, source, package } in around.placements() {
            let kind = |set: &Names| self.kind(&around.with(set), Some(&source)).under(&package);
            let description = match &workdir {
                Some(Workdir { as_module: true, .. }) => format!("{shown}, run as a module"),
                _ => format!("{shown}, with the files that were handed in beside it"),
            };
            let program = Program { workdir, ..self.program(&sets, kind) };
            readings.push(Reading { program, way: Way::Whole, description });
        }
        readings.extend(self.by_makefile(&around));
        readings.extend(self.for_driver(&sets, taken));
        readings.extend(self.with_helpers_renamed(&sets[0]));
        readings.extend(self.as_cargo_library());
        readings
    }

    /// What `read` gives once the files that the program misses lie where it looks for them.
    fn restored(self, shown: &str, read: &Reader<'_>) -> Vec<Reading> {
        if self.binary.is_some() {
            return Vec::new();
        }
        let read = |restored: &Restored| {
            let tree = self.imports.tree.with_files(&restored.files);
            let imports = Imports { tree: &tree, main: &restored.main, ..self.imports };
            let shown = format!("{shown} (with {})", restored.describe());
            read(Start { imports, binary: None }, &shown).into_iter()
        };
        let Some(named) = Restored::find(self.imports) else { return Vec::new() };
        let changed = named.has_changes().then(|| read(&named)).into_iter().flatten();
        let mut readings = Vec::from_iter(changed.map(|it| it.rearranged(named.is_doubtful)));
        for guessed in named.with_lost_folders(self.imports) {
            let home = Some(Workdir { folder: folder_of(&guessed.main).into(), as_module: false });
            let at_home =
                read(&guessed).find(|it| it.way == Way::Whole && it.program.workdir == home);
            readings.extend(at_home.map(|it| Reading { way: Way::LostFolders, ..it }));
        }
        readings
    }

    /// What `read` gives for the files as they were before the owner's name was put on every file.
    fn unsigned(self, read: &Reader<'_>) -> Vec<Reading> {
        let Imports { tree, main, language } = self.imports;
        if self.binary.is_some() {
            return Vec::new();
        }
        let mut all = Vec::new();
        for signature in Signature::find(self.imports) {
            let (files, path) = (signature.remove_from_all(tree), tree.path(main));
            let Some(plain) = files.iter().find(|file| file.path == path) else { continue };
            let tree = SourceTree::of(&files, tree.languages);
            let imports = Imports { tree: &tree, main: &plain.name, language };
            let shown =
                format!("`{}` (without the `{}` in names)", main.display(), signature.text());
            let is_doubtful = signature.may_mark_versions(self.imports);
            let readings = read(Start { imports, binary: None }, &shown).into_iter();
            all.extend(readings.map(|reading| reading.rearranged(is_doubtful)));
        }
        all
    }

    /// What `read` gives once the program has its lost manifest, and no path of its author's machine.
    fn edited(self, read: &Reader<'_>) -> Vec<Reading> {
        let Imports { tree, main, language } = self.imports;
        if !tree.is_listed() {
            return Vec::new();
        }
        let mut sources = self.names();
        sources.retain(|name| language.is_code(name));
        let (mut edits, mut changes): (Vec<_>, Vec<_>) =
            absolute_paths::edits(tree, &sources, folder_of(main)).into_iter().unzip();
        let manifest = self.binary.is_none().then(|| LostManifest::of(self.imports)).flatten();
        if edits.is_empty() && manifest.is_none() {
            return Vec::new();
        }
        let mut files = tree.listed().to_vec();
        if let Some(manifest) = manifest {
            changes.push(format!("a new `{}`", manifest.name));
            edits.push(manifest.add_to(&mut files));
        }
        let mut tree = tree.with_files(&files);
        tree.edits = &edits;
        let binaries = cargo::binaries(&tree);
        let binary = binaries.iter().find(|it| it.main == main).map(|it| (it, &binaries[..]));
        let start = Start { imports: Imports { tree: &tree, main, language }, binary };
        let readings = read(start, &format!("`{}` (with {})", main.display(), text::list(changes)));
        // A Makefile is given the files as they are, which has been tried.
        let readings = readings.into_iter().filter(|it| it.way != Way::Makefile);
        readings.map(|reading| reading.rearranged(false)).collect()
    }

    /// The program as a candidate for the problems that it is not named for.
    pub fn for_other_problems(self, taken: &Names) -> Candidate {
        let program = self.program(&self.sets(taken), |set| self.kind(set, None));
        Candidate::single(self.imports.tree, self.imports.main, program, Way::OtherProblems)
    }

    /// The candidate that names chose for the problem `id`, with every reading.
    pub fn choice(self, id: &str, taken: &Names) -> Candidate {
        let mut choice = self.read_by(&|start, shown| {
            let mut readings = start.readings(shown, taken);
            if start.binary.is_none() {
                readings.extend(start.with_other_parts(shown, taken));
            }
            readings
        });
        for reading in &mut choice.readings {
            if let ProgramKind::Make { targets, .. } = &mut reading.program.kind {
                targets.insert(0, id.to_owned());
            }
        }
        choice.readings.extend(self.parts_alone());
        choice
    }

    /// The program with other versions of its parts, and with other choices of spare sources.
    fn with_other_parts(self, shown: &str, taken: &Names) -> Vec<Reading> {
        let (Imports { tree, language, .. }, mut readings) = (self.imports, Vec::new());
        let (parts, likely) = (Parts::find(self.imports, taken), self.names());
        for (way, sets) in
            [(Way::OtherVersion, parts.swaps()), (Way::OtherSources, parts.other_sets())]
        {
            readings.extend(sets.iter().map(|set| {
                let added = set.difference(&likely).filter(|name| language.may_link(name));
                let added = text::list(added.map(|name| format!("`{}`", name.display())));
                let description = format!("{shown} with {added}");
                Reading {
                    program: self.program(std::slice::from_ref(set), |it| self.kind(it, None)),
                    way,
                    description,
                }
            }));
        }
        let sets = parts.sets();
        for (part, other) in parts.versions() {
            let kind =
                |set: &Names| self.kind(set, None).replacing(&tree.path(part), &tree.path(&other));
            readings.push(Reading {
                program: self.program(&sets, kind),
                way: Way::OtherVersion,
                description: format!("{shown} with `{}`", other.display()),
            });
        }
        readings
    }

    /// Each file of the program that a driver, or an interpreter, could take for the whole.
    fn parts_alone(self) -> impl Iterator<Item = Reading> {
        let Imports { tree, main, language } = self.imports;
        let is_part = move |name: &PathBuf| match name == main {
            true => self.binary.is_some(),
            false => language.is_source(name) && !tree.has_entry(name),
        };
        self.names().into_iter().filter(is_part).take(MAX_PARTS_ALONE).map(move |main| {
            let part = Start { imports: Imports { main: &main, ..self.imports }, binary: None };
            let program = part.program(&[part.names()], |set| part.kind(set, None));
            Reading { program, way: Way::Part, description: format!("`{}`", main.display()) }
        })
    }

    /// The program with all that a driver may need of it: the modules beside it, and its own
    /// `main.c` under a name that the driver's does not replace.
    fn for_driver(self, sets: &[Names], taken: &Names) -> Option<Reading> {
        let Imports { main, language, .. } = self.imports;
        if self.binary.is_some() {
            return None;
        }
        let mut modules = Parts::find(self.imports, taken).unused_modules();
        // A driver would take that file for the answer, which makes it another program.
        modules.retain(|name| stem(name) != layout::DRIVEN_STEM);
        let may_clash =
            layout::DRIVER_STEMS.contains(&&*stem(main)) && sets.iter().any(|it| it.len() > 1);
        if modules.is_empty() && !may_clash {
            return None;
        }
        let kind = |set: &Names| {
            let kind = self.kind(&self.imports.with(set, modules.clone()), None);
            let name =
                Path::new(layout::DRIVEN_STEM).with_extension(main.extension().unwrap_or_default());
            if may_clash && !language.starts_a_class() { kind.with_main_named(&name) } else { kind }
        };
        let description = format!("`{}`, with the sources beside it", main.display());
        Some(Reading { program: self.program(sets, kind), way: Way::ForDriver, description })
    }

    /// A script whose helper has the name of a driver, or that by which a driver knows the answer,
    /// with another name for that helper.
    fn with_helpers_renamed(self, set: &Names) -> Option<Reading> {
        let Imports { main, language, .. } = self.imports;
        let is_reserved = |name: &Path| {
            let stem = stem(name);
            language.is_source(name)
                && (stem == layout::DRIVEN_STEM || layout::DRIVER_STEMS.contains(&&*stem))
        };
        let mut program = self.program(std::slice::from_ref(set), |it| self.kind(it, None));
        let ProgramKind::Sources { main: own, files, .. } = &mut program.kind else { return None };
        let mut changes = Vec::new();
        for SourceFile { name, .. } in files.iter_mut() {
            // Beside a driver's own name, the helper is the answer, and the rest only tests it.
            let is_answer = is_reserved(own) && stem(name) == layout::DRIVEN_STEM;
            if language.is_script() && name != own && is_reserved(name) && !is_answer {
                let file = name.with_file_name(format!("own_{}", disk::name_of(name)));
                changes.push(format!("`{}` as `{}`", name.display(), file.display()));
                program.edits.push(Edit::Class { from: stem(name), file: file.clone() });
                *name = file;
            }
        }
        let description = format!("`{}` (with {})", main.display(), text::list(&changes));
        (!changes.is_empty()).then_some(Reading { program, way: Way::ForDriver, description })
    }

    /// A package without a binary has its edition and its dependencies only if Cargo builds it.
    fn as_cargo_library(self) -> Option<Reading> {
        let Imports { tree, main, .. } = self.imports;
        let kind = ProgramKind::Cargo { files: cargo::library_files(tree, main)?, bin: None };
        let program = Program::new(text::path(&tree.path(main)), kind);
        let description = format!("`{}`, built by Cargo", main.display());
        Some(Reading { program, way: Way::ForDriver, description })
    }

    fn sets(self, taken: &Names) -> Vec<Names> {
        match self.binary {
            Some(_) => vec![self.names()],
            None => Parts::find(self.imports, taken).sets(),
        }
    }

    fn program(self, sets: &[Names], kind: impl Fn(&Names) -> ProgramKind) -> Program {
        let label = text::path(&self.imports.tree.path(self.imports.main));
        let fallbacks = sets[1..].iter().map(&kind).collect();
        let edits = self.imports.tree.edits.into();
        Program { fallbacks, edits, ..Program::new(label, kind(&sets[0])) }
    }

    /// The files `names`, named from `root`, or else from the deepest folder that holds them all.
    fn kind(self, names: &Names, root: Option<&Path>) -> ProgramKind {
        let Imports { tree, main, language } = self.imports;
        if let Some((binary, _)) = self.binary {
            let files = tree.files(cargo::root(tree, binary), names);
            return ProgramKind::Cargo { files, bin: Some(binary.name.clone()) };
        }
        let root = root.unwrap_or_else(|| common_folder(main, names));
        let main = main.strip_prefix(root).unwrap_or(main).to_owned();
        ProgramKind::Sources { language: language.id.clone(), main, files: tree.files(root, names) }
    }

    /// The nearest Makefile above the source builds it, if its language makes executables. So does
    /// the nearest `CMakeLists.txt` that declares a project.
    fn by_makefile(self, around: &Surroundings<'_>) -> Vec<Reading> {
        let Imports { tree, main, language } = self.imports;
        if !language.makes_executable() || self.binary.is_some() || !tree.is_listed() {
            return Vec::new();
        }
        let in_folder =
            |folder| MAKEFILES.iter().find_map(|name| tree.resolve(folder, name.as_ref()));
        let makefile = folder_of(main).ancestors().find_map(in_folder);
        let lists =
            folder_of(main).ancestors().filter_map(|it| tree.resolve(it, CMAKE_LISTS.as_ref()));
        let is_top = |it: &PathBuf| tree.text(it).to_lowercase().contains("project");
        let lists = lists.min_by_key(|it| !is_top(it)).filter(|_| language.is_c_family());
        makefile.into_iter().chain(lists).map(|file| self.built_by(file, around)).collect()
    }

    fn built_by(self, makefile: PathBuf, around: &Surroundings<'_>) -> Reading {
        let Imports { tree, main, language } = self.imports;
        let kind = ProgramKind::Make {
            language: language.id.clone(),
            main: main.to_owned(),
            files: tree.files(&around.root, &around.everything()),
            makefile: makefile.clone(),
            targets: vec![stem(main)],
        };
        let workdir = Workdir { folder: folder_of(&makefile).to_owned(), as_module: false };
        let program = Program {
            workdir: around.has_data().then_some(workdir),
            ..Program::new(text::path(&tree.path(main)), kind)
        };
        let description = format!("`{}`, built by `{}`", main.display(), makefile.display());
        Reading { program, way: Way::Makefile, description }
    }
}
