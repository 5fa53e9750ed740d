//! Cuts a source into its items: imports, functions, types, and the members of those.

use std::ops::Range;

use super::code::{Syntax, code_tokens};
use super::{MAX_MODULE_DEPTH, depth_change, is_word, offset};

/// The words after which the name of a type or a module stands, whose block holds further items.
const CONTAINERS: [&str; 9] =
    ["class", "struct", "enum", "interface", "record", "trait", "impl", "mod", "namespace"];
/// The words after which the name of a function stands.
const FUNCTIONS: [&str; 4] = ["fn", "def", "func", "function"];
/// The same for other things. Where a type stands first in a declaration, they are its modifiers.
const OTHERS: [&str; 6] = ["type", "const", "static", "let", "var", "macro_rules"];
const IMPORTS: [&str; 5] = ["use", "import", "using", "include", "from"];

/// One declaration, or one statement outside all functions.
#[derive(Debug)]
pub struct Item<'a> {
    pub kind: Kind,
    /// It is empty where the item declares nothing, as the call of a macro does.
    pub name: &'a str,
    /// Its bytes in the source, with its attributes and its members.
    pub span: Range<usize>,
    /// The tokens of its attributes, annotations or decorators.
    pub attributes: Vec<&'a str>,
    /// Its tokens from there up to its body or its value.
    pub head: Vec<&'a str>,
    /// All its tokens but those of its members.
    pub tokens: Vec<&'a str>,
    /// The index of the item of which it is a member.
    pub parent: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Import,
    Function,
    /// A type, or a block of its methods.
    Type,
    Module,
    /// A field or a variant in a list of those.
    Member,
    Other,
}

/// Every item of `text`, each before its members.
pub fn outline(syntax: Syntax, text: &str) -> Vec<Item<'_>> {
    let mut reader = Reader { syntax, text, items: Vec::new() };
    reader.block(&code_tokens(syntax, text), None, 0);
    reader.items
}

struct Reader<'a> {
    syntax: Syntax,
    text: &'a str,
    items: Vec<Item<'a>>,
}

impl<'a> Reader<'a> {
    fn block(&mut self, mut tokens: &[&'a str], parent: Option<usize>, depth: usize) {
        while !tokens.is_empty() {
            if let ["public" | "private" | "protected", ":", rest @ ..] = tokens {
                tokens = rest;
                continue;
            }
            let skipped = self.attributes_length(tokens);
            let (own, rest) = tokens.split_at(skipped + self.item_length(&tokens[skipped..]));
            self.item(own, skipped, parent, depth);
            tokens = rest;
        }
    }

    fn item(&mut self, all: &[&'a str], skipped: usize, parent: Option<usize>, depth: usize) {
        let (attributes, own) = all.split_at(skipped);
        let opener = if self.syntax == Syntax::Python { ":" } else { "{" };
        let is_value = |at: usize| {
            let count =
                |marks: &[&str]| own[..at].windows(marks.len()).filter(|it| it == &marks).count();
            own[at] == "="
                && !own[..at].contains(&"operator")
                && count(&["<"]) + count(&["-", ">"]) <= count(&[">"])
        };
        let ends_head = |&at: &usize| [opener, ";"].contains(&own[at]) || is_value(at);
        let head = &own[..outermost(own).find(ends_head).unwrap_or(own.len())];
        let (kind, name) = self.declared(head);
        let has_members = matches!(kind, Kind::Type | Kind::Module)
            && own.get(head.len()) == Some(&opener)
            && self.syntax != Syntax::Go
            && depth < MAX_MODULE_DEPTH;
        let members = match own.get(head.len() + 1..).filter(|_| has_members) {
            Some(body) if self.syntax == Syntax::Python => body,
            Some(body) => &body[..body.iter().rposition(|it| *it == "}").unwrap_or(body.len())],
            None => &[],
        };
        let last = all[all.len() - 1];
        let mut end = offset(self.text, last) + last.len();
        if ![";", "}"].contains(&last) {
            // A literal is no token, and may be the last thing on the line.
            end += self.text[end..].find('\n').unwrap_or(self.text.len() - end);
        }
        let tokens = if members.is_empty() { all } else { &all[..skipped + head.len()] }.to_vec();
        let (span, attributes) = (offset(self.text, all[0])..end, attributes.to_vec());
        self.items.push(Item { kind, name, span, attributes, head: head.to_vec(), tokens, parent });
        let parent = Some(self.items.len() - 1);
        let is_list =
            head.contains(&"enum") || (self.syntax == Syntax::Rust && head.contains(&"struct"));
        let end = outermost(members).find(|&at| members[at] == ";").unwrap_or(members.len());
        let (listed, rest) = members.split_at(if is_list { end } else { 0 });
        self.list(listed, parent);
        self.block(rest.strip_prefix(&[";"]).unwrap_or(rest), parent, depth + 1);
    }

    /// Reads the fields of a Rust struct, or the variants of an enum. Only their names are kept.
    fn list(&mut self, mut tokens: &[&'a str], parent: Option<usize>) {
        while !tokens.is_empty() {
            let mut depth = 0;
            let ends = |&at: &usize| {
                depth += i32::from(tokens[at] == "<") - i32::from(tokens[at] == ">");
                tokens[at] == "," && depth <= 0
            };
            let length = outermost(tokens).find(ends).map_or(tokens.len(), |at| at + 1);
            let (all, rest) = tokens.split_at(length);
            let (attributes, own) = all.split_at(self.attributes_length(all));
            tokens = rest;
            let Some(at) = outermost(own).find(|&at| is_word(own[at]) && own[at] != "pub") else {
                continue;
            };
            let span = offset(self.text, all[0])..offset(self.text, own[at]) + own[at].len();
            let (attributes, head, tokens) = (attributes.into(), own[..=at].into(), all.into());
            let (kind, name) = (Kind::Member, own[at]);
            self.items.push(Item { kind, name, span, attributes, head, tokens, parent });
        }
    }

    /// How many tokens at the start are `#[...]` or `@a.B(...)`.
    fn attributes_length(&self, tokens: &[&str]) -> usize {
        let mut at = 0;
        loop {
            at += match tokens[at..] {
                ["#", "[", ..] if self.syntax == Syntax::Rust => 1,
                ["#", "!", "[", ..] if at == 0 => return 0,
                ["@", name, ..] if name != "interface" => {
                    2 + 2 * tokens[at + 2..].chunks_exact(2).take_while(|it| it[0] == ".").count()
                }
                _ => return at,
            };
            if matches!(tokens.get(at), Some(&"(" | &"[")) {
                at += outermost(&tokens[at..]).nth(1).unwrap_or(tokens.len() - at);
            }
        }
    }

    fn item_length(&self, tokens: &[&'a str]) -> usize {
        let Some(first) = tokens.first() else { return 0 };
        let indent = self.indent(first).unwrap_or(0);
        let begins_item = |&at: &usize| {
            let (before, token) = (tokens[at - 1], tokens[at]);
            let goes_on = [".", ",", ";", "{", "=", "else"].contains(&token);
            match self.syntax {
                Syntax::Python => self.indent(token).is_some_and(|own| own <= indent),
                Syntax::Rust if *first == "#" => before == "]",
                Syntax::C if *first == "#" => self.indent(token).is_some() && before != "\\",
                Syntax::JavaScript if before == ";" => true,
                Syntax::JavaScript if before == "}" && is_word(token) && !goes_on => {
                    token != "from"
                }
                Syntax::Go | Syntax::JavaScript => {
                    self.indent(token).is_some_and(|own| own <= indent) && !goes_on
                }
                _ => before == ";" || (before == "}" && !goes_on),
            }
        };
        outermost(tokens).skip(1).find(begins_item).unwrap_or(tokens.len())
    }

    /// How far `token` is indented, if it is the first thing on its line.
    fn indent(&self, token: &str) -> Option<usize> {
        let before = &self.text[..offset(self.text, token)];
        let start = before.trim_end_matches([' ', '\t']);
        (start.is_empty() || start.ends_with('\n')).then(|| before.len() - start.len())
    }

    /// What the item with this `head` declares.
    fn declared(&self, head: &[&'a str]) -> (Kind, &'a str) {
        let top = Vec::from_iter(outermost(head).map(|at| head[at]));
        let words = Vec::from_iter(top.iter().copied().filter(|it| is_word(it) && *it != "pub"));
        let after = |keyword: &str| {
            let mut later = words.iter().skip_while(|it| **it != keyword).skip(1);
            later.find(|it| !["mut", "class"].contains(it)).copied().unwrap_or_default()
        };
        let called = top.windows(2).find(|pair| pair[1] == "(").map(|pair| pair[0]);
        let has_keywords = !matches!(self.syntax, Syntax::C | Syntax::Java);
        let is_keyword = |word: &&str| match *word {
            "const" if words.contains(&"fn") => false,
            "record" => after(word) == called.unwrap_or_default(),
            _ if has_keywords => [&CONTAINERS[..], &FUNCTIONS, &OTHERS].concat().contains(word),
            _ => CONTAINERS.contains(word) && called.is_none(),
        };
        let is_import = words.first().is_some_and(|it| IMPORTS.contains(it) && called != Some(it));
        match (words.iter().copied().find(is_keyword), called) {
            _ if is_import => (Kind::Import, ""),
            (Some(word @ ("mod" | "namespace")), _) => (Kind::Module, after(word)),
            (Some("impl"), _) => (Kind::Type, implemented(head)),
            (Some(word), _) if FUNCTIONS.contains(&word) => (Kind::Function, after(word)),
            (Some(word), _) if CONTAINERS.contains(&word) || word == "type" => {
                (Kind::Type, after(word))
            }
            (Some(word), _) => (Kind::Other, after(word)),
            (None, _) if top.contains(&"!") || words == ["static"] => (Kind::Other, ""),
            (None, _) if top.starts_with(&["#", "define"]) => (Kind::Other, after("define")),
            // A name in capitals with no type before it is a macro's.
            (None, Some(name)) if top[0] == name && !name.contains(char::is_lowercase) => {
                (Kind::Other, "")
            }
            (None, Some(name)) => (Kind::Function, name),
            (None, None) => (Kind::Other, words.last().copied().unwrap_or_default()),
        }
    }
}

/// The type to which Rust's `impl` with this `head` gives methods.
fn implemented<'a>(head: &[&'a str]) -> &'a str {
    let mut depth = 0;
    let outside = head.iter().enumerate().filter(|&(at, token)| {
        let closes = *token == ">" && head[..at].last() != Some(&"-");
        depth += i32::from(*token == "<") - i32::from(closes);
        depth == 0 && is_word(token)
    });
    outside.map(|(_, it)| *it).take_while(|it| *it != "where").last().unwrap_or_default()
}

/// The indices of the tokens that lie inside no brackets. An opening bracket is among them.
pub fn outermost(tokens: &[&str]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        let is_outside = depth == 0;
        depth = (depth + depth_change(tokens[at])).max(0);
        is_outside
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(syntax: Syntax, text: &str) -> String {
        let items = outline(syntax, text);
        let name = |item: &Item<'_>| {
            let owner = item.parent.map(|it| format!("{}.", items[it].name)).unwrap_or_default();
            format!("{owner}{}:{}", item.name, &format!("{:?}", item.kind)[..1])
        };
        Vec::from_iter(items.iter().map(name)).join(" ")
    }

    #[test]
    fn each_language_is_cut_into_what_it_declares() {
        let rust = "#![allow(x)]\npub use a::{b, c};\nconst P: T = T { x: 1 }.y();\n\
            pub const fn from(f: fn(u8)) -> impl Fn() { \"}\" }\n\
            impl<F: Fn() -> u8> From<F> for Set<F> where F: Copy { fn from(f: F) -> Self {} }\n\
            macro_rules! m { () => {} }\nm!(a);\nmod t { #[test]\n#[ignore] fn one() {} }\n\
            pub(crate) struct Id(u8);\n\
            impl<T: Add<Output = T>> S<T> { fn add() {} }\nstruct S { pub a: M<u8, u8>, b: u8 }";
        let found =
            ":O :I P:O from:F Set:T Set.from:F m:O :O t:M t.one:F Id:T S:T S.add:F S:T S.a:M S.b:M";
        assert_eq!(names(Syntax::Rust, rust), found);
        let java = "import static a.B.c;\n@RunWith(X.class) public class Ta extends U {\n\
            static final int[] N = {1, 2};\nstatic { x(); }\nTa() {}\n\
            @Test(timeout = 1) @a.B public <E> List<E> from(int record) throws X {}\n\
            record P(int x) { int y() {} } }";
        assert_eq!(
            names(Syntax::Java, java),
            ":I Ta:T Ta.N:O Ta.:O Ta.Ta:F Ta.from:F Ta.P:T P.y:F"
        );
        let cpp = "#include <a>\n#define N 3\nusing a::b;\nnamespace { class Fx : public T {\n\
            protected: Fx() : x{1} {} int x; }; }\ntemplate <class T> struct node *make(T x);\n\
            TEST(A, B) { f(); }";
        assert_eq!(names(Syntax::C, cpp), ":I N:O :I :M .Fx:T Fx.Fx:F Fx.x:O make:F :O");
        let go = "package a\nimport \"fmt\"\ntype S struct {\n\tx int\n}\n\
            func (s *S) Pop() interface{} {\n}\nvar cases = []struct{}{\n}\n";
        assert_eq!(names(Syntax::Go, go), "a:O :I S:T Pop:F cases:O");
        let python = "from a import b\nN = {\n1: 2}\n@a.b(1)\nclass S(B):\n    '''x'''\n    \
            @c\n    def pop(self, n: int = 1) -> int:\n        def inner(): pass\n\
            async def go(): pass\n";
        assert_eq!(names(Syntax::Python, python), ":I N:O S:T S.pop:F go:F");
        let script = "const f = (x) => {\n}\nexport class S {\n  pop(n) {\n  }\n}\n\
            export async function g() {}\n";
        assert_eq!(names(Syntax::JavaScript, script), "f:O S:T S.pop:F g:F");
    }

    proptest::proptest! {
        #[test]
        fn any_text_has_an_outline_whose_spans_lie_in_it(
            text in r"(#|\[|\]|\(|\)|\{|\}|@|\.|;|:|=|!|class |fn |impl |use |type |a|\n| |'|é){0,40}"
        ) {
            use Syntax::*;
            for syntax in [C, Java, Go, Rust, Python, JavaScript, Other] {
                for item in outline(syntax, &text) {
                    proptest::prop_assert!(text.get(item.span).is_some());
                }
            }
        }
    }
}
