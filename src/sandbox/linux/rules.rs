//! The Landlock rules of a program at the `landlock` level.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
};

use super::procfs;
use super::script::Script;
use super::view::{self, Wanted};
use crate::sandbox::sys::{self, Step};

/// Facts about the machine that runtimes ask for.
const FACTS: [&str; 8] = [
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];

/// Each run adds a rule for its own /proc folder, so the set is rebuilt after this many.
const MOST_USES: u32 = 64;

/// The first ABIs that can restrict truncation, and signals.
pub const TRUNCATION: u32 = 3;
pub const SIGNALS: u32 = 6;

/// The version of Landlock that the kernel offers, if the level can be built on it.
pub fn abi() -> io::Result<u32> {
    const ASK_VERSION: usize = 1;
    // SAFETY: with this flag, the null pointer is not read.
    let abi = sys::check(unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION)
    });
    let abi = abi.map_err(|error| match error.raw_os_error() {
        Some(libc::ENOSYS) => io::Error::other("this kernel has no Landlock"),
        Some(libc::EOPNOTSUPP) => io::Error::other("Landlock is switched off in this kernel"),
        _ => io::Error::other(format!("cannot use Landlock: {error}")),
    })?;
    let yama = procfs::read("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    if yama.trim().parse().is_ok_and(|scope: u32| scope >= 2) {
        return Err(io::Error::other(
            "kernel.yama.ptrace_scope above 1 keeps it from checking a program's calls",
        ));
    }
    Ok(abi as u32)
}

pub struct Rules {
    abi: ABI,
    work: PathBuf,
    secrets: Vec<PathBuf>,
    system: Vec<PathBuf>,
    current: Option<(Wanted, OwnedFd)>,
    uses: u32,
}

impl Rules {
    pub fn new(abi: u32, work: &Path, secrets: Vec<PathBuf>) -> Self {
        let trees =
            view::system().into_iter().flat_map(|tree| view::without_secrets(&tree, &secrets));
        let system = trees.chain(FACTS.map(PathBuf::from)).collect();
        let abi = ABI::from(abi.min(SIGNALS) as i32);
        Self { abi, work: work.into(), secrets, system, current: None, uses: 0 }
    }

    pub fn expose(&mut self, wanted: Wanted) -> io::Result<()> {
        self.uses += 1;
        if self.uses > MOST_USES || self.current.as_ref().is_none_or(|(shown, _)| *shown != wanted)
        {
            let ruleset = self.build(&wanted).step("make the Landlock rules")?;
            self.current = Some((wanted, ruleset));
            self.uses = 0;
        }
        Ok(())
    }

    fn build(&self, wanted: &Wanted) -> io::Result<OwnedFd> {
        let all = AccessFs::from_all(self.abi);
        let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let mut ruleset = ruleset.handle_access(all).map_err(io::Error::other)?;
        if self.abi >= ABI::V6 {
            ruleset = ruleset.scope(Scope::from_all(self.abi)).map_err(io::Error::other)?;
        }
        let mut ruleset = ruleset.create().map_err(io::Error::other)?;
        let trees: Vec<_> =
            wanted.paths().flat_map(|tree| view::without_secrets(tree, &self.secrets)).collect();
        for tree in self.system.iter().chain(&trees) {
            self.allow(&mut ruleset, tree, AccessFs::from_read(self.abi))?;
        }
        self.allow(&mut ruleset, Path::new("/dev/null"), all)?;
        self.allow(&mut ruleset, &self.work, all & !(AccessFs::MakeChar | AccessFs::MakeBlock))?;
        Option::from(ruleset).ok_or(io::ErrorKind::Unsupported.into())
    }

    fn allow(
        &self,
        ruleset: &mut RulesetCreated,
        path: &Path,
        access: BitFlags<AccessFs>,
    ) -> io::Result<()> {
        let Ok(fd) = PathFd::new(path) else { return Ok(()) };
        let access = if path.is_dir() { access } else { access & AccessFs::from_file(self.abi) };
        ruleset.add_rule(PathBeneath::new(fd, access)).map(drop).map_err(io::Error::other)
    }

    /// Runtimes read their own /proc folder. The rest of /proc would show other runs.
    pub fn enter(&self, script: &mut Script) -> io::Result<()> {
        const PURPOSE: &str = "apply the Landlock rules";
        const PATH_BENEATH: usize = 1;
        let ruleset = self.current.as_ref().ok_or(io::ErrorKind::NotFound)?.1.as_raw_fd() as usize;
        // The folder opens as descriptor 0, which the rule names, and which stdin then replaces.
        let own = [libc::AT_FDCWD as usize, c"/proc/self".as_ptr() as usize, libc::O_PATH as usize];
        let rule = script.keep([(AccessFs::ReadFile | AccessFs::ReadDir).bits(), 0]);
        script.call(PURPOSE, libc::SYS_close, &[0]);
        script.call(PURPOSE, libc::SYS_openat, &own);
        script.call(PURPOSE, libc::SYS_landlock_add_rule, &[ruleset, PATH_BENEATH, rule]);
        script.call(PURPOSE, libc::SYS_landlock_restrict_self, &[ruleset]);
        Ok(())
    }
}
