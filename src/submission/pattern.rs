//! One entry of a problem's `submit`: the name of a file, or a glob.

use std::fmt;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::names::{extension, stem, without_copy_mark};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Letter case does not count, as it does not on most students' machines.
#[derive(Clone)]
pub struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
    /// Whether a submission is incomplete if this glob takes none of its files.
    pub(super) is_needed: bool,
}

impl Pattern {
    /// A name that ends in a slash stands for all that is in that folder.
    pub fn new(text: &str) -> Result<Self, String> {
        let text = if text.ends_with('/') { format!("{text}**") } else { text.to_owned() };
        let mut builder = GlobBuilder::new(&text);
        builder.literal_separator(true).case_insensitive(true);
        let glob = text.contains(WILDCARDS).then(|| builder.build()).transpose();
        let glob = glob.map_err(|error| error.kind().to_string())?;
        Ok(Self { glob: glob.map(|glob| glob.compile_matcher()), text, is_needed: false })
    }

    /// The patterns of one form of a submission, of which the first must match.
    pub fn form(texts: &[String]) -> Result<Vec<Self>, String> {
        let pattern = |(index, text): (usize, &String)| {
            Ok(Self { is_needed: index == 0, ..Self::new(text)? })
        };
        texts.iter().enumerate().map(pattern).collect()
    }

    /// The one file that it names, unless it is a glob.
    pub fn literal(&self) -> Option<&Path> {
        self.glob.is_none().then(|| Path::new(&self.text))
    }

    /// A file name with the extension that all its files have, unless they may have any.
    pub fn ending(&self) -> Option<PathBuf> {
        let name = Path::new(Path::new(&self.text).file_name()?);
        let last = name.extension().unwrap_or(name.as_os_str());
        (!last.to_string_lossy().contains(WILDCARDS)).then(|| name.to_owned())
    }

    /// Whether it is a glob that takes the file `name`.
    pub(super) fn takes(&self, name: &Path) -> bool {
        self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }

    /// Whether `name` is a file of its own, in whatever folder, and with any copy's mark.
    pub(super) fn is_like(&self, name: &Path) -> bool {
        let Some(wanted) = self.literal() else { return self.takes(name) };
        let (own, meant) = (stem(name).to_lowercase(), stem(wanted).to_lowercase());
        extension(name) == extension(wanted) && (own == meant || without_copy_mark(&own) == meant)
    }

    /// What a `file` with any name is called if it stands for this, which takes the same extension.
    pub(super) fn name_for(&self, file: &Path) -> Option<PathBuf> {
        if let Some(wanted) = self.literal() {
            return (extension(wanted) == extension(file)).then(|| wanted.to_owned());
        }
        let parts = Path::new(&self.text).iter();
        let fixed: PathBuf =
            parts.take_while(|it| !it.to_string_lossy().contains(WILDCARDS)).collect();
        Some(fixed.join(file.file_name()?)).filter(|name| self.takes(name))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Shards compare digests of this text, so it holds nothing that matching has cached.
impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.text)
    }
}
