//! What to run, and the facts that come back.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// One program to run in a fresh working folder, which is also its `HOME` and holds its `TMPDIR`.
#[derive(Debug, Clone)]
pub struct Job<'a> {
    /// The command, which starts with an absolute path, or `./name` for one of `files`. No shell
    /// is involved.
    pub argv: Vec<OsString>,
    /// Variables to add to a minimal fixed environment (`PATH`, `HOME`, `TMPDIR`, `LANG`, `USER`, `LOGNAME`).
    pub env: Vec<(OsString, OsString)>,
    /// Files and trees to read and execute at their own absolute paths, besides the system's.
    /// A path named here is readable even inside a secret, but not if it is itself a secret.
    pub readable: Vec<PathBuf>,
    /// Private copies to put in the working folder first, by relative name.
    pub files: Vec<(PathBuf, Content<'a>)>,
    pub stdin: Stdin<'a>,
    pub limits: Limits,
    /// An interpreter from which the program may be forked, in place of being started afresh.
    pub fork_server: Option<ForkServer>,
    /// Whether its output ends as soon as it closes stdout, and not only when it has ended.
    pub may_close_stdout: bool,
}

impl Job<'_> {
    /// Sets a variable that names nothing of a student's, so that its fork server may have it too.
    pub fn set_harmless_variable(&mut self, name: &str, value: &str) {
        let server = self.fork_server.as_mut().map(|server| &mut server.env);
        for env in server.into_iter().chain([&mut self.env]) {
            env.push((name.into(), value.into()));
        }
    }
}

/// A Python that starts once, in the sandbox, and then forks for each run.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ForkServer {
    /// The interpreter and its options.
    pub(super) command: Vec<OsString>,
    pub(super) env: Vec<(OsString, OsString)>,
    /// The trees that it reads. None may hold anything of a student's.
    pub readable: Vec<PathBuf>,
    /// A statement that does what each of its programs would do first.
    pub prelude: String,
    /// The modules to import after that.
    pub libraries: Vec<String>,
    /// A process's layout in memory follows from its stack limit, and so from this.
    pub(super) memory: u64,
}

/// What a forked run did not pay for, since its server had.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Startup {
    pub cpu: Duration,
    /// The server's resident bytes. A fork has the same heap, but maps only the code that it runs.
    pub memory: u64,
}

/// What to put under one name in a job's working folder.
#[derive(Debug, Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8]),
    /// A copy of this file, which is executable if the file is.
    File(&'a Path),
    /// An empty folder.
    Folder,
}

/// Where a program's standard input comes from.
#[derive(Debug, Clone, Copy)]
pub enum Stdin<'a> {
    Bytes(&'a [u8]),
    File(&'a Path),
    /// A pipe, to be written through [`super::Running::take_stdin`].
    Pipe,
}

/// The resources that one run may use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// The CPU time of all threads and children together.
    pub cpu: Duration,
    /// The elapsed time, not counting waits for a processor.
    pub wall: Duration,
    /// Resident bytes, shared pages counted once. The stack may use all of it.
    pub memory: u64,
    /// Bytes on stdout.
    pub output: u64,
    /// Bytes in the working folder, besides `Job::files`.
    pub disk: u64,
}

/// How a run ended and what it used. These are facts alone: the engine decides what they mean.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Execution {
    pub exit: Exit,
    /// Why the sandbox ended the program, or would have, had the program not ended first.
    pub stopped: Option<Stop>,
    pub cpu: Duration,
    /// The time until the program ended, less its waits for a processor.
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// Whether the main thread's stack, not the heap, took the memory.
    pub stack_exhausted: bool,
    /// Bytes written to stdout, until it was stopped.
    pub output: u64,
    /// At most about 64 KiB of stderr: its beginning and its end, with a line that marks any cut.
    pub stderr: Vec<u8>,
    /// If the program was forked from a server, what its other figures leave out.
    pub startup: Option<Startup>,
}

/// How a program's first process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// The system refused to execute the file, with this `errno` (`ENOEXEC`, `ENOENT`, …).
    NotStarted(i32),
}

impl Default for Exit {
    fn default() -> Self {
        Self::Code(0)
    }
}

/// Why the sandbox ended a run: the limit that it passed, or a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    /// A [`super::Stopper`] asked for it.
    Requested,
}

/// How a program at a terminal took its input.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Typing {
    /// Its first read, and each later one before which it had printed something. Of the reads at
    /// the end of the input, only the first counts.
    pub requests: Vec<InputRequest>,
    /// How many bytes it read in all.
    pub taken: u64,
}

/// The state of a program's streams when it asked to read, in bytes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct InputRequest {
    pub printed: u64,
    /// What it seems to have printed besides, without flushing.
    pub held: Option<HeldText>,
    pub taken: u64,
}

/// Text in a program's buffer, by its length and its last bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldText {
    length: u64,
    end: u64,
}

impl HeldText {
    pub(super) const END_BYTES: usize = size_of::<u64>();

    pub(super) fn new(length: u64, text: &[u8]) -> Self {
        let end = &text[text.len().saturating_sub(Self::END_BYTES)..];
        Self { length, end: end.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)) }
    }

    /// Its length, if `output` begins with it.
    pub fn length_in(self, output: &[u8]) -> Option<usize> {
        let text = output.get(..usize::try_from(self.length).ok()?)?;
        (Self::new(self.length, text) == self).then_some(text.len())
    }
}
