//! Runs one untrusted program under limits, and measures it.
//!
//! The judge's side is this file, `client`, `running`, `input` and `folder`. It talks through
//! `wire` to `helper` processes, which start and watch the programs. docs/sandbox.md has the theory.

mod client;
mod folder;
mod gaps;
mod helper;
mod input;
mod job;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod processor;
mod running;
mod sys;
mod wire;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

pub use helper::serve_if_helper;
pub use job::{Content, Execution, Exit, Job, Limits, Stdin, Stop};
pub use running::{Finished, Running, Stopper};

use crate::error::{Error, Result};
use client::Helper;
use processor::Traffic;
use wire::{Abilities, Setup};

/// The `TMPDIR` of a job, inside its working folder.
const SCRATCH: &str = ".scratch";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Namespaces,
    Landlock,
    None,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        }
    }

    /// What makes this level work on a machine that refuses it.
    fn remedy(self) -> &'static str {
        match self {
            Self::None => "check that TMPDIR names a folder that you can write to",
            _ if !cfg!(target_os = "linux") => "grade on Linux, or in a Linux container",
            Self::Namespaces => {
                "allow user namespaces. Ubuntu 24.04: sudo sysctl -w \
                 kernel.apparmor_restrict_unprivileged_userns=0. Elsewhere: set \
                 user.max_user_namespaces above 0. Docker: --security-opt seccomp=unconfined \
                 --security-opt apparmor=unconfined --security-opt systempaths=unconfined"
            }
            Self::Landlock => {
                "use Linux 5.13 or later, with landlock among its security modules (the lsm= \
                 boot option)"
            }
        }
    }
}

/// Why a level cannot be had on this machine.
#[derive(Debug, Clone, Serialize)]
pub struct Refusal {
    pub level: Level,
    pub reason: String,
    pub remedy: &'static str,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Error::new(format!("the `{}` sandbox is not available here", refusal.level.name()))
            .cause(refusal.reason)
            .hint(refusal.remedy)
    }
}

/// Shared by all threads. It keeps a pool of helpers, one for each program running at a time.
pub struct Sandbox {
    setup: Setup,
    abilities: Abilities,
    refusals: Vec<Refusal>,
    idle: Mutex<Vec<Helper>>,
    traffic: Traffic,
}

impl Sandbox {
    /// Opens `level`, or the strongest that works. No job sees `secrets` (canonical paths of the
    /// course, the submissions, the cache), even where they lie inside a readable tree.
    pub fn open(level: Option<Level>, secrets: Vec<PathBuf>) -> Result<Self> {
        let mut setup = Setup::new(level.unwrap_or(Level::Namespaces), secrets);
        let mut refusals = Vec::new();
        loop {
            // The probe is the first helper's whole set-up, so it cannot pass where a run fails.
            let refusal = match Helper::start(&setup) {
                Ok((helper, abilities)) => {
                    let (idle, traffic) = (Mutex::new(vec![helper]), Traffic::default());
                    return Ok(Self { setup, abilities, refusals, idle, traffic });
                }
                Err(error) => Refusal {
                    level: setup.level,
                    reason: error.to_string(),
                    remedy: setup.level.remedy(),
                },
            };
            setup.level = match (level, setup.level) {
                (None, Level::Namespaces) => Level::Landlock,
                (None, Level::Landlock) => Level::None,
                _ => return Err(refusal.into()),
            };
            refusals.push(refusal);
        }
    }

    pub fn level(&self) -> Level {
        self.setup.level
    }

    /// The stronger levels that were tried first.
    pub fn refusals(&self) -> &[Refusal] {
        &self.refusals
    }

    /// The promises that the level cannot keep on this machine, a sentence or two each.
    pub fn gaps(&self) -> Vec<&'static str> {
        gaps::gaps(self.level(), self.abilities)
    }

    /// An error here or later is a fault of ours, never the program's.
    pub fn start(&self, job: &Job<'_>) -> Result<Running<'_>> {
        Running::start(self, self.helper_for(job)?, job)
    }

    /// An idle helper, by preference one that already shows the job's trees, or else a new one.
    fn helper_for(&self, job: &Job<'_>) -> Result<Helper> {
        loop {
            let mut idle = lock(&self.idle);
            let suited = idle.iter().rposition(|helper| helper.readable == job.readable);
            let Some(index) = suited.or(idle.len().checked_sub(1)) else { break };
            let helper = idle.remove(index);
            drop(idle);
            if helper.is_alive() {
                return Ok(helper);
            }
        }
        Ok(Helper::start(&self.setup).map_err(fault)?.0)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // All at once, so that they clean up side by side while each is waited for.
        lock(&self.idle).iter().for_each(Helper::dismiss);
    }
}

fn fault(cause: std::io::Error) -> Error {
    Error::new("the sandbox failed")
        .cause(cause)
        .hint("run the command again; `judge doctor` checks this machine")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
