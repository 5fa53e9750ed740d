//! Empties the functions of a source, by making each end before its first statement.
//!
//! The rest of the text stays, so what it imports and declares is still used and still builds.

use super::code::{Syntax, code_tokens};
use super::{depth_change, is_word, offset};
use crate::language::definition::Language;

/// These begin a statement that has brackets and a block, as a function does.
const STATEMENTS: [&str; 11] = [
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "try",
    "synchronized",
    "new",
    "record",
    "with",
    "constructor",
];
const NUMBERS: [&str; 16] = [
    "int", "long", "short", "byte", "float", "double", "unsigned", "size_t", "usize", "isize",
    "uint", "rune", "char", "i", "u", "f",
];

/// What an emptied function does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hollow {
    /// It returns nothing, zero, false or an empty value.
    Blank,
    /// It returns some other value.
    Arbitrary,
    Crash,
}

/// `text` with its functions emptied. Constructors stay as they are, and so does a function of whose
/// type no two values can be written without knowing more.
pub fn hollowed(language: &Language, text: &str, how: Hollow) -> String {
    let syntax = Syntax::of(language);
    let tokens = code_tokens(syntax, text);
    let insertion = |at: usize| match syntax {
        Syntax::Python => python(text, &tokens[at..], how),
        Syntax::Other => None,
        _ if tokens[at] != "{" => None,
        _ => {
            let values = values(syntax, result_type(syntax, &tokens[..at])?)?;
            Some((offset(text, tokens[at]) + 1, statement(syntax, values, how)))
        }
    };
    let (mut changed, mut done) = (String::new(), 0);
    for (place, added) in (0..tokens.len()).filter_map(insertion) {
        changed.extend([text.get(done..place).unwrap_or_default(), &added]);
        done = done.max(place);
    }
    changed + &text[done..]
}

/// Where to put which text, if `tokens` begin with a function.
fn python(text: &str, tokens: &[&str], how: Hollow) -> Option<(usize, String)> {
    let ["def", name, rest @ ..] = tokens else { return None };
    let mut depth = 0;
    let colon = rest.iter().find(|&&token| {
        depth += depth_change(token);
        depth == 0 && token == ":"
    });
    let after = offset(text, colon.filter(|_| !["__init__", "__new__"].contains(name))?) + 1;
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
    let line = text[after..].lines().find(is_code)?;
    let statement = match how {
        Hollow::Blank => "return None",
        Hollow::Arbitrary => "return 101",
        Hollow::Crash => "raise SystemError",
    };
    let indent = &line[..line.len() - line.trim_start().len()];
    let end = if offset(text, line) == after { ";" } else { "\n" };
    Some((offset(text, line), format!("{indent}{statement}{end}")))
}

/// The type that a function returns, if the block that follows `before` is a function's body.
fn result_type<'a>(syntax: Syntax, before: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let mut head = before.rsplit(|it| ["{", "}", ";"].contains(it)).next()?;
    let keyword = match syntax {
        Syntax::Rust => Some("fn"),
        Syntax::Go => Some("func"),
        _ => None,
    };
    if let Some(keyword) = keyword {
        head = &head[head.iter().rposition(|it| *it == keyword)?..];
    }
    if syntax == Syntax::Rust {
        let head = head.split(|it| *it == "where").next()?;
        let arrow = head.windows(3).rposition(|it| it == [")", "-", ">"]);
        return arrow.map(|at| &head[at + 3..]).or(head.ends_with(&[")"]).then_some(&[]));
    }
    let close = head.iter().rposition(|it| *it == ")")?;
    let mut depth = 0;
    let open = head[..=close].iter().rposition(|&token| {
        depth += i32::from(token == ")") - i32::from(token == "(");
        depth == 0
    })?;
    let (lead, after) = (&head[..open], &head[close + 1..]);
    let is_statement = lead.iter().rev().take(2).any(|it| STATEMENTS.contains(it));
    match (syntax, lead, after) {
        // Brackets after brackets hold several results.
        (Syntax::Go, [.., ")"], _) => None,
        (Syntax::Go, ..) => Some(after),
        (Syntax::JavaScript, _, [] | ["=", ">"]) if !is_statement => Some(&["int"]),
        (Syntax::JavaScript, ..) => None,
        (_, _, [] | ["throws" | "const" | "noexcept" | "override", ..]) if !is_statement => {
            let (name, mut written) = lead.split_last()?;
            while let [start @ .., _, ":", ":"] = written {
                written = start;
            }
            let last = written.len().checked_sub(1).filter(|_| is_word(name))?;
            Some(&written[last..])
        }
        _ => None,
    }
}

/// A blank value of this type, and another. Both are empty for a function that returns nothing.
fn values(syntax: Syntax, written: &[&str]) -> Option<[String; 2]> {
    let is_number = |name: &str| {
        NUMBERS.contains(&name.trim_end_matches("_t").trim_end_matches(char::is_numeric))
            || NUMBERS.contains(&name)
    };
    let inside = |inner| values(syntax, inner).map(|[_, other]| other).filter(|it| !it.is_empty());
    Some(match (syntax, written) {
        (_, [] | ["void"]) => Default::default(),
        (_, ["bool" | "boolean"]) => ["false", "true"].map(Into::into),
        (Syntax::JavaScript, _) => ["undefined", "101"].map(Into::into),
        (Syntax::Rust, ["char"]) => ["' '", "'x'"].map(Into::into),
        (Syntax::Rust, [name]) if is_number(name) => ["0 as _", "101 as _"].map(Into::into),
        (_, [name]) if is_number(name) => ["0", "101"].map(Into::into),
        (Syntax::Rust, ["String"]) => ["\"\".into()", "\"x\".into()"].map(Into::into),
        (_, ["String" | "string"] | ["&", "str"]) => ["\"\"", "\"x\""].map(Into::into),
        (Syntax::Rust, ["Option", "<", inner @ .., ">"]) => {
            ["None".into(), format!("Some({})", inside(inner)?)]
        }
        (Syntax::Rust, ["Vec", "<", inner @ .., ">"]) => {
            ["vec![]".into(), format!("vec![{}]", inside(inner)?)]
        }
        _ => return None,
    })
}

/// Compilers refuse code after a plain `return`, or warn of it.
fn statement(syntax: Syntax, [blank, other]: [String; 2], how: Hollow) -> String {
    let action = match (how, syntax) {
        (Hollow::Blank, _) => format!("return {blank}"),
        (Hollow::Arbitrary, _) => format!("return {other}"),
        (Hollow::Crash, Syntax::Rust) => "panic!()".into(),
        (Hollow::Crash, Syntax::Go) => "panic(1)".into(),
        (Hollow::Crash, Syntax::C) => "__builtin_trap()".into(),
        (Hollow::Crash, _) => "throw new Error()".into(),
    };
    let condition = if matches!(syntax, Syntax::Rust | Syntax::Go) { "true" } else { "(1 < 2)" };
    format!(" if {condition} {{ {action}; }};")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Languages;

    /// Each `@` stands for what is put there.
    #[test]
    fn each_function_of_a_known_type_ends_at_once() {
        let languages = Languages::builtin();
        for (name, marked, returned) in [
            (
                "a.py",
                "def f(x: int = {1: 2}) -> int:  # a\n\n@  'b'\n  return x\n",
                "  return 101\n",
            ),
            ("a.py", "class A:\n  def __init__(s): pass\n  def f(s):@ return 1", " return 101;"),
            (
                "a.rs",
                "fn f<T>(x: T) -> Option<Vec<u8>> where T: A {@ if g() { 1 } }",
                "Some(vec![101 as _])",
            ),
            ("a.rs", "impl A { fn new() -> Self { A } fn f(&mut self) {@ match g() {} } }", ""),
            ("A.java", "class A { public A() { if (f()) {} } long f() throws B {@ } }", "101"),
            (
                "A.java",
                "record A(int b) { int[] f() { for (int c : d) {} } boolean g() {@} }",
                "true",
            ),
            ("a.cpp", "A::A() : b(1) {} std::string A::f(int c) const {@ while (c) {} }", "\"x\""),
            ("a.go", "func (a A) F(b int) float64 {@ if g() {} }\nfunc G() (int, error) {}", "101"),
            ("a.js", "function f() {@ if (a) {} } const g = (b) => {@ for (;;) {} }", "101"),
        ] {
            let added = match name {
                "a.py" => returned.to_owned(),
                "a.rs" | "a.go" => format!(" if true {{ return {returned}; }};"),
                _ => format!(" if (1 < 2) {{ return {returned}; }};"),
            };
            let (language, text) = (languages.of(name.as_ref()).unwrap(), marked.replace('@', ""));
            assert_eq!(hollowed(language, &text, Hollow::Arbitrary), marked.replace('@', &added));
        }
    }
}
