//! The judge's access to a working folder. A program may have left anything there, so every step
//! is relative to a descriptor and follows no link.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::{Component, Path, PathBuf};
use std::sync::RwLock;

use rustix::fs::{AtFlags, FileType, Mode, OFlags, chmodat, mkdirat, openat, statat};
use rustix::io::Errno;

use super::protocol::TMPDIR_NAME;
use super::{Content, sys};
use crate::error::{At, Result};

const MAX_SAVED_DEPTH: usize = 64;

/// A new helper holds the judge's descriptors for a moment, and a file that is open for writing
/// cannot be executed. So no executable is written while this is held for reading.
pub static SPAWNING: RwLock<()> = RwLock::new(());

/// A helper's working folder, through which the judge gives files to a run and takes them from it.
pub struct WorkdirAccess {
    pub fd: OwnedFd,
    /// The account that must own what is put here, if programs do not run as the judge's user.
    pub owner: Option<u32>,
}

/// The disk space that `files` will take, as [`sys::disk_usage`] counts it.
pub fn disk_usage_of(files: &[(PathBuf, Content<'_>)]) -> Result<u64> {
    let mut folders = std::collections::BTreeSet::new();
    let mut space = 0;
    for (name, content) in files {
        folders.extend(name.ancestors().skip(1).filter(|folder| folder.file_name().is_some()));
        space += sys::disk_usage(match content {
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::File(path) => fs::metadata(path).at("read", path)?.len(),
            Content::Folder => 0,
        });
    }
    Ok(space + folders.len() as u64 * sys::DISK_BLOCK)
}

impl WorkdirAccess {
    pub fn put(&self, name: &Path, content: Content<'_>) -> io::Result<()> {
        let components = components(name)?;
        let (last, folders) = components.split_last().ok_or(ErrorKind::InvalidInput)?;
        let mut folder = self.fd.try_clone()?;
        for component in folders {
            folder = self.make_folder(&folder, component)?;
        }
        match content {
            Content::Folder => self.make_folder(&folder, last).map(drop),
            Content::Bytes(bytes) => self.make_file(&folder, last, 0o644)?.write_all(bytes),
            Content::File(path) => {
                let mut source = File::open(path)?;
                let mode = public_mode(&source)?;
                let _alone = (mode & 0o100 != 0).then(|| SPAWNING.write());
                let mut copy = self.make_file(&folder, last, mode)?;
                io::copy(&mut source, &mut copy).map(drop)
            }
        }
    }

    fn make_folder(&self, parent: &OwnedFd, name: &OsStr) -> io::Result<OwnedFd> {
        let folder = match mkdirat(parent, name, Mode::RWXU) {
            Ok(()) | Err(Errno::EXIST) => sys::open_folder(parent, name)?,
            Err(error) => return Err(error.into()),
        };
        self.give_to_owner(&folder)?;
        Ok(folder)
    }

    fn make_file(&self, parent: &OwnedFd, name: &OsStr, mode: u32) -> io::Result<File> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::NOFOLLOW;
        let file = File::from(openat(parent, name, flags | OFlags::CLOEXEC, Mode::RWXU)?);
        file.set_permissions(PermissionsExt::from_mode(mode))?;
        self.give_to_owner(&file)?;
        Ok(file)
    }

    fn give_to_owner(&self, fd: impl AsFd) -> io::Result<()> {
        self.owner.map_or(Ok(()), |id| fchown(fd, Some(id), Some(id)))
    }

    pub fn open(&self, name: &Path) -> io::Result<Option<File>> {
        let Entry::File(file) = self.find(name)? else { return Ok(None) };
        Ok(Some(file))
    }

    /// Copies the file `name`, or what is in the folder `name`, into the folder `to`.
    pub fn save(&self, name: &Path, to: &Path) -> io::Result<()> {
        match (self.find(name)?, name.file_name()) {
            (Entry::Folder(folder), None) => save_folder(&folder, to, Some(TMPDIR_NAME), 0),
            (Entry::Folder(folder), _) => save_folder(&folder, to, None, 0),
            (Entry::File(file), Some(name)) => save_file(file, &to.join(name)),
            _ => Ok(()),
        }
    }

    fn find(&self, name: &Path) -> io::Result<Entry> {
        rustix::fs::fchmod(&self.fd, Mode::RWXU)?;
        let mut entry = Entry::Folder(self.fd.try_clone()?);
        for component in components(name)? {
            let Entry::Folder(folder) = entry else { return Ok(Entry::Other) };
            entry = Entry::open(&folder, component)?;
        }
        Ok(entry)
    }
}

/// An open entry of a folder. Links, special files and missing names are all `Other`.
enum Entry {
    File(File),
    Folder(OwnedFd),
    Other,
}

impl Entry {
    fn open(parent: &OwnedFd, name: &OsStr) -> io::Result<Self> {
        let stat = match statat(parent, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => return Ok(Self::Other),
            stat => stat?,
        };
        let kind = FileType::from_raw_mode(stat.st_mode);
        let needed = match kind {
            FileType::RegularFile => Mode::RUSR,
            FileType::Directory => Mode::RUSR | Mode::XUSR,
            _ => return Ok(Self::Other),
        };
        // A program may make its own output unreadable, which must not count as the judge's fault.
        let mode = Mode::from_raw_mode(stat.st_mode);
        if !mode.contains(needed) {
            chmodat(parent, name, mode | needed, AtFlags::empty())?;
        }
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let fd = openat(parent, name, flags, Mode::empty())?;
        Ok(if kind == FileType::Directory { Self::Folder(fd) } else { Self::File(fd.into()) })
    }
}

fn save_folder(folder: &OwnedFd, to: &Path, skip: Option<&str>, depth: usize) -> io::Result<()> {
    let names = sys::entry_names(folder)?;
    for name in names.into_iter().filter(|name| skip.is_none_or(|skip| name != skip)) {
        let target = to.join(&name);
        match Entry::open(folder, &name)? {
            Entry::File(file) => save_file(file, &target)?,
            Entry::Folder(inner) if depth < MAX_SAVED_DEPTH => {
                fs::create_dir_all(&target)?;
                sys::set_mode(&target, 0o755)?;
                save_folder(&inner, &target, None, depth + 1)?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn save_file(mut file: File, to: &Path) -> io::Result<()> {
    let mut copy = File::create(to)?;
    io::copy(&mut file, &mut copy)?;
    copy.set_permissions(PermissionsExt::from_mode(public_mode(&file)?))
}

/// The mode that lets everyone read a copy of `file`, and execute it if `file` is executable.
fn public_mode(file: &File) -> io::Result<u32> {
    Ok(if file.metadata()?.permissions().mode() & 0o111 == 0 { 0o644 } else { 0o755 })
}

/// The components of a relative name. It is an error if they could leave the working folder.
fn components(name: &Path) -> io::Result<Vec<&OsStr>> {
    let inside = name.components().filter_map(|component| match component {
        Component::CurDir => None,
        Component::Normal(component) => Some(Ok(component)),
        _ => Some(Err(io::Error::other("the name leads out of the working folder"))),
    });
    inside.collect()
}
