//! A system call that a program is stopped in, until the helper answers it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::sandbox::sys::{self, Pid};

/// The `SECCOMP_IOCTL_NOTIF_…` requests.
const RECEIVE: usize = 0xc050_2100;
const SEND: usize = 0xc018_2101;
const ADD_DESCRIPTOR: usize = 0x4018_2103;

pub struct Question<'a> {
    listener: BorrowedFd<'a>,
    id: u64,
    pub thread: Pid,
    pub call: libc::c_long,
    pub arguments: [u64; 6],
}

pub enum Answer {
    /// Let the kernel make the call. Memory that it points to may have changed by then.
    Proceed,
    Done,
    Opened(OwnedFd),
}

impl<'a> Question<'a> {
    /// `None` if the program has stopped waiting.
    pub fn receive(listener: BorrowedFd<'a>) -> Option<Self> {
        // SAFETY: zeroes are a valid value, and what the kernel asks for.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request goes with this type.
        unsafe { control(listener, RECEIVE, &mut notice) }.ok()?;
        let (call, arguments) = (notice.data.nr.into(), notice.data.args);
        Some(Self { listener, id: notice.id, thread: notice.pid as Pid, call, arguments })
    }

    pub fn int(&self, argument: usize) -> i32 {
        self.arguments[argument] as i32
    }

    /// Copies from where an argument points. It stops short at the end of the mapped memory.
    pub fn read(&self, argument: usize, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(format!("/proc/{}/mem", self.thread))?.read_at(buffer, self.arguments[argument])
    }

    pub fn path(&self, argument: usize) -> io::Result<PathBuf> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.read(argument, &mut buffer)?;
        let end = buffer[..length]
            .iter()
            .position(|&byte| byte == 0)
            .ok_or(rustix::io::Errno::NAMETOOLONG)?;
        Ok(OsString::from_vec(buffer[..end].to_vec()).into())
    }

    pub fn answer(self, answer: io::Result<Answer>) {
        let mut response = libc::seccomp_notif_resp { id: self.id, val: 0, error: 0, flags: 0 };
        let value = answer.and_then(|answer| match answer {
            Answer::Proceed => {
                response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                Ok(0)
            }
            Answer::Done => Ok(0),
            Answer::Opened(file) => self.hand_over(&file),
        });
        match value {
            Ok(value) => response.val = value as _,
            Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
        }
        // SAFETY: the request goes with this type. It fails only if the program no longer waits.
        let _ = unsafe { control(self.listener, SEND, &mut response) };
    }

    fn hand_over(&self, file: &OwnedFd) -> io::Result<libc::c_long> {
        let srcfd = file.as_raw_fd() as u32;
        let mut request =
            libc::seccomp_notif_addfd { id: self.id, flags: 0, srcfd, newfd: 0, newfd_flags: 0 };
        // SAFETY: the request goes with this type.
        unsafe { control(self.listener, ADD_DESCRIPTOR, &mut request) }
    }
}

/// # Safety
/// `T` must be the type that `request` takes.
unsafe fn control<T>(
    listener: BorrowedFd<'_>,
    request: usize,
    value: &mut T,
) -> io::Result<libc::c_long> {
    let arguments = [listener.as_raw_fd() as usize, request, std::ptr::from_mut(value) as usize, 0];
    // SAFETY: the caller's promise.
    unsafe { sys::exempt(libc::SYS_ioctl, arguments) }
}
