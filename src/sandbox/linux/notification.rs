//! A system call that seccomp has passed to the helper, and the ways to answer it.

use std::ffi::{CStr, OsStr, c_long};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::{ffi::OsStrExt, fs::FileExt};
use std::path::{Path, PathBuf};

use libc::AT_FDCWD;
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::Errno;

use crate::sandbox::sys::{self, Pid};

/// A system call in which a program is stopped until the helper responds.
pub struct Notification<'a> {
    listener: BorrowedFd<'a>,
    id: u64,
    pub thread: Pid,
    pub number: c_long,
    pub arguments: [u64; 6],
}

/// How a call succeeds. To make it fail, the helper responds with an error instead.
pub enum Response {
    /// The kernel makes the call. Memory that it points to may have changed by then.
    Proceed,
    /// The call returns 0 without being made.
    Done,
    /// The call returns a copy of this descriptor.
    Opened(OwnedFd),
    /// The call returns 0, and the descriptor in its first argument becomes a copy of this one.
    Replaced(OwnedFd),
}

impl<'a> Notification<'a> {
    /// Takes the next notification. Returns `None` if the program has stopped waiting.
    pub fn receive(listener: BorrowedFd<'a>) -> Option<Self> {
        // SAFETY: zeroes are a valid value, and what the kernel asks for.
        let mut raw: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request goes with this type.
        unsafe { ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut raw) }.ok()?;
        let (number, arguments) = (raw.data.nr.into(), raw.data.args);
        Some(Self { listener, id: raw.id, thread: raw.pid as Pid, number, arguments })
    }

    pub fn int(&self, index: usize) -> i32 {
        self.arguments[index] as i32
    }

    /// Copies from where an argument points. It stops short at the end of the mapped memory.
    pub fn read(&self, index: usize, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(format!("/proc/{}/mem", self.thread))?.read_at(buffer, self.arguments[index])
    }

    /// Copies to where an argument points.
    pub fn write(&self, index: usize, bytes: &[u8]) -> io::Result<()> {
        let memory = File::options().write(true).open(format!("/proc/{}/mem", self.thread))?;
        // While the call still waits, its thread's id cannot have passed to another process.
        let mut id = self.id;
        // SAFETY: the request goes with this type.
        unsafe { ioctl(self.listener, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }?;
        memory.write_all_at(bytes, self.arguments[index])
    }

    pub fn path(&self, index: usize) -> io::Result<PathBuf> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.read(index, &mut buffer)?;
        let path = CStr::from_bytes_until_nul(&buffer[..length]).or(Err(Errno::NAMETOOLONG))?;
        Ok(OsStr::from_bytes(path.to_bytes()).into())
    }

    /// The path by which the helper reaches one that the program gave relative to `folder`.
    pub fn locate(&self, folder: i32, path: &Path) -> PathBuf {
        let process = PathBuf::from(format!("/proc/{}", self.thread));
        let start =
            process.join(if folder == AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") });
        match path.strip_prefix("/proc/self") {
            Ok(own) => process.join(own),
            Err(_) if path.as_os_str().is_empty() => start,
            Err(_) => start.join(path),
        }
    }

    pub fn respond(self, result: io::Result<Response>) {
        let mut raw = libc::seccomp_notif_resp { id: self.id, val: 0, error: 0, flags: 0 };
        let value = result.and_then(|response| match response {
            Response::Proceed => {
                raw.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                Ok(0)
            }
            Response::Done => Ok(0),
            Response::Opened(file) => self.add_descriptor(&file, None, 0),
            Response::Replaced(file) => self.replace_descriptor(self.int(0), &file).map(|_| 0),
        });
        match value {
            Ok(value) => raw.val = value as _,
            Err(error) => raw.error = -error.raw_os_error().unwrap_or(libc::EPERM),
        }
        // SAFETY: the request goes with this type. It fails only if the program no longer waits.
        let _ = unsafe { ioctl(self.listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut raw) };
    }

    /// The new descriptor blocks, and outlasts `exec`, if the old one did.
    fn replace_descriptor(&self, number: i32, file: &OwnedFd) -> io::Result<c_long> {
        let info = fs::read_to_string(format!("/proc/{}/fdinfo/{number}", self.thread));
        let info = info.or(Err(Errno::BADF))?;
        let octal = info.lines().find_map(|line| line.strip_prefix("flags:")).unwrap_or_default();
        let flags = u32::from_str_radix(octal.trim(), 8).or(Err(Errno::BADF))?;
        fcntl_setfl(file, OFlags::from_bits_retain(flags) & OFlags::NONBLOCK)?;
        self.add_descriptor(file, Some(number), flags & OFlags::CLOEXEC.bits())
    }

    fn add_descriptor(&self, file: &OwnedFd, at: Option<i32>, flags: u32) -> io::Result<c_long> {
        let mut request = libc::seccomp_notif_addfd {
            id: self.id,
            flags: at.map_or(0, |_| libc::SECCOMP_ADDFD_FLAG_SETFD as u32),
            srcfd: file.as_raw_fd() as u32,
            newfd: at.unwrap_or(0) as u32,
            newfd_flags: flags,
        };
        // SAFETY: the request goes with this type.
        unsafe { ioctl(self.listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request) }
    }
}

/// Has a program and the helper take turns on one processor, which is quicker where they do so all
/// the time. Linux before 6.6 cannot.
pub fn take_turns(listener: BorrowedFd<'_>) {
    const SET_FLAGS: usize = 0x4008_2104;
    const SYNC_WAKE_UP: usize = 1;
    let arguments = [listener.as_raw_fd() as usize, SET_FLAGS, SYNC_WAKE_UP];
    // SAFETY: it takes no pointers.
    let _ = unsafe { sys::exempt_syscall(libc::SYS_ioctl, &arguments) };
}

/// # Safety
/// `T` must be the type that `request` takes.
unsafe fn ioctl<T>(fd: BorrowedFd, request: libc::Ioctl, value: *mut T) -> io::Result<c_long> {
    let arguments = [fd.as_raw_fd() as usize, request as u32 as usize, value as usize];
    // SAFETY: the caller's promise.
    unsafe { sys::exempt_syscall(libc::SYS_ioctl, &arguments) }
}
