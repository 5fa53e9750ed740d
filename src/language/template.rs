//! The `{placeholders}` in a language's commands.

use std::ffi::{OsStr, OsString};

use crate::units::{GIB, KIB, MIB};

const NAMES: [&str; 12] = [
    "main",
    "sources",
    "includes",
    "flags",
    "exe",
    "dir",
    "class",
    "stem",
    "memory_mib",
    "heap_mib",
    "half_heap_mib",
    "stack_kib",
];

/// What a runtime such as the JVM takes of the memory limit before the program has any.
const RUNTIME: u64 = 48 * MIB;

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

    /// Heap and stack sizes that fit in `memory` bytes. The stack's is the smaller, so that a
    /// runtime reports its overflow before the memory limit is reached.
    pub fn sized(self, memory: u64) -> Self {
        let heap = memory.saturating_sub(RUNTIME).max(8 * MIB);
        let stack = (heap / 5 * 4).min(GIB - MIB);
        self.one("memory_mib", (memory / MIB).to_string())
            .one("heap_mib", (heap / MIB).to_string())
            .one("half_heap_mib", (heap / 2 / MIB).to_string())
            .one("stack_kib", (stack / KIB / 64 * 64).to_string())
    }

    /// A word that is just a placeholder becomes as many words as that has values.
    pub fn command(&self, words: &[String]) -> Vec<OsString> {
        let expand = |word: &String| match self.leading(word) {
            Some((values, "")) => values.to_vec(),
            _ => vec![self.word(word)],
        };
        words.iter().flat_map(expand).collect()
    }

    /// Values are never searched for placeholders themselves: a file name may hold braces.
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

    fn leading<'a>(&self, text: &'a str) -> Option<(&[OsString], &'a str)> {
        let (name, after) = text.strip_prefix('{')?.split_once('}')?;
        let (_, values) = self.0.iter().rfind(|(known, _)| *known == name)?;
        Some((values, after))
    }
}

/// A `{name}` in `word` that means nothing, with the names that do. `${name}` is a shell's.
pub fn unknown_placeholder(word: &str) -> Option<(&str, &'static [&'static str])> {
    let opened = word.match_indices('{').filter(|(at, _)| !word[..*at].ends_with('$'));
    let names = opened.filter_map(|(at, _)| Some(word[at + 1..].split_once('}')?.0));
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    names.filter(is_name).find(|name| !NAMES.contains(name)).map(|name| (name, &NAMES[..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_spread_and_values_stay_text() {
        let values = Values::default().many("sources", ["a b.c", "{exe}.c"]).one("exe", "p");
        let words = ["cc", "-o{exe}", "{sources}", "x{sources}", "{work}"].map(String::from);
        assert_eq!(
            values.command(&words),
            ["cc", "-op", "a b.c", "{exe}.c", "xa b.c {exe}.c", "{work}"]
        );
    }

    #[test]
    fn only_a_plain_unknown_name_is_a_mistake() {
        assert_eq!(unknown_placeholder("-f{file}").map(|(name, _)| name), Some("file"));
        assert_eq!(unknown_placeholder("{main} ${home} {} { a }"), None);
    }
}
