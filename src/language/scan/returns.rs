//! Tells what a function of Python or JavaScript may give: no value, or one without its fraction.

use std::collections::HashSet;
use std::ops::Range;

use regex::regex;

use super::{Syntax, before, code_tokens, identifiers, line_of, offset};

/// Branches that are nested more deeply are not followed.
const MAX_DEPTH: usize = 16;
/// The calls of at most this many functions are looked for.
const MAX_FUNCTIONS: usize = 200;

/// A line of Python, as its indentation and its text.
type Line<'a> = (usize, &'a str);

/// Whether `text` seems to have a function that can end without a value, and to want its value.
/// `is_asked` says whether other code, such as a test, may call the function with a given name.
pub fn may_return_nothing(syntax: Syntax, text: &str, is_asked: impl Fn(&str) -> bool) -> bool {
    let (tokens, is_python) = (code_tokens(syntax, text), syntax == Syntax::Python);
    let open = if is_python { by_indentation(text) } else { by_braces(&tokens, text) };
    let is_code = |at: usize| tokens.binary_search_by_key(&at, |it| offset(text, it)).is_ok();
    let is_wanted = |(name, place): (&str, Range<usize>)| {
        // A function's calls of itself say nothing of whether its value is used in the end.
        let is_call = |&at: &usize| {
            tokens[at..].starts_with(&[name, "("]) && !place.contains(&offset(text, tokens[at]))
        };
        let calls = Vec::from_iter((0..tokens.len()).filter(is_call));
        let is_used = |&at: &usize| is_value(text, &tokens[..=at], is_python);
        calls.iter().any(is_used) || (calls.is_empty() && is_asked(name))
    };
    // These use the value of a call that has none.
    let void_use = match is_python {
        true => regex!(
            r"(\breturn |= ?|print\(|log\()(print|[\w.\[\]()]+\.(sort|reverse|append|extend|insert|remove))\("
        ),
        false => regex!(r"(\breturn |= ?|print\(|log\()(console\.log|[\w.\[\]()]+\.forEach)\("),
    };
    void_use.find_iter(text).any(|it| is_code(it.start()))
        || open.into_iter().take(MAX_FUNCTIONS).any(is_wanted)
}

/// Whether the call whose name ends `tokens` is a part of an expression, and not a statement.
fn is_value(text: &str, mut tokens: &[&str], is_python: bool) -> bool {
    while let [.., _, ".", _] = tokens {
        tokens = &tokens[..tokens.len() - 2];
    }
    match *tokens {
        [.., "=", ">", _] | [.., "def" | "function" | "else" | ":" | ";" | ")", _] => false,
        [.., "{", _] => is_python,
        [.., "(" | "[" | "," | "=", _] => true,
        [.., last, name] => !text[offset(text, last)..offset(text, name)].contains('\n'),
        _ => false,
    }
}

/// The first line that makes a whole number of what is returned. An index does not count.
pub fn truncates_result(syntax: Syntax, text: &str) -> Option<usize> {
    let mut depth = 0;
    let is_outside = |token: &&str| {
        depth += i32::from(*token == "[") - i32::from(*token == "]");
        depth == 0
    };
    let tokens = Vec::from_iter(code_tokens(syntax, text).into_iter().filter(is_outside));
    let is_one_line = |a: &&str, b: &&str| !text[offset(text, a)..offset(text, b)].contains('\n');
    let lines = Vec::from_iter(tokens.chunk_by(is_one_line));
    let results = lines.iter().filter_map(|line| line.split(|it| *it == "return").nth(1));
    let returned = HashSet::<_>::from_iter(results.flatten());
    let cuts = |value: &[&str]| {
        let is_cut =
            |it: &[&str]| matches!(it, ["/", "/"] | ["int" | "floor" | "trunc" | "parseInt", "("]);
        value.windows(2).any(is_cut) && value.contains(&"/")
    };
    let line = lines.iter().find(|line| match line {
        _ if line.contains(&"return") => line.split(|it| *it == "return").nth(1).is_some_and(cuts),
        [name, "=", value @ ..] | ["let" | "const" | "var", name, "=", value @ ..] => {
            returned.contains(name) && cuts(value)
        }
        _ => false,
    })?;
    Some(line_of(text, line[0]))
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
        let words = || function.iter().map(|(_, line)| before(line, "#").trim_end());
        let is_open = words().any(|it| it == "return" || it.ends_with(": return"))
            || !branch_ends(function, MAX_DEPTH);
        let yields = words().flat_map(identifiers).any(|it| it == "yield");
        (is_open && !yields && !name.starts_with("__")).then_some((name, place))
    });
    open.collect()
}

/// Whether a head such as `else:`, with the lines below it, always returns or raises.
fn branch_ends(lines: &[Line<'_>], depth: usize) -> bool {
    let ends = |line: &str| matches!(identifiers(line).next(), Some("return" | "raise"));
    let [(_, head), body @ ..] = lines else { return false };
    let Some(&(inner, _)) = body.first() else { return head.split(':').skip(1).any(ends) };
    // Each part of the last statement must end, from its last `else` or `except` back to its head.
    let mut has_else = false;
    for part in body.chunk_by(|_, next| next.0 > inner).rev() {
        let part_ends = || depth > 0 && branch_ends(part, depth - 1);
        let has_break = || part.iter().any(|it| identifiers(it.1).any(|word| word == "break"));
        match identifiers(part[0].1).next() {
            Some("else" | "except") if part_ends() => has_else = true,
            Some("elif") if has_else && part_ends() => {}
            Some("if" | "try") => return has_else && part_ends(),
            Some("with") => return part_ends(),
            Some("for" | "while") => {
                return (has_else || part[0].1.starts_with("while True:")) && !has_break();
            }
            _ => return ends(part[0].1),
        }
    }
    false
}

/// The same as [`by_indentation`], for JavaScript.
fn by_braces<'a>(tokens: &[&'a str], text: &str) -> Vec<(&'a str, Range<usize>)> {
    // The token before each open bracket, and for each open brace the function that it begins.
    let (mut calls, mut blocks, mut head, mut open) = (Vec::new(), Vec::new(), 0, Vec::new());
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
            [_, "return"] if matches!(tokens.get(index + 2), Some(&(";" | "}"))) => {}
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
            (Syntax::Python, "def show(x): print(x)\nif ok(k) == 1: show(d.get(k))", false),
            (Syntax::Python, "def show(x): print(x)\n# y = show(1)\nshow(d.get(k))", false),
            (Syntax::Python, "def unused(x): print(x)\nprint(d.get(k))", false),
            (Syntax::Python, "def main():\n  if a:\n    return\n  print(d.get(k))\nmain()", false),
            (Syntax::Python, "def f(a):\n  if a:\n    return\n  return 1\n", true),
            (Syntax::Python, "def f(a):\n  # a = a.sort()\n  return d.get(a)\n", false),
            (Syntax::Python, "def f(a):\n  while True:\n    if a: return g(a)\n", false),
            (Syntax::Python, "def f(a):\n  for b in a: g()\n  else: return g(a)\n", false),
            (Syntax::Python, "def f(a):\n  try: return g(a)\n  except E: return h()\n", false),
            (Syntax::Python, "def f(a):\n  try: return g(a)\n  except E: h()\n", true),
            (Syntax::Python, "def g(a): a + 1\nprint(f'{g(1)}')", true),
            (Syntax::JavaScript, "function f(a) { a = a.sort(); return a[9] }", false),
            (Syntax::JavaScript, "function f(a) { g(a); return; }", true),
            (Syntax::JavaScript, "function f(n) { if (n) f(0); else return 1; }", true),
            (Syntax::JavaScript, "keys.forEach(k => { console.log(d[k]); })", false),
            (Syntax::JavaScript, "function f(n) { if (n) return 1; }", true),
            (Syntax::JavaScript, "const f = n => { console.log(n) }", true),
            (Syntax::JavaScript, "function f(a) { if (a) { g() } return a[a.length] }", false),
        ] {
            assert_eq!(may_return_nothing(syntax, text, |name| name == "f"), may, "{text}");
        }
    }

    #[test]
    fn a_division_counts_only_if_its_result_is_returned() {
        for (syntax, text, line) in [
            (Syntax::Python, "def f(a):\n  return sum(a) // len(a)", Some(2)),
            (Syntax::Python, "def f(a):\n  m = int(sum(a) / 2)\n  return m", Some(2)),
            (Syntax::Python, "def f(a):\n  m = len(a) // 2\n  return a[m] + a[m // 2]", None),
            (Syntax::JavaScript, "const f = a => { return Math.floor(a / 2) }", Some(1)),
            (Syntax::JavaScript, "const f = a => { return a // half\n}", None),
        ] {
            assert_eq!(truncates_result(syntax, text), line, "{text}");
        }
    }
}
