//! Builds programs, runs them on cases, decides and scores.

mod attempt;
mod build;
mod cache;
mod checker;
mod decide;
pub mod describe;
mod diagnosis;
mod doubt;
mod findings;
mod interact;
mod kattis;
mod once;
mod plan;
mod schedule;
mod score;
mod stderr;
mod test;
mod toolchain;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use attempt::Attempt;
pub use build::{Build, OwnFile, Recipe, Runnable};
pub use cache::Cache;
pub use diagnosis::{Effort, Explain, Failure, Findings, Subject};
pub use kattis::{Outcome, outcomes};
pub use once::OnceMap;
pub use plan::Task;
pub use schedule::Event;
pub use test::Test;
pub use tools::last_words;

use crate::error::Result;
use crate::language::Languages;
use crate::problem::Problem;
use crate::results::{ProblemInfo, ProgramResult, Report, SCHEMA};
use crate::sandbox::{Level, Limits, Sandbox};
use toolchain::Toolchain;

/// A secret that holds one of these cannot be hidden without breaking every program.
const SYSTEM: [&str; 5] = ["/usr/bin", "/usr/lib", "/usr/include", "/usr/local/bin", "/etc"];

#[derive(Debug, Clone)]
pub struct Options {
    /// `None` takes the strongest level that works.
    pub sandbox: Option<Level>,
    pub jobs: usize,
    /// For a slow machine; it multiplies the language's own factor.
    pub time_factor: f64,
    /// Whether stored results of cases may stand in for running them.
    pub reuse_results: bool,
    pub fail_fast: bool,
}

/// Shared by all threads. What it has built and read, it remembers for as long as it lives.
pub struct Engine {
    pub languages: Languages,
    pub options: Options,
    // Before the cache, so that every program has ended when that is tidied.
    sandbox: Sandbox,
    cache: Cache,
    secrets: Vec<PathBuf>,
    toolchains: OnceMap<String, Result<Arc<Toolchain>>>,
    builds: OnceMap<String, Result<Build>>,
    warm_starts: build::WarmStarts,
    /// By language, whether its trial program runs.
    runtimes: OnceMap<String, Result<()>>,
    /// The authors' own programs, such as checkers.
    tools: OnceMap<PathBuf, Result<Arc<Runnable>>>,
}

impl Engine {
    /// No program will see `secrets`, the cache or the user's home.
    pub fn open(
        languages: Languages,
        options: Options,
        cache: Cache,
        mut secrets: Vec<PathBuf>,
    ) -> Result<Self> {
        secrets.push(cache.root().to_owned());
        secrets.extend(std::env::home_dir());
        let mut secrets: Vec<_> =
            secrets.iter().filter_map(|path| path.canonicalize().ok()).collect();
        secrets.retain(|secret| !SYSTEM.iter().any(|system| Path::new(system).starts_with(secret)));
        secrets.sort();
        secrets.dedup();
        Ok(Self {
            sandbox: Sandbox::open(options.sandbox, secrets.clone())?,
            languages,
            options,
            cache,
            secrets,
            toolchains: OnceMap::default(),
            builds: OnceMap::default(),
            warm_starts: Default::default(),
            runtimes: OnceMap::default(),
            tools: OnceMap::default(),
        })
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn level(&self) -> Level {
        self.sandbox.level()
    }

    /// What the time limits of a program in `language` are multiplied by.
    pub fn time_factor(&self, language: Option<&str>) -> f64 {
        let language = language.and_then(|id| self.languages.get(id));
        self.options.time_factor * language.and_then(|known| known.time_factor).unwrap_or(1.0)
    }

    /// The limits of `problem` as they apply to a program in `language`.
    pub fn limits(&self, problem: &Problem, language: Option<&str>) -> Limits {
        let (written, factor) = (problem.limits, self.time_factor(language));
        let cpu = written.time.mul_f64(factor);
        Limits {
            cpu,
            wall: written
                .wall
                .map_or(2 * cpu + Duration::from_secs(1), |wall| wall.mul_f64(factor)),
            memory: written.memory,
            output: written.output,
            disk: written.output.max(attempt::LEAST_DISK),
        }
    }

    /// The document that holds `results`.
    pub fn report(
        &self,
        title: Option<String>,
        problems: &[Problem],
        results: Vec<ProgramResult>,
    ) -> Report {
        let info = |problem: &Problem| ProblemInfo {
            id: problem.id.clone(),
            name: problem.name.clone(),
            max_score: problem.max_score(),
        };
        Report {
            schema: SCHEMA,
            sandbox: self.level().name().to_owned(),
            title,
            problems: problems.iter().map(info).collect(),
            students: Vec::new(),
            shard: None,
            warnings: problems
                .iter()
                .flat_map(Problem::warnings)
                .chain(self.cache.warning())
                .collect(),
            results,
        }
    }
}
