//! The files of an export, and how they reach the disk: all of them, or none.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;
use zip::CompressionMethod::{Deflated, Stored};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::disk;
use crate::error::{At, Error, Result};
use crate::load::Course;
use crate::report::overwrite::Inputs;
use crate::submission::SourceFile;
use crate::units::GIB;

/// The files of an export by their names, before any is written.
#[derive(Default)]
pub struct Bundle(BTreeMap<PathBuf, Entry>);

#[derive(PartialEq)]
enum Entry {
    /// A copy holds the content of a file, never the link that leads to it.
    Copy(PathBuf),
    Bytes(Vec<u8>),
    Script(String),
}

impl Bundle {
    pub fn copy(&mut self, name: impl AsRef<Path>, from: &Path) -> Result<()> {
        self.add(name.as_ref(), Entry::Copy(from.canonicalize().at("read", from)?))
    }

    pub fn copy_all(&mut self, files: &[SourceFile]) -> Result<()> {
        files.iter().try_for_each(|file| self.copy(&file.name, &file.path))
    }

    pub fn write(&mut self, name: impl AsRef<Path>, content: impl Into<Vec<u8>>) -> Result<()> {
        self.add(name.as_ref(), Entry::Bytes(content.into()))
    }

    pub fn script(&mut self, name: &str, script: String) -> Result<()> {
        self.add(name.as_ref(), Entry::Script(script))
    }

    pub fn names(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn has(&self, name: &Path) -> bool {
        without_dots(name).is_some_and(|name| self.0.contains_key(&name))
    }

    fn add(&mut self, name: &Path, entry: Entry) -> Result<()> {
        let refuse = |cause| {
            Error::new(format!("cannot export {}", name.display()))
                .cause(cause)
                .hint("move the file into its problem's folder, under a name of its own")
        };
        let plain = without_dots(name).ok_or_else(|| refuse("it lies outside the course"))?;
        if self.0.get(&plain).is_some_and(|known| *known != entry) {
            return Err(refuse("another file of the export has that name"));
        }
        self.0.insert(plain, entry);
        Ok(())
    }

    pub fn larger_than(&self, bytes: u64) -> impl Iterator<Item = &Path> {
        let is_larger = move |entry: &Entry| entry.open().is_ok_and(|(_, size, _)| size > bytes);
        self.0.iter().filter(move |(_, entry)| is_larger(entry)).map(|(name, _)| name.as_path())
    }

    /// Fails if the export may not be saved as `out`, by which a user learns so before a long wait.
    pub fn check_place(&self, out: &Path) -> Result<()> {
        if is_zip(out) {
            return Inputs::default().check(out, |out| self.was_saved_as(out));
        }
        if out.exists() && fs::read_dir(out).at("write to", out)?.next().is_some() {
            return Err(Error::about(out, "is not empty")
                .cause("what it holds would be handed out too, or be overwritten")
                .hint("give --out a new folder; to update a repository, copy from there"));
        }
        Ok(())
    }

    /// Writes a folder, which must be new or empty.
    pub fn save_folder(&self, out: &Path) -> Result<()> {
        self.check_place(out)?;
        fs::create_dir_all(out).at("create", out)?;
        let staged = self.stage(out)?;
        // The folder itself is not replaced, since a shell may be standing in it.
        for entry in fs::read_dir(staged.path()).at("list", out)? {
            let entry = entry.at("list", out)?;
            fs::rename(entry.path(), out.join(entry.file_name())).at("write to", out)?;
        }
        Ok(())
    }

    /// Writes a zip file with this mode, in place of an earlier one.
    pub fn save_zip(&self, out: &Path, mode: u32) -> Result<()> {
        if !is_zip(out) || out.is_dir() {
            return Err(Error::about(out, "is not the name of a zip file")
                .hint("give one, such as --out autograder.zip"));
        }
        self.check_place(out)?;
        let file = disk::temp_file_for(out, mode).at("write", out)?;
        self.stage(file.path().parent().unwrap_or(out))?;
        self.zip(file.as_file()).at("write", out)?;
        file.persist(out).map(drop).map_err(|failure| failure.error).at("write", out)
    }

    /// Whether the zip file at `path` is an earlier export of this kind. Only those have the course's
    /// settings at their top, beside a handout's workflow or Gradescope's script.
    fn was_saved_as(&self, path: &Path) -> bool {
        let zip = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
        let marks = ["judge.toml", ".github/workflows/judge.yml", "run_autograder"];
        let agrees = |zip: &ZipArchive<File>, name: &str| {
            zip.index_for_name(name).is_some() == self.has(name.as_ref())
        };
        zip.is_some_and(|zip| marks.iter().all(|name| agrees(&zip, name)))
    }

    /// The export in a private folder inside `parent`, once it has been seen to load as a course.
    pub fn stage(&self, parent: &Path) -> Result<TempDir> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".judge-").permissions(Permissions::from_mode(0o700));
        let staged = builder.tempdir_in(parent).at("write to", parent)?;
        for (name, entry) in &self.0 {
            let path = staged.path().join(name);
            let write = || {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                let (mut content, _, executable) = entry.open()?;
                let mut file = File::create(&path)?;
                io::copy(&mut content, &mut file)?;
                if executable {
                    file.set_permissions(Permissions::from_mode(0o755))?;
                }
                io::Result::Ok(())
            };
            write().at("export", name)?;
        }
        Course::at(staged.path()).and_then(|course| course.load(&[])).map_err(|error| {
            Error::new("the export would not work, so it is not written")
                .cause(error)
                .hint("mend that problem, or name the others with --problem")
        })?;
        Ok(staged)
    }

    fn zip(&self, file: &File) -> io::Result<()> {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        for (name, entry) in &self.0 {
            let (mut content, size, executable) = entry.open()?;
            let is_stored = executable || name.extension().is_some_and(|it| it == "gz");
            let options = SimpleFileOptions::default()
                .unix_permissions(if executable { 0o755 } else { 0o644 })
                // The judge itself would take longer to pack than all the rest.
                .compression_method(if is_stored { Stored } else { Deflated })
                .large_file(size >= 2 * GIB);
            zip.start_file(name.to_string_lossy(), options)?;
            io::copy(&mut content, &mut zip)?;
        }
        zip.finish()?.flush()
    }
}

impl Entry {
    /// The content, its size, and whether it can be run.
    fn open(&self) -> io::Result<(Box<dyn Read + '_>, u64, bool)> {
        Ok(match self {
            Self::Bytes(bytes) => (Box::new(&bytes[..]), bytes.len() as u64, false),
            Self::Script(script) => (Box::new(script.as_bytes()), script.len() as u64, true),
            Self::Copy(path) => {
                let file = File::open(path)?;
                let metadata = file.metadata()?;
                (Box::new(file), metadata.len(), metadata.permissions().mode() & 0o100 != 0)
            }
        })
    }
}

pub fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"))
}

/// `name` without `.` and `..`, unless it leaves the export.
fn without_dots(name: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in name.components() {
        match part {
            Component::Normal(part) => plain.push(part),
            Component::ParentDir if plain.pop() => {}
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_the_export_or_replaces_another_file() {
        let mut bundle = Bundle::default();
        assert!(bundle.write("problems/p/../../../x", "").is_err());
        assert!(bundle.write("/x", "").is_err());
        bundle.write("problems/p/../../common/x", "1").unwrap();
        bundle.write("common/x", "1").unwrap();
        assert!(bundle.write("common/./x", "2").is_err());
    }
}
