//! The phrases by which tools report a module, a header or a library that they cannot find.

use regex::regex;

use super::cargo::lacks_crate;
use super::library::unlinked_library;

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

/// Whether a program's `stderr` reports that the locale which it asks for is not installed.
pub fn is_locale(stderr: &str) -> bool {
    mentions(
        stderr.as_bytes(),
        &["unsupported locale setting", "_s_create_c_locale name not valid"],
    )
}

/// The package that a Makefile or CMake reports as absent in `message`. It is none if `plain`, the
/// compiler's message without them, has an error that no package would mend.
pub fn in_own_build(message: &str, plain: &str) -> Option<String> {
    let package = regex!(
        r#"(?-u)(?:file\s+provided\s+by\s+"|Could NOT find |step for |for clone of |No package '|packages were not found:\s+- )(\w[\w+-]{0,99})"#
    );
    let by_cmake =
        || Some(package.captures(message.split_once("CMake Error")?.1)?.get(1)?.as_str());
    // CMake stops before it compiles, so only `plain` tells whether the program needs the package.
    let phrases = ["undefined reference", "undefined symbol"];
    let needs_it = in_build(plain) || mentions(plain.as_bytes(), &phrases);
    let name = unlinked_library(message).or_else(|| by_cmake().filter(|_| needs_it))?;
    (!plain.contains("error: expected")).then(|| name.to_owned())
}

fn mentions(output: &[u8], phrases: &[&str]) -> bool {
    let output = output.to_ascii_lowercase();
    phrases.iter().any(|phrase| memchr::memmem::find(&output, phrase.as_bytes()).is_some())
}
