//! A run as the judge sees it, from its start to its working folder's last use.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::client::{Helper, out_of_turn};
use super::processor::Hold;
use super::wire::{self, Reply, Request, Spec};
use super::{Execution, Job, Sandbox, Stop, fault, folder, input, lock, sys};
use crate::error::{Error, Result};

/// For this long, a run may yet turn out to be tiny.
const YOUTH: Duration = Duration::from_millis(5);

/// A running program. Reading gives its stdout, which ends only once the program has ended.
/// Dropping it kills the program. It is `Send`.
pub struct Running<'a> {
    // First, so that it is revoked before the helper can pass to another run.
    stopper: Revoking,
    lease: Lease<'a>,
    stdin: Option<File>,
    stdout: PipeReader,
    /// Kept open, so that only the helper's word ends the output.
    _stdout_writer: io::PipeWriter,
    output: u64,
    output_limit: u64,
    widened: bool,
    started: Instant,
    /// The processor that the helper keeps to.
    processor: Option<usize>,
    end: Option<io::Result<Execution>>,
}

/// A helper in use. It goes back to the pool only after a run that ended in good order.
struct Lease<'a> {
    sandbox: &'a Sandbox,
    helper: Option<Helper>,
    reusable: bool,
    /// Runs have been coming one at a time.
    alone: bool,
}

impl<'a> Lease<'a> {
    fn new(sandbox: &'a Sandbox, helper: Helper) -> Self {
        Self { sandbox, helper: Some(helper), reusable: false, alone: sandbox.traffic.enter() }
    }

    fn helper(&self) -> &Helper {
        self.helper.as_ref().expect("the helper stays until the lease is dropped")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.sandbox.traffic.leave();
        if self.reusable {
            lock(&self.sandbox.idle).extend(self.helper.take());
        }
    }
}

impl<'a> Running<'a> {
    pub(super) fn start(sandbox: &'a Sandbox, mut helper: Helper, job: &Job<'_>) -> Result<Self> {
        let files = put_files(&helper, job)?;
        let input = input::open(job.stdin, &sandbox.setup)?;
        let (stdout, writer) = io::pipe().map_err(fault)?;
        rustix::io::ioctl_fionbio(&stdout, true).map_err(|error| fault(error.into()))?;
        helper.readable.clone_from(&job.readable);
        let lease = Lease::new(sandbox, helper);
        let processor = Hold::current_processor().filter(|_| lease.alone);
        let spec = Spec {
            argv: job.argv.clone(),
            env: job.env.clone(),
            readable: job.readable.iter().flat_map(|tree| sandbox.setup.shown_of(tree)).collect(),
            limits: job.limits,
            files,
            interactive: input.ours.is_some(),
            raw_stdin: input.raw,
            processor,
        };
        let helper = lease.helper();
        helper.send(&Request::Run(spec), &[input.theirs.as_fd(), writer.as_fd()]).map_err(fault)?;
        Ok(Self {
            stopper: Revoking(Stopper(Arc::new(Mutex::new(Some(helper.socket().clone()))))),
            lease,
            stdin: input.ours,
            stdout,
            _stdout_writer: writer,
            output: 0,
            output_limit: job.limits.output,
            widened: false,
            started: Instant::now(),
            processor,
            end: None,
        })
    }

    /// The writing end of [`super::Stdin::Pipe`]. Once the program has ended, a write fails.
    pub fn take_stdin(&mut self) -> Option<File> {
        self.stdin.take()
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.0.clone()
    }

    /// Discards the rest of stdout, and waits for the end.
    pub fn finish(mut self) -> Result<Finished<'a>> {
        self.stdin = None;
        io::copy(&mut self, &mut io::sink()).map_err(fault)?;
        let mut execution = self.await_end().map_err(fault)?;
        execution.output = self.output;
        if self.output > self.output_limit {
            execution.stopped = Some(Stop::Output);
        }
        Ok(Finished { execution, lease: self.lease })
    }

    /// Waits for output, or for the helper's word. Returns whether that has come.
    fn await_news(&self) -> io::Result<bool> {
        let youth = YOUTH.checked_sub(self.started.elapsed()).filter(|_| !self.widened);
        let hold = youth.and(self.processor).and_then(Hold::to);
        let sources = [self.stdout.as_fd(), self.lease.helper().socket().as_fd()].map(Some);
        let [_, word] = sys::readable(sources, youth.filter(|_| hold.is_some()))?;
        Ok(word)
    }

    fn await_end(&mut self) -> io::Result<Execution> {
        if let Some(end) = self.end.take() {
            return end;
        }
        let Reply::Done { execution, reusable } = self.lease.helper().receive()? else {
            return Err(out_of_turn());
        };
        self.lease.reusable = reusable;
        Ok(execution)
    }

    fn count(&mut self, bytes: usize) {
        self.output += bytes as u64;
        if self.output > self.output_limit {
            self.stopper.0.stop();
        } else if self.output >= 32 << 10 && !self.widened {
            // Only now, since a user may hold few wide pipes.
            self.widened = true;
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
                    self.count(bytes);
                    return Ok(bytes);
                }
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                Err(_) if self.end.is_some() => break,
                Err(_) => {}
            }
            if self.await_news()? {
                self.end = Some(self.await_end());
            }
        }
        Ok(0)
    }
}

/// Returns the disk space that the job's files take, if it has any.
fn put_files(helper: &Helper, job: &Job<'_>) -> Result<Option<u64>> {
    if job.files.is_empty() {
        return Ok(None);
    }
    let space = folder::space_for(&job.files)?;
    let room = space.saturating_add(job.limits.disk);
    helper.send(&Request::Prepare { room }, &[]).map_err(fault)?;
    let Reply::Prepared = helper.receive().map_err(fault)? else {
        return Err(fault(out_of_turn()));
    };
    for (name, content) in &job.files {
        let failure = |error| Error::io("give the program its copy of", name, &error);
        helper.folder.put(name, *content).map_err(failure)?;
    }
    Ok(Some(space))
}

/// Ends a run from another thread. It does nothing once that run is over.
#[derive(Clone)]
pub struct Stopper(Arc<Mutex<Option<Arc<UnixStream>>>>);

impl Stopper {
    pub fn stop(&self) {
        // The lock is held while sending, so the request cannot slip into the helper's next run.
        let mut socket = lock(&self.0);
        if let Some(socket) = socket.take() {
            let _ = wire::send(&socket, &Request::Stop, &[]);
        }
    }
}

struct Revoking(Stopper);

impl Drop for Revoking {
    fn drop(&mut self) {
        *lock(&self.0.0) = None;
    }
}

/// A run whose processes are all gone. Its working folder lasts until this is dropped.
pub struct Finished<'a> {
    pub execution: Execution,
    lease: Lease<'a>,
}

impl Finished<'_> {
    /// A regular file in the working folder. Links are never followed.
    pub fn open(&self, name: &Path) -> Result<Option<File>> {
        let failure = |error| Error::io("read the program's file", name, &error);
        self.lease.helper().folder.open(name).map_err(failure)
    }

    /// Copies the regular files and folders below `name` (`.` for all but `TMPDIR`) into the
    /// existing folder `to`, readable by all and keeping run bits.
    pub fn save(&self, name: &Path, to: &Path) -> Result<()> {
        let failure = |error| Error::io("save the program's files in", to, &error);
        self.lease.helper().folder.save(name, to).map_err(failure)
    }
}
