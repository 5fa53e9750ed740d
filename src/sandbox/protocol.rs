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

use super::level::Features;
use super::system_paths::holds_system_tree;
use super::{Execution, Level, Limits, Typing};

/// The argument that makes this program a helper.
pub const HELPER_FLAG: &str = "--sandbox-helper";

/// The name of a job's `TMPDIR`, inside its working folder.
pub const TMPDIR_NAME: &str = ".scratch";

/// At a terminal, reads of the descriptors below this are watched. It is a power of two.
pub const WATCHED_DESCRIPTORS: i32 = 64;

/// The judge's first message, which says how to set the level up. Paths travel as `OsString`, since
/// serde refuses a path that is not UTF-8.
#[derive(Clone, Serialize, Deserialize)]
pub struct HelperSetup {
    pub level: Level,
    pub secrets: Vec<OsString>,
    /// The judge's own temporary folder.
    pub temp: OsString,
    /// Whether to use only what POSIX offers, as on macOS.
    pub portable: bool,
    /// The newest Landlock ABI to use, as on an older kernel.
    pub landlock_abi: Option<u32>,
    /// Whether the level `none` refuses a run that file modes would not keep from root's files.
    pub strict: bool,
    /// Whether every run is at a terminal. A filter cannot be taken off, and this one slows reads.
    pub has_terminal: bool,
    /// Whether the helper will keep a fork server, which its filter must then guard.
    pub has_fork_server: bool,
    /// The folder of all builds. Landlock's rules only narrow, so a fork server's must cover it.
    pub builds: OsString,
}

impl HelperSetup {
    pub fn new(level: Level, mut secrets: Vec<PathBuf>, builds: PathBuf) -> Self {
        let temp = std::env::temp_dir();
        let temp = temp.canonicalize().unwrap_or(temp);
        secrets.extend(std::env::home_dir().and_then(|home| home.canonicalize().ok()));
        secrets.push(temp.clone());
        // Some service accounts have /bin for a home, and hiding that would break every program.
        secrets.retain(|secret| !holds_system_tree(secret));
        let pretend = std::env::var("JUDGE_SANDBOX_PRETEND").unwrap_or_default();
        Self {
            level,
            secrets: secrets.into_iter().map(OsString::from).collect(),
            temp: temp.into(),
            portable: pretend == "posix",
            landlock_abi: pretend.strip_prefix("landlock-").and_then(|abi| abi.parse().ok()),
            strict: std::env::var_os("JUDGE_SANDBOX_STRICT").is_some_and(|value| value == "1"),
            has_terminal: false,
            has_fork_server: false,
            builds: builds.into(),
        }
    }

    /// The paths that a job is shown when it asks for `trees`.
    pub fn shown(&self, trees: &[PathBuf]) -> Vec<OsString> {
        trees.iter().flat_map(|tree| self.shown_parts(tree)).collect()
    }

    /// A course with a program in its `bin/` looks like that program's installation, so a secret
    /// shows only the parts of an installation.
    fn shown_parts(&self, tree: &Path) -> Vec<OsString> {
        const INSTALLATION_PARTS: [&str; 7] =
            ["bin", "include", "lib", "lib64", "libexec", "share", "pyvenv.cfg"];
        if !self.secrets.iter().any(|secret| tree == secret && tree.is_dir()) {
            return vec![tree.into()];
        }
        let parts = INSTALLATION_PARTS.iter().map(|part| tree.join(part));
        parts.filter(|part| !part.is_symlink()).map(Into::into).collect()
    }
}

/// A message from the judge, after the set-up.
#[derive(Serialize, Deserialize)]
pub enum HelperRequest {
    /// Empties the working folder, and lets it hold this many bytes. Only a job with files asks.
    Prepare { capacity: u64 },
    /// Runs a program. The message carries its stdin and stdout.
    Run(RunSpec),
    /// Starts the helper's fork server, before any run. The message carries its stdin.
    Serve(RunSpec),
    /// Ends the run. It is ignored once the run is over.
    Stop,
}

/// A job as the helper needs it, without its files and streams.
#[derive(Default, Serialize, Deserialize)]
pub struct RunSpec {
    pub argv: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub readable: Vec<OsString>,
    pub limits: Limits,
    /// The disk space of the files put in the working folder since `Prepare`.
    pub files_bytes: Option<u64>,
    /// Whether the program's stdin is a pipe.
    pub interactive: bool,
    pub may_close_stdout: bool,
    /// Whether stdin is the case file itself, which the helper must not pass on as it is.
    pub stdin_is_case_file: bool,
    /// For a run at a terminal, how many words it is expected to print.
    pub terminal: Option<u64>,
    /// The processor on which the judge waits for this run.
    pub processor: Option<usize>,
    pub role: Role,
}

/// What a process that the helper starts is for.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Program,
    ForkServer,
    /// A program that the helper's server may fork. Its command begins with this many of the server's words.
    Fork {
        options: usize,
    },
}

impl RunSpec {
    /// The bytes that the working folder may hold: the disk limit, on top of the job's own files.
    pub fn disk_allowance(&self) -> u64 {
        // A usage of `u64::MAX` means that the folder is full, so the allowance stays below that.
        self.limits.disk.saturating_add(self.files_bytes.unwrap_or(0)).min(u64::MAX - 1)
    }
}

/// A message from the helper. `Ready` answers the set-up, with the working folder's descriptor.
#[derive(Serialize, Deserialize)]
pub enum HelperReply {
    Ready(Features),
    Prepared,
    Serving,
    Done { execution: Execution, typing: Option<Typing>, reusable: bool },
    Failed(String),
}

/// The space for a message's descriptors, which are at most three streams and a Landlock ruleset.
const CONTROL_BYTES: usize = rustix::cmsg_space!(ScmRights(4));

pub fn send(socket: &UnixStream, body: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    send_bytes(socket, &serde_json::to_vec(body)?, fds)
}

/// Sends the length of `body`, and then that.
pub fn send_bytes(socket: &UnixStream, body: &[u8], fds: &[BorrowedFd]) -> io::Result<()> {
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    send_raw(socket, &[&length.to_le_bytes()[..], body].concat(), fds)
}

pub fn send_raw(mut socket: &UnixStream, bytes: &[u8], fds: &[BorrowedFd]) -> io::Result<()> {
    let mut control_buffer = [MaybeUninit::uninit(); CONTROL_BYTES];
    let mut control = SendAncillaryBuffer::new(&mut control_buffer);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let parts = [IoSlice::new(bytes)];
    let sent = retry_on_intr(|| sendmsg(socket, &parts, &mut control, SendFlags::empty()))?;
    socket.write_all(&bytes[sent..])
}

/// Receives a message and its descriptors. Fails with `UnexpectedEof` when the other side has gone.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    #[cfg(target_os = "linux")]
    let flags = RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    let flags = RecvFlags::empty();
    let mut length = [0; size_of::<u32>()];
    let mut control_buffer = [MaybeUninit::uninit(); CONTROL_BYTES];
    let mut control = RecvAncillaryBuffer::new(&mut control_buffer);
    let mut parts = [IoSliceMut::new(&mut length)];
    let received = retry_on_intr(|| recvmsg(socket, &mut parts, &mut control, flags))?;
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
    socket.read_exact(&mut length[received.bytes..])?;
    let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
    socket.read_exact(&mut bytes)?;
    Ok((serde_json::from_slice(&bytes)?, fds))
}
