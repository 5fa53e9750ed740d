//! What a source defines and what it needs, read roughly: a compiler has the last word.

use std::collections::HashSet;

use super::tokens::{is_word, offset, tokens};

/// The names in a source, outside comments and strings.
#[derive(Debug, Default)]
pub struct Symbols {
    pub defined: HashSet<String>,
    pub mentioned: HashSet<String>,
    /// Names that it adds to without being named itself, as a Go method does to its type.
    pub extends: HashSet<String>,
}

impl Symbols {
    pub fn of(language: &str, text: &str) -> Self {
        let tokens = tokens(text);
        match language {
            "java" => java(&tokens),
            "go" => go(text, &tokens),
            _ => c(&tokens),
        }
    }

    fn add(&mut self, name: &str, defines: bool) {
        let set = if defines { &mut self.defined } else { &mut self.mentioned };
        if !set.contains(name) {
            set.insert(name.to_owned());
        }
    }
}

/// A word, with what stands around it.
struct Word<'a> {
    text: &'a str,
    before: &'a str,
    after: &'a [&'a str],
    /// Of braces, without those of a namespace or of `extern "C"`.
    depth: usize,
    /// Of parentheses.
    inside: usize,
    /// The tokens since the last `;` or brace.
    statement: &'a [&'a str],
}

fn words<'a>(tokens: &'a [&'a str]) -> impl Iterator<Item = Word<'a>> {
    let (mut counts, mut depth, mut inside, mut start) = (Vec::new(), 0, 0_usize, 0);
    tokens.iter().enumerate().filter_map(move |(at, &text)| {
        // Bounded, so that a source of one endless statement costs no more than any other.
        let statement = &tokens[start..at.min(start + 64)];
        let before = at.checked_sub(1).map_or("", |before| tokens[before]);
        match text {
            "{" => {
                counts.push(before != "extern" && !statement.contains(&"namespace"));
                depth += usize::from(counts.last() == Some(&true));
            }
            "}" => depth -= usize::from(counts.pop() == Some(true)),
            "(" => inside += 1,
            ")" => inside = inside.saturating_sub(1),
            _ => {}
        }
        if matches!(text, "{" | "}" | ";") {
            start = at + 1;
        }
        let after = &tokens[at + 1..];
        text.starts_with(is_word).then_some(Word { text, before, after, depth, inside, statement })
    })
}

fn c(tokens: &[&str]) -> Symbols {
    let mut symbols = Symbols::default();
    for Word { text, before, after, depth, inside, statement } in words(tokens) {
        let is_global = depth == 0 && !statement.contains(&"static");
        let is_variable = inside == 0
            && before != "="
            && after.first().is_some_and(|next| matches!(*next, "=" | ";" | "[" | ","));
        if text == "operator" {
            let marks = after.iter().take(3).take_while(|mark| **mark != "(").count();
            let name = format!("operator{}", after[..marks].concat());
            // One that a class defines in place is wanted from nobody, and offered to nobody.
            if is_global || !has_body(&after[marks..]) {
                symbols.add(&name, has_body(&after[marks..]));
            }
        } else if is_variable && (is_global || statement.contains(&"extern")) {
            // Only a declaration asks for a variable: any function may have an `n` of its own.
            symbols.add(&format!("extern {text}"), !statement.contains(&"extern"));
        } else {
            symbols.add(text, is_global && has_body(after));
        }
    }
    symbols
}

/// Whether a parameter list and a body follow.
fn has_body(after: &[&str]) -> bool {
    let mut ends = after.iter().take(200).filter(|token| matches!(**token, "{" | ";" | "#"));
    after.first() == Some(&"(") && ends.next() == Some(&"{")
}

fn java(tokens: &[&str]) -> Symbols {
    let (mut symbols, mut nested) = (Symbols::default(), Vec::new());
    for word in words(tokens) {
        let defines = matches!(word.before, "class" | "interface" | "enum" | "record");
        match word.depth {
            1.. if defines => nested.push(word.text),
            _ => symbols.add(word.text, defines),
        }
    }
    // A nested class serves its own file, and no other.
    nested.into_iter().for_each(|name| _ = symbols.mentioned.remove(name));
    symbols
}

fn go(text: &str, tokens: &[&str]) -> Symbols {
    let (mut symbols, mut keyword) = (Symbols::default(), "");
    for word in words(tokens) {
        let is_top = word.depth == 0;
        if is_top && word.inside == 0 && matches!(word.text, "func" | "type" | "var" | "const") {
            keyword = word.text;
        }
        let starts_line =
            text[..offset(text, word.text)].trim_end_matches([' ', '\t']).ends_with('\n');
        let in_list = keyword != "func" && word.inside <= 1 && word.before == ",";
        let in_group = keyword != "func" && word.inside == 1 && (starts_line || word.before == "(");
        if let (true, "func", [")", method, "(", ..]) = (is_top, keyword, word.after) {
            symbols.extends.insert(word.text.to_owned());
            symbols.add(&format!("{}.{method}", word.text), true);
        }
        let defines = word.text != "_" && (word.before == keyword || in_list || in_group);
        symbols.add(word.text, is_top && !keyword.is_empty() && defines);
    }
    if symbols.defined.remove("init") {
        symbols.extends.extend(symbols.mentioned.iter().cloned());
    }
    symbols
}
