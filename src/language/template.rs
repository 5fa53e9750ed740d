//! The `{placeholders}` in a language's commands.

use std::ffi::{OsStr, OsString};

use crate::units::{GIB, KIB, MIB};

const PROGRAM_NAMES: [&str; 8] =
    ["main", "sources", "includes", "flags", "exe", "dir", "class", "stem"];
const SIZE_NAMES: [&str; 4] = ["memory_mib", "heap_mib", "half_heap_mib", "stack_kib"];

/// What a runtime such as the JVM takes of the memory limit before the program has any.
const RUNTIME_OVERHEAD: u64 = 48 * MIB;
const MIN_HEAP: u64 = 8 * MIB;
/// The JVM refuses a stack larger than 1 GiB.
const MAX_STACK: u64 = GIB - MIB;
/// A stack's size must be a multiple of the page size, and no common page is larger than this.
const MAX_PAGE: u64 = 64 * KIB;

/// The values of placeholders, by name. A later value hides an earlier one of the same name.
#[derive(Debug, Clone, Default)]
pub struct Values(Vec<(&'static str, Vec<OsString>)>);

impl Values {
    pub fn one(self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.many(name, [value])
    }

    pub fn many(
        mut self,
        name: &'static str,
        values: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        self.0.push((name, values.into_iter().map(Into::into).collect()));
        self
    }

    /// Adds heap and stack sizes that fit in `memory` bytes. The stack gets four fifths of the
    /// heap's size, so that a runtime reports its overflow before the memory limit is reached.
    pub fn sized(self, memory: u64) -> Self {
        let heap = memory.saturating_sub(RUNTIME_OVERHEAD).max(MIN_HEAP);
        let stack = (heap / 5 * 4).min(MAX_STACK) / MAX_PAGE * MAX_PAGE;
        self.one("memory_mib", (memory / MIB).to_string())
            .one("heap_mib", (heap / MIB).to_string())
            .one("half_heap_mib", (heap / 2 / MIB).to_string())
            .one("stack_kib", (stack / KIB).to_string())
    }

    /// Fills in a command. A word that is just a placeholder becomes one word for each value.
    pub fn command(&self, words: &[String]) -> Vec<OsString> {
        let expand = |word: &String| match self.leading(word) {
            Some((values, "")) => values.to_vec(),
            _ => vec![self.word(word)],
        };
        words.iter().flat_map(expand).collect()
    }

    /// Fills in one word. Values are not searched for placeholders: a file name may hold braces.
    pub fn word(&self, mut rest: &str) -> OsString {
        let mut word = OsString::new();
        while let Some(brace) = rest.find('{') {
            word.push(&rest[..brace]);
            let (value, after) = match self.leading(&rest[brace..]) {
                Some((values, after)) => (values.join(OsStr::new(" ")), after),
                None => ("{".into(), &rest[brace + 1..]),
            };
            word.push(value);
            rest = after;
        }
        word.push(rest);
        word
    }

    /// The values of the placeholder that `text` begins with, and the text after it.
    fn leading<'a>(&self, text: &'a str) -> Option<(&[OsString], &'a str)> {
        let (name, after) = text.strip_prefix('{')?.split_once('}')?;
        let (_, values) = self.0.iter().rfind(|(known, _)| *known == name)?;
        Some((values, after))
    }
}

/// The first unknown `{name}` in `word`, and all the known names.
pub fn unknown_placeholder(word: &str) -> Option<(&str, Vec<&'static str>)> {
    let known = [&PROGRAM_NAMES[..], &SIZE_NAMES].concat();
    placeholders(word).find(|name| !known.contains(name)).map(|name| (name, known))
}

/// Each `{name}` in `word`. `${name}` is left to a shell.
pub fn placeholders(word: &str) -> impl Iterator<Item = &str> {
    let opened = word.match_indices('{').filter(|(brace, _)| !word[..*brace].ends_with('$'));
    let names = opened.filter_map(|(brace, _)| Some(word[brace + 1..].split_once('}')?.0));
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    names.filter(is_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_spread_and_values_stay_text() {
        let values = Values::default().many("sources", ["a b.c", "{exe}.c"]).one("exe", "p");
        let words = ["cc", "-o{exe}", "{sources}", "x{sources}", "{work}"].map(String::from);
        let filled = ["cc", "-op", "a b.c", "{exe}.c", "xa b.c {exe}.c", "{work}"];
        assert_eq!(values.command(&words), filled);
    }

    #[test]
    fn only_a_plain_unknown_name_is_a_mistake() {
        assert_eq!(unknown_placeholder("-f{file}").map(|(name, _)| name), Some("file"));
        assert_eq!(unknown_placeholder("{main} ${home} {} { a }"), None);
    }
}
