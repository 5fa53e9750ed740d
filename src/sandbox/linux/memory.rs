//! Measures the memory of a run: shared pages once, and what is held without being mapped.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::{Duration, Instant};

use super::family::Member;
use super::procfs::{self, Stat, field};
use crate::sandbox::helper::host::Sample;
use crate::sandbox::sys::{self, Pid};

/// The most that a Unix socket buffers by default. A few come free.
const SOCKET: u64 = 256 << 10;
const FREE_SOCKETS: u64 = 32;

#[derive(Default)]
pub struct Gauge {
    /// The device of the working folder.
    device: u64,
    /// The sizes of the shared anonymous mappings that the run has made, largest first.
    shared: Vec<u64>,
    peak: u64,
    descriptors: Descriptors,
    next_descriptors: Option<Instant>,
    next_shares: Option<Instant>,
}

#[derive(Default, Clone, Copy)]
struct Descriptors {
    sockets: u64,
    unlinked: u64,
}

/// One address space, in bytes.
struct Space {
    folder: String,
    anonymous: u64,
    shared: u64,
    file: u64,
    tables: u64,
    stack: u64,
}

impl Gauge {
    pub fn new(device: u64) -> Self {
        Self { device, ..Self::default() }
    }

    pub fn note_shared_mapping(&mut self, bytes: u64) {
        let at = self.shared.partition_point(|&other| other >= bytes);
        self.shared.insert(at, bytes);
        self.shared.truncate(1 << 16);
    }

    pub fn measure(&mut self, members: &[Member], limit: u64, sample: &mut Sample) {
        let spaces = spaces(members);
        let device = self.device;
        if let Some(found) =
            now_and_then(&mut self.next_descriptors, || descriptors(&spaces, device))
        {
            self.descriptors = found;
        }
        // Programs and libraries are much the same in every process, so they count once.
        let besides = spaces.iter().map(|space| space.file).max().unwrap_or(0)
            + spaces.iter().map(|space| space.tables).sum::<u64>()
            + self.descriptors.sockets.saturating_sub(FREE_SOCKETS) * SOCKET;
        let objects = self.shared_objects(members, &spaces);
        let total = |(anonymous, shared): (u64, u64)| anonymous + shared.max(objects) + besides;
        let own = || spaces.iter().map(|space| (space.anonymous, space.shared));
        let (least, most) = (own().map(total).max().unwrap_or(0), total(sum(own())));
        // The readings are not of one instant, so a new peak takes two that agree.
        let peak = self.peak;
        let shares = || {
            let first = total(shares(&spaces));
            if first > peak { first.min(total(shares(&spaces))) } else { first }
        };
        let exact = if most - least.min(most) < 1 << 20 {
            least
        } else if most > limit {
            shares()
        } else {
            now_and_then(&mut self.next_shares, shares).unwrap_or(0)
        };
        sample.memory = least.max(exact);
        self.peak = peak.max(sample.memory);
        sample.stack = spaces.iter().map(|space| space.stack).max().unwrap_or(0);
        sample.unlinked = self.descriptors.unlinked;
    }

    /// A shared mapping keeps its pages after they are unmapped, for as long as one page is not.
    /// So those still alive count in full, up to what the run's page faults can have filled.
    fn shared_objects(&self, members: &[Member], spaces: &[Space]) -> u64 {
        if self.shared.iter().fold(0_u64, |sum, &size| sum.saturating_add(size)) < 1 << 20 {
            return 0;
        }
        let mut alive = BTreeSet::new();
        for space in spaces {
            let maps = fs::read(format!("{}/maps", space.folder)).unwrap_or_default();
            for line in String::from_utf8_lossy(&maps).lines() {
                if line.ends_with("/dev/zero (deleted)") || line.contains("[anon_shmem:") {
                    alive.extend(line.split_whitespace().nth(4).map(str::to_owned));
                }
            }
        }
        let sizes =
            self.shared.iter().take(alive.len()).fold(0_u64, |sum, &size| sum.saturating_add(size));
        let faults: u64 =
            members.iter().map(|member| member.stat.faults + member.stat.child_faults).sum();
        sizes.min(faults * rustix::param::page_size() as u64)
    }
}

/// Leaves out what may be a child of `vfork`, which shows all of its parent's memory as its own.
fn spaces(members: &[Member]) -> Vec<Space> {
    let mut spaces: Vec<(Pid, Space)> = Vec::new();
    for member in members {
        let Some(space) = Space::of(member) else { continue };
        let Stat { forked, faults, parent, .. } = member.stat;
        let new = forked && faults < 64 && member.first_seen.elapsed() < Duration::from_millis(250);
        let holds_as_much = |(pid, other): &(Pid, Space)| {
            *pid == parent && other.anonymous + (8 << 20) >= space.anonymous
        };
        if !(new && spaces.iter().any(holds_as_much)) {
            spaces.push((member.pid, space));
        }
    }
    spaces.into_iter().map(|(_, space)| space).collect()
}

/// The anonymous and the shared memory of all `spaces`, each page once. One that lets go of its
/// pages after it was read raises the shares of those read later, so it is looked at again.
fn shares(spaces: &[Space]) -> (u64, u64) {
    let shares: Vec<_> = spaces.iter().map(Space::share).collect();
    sum(spaces.iter().zip(shares).filter_map(|(space, share)| {
        let now = Space::read(space.folder.clone())?;
        Some((now.anonymous.min(share.0), now.shared.min(share.1)))
    }))
}

/// Does costly work only so often that it takes a tenth of the time.
fn now_and_then<T>(next: &mut Option<Instant>, work: impl FnOnce() -> T) -> Option<T> {
    let now = Instant::now();
    if next.is_some_and(|next| now < next) {
        return None;
    }
    let result = work();
    *next = Some(now + (now.elapsed() * 10).min(Duration::from_millis(100)));
    Some(result)
}

fn sum(pairs: impl Iterator<Item = (u64, u64)>) -> (u64, u64) {
    pairs.fold((0, 0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1))
}

impl Space {
    /// Once the main thread has left, only the other threads show the memory.
    fn of(member: &Member) -> Option<Self> {
        let folder = format!("/proc/{}", member.pid);
        Self::read(folder.clone()).or_else(|| {
            let threads = procfs::numbered(&format!("{folder}/task"));
            threads.into_iter().find_map(|thread| Self::read(format!("{folder}/task/{thread}")))
        })
    }

    fn read(folder: String) -> Option<Self> {
        let status = procfs::read(&format!("{folder}/status"))?;
        let bytes = |name| field(&status, name).map(|kib| kib << 10);
        Some(Self {
            anonymous: bytes("RssAnon:")?,
            shared: bytes("RssShmem:")?,
            file: bytes("RssFile:")?,
            tables: bytes("VmPTE:")?,
            stack: bytes("VmStk:")?,
            folder,
        })
    }

    /// Its anonymous and shared memory, each page divided among the processes that map it.
    fn share(&self) -> (u64, u64) {
        let Some(rollup) = procfs::read(&format!("{}/smaps_rollup", self.folder)) else {
            // One that keeps us out pays in full.
            return (self.anonymous, self.shared);
        };
        let bytes = |name| field(&rollup, name).map(|kib| kib << 10);
        bytes("Pss_Anon:").zip(bytes("Pss_Shmem:")).unwrap_or((bytes("Pss:").unwrap_or(0), 0))
    }
}

fn descriptors(spaces: &[Space], device: u64) -> Descriptors {
    let (mut found, mut seen) = (Descriptors::default(), BTreeSet::new());
    for space in spaces {
        for fd in procfs::numbered(&format!("{}/fd", space.folder)) {
            let Ok(file) = fs::metadata(format!("{}/fd/{fd}", space.folder)) else { continue };
            if !seen.insert((file.dev(), file.ino())) {
                continue;
            }
            if file.file_type().is_socket() {
                found.sockets += 1;
            } else if file.nlink() == 0 && file.dev() == device {
                found.unlinked += sys::space(file.len());
            }
        }
    }
    found
}
