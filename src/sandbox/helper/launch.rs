//! Starts a program: its streams, environment and resource limits.

use std::collections::BTreeMap;
use std::ffi::{CString, OsString};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{IntoRawFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Resource, getrlimit};

use super::backend::{Backend, ExecPlan, Forked, ResourceLimit};
use super::fork_server::ServerConnection;
use crate::sandbox::protocol::{Role, RunSpec, TMPDIR_NAME};
use crate::sandbox::sys::{self, Pid, Reaped, pipe_with_nonblocking_reader};
use crate::sandbox::{Limits, SYSTEM_PATH, Startup};

const MIN_STACK_BYTES: u64 = 1 << 20;
/// macOS wants a stack of whole pages, which are this large on Apple's processors.
const STACK_PAGE_BYTES: u64 = 16 << 10;
const MAX_OPEN_FILES: u64 = 1024;
/// The kernel's CPU limit lies this far beyond the real one, and matters only if the helper has
/// stopped monitoring. At a terminal, a run may be excused much of its time.
const SPARE_SECONDS: u64 = 2;
const SPARE_SECONDS_AT_TERMINAL: u64 = 600;

/// Starts programs, and tells when a child has ended or has failed to start.
pub struct Launcher {
    /// A child that cannot become the program writes why: `exec`'s `errno`, or an error's message.
    failure_writer: PipeWriter,
    failure_reader: PipeReader,
    /// This pipe is readable after a SIGCHLD.
    pub sigchld_pipe: PipeReader,
}

/// The first process of a run.
pub struct Child {
    pub pid: Pid,
    pub started: Instant,
    pub stack_limit: u64,
    pub stderr: PipeReader,
    /// Copies of the program's streams, which keep its pipes open until it has been reaped.
    pub streams: [OwnedFd; 3],
    pub startup: Option<Startup>,
}

/// The writing end of [`Launcher::sigchld_pipe`], for the signal handler.
static SIGCHLD_WRITER: AtomicI32 = AtomicI32::new(-1);
static SIGCHLD_PENDING: AtomicBool = AtomicBool::new(false);

extern "C" fn on_sigchld(_: libc::c_int) {
    // The pipe gets one byte at most, so that the write cannot fail and disturb `errno`.
    if !SIGCHLD_PENDING.swap(true, Ordering::SeqCst) {
        // SAFETY: `write` is safe in a signal handler, and reads one byte of a constant.
        unsafe { libc::write(SIGCHLD_WRITER.load(Ordering::Relaxed), c"!".as_ptr().cast(), 1) };
    }
}

impl Launcher {
    pub fn new() -> io::Result<Self> {
        let (sigchld_pipe, sigchld_writer) = pipe_with_nonblocking_reader()?;
        SIGCHLD_WRITER.store(sigchld_writer.into_raw_fd(), Ordering::Relaxed);
        sys::set_signal(libc::SIGCHLD, on_sigchld as *const () as libc::sighandler_t);
        let (failure_reader, failure_writer) = pipe_with_nonblocking_reader()?;
        Ok(Self { failure_writer, failure_reader, sigchld_pipe })
    }

    pub fn clear_sigchld(&self) {
        let _ = (&self.sigchld_pipe).read(&mut [0]);
        SIGCHLD_PENDING.store(false, Ordering::SeqCst);
    }

    /// Launches a program that does not exist, so that a level which cannot work is never chosen.
    pub fn probe(&self, backend: &mut dyn Backend) -> io::Result<()> {
        let time = Duration::from_secs(1);
        let limits = Limits { cpu: time, wall: time, ..Limits::default() };
        let argv = vec![OsString::new()];
        let spec = RunSpec { argv, limits, interactive: true, ..RunSpec::default() };
        let (stdin, stdout) = io::pipe()?;
        backend.expose(&spec.readable)?;
        sys::reap(self.launch(backend, &spec, [stdin.into(), stdout.into()], None)?.pid, true);
        self.exec_failure().map(drop)
    }

    pub fn launch(
        &self,
        backend: &mut dyn Backend,
        spec: &RunSpec,
        [stdin, stdout]: [OwnedFd; 2],
        server: Option<&ServerConnection>,
    ) -> io::Result<Child> {
        let (stderr, stderr_writer) = pipe_with_nonblocking_reader()?;
        let streams = [stdin, stdout, stderr_writer.into()];
        if backend.features().account.is_some() {
            // /dev/stdout opens the pipe anew, which the pipe's mode must allow.
            let pipes = if spec.interactive { &streams[..] } else { &streams[1..] };
            for pipe in pipes {
                let _ = sys::set_mode_of(pipe, 0o666);
            }
        }
        let pages = spec.limits.memory.max(MIN_STACK_BYTES) / STACK_PAGE_BYTES;
        let stack_limit = clamp(Resource::Stack, pages * STACK_PAGE_BYTES);
        let limits = rlimits(spec, stack_limit, backend);
        if let (Role::Fork { options }, Some(server)) = (spec.role, server)
            && backend.may_fork_server()
        {
            match server.fork(backend, &spec.argv[options..], &streams, &limits) {
                Ok(Some(pid)) => {
                    let (started, startup) = (Instant::now(), Some(server.startup));
                    return Ok(Child { pid, started, stack_limit, stderr, streams, startup });
                }
                Ok(None) => {}
                Err(_) => end_fork_server(backend),
            }
        }
        let argv = spec.argv.iter().map(sys::c_string).collect::<io::Result<Vec<_>>>()?;
        let env = environment(&spec.env, backend.workdir_inside())?;
        if argv.is_empty() {
            return Err(io::Error::other("the command is empty"));
        }
        let (argv, env) = (&pointers(&argv), &pointers(&env));
        let is_fork_server = spec.role == Role::ForkServer;
        let plan = ExecPlan { streams: &streams, limits: &limits, argv, env, is_fork_server };
        let started = Instant::now();
        let pid = match backend.fork(&plan)? {
            Forked::Parent(pid) => pid,
            Forked::Child(failure) => {
                let reason = failure.map_or_else(|error| error.to_string(), |n| n.to_string());
                let _ = (&self.failure_writer).write_all(reason.as_bytes());
                sys::exit(127)
            }
        };
        backend.track(pid);
        Ok(Child { pid, started, stack_limit, stderr, streams, startup: None })
    }

    /// The `errno` with which the last child's `exec` failed, if it did.
    pub fn exec_failure(&self) -> io::Result<Option<i32>> {
        let mut reason = [0; 1024];
        let Ok(length) = (&self.failure_reader).read(&mut reason) else { return Ok(None) };
        let reason = String::from_utf8_lossy(&reason[..length]);
        reason.parse().map(Some).map_err(|_| io::Error::other(reason))
    }
}

/// Ends a server that has failed, and any fork of it. Nothing else is running then.
fn end_fork_server(backend: &mut dyn Backend) {
    backend.set_fork_server(None);
    backend.kill_strays();
    while !matches!(sys::reap(-1, true), Reaped::NoChildren) {
        backend.kill_strays();
    }
}

fn rlimits(spec: &RunSpec, stack_limit: u64, backend: &dyn Backend) -> Vec<ResourceLimit> {
    // Files may grow one block past the limit, so that a file which reached it shows.
    let file_size = spec.disk_allowance().saturating_add(sys::DISK_BLOCK);
    let spare_seconds =
        if spec.terminal.is_some() { SPARE_SECONDS_AT_TERMINAL } else { SPARE_SECONDS };
    let wanted = [
        (Resource::Cpu, spec.limits.cpu.as_secs().saturating_add(spare_seconds)),
        (Resource::Fsize, file_size),
        (Resource::Nofile, MAX_OPEN_FILES),
        // A core file cannot be 1 byte long, and Linux takes 1 as "no dump to a pipe" as well.
        (Resource::Core, u64::from(cfg!(target_os = "linux"))),
    ];
    let tasks = backend.task_limit().map(|tasks| (Resource::Nproc, tasks));
    let limit = |(resource, value)| (resource, [clamp(resource, value); 2]);
    // Programs may raise the stack limit to recurse, since the memory limit still binds them.
    let max_stack = getrlimit(Resource::Stack).maximum.unwrap_or(libc::RLIM_INFINITY);
    let stack = (Resource::Stack, [stack_limit, max_stack]);
    if spec.role == Role::ForkServer {
        // Its time adds up over many runs, and each fork lowers the hard limits for itself.
        let soft =
            |(resource, value)| (resource, [clamp(resource, value), clamp(resource, u64::MAX)]);
        let lasting = wanted.into_iter().filter(|(resource, _)| *resource != Resource::Cpu);
        return [stack].into_iter().chain(lasting.chain(tasks).map(soft)).collect();
    }
    [stack].into_iter().chain(wanted.into_iter().chain(tasks).map(limit)).collect()
}

/// The nearest limit to `value` that the system will accept.
fn clamp(resource: Resource, value: u64) -> u64 {
    value.min(getrlimit(resource).maximum.unwrap_or(i64::MAX as u64))
}

fn environment(extra: &[(OsString, OsString)], workdir: &Path) -> io::Result<Vec<CString>> {
    let fixed: [(&str, OsString); 6] = [
        ("PATH", SYSTEM_PATH.join(":").into()),
        ("HOME", workdir.into()),
        ("TMPDIR", workdir.join(TMPDIR_NAME).into()),
        ("LANG", "C.UTF-8".into()),
        // The sandbox's uid may have no name, which a library such as Python's getpass asks for.
        ("USER", "student".into()),
        ("LOGNAME", "student".into()),
    ];
    let mut all = BTreeMap::<OsString, _>::from(fixed.map(|(name, value)| (name.into(), value)));
    all.extend(extra.iter().cloned());
    all.into_iter().map(|(name, value)| sys::c_string([name, value].join("=".as_ref()))).collect()
}

fn pointers(strings: &[CString]) -> Vec<*const libc::c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}
