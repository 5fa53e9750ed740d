//! What a level does on an operating system, and the start of the worker that does it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::launch::{Forked, Plan};
use super::posix::Posix;
use super::work;
use crate::sandbox::sys::{self, Pid, Step};
use crate::sandbox::wire::{Abilities, Setup};
use crate::sandbox::{Level, Limits};

/// The processes and threads that a run may have at once.
pub const MOST_TASKS: u64 = 512;

/// One look at a running program.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample {
    /// Of the live processes, and the children that they have waited for.
    pub cpu: Duration,
    /// Of every process ever seen, each as it was last seen.
    pub cpu_seen: Duration,
    pub memory: u64,
    /// The largest stack of a main thread.
    pub stack: u64,
    pub tasks: u64,
    /// Disk space in files that are open but have no name.
    pub unlinked: u64,
    /// Some child's time will be lost unless it is seen alive.
    pub hurried: bool,
}

pub trait Host {
    fn abilities(&self) -> Abilities;

    /// The working folder, as the helper finds it.
    fn work(&self) -> &Path;

    /// The working folder, as the program finds it.
    fn work_inside(&self) -> &Path {
        self.work()
    }

    /// Bounds the working folder, where the system can.
    fn make_room(&mut self, _bytes: u64) -> io::Result<()> {
        Ok(())
    }

    /// The space in use, where the system counts it.
    fn space_used(&self) -> Option<u64> {
        None
    }

    /// Gets ready for a program that may read these trees.
    fn expose(&mut self, readable: &[OsString]) -> io::Result<()>;

    /// A descriptor that reads as `case` does, but neither changes it nor tells its path.
    fn shield(&self, _case: File) -> io::Result<OwnedFd> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The value of `RLIMIT_NPROC` that leaves a run [`MOST_TASKS`], if it can be known.
    fn task_limit(&self) -> Option<u64> {
        self.abilities().account.map(|_| MOST_TASKS)
    }

    /// Keeps the helper on `processor`, until a run lasts long enough to be sampled.
    fn stay_on(&mut self, _processor: Option<usize>) {}

    /// Forks a child that confines itself, starts a session, and becomes the program.
    fn fork(&self, plan: &Plan<'_>) -> io::Result<Forked>;

    /// Starts to follow the processes of a new run.
    fn follow(&mut self, main: Pid);

    fn sample(&mut self, limits: &Limits) -> Sample;

    /// How much of `elapsed` the run has spent waiting for a processor.
    fn waited(&mut self, _elapsed: Duration) -> Duration {
        Duration::ZERO
    }

    /// Kills the processes that have left the program's group.
    fn kill_strays(&mut self) {}

    /// Readable when a program waits for [`Host::answer`].
    fn questions(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    fn answer(&mut self) {}
}

/// Sets a level up. It returns in the worker alone.
pub fn open(setup: &Setup) -> io::Result<Box<dyn Host>> {
    #[cfg(target_os = "linux")]
    if !setup.portable && Path::new("/proc/self/stat").exists() {
        return crate::sandbox::linux::open(setup);
    }
    if setup.level != Level::None {
        return Err(io::Error::other("it needs Linux, with /proc mounted"));
    }
    Ok(Box::new(Posix::new(fork_worker(setup, || {})?)))
}

/// Makes a place for the working folder, and forks. The worker returns; the keeper stays, to `sweep`
/// up and remove the place.
pub fn fork_worker(setup: &Setup, sweep: impl FnOnce()) -> io::Result<PathBuf> {
    let temp = Path::new(&setup.temp);
    let place = tempfile::Builder::new().prefix("judge-").tempdir_in(temp);
    let place = place.step(format_args!("make a folder in {}", temp.display()))?;
    sys::set_mode(place.path(), 0o711)?;
    let worker = sys::fork().step("start a process")?;
    let place = place.keep();
    let Some(worker) = worker else { return Ok(place.join("work")) };
    keep(worker, || {
        sweep();
        let _ = work::empty(&place).and_then(|()| std::fs::remove_dir(&place));
    })
}

/// The keeper's life.
pub fn keep(worker: Pid, clear_up: impl FnOnce()) -> ! {
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGQUIT] {
        sys::set_signal(signal, libc::SIG_IGN);
    }
    sys::reap(worker, true);
    clear_up();
    sys::exit(0)
}
