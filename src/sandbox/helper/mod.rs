//! The helper: a small copy of this program that starts and monitors one run at a time.
//!
//! It is two processes. The worker serves the judge, and exits when the judge's socket closes. Its
//! parent, the keeper, only waits, and cleans up after the worker however that ended.

pub mod account;
pub mod backend;
mod fork_server;
pub mod keeper;
mod launch;
mod meter;
mod monitor;
mod posix;
pub mod workdir;
mod worker;

use std::convert::Infallible;
use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::os::unix::net::UnixStream;

use super::Level;
use super::protocol::{
    self, HELPER_FLAG, HelperReply, HelperRequest, HelperSetup, WATCHED_DESCRIPTORS,
};
use super::sys;
use backend::Backend;
use launch::Launcher;
use posix::Posix;
use workdir::Workdir;
use worker::Worker;

/// Becomes the helper, and never returns, if this process was started as one.
pub fn serve_if_helper() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != HELPER_FLAG) {
        return;
    }
    detach();
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from) else {
        sys::exit(2)
    };
    let Err(error) = serve(&socket);
    let _ = protocol::send(&socket, &HelperReply::Failed(error.to_string()), &[]);
    sys::exit(2)
}

/// Drops all that was inherited from the user's shell: the terminal, descriptors, signal settings.
fn detach() {
    let _ = sys::new_session();
    let _ = std::env::set_current_dir("/");
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let listing = std::fs::read_dir("/proc/self/fd").or_else(|_| std::fs::read_dir("/dev/fd"));
    let open: Vec<i32> = match listing {
        Ok(fds) => fds.flatten().flat_map(|fd| fd.file_name().to_str()?.parse().ok()).collect(),
        // A process that cannot list its descriptors closes all that are likely to be open.
        Err(_) => (0..4096).collect(),
    };
    for fd in open.into_iter().filter(|&fd| fd > libc::STDERR_FILENO) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(fd) };
    }
    // No system has more than 64 signals.
    for signal in 1..=64 {
        sys::set_signal(signal, libc::SIG_DFL);
    }
    // SIGPIPE is caught, not ignored, because a program would inherit its being ignored.
    extern "C" fn do_nothing(_: libc::c_int) {}
    sys::set_signal(libc::SIGPIPE, do_nothing as *const () as libc::sighandler_t);
    // SAFETY: zeroes are an empty signal set.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut()) };
}

/// Serves the judge until something fails, as receiving does once the judge has gone.
fn serve(socket: &UnixStream) -> io::Result<Infallible> {
    let (setup, _) = protocol::receive::<HelperSetup>(socket)?;
    let moved = setup.has_terminal.then(|| leave_watched_descriptors(socket)).transpose()?;
    let socket = moved.as_ref().unwrap_or(socket);
    let mut backend = open_backend(&setup)?;
    let workdir = Workdir::new(backend.workdir(), backend.features().account)?;
    let launcher = Launcher::new()?;
    launcher.probe(backend.as_mut())?;
    protocol::send(socket, &HelperReply::Ready(backend.features()), &[workdir.fd.as_fd()])?;
    let needs_account = setup.strict && setup.level == Level::None;
    let mut worker =
        Worker { socket, backend, workdir, launcher, needs_account, fork_server: None };
    loop {
        let reply = match protocol::receive(socket)? {
            (HelperRequest::Stop, _) => continue,
            (HelperRequest::Prepare { capacity }, _) => {
                worker.prepare(capacity).map(|()| HelperReply::Prepared)?
            }
            (HelperRequest::Run(spec), fds) => worker.run(&spec, fds)?,
            (HelperRequest::Serve(spec), fds) => worker.start_fork_server(&spec, fds)?,
        };
        protocol::send(socket, &reply, &[])?;
    }
}

/// Takes up the descriptors whose reads the filter reports, so that the helper never waits for its
/// own answer. Returns a copy of `socket` above them.
fn leave_watched_descriptors(socket: &UnixStream) -> io::Result<UnixStream> {
    loop {
        let filler = io::stderr().as_fd().try_clone_to_owned()?;
        if filler.into_raw_fd() >= WATCHED_DESCRIPTORS {
            return socket.try_clone();
        }
    }
}

/// Sets the level up. This forks, and returns in the worker alone.
fn open_backend(setup: &HelperSetup) -> io::Result<Box<dyn Backend>> {
    #[cfg(target_os = "linux")]
    if !setup.portable && std::path::Path::new("/proc/self/stat").exists() {
        return super::linux::open(setup);
    }
    if setup.level != Level::None || setup.has_terminal {
        return Err(io::Error::other("it needs Linux, with /proc mounted"));
    }
    Ok(Box::new(Posix::new(keeper::fork_worker(setup, || {})?)))
}
