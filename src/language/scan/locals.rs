//! Finds the local variables of C and C++ that are declared without a value, and guesses which of
//! them are read before they get one. Only a run can prove that.

use std::collections::HashSet;

use super::code::{Syntax, code_tokens};
use super::{depth_change, group, is_word, line_of, offset};

/// A set of variables, with a bit for each. Those beyond its size are not followed.
type Set = u128;
/// Statements that are nested more deeply are not read.
const MAX_DEPTH: usize = 200;
/// A declaration that has one of these words is of no plain local variable, or is none at all.
const NOT_LOCAL: [&str; 15] = [
    "static",
    "extern",
    "register",
    "typedef",
    "using",
    "return",
    "goto",
    "throw",
    "delete",
    "new",
    "sizeof",
    "class",
    "string",
    "thread_local",
    "co_return",
];

/// A local variable that is declared without a value.
#[derive(Debug, Clone)]
pub struct Local {
    pub name: String,
    pub line: u32,
    /// The offset in the source at which its declarator ends.
    pub end: usize,
    pub dimensions: usize,
    /// Whether some path seems to read it before it is set. A loop is taken to run at least once.
    pub is_read_early: bool,
    /// Whether it is added to before it is set, so that it is meant to begin as 0.
    pub is_a_total: bool,
    /// Whether such a read compares it by `<` or `>`, as with a minimum or a maximum.
    pub is_a_bound: bool,
    /// Whether it is left to another function to set it, as to `scanf`.
    pub is_lent: bool,
}

/// The variables in the functions of `text` that are declared without a value.
pub fn unset_locals(text: &str) -> Vec<Local> {
    let tokens = without_directives(text);
    let (found, scope, unset, written, depth) = Default::default();
    let mut reader = Reader { text, rest: &tokens, found, scope, unset, written, depth };
    while !reader.rest.is_empty() {
        match reader.rest {
            [")" | "const" | "override" | "noexcept", "{", ..] => {
                reader.skip(1);
                reader.statement();
            }
            _ => reader.skip(1),
        }
    }
    reader.found
}

fn without_directives(text: &str) -> Vec<&str> {
    let (mut tokens, mut resumes) = (code_tokens(Syntax::C, text), 0);
    tokens.retain(|token| {
        let start = offset(text, token);
        if *token == "#" && start >= resumes {
            let mut ends = text[start..].match_indices('\n').map(|(at, _)| start + at);
            resumes = ends.find(|end| !text[..*end].ends_with('\\')).unwrap_or(text.len());
        }
        start >= resumes
    });
    tokens
}

/// How many of `tokens` come before one of `ends` outside brackets, or before a closing bracket.
fn length_to(tokens: &[&str], ends: &[&str]) -> usize {
    let mut depth = 0;
    let is_end = |token: &&str| {
        let ends_here = depth == 0 && ends.contains(token);
        depth += depth_change(token);
        ends_here || depth < 0
    };
    tokens.iter().position(is_end).unwrap_or(tokens.len())
}

/// What follows the bracket with which `tokens` begin.
fn after_bracket<'t, 'a>(tokens: &'t [&'a str]) -> &'t [&'a str] {
    &tokens[group(tokens)..]
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a [&'a str],
    found: Vec<Local>,
    /// The names in scope, the innermost last. One that only hides another has no index.
    scope: Vec<(&'a str, Option<usize>)>,
    /// The variables that may be unset at this point.
    unset: Set,
    /// The arrays and structures of which a part is set on any path.
    written: Set,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn skip(&mut self, count: usize) {
        self.take(count);
    }

    fn take(&mut self, count: usize) -> &'a [&'a str] {
        let taken;
        (taken, self.rest) = self.rest.split_at(count.min(self.rest.len()));
        taken
    }

    fn eat(&mut self, token: &'a str) -> bool {
        self.rest.strip_prefix(&[token]).map(|rest| self.rest = rest).is_some()
    }

    fn statement(&mut self) {
        if self.depth > MAX_DEPTH {
            self.rest = &[];
        }
        self.depth += 1;
        let names = self.scope.len();
        match self.rest {
            ["{", ..] => {
                self.skip(1);
                while !self.rest.is_empty() && !self.eat("}") {
                    self.statement();
                }
                self.scope.truncate(names);
            }
            ["if", "(", ..] => {
                self.head();
                let before = self.unset;
                self.statement();
                let after = std::mem::replace(&mut self.unset, before);
                if self.eat("else") {
                    self.statement();
                }
                self.unset |= after;
            }
            ["switch", "(", ..] => self.switch(),
            ["do" | "else" | "try", ..] => {
                self.skip(1);
                self.statement();
            }
            // A macro such as `rep(i, n)` may stand for a loop's head.
            [word, head @ ..]
                if head.first() == Some(&"(")
                    && (["for", "while"].contains(word)
                        || after_bracket(head)
                            .first()
                            .is_some_and(|it| *it == "{" || is_word(it))) =>
            {
                let step = self.head();
                self.statement();
                self.expression(step);
                self.scope.truncate(names);
            }
            _ => {
                let tokens = self.take(length_to(self.rest, &[";"]).max(1));
                self.simple(tokens);
                if tokens != [";"] {
                    self.eat(";");
                }
                if let ["return" | "break" | "continue" | "goto" | "throw" | "exit", ..] = tokens {
                    self.unset = 0;
                }
            }
        }
        self.depth -= 1;
    }

    /// Reads a keyword and its parentheses, and returns the step of a `for`, which runs later.
    fn head(&mut self) -> &'a [&'a str] {
        self.skip(2);
        let mut parts = self.take(length_to(self.rest, &[])).splitn(3, |it| *it == ";");
        self.skip(1);
        match (parts.next(), parts.next()) {
            (Some(first), Some(condition)) => {
                self.simple(first);
                self.expression(condition);
            }
            (condition, _) => self.expression(condition.unwrap_or_default()),
        }
        parts.next().unwrap_or_default()
    }

    /// One of the cases is taken to apply.
    fn switch(&mut self) {
        self.head();
        let (before, names, mut after) = (self.unset, self.scope.len(), 0);
        let has_body = self.eat("{");
        while has_body && !self.rest.is_empty() && !self.eat("}") {
            match self.rest[0] {
                "case" | "default" => {
                    self.skip(length_to(self.rest, &[":"]) + 1);
                    self.unset |= before;
                    continue;
                }
                "break" => after |= self.unset,
                _ => {}
            }
            let count = self.found.len();
            self.statement();
            // C++ lets no label follow a variable that has a value, so these cannot be given one.
            if self.scope.len() > names {
                self.scope.truncate(names);
                self.found.truncate(count);
            }
        }
        self.unset |= after;
    }

    /// Reads a declaration or an expression.
    fn simple(&mut self, tokens: &'a [&'a str]) {
        let lead = tokens.iter().take_while(|it| is_word(it) || **it == "*").count();
        let is_declaration = lead >= 2
            && is_word(tokens[0])
            && is_word(tokens[lead - 1])
            && matches!(tokens.get(lead), None | Some(&("," | "[" | "=")))
            && !tokens[..lead].iter().any(|it| NOT_LOCAL.contains(it));
        if !is_declaration {
            return self.expression(tokens);
        }
        let mut rest = &tokens[lead - 1..];
        while !rest.is_empty() {
            let length = length_to(rest, &[","]);
            self.declarator(&rest[..length]);
            rest = rest.get(length + 1..).unwrap_or_default();
        }
    }

    fn declarator(&mut self, tokens: &'a [&'a str]) {
        let stars = tokens.iter().take_while(|it| **it == "*").count();
        let [name, more @ ..] = &tokens[stars..] else { return };
        self.expression(more);
        let (mut rest, mut dimensions) = (more, 0);
        while rest.first() == Some(&"[") {
            (rest, dimensions) = (after_bracket(rest), dimensions + 1);
        }
        let index = self.found.len();
        if !rest.is_empty() || !is_word(name) || index >= Set::BITS as usize {
            let hides = self.scope.iter().any(|it| it.0 == *name);
            return self.scope.extend(hides.then_some((*name, None)));
        }
        let last = more.last().unwrap_or(name);
        self.found.push(Local {
            name: (*name).into(),
            line: line_of(self.text, name) as u32,
            end: offset(self.text, last) + last.len(),
            dimensions,
            is_read_early: false,
            is_a_total: false,
            is_a_bound: false,
            is_lent: false,
        });
        self.scope.push((name, Some(index)));
        self.unset |= 1 << index;
        self.written &= !(1 << index);
    }

    fn expression(&mut self, tokens: &[&str]) {
        let prints = tokens.iter().any(|it| it.ends_with("printf") || *it == "return");
        let mut seen = HashSet::new();
        for (at, token) in tokens.iter().enumerate() {
            let Some(&(_, Some(index))) = self.scope.iter().rfind(|it| it.0 == *token) else {
                continue;
            };
            let (before, bit) = (&tokens[..at], 1 << index);
            let is_other =
                matches!(before, [.., "." | "sizeof"] | [.., "-", ">"] | [.., "sizeof", "("]);
            if is_other || self.unset & !self.written & bit == 0 || !seen.insert(index) {
                continue;
            }
            let (mut after, local) = (&tokens[at + 1..], &mut self.found[index]);
            let is_whole = local.dimensions == 0 && after.first() != Some(&".");
            let is_bare_array = local.dimensions > 0 && after.first() != Some(&"[");
            while !is_whole && let ["[", ..] | [".", _, ..] = after {
                after = if after[0] == "[" { after_bracket(after) } else { &after[2..] };
            }
            let is_set = match (before, after) {
                (_, ["=", "=", ..]) | ([.., "&", "&"], [] | [")", ..]) => false,
                (_, ["=", value @ ..]) => {
                    let value = &value[..length_to(value, &[","])];
                    let target = &tokens[at..tokens.len() - after.len()];
                    let reads_itself = value.windows(target.len()).any(|it| it == target);
                    local.is_a_total |= reads_itself && value.contains(&"+");
                    !reads_itself
                }
                (_, ["+" | "-", "=", ..] | ["+", "+", ..]) | ([.., "+", "+"], _) => {
                    local.is_a_total = true;
                    false
                }
                _ => {
                    let is_argument = match before {
                        [.., callee, "("] => is_word(callee),
                        _ => before.last() == Some(&","),
                    } && matches!(after, [")" | ",", ..]);
                    let is_lent = matches!(before, [.., "(" | "," | "=", "&"] | [.., ">", ">"])
                        || is_bare_array
                        || (is_argument && !prints);
                    local.is_lent |= is_lent;
                    is_lent
                }
            };
            local.is_read_early |= !is_set;
            local.is_a_bound |= matches!(before, [.., "<" | ">"] | [.., "<" | ">", "="])
                || matches!(after, ["<" | ">", ..]);
            if is_set {
                self.unset &= !bit;
                self.written |= if is_whole { 0 } else { bit };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::unset_locals;

    /// The variables of `body`, each with a `!` if it is read early.
    fn found(body: &str) -> String {
        let locals =
            unset_locals(&format!("int g;\nstruct s {{ int m; }};\nint f(int p) {{\n{body}\n}}"));
        let marked =
            locals.iter().map(|it| it.name.clone() + if it.is_read_early { "!" } else { "" });
        marked.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_variable_is_read_early_if_some_path_does_not_set_it() {
        for (body, wanted) in [
            ("int a, b = 1, *c, d[2][3]; static int e; std::string t; return p * b;", "a c d"),
            ("int a, b; scanf(\"%d\", &a); cin >> b; return a + b;", "a b"),
            ("int a; if (p) a = 1; else if (g) a = 2; return a;", "a!"),
            ("int a; if (p) a = 1; else if (g) return 0; else { a = 2; } return a;", "a"),
            ("int i, sum; for (i = 0; i < p; i++) sum = sum + i;", "i sum!"),
            ("for (int i; i < p; i++) g++;", "i!"),
            ("char c; while ((c = getchar()) != 'x') g += c;", "c"),
            ("char c; do { c = 'a'; } while (c == 'b');", "c"),
            ("int a; switch (p) { case 'a': a = 1; break; default: break; } return a;", "a!"),
            ("int a; switch (p) { case 1: int b; default: a = 2; } return a;", "a"),
            ("int n[9], m[9]; if (p) m[0] = 1; n[m[0]]++;", "n! m"),
            ("int n[9]; n[p] = n[p] + 1;", "n!"),
            ("int a; { int a = 1; g = a; }\n#define A a + \\\n a\n a = 1;", "a"),
        ] {
            assert_eq!(found(body), wanted, "{body}");
        }
    }

    #[test]
    fn a_source_that_is_cut_anywhere_or_nested_deeply_is_read_to_its_end() {
        let text = "int f() { int a[2], b; switch (b) { case 1: for (;;) if (a[b].c) b = 1; } }";
        let counts = (0..=text.len()).map(|end| unset_locals(&text[..end]).len());
        assert_eq!(counts.max(), Some(2));
        assert_eq!(found(&format!("int a; {}", "{".repeat(100_000))), "a");
    }
}
