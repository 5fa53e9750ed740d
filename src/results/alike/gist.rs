//! Reduces a message to what it would say of any program with the same mistake.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::pattern;

/// A quotation in any compiler's style, a file's name with any line, or a number.
static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
    let quotation = r#"`[^`]*`|`[^`']*'|‘[^’]*’|\B'[^']*'|"[^"]*""#;
    pattern(&format!(r"{quotation}|\w[\w/-]*\.[a-z]+\b(?::\d+)*|-?\b\d+(?:\.\d+)?\b"))
});

/// `message` with `_` for each name and value. Quoted punctuation and `main` stay, as does the `*`
/// that tells a missing `&` from a needless one.
pub fn gist(message: &str) -> String {
    let blank = |found: &Captures| match found[0].trim_matches(['`', '\'', '"', '‘', '’']) {
        kept if kept == "main" || !kept.contains(char::is_alphanumeric) => format!("'{kept}'"),
        pointer if pointer.ends_with('*') => "_*".to_owned(),
        _ => "_".to_owned(),
    };
    PARTICULAR.replace_all(message, blank).into_owned()
}
