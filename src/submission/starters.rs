//! The code that a problem gives students to start from.

use std::path::{Path, PathBuf};

use super::names::stem;
use crate::layout::has_spec;
use crate::text;
use crate::units::MIB;

/// The name of a problem's starter file without its ending, and that of a folder of several.
const STARTER: &str = "starter";

/// Whether the entry at `path` in a problem's folder is such a file or folder.
pub fn is_starter_entry(path: &Path) -> bool {
    stem(path) == STARTER
}

/// The folder of the problem whose starter `file` is or lies in, and the file's name in it.
pub(super) fn place_in_problem(file: &Path) -> Option<(&Path, &Path)> {
    let entries = file.ancestors().filter(|it| is_starter_entry(it));
    let problem = entries.filter_map(Path::parent).find(|it| has_spec(it))?;
    Some((problem, file.strip_prefix(problem).ok()?))
}

/// Whether `file`, in a student's copy of a problem, is a starter as one of the `problems` has it.
pub fn is_untouched_starter(file: &Path, problems: &[PathBuf]) -> bool {
    let Some((_, name)) = place_in_problem(file) else { return false };
    let is_plain = file.symlink_metadata().is_ok_and(|it| it.is_file());
    let Some(Ok(own)) = is_plain.then(|| text::read(file, MIB)) else { return false };
    let mut given = problems.iter().filter_map(|it| text::read(&it.join(name), MIB).ok());
    given.any(|given| given.trim_end().lines().eq(own.trim_end().lines()))
}
