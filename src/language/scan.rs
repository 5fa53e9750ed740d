//! Reads sources for their imports and tokens. This is rough: the compiler decides.

mod code;
mod hollow;
mod locals;
mod loops;
mod outline;
mod returns;
mod uses;
mod variables;

use std::path::{Path, PathBuf};

pub(super) use code::tokens_and_comments;
pub use code::{Syntax, code_tokens};
pub use hollow::{Hollow, hollowed};
pub use locals::{Local, unset_locals};
pub use loops::{Loop, LoopKind, bodiless_loop, loops};
pub use outline::{Item, Kind, outermost, outline};
pub use returns::{may_return_nothing, truncates_result};
pub use uses::uses_of;

/// How deeply modules may nest. Without a bound, a long name would cost its length squared.
pub(super) const MAX_MODULE_DEPTH: usize = 8;
/// How many imports of one source are followed: far more than any real source has.
pub(super) const MAX_IMPORTS: usize = 2000;
/// How many loops of a source are read. Nested loops cost their number squared.
pub(super) const MAX_LOOPS: usize = 500;

/// The relative paths that one import may mean, the likeliest first.
pub type Import = Vec<PathBuf>;

/// The files that a program opens beside itself: tables, and sources that it starts as workers.
/// Any other source that it names is a program that it tests.
pub fn opened_files(text: &str, is_source: impl Fn(&Path) -> bool) -> Vec<&Path> {
    const OWN_PATH: [&str; 4] = ["__file__", "__dirname", "import.meta", "getResource"];
    if !OWN_PATH.iter().any(|variable| text.contains(variable)) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for code in text.lines().map(|line| before(before(line, "#"), "//")) {
        found
            .extend(quoted_names(code).filter(|name| !is_source(name) || code.contains("Worker(")));
    }
    found
}

/// All that stands in quotes in `text`, as relative paths.
pub fn quoted_names(text: &str) -> impl Iterator<Item = &Path> {
    let names = text.lines().flat_map(quoted).take(10 * MAX_IMPORTS);
    names.map(|name| Path::new(name.trim_start_matches('/')))
}

/// Imports by a name in quotes, as JavaScript and most other script languages write them.
pub(super) fn quoted_imports(file: &Path, text: &str) -> Vec<Import> {
    const KEYWORDS: [&str; 5] = ["require", "import", "from", "load", "source"];
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let suffixes = [&format!(".{extension}"), "", ".js", ".json", "/index.js"];
    let lines = text.lines().filter(|line| KEYWORDS.iter().any(|keyword| line.contains(keyword)));
    let import = |name| suffixes.iter().map(|suffix| format!("{name}{suffix}").into()).collect();
    lines.map(str::trim).flat_map(quoted).map(import).collect()
}

/// The parts of `line` that stand in quotes of any kind.
pub(super) fn quoted(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'', '`']).skip(1).step_by(2).filter(|name| !name.is_empty())
}

/// `text` up to the first `mark`, or all of it.
pub fn before<'a>(text: &'a str, mark: &str) -> &'a str {
    text.split_once(mark).map_or(text, |(start, _)| start)
}

/// Whether `word` is among the words of `list`.
pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

pub(super) fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_identifier_char)
}

/// Every run of letters, digits and underscores in `text`, even in comments and literals.
pub fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_identifier_char(c)).filter(|identifier| !identifier.is_empty())
}

/// The identifiers and the single punctuation marks of `text`, outside C's comments and literals.
pub fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let comment_length =
            |close: &str| text[2..].find(close).map_or(text.len(), |inner| 2 + inner + close.len());
        let (length, is_token) = match first {
            '/' if text.starts_with("//") => (comment_length("\n"), false),
            '/' if text.starts_with("/*") => (comment_length("*/"), false),
            '"' | '\'' => (literal_length(text), false),
            _ if is_identifier_char(first) => (identifiers(text).next().map_or(1, str::len), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if is_token {
            tokens.push(&text[..length]);
        }
        text = &text[length..];
    }
    tokens
}

/// How many of `tokens` reach to the end of their first block. Braces that another block follows at
/// once are a literal's, as in Go's `range []int{1} {`.
pub fn block_length(tokens: &[&str]) -> usize {
    let mut depth = 0;
    let is_last = |(index, token): (usize, &&str)| {
        depth += i32::from(["(", "{"].contains(token)) - i32::from([")", "}"].contains(token));
        depth < 0 || (depth == 0 && *token == "}" && tokens.get(index + 1) != Some(&"{"))
    };
    tokens.iter().enumerate().position(is_last).map_or(tokens.len(), |last| last + 1)
}

/// A literal that is not closed ends with its line.
fn literal_length(text: &str) -> usize {
    let (bytes, mut is_escaped) = (text.as_bytes(), false);
    let inner = bytes[1..].iter().position(|&byte| {
        let is_end = !is_escaped && (byte == bytes[0] || byte == b'\n');
        is_escaped = !is_escaped && byte == b'\\';
        is_end
    });
    inner.map_or(text.len(), |inner| inner + "\"\"".len())
}

/// Where `token`, which is a slice of `text`, begins.
pub fn offset(text: &str, token: &str) -> usize {
    token.as_ptr().addr() - text.as_ptr().addr()
}

/// The number, from 1, of the line of `text` on which its slice `token` begins.
fn line_of(text: &str, token: &str) -> usize {
    text[..offset(text, token)].matches('\n').count() + 1
}

/// By how much `token` changes the depth of brackets of any kind.
fn depth_change(token: &str) -> i32 {
    i32::from(["(", "[", "{"].contains(&token)) - i32::from([")", "]", "}"].contains(&token))
}

/// The length of the first token, with all up to its partner if it opens a bracket.
pub(super) fn group(tokens: &[&str]) -> usize {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth += depth_change(token);
        depth <= 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1)
}
