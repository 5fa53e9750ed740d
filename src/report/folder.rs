//! The folder of results, in which files appear whole, and only our own are ever replaced.
//!
//! A manifest in the folder holds the digest of each file that we wrote. New files are all written
//! aside first, so that a full disk changes nothing, and then renamed into place.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use super::file::WRITE_BUFFER;
use super::overwrite::Inputs;
use crate::error::{At, Error, Result};
use crate::{disk, layout, text};

const MANIFEST: &str = ".judge-files";
const STAGING_FOLDER: &str = ".judge-stage";
/// Results that new ones do not supersede go to a folder in this one.
pub const EARLIER_FOLDER: &str = "earlier";

/// The digests that each of our files may have. There are two between the steps of a commit.
type Manifest = BTreeMap<String, BTreeSet<String>>;

/// The folder of results, locked against other judges. Nothing in it changes before a commit.
pub struct Folder {
    path: PathBuf,
    manifest: &'static str,
    /// The files that judge wrote earlier.
    owned: Manifest,
    /// The digest of each file that was added.
    added: Manifest,
    /// The added files whose content changed. Each lies in the staging folder under its index here.
    staged: Vec<String>,
    /// Where a commit moves all our earlier files, if they are to be kept.
    keep_in: Option<PathBuf>,
    _lock: File,
}

impl Folder {
    /// Creates the folder, and waits for any other judge that is writing there. Where the manifest
    /// was lost, as in a copy without hidden files, the files that `presumed_ours` names stand for it.
    pub fn open(path: &Path, presumed_ours: impl FnOnce() -> Vec<String>) -> Result<Self> {
        Self::open_with_manifest(path, MANIFEST, presumed_ours)
    }

    /// Does the same for a command that shares the folder, and so lists its files in another `manifest`.
    pub fn open_with_manifest(
        path: &Path,
        manifest: &'static str,
        presumed_ours: impl FnOnce() -> Vec<String>,
    ) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::about(path, "is a file").hint("give a folder to --out"));
        } else if layout::has_spec(path) {
            return Err(Error::about(path, "is a problem's folder")
                .hint("give the results a folder of their own with --out"));
        }
        let add_hint = |error: Error| error.hint("name a folder that you can write to with --out");
        let lock = fs::create_dir_all(path).and_then(|()| File::open(path));
        let lock = lock.at("create", path).map_err(add_hint)?;
        // Some network file systems have no locks; a lone judge needs none.
        _ = lock.lock();
        let stage = path.join(STAGING_FOLDER);
        _ = fs::remove_dir_all(&stage);
        fs::create_dir(&stage).at("write to", path).map_err(add_hint)?;
        let listed = fs::read(path.join(manifest))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let adopt = |name: &String| Some((name.clone(), [file_digest(&path.join(name))?].into()));
        let mut owned: Manifest =
            listed.unwrap_or_else(|| presumed_ours().iter().filter_map(adopt).collect());
        owned.retain(|name, _| stays_inside(name));
        let added = Manifest::new();
        Ok(Self {
            path: path.into(),
            manifest,
            owned,
            added,
            staged: Vec::new(),
            keep_in: None,
            _lock: lock,
        })
    }

    /// Fails if writing `names` would replace something that is not ours.
    pub fn check<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let is_foreign = |name: &&String| match fs::symlink_metadata(self.path.join(name)) {
            Ok(_) => !self.owned.contains_key(*name),
            Err(error) => error.kind() == io::ErrorKind::NotADirectory || !stays_inside(name),
        };
        let foreign: Vec<_> = names.into_iter().filter(is_foreign).collect();
        if foreign.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!("cannot write the results to {}", text::path(&self.path)))
            .cause(format!("they would replace what judge did not write: {}", text::list(foreign)))
            .hint("move that away, or choose another folder with --out"))
    }

    /// Fails if one of the files that a commit may replace, move or remove is an input.
    pub fn check_inputs(&self, inputs: &Inputs) -> Result<()> {
        self.owned.keys().try_for_each(|name| inputs.check(&self.path.join(name), |_| true))
    }

    /// Leaves a form that someone has filled in, or that is one of the `inputs`, to its user for good.
    pub fn give_up_if_used(&mut self, name: &str, inputs: &Inputs) {
        let path = self.path.join(name);
        if inputs.has(&path) || self.is_edited(name) {
            self.owned.remove(name);
        }
    }

    /// Has the commit move the earlier files to a new folder named after `name`, which it returns.
    /// It must be called before anything is added.
    pub fn keep_earlier(&mut self, name: &str) -> &Path {
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let names = [name.to_owned()].into_iter().chain(numbered);
        let mut folders = names.map(|name| self.path.join(EARLIER_FOLDER).join(name));
        self.keep_in.insert(folders.find(|it| it.symlink_metadata().is_err()).unwrap_or_default())
    }

    pub fn add(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let digest = short_hex(blake3::hash(content));
        // Most files of a regrade are as they were.
        if self.keep_in.is_none()
            && self.owned.contains_key(name)
            && file_digest(&self.path.join(name)).as_ref() == Some(&digest)
        {
            self.added.insert(name.into(), [digest].into());
            return Ok(());
        }
        self.add_with(name, |file| file.write_all(content))
    }

    /// Adds a file that is too large to hold in memory.
    pub fn add_with(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check([&name.to_owned()])?;
        let staged = self.staged_path(self.staged.len());
        let stage = || {
            let mut file = BufWriter::with_capacity(WRITE_BUFFER, File::create(&staged)?);
            write(&mut file)?;
            let file = file.into_inner()?;
            // The few files at the top are worth a wait for the disk; a thousand below are not.
            if !name.contains('/') {
                file.sync_all()?;
            }
            disk::digest(&staged).map(short_hex)
        };
        self.added.insert(name.into(), [stage().at("write", &self.path.join(name))?].into());
        self.staged.push(name.into());
        Ok(())
    }

    /// Puts the new files in place, in the order added, and removes ours that are now stale.
    /// Returns a sentence for each file that someone had edited, and that was therefore kept.
    pub fn commit(mut self) -> Result<Vec<String>> {
        if let Some(folder) = self.keep_in.take() {
            self.move_owned(&folder)?;
        }
        let mut old_and_new = self.owned.clone();
        for (name, digests) in &self.added {
            old_and_new.entry(name.clone()).or_default().extend(digests.clone());
        }
        self.write_manifest(&self.path, &old_and_new)?;
        let mut kept = Vec::new();
        for (index, name) in self.staged.iter().enumerate() {
            let path = self.path.join(name);
            kept.extend(self.keep_if_edited(name)?);
            fs::create_dir_all(path.parent().unwrap_or(&self.path))
                .and_then(|()| fs::rename(self.staged_path(index), &path))
                .at("write", &path)?;
        }
        for name in self.owned.keys().filter(|name| !self.added.contains_key(*name)) {
            let path = self.path.join(name);
            kept.extend(self.keep_if_edited(name)?);
            if path.is_file() {
                fs::remove_file(&path).at("remove", &path)?;
            }
        }
        self.write_manifest(&self.path, &self.added)?;
        Ok(kept)
    }

    /// Makes `folder` a results folder with all our files. The report goes last, so that if this
    /// run is killed, the next one still sees that the rest is to be kept.
    fn move_owned(&mut self, folder: &Path) -> Result<()> {
        let owned = std::mem::take(&mut self.owned);
        fs::create_dir_all(folder).at("create", folder)?;
        self.write_manifest(folder, &owned)?;
        let (report, rest): (Vec<_>, Vec<_>) = owned.keys().partition(|it| it.ends_with(".json"));
        for name in rest.into_iter().chain(report) {
            let (from, to) = (self.path.join(name), folder.join(name));
            if from.symlink_metadata().is_ok() {
                fs::create_dir_all(to.parent().unwrap_or(folder))
                    .and_then(|()| fs::rename(&from, &to))
                    .at("move", &from)?;
            }
        }
        Ok(())
    }

    fn is_edited(&self, name: &str) -> bool {
        let path = self.path.join(name);
        let is_ours = |digest| self.owned.get(name).is_some_and(|ours| ours.contains(&digest));
        // An empty file holds nobody's work: it is what a power cut leaves.
        let has_content = fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.len() > 0);
        has_content && !file_digest(&path).is_some_and(is_ours)
    }

    fn keep_if_edited(&self, name: &str) -> Result<Option<String>> {
        let path = self.path.join(name);
        if !self.is_edited(name) {
            return Ok(None);
        }
        let extension = path.extension().unwrap_or_default().display();
        let mut candidates =
            (1..).map(|number| path.with_extension(format!("edited-{number}.{extension}")));
        let backup = candidates.find(|it| it.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(&path, &backup).at("move", &path)?;
        Ok(Some(format!("{name} had been edited, and is kept as {}", text::path(&backup))))
    }

    fn write_manifest(&self, folder: &Path, owned: &Manifest) -> Result<()> {
        let staged = self.path.join(STAGING_FOLDER).join(self.manifest);
        let write = || {
            let mut file = File::create(&staged)?;
            file.write_all(&serde_json::to_vec(owned)?)?;
            file.sync_all()?;
            fs::rename(&staged, folder.join(self.manifest))
        };
        write().at("write to", folder)
    }

    fn staged_path(&self, index: usize) -> PathBuf {
        self.path.join(STAGING_FOLDER).join(index.to_string())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(self.path.join(STAGING_FOLDER));
    }
}

fn stays_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn file_digest(path: &Path) -> Option<String> {
    path.is_file().then(|| disk::digest(path).map(short_hex).ok())?
}

fn short_hex(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publish(path: &Path, files: &[(&str, &str)]) -> Result<Vec<String>> {
        let mut folder = Folder::open(path, Vec::new)?;
        files.iter().try_for_each(|(name, content)| folder.add(name, content.as_bytes()))?;
        folder.commit()
    }

    fn contents(path: &Path) -> Vec<String> {
        let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|it| it.file_type().is_file() && it.file_name() != MANIFEST);
        let show = |file: &Path| {
            let name = file.strip_prefix(path).unwrap().display();
            format!("{name}={}", fs::read_to_string(file).unwrap())
        };
        files.map(|entry| show(entry.path())).collect()
    }

    #[test]
    fn our_stale_files_go_and_everything_else_stays() {
        let out = tempfile::tempdir().unwrap();
        publish(out.path(), &[("a.csv", "1"), ("f/old.txt", "1"), ("f/same.txt", "1")]).unwrap();
        fs::write(out.path().join("f/mine.txt"), "mine").unwrap();
        fs::write(out.path().join("a.csv"), "edited").unwrap();
        assert!(publish(out.path(), &[("f/mine.txt", "2")]).is_err());
        assert_eq!(publish(out.path(), &[("a.csv", "2"), ("f/same.txt", "1")]).unwrap().len(), 1);
        let left = ["a.csv=2", "a.edited-1.csv=edited", "f/mine.txt=mine", "f/same.txt=1"];
        assert_eq!(contents(out.path()), left);
    }

    #[test]
    fn a_full_disk_is_named_and_changes_nothing() {
        let out = tempfile::tempdir().unwrap();
        publish(out.path(), &[("a", "1"), ("b", "1")]).unwrap();
        let mut folder = Folder::open(out.path(), Vec::new).unwrap();
        folder.add("a", b"2").unwrap();
        let full = folder.add_with("b", |file| {
            file.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into()))
        });
        assert!(full.unwrap_err().to_string().contains("the disk is full"));
        drop(folder);
        assert_eq!(contents(out.path()), ["a=1", "b=1"]);
    }
}
