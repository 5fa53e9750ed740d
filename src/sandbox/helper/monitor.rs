//! Monitors a program until it ends or passes a limit, then ends all that it started.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::backend::{Backend, MAX_TASKS};
use super::launch::{Child, Launcher};
use super::meter::Meter;
use super::workdir::Workdir;
use crate::sandbox::protocol::{self, HelperRequest, RunSpec};
use crate::sandbox::sys::{self, Pid, Reaped};
use crate::sandbox::{Execution, Exit, Stop};

/// One thread can touch 40 MiB in this time, which bounds how far it passes the memory limit.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(7);
/// The interval while a process ignores SIGCHLD, when the kernel keeps no total for its children.
const FAST_SAMPLE_INTERVAL: Duration = Duration::from_millis(1);
/// Threads take their record of waiting with them when they end, so it is collected now and then.
const WAITS_INTERVAL: Duration = Duration::from_millis(50);

/// A build leaves thousands of files, and walking them must not take a whole processor. So walks
/// start this many times their own length apart, up to the longest interval.
const DISK_INTERVAL_FACTOR: u32 = 5;
const MAX_DISK_INTERVAL: Duration = Duration::from_millis(50);
/// However busy the machine, a run ends at this many times its wall limit by the clock. A shorter
/// limit counts as the minimum, so that this never happens within a minute.
const HARD_WALL_FACTOR: u32 = 30;
const MIN_HARD_WALL_BASE: Duration = Duration::from_secs(2);
/// Without a subreaper a stray process may write for ever, so the last reads of stderr are bounded.
const MAX_FINAL_STDERR_READS: usize = 256;
/// How many bytes of stderr are kept of its beginning, and as many of its end.
const KEPT_BYTES: usize = 32 << 10;

/// One run, from the start of its program to its [`Execution`].
pub struct Monitor<'a> {
    backend: &'a mut dyn Backend,
    workdir: &'a mut Workdir,
    launcher: &'a Launcher,
    spec: &'a RunSpec,
    child: Child,
    meter: Meter,
    stderr: StderrBuffer,
    last_sample: Instant,
    next_sample: Instant,
    next_waits_check: Instant,
    next_disk_check: Instant,
    /// The time for which the judge left the program's output unread.
    blocked_on_output: Duration,
    too_many_tasks: bool,
}

impl<'a> Monitor<'a> {
    pub fn new(
        backend: &'a mut dyn Backend,
        workdir: &'a mut Workdir,
        launcher: &'a Launcher,
        spec: &'a RunSpec,
        child: Child,
    ) -> Self {
        Self {
            backend,
            workdir,
            launcher,
            spec,
            meter: Meter::default(),
            stderr: StderrBuffer::default(),
            last_sample: child.started,
            next_sample: child.started + SAMPLE_INTERVAL,
            next_waits_check: child.started + WAITS_INTERVAL,
            next_disk_check: child.started,
            blocked_on_output: Duration::ZERO,
            too_many_tasks: false,
            child,
        }
    }

    pub fn run(mut self, socket: &UnixStream) -> io::Result<Execution> {
        let stopped = self.await_end(socket);
        // The clock stops before the cleaning up, which happens even if the judge has gone.
        let wall = self.wall();
        let exit = self.kill_and_reap_all();
        self.conclude(stopped?, exit, wall)
    }

    /// Waits for the program to end or pass a limit. A message on `socket` stops the run.
    fn await_end(&mut self, socket: &UnixStream) -> io::Result<Option<Stop>> {
        loop {
            let sources = [
                Some(self.launcher.sigchld_pipe.as_fd()),
                Some(self.child.stderr.as_fd()),
                Some(socket.as_fd()),
                self.backend.notifications(),
                self.backend.screen(),
            ];
            let timeout = self.next_sample.saturating_duration_since(Instant::now());
            let [_, stderr, request, notification, screen] =
                sys::poll_readable(sources, Some(timeout))?;
            if self.main_has_ended() {
                return Ok(None);
            }
            if stderr {
                self.read_stderr();
            }
            if screen {
                self.backend.relay_screen();
            }
            if notification {
                self.backend.handle_notification();
            }
            if request {
                protocol::receive::<HelperRequest>(socket)?;
                return Ok(Some(Stop::Requested));
            }
            if Instant::now() >= self.next_sample {
                let stop = self.check_limits();
                if stop.is_some() || self.too_many_tasks {
                    return Ok(stop);
                }
            }
        }
    }

    /// It reaps orphans on the way, but only so many, since more may keep dying meanwhile.
    fn main_has_ended(&mut self) -> bool {
        self.launcher.clear_sigchld();
        for _ in 0..MAX_TASKS {
            let Some(pid) = sys::ended_child() else { break };
            if pid == self.child.pid {
                return true;
            }
            if let Reaped::Child { usage, .. } = sys::reap(pid, false) {
                self.account_for(pid, &usage);
            }
        }
        false
    }

    fn account_for(&mut self, reaped: Pid, usage: &libc::rusage) {
        if self.backend.fork_server() == Some(reaped) {
            self.backend.set_fork_server(None);
        } else {
            self.meter.add_reaped(usage);
        }
    }

    /// Returns whether there was anything to read.
    fn read_stderr(&mut self) -> bool {
        let mut buffer = [0; 8 << 10];
        let length = self.child.stderr.read(&mut buffer).unwrap_or(0);
        self.stderr.push(&buffer[..length]);
        length > 0
    }

    /// Takes a sample, and returns the limit that the run has passed, if any.
    fn check_limits(&mut self) -> Option<Stop> {
        let (now, limits) = (Instant::now(), &self.spec.limits);
        let sample = self.backend.sample(limits);
        self.meter.add_sample(&sample);
        self.meter.excused_cpu = self.backend.excused().cpu;
        self.too_many_tasks = sample.tasks > MAX_TASKS;
        // An interactive run is not excused: two programs that only write would block for ever.
        let [_, stdout, _] = &self.child.streams;
        if !self.spec.interactive && sys::is_full(stdout.as_fd()) {
            self.blocked_on_output += now - self.last_sample;
        }
        self.last_sample = now;
        self.next_sample =
            now + if sample.ignores_sigchld { FAST_SAMPLE_INTERVAL } else { SAMPLE_INTERVAL };
        self.meter
            .exceeded_limit(limits)
            .or_else(|| self.is_over_disk(sample.unlinked).then_some(Stop::Disk))
            .or_else(|| self.is_over_wall().then_some(Stop::Wall))
    }

    fn is_over_disk(&mut self, unlinked: u64) -> bool {
        let now = Instant::now();
        if let Some(used) = self.backend.disk_used() {
            return used > self.spec.disk_allowance();
        } else if now < self.next_disk_check {
            return false;
        }
        let used = self.workdir.disk_usage().saturating_add(unlinked);
        self.next_disk_check = now + (now.elapsed() * DISK_INTERVAL_FACTOR).min(MAX_DISK_INTERVAL);
        used > self.spec.disk_allowance()
    }

    fn is_over_wall(&mut self) -> bool {
        let (elapsed, limit) = (self.child.started.elapsed(), self.spec.limits.wall);
        if elapsed <= limit && Instant::now() < self.next_waits_check {
            return false;
        }
        self.next_waits_check = Instant::now() + WAITS_INTERVAL;
        self.wall() > limit || elapsed / HARD_WALL_FACTOR > limit.max(MIN_HARD_WALL_BASE)
    }

    fn wall(&mut self) -> Duration {
        let elapsed = self.child.started.elapsed();
        let waited =
            if elapsed < SAMPLE_INTERVAL { Duration::ZERO } else { self.backend.waited(elapsed) };
        elapsed.saturating_sub(waited + self.blocked_on_output + self.backend.excused().wall)
    }

    /// Kills and reaps every process of the run, and returns how the first one ended.
    fn kill_and_reap_all(&mut self) -> Exit {
        let main = self.child.pid;
        sys::kill(main);
        sys::kill_group(main);
        let mut exit = Exit::Signal(libc::SIGKILL);
        loop {
            self.launcher.clear_sigchld();
            match sys::reap(-1, false) {
                Reaped::NoChildren => return exit,
                Reaped::Child { pid, status, usage } => {
                    self.account_for(pid, &usage);
                    if pid == main && libc::WIFEXITED(status) {
                        exit = Exit::Code(libc::WEXITSTATUS(status));
                    } else if pid == main {
                        exit = Exit::Signal(libc::WTERMSIG(status));
                    }
                }
                Reaped::StillRunning if self.backend.is_only_fork_server_left() => return exit,
                Reaped::StillRunning => {
                    self.backend.kill_strays();
                    let sigchld = Some(self.launcher.sigchld_pipe.as_fd());
                    let _ = sys::poll_readable([sigchld], Some(SAMPLE_INTERVAL));
                }
            }
        }
    }

    fn conclude(mut self, stop: Option<Stop>, exit: Exit, wall: Duration) -> io::Result<Execution> {
        let _ = (0..MAX_FINAL_STDERR_READS).all(|_| self.read_stderr());
        self.backend.relay_screen();
        self.meter.excused_cpu = self.backend.excused().cpu;
        if self.too_many_tasks {
            let note = format!("\njudge: stopped at over {MAX_TASKS} processes and threads\n");
            self.stderr.push(note.as_bytes());
        }
        let exit = self.launcher.exec_failure()?.map_or(exit, Exit::NotStarted);
        let limits = &self.spec.limits;
        let used = self.workdir.usage_after_run().max(self.backend.disk_used().unwrap_or(0));
        let full = used > self.spec.disk_allowance() || exit == Exit::Signal(libc::SIGXFSZ);
        let disk = (full || stop == Some(Stop::Disk)).then_some(Stop::Disk);
        Ok(Execution {
            exit,
            stopped: disk.or(self.meter.exceeded_limit(limits)).or(stop),
            cpu: self.meter.cpu(),
            wall,
            memory: self.meter.peak_memory,
            stack_exhausted: self.meter.stack_exhausted(exit, limits, self.child.stack_limit),
            output: 0,
            stderr: self.stderr.into_bytes(),
            startup: self.child.startup,
        })
    }
}

/// The beginning and the end of what a program has written to stderr.
#[derive(Default)]
struct StderrBuffer {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl StderrBuffer {
    fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    fn into_bytes(mut self) -> Vec<u8> {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str) -> String {
        let mut stderr = StderrBuffer::default();
        text.as_bytes().chunks(5000).for_each(|chunk| stderr.push(chunk));
        String::from_utf8(stderr.into_bytes()).unwrap()
    }

    #[test]
    fn only_the_middle_of_long_text_is_cut() {
        let (head, tail) = ("a".repeat(KEPT_BYTES), "z".repeat(KEPT_BYTES));
        assert_eq!(kept(&format!("{head}{tail}")), format!("{head}{tail}"));
        let cut = format!("{head}\n[3 bytes left out]\n{tail}");
        assert_eq!(kept(&format!("{head}123{tail}")), cut);
    }
}
