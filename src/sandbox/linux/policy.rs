//! Which system calls a program is refused. Those that need a capability are not listed: it has none.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering;

use libc::*;

use super::bpf::Action::{Ask, Fail, Pretend};
use super::bpf::When::{Always, Is, IsNot};
use super::bpf::{self, Action, Rule};
use super::rules::{SIGNALS, TRUNCATION};
use crate::sandbox::sys::{self, Step};

const WHOLE: i32 = -1;
const SOCKET_TYPE: i32 = 0xf;

/// Calls that AArch64 has only in their `…at` form.
#[cfg(target_arch = "x86_64")]
mod old {
    use libc::*;
    pub const ASKED: &[c_long] = &[SYS_chmod, SYS_link, SYS_unlink];
    pub const REFUSED: &[c_long] = &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
    pub const OPEN: Option<c_long> = Some(SYS_open);
}
#[cfg(not(target_arch = "x86_64"))]
mod old {
    pub const ASKED: &[libc::c_long] = &[];
    pub const REFUSED: &[libc::c_long] = &[];
    pub const OPEN: Option<libc::c_long> = None;
}

/// Installs the filter of the `landlock` level with this ABI, or else of the `namespaces` level.
pub fn install(landlock_abi: Option<u32>) -> io::Result<Option<OwnedFd>> {
    let mut pass = [0; 8];
    io::Read::read_exact(&mut std::fs::File::open("/dev/urandom")?, &mut pass)?;
    let pass = u64::from_ne_bytes(pass);
    sys::PASS.store(pass as usize, Ordering::Relaxed);
    let mut rules = common();
    let Some(abi) = landlock_abi else {
        rules.push((SYS_socket, IsNot(0, WHOLE, &[AF_UNIX]), Fail(EACCES)));
        // A process can have one supervisor, and some containers are that. Here it is only a meter.
        return bpf::install(&rules, pass).or_else(|_| {
            rules.retain(|rule| rule.2 != Ask);
            bpf::install(&rules, pass).step("install a seccomp filter")
        });
    };
    rules.extend(beside_landlock(abi));
    bpf::install(&rules, pass).step("install a seccomp filter")
}

fn each(calls: &[c_long], action: Action) -> impl Iterator<Item = Rule> {
    calls.iter().map(move |&call| (call, Always, action))
}

fn common() -> Vec<Rule> {
    const TRACE_ME: i32 = 0;
    const SET_OWNER_EX: i32 = 15;
    const NEW_LISTENER: i32 = SECCOMP_FILTER_FLAG_NEW_LISTENER as i32;
    // Asking whether it is a terminal, and what `fcntl` can do too.
    const HARMLESS_IOCTLS: &[i32] = &[
        TCGETS as i32,
        TIOCGWINSZ as i32,
        FIONREAD as i32,
        FIONBIO as i32,
        FIOCLEX as i32,
        FIONCLEX as i32,
    ];
    let mut rules = vec![
        // A user namespace would bring capabilities.
        (SYS_clone, IsNot(0, CLONE_NEWUSER, &[0]), Fail(EPERM)),
        (SYS_unshare, Always, Fail(EPERM)),
        (SYS_setns, Always, Fail(EPERM)),
        (SYS_ioctl, IsNot(1, WHOLE, HARMLESS_IOCTLS), Fail(ENOTTY)),
        // Signals by way of a descriptor, and leases, which would stall the judge's reads.
        (SYS_fcntl, Is(1, WHOLE, &[F_SETOWN, SET_OWNER_EX, F_SETLEASE, F_NOTIFY]), Fail(EPERM)),
        // Ways to hide from the helper, to confuse it, or to take its place.
        (SYS_prctl, Is(0, WHOLE, &[PR_SET_DUMPABLE]), Fail(EPERM)),
        (SYS_ptrace, Is(0, WHOLE, &[TRACE_ME]), Fail(EPERM)),
        (SYS_seccomp, IsNot(1, NEW_LISTENER, &[0]), Fail(EPERM)),
        // These work on any process of the same user.
        (SYS_prlimit64, IsNot(0, WHOLE, &[0]), Fail(EPERM)),
        (SYS_sched_setaffinity, IsNot(0, WHOLE, &[0]), Fail(EPERM)),
        (SYS_setpriority, Always, Fail(EACCES)),
        // Memory and disk that the resident size and the file size would not show.
        (SYS_mmap, Is(3, MAP_SHARED | MAP_ANONYMOUS, &[MAP_SHARED | MAP_ANONYMOUS]), Ask),
        (SYS_mmap, IsNot(3, MAP_HUGETLB, &[0]), Fail(ENOMEM)),
        (SYS_setsockopt, Is(2, WHOLE, &[SO_SNDBUF]), Pretend),
        (SYS_fallocate, Always, Fail(EOPNOTSUPP)),
        (SYS_socketpair, IsNot(0, WHOLE, &[AF_UNIX]), Fail(EACCES)),
    ];
    let scheduling =
        [SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr, SYS_ioprio_set];
    rules.extend(each(&scheduling, Fail(EPERM)));
    // An attribute could outlast a run on its folder, or be set on a file outside it.
    let attributes = [
        SYS_setxattr,
        SYS_lsetxattr,
        SYS_fsetxattr,
        SYS_removexattr,
        SYS_lremovexattr,
        SYS_fremovexattr,
    ];
    rules.extend(each(&attributes, Fail(EOPNOTSUPP)));
    // Objects that outlive a process, or hold memory that none has mapped.
    let lasting = [
        SYS_shmget,
        SYS_shmat,
        SYS_shmctl,
        SYS_semget,
        SYS_semop,
        SYS_semtimedop,
        SYS_semctl,
        SYS_msgget,
        SYS_msgsnd,
        SYS_msgrcv,
        SYS_msgctl,
        SYS_mq_open,
        SYS_mq_unlink,
        SYS_add_key,
        SYS_request_key,
        SYS_keyctl,
        SYS_memfd_create,
        SYS_memfd_secret,
        SYS_vmsplice,
        SYS_io_setup,
    ];
    // Calls whose arguments a filter cannot see, and views of the rest of the machine.
    let opaque = [
        SYS_clone3,
        SYS_openat2,
        SYS_io_uring_setup,
        SYS_bpf,
        SYS_perf_event_open,
        SYS_userfaultfd,
        SYS_open_by_handle_at,
        SYS_syslog,
        SYS_inotify_add_watch,
        SYS_fanotify_init,
        SYS_migrate_pages,
        SYS_move_pages,
    ];
    rules.extend(each(&lasting, Fail(ENOSYS)).chain(each(&opaque, Fail(ENOSYS))));
    rules
}

/// What namespaces would have kept from the program, and Landlock does not.
fn beside_landlock(abi: u32) -> Vec<Rule> {
    const UNNAMED: i32 = O_TMPFILE & !O_DIRECTORY;
    const NEW_FILE: i32 = O_RDWR | O_CREAT | O_EXCL;
    // A datagram socket can send to any address, even as one of a pair.
    let mut rules =
        vec![(SYS_socketpair, IsNot(1, SOCKET_TYPE, &[SOCK_STREAM, SOCK_SEQPACKET]), Fail(EACCES))];
    rules.extend(each(&[SYS_socket, SYS_connect, SYS_bind], Fail(EACCES)));
    // A run stays one process group, which a single signal ends.
    rules.extend(each(&[SYS_setsid, SYS_setpgid], Pretend));
    rules.extend(
        each(&[SYS_fchown, SYS_fchownat], Fail(EPERM)).chain(each(old::REFUSED, Fail(EPERM))),
    );
    rules
        .extend(each(&[SYS_fchmod, SYS_fchmodat, SYS_utimensat], Ask).chain(each(old::ASKED, Ask)));
    if old::OPEN.is_none() {
        rules.extend(each(&[SYS_linkat, SYS_unlinkat], Ask));
    }
    for (open, flags) in old::OPEN.map(|open| (open, 1)).into_iter().chain([(SYS_openat, 2)]) {
        if abi < TRUNCATION {
            let without_writing = &[O_TRUNC | O_RDONLY, O_TRUNC | 3];
            rules.push((open, Is(flags, O_TRUNC | 3, without_writing), Fail(EACCES)));
        }
        rules.push((open, IsNot(flags, UNNAMED, &[0]), Ask));
        rules.push((open, Is(flags, NEW_FILE, &[NEW_FILE]), Ask));
    }
    if abi < TRUNCATION {
        rules.push((SYS_truncate, Always, Fail(EACCES)));
    }
    if abi < SIGNALS {
        let signals = [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
        rules.extend(
            each(&signals, Ask).chain(each(&[SYS_pidfd_open, SYS_pidfd_send_signal], Fail(ENOSYS))),
        );
    }
    rules
}
