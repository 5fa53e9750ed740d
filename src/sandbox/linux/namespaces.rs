//! Starts the worker as the first process of new namespaces.

use std::fs;
use std::io::{self, Read, Write};

use rustix::process::{getegid, geteuid};

use crate::sandbox::helper::{account, host};
use crate::sandbox::sys::{self, Pid, Step};

const NAMESPACES: i32 = libc::CLONE_NEWUSER
    | libc::CLONE_NEWNS
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWUTS;

/// Returns in the worker alone. When that ends, the kernel ends all that is in its namespaces.
pub fn fork_worker(all_ids: bool) -> io::Result<()> {
    let (mut wait, mut go) = io::pipe()?;
    let flags = (NAMESPACES | libc::SIGCHLD) as libc::c_ulong;
    // SAFETY: with no new stack this is a fork, and the helper has one thread.
    let worker = sys::check(unsafe {
        libc::syscall(libc::SYS_clone, flags, 0_usize, 0_usize, 0_usize, 0_usize)
    });
    let worker = worker.map_err(plainly).step("make a user namespace")? as Pid;
    if worker == 0 {
        drop(go);
        if wait.read_exact(&mut [0]).is_err() {
            sys::exit(1);
        }
        return rustix::system::sethostname(b"judge").step("use the new user namespace");
    }
    if let Err(error) = map_ids(worker, all_ids).and_then(|()| go.write_all(b"!")) {
        sys::kill(worker);
        sys::reap(worker, true);
        return Err(error);
    }
    host::keep(worker, || {})
}

/// The system's own words here are "No space left on device".
fn plainly(error: io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(libc::ENOSPC) => io::Error::other("user.max_user_namespaces allows no more"),
        _ => error,
    }
}

/// Every id stays what it is outside. Root maps them all, to read anyone's toolchain.
fn map_ids(worker: Pid, all_ids: bool) -> io::Result<()> {
    let write = |file, text: &str| {
        fs::write(format!("/proc/{worker}/{file}"), text)
            .step(format_args!("write the new namespace's {file}"))
    };
    if !all_ids {
        write("setgroups", "deny")?;
    }
    for (map, own) in [("uid_map", geteuid().as_raw()), ("gid_map", getegid().as_raw())] {
        let line = |first: u64, count: u64| format!("{first} {first} {count}\n");
        let all = || {
            account::mapped(map).iter().map(|ids| line(ids.start, ids.end - ids.start)).collect()
        };
        write(map, &if all_ids { all() } else { line(own.into(), 1) })?;
    }
    Ok(())
}

/// Kills every process of the namespace but the worker.
pub fn kill_all() {
    // Anywhere else, -1 would mean all of the user's processes.
    if sys::own_pid() == 1 {
        // SAFETY: it takes no pointers.
        unsafe { libc::kill(-1, libc::SIGKILL) };
    }
}

/// Since Linux 5.14, `RLIMIT_NPROC` counts the processes of one user namespace.
pub fn counts_own_tasks() -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release.split(['.', '-']).map(|number| number.parse().unwrap_or(0_u32));
    (numbers.next(), numbers.next()) >= (Some(5), Some(14))
}
