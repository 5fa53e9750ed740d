//! Flags that several commands share.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ColorChoice, ValueEnum};
use serde::Serialize;

use super::console;
use crate::engine::Options;
use crate::error::Result;
use crate::grading::{self, Grader, RunSettings, Source, load_problems, set_aside};
use crate::load::Course;
use crate::model::{Assignment, Problem};
use crate::sandbox::Level;
use crate::{text, units};

// The flags that every command takes. This is no doc comment, which clap would print.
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
        Course::find(self.problems.as_deref())
    }

    /// Prints `document` or the text that `screen` makes, as `--format` asks.
    pub fn print(&self, document: &impl Serialize, screen: impl FnOnce() -> String) -> Result<()> {
        match self.format {
            Format::Json => console::print_json(document),
            Format::Text => console::print(&screen()),
        }
    }

    /// The flag that names the problems folder again, if it was named.
    pub fn flags(&self) -> Option<String> {
        self.problems.as_ref().map(|folder| format!("--problems={}", folder.display()))
    }
}

/// How programs are run.
#[derive(Debug, Clone, Copy, clap::Args)]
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
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = sandbox_parser())]
    pub sandbox: SandboxChoice,
    /// Only `run` sets this: in a class, one student must not use up the time of another.
    #[arg(skip)]
    pub deadline: Option<Instant>,
}

// These flags name what `grade` and `similar` compare a class with.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Similar programs")]
pub struct Background {
    /// Code that students were given besides the starter, which does not count; repeat it for more
    #[arg(long, value_name = "DIR")]
    base: Vec<PathBuf>,
    /// An earlier term's submissions, to compare with too; repeat it for more
    #[arg(long, value_name = "SOURCE")]
    past: Vec<PathBuf>,
}

impl Background {
    pub fn paths(&self) -> grading::Background<'_> {
        grading::Background { base: &self.base, past: &self.past }
    }
}

/// Where a class is, by the flags or else by judge.toml.
pub struct ClassFiles<'a> {
    /// The folder in which `submissions` and `results` lie by default.
    pub base: &'a Path,
    pub source: PathBuf,
    /// The roster, unless it is that of the whole course.
    pub own_roster: Option<&'a Path>,
    pub roster: Option<&'a Path>,
}

impl<'a> ClassFiles<'a> {
    pub fn find(
        course: &'a Course,
        assignment: Option<&Assignment>,
        source: &Option<PathBuf>,
        roster: &'a Option<PathBuf>,
    ) -> Self {
        // From a folder deep in the course, the defaults are those at its top.
        let is_here = source.is_some() || Path::new("submissions").exists();
        let base = if is_here { Path::new("") } else { &course.root };
        let (schedule, id) = (&course.settings.schedule, assignment.map(|it| it.id.as_str()));
        let own_folder = id.map(|id| base.join("submissions").join(id)).filter(|it| it.is_dir());
        let files = schedule.files_of(id);
        let source = source.clone().or(files.source.clone()).or(own_folder);
        let source = source.unwrap_or_else(|| base.join("submissions"));
        let own_roster = roster.as_deref().or(files.roster.as_deref());
        Self { base, source, own_roster, roster: own_roster.or(schedule.roster.as_deref()) }
    }
}

/// The level that `--sandbox` asks for, which is `None` for `auto`.
pub type SandboxChoice = Option<Level>;

pub fn sandbox_parser() -> impl TypedValueParser<Value = SandboxChoice> {
    let levels = [Level::Namespaces, Level::Landlock, Level::None];
    let names = PossibleValuesParser::new(["auto"].into_iter().chain(levels.map(Level::name)));
    names.map(move |name| levels.into_iter().find(|level| level.name() == name))
}

/// The program that the arguments name, if they name one.
pub fn source(program: &Option<PathBuf>, command: &[OsString]) -> Option<Source> {
    let command = (!command.is_empty()).then(|| Source::Command(command.to_vec()));
    command.or(program.clone().map(Source::Path))
}

pub fn announce_measuring(problem: &Problem) {
    console::tell(&format!("Measuring the time limit of {}, once\n", text::safe(&problem.id)));
}

pub fn parse_factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor| (0.01..=1000.0).contains(factor));
    factor.ok_or("give a number from 0.01 to 1000")
}

impl Running {
    pub fn settings(&self, fail_fast: bool) -> RunSettings {
        let jobs = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        let options = Options {
            sandbox: self.sandbox,
            jobs: jobs.map_or(1, NonZeroUsize::get),
            time_factor: self.time_factor.unwrap_or(1.0),
            reuse_results: !self.no_cache,
            fail_fast,
            keeps_all_details: false,
            deadline: self.deadline,
        };
        RunSettings { options, time_limit: self.time_limit, memory_limit: self.memory_limit }
    }

    /// The problems with these ids, or all. Those that cannot be judged are named and left out.
    pub fn load(&self, course: &Course, ids: &[String]) -> Result<Vec<Problem>> {
        let mut problems = load_problems(course, ids, &self.settings(false), &announce_measuring)?;
        set_aside(&mut problems)?.iter().for_each(|why| console::warn(why));
        Ok(problems)
    }

    pub fn grader(&self, course: &Course, fail_fast: bool) -> Result<Grader> {
        Grader::open(course, self.settings(fail_fast).options, &[])
    }

    /// The flags that can change a verdict, to put in a command that repeats one.
    pub fn flags(&self) -> Vec<String> {
        let time = self.time_limit.map(|time| format!("--time-limit={}s", time.as_secs_f64()));
        let factor = self.time_factor.map(|factor| format!("--time-factor={factor}"));
        let mebibytes = self.memory_limit.map(|bytes| bytes as f64 / units::MIB as f64);
        let memory = mebibytes.map(|size| format!("--memory-limit={size}MiB"));
        let sandbox = self.sandbox.map(|level| format!("--sandbox={}", level.name()));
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
