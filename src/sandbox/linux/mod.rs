//! The three levels on Linux.

mod family;
mod memory;
mod procfs;
mod user;

use std::ffi::OsString;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{Signal, getpid, set_child_subreaper, set_parent_process_death_signal};

pub use user::can_change_user;

use super::helper::account;
use super::helper::host::{self, Host, MOST_TASKS, Sample};
use super::sys::{Pid, Step};
use super::wire::{Abilities, Setup};
use super::{Level, Limits};
use family::Family;
use memory::Gauge;
use user::User;

struct Linux {
    work: PathBuf,
    device: u64,
    user: User,
    family: Family,
    gauge: Gauge,
}

pub fn open(setup: &Setup) -> io::Result<Box<dyn Host>> {
    if setup.level != Level::None {
        return Err(io::Error::other("this build lacks it"));
    }
    let account = account::choose();
    rustix::thread::set_no_new_privs(true).step("set no_new_privs")?;
    set_child_subreaper(Some(getpid())).step("become a subreaper")?;
    let work = host::fork_worker(setup, family::sweep)?;
    set_child_subreaper(Some(getpid())).step("become a subreaper")?;
    let device = std::fs::metadata(&setup.temp)?.dev();
    let user = User::new(account)?;
    Ok(Box::new(Linux { work, device, user, family: Family::default(), gauge: Gauge::default() }))
}

impl Host for Linux {
    fn abilities(&self) -> Abilities {
        Abilities { account: self.user.account }
    }

    fn work(&self) -> &Path {
        &self.work
    }

    fn expose(&mut self, readable: &[OsString]) -> io::Result<()> {
        self.user.allow(readable.iter().map(Path::new).chain(self.work.parent()), false);
        Ok(())
    }

    fn task_limit(&self) -> Option<u64> {
        // The user's other processes count too, and there are no more of those than of everyone's.
        let shared = || u64::from(rustix::system::sysinfo().procs) + 2 * MOST_TASKS;
        Some(if self.user.account.is_some() { MOST_TASKS } else { shared() })
    }

    fn enter(&self) -> io::Result<()> {
        self.user.enter()?;
        Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
    }

    fn follow(&mut self, main: Pid) {
        self.family = Family::of(main);
        self.gauge = Gauge::new(self.device);
    }

    fn sample(&mut self, limits: &Limits) -> Sample {
        self.family.refresh();
        let mut sample = self.family.sample();
        self.gauge.measure(&self.family.members, limits.memory, &mut sample);
        sample
    }

    fn waited(&mut self, elapsed: Duration) -> Duration {
        self.family.waited(elapsed)
    }

    fn kill_strays(&mut self) {
        self.family.kill();
    }
}
