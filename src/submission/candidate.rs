//! A program that a submission may hold, and the ways to build and run it.

use std::path::{Path, PathBuf};

use super::cargo::{self, Binary};
use super::imports::Imports;
use super::names::{common_folder, folder_of, stem};
use super::parts::Parts;
use super::program::{Program, ProgramKind, SourceFile, Workdir};
use super::signed::Signature;
use super::source_tree::{Names, SourceTree};
use super::surroundings::{Placement, Surroundings};
use crate::language::Language;
use crate::{layout, text};

/// The names that GNU make looks for, in its order.
pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// How many files of a program are also tried as programs of their own.
const MAX_PARTS_ALONE: usize = 8;

/// A source or an executable that may be the program for a problem.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// Its name in the submission.
    pub name: PathBuf,
    pub path: PathBuf,
    /// Whether it shows an entry point. Without one, it may be only a part of the program.
    pub has_entry: bool,
    /// Whether it certainly has none, so that only a driver could start it.
    pub is_library: bool,
    /// The plain reading comes first.
    pub readings: Vec<Reading>,
}

/// One way to build and run a candidate.
#[derive(Debug, Clone)]
pub struct Reading {
    pub program: Program,
    pub way: Way,
    /// How a message names it, such as "`maze.c`, built by `Makefile`".
    pub description: String,
}

/// How a reading differs from the plain one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// It is built from the files that it names, and runs in an empty folder.
    Plain,
    /// It has the submission as it was on its author's machine: with any data files, and plain names.
    Whole,
    /// It has files that only the problem's driver may import, or that the driver would replace.
    ForDriver,
    /// It is built with another choice of the sources that it does not name.
    OtherSources,
    /// One of its sources is replaced by another version.
    OtherVersion,
    /// The student's Makefile builds it.
    Makefile,
    /// One of its files is taken for the program.
    Part,
    /// It is a script that was saved as a text file.
    Misnamed,
    /// It is named for another problem, as when last week's project was used again.
    OtherProblems,
    /// It needs files of an earlier upload, which a later one seemed to replace.
    EarlierUpload,
}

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
        let Imports { tree, main, language } = self.imports;
        let mut readings = self.readings(&format!("`{}`", main.display()), taken);
        readings.extend(self.unsigned(|start, shown| start.readings(shown, taken)));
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
        readings
    }

    /// What `read` gives for the files as they were before the owner's name was put on every file.
    fn unsigned(self, read: impl Fn(Start<'_>, &str) -> Vec<Reading>) -> Vec<Reading> {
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
            for mut reading in read(Start { imports, binary: None }, &shown) {
                reading.way = match reading.way {
                    _ if is_doubtful => Way::OtherVersion,
                    Way::Plain => Way::Whole,
                    way => way,
                };
                all.push(reading);
            }
        }
        all
    }

    /// The program as a candidate for the problems that it is not named for.
    pub fn for_other_problems(self, taken: &Names) -> Candidate {
        let program = self.program(&self.sets(taken), |set| self.kind(set, None));
        Candidate::single(self.imports.tree, self.imports.main, program, Way::OtherProblems)
    }

    /// The candidate that names chose for the problem `id`, with every reading.
    pub fn choice(self, id: &str, taken: &Names) -> Candidate {
        let mut choice = self.candidate(taken);
        for reading in &mut choice.readings {
            if let ProgramKind::Make { targets, .. } = &mut reading.program.kind {
                targets.insert(0, id.to_owned());
            }
        }
        if self.binary.is_none() {
            let shown = format!("`{}`", self.imports.main.display());
            choice.readings.extend(self.with_other_parts(&shown, taken));
            choice.readings.extend(self.unsigned(|start, it| start.with_other_parts(it, taken)));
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

    fn sets(self, taken: &Names) -> Vec<Names> {
        match self.binary {
            Some(_) => vec![self.names()],
            None => Parts::find(self.imports, taken).sets(),
        }
    }

    fn program(self, sets: &[Names], kind: impl Fn(&Names) -> ProgramKind) -> Program {
        let label = text::path(&self.imports.tree.path(self.imports.main));
        let fallbacks = sets[1..].iter().map(&kind).collect();
        Program { fallbacks, ..Program::new(label, kind(&sets[0])) }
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

    /// The nearest Makefile above the source builds it, if its language makes executables.
    fn by_makefile(self, around: &Surroundings<'_>) -> Option<Reading> {
        let Imports { tree, main, language } = self.imports;
        if !language.makes_executable() || self.binary.is_some() || !tree.is_listed() {
            return None;
        }
        let in_folder =
            |folder| MAKEFILES.iter().find_map(|name| tree.resolve(folder, name.as_ref()));
        let makefile = folder_of(main).ancestors().find_map(in_folder)?;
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
        Some(Reading { program, way: Way::Makefile, description })
    }
}

impl Candidate {
    /// A candidate that can be read in only one way.
    pub(super) fn single(tree: &SourceTree, name: &Path, program: Program, way: Way) -> Self {
        let (path, description) = (tree.path(name), format!("`{}`", name.display()));
        let reading = Reading { program, way, description };
        Self {
            name: name.to_owned(),
            path,
            has_entry: true,
            is_library: false,
            readings: vec![reading],
        }
    }

    /// The text file `name`, as a script in `language`.
    pub(super) fn misnamed(tree: &SourceTree, name: &Path, language: &Language) -> Option<Self> {
        let main = Path::new(name.file_name()?).with_extension(language.extensions.first()?);
        let files = vec![SourceFile { name: main.clone(), path: tree.path(name) }];
        let kind = ProgramKind::Sources { language: language.id.clone(), main, files };
        let mut candidate = Self::single(
            tree,
            name,
            Program::new(text::path(&tree.path(name)), kind),
            Way::Misnamed,
        );
        candidate.readings[0].description += &format!(" as {}", language.name);
        Some(candidate)
    }

    /// The candidate with just the readings that have one of the `earlier` files, if there are any.
    pub fn needing(&self, earlier: &[SourceFile]) -> Option<Self> {
        let has_one = |program: Program| {
            program.files().iter().any(|file| earlier.iter().any(|it| it.path == file.path))
        };
        let needs_one = |Reading { program, .. }: &&Reading| {
            let fallbacks = (0..program.fallbacks.len()).map(Some);
            fallbacks.chain([None]).any(|index| has_one(program.settled(index)))
        };
        let mark = |reading: &Reading| Reading {
            program: reading.program.clone(),
            way: Way::EarlierUpload,
            description: match stem(&self.name) == "typed-text" {
                true => "the text that was typed into the LMS".into(),
                false => format!("{}, using an earlier upload", reading.description),
            },
        };
        let readings: Vec<_> = self.readings.iter().filter(needs_one).map(mark).collect();
        (!readings.is_empty()).then(|| Self { readings, ..self.clone() })
    }

    pub fn program(&self) -> &Program {
        &self.readings[0].program
    }
}
