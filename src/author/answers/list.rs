//! Writes answers into a `cases.toml`, and keeps the rest of it as its author wrote it.

use std::path::Path;

use toml_edit::{DocumentMut, Item, TableLike};

use crate::author::toml_value::string;
use crate::error::{Error, Result};
use crate::text;
use crate::units::{MIB, show_size};

/// A new value for one key of the case at `index`.
pub struct Edit {
    pub index: usize,
    pub key: &'static str,
    pub text: String,
}

/// The text of the file at `path`, with the edits made.
pub fn edited(path: &Path, edits: &[Edit]) -> Result<String> {
    let written = text::read(path, MIB)?;
    let changed = || Error::about(path, "changed while it was in use").hint("run this again");
    let mut document: DocumentMut = written.parse().map_err(|_| changed())?;
    for Edit { index, key, text } in edits {
        let case = document.get_mut("case").and_then(|cases| cases.get_mut(*index));
        set(case.and_then(Item::as_table_like_mut).ok_or_else(changed)?, key, text);
    }
    let mut text = document.to_string();
    if written.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if text.len() as u64 > MIB {
        return Err(Error::about(path, format!("would grow beyond {}", show_size(MIB)))
            .hint("give the cases with long answers a file: stdout = { file = \"NAME.txt\" }"));
    }
    Ok(text)
}

fn set(case: &mut dyn TableLike, key: &str, text: &str) {
    // A call that has come to return no longer raises, and the other way round.
    let rival = [("returns", "raises"), ("raises", "returns")].iter().find(|it| it.0 == key);
    let replaced = rival.and_then(|(_, rival)| case.remove(rival));
    let mut value = string(text);
    if let Some(old) = case.get(key).or(replaced.as_ref()).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    *case.entry(key).or_insert(Item::None) = value.into();
}
