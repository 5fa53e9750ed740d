//! Tells whether a function in a source can end without giving a value.

use std::sync::LazyLock;

use regex::Regex;

use super::{Syntax, code_tokens};

/// A `return` with no value, or the use of a call that has none.
static VOID: LazyLock<Regex> = LazyLock::new(|| {
    let calls =
        r"print|console\.log|[\w.\[\]()]+\.(sort|reverse|append|extend|insert|remove|forEach)";
    Regex::new(&format!(r"(?m)\breturn[ \t\r;]*$|(\breturn |= ?|print\()({calls})\("))
        .expect("a valid pattern")
});

/// Whether `text`, which is in Python or JavaScript, seems to have such a function.
pub fn may_return_nothing(syntax: Syntax, text: &str) -> bool {
    VOID.is_match(text)
        || if syntax == Syntax::Python { by_indentation(text) } else { by_braces(syntax, text) }
}

fn by_indentation(text: &str) -> bool {
    let code = text.lines().map(|line| (line.len() - line.trim_start().len(), line.trim()));
    let code = Vec::from_iter(code.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')));
    let ends = |line: &str| line.starts_with("return") || line.starts_with("raise");
    code.iter().enumerate().any(|(index, &(depth, head))| {
        if !head.starts_with("def ") || head.starts_with("def __") || head.starts_with("def main(")
        {
            return false;
        }
        let rest = &code[index + 1..];
        let body = &rest[..rest.iter().take_while(|it| it.0 > depth).count()];
        let Some(&(inner, _)) = body.first() else { return !head.contains("return") };
        match body.iter().rposition(|it| it.0 == inner).map(|last| &body[last..]) {
            Some([(_, "else:"), .., (_, last)] | [(_, last), ..]) => !ends(last),
            _ => false,
        }
    })
}

fn by_braces(syntax: Syntax, text: &str) -> bool {
    // For each open bracket, the token before it; for a body, whether it has a `return` of its own.
    let (mut calls, mut blocks, mut head) = (Vec::new(), Vec::new(), "");
    let tokens = code_tokens(syntax, text);
    for pair in tokens.windows(2) {
        match *pair {
            [before, "("] => calls.push(before),
            [_, ")"] => head = calls.pop().unwrap_or_default(),
            [before, "{"] => {
                let is_statement = ["if", "for", "while", "switch", "catch", "constructor", "main"];
                let is_body = before == ">" || (before == ")" && !is_statement.contains(&head));
                blocks.push(!is_body);
            }
            [before, "return" | "throw"] if before != ")" => {
                blocks.last_mut().into_iter().for_each(|it| *it = true);
            }
            [_, "}"] if blocks.pop() == Some(false) => return true,
            _ => {}
        }
    }
    false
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
            (Syntax::JavaScript, "function f(n) { if (n) return 1; }", true),
            (Syntax::JavaScript, "const f = n => { console.log(n) }", true),
            (Syntax::JavaScript, "function f(a) { if (a) { g() } return a[a.length] }", false),
        ] {
            assert_eq!(may_return_nothing(syntax, text), may, "{text}");
        }
    }
}
