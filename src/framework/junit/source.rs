//! What a Java source declares and which names it uses. This is rough: the compiler decides.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::language::JAVA_EXTENSION;
use crate::text::pattern;

/// Comments and literals come first, so that nothing inside them counts as a token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let skipped = r#"//[^\n]*|/\*.*?\*/|""".*?"""|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'"#;
    let name = r"@?[0-9A-Za-z_$[^\x00-\x7F]]+(\.[0-9A-Za-z_$[^\x00-\x7F]]+)*(\.\*)?";
    pattern(&format!("(?s){skipped}|{name}|[{{}};]"))
});

/// The annotations of a test method end with one of these, as `@ParameterizedTest` does.
const TEST_MARKS: [&str; 4] = ["Test", "TestFactory", "TestTemplate", "Theory"];

/// The packages of the JDK, of the harness and of the usual libraries for tests.
const RESERVED: [&str; 10] = [
    "java.",
    "javax.",
    "junit.",
    "org.junit.",
    "org.opentest4j.",
    "org.hamcrest.",
    "org.assertj.",
    "org.mockito.",
    "com.google.common.",
    "judge.unit.",
];

#[derive(Debug, Clone, Default)]
pub struct Source {
    pub name: PathBuf,
    pub text: String,
    /// Its package, which is empty for the unnamed one.
    pub namespace: String,
    /// Its top-level types.
    pub classes: Vec<String>,
    /// The words of its code, each with all its dots, and an annotation with its `@`.
    pub names: BTreeSet<String>,
    /// The words in its strings, where `@MethodSource` and reflection name classes.
    quoted: BTreeSet<String>,
    /// Whether it declares a class that is not abstract, at the top or as a static member.
    has_concrete_class: bool,
    /// Whether a class that extends another is named like a test, or that other is.
    inherits_tests: bool,
}

/// Each token of `text` that is no comment, with its place.
pub fn tokens(text: &str) -> Vec<(Range<usize>, &str)> {
    let all = TOKEN.find_iter(text).map(|it| (it.range(), it.as_str()));
    all.filter(|(_, token)| !token.starts_with('/')).collect()
}

pub fn is_source(name: &Path) -> bool {
    name.extension().is_some_and(|it| it.eq_ignore_ascii_case(JAVA_EXTENSION))
}

pub fn is_reserved(namespace: &str) -> bool {
    RESERVED.iter().any(|it| format!("{namespace}.").starts_with(it))
}

impl Source {
    pub fn new(name: &Path, text: String) -> Self {
        let mut source = Self { name: name.into(), ..Self::default() };
        let tokens: Vec<_> = tokens(&text).into_iter().map(|(_, token)| token).collect();
        let (mut depth, mut start) = (0_usize, 0);
        for (at, &token) in tokens.iter().enumerate() {
            let (before, next) = (&tokens[start..at], tokens.get(at + 1).copied().unwrap_or("{"));
            match token {
                "{" => (depth, start) = (depth + 1, at + 1),
                "}" => (depth, start) = (depth.saturating_sub(1), at + 1),
                ";" => start = at + 1,
                "package" if depth == 0 => source.namespace = next.into(),
                "class" | "interface" | "@interface" | "enum" | "record" => {
                    source.classes.extend((depth == 0).then(|| next.to_owned()));
                    let has = |word| before.contains(&word);
                    source.has_concrete_class |= token == "class"
                        && !has("abstract")
                        && (depth == 0 || (has("static") && is_named_as_test(next)));
                }
                "extends" | "implements" => {
                    let own = before.iter().skip_while(|it| **it != "class").nth(1);
                    source.inherits_tests |=
                        own.is_some_and(|own| is_named_as_test(own) || next.contains("Test"));
                }
                _ if token.starts_with(['"', '\'']) => {
                    let words = token.split(|c: char| !c.is_alphanumeric() && c != '_');
                    source.quoted.extend(words.map(String::from));
                }
                _ => drop(source.names.insert(token.into())),
            }
        }
        Self { text, ..source }
    }

    /// Whether JUnit would find tests here. A base class has none of its own, and a suite only
    /// repeats those of other files.
    pub fn has_tests(&self) -> bool {
        let marks = self.names.iter().filter_map(|it| it.strip_prefix('@')?.rsplit('.').next());
        let is_marked = marks.clone().any(|it| TEST_MARKS.iter().any(|end| it.ends_with(end)));
        let is_suite = marks.clone().any(|it| ["Suite", "SuiteClasses"].contains(&it));
        let is_old_base =
            self.words().any(|it| it == "TestCase") && !self.text.contains("void test");
        self.has_concrete_class && (is_marked || (self.inherits_tests && !is_suite && !is_old_base))
    }

    /// Every word that may name a class.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let parts = self.names.iter().flat_map(|it| it.trim_start_matches('@').split('.'));
        parts.chain(self.quoted.iter().map(String::as_str))
    }

    /// The packages that it imports whole.
    pub fn wildcards(&self) -> impl Iterator<Item = &str> {
        let imported = self.names.iter().filter_map(|it| it.strip_suffix(".*"));
        imported.filter(|it| !it.rsplit('.').next().unwrap_or(it).starts_with(char::is_uppercase))
    }

    /// Whether it could stand in for a library. A class `org` would take every name that starts so.
    pub fn is_impostor(&self) -> bool {
        let is_top = |class: &String| RESERVED.iter().any(|it| it.split('.').next() == Some(class));
        is_reserved(&self.namespace) || self.classes.iter().any(is_top)
    }

    /// Whether the other source has the class that this one is there for.
    fn is_copy_of(&self, other: &Self) -> bool {
        let stem = self.name.file_stem().unwrap_or_default();
        let main = self.classes.iter().find(|it| stem == it.as_str()).or(self.classes.first());
        self.namespace == other.namespace && main.is_some_and(|it| other.classes.contains(it))
    }
}

fn is_named_as_test(class: &str) -> bool {
    ["Test", "Tests"].iter().any(|it| class.ends_with(it))
}

/// `sources` without each that is a copy of an earlier one.
pub fn distinct(sources: impl IntoIterator<Item = Source>) -> Vec<Source> {
    let mut kept = Vec::new();
    for source in sources {
        if !kept.iter().any(|it| source.is_copy_of(it)) {
            kept.push(source);
        }
    }
    kept
}

/// `used`, with all of `others` that it leads to.
pub fn with_used(mut used: Vec<Source>, mut others: Vec<Source>) -> Vec<Source> {
    let mut done = 0;
    while let Some(source) = used.get(done) {
        let mut words: BTreeSet<_> = source.words().collect();
        let siblings = used.iter().filter(|it| it.namespace == source.namespace);
        for class in siblings.flat_map(|it| &it.classes) {
            words.remove(&**class);
        }
        let is_named = |it: &mut Source| {
            let is_imported = !it.namespace.is_empty() && source.text.contains(&it.namespace);
            (it.namespace == source.namespace || is_imported)
                && it.classes.iter().any(|it| words.contains(&**it))
        };
        let found: Vec<_> = others.extract_if(.., is_named).collect();
        used.extend(found);
        done += 1;
    }
    used
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_class_that_junit_would_run_has_tests() {
        for (text, expected) in [
            ("class A { @Test void a() {} }", true),
            ("class A { @org.junit.jupiter.params.ParameterizedTest void a(int b) {} }", true),
            ("class ListTest extends Contract {}", true),
            ("class TestArray extends TestList {}", true),
            ("public class Old extends TestCase { public void testIt() {} }", true),
            ("abstract class A { @Test void a() {} static class BTest extends A {} }", true),
            ("abstract class A { @Test void a() {} static class Pair {} }", false),
            ("class Base extends TestCase { protected void setUp() {} }", false),
            ("interface Contract { @Test default void a() {} }", false),
            ("class TestNode extends Node { /* @Test */ String s = \"@Test\"; }", false),
            ("@RunWith(Suite.class) @Suite.SuiteClasses({A.class}) class AllTests {}", false),
        ] {
            assert_eq!(Source::new("A.java".as_ref(), text.into()).has_tests(), expected, "{text}");
        }
    }
}
