//! What runtimes and sanitizers report when a program goes wrong. Each language parses its own.

use std::path::Path;

pub use super::c::undefined_behaviour;
pub use super::rust::without_thread_ids;
use crate::text::shorten;

const MAX_MESSAGE_CHARS: usize = 160;

/// One report of a fault: its message, and the calls that led to it.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    pub message: String,
    /// What went wrong, as the rest of a sentence that begins "Your program".
    pub description: String,
    /// The innermost location comes first.
    pub locations: Vec<Location>,
    pub is_stack_overflow: bool,
    /// What to do about a recursion that has to be deep, where the runtime has a remedy of its own.
    pub recursion_advice: Option<&'static str>,
    pub(super) paths: PathStyle,
}

/// A line of source, as a trace names it.
#[derive(Debug, Clone)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}

/// How a runtime names a source.
#[derive(Debug, Clone, Default)]
pub(super) enum PathStyle {
    #[default]
    AsBuilt,
    WithoutFolders,
    InBuildFolder,
}

impl Trace {
    pub(super) fn new(message: &str, locations: impl IntoIterator<Item = Location>) -> Self {
        let message = shorten(message.trim(), MAX_MESSAGE_CHARS);
        let description = format!("stopped with `{message}`");
        Self { message, description, locations: Vec::from_iter(locations), ..Self::default() }
    }

    /// Marks the trace as a stack overflow if its message begins with `start`.
    pub(super) fn overflow_if(self, start: &str) -> Self {
        Self { is_stack_overflow: self.message.starts_with(start), ..self }
    }

    /// Whether `location` lies in the source that was built under the name `built_as`.
    pub fn refers_to(&self, location: &Location, built_as: &Path) -> bool {
        let named = Path::new(location.file.trim_start_matches("./"));
        match self.paths {
            PathStyle::AsBuilt => named == built_as,
            PathStyle::WithoutFolders => built_as.ends_with(named),
            PathStyle::InBuildFolder => {
                let is_library = named.starts_with("/usr") || named.starts_with("..");
                named.ends_with(built_as) && !is_library
            }
        }
    }

    /// Whether the program failed by reading on after its input had ended.
    pub fn read_past_end(&self) -> bool {
        let starts = ["EOFError", "java.util.NoSuchElementException: No line found"];
        starts.iter().any(|start| self.message.starts_with(start))
    }
}

impl Location {
    /// Parses `file:line` or `file:line:column`.
    pub fn parse(text: &str) -> Option<Self> {
        let (rest, last) = split_off_number(text.trim())?;
        Some(match split_off_number(rest) {
            Some((file, line)) => Self { file: file.to_owned(), line, column: Some(last) },
            None => Self { file: rest.to_owned(), line: last, column: None },
        })
    }
}

fn split_off_number(text: &str) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}
