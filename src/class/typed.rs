//! Reads what a student typed into the LMS, which may be a program, hold one or lead to one.

use std::fs;

use super::entry::ClassEntry;
use super::lms::Content;
use super::mentions::Mentions;
use super::unpacker::Unpacker;
use crate::language::{Language, Languages};
use crate::submission::TYPED_TEXT;
use crate::submission::{SourceFile, Untried, has_link, has_other_code, without_markup};
use crate::text;
use crate::units::MIB;

/// The text that came with one entry of a download.
pub struct Typed {
    /// The text as a source in each language whose entry point it shows, and in each script language
    /// of the uploaded files.
    pub sources: Vec<SourceFile>,
    /// This is set if it has a link, or code that the uploaded files lack.
    pub doubt: Option<Untried>,
}

impl Typed {
    /// Gives nothing if `entry` has no such text. `files` are those that were uploaded.
    pub fn read(
        entry: &ClassEntry,
        files: &[SourceFile],
        languages: &Languages,
        unpacker: &mut Unpacker,
    ) -> Option<Self> {
        let html = page(entry)?;
        let (source, folder) = (without_markup(&html), unpacker.folder_for(&entry.path));
        // Typed text alone is for review, whatever it earns, and a receipt is never a program.
        let used: Vec<_> = files.iter().filter_map(|file| languages.of(&file.name)).collect();
        let is_tried = !used.is_empty() && entry.parsed.content == Content::Typed;
        let fits = |it: &&Language| {
            it.has_entry(&source) || (it.is_script() && used.iter().any(|own| own.id == it.id))
        };
        let write = |language: &Language| {
            let name = format!("{TYPED_TEXT}.{}", language.extensions.first()?);
            let path = folder.join(&name);
            fs::create_dir_all(&folder).and_then(|()| fs::write(&path, &source)).ok()?;
            Some(SourceFile { name: name.into(), path })
        };
        let sources =
            languages.guessable().filter(|_| is_tried).filter(fits).filter_map(write).collect();
        let has_code = has_other_code(&source, || Mentions::of(files, languages).into(), languages);
        let has_link = has_link(&html) || (is_tried && html.contains("<a href="));
        let name = if entry.comment.is_some() { "index.html" } else { &entry.file_name };
        let doubt = (has_code || has_link).then(|| Untried {
            document: (!has_link && !only_defines(&source))
                .then(|| SourceFile { name: name.into(), path: folder.clone() }),
            ..Untried::new(
                format!("{name} has code or a link that was typed into the LMS"),
                has_code,
            )
        });
        Some(Self { sources, doubt })
    }
}

/// Whether `source` is only functions, such as the one that a starter leaves open. They run without
/// an error and print nothing, which does not show that they are wrong.
fn only_defines(source: &str) -> bool {
    const STARTS: [&str; 8] = ["def ", "class ", "function ", "import ", "from ", "#", "//", "}"];
    let mut outer = source.lines().filter(|it| it.starts_with(|c: char| !c.is_whitespace()));
    outer.all(|line| STARTS.iter().any(|start| line.starts_with(start)))
}

fn page(entry: &ClassEntry) -> Option<String> {
    let page = match entry.parsed.content {
        _ if entry.comment.is_some() => return entry.comment.clone(),
        Content::Typed if entry.is_folder => entry.path.join("onlinetext.html"),
        Content::Typed | Content::Receipt => entry.path.clone(),
        _ => return None,
    };
    let is_ordinary =
        !entry.path.is_symlink() && page.symlink_metadata().is_ok_and(|it| it.is_file());
    is_ordinary.then(|| text::read(&page, MIB).ok())?
}
