//! Finds the syntax of later Pythons in a source. What an earlier one says of it is a matter of chance.

use std::collections::BTreeSet;

use super::pattern::groups;
use super::scan::{Syntax, code_tokens, identifiers, is_identifier_char, lists, offset};

/// How deeply literals may nest in the fields of f-strings.
const MAX_NESTING: usize = 32;
/// A colon after one of these begins a body, and no annotation.
const BEFORE_BODY: &str = "else except finally lambda try";

/// The minor number of each release of Python 3 whose syntax in `source` may have drawn `complaint`.
pub fn releases_used(source: &str, complaint: &str) -> Vec<u32> {
    let (statements, mut releases) = (statements(source), Vec::new());
    if complaint.contains("SyntaxError") {
        releases.extend(statements.iter().filter_map(|it| release_of(it)));
        let mut literals = Literals { rest: source, has_free_field: false };
        releases.extend(literals.code(0).filter(|()| literals.has_free_field).map(|()| 12));
    }
    // Annotations are no longer evaluated, so they may name what is defined later, or never.
    let unknown = BTreeSet::from_iter(groups(r"NameError: name '([^']+)'", complaint));
    let blamed = BTreeSet::from_iter(groups(r"\bline (\d+)", complaint));
    let ends = Vec::from_iter(source.match_indices('\n').map(|(at, _)| at));
    let line = |token| (ends.partition_point(|&at| at < offset(source, token)) + 1).to_string();
    let mut annotated = statements.iter().flat_map(|it| annotations(it));
    let is_blamed = annotated.any(|it| unknown.contains(it) && blamed.contains(&*line(it)));
    releases.extend(is_blamed.then_some(14));
    releases
}

fn depth_after(depth: usize, token: &str) -> usize {
    (depth + usize::from("([{".contains(token))).saturating_sub(usize::from(")]}".contains(token)))
}

/// The tokens of each statement, whose lines a bracket or a backslash may join.
fn statements(source: &str) -> Vec<Vec<&str>> {
    let (mut all, mut depth, mut end) = (Vec::<Vec<&str>>::new(), 0, 0);
    for token in code_tokens(Syntax::Python, source) {
        let start = offset(source, token);
        let is_new = depth == 0 && source[end..start].contains('\n');
        match all.last_mut() {
            Some(last) if !is_new || last.ends_with(&["\\"]) => last.push(token),
            _ => all.push(vec![token]),
        }
        (depth, end) = (depth_after(depth, token), start + token.len());
    }
    all
}

/// The release that brought this kind of `statement`, if it is a recent one.
fn release_of(statement: &[&str]) -> Option<u32> {
    let is_name = |word: &str| word.starts_with(is_identifier_char);
    match *statement.strip_prefix(&["async"]).unwrap_or(statement) {
        ["match", .., ":"] => Some(10),
        ["except", "*", ..] => Some(11),
        ["type", name, "=" | "[", ..] | ["class", name, "[", ..] if is_name(name) => Some(12),
        ["def", _, "[", ..] if statement.windows(2).any(|it| it == ["]", "("]) => Some(12),
        _ => None,
    }
}

/// The tokens of `statement` that stand in an annotation.
fn annotations<'a>(statement: &[&'a str]) -> Vec<&'a str> {
    let is_def = matches!(statement, ["def", ..] | ["async", "def", ..]);
    let is_variable = matches!(statement, [name, ":", ..] if !lists(BEFORE_BODY, name));
    let (mut found, mut depth, mut is_inside, mut is_default) = (Vec::new(), 0, false, false);
    for &token in statement.iter().filter(|_| is_def || is_variable) {
        depth = depth_after(depth, token);
        match (is_def, depth, token) {
            (true, 0, ":") | (false, 0, "=" | ";") => break,
            (true, 0, ">") | (false, 0, ":") => is_inside = true,
            (true, 1, ":") => is_inside = !is_default,
            (true, 1, "," | "=") => (is_inside, is_default) = (false, token == "="),
            _ => found.extend(is_inside.then_some(token)),
        }
    }
    found
}

/// Reads literals as Python 3.12 does. Each step gives `None` for what that rejects too.
struct Literals<'a> {
    rest: &'a str,
    /// Whether a field of an f-string holds that string's own quotes, a backslash or a line end.
    has_free_field: bool,
}

impl Literals<'_> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    /// Reads the whole source, or with some `nesting` the expression of a field.
    fn code(&mut self, nesting: usize) -> Option<()> {
        let (mut depth, mut has_fields) = (0_usize, false);
        while depth > 0 || nesting == 0 || !self.rest.starts_with(['}', ':']) {
            if let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| self.eat(it)) {
                self.text(quote, std::mem::take(&mut has_fields), nesting)?;
            } else if self.rest.starts_with(is_identifier_char) {
                let word = identifiers(self.rest).next()?;
                has_fields = lists("f fr rf", &word.to_lowercase());
                self.rest = &self.rest[word.len()..];
            } else {
                has_fields = false;
                match self.take() {
                    None => return (nesting == 0 && depth == 0).then_some(()),
                    Some('#') => self.rest = self.rest.trim_start_matches(|c| c != '\n'),
                    Some('(' | '[' | '{') => depth += 1,
                    Some(')' | ']' | '}') => depth = depth.checked_sub(1)?,
                    Some(_) => {}
                }
            }
        }
        Some(())
    }

    fn text(&mut self, quote: &str, has_fields: bool, nesting: usize) -> Option<()> {
        while !self.eat(quote) {
            match self.take()? {
                '\n' if quote.len() == 1 => return None,
                '\\' if !self.rest.starts_with('{') && !self.eat("\r\n") => _ = self.take(),
                '{' if has_fields && !self.eat("{") => self.field(quote, nesting + 1)?,
                _ => {}
            }
        }
        Some(())
    }

    fn field(&mut self, quote: &str, nesting: usize) -> Option<()> {
        let start = (nesting < MAX_NESTING).then_some(self.rest)?;
        self.code(nesting)?;
        let code = &start[..start.len() - self.rest.len()];
        self.has_free_field |= code.contains(quote)
            || code.contains('\\')
            || (quote.len() == 1 && code.contains('\n'));
        // What follows a colon is a format, which may have fields of its own.
        while !self.eat("}") {
            if self.rest.starts_with(quote) {
                return None;
            } else if self.take()? == '{' {
                self.field(quote, nesting + 1)?;
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_syntax_error_asks_for_the_release_that_takes_the_source() {
        for (source, release) in [
            (r#"print(f"{a} {d["1st"]}")"#, Some(12)),
            (r#"f"{"\n".join(a)}""#, Some(12)),
            (r#"f"{'\n'.join(a)}""#, Some(12)),
            (r#"f"{"✓" if a else "isn't":>{n}}""#, Some(12)),
            (r##"f"{a}{"#" * 0}" # it's"##, Some(12)),
            ("f'{', '.join(a)}'", Some(12)),
            ("f'{a +\n b}'", Some(12)),
            ("type P = int", Some(12)),
            ("def f[T](a: T): pass", Some(12)),
            ("match a:\n  case 1: pass", Some(10)),
            ("print(f\"{a\", b)\nif a: print(\"}\")", None),
            (r#"print(f"{d["a]}")"#, None),
            (r#"print(f"{d["a"]}""#, None),
            (r#"f"{d['a']:{n}} {{" "}}\n" +"#, None),
            (r#""{d["a"]}""#, None),
            ("'''\ntype P = int\n''' +", None),
            ("def f[a]: pass", None),
        ] {
            assert_eq!(releases_used(source, "SyntaxError").pop(), release, "{source}");
            assert_eq!(releases_used(source, "IndentationError").pop(), None);
        }
    }

    #[test]
    fn an_unknown_name_asks_for_a_later_release_only_in_an_annotation() {
        for (source, line, is_later) in [
            ("def f(self, a=1, other: list[N] = None): pass", 1, true),
            ("def f(\n  self,\n) -> N:\n  pass", 3, true),
            ("class N:\n  kids: dict[str, N] = field(default_factory=dict)", 2, true),
            ("def f(a: int = N): pass", 1, false),
            ("def f(a: int) -> int: return N", 1, false),
            ("a: int = N", 1, false),
            ("d = {\n  k: N,\n}", 2, false),
            ("if a: pass\nelse: N", 2, false),
            ("N()\ndef f(a: N): pass", 1, false),
        ] {
            let complaint =
                format!("File \"a.py\", line {line}\nNameError: name 'N' is not defined");
            assert_eq!(releases_used(source, &complaint) == [14], is_later, "{source}");
        }
    }
}
