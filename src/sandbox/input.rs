//! A program's descriptor 0: a regular file, but never the case file itself.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;

use super::wire::Setup;
use super::{Stdin, fault};
use crate::error::{At, Result};

/// The program's end, and the judge's if it is a pipe.
pub fn open(stdin: Stdin<'_>, setup: &Setup) -> Result<(OwnedFd, Option<File>)> {
    let file = match stdin {
        Stdin::Bytes(mut bytes) => copy(&mut bytes, setup).map_err(fault)?,
        Stdin::File(path) => {
            let mut file = File::open(path).at("read", path)?;
            copy(&mut file, setup).at("copy", path)?
        }
        Stdin::Pipe => {
            let (reader, writer) = io::pipe().map_err(fault)?;
            return Ok((reader.into(), Some(OwnedFd::from(writer).into())));
        }
    };
    Ok((file.into(), None))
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
fn sealed_copy(source: &mut impl Read) -> io::Result<File> {
    use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
    use std::io::Seek;

    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut copy = File::from(memfd_create("input", flags)?);
    io::copy(source, &mut copy)?;
    copy.rewind()?;
    let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    fcntl_add_seals(&copy, seals)?;
    Ok(copy)
}
