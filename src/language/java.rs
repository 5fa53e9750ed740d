//! What Java needs to know of a source: the name its file must have, and the class to start.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Comments and literals come first, so that nothing inside them counts as a word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[\w$.\u{80}-\u{10FFFF}]+|[{};(]"#;
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The public top-level type, after which the file must be named.
    pub public: Option<String>,
    /// The full name of the class that has `main`.
    pub main: Option<String>,
}

pub fn outline(source: &str) -> Outline {
    let tokens = TOKEN.find_iter(source).map(|token| token.as_str());
    let tokens: Vec<_> = tokens.filter(|token| !token.starts_with(['/', '"', '\''])).collect();
    let mut outline = Outline::default();
    let mut package = String::new();
    // For each open brace, the type whose body it begins.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut public, mut main_depth) = (None, false, usize::MAX);
    for at in 0..tokens.len() {
        match tokens[at..] {
            ["package", name, ..] if open.is_empty() => package = format!("{name}."),
            ["public", ..] if open.is_empty() => public = true,
            ["class" | "interface" | "enum", name, ..] | ["record", name, "(", ..] => {
                if std::mem::take(&mut public) {
                    outline.public.get_or_insert_with(|| name.to_owned());
                }
                declared = Some(name);
            }
            ["void", "main", "(", ..] => {
                let types: Vec<_> = open.iter().flatten().copied().collect();
                // The public class's `main` wins over a helper's, and an outer one over an inner.
                let is_public = types.first().copied() == outline.public.as_deref();
                let depth = types.len() + if is_public { 0 } else { 100 };
                if !types.is_empty() && depth < main_depth {
                    main_depth = depth;
                    outline.main = Some(format!("{package}{}", types.join("$")));
                }
            }
            ["{", ..] => open.push(declared.take()),
            ["}", ..] => drop(open.pop()),
            _ => {}
        }
    }
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_public_class_and_its_main() {
        let source = r#"package edu.lab1; // public class Wrong
            class Helper { static void main(String[] a) { char c = '}'; } }
            public final class 迷宫 { String s = "class X {"; Object o = Helper.class;
                public static void main(String[] a) {} }"#;
        let expected =
            Outline { public: Some("迷宫".into()), main: Some("edu.lab1.迷宫".into()) };
        assert_eq!(outline(source), expected);
    }

    #[test]
    fn main_may_be_in_an_inner_class_that_is_not_public() {
        let outline =
            outline("class A { public static class B { static void main(String[] a) {} } }");
        assert_eq!(outline, Outline { public: None, main: Some("A$B".into()) });
    }
}
