//! The names that Cargo gives the parts of a package.

use std::path::Path;

pub const MANIFEST: &str = "Cargo.toml";
pub const LOCK_FILE: &str = "Cargo.lock";
pub const BUILD_SCRIPT: &str = "build.rs";
/// The source of the binary that has the package's name.
pub const MAIN: &str = "src/main.rs";
pub const LIBRARY: &str = "src/lib.rs";

/// How Cargo begins an error that means "that crate is not on this machine".
const NO_CRATE: [&str; 7] = [
    "no matching package",
    "failed to download",
    "failed to get",
    "failed to select a version",
    "failed to load source",
    "failed to unpack",
    "failed to parse lock file",
];
/// Cargo says this of the manifest of a crate that is named by its path, and cannot be downloaded.
const UNREADABLE: &str = "failed to read `";

/// The first error in Cargo's `message`, which is empty if there is none.
pub fn first_error(message: &str) -> &str {
    message.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or_default()
}

/// Whether Cargo's `message` says that a crate which is named by its path is not there.
pub fn lacks_local_crate(message: &str) -> bool {
    first_error(message).starts_with("failed to ") && message.contains(UNREADABLE)
}

/// Whether Cargo's `message` says that a crate has not been downloaded.
pub fn lacks_crate(message: &str) -> bool {
    let first = first_error(message);
    NO_CRATE.iter().any(|start| first.starts_with(start)) && !message.contains(UNREADABLE)
}

pub fn is_source(name: &Path) -> bool {
    name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rs"))
}

/// Whether a project's file of this name would choose its compiler or its flags.
pub fn configures_toolchain(name: &Path) -> bool {
    name.starts_with(".cargo") || name.file_stem().is_some_and(|stem| stem == "rust-toolchain")
}
