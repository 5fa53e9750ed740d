//! A program's descriptor 0: a regular file, that neither changes the case file nor names it.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;

use super::wire::Setup;
use super::{Level, Stdin, fault};
use crate::error::{At, Result};

/// From this size on, a read-only mount of the file is cheaper than a copy.
const WORTH_A_MOUNT: u64 = 1 << 20;

pub struct Input {
    /// What the helper is sent.
    pub theirs: OwnedFd,
    /// Whether that is the case file itself.
    pub raw: bool,
    /// The writing end, if it is a pipe.
    pub ours: Option<File>,
}

pub fn open(stdin: Stdin<'_>, setup: &Setup) -> Result<Input> {
    let file = |file: File, raw| Ok(Input { theirs: file.into(), raw, ours: None });
    match stdin {
        Stdin::Bytes(mut bytes) => file(copy(&mut bytes, setup).map_err(fault)?, false),
        Stdin::File(path) => {
            let mut case = File::open(path).at("read", path)?;
            let large = case.metadata().at("read", path)?.len() >= WORTH_A_MOUNT;
            if large && setup.level == Level::Namespaces {
                return file(case, true);
            }
            file(copy(&mut case, setup).at("copy", path)?, false)
        }
        Stdin::Pipe => {
            let (reader, writer) = io::pipe().map_err(fault)?;
            Ok(Input {
                theirs: reader.into(),
                raw: false,
                ours: Some(OwnedFd::from(writer).into()),
            })
        }
    }
}

fn copy(source: &mut impl Read, setup: &Setup) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if !setup.portable {
        return sealed_copy(source);
    }
    let mut copy = tempfile::NamedTempFile::new_in(&setup.temp)?;
    io::copy(source, copy.as_file_mut())?;
    super::sys::set_mode(copy.path(), 0o444)?;
    File::open(copy.path())
}

#[cfg(target_os = "linux")]
pub fn sealed_copy(source: &mut impl Read) -> io::Result<File> {
    use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals};
    use std::io::Seek;
    use std::os::fd::FromRawFd;

    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let arguments = [c"input".as_ptr() as usize, flags.bits() as usize, 0, 0];
    // SAFETY: the name is a C string, and the descriptor that comes back is new.
    let mut copy =
        unsafe { File::from_raw_fd(super::sys::exempt(libc::SYS_memfd_create, arguments)? as i32) };
    io::copy(source, &mut copy)?;
    copy.rewind()?;
    let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    fcntl_add_seals(&copy, seals)?;
    Ok(copy)
}
