//! Finds things in text: by our own patterns, and by the number of their line.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Compiles a pattern that is written in this program. A user's pattern is a `check::Pattern`.
pub fn pattern(written: &str) -> Regex {
    Regex::new(written).expect("our own patterns are valid")
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// `text` without a terminal's codes for colours. Any other escape stays.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1B\[[0-9;]*m"));
    COLOUR.replace_all(text, "")
}
