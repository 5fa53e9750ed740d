//! A handout while it is filled, and the check that keeps secrets out of it.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::export::bundle::Bundle;
use crate::export::secrets::Secrets;
use crate::language::Languages;
use crate::model::Problem;
use crate::submission::SourceFile;
use crate::text;
use crate::units::MIB;

/// No statement or source that is read for a handout may be larger.
pub const MAX_TEXT_BYTES: u64 = 16 * MIB;

/// What a handout holds besides the problems.
pub struct HandoutOptions<'a> {
    pub with_reference: bool,
    /// The language of the starter files.
    pub language: Option<&'a str>,
    /// Where the workflow finds the judge's action. Without it, the handout carries a copy.
    pub action: Option<&'a str>,
    /// Whether it carries a binary for this machine's processor, besides those in `binaries`.
    pub with_binary: bool,
    pub binaries: &'a [PathBuf],
    /// These two are told of work that takes a while.
    pub on_building: &'a dyn Fn(),
    pub on_measuring: &'a dyn Fn(&Problem),
}

pub struct Handout<'a> {
    pub options: &'a HandoutOptions<'a>,
    pub languages: &'a Languages,
    pub secrets: Secrets,
    /// The canonical paths of the secrets that may go out, such as the reference solutions.
    pub released: Vec<PathBuf>,
    /// The problems, with only their visible cases, whose checkers may have lost files.
    pub to_try: Vec<Problem>,
    pub bundle: Bundle,
    pub warnings: Vec<String>,
    pub looks_secret: bool,
    pub shares_files: bool,
}

impl Handout<'_> {
    fn objection(&self, files: &[SourceFile]) -> Option<String> {
        files.iter().find_map(|file| self.secrets.objection(&file.path, &self.released))
    }

    /// Adds the files of a `part` that `problem` cannot do without.
    pub fn add_needed(
        &mut self,
        problem: &Problem,
        part: &str,
        files: &[SourceFile],
    ) -> Result<()> {
        let Some(why) = self.objection(files) else { return self.copy(files) };
        Err(Error::new(format!("the {part} of {} holds a secret", problem.id)).cause(why).hint(
            "take the secret out of it, or name the other problems with --problem. If the \
                 file is meant for students, delete its copy in solutions/: every solution is \
                 built with include/",
        ))
    }

    /// Adds the files of `part` unless one is a secret, and returns whether it did.
    pub fn add_optional(&mut self, part: &Path, files: &[SourceFile]) -> Result<bool> {
        if let Some(why) = self.objection(files) {
            self.warnings.push(format!("{} is left out: {why}", text::path(part)));
            return Ok(false);
        }
        self.copy(files).map(|()| true)
    }

    fn copy(&mut self, files: &[SourceFile]) -> Result<()> {
        for SourceFile { path, .. } in files {
            let is_released = path.canonicalize().is_ok_and(|it| self.released.contains(&it));
            let Some(shared) = self.secrets.shared_as(path) else { continue };
            self.shares_files = true;
            if shared.is_doubtful && !is_released {
                let (own, copy) = (text::path(path), text::path(&shared.path));
                self.warnings.push(format!("{own} goes out, and a solution has it too: {copy}"));
            }
        }
        self.bundle.copy_all(files)
    }
}
