//! The texts that a failure shows: how much of each, and which of a case's files.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::check::{Comparison, Mode};
use crate::diff::Diff;
use crate::error::Result;
use crate::model::{CaseFile, Start, Test};
use crate::results::Exhibit;
use crate::text::Excerpt;

/// How many lines of the input, the output and stderr a failure shows.
pub const SHOWN_LINES: usize = 20;
/// How many of a case's files it shows, and how many lines of each.
const SHOWN_FILES: usize = 3;
const SHOWN_FILE_LINES: usize = 10;

/// The first `lines` of `text`, under a `title`.
pub fn exhibit(title: &str, text: &[u8], lines: usize) -> Exhibit {
    Exhibit { title: title.into(), text: Excerpt::head(text, text.len() as u64, lines) }
}

/// The diff of two values as they are written, if those differ.
pub fn diff_of_values(expected: &str, got: &str) -> Option<Diff> {
    let exact = Comparison { mode: Mode::Exact, ..Comparison::default() };
    let [expected, got] = [expected, got].map(|text| format!("{text}\n"));
    Some(exact.examine(&mut expected.as_bytes(), &mut got.as_bytes()).ok()?.0?.diff)
}

/// The first few files in the working folder. If the command names any, the others are left out.
pub fn given_files(test: &Test) -> Result<Vec<Exhibit>> {
    let command = match &test.run.start {
        Start::Program | Start::Linter(_) | Start::Unit(_) => return Ok(Vec::new()),
        Start::ByName => test.run.args.join(" "),
        Start::Shell(code) | Start::Call(code) => code.clone(),
    };
    let texts =
        test.run.texts.iter().map(|(name, text)| (name, CaseFile::Bytes(text.clone().into())));
    let on_disk =
        test.run.files.iter().rev().map(|it| (&it.name, CaseFile::OnDisk(it.path.clone())));
    let (mut files, mut seen) = (Vec::from_iter(texts.chain(on_disk)), HashSet::new());
    files.retain(|(name, _)| seen.insert(*name));
    let place = |name: &PathBuf| command.find(&*name.to_string_lossy());
    if files.iter().any(|(name, _)| place(name).is_some()) {
        files.retain(|(name, _)| place(name).is_some());
    }
    files.sort_by_key(|&(name, _)| (place(name), name));
    let exhibit = |(name, content): (&PathBuf, CaseFile)| {
        Ok(Exhibit {
            title: format!("The file {}", name.display()),
            text: content.excerpt(SHOWN_FILE_LINES)?,
        })
    };
    files.into_iter().take(SHOWN_FILES).map(exhibit).collect()
}
