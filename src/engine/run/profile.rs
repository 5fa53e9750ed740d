//! Runs a test once more under a sampler, to learn where the program spends its time.

use std::time::Duration;

use super::attempt::Attempt;
use super::diagnosis::Subject;
use super::observers::Observers;
use super::runner::Runner;
use super::sampling::Sampling;
use crate::engine::Instrument;
use crate::language::Language;
use crate::language::sampler::{Profile, Sampler};
use crate::model::{ProblemLimits, Test};
use crate::units::MIB;

/// The time in which the native sampler turns addresses into lines.
const SYMBOLISING: Duration = Duration::from_secs(3);
/// The time that any other takes to start.
const STARTING: Duration = Duration::from_millis(200);

/// How a run is sampled.
#[derive(Clone, Copy)]
pub struct Probe {
    /// How long it may take, before any time factor.
    pub time: Duration,
    /// Whether its output is thrown away, so that no limit on that ends it.
    pub is_mute: bool,
    /// Whether lines are wanted, which may take a second build.
    pub wants_lines: bool,
}

impl<'a> Subject<'a> {
    /// The language of the code that `test` runs.
    pub fn language_of(self, test: &Test) -> Option<&'a Language> {
        let tested = self.recipe.tested.as_ref().filter(|_| test.unit().is_some());
        tested.map(|it| &it.language).or(self.program.language())
    }

    /// A second run on `test`, and what the sampler saw of it, where that can be done here.
    pub fn profile(self, test: &Test, probe: Probe) -> Option<(Attempt, Profile)> {
        let (Self { engine, problem, recipe, .. }, language) = (self, self.language_of(test)?);
        let sampler = Sampler::of(language)?;
        let folder = engine.builder.sampler(sampler, language).ok()??;
        let window = ProblemLimits { time: probe.time, wall: None, ..problem.limits };
        let limits = engine.host.options.run_limits(window, self.program.language());
        let sampling = Sampling { sampler, folder, limits, is_mute: probe.is_mute };
        let limits = ProblemLimits {
            time: probe.time + if sampler == Sampler::Native { SYMBOLISING } else { STARTING },
            memory: window.memory.saturating_mul(2).saturating_add(256 * MIB),
            output: window.output.saturating_mul(2),
            ..window
        };
        let observers = Observers { memory: None, sampling: Some(&sampling) };
        let attempt = match test.unit() {
            // Tests are built with line tables anyway, but with no sampler in them.
            Some(_) if sampler == Sampler::Go => return None,
            Some(_) => self.unit_attempt(test, None, limits, observers),
            None => {
                let rebuild = || engine.builder.instrumented(recipe, Instrument::Lines).ok()??.ok();
                let rebuilt = probe.wants_lines.then(rebuild).flatten();
                let program = rebuilt.as_deref().unwrap_or(self.program);
                Runner { engine, problem, program }.attempt_watched(limits, test, observers)
            }
        };
        let attempt = attempt.ok()?;
        let profile = Profile::parse(&String::from_utf8_lossy(&attempt.execution.stderr))?;
        Some((attempt, profile))
    }
}
