//! The few kinds of mount that the `namespaces` level makes.

use std::ffi::{CStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use rustix::fs::CWD;
use rustix::mount::{
    MountFlags, OpenTreeFlags, mount, mount_bind_recursive, mount_remount, open_tree,
};

use crate::sandbox::sys::{self, Step};

pub const SAFE: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

pub fn tmpfs(at: &Path, options: &CStr) -> io::Result<()> {
    mount("judge", at, "tmpfs", SAFE, options).step("mount a tmpfs")
}

pub fn bind(source: &Path, at: &Path) -> io::Result<()> {
    mount_bind_recursive(source, at).step(format_args!("mount {}", source.display()))
}

pub fn bind_read_only(source: &Path, at: &Path) -> io::Result<()> {
    bind(source, at)?;
    match set_read_only(CWD, &sys::c_string(at)?, libc::AT_RECURSIVE) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOSYS | libc::EPERM)) => {
            remount_each(at)
        }
        result => result,
    }
    .step(format_args!("make {} read-only", source.display()))
}

fn set_read_only(folder: BorrowedFd<'_>, path: &CStr, flags: i32) -> io::Result<()> {
    const READ_ONLY_AND_NO_SETUID: u64 = 1 | 2;
    // `struct mount_attr`: what to set, what to clear, the propagation, an id mapping.
    let change = [READ_ONLY_AND_NO_SETUID, 0, 0, 0];
    // SAFETY: `path` is a C string, and `change` has the size given.
    sys::check(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            folder.as_raw_fd(),
            path.as_ptr(),
            flags,
            change.as_ptr(),
            size_of_val(&change),
        )
    })
    .map(drop)
}

/// Before Linux 5.12, each mount is changed by itself, and must keep the flags that it came with.
fn remount_each(top: &Path) -> io::Result<()> {
    let table = fs::read("/proc/self/mountinfo")?;
    let points = table
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(4));
    for point in points.map(unescape).filter(|point| point.starts_with(top)) {
        // One that is covered or shut away is out of the program's reach too.
        let Ok(now) = rustix::fs::statvfs(&point) else { continue };
        let kept = MountFlags::from_bits_truncate(now.f_flag.bits() as u32)
            & (MountFlags::NODEV | MountFlags::NOEXEC);
        mount_remount(
            &point,
            kept | MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID,
            "",
        )?;
    }
    Ok(())
}

fn unescape(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|&byte| byte == b'\\');
    let mut path = parts.next().unwrap_or_default().to_vec();
    for (octal, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        path.push(octal.iter().fold(0_u8, |byte, digit| byte << 3 | digit & 7));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}

/// Opens `file` again through a read-only mount of its own, in which its path is `/`.
pub fn nameless_view(file: &File) -> io::Result<OwnedFd> {
    // The descriptor belongs to the judge's mount namespace, so the file is found again by name.
    let path = fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    let tree =
        open_tree(CWD, &path, OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC)?;
    let identity = |fd| rustix::fs::fstat(fd).map(|stat| (stat.st_dev, stat.st_ino));
    if identity(tree.as_fd())? != identity(file.as_fd())? {
        return Err(io::ErrorKind::NotFound.into());
    }
    set_read_only(tree.as_fd(), c"", libc::AT_EMPTY_PATH)?;
    Ok(File::open(format!("/proc/self/fd/{}", tree.as_raw_fd()))?.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn mount_points_are_unescaped() {
        assert_eq!(
            super::unescape(br"/my\040files/a\134b"),
            std::path::Path::new(r"/my files/a\b")
        );
    }
}
