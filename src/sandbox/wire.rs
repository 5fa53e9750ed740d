//! The messages between the judge and a helper: length-prefixed JSON, with descriptors attached.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Execution, Level, Limits};

/// The first message. Paths travel as `OsString`, since serde refuses a path that is not UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub level: Level,
    pub secrets: Vec<OsString>,
    pub temp: OsString,
    /// Use only what POSIX offers, as on macOS.
    pub portable: bool,
    /// Use no Landlock feature newer than this, as on an older kernel.
    pub landlock_abi: Option<u32>,
    /// With no sandbox, run nothing that file modes would not keep from root's files.
    pub strict: bool,
}

impl Setup {
    pub fn new(level: Level, mut secrets: Vec<PathBuf>) -> Self {
        let temp = std::env::temp_dir();
        let temp = temp.canonicalize().unwrap_or(temp);
        secrets.extend(std::env::home_dir().and_then(|home| home.canonicalize().ok()));
        secrets.push(temp.clone());
        let pretend = std::env::var("JUDGE_SANDBOX_PRETEND").unwrap_or_default();
        Self {
            level,
            secrets: secrets.into_iter().map(OsString::from).collect(),
            temp: temp.into(),
            portable: pretend == "posix",
            landlock_abi: pretend.strip_prefix("landlock-").and_then(|abi| abi.parse().ok()),
            strict: std::env::var_os("JUDGE_SANDBOX_STRICT").is_some_and(|value| value == "1"),
        }
    }

    /// What a job that asks for `tree` is shown. A course with a program in its `bin/` passes for
    /// that program's installation, so of a secret only the parts of an installation are shown.
    pub fn shown_of(&self, tree: &Path) -> Vec<OsString> {
        const PARTS: [&str; 7] =
            ["bin", "include", "lib", "lib64", "libexec", "share", "pyvenv.cfg"];
        if !self.secrets.iter().any(|secret| tree == secret && tree.is_dir()) {
            return vec![tree.into()];
        }
        let parts = PARTS.iter().map(|part| tree.join(part));
        parts.filter(|part| !part.is_symlink()).map(Into::into).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Empty the working folder, and make room for this many bytes. Only a job with files asks.
    Prepare { room: u64 },
    /// Comes with the program's stdin and stdout.
    Run(Spec),
    /// Ignored once the run is over.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub struct Spec {
    pub argv: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub readable: Vec<OsString>,
    pub limits: Limits,
    /// The disk space of the files put in the working folder since `Prepare`.
    pub files: Option<u64>,
    pub interactive: bool,
    /// Stdin is the case file itself, which the helper must not pass on as it is.
    pub raw_stdin: bool,
    /// The processor on which the judge waits for this run.
    pub processor: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Comes with the working folder.
    Ready(Abilities),
    Prepared,
    Done {
        execution: Execution,
        reusable: bool,
    },
    Failed(String),
}

/// What a helper's set-up achieved.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Abilities {
    /// The unprivileged uid and gid that programs get when the judge is root.
    pub account: Option<u32>,
    /// It has only a process group and rlimits to work with.
    pub portable: bool,
    pub landlock_abi: Option<u32>,
    /// The kernel counts each run's processes by themselves, and refuses one too many.
    pub counts_tasks: bool,
    /// The helper hears of every shared mapping that a program makes.
    pub sees_shared_memory: bool,
}

const MOST_DESCRIPTORS: usize = 2;

pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    let mut bytes = Vec::with_capacity(2048);
    bytes.extend([0; 4]);
    serde_json::to_writer(&mut bytes, message)?;
    let length = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let parts = [IoSlice::new(&bytes)];
    let sent = retry_on_intr(|| sendmsg(socket, &parts, &mut control, SendFlags::empty()))?;
    { socket }.write_all(&bytes[sent..])
}

/// Fails with `UnexpectedEof` when the other side has gone.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    #[cfg(target_os = "linux")]
    let flags = RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    let flags = RecvFlags::empty();

    let mut length = [0; 4];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let got = retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut control, flags)
    })?;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    #[cfg(not(target_os = "linux"))]
    for fd in &fds {
        rustix::io::fcntl_setfd(fd, rustix::io::FdFlags::CLOEXEC)?;
    }
    socket.read_exact(&mut length[got.bytes..])?;
    let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
    socket.read_exact(&mut bytes)?;
    Ok((serde_json::from_slice(&bytes)?, fds))
}
