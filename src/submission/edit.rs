//! Changes to a program's text with which one of its readings is built. The files stay as they are.

use std::path::{Path, PathBuf};

use super::names::{extension, stem};
use crate::language::scan::{offset, tokens};
use crate::text;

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
    /// Puts each data file of this name in UTF-8, with LF line ends.
    PlainText { name: PathBuf },
}

impl Edit {
    /// The `text` of the file `name` after all the `edits`, if any of them changes it.
    pub fn apply_all(edits: &[Self], name: &Path, text: &str) -> Option<String> {
        let next = |done: Option<String>, edit: &Self| {
            edit.apply(name, done.as_deref().unwrap_or(text)).or(done)
        };
        edits.iter().fold(None, next)
    }

    /// The same for a file's bytes, which need be no text.
    pub fn apply_to_file(edits: &[Self], own: &Path, content: Vec<u8>) -> Vec<u8> {
        let converts = |it: &Self| matches!(it, Self::PlainText { name } if own.ends_with(name));
        let converted = edits.iter().any(converts).then(|| plain_text(&content)).flatten();
        let content = converted.map_or(content, Into::into);
        let edited = str::from_utf8(&content).ok().and_then(|it| Self::apply_all(edits, own, it));
        edited.map_or(content, Into::into)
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
            Self::PlainText { .. } => None,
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

/// A text file's `content` in UTF-8 with LF line ends, unless it is that already.
pub fn plain_text(content: &[u8]) -> Option<String> {
    let plain = text::decode_unless_binary(content)?.replace("\r\n", "\n");
    (plain.as_bytes() != content).then_some(plain)
}
