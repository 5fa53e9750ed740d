//! Answers the calls that Landlock cannot judge.
//!
//! Where a path decides, the helper acts itself, on a descriptor that it has checked, so a program
//! gains nothing by changing the path meanwhile. It lets a call proceed only if Landlock will check
//! it again, or if plain numbers decide.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use libc::{AT_FDCWD, timespec};
use rustix::fs::{CWD, Mode, OFlags};
use rustix::io::Errno;

use super::question::{Answer, Question};
use crate::sandbox::sys::{self, Pid};

/// Where libc puts `tmpfile`s and semaphores, whatever `TMPDIR` says.
const SHARED_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];
const MOST_NAMES: usize = 1024;

pub struct Broker {
    work: PathBuf,
    /// The program's process group, which none of its processes can leave.
    group: Pid,
    /// Names in the shared folders that the program believes it has made.
    names: Vec<PathBuf>,
}

impl Broker {
    pub fn new(work: &Path, group: Pid) -> Self {
        Self { work: work.into(), group, names: Vec::new() }
    }

    pub fn decide(&mut self, asked: &Question<'_>) -> io::Result<Answer> {
        let at = |folder, path| Ok::<_, io::Error>(locate(asked, folder, &asked.path(path)?));
        let descriptor = || locate(asked, asked.int(0), Path::new(""));
        match asked.call {
            libc::SYS_fchmod => self.set_mode(&descriptor(), asked.int(1)),
            libc::SYS_fchmodat => self.set_mode(&at(asked.int(0), 1)?, asked.int(2)),
            libc::SYS_utimensat if asked.arguments[1] == 0 => self.set_times(&descriptor(), asked),
            libc::SYS_utimensat => self.set_times(&at(asked.int(0), 1)?, asked),
            libc::SYS_openat => self.open(asked.path(1)?, asked.int(2)),
            libc::SYS_linkat => Ok(self.link(&asked.path(1)?, asked.path(3)?)),
            libc::SYS_unlinkat => Ok(self.unlink(&asked.path(1)?)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => self.set_mode(&at(AT_FDCWD, 0)?, asked.int(1)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => self.open(asked.path(0)?, asked.int(1)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => Ok(self.link(&asked.path(0)?, asked.path(1)?)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink => Ok(self.unlink(&asked.path(0)?)),
            libc::SYS_kill if asked.int(0) == 0 || asked.int(0) == -self.group => {
                Ok(Answer::Proceed)
            }
            libc::SYS_kill
            | libc::SYS_tkill
            | libc::SYS_tgkill
            | libc::SYS_rt_sigqueueinfo
            | libc::SYS_rt_tgsigqueueinfo => self.signal(asked.int(0)),
            _ => Err(Errno::PERM.into()),
        }
    }

    fn signal(&self, target: Pid) -> io::Result<Answer> {
        // SAFETY: it takes no pointers.
        let ours = target > 0 && sys::check(unsafe { libc::getpgid(target) })? == self.group;
        if ours { Ok(Answer::Proceed) } else { Err(Errno::PERM.into()) }
    }

    /// Acts on a file by a path that can no longer change, if it is in the working folder.
    fn inside(
        &self,
        path: &Path,
        flags: OFlags,
        act: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<Answer> {
        let file = rustix::fs::open(path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let pinned = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        if !fs::read_link(&pinned)?.starts_with(&self.work) {
            return Err(Errno::PERM.into());
        }
        act(&pinned).map(|()| Answer::Done)
    }

    fn set_mode(&self, path: &Path, mode: i32) -> io::Result<Answer> {
        // The helper must still be able to measure it.
        let least = |file: &Path| if file.is_dir() { 0o500 } else { 0o400 };
        self.inside(path, OFlags::empty(), |file| {
            sys::set_mode(file, mode as u32 & 0o777 | least(file))
        })
    }

    fn set_times(&self, path: &Path, asked: &Question<'_>) -> io::Result<Answer> {
        let mut bytes = [0; 32];
        let given = asked.arguments[2] != 0;
        if given && asked.read(2, &mut bytes)? < bytes.len() {
            return Err(Errno::FAULT.into());
        }
        let number =
            |at: usize| i64::from_ne_bytes(std::array::from_fn(|byte| bytes[8 * at + byte]));
        let times =
            [0, 2].map(|at| timespec { tv_sec: number(at) as _, tv_nsec: number(at + 1) as _ });
        let follows = asked.int(3) & libc::AT_SYMLINK_NOFOLLOW == 0;
        let flags = if follows { OFlags::empty() } else { OFlags::NOFOLLOW };
        self.inside(path, flags, |file| sys::set_times(file, given.then_some(&times)))
    }

    /// A new file in a shared folder becomes one without a name in the working folder.
    fn open(&mut self, path: PathBuf, flags: i32) -> io::Result<Answer> {
        let unnamed = flags & libc::O_TMPFILE == libc::O_TMPFILE;
        if !(if unnamed { is_shared(&path) } else { self.claim(path) }) {
            return Ok(Answer::Proceed);
        }
        let file = self.work.join(".judge-temporary");
        let name = sys::c_string(&file)?;
        let flags = libc::O_RDWR | libc::O_CREAT | libc::O_EXCL | libc::O_CLOEXEC;
        // SAFETY: `name` is a C string, and the descriptor that comes back is new.
        let fd = unsafe {
            let arguments = [AT_FDCWD as usize, name.as_ptr() as usize, flags as usize, 0o600];
            OwnedFd::from_raw_fd(sys::exempt(libc::SYS_openat, arguments)? as i32)
        };
        sys::remove_at(CWD, file.as_os_str(), false)?;
        Ok(Answer::Opened(fd))
    }

    fn link(&mut self, from: &Path, to: PathBuf) -> Answer {
        let known = self.names.iter().any(|name| name == from);
        if known && self.claim(to) { Answer::Done } else { Answer::Proceed }
    }

    fn unlink(&mut self, path: &Path) -> Answer {
        let Some(at) = self.names.iter().position(|name| name == path) else {
            return Answer::Proceed;
        };
        self.names.swap_remove(at);
        Answer::Done
    }

    fn claim(&mut self, path: PathBuf) -> bool {
        let free = path.parent().is_some_and(is_shared) && self.names.len() < MOST_NAMES;
        self.names.extend(free.then_some(path));
        free
    }
}

fn is_shared(folder: &Path) -> bool {
    SHARED_FOLDERS.iter().any(|shared| folder == Path::new(shared))
}

/// The helper's way to a path that the program gave relative to the descriptor `folder`.
fn locate(asked: &Question<'_>, folder: i32, path: &Path) -> PathBuf {
    let process = PathBuf::from(format!("/proc/{}", asked.thread));
    let start =
        if folder == AT_FDCWD { process.join("cwd") } else { process.join(format!("fd/{folder}")) };
    match path.strip_prefix("/proc/self") {
        Ok(own) => process.join(own),
        Err(_) if path.as_os_str().is_empty() => start,
        Err(_) => start.join(path),
    }
}
