//! Looks for an input on which a program fails, and makes it small.

use std::path::Path;
use std::time::{Duration, Instant};

use super::bench::{Bench, Trial};
use super::crash;
use super::shrink::{Freedom, Reply, shrink};
use crate::engine::{OwnFile, Test, describe};
use crate::error::{Error, Result};
use crate::problem::CaseFile;
use crate::sandbox::Exit;
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict;

/// Small inputs are cheap and shrink best, so a sweep tries several of each of the first sizes.
const SMALL_SIZES: u64 = 8;
const EACH_SMALL: usize = 4;

/// A larger input is shown as it was found.
const LARGEST: u64 = 64 * MIB;

pub struct Plan {
    pub seed: u64,
    pub inputs: u64,
    pub largest_size: u64,
    /// For the search, and as much again for shrinking.
    pub time: Duration,
    /// Whether hidden cases count as visible.
    pub reveal: bool,
}

#[derive(Clone, Copy)]
pub enum Stage {
    Searching { tried: u64, size: Option<u64> },
    Shrinking { bytes: usize },
}

#[derive(Default)]
pub struct Outcome {
    /// Generated inputs and visible cases that the program ran on.
    pub generated: u64,
    pub cases: u64,
    pub finding: Option<Finding>,
    /// What could not be done, and what it would take.
    pub notes: Vec<String>,
}

pub struct Finding {
    pub trial: Trial,
    pub origin: Origin,
    pub found_bytes: u64,
}

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Origin {
    Generated { seed: u64, size: u64 },
    Case { case: String },
}

struct Stress<'a> {
    bench: &'a Bench<'a>,
    plan: &'a Plan,
    on_stage: &'a dyn Fn(Stage),
    outcome: Outcome,
    /// How many inputs passed with less than full credit.
    partial: usize,
}

/// The same plan tries the same inputs in the same order, as far as its time allows.
pub fn stress(bench: &Bench<'_>, plan: &Plan, on_stage: &dyn Fn(Stage)) -> Result<Outcome> {
    let problem = bench.problem;
    for path in problem.validators.iter().map(|it| &it.path).chain(&problem.generator) {
        bench.engine.tool(path)?;
    }
    let mut stress = Stress { bench, plan, on_stage, outcome: Outcome::default(), partial: 0 };
    let mut found = match &problem.generator {
        Some(_) if problem.cases.iter().all(|case| !case.args.is_empty()) => {
            stress.note(
                "The cases have arguments, which a generator cannot give, so it was not used.",
            );
            None
        }
        Some(generator) => stress.search(generator)?,
        None => {
            stress.note("This problem has no generator, so only its visible cases could be tried. For new inputs, it needs a generator.* beside its problem.toml.");
            None
        }
    };
    if found.is_none() {
        found = stress.visible_cases()?;
    }
    if stress.partial > 0 {
        let inputs = text::count(stress.partial, "input");
        stress.note(format!("On {inputs}, the output earns only a part of the points."));
    }
    if !bench.can_check() {
        stress.note("There is no reference solution here, so on new inputs only crashes and exceeded limits show. To find and shrink wrong answers, put any correct program, however simple, in the problem's folder as solutions/reference.*.");
    }
    if let Some((trial, origin)) = found {
        let (_, found_bytes) = trial.test.input.start(0)?;
        let trial = stress.shrunk(trial)?;
        stress.outcome.finding = Some(Finding { trial, origin, found_bytes });
    }
    Ok(stress.outcome)
}

impl Stress<'_> {
    fn note(&mut self, note: impl Into<String>) {
        self.outcome.notes.push(note.into());
    }

    fn fails(&mut self, Trial { attempt, .. }: &Trial) -> bool {
        let fails = attempt.verdict.is_failure();
        self.partial += usize::from(!fails && attempt.credit.is_some_and(|credit| credit < 1.0));
        fails
    }

    fn search(&mut self, generator: &Path) -> Result<Option<(Trial, Origin)>> {
        let (Bench { engine, problem, .. }, began) = (self.bench, Instant::now());
        let (mut invalid, mut objection) = (0, None);
        for (turn, size) in
            (0..self.plan.inputs).zip(sweep(self.plan.largest_size).into_iter().cycle())
        {
            if turn > 0 && began.elapsed() >= self.plan.time {
                break;
            }
            (self.on_stage)(Stage::Searching { tried: turn, size: Some(size) });
            let seed = seed_of(self.plan.seed, turn);
            let made_by = || format!("`{} {seed} {size}`", text::path(generator));
            let test = Test::of(CaseFile::Bytes(engine.generate(generator, seed, size)?));
            if let Some(words) = engine.objection(problem, &test)? {
                invalid += 1;
                objection.get_or_insert_with(|| format!("{}: {words}", made_by()));
                continue;
            }
            let blame = |fault: Error| {
                fault.hint(format!("the fault is the problem's; the input came from {}", made_by()))
            };
            let trial = self.bench.check(test)?.map_err(blame)?;
            self.outcome.generated += 1;
            if self.fails(&trial) {
                return Ok(Some((trial, Origin::Generated { seed, size })));
            }
        }
        match objection {
            Some(first) if self.outcome.generated == 0 => {
                return Err(Error::new("the validator rejects every generated input")
                    .cause(first)
                    .hint("the fault is the problem's: mend its generator or its validator"));
            }
            Some(first) => self.note(format!(
                "The validator rejected {}, which did not count. The first is {first}",
                text::count(invalid, "generated input")
            )),
            None => {}
        }
        Ok(None)
    }

    /// An author's case may hit what the generator does not.
    fn visible_cases(&mut self) -> Result<Option<(Trial, Origin)>> {
        let (Bench { engine, problem, .. }, began) = (self.bench, Instant::now());
        let visible: Vec<_> =
            problem.cases.iter().filter(|case| !case.hidden || self.plan.reveal).collect();
        if visible.is_empty() && self.outcome.generated == 0 {
            return Err(Error::new(format!("there is no input of `{}` to try", problem.id))
                .hint("it needs a visible case, or a generator.* beside its problem.toml"));
        }
        for case in &visible {
            if self.outcome.cases > 0 && began.elapsed() >= self.plan.time {
                let left = text::count(visible.len() - self.outcome.cases as usize, "visible case");
                self.note(format!("There was no time for {left}; --time allows more."));
                break;
            }
            (self.on_stage)(Stage::Searching { tried: self.outcome.generated, size: None });
            let trial = self.bench.judge(engine.load_test(problem, case)?.0)??;
            self.outcome.cases += 1;
            if self.fails(&trial) {
                return Ok(Some((trial, Origin::Case { case: case.name.clone() })));
            }
        }
        Ok(None)
    }

    /// The smallest valid input found that fails in the same way.
    fn shrunk(&mut self, found: Trial) -> Result<Trial> {
        let (bench @ Bench { engine, problem, .. }, on_stage) = (self.bench, self.on_stage);
        let (input, size) = found.test.input.start(LARGEST)?;
        if found.attempt.verdict == Verdict::Wa && !bench.can_check() {
            return Ok(found);
        }
        let Some(input) = String::from_utf8(input).ok().filter(|_| size <= LARGEST) else {
            self.note("The input is too large to shrink, or is no text.");
            return Ok(found);
        };
        let freedom = if problem.validators.is_empty() { Freedom::Careful } else { Freedom::Free };
        let (files, began) = (bench.own_files(), Instant::now());
        // A smaller input keeps the case's arguments, files and rules.
        let (args, extras) = (found.test.args.clone(), found.test.extras.clone());
        let (way, mut best, mut fault) = (Way::of(&found, &files), found, None);
        let attempt = |candidate: &str| -> Result<Option<Trial>> {
            let test = Test {
                args: args.clone(),
                extras: extras.clone(),
                ..Test::of(CaseFile::Bytes(candidate.into()))
            };
            // A validator that cannot cope with an input has not accepted it.
            if !matches!(engine.objection(problem, &test), Ok(None)) {
                return Ok(None);
            }
            Ok(bench.check(test)?.ok().filter(|trial| Way::of(trial, &files) == way))
        };
        on_stage(Stage::Shrinking { bytes: input.len() });
        let is_done =
            shrink(&input, freedom, began + self.plan.time, &mut |candidate| match attempt(
                candidate,
            ) {
                Ok(None) => Reply::No,
                Ok(Some(trial)) => {
                    on_stage(Stage::Shrinking { bytes: candidate.len() });
                    best = trial;
                    Reply::Fails
                }
                Err(error) => {
                    fault = Some(error);
                    Reply::Stop
                }
            });
        fault.map_or(Ok(()), Err)?;
        if !is_done {
            self.note(
                "The time for shrinking ran out; with a longer --time the input may get smaller.",
            );
        }
        if freedom == Freedom::Careful && best.test.input.start(0)?.1 < size {
            self.note("This problem has no validator, so parts were only taken out, with their counts kept true. Check that the statement allows what is left.");
        }
        Ok(best)
    }
}

/// How a run failed, closely enough to tell one bug from another.
#[derive(PartialEq)]
struct Way {
    verdict: Verdict,
    is_idle: bool,
    exit: Option<Exit>,
    crash: Option<(String, Option<u32>)>,
}

impl Way {
    fn of(trial: &Trial, files: &[OwnFile]) -> Self {
        let (verdict, run) = (trial.attempt.verdict, &trial.attempt.execution);
        // A stack that runs out ends in a fault or at the memory limit, whichever comes first.
        let exit = (verdict == Verdict::Re && !run.stack_exhausted).then_some(run.exit);
        let crash = exit.and_then(|_| crash::identity(&run.stderr, files));
        Self { verdict, is_idle: describe::is_idle(run), exit, crash }
    }
}

/// The sizes of one sweep from 1 to `largest`. A search makes one sweep after another.
fn sweep(largest: u64) -> Vec<u64> {
    let next =
        |size: &u64| (*size < largest).then(|| size.saturating_add((size / 5).max(1)).min(largest));
    let times = |size| std::iter::repeat_n(size, if size <= SMALL_SIZES { EACH_SMALL } else { 1 });
    std::iter::successors(Some(1), next).flat_map(times).collect()
}

/// Neighbouring seeds share no inputs, and every generator's `int` can hold the result.
fn seed_of(seed: u64, turn: u64) -> u64 {
    (seed.wrapping_sub(1).wrapping_mul(1_000_003).wrapping_add(turn) % i32::MAX as u64) + 1
}
