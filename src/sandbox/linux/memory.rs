//! Measures the memory of a run: shared pages once, and what is held without being mapped.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::{Duration, Instant};

use super::process_tree::Process;
use super::procfs::{self, Stat};
use crate::sandbox::helper::backend::Sample;
use crate::sandbox::sys::{self, Pid};
use crate::units::MIB;

/// The most that a Unix socket buffers by default.
const SOCKET_BUFFER_BYTES: u64 = 256 << 10;
/// This many sockets are not charged, since an ordinary program may hold a few.
const FREE_SOCKETS: u64 = 32;
/// An uncertainty of less than this is not worth the costly reading that would settle it.
const NEGLIGIBLE_BYTES: u64 = MIB;
const MAX_SHARED_MAPPINGS: usize = 1 << 16;
/// A child of `vfork` does next to nothing before its `exec`. A fork that is older, has more page
/// faults, or has more memory than its parent by this margin, has an address space of its own.
const VFORK_MAX_AGE: Duration = Duration::from_millis(250);
const VFORK_MAX_FAULTS: u64 = 64;
const VFORK_MEMORY_MARGIN: u64 = 8 * MIB;
/// Costly readings start this many times their own length apart, up to the longest interval.
const THROTTLE_FACTOR: u32 = 10;
const MAX_THROTTLE_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct MemoryGauge {
    /// The sizes of the shared anonymous mappings that the run has made, largest first.
    shared_mappings: Vec<u64>,
    peak: u64,
    descriptors: Descriptors,
    next_descriptor_reading: Option<Instant>,
    next_exact_reading: Option<Instant>,
}

/// What a run holds through its descriptors alone.
#[derive(Default, Clone, Copy)]
struct Descriptors {
    sockets: u64,
    /// The disk space of open files that have no name.
    unlinked: u64,
}

/// Resident bytes of the two kinds that several processes may have in common.
#[derive(Default, Clone, Copy)]
struct Resident {
    anonymous: u64,
    shared: u64,
}

/// One address space, in bytes.
struct AddressSpace {
    /// The folder of /proc that describes it.
    folder: String,
    resident: Resident,
    file: u64,
    page_tables: u64,
    stack: u64,
}

impl MemoryGauge {
    pub fn note_shared_mapping(&mut self, bytes: u64) {
        let index = self.shared_mappings.partition_point(|&other| other >= bytes);
        self.shared_mappings.insert(index, bytes);
        self.shared_mappings.truncate(MAX_SHARED_MAPPINGS);
    }

    /// Fills in the memory and the stack of `sample`, and its unlinked files on `device`.
    pub fn measure(&mut self, processes: &[Process], limit: u64, device: u64, sample: &mut Sample) {
        let spaces = address_spaces(processes);
        let read_descriptors = || descriptors(&spaces, device);
        let found = throttled(&mut self.next_descriptor_reading, read_descriptors);
        self.descriptors = found.unwrap_or(self.descriptors);
        // Programs and libraries are much the same in every process, so they count once.
        let overhead = spaces.iter().map(|space| space.file).max().unwrap_or(0)
            + spaces.iter().map(|space| space.page_tables).sum::<u64>()
            + self.descriptors.sockets.saturating_sub(FREE_SOCKETS) * SOCKET_BUFFER_BYTES;
        let objects = self.shared_objects(processes, &spaces);
        let total =
            |resident: Resident| resident.anonymous + resident.shared.max(objects) + overhead;
        let own = || spaces.iter().map(|space| space.resident);
        // The truth lies between the largest address space and the sum of them all.
        let (lower_bound, upper_bound) = (own().map(total).max().unwrap_or(0), total(sum(own())));
        // The readings are not of one instant, so a new peak takes two that agree.
        let read_exactly = || {
            let first = total(proportional_total(&spaces));
            if first > self.peak { first.min(total(proportional_total(&spaces))) } else { first }
        };
        let exact = if upper_bound.saturating_sub(lower_bound) < NEGLIGIBLE_BYTES {
            lower_bound
        } else if upper_bound > limit {
            read_exactly()
        } else {
            throttled(&mut self.next_exact_reading, read_exactly).unwrap_or(0)
        };
        sample.memory = lower_bound.max(exact);
        self.peak = self.peak.max(sample.memory);
        sample.stack = spaces.iter().map(|space| space.stack).max().unwrap_or(0);
        sample.unlinked = self.descriptors.unlinked;
    }

    /// The bytes in shared mappings. A mapping keeps all its pages while any one is mapped,
    /// so those still alive count in full, up to what the run's page faults can have filled.
    fn shared_objects(&self, processes: &[Process], spaces: &[AddressSpace]) -> u64 {
        const INODE_FIELD: usize = 4;
        let size_of_largest =
            |count| self.shared_mappings.iter().copied().take(count).fold(0, u64::saturating_add);
        if size_of_largest(usize::MAX) < NEGLIGIBLE_BYTES {
            return 0;
        }
        let mut alive = BTreeSet::new();
        for space in spaces {
            let maps = fs::read(format!("{}/maps", space.folder)).unwrap_or_default();
            for line in String::from_utf8_lossy(&maps).lines() {
                if line.ends_with("/dev/zero (deleted)") || line.contains("[anon_shmem:") {
                    alive.extend(line.split_whitespace().nth(INODE_FIELD).map(str::to_owned));
                }
            }
        }
        let faults: u64 =
            processes.iter().map(|process| process.stat.faults + process.stat.child_faults).sum();
        size_of_largest(alive.len()).min(faults * rustix::param::page_size() as u64)
    }
}

/// The address spaces of `processes`. It leaves out what may be a child of `vfork`, which shows all
/// of its parent's memory as its own.
fn address_spaces(processes: &[Process]) -> Vec<AddressSpace> {
    let mut spaces: Vec<(Pid, AddressSpace)> = Vec::new();
    for process in processes {
        let Some(space) = AddressSpace::of(process) else { continue };
        let Stat { forked, faults, parent, .. } = process.stat;
        let just_forked =
            forked && faults < VFORK_MAX_FAULTS && process.first_seen.elapsed() < VFORK_MAX_AGE;
        let is_parent_with_as_much = |(pid, other): &(Pid, AddressSpace)| {
            *pid == parent
                && other.resident.anonymous + VFORK_MEMORY_MARGIN >= space.resident.anonymous
        };
        let is_shared = (just_forked && spaces.iter().any(is_parent_with_as_much))
            || (forked
                && spaces.iter().any(|(pid, _)| *pid == parent && same_space(*pid, process.pid)));
        if !is_shared {
            spaces.push((process.pid, space));
        }
    }
    spaces.into_iter().map(|(_, space)| space).collect()
}

/// Whether two processes have one address space, as a program and LeakSanitizer's tracer do. Some
/// containers forbid the question.
fn same_space(one: Pid, other: Pid) -> bool {
    const KCMP_VM: usize = 1;
    // SAFETY: it takes no pointers.
    unsafe { libc::syscall(libc::SYS_kcmp, one, other, KCMP_VM, 0_usize, 0_usize) == 0 }
}

/// The anonymous and the shared memory of all `spaces`, each page once. One that lets go of its
/// pages after it was read raises the shares of those read later, so it is looked at again.
fn proportional_total(spaces: &[AddressSpace]) -> Resident {
    let shares: Vec<_> = spaces.iter().map(AddressSpace::proportional_share).collect();
    sum(spaces.iter().zip(shares).filter_map(|(space, share)| {
        let now = AddressSpace::read(space.folder.clone())?.resident;
        Some(Resident {
            anonymous: now.anonymous.min(share.anonymous),
            shared: now.shared.min(share.shared),
        })
    }))
}

/// Takes a costly reading, unless it is too soon after the last.
fn throttled<T>(next: &mut Option<Instant>, read: impl FnOnce() -> T) -> Option<T> {
    let now = Instant::now();
    if next.is_some_and(|next| now < next) {
        return None;
    }
    let result = read();
    *next = Some(now + (now.elapsed() * THROTTLE_FACTOR).min(MAX_THROTTLE_INTERVAL));
    Some(result)
}

fn sum(parts: impl Iterator<Item = Resident>) -> Resident {
    parts.fold(Resident::default(), |sum, part| Resident {
        anonymous: sum.anonymous + part.anonymous,
        shared: sum.shared + part.shared,
    })
}

impl AddressSpace {
    /// Reads a process's memory. Once its main thread has exited, only the other threads show it.
    fn of(process: &Process) -> Option<Self> {
        let folder = format!("/proc/{}", process.pid);
        Self::read(folder.clone()).or_else(|| {
            let threads = procfs::numeric_entries(&format!("{folder}/task"));
            threads.into_iter().find_map(|thread| Self::read(format!("{folder}/task/{thread}")))
        })
    }

    fn read(folder: String) -> Option<Self> {
        let status = procfs::read(&format!("{folder}/status"))?;
        let bytes = |name| procfs::bytes(&status, name);
        Some(Self {
            resident: Resident { anonymous: bytes("RssAnon:")?, shared: bytes("RssShmem:")? },
            file: bytes("RssFile:")?,
            page_tables: bytes("VmPTE:")?,
            stack: bytes("VmStk:")?,
            folder,
        })
    }

    /// Its anonymous and shared memory, each page divided among the processes that map it.
    fn proportional_share(&self) -> Resident {
        let Some(rollup) = procfs::read(&format!("{}/smaps_rollup", self.folder)) else {
            // A process that keeps the helper out is charged in full.
            return self.resident;
        };
        let bytes = |name| procfs::bytes(&rollup, name);
        match (bytes("Pss_Anon:"), bytes("Pss_Shmem:")) {
            (Some(anonymous), Some(shared)) => Resident { anonymous, shared },
            _ => Resident { anonymous: bytes("Pss:").unwrap_or(0), shared: 0 },
        }
    }
}

fn descriptors(spaces: &[AddressSpace], device: u64) -> Descriptors {
    let (mut found, mut seen) = (Descriptors::default(), BTreeSet::new());
    for space in spaces {
        for fd in procfs::numeric_entries(&format!("{}/fd", space.folder)) {
            let Ok(file) = fs::metadata(format!("{}/fd/{fd}", space.folder)) else { continue };
            if !seen.insert((file.dev(), file.ino())) {
                continue;
            }
            if file.file_type().is_socket() {
                found.sockets += 1;
            } else if file.nlink() == 0 && file.dev() == device {
                found.unlinked += sys::disk_usage(file.len());
            }
        }
    }
    found
}
