//! A run as the judge sees it, from its start to its working folder's last use.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use super::affinity::CpuPin;
use super::helper_pool::{Helper, HelperPool, Lease, Stopper, unexpected_reply};
use super::protocol::{HelperReply, HelperRequest, RunSpec};
use super::sys::{self, sandbox_error};
use super::{Execution, ForkServer, Job, Stop, Typing, stdin, workdir_access};
use crate::error::{Error, Result};

/// For this long a run may yet turn out to be tiny, so the judge waits on the helper's processor.
const PINNED_PERIOD: Duration = Duration::from_millis(5);
/// Only a run that prints more than this gets a larger pipe, since a user may hold few of those.
const SMALL_OUTPUT_BYTES: u64 = 32 << 10;

/// A running program. Reading gives its stdout, which as a rule ends only with the program.
/// Dropping it kills the program. It is `Send`.
pub struct Running<'a> {
    lease: Lease<'a>,
    stdin: Option<File>,
    stdout: PipeReader,
    /// This end is kept open, so that only the helper's reply ends the output.
    _stdout_writer: Option<io::PipeWriter>,
    output: u64,
    output_limit: u64,
    started: Instant,
    deadline: Option<Instant>,
    /// Whether the program was stopped at the deadline, so that its run shows nothing.
    is_late: bool,
    helper_processor: Option<usize>,
    /// The helper's reply, if it came while stdout was being read.
    end: Option<io::Result<Execution>>,
    typing: Option<Typing>,
}

impl<'a> Running<'a> {
    pub(super) fn start(
        pool: &'a HelperPool,
        job: &Job<'_>,
        terminal: Option<u64>,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let mut helper = pool.take(job)?;
        let files_bytes = put_files(&helper, job)?;
        let input = stdin::prepare(job.stdin, &pool.setup)?;
        let (stdout, writer) = sys::pipe_with_nonblocking_reader().map_err(sandbox_error)?;
        helper.readable.clone_from(&job.readable);
        let lease = Lease::new(pool, helper);
        let processor = CpuPin::current_processor().filter(|_| lease.sequential);
        let server = lease.helper().fork_server.as_ref();
        let spec = RunSpec {
            argv: job.argv.clone(),
            env: job.env.clone(),
            readable: pool.setup.shown(&job.readable),
            limits: job.limits,
            files_bytes,
            interactive: input.writer.is_some() || terminal.is_some(),
            may_close_stdout: job.may_close_stdout,
            stdin_is_case_file: input.is_case_file && terminal.is_none(),
            terminal,
            processor,
            role: server.map(ForkServer::role_of_fork).unwrap_or_default(),
        };
        let fds = [input.reader.as_fd(), writer.as_fd()];
        lease.helper().process.send(&HelperRequest::Run(spec), &fds).map_err(sandbox_error)?;
        Ok(Self {
            lease,
            stdin: input.writer,
            stdout,
            _stdout_writer: (!job.may_close_stdout).then_some(writer),
            output: 0,
            output_limit: job.limits.output,
            started: Instant::now(),
            deadline,
            is_late: false,
            helper_processor: processor,
            end: None,
            typing: None,
        })
    }

    /// The writing end of [`super::Stdin::Pipe`]. Once the program has ended, a write fails.
    pub fn take_stdin(&mut self) -> Option<File> {
        self.stdin.take()
    }

    pub fn stopper(&self) -> Stopper {
        self.lease.stopper.clone()
    }

    /// Discards the rest of stdout, and waits for the end.
    pub fn finish(mut self) -> Result<Finished<'a>> {
        self.stdin = None;
        io::copy(&mut self, &mut io::sink()).map_err(sandbox_error)?;
        let end = self.end.take().unwrap_or_else(|| self.await_end());
        let mut execution = end.map_err(sandbox_error)?;
        if self.is_late {
            return Err(out_of_time());
        }
        execution.output = self.output;
        if self.output > self.output_limit {
            execution.stopped = Some(Stop::Output);
        }
        Ok(Finished { execution, typing: self.typing, lease: self.lease })
    }

    /// Waits for output or for the helper's reply. Returns whether the reply has come.
    fn await_output_or_reply(&mut self) -> io::Result<bool> {
        let to_deadline = self.deadline.filter(|_| !self.is_late);
        let to_deadline = to_deadline.map(|it| it.saturating_duration_since(Instant::now()));
        if to_deadline == Some(Duration::ZERO) {
            self.is_late = true;
            self.lease.stopper.stop();
        }
        let small = self.output < SMALL_OUTPUT_BYTES;
        let time_left = PINNED_PERIOD.checked_sub(self.started.elapsed()).filter(|_| small);
        let pin = time_left.and(self.helper_processor).and_then(CpuPin::to);
        let sources = [self.stdout.as_fd(), self.lease.helper().process.socket.as_fd()].map(Some);
        let timeout = time_left.filter(|_| pin.is_some()).or(to_deadline);
        let [_, replied] = sys::poll_readable(sources, timeout)?;
        Ok(replied)
    }

    fn await_end(&mut self) -> io::Result<Execution> {
        let (reply, _) = self.lease.helper().process.receive()?;
        let HelperReply::Done { execution, typing, reusable } = reply else {
            return Err(unexpected_reply());
        };
        self.lease.reusable = reusable;
        self.typing = typing;
        Ok(execution)
    }

    fn count_output(&mut self, bytes: usize) {
        let was_small = self.output < SMALL_OUTPUT_BYTES;
        self.output += bytes as u64;
        if self.output > self.output_limit {
            self.lease.stopper.stop();
        } else if was_small && self.output >= SMALL_OUTPUT_BYTES {
            // This is the largest pipe that Linux gives an ordinary user by default.
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&self.stdout, 1 << 20);
        }
    }
}

/// A helper's failure ends the output, and is reported by [`Running::finish`].
impl Read for Running<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.output <= self.output_limit {
            match self.stdout.read(buffer) {
                Ok(bytes) => {
                    self.count_output(bytes);
                    return Ok(bytes);
                }
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                Err(_) if self.end.is_some() => break,
                Err(_) => {}
            }
            if self.await_output_or_reply()? {
                self.end = Some(self.await_end());
            }
        }
        Ok(0)
    }
}

pub(super) fn out_of_time() -> Error {
    Error::new("the time for judging ran out").hint("judge it again with more time")
}

/// Puts the job's files in the working folder. Returns the disk space they take, if there are any.
fn put_files(helper: &Helper, job: &Job<'_>) -> Result<Option<u64>> {
    if job.files.is_empty() {
        return Ok(None);
    }
    let space = workdir_access::disk_usage_of(&job.files)?;
    let capacity = space.saturating_add(job.limits.disk);
    helper.process.send(&HelperRequest::Prepare { capacity }, &[]).map_err(sandbox_error)?;
    let (HelperReply::Prepared, _) = helper.process.receive().map_err(sandbox_error)? else {
        return Err(sandbox_error(unexpected_reply()));
    };
    for (name, content) in &job.files {
        let failure = |error| Error::io("give the program its copy of", name, &error);
        helper.workdir.put(name, *content).map_err(failure)?;
    }
    Ok(Some(space))
}

/// A run whose processes are all gone. Its working folder lasts until this is dropped.
pub struct Finished<'a> {
    pub execution: Execution,
    /// How it took its input, if it ran at a terminal.
    pub typing: Option<Typing>,
    lease: Lease<'a>,
}

impl Finished<'_> {
    /// Opens a regular file in the working folder. Links are never followed.
    pub fn open(&self, name: &Path) -> Result<Option<File>> {
        let failure = |error| Error::io("read the program's file", name, &error);
        self.lease.helper().workdir.open(name).map_err(failure)
    }

    /// Copies the regular files and folders below `name` (`.` for all but `TMPDIR`) into the
    /// existing folder `to`, readable by all and executable if they were.
    pub fn save(&self, name: &Path, to: &Path) -> Result<()> {
        let failure = |error| Error::io("save the program's files in", to, &error);
        self.lease.helper().workdir.save(name, to).map_err(failure)
    }
}
