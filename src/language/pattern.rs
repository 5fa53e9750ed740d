//! Patterns that are made from a table or a name, and applied to a source or a compiler's message.

use regex::Error;
use regex::bytes::{Regex, RegexBuilder};

/// `pattern`, in which `\w`, `\s` and `\b` know only ASCII. With all of Unicode, `\w{1,100}` takes
/// 400 times as long to compile. There is none if a name in the pattern is absurdly long.
fn compile(pattern: &str) -> Option<Regex> {
    match RegexBuilder::new(pattern).unicode(false).build() {
        Err(Error::CompiledTooBig(_)) => None,
        built => Some(built.expect("a valid pattern")),
    }
}

pub fn matches(pattern: &str, text: &str) -> bool {
    compile(pattern).is_some_and(|it| it.is_match(text.as_bytes()))
}

/// The first group of each match of `pattern` in `text`.
pub fn groups<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let Some(regex) = compile(pattern) else { return Vec::new() };
    regex.captures_iter(text.as_bytes()).filter_map(|it| text.get(it.get(1)?.range())).collect()
}

/// The latest of the `releases` whose pattern matches `text`.
pub fn latest_release<R: Ord + Copy>(releases: &[(R, &str)], text: &str) -> Option<R> {
    releases.iter().filter(|(_, pattern)| matches(pattern, text)).map(|&(release, _)| release).max()
}
