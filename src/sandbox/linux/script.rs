//! The system calls that turn a fork of the worker into the program, listed before the fork.
//!
//! `exec` charges a program with the peak memory of the address space that it replaces, and the
//! kernel maps up to 2 MiB of code for each function that a fork first runs. So the fork runs one
//! small function, from a mapping of its own, and nothing else. That is also the quickest way.

use std::any::Any;
use std::io;
use std::path::Path;

use libc::c_long;

use crate::sandbox::helper::launch::Forked;
use crate::sandbox::sys::{self, Step};

#[derive(Clone, Copy)]
struct Call(c_long, usize, usize, usize, usize, usize);

#[derive(Default)]
pub struct Script {
    calls: Vec<Call>,
    purposes: Vec<&'static str>,
    /// What the calls point at.
    kept: Vec<Box<dyn Any>>,
}

impl Script {
    /// Adds a call. An argument that is an address must stay valid until [`Script::fork`].
    pub fn call(&mut self, purpose: &'static str, number: c_long, arguments: &[usize]) {
        let [a, b, c, d, e] = std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
        self.calls.push(Call(number, a, b, c, d, e));
        self.purposes.push(purpose);
    }

    /// The address of a copy that lives as long as the script.
    pub fn keep<T: 'static>(&mut self, value: T) -> usize {
        let value = Box::new(value);
        let address = &raw const *value as usize;
        self.kept.push(value);
        address
    }

    pub fn keep_path(&mut self, path: &Path) -> io::Result<usize> {
        let path = sys::c_string(path)?;
        let address = path.as_ptr() as usize;
        self.keep(path);
        Ok(address)
    }

    /// Forks, and makes the calls in the child. The last must be an `exec`.
    ///
    /// # Safety
    /// The arguments must be valid for their calls.
    pub unsafe fn fork(&self) -> io::Result<Forked> {
        let calls = self.calls.as_ptr_range();
        let (pass, mut at) =
            (sys::PASS.load(std::sync::atomic::Ordering::Relaxed), calls.start as usize);
        // SAFETY: the range is that of `self.calls`, and the rest is the caller's promise.
        let pid = unsafe { fork_and_call(&mut at, calls.end as usize, pass) };
        if sys::check(pid).step("start a process")? != 0 {
            return Ok(Forked::Parent(pid as sys::Pid));
        }
        let (error, failed) =
            (io::Error::last_os_error(), (at - calls.start as usize) / size_of::<Call>());
        Ok(Forked::Child(match failed + 1 < self.calls.len() {
            true => Err(error).step(self.purposes[failed]),
            false => Ok(error.raw_os_error().unwrap_or(0)),
        }))
    }
}

/// Gives [`fork_and_call`] a mapping of its own, by a setting that changes nothing else here.
pub fn isolate() {
    let page = rustix::param::page_size();
    let start = fork_and_call as *const () as usize;
    let pages = start / page * page..(start + 1024).next_multiple_of(page);
    // SAFETY: the advice only keeps these pages out of a core dump.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTDUMP) };
}

/// Returns in the child only if the call `at` failed. It works on bare addresses because an
/// unoptimised build would call other functions to index a slice.
///
/// # Safety
/// `at..end` must hold valid calls, and the process must have one thread.
#[inline(never)]
unsafe fn fork_and_call(at: &mut usize, end: usize, pass: usize) -> c_long {
    const STEP: usize = size_of::<Call>();
    // SAFETY: with no new stack `clone` is a fork. The rest is the caller's promise.
    unsafe {
        let pid = libc::syscall(
            libc::SYS_clone,
            libc::SIGCHLD as usize,
            0_usize,
            0_usize,
            0_usize,
            0_usize,
        );
        while pid == 0 && *at < end {
            let Call(number, a, b, c, d, e) = *(*at as *const Call);
            if libc::syscall(number, a, b, c, d, e, pass) == -1 {
                break;
            }
            *at += STEP;
        }
        pid
    }
}
