//! Scratch courses, and a way to run `judge` in them.

pub mod actions;
pub mod browser;
pub mod class;
pub mod mess;
pub mod rig;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A correct program for [`Course::sum`].
pub const SUM_C: &str = "#include <stdio.h>
int main(void) { long a, b; while (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", a + b); }
";

/// The checkout, which is itself a course.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `judge` in `folder`, with a cache that all tests share so that each program is built once.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
    command.current_dir(folder).stdin(Stdio::null());
    command.env("JUDGE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    // Results are keyed by the build of the judge, so none outlives a change to its code.
    for name in ["GITHUB_ACTIONS", "NO_COLOR", "CLICOLOR_FORCE", "COLUMNS", "JUDGE_LAUNCHER"] {
        command.env_remove(name);
    }
    command
}

/// What `grade` needs to be told on a machine that has no sandbox; elsewhere nothing.
pub fn sandbox_flags() -> Option<&'static str> {
    static UNCONFINED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        Course::sum("").judge(&["run", "--format=json"]).json()["sandbox"] == "none"
    });
    UNCONFINED.then_some("--sandbox=none")
}

/// Whether `tool` is on the PATH. Without it a test skips, except in CI, where it fails.
pub fn have(tool: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    found || skip(&format!("{tool} is not installed"))
}

/// Prints why a test is skipped and returns `false`, or fails in CI.
pub fn skip(reason: &str) -> bool {
    use std::io::Write;
    assert!(std::env::var_os("CI").is_none(), "CI must run every test, but {reason}");
    // Written directly, since the test harness swallows `eprintln!` when a test passes.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("skipped {test}: {reason}\n").as_bytes()).unwrap();
    false
}

/// `text` as PowerShell's `>` saves it.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A scratch folder, removed afterwards.
pub struct Course(TempDir);

impl Course {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One problem, `sum`, with this spec and the cases `sample/1`, `basic/1` and `secret/1`.
    pub fn sum(spec: &str) -> Self {
        let course = Self::empty();
        course.write("problems/sum/problem.toml", spec);
        course.case("sum", "sample/1", "1 2\n", "3\n");
        course.case("sum", "basic/1", "10 20\n-1 1\n", "30\n0\n");
        course.case("sum", "secret/1", "700001 77776\n", "777777\n");
        course
    }

    /// One problem, `p`, with this spec and one case, `1`.
    pub fn single(spec: &str, input: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) -> Self {
        let course = Self::empty();
        course.write("problems/p/problem.toml", spec).case("p", "1", input, expected);
        course
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        let path = self.path(name);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub fn case(
        &self,
        problem: &str,
        name: &str,
        input: impl AsRef<[u8]>,
        expected: impl AsRef<[u8]>,
    ) -> &Self {
        self.write(format!("problems/{problem}/cases/{name}.in"), input);
        self.write(format!("problems/{problem}/cases/{name}.out"), expected)
    }

    pub fn command(&self) -> Command {
        command(self.root())
    }

    pub fn judge(&self, args: &[impl AsRef<OsStr>]) -> Output {
        Output::of(self.command().args(args))
    }

    /// Saves `source` as `file`, judges it on `problem` afresh, and returns its JSON result.
    pub fn result(&self, problem: &str, file: &str, source: impl AsRef<[u8]>) -> Value {
        self.write(file, source);
        self.judge(&["run", "--format=json", "--no-cache", problem, file]).result()
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).expect("stdout is UTF-8"),
            stderr: String::from_utf8(output.stderr).expect("stderr is UTF-8"),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no {text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(!found, "{text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(document) => document,
            Err(error) => panic!("{error}:\n{}\n{}", self.stdout, self.stderr),
        }
    }

    /// The first result of the JSON document.
    #[track_caller]
    pub fn result(&self) -> Value {
        self.json()["results"][0].take()
    }
}

#[track_caller]
pub fn assert_verdict(result: &Value, verdict: &str) {
    assert_eq!(result["verdict"], verdict, "{result:#}");
}
