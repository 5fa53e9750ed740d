//! The user's choices for one run of the engine, and the limits that follow from them.

use std::time::{Duration, Instant};

use crate::language::Language;
use crate::model::ProblemLimits;
use crate::sandbox::{Level, Limits};
use crate::units::{GIB, MIB};

/// A program has this much space for temporary files, however small its output limit is.
const MIN_DISK: u64 = 64 * MIB;

/// How the engine runs programs, whatever the problem.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// `None` takes the strongest level that works.
    pub sandbox: Option<Level>,
    pub jobs: usize,
    /// This multiplies every time limit, for a slow machine.
    pub time_factor: f64,
    /// Whether stored results of cases may stand in for running them.
    pub reuse_results: bool,
    /// Whether a program's first failure skips all its remaining cases.
    pub fail_fast: bool,
    /// Whether the details of every failure are kept, and not just those that feedback shows.
    pub keeps_all_details: bool,
    /// When all judging must have ended, however many rounds it takes.
    pub deadline: Option<Instant>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            sandbox: None,
            jobs: 1,
            time_factor: 1.0,
            reuse_results: true,
            fail_fast: false,
            keeps_all_details: false,
            deadline: None,
        }
    }
}

impl Options {
    /// What the time limits of a program in `language` are multiplied by.
    pub fn time_factor_for(&self, language: Option<&Language>) -> f64 {
        self.time_factor * language.and_then(|language| language.time_factor).unwrap_or(1.0)
    }

    /// A problem's limits as they apply to a program in `language`.
    pub fn run_limits(&self, stated: ProblemLimits, language: Option<&Language>) -> Limits {
        let factor = self.time_factor_for(language);
        let cpu = stated.time.mul_f64(factor);
        Limits {
            cpu,
            wall: stated.wall.map_or(2 * cpu + Duration::from_secs(1), |it| it.mul_f64(factor)),
            memory: stated.memory,
            output: stated.output,
            disk: stated.output.max(MIN_DISK),
        }
    }

    /// The limits for the author's own programs, which may be slow and still right.
    pub fn tool_limits(&self) -> Limits {
        let cpu = self.lengthened(Duration::from_secs(10));
        Limits { cpu, wall: cpu, memory: 2 * GIB, output: 64 * MIB, disk: MIN_DISK }
    }

    /// The limits for a checker, for which the problem may state its own.
    pub fn checker_limits(&self, stated: Option<ProblemLimits>) -> Limits {
        let Some(ProblemLimits { time, memory, output, .. }) = stated else {
            return self.tool_limits();
        };
        let cpu = self.lengthened(time);
        Limits { cpu, wall: cpu, memory, output, ..self.tool_limits() }
    }

    pub fn build_limits(&self) -> Limits {
        let cpu = self.lengthened(Duration::from_secs(60));
        Limits { cpu, wall: 2 * cpu, memory: 2 * GIB, output: 16 * MIB, disk: GIB }
    }

    /// A factor below 1 is meant for submissions, and must not fail a compiler or a checker.
    pub(super) fn lengthened(&self, time: Duration) -> Duration {
        time.mul_f64(self.time_factor.max(1.0))
    }
}
