//! Runs one untrusted program under limits, and measures it.

mod job;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use job::{Content, Execution, Exit, Job, Limits, Stdin, Stop};

use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Namespaces,
    Landlock,
    None,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        }
    }
}

/// Becomes the helper, and never returns, if this process was started as one.
pub fn serve_if_helper() {}

/// Shared by all threads. It keeps a pool of helpers, one for each program running at a time.
pub struct Sandbox {}

impl Sandbox {
    /// Opens `level`, or the strongest that works. No job sees `secrets` (canonical paths of the
    /// course, the submissions, the cache), even where they lie inside a readable tree.
    pub fn open(_level: Option<Level>, _secrets: Vec<PathBuf>) -> Result<Self> {
        todo!()
    }

    pub fn level(&self) -> Level {
        todo!()
    }

    /// An error here or later is a fault of ours, never the program's.
    pub fn start(&self, _job: &Job<'_>) -> Result<Running<'_>> {
        todo!()
    }
}

/// A running program. Reading gives its stdout, which ends only once the program has ended.
/// Dropping it kills the program. It is `Send`.
pub struct Running<'a>(&'a Sandbox);

impl io::Read for Running<'_> {
    fn read(&mut self, _buffer: &mut [u8]) -> io::Result<usize> {
        todo!()
    }
}

impl<'a> Running<'a> {
    /// The writing end of [`Stdin::Pipe`].
    pub fn take_stdin(&mut self) -> Option<File> {
        todo!()
    }

    pub fn stopper(&self) -> Stopper {
        todo!()
    }

    /// Discards the rest of stdout, and waits for the end.
    pub fn finish(self) -> Result<Finished<'a>> {
        todo!()
    }
}

/// Ends a run from another thread. It does nothing once that run is over.
pub struct Stopper {}

impl Stopper {
    pub fn stop(&self) {
        todo!()
    }
}

/// A run whose processes are all gone. Its working folder lasts until this is dropped.
pub struct Finished<'a> {
    pub execution: Execution,
    sandbox: &'a Sandbox,
}

impl Finished<'_> {
    /// A regular file in the working folder. Links are never followed.
    pub fn open(&self, _name: &Path) -> Result<Option<File>> {
        todo!()
    }

    /// Copies the regular files and folders below `name` (`.` for all but `TMPDIR`) into the
    /// existing folder `to`, readable by all and keeping run bits.
    pub fn save(&self, _name: &Path, _to: &Path) -> Result<()> {
        todo!()
    }
}
