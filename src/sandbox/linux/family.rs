//! Finds the processes of a run, which are the helper's descendants, and adds up their time.
//!
//! Not every kernel lists a process's children, so this lists /proc and asks each newcomer for its
//! parent. Orphans come to the helper, which is a subreaper or the first process of its namespace.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::procfs::{self, Stat};
use crate::sandbox::helper::host::Sample;
use crate::sandbox::sys::{self, Pid, Reaped};

pub struct Member {
    pub pid: Pid,
    pub stat: Stat,
    pub first_seen: Instant,
    cpu: Duration,
}

#[derive(Default)]
pub struct Family {
    main: Pid,
    /// Parents before their children.
    pub members: Vec<Member>,
    strangers: Option<BTreeSet<Pid>>,
    departed_cpu: Duration,
    /// By thread, dead ones too.
    waits: BTreeMap<Pid, Duration>,
    longest_run: Duration,
}

impl Family {
    pub fn of(main: Pid) -> Self {
        Self { main, ..Self::default() }
    }

    /// Brings the list of members up to date.
    pub fn refresh(&mut self) {
        // In this order, a child that is reaped meanwhile is missed once, not counted twice.
        self.members.retain_mut(|member| {
            let Some(stat) = Stat::of(member.pid) else {
                self.departed_cpu += member.cpu;
                return false;
            };
            member.stat = stat;
            member.cpu = procfs::cpu(member.pid).unwrap_or(member.cpu);
            true
        });
        let listed = procfs::numbered("/proc");
        let known = self.strangers.take().unwrap_or_else(|| self.older(&listed));
        let (mut strangers, new): (BTreeSet<_>, _) =
            listed.iter().partition(|pid| known.contains(pid));
        let mut ours: BTreeSet<Pid> = self.members.iter().map(|member| member.pid).collect();
        ours.insert(sys::own_pid());
        strangers.remove(&sys::own_pid());
        for pid in new {
            self.classify(pid, &mut ours, &mut strangers);
        }
        self.strangers = Some(strangers);
    }

    /// Those that cannot have started since the program did, which spares asking each of them.
    fn older(&self, listed: &[Pid]) -> BTreeSet<Pid> {
        let last = procfs::last_pid().filter(|&last| last >= self.main);
        listed
            .iter()
            .copied()
            .filter(|&pid| last.is_some_and(|last| pid < self.main || pid > last))
            .collect()
    }

    fn classify(&mut self, mut pid: Pid, ours: &mut BTreeSet<Pid>, strangers: &mut BTreeSet<Pid>) {
        let mut line = Vec::new();
        while !ours.contains(&pid) {
            if pid == 0 || strangers.contains(&pid) {
                return strangers.extend(line.iter().map(|&(pid, _)| pid));
            }
            // With an ancestor just gone, the question waits for the next look.
            let Some(stat) = Stat::of(pid).filter(|_| line.len() < 4096) else { return };
            line.push((pid, stat));
            pid = stat.parent;
        }
        for (pid, stat) in line.into_iter().rev() {
            ours.insert(pid);
            let cpu = procfs::cpu(pid).unwrap_or_default();
            self.members.push(Member { pid, stat, first_seen: Instant::now(), cpu });
        }
    }

    pub fn sample(&self) -> Sample {
        let own: Duration = self.members.iter().map(|member| member.cpu).sum();
        let stats = || self.members.iter().map(|member| member.stat);
        Sample {
            cpu: own + stats().map(|stat| stat.child_cpu).sum(),
            cpu_seen: own + self.departed_cpu,
            tasks: stats().map(|stat| stat.threads).sum(),
            hurried: stats().any(|stat| stat.ignores_children),
            ..Sample::default()
        }
    }

    /// Threads can wait at the same time, so the sum is held to what the busiest one leaves.
    pub fn waited(&mut self, elapsed: Duration) -> Duration {
        let others = self.members.iter().map(|member| member.pid).filter(|&pid| pid != self.main);
        for pid in others.chain([self.main]) {
            for thread in procfs::numbered(&format!("/proc/{pid}/task")) {
                if let Some((ran, waited)) = procfs::schedule(pid, thread) {
                    self.longest_run = self.longest_run.max(ran);
                    self.waits.insert(thread, waited);
                }
            }
        }
        self.waits.values().sum::<Duration>().min(elapsed.saturating_sub(self.longest_run))
    }

    /// Kills every descendant, and the groups that they lead: a group's kill cannot be outrun.
    pub fn kill(&mut self) {
        self.strangers.get_or_insert_default();
        self.refresh();
        for member in &self.members {
            sys::kill(member.pid);
            // SAFETY: neither call takes a pointer.
            let (group, own) = unsafe { (libc::getpgid(member.pid), libc::getpgid(0)) };
            if group != own {
                sys::kill_group(group);
            }
        }
    }
}

/// Ends whatever a dead worker has left to the keeper.
pub fn sweep() {
    let mut family = Family::default();
    loop {
        match sys::reap(-1, false) {
            Reaped::NoChildren => return,
            Reaped::Child { .. } => {}
            Reaped::StillRunning => {
                family.kill();
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
}
