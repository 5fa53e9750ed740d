//! Which jobs may be forked from an interpreter that has already started, and what starts that.

use std::path::PathBuf;

use super::protocol::{HelperSetup, Role, RunSpec};
use super::{ForkServer, Job, Limits};

pub(super) const SOURCE: &str = include_str!("fork_server.py");

impl ForkServer {
    /// The server for `job` as it now is, of whose command the first `words` start the interpreter.
    pub fn of(job: &Job<'_>, words: usize, libraries: Vec<String>) -> Self {
        let (command, env) = (job.argv[..words].into(), job.env.clone());
        let (prelude, memory) = Default::default();
        Self { command, env, readable: job.readable.clone(), prelude, libraries, memory }
    }

    /// The servers that could run `job`, the best first. There are none if it has been changed since
    /// in a way that a fork cannot follow, or reads more than they do and some of the builds.
    pub(super) fn all_for(job: &Job<'_>, setup: &HelperSetup) -> Vec<Self> {
        let Some(server) = &job.fork_server else { return Vec::new() };
        let is_in_reach =
            |it: &PathBuf| it.starts_with(&setup.builds) || server.readable.contains(it);
        let suits = job.argv.len() > server.command.len()
            && job.argv.starts_with(&server.command)
            && job.env == server.env
            && job.readable.iter().all(is_in_reach);
        let full = Self { memory: job.limits.memory, ..server.clone() };
        let plain = Self { libraries: Vec::new(), ..full.clone() };
        let mut all = if suits { vec![full, plain] } else { Vec::new() };
        all.dedup();
        all
    }

    /// The run that starts this server, with [`SOURCE`] on its stdin.
    pub(super) fn spec(&self, setup: &HelperSetup) -> RunSpec {
        let arguments = ["/dev/stdin", &self.prelude].into_iter();
        let arguments = arguments.chain(self.libraries.iter().map(String::as_str));
        RunSpec {
            argv: self.command.iter().cloned().chain(arguments.map(Into::into)).collect(),
            env: self.env.clone(),
            readable: setup.shown(&self.readable),
            limits: Limits { memory: self.memory, ..Limits::default() },
            role: Role::ForkServer,
            ..RunSpec::default()
        }
    }

    pub(super) fn role_of_fork(&self) -> Role {
        Role::Fork { options: self.command.len() }
    }
}
