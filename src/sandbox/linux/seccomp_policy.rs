//! The system calls that a program is refused, besides those that need a capability it lacks.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering;

use libc::*;

use super::bpf::Action::{Fail, FakeSuccess, Notify};
use super::bpf::Condition::{Always, Is, IsNot};
use super::bpf::{self, Action, Rule};
use super::landlock_rules::{SIGNALS_ABI, TRUNCATION_ABI};
use super::{fork_server, terminal};
use crate::sandbox::Level;
use crate::sandbox::protocol::HelperSetup;
use crate::sandbox::sys::{self, Context};

/// Masks for an argument: all of it, a socket's type without its flags, and `open`'s access mode.
const ALL_BITS: i32 = -1;
const SOCKET_TYPE: i32 = 0xf;
const ACCESS_MODE: i32 = 3;

/// Installs the filter that `setup` calls for, if any. The `landlock` level has an ABI.
pub fn install(setup: &HelperSetup, landlock_abi: Option<u32>) -> io::Result<Option<OwnedFd>> {
    let is_confined = setup.level != Level::None;
    if !is_confined && !setup.has_terminal {
        return Ok(None);
    }
    let mut token = [0; 8];
    io::Read::read_exact(&mut std::fs::File::open("/dev/urandom")?, &mut token)?;
    let token = u64::from_ne_bytes(token);
    sys::EXEMPTION_TOKEN.store(token as usize, Ordering::Relaxed);
    let mut rules = Vec::new();
    if is_confined {
        rules.extend(fork_server_rules(setup).into_iter().filter(|_| setup.has_fork_server));
        rules.extend(common_rules());
    }
    rules.extend(landlock_abi.into_iter().flat_map(landlock_supplement));
    rules.extend(terminal::rules().filter(|_| setup.has_terminal));
    let mut listener = bpf::install(&rules, token);
    // A process can have only one listener, and some containers have taken it. The `namespaces`
    // level needs one only to measure shared memory, so it can do without.
    if listener.is_err() && landlock_abi.is_none() && !setup.has_terminal && !setup.has_fork_server
    {
        rules.retain(|&(_, _, action)| action != Notify);
        listener = bpf::install(&rules, token);
    }
    listener.context("install a seccomp filter")
}

fn add(rules: &mut Vec<Rule>, action: Action, calls: &[c_long]) {
    rules.extend(calls.iter().map(|&call| (call, Always, action)));
}

/// The rules that let a fork server hide itself, and keep signals from it.
fn fork_server_rules(setup: &HelperSetup) -> Vec<Rule> {
    let mut rules = vec![(SYS_prctl, Is(0, ALL_BITS, &[PR_SET_DUMPABLE]), Notify)];
    if setup.level == Level::Namespaces {
        add(&mut rules, Notify, &fork_server::SIGNALS);
        add(&mut rules, Fail(ENOSYS), &[SYS_pidfd_send_signal]);
    }
    rules
}

/// The rules of both confined levels.
fn common_rules() -> Vec<Rule> {
    const SET_OWNER_EX: i32 = 15;
    const NEW_LISTENER: i32 = SECCOMP_FILTER_FLAG_NEW_LISTENER as i32;
    // These ask whether a descriptor is a terminal, or do what `fcntl` can do too.
    const HARMLESS_IOCTLS: &[i32] =
        &[TCGETS as _, TIOCGWINSZ as _, FIONREAD as _, FIONBIO as _, FIOCLEX as _, FIONCLEX as _];
    let mut rules = vec![
        // A user namespace would bring capabilities.
        (SYS_clone, IsNot(0, CLONE_NEWUSER, &[0]), Fail(EPERM)),
        (SYS_unshare, Always, Fail(EPERM)),
        (SYS_setns, Always, Fail(EPERM)),
        (SYS_ioctl, IsNot(1, ALL_BITS, HARMLESS_IOCTLS), Fail(ENOTTY)),
        // These signal through a descriptor, or take leases that would stall the judge's reads.
        (SYS_fcntl, Is(1, ALL_BITS, &[F_SETOWN, SET_OWNER_EX, F_SETLEASE, F_NOTIFY]), Fail(EPERM)),
        // These would hide from the helper, confuse it, or take its place.
        (SYS_prctl, Is(0, ALL_BITS, &[PR_SET_DUMPABLE]), Fail(EPERM)),
        (SYS_ptrace, Is(0, ALL_BITS, &[PTRACE_TRACEME as i32]), Fail(EPERM)),
        (SYS_seccomp, IsNot(1, NEW_LISTENER, &[0]), Fail(EPERM)),
        // These work on any process of the same user.
        (SYS_prlimit64, IsNot(0, ALL_BITS, &[0]), Fail(EPERM)),
        (SYS_sched_setaffinity, IsNot(0, ALL_BITS, &[0]), Fail(EPERM)),
        // Mono asks for the policy that it has, and would complain of a refusal on stdout.
        (SYS_sched_setscheduler, Is(1, ALL_BITS, &[SCHED_OTHER]), FakeSuccess),
        (SYS_setpriority, Always, Fail(EACCES)),
        // These take memory or disk that the resident size and the file size would not show.
        (SYS_mmap, Is(3, MAP_SHARED | MAP_ANONYMOUS, &[MAP_SHARED | MAP_ANONYMOUS]), Notify),
        (SYS_mmap, IsNot(3, MAP_HUGETLB, &[0]), Fail(ENOMEM)),
        (SYS_setsockopt, Is(2, ALL_BITS, &[SO_SNDBUF]), FakeSuccess),
        (SYS_fallocate, Always, Fail(EOPNOTSUPP)),
        (SYS_socket, IsNot(0, ALL_BITS, &[AF_UNIX]), Fail(EACCES)),
        (SYS_socketpair, IsNot(0, ALL_BITS, &[AF_UNIX]), Fail(EACCES)),
    ];
    add(&mut rules, Fail(EPERM), &[SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr]);
    add(&mut rules, Fail(EPERM), &[SYS_ioprio_set]);
    // An attribute could outlast a run on its folder, or be set on a file outside it.
    add(&mut rules, Fail(EOPNOTSUPP), &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr]);
    add(&mut rules, Fail(EOPNOTSUPP), &[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr]);
    let mut hide = |calls: &[c_long]| add(&mut rules, Fail(ENOSYS), calls);
    // These make objects that outlive a process.
    hide(&[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl]);
    hide(&[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink]);
    hide(&[SYS_add_key, SYS_request_key, SYS_keyctl]);
    // These hold memory that no process has mapped.
    hide(&[SYS_memfd_create, SYS_memfd_secret, SYS_vmsplice, SYS_io_setup]);
    // These have arguments that a filter cannot see, or show the rest of the machine.
    hide(&[SYS_clone3, SYS_openat2, SYS_io_uring_setup, SYS_bpf, SYS_perf_event_open]);
    hide(&[SYS_userfaultfd, SYS_open_by_handle_at, SYS_syslog]);
    hide(&[SYS_inotify_add_watch, SYS_fanotify_init, SYS_migrate_pages, SYS_move_pages]);
    rules
}

/// The rules that refuse what namespaces would have kept from the program, and Landlock does not.
fn landlock_supplement(abi: u32) -> Vec<Rule> {
    const UNNAMED: i32 = O_TMPFILE & !O_DIRECTORY;
    const NEW_FILE: i32 = O_RDWR | O_CREAT | O_EXCL;
    // This is how libc opens a semaphore or shared memory that another process has made.
    const SHARED_FILE: i32 = O_RDWR | O_NOFOLLOW;
    // A datagram socket can send to any address, even as one of a pair.
    let mut rules =
        vec![(SYS_socketpair, IsNot(1, SOCKET_TYPE, &[SOCK_STREAM, SOCK_SEQPACKET]), Fail(EACCES))];
    rules.push((SYS_socket, IsNot(1, SOCKET_TYPE, &[SOCK_STREAM]), Fail(EACCES)));
    add(&mut rules, Notify, &[SYS_connect, SYS_bind]);
    add(&mut rules, FakeSuccess, &[SYS_listen]);
    // A run stays one process group, which a single signal ends.
    add(&mut rules, FakeSuccess, &[SYS_setsid, SYS_setpgid]);
    add(&mut rules, Fail(EPERM), &[SYS_fchown, SYS_fchownat]);
    // AArch64 lacks the older calls below, and has only their `…at` forms.
    #[cfg(target_arch = "x86_64")]
    add(&mut rules, Fail(EPERM), &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]);
    add(&mut rules, Notify, &[SYS_fchmod, SYS_fchmodat, SYS_utimensat]);
    #[cfg(target_arch = "x86_64")]
    add(&mut rules, Notify, &[SYS_chmod, SYS_link, SYS_unlink]);
    #[cfg(not(target_arch = "x86_64"))]
    add(&mut rules, Notify, &[SYS_linkat, SYS_unlinkat]);
    let opens = [
        #[cfg(target_arch = "x86_64")]
        (SYS_open, 1),
        (SYS_openat, 2),
    ];
    for (open, flags_index) in opens {
        if abi < TRUNCATION_ABI {
            let without_writing = &[O_TRUNC | O_RDONLY, O_TRUNC | ACCESS_MODE];
            let truncates = Is(flags_index, O_TRUNC | ACCESS_MODE, without_writing);
            rules.push((open, truncates, Fail(EACCES)));
        }
        rules.push((open, IsNot(flags_index, UNNAMED, &[0]), Notify));
        rules.push((open, Is(flags_index, NEW_FILE, &[NEW_FILE]), Notify));
        rules.push((open, Is(flags_index, SHARED_FILE, &[SHARED_FILE]), Notify));
        // This is how sanitizers and valgrind read /proc. Loaders and compilers add other flags.
        rules.push((open, Is(flags_index, ALL_BITS, &[O_RDONLY, O_DIRECTORY]), Notify));
    }
    if abi < TRUNCATION_ABI {
        rules.push((SYS_truncate, Always, Fail(EACCES)));
    }
    if abi < SIGNALS_ABI {
        add(&mut rules, Notify, &fork_server::SIGNALS);
        add(&mut rules, Fail(ENOSYS), &[SYS_pidfd_open, SYS_pidfd_send_signal]);
    }
    rules
}
