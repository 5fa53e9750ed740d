//! Builds and results on disk, shared by every judge that the user runs.
//!
//! An entry appears by a rename and carries a checksum, so a reader sees a whole one or none.

mod key;
mod upkeep;

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

pub use key::Key;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempDir};

use crate::error::{At, Error, Result};
use crate::units::{GIB, parse_size};

const BUILDS: &str = "builds";
const RESULTS: &str = "results";
const SCRATCH: &str = "scratch";
const DEFAULT_LIMIT: u64 = 2 * GIB;

/// A use is noted in an entry's time stamp no more often than this.
const FRESH: Duration = Duration::from_secs(3600);

pub struct Cache {
    root: PathBuf,
    limit: u64,
    /// Held shared while this judge runs; entries are removed only by one that holds it alone.
    lock: File,
    written: AtomicU64,
    warning: OnceLock<String>,
    /// Stands in for a cache folder that cannot be used.
    stand_in: Option<TempDir>,
}

/// A build in the making. Unless it is stored, dropping it removes it.
pub struct Draft {
    /// The folder to fill.
    pub files: PathBuf,
    entry: PathBuf,
    scratch: TempDir,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let limit = match std::env::var("JUDGE_CACHE_LIMIT") {
            Ok(text) => parse_size(&text)
                .map_err(|remedy| Error::new("JUDGE_CACHE_LIMIT is not a size").hint(remedy))?,
            Err(_) => DEFAULT_LIMIT,
        };
        let unusable = match location().and_then(|root| Self::at(&root, limit)) {
            Ok(cache) => return Ok(cache),
            Err(error) => error.hint("set JUDGE_CACHE_DIR to a folder that you can write to"),
        };
        let Ok(folder) = tempfile::tempdir() else { return Err(unusable) };
        let mut cache = Self::at(folder.path(), limit)?;
        cache.warn(format!("nothing is cached: {unusable}"));
        cache.stand_in = Some(folder);
        Ok(cache)
    }

    fn at(folder: &Path, limit: u64) -> Result<Self> {
        // A folder of our own, so that clearing it is safe wherever JUDGE_CACHE_DIR points.
        let root = folder.join("judge-cache-1");
        fs::create_dir_all(&root).at("create the cache in", folder)?;
        let root = root.canonicalize().at("open", &root)?;
        let path = root.join("lock");
        let lock = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let lock = lock.at("write to the cache in", folder)?;
        // Some network file systems have no locks. Then nothing is ever removed, which is safe.
        let _ = lock.lock_shared();
        // A program under another uid must reach its own build, and results may quote hidden cases.
        for (name, mode) in [(BUILDS, 0o711), (RESULTS, 0o700), (SCRATCH, 0o700)] {
            let path = root.join(name);
            DirBuilder::new().recursive(true).mode(mode).create(&path).at("create", &path)?;
        }
        let (written, warning) = Default::default();
        Ok(Self { root, limit, lock, written, warning, stand_in: None })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A private place for temporary files. What a killed judge leaves there, the next removes.
    pub fn scratch(&self) -> PathBuf {
        self.root.join(SCRATCH)
    }

    pub fn scratch_folder(&self) -> Result<TempDir> {
        tempfile::tempdir_in(self.scratch()).at("write in", &self.scratch())
    }

    /// The first thing that went wrong with the cache. Judging goes on without it.
    pub fn warning(&self) -> Option<String> {
        self.warning.get().cloned()
    }

    fn warn(&self, warning: String) {
        let _ = self.warning.set(warning);
    }

    /// The value stored under `key`, unless it is absent or damaged.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        read_entry(&self.root.join(RESULTS).join(key))
    }

    pub fn put(&self, key: &str, value: &impl Serialize) {
        let path = self.root.join(RESULTS).join(key);
        let store = || -> io::Result<()> {
            let mut file = NamedTempFile::new_in(self.scratch())?;
            self.write_entry(&mut file, value)?;
            Ok(file.persist(&path).map(drop)?)
        };
        if let Err(error) = store() {
            self.warn(format!(
                "results were not cached: {}",
                Error::io("write to", &self.root, &error)
            ));
        }
    }

    /// Where the files of the build `key` are, once it is stored.
    pub fn build_folder(&self, key: &str) -> PathBuf {
        self.root.join(BUILDS).join(key).join("files")
    }

    /// Whether the files of the build `key` are there, as they were stored.
    pub fn has_build(&self, key: &str) -> bool {
        let files = self.build_folder(key);
        read_entry::<String>(&files.with_file_name("record"))
            .is_some_and(|stored| digest_of_tree(&files).is_ok_and(|(now, _)| now == stored))
    }

    /// Stores the files that `fill` puts in a folder, unless the build is there already.
    pub fn ensure_build(&self, key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        if self.has_build(key) {
            return Ok(());
        }
        let draft = self.draft()?;
        fill(&draft.files)?;
        self.put_build(key, draft)
    }

    pub fn draft(&self) -> Result<Draft> {
        let scratch = self.scratch_folder()?;
        let (entry, files) = (scratch.path().join("entry"), scratch.path().join("entry/files"));
        for folder in [&entry, &files] {
            fs::create_dir(folder).at("create", folder)?;
            fs::set_permissions(folder, Permissions::from_mode(0o755)).at("create", folder)?;
        }
        Ok(Draft { files, entry, scratch })
    }

    pub fn put_build(&self, key: &str, Draft { files, entry, scratch }: Draft) -> Result<()> {
        let (digest, bytes) = digest_of_tree(&files).at("read", &files)?;
        self.written.fetch_add(bytes, Ordering::Relaxed);
        File::create(entry.join("record"))
            .and_then(|mut file| self.write_entry(&mut file, &digest))
            .at("write in", &self.root)?;
        let place = self.root.join(BUILDS).join(key);
        let settle = || match fs::rename(&entry, &place) {
            // Another judge's build will do.
            Err(_) if self.has_build(key) => Ok(()),
            renamed => renamed.at("write", &place),
        };
        settle().or_else(|_| {
            let _ = fs::rename(&place, scratch.path().join("damaged"));
            settle()
        })
    }

    fn write_entry(&self, file: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(value)?;
        bytes.extend(blake3::hash(&bytes).as_bytes());
        self.written.fetch_add(upkeep::on_disk(bytes.len() as u64), Ordering::Relaxed);
        file.write_all(&bytes)
    }
}

fn location() -> Result<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let caches = variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
    let caches = caches.or_else(|| Some(std::env::home_dir()?.join(usual)));
    let folder = variable("JUDGE_CACHE_DIR").or_else(|| Some(caches?.join("judge")));
    folder.ok_or_else(|| Error::new("there is no home folder to keep a cache in"))
}

fn read_entry<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.read_to_end(&mut bytes).ok()?;
    let (json, checksum) = bytes.split_last_chunk()?;
    if blake3::hash(json).as_bytes() != checksum {
        return None;
    }
    if file.metadata().ok()?.modified().ok()?.elapsed().is_ok_and(|age| age > FRESH) {
        let _ = file.set_modified(SystemTime::now());
    }
    serde_json::from_slice(json).ok()
}

/// A digest of every name, run bit and byte below `folder`, and the room that they take.
fn digest_of_tree(folder: &Path) -> io::Result<(String, u64)> {
    let (mut key, mut bytes) = (Key::new("tree"), 0);
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let about = fs::symlink_metadata(entry.path())?;
        bytes += upkeep::on_disk(about.len());
        key =
            key.value((entry.path().strip_prefix(folder).ok(), about.permissions().mode() & 0o100));
        if about.is_file() {
            let mut hasher = blake3::Hasher::new();
            key = key.bytes(hasher.update_reader(File::open(entry.path())?)?.finalize().as_bytes());
        }
    }
    Ok((key.finish(), bytes))
}
