//! Unpacks the archives of a class, and names their files in messages.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::layout::is_never_a_student;
use crate::archive::{self, Budget, Scratch};
use crate::error::Result;
use crate::text;
use crate::units::GIB;

/// The bytes and files that the archive of a class may unpack to, so that none can fill the disk.
const CLASS_BUDGET: Budget = Budget::new(8 * GIB, 500_000);
/// How many notes of one kind are kept, so that one odd submission cannot flood the report.
pub const MAX_NOTES: usize = 10;

/// Unpacks each archive into a numbered folder, and remembers which archive that was.
pub struct Unpacker {
    pub scratch: Scratch,
    /// The label of the archive in each numbered folder.
    labels: Vec<String>,
    /// The empty placeholder of each file that could not be unpacked, with the reason.
    pub(super) failed: BTreeMap<PathBuf, String>,
}

impl Unpacker {
    pub fn new() -> Result<Self> {
        Ok(Self { scratch: Scratch::new()?, labels: Vec::new(), failed: BTreeMap::new() })
    }

    /// Replaces each path in the scratch folder, which differs from run to run, by a label such as
    /// `class.zip/ada/maze.c`.
    pub fn relabel(&self, text: &str) -> String {
        let scratch = format!("{}/", text::path(self.scratch.path()));
        let mut pieces = text.split(&scratch);
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |done, piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let index = piece[..piece.len() - rest.len()].parse::<usize>().ok();
            done + index.and_then(|index| self.labels.get(index)).map_or("", String::as_str) + rest
        })
    }

    pub fn label(&self, path: &Path) -> String {
        self.relabel(&text::path(path))
    }

    /// The path of a new folder, which messages name after `source`.
    pub(super) fn folder_for(&mut self, source: &Path) -> PathBuf {
        let folder = self.scratch.path().join(self.labels.len().to_string());
        self.labels.push(self.label(source));
        folder
    }

    pub fn unpack_class(&mut self, archive: &Path, notes: &mut Vec<String>) -> Result<PathBuf> {
        self.unpack_students(archive, &mut CLASS_BUDGET.clone(), notes)
    }

    /// Unpacks an archive in which any name that a student may have is kept.
    pub(super) fn unpack_students(
        &mut self,
        archive: &Path,
        budget: &mut Budget,
        notes: &mut Vec<String>,
    ) -> Result<PathBuf> {
        let skip = |name: &Path| {
            name.file_name().and_then(|it| it.to_str()).is_some_and(is_never_a_student)
        };
        self.unpack(archive, budget, skip, notes)
    }

    /// Unpacks `archive` without the names that `skip` accepts, and returns the new folder.
    pub(super) fn unpack(
        &mut self,
        archive: &Path,
        budget: &mut Budget,
        skip: fn(&Path) -> bool,
        notes: &mut Vec<String>,
    ) -> Result<PathBuf> {
        let (label, folder) = (self.label(archive), self.folder_for(archive));
        let unpacked = archive::unpack(archive, &folder, budget, skip)?;
        let name = archive.file_name().unwrap_or_default().display();
        let kept = unpacked.notes.iter().take(MAX_NOTES);
        notes.extend(kept.map(|note| format!("in {name}, {note}")));
        let escaped = unpacked.escaped.into_iter().filter(|name| !folder.join(name).exists());
        let reason = "was packed with `..` in its path, so it is not unpacked";
        let escaped: Vec<_> = escaped.map(|name| (name, reason.to_owned())).collect();
        for (name, reason) in unpacked.failed.into_iter().chain(escaped) {
            // With a placeholder, a lost file is still matched to its student and its problem.
            let path = folder.join(&name);
            if File::create(&path).is_err() {
                notes.push(format!("in {label}, {} {reason}", name.display()));
            }
            self.failed.insert(path, reason);
        }
        Ok(folder)
    }
}
