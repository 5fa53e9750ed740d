//! What a multi-pass checker leaves after one pass: the next input, and its notes to itself.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::engine::{Cache, lock};
use crate::error::{At, Error, Result};
use crate::model::CaseFile;
use crate::sandbox::{Content, Finished};

/// The folder in which a checker leaves its messages and its score.
pub const FEEDBACK: &str = "feedback/";
/// The file there by which it asks for another pass, and which is the input of that.
pub const NEXT_INPUT: &str = "nextpass.in";

/// One run of the program on a case, and the checker's ruling on it.
#[derive(Default)]
pub struct Pass {
    /// What the feedback folder holds at the start: each entry's name, and where a file is kept.
    given: Vec<(PathBuf, Option<PathBuf>)>,
    _kept_in: Option<TempDir>,
    /// A copy of that folder at the end, if the checker asked for another pass.
    left: Mutex<Option<TempDir>>,
}

impl Pass {
    /// What the checker finds again in its working folder.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, Content<'_>)> {
        self.given.iter().map(|(name, path)| {
            (name.clone(), path.as_deref().map_or(Content::Folder, Content::File))
        })
    }

    /// Keeps what the checker has left. A pass that is run again replaces its earlier copy.
    pub fn keep(&self, checker: &Finished<'_>, cache: &Cache) -> Result<()> {
        let copy = cache.scratch_folder()?;
        checker.save(Path::new(FEEDBACK), copy.path())?;
        *lock(&self.left) = Some(copy);
        Ok(())
    }

    /// The pass that the checker has asked for, and its input, which lasts as long as that.
    pub fn next(&self) -> Result<(Self, CaseFile)> {
        let lost = || Error::new(format!("the checker's {NEXT_INPUT} is lost"));
        let folder = lock(&self.left).take().ok_or_else(lost)?;
        let (input, mut given) = (folder.path().join(NEXT_INPUT), Vec::new());
        for entry in WalkDir::new(&folder).min_depth(1) {
            let entry = entry.map_err(std::io::Error::from).at("read", folder.path())?;
            let name = entry.path().strip_prefix(&folder).unwrap_or(entry.path());
            let file = entry.file_type().is_file().then(|| entry.path().to_owned());
            given.extend((entry.path() != input).then(|| (Path::new(FEEDBACK).join(name), file)));
        }
        let next = Self { given, _kept_in: Some(folder), left: Mutex::default() };
        Ok((next, CaseFile::OnDisk(input)))
    }
}
