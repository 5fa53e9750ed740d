//! What to run, and the facts that come back.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// One program to run in a fresh working folder, which is also its `HOME` and holds its `TMPDIR`.
#[derive(Debug, Clone)]
pub struct Job<'a> {
    /// The first is an absolute path, or `./name` for one of `files`. No shell is involved.
    pub argv: Vec<OsString>,
    /// Added to a minimal fixed environment (`PATH`, `HOME`, `TMPDIR`, `LANG=C.UTF-8`).
    pub env: Vec<(OsString, OsString)>,
    /// Files and trees to read and execute at their own absolute paths, besides the system's.
    /// One that is named here is readable even where it lies inside a secret, but not if it is one.
    pub readable: Vec<PathBuf>,
    /// Private copies to put in the working folder first, by relative name.
    pub files: Vec<(PathBuf, Content<'a>)>,
    pub stdin: Stdin<'a>,
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8]),
    /// Keeps its run bit.
    File(&'a Path),
    /// An empty folder.
    Folder,
}

#[derive(Debug, Clone, Copy)]
pub enum Stdin<'a> {
    Bytes(&'a [u8]),
    File(&'a Path),
    /// A pipe, to be written through [`super::Running::take_stdin`].
    Pipe,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Of all threads and children.
    pub cpu: Duration,
    /// Not counting waits for a processor.
    pub wall: Duration,
    /// Resident bytes, shared pages counted once. The stack may use all of it.
    pub memory: u64,
    /// Bytes on stdout.
    pub output: u64,
    /// Bytes in the working folder, besides `Job::files`.
    pub disk: u64,
}

/// Facts alone: the engine decides what they mean.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Execution {
    pub exit: Exit,
    /// Set when the sandbox ended the program, or would have: it passed this limit.
    pub stopped: Option<Stop>,
    pub cpu: Duration,
    /// Until the program ended, less its waits for a processor.
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// The main thread's stack, not the heap, took the memory.
    pub stack_exhausted: bool,
    /// Bytes written to stdout, until it was stopped.
    pub output: u64,
    /// At most about 64 KiB: the beginning and the end, with a line between that marks a cut.
    pub stderr: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// The system refused to execute the file, with this `errno` (`ENOEXEC`, `ENOENT`, …).
    NotStarted(i32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    /// By a [`super::Stopper`].
    Asked,
}
