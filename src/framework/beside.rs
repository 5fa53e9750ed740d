//! What several frameworks ask about the files around a test file.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::contract::Suite;

/// The other files of `tests/` that serve this test file, the nearest first. A folder that has tests
/// of its own keeps its helpers to itself, so two groups may each have a `helper.cpp`.
pub fn helpers<'a>(
    suite: Suite<'a>,
    has_tests: impl Fn(&Path, &str) -> bool,
) -> Vec<(&'a PathBuf, &'a Vec<u8>)> {
    let tests =
        suite.beside.iter().filter(|(name, it)| has_tests(name, &String::from_utf8_lossy(it)));
    let mut foreign = Vec::from_iter(tests.flat_map(|(name, _)| name.ancestors().skip(1)));
    foreign.retain(|folder| !suite.file.starts_with(folder));
    let mut found = Vec::from_iter(suite.beside);
    found.retain(|(name, _)| *name != suite.file && !foreign.iter().any(|it| name.starts_with(it)));
    found.sort_by_key(|(name, _)| distance(suite, name));
    found
}

/// Orders the files of `tests/` by how far they lie from the test file.
pub fn distance(suite: Suite<'_>, name: &Path) -> Reverse<usize> {
    Reverse(name.iter().zip(suite.file).take_while(|(a, b)| a == b).count())
}
