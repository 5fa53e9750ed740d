//! Which files a test file is compiled from, and the changes that let it lie anywhere in `tests/`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::framework::contract::Files;
use crate::language::scan::tokens;
use crate::text::pattern;

pub const SOURCES: [&str; 4] = [".cpp", ".cc", ".cxx", ".c++"];
const MACROS: [&str; 7] = [
    "TEST",
    "GTEST_TEST",
    "TEST_F",
    "TEST_P",
    "TYPED_TEST",
    "INSTANTIATE_TEST_SUITE_P",
    "INSTANTIATE_TYPED_TEST_SUITE_P",
];

static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^([ \t]*#[ \t]*include[ \t]*)([<"])([^">\n]+)[">]"#));
static MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(int\s+)main(\s*\()"));

/// Whether it is C++, and no header.
pub fn is_source(name: &Path) -> bool {
    SOURCES.iter().any(|it| name.to_string_lossy().ends_with(it))
}

pub fn has_tests(name: &Path, text: &str) -> bool {
    is_source(name) && tokens(text).windows(2).any(|it| MACROS.contains(&it[0]) && it[1] == "(")
}

/// `start`, and all of `files` that it may include, directly or not.
pub fn closure(files: &Files, start: &Path) -> BTreeSet<PathBuf> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(name) = pending.pop() {
        let Some(content) = files.get(name).filter(|_| found.insert(name.to_owned())) else {
            continue;
        };
        for include in INCLUDE.captures_iter(&String::from_utf8_lossy(content)) {
            let alike =
                files.keys().filter(|it| it.file_name() == Path::new(&include[3]).file_name());
            pending.extend(alike.map(PathBuf::as_path));
        }
    }
    found
}

/// A file of `tests/` with its `main` renamed, and with each `#include "…"` that names one of
/// `known` pointed at that. Of two that fit alike, the earlier is meant.
pub fn adapted(content: &[u8], known: &[&PathBuf]) -> Vec<u8> {
    let Ok(text) = str::from_utf8(content) else { return content.to_owned() };
    let text = INCLUDE.replace_all(text, |include: &Captures<'_>| {
        let fit = |name: &Path| {
            let parts = name.iter().rev().zip(Path::new(&include[3]).iter().rev());
            parts.take_while(|(a, b)| a == b).count()
        };
        let is_own = &include[2] == "\"" && !is_framework(&include[3]);
        match known.iter().rev().max_by_key(|it| fit(it)).filter(|it| is_own && fit(it) > 0) {
            Some(name) => format!("{}\"{}\"", &include[1], name.display()),
            None => include[0].to_owned(),
        }
    });
    MAIN.replace_all(&text, "${1}judge_main$2").into_owned().into()
}

fn is_framework(header: &str) -> bool {
    header.starts_with("gtest/") || header.starts_with("gmock/")
}

/// The header that may be read before all of `text`. A macro could change what it means.
pub fn leading_header(text: &str) -> Option<&'static str> {
    let own = INCLUDE.captures_iter(text).filter(|it| is_framework(&it[3])).last();
    let before = &text[..own.as_ref().and_then(|it| it.get(0)).map_or(text.len(), |it| it.start())];
    let header = if text.contains("gmock/") { "gmock/gmock.h" } else { "gtest/gtest.h" };
    (!tokens(before).windows(2).any(|it| it == ["#", "define"])).then_some(header)
}
