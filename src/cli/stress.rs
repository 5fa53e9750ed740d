//! `judge stress`

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::args::{Format, Global, Running};
use super::input::{self, Session};
use super::target::{Source, Target};
use super::{Outcome, console, progress};
use crate::error::{Error, Result};
use crate::explain::{self, Bench, Finding, Origin, Plan, Stage};
use crate::report::file;
use crate::report::terminal::{Page, Styled, style};
use crate::results::{CaseResult, ProgramResult};
use crate::submission::{Kind, Match};
use crate::text::{self, count};
use crate::units::{self, MIB, show_size};

/// Find a small input on which a program fails
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge stress maze maze.rs                  Generate inputs, and shrink the first that fails
  judge stress maze.rs --save small.txt      Keep it, for judge run maze.rs --input small.txt
  judge stress maze.rs --seed 2 --time 60s   Try other inputs, for longer")]
pub struct Args {
    /// A problem's id or folder; or, alone, a program that is named after its problem
    #[arg(id = "PROBLEM")]
    problem: PathBuf,
    /// A source file, a folder or an executable [default: found in the current folder]
    program: Option<PathBuf>,
    /// A command to try instead
    #[arg(last = true, conflicts_with = "program")]
    command: Vec<OsString>,
    /// Write the failing input to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How long to search, and how long then to shrink [default: 6s]
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    time: Option<Duration>,
    /// How many inputs to generate at most [default: 500, or with --time as many as fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    inputs: Option<u64>,
    /// The largest SIZE to give the generator
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    max_size: u64,
    /// Try the hidden cases too, and show one that fails
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    running: Running,
}

const TIME: Duration = Duration::from_secs(6);
const INPUTS: u64 = 500;

/// What the JSON document has under `stress`.
#[derive(Serialize)]
struct Facts<'a> {
    seed: u64,
    tried: u64,
    /// Whether wrong answers to generated inputs would be noticed.
    checked: bool,
    origin: Option<&'a Origin>,
    found_bytes: Option<u64>,
    /// The failing input, unless it is large.
    input: Option<String>,
    saved: Option<String>,
    notes: &'a [String],
}

pub fn stress(args: &Args, global: &Global) -> Result<Outcome> {
    let command = (!args.command.is_empty()).then(|| Source::Command(args.command.clone()));
    let source = command.or(args.program.clone().map(Source::Path));
    let target = Target::new(Some(&args.problem), source, &[], global)?;
    input::with_bench(&target, &args.running, global, |session, bench| {
        args.save.as_deref().map(|path| prepare(path, session, args)).transpose()?;
        let outcome = search(args, bench)?;
        let mut facts = Facts {
            seed: args.seed,
            tried: outcome.generated + outcome.cases,
            checked: bench.can_check(),
            origin: outcome.finding.as_ref().map(|finding| &finding.origin),
            found_bytes: outcome.finding.as_ref().map(|finding| finding.found_bytes),
            input: None,
            saved: None,
            notes: &outcome.notes,
        };
        let (mut result, mut saving) = (bench.passed(), Ok(()));
        if let Some(Finding { trial, .. }) = &outcome.finding {
            let (input, size) = trial.test.input.start(u64::MAX)?;
            if let Some(path) = &args.save {
                saving = file::write(path, |file| file.write_all(&input));
                facts.saved = saving.is_ok().then(|| text::path(path));
            }
            facts.input = (size <= MIB).then(|| String::from_utf8_lossy(&input).into_owned());
            result = bench.result(trial, "this input", facts.saved.clone())?;
        }
        let ending = Outcome::of(&result);
        match global.format {
            Format::Json => session.print_json(result, "stress", &facts)?,
            Format::Text => console::print(&screen(args, session, &outcome, &facts, result)?)?,
        }
        saving.map(|()| ending)
    })
}

/// Fails now if the input could not be saved, or would replace the program or a file of the problem.
fn prepare(path: &Path, session: &Session<'_>, args: &Args) -> Result<()> {
    let mut taken: Vec<_> =
        args.command.iter().map(PathBuf::from).chain(args.program.clone()).collect();
    if let Match::Found(program) = &session.task.program {
        match &program.kind {
            Kind::Sources { files, .. } | Kind::Cargo { files, .. } => {
                let languages = &session.target.course.settings.languages;
                let sources = files.iter().filter(|file| languages.of(&file.name).is_some());
                taken.extend(sources.map(|file| file.path.clone()));
            }
            Kind::Executable(path) => taken.push(path.clone()),
            Kind::Command(_) => {}
        }
    }
    if let Ok(real) = path.canonicalize()
        && (real.starts_with(&session.task.problem.dir)
            || taken.iter().any(|it| it.canonicalize().is_ok_and(|it| it == real)))
    {
        return Err(Error::new(format!("cannot save the input as {}", text::path(path)))
            .cause("that file is part of the program or of the problem")
            .hint("give --save a new name, such as failing.txt"));
    }
    file::prepare(path)
}

fn search(args: &Args, bench: &Bench<'_>) -> Result<explain::Outcome> {
    let plan = Plan {
        seed: args.seed,
        inputs: args.inputs.unwrap_or(if args.time.is_some() { u64::MAX } else { INPUTS }),
        largest_size: args.max_size,
        time: args.time.unwrap_or(TIME),
        reveal: args.reveal,
    };
    progress::with_status("Building the problem's programs", |bar| {
        explain::stress(bench, &plan, &|stage| {
            bar.set_message(match stage {
                Stage::Searching { tried, size: Some(size) } => {
                    format!("Searching: {} passed, now size {size}", count(tried as usize, "input"))
                }
                Stage::Searching { .. } => "Searching: the visible cases".to_owned(),
                Stage::Shrinking { bytes } => {
                    format!("Found a failure. Shrinking it: {}", show_size(bytes as u64))
                }
            });
        })
    })
}

fn screen(
    args: &Args,
    session: &Session<'_>,
    outcome: &explain::Outcome,
    facts: &Facts<'_>,
    result: ProgramResult,
) -> Result<String> {
    let (mut top, mut end) = (session.page(), console::screen().page());
    let Some(finding) = &outcome.finding else {
        top.gap();
        passed(&mut top, args, outcome, facts);
        session.close(&mut top, &outcome.notes);
        return Ok(top.finish());
    };
    let origin = match &finding.origin {
        Origin::Generated { seed, size } => {
            format!("generated input number {} (seed {seed}, size {size})", outcome.generated)
        }
        Origin::Case { case } => format!("the case {case}"),
    };
    let (before, (_, after)) = (finding.found_bytes, finding.trial.test.input.start(0)?);
    let shrunk = match after < before {
        true => format!(", which shrank from {} to {}", show_size(before), show_size(after)),
        false => String::new(),
    };
    top.hang("", format!("Your program fails on {origin}{shrunk}."));
    let repeat = |_: &CaseResult| match &facts.saved {
        Some(path) if finding.trial.test.args.is_empty() => {
            let flags = [format!("--input={path}")].into_iter().chain(args.running.words());
            format!("judge run {}", text::shell_words(session.words(flags)))
        }
        _ => String::new(),
    };
    let failure = console::screen().failure(&result.redact(false), Some(&repeat));
    if facts.saved.is_none() {
        end.prose("", "To keep this input, add --save FILE.", style::DIM);
    }
    session.close(&mut end, &outcome.notes);
    Ok([top.finish(), failure, end.finish()].join("\n"))
}

fn passed(page: &mut Page, args: &Args, outcome: &explain::Outcome, facts: &Facts<'_>) {
    let found = if facts.checked || outcome.generated == 0 { "failure" } else { "crash" };
    let tried = count(facts.tried as usize, "input");
    page.hang("", Styled::new(format!("✓ No {found} found: {tried} tried"), style::GOOD.bold()));
    if outcome.generated > 0 {
        let words = format!(
            "{} were generated from seed {}. For others, change --seed, or allow more --time.",
            outcome.generated, args.seed
        );
        page.prose("  ", &words, style::DIM);
    }
}
