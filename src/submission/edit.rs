//! Changes to a program's text with which one of its readings is built. The files stay as they are.

use std::path::{Path, PathBuf};

use super::names::{extension, stem};
use crate::language::scan::{offset, tokens};

/// A program consists of files, so one that a reading adds has this path and no content.
pub const EMPTY_FILE: &str = "/dev/null";

/// One such change. Each line keeps its number.
#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Replaces a string, with its quotes.
    Literal { from: String, to: String },
    /// Replaces an absolute `path` by a `local` one, in the string `literal`.
    Path { literal: String, path: String, local: String },
    /// Gives a class or a module the name of `file`, in each source of that file's kind.
    Class { from: String, file: PathBuf },
    /// Gives its text to an empty file of this name.
    Fill { name: &'static str, text: String },
}

impl Edit {
    /// The `text` of the file `name` after all the `edits`, if any of them changes it.
    pub fn apply_all(edits: &[Self], name: &Path, text: &str) -> Option<String> {
        let next = |done: Option<String>, edit: &Self| {
            edit.apply(name, done.as_deref().unwrap_or(text)).or(done)
        };
        edits.iter().fold(None, next)
    }

    fn apply(&self, own: &Path, old: &str) -> Option<String> {
        match self {
            Self::Literal { from, to } => old.contains(from).then(|| old.replace(from, to)),
            Self::Path { literal, path, local } => {
                old.contains(literal).then(|| old.replace(literal, &literal.replace(path, local)))
            }
            Self::Fill { name, text } => {
                (old.is_empty() && own.ends_with(name)).then(|| text.clone())
            }
            Self::Class { from, file } => (extension(own) == extension(file)).then(|| {
                let mut new = old.to_owned();
                for token in tokens(old).into_iter().rev().filter(|it| it == from) {
                    let start = offset(old, token);
                    new.replace_range(start..start + token.len(), &stem(file));
                }
                new
            }),
        }
    }
}
