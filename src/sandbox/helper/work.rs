//! The working folder, from the helper's side: kept while untouched, measured, emptied.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, chown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, renameat, statat};

use crate::sandbox::SCRATCH;
use crate::sandbox::sys::{self, Step};

/// With more entries than this, or deeper folders, the working folder counts as full.
pub const MOST_ENTRIES: u64 = 20_000;
const DEEPEST: usize = 64;

pub struct Work {
    path: PathBuf,
    fd: OwnedFd,
    owner: Option<u32>,
    /// How the folder and its `TMPDIR` looked when new, while they may still be so.
    new: Option<[Stamp; 2]>,
}

impl Work {
    pub fn new(path: &Path, owner: Option<u32>) -> io::Result<Self> {
        fs::create_dir_all(path).step("make the working folder")?;
        let mut work =
            Self { path: path.into(), fd: sys::open_folder(CWD, path)?, owner, new: None };
        work.renew().step("make the working folder")?;
        Ok(work)
    }

    pub fn fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }

    pub fn renew(&mut self) -> io::Result<()> {
        if self.new.is_some() {
            return Ok(());
        }
        empty(&self.path)?;
        let scratch = self.path.join(SCRATCH);
        fs::create_dir(&scratch)?;
        for folder in [&self.path, &scratch] {
            if self.owner.is_some() && Some(fs::metadata(folder)?.uid()) != self.owner {
                chown(folder, self.owner, self.owner)?;
            }
        }
        self.new = Stamp::of(&self.path).zip(Stamp::of(&scratch)).map(Into::into);
        Ok(())
    }

    /// The space that a finished run has left in use.
    pub fn inspect(&mut self) -> u64 {
        let scratch = self.path.join(SCRATCH);
        let holds = |folder, count| fs::read_dir(folder).is_ok_and(|list| list.count() == count);
        // Times are too coarse to trust alone.
        self.new = self.new.filter(|&[work, temp]| {
            Stamp::of(&self.path) == Some(work)
                && Stamp::of(&scratch) == Some(temp)
                && holds(&self.path, 1)
                && holds(&scratch, 0)
        });
        if self.new.is_some() { 0 } else { self.space() }
    }

    /// The space in use, counting holes and every hard link, since a copy would fill them in.
    pub fn space(&self) -> u64 {
        let mut entries = 0;
        let measure = |entries: &mut u64| space_below(&self.fd, DEEPEST, entries);
        let unlocked =
            |entries: &mut u64| sys::set_mode(&self.path, 0o700).and_then(|()| measure(entries));
        match measure(&mut entries).or_else(|_| unlocked(&mut 0)) {
            Ok(space) => space.saturating_sub(sys::space(0)),
            Err(error) if error.kind() == ErrorKind::NotFound => 0,
            Err(_) => u64::MAX,
        }
    }

    /// Only an unconfined program can move or remove the folder itself.
    pub fn is_in_place(&self) -> bool {
        let identity = |stat: rustix::fs::Stat| (stat.st_dev, stat.st_ino);
        self.new.is_some()
            || rustix::fs::lstat(&self.path).map(identity)
                == rustix::fs::fstat(&self.fd).map(identity)
    }
}

/// What changes when a folder or its list of entries does.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp([i64; 8]);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let is = fs::symlink_metadata(path).ok()?;
        let [inode, mode, size, links] =
            [is.ino(), is.mode().into(), is.size(), is.nlink()].map(|n| n as i64);
        Some(Self([
            inode,
            mode,
            size,
            links,
            is.mtime(),
            is.mtime_nsec(),
            is.ctime(),
            is.ctime_nsec(),
        ]))
    }
}

/// The program may be running, so any entry may vanish or change its kind on the way.
fn space_below(folder: &OwnedFd, depth: usize, entries: &mut u64) -> io::Result<u64> {
    let mut space = 0_u64;
    for name in sys::names(folder)? {
        *entries += 1;
        if *entries > MOST_ENTRIES || depth == 0 {
            return Err(ErrorKind::StorageFull.into());
        }
        match space_of(folder, &name, depth, entries) {
            Ok(more) => space = space.saturating_add(more),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(space)
}

fn space_of(folder: &OwnedFd, name: &OsStr, depth: usize, entries: &mut u64) -> io::Result<u64> {
    let stat = statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?;
    if FileType::from_raw_mode(stat.st_mode) != FileType::Directory {
        return Ok(sys::space(stat.st_size as u64));
    }
    // A folder that cannot be read counts as full. Unlocking it by name could be led astray.
    let below = space_below(&sys::open_folder(folder, name)?, depth - 1, entries)?;
    Ok(below.saturating_add(sys::space(0)))
}

/// Removes all that is in a folder, whatever its depth and modes. No program may be running.
pub fn empty(path: &Path) -> io::Result<()> {
    sys::set_mode(path, 0o700)?;
    let top = sys::open_folder(CWD, path)?;
    let mut lifted = 0;
    loop {
        let before = lifted;
        empty_below(&top, &top, DEEPEST, &mut lifted)?;
        if lifted == before {
            return sys::set_times(path, None);
        }
    }
}

fn empty_below(top: &OwnedFd, folder: &OwnedFd, depth: usize, lifted: &mut u64) -> io::Result<()> {
    for name in sys::names(folder)? {
        let stat = statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW)?;
        let is_folder = FileType::from_raw_mode(stat.st_mode) == FileType::Directory;
        if is_folder && stat.st_mode & 0o700 != 0o700 {
            sys::set_mode_at(folder, &name, 0o700)?;
        }
        if is_folder && depth == 0 {
            // Lifted to the top for the next pass, which bounds the descriptors and the stack.
            *lifted += 1;
            while statat(top, lifted.to_string(), AtFlags::SYMLINK_NOFOLLOW).is_ok() {
                *lifted += 1;
            }
            renameat(folder, &name, top, lifted.to_string())?;
            continue;
        }
        if is_folder {
            empty_below(top, &sys::open_folder(folder, &name)?, depth - 1, lifted)?;
        }
        sys::remove_at(folder, &name, is_folder)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_deeper_than_any_path_counts_as_full_and_is_emptied() {
        let place = tempfile::tempdir().unwrap();
        let mut work = Work::new(&place.path().join("work"), None).unwrap();
        assert_eq!(work.inspect(), 0);
        let mut folder = work.fd.try_clone().unwrap();
        for _ in 0..300 {
            rustix::fs::mkdirat(&folder, "a-rather-long-name", rustix::fs::Mode::RWXU).unwrap();
            folder = sys::open_folder(&folder, "a-rather-long-name").unwrap();
        }
        assert_eq!(work.inspect(), u64::MAX);
        work.renew().unwrap();
        assert_eq!(sys::names(work.fd()).unwrap(), [SCRATCH]);
    }

    #[test]
    fn emptying_follows_no_link() {
        let place = tempfile::tempdir().unwrap();
        fs::create_dir_all(place.path().join("work/locked/inner")).unwrap();
        fs::write(place.path().join("decoy"), "kept").unwrap();
        std::os::unix::fs::symlink(place.path(), place.path().join("work/link")).unwrap();
        sys::set_mode(&place.path().join("work/locked"), 0).unwrap();
        empty(&place.path().join("work")).unwrap();
        assert_eq!(fs::read_dir(place.path().join("work")).unwrap().count(), 0);
        assert!(place.path().join("decoy").exists());
    }
}
