//! Measures how a program's time grows with the size of the generator's inputs.

use std::iter::successors;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::unchecked;
use crate::engine::{Attempt, Judged, OnceMap, Runner, Subject, tools};
use crate::model::{CaseFile, Test};
use crate::units::MIB;
use crate::verdict::Verdict;

/// No author is likely to have made a hidden case with this seed.
const SEED: u64 = 1_859_775_393;
/// The sizes of `judge stress` end here. Larger ones are tried while the cases are larger still.
const USUAL_SIZE: u64 = 100;
const MAX_INPUT_BYTES: u64 = 16 * MIB;
/// The generator gets no further size after this time.
const GENERATING: Duration = Duration::from_secs(10);
/// Each input has at least this many times the bytes of the one before.
const MIN_STEP: f64 = 1.7;
/// The exponents of two steps in a row may differ by this much, and still be one figure.
const MAX_DISAGREEMENT: f64 = 0.6;
/// A growth is told only if its exponent is this much above the reference's.
const MIN_EXCESS: f64 = 0.5;
/// Below this many seconds of work, noise decides. The reference has more runs, and so needs fewer.
const MIN_WORK: f64 = 0.004;
const MIN_REFERENCE_WORK: f64 = 0.001;
const REFERENCE_RUNS: usize = 3;
/// An exponent this near to a whole number is taken for that, so noise does not make 3 or 5 of 4.
const SNAP: f64 = 0.35;
/// For one student, the runs together may take this many time limits. In a class they get one.
const THOROUGH_LIMITS: u32 = 3;

/// What is measured once for all the programs of a problem.
#[derive(Default)]
pub struct Ladders {
    /// The smallest comes first.
    inputs: OnceMap<PathBuf, Arc<Vec<Rung>>>,
    /// The exponent of the reference's growth.
    references: OnceMap<PathBuf, Option<f64>>,
}

/// One generated input.
struct Rung {
    test: Test,
    bytes: f64,
}

/// The largest input that a program was given, and its run on that.
pub struct Measured {
    pub test: Test,
    pub attempt: Attempt,
    /// A sentence on its growth, if that is clear and steep.
    pub growth: Option<String>,
}

/// An input's bytes, and a run's seconds on it.
type Point = (f64, f64);

impl Ladders {
    /// Runs the program on ever larger inputs, until its growth shows or its time is spent.
    pub fn measure(&self, subject: Subject, cases: Judged, thorough: bool) -> Option<Measured> {
        let (problem, runner) = (subject.problem, subject.runner());
        let inputs = self.inputs.get(problem.dir.clone(), || Arc::new(generate(subject, cases)));
        let (mut points, mut last, mut spent) = (Vec::new(), None, Duration::ZERO);
        for (index, Rung { test, bytes }) in inputs.iter().enumerate() {
            let attempt = runner.attempt(test).ok()?;
            let (verdict, cpu, limit) =
                (attempt.verdict(), attempt.execution.cpu, attempt.limits.cpu);
            let measured = last.insert(Measured { test: test.clone(), attempt, growth: None });
            if verdict != Verdict::Ac {
                break;
            }
            points.push((*bytes, cpu.as_secs_f64()));
            // Starting up does not count, or an interpreter would never reach the large inputs.
            spent += cpu.saturating_sub(Duration::from_secs_f64(points[0].1));
            if exponent(&points, MIN_WORK).is_some_and(|it| it >= 1.0 + MIN_EXCESS) {
                // Other work on the machine only adds time, so the lesser of two runs is the truer.
                for at in [0, index - 2, index - 1].into_iter().chain(thorough.then_some(index)) {
                    let again = seconds(runner, &inputs[at].test).unwrap_or(f64::INFINITY);
                    points[at].1 = points[at].1.min(again);
                }
                let reference =
                    self.references.get(problem.dir.clone(), || of_reference(subject, &inputs));
                measured.growth =
                    exponent(&points, MIN_WORK).and_then(|it| comparison(it, reference));
            }
            let allowed = if thorough { THOROUGH_LIMITS * limit } else { limit };
            if measured.growth.is_some() || spent > allowed {
                break;
            }
        }
        last
    }
}

fn seconds(runner: Runner<'_>, test: &Test) -> Option<f64> {
    let attempt = runner.attempt(test).ok().filter(|it| it.verdict() == Verdict::Ac)?;
    Some(attempt.execution.cpu.as_secs_f64())
}

/// Inputs that about double, up to the size of the largest case.
fn generate(Subject { engine, problem, .. }: Subject, cases: Judged) -> Vec<Rung> {
    let is_plain = problem.cases.iter().any(|it| it.test.run.is_just_input(&problem.template.run));
    let Some(generator) = problem.generator.as_ref().filter(|_| is_plain && !problem.is_steered())
    else {
        return Vec::new();
    };
    let sizes = (0..cases.results.len()).filter_map(|it| cases.test(it)?.run.input.prefix(0).ok());
    let largest = sizes.map(|(_, bytes)| bytes).max().unwrap_or(0).min(MAX_INPUT_BYTES / 2);
    // A generator's bytes may grow with the cube of its size, and these steps then double them.
    let usual =
        Vec::from_iter(successors(Some(USUAL_SIZE), |size| (*size > 1).then(|| size * 4 / 5)));
    let larger = successors(Some(2 * USUAL_SIZE), |size| size.checked_mul(2));
    let (began, mut inputs) = (Instant::now(), Vec::<Vec<u8>>::new());
    for size in usual.into_iter().rev().chain(larger) {
        let Ok(input) = tools::generate(engine, generator, SEED, size) else { break };
        let (bytes, before) = (input.len() as u64, inputs.last().map_or(0, Vec::len) as u64);
        let has_stalled = size > USUAL_SIZE && 2 * bytes <= 3 * before;
        if has_stalled || bytes > MAX_INPUT_BYTES {
            break;
        }
        inputs.push(input);
        if (size >= USUAL_SIZE && 2 * bytes > largest) || began.elapsed() > GENERATING {
            break;
        }
    }
    // The smallest input shows the time of starting up, and the largest are the most telling.
    let mut kept: Vec<Rung> = Vec::new();
    for (index, input) in inputs.into_iter().enumerate().rev() {
        let bytes = input.len() as f64;
        if index == 0 || kept.last().is_none_or(|larger| larger.bytes >= MIN_STEP * bytes) {
            let test = unchecked(&problem.template.with_files(CaseFile::Bytes(input), None));
            kept.push(Rung { test, bytes });
        }
    }
    kept.reverse();
    kept
}

fn of_reference(Subject { engine, problem, .. }: Subject, inputs: &[Rung]) -> Option<f64> {
    let program = &*engine.builder.oracle(problem.reference()?, problem).ok()?;
    let point = |Rung { test, bytes }: &Rung| {
        let runs = (0..REFERENCE_RUNS).map(|_| seconds(Runner { engine, problem, program }, test));
        Some((*bytes, runs.collect::<Option<Vec<_>>>()?.into_iter().reduce(f64::min)?))
    };
    let points = inputs.iter().take(1).chain(inputs.last_chunk::<3>()?).map(point);
    exponent(&points.collect::<Option<Vec<_>>>()?, MIN_REFERENCE_WORK)
}

/// The power of the size with which the last three times grow, if both steps agree on it. The
/// quickest of the earlier runs is taken for the time of starting up.
fn exponent(points: &[Point], min_work: f64) -> Option<f64> {
    let (earlier, last) = points.split_last_chunk::<3>()?;
    let startup = earlier.iter().map(|(_, time)| *time).reduce(f64::min)?;
    let [a, b, c] = last.map(|(bytes, time)| (bytes, time - startup));
    let slope = |from: Point, to: Point| (to.1 / from.1).ln() / (to.0 / from.0).ln();
    // A processor's caches bend the curve, but two steep steps still show a steep growth.
    let (first, second) = (slope(a, b), slope(b, c));
    let is_steep = first.min(second) >= 1.0 + MIN_EXCESS;
    let agrees = (first - second).abs() <= MAX_DISAGREEMENT * if is_steep { 2.0 } else { 1.0 };
    (a.1 >= min_work.max(startup / 4.0) && agrees).then(|| slope(a, c))
}

/// Without a figure for the reference, reading the input is the least that it does.
fn comparison(own: f64, reference: Option<f64>) -> Option<String> {
    let times =
        |it: f64| if (it - it.round()).abs() < SNAP { it.round() } else { it }.exp2().round();
    let beside = reference
        .filter(|it| times(*it) >= 2.0)
        .map(|it| format!(", and the reference {} times", times(it)));
    (own >= reference.unwrap_or(1.0).max(1.0) + MIN_EXCESS).then(|| {
        format!(
            "On generated inputs, twice the input takes you about {} times as long{}.",
            times(own),
            beside.unwrap_or_default()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_growth_is_told_only_where_it_is_clear_and_steeper_than_the_references() {
        let told = |times: [f64; 3], reference| {
            let points = [(10.0, 0.05), (1e3, times[0]), (3e3, times[1]), (9e3, times[2])];
            comparison(exponent(&points, MIN_WORK)?, reference)
        };
        let quadratic = [0.08, 0.32, 2.48];
        let sentence = told(quadratic, Some(1.1)).unwrap();
        assert!(
            sentence.ends_with("about 4 times as long, and the reference 2 times."),
            "{sentence}"
        );
        assert!(told(quadratic, None).unwrap().ends_with("about 4 times as long."));
        assert_eq!(told(quadratic, Some(1.9)), None, "the reference is no better");
        assert_eq!(told([0.08, 0.14, 0.32], Some(1.0)), None, "it is linear");
        assert_eq!(told([0.08, 0.09, 2.48], Some(1.0)), None, "the steps disagree");
        assert_eq!(told([0.051, 0.059, 0.131], Some(1.0)), None, "starting up hides the work");
        assert_eq!(told([0.04, 0.32, 2.48], Some(1.0)), None, "noise");
    }
}
