//! A file that is known to be in a program's working folder, whatever the program renames meanwhile.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::procfs;

/// A file or folder on which the helper may act for the program.
pub struct OwnFile(OwnedFd);

impl OwnFile {
    /// Fails unless `path` leads into `workdir`.
    pub fn find(workdir: &Path, path: &Path, flags: OFlags) -> io::Result<Self> {
        let flags = flags | OFlags::PATH | OFlags::CLOEXEC;
        let file = Self(rustix::fs::open(path, flags, Mode::empty())?);
        let is_inside = fs::read_link(file.path())?.starts_with(workdir);
        if is_inside { Ok(file) } else { Err(Errno::PERM.into()) }
    }

    /// A path that means this very file for as long as `self` lives.
    pub fn path(&self) -> PathBuf {
        procfs::path_of(&self.0).into()
    }
}
