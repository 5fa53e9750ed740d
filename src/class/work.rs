//! The files of a student's programs, as a report keeps them.

use std::borrow::Cow;

use crate::disk;
use crate::results::SourceText;
use crate::submission::{Kind, Program, SourceFile};
use crate::text;
use crate::units::KIB;

const MOST_BYTES: u64 = 32 * KIB;
const MOST_FILES: usize = 20;

pub fn files(program: &Program) -> Cow<'_, [SourceFile]> {
    match &program.kind {
        Kind::Sources { files, .. } | Kind::Cargo { files, .. } => files.into(),
        Kind::Executable(path) => {
            let name = path.file_name().unwrap_or_default().into();
            vec![SourceFile { name, path: path.clone() }].into()
        }
        Kind::Command(_) => Cow::default(),
    }
}

/// The start of the program's text, its main file first.
pub fn sources(program: &Program) -> Vec<SourceText> {
    let mut files = files(program).into_owned();
    files.retain(|file| !file.name.ends_with("Cargo.lock"));
    files.sort_by_key(|file| match &program.kind {
        Kind::Sources { main, .. } => file.name != *main,
        _ => !program.label.ends_with(&*file.name.to_string_lossy()),
    });
    let mut room = MOST_BYTES;
    let read = |file: &SourceFile| {
        let mut bytes = disk::start(&file.path, room + 1).ok()?;
        let cut = bytes.len() as u64 > room;
        if cut {
            // At a line's end, as half a character would make UTF-8 look like another encoding.
            bytes.truncate(memchr::memrchr(b'\n', &bytes).unwrap_or(bytes.len() - 1));
        }
        // Guessing the encoding of an executable takes longer than judging it.
        if bytes.contains(&0) && text::marked_encoding(&bytes).is_none() {
            return None;
        }
        let text = Some(text::decode(&bytes).into_owned()).filter(|text| !text.contains('\0'))?;
        room -= bytes.len() as u64;
        Some(SourceText { name: file.name.display().to_string(), text, cut })
    };
    files.iter().take(MOST_FILES).filter_map(read).collect()
}
