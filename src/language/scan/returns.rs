//! Tells whether a function in a source can end without giving a value.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Syntax, before, code_tokens, identifiers, is_identifier_char, offset};

/// Branches that are nested more deeply are not followed.
const MAX_DEPTH: usize = 16;

/// A `return` with no value, or the use of a call that has none.
static VOID: LazyLock<Regex> = LazyLock::new(|| {
    let calls =
        r"print|console\.log|[\w.\[\]()]+\.(sort|reverse|append|extend|insert|remove|forEach)";
    Regex::new(&format!(r"(?m)\breturn[ \t\r;]*$|(\breturn |= ?|print\()({calls})\("))
        .expect("a valid pattern")
});

/// A line of Python, as its indentation and its text.
type Line<'a> = (usize, &'a str);

/// Whether `text`, which is in Python or JavaScript, seems to have such a function, and to want
/// its value.
pub fn may_return_nothing(syntax: Syntax, text: &str) -> bool {
    let open =
        if syntax == Syntax::Python { by_indentation(text) } else { by_braces(syntax, text) };
    VOID.is_match(text) || open.into_iter().any(|(name, place)| is_wanted(name, place, text))
}

/// Whether a call of `name` outside its own `place` is used as a value. With no such call, it is
/// the case that calls it.
fn is_wanted(name: &str, place: Range<usize>, text: &str) -> bool {
    let call = format!("{name}(");
    let lines = text[..place.start].lines().chain(text[place.end..].lines());
    let is_inside_word = |before: &str| before.ends_with(is_identifier_char);
    let starts = lines.filter_map(|line| Some(line.split_once(&call)?.0));
    let starts = Vec::from_iter(starts.filter(|before| !is_inside_word(before)));
    let is_value =
        |before: &&str| before.contains(['(', '=', '[', '{']) || before.contains("return");
    starts.is_empty() || starts.iter().any(is_value)
}

/// The name and the place of each function that may fall off its end.
fn by_indentation(text: &str) -> Vec<(&str, Range<usize>)> {
    let code = text.lines().map(|line| (line.len() - line.trim_start().len(), line.trim()));
    let code = Vec::from_iter(code.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')));
    let open = (0..code.len()).filter_map(|index| {
        let name = before(code[index].1.strip_prefix("def ")?, "(").trim();
        let rest = &code[index + 1..];
        let function =
            &code[index..=index + rest.iter().take_while(|it| it.0 > code[index].0).count()];
        let (head, last) = (function[0].1, function.last()?.1);
        let place = offset(text, head)..offset(text, last) + last.len();
        (!name.starts_with("__") && !branch_ends(function, MAX_DEPTH)).then_some((name, place))
    });
    open.collect()
}

/// Whether a head such as `else:`, with the lines below it, always returns or raises.
fn branch_ends(lines: &[Line<'_>], depth: usize) -> bool {
    let ends = |line: &str| matches!(identifiers(line).next(), Some("return" | "raise"));
    let [(_, head), body @ ..] = lines else { return false };
    let Some(&(inner, _)) = body.first() else { return head.split(':').skip(1).any(ends) };
    let mut statements = body.chunk_by(|_, next| next.0 > inner).rev().peekable();
    let word = |lines: &[Line<'_>]| identifiers(lines[0].1).next().map(str::to_owned);
    match statements.peek() {
        Some(last) if depth > 0 && word(last).as_deref() == Some("else") => {
            let mut has_begun = false;
            let mut chain = statements.take_while(|it| {
                !std::mem::replace(
                    &mut has_begun,
                    !matches!(word(it).as_deref(), Some("else" | "elif")),
                )
            });
            chain.all(|branch| branch_ends(branch, depth - 1))
        }
        last => last.is_some_and(|it| ends(it[0].1)),
    }
}

fn by_braces(syntax: Syntax, text: &str) -> Vec<(&str, Range<usize>)> {
    // The token before each open bracket, and for each open brace the function that it begins.
    let (mut calls, mut blocks, mut head, mut open) = (Vec::new(), Vec::new(), 0, Vec::new());
    let tokens = code_tokens(syntax, text);
    for (index, pair) in tokens.windows(2).enumerate() {
        match *pair {
            [_, "("] => calls.push(index),
            [_, ")"] => head = calls.pop().unwrap_or_default(),
            [before, "{"] => {
                let is_statement = ["if", "for", "while", "switch", "catch", "constructor"];
                // In `f = n => {` and `f = function (n) {`, the name is before the `=`.
                let assigned = |end: usize| {
                    tokens[..=end].iter().rev().take(3).skip_while(|it| **it != "=").nth(1)
                };
                let name = match (before, &tokens[..index]) {
                    (">", [.., ")", "="]) => assigned(head),
                    (">", [.., _, "="]) => assigned(index - 2),
                    (")", _) if tokens[head] == "function" => assigned(head),
                    (")", _) => tokens.get(head).filter(|it| !is_statement.contains(it)),
                    _ => None,
                };
                blocks.push(name.copied());
            }
            [before, "return" | "throw"] if before != ")" && before != "else" => {
                blocks.last_mut().into_iter().for_each(|it| *it = None);
            }
            [_, end @ "}"] => {
                let place = |name| (name, offset(text, name)..offset(text, end));
                open.extend(blocks.pop().flatten().map(place));
            }
            _ => {}
        }
    }
    open
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_that_can_fall_off_its_end_is_found() {
        for (syntax, text, may) in [
            (Syntax::Python, "def f(n):\n  if n:\n    return 1\n", true),
            (Syntax::Python, "def f(n): print(n)", true),
            (Syntax::Python, "def f(a):\n  return a.sort()\n", true),
            (
                Syntax::Python,
                "def f(n):\n  if n:\n    return 1\n  else:\n    return 2\nf(1)",
                false,
            ),
            (Syntax::Python, "def f(d):\n  x = 1\n  return d.get(x)\n", false),
            (Syntax::Python, "print(d.get(input()))", false),
            (Syntax::Python, "def f(n):\n  if n < 0: f(-n)\n  else: return n\n", true),
            (Syntax::Python, "def main():\n  return_value = 1\nprint(main())", true),
            (Syntax::Python, "def show(x): print(x)\nshow(d.get(k))", false),
            (Syntax::JavaScript, "function f(n) { if (n) f(0); else return 1; }", true),
            (Syntax::JavaScript, "keys.forEach(k => { console.log(d[k]); })", false),
            (Syntax::JavaScript, "function f(n) { if (n) return 1; }", true),
            (Syntax::JavaScript, "const f = n => { console.log(n) }", true),
            (Syntax::JavaScript, "function f(a) { if (a) { g() } return a[a.length] }", false),
        ] {
            assert_eq!(may_return_nothing(syntax, text), may, "{text}");
        }
    }
}
