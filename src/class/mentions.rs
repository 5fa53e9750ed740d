//! Whether a student's sources name another file, as an import or a call to `open` does.

use crate::language::Languages;
use crate::submission::SourceFile;
use crate::units::{KIB, MIB};
use crate::{disk, text};

/// A source is seldom longer, and names the files that it needs near its start.
const MAX_BYTES_OF_ONE: u64 = 64 * KIB;
/// This bounds the time for a submission that includes a whole library.
const MAX_BYTES: u64 = MIB;

/// The text of some sources.
pub struct Mentions(String);

impl Mentions {
    /// Reads those of `files` that are sources. A link may lead anywhere, so none is followed.
    pub fn of(files: &[SourceFile], languages: &Languages) -> Self {
        let mut all = String::new();
        for file in files.iter().filter(|file| languages.of(&file.name).is_some()) {
            let is_ordinary = || file.path.symlink_metadata().is_ok_and(|found| found.is_file());
            if (all.len() as u64) < MAX_BYTES && is_ordinary() {
                let bytes = disk::read_prefix(&file.path, MAX_BYTES_OF_ONE).unwrap_or_default();
                all += &text::decode(&bytes);
                all.push('\n');
            }
        }
        Self(all)
    }

    /// Whether `name` stands in the text, and is not just a part of a longer word.
    pub fn has(&self, name: &str) -> bool {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        self.0.match_indices(name).any(|(start, _)| {
            !self.0[..start].ends_with(is_letter)
                && !self.0[start + name.len()..].starts_with(is_letter)
        })
    }
}

impl From<Mentions> for String {
    fn from(Mentions(text): Mentions) -> Self {
        text
    }
}

/// Whether `source` imports a file with this `stem`, or uses a class of that name that it lacks.
pub fn imports(source: &SourceFile, stem: &str, languages: &Languages) -> bool {
    let Some(quirks) = languages.of(&source.name).map(|it| it.quirks()) else { return false };
    let Mentions(text) = Mentions::of(std::slice::from_ref(source), languages);
    let mut imported = quirks.imports(&source.name, &text).into_iter().flatten();
    let classes = quirks.classes.map(|find| find(&text));
    imported.any(|file| file.file_stem() == Some(stem.as_ref()))
        || classes.is_some_and(|it| {
            stem.starts_with(char::is_uppercase)
                && it.used.contains(stem)
                && !it.declared.contains(&stem)
        })
}
