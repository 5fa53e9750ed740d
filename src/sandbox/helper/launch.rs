//! Starts a program.
//!
//! It forks where `vfork` would do: `exec` charges a program with the peak memory of the address
//! space that it replaces, and a fork's holds only the few pages that the helper has written.

use std::convert::Infallible;
use std::ffi::{CString, OsString};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Instant;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::host::Host;
use crate::sandbox::SCRATCH;
use crate::sandbox::sys::{self, Pid, Step};
use crate::sandbox::wire::Spec;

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

    /// Takes a child through all but `exec`, so that a level which cannot work is never chosen.
    pub fn rehearse(&self, host: &mut dyn Host) -> io::Result<()> {
        host.expose(&[])?;
        let Some(pid) = sys::fork().step("start a process")? else {
            self.give_up(&host.enter().err().map(|error| error.to_string()).unwrap_or_default())
        };
        sys::reap(pid, true);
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
                let _ = open_to_all(pipe);
            }
        }
        let limits = rlimits(spec, host);
        let argv = spec.argv.iter().map(sys::c_string).collect::<io::Result<Vec<_>>>()?;
        let env = environment(&spec.env, host.work_inside())?;
        let (argv_list, env_list) = (pointers(&argv), pointers(&env));
        let program = argv.first().ok_or_else(|| io::Error::other("the command is empty"))?;
        let started = Instant::now();
        let Some(pid) = sys::fork().step("start a process")? else {
            let Err(error) = become_program(host, &streams, &limits, || {
                // SAFETY: both lists hold C strings that are still alive, and end in null.
                unsafe { libc::execve(program.as_ptr(), argv_list.as_ptr(), env_list.as_ptr()) };
                self.give_up(&io::Error::last_os_error().raw_os_error().unwrap_or(0).to_string())
            });
            self.give_up(&error.to_string())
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

fn become_program(
    host: &dyn Host,
    [stdin, stdout, stderr]: &[OwnedFd; 3],
    limits: &[(Resource, u64)],
    exec: impl FnOnce() -> Infallible,
) -> io::Result<Infallible> {
    sys::new_session().step("start a session")?;
    sys::set_signal(libc::SIGPIPE, libc::SIG_DFL);
    rustix::stdio::dup2_stdin(stdin)?;
    rustix::stdio::dup2_stdout(stdout)?;
    rustix::stdio::dup2_stderr(stderr)?;
    host.enter()?;
    std::env::set_current_dir(host.work_inside()).step("enter the working folder")?;
    for &(resource, value) in limits {
        let limit = Rlimit { current: Some(value), maximum: Some(value) };
        setrlimit(resource, limit).step("set a resource limit")?;
    }
    Ok(exec())
}

fn rlimits(spec: &Spec, host: &dyn Host) -> Vec<(Resource, u64)> {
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
    wanted
        .into_iter()
        .chain(tasks)
        .map(|(resource, value)| (resource, clamp(resource, value)))
        .collect()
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
    all.extend(extra.iter().map(|(name, value)| (name.clone(), with_work(value, work))));
    let entry = |(name, value): (OsString, OsString)| {
        Ok(CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())?)
    };
    all.into_iter().map(entry).collect()
}

fn with_work(value: &OsString, work: &Path) -> OsString {
    const MARK: &[u8] = b"{work}";
    let (mut done, mut rest) = (Vec::new(), value.as_bytes());
    while let Some(at) = rest.windows(MARK.len()).position(|window| window == MARK) {
        done.extend([&rest[..at], work.as_os_str().as_bytes()].concat());
        rest = &rest[at + MARK.len()..];
    }
    done.extend(rest);
    OsString::from_vec(done)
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

fn open_to_all(pipe: &OwnedFd) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no pointers.
    return unsafe {
        sys::exempt(libc::SYS_fchmod, [std::os::fd::AsRawFd::as_raw_fd(pipe) as usize, 0o666, 0, 0])
    }
    .map(drop);
    #[cfg(not(target_os = "linux"))]
    Ok(rustix::fs::fchmod(pipe, rustix::fs::Mode::from_raw_mode(0o666))?)
}
