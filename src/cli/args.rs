//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ColorChoice, ValueEnum};
use globset::Glob;

use super::console;
use crate::engine::{Cache, Engine, Options};
use crate::error::{Error, Result};
use crate::problem::{Course, Problem};
use crate::sandbox::Level;
use crate::{text, units};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The folder that holds the problems [default: problems/, here or above]
    #[arg(long, global = true, value_name = "DIR")]
    pub problems: Option<PathBuf>,
    /// What to print: text for people, or one JSON document
    #[arg(long, global = true, value_enum, default_value = "text")]
    pub format: Format,
    /// When to use colour; NO_COLOR turns `auto` off
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Global {
    pub fn course(&self) -> Result<Course> {
        self.problems.as_deref().map_or_else(Course::nearest, Course::at)
    }

    /// The course of the problem that `name` is the id or the path of, and that problem's id.
    pub fn locate(&self, name: &Path) -> Result<(Course, String)> {
        let id = name.to_string_lossy();
        let course = self.course();
        let is_id = course.as_ref().is_ok_and(|course| course.ids().contains(&&*id));
        let is_spec = name.ends_with("problem.toml") || name.ends_with("problem.yaml");
        let dir = if is_spec { &name.with_file_name(".") } else { name };
        if !is_id && Course::is_problem(dir) {
            let course = Course::of_problem(dir)?;
            let id = course.ids().concat();
            return Ok((course, id));
        }
        Ok((course?, id.into_owned()))
    }
}

/// How programs are run.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// How many programs to run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The CPU time for each case, in place of the problem's, such as 2s or 500ms
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    pub time_limit: Option<Duration>,
    /// Multiply every time limit, for a slow machine
    #[arg(long, value_name = "X", value_parser = parse_factor)]
    pub time_factor: Option<f64>,
    /// The memory for each case, in place of the problem's, such as 512MiB
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    pub memory_limit: Option<u64>,
    /// Run every case again; builds that succeeded are still reused
    #[arg(long)]
    pub no_cache: bool,
    /// How to confine programs; a level that cannot be had is an error
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "auto")]
    pub sandbox: SandboxChoice,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SandboxChoice {
    Auto,
    Namespaces,
    Landlock,
    None,
}

impl SandboxChoice {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Auto => None,
            Self::Namespaces => Some(Level::Namespaces),
            Self::Landlock => Some(Level::Landlock),
            Self::None => Some(Level::None),
        }
    }
}

/// Drops the problems that cannot be judged, and says why. It fails if that leaves none.
pub fn set_aside(problems: &mut Vec<Problem>) -> Result<Vec<String>> {
    let skipped: Vec<_> = problems.iter().filter_map(Problem::why_skipped).collect();
    problems.retain(|problem| problem.why_skipped().is_none());
    let warnings = skipped.iter().map(Error::to_string).collect();
    if problems.is_empty() { Error::all(skipped).map(|()| warnings) } else { Ok(warnings) }
}

pub fn parse_factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor| (0.01..=1000.0).contains(factor));
    factor.ok_or("give a number from 0.01 to 1000")
}

impl Running {
    /// The problems with these ids, or all, with the limits that the flags give. Those that cannot
    /// be judged are named and left out, and it is an error if that leaves none.
    pub fn load(&self, course: &Course, ids: &[String]) -> Result<Vec<Problem>> {
        let mut problems = self.load_all(course, ids)?;
        set_aside(&mut problems)?.iter().for_each(|why| console::warn(why));
        Ok(problems)
    }

    /// The same, with those that cannot be judged, and without a word about them.
    pub fn load_all(&self, course: &Course, ids: &[String]) -> Result<Vec<Problem>> {
        let mut problems = course.load(ids)?;
        for limits in problems.iter_mut().map(|problem| &mut problem.limits) {
            self.time_limit.inspect(|time| limits.set_time(*time));
            limits.memory = self.memory_limit.unwrap_or(limits.memory);
        }
        for problem in problems.iter_mut().filter(|problem| problem.time_is_unknown()) {
            if self.time_limit.is_none() && problem.why_skipped().is_none() {
                let words =
                    format!("Measuring the time limit of {}, once\n", text::safe(&problem.id));
                let engine = self.engine(course, Cache::open()?, &[])?;
                engine.settle_time_limit(problem, &|| console::tell(&words))?;
            }
        }
        Ok(problems)
    }

    /// An engine that hides the course, the current folder and `secrets` from programs.
    pub fn engine(&self, course: &Course, cache: Cache, secrets: &[&Path]) -> Result<Engine> {
        let jobs = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        let options = Options {
            sandbox: self.sandbox.level(),
            jobs: jobs.map_or(1, NonZeroUsize::get),
            time_factor: self.time_factor.unwrap_or(1.0),
            reuse_results: !self.no_cache,
            fail_fast: false,
        };
        let own = [&course.root, &course.folder, Path::new(".")].into_iter().chain(course.dirs());
        let secrets = own.chain(secrets.iter().copied()).map(Path::to_owned).collect();
        Engine::open(course.settings.languages.clone(), options, cache, secrets)
    }

    /// The flags that can change a verdict, to put in a command that repeats one.
    pub fn words(&self) -> Vec<String> {
        let time = self.time_limit.map(|time| format!("--time-limit={}s", time.as_secs_f64()));
        let factor = self.time_factor.map(|factor| format!("--time-factor={factor}"));
        let memory = self
            .memory_limit
            .map(|bytes| format!("--memory-limit={}MiB", bytes as f64 / units::MIB as f64));
        let sandbox = self.sandbox.level().map(|level| format!("--sandbox={}", level.name()));
        [time, factor, memory, sandbox].into_iter().flatten().collect()
    }
}

/// Which problems and cases are judged.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct Selection {
    /// Only this problem; repeat it for more
    #[arg(long = "problem", value_name = "ID")]
    pub ids: Vec<String>,
    /// Only the cases with this name, in this folder, or matching this pattern, such as 'basic/*'
    #[arg(long = "case", value_name = "GLOB")]
    pub cases: Vec<String>,
    /// Skip a program's remaining cases after its first failure
    #[arg(long)]
    pub fail_fast: bool,
}

impl Selection {
    /// Keeps the selected cases, and the problems that have any.
    pub fn narrow(&self, problems: &mut Vec<Problem>) -> Result<()> {
        if self.cases.is_empty() {
            return Ok(());
        }
        // A name with brackets in it may be no pattern, and still is a name.
        let globs: Vec<_> =
            self.cases.iter().map(|case| Some(Glob::new(case).ok()?.compile_matcher())).collect();
        let selects = |at: usize, name: &str| {
            Path::new(name).starts_with(&self.cases[at])
                || globs[at].as_ref().is_some_and(|glob| glob.is_match(name))
        };
        let names =
            || problems.iter().flat_map(|problem| &problem.cases).map(|case| case.name.as_str());
        if let Some(at) = (0..globs.len()).find(|&at| !names().any(|name| selects(at, name))) {
            return Err(Error::new(format!("no case matches `{}`", self.cases[at]))
                .hint(format!("the cases are {}", text::list(names()))));
        }
        for problem in problems.iter_mut() {
            problem.keep_cases(|case| (0..globs.len()).any(|at| selects(at, &case.name)));
        }
        problems.retain(|problem| !problem.cases.is_empty());
        Ok(())
    }
}
