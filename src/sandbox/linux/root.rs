//! The file system that a program sees at the `namespaces` level.
//!
//! The worker keeps the host's tree, and builds the program's below it:
//!
//! - `skeleton` holds mount points and links. It is mounted read-only as `root`.
//! - `scratch` is a tmpfs of bounded size, with the working folder, /tmp and /dev/shm.
//!
//! The system's trees are mounted once, and a job's are kept until a job wants others.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount_change, mount_remount, unmount,
};

use super::mount::{self, SAFE};
use super::script::Script;
use super::view::{self, Wanted};
use crate::sandbox::helper::work::{self, MOST_ENTRIES, Stamp};
use crate::sandbox::sys::{self, Step};

/// Where the program finds its working folder: a name that no toolchain's path starts with.
pub const WORK: &str = "/judge.run/work";

/// Folders of the host that no job needs. The worker's own files cover the first that exists.
const BASES: [&str; 3] = ["/sys", "/dev/pts", "/boot"];

/// The writable folders besides the working one, by their names in `scratch`.
const TEMPORARY: [(&str, &str); 2] = [("tmp", "/tmp"), ("shm", "/dev/shm")];

/// /dev/full reads as zeroes, and cannot be mapped as memory that nothing would count.
const DEVICES: [(&str, &str); 5] = [
    ("null", "null"),
    ("full", "zero"),
    ("full", "full"),
    ("urandom", "urandom"),
    ("urandom", "random"),
];

type Stamps = Vec<(PathBuf, Option<Stamp>)>;

pub struct Root {
    skeleton: PathBuf,
    root: PathBuf,
    scratch: PathBuf,
    secrets: Vec<PathBuf>,
    system: Layer,
    job: Layer,
    /// What `job` shows, and how the temporary folders looked before a program ran.
    shown: Option<(Wanted, Stamps)>,
    room: u64,
}

#[derive(Default)]
struct Layer {
    /// Each mount's path as the program sees it, and whether it shows the host's files.
    mounts: Vec<(PathBuf, bool)>,
    /// What was made for them, parents first.
    made: Vec<PathBuf>,
}

impl Root {
    /// Mounts the worker's own file systems, while it still creates files as their owner.
    pub fn new(secrets: Vec<PathBuf>) -> io::Result<Self> {
        mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
            .step("make mounts private")?;
        rustix::mount::mount("proc", "/proc", "proc", SAFE | MountFlags::NOEXEC, c"hidepid=2")
            .step("mount /proc")?;
        let base =
            BASES.iter().map(Path::new).find(|base| base.is_dir()).unwrap_or(Path::new(BASES[0]));
        mount::tmpfs(base, c"mode=755")?;
        let [skeleton, root, scratch] = ["skeleton", "root", "scratch"].map(|name| base.join(name));
        [&skeleton, &root, &scratch].into_iter().try_for_each(fs::create_dir)?;
        mount::tmpfs(
            &scratch,
            &sys::c_string(format!("mode=755,nr_inodes={}", 2 * MOST_ENTRIES))?,
        )?;
        mount::bind_read_only(&skeleton, &root)?;
        let (system, job) = Default::default();
        Ok(Self { skeleton, root, scratch, secrets, system, job, shown: None, room: 0 })
    }

    /// Fills the root with all that every job sees.
    pub fn furnish(&mut self) -> io::Result<()> {
        for (name, path) in TEMPORARY.into_iter().chain([("work", WORK)]) {
            fs::create_dir(self.scratch.join(name))?;
            fs::create_dir_all(below(&self.skeleton, path))?;
            mount::bind(&self.scratch.join(name), &below(&self.root, path))?;
        }
        let devices = DEVICES
            .map(|(device, name)| (Path::new("/dev").join(device), Path::new("/dev").join(name)));
        for (source, path) in devices.into_iter().chain([("/proc".into(), "/proc".into())]) {
            self.make(&path, source.is_dir())?;
            mount::bind_read_only(&source, &below(&self.root, &path))?;
        }
        for (name, fd) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
            symlink(format!("/proc/self/fd{fd}"), self.skeleton.join("dev").join(name))?;
        }
        self.show(view::system().iter().map(PathBuf::as_path), &[])?;
        self.system = std::mem::take(&mut self.job);
        Ok(())
    }

    pub fn work(&self) -> PathBuf {
        self.scratch.join("work")
    }

    /// Without capabilities or a descriptor from outside, there is no way back out.
    pub fn enter(&self, script: &mut Script) -> io::Result<()> {
        let root = script.keep_path(&self.root)?;
        script.call("change the root folder", libc::SYS_chroot, &[root]);
        Ok(())
    }

    /// The folder is a little larger than `bytes`, so that passing the limit shows.
    pub fn make_room(&mut self, bytes: u64) -> io::Result<()> {
        let untouched = |(path, stamp): &(PathBuf, _)| Stamp::of(path) == *stamp;
        if !self.shown.as_ref().is_none_or(|(_, stamps)| stamps.iter().all(untouched)) {
            self.withdraw()?;
        }
        let room = bytes.min(1 << 50) + (64 << 10);
        if room != self.room {
            mount_remount(&self.scratch, SAFE, format!("size={room}"))
                .step("size the working folder")?;
            self.room = room;
        }
        Ok(())
    }

    pub fn space_used(&self) -> Option<u64> {
        let disk = rustix::fs::statvfs(&self.scratch).ok()?;
        let crowded = disk.f_files - disk.f_ffree > MOST_ENTRIES;
        Some(if crowded { u64::MAX } else { (disk.f_blocks - disk.f_bfree) * disk.f_frsize })
    }

    pub fn expose(&mut self, wanted: Wanted) -> io::Result<()> {
        if self.shown.as_ref().is_some_and(|(shown, _)| *shown == wanted) {
            return Ok(());
        }
        self.withdraw()?;
        self.show(wanted.paths(), &self.secrets.clone())?;
        // A tmpfs folder's size is its number of entries, so no change escapes the stamps.
        let made = self.job.made.iter().filter(|path| path.starts_with(&self.scratch)).cloned();
        let writable = TEMPORARY.iter().map(|(name, _)| self.scratch.join(name)).chain(made);
        self.shown =
            Some((wanted, writable.map(|path| (path.clone(), Stamp::of(&path))).collect()));
        Ok(())
    }

    /// Takes away the last job's trees, and all that it left in the temporary folders.
    fn withdraw(&mut self) -> io::Result<()> {
        self.shown = None;
        let layer = std::mem::take(&mut self.job);
        for (path, _) in
            layer.mounts.iter().rev().filter(|(path, _)| self.temporary(path).is_none())
        {
            unmount(below(&self.root, path), UnmountFlags::DETACH | UnmountFlags::NOFOLLOW)
                .step("unmount a tree")?;
        }
        // A program can move a mount point in these, so each goes as a whole.
        for (name, path) in TEMPORARY {
            let (folder, at) = (self.scratch.join(name), below(&self.root, path));
            if layer.mounts.iter().any(|(mount, _)| mount.starts_with(path)) {
                unmount(&at, UnmountFlags::DETACH).step("unmount a tree")?;
                mount::bind(&folder, &at)?;
            }
            work::empty(&folder).step("empty a temporary folder")?;
        }
        for path in layer.made.iter().rev().filter(|path| path.starts_with(&self.skeleton)) {
            fs::remove_file(path).or_else(|_| fs::remove_dir(path))?;
        }
        Ok(())
    }

    /// Mounts `trees`, and covers the `secrets` that would then show. The longest path decides.
    fn show<'a>(
        &mut self,
        trees: impl Iterator<Item = &'a Path>,
        secrets: &[PathBuf],
    ) -> io::Result<()> {
        let mut links = Vec::new();
        let mut plan: Vec<_> = trees
            .filter_map(|tree| view::resolve(tree, &mut links))
            .map(|tree| (tree, true))
            .collect();
        let is_tree =
            |path: &PathBuf| plan.iter().chain(&self.system.mounts).any(|(tree, _)| tree == path);
        let hidden: Vec<_> = secrets
            .iter()
            .filter(|path| !is_tree(path))
            .map(|path| (path.clone(), false))
            .collect();
        plan.extend(hidden);
        plan.sort();
        for (path, shown) in plan {
            if self.is_visible(&path) == shown || !path.exists() || is_own(&path) {
                continue;
            }
            let stand_in = self.make(&path, path.is_dir())?;
            mount::bind_read_only(
                if shown { &path } else { &stand_in },
                &below(&self.root, &path),
            )?;
            self.job.mounts.push((path, shown));
        }
        for (path, text) in links {
            let link = self.backing(&path);
            if !self.is_visible(&path) && !link.is_symlink() && !is_own(&path) {
                self.make(path.parent().unwrap_or(&path), true)?;
                symlink(text, &link)?;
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
    fn make(&mut self, path: &Path, is_folder: bool) -> io::Result<PathBuf> {
        let backing = self.backing(path);
        let missing: Vec<_> = backing.ancestors().take_while(|path| !path.exists()).collect();
        for &path in missing.iter().rev() {
            if is_folder || path != backing {
                fs::create_dir(path)
            } else {
                File::create(path).map(drop)
            }?;
            self.job.made.push(path.into());
        }
        Ok(backing)
    }

    fn backing(&self, path: &Path) -> PathBuf {
        self.temporary(path).unwrap_or_else(|| below(&self.skeleton, path))
    }

    fn temporary(&self, path: &Path) -> Option<PathBuf> {
        TEMPORARY.iter().find_map(|(name, top)| {
            Some(self.scratch.join(name).join(path.strip_prefix(top).ok()?))
        })
    }
}

/// Whether the sandbox supplies this path itself, so that the host's must not replace it.
fn is_own(path: &Path) -> bool {
    let device = path.starts_with("/dev") && !path.starts_with("/dev/shm");
    let holds_own = TEMPORARY.iter().any(|(_, top)| Path::new(top).starts_with(path));
    device || holds_own || path.starts_with("/proc") || path.starts_with("/sys")
}

fn below(top: &Path, path: impl AsRef<Path>) -> PathBuf {
    top.join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}
