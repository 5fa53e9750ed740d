//! What the engine asks of a framework, and what it does for one.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::record::{ListedTest, Record};
use super::signatures::Signatures;
use crate::error::Result;
use crate::language::Language;
use crate::sandbox::{Content, Exit, Job, Limits};

/// Files in memory, by their names in the working folder.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;
/// The folder in which a build's files are kept, or else the compiler's message.
pub type Built = Result<PathBuf, String>;

/// One way to write and run unit tests.
pub trait Framework: Debug + Send + Sync {
    fn about(&self) -> About<'_>;

    /// Whether the file `name`, which lies below `tests/`, holds tests. Any other is a helper or data.
    fn has_tests(&self, name: &Path, text: &str) -> bool;

    /// Whether a student's file of this name would be a test or would steer the framework. It is
    /// then left out, as is all of the student's own `tests/`.
    fn is_left_out(&self, _name: &Path) -> bool {
        false
    }

    /// The forms that a submission may have where the problem has no `submit`, the plainest first.
    /// Each is a list of patterns, of which the first must match. What those files import is added.
    fn forms(&self, problem: &str) -> Vec<Vec<String>>;

    /// The framework's own files on this machine, or `None` if it is not installed. Every job may
    /// read them. `jars` are those of `[needs]`.
    fn find(&self, _jars: &[PathBuf]) -> Option<Vec<PathBuf>> {
        Some(Vec::new())
    }

    /// Builds or checks the student's code, with no test in sight. An error fails the whole program.
    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built>;

    /// Builds one test file against that code. An error fails only this file's tests.
    fn build_tests(&self, _shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
        Ok(Ok(suite.built_code.to_owned()))
    }

    /// The job that lists the file's tests or runs one. The engine adds the code, the tests and their
    /// data to its working folder, and makes both built folders readable.
    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>>;

    /// The tests that a listing job found, or else why it failed.
    fn read_list(&self, ended: Ended<'_>) -> Result<Vec<ListedTest>, String> {
        serde_json::from_str(ended.report).map_err(|_| ended.complaint())
    }

    /// What became of the test `id`. The student's code may have written any part of `ended`.
    fn read_record(&self, ended: Ended<'_>, _id: &str) -> Record {
        serde_json::from_str(ended.report).unwrap_or_default()
    }
}

/// The plain facts of a framework.
#[derive(Debug, Clone, Default)]
pub struct About<'a> {
    /// Its name in `[tests]`.
    pub id: &'a str,
    /// The extension by which its language is found. A course's own framework may have none.
    pub extension: &'a str,
    /// The programs that it starts, besides its language's.
    pub programs: Vec<&'a str>,
    /// The libraries of Python's that it needs.
    pub python: &'a [&'a str],
    /// The packages of Debian and Ubuntu that hold what [`Framework::find`] looks for.
    pub apt: &'a [&'a str],
    /// Whether the tests are compiled, so that a run is not given their sources.
    pub is_compiled: bool,
    /// The most CPU time that it takes to start. No test is charged for that.
    pub startup_time: Duration,
    /// The memory that it takes for itself, which is added to the limit.
    pub startup_memory: u64,
}

/// The engine, as a framework uses it for one program.
pub trait Workshop {
    /// The framework's language, with the problem's flags.
    fn language(&self) -> &Language;

    /// The jars of `[needs]`, and then what [`Framework::find`] gave.
    fn libraries(&self) -> &[PathBuf];

    /// A job with the limits of a build, and with the tools, the needs and the language's variables.
    fn job(&self, argv: Vec<OsString>) -> Result<Job<'static>>;

    /// Runs a build, and keeps those of the files and folders `kept` that it made, under their own
    /// names. Equal jobs run once, so a job that holds nothing of a student's serves the whole class.
    fn build(&self, job: Job<'_>, kept: &[&str]) -> Result<Built>;
}

/// A student's files, with those of `include/` laid over them.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// The problem's id.
    pub problem: &'a str,
    pub files: &'a Files,
    /// The names of those that are the problem's.
    pub given: &'a BTreeSet<PathBuf>,
}

/// One test file, with the code that it tests.
#[derive(Clone, Copy)]
pub struct Suite<'a> {
    pub code: Code<'a>,
    pub built_code: &'a Path,
    /// The test file's name, such as `tests/basic/test_mean.py`.
    pub file: &'a Path,
    /// Its text, which lacks the tests that are known not to build.
    pub text: &'a str,
    /// All of `tests/` that it may see. For a visible file, that is nothing hidden.
    pub beside: &'a Files,
    /// How the reference declares the names that it uses. This is empty while the tests are listed.
    pub signatures: &'a Signatures,
}

/// What one job is to do.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The [`ListedTest::id`] of the test to run. Without one, the tests are listed.
    pub test: Option<&'a str>,
    /// What [`Framework::build_tests`] gave.
    pub built: &'a Path,
    /// The file in the working folder to write the report to. Each run has another.
    pub report: &'a str,
    /// The engine sets these. They are here for runtimes that must be told their memory.
    pub limits: Limits,
}

/// What a job has left.
#[derive(Clone, Copy)]
pub struct Ended<'a> {
    /// This is empty if none was written.
    pub report: &'a str,
    pub stdout: &'a str,
    pub stderr: &'a str,
    pub exit: Exit,
}

impl<'a> Code<'a> {
    pub fn contents(self) -> Vec<(PathBuf, Content<'a>)> {
        self.files.iter().map(|(name, content)| (name.clone(), Content::Bytes(content))).collect()
    }
}

impl<'a> Suite<'a> {
    /// The files of `tests/`, with `text` for the test file.
    pub fn contents(self) -> Vec<(PathBuf, Content<'a>)> {
        let content = |(name, content): (&PathBuf, &'a Vec<u8>)| {
            let bytes = if name == self.file { self.text.as_bytes() } else { content };
            (name.clone(), Content::Bytes(bytes))
        };
        self.beside.iter().map(content).collect()
    }
}

impl Ended<'_> {
    /// All that the job printed, to explain why it gave no list.
    pub fn complaint(self) -> String {
        format!("{}\n{}", self.stdout, self.stderr).trim().to_owned()
    }
}
