//! The three levels on Linux.

mod bpf;
mod broker;
mod family;
mod memory;
mod mount;
mod namespaces;
mod policy;
mod procfs;
mod question;
mod root;
mod rules;
mod script;
mod user;
mod view;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{DumpableBehavior, getpid, set_child_subreaper, set_dumpable_behavior};

pub use user::can_change_user;

use super::helper::account;
use super::helper::host::{self, Host, MOST_TASKS, Sample};
use super::helper::launch::{Forked, Plan};
use super::processor::Hold;
use super::sys::{Pid, Step};
use super::wire::{Abilities, Setup};
use super::{Level, Limits, input};
use broker::Broker;
use family::Family;
use memory::Gauge;
use question::{Answer, Question};
use root::Root;
use rules::Rules;
use script::Script;
use user::User;
use view::Wanted;

enum Walls {
    Namespaces(Box<Root>),
    Landlock(Box<Rules>),
    None,
}

struct Linux {
    walls: Walls,
    work: PathBuf,
    /// The working folder's file system.
    device: u64,
    user: User,
    abilities: Abilities,
    listener: Option<OwnedFd>,
    hold: Option<Hold>,
    run: Option<Run>,
}

struct Run {
    family: Family,
    gauge: Gauge,
    broker: Broker,
    /// Landlock's rule for the program's /proc folder lasts only while the kernel remembers it.
    _folder: Option<File>,
}

pub fn open(setup: &Setup) -> io::Result<Box<dyn Host>> {
    let account = account::choose();
    let secrets = setup.secrets.iter().map(PathBuf::from).collect();
    let mut landlock_abi = None;
    rustix::thread::set_no_new_privs(true).step("set no_new_privs")?;
    let (mut walls, work) = match setup.level {
        Level::Namespaces => {
            namespaces::fork_worker(account.is_some())?;
            let root = Root::new(secrets)?;
            let work = root.work();
            (Walls::Namespaces(Box::new(root)), work)
        }
        Level::Landlock => {
            let abi = rules::abi()?.min(setup.landlock_abi.unwrap_or(u32::MAX));
            landlock_abi = Some(abi);
            let work = fork_subreaper(setup)?;
            (Walls::Landlock(Box::new(Rules::new(abi, &work, secrets))), work)
        }
        Level::None => (Walls::None, fork_subreaper(setup)?),
    };
    // Should the machine run out of memory all the same, the kernel picks a program to kill.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    script::isolate();
    let user = User::new(account)?;
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    if let Walls::Namespaces(root) = &mut walls {
        root.furnish()?;
    }
    let listener = if setup.level == Level::None { None } else { policy::install(landlock_abi)? };
    // Root is exempt from RLIMIT_NPROC, and a user's count takes in the runs beside this one.
    let counts_tasks = account.is_some()
        || (setup.level == Level::Namespaces
            && namespaces::counts_own_tasks()
            && !rustix::process::getuid().is_root());
    let abilities = Abilities {
        account,
        landlock_abi,
        counts_tasks,
        sees_shared_memory: listener.is_some(),
        portable: false,
    };
    let device = fs::metadata(work.parent().unwrap_or(&work))?.dev();
    Ok(Box::new(Linux { walls, work, device, user, abilities, listener, hold: None, run: None }))
}

/// Orphans come to the worker, and to the keeper should the worker die.
fn fork_subreaper(setup: &Setup) -> io::Result<PathBuf> {
    let adopt = || set_child_subreaper(Some(getpid())).step("become a subreaper");
    adopt()?;
    let work = host::fork_worker(setup, family::sweep)?;
    adopt().map(|()| work)
}

impl Host for Linux {
    fn abilities(&self) -> Abilities {
        self.abilities
    }

    fn work(&self) -> &Path {
        &self.work
    }

    fn work_inside(&self) -> &Path {
        if let Walls::Namespaces(_) = self.walls { Path::new(root::WORK) } else { &self.work }
    }

    fn make_room(&mut self, bytes: u64) -> io::Result<()> {
        if let Walls::Namespaces(root) = &mut self.walls { root.make_room(bytes) } else { Ok(()) }
    }

    fn space_used(&self) -> Option<u64> {
        if let Walls::Namespaces(root) = &self.walls { root.space_used() } else { None }
    }

    fn expose(&mut self, readable: &[OsString]) -> io::Result<()> {
        let wanted = Wanted::new(readable);
        let own_root = matches!(self.walls, Walls::Namespaces(_));
        self.user.allow(wanted.paths().chain(self.work.parent().filter(|_| !own_root)), own_root);
        match &mut self.walls {
            Walls::Namespaces(root) => root.expose(wanted),
            Walls::Landlock(rules) => rules.expose(wanted),
            Walls::None => Ok(()),
        }
    }

    fn shield(&self, mut case: File) -> io::Result<OwnedFd> {
        // /dev/stdin opens the file anew, which its mode must allow.
        let public = self.user.account.is_none() || case.metadata()?.mode() & 0o4 != 0;
        match public.then(|| mount::nameless_view(&case)) {
            Some(Ok(view)) => Ok(view),
            _ => input::sealed_copy(&mut case).map(OwnedFd::from),
        }
    }

    fn task_limit(&self) -> Option<u64> {
        // The user's other processes count too, and there are no more of those than of everyone's.
        let shared = || u64::from(rustix::system::sysinfo().procs) + 2 * MOST_TASKS;
        Some(if self.abilities.counts_tasks { MOST_TASKS } else { shared() })
    }

    fn stay_on(&mut self, processor: Option<usize>) {
        if self.hold.as_ref().map(|hold| hold.processor) != processor {
            // The old hold ends first, or the new one would take it for all that is allowed.
            self.hold = None;
            self.hold = processor.and_then(Hold::to);
        }
    }

    fn fork(&self, plan: &Plan<'_>) -> io::Result<Forked> {
        let mut script = Script::default();
        script.call("start a session", libc::SYS_setsid, &[]);
        match &self.walls {
            Walls::Namespaces(root) => root.enter(&mut script)?,
            Walls::Landlock(rules) => rules.enter(&mut script)?,
            Walls::None => {}
        }
        for (target, stream) in plan.streams.iter().enumerate() {
            script.call("pass on a stream", libc::SYS_dup3, &[stream.as_raw_fd() as usize, target]);
        }
        let work = script.keep_path(self.work_inside())?;
        script.call("enter the working folder", libc::SYS_chdir, &[work]);
        self.user.enter(&mut script);
        let with_helper = [libc::PR_SET_PDEATHSIG as usize, libc::SIGKILL as usize];
        script.call("tie the program to its helper", libc::SYS_prctl, &with_helper);
        for &(resource, values) in plan.limits {
            let limit = script.keep(values);
            script.call(
                "set a resource limit",
                libc::SYS_prlimit64,
                &[0, resource as usize, limit],
            );
        }
        if let Some(Hold { allowed, .. }) = &self.hold {
            let set = [0, size_of_val(allowed), script.keep(*allowed)];
            script.call("give the program every processor", libc::SYS_sched_setaffinity, &set);
        }
        let [argv, env] = [plan.argv, plan.env].map(|list| list.as_ptr() as usize);
        script.call("execute", libc::SYS_execve, &[plan.argv[0] as usize, argv, env]);
        // SAFETY: every address is of something that the script or the plan keeps alive.
        unsafe { script.fork() }
    }

    fn follow(&mut self, main: Pid) {
        let pinned = matches!(self.walls, Walls::Landlock(_));
        self.run = Some(Run {
            family: Family::of(main),
            gauge: Gauge::new(self.device),
            broker: Broker::new(&self.work, main),
            _folder: pinned.then(|| File::open(format!("/proc/{main}")).ok()).flatten(),
        });
    }

    fn sample(&mut self, limits: &Limits) -> Sample {
        self.hold = None;
        let Some(Run { family, gauge, .. }) = &mut self.run else { return Sample::default() };
        family.refresh();
        let mut sample = family.sample();
        gauge.measure(&family.members, limits.memory, &mut sample);
        sample
    }

    fn waited(&mut self, elapsed: Duration) -> Duration {
        self.run.as_mut().map_or(Duration::ZERO, |run| run.family.waited(elapsed))
    }

    fn kill_strays(&mut self) {
        match (&self.walls, &mut self.run) {
            (Walls::Namespaces(_), _) => namespaces::kill_all(),
            (_, Some(run)) => run.family.kill(),
            _ => {}
        }
    }

    fn questions(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    fn answer(&mut self) {
        let (Some(listener), Some(run)) = (&self.listener, &mut self.run) else { return };
        let Some(question) = Question::receive(listener.as_fd()) else { return };
        let answer = if question.call == libc::SYS_mmap {
            run.gauge.note_shared_mapping(question.arguments[1]);
            Ok(Answer::Proceed)
        } else {
            run.broker.decide(&question)
        };
        question.answer(answer);
    }
}
