//! Small wrappers of system calls and their errors, for both the judge and its helpers.
//!
//! A helper lives under the seccomp filter that its programs inherit. It must make every call that
//! the filter restricts through [`exempt_syscall`], or it would wait for its own answer.

use std::ffi::{CString, OsStr, OsString};
use std::fmt::Display;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::fs::{CWD, Dir, Mode, OFlags, openat};

use crate::error::Error;

pub type Pid = libc::pid_t;

/// Disk space is charged in blocks of this size.
pub const DISK_BLOCK: u64 = 4096;

/// The error for a failure of the sandbox itself, as opposed to one of the program.
pub fn sandbox_error(cause: impl Display) -> Error {
    Error::new("the sandbox failed")
        .cause(cause)
        .hint("run the command again; `judge doctor` checks this machine")
}

/// Has a static build look users up in /etc/passwd alone, as it does when HOME is not set. The
/// system's modules for other sources are made for its own C library, and may crash this one.
pub fn avoid_system_modules() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if cfg!(target_feature = "crt-static") {
        use libc::{c_char, c_int};
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
        }
        // SAFETY: this is the function's signature in <nss.h>, and both strings end in a zero.
        unsafe { __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr()) };
    }
}

/// Locks `mutex`, even if a thread has panicked while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds to an error the action that failed, as in "cannot mount /proc: …".
pub trait Context<T> {
    fn context(self, action: impl Display) -> io::Result<T>;
}

impl<T, E: Into<io::Error>> Context<T> for Result<T, E> {
    fn context(self, action: impl Display) -> io::Result<T> {
        self.map_err(|error| {
            let error = error.into();
            io::Error::new(error.kind(), format!("cannot {action}: {error}"))
        })
    }
}

/// Turns a C function's result of -1 into the error in `errno`.
pub fn check<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

pub fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

/// The disk space charged for a file of this length. An empty one costs an entry too.
pub fn disk_usage(length: u64) -> u64 {
    length.max(1).next_multiple_of(DISK_BLOCK)
}

/// Waits until some of `fds` can be read or are closed, and says which. A signal ends the wait.
pub fn poll_readable<const N: usize>(
    fds: [Option<BorrowedFd<'_>>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    poll(fds, libc::POLLIN, timeout)
}

pub fn is_full(pipe: BorrowedFd<'_>) -> bool {
    matches!(poll([Some(pipe)], libc::POLLOUT, Some(Duration::ZERO)), Ok([false]))
}

fn poll<const N: usize>(
    fds: [Option<BorrowedFd<'_>>; N],
    events: libc::c_short,
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut set =
        fds.map(|fd| libc::pollfd { fd: fd.map_or(-1, |fd| fd.as_raw_fd()), events, revents: 0 });
    let millis = timeout.map_or(-1, |time| time.as_micros().div_ceil(1000).min(60_000) as i32);
    #[cfg(target_os = "linux")]
    let result = {
        let (tv_sec, tv_nsec) = ((millis / 1000).into(), (millis % 1000 * 1_000_000).into());
        let mut time = libc::timespec { tv_sec, tv_nsec };
        let time = if millis < 0 { std::ptr::null_mut() } else { &raw mut time };
        // SAFETY: `set` holds `N` entries, and `time` is null or alive.
        unsafe { exempt_syscall(libc::SYS_ppoll, &[set.as_mut_ptr() as usize, N, time as usize]) }
    };
    #[cfg(not(target_os = "linux"))]
    // SAFETY: `set` holds `N` entries.
    let result = check(unsafe { libc::poll(set.as_mut_ptr(), N as libc::nfds_t, millis) });
    match result {
        Err(error) if error.kind() != io::ErrorKind::Interrupted => Err(error),
        _ => Ok(set.map(|entry| entry.revents != 0)),
    }
}

pub fn pipe_with_nonblocking_reader() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    Ok((reader, writer))
}

pub fn open_folder(parent: impl AsFd, name: impl AsRef<OsStr>) -> io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat(parent, name.as_ref(), flags, Mode::empty())?)
}

/// The device and the inode of an open file.
#[cfg(target_os = "linux")]
pub fn identity(file: impl AsFd) -> io::Result<(u64, u64)> {
    Ok(rustix::fs::fstat(file).map(|stat| (stat.st_dev, stat.st_ino))?)
}

pub fn entry_names(folder: impl AsFd) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        if name != "." && name != ".." {
            names.push(name.to_owned());
        }
    }
    Ok(names)
}

/// The secret that lets a call through the filter, as its sixth argument. `exec` wipes it.
#[cfg(target_os = "linux")]
pub static EXEMPTION_TOKEN: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);

/// Makes a system call that the filter would refuse a program.
///
/// # Safety
/// The arguments must be valid for the call.
#[cfg(target_os = "linux")]
pub unsafe fn exempt_syscall(number: libc::c_long, args: &[usize]) -> io::Result<libc::c_long> {
    let [a, b, c, d] = std::array::from_fn(|index| args.get(index).copied().unwrap_or(0));
    let token = EXEMPTION_TOKEN.load(std::sync::atomic::Ordering::Relaxed);
    // SAFETY: the caller's promise. The kernel ignores arguments that a call does not take.
    check(unsafe { libc::syscall(number, a, b, c, d, 0_usize, token) })
}

/// Calls a libc function, or on Linux the equivalent system call, exempt from the filter.
macro_rules! call_exempt {
    ($function:ident or $number:ident ($($argument:expr),*)) => {{
        #[cfg(target_os = "linux")]
        let result = exempt_syscall(libc::$number, &[$($argument as usize),*]);
        #[cfg(not(target_os = "linux"))]
        let result = check(libc::$function($($argument as _),*));
        result.map(drop)
    }};
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    set_mode_at(CWD, path.as_os_str(), mode)
}

pub fn set_mode_at(folder: impl AsFd, name: &OsStr, mode: u32) -> io::Result<()> {
    let (folder, name) = (folder.as_fd().as_raw_fd(), c_string(name)?);
    // SAFETY: `name` is a C string.
    unsafe { call_exempt!(fchmodat or SYS_fchmodat(folder, name.as_ptr(), mode, 0)) }
}

pub fn set_mode_of(file: impl AsFd, mode: u32) -> io::Result<()> {
    // SAFETY: it takes no pointers.
    unsafe { call_exempt!(fchmod or SYS_fchmod(file.as_fd().as_raw_fd(), mode)) }
}

/// Sets a file's access and modification times, by default to now.
pub fn set_times(path: &Path, times: Option<&[libc::timespec; 2]>) -> io::Result<()> {
    let path = c_string(path)?;
    let times = times.map_or(std::ptr::null(), |times| times.as_ptr());
    // SAFETY: `path` is a C string, and `times` is null or two values.
    unsafe { call_exempt!(utimensat or SYS_utimensat(libc::AT_FDCWD, path.as_ptr(), times, 0)) }
}

pub fn remove_at(folder: impl AsFd, name: &OsStr, is_folder: bool) -> io::Result<()> {
    let (folder, name) = (folder.as_fd().as_raw_fd(), c_string(name)?);
    let flags = if is_folder { libc::AT_REMOVEDIR } else { 0 };
    // SAFETY: `name` is a C string.
    unsafe { call_exempt!(unlinkat or SYS_unlinkat(folder, name.as_ptr(), flags)) }
}

/// Gives the file at `from` a second name. A symbolic link is not followed.
#[cfg(target_os = "linux")]
pub fn link(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to, here) = (c_string(from)?, c_string(to)?, libc::AT_FDCWD as usize);
    let arguments = [here, from.as_ptr() as usize, here, to.as_ptr() as usize];
    // SAFETY: both paths are C strings.
    unsafe { exempt_syscall(libc::SYS_linkat, &arguments) }.map(drop)
}

pub fn new_session() -> io::Result<()> {
    // SAFETY: it takes no arguments.
    unsafe { call_exempt!(setsid or SYS_setsid()) }
}

/// Makes a child lead a process group, unless it does. It must not have called `exec`.
pub fn give_own_group(child: Pid) -> io::Result<()> {
    // SAFETY: neither call takes a pointer.
    unsafe {
        if libc::getpgid(child) == child {
            Ok(())
        } else {
            call_exempt!(setpgid or SYS_setpgid(child, child))
        }
    }
}

/// Kills one process, which may already be gone.
pub fn kill(pid: Pid) {
    if pid > 1 {
        // SAFETY: it takes no pointers.
        let _ = unsafe { call_exempt!(kill or SYS_kill(pid, libc::SIGKILL)) };
    }
}

pub fn kill_group(leader: Pid) {
    if leader > 1 {
        // SAFETY: it takes no pointers.
        let _ = unsafe { call_exempt!(kill or SYS_kill(-leader, libc::SIGKILL)) };
    }
}

pub fn own_pid() -> Pid {
    std::process::id() as Pid
}

/// Forks, and returns `None` in the child. Only a helper may call it, since that has one thread.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with one thread, the child inherits no held lock.
    Ok(Some(check(unsafe { libc::fork() }).context("start a process")?).filter(|&pid| pid != 0))
}

/// Ends a forked process without running the destructors that belong to its parent.
pub fn exit(code: i32) -> ! {
    // SAFETY: it takes no pointers.
    unsafe { libc::_exit(code) }
}

pub fn set_signal(signal: i32, action: libc::sighandler_t) {
    // SAFETY: `action` is `SIG_DFL`, `SIG_IGN` or a handler that is safe in a signal.
    unsafe { libc::signal(signal, action) };
}

pub enum Reaped {
    Child { pid: Pid, status: i32, usage: libc::rusage },
    StillRunning,
    NoChildren,
}

/// Collects `pid`, or with -1 any child, if it has ended.
pub fn reap(pid: Pid, block: bool) -> Reaped {
    // A child made by a bare `clone` need not announce its end with SIGCHLD.
    #[cfg(target_os = "linux")]
    let all_children = libc::__WALL;
    #[cfg(not(target_os = "linux"))]
    let all_children = 0;
    let flags = all_children | if block { 0 } else { libc::WNOHANG };
    loop {
        // SAFETY: zeroes are a valid `rusage`.
        let (mut status, mut usage) = (0, unsafe { std::mem::zeroed() });
        // SAFETY: both pointers are to live values.
        return match check(unsafe { libc::wait4(pid, &mut status, flags, &mut usage) }) {
            Ok(0) => Reaped::StillRunning,
            Ok(pid) => Reaped::Child { pid, status, usage },
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(_) => Reaped::NoChildren,
        };
    }
}

/// A child that has ended, if any. It stays a zombie, so its id cannot pass to another process.
pub fn ended_child() -> Option<Pid> {
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: zeroes are a valid `siginfo_t`, which the call fills in or leaves alone.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_ALL, 0, &mut info, flags);
        Some(info.si_pid()).filter(|&pid| pid != 0)
    }
}

/// Whether a child, alive or not yet reaped, has this pid (`P_PID`) or is in this group (`P_PGID`).
#[cfg(target_os = "linux")]
pub fn has_child(kind: libc::idtype_t, id: Pid) -> bool {
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: zeroes are a valid `siginfo_t`, which the call fills in or leaves alone.
    unsafe { libc::waitid(kind, id as libc::id_t, &mut std::mem::zeroed(), flags) == 0 }
}
