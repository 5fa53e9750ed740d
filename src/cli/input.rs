//! `judge run --input`, and what it shares with `judge stress`: one program on inputs that are no case.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use serde::Serialize;

use super::args::{Format, Global, Running};
use super::target::Target;
use super::{Outcome, console, progress};
use crate::engine::{Cache, Engine, Task, Test};
use crate::error::{At, Error, Result};
use crate::explain::{Bench, Trial};
use crate::problem::CaseFile;
use crate::report::terminal::{self, Page, Styled, style};
use crate::results::{ProgramResult, Report};
use crate::submission::Match;
use crate::text;
use crate::units::{MIB, show_size, show_time};
use crate::verdict::Verdict;

const LARGEST_INPUT: u64 = 256 * MIB;
const SHOWN_LINES: usize = 200;

pub struct Session<'a> {
    pub target: &'a Target,
    pub task: &'a Task<'a>,
    global: &'a Global,
    engine: &'a Engine,
}

/// Builds the one program that `target` names, and has `work` try it. Shows a compile error itself.
pub fn with_bench(
    target: &Target,
    running: &Running,
    global: &Global,
    work: impl FnOnce(&Session<'_>, &Bench<'_>) -> Result<Outcome>,
) -> Result<Outcome> {
    let problems = running.load(&target.course, &target.ids)?;
    let task = target.single(&problems)?;
    let engine = running.engine(&target.course, Cache::open()?, &[])?;
    let session = Session { target, task: &task, global, engine: &engine };
    let mut result = match progress::with_status("Building", |_| Bench::new(&engine, &task))? {
        Ok(bench) => return work(&session, &bench),
        Err(result) => *result,
    };
    target.explain_missing(&mut result);
    match global.format {
        Format::Json => console::print_json(&session.report(result))?,
        Format::Text => console::print(&console::screen().program(&result.redact(false), None))?,
    }
    Ok(Outcome::Failure)
}

impl Outcome {
    pub(super) fn of(result: &ProgramResult) -> Self {
        if result.verdict == Verdict::Ac { Self::Success } else { Self::Failure }
    }
}

impl Session<'_> {
    fn report(&self, result: ProgramResult) -> Report {
        let title = self.target.course.settings.title.clone();
        self.engine.report(title, std::slice::from_ref(self.task.problem), vec![result])
    }

    /// The usual document, with `facts` under one more key.
    pub fn print_json(
        &self,
        result: ProgramResult,
        key: &str,
        facts: &impl Serialize,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Document<'a, T> {
            #[serde(flatten)]
            report: Report,
            #[serde(flatten)]
            more: std::collections::BTreeMap<&'a str, T>,
        }
        console::print_json(&Document { report: self.report(result), more: [(key, facts)].into() })
    }

    fn label(&self) -> &str {
        match &self.task.program {
            Match::Found(program) => &program.label,
            Match::Missing | Match::Review(_) => "",
        }
    }

    /// The arguments that name this problem and program again, with `flags` in their place.
    pub fn words(&self, flags: impl Iterator<Item = String>) -> Vec<String> {
        let (first, last) = self.target.words(&self.task.problem.id, self.label());
        let problems = self.global.problems.iter().map(|it| format!("--problems={}", it.display()));
        first.into_iter().chain(flags).chain(problems).chain(last).collect()
    }

    /// A page that begins with the problem and the program.
    pub fn page(&self) -> Page {
        let mut page = console::screen().page();
        let title = Styled::new(&self.task.problem.id, style::BOLD)
            .and(format!("  {}", self.label()), style::PLAIN);
        page.line(title.cut_middle(page.width()));
        page
    }

    pub fn close(&self, page: &mut Page, notes: &[String]) {
        for note in notes {
            page.gap();
            page.prose(Styled::new("Note: ", style::ACCENT.bold()), note, style::PLAIN);
        }
        page.gap();
        terminal::sandbox(page, self.engine.level().name());
    }
}

/// What the JSON document has under `input`.
#[derive(Serialize)]
struct Facts<'a> {
    /// Otherwise `AC` says only that the program ended well.
    checked: bool,
    /// The first few MiB.
    output: &'a str,
    stderr: &'a str,
    notes: &'a [String],
}

pub fn is_stdin(file: &Path) -> bool {
    file == Path::new("-")
}

pub fn run(target: &Target, file: &Path, running: &Running, global: &Global) -> Result<Outcome> {
    with_bench(target, running, global, |session, bench| {
        let bytes = read(file)?;
        let input = if bench.problem.is_exact() {
            CaseFile::Bytes(bytes)
        } else {
            CaseFile::cleaned(&bytes)
        };
        let mut notes = Vec::new();
        let trial = progress::with_status("Running", |_| try_on(bench, input, &mut notes))?;
        let path = (!is_stdin(file)).then(|| text::path(file));
        let result = bench.result(&trial, "your input", path)?;
        let (ending, attempt) = (Outcome::of(&result), &trial.attempt);
        let output = String::from_utf8_lossy(&attempt.output.head);
        let stderr = String::from_utf8_lossy(&attempt.execution.stderr);
        let facts =
            Facts { checked: trial.is_checked, output: &output, stderr: &stderr, notes: &notes };
        match global.format {
            Format::Json => session.print_json(result, "input", &facts)?,
            Format::Text => console::print(&screen(session, &trial, &facts, result))?,
        }
        Ok(ending)
    })
}

fn read(file: &Path) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = match is_stdin(file) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(file).at("read", file)?),
    };
    if is_stdin(file) && io::stdin().is_terminal() {
        console::tell("Type or paste the input, then press Ctrl-D on a line of its own.\n");
    }
    let mut bytes = Vec::new();
    source.take(LARGEST_INPUT + 1).read_to_end(&mut bytes).at("read", file)?;
    if bytes.len() as u64 > LARGEST_INPUT {
        return Err(Error::new(format!(
            "{} is larger than {}",
            text::path(file),
            show_size(LARGEST_INPUT)
        ))
        .hint("add it to the problem as a case instead"));
    }
    Ok(bytes)
}

/// The reference's output means nothing for an input that the statement does not allow.
fn try_on(bench: &Bench<'_>, input: CaseFile, notes: &mut Vec<String>) -> Result<Trial> {
    let Bench { engine, problem, .. } = bench;
    let mut test = Test::of(input);
    let mut objection = engine.objection(problem, &test)?;
    // Many editors leave the last line without its end, which validators tend to insist on.
    if let (Some(_), CaseFile::Bytes(bytes)) = (&objection, &test.input)
        && !bytes.ends_with(b"\n")
    {
        let ended = Test::of(CaseFile::Bytes([bytes, &b"\n"[..]].concat()));
        if engine.objection(problem, &ended)?.is_none() {
            notes.push("Your input lacks its final line end, so one was added.".into());
            (test, objection) = (ended, None);
        }
    }
    let why = match objection {
        Some(words) if problem.is_interactive() => {
            return Err(Error::new("the problem's validator rejects this input").cause(words));
        }
        Some(words) => format!("the problem's validator rejects this input: {words}"),
        None if !bench.can_check() => "there is no reference solution here".to_owned(),
        None => match bench.check(test.clone())? {
            Err(fault) if !problem.is_interactive() => fault.to_string(),
            trial => return trial,
        },
    };
    notes.push(format!("The output was not checked, since {}.", why.trim_end_matches('.')));
    bench.run(test)?
}

fn screen(
    session: &Session<'_>,
    trial: &Trial,
    facts: &Facts<'_>,
    result: ProgramResult,
) -> String {
    let (mut page, run) = (session.page(), &trial.attempt.execution);
    if result.verdict != Verdict::Ac {
        let mut end = console::screen().page();
        session.close(&mut end, facts.notes);
        let failure = console::screen().failure(&result.redact(false), None);
        return [page.finish(), failure, end.finish()].join("\n");
    }
    section(&mut page, "Your output", facts.output, trial.attempt.output.bytes);
    if !facts.stderr.is_empty() {
        section(&mut page, "Error output (stderr)", facts.stderr, run.stderr.len() as u64);
    }
    let verdict = match facts.checked {
        true => Styled::new("✓ AC  Your output is right", style::GOOD.bold()),
        false => Styled::new("Your program ran to its end", style::BOLD),
    };
    let verdict = match trial.attempt.credit.filter(|&credit| credit < 1.0) {
        Some(credit) => {
            let words = format!("Your output earns {:.0}% of the points", (credit * 100.0).floor());
            Styled::new(words, style::BOLD)
        }
        None => verdict,
    };
    page.gap();
    page.hang(
        "",
        verdict.and(format!(" · {}, {}", show_time(run.cpu), show_size(run.memory)), style::DIM),
    );
    session.close(&mut page, facts.notes);
    page.finish()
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
