//! All that a build depends on, read but not yet built.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::blank::StudentFile;
use super::runnable::{CommandLine, OwnFiles, Runnable};
use super::stage::Staged;
use super::toolchain::Toolchain;
use crate::engine::OnceMap;
use crate::error::Result;
use crate::framework::{Framework, Pruned};
use crate::language::Language;
use crate::model::BuildCommand;
use crate::submission::SourceFile;
use crate::text;
use crate::units::MIB;

/// A program that is ready to be built. Its key can find stored results without a build.
pub struct Recipe {
    /// This changes with the content of every source, the commands and the compiler's version.
    pub key: Option<String>,
    /// A digest of the student's files alone, whatever they are called.
    pub fingerprint: Option<String>,
    /// Which of the program's fallbacks this builds, if it builds one.
    pub fallback: Option<usize>,
    pub workdir: Option<Arc<OwnFiles>>,
    /// Whether it is no program, but the outputs themselves.
    pub is_answers: bool,
    /// Its code as the problem's unit tests take it.
    pub tested: Option<Arc<Tested>>,
    /// The program's language, as its problem has it.
    pub(super) language: Option<Arc<Language>>,
    /// The program's files, under the student's own names.
    pub(super) handed_in: Vec<SourceFile>,
    /// The copy of them in which the problem's commands run, once one has.
    pub(super) copy: OnceLock<Result<Staged>>,
    pub(super) steps: Steps,
}

pub enum Steps {
    Sources(Box<Sources>),
    Scripts(Box<Scripts>),
    Make(Box<Make>),
    Shell(Box<Shell>),
    Command(Arc<Runnable>),
    /// There is no program to start, since only unit tests call the code.
    Library(Arc<Tested>),
    /// The problem does not take this program, which is a compile error with this message.
    Refused(String),
}

/// Staged sources, with the language and the tools that build them.
#[derive(Clone)]
pub struct Sources {
    pub language: Language,
    /// The same without what this program's way of building or starting has changed.
    pub configured: Arc<Language>,
    pub toolchain: Arc<Toolchain>,
    pub staged: Staged,
    pub tool: BuildTool,
}

/// Files that need no language: an executable, a `#!` script, or a folder with its own scripts.
pub struct Scripts {
    pub staged: Staged,
    pub toolchain: Arc<Toolchain>,
    /// The command that is given the main file's path. It is empty for a binary.
    pub launcher: Vec<String>,
    pub has_build_script: bool,
}

/// A submission whose main file is its Makefile.
#[derive(Clone)]
pub struct Make {
    pub staged: Staged,
    pub toolchain: Arc<Toolchain>,
    /// One build serves all the programs that the Makefile makes.
    pub build_key: String,
    /// The names that the program may have, the likeliest first.
    pub targets: Vec<String>,
    /// The source in which the program starts.
    pub source: PathBuf,
}

/// A copy of a submission, with the problem's command that builds it.
#[derive(Clone)]
pub struct Shell {
    pub build: BuildCommand,
    pub language: Option<Language>,
    pub toolchain: Arc<Toolchain>,
    pub staged: Staged,
    /// The student's sources and headers, in whatever language.
    pub code: Vec<StudentFile>,
}

/// A student's code, with the framework and the tools that test it.
pub struct Tested {
    pub key: String,
    pub framework: Arc<dyn Framework>,
    pub problem: String,
    pub language: Language,
    /// The student's sources and headers.
    pub sources: Vec<StudentFile>,
    pub(super) toolchain: Arc<Toolchain>,
    pub(super) libraries: Vec<PathBuf>,
    pub(super) staged: Staged,
    /// Each test file is built once for each set of flags.
    pub(super) suites: OnceMap<(PathBuf, Vec<String>), Result<Arc<BuiltSuite>>>,
}

/// A test file as it was built against one program's code.
pub struct BuiltSuite {
    /// The file without the tests that do not build.
    pub file: Pruned,
    /// The folders of the built code and of the built tests, unless no test builds.
    pub folders: Option<[PathBuf; 2]>,
}

/// What runs the compiler.
#[derive(Debug, Clone)]
pub enum BuildTool {
    /// The language's own `build` command does.
    Language,
    /// Cargo does, for the binary that was asked for if one was.
    Cargo { bin: Option<String> },
}

impl Recipe {
    pub(super) fn uncached(steps: Steps) -> Self {
        Self {
            key: None,
            fingerprint: None,
            fallback: None,
            workdir: None,
            is_answers: false,
            tested: None,
            language: None,
            handed_in: Vec::new(),
            copy: OnceLock::new(),
            steps,
        }
    }

    pub(super) fn new(key: String, fingerprint: Option<String>, steps: Steps) -> Self {
        Self { key: Some(key), fingerprint, ..Self::uncached(steps) }
    }

    /// The `built` program, started among a copy of its `own` files. A script is itself run from that
    /// copy, so that what it reads and writes beside its source is in the working folder.
    pub(super) fn started_among(&self, own: Arc<OwnFiles>, built: Runnable) -> Runnable {
        let (Steps::Sources(sources), Some(folder)) = (&self.steps, &built.folder) else {
            return Runnable { workdir: Some(own), ..built };
        };
        if !sources.language.is_script() {
            return Runnable { workdir: Some(own), ..built };
        }
        let file = |name: &PathBuf| SourceFile { name: name.clone(), path: folder.join(name) };
        let files = sources.staged.files.keys().map(file).collect();
        let top = own.start_in.iter().fold(PathBuf::from("."), |path, _| path.join(".."));
        let start_in = own.start_in.clone();
        let workdir = Some(Arc::new(OwnFiles { files, start_in, ..OwnFiles::default() }));
        Runnable { start: sources.start(&top), workdir, ..built }
    }

    /// The text of each source, a driver's too.
    pub fn texts(&self) -> Vec<String> {
        match &self.steps {
            Steps::Sources(sources) => sources.texts(),
            _ => self.student_files().into_iter().map(|file| file.text).collect(),
        }
    }

    pub fn student_files(&self) -> Vec<StudentFile> {
        match &self.steps {
            Steps::Sources(sources) => sources.staged.own_files(|it| sources.language.is_code(it)),
            Steps::Command(command) => {
                command.named_paths.iter().filter_map(|path| file_argument(path)).collect()
            }
            Steps::Shell(shell) => shell.code.clone(),
            Steps::Library(tested) => tested.sources.clone(),
            Steps::Make(make) => {
                make.staged.own_files(|name| self.language.iter().any(|it| it.is_code(name)))
            }
            Steps::Scripts(_) | Steps::Refused(_) => Vec::new(),
        }
    }
}

impl Sources {
    /// How to start the program once it is built in `folder`.
    pub fn start(&self, folder: &Path) -> CommandLine {
        // A program runs in an empty folder, so `./name` can only mean a file that was built.
        let in_build = |arg: &String| {
            arg.strip_prefix("./").map_or(arg.clone(), |name| format!("{{dir}}/{name}"))
        };
        let run = self.language.run.iter().map(in_build).collect();
        let values = self.staged.values(&self.language, Some(folder));
        let libraries = self.toolchain.imported_by(&self.language, || self.texts());
        CommandLine::Language { language: Box::new(self.language.clone()), run, values, libraries }
    }

    fn texts(&self) -> Vec<String> {
        let files = self.staged.files.iter().filter(|(name, _)| self.language.is_source(name));
        files.map(|(_, content)| String::from_utf8_lossy(content).into_owned()).collect()
    }
}

impl Scripts {
    pub fn start(&self, folder: &Path) -> CommandLine {
        let main = folder.join(&self.staged.main).into_os_string();
        CommandLine::Fixed(self.launcher.iter().map(Into::into).chain([main]).collect())
    }
}

/// A file among a command's arguments may be the script that it runs.
fn file_argument(path: &Path) -> Option<StudentFile> {
    let text = text::read(path, MIB).ok()?;
    Some(StudentFile { built_as: path.to_owned(), name: text::path(path), text, shift: 0 })
}
