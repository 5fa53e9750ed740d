//! Tries a program with its data files as it read them on Windows, where opening a text file drops
//! each CR and decodes the local code page.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::candidate::{Reading, Way};
use super::edit::{Edit, plain_text};
use super::names::{spelling, stem};
use super::program::SourceFile;
use crate::language::Languages;
use crate::units::MIB;
use crate::{disk, text};

/// `reading` with its data in UTF-8 and with LF, if its sources name a file that this changes.
pub fn converted(reading: &Reading, languages: &Languages) -> Option<Reading> {
    let files = reading.program.files();
    let (code, data): (Vec<_>, Vec<_>) = files.iter().partition(|it| languages.is_code(&it.name));
    let start = |file: &SourceFile| disk::read_prefix(&file.path, MIB).unwrap_or_default();
    let code = code.into_iter().filter(|_| !data.is_empty());
    let code = String::from_iter(code.map(|it| spelling(&text::decode(&start(it)))));
    let is_named = |name: &Path| {
        let folder = name.parent().and_then(Path::file_name).map(|it| it.to_string_lossy().into());
        folder.into_iter().chain([stem(name)]).any(|it: String| code.contains(&spelling(&it)))
    };
    let changed = data.iter().filter(|it| is_named(&it.name) && plain_text(&start(it)).is_some());
    let names = BTreeSet::from_iter(changed.map(|it| PathBuf::from(disk::name_of(&it.name))));
    names.first()?;
    let shown = text::list(names.iter().map(|name| format!("`{}`", name.display())));
    let mut reading = reading.clone();
    reading.program.edits.extend(names.into_iter().map(|name| Edit::PlainText { name }));
    reading.description += &format!(" (with {shown} read as on Windows)");
    reading.way = if reading.way == Way::Plain { Way::Whole } else { reading.way };
    Some(reading)
}
