//! Which files hold tests, and where in its file each test is.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::framework::ListedTest;
use crate::language::cargo::is_source;
use crate::language::scan::{Syntax, block_length, code_tokens, offset};
use crate::text::{line_at, pattern};

/// An attribute such as `#[test]`, `#[tokio::test]` or `#[rstest]`, or a macro that may make tests.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"#\[\s*(\w+::)*(\w*test\w*|quickcheck)\b|(?m)^(\w+::)*\w+!\s*[({\[]")
});

pub fn has_tests(name: &Path, text: &str) -> bool {
    let is_for_data =
        |found: &str| ["thread_local!", "lazy_static!"].iter().any(|it| found.contains(it));
    is_source(name)
        && !name.ends_with("mod.rs")
        && TEST.find_iter(text).any(|found| !is_for_data(found.as_str()))
}

/// A test file's words.
pub struct Outline<'a> {
    text: &'a str,
    tokens: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, tokens: code_tokens(Syntax::Rust, text) }
    }

    /// The tests that libtest has printed as `listed`, in the order of the file.
    pub fn tests(&self, listed: &str) -> Vec<ListedTest> {
        let ids = listed.lines().filter_map(|line| line.strip_suffix(": test"));
        let mut tests: Vec<_> = ids.map(|id| self.test(id)).collect();
        tests.sort_by_key(|test| test.line);
        tests
    }

    /// A macro such as `#[test_case]` makes a module of a function, and names each test after its
    /// arguments. So what follows the name of a function is a variant.
    fn test(&self, id: &str) -> ListedTest {
        let found = self.find(id);
        let function = found.filter(|&(index, _)| self.is_function(index));
        let (name, rest) = id.split_at(function.map_or(id.len(), |(_, length)| length));
        ListedTest {
            id: id.into(),
            name: name.into(),
            variant: rest.strip_prefix("::").map(Into::into),
            line: found.map(|(index, _)| self.line(index)),
            ..ListedTest::default()
        }
    }

    /// The first and the last line of the function of the test `id`.
    pub fn lines(&self, id: &str) -> Option<[u32; 2]> {
        let (index, _) = self.find(id).filter(|&(index, _)| self.is_function(index))?;
        Some([index, index + block_length(&self.tokens[index..]) - 1].map(|it| self.line(it)))
    }

    /// The token of the last part of `id` that the file has, and the length of `id` to there.
    fn find(&self, id: &str) -> Option<(usize, usize)> {
        let (mut scope, mut found) = (0..self.tokens.len(), None);
        for part in id.split("::") {
            let length = offset(id, part) + part.len();
            let keywords = if length == id.len() { ["fn", "mod"] } else { ["mod", "fn"] };
            let mut depth = 0_i32;
            let places = scope.clone().filter_map(|index| {
                let token = self.tokens[index];
                depth += i32::from(token == "{") - i32::from(token == "}");
                let before = self.tokens[index.saturating_sub(1)];
                let rank = keywords.iter().position(|it| *it == before).unwrap_or(keywords.len());
                (token == part.trim_start_matches("r#")).then_some((rank, depth, index))
            });
            let Some((rank, _, index)) = places.min() else { continue };
            found = Some((index, length));
            if self.is_function(index) {
                break;
            }
            let is_closed = self.tokens.get(index + 1) == Some(&";");
            if rank < keywords.len() {
                scope =
                    index..index + if is_closed { 0 } else { block_length(&self.tokens[index..]) };
            }
        }
        found
    }

    fn is_function(&self, index: usize) -> bool {
        self.tokens[..index].ends_with(&["fn"])
    }

    fn line(&self, index: usize) -> u32 {
        line_at(self.text, offset(self.text, self.tokens[index])) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_found_in_its_own_module() {
        let text = "mod a {\n fn same() {}\n}\nmod b {\n fn same<'a>() {\n }\n}\nfn same() {}\n\
            cases!(made: 1);\n#[test_case(2, 4)]\nfn double() {}";
        let outline = Outline::of(text);
        let ids = "a::same: test\nb::same: test\ndouble::_2_4: test\nmade: test\nsame: test\n";
        let show = |it: ListedTest| format!("{} {:?} {}", it.name, it.variant, it.line.unwrap());
        let found: Vec<_> = outline.tests(ids).into_iter().map(show).collect();
        let plain = ["a::same None 2", "b::same None 5", "same None 8", "made None 9"];
        assert_eq!(found, [&plain[..], &["double Some(\"_2_4\") 11"]].concat());
        assert_eq!(outline.lines("b::same"), Some([5, 6]));
    }
}
