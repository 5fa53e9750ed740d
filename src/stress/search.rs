//! Looks for an input on which a program fails, and makes it small.

use std::iter::{repeat_n, successors};
use std::time::{Duration, Instant};

use super::adhoc::{AdHoc, Trial};
use super::shrink::shrink;
use crate::engine::{StudentFile, describe, load_test, tools};
use crate::error::{Error, Result};
use crate::explain::crash_signature;
use crate::model::{AuthorProgram, CaseFile, Problem};
use crate::text;
use crate::units::{MIB, show_size};
use crate::verdict::Verdict;

/// Small inputs are cheap and shrink best, so a sweep tries several of each of the first sizes.
const SMALL_SIZES: u64 = 8;
const INPUTS_PER_SMALL_SIZE: usize = 4;
/// A larger input is shown as it was found.
const MAX_SHRUNK_BYTES: u64 = 64 * MIB;

/// How far to search.
pub struct SearchOptions {
    pub seed: u64,
    pub inputs: u64,
    pub max_size: u64,
    /// The search may take this long, and shrinking as long again.
    pub time: Duration,
    /// Whether hidden cases count as visible.
    pub reveal: bool,
}

/// What a search tried and found.
#[derive(Default)]
pub struct SearchReport {
    /// How many generated inputs and how many visible cases the program ran on.
    pub generated: u64,
    pub cases: u64,
    pub counterexample: Option<Counterexample>,
    /// What could not be done, and what it would take.
    pub notes: Vec<String>,
}

/// An input on which the program fails, after shrinking.
pub struct Counterexample {
    pub trial: Trial,
    pub origin: Origin,
    /// The size of the input as it was found.
    pub found_bytes: u64,
    pub shrunk_bytes: u64,
}

/// Where a failing input came from.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Origin {
    Generated { seed: u64, size: u64 },
    Case { case: String },
}

/// Tells whether a failing input may be shown.
pub(super) type Filter<'a> = &'a dyn Fn(&Trial) -> bool;

pub(super) struct Search<'a> {
    adhoc: &'a AdHoc<'a>,
    options: &'a SearchOptions,
    on_status: &'a dyn Fn(String),
    report: SearchReport,
    /// How many inputs passed with less than full credit.
    partial: usize,
}

/// The same options try the same inputs in the same order, as far as the time allows.
/// `on_status` is told what the search is doing.
pub fn stress(
    adhoc: &AdHoc<'_>,
    options: &SearchOptions,
    on_status: &dyn Fn(String),
) -> Result<SearchReport> {
    let problem = adhoc.problem;
    for tool in problem.validators.iter().chain(&problem.generator) {
        adhoc.engine.builder.tool(tool)?;
    }
    let mut search = Search::new(adhoc, options, on_status);
    let mut found = None;
    match &problem.generator {
        Some(_) if !takes_plain_input(problem) => search.note(
            "The cases have arguments or files, which a generator cannot give, so it was not used.",
        ),
        Some(generator) => found = search.generated_inputs(generator, &|_| true)?,
        None => search.note(
            "This problem has no generator, so only its visible cases could be tried. For new \
             inputs, it needs a generator.* beside its problem.toml.",
        ),
    }
    if found.is_none() {
        found = search.visible_cases()?;
    }
    if search.partial > 0 {
        let inputs = text::count(search.partial, "input");
        search.note(format!("On {inputs}, the output earns only a part of the points."));
    }
    if !adhoc.can_check() {
        search.note(
            "There is no reference solution here, so on new inputs only crashes and exceeded \
             limits show. To find and shrink wrong answers, put any correct program, however \
             simple, in the problem's folder as solutions/reference.*.",
        );
    }
    if let Some((trial, origin)) = found {
        let (_, found_bytes) = trial.test.run.input.prefix(0)?;
        let trial = search.shrunk(trial, &|_| true)?;
        let (_, shrunk_bytes) = trial.test.run.input.prefix(0)?;
        if problem.validators.is_empty() && shrunk_bytes < found_bytes {
            search.note(
                "This problem has no validator, so parts were only taken out, with their counts \
                 kept true. Check that the statement allows what is left.",
            );
        }
        let counterexample = Counterexample { trial, origin, found_bytes, shrunk_bytes };
        search.report.counterexample = Some(counterexample);
    }
    Ok(search.report)
}

impl<'a> Search<'a> {
    pub fn new(
        adhoc: &'a AdHoc<'a>,
        options: &'a SearchOptions,
        on_status: &'a dyn Fn(String),
    ) -> Self {
        Self { adhoc, options, on_status, report: SearchReport::default(), partial: 0 }
    }

    fn note(&mut self, note: impl Into<String>) {
        self.report.notes.push(note.into());
    }

    fn fails(&mut self, Trial { attempt, .. }: &Trial) -> bool {
        let fails = attempt.verdict().is_failure();
        self.partial += usize::from(!fails && attempt.credit().is_some_and(|credit| credit < 1.0));
        fails
    }

    pub fn generated_inputs(
        &mut self,
        generator: &AuthorProgram,
        allows: Filter,
    ) -> Result<Option<(Trial, Origin)>> {
        let (AdHoc { engine, problem, .. }, began) = (self.adhoc, Instant::now());
        let (mut invalid, mut rejection) = (0, None);
        let sizes = sweep(self.options.max_size).into_iter().cycle();
        for (index, size) in (0..self.options.inputs).zip(sizes) {
            if index > 0 && began.elapsed() >= self.options.time {
                break;
            }
            let passed = text::count(index as usize, "input");
            (self.on_status)(format!("Searching: {passed} passed, now size {size}"));
            let seed = seed_of(self.options.seed, index);
            let made_by = || format!("`{} {seed} {size}`", text::path(&generator.path));
            let input = CaseFile::Bytes(tools::generate(engine, generator, seed, size)?);
            let test = problem.template.with_files(input, None);
            if let Some(message) = tools::rejection(engine, problem, &test)? {
                invalid += 1;
                rejection.get_or_insert_with(|| format!("{}: {message}", made_by()));
                continue;
            }
            let blame = |fault: Error| {
                fault.hint(format!("the fault is the problem's; the input came from {}", made_by()))
            };
            let trial = self.adhoc.against_reference(test)?.map_err(blame)?;
            self.report.generated += 1;
            if self.fails(&trial) && allows(&trial) {
                return Ok(Some((trial, Origin::Generated { seed, size })));
            }
        }
        let Some(first) = rejection else { return Ok(None) };
        if self.report.generated == 0 {
            return Err(Error::new("the validator rejects every generated input")
                .cause(first)
                .hint("the fault is the problem's: mend its generator or its validator"));
        }
        let invalid = text::count(invalid, "generated input");
        self.note(format!(
            "The validator rejected {invalid}, which did not count. The first is {first}"
        ));
        Ok(None)
    }

    /// An author's case may hit what the generator does not.
    fn visible_cases(&mut self) -> Result<Option<(Trial, Origin)>> {
        let (AdHoc { engine, problem, .. }, began) = (self.adhoc, Instant::now());
        let own = problem.cases.iter().filter(|case| case.test.has_input());
        let visible: Vec<_> = own.filter(|case| !case.hidden || self.options.reveal).collect();
        if visible.is_empty() && self.report.generated == 0 {
            return Err(Error::new(format!("there is no input of `{}` to try", problem.id))
                .hint("it needs a visible case, or a generator.* beside its problem.toml"));
        }
        for case in &visible {
            if self.report.cases > 0 && began.elapsed() >= self.options.time {
                let left = text::count(visible.len() - self.report.cases as usize, "visible case");
                self.note(format!("There was no time for {left}; --time allows more."));
                break;
            }
            (self.on_status)("Searching: the visible cases".into());
            let trial = self.adhoc.attempt(load_test(&engine.host.cache, problem, case)?.0)??;
            self.report.cases += 1;
            if self.fails(&trial) {
                return Ok(Some((trial, Origin::Case { case: case.name.clone() })));
            }
        }
        Ok(None)
    }

    /// The smallest valid input found that fails in the same way.
    pub fn shrunk(&mut self, found: Trial, allows: Filter) -> Result<Trial> {
        let (adhoc @ AdHoc { engine, problem, .. }, on_status) = (self.adhoc, self.on_status);
        let (input, size) = found.test.run.input.prefix(MAX_SHRUNK_BYTES)?;
        if found.attempt.verdict() == Verdict::Wa && !adhoc.can_check() {
            return Ok(found);
        }
        if !found.test.expect.is_just_answer() {
            self.note("The input is not shrunk, since the case expects more than an output.");
            return Ok(found);
        }
        let Some(input) = String::from_utf8(input).ok().filter(|_| size <= MAX_SHRUNK_BYTES) else {
            self.note("The input is too large to shrink, or is no text.");
            return Ok(found);
        };
        let (files, deadline) = (adhoc.recipe.student_files(), Instant::now() + self.options.time);
        let signature = failure_signature(&found, &files);
        // A smaller input keeps the case's arguments, files and rules.
        let (template, mut best) = (found.test.with_files(CaseFile::default(), None), found);
        let status =
            |text: &str| format!("Found a failure. Shrinking it: {}", show_size(text.len() as u64));
        let mut fails_alike = |candidate: &str| {
            let test = template.with_files(CaseFile::Bytes(candidate.into()), None);
            // A validator that cannot cope with an input has not accepted it.
            if let Ok(None) = tools::rejection(engine, problem, &test)
                && let Ok(trial) = adhoc.against_reference(test)?
                && failure_signature(&trial, &files) == signature
                && allows(&trial)
            {
                on_status(status(candidate));
                best = trial;
                return Ok(true);
            }
            Ok(false)
        };
        on_status(status(&input));
        if !shrink(&input, !problem.validators.is_empty(), deadline, &mut fails_alike)? {
            self.note(
                "The time for shrinking ran out; with a longer --time the input may get smaller.",
            );
        }
        Ok(best)
    }
}

/// Whether some case consists of an input alone, which is all that a generator gives.
pub(super) fn takes_plain_input(problem: &Problem) -> bool {
    problem.cases.iter().any(|case| case.test.run.is_just_input(&problem.template.run))
}

/// How a run failed, closely enough to tell one bug from another.
fn failure_signature(trial: &Trial, files: &[StudentFile]) -> impl PartialEq + use<> {
    let (verdict, run) = (trial.attempt.verdict(), &trial.attempt.execution);
    // A stack that runs out ends in a fault or at the memory limit, whichever comes first.
    let exit = (verdict == Verdict::Re && !run.stack_exhausted).then_some(run.exit);
    let crash = exit.and_then(|_| crash_signature(&run.stderr, files));
    (verdict, describe::is_idle(run), exit, crash)
}

/// The sizes of one sweep from 1 to `max`, each a fifth larger. A search repeats its sweep.
fn sweep(max: u64) -> Vec<u64> {
    let next = |size: &u64| (*size < max).then(|| size.saturating_add((size / 5).max(1)).min(max));
    let times = |size| repeat_n(size, if size <= SMALL_SIZES { INPUTS_PER_SMALL_SIZE } else { 1 });
    successors(Some(1), next).flat_map(times).collect()
}

/// Neighbouring seeds share no inputs, and every generator's `int` can hold the result.
fn seed_of(seed: u64, index: u64) -> u64 {
    (seed.wrapping_sub(1).wrapping_mul(1_000_003).wrapping_add(index) % i32::MAX as u64) + 1
}
