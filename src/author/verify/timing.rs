//! Whether the time limit keeps clear of the accepted solutions and of the slow ones.
//!
//! Only CPU time counts, and a time that would cause a warning is the least of several runs made
//! one at a time: a busy machine can lengthen a run, but never shorten one.

use std::time::Duration;

use serde::{Serialize, Serializer};

use super::solutions::Bound;
use super::{Kind, Verifier};
use crate::error::Error;
use crate::results::CaseResult;
use crate::units::{milliseconds, show_time};
use crate::verdict::Verdict;

/// The limit should be at least this multiple of the slowest accepted run.
const ACCEPTED_MARGIN: f64 = 2.0;
/// A solution that is meant to be too slow should need this multiple of the limit.
pub const TOO_SLOW_MARGIN: f64 = 1.5;
const RUNS: usize = 3;
/// How far past the limit an accepted solution may run, to learn what limit it needs.
const LENIENCE: f64 = 5.0;
/// Below this, starting a process is a good part of the time.
const LEAST_LIMIT: Duration = Duration::from_millis(100);

/// Times are as the problem's limit counts them: divided by the language's factor.
#[derive(Debug, Clone, Serialize)]
pub struct Timing {
    #[serde(rename = "limit_ms", serialize_with = "as_ms")]
    pub limit: Duration,
    pub slowest_accepted: Measured,
    pub fastest_too_slow: Option<Measured>,
    /// The least round limit that leaves the accepted solutions their margin.
    #[serde(rename = "suggested_ms", serialize_with = "as_ms")]
    pub suggested: Duration,
}

/// A solution's slowest case.
#[derive(Debug, Clone, Serialize)]
pub struct Measured {
    pub solution: String,
    pub case: String,
    #[serde(rename = "cpu_ms", serialize_with = "as_ms")]
    pub cpu: Duration,
    /// False where it was stopped, and so needs more than `cpu`.
    pub finished: bool,
    pub time_factor: f64,
}

fn as_ms<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(milliseconds(*time))
}

impl Verifier<'_> {
    pub(super) fn check_timing(&mut self, bounds: &[Bound]) {
        let of = |accepted| bounds.iter().filter(move |bound| bound.accepted == accepted);
        let slowest =
            of(true).filter_map(|bound| self.time_accepted(bound)).max_by_key(|it| it.cpu);
        let Some(slowest_accepted) = slowest else { return };
        let too_slow = of(false).filter_map(|bound| self.time_too_slow(bound));
        let timing = Timing {
            limit: self.problem.limits.time,
            suggested: round_up(slowest_accepted.cpu.mul_f64(ACCEPTED_MARGIN)),
            fastest_too_slow: too_slow.min_by_key(|it| it.cpu),
            slowest_accepted,
        };
        for mut warning in timing.warnings() {
            // A package has no `time` key.
            if let Some(hint) = &warning.parts().hint
                && let Some((_, arithmetic)) = hint.split_once(": ")
                && hint.starts_with("set time")
                && self.problem.package.is_some()
            {
                let hint = format!("declare a limit in the package: {arithmetic}");
                warning = warning.hint(hint);
            }
            self.warn(Kind::TimeLimit, warning);
        }
        self.found.timing = Some(timing);
    }

    fn time_accepted(&self, bound: &Bound) -> Option<Measured> {
        let roomy = self.problem.limits.time.div_f64(ACCEPTED_MARGIN);
        let mut slowest: Option<Measured> = None;
        for first in self.slowest_first(bound, |_| true) {
            if slowest.as_ref().is_some_and(|known| known.cpu >= first.cpu) {
                break;
            }
            let mut least = first;
            for _ in 0..RUNS {
                if least.cpu <= roomy {
                    break;
                }
                let Some(again) = self.run_again(bound, &least, LENIENCE) else { break };
                let stopped = !again.finished;
                if !least.finished || again.cpu < least.cpu {
                    least = again;
                }
                if stopped {
                    break;
                }
            }
            slowest = slowest.into_iter().chain([least]).max_by_key(|it| it.cpu);
        }
        slowest
    }

    /// One case that is far enough over the limit settles it.
    fn time_too_slow(&self, bound: &Bound) -> Option<Measured> {
        let timed_out = bound.result.verdict == Verdict::Tle;
        let mut cases =
            self.slowest_first(bound, |case| !timed_out || case.verdict == Verdict::Tle);
        if !timed_out {
            return cases.into_iter().next().filter(|_| bound.result.verdict == Verdict::Ac);
        }
        let limit = self.problem.limits.time;
        // One that sleeps or waits is too slow for any limit.
        if cases.iter().any(|case| case.cpu < limit) {
            return None;
        }
        // The largest cases tend to come last.
        cases.sort_by(|a, b| crate::text::natural_order(&b.case, &a.case));
        let mut slowest: Option<Measured> = None;
        for first in cases {
            let again = self.run_again(bound, &first, TOO_SLOW_MARGIN)?;
            if again.cpu >= limit.mul_f64(TOO_SLOW_MARGIN) {
                return Some(again);
            }
            slowest = slowest.into_iter().chain([again]).max_by_key(|it| it.cpu);
        }
        slowest
    }

    fn slowest_first(&self, bound: &Bound, keep: impl Fn(&CaseResult) -> bool) -> Vec<Measured> {
        let time_factor = self.engine.time_factor(bound.program.language_id());
        let measured = |case: &CaseResult| {
            Some(Measured {
                solution: bound.name.clone(),
                case: case.name.clone(),
                cpu: Duration::from_secs_f64(case.cpu_ms? / 1000.0 / time_factor),
                finished: case.verdict != Verdict::Tle,
                time_factor,
            })
        };
        let mut cases: Vec<_> =
            bound.result.cases.iter().filter(|case| keep(case)).filter_map(measured).collect();
        cases.sort_by_key(|case| std::cmp::Reverse(case.cpu));
        cases
    }

    /// The same run, with the time limits multiplied by `scale`.
    fn run_again(&self, bound: &Bound, first: &Measured, scale: f64) -> Option<Measured> {
        let (_, test) = self.cases.iter().find(|(case, _)| case.name == first.case)?;
        let mut problem = self.problem.clone();
        problem.limits.time = problem.limits.time.mul_f64(scale);
        problem.limits.wall = problem.limits.wall.map(|wall| wall.mul_f64(scale));
        let run = self.engine.attempt(&problem, &bound.program, test).ok()?.execution;
        let cpu = run.cpu.div_f64(first.time_factor);
        Some(Measured { cpu, finished: run.stopped.is_none(), ..first.clone() })
    }
}

impl Measured {
    /// `1.2 s`, or `over 1.2 s`.
    pub fn time(&self) -> String {
        format!("{}{}", if self.finished { "" } else { "over " }, show_time(self.cpu))
    }
}

impl Timing {
    /// How the suggested limit comes about.
    pub fn arithmetic(&self) -> String {
        let (cpu, suggested) = (self.slowest_accepted.cpu, show_time(self.suggested));
        let product = show_time(cpu.mul_f64(ACCEPTED_MARGIN));
        format!("{} × {ACCEPTED_MARGIN} = {product}, rounded up to {suggested}", show_time(cpu))
    }

    fn warnings(&self) -> Vec<Error> {
        let (limit, accepted) = (show_time(self.limit), &self.slowest_accepted);
        let most =
            self.fastest_too_slow.as_ref().map(|slow| (slow, slow.cpu.div_f64(TOO_SLOW_MARGIN)));
        let near = |what: &str, run: &Measured| {
            let Measured { solution, case, .. } = run;
            let took = format!("{solution} takes {} on {case}", run.time());
            Error::new(format!("the time limit of {limit} is too near the {what} solution: {took}"))
        };
        let hint = match most {
            Some((slow, most)) if slow.finished && most < self.suggested => format!(
                "no limit suits both: it must be at least {}, and at most {} ÷ {TOO_SLOW_MARGIN} = {}; \
                 add a larger case",
                self.arithmetic(),
                show_time(slow.cpu),
                show_time(most)
            ),
            _ => format!(
                "set time = \"{}\": {}",
                show_time(self.suggested).replace(' ', ""),
                self.arithmetic()
            ),
        };
        let tight = accepted.cpu.mul_f64(ACCEPTED_MARGIN) > self.limit;
        let loose = most.filter(|(slow, most)| slow.finished && *most < self.limit);
        let tight = tight.then(|| near("slowest accepted", accepted));
        let loose = loose.map(|(slow, _)| near("fastest TLE", slow));
        tight.into_iter().chain(loose).map(|warning| warning.hint(&hint)).collect()
    }
}

/// To a tenth of a second up to one second, and to a half beyond.
fn round_up(time: Duration) -> Duration {
    let step = if time <= Duration::from_secs(1) { 100_000 } else { 500_000 };
    Duration::from_micros((time.as_micros() as u64).next_multiple_of(step)).max(LEAST_LIMIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings(limit: u64, accepted: u64, too_slow: u64) -> String {
        let run = |ms| Measured {
            solution: "s.c".into(),
            case: "1".into(),
            cpu: Duration::from_millis(ms),
            finished: true,
            time_factor: 1.0,
        };
        let timing = Timing {
            limit: Duration::from_millis(limit),
            slowest_accepted: run(accepted),
            fastest_too_slow: Some(run(too_slow)),
            suggested: round_up(Duration::from_millis(2 * accepted)),
        };
        timing.warnings().iter().map(Error::to_string).collect()
    }

    #[test]
    fn a_limit_with_both_margins_is_sound() {
        assert_eq!(warnings(1000, 500, 1500), "");
    }

    #[test]
    fn a_warning_shows_the_arithmetic() {
        let tight = warnings(1000, 620, 9000);
        assert!(tight.contains("slowest accepted") && !tight.contains("fastest TLE"), "{tight}");
        assert!(tight.ends_with("\"1.5s\": 620 ms × 2 = 1.24 s, rounded up to 1.5 s"), "{tight}");
        let loose = warnings(1000, 120, 1200);
        assert!(loose.contains("fastest TLE") && loose.contains("\"300ms\""), "{loose}");
        assert!(warnings(1000, 620, 1200).contains("no limit suits both"));
    }
}
