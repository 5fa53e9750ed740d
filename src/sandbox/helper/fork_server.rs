//! Starts a fork server, and has it fork the first process of a run. fork_server.py is the server.
//!
//! Each fork gets a socket of its own, on which these messages pass:
//!
//! 1. The helper sends the limits, the command, the three streams and any Landlock rules.
//! 2. The server sends 0 once the fork has become the helper's child. The fork sends its pid once it
//!    is confined, or the negative of that if only a fresh interpreter can run this command.
//! 3. The helper sends a byte, and the program starts.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::backend::{Backend, ResourceLimit};
use crate::sandbox::sys::{self, Pid};
use crate::sandbox::{Limits, Startup, protocol};

/// A server that is silent for this long is given up, and the run gets a fresh interpreter.
const PATIENCE: Duration = Duration::from_secs(60);
/// How often a server's memory is checked while it imports its libraries.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(20);

/// The helper's end of a server that is ready.
pub struct ServerConnection {
    control: UnixStream,
    pub startup: Startup,
}

impl ServerConnection {
    /// Waits for the server that `backend` tracks. It must stay within the memory of `limits`.
    pub fn await_ready(
        backend: &mut dyn Backend,
        control: UnixStream,
        limits: &Limits,
    ) -> io::Result<Self> {
        let fits = |backend: &mut dyn Backend| backend.sample(limits).memory <= limits.memory;
        let micros = next_number(backend, &control, fits)?;
        let sample = backend.sample(limits);
        // A fork would lack a library's threads, and all forks would share its other processes.
        if sample.tasks != 1 {
            return Err(io::Error::other("the fork server is not alone"));
        }
        let cpu = Duration::from_micros(micros.unsigned_abs());
        Ok(Self { control, startup: Startup { cpu, memory: sample.memory } })
    }

    /// Starts a program, where `words` follow the interpreter's options. Returns `None` if it needs
    /// a fresh interpreter. After an error, the server must be ended.
    pub fn fork(
        &self,
        backend: &mut dyn Backend,
        words: &[OsString],
        streams: &[OwnedFd; 3],
        limits: &[ResourceLimit],
    ) -> io::Result<Option<Pid>> {
        let (mut channel, far_end) = UnixStream::pair()?;
        protocol::send_raw(&self.control, b"!", &[far_end.as_fd()])?;
        drop(far_end);
        let line = |&(resource, [soft, hard]): &ResourceLimit| {
            format!("{} {} {}\n", resource as u32, soft as i64, hard as i64)
        };
        let mut job = String::from_iter(limits.iter().map(line)).into_bytes();
        for word in words {
            job.push(0);
            job.extend(sys::c_string(word)?.as_bytes());
        }
        let fds = Vec::from_iter(streams.iter().map(AsFd::as_fd).chain(backend.ruleset()));
        protocol::send_bytes(&channel, &job, &fds)?;
        let mut next = || next_number(backend, &channel, |_| true);
        let pid = Pid::try_from(next()? + next()?).map_err(io::Error::other)?;
        if pid < 0 {
            sys::reap(-pid, true);
            return Ok(None);
        }
        sys::give_own_group(pid)?;
        backend.track(pid);
        channel.write_all(b"!").map(|()| Some(pid))
    }
}

/// Waits for a number on `socket` for as long as `may_wait` holds, and answers system calls meanwhile.
fn next_number(
    backend: &mut dyn Backend,
    mut socket: &UnixStream,
    may_wait: impl Fn(&mut dyn Backend) -> bool,
) -> io::Result<i64> {
    let (started, mut sampled) = (Instant::now(), Instant::now());
    loop {
        let sources = [Some(socket.as_fd()), backend.notifications()];
        let [has_come, notification] = sys::poll_readable(sources, Some(SAMPLE_INTERVAL))?;
        if has_come {
            let mut number = [0; size_of::<i64>()];
            return socket.read_exact(&mut number).map(|()| i64::from_le_bytes(number));
        } else if notification {
            backend.handle_notification_before_run();
        }
        if sampled.elapsed() >= SAMPLE_INTERVAL {
            if started.elapsed() > PATIENCE || !may_wait(backend) {
                return Err(io::ErrorKind::TimedOut.into());
            }
            sampled = Instant::now();
        }
    }
}
