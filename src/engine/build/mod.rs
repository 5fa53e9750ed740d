//! Turns a program into something that can be started, through the cache.

mod blank;
mod cargo;
mod command;
mod compile;
mod executable;
mod include;
mod inspect;
mod package;
mod stage;
mod warm;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::Key;
use super::kattis::as_read;
use super::toolchain::Toolchain;
use super::{Engine, doubt};
use crate::error::{Error, Result};
use crate::language::{Language, Values};
use crate::problem::{Problem, kattis};
use crate::sandbox::{Job, Limits};
use crate::submission::{Kind, Program};
use crate::text;
pub use inspect::OwnFile;
pub use stage::Staged;
pub use warm::WarmStarts;

/// The name of a built executable, in the working folder and in the cache.
const EXE: &str = "program";

#[derive(Debug, Clone)]
pub enum Build {
    Ready(Arc<Runnable>),
    /// A compile error, in the compiler's words.
    Failed(String),
}

impl Build {
    /// For the author's program at `path`, whose compile error is a fault like any other.
    pub(super) fn ready(self, path: &Path) -> Result<Arc<Runnable>> {
        match self {
            Self::Ready(runnable) => Ok(runnable),
            Self::Failed(words) => {
                Err(Error::new(format!("{} does not compile", text::path(path))).cause(words))
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct Runnable {
    /// Of the build. A command has none, since nothing says when it has changed.
    pub key: Option<String>,
    /// Where the built files are. Messages leave it out.
    pub folder: Option<PathBuf>,
    start: Start,
}

#[derive(Debug, Clone)]
enum Start {
    Language {
        language: Box<Language>,
        toolchain: Arc<Toolchain>,
        run: Vec<String>,
        values: Values,
    },
    Fixed {
        toolchain: Toolchain,
        argv: Vec<std::ffi::OsString>,
        readable: Vec<PathBuf>,
    },
}

impl Runnable {
    /// A job that starts this program with nothing on stdin.
    pub fn job<'a>(&self, args: &[impl AsRef<std::ffi::OsStr>], limits: Limits) -> Job<'a> {
        let mut job = match &self.start {
            Start::Language { language, toolchain, run, values } => {
                toolchain.command(language, run, values, limits)
            }
            Start::Fixed { toolchain, argv, readable } => {
                let job = toolchain.job(argv.clone(), limits);
                Job { readable: [&job.readable[..], readable].concat(), ..job }
            }
        };
        job.argv.extend(args.iter().map(|arg| arg.as_ref().to_owned()));
        job.readable.extend(self.folder.clone());
        job
    }

    pub fn language(&self) -> Option<&Language> {
        match &self.start {
            Start::Language { language, .. } => Some(language),
            Start::Fixed { .. } => None,
        }
    }

    pub fn language_id(&self) -> Option<&str> {
        self.language().map(|language| language.id.as_str())
    }
}

/// All that a build depends on, read but not yet built.
pub struct Recipe {
    /// Changes with the content of every source, the commands and the compiler's version.
    pub key: Option<String>,
    /// Of the student's files alone, whatever they are called.
    pub fingerprint: Option<String>,
    steps: Steps,
}

enum Steps {
    Sources(Box<Sources>),
    Executable(executable::Executable),
    Command(Arc<Runnable>),
    /// Known to be a compile error without building.
    Refused(String),
}

struct Sources {
    language: Language,
    toolchain: Arc<Toolchain>,
    staged: Staged,
    /// For a Cargo project, the binary that was asked for, if one was.
    cargo: Option<Option<String>>,
}

/// What compiling came to. The files of a build are in the folder that it was given.
enum Record {
    Built,
    Failed(String),
}

/// The id of the language that `program` is written in, where that is known.
pub fn language_of(program: &Program) -> Option<&str> {
    match &program.kind {
        Kind::Sources { language, .. } => Some(language),
        Kind::Cargo { .. } => Some("rust"),
        Kind::Executable(_) | Kind::Command(_) => None,
    }
}

impl Engine {
    /// Builds `program`, with what `problem` adds to it and demands of it.
    pub fn build(&self, program: &Program, problem: Option<&Problem>) -> Result<Build> {
        self.follow(&self.recipe(program, problem)?)
    }

    /// Builds a program of the problem's author.
    pub fn tool(&self, path: &Path) -> Result<Arc<Runnable>> {
        self.tools.get(path.to_owned(), || {
            let build = match kattis::constants_of_validator(path)? {
                Some(constants) => self.build_validator(path, &constants)?,
                None => self.build(&Program::from_path(path, None, &self.languages)?, None)?,
            };
            build.ready(path)
        })
    }

    pub fn recipe(&self, program: &Program, problem: Option<&Problem>) -> Result<Recipe> {
        let program = &*as_read(program, problem);
        let id = language_of(program);
        let refusal =
            |problem| self.refusal(problem, id).or_else(|| package::oversize(problem, program));
        if let Some(refusal) = problem.and_then(refusal) {
            return Ok(Recipe { key: None, fingerprint: None, steps: Steps::Refused(refusal) });
        }
        let include = problem.zip(id).and_then(|(problem, id)| problem.include(id));
        match &program.kind {
            Kind::Sources { language, main, files } => {
                let language = self.language(language)?;
                let mut staged = Staged::sources(&language, main, files, include.as_deref())?;
                problem.inspect(|it| package::complete(&mut staged, &language, files, it));
                self.sources(language, staged, None)
            }
            Kind::Cargo { files, bin } => {
                let language = cargo::language(&self.language("rust")?);
                let staged = Staged::project(&language, files, include.as_deref())?;
                self.sources(language, staged, Some(bin.clone()))
            }
            Kind::Executable(path) => executable::recipe(path, &program.label),
            Kind::Command(argv) => {
                let runnable = Arc::new(command::runnable(argv, &self.secrets)?);
                Ok(Recipe { key: None, fingerprint: None, steps: Steps::Command(runnable) })
            }
        }
    }

    fn sources(
        &self,
        language: Language,
        staged: Staged,
        cargo: Option<Option<String>>,
    ) -> Result<Recipe> {
        let toolchain = self.toolchain(&language)?;
        let commands =
            (&language.build, &language.fallback, &language.run, &language.flags, &language.env);
        // An unconfined build may have read what a confined one cannot.
        let key = Key::new("build").value((
            env!("CARGO_PKG_VERSION"),
            self.level(),
            commands,
            (&language.extensions, &language.headers, language.one_folder),
            &language.warm,
            &toolchain,
            &cargo,
        ));
        Ok(Recipe {
            key: Some(staged.add_to(key).finish()),
            fingerprint: Some(staged.fingerprint.clone()),
            steps: Steps::Sources(Box::new(Sources { language, toolchain, staged, cargo })),
        })
    }

    fn refusal(&self, problem: &Problem, language: Option<&str>) -> Option<String> {
        let allowed = problem.languages.as_ref()?;
        if allowed.iter().any(|id| Some(id.as_str()) == language) {
            return None;
        }
        let name =
            |id: &str| self.languages.get(id).map_or(id.to_owned(), |known| known.name.clone());
        let given = language.map_or("A ready-made program".to_owned(), name);
        let allowed = text::list(allowed.iter().map(|id| name(id)));
        Some(format!(
            "{given} is not allowed for this problem. Hand in source in an allowed language: {allowed}."
        ))
    }

    pub fn follow(&self, recipe: &Recipe) -> Result<Build> {
        let key = recipe.key.clone().unwrap_or_default();
        match &recipe.steps {
            Steps::Refused(message) => Ok(Build::Failed(message.clone())),
            Steps::Command(runnable) => Ok(Build::Ready(Arc::clone(runnable))),
            Steps::Executable(file) => {
                self.builds.get(key.clone(), || file.install(&self.cache, &key))
            }
            Steps::Sources(sources) => {
                self.builds.get(key.clone(), || self.build_sources(sources, &key))
            }
        }
    }

    /// The stored outcome of the build `key`, or else what `compile` makes of a folder. A compile
    /// error is kept as a result is, so that `--no-cache` or a longer limit tries again.
    fn build_once(
        &self,
        key: &str,
        compile: impl FnOnce(&Path) -> Result<Record>,
    ) -> Result<Record> {
        if self.cache.has_build(key) {
            return Ok(Record::Built);
        }
        let failure = Key::new("compile error").value((key, self.build_limits())).finish();
        if let Some(words) = self.cache.get(&failure).filter(|_| self.options.reuse_results) {
            return Ok(Record::Failed(words));
        }
        let draft = self.cache.draft()?;
        let record = compile(&draft.files)?;
        match &record {
            Record::Built => self.cache.put_build(key, draft)?,
            Record::Failed(words) if doubt::error_lasts(words) => self.cache.put(&failure, words),
            Record::Failed(_) => {}
        }
        Ok(record)
    }

    fn build_sources(&self, sources: &Sources, key: &str) -> Result<Build> {
        let record = self.build_once(key, |folder| self.compile(sources, folder))?;
        if let Record::Failed(words) = record {
            return Ok(Build::Failed(words));
        }
        let Sources { language, toolchain, staged, .. } = sources;
        let folder = self.cache.build_folder(key);
        // A program runs in an empty folder, so `./name` can only mean a file that was built.
        let built = |word: &String| {
            word.strip_prefix("./").map_or(word.clone(), |name| format!("{{dir}}/{name}"))
        };
        let start = Start::Language {
            language: Box::new(language.clone()),
            toolchain: Arc::clone(toolchain),
            run: language.run.iter().map(built).collect(),
            values: staged.values(language, Some(&folder)),
        };
        Ok(Build::Ready(Arc::new(Runnable {
            key: Some(key.to_owned()),
            folder: Some(folder),
            start,
        })))
    }
}
