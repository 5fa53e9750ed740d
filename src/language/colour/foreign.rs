//! Colours a language that has no lexer, by the family that its files' ending suggests.

use std::path::Path;

use super::ink::{Ink, Line};
use crate::language::scan::{before, is_identifier_char, lists};

/// Words that are keywords in many languages, and seldom names in the others.
const KEYWORDS: &str = "abstract and begin break case catch class cond const continue data def \
    define defn defun deriving do done elif else elseif elsif end enum esac except extends false fi \
    finally fn for foreach fun func function if implements import in instance interface lambda let \
    local match module namespace new nil not null object of or override package private procedure \
    program protected public rec repeat require rescue return static struct sub switch then this \
    throw trait true try type unless until using val var void when where while with yield";

/// Languages that write their comments and strings alike.
pub(super) struct Family {
    /// Endings, whole names such as `makefile`, and interpreters that a first line may name.
    names: &'static str,
    line_comments: &'static [&'static str],
    block_comment: Option<(&'static str, &'static str)>,
    /// Whether apostrophes enclose a string. Elsewhere they enclose at most one character.
    has_single_quotes: bool,
}

/// A language that nothing is known of.
pub(super) const UNKNOWN: Family = family("", &["//", "#", "-- "], Some(("/*", "*/")), false);

const FAMILIES: [Family; 11] = [
    family("cs d fs glsl groovy kt kts scala swift v vala zig", &["//"], Some(("/*", "*/")), false),
    family("dart jsx node php ts tsx", &["//"], Some(("/*", "*/")), true),
    family("awk bash cr ex exs makefile mk perl r rb ruby sh tcl zsh", &["#"], None, true),
    family("cmake jl nim pl toml yaml yml", &["#"], None, false),
    family("adb ads elm hs lhs purs vhd vhdl", &["--"], Some(("{-", "-}")), false),
    family("lua sql", &["--"], Some(("--[[", "]]")), true),
    family("clj el lisp lsp rkt scm ss", &[";"], Some(("#|", "|#")), false),
    family("asm nasm s", &[";", "#", "//"], Some(("/*", "*/")), false),
    family("ml mli sml", &[], Some(("(*", "*)")), false),
    family("dpr pas pp", &["//"], Some(("{", "}")), true),
    family("erl m pro prolog", &["%"], Some(("/*", "*/")), false),
];

const fn family(
    names: &'static str,
    line_comments: &'static [&'static str],
    block_comment: Option<(&'static str, &'static str)>,
    has_single_quotes: bool,
) -> Family {
    Family { names, line_comments, block_comment, has_single_quotes }
}

impl Family {
    pub(super) fn of(file: &Path, text: &str) -> Option<&'static Self> {
        let ending = file.extension().or(file.file_name()).and_then(|it| it.to_str());
        let command = before(text, "\n").strip_prefix("#!").unwrap_or_default();
        ending.into_iter().chain(command.split(['/', ' ', '\r'])).find_map(|name| {
            let is_named = |known: &str| known.eq_ignore_ascii_case(name);
            FAMILIES.iter().find(|family| family.names.split(' ').any(is_named))
        })
    }

    pub(super) fn spans<'a>(&self, text: &'a str) -> Line<'a> {
        let (mut spans, mut at) = (Line::new(), 0);
        while at < text.len() {
            let (ink, length) = self.next(text[..at].chars().next_back(), &text[at..]);
            spans.extend((ink != Ink::Plain).then(|| (ink, &text[at..at + length])));
            at += length;
        }
        spans
    }

    /// The colour and the length of what `rest` begins with.
    fn next(&self, previous: Option<char>, rest: &str) -> (Ink, usize) {
        let through = |open: &str, close: &str| {
            rest[open.len()..].find(close).map_or(rest.len(), |it| open.len() + it + close.len())
        };
        if let Some((open, close)) = self.block_comment.filter(|it| rest.starts_with(it.0)) {
            return (Ink::Comment, through(open, close));
        }
        // A shell counts with `$#` and `${#name}`, and other languages count down with `n-- `.
        let is_glued = previous.is_some_and(|c| !c.is_whitespace());
        let is_comment =
            |mark: &&str| rest.starts_with(mark) && !(is_glued && ["#", "-- "].contains(mark));
        if self.line_comments.iter().any(is_comment) {
            return (Ink::Comment, before(rest, "\n").len());
        }
        if rest.starts_with("\"\"\"") {
            return (Ink::Literal, through("\"\"\"", "\"\"\""));
        }
        if let Some(length) = self.string_length(previous, rest) {
            return (Ink::Literal, length);
        }
        let word = &rest[..rest.find(|c| !is_identifier_char(c)).unwrap_or(rest.len())];
        match word.chars().next() {
            None => (Ink::Plain, rest.chars().next().map_or(1, char::len_utf8)),
            Some('0'..='9') => (Ink::Number, word.len()),
            _ if matches!(previous, Some('.' | '$' | '-')) => (Ink::Plain, word.len()),
            _ if lists(KEYWORDS, word) => (Ink::Keyword, word.len()),
            _ => (Ink::Plain, word.len()),
        }
    }

    /// A quote that its line does not close is taken for no string, so a wrong guess spoils little.
    fn string_length(&self, previous: Option<char>, rest: &str) -> Option<usize> {
        let quote = rest.chars().next().filter(|c| "\"'".contains(*c))?;
        let is_character = quote == '\'' && !self.has_single_quotes;
        if previous == Some('\\') || (is_character && previous.is_some_and(is_identifier_char)) {
            return None;
        }
        let mut inner = rest.char_indices().skip(1).take_while(|(_, c)| *c != '\n');
        for _ in 0..if is_character { 2 } else { usize::MAX } {
            match inner.next()? {
                (end, c) if c == quote => return Some(end + 1),
                (_, '\\') => _ = inner.next(),
                _ => {}
            }
        }
        None
    }
}
