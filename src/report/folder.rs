//! The folder of results, in which files appear whole, and only our own are ever replaced.
//!
//! A list in the folder holds the digest of each file that we wrote. New files are all written
//! aside first, so that a full disk changes nothing, and then renamed into place.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use crate::disk;
use crate::error::{At, Error, Result};
use crate::text;

const LIST: &str = ".judge-files";
const STAGE: &str = ".judge-stage";

/// The digests that each file may have: two, between the steps of a commit.
type Owned = BTreeMap<String, BTreeSet<String>>;

/// One judge at a time holds a folder. Dropped without a commit, it leaves all as it was.
pub struct Folder {
    path: PathBuf,
    owned: Owned,
    new: BTreeMap<String, String>,
    /// The names whose content differs; each lies in the stage under its index here.
    staged: Vec<String>,
    _lock: File,
}

impl Folder {
    /// Creates the folder, and waits for any other judge that is writing there. Where the list was
    /// lost, as in a copy without hidden files, the files that are `evidently_ours` stand for it.
    pub fn open(path: &Path, evidently_ours: &[String]) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::new(format!("{} is a file", text::path(path)))
                .hint("give a folder to --out"));
        }
        let elsewhere = |error: Error| error.hint("name a folder that you can write to with --out");
        let lock = fs::create_dir_all(path).and_then(|()| File::open(path));
        let lock = lock.at("create", path).map_err(elsewhere)?;
        // Some network file systems have no locks; a lone judge needs none.
        _ = lock.lock();
        let stage = path.join(STAGE);
        _ = fs::remove_dir_all(&stage);
        fs::create_dir(&stage).at("write to", path).map_err(elsewhere)?;
        let listed =
            fs::read(path.join(LIST)).ok().and_then(|list| serde_json::from_slice(&list).ok());
        let adopt = |name: &String| Some((name.clone(), [digest_of(&path.join(name))?].into()));
        let mut owned: Owned =
            listed.unwrap_or_else(|| evidently_ours.iter().filter_map(adopt).collect());
        owned.retain(|name, _| is_inside(name));
        Ok(Self { path: path.into(), owned, new: BTreeMap::new(), staged: Vec::new(), _lock: lock })
    }

    /// Fails if writing `names` would replace something that is not ours.
    pub fn check<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let is_foreign = |name: &&String| match fs::symlink_metadata(self.path.join(name)) {
            Ok(_) => !self.owned.contains_key(*name),
            Err(error) => error.kind() == io::ErrorKind::NotADirectory || !is_inside(name),
        };
        let foreign: Vec<_> = names.into_iter().filter(is_foreign).collect();
        if foreign.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!("cannot write the results to {}", text::path(&self.path)))
            .cause(format!("they would replace what judge did not write: {}", text::list(foreign)))
            .hint("move that away, or choose another folder with --out"))
    }

    pub fn add(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let digest = short(blake3::hash(content));
        // Most files of a regrade are as they were.
        if self.owned.contains_key(name)
            && digest_of(&self.path.join(name)).as_ref() == Some(&digest)
        {
            self.new.insert(name.into(), digest);
            return Ok(());
        }
        self.add_with(name, |file| file.write_all(content))
    }

    /// For a file too large to hold in memory.
    pub fn add_with(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check([&name.to_owned()])?;
        let staged = self.stage(self.staged.len());
        let stage = || {
            let mut file = BufWriter::with_capacity(1 << 16, File::create(&staged)?);
            write(&mut file)?;
            let file = file.into_inner()?;
            // The few files at the top are worth a wait for the disk; a thousand below are not.
            if !name.contains('/') {
                file.sync_all()?;
            }
            digest(&staged)
        };
        self.new.insert(name.into(), stage().at("write", &self.path.join(name))?);
        self.staged.push(name.into());
        Ok(())
    }

    /// Puts the new files in place, in the order added, and removes ours that are now stale.
    /// Returns a sentence for each file that someone had edited, and that was therefore kept.
    pub fn commit(self) -> Result<Vec<String>> {
        let mut both = self.owned.clone();
        for (name, digest) in &self.new {
            both.entry(name.clone()).or_default().insert(digest.clone());
        }
        self.write_list(&both)?;
        let mut kept = Vec::new();
        for (index, name) in self.staged.iter().enumerate() {
            let path = self.path.join(name);
            kept.extend(self.keep_if_edited(name)?);
            fs::create_dir_all(path.parent().unwrap_or(&self.path))
                .and_then(|()| fs::rename(self.stage(index), &path))
                .at("write", &path)?;
        }
        for name in self.owned.keys().filter(|name| !self.new.contains_key(*name)) {
            let path = self.path.join(name);
            kept.extend(self.keep_if_edited(name)?);
            if path.is_file() {
                fs::remove_file(&path).at("remove", &path)?;
            }
        }
        let new = self.new.iter().map(|(name, digest)| (name.clone(), [digest.clone()].into()));
        self.write_list(&new.collect())?;
        Ok(kept)
    }

    fn keep_if_edited(&self, name: &str) -> Result<Option<String>> {
        let path = self.path.join(name);
        let is_ours = |digest| self.owned.get(name).is_some_and(|ours| ours.contains(&digest));
        // An empty file holds nobody's work: it is what a power cut leaves.
        let has_content = fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.len() > 0);
        if !has_content || digest_of(&path).is_some_and(is_ours) {
            return Ok(None);
        }
        let ending = path.extension().unwrap_or_default().display();
        let mut free = (1..).map(|number| path.with_extension(format!("edited-{number}.{ending}")));
        let aside = free.find(|aside| fs::symlink_metadata(aside).is_err()).unwrap_or_default();
        fs::rename(&path, &aside).at("move", &path)?;
        Ok(Some(format!("{name} had been edited, and is kept as {}", text::path(&aside))))
    }

    fn write_list(&self, owned: &Owned) -> Result<()> {
        let (staged, list) = (self.path.join(STAGE).join(LIST), self.path.join(LIST));
        let write = || {
            let mut file = File::create(&staged)?;
            file.write_all(&serde_json::to_vec(owned)?)?;
            file.sync_all()?;
            fs::rename(&staged, &list)
        };
        write().at("write to", &self.path)
    }

    fn stage(&self, index: usize) -> PathBuf {
        self.path.join(STAGE).join(index.to_string())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(self.path.join(STAGE));
    }
}

fn is_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn digest(path: &Path) -> io::Result<String> {
    disk::digest(path).map(short)
}

fn digest_of(path: &Path) -> Option<String> {
    path.is_file().then(|| digest(path).ok())?
}

fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publish(path: &Path, files: &[(&str, &str)]) -> Result<Vec<String>> {
        let mut folder = Folder::open(path, &[])?;
        files.iter().try_for_each(|(name, content)| folder.add(name, content.as_bytes()))?;
        folder.commit()
    }

    fn contents(path: &Path) -> Vec<String> {
        let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten();
        let files =
            entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != LIST);
        let show = |file: &Path| {
            format!(
                "{}={}",
                file.strip_prefix(path).unwrap().display(),
                fs::read_to_string(file).unwrap()
            )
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
        assert_eq!(
            contents(out.path()),
            ["a.csv=2", "a.edited-1.csv=edited", "f/mine.txt=mine", "f/same.txt=1"]
        );
    }

    #[test]
    fn a_full_disk_is_named_and_changes_nothing() {
        let out = tempfile::tempdir().unwrap();
        publish(out.path(), &[("a", "1"), ("b", "1")]).unwrap();
        let mut folder = Folder::open(out.path(), &[]).unwrap();
        folder.add("a", b"2").unwrap();
        let full = folder.add_with("b", |file| {
            file.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into()))
        });
        assert!(full.unwrap_err().to_string().contains("the disk is full"));
        drop(folder);
        assert_eq!(contents(out.path()), ["a=1", "b=1"]);
    }
}
