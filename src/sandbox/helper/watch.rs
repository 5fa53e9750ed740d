//! Watches a program until it ends or passes a limit, then ends all that it started.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::Worker;
use super::host::MOST_TASKS;
use super::launch::Child;
use super::meter::Meter;
use super::stderr::Stderr;
use crate::sandbox::sys::{self, Reaped};
use crate::sandbox::wire::{self, Request, Spec};
use crate::sandbox::{Execution, Exit, Stop};

/// One thread can touch 40 MiB in this time.
const INTERVAL: Duration = Duration::from_millis(7);
const HURRIED_INTERVAL: Duration = Duration::from_millis(1);
/// Threads take their record of waiting with them when they end, so it is collected now and then.
const WAITS_INTERVAL: Duration = Duration::from_millis(50);

struct Watch<'a> {
    worker: &'a mut Worker,
    spec: &'a Spec,
    child: Child,
    meter: Meter,
    stderr: Stderr,
    last_sample: Instant,
    next_sample: Instant,
    next_waits: Instant,
    next_disk: Instant,
    /// Time for which the judge left the program's output unread.
    held_up: Duration,
    crowded: bool,
}

pub fn watch(
    worker: &mut Worker,
    spec: &Spec,
    child: Child,
    socket: &UnixStream,
) -> io::Result<Execution> {
    let start = child.started;
    let mut watch = Watch {
        worker,
        spec,
        child,
        meter: Meter::default(),
        stderr: Stderr::default(),
        last_sample: start,
        next_sample: start + INTERVAL,
        next_waits: start + WAITS_INTERVAL,
        next_disk: start,
        held_up: Duration::ZERO,
        crowded: false,
    };
    let stopped = watch.until_end(socket);
    // The clock stops before the clearing up, which happens even if the judge has gone.
    let wall = watch.wall();
    let exit = watch.end_all();
    watch.conclude(stopped?, exit, wall)
}

impl Watch<'_> {
    fn until_end(&mut self, socket: &UnixStream) -> io::Result<Option<Stop>> {
        loop {
            let Worker { host, launcher, .. } = &*self.worker;
            let sources = [
                Some(launcher.bell()),
                Some(self.child.stderr.as_fd()),
                Some(socket.as_fd()),
                host.questions(),
            ];
            let pause = self.next_sample.saturating_duration_since(Instant::now());
            let [_, stderr, request, question] = sys::readable(sources, Some(pause))?;
            if self.main_has_ended() {
                return Ok(None);
            }
            if stderr {
                self.read_stderr();
            }
            if question {
                self.worker.host.answer();
            }
            if request {
                wire::receive::<Request>(socket)?;
                return Ok(Some(Stop::Asked));
            }
            if Instant::now() >= self.next_sample {
                let stop = self.check();
                if stop.is_some() || self.crowded {
                    return Ok(stop);
                }
            }
        }
    }

    /// Reaps orphans on the way, but only so many: they may be dying as fast as they are reaped.
    fn main_has_ended(&mut self) -> bool {
        self.worker.launcher.silence_bell();
        for _ in 0..MOST_TASKS {
            match sys::ended_child() {
                Some(pid) if pid == self.child.pid => return true,
                Some(orphan) => {
                    if let Reaped::Child { usage, .. } = sys::reap(orphan, false) {
                        self.meter.add_reaped(&usage);
                    }
                }
                None => break,
            }
        }
        false
    }

    fn read_stderr(&mut self) -> bool {
        let mut buffer = [0; 8 << 10];
        let length = self.child.stderr.read(&mut buffer).unwrap_or(0);
        self.stderr.push(&buffer[..length]);
        length > 0
    }

    fn check(&mut self) -> Option<Stop> {
        let (now, limits) = (Instant::now(), &self.spec.limits);
        let sample = self.worker.host.sample(limits);
        self.meter.add_sample(&sample);
        self.crowded = sample.tasks > MOST_TASKS;
        // Two programs that both only write would hold each other up for ever.
        if !self.spec.interactive && sys::is_full(self.child.streams[1].as_fd()) {
            self.held_up += now - self.last_sample;
        }
        self.last_sample = now;
        self.next_sample = now + if sample.hurried { HURRIED_INTERVAL } else { INTERVAL };
        self.meter
            .excess(limits)
            .or_else(|| self.is_over_disk(sample.unlinked).then_some(Stop::Disk))
            .or_else(|| self.is_over_wall().then_some(Stop::Wall))
    }

    fn is_over_disk(&mut self, unlinked: u64) -> bool {
        let now = Instant::now();
        if let Some(used) = self.worker.host.space_used() {
            return used > self.room();
        } else if now < self.next_disk {
            return false;
        }
        let used = self.worker.work.space().saturating_add(unlinked);
        // A build leaves thousands of files, and walking them must not take a processor.
        self.next_disk = now + (now.elapsed() * 5).min(WAITS_INTERVAL);
        used > self.room()
    }

    fn room(&self) -> u64 {
        self.spec.limits.disk.saturating_add(self.spec.files.unwrap_or(0)).min(u64::MAX - 1)
    }

    fn is_over_wall(&mut self) -> bool {
        let (elapsed, limit) = (self.child.started.elapsed(), self.spec.limits.wall);
        if elapsed <= limit && Instant::now() < self.next_waits {
            return false;
        }
        self.next_waits = Instant::now() + WAITS_INTERVAL;
        // However busy the machine, a run must end.
        self.wall() > limit || elapsed / 30 > limit.max(Duration::from_secs(2))
    }

    fn wall(&mut self) -> Duration {
        let elapsed = self.child.started.elapsed();
        let waited =
            if elapsed < INTERVAL { Duration::ZERO } else { self.worker.host.waited(elapsed) };
        elapsed.saturating_sub(waited + self.held_up)
    }

    /// Kills and reaps every process of the run, and returns how the first one ended.
    fn end_all(&mut self) -> Exit {
        let main = self.child.pid;
        sys::kill(main);
        sys::kill_group(main);
        let mut exit = Exit::Signal(libc::SIGKILL);
        loop {
            self.worker.launcher.silence_bell();
            match sys::reap(-1, false) {
                Reaped::NoChildren => return exit,
                Reaped::Child { pid, status, usage } => {
                    self.meter.add_reaped(&usage);
                    if pid == main && libc::WIFEXITED(status) {
                        exit = Exit::Code(libc::WEXITSTATUS(status));
                    } else if pid == main {
                        exit = Exit::Signal(libc::WTERMSIG(status));
                    }
                }
                Reaped::StillRunning => {
                    self.worker.host.kill_strays();
                    let _ = sys::readable([Some(self.worker.launcher.bell())], Some(INTERVAL));
                }
            }
        }
    }

    fn conclude(
        mut self,
        stopped: Option<Stop>,
        exit: Exit,
        wall: Duration,
    ) -> io::Result<Execution> {
        // Bounded, since without a subreaper a stray may still be writing.
        let _ = (0..256).all(|_| self.read_stderr());
        if self.crowded {
            self.stderr.push(
                format!("\njudge: stopped at over {MOST_TASKS} processes and threads\n").as_bytes(),
            );
        }
        let exit = self.worker.launcher.exec_failure()?.map_or(exit, Exit::NotStarted);
        let limits = &self.spec.limits;
        let used = self.worker.work.inspect().max(self.worker.host.space_used().unwrap_or(0));
        let full = used > self.room() || exit == Exit::Signal(libc::SIGXFSZ);
        let stopped = (full.then_some(Stop::Disk))
            .or(stopped.filter(|&stop| stop == Stop::Disk))
            .or(self.meter.excess(limits))
            .or(stopped);
        Ok(Execution {
            exit,
            stopped,
            cpu: self.meter.cpu(),
            wall,
            memory: self.meter.memory,
            stack_exhausted: self.meter.stack_exhausted(exit, limits, self.child.stack_limit),
            output: 0,
            stderr: self.stderr.into_bytes(),
        })
    }
}
