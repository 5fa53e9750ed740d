//! A course with a cache of its own, for tests of what is kept and what is done again.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{Course, Output};

pub struct Rig {
    pub course: Course,
    pub cache: Course,
}

impl Rig {
    /// `settings` is the text of the course's `judge.toml`.
    pub fn new(course: Course, settings: &str) -> Self {
        course.write("judge.toml", settings);
        Self { course, cache: Course::empty() }
    }

    pub fn command(&self) -> Command {
        let mut judge = self.course.command();
        judge.env("JUDGE_CACHE_DIR", self.cache.root());
        judge
    }

    /// Its output is JSON.
    pub fn judge(&self, args: &[&str]) -> Output {
        Output::of(self.command().args(args).arg("--format=json"))
    }

    /// Saves `source` as `file`, and returns its result on the problem `p`.
    pub fn run(&self, file: &str, source: &str) -> Value {
        self.course.write(file, source);
        self.judge(&["run", "p", file]).result()
    }

    /// The files and folders of this name in the cache.
    pub fn cached(&self, name: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.cache.root()).into_iter().map(Result::unwrap);
        entries.map(|entry| entry.into_path()).filter(|path| path.ends_with(name)).collect()
    }
}
