//! A program to judge.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::edit::Edit;
use crate::language::{CARGO_LANGUAGE, dialect, name_in_dialect};
use crate::text;
use crate::units::MIB;

/// A student's or an author's program, as it lies on disk before it is built.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// How reports name it, such as `submissions/ada/maze.rs`.
    pub label: String,
    pub kind: ProgramKind,
    /// The same program with other sources beside its main one, to try in turn if it does not build.
    pub fallbacks: Vec<ProgramKind>,
    /// Without this, the program runs in an empty folder.
    pub workdir: Option<Workdir>,
    /// What is changed in its text before it is built.
    pub edits: Vec<Edit>,
}

/// Where a program starts in a copy of its own files.
#[derive(Debug, Clone, PartialEq)]
pub struct Workdir {
    pub folder: PathBuf,
    /// Whether it is started as a module of a package in that folder.
    pub as_module: bool,
}

/// What a program consists of, which decides how it is built.
#[derive(Debug, Clone, PartialEq)]
pub enum ProgramKind {
    /// Every file is copied to the build; those with the language's extensions are its sources.
    Sources {
        language: String,
        /// The name of the file that holds the entry point.
        main: PathBuf,
        files: Vec<SourceFile>,
    },
    /// `files` has `Cargo.toml` at its top. `bin` picks one of several binaries.
    Cargo { files: Vec<SourceFile>, bin: Option<String> },
    /// The student's `makefile`, one of `files`, builds it. Of the executables that are made from
    /// `main`, it is the one that has the first possible of the names `targets`, or else the only one.
    Make {
        language: String,
        main: PathBuf,
        files: Vec<SourceFile>,
        makefile: PathBuf,
        targets: Vec<String>,
    },
    /// A folder that says how it is built and run, by scripts named `build` and `run`.
    Scripts { files: Vec<SourceFile> },
    /// A file that this installed command is given to run.
    Interpreted { interpreter: String, path: PathBuf },
    /// No program, but the outputs themselves, each named after its case.
    Answers { files: Vec<SourceFile> },
    /// Machine code, or a script with a `#!` line. It need not have its run bit.
    Executable(PathBuf),
    /// A command line, which is run as it is.
    Command(Vec<OsString>),
}

/// One file of a program or of a submission.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceFile {
    /// The relative name that its author gave it. An LMS may have changed the name on disk.
    pub name: PathBuf,
    pub path: PathBuf,
}

impl ProgramKind {
    /// The same, with `name` for the main source, unless another file has that name.
    pub(super) fn with_main_named(mut self, name: &Path) -> Self {
        if let Self::Sources { main, files, .. } = &mut self
            && let name = main.with_file_name(name)
            && files.iter().all(|file| file.name != name)
        {
            files.iter_mut().filter(|it| it.name == *main).for_each(|it| it.name = name.clone());
            *main = name;
        }
        self
    }

    /// The same sources, with the content of the file at `old` taken from `new`.
    pub(super) fn replacing(mut self, old: &Path, new: &Path) -> Self {
        if let Self::Sources { files, .. } = &mut self {
            files
                .iter_mut()
                .filter(|file| file.path == old)
                .for_each(|file| file.path = new.into());
        }
        self
    }

    /// The same sources inside a folder named `top`.
    pub(super) fn under(mut self, top: &Path) -> Self {
        if let Self::Sources { main, files, .. } = &mut self {
            *main = top.join(&main);
            files.iter_mut().for_each(|file| file.name = top.join(&file.name));
        }
        self
    }
}

impl Program {
    pub fn new(label: String, kind: ProgramKind) -> Self {
        Self { label, kind, fallbacks: Vec::new(), workdir: None, edits: Vec::new() }
    }

    /// The program as one of its fallbacks has it, or else as it is, with no more to try.
    pub fn settled(&self, fallback: Option<usize>) -> Self {
        let kind = fallback.map_or(&self.kind, |index| &self.fallbacks[index]).clone();
        let (workdir, edits) = (self.workdir.clone(), self.edits.clone());
        Self { workdir, edits, ..Self::new(self.label.clone(), kind) }
    }

    /// The files of the program and of all its fallbacks. A file may come several times.
    pub fn possible_files(&self) -> impl Iterator<Item = SourceFile> {
        let each = [None].into_iter().chain((0..self.fallbacks.len()).map(Some));
        each.flat_map(|fallback| self.settled(fallback).files().into_owned())
    }

    /// The id of the language that the program is written in, where that is known.
    pub fn language(&self) -> Option<&str> {
        match &self.kind {
            ProgramKind::Sources { language, .. } | ProgramKind::Make { language, .. } => {
                Some(language)
            }
            ProgramKind::Cargo { .. } => Some(CARGO_LANGUAGE),
            _ => None,
        }
    }

    pub fn is_answers(&self) -> bool {
        matches!(self.kind, ProgramKind::Answers { .. })
    }

    pub fn files(&self) -> Cow<'_, [SourceFile]> {
        match &self.kind {
            ProgramKind::Sources { files, .. }
            | ProgramKind::Cargo { files, .. }
            | ProgramKind::Make { files, .. }
            | ProgramKind::Answers { files }
            | ProgramKind::Scripts { files } => files.into(),
            ProgramKind::Executable(path) | ProgramKind::Interpreted { path, .. } => {
                let name = path.file_name().unwrap_or_default().into();
                vec![SourceFile { name, path: path.clone() }].into()
            }
            ProgramKind::Command(_) => Cow::default(),
        }
    }

    /// The program in the dialect that its files ask for: C++ by `.C`, or Python 2 or PyPy by a `#!` line.
    pub fn in_dialect(&self) -> Cow<'_, Self> {
        let ProgramKind::Sources { language, main, files } = &self.kind else {
            return Cow::Borrowed(self);
        };
        let names: Vec<_> = files.iter().map(|file| file.name.as_path()).collect();
        let read_main = || {
            let file = files.iter().find(|file| file.name == *main);
            file.and_then(|file| text::read(&file.path, MIB).ok()).unwrap_or_default()
        };
        let Some(language) = dialect(language, &names, read_main).map(String::from) else {
            return Cow::Borrowed(self);
        };
        let rename =
            |file: &SourceFile| SourceFile { name: name_in_dialect(&file.name), ..file.clone() };
        let files = files.iter().map(rename).collect();
        let kind = ProgramKind::Sources { language, main: name_in_dialect(main), files };
        Cow::Owned(Self { kind, ..self.clone() })
    }
}
