//! The one rule on what a command may replace: never a file that it was told to read, and where the
//! course or a student keeps files, only its own earlier output.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::language::Languages;
use crate::submission::may_be_program;
use crate::{layout, text};

/// The files and folders that a command was told to read.
#[derive(Default)]
pub struct Inputs(Vec<PathBuf>);

/// The device and the inode, which are the same through every link and spelling of a path.
type FileId = (u64, u64);

fn file_id(path: &Path) -> Option<FileId> {
    fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
}

impl Inputs {
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self(paths.into_iter().map(Into::into).collect())
    }

    pub fn has(&self, path: &Path) -> bool {
        file_id(path).is_some_and(|id| self.0.iter().any(|input| file_id(input) == Some(id)))
    }

    /// Fails unless `path` may be replaced or removed. `is_earlier_output` is asked about a file
    /// that is there, and says whether this kind of output made it.
    pub fn check(&self, path: &Path, is_earlier_output: impl FnOnce(&Path) -> bool) -> Result<()> {
        let Some(id) = file_id(path) else { return Ok(()) };
        let refusal = || Error::new(format!("will not replace {}", text::path(path)));
        if let Some(input) = self.0.iter().find(|input| file_id(input) == Some(id)) {
            let alias = (input != path).then(|| format!(", as {}", text::path(input)));
            return Err(refusal()
                .cause(format!("it is an input{}", alias.unwrap_or_default()))
                .hint("write to another place, or give the command a copy to read"));
        }
        if !self.may_be_read(path) || is_earlier_output(path) {
            return Ok(());
        }
        Err(refusal()
            .cause("it may be a part of the course or of a submission")
            .hint("give another name, or remove the file first"))
    }

    /// Whether the file is of a kind, or lies in a place, that the judge reads without being told.
    fn may_be_read(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let languages = Languages::builtin();
        let folder = path.with_file_name(".").canonicalize().unwrap_or_default();
        let is_empty = fs::metadata(path).is_ok_and(|file| file.len() == 0);
        ["toml", "yaml"].iter().any(|spec| extension.eq_ignore_ascii_case(spec))
            || may_be_program(path, &languages)
            || languages.iter().any(|language| language.is_header(path))
            || folder.ancestors().any(layout::has_spec)
            || (!is_empty
                && self.0.iter().flat_map(|it| it.canonicalize()).any(|it| folder.starts_with(it)))
    }
}
