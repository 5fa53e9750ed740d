//! Binaries of the judge that run on any Linux of recent years: how to tell one, and how to get one.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::elf::Elf;
use super::parts;
use crate::disk;
use crate::engine::{Cache, Key};
use crate::error::{At, Error, Result};
use crate::units::{MIB, show_size};

/// The processor of most laptops, and of GitHub's usual runners.
pub const USUAL_MACHINE: &str = "x86_64";
/// Each processor's number in ELF, its name in `uname`, and the path of its usual loader.
const MACHINES: [(usize, &str, &str); 2] = [
    (0x3E, USUAL_MACHINE, "/lib64/ld-linux-x86-64.so.2"),
    (0xB7, "aarch64", "/lib/ld-linux-aarch64.so.1"),
];
/// RHEL 8 and Debian 10 have glibc 2.28, and the release workflow builds for it.
const NEWEST_GLIBC: u32 = 28;
/// Every system with glibc has these.
const LIBRARIES: [&str; 7] =
    ["ld-linux", "libc.", "libdl.", "libgcc_s.", "libm.", "libpthread.", "librt."];
const MAX_BYTES: u64 = 256 * MIB;
/// Every judge has this text in it, by which one for another processor is known without a run.
static MARK: &str = concat!("<", env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), ">");

/// A judge of this version that needs nothing recent of the system.
pub struct Binary {
    pub machine: &'static str,
    pub content: Vec<u8>,
}

impl Binary {
    /// The binaries at `paths`. With `with_own`, one of them is for this machine, if it runs Linux.
    pub fn gather(paths: &[PathBuf], with_own: bool, on_building: &dyn Fn()) -> Result<Vec<Self>> {
        let mut all = Vec::<Self>::new();
        for path in paths {
            let binary = Self::read(path)?;
            if all.iter().any(|known| known.machine == binary.machine) {
                let what = format!("is a second binary for {}", binary.machine);
                return Err(Error::about(path, what).hint("give one for each processor"));
            }
            all.push(binary);
        }
        let can_have_own = OS == "linux" && MACHINES.iter().any(|(_, name, _)| *name == ARCH);
        if with_own && can_have_own && all.iter().all(|known| known.machine != ARCH) {
            all.push(Self::own(on_building)?);
        }
        if all.is_empty() {
            return Err(Error::new(format!("this judge is for {OS} on {ARCH}, and cannot go out"))
                .hint("export on Linux, or name a judge for Linux with --binary FILE; docs/install.md tells how to get one"));
        }
        Ok(all)
    }

    fn read(path: &Path) -> Result<Self> {
        let content = disk::read_prefix(path, MAX_BYTES + 1).at("read", path)?;
        let refuse = |what: String| {
            Error::about(path, what).hint(
                "give the file `judge` from a release or a wheel for Linux, unpacked; on Linux, \
                 --with-binary builds one",
            )
        };
        if content.len() as u64 > MAX_BYTES {
            return Err(refuse(format!("is larger than {}", show_size(MAX_BYTES))));
        }
        let machine = machine_of(&content).map_err(refuse)?;
        if memchr::memmem::find(&content, std::hint::black_box(MARK).as_bytes()).is_none() {
            return Err(refuse(format!("is not judge {}", env!("CARGO_PKG_VERSION"))));
        }
        Ok(Self { machine, content })
    }

    /// The running judge if that will do, and else a static build of its sources.
    fn own(on_building: &dyn Fn()) -> Result<Self> {
        if let Some(running) = std::env::current_exe().ok().and_then(|it| Self::read(&it).ok()) {
            return Ok(running);
        }
        let (cache, sources) = (Cache::open()?, parts::judge_sources()?);
        let key = Key::new("static judge").bytes(ARCH).bytes(sources).finish();
        let folder = cache.ensure_build(&key, |root| {
            on_building();
            build(sources, root)?;
            Self::read(&root.join("bin/judge")).map(drop)
        })?;
        Self::read(&folder.join("bin/judge"))
    }
}

/// The processor that `content` is for, or else why it would not run on every Linux with that one.
fn machine_of(content: &[u8]) -> Result<&'static str, String> {
    let foreign = || "is no whole program for Linux on x86-64 or 64-bit Arm".to_owned();
    let Elf { processor, loader, names } = Elf::parse(content).ok_or_else(foreign)?;
    let known = MACHINES.into_iter().find(|(number, ..)| *number == processor);
    let (_, machine, usual_loader) = known.ok_or_else(foreign)?;
    let Some(loader) = loader else { return Ok(machine) };
    let is_rare = |name: &&str| match name.strip_prefix("GLIBC_") {
        Some(version) => {
            let minor = version.split('.').nth(1).and_then(|it| it.parse::<u32>().ok());
            minor.is_none_or(|minor| minor > NEWEST_GLIBC)
        }
        None => name.contains(".so") && !LIBRARIES.iter().any(|it| name.starts_with(it)),
    };
    let rare_loader = Some(loader).filter(|it| *it != usual_loader);
    match rare_loader.or(names.split('\0').filter(is_rare).max()) {
        Some(need) => Err(format!("needs {need}, which not every student's Linux has")),
        None => Ok(machine),
    }
}

/// Installs a static judge as `bin/judge` in `root`. Cargo shows its progress on stderr.
fn build(sources: &[u8], root: &Path) -> Result<()> {
    let work = tempfile::tempdir().at("write in", &std::env::temp_dir())?;
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(sources));
    archive.unpack(work.path()).at("write in", work.path())?;
    let library = if cfg!(target_env = "musl") { "musl" } else { "gnu" };
    let status = Command::new("cargo")
        .args(["install", "--locked", "--no-track", "--path=judge"])
        // With a target named, the flag below spares macros, which cannot be static.
        .arg(format!("--target={ARCH}-unknown-linux-{library}"))
        .arg("--root")
        .arg(root)
        // These replace the user's own flags, which may ask for this machine's processor.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+crt-static")
        .env_remove("CFLAGS")
        .current_dir(work.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .status();
    let cause = match status {
        Ok(status) if status.success() => return Ok(()),
        Ok(_) => "cargo failed, as shown above".to_owned(),
        Err(error) => format!("cargo does not start: {error}"),
    };
    Err(Error::new("cannot build a judge that runs on any Linux").cause(cause).hint(
        "install Rust, a C compiler and the static C library (glibc-static on Fedora), or name a \
         judge from a release with --binary FILE",
    ))
}
