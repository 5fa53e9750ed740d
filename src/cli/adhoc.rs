//! `judge stress` and `judge run --input`, which try one program on inputs that are no case.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::args::{Global, Running, source};
use super::{Outcome, console, progress};
use crate::error::{At, Error, Result};
use crate::grading::{Entry, Grader, Target};
use crate::model::Check;
use crate::report::file;
use crate::report::overwrite::Inputs;
use crate::report::terminal::{self, Page, Styled, style};
use crate::results::{CaseResult, ProgramResult, Report};
use crate::stress::{self, AdHoc, Counterexample, Origin, SearchOptions, SearchReport, Trial};
use crate::text::{self, count};
use crate::units::{self, MIB, show_size, show_time};
use crate::verdict::Verdict;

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

const DEFAULT_TIME: Duration = Duration::from_secs(6);
const DEFAULT_INPUTS: u64 = 500;
const MAX_INPUT_BYTES: u64 = 256 * MIB;
const SHOWN_LINES: usize = 200;

/// What the JSON document has under `stress`.
#[derive(Serialize)]
struct StressRun<'a> {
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
    #[serde(skip)]
    report: &'a SearchReport,
}

pub fn stress(args: &Args, global: &Global) -> Result<Outcome> {
    let source = source(&args.program, &args.command);
    let target = Target::new(Some(&args.problem), source, &[], global.problems.as_deref())?;
    let options = SearchOptions {
        seed: args.seed,
        inputs: args.inputs.unwrap_or(if args.time.is_some() { u64::MAX } else { DEFAULT_INPUTS }),
        max_size: args.max_size,
        time: args.time.unwrap_or(DEFAULT_TIME),
        reveal: args.reveal,
    };
    with_program(&target, &args.running, global, |session, adhoc| {
        if let Some(path) = &args.save {
            let named = args.command.iter().map(PathBuf::from).chain(args.program.clone());
            Inputs::new(named).check(path, |_| false)?;
            file::prepare(path)?;
        }
        let report = progress::with_status("Building the problem's programs", |bar| {
            stress::stress(adhoc, &options, &|status| bar.set_message(status))
        })?;
        let found = report.counterexample.as_ref();
        let mut run = StressRun {
            seed: args.seed,
            tried: report.generated + report.cases,
            checked: adhoc.can_check(),
            origin: found.map(|found| &found.origin),
            found_bytes: found.map(|found| found.found_bytes),
            input: None,
            saved: None,
            notes: &report.notes,
            report: &report,
        };
        let (mut case, mut saving) = (None, Ok(()));
        if let Some(Counterexample { trial, .. }) = found {
            let (input, size) = trial.test.run.input.prefix(u64::MAX)?;
            if let Some(path) = &args.save {
                saving = file::write(path, |file| file.write_all(&input));
                run.saved = saving.is_ok().then(|| text::path(path));
            }
            run.input = (size <= MIB).then(|| String::from_utf8_lossy(&input).into_owned());
            case = Some(adhoc.case(trial, "this input", run.saved.clone())?);
        }
        let result = adhoc.result(case);
        let document = session.json(&result, "stress", &run);
        global.print(&document, || search_text(args, session, &run, &result))?;
        saving.map(|()| Outcome::success_if(!result.verdict.is_failure()))
    })
}

fn search_text(args: &Args, session: &Session, run: &StressRun, result: &ProgramResult) -> String {
    let (mut top, mut end) = (session.page(), console::page());
    let SearchReport { generated, counterexample, notes, .. } = run.report;
    let Some(Counterexample { trial, origin, found_bytes, shrunk_bytes }) = counterexample else {
        let sought = if run.checked || *generated == 0 { "failure" } else { "crash" };
        let headline = format!("✓ No {sought} found: {} tried", count(run.tried as usize, "input"));
        top.blank_line();
        top.wrapped("", Styled::new(headline, style::GOOD.bold()));
        if *generated > 0 {
            let advice = "For others, change --seed, or allow more --time.";
            let message = format!("{generated} were generated from seed {}. {advice}", args.seed);
            top.prose("  ", &message, style::DIM);
        }
        return session.finish(top, notes);
    };
    let origin = match origin {
        Origin::Generated { seed, size } => {
            format!("generated input number {generated} (seed {seed}, size {size})")
        }
        Origin::Case { case } => format!("the case {case}"),
    };
    let mut lead = format!("Your program fails on {origin}");
    if shrunk_bytes < found_bytes {
        let [before, after] = [*found_bytes, *shrunk_bytes].map(show_size);
        lead += &format!(", which shrank from {before} to {after}");
    }
    top.wrapped("", lead + ".");
    let repeat = |_: &CaseResult| match &run.saved {
        Some(path) if trial.test.run.is_just_input(&session.entry.problem.template.run) => {
            let (mut words, last) = session.target.arguments(&result.problem, session.label());
            words.push(format!("--input={path}"));
            words
                .extend(args.running.flags().into_iter().chain(session.global.flags()).chain(last));
            console::run_command(words)
        }
        _ => String::new(),
    };
    let failure = console::screen().failure(&result.clone().redact(false), Some(&repeat));
    if run.saved.is_none() {
        end.prose("", "To keep this input, add --save FILE.", style::DIM);
    }
    [top.finish(), failure, session.finish(end, notes)].join("\n")
}

/// What the JSON document has under `input`.
#[derive(Serialize)]
struct InputRun<'a> {
    /// Where this is false, `AC` says only that the program ended well.
    checked: bool,
    /// The first few MiB of the output.
    output: &'a str,
    stderr: &'a str,
    notes: &'a [String],
}

pub fn is_stdin(file: &Path) -> bool {
    file == Path::new("-")
}

pub fn input(target: &Target, file: &Path, running: &Running, global: &Global) -> Result<Outcome> {
    with_program(target, running, global, |session, adhoc| {
        let (input, mut notes) = (read_input(file)?, Vec::new());
        let trial = progress::with_status("Running", |_| adhoc.try_own_input(input, &mut notes))?;
        let path = (!is_stdin(file)).then(|| text::path(file));
        let result = adhoc.result(Some(adhoc.case(&trial, "your input", path)?));
        let output = &String::from_utf8_lossy(&trial.attempt.output.head);
        let stderr = &String::from_utf8_lossy(&trial.attempt.execution.stderr);
        let checked = !matches!(trial.test.expect.check, Check::Unchecked);
        let run = InputRun { checked, output, stderr, notes: &notes };
        let document = session.json(&result, "input", &run);
        global.print(&document, || input_text(session, &trial, &run, &result))?;
        Ok(Outcome::success_if(result.verdict == Verdict::Ac))
    })
}

fn read_input(file: &Path) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = match is_stdin(file) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(file).at("read", file)?),
    };
    if is_stdin(file) && io::stdin().is_terminal() {
        console::tell("Type or paste the input, then press Ctrl-D on a line of its own.\n");
    }
    let mut bytes = Vec::new();
    source.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes).at("read", file)?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        let message = format!("{} is larger than {}", text::path(file), show_size(MAX_INPUT_BYTES));
        return Err(Error::new(message).hint("add it to the problem as a case instead"));
    }
    Ok(bytes)
}

fn input_text(session: &Session, trial: &Trial, run: &InputRun, result: &ProgramResult) -> String {
    let (mut page, execution) = (session.page(), &trial.attempt.execution);
    if result.verdict != Verdict::Ac {
        let failure = console::screen().failure(&result.clone().redact(false), None);
        return [page.finish(), failure, session.finish(console::page(), run.notes)].join("\n");
    }
    section(&mut page, "Your output", run.output, trial.attempt.output.bytes);
    if !run.stderr.is_empty() {
        section(&mut page, "Error output (stderr)", run.stderr, execution.stderr.len() as u64);
    }
    let partial = trial.attempt.credit().filter(|&credit| credit < 1.0);
    let verdict = match partial.map(|credit| (credit * 100.0).floor()) {
        Some(it) => Styled::new(format!("Your output earns {it:.0}% of the points"), style::BOLD),
        None if run.checked => Styled::new("✓ AC  Your output is right", style::GOOD.bold()),
        None => Styled::new("Your program ran to its end", style::BOLD),
    };
    let usage = format!(" · {}, {}", show_time(execution.cpu), show_size(execution.memory));
    page.blank_line();
    page.wrapped("", verdict.and(usage, style::DIM));
    session.finish(page, run.notes)
}

fn section(page: &mut Page, title: &str, text: &str, bytes: u64) {
    page.heading(Styled::new(title, style::BOLD));
    let shown = text::Excerpt::head(text.as_bytes(), bytes, SHOWN_LINES);
    // Unlike the excerpt's, these lines are whole: the user asked to see them.
    text.lines().take(SHOWN_LINES).for_each(|line| page.line(line.replace('\t', "    ")));
    if shown.cut {
        page.line(Styled::new(format!("⋮ {} in all", show_size(bytes)), style::DIM));
    } else if text.is_empty() {
        page.line(Styled::new("(empty)", style::DIM));
    }
}

/// One program on one problem, as the arguments named them.
struct Session<'a> {
    target: &'a Target,
    entry: &'a Entry<'a>,
    global: &'a Global,
    grader: &'a Grader,
}

/// The usual JSON document, with one more key.
#[derive(Serialize)]
struct Document<T> {
    #[serde(flatten)]
    report: Report,
    #[serde(flatten)]
    extra: BTreeMap<&'static str, T>,
}

/// Builds the one program that `target` names, and has `work` try it. Shows a compile error itself.
fn with_program(
    target: &Target,
    running: &Running,
    global: &Global,
    work: impl FnOnce(&Session<'_>, &AdHoc<'_>) -> Result<Outcome>,
) -> Result<Outcome> {
    let problems = running.load(&target.course, &target.ids)?;
    let mut entry = target.single(&problems)?;
    if !entry.problem.starts_program() {
        let id = &entry.problem.id;
        let run = text::shell_words(["judge", "run", id]);
        return Err(Error::new(format!("`{id}` takes no input: it has only unit tests"))
            .hint(format!("`{run}` runs them, and --case selects one")));
    }
    let grader = running.grader(&target.course, false)?;
    progress::with_status("Finding the program", |_| grader.settle(&mut entry));
    let session = Session { target, entry: &entry, global, grader: &grader };
    let result = match progress::with_status("Building", |_| AdHoc::new(&grader.engine, &entry))? {
        Ok(adhoc) => return work(&session, &adhoc),
        Err(conclusion) => entry.result(&grader.engine, conclusion),
    };
    let report = session.report(&result);
    global.print(&report, || console::screen().program(&result.redact(false), None))?;
    Ok(Outcome::Failure)
}

impl Session<'_> {
    fn report(&self, result: &ProgramResult) -> Report {
        self.grader.report(std::slice::from_ref(self.entry.problem), vec![result.clone()])
    }

    fn json<T>(&self, result: &ProgramResult, key: &'static str, extra: T) -> Document<T> {
        Document { report: self.report(result), extra: [(key, extra)].into() }
    }

    fn label(&self) -> &str {
        self.entry.found().map_or("", |program| &program.label)
    }

    fn page(&self) -> Page {
        let mut page = console::page();
        let title = Styled::new(&self.entry.problem.id, style::BOLD)
            .and(format!("  {}", self.label()), style::PLAIN);
        page.line(title.cut_middle(page.width()));
        page
    }

    fn finish(&self, mut page: Page, notes: &[String]) -> String {
        for note in notes {
            page.blank_line();
            page.prose(Styled::new("Note: ", style::ACCENT.bold()), note, style::PLAIN);
        }
        page.blank_line();
        terminal::sandbox(&mut page, self.grader.engine.host.sandbox.level().name());
        page.finish()
    }
}
