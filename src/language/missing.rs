//! The phrases by which tools report a module, a header or a library that they cannot find.

use super::cargo::lacks_crate;

/// Whether a compiler's `message` reports a header or a library that may yet be installed.
pub fn in_build(message: &str) -> bool {
    let phrases =
        ["no such file or directory", "file not found", "cannot find -l", "error: package"];
    mentions(message.as_bytes(), &phrases) || lacks_crate(message)
}

/// Whether a program's `stderr` reports a module or a library that may yet be installed.
pub fn in_run(stderr: &[u8]) -> bool {
    let phrases = [
        "modulenotfounderror",
        "importerror",
        "cannot find module",
        "cannot find package",
        "loading shared libraries",
    ];
    mentions(stderr, &phrases)
}

fn mentions(output: &[u8], phrases: &[&str]) -> bool {
    let output = output.to_ascii_lowercase();
    phrases.iter().any(|phrase| memchr::memmem::find(&output, phrase.as_bytes()).is_some())
}
