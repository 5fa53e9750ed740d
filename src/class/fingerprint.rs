//! Tells whether two files are copies of one, whatever git or an editor did to their white space.

use std::collections::BTreeSet;
use std::ffi::OsString;

use super::entry::Intake;
use crate::submission::SourceFile;
use crate::units::MIB;
use crate::{disk, text};

/// What tells two copies of a file apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    /// Its name without its folders.
    pub name: OsString,
    /// A digest of its content without any white space.
    pub words: blake3::Hash,
    /// The same with the white space that changes what it does, unlike that of git and editors.
    pub meaning: blake3::Hash,
}

pub fn fingerprint(file: &SourceFile, intake: &Intake) -> Option<Fingerprint> {
    let language = intake.languages.of(&file.name);
    let has_blocks = language.is_some_and(|it| it.quirks().has_significant_indentation);
    let [words, meaning] = match text::read(&file.path, MIB) {
        Ok(text) => [text.split_whitespace().collect(), without_layout(&text, has_blocks)]
            .map(|it| blake3::hash(it.as_bytes())),
        Err(_) => [disk::digest(&file.path).ok()?; 2],
    };
    Some(Fingerprint { name: file.name.file_name()?.to_owned(), words, meaning })
}

/// `text` with only the white space that changes what it does: that within quotes, and the depth of
/// each statement where indentation makes the blocks.
fn without_layout(text: &str, has_blocks: bool) -> String {
    let (mut lines, mut brackets) = (Vec::new(), 0_usize);
    let (mut is_continued, mut in_long_string) = (false, false);
    for line in text.split(['\r', '\n']).filter(|line| !line.trim().is_empty()) {
        let is_comment = !in_long_string && line.trim_start().starts_with('#');
        let has_depth = has_blocks && brackets == 0 && !is_continued && !is_comment;
        let width = has_depth.then(|| line.chars().take_while(|c| c.is_whitespace()).count());
        let (mut bare, mut quote, mut is_code) = (String::new(), None, true);
        for c in line.trim().chars() {
            let is_escaped = bare.chars().rev().take_while(|&it| it == '\\').count() % 2 == 1;
            bare.extend((quote.is_some() || !c.is_whitespace()).then_some(c));
            if is_code && ["\"\"\"", "'''"].iter().any(|it| bare.ends_with(it)) {
                (in_long_string, quote) = (!in_long_string, None);
                continue;
            }
            match (quote, c) {
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if open == c && !is_escaped => quote = None,
                _ if quote.is_some() || in_long_string || !is_code => {}
                (_, '#') => is_code = false,
                (_, '(' | '[' | '{') => brackets += 1,
                (_, ')' | ']' | '}') => brackets = brackets.saturating_sub(1),
                _ => {}
            }
        }
        is_continued = is_code && bare.ends_with('\\');
        lines.push((width, bare));
    }
    let widths = Vec::from_iter(BTreeSet::from_iter(lines.iter().filter_map(|it| it.0)));
    let with_depth = |(width, bare): (Option<usize>, String)| match width {
        Some(width) => format!("\n{} {bare}", widths.partition_point(|&it| it < width)),
        None => bare,
    };
    lines.into_iter().map(with_depth).collect()
}
