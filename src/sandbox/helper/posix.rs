//! The `none` level with a process group and rlimits alone, as macOS has it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use rustix::process::{Rlimit, setrlimit};

use super::account;
use super::host::{Host, Sample};
use super::launch::{Forked, Plan};
use crate::sandbox::Limits;
use crate::sandbox::sys::{self, Pid, Step};
use crate::sandbox::wire::Abilities;

pub struct Posix {
    work: PathBuf,
    account: Option<u32>,
    stays_root: bool,
    main: Pid,
}

impl Posix {
    pub fn new(work: PathBuf) -> Self {
        Self { work, account: account::choose(), stays_root: false, main: 0 }
    }

    fn become_program(&self, plan: &Plan<'_>) -> io::Result<i32> {
        sys::new_session().step("start a session")?;
        let [stdin, stdout, stderr] = plan.streams;
        rustix::stdio::dup2_stdin(stdin)?;
        rustix::stdio::dup2_stdout(stdout)?;
        rustix::stdio::dup2_stderr(stderr)?;
        std::env::set_current_dir(&self.work).step("enter the working folder")?;
        if let Some(id) = self.account.filter(|_| !self.stays_root) {
            // SAFETY: the list of groups is empty, so its pointer is not read.
            let done = unsafe {
                libc::setgroups(0, std::ptr::null()) | libc::setgid(id) | libc::setuid(id)
            };
            sys::check(done).step("give up root")?;
        }
        for &(resource, [soft, hard]) in plan.limits {
            let limit = Rlimit { current: Some(soft), maximum: Some(hard) };
            setrlimit(resource, limit).step("set a resource limit")?;
        }
        // SAFETY: both lists hold C strings, and end in null.
        unsafe { libc::execve(plan.argv[0], plan.argv.as_ptr(), plan.env.as_ptr()) };
        Ok(io::Error::last_os_error().raw_os_error().unwrap_or(0))
    }
}

impl Host for Posix {
    fn abilities(&self) -> Abilities {
        Abilities { account: self.account, portable: true, ..Abilities::default() }
    }

    fn work(&self) -> &Path {
        &self.work
    }

    fn expose(&mut self, readable: &[OsString]) -> io::Result<()> {
        let mut needed = readable.iter().map(Path::new).chain(self.work.parent());
        self.stays_root = self.account.is_some() && !needed.all(account::is_reachable);
        Ok(())
    }

    /// Not `vfork`: `exec` charges a program with the peak of the address space that it replaces.
    fn fork(&self, plan: &Plan<'_>) -> io::Result<Forked> {
        Ok(match sys::fork().step("start a process")? {
            Some(pid) => Forked::Parent(pid),
            None => Forked::Child(self.become_program(plan)),
        })
    }

    fn follow(&mut self, main: Pid) {
        self.main = main;
    }

    fn sample(&mut self, _: &Limits) -> Sample {
        #[cfg(target_os = "macos")]
        return crate::sandbox::macos::sample(self.main);
        #[cfg(not(target_os = "macos"))]
        Sample::default()
    }
}
