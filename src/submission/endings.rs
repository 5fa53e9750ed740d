//! What the ending of a file says, where no language of the course claims it.

use std::path::Path;

use super::names::{ending, stem};
use super::pool::is_executable;
use crate::language::Languages;

/// Endings of files whose content may show an executable.
pub const EXECUTABLES: [&str; 6] = ["", "exe", "out", "bin", "elf", "sh"];
/// Endings of files that nobody hands in as a program.
pub const DATA: [&str; 21] = [
    "in", "out", "ans", "expected", "args", "txt", "md", "csv", "json", "toml", "lock", "yaml",
    "yml", "xml", "log", "o", "d", "png", "jpg", "jpeg", "svg",
];
/// Endings of files that may hold any program, whatever they are called.
pub const SEALED: [&str; 11] =
    ["rar", "7z", "zip", "tar", "gz", "tgz", "bz2", "xz", "zst", "jar", "ipynb"];
/// Endings of sources in languages that a course could add.
pub const FOREIGN: [&str; 16] = [
    "rb", "kt", "cs", "ts", "swift", "hs", "ml", "php", "pl", "lua", "pas", "scala", "r", "jl",
    "zig", "dart",
];

/// Whether a file may be a program, or hold one.
pub fn may_be_work(path: &Path, languages: &Languages) -> bool {
    let is_source = |path: &Path| languages.of(path).is_some();
    match ending(path).as_str() {
        _ if is_source(path) => true,
        "txt" => is_source(Path::new(&stem(path))),
        ending if SEALED.contains(&ending) || FOREIGN.contains(&ending) => true,
        ending if EXECUTABLES.contains(&ending) => path.is_file() && is_executable(path),
        _ => false,
    }
}
