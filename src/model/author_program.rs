//! An author's solution, checker, validator or generator, and the constants that are filled into it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk;
use crate::error::Result;
use crate::language::Languages;
use crate::submission::Program;

type Open = dyn Fn(&Path, &Languages) -> Result<Program> + Send + Sync;

/// A path, with its loader's rule for which files make the program there. The files are read only
/// when the program is needed, so a broken solution does not keep a class from being graded.
#[derive(Clone)]
pub struct AuthorProgram {
    pub path: PathBuf,
    /// These are filled into its files when it is built as a tool.
    pub constants: Constants,
    /// This is set for a validator that does not exit as the problem's format says.
    pub exit_codes: Option<ExitCodes>,
    open: Arc<Open>,
}

/// How an input validator tells its finding. With any other code, it has failed.
#[derive(Clone, Copy)]
pub struct ExitCodes {
    pub valid: &'static [i32],
    pub invalid: &'static [i32],
}

impl AuthorProgram {
    pub fn new(
        path: PathBuf,
        constants: Constants,
        open: impl Fn(&Path, &Languages) -> Result<Program> + Send + Sync + 'static,
    ) -> Self {
        Self { path, constants, exit_codes: None, open: Arc::new(open) }
    }

    pub fn open(&self, languages: &Languages) -> Result<Program> {
        (self.open)(&self.path, languages)
    }

    /// The name of its file or folder, for messages.
    pub fn name(&self) -> String {
        disk::name_of(&self.path)
    }
}

impl fmt::Debug for AuthorProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// Named values that stand in a problem's programs, settings and statement as `{{name}}`.
#[derive(Debug, Clone, Default)]
pub struct Constants(BTreeMap<Vec<u8>, String>);

impl Constants {
    pub fn insert(&mut self, name: &str, value: &str) {
        self.0.insert(name.into(), value.into());
    }

    /// Replaces each known name. Braces around anything else stay, as in C's `{{0}}`.
    pub fn fill(&self, mut rest: &[u8]) -> Vec<u8> {
        let mut filled = Vec::with_capacity(rest.len());
        while let Some(start) = memchr::memmem::find(rest, b"{{") {
            let inner = &rest[start + 2..];
            let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
            let (name, after) = inner.split_at(inner.iter().take_while(is_name).count());
            if let (Some(value), Some(after)) = (self.0.get(name), after.strip_prefix(b"}}")) {
                filled.extend(rest[..start].iter().chain(value.as_bytes()));
                rest = after;
            } else {
                filled.extend(&rest[..=start]);
                rest = &rest[start + 1..];
            }
        }
        filled.extend(rest);
        filled
    }

    pub fn fill_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.fill(text.as_bytes())).into_owned()
    }
}
