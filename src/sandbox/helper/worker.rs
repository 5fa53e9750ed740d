//! The worker's answers to the judge's requests.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use super::account;
use super::backend::Backend;
use super::fork_server::ServerConnection;
use super::launch::{Child, Launcher};
use super::monitor::Monitor;
use super::workdir::Workdir;
use crate::sandbox::protocol::{HelperReply, RunSpec};
use crate::sandbox::sys::Context;

/// The helper's own memory counts towards the next program's peak, so one that has held more
/// requests for input than this is not used again.
const MAX_KEPT_REQUESTS: usize = 2000;

/// What the worker keeps from one run to the next.
pub struct Worker<'a> {
    pub socket: &'a UnixStream,
    pub backend: Box<dyn Backend>,
    pub workdir: Workdir,
    pub launcher: Launcher,
    /// Whether the unprivileged account is all that keeps a program from the answers.
    pub needs_account: bool,
    pub fork_server: Option<ServerConnection>,
}

impl Worker<'_> {
    pub fn prepare(&mut self, capacity: u64) -> io::Result<()> {
        self.workdir.reset().context("empty the working folder")?;
        self.backend.set_disk_capacity(capacity)
    }

    /// A server is used only if it has left no trace, since each run would have left that too.
    pub fn start_fork_server(
        &mut self,
        spec: &RunSpec,
        mut fds: Vec<OwnedFd>,
    ) -> io::Result<HelperReply> {
        let source = fds.pop().ok_or(io::ErrorKind::InvalidInput)?;
        self.prepare(spec.limits.disk)?;
        self.check_account(spec)?;
        let (backend, (control, far_end)) = (self.backend.as_mut(), UnixStream::pair()?);
        backend.expose_to_fork_server(&spec.readable)?;
        let Child { pid, mut stderr, .. } =
            { self.launcher.launch(backend, spec, [source, far_end.into()], None)? };
        self.fork_server = Some(ServerConnection::await_ready(backend, control, &spec.limits)?);
        backend.set_fork_server(Some(pid));
        let has_printed = matches!(stderr.read(&mut [0]), Ok(1));
        if has_printed || self.workdir.usage_after_run() + backend.disk_used().unwrap_or(0) > 0 {
            return Err(io::Error::other("the fork server has printed or written something"));
        }
        Ok(HelperReply::Serving)
    }

    fn check_account(&self, spec: &RunSpec) -> io::Result<()> {
        if !self.needs_account {
            return Ok(());
        }
        let paths = spec.readable.iter().map(Path::new).chain(self.backend.workdir().parent());
        account::require(self.backend.features().account, &Vec::from_iter(paths))
    }

    pub fn run(&mut self, spec: &RunSpec, fds: Vec<OwnedFd>) -> io::Result<HelperReply> {
        let Ok([mut stdin, mut stdout]) = <[OwnedFd; 2]>::try_from(fds) else {
            return Err(io::Error::other("too many files are open"));
        };
        self.backend.pin_to(spec.processor);
        if spec.files_bytes.is_none() {
            self.prepare(spec.limits.disk)?;
        }
        self.check_account(spec)?;
        self.backend.expose(&spec.readable)?;
        if spec.stdin_is_case_file {
            stdin = self.backend.protect_case_file(stdin.into())?;
        }
        if let Some(words) = spec.terminal {
            [stdin, stdout] = self.backend.open_terminal([stdin, stdout], &spec.limits, words)?;
        }
        let server = self.fork_server.as_ref();
        let mut child =
            self.launcher.launch(self.backend.as_mut(), spec, [stdin, stdout], server)?;
        if spec.may_close_stdout {
            // Our copy would keep the pipe open.
            child.streams[1] = child.streams[2].try_clone()?;
        }
        let backend = self.backend.as_mut();
        let execution = Monitor::new(backend, &mut self.workdir, &self.launcher, spec, child)
            .run(self.socket)?;
        let typing = self.backend.close_terminal();
        let has_grown = typing.as_ref().is_some_and(|it| it.requests.len() > MAX_KEPT_REQUESTS);
        let has_lost_server = self.fork_server.is_some() && self.backend.fork_server().is_none();
        let reusable = self.workdir.is_in_place() && !has_grown && !has_lost_server;
        Ok(HelperReply::Done { execution, typing, reusable })
    }
}
