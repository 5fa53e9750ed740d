//! Tokens, each with the part that it plays in any language.

use unicode_normalization::char::is_combining_mark;

use crate::language::colour::{Ink, Line};
use crate::language::scan::is_identifier_char;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A word that the author chose, or one from a library.
    Name,
    /// A built-in type, such as `int`.
    Type,
    /// A keyword that can be added or exchanged without changing what a program does.
    Modifier,
    Keyword,
    Number,
    /// A string or a character.
    Literal,
    /// One character of punctuation.
    Mark,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub role: Role,
    pub text: &'a str,
    /// Lines count from 1.
    pub line: u32,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.role == Role::Name
    }

    /// Whether a program that has it may call a function whose name it has only as text.
    pub fn is_reflection(&self) -> bool {
        const WORDS: [&str; 7] =
            ["eval", "exec", "getattr", "getMethod", "globalThis", "globals", "locals"];
        self.is_name() && WORDS.contains(&self.text)
    }

    /// Whether a line that ends in it goes on, even where line ends close statements.
    pub(super) fn awaits_operand(&self) -> bool {
        matches!(self.text, "=" | "," | "&" | "|" | ".")
    }
}

/// The tokens of a line, without its comments.
pub(super) fn of_line<'a>(line: &Line<'a>, number: u32) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    for &(ink, piece) in line.iter().filter(|(ink, _)| *ink != Ink::Comment) {
        let mut rest = piece.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest
                .find(|c| !is_identifier_char(c) && !is_combining_mark(c))
                .unwrap_or(rest.len());
            let (role, length) = match ink {
                Ink::Literal => (Role::Literal, rest.len()),
                _ if word == 0 => (Role::Mark, first.len_utf8()),
                Ink::Keyword => (role_of_keyword(&rest[..word]), word),
                Ink::Number => (Role::Number, word),
                _ => (Role::Name, word),
            };
            tokens.push(Token { role, text: &rest[..length], line: number });
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

fn role_of_keyword(word: &str) -> Role {
    let has_width = word.ends_with(|c: char| c.is_ascii_digit());
    match word {
        "abstract" | "const" | "constexpr" | "export" | "extern" | "final" | "inline" | "let"
        | "mut" | "private" | "protected" | "pub" | "public" | "register" | "static"
        | "typedef" | "var" | "volatile" => Role::Modifier,
        "auto" | "bool" | "boolean" | "byte" | "char" | "double" | "float" | "int" | "isize"
        | "long" | "rune" | "short" | "signed" | "size_t" | "str" | "string" | "uint"
        | "unsigned" | "usize" | "void" => Role::Type,
        _ if has_width => Role::Type,
        _ => Role::Keyword,
    }
}
