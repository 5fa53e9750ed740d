//! The helper: a small copy of this program that starts and watches one run at a time.
//!
//! It is two processes. The worker does the work, and leaves when the judge's socket closes. Its
//! parent, the keeper, only waits, and clears up after the worker however that ended.

pub mod account;
pub mod host;
pub mod launch;
mod meter;
mod posix;
mod stderr;
mod watch;
pub mod work;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;

use super::Level;
use super::sys::{self, Step};
use super::wire::{self, Reply, Request, Setup, Spec};
use host::Host;
use launch::Launcher;
use work::Work;

pub const FLAG: &str = "--sandbox-helper";

/// Becomes the helper, and never returns, if this process was started as one.
pub fn serve_if_helper() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != FLAG) {
        return;
    }
    detach();
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from) else {
        sys::exit(2)
    };
    let result = serve(&socket);
    if let Err(error) = &result {
        let _ = wire::send(&socket, &Reply::Failed(error.to_string()), &[]);
    }
    sys::exit(if result.is_ok() { 0 } else { 2 })
}

/// Drops all that was inherited from the user's shell: the terminal, descriptors, signal settings.
fn detach() {
    let _ = sys::new_session();
    let _ = std::env::set_current_dir("/");
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let listing = std::fs::read_dir("/proc/self/fd").or_else(|_| std::fs::read_dir("/dev/fd"));
    let open: Vec<i32> = match listing {
        Ok(listing) => {
            listing.flatten().flat_map(|fd| fd.file_name().to_str()?.parse().ok()).collect()
        }
        Err(_) => (0..4096).collect(),
    };
    for fd in open.into_iter().filter(|&fd| fd > 2) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(fd) };
    }
    for signal in 1..65 {
        sys::set_signal(signal, libc::SIG_DFL);
    }
    // Caught and not ignored, since `exec` undoes only the first.
    extern "C" fn nothing(_: libc::c_int) {}
    sys::set_signal(libc::SIGPIPE, nothing as *const () as libc::sighandler_t);
    // SAFETY: zeroes are an empty signal set.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut()) };
}

fn serve(socket: &UnixStream) -> io::Result<()> {
    let (setup, _) = wire::receive::<Setup>(socket)?;
    let mut worker = Worker::new(host::open(&setup)?, setup.strict && setup.level == Level::None)?;
    wire::send(socket, &Reply::Ready(worker.host.abilities()), &[worker.work.fd()])?;
    loop {
        let reply = match wire::receive(socket)? {
            (Request::Stop, _) => continue,
            (Request::Prepare { room }, _) => worker.prepare(room).map(|()| Reply::Prepared)?,
            (Request::Run(spec), fds) => worker.run(&spec, fds, socket)?,
        };
        wire::send(socket, &reply, &[])?;
    }
}

struct Worker {
    host: Box<dyn Host>,
    work: Work,
    launcher: Launcher,
    /// The account is all that keeps a program from the answers.
    needs_account: bool,
}

impl Worker {
    fn new(mut host: Box<dyn Host>, needs_account: bool) -> io::Result<Self> {
        let work = Work::new(host.work(), host.abilities().account)?;
        let launcher = Launcher::new()?;
        launcher.rehearse(host.as_mut())?;
        Ok(Self { host, work, launcher, needs_account })
    }

    fn prepare(&mut self, room: u64) -> io::Result<()> {
        self.work.renew().step("empty the working folder")?;
        self.host.make_room(room)
    }

    fn run(&mut self, spec: &Spec, fds: Vec<OwnedFd>, socket: &UnixStream) -> io::Result<Reply> {
        let Ok([stdin, stdout]) = <[OwnedFd; 2]>::try_from(fds) else {
            return Err(io::Error::other("too many files are open"));
        };
        self.host.stay_on(spec.processor);
        if spec.files.is_none() {
            self.prepare(spec.limits.disk)?;
        }
        if self.needs_account {
            let paths = spec.readable.iter().map(Path::new).chain(self.host.work().parent());
            account::insist(self.host.abilities().account, paths)?;
        }
        self.host.expose(&spec.readable)?;
        let stdin = if spec.raw_stdin { self.host.shield(stdin.into())? } else { stdin };
        let child = self.launcher.launch(self.host.as_mut(), spec, stdin, stdout)?;
        let execution = watch::watch(self, spec, child, socket)?;
        Ok(Reply::Done { execution, reusable: self.work.is_in_place() })
    }
}
