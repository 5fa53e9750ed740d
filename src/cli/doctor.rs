//! `judge doctor`

use std::time::Duration;

use serde::Serialize;

use super::args::{Format, Global, SandboxChoice};
use super::{Outcome, console};
use crate::engine::{Build, Cache, Engine, Options, describe};
use crate::error::{Error, Result};
use crate::language::{Language, Languages, Tool};
use crate::problem::{Course, settings_path};
use crate::report::terminal::{Align, Page, Styled, Table, style};
use crate::results::SCHEMA;
use crate::sandbox::{Exit, Level, Limits, Refusal};
use crate::units::{MIB, milliseconds, show_size, show_time};

/// Check this machine: the sandbox, and a trial run in each language
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge doctor
  judge doctor --sandbox landlock  Check one level

Exit codes: 0 all that is installed works, 1 a trial failed, 2 the level cannot be had.")]
pub struct Args {
    /// The level to check; one that cannot be had is an error
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "auto")]
    sandbox: SandboxChoice,
}

const TRIAL_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(10),
    wall: Duration::from_secs(20),
    memory: 256 * MIB,
    output: MIB,
    disk: 64 * MIB,
};

#[derive(Serialize)]
struct Findings<'a> {
    schema: u32,
    sandbox: Level,
    /// The stronger levels, and why each is not in use.
    unavailable: &'a [Refusal],
    /// The promises that the level cannot keep here.
    gaps: Vec<&'static str>,
    languages: Vec<Trial<'a>>,
}

#[derive(Serialize)]
struct Trial<'a> {
    id: &'a str,
    name: &'a str,
    status: Status,
    version: Option<String>,
    cpu_ms: Option<f64>,
    memory_kib: Option<u64>,
    message: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Failed,
    Missing,
    /// The language has no trial program.
    Untried,
}

pub fn doctor(args: &Args, global: &Global) -> Result<Outcome> {
    let engine = open(args, global)?;
    let languages = std::thread::scope(|scope| {
        let engine = &engine;
        let start = |language| scope.spawn(move || Trial::of(engine, language));
        let trials: Vec<_> = engine.languages.iter().map(start).collect();
        let join = |trial: std::thread::ScopedJoinHandle<_>| {
            trial.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        trials.into_iter().map(join).collect()
    });
    let sandbox = engine.sandbox();
    let findings = Findings {
        schema: SCHEMA,
        sandbox: sandbox.level(),
        unavailable: sandbox.refusals(),
        gaps: sandbox.gaps(),
        languages,
    };
    match global.format {
        Format::Json => console::print_json(&findings)?,
        Format::Text => {
            let mut page = console::screen().page();
            write_sandbox(&mut page, &findings);
            write_languages(&mut page, &findings.languages);
            console::print(&page.finish())?;
        }
    }
    let failed = findings.languages.iter().any(|trial| trial.status == Status::Failed);
    Ok(if failed { Outcome::Failure } else { Outcome::Success })
}

/// In a course, its own languages are tried too. There need not be one.
fn open(args: &Args, global: &Global) -> Result<Engine> {
    let here = std::env::current_dir().unwrap_or_default();
    let configured = here.ancestors().any(|folder| settings_path(folder).is_file());
    let course: Option<Course> =
        (configured || global.problems.is_some()).then(|| global.course()).transpose()?;
    let options = Options {
        sandbox: args.sandbox.level(),
        jobs: 1,
        time_factor: 1.0,
        reuse_results: false,
        fail_fast: false,
    };
    let (languages, secrets) = match course {
        Some(course) => (course.settings.languages, vec![course.root, course.folder]),
        None => (Languages::builtin(), Vec::new()),
    };
    Engine::open(languages, options, Cache::open()?, secrets)
}

impl<'a> Trial<'a> {
    fn of(engine: &Engine, language: &'a Language) -> Self {
        let (id, name) = (&language.id, &language.name);
        let mut trial = Self {
            id,
            name,
            status: Status::Untried,
            version: None,
            cpu_ms: None,
            memory_kib: None,
            message: None,
        };
        if let Err(error) = trial.run(engine, language) {
            let installed = language.tools().iter().all(|tool| Tool::find(tool).is_some());
            trial.status = if installed { Status::Failed } else { Status::Missing };
            let (parts, remedy) =
                (error.parts(), error.parts().hint.clone().filter(|_| !installed));
            let cause = parts.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
            trial.message = Some(remedy.unwrap_or(format!("{}{cause}", parts.message)));
        }
        trial
    }

    fn run(&mut self, engine: &Engine, language: &Language) -> Result<()> {
        self.version.clone_from(&engine.toolchain(language)?.version);
        let program = match engine.build_trial(language)? {
            Some(Build::Ready(program)) => program,
            Some(Build::Failed(words)) => {
                return Err(Error::new("the trial does not build").cause(words));
            }
            None => {
                self.message =
                    Some("to have it tried, give it a `trial` program that prints ok".into());
                return Ok(());
            }
        };
        let (stdout, finished) = engine.capture(&program.job(&[""; 0], TRIAL_LIMITS))?;
        let run = &finished.execution;
        if run.exit != Exit::Code(0) {
            let failure = Error::new(format!("the trial {}", describe::exit(run.exit)));
            let words = String::from_utf8_lossy(&run.stderr);
            return Err(words.lines().next().into_iter().fold(failure, Error::cause));
        } else if stdout.trim_ascii() != b"ok" {
            return Err(Error::new("the trial does not print `ok`"));
        }
        self.status = Status::Ok;
        (self.cpu_ms, self.memory_kib) = (Some(milliseconds(run.cpu)), Some(run.memory >> 10));
        Ok(())
    }
}

fn write_sandbox(page: &mut Page, findings: &Findings<'_>) {
    let (colour, meaning) = match findings.sandbox {
        Level::Namespaces => (style::GOOD, "each program has its own files, processes and network"),
        Level::Landlock => {
            (style::GOOD, "each program is kept from your files, processes and network")
        }
        Level::None => (
            style::WARNING,
            "programs are limited but not confined, so run only those that you trust",
        ),
    };
    let level = Styled::new(findings.sandbox.name(), colour.bold());
    page.hang(
        Styled::new("Sandbox: ", style::BOLD),
        level.and(format!(" ({meaning})"), style::PLAIN),
    );
    for Refusal { level, reason, remedy } in findings.unavailable {
        page.gap();
        page.line(Styled::new(
            format!("The stronger level `{}` is not available", level.name()),
            style::WARNING,
        ));
        page.prose(Styled::new("  why:    ", style::DIM), reason, style::PLAIN);
        page.prose(Styled::new("  remedy: ", style::DIM), remedy, style::PLAIN);
    }
    page.gap();
    page.line(Styled::new("What it cannot promise here", style::BOLD));
    for gap in &findings.gaps {
        page.prose("  - ", gap, style::PLAIN);
    }
}

fn write_languages(page: &mut Page, trials: &[Trial<'_>]) {
    let mut table = Table::titled([
        ("Language", Align::Left),
        ("Trial", Align::Left),
        ("Time", Align::Right),
        ("Memory", Align::Right),
        ("Version", Align::Left),
    ]);
    for trial in trials {
        let status = match trial.status {
            Status::Ok => Styled::new("ok", style::GOOD),
            Status::Failed => Styled::new("failed", style::BAD),
            Status::Missing => Styled::new("not installed", style::WARNING),
            Status::Untried => Styled::new("not tried", style::DIM),
        };
        let time = trial.cpu_ms.map(|cpu| show_time(Duration::from_secs_f64(cpu / 1000.0)));
        let memory = trial.memory_kib.map(|kib| show_size(kib << 10));
        let [time, memory, version] =
            [time, memory, trial.version.clone()].map(|cell| cell.unwrap_or_default().into());
        table.row([trial.name.into(), status, time, memory, version]);
    }
    page.gap();
    table.write(page, 0);
    for trial in trials {
        if let Some(message) = &trial.message {
            page.gap();
            page.prose(
                Styled::new(format!("{}: ", trial.name), style::BOLD),
                message,
                style::PLAIN,
            );
        }
    }
}
