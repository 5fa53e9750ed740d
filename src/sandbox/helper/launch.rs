//! Starts a program: its streams, environment and resource limits.

use std::ffi::{CString, OsString};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Resource, getrlimit};

use super::host::Host;
use crate::sandbox::sys::{self, Pid};
use crate::sandbox::wire::Spec;
use crate::sandbox::{Limits, SCRATCH};

const PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const MOST_OPEN_FILES: u64 = 1024;

pub struct Launcher {
    /// A child that cannot become the program writes why: an `errno` of `exec`, or our own fault.
    failures: (PipeReader, PipeWriter),
    /// Readable after a SIGCHLD.
    bell: PipeReader,
}

pub struct Child {
    pub pid: Pid,
    pub started: Instant,
    pub stack_limit: u64,
    pub stderr: PipeReader,
    /// Copies of the program's own, which keep its pipes open until it has been reaped.
    pub streams: [OwnedFd; 3],
}

/// What a child needs to become the program.
pub struct Plan<'a> {
    pub streams: &'a [OwnedFd; 3],
    /// Each with its soft and its hard value.
    pub limits: &'a [(Resource, [u64; 2])],
    /// Both are C strings, and end in null.
    pub argv: &'a [*const libc::c_char],
    pub env: &'a [*const libc::c_char],
}

pub enum Forked {
    Parent(Pid),
    /// In a child that is not the program: the `errno` of `exec`, or an earlier step's failure.
    Child(io::Result<i32>),
}

static BELL: AtomicI32 = AtomicI32::new(-1);
static RUNG: AtomicI32 = AtomicI32::new(0);

extern "C" fn ring(_: libc::c_int) {
    // One byte at most, so that the write cannot fail and disturb `errno`.
    if RUNG.swap(1, Ordering::SeqCst) == 0 {
        // SAFETY: `write` is safe in a signal handler, and reads one byte of a constant.
        unsafe { libc::write(BELL.load(Ordering::Relaxed), c"!".as_ptr().cast(), 1) };
    }
}

impl Launcher {
    pub fn new() -> io::Result<Self> {
        let (bell, rope) = quiet_pipe()?;
        BELL.store(rope.into_raw_fd(), Ordering::Relaxed);
        sys::set_signal(libc::SIGCHLD, ring as extern "C" fn(libc::c_int) as libc::sighandler_t);
        Ok(Self { failures: quiet_pipe()?, bell })
    }

    pub fn bell(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }

    pub fn silence_bell(&self) {
        let _ = (&self.bell).read(&mut [0]);
        RUNG.store(0, Ordering::SeqCst);
    }

    /// Launches a program that does not exist, so that a level which cannot work is never chosen.
    pub fn rehearse(&self, host: &mut dyn Host) -> io::Result<()> {
        let time = Duration::from_secs(1);
        let limits = Limits { cpu: time, wall: time, memory: 0, output: 0, disk: 0 };
        let (argv, env, readable) = (vec![OsString::new()], Vec::new(), Vec::new());
        let (files, interactive, raw_stdin, processor) = (None, true, false, None);
        let spec = Spec { argv, env, readable, limits, files, interactive, raw_stdin, processor };
        let (stdin, stdout) = io::pipe()?;
        host.expose(&spec.readable)?;
        sys::reap(self.launch(host, &spec, stdin.into(), stdout.into())?.pid, true);
        self.exec_failure().map(drop)
    }

    pub fn launch(
        &self,
        host: &mut dyn Host,
        spec: &Spec,
        stdin: OwnedFd,
        stdout: OwnedFd,
    ) -> io::Result<Child> {
        let (stderr, stderr_writer) = quiet_pipe()?;
        let streams = [stdin, stdout, stderr_writer.into()];
        if host.abilities().account.is_some() {
            // /dev/stdout opens the pipe anew, which the pipe's mode must allow.
            for pipe in &streams[usize::from(!spec.interactive)..] {
                let _ = sys::set_mode_of(pipe, 0o666);
            }
        }
        let limits = rlimits(spec, host);
        let argv = spec.argv.iter().map(sys::c_string).collect::<io::Result<Vec<_>>>()?;
        let env = environment(&spec.env, host.work_inside())?;
        if argv.is_empty() {
            return Err(io::Error::other("the command is empty"));
        }
        let plan = Plan {
            streams: &streams,
            limits: &limits,
            argv: &pointers(&argv),
            env: &pointers(&env),
        };
        let started = Instant::now();
        let pid = match host.fork(&plan)? {
            Forked::Parent(pid) => pid,
            Forked::Child(Ok(errno)) => self.give_up(&errno.to_string()),
            Forked::Child(Err(error)) => self.give_up(&error.to_string()),
        };
        host.follow(pid);
        let stack_limit = clamp(Resource::Stack, spec.limits.memory);
        Ok(Child { pid, started, stack_limit, stderr, streams })
    }

    fn give_up(&self, reason: &str) -> ! {
        let _ = (&self.failures.1).write_all(reason.as_bytes());
        sys::exit(127)
    }

    /// The `errno` with which the last child's `exec` failed, if it did.
    pub fn exec_failure(&self) -> io::Result<Option<i32>> {
        let mut reason = [0; 1024];
        let Ok(length) = (&self.failures.0).read(&mut reason) else { return Ok(None) };
        let reason = String::from_utf8_lossy(&reason[..length]);
        reason.parse().map(Some).map_err(|_| io::Error::other(reason))
    }
}

fn rlimits(spec: &Spec, host: &dyn Host) -> Vec<(Resource, [u64; 2])> {
    let limits = spec.limits;
    // One block past the limit, so that a file which reached it shows.
    let file = limits.disk.saturating_add(spec.files.unwrap_or(0)).saturating_add(sys::space(0));
    let wanted = [
        (Resource::Stack, limits.memory),
        // For when nobody is watching.
        (Resource::Cpu, limits.cpu.as_secs().saturating_add(2)),
        (Resource::Fsize, file),
        (Resource::Nofile, MOST_OPEN_FILES),
        // A core file cannot be 1 byte long, and Linux takes 1 as "no dump to a pipe" as well.
        (Resource::Core, u64::from(cfg!(target_os = "linux"))),
    ];
    let tasks = host.task_limit().map(|tasks| (Resource::Nproc, tasks));
    let limit = |(resource, value)| {
        // Programs raise this one before they recurse, and the memory limit binds them still.
        let ceiling = || getrlimit(resource).maximum.unwrap_or(libc::RLIM_INFINITY);
        let soft = clamp(resource, value);
        (resource, [soft, if resource == Resource::Stack { ceiling() } else { soft }])
    };
    wanted.into_iter().chain(tasks).map(limit).collect()
}

fn clamp(resource: Resource, value: u64) -> u64 {
    // macOS wants a stack of whole pages, which are 16 KiB on Apple's processors.
    let value = if resource == Resource::Stack { value.max(1 << 20) & !0x3fff } else { value };
    value.min(getrlimit(resource).maximum.unwrap_or(i64::MAX as u64))
}

fn environment(extra: &[(OsString, OsString)], work: &Path) -> io::Result<Vec<CString>> {
    let fixed: [(&str, OsString); 4] = [
        ("PATH", PATH.into()),
        ("HOME", work.into()),
        ("TMPDIR", work.join(SCRATCH).into()),
        ("LANG", "C.UTF-8".into()),
    ];
    let mut all = std::collections::BTreeMap::from(fixed.map(|(name, value)| (name.into(), value)));
    all.extend(extra.iter().cloned());
    let entry = |(name, value): (OsString, OsString)| {
        Ok(CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())?)
    };
    all.into_iter().map(entry).collect()
}

fn pointers(strings: &[CString]) -> Vec<*const libc::c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

/// A pipe whose reader never waits.
fn quiet_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    Ok((reader, writer))
}
