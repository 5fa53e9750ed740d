//! Runs one untrusted program under limits, and measures it.
//!
//! The judge sends each job, by the messages of `protocol`, to a `helper` process, which starts and
//! monitors the program. `helper`, `linux` and `macos` run in that process; the rest is the judge's
//! side or is shared. docs/sandbox.md has the theory.

mod affinity;
mod fork_server;
mod helper;
mod helper_pool;
mod job;
mod level;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod protocol;
mod running;
mod stdin;
mod sys;
mod system_paths;
mod workdir_access;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

pub use helper::serve_if_helper;
pub use helper_pool::Stopper;
pub use job::{
    Content, Execution, Exit, ForkServer, HeldText, InputRequest, Job, Limits, Startup, Stdin,
    Stop, Typing,
};
pub use level::{Level, Refusal};
pub use running::{Finished, Running};
pub use sys::avoid_system_modules;
pub use system_paths::{SYSTEM_PATH, holds_system_tree, shows_system_path};

use crate::error::Result;
use helper_pool::{Helper, HelperPool};
use level::Features;
use protocol::HelperSetup;

/// Starts programs at one level of confinement. All threads share it.
pub struct Sandbox {
    helpers: HelperPool,
    /// The helpers for runs at a terminal, once one was wanted, if this machine can have them.
    terminals: OnceLock<Option<HelperPool>>,
    features: Features,
    /// The stronger levels that were tried first.
    pub refusals: Vec<Refusal>,
    /// At this time every job is stopped and fails, and after it none starts.
    pub deadline: Option<Instant>,
}

impl Sandbox {
    /// Opens `level`, or the strongest that works. No job sees `secrets` (canonical paths of the
    /// course, the submissions, the cache), even where they lie inside a readable tree. A fork server may
    /// run any program that lies in `builds`.
    pub fn open(level: Option<Level>, secrets: Vec<PathBuf>, builds: PathBuf) -> Result<Self> {
        let mut setup = HelperSetup::new(level.unwrap_or(Level::Namespaces), secrets, builds);
        let mut refusals = Vec::new();
        loop {
            // The probe is the first helper's whole set-up, so it cannot pass where a run fails.
            let reason = match Helper::start(&setup) {
                Ok((helper, features)) => {
                    let helpers = HelperPool::new(setup, helper);
                    let terminals = OnceLock::new();
                    return Ok(Self { helpers, terminals, features, refusals, deadline: None });
                }
                Err(error) => error.to_string(),
            };
            let refusal = Refusal { level: setup.level, reason, remedy: setup.level.remedy() };
            setup.level = match (level, setup.level) {
                (None, Level::Namespaces) => Level::Landlock,
                (None, Level::Landlock) => Level::None,
                _ => return Err(refusal.into()),
            };
            refusals.push(refusal);
        }
    }

    pub fn level(&self) -> Level {
        self.helpers.setup.level
    }

    /// The promises that the level cannot keep on this machine, a sentence or two each.
    pub fn gaps(&self) -> Vec<&'static str> {
        level::gaps(self.level(), self.features)
    }

    /// Starts the job's program. An error here or later is the judge's fault, never the program's.
    pub fn start(&self, job: &Job<'_>) -> Result<Running<'_>> {
        self.check_deadline()?;
        Running::start(&self.helpers, job, None, self.deadline)
    }

    /// Starts the job's program as if a person typed its input, which must not be a pipe. Its output
    /// must be read without pause. [`Finished::typing`] then tells when it read, unless the machine
    /// cannot watch that. The cost of printing `expected_words` one by one is not the program's.
    pub fn start_at_terminal(&self, job: &Job<'_>, expected_words: u64) -> Result<Running<'_>> {
        self.check_deadline()?;
        let open = || {
            let setup = HelperSetup { has_terminal: true, ..self.helpers.setup.clone() };
            let first = Helper::start(&setup);
            first.map(|(helper, _)| HelperPool::new(setup, helper))
        };
        // Where the level has shown that a filter can notify, a failure is not the machine's nature.
        let pool = match self.terminals.get() {
            Some(pool) => pool,
            None => match open() {
                Err(error) if self.features.sees_shared_memory => {
                    return Err(sys::sandbox_error(error));
                }
                pool => self.terminals.get_or_init(|| pool.ok()),
            },
        };
        match pool {
            Some(pool) => Running::start(pool, job, Some(expected_words), self.deadline),
            None => self.start(job),
        }
    }

    /// Fails once the deadline has passed.
    pub fn check_deadline(&self) -> Result<()> {
        let has_passed = self.deadline.is_some_and(|deadline| deadline <= Instant::now());
        if has_passed { Err(running::out_of_time()) } else { Ok(()) }
    }
}
