//! The file system that a program sees at the `namespaces` level.
//!
//! The worker keeps the host's tree, and builds the program's below it:
//!
//! - `skeleton` holds mount points and links. It is mounted read-only as `root`.
//! - `scratch` is a tmpfs of bounded size, with the working folder, /tmp and /dev/shm.
//!
//! The system's trees are mounted once, and a job's are kept until a job asks for others.

use std::ffi::{CStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::{ffi::OsStringExt, fs::symlink};
use std::path::{Path, PathBuf};

use rustix::fs::CWD;
use rustix::mount::{
    MountFlags, MountPropagationFlags, OpenTreeFlags, UnmountFlags, mount, mount_bind_recursive,
    mount_change, mount_remount, open_tree, unmount,
};

use super::procfs;
use super::syscall_script::SyscallScript;
use super::visibility::{self, JobTrees};
use crate::sandbox::helper::workdir::{self, FolderStamp, MAX_ENTRIES};
use crate::sandbox::sys::{self, Context};
use crate::sandbox::system_paths::{self, DESCRIPTOR_LINKS, DEVICES};

/// Where the program finds its working folder: a name that no toolchain's path starts with.
pub const WORKDIR: &str = "/judge.run/work";

/// The writable folders besides the working one, by their names in `scratch`.
const TEMPORARY_MOUNTS: [(&str, &str); 2] = [("tmp", "/tmp"), ("shm", "/dev/shm")];
const NOSUID_NODEV: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

/// The scratch file system is this much larger than the limit, so that passing the limit shows.
const SPARE_BYTES: u64 = 64 << 10;
/// A larger limit is as good as none, and could overflow.
const MAX_CAPACITY: u64 = 1 << 50;

type Stamps = Vec<(PathBuf, Option<FolderStamp>)>;

pub struct RootFs {
    skeleton: PathBuf,
    root: PathBuf,
    scratch: PathBuf,
    secrets: Vec<PathBuf>,
    system: Layer,
    job: Layer,
    /// What `job` shows, and how the temporary folders looked before a program ran.
    shown: Option<(JobTrees, Stamps)>,
    /// The size of `scratch` in bytes.
    capacity: u64,
}

/// The mounts that are made together: those for the system, or those for one job.
#[derive(Default)]
struct Layer {
    /// Each mount's path as the program sees it, and whether it shows the host's files.
    mounts: Vec<(PathBuf, bool)>,
    /// The mount points and links that were made for the mounts, parents first.
    made: Vec<PathBuf>,
}

impl RootFs {
    /// Mounts the worker's own file systems, while it still creates files as their owner.
    pub fn new(secrets: Vec<PathBuf>) -> io::Result<Self> {
        mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
            .context("make mounts private")?;
        let flags = NOSUID_NODEV | MountFlags::NOEXEC;
        mount("proc", "/proc", "proc", flags, c"hidepid=2").context("mount /proc")?;
        // No job needs these folders. The worker's own files cover the first that exists.
        let bases = ["/sys", "/dev/pts", "/boot"].map(Path::new);
        let base = bases.into_iter().find(|base| base.is_dir()).unwrap_or(bases[0]);
        mount_tmpfs(base, c"mode=755")?;
        let [skeleton, root, scratch] = ["skeleton", "root", "scratch"].map(|name| base.join(name));
        [&skeleton, &root, &scratch].into_iter().try_for_each(fs::create_dir)?;
        mount_tmpfs(&scratch, &sys::c_string(format!("mode=755,nr_inodes={}", 2 * MAX_ENTRIES))?)?;
        bind_read_only(&skeleton, &root)?;
        let (system, job) = Default::default();
        Ok(Self { skeleton, root, scratch, secrets, system, job, shown: None, capacity: 0 })
    }

    /// Fills the root with all that every job sees.
    pub fn populate(&mut self) -> io::Result<()> {
        for (name, path) in TEMPORARY_MOUNTS.into_iter().chain([("work", WORKDIR)]) {
            fs::create_dir(self.scratch.join(name))?;
            fs::create_dir_all(below(&self.skeleton, path))?;
            bind(&self.scratch.join(name), &below(&self.root, path))?;
        }
        for (path, source) in DEVICES.into_iter().chain([("/proc", "/proc")]) {
            let source = Path::new(source);
            self.make_mount_point(Path::new(path), source.is_dir())?;
            bind_read_only(source, &below(&self.root, path))?;
        }
        for (path, target) in DESCRIPTOR_LINKS {
            symlink(target, below(&self.skeleton, path))?;
        }
        self.show(&system_paths::readable_trees(), &[])?;
        self.system = std::mem::take(&mut self.job);
        Ok(())
    }

    pub fn workdir(&self) -> PathBuf {
        self.scratch.join("work")
    }

    /// Makes the child enter this root. With no capability or outside descriptor, it cannot leave.
    pub fn enter(&self, script: &mut SyscallScript) -> io::Result<()> {
        let root = script.keep_path(&self.root)?;
        script.call("change the root folder", libc::SYS_chroot, &[root]);
        Ok(())
    }

    /// Sizes the writable folders to hold `bytes`, and resets them if the last run used them.
    pub fn set_disk_capacity(&mut self, bytes: u64) -> io::Result<()> {
        let untouched = |(path, stamp): &(PathBuf, _)| FolderStamp::of(path) == *stamp;
        if !self.shown.as_ref().is_none_or(|(_, stamps)| stamps.iter().all(untouched)) {
            self.reset_job_layer()?;
        }
        let capacity = bytes.min(MAX_CAPACITY) + SPARE_BYTES;
        if capacity != self.capacity {
            mount_remount(&self.scratch, NOSUID_NODEV, format!("size={capacity}"))
                .context("size the working folder")?;
            self.capacity = capacity;
        }
        Ok(())
    }

    /// The bytes in the writable folders, or `u64::MAX` if they have too many entries.
    pub fn disk_used(&self) -> Option<u64> {
        let disk = rustix::fs::statvfs(&self.scratch).ok()?;
        let bytes = (disk.f_blocks - disk.f_bfree) * disk.f_frsize;
        Some(if disk.f_files - disk.f_ffree > MAX_ENTRIES { u64::MAX } else { bytes })
    }

    pub fn expose(&mut self, trees: JobTrees) -> io::Result<()> {
        if self.shown.as_ref().is_some_and(|(shown, _)| *shown == trees) {
            return Ok(());
        }
        self.reset_job_layer()?;
        self.show(&Vec::from_iter(trees.paths()), &self.secrets.clone())?;
        // A tmpfs folder's size is its number of entries, so no change escapes the stamps.
        let made = self.job.made.iter().filter(|path| path.starts_with(&self.scratch)).cloned();
        let writable = TEMPORARY_MOUNTS.iter().map(|(name, _)| self.scratch.join(name)).chain(made);
        self.shown =
            Some((trees, writable.map(|path| (path.clone(), FolderStamp::of(&path))).collect()));
        Ok(())
    }

    /// Takes away the last job's trees, and all that it left in the temporary folders.
    fn reset_job_layer(&mut self) -> io::Result<()> {
        self.shown = None;
        let layer = std::mem::take(&mut self.job);
        let mounts = layer.mounts.iter().rev().map(|(path, _)| path);
        for path in mounts.filter(|path| self.path_in_scratch(path).is_none()) {
            unmount(below(&self.root, path), UnmountFlags::DETACH | UnmountFlags::NOFOLLOW)
                .context("unmount a tree")?;
        }
        // A program can move a mount point in these, so each goes as a whole.
        for (name, path) in TEMPORARY_MOUNTS {
            let (folder, mount_point) = (self.scratch.join(name), below(&self.root, path));
            if layer.mounts.iter().any(|(mount, _)| mount.starts_with(path)) {
                unmount(&mount_point, UnmountFlags::DETACH).context("unmount a tree")?;
                bind(&folder, &mount_point)?;
            }
            workdir::empty(&folder).context("empty a temporary folder")?;
        }
        for path in layer.made.iter().rev().filter(|path| path.starts_with(&self.skeleton)) {
            fs::remove_file(path).or_else(|_| fs::remove_dir(path))?;
        }
        Ok(())
    }

    /// Mounts `trees`, and covers the `secrets` that would then show. The longest path decides.
    fn show(&mut self, trees: &[impl AsRef<Path>], secrets: &[PathBuf]) -> io::Result<()> {
        let mut links = Vec::new();
        let real = trees.iter().filter_map(|tree| visibility::resolve(tree.as_ref(), &mut links));
        let mut planned: Vec<_> = real.map(|tree| (tree, true)).collect();
        for secret in secrets {
            if !planned.iter().chain(&self.system.mounts).any(|(path, _)| path == secret) {
                planned.push((secret.clone(), false));
            }
        }
        planned.sort();
        for (path, shown) in planned {
            if self.is_visible(&path) == shown || !path.exists() || is_supplied_by_sandbox(&path) {
                continue;
            }
            let placeholder = self.make_mount_point(&path, path.is_dir())?;
            let source = if shown { &path } else { &placeholder };
            bind_read_only(source, &below(&self.root, &path))?;
            self.job.mounts.push((path, shown));
        }
        for (path, target) in links {
            let link = self.backing_path(&path);
            if !self.is_visible(&path) && !link.is_symlink() && !is_supplied_by_sandbox(&path) {
                self.make_mount_point(path.parent().unwrap_or(&path), true)?;
                symlink(target, &link)?;
                self.job.made.push(link);
            }
        }
        Ok(())
    }

    fn is_visible(&self, path: &Path) -> bool {
        let mut mounts = self.system.mounts.iter().chain(&self.job.mounts);
        mounts.rfind(|(mount, _)| path.starts_with(mount)).is_some_and(|&(_, shown)| shown)
    }

    /// Makes an empty file or folder to stand at `path`, and returns where it really is.
    fn make_mount_point(&mut self, path: &Path, is_folder: bool) -> io::Result<PathBuf> {
        let backing_path = self.backing_path(path);
        let missing: Vec<_> = backing_path.ancestors().take_while(|path| !path.exists()).collect();
        for &path in missing.iter().rev() {
            let is_file = !is_folder && path == backing_path;
            if is_file { File::create(path).map(drop) } else { fs::create_dir(path) }?;
            self.job.made.push(path.into());
        }
        Ok(backing_path)
    }

    /// Where the worker must make a file for the program to find it at `path`.
    fn backing_path(&self, path: &Path) -> PathBuf {
        self.path_in_scratch(path).unwrap_or_else(|| below(&self.skeleton, path))
    }

    /// Where `path` really is, if it lies in a temporary folder.
    fn path_in_scratch(&self, path: &Path) -> Option<PathBuf> {
        TEMPORARY_MOUNTS.iter().find_map(|(name, top)| {
            Some(self.scratch.join(name).join(path.strip_prefix(top).ok()?))
        })
    }
}

/// Whether the sandbox supplies this path itself, so that the host's must not replace it.
fn is_supplied_by_sandbox(path: &Path) -> bool {
    let device = path.starts_with("/dev") && !path.starts_with("/dev/shm");
    let holds_temporary = TEMPORARY_MOUNTS.iter().any(|(_, top)| Path::new(top).starts_with(path));
    device || holds_temporary || path.starts_with("/proc") || path.starts_with("/sys")
}

/// Joins `path` to `top`, even if it is absolute.
fn below(top: &Path, path: impl AsRef<Path>) -> PathBuf {
    top.join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

fn mount_tmpfs(target: &Path, options: &CStr) -> io::Result<()> {
    mount("judge", target, "tmpfs", NOSUID_NODEV, options).context("mount a tmpfs")
}

fn bind(source: &Path, target: &Path) -> io::Result<()> {
    mount_bind_recursive(source, target).context(format_args!("mount {}", source.display()))
}

fn bind_read_only(source: &Path, target: &Path) -> io::Result<()> {
    bind(source, target)?;
    match set_read_only(CWD, &sys::c_string(target)?, libc::AT_RECURSIVE) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOSYS | libc::EPERM)) => {
            remount_each(target)
        }
        result => result,
    }
    .context(format_args!("make {} read-only", source.display()))
}

fn set_read_only(folder: BorrowedFd<'_>, path: &CStr, flags: i32) -> io::Result<()> {
    // This is a `struct mount_attr`: what to set, what to clear, the propagation, an id mapping.
    let change: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    let (folder, size) = (folder.as_raw_fd(), size_of_val(&change));
    // SAFETY: `path` is a C string, and `change` has the size given.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, folder, path.as_ptr(), flags, &change, size)
    };
    sys::check(result).map(drop)
}

/// Before Linux 5.12, each mount is changed by itself, and must keep the flags that it came with.
fn remount_each(top: &Path) -> io::Result<()> {
    const MOUNT_POINT_FIELD: usize = 4;
    let table = fs::read("/proc/self/mountinfo")?;
    let points = table
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(MOUNT_POINT_FIELD));
    for point in points.map(unescape).filter(|point| point.starts_with(top)) {
        // A mount that is covered or inaccessible is out of the program's reach too.
        let Ok(stats) = rustix::fs::statvfs(&point) else { continue };
        let kept = MountFlags::from_bits_truncate(stats.f_flag.bits() as u32)
            & (MountFlags::NODEV | MountFlags::NOEXEC);
        let added = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID;
        mount_remount(&point, kept | added, "")?;
    }
    Ok(())
}

/// Decodes a path of mountinfo, where a backslash and three octal digits stand for a byte.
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
pub fn reopen_without_path(file: &File) -> io::Result<OwnedFd> {
    // The descriptor belongs to the judge's mount namespace, so the file is found again by name.
    let path = fs::read_link(procfs::path_of(file))?;
    let tree =
        open_tree(CWD, &path, OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC)?;
    if sys::identity(&tree)? != sys::identity(file)? {
        return Err(io::ErrorKind::NotFound.into());
    }
    set_read_only(tree.as_fd(), c"", libc::AT_EMPTY_PATH)?;
    Ok(File::open(procfs::path_of(&tree))?.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn mount_points_are_unescaped() {
        let path = super::unescape(br"/my\040files/a\134b");
        assert_eq!(path, std::path::Path::new(r"/my files/a\b"));
    }
}
