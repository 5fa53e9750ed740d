//! Finds the loops of a source, and the lines that each spans.

use std::ops::RangeInclusive;

use super::{MAX_LOOPS, Syntax, code_tokens, group, line_of, offset};

/// One loop statement.
#[derive(Debug, Clone, PartialEq)]
pub struct Loop {
    pub lines: RangeInclusive<u32>,
    pub kind: LoopKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LoopKind {
    /// It counts, or goes through a collection.
    For,
    While,
    /// It has no condition, or one that is always true.
    Forever,
}

/// The loops of `text`, each before those inside it.
pub fn loops(syntax: Syntax, text: &str) -> Vec<Loop> {
    let tokens = code_tokens(syntax, text);
    let ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    let row = |at: usize| ends.partition_point(|&end| end < offset(text, tokens[at]));
    let column =
        |at| offset(text, tokens[at]) - row(at).checked_sub(1).map_or(0, |it| ends[it] + 1);
    let (mut found, mut tails) = (Vec::new(), Vec::new());
    for start in 0..tokens.len() {
        let rest = &tokens[start..];
        if found.len() == MAX_LOOPS {
            break;
        }
        // The `while` at the end of a `do` begins no loop.
        let Some(kind) = kind_of(syntax, rest).filter(|_| !tails.contains(&start)) else {
            continue;
        };
        let length = match syntax {
            Syntax::Python => {
                let begins_line = |at: usize| at == 0 || row(at - 1) < row(at);
                if !begins_line(start) {
                    continue;
                }
                let (mut at, is_outside) =
                    (start, |at| begins_line(at) && column(at) <= column(start));
                while at < tokens.len() && (at == start || !is_outside(at)) {
                    at += group(&tokens[at..]);
                }
                at - start
            }
            Syntax::Rust | Syntax::Go => through(rest, "{"),
            _ if rest[0] == "do" => {
                let tail = 1 + statement(&rest[1..]);
                tails.push(start + tail);
                tail + group(rest.get(tail + 1..).unwrap_or_default()) + 1
            }
            _ => statement(rest),
        };
        let last = (start + length.max(1)).min(tokens.len()) - 1;
        found.push(Loop { lines: row(start) as u32 + 1..=row(last) as u32 + 1, kind });
    }
    found
}

/// The kind of the loop with which `tokens` begin, if they do.
fn kind_of(syntax: Syntax, tokens: &[&str]) -> Option<LoopKind> {
    let head_has =
        |words: &[&str]| tokens.iter().take_while(|it| **it != "{").any(|it| words.contains(it));
    Some(match tokens {
        ["while", "(", "1" | "true", ")", ..]
        | ["while", "1" | "True" | "true", ":" | "{", ..]
        | ["for", "(", ";", ";", ..]
        | ["for" | "loop", "{", ..] => LoopKind::Forever,
        ["while", ..] => LoopKind::While,
        ["do", ..] if syntax != Syntax::Python => LoopKind::While,
        // Rust's `impl A for B` is no loop, and Go's `for a < b` is a `while`.
        ["for", ..] if syntax == Syntax::Rust && !head_has(&["in"]) => return None,
        ["for", ..] if syntax == Syntax::Go && !head_has(&[";", "range"]) => LoopKind::While,
        ["for", ..] => LoopKind::For,
        _ => return None,
    })
}

/// The line of the first `for (i = 0; i < n; i++);` in C: a loop that only counts to a bound, and so
/// has no use without a body.
pub fn bodiless_loop(text: &str) -> Option<u32> {
    let tokens = code_tokens(Syntax::C, text);
    let is_bodiless = |&start: &usize| {
        let rest = &tokens[start + 1..];
        let (["(", head @ .., ")"], [";", ..]) = rest.split_at(group(rest)) else { return false };
        let parts = Vec::from_iter(head.split(|it| *it == ";"));
        let [_, [counter, "<" | ">", bound @ ..], step] = parts[..] else { return false };
        let ([name, "+" | "-", "+" | "-"] | ["+" | "-", "+" | "-", name]) = step else {
            return false;
        };
        name == counter && !bound.iter().any(|it| it == counter || ["&", "|"].contains(it))
    };
    let mut starts = (0..tokens.len()).filter(|&at| tokens[at] == "for").take(MAX_LOOPS);
    let start = starts.find(is_bodiless)?;
    Some(line_of(text, tokens[start]) as u32)
}

/// The length up to the end of the first group that begins with `mark`, or of the enclosing block.
fn through(tokens: &[&str], mark: &str) -> usize {
    let mut at = 0;
    while let Some(&token) = tokens.get(at).filter(|it| **it != "}") {
        at += group(&tokens[at..]);
        if token == mark {
            break;
        }
    }
    at
}

/// The length of the first statement, in the syntax of C.
fn statement(tokens: &[&str]) -> usize {
    let (mut at, mut open_ifs) = (0, 0);
    loop {
        match &tokens[at..] {
            [word @ ("for" | "while" | "if" | "switch"), rest @ ..] => {
                open_ifs += usize::from(*word == "if");
                at += 1 + group(rest);
                continue;
            }
            rest @ ["{", ..] => at += group(rest),
            rest => at += through(rest, ";"),
        }
        if open_ifs == 0 || tokens.get(at) != Some(&"else") {
            return at;
        }
        (at, open_ifs) = (at + 1, open_ifs - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::LoopKind::{For, Forever, While};
    use super::*;

    #[test]
    fn only_a_loop_that_just_counts_is_useless_without_a_body() {
        assert_eq!(bodiless_loop("\nfor (int i = 0; i <= n - 1; ++i);\nf(i);"), Some(2));
        for meant in [
            "for (i = 0; s[i]; i++);",
            "for (i = 0; i < n && a[i] != x; i++);",
            "for (i = 0; i < n / i; i++);",
            "for (p = 1; p < n; p *= 2);",
            "for (i = 0; i < n; sum += i++);",
            "for (i = 0; i < n; i++) f(i);",
            "for",
        ] {
            assert_eq!(bodiless_loop(meant), None, "{meant}");
        }
    }

    #[test]
    fn each_loop_spans_its_own_lines() {
        let of = |syntax, text| {
            Vec::from_iter(loops(syntax, text).into_iter().map(|it| (it.lines, it.kind)))
        };
        let c = "for (;;)\n if (a) b();\n else\n  while (c) { // for\n  }\ndo {\n} while (d);\nwhile (e);\nf();";
        assert_eq!(
            of(Syntax::C, c),
            [(1..=5, Forever), (4..=5, While), (6..=7, While), (8..=8, While)]
        );
        let python = "while True:\n  for a in [b for b in c]:\n    f(\n1)\n# no\n  g()\nh()";
        assert_eq!(of(Syntax::Python, python), [(1..=6, Forever), (2..=4, For)]);
        let rust = "impl A for B {\n fn f() { loop {\n for a in b { }\n }\n}}";
        assert_eq!(of(Syntax::Rust, rust), [(2..=4, Forever), (3..=3, For)]);
        assert_eq!(
            of(Syntax::Go, "for a < b {\n}\nfor i := 0; ; {\n}"),
            [(1..=2, While), (3..=4, For)]
        );
        for cut in ["do", "for", "while (", "do x; while", "for (;;) if"] {
            assert_eq!(of(Syntax::C, cut).len(), 1, "{cut}");
        }
    }
}
