//! Which variables a statement declares or changes, where it does nothing else.

use super::token::{Role, Token};
use crate::language::scan::Syntax;

/// The methods that only put something into a collection.
const FILLERS: [&str; 8] =
    ["add", "append", "clear", "extend", "insert", "push", "push_back", "put"];

/// A statement that sets more is taken to be needed, which bounds the cost of finding out.
const MAX_NAMES: usize = 64;

/// This is empty for any other statement. `words` are the texts of `tokens`.
pub fn set_by<'a>(syntax: Syntax, tokens: &[Token<'a>], words: &[&'a str]) -> Vec<&'a str> {
    match *words {
        [name, a @ ("+" | "-"), b] | [a @ ("+" | "-"), b, name] if a == b => return vec![name],
        [name, ".", method, "(", ..] if FILLERS.contains(&method) => return vec![name],
        ["del", name] | ["drop", "(", name, ")"] => return vec![name],
        // No declaration begins so, but `REP(i, n) solve(i)` does.
        [_, "(", ..] if tokens[0].is_name() => return Vec::new(),
        _ => {}
    }
    let equals = words.iter().position(|it| *it == "=");
    let Some(head) = head(&tokens[..equals.unwrap_or(tokens.len())]) else { return Vec::new() };
    let parts = Vec::from_iter(head.split(|it| it.text == ","));
    let is_typed = parts[0].iter().filter(|it| it.role != Role::Mark).count() > 1;
    let is_declaration = is_typed
        && (matches!(syntax, Syntax::C | Syntax::Java) || tokens[0].role == Role::Modifier);
    let is_assignment = equals.is_some_and(|at| !is_comparison(words, at));
    if !is_assignment && (equals.is_some() || !is_declaration) {
        return Vec::new();
    }
    let first_names = parts.iter().filter_map(|part| part.iter().rfind(|it| it.is_name()));
    // In `int a = 1, b = 2`, each comma outside brackets begins another.
    let rest = outside_brackets(&tokens[equals.unwrap_or(tokens.len())..], false);
    let more = rest.windows(2).filter(|it| is_declaration && it[0].text == "," && it[1].is_name());
    let names = Vec::from_iter(first_names.chain(more.map(|it| &it[1])).map(|it| it.text));
    if names.len() > MAX_NAMES { Vec::new() } else { names }
}

fn is_comparison(words: &[&str], equals: usize) -> bool {
    let is_shift = matches!(words[..equals], [.., "<", "<"] | [.., ">", ">"]);
    let is_annotated = words[..equals].contains(&":");
    matches!(words.get(equals + 1), Some(&("=" | ">")))
        || (matches!(words[..equals], [.., "<" | ">" | "!"]) && !is_shift && !is_annotated)
}

/// The types and names that `tokens`, the left of an assignment, consist of, if that is all.
fn head<'a>(tokens: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let is_word = |it: &Token<'_>| matches!(it.role, Role::Name | Role::Type | Role::Modifier);
    let end = tokens.iter().rposition(|it| it.role != Role::Mark || ")]".contains(it.text))?;
    let mut head = match &tokens[..=end] {
        [open, tuple @ .., _] if open.text == "(" => tuple.to_vec(),
        [keyword, open, tuple @ .., _] if keyword.text == "let" && open.text == "(" => {
            tuple.to_vec()
        }
        tokens => outside_brackets(tokens, true),
    };
    // A keyword shows that a colon follows a label, as in `outer: for (i = 0`.
    if head.iter().any(|it| it.role == Role::Keyword) {
        return None;
    }
    // One colon leads to a type, as in `let total: i64`, and two are a part of a name.
    let is_colon = |at: usize| head.get(at).is_some_and(|it| it.text == ":");
    let annotation =
        (1..head.len()).find(|&it| is_colon(it) && !is_colon(it - 1) && !is_colon(it + 1));
    head.truncate(annotation.unwrap_or(head.len()));
    // Without its brackets, the call `std::sort(…)` would read as a declaration.
    let is_call =
        tokens[end].text == ")" && matches!(head[..], [.., colon, _] if colon.text == ":");
    let is_plain = head.iter().all(|it| is_word(it) || "*&:,".contains(it.text));
    (is_plain && !is_call && head.first().is_some_and(is_word)).then_some(head)
}

/// `tokens` without what brackets enclose. An angle that is never closed stays, as an operator.
fn outside_brackets<'a>(tokens: &[Token<'a>], has_angles: bool) -> Vec<Token<'a>> {
    let (mut kept, mut open) = (Vec::new(), Vec::new());
    for token in tokens {
        match token.text {
            "(" | "[" | "{" => open.push(kept.len()),
            "<" if has_angles => open.push(kept.len()),
            ")" | "]" | "}" | ">" if token.text != ">" || has_angles => {
                if let Some(start) = open.pop() {
                    kept.truncate(start);
                    continue;
                }
            }
            _ => {}
        }
        kept.push(*token);
    }
    kept
}
