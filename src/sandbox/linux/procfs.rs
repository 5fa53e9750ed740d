//! Reads the files of /proc. A process can vanish at any moment, so nothing here is an error.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::AsRawFd;
use std::time::Duration;

use crate::sandbox::sys::Pid;

/// Reads a small file, which /proc gives whole to one read. A process's name need not be UTF-8.
pub fn read(path: &str) -> Option<String> {
    let mut buffer = [0; 4096];
    let length = File::open(path).ok()?.read(&mut buffer).ok()?;
    Some(String::from_utf8_lossy(&buffer[..length]).into_owned())
}

/// A path that means the open `file` itself, whatever has become of its name.
pub fn path_of(file: &impl AsRawFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// The entries of a folder that are numbers: processes, threads or descriptors.
pub fn numeric_entries(folder: &str) -> Vec<Pid> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// The size, given in KiB, after `name` at the start of a line.
pub fn bytes(text: &str, name: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_whitespace().next()?.parse().ok().map(|kib: u64| kib * 1024)
}

/// The fields of /proc/PID/stat that the sandbox uses.
#[derive(Clone, Copy)]
pub struct Stat {
    pub parent: Pid,
    pub group: Pid,
    /// Whether the process has not called `exec` since its fork.
    pub forked: bool,
    pub faults: u64,
    pub child_faults: u64,
    /// The time of the children that it has waited for.
    pub child_cpu: Duration,
    pub threads: u64,
    pub ignores_sigchld: bool,
}

impl Stat {
    pub fn of(pid: Pid) -> Option<Self> {
        Self::parse(&read(&format!("/proc/{pid}/stat"))?)
    }

    pub fn parse(text: &str) -> Option<Self> {
        const SIGCHLD_BIT: u64 = 1 << (libc::SIGCHLD - 1);
        const FORKED_WITHOUT_EXEC: u64 = 0x40;
        // The program chooses its own name, brackets and all.
        let fields: Vec<&str> = text.rsplit_once(')')?.1.split_ascii_whitespace().collect();
        // Fields are numbered as in proc(5), where the first after the name is the third.
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let tick = Duration::from_secs(1) / rustix::param::clock_ticks_per_second() as u32;
        Some(Self {
            parent: field(4)? as Pid,
            group: field(5)? as Pid,
            forked: field(9)? & FORKED_WITHOUT_EXEC != 0,
            faults: field(10)?,
            child_faults: field(11)?,
            child_cpu: tick * (field(16)? + field(17)?) as u32,
            threads: field(20)?,
            ignores_sigchld: field(33)? & SIGCHLD_BIT != 0,
        })
    }
}

/// The time of all threads of a process, dead ones too, far finer than its `stat` has it.
pub fn cpu(pid: Pid) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both pointers are to live values.
    let read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// How long a thread has run, and how long it has waited for a processor.
pub fn run_and_wait_times(pid: Pid, thread: Pid) -> Option<(Duration, Duration)> {
    let text = read(&format!("/proc/{pid}/task/{thread}/schedstat"))?;
    let mut times = text.split_whitespace().flat_map(str::parse).map(Duration::from_nanos);
    times.next().zip(times.next())
}

/// The newest pid of this namespace.
pub fn last_pid() -> Option<Pid> {
    read("/proc/loadavg")?.split_whitespace().last()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_the_fields() {
        let line = "7 (a) S 1 (b) R 42 7 7 0 -1 64 11 12 0 0 1 2 30 20 20 0 3 0 9 9 9 9 9 9 9 9 9 0 0 65536 0";
        let stat = Stat::parse(line).unwrap();
        assert_eq!((stat.parent, stat.faults, stat.threads), (42, 11, 3));
        assert_eq!(stat.child_cpu, Duration::from_millis(500));
        assert!(stat.forked && stat.ignores_sigchld);
    }
}
