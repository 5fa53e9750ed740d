//! Tells the code of a source from its comments and literals, in each language's own way.

use super::{before, identifiers, is_identifier_char, literal_length, offset};
use crate::language::definition::Language;

/// How deeply the code in a literal is followed. Deeper literals are taken for plain text.
const MAX_NESTING: usize = 32;
/// After one of these, a slash in JavaScript begins a regular expression.
const BEFORE_PATTERN: [&str; 9] =
    ["return", "typeof", "case", "in", "of", "else", "yield", "await", "void"];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    C,
    Java,
    Go,
    Rust,
    Python,
    JavaScript,
    /// A course's own language, in which whatever begins a comment in many languages does.
    Other,
}

/// The words and the single punctuation marks of the code in `text`. The name of an included
/// header is one token.
fn code_tokens<'a>(language: &Language, text: &'a str) -> Vec<&'a str> {
    let has = |extension: &str| language.extensions.iter().any(|it| it == extension);
    let syntax = match () {
        _ if ["c", "cpp", "cc"].into_iter().any(has) => Syntax::C,
        _ if has("java") => Syntax::Java,
        _ if has("go") => Syntax::Go,
        _ if has("rs") => Syntax::Rust,
        _ if has("py") || has("py2") => Syntax::Python,
        _ if has("js") || has("ts") => Syntax::JavaScript,
        _ => Syntax::Other,
    };
    let mut lexer = Lexer { syntax, rest: text, tokens: Vec::new(), nesting: 0 };
    lexer.code(None);
    lexer.tokens
}

/// Each place at which the code in `text` has one of `names`: the offset and the name's index.
/// A name may be qualified, as `Arrays.sort` and `std::sort` are, or be a header's.
pub fn uses_of(names: &[String], language: &Language, text: &str) -> Vec<(usize, usize)> {
    let tokens = code_tokens(language, text);
    let mut found = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let header = name.trim_matches(['<', '>']);
        let parts = code_tokens(language, name);
        let opened = opened_name(&parts, &tokens);
        let is_use = |&at: &usize| {
            let is_header = tokens[at] == header && tokens[..at].ends_with(&["#", "include"]);
            let is_member = at > 0 && [".", ">", ":"].contains(&tokens[at - 1]);
            is_header
                || (!parts.is_empty() && tokens[at..].starts_with(&parts))
                || (opened == Some(tokens[at]) && !is_member)
        };
        found.extend((0..tokens.len()).filter(is_use).map(|at| (offset(text, tokens[at]), index)));
    }
    found.sort_unstable();
    found
}

/// The last word of a qualified name, if the source can use it bare and has none of its own.
fn opened_name<'a>(parts: &[&'a str], tokens: &[&str]) -> Option<&'a str> {
    let (scope, name) = match *parts {
        [scope, ".", name] | [scope, ":", ":", name] => (scope, name),
        _ => return None,
    };
    let is_opened = (0..tokens.len()).any(|at| match tokens[at..] {
        ["using", "namespace", opened, ..] | [opened, ".", "*", ";", ..] => opened == scope,
        ["from", opened, "import", ref list @ ..] if opened == scope => {
            let list = list.strip_prefix(&["("]).unwrap_or(list);
            let mut items = list.split(|it| *it == ",");
            let last = items.find(|item| {
                item.first().is_some_and(|it| [name, "*"].contains(it))
                    || !matches!(item, [_] | [_, "as", _])
            });
            last.and_then(<[_]>::first).is_some_and(|it| [name, "*"].contains(it))
        }
        _ => false,
    });
    // In C++, Java and Python alike, a type or a keyword stands before a name that is declared.
    let declares = |pair: &[&str]| {
        let may_declare = match parts[1] {
            "." => ["def", "class", "void"].contains(&pair[0]),
            _ => pair[0].starts_with(is_identifier_char) && !["return", "else"].contains(&pair[0]),
        };
        pair[1] == name && may_declare
    };
    (is_opened && !tokens.windows(2).any(declares)).then_some(name)
}

struct Lexer<'a> {
    syntax: Syntax,
    rest: &'a str,
    tokens: Vec<&'a str>,
    nesting: usize,
}

impl<'a> Lexer<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or(&self.rest[self.rest.len()..], |it| it.1);
    }

    /// Reads code to the end of the text, or else up to one of `ends` outside all brackets.
    fn code(&mut self, ends: Option<&[char]>) {
        let mut depth = 0_usize;
        while let Some(first) = self.rest.chars().next() {
            if depth == 0 && ends.is_some_and(|ends| ends.contains(&first)) {
                return;
            }
            if first.is_whitespace() {
                self.take_char();
            } else if self.comment() || self.header() || self.literal("") {
            } else if is_identifier_char(first) {
                self.word();
            } else {
                depth += usize::from("([{".contains(first));
                depth = depth.saturating_sub(usize::from(")]}".contains(first)));
                let mark = self.take_char();
                self.tokens.push(mark);
            }
        }
    }

    fn word(&mut self) {
        let word = self.take(identifiers(self.rest).next().map_or(0, str::len));
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            // C++ groups digits with apostrophes, as in 1'000.
            if self.syntax == Syntax::C {
                self.eat("'");
            }
        } else if self.is_prefix(word) && self.literal(word) {
            return;
        }
        self.tokens.push(word);
    }

    fn is_prefix(&self, word: &str) -> bool {
        match self.syntax {
            Syntax::C => ["R", "LR", "uR", "UR", "u8R"].contains(&word),
            Syntax::Rust => ["r", "br", "cr"].contains(&word),
            Syntax::Python => word.len() <= 2 && word.chars().all(|c| "rbuftRBUFT".contains(c)),
            _ => false,
        }
    }

    fn comment(&mut self) -> bool {
        let line_marks: &[&str] = match self.syntax {
            Syntax::Python => &["#"],
            Syntax::JavaScript => &["//", "#!"],
            Syntax::Other => &["//", "#", "-- "],
            _ => &["//"],
        };
        if line_marks.iter().any(|mark| self.rest.starts_with(mark)) {
            while self.syntax == Syntax::C && before(self.rest, "\n").ends_with('\\') {
                self.skip_past("\n");
            }
            self.skip_past("\n");
            return true;
        }
        if self.syntax == Syntax::Python || !self.eat("/*") {
            return false;
        }
        let mut open = 1;
        while open > 0 && !self.rest.is_empty() {
            if self.eat("*/") {
                open -= 1;
            } else if self.syntax == Syntax::Rust && self.eat("/*") {
                open += 1;
            } else {
                self.take_char();
            }
        }
        true
    }

    fn header(&mut self) -> bool {
        let is_header = self.syntax == Syntax::C
            && self.tokens.ends_with(&["#", "include"])
            && (self.eat("<") || self.eat("\""));
        if is_header {
            let name = self.take(self.rest.find(['>', '"', '\n']).unwrap_or(self.rest.len()));
            self.tokens.push(name);
            self.take_char();
        }
        is_header
    }

    /// Skips the literal that begins here, after `prefix`, if one does.
    fn literal(&mut self, prefix: &str) -> bool {
        let Some(first) = self.rest.chars().next() else { return false };
        match (self.syntax, first) {
            (Syntax::Python, '"' | '\'') => {
                let is_long = ["\"\"\"", "'''"].iter().any(|it| self.rest.starts_with(it));
                let quote = self.take(if is_long { 3 } else { 1 });
                let has_fields = prefix.contains(['f', 'F', 't', 'T']);
                self.text(quote, is_long, has_fields.then_some("{"));
            }
            (Syntax::JavaScript, '`') => {
                let quote = self.take(1);
                self.text(quote, true, Some("${"));
            }
            (Syntax::JavaScript, '/') => return self.pattern(),
            (Syntax::Go, '`') => {
                self.take(1);
                self.skip_past("`");
            }
            (Syntax::Java | Syntax::Other, '"') if self.eat("\"\"\"") => {
                self.text("\"\"\"", true, None);
            }
            (Syntax::C, '"') if !prefix.is_empty() => {
                let delimiter = before(&self.rest[1..], "(");
                self.skip_past(&format!("){delimiter}\""));
            }
            (Syntax::Rust, _) if !prefix.is_empty() => {
                let hashes =
                    &self.rest[..self.rest.len() - self.rest.trim_start_matches('#').len()];
                if !self.rest[hashes.len()..].starts_with('"') {
                    return false;
                }
                self.take(hashes.len() + 1);
                self.skip_past(&format!("\"{hashes}"));
            }
            (Syntax::Rust, '"') => {
                let quote = self.take(1);
                self.text(quote, true, None);
            }
            // An apostrophe that does not close after one character begins a lifetime or a label.
            (Syntax::Rust, '\'')
                if !self.rest.starts_with("'\\") && self.rest.chars().nth(2) != Some('\'') =>
            {
                self.take(1);
                self.rest = self.rest.trim_start_matches(is_identifier_char);
            }
            (_, '"' | '\'') => _ = self.take(literal_length(self.rest)),
            _ => return false,
        }
        true
    }

    /// Skips text up to its closing `quote`, and reads the code that each `field` in it begins.
    fn text(&mut self, quote: &str, spans_lines: bool, field: Option<&str>) {
        let field = field.filter(|_| self.nesting < MAX_NESTING);
        let is_format = field == Some("{");
        while !self.rest.is_empty() && !self.eat(quote) && (spans_lines || !self.eat("\n")) {
            if is_format && (self.eat("{{") || self.eat("\\N{")) {
            } else if field.is_some_and(|field| self.eat(field)) {
                self.nesting += 1;
                // What follows a colon in an f-string's field is a format, which is text.
                self.code(Some(if is_format { &['}', ':'] } else { &['}'] }));
                self.nesting -= 1;
            } else if self.take_char() == "\\" && !(is_format && self.rest.starts_with('{')) {
                self.take_char();
            }
        }
    }

    /// Skips a regular expression, unless the slash divides.
    fn pattern(&mut self) -> bool {
        let follows_value = self.tokens.last().is_some_and(|last| {
            last.ends_with(|c| is_identifier_char(c) || ")]$".contains(c))
                && !BEFORE_PATTERN.contains(last)
        });
        if follows_value {
            return false;
        }
        let (mut is_escaped, mut in_class) = (false, false);
        let end = self.rest.bytes().skip(1).position(|byte| {
            let is_end = byte == b'\n' || (byte == b'/' && !is_escaped && !in_class);
            if !is_escaped && b"[]".contains(&byte) {
                in_class = byte == b'[';
            }
            is_escaped = !is_escaped && byte == b'\\';
            is_end
        });
        self.take(end.map_or(self.rest.len(), |end| end + "//".len()));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Languages;

    fn count(id: &str, name: &str, text: &str) -> usize {
        uses_of(&[name.into()], Languages::builtin().get(id).unwrap(), text).len()
    }

    #[test]
    fn a_name_counts_in_code_alone() {
        for (id, uses, text) in [
            (
                "python",
                0,
                "sorted_list = resort # sort\n'sort' \"it's sort\" '''a'\nsort''' r'\\' sort'",
            ),
            ("python", 0, "f'sort {{sort}} {x:sort} \\N{sort}' f'{x:#x} sort' f\"{d['sort']}\""),
            ("python", 3, "f'{sort(a)} {x:{sort}}' rf'\\{sort}'"),
            ("python", 2, "x = 7 // sort\nf'{f\"{a[1:sort]}\"}'"),
            ("c", 0, "// a \\\nsort\n/* sort */ \"\\\" sort\" '\"' \"sort\"\n#include \"sort.h\""),
            ("cpp", 0, "R\"x(\" )\" sort\n)x\""),
            ("cpp", 2, "1'000; sort(a); 0xA'B'C; '\\''; sort(b);"),
            (
                "rust",
                0,
                "/* /* */ sort */ r#\"\" sort\"# \"a\nsort\" 'sort: loop {} b'\"'; \"sort\"",
            ),
            ("rust", 3, "fn f<'a>(v: &'a mut V) { v.sort(); '\\''; r\"\\\"; sort; r#sort }"),
            ("java", 1, "\"\"\"\n\" sort\n\"\"\"; sort(a);"),
            ("go", 1, "`\nsort\\`; sort.Ints(a)"),
            ("javascript", 0, "`sort\n\\${sort} ${`sort`} ${{}} sort`; x = /[/]sort/; /'/; 'sort'"),
            ("javascript", 3, "`${a.sort()} ${`${sort}`}`; x = a / sort / 2"),
        ] {
            assert_eq!(count(id, "sort", text), uses, "{text}");
        }
    }

    #[test]
    fn a_name_may_be_qualified_or_a_headers() {
        for (id, name, uses, text) in [
            ("java", "Arrays.sort", 1, "java.util.Arrays\n.sort(a); list.sort(); sort(a);"),
            ("java", "Arrays.sort", 1, "import static java.util.Arrays.*; { sort(a); }"),
            ("cpp", "std::sort", 1, "std :: sort(a); sort(b); my::sort(c);"),
            ("cpp", "std::sort", 1, "using namespace std; { sort(a); list.sort(); }"),
            ("cpp", "std::sort", 0, "using namespace std; void sort(); { sort(); }"),
            ("python", "math.sqrt", 2, "from math import pi, sqrt\nsqrt(2)"),
            ("python", "math.sqrt", 0, "from math import pi\nsqrt = 2"),
            ("c", "string.h", 1, "# include <string.h>\n#include <mystring.h>"),
            ("cpp", "<map>", 1, "#include <map>\nint map;"),
            ("c", "string", 0, "#include <string.h>"),
        ] {
            assert_eq!(count(id, name, text), uses, "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_is_read_to_its_end(text in "[fRr#'\"`{}$/*\\\\(:é1 \n]{0,40}") {
            static ALL: std::sync::LazyLock<Languages> = std::sync::LazyLock::new(Languages::builtin);
            for language in ALL.iter() {
                proptest::prop_assert!(uses_of(&["sort".into()], language, &text).is_empty());
            }
        }
    }
}
