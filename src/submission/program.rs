//! A program to judge.

use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// How reports name it, such as `submissions/ada/maze.rs`.
    pub label: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// Every file is copied to the build; those with the language's extensions are its sources.
    Sources {
        language: String,
        /// The name of the file that holds the entry point.
        main: PathBuf,
        files: Vec<SourceFile>,
    },
    /// `files` has `Cargo.toml` at its top. `bin` picks one of several binaries.
    Cargo {
        files: Vec<SourceFile>,
        bin: Option<String>,
    },
    /// Machine code, or a script with a `#!` line. It need not have its run bit.
    Executable(PathBuf),
    Command(Vec<OsString>),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceFile {
    /// Relative, and as its author named it, which an LMS may have changed on disk.
    pub name: PathBuf,
    pub path: PathBuf,
}
