//! What a build gives: a program that can be started, or a compile error.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::toolchain::Toolchain;
use crate::language::{Language, Values};
use crate::sandbox::{Content, ForkServer, Job, Limits};
use crate::submission::{Edit, Program, SourceFile, Workdir};
use crate::text;
use crate::units::MIB;

/// What a build makes, or else the message of its compile error.
pub type Build<Made = Arc<Runnable>> = Result<Made, String>;

/// A built program, from which jobs for the sandbox are made.
#[derive(Debug, Clone)]
pub struct Runnable {
    /// The build's key in the cache. A command has none, since nothing says when it has changed.
    pub key: Option<String>,
    /// Where the built files are. Messages leave it out.
    pub folder: Option<PathBuf>,
    pub(super) toolchain: Arc<Toolchain>,
    pub(super) start: CommandLine,
    /// The files and folders that a command's arguments name.
    pub(super) named_paths: Vec<PathBuf>,
    /// Without this, the program runs in an empty folder.
    pub workdir: Option<Arc<OwnFiles>>,
    /// Its language, as its problem has it. A ready-made program has none.
    pub(super) language: Option<Arc<Language>>,
    /// Why there is no program to start, where only the code for the unit tests builds.
    pub compile_error: Option<String>,
    /// Whether it only prints the file of its `folder` that its argument names.
    pub is_answers: bool,
}

/// A program has no larger file around it.
const MAX_EDITED_BYTES: u64 = 32 * MIB;

/// The files of its own of which a program finds a copy when it runs.
#[derive(Debug, Default)]
pub struct OwnFiles {
    pub files: Vec<SourceFile>,
    /// The folder among them in which it starts.
    pub start_in: PathBuf,
    /// The content of those that the program's reading has changed.
    pub edited: BTreeMap<PathBuf, Vec<u8>>,
}

impl OwnFiles {
    pub(super) fn of(program: &Program, workdir: &Workdir) -> Self {
        let files = program.files().into_owned();
        let edit = |SourceFile { name, path }: &SourceFile| {
            let content = text::read_bytes(path, MAX_EDITED_BYTES, "data file").ok()?;
            let edited = Edit::apply_to_file(&program.edits, name, content.clone());
            (edited != content).then(|| (name.clone(), edited))
        };
        let edited = files.iter().filter(|_| !program.edits.is_empty()).filter_map(edit).collect();
        Self { files, start_in: workdir.folder.clone(), edited }
    }

    pub fn content<'a>(&'a self, file: &'a SourceFile) -> Content<'a> {
        self.edited.get(&file.name).map_or(Content::File(&file.path), |it| Content::Bytes(it))
    }
}

/// How a program's command line is made.
#[derive(Debug, Clone)]
pub enum CommandLine {
    /// The language's `run` command is filled in for each job, as it depends on the limits.
    Language {
        language: Box<Language>,
        run: Vec<String>,
        values: Values,
        /// The libraries that a fork server may import for it.
        libraries: Vec<String>,
    },
    Fixed(Vec<OsString>),
}

impl Runnable {
    /// The content of each file that was built.
    pub fn files(&self) -> impl Iterator<Item = Vec<u8>> {
        let entries = self.folder.iter().flat_map(WalkDir::new).flatten();
        entries.filter_map(|entry| std::fs::read(entry.path()).ok())
    }

    pub(super) fn new(
        key: Option<String>,
        folder: Option<PathBuf>,
        toolchain: Arc<Toolchain>,
        start: CommandLine,
    ) -> Self {
        Self {
            key,
            folder,
            toolchain,
            start,
            named_paths: Vec::new(),
            workdir: None,
            language: None,
            compile_error: None,
            is_answers: false,
        }
    }

    /// The same program as it runs on anyone's machine, where a set has another order each time.
    pub fn with_unfixed_seeds(&self) -> Self {
        let mut program = self.clone();
        if let CommandLine::Language { language, .. } = &mut program.start {
            language.unfix_seeds();
        }
        program
    }

    /// A job that starts this program with nothing on stdin.
    pub fn job<'a>(&self, args: &[impl AsRef<OsStr>], limits: Limits) -> Job<'a> {
        let mut job = match &self.start {
            CommandLine::Language { language, run, values, libraries } => {
                let job = self.toolchain.command(language, run, values, limits);
                let server = |words| ForkServer::of(&job, words, libraries.clone());
                Job { fork_server: language.fork_server_words(&job.argv).map(server), ..job }
            }
            CommandLine::Fixed(argv) => self.toolchain.job(argv.clone(), limits),
        };
        job.argv.extend(args.iter().map(|arg| arg.as_ref().to_owned()));
        job.readable.extend(self.named_paths.iter().chain(&self.folder).cloned());
        job
    }

    /// The same without arguments.
    pub fn bare_job<'a>(&self, limits: Limits) -> Job<'a> {
        self.job(&[""; 0], limits)
    }

    /// The folder, below the working folder, in which the program starts.
    pub fn start_in(&self) -> &Path {
        self.workdir.as_ref().map_or(Path::new(""), |workdir| &workdir.start_in)
    }

    pub fn language(&self) -> Option<&Language> {
        self.language.as_deref()
    }

    pub fn language_id(&self) -> Option<&str> {
        self.language().map(|language| language.id.as_str())
    }
}
