//! Tells a source's own variable from a use of something else by the same name.
//!
//! What is not plainly a variable counts as a use.

use std::ops::Range;

use super::code::Syntax;
use super::{is_word, lists, offset};

/// How many tokens are searched for the start or the end of a statement.
const MAX_STATEMENT: usize = 200;
const NUMBER_TYPES: [&str; 10] =
    ["int", "long", "short", "char", "float", "double", "unsigned", "bool", "size_t", "auto"];
/// None of these is a variable, or the type of one that follows it.
const KEYWORDS: &str = "break case catch class const continue default delete do else enum except \
    extends finally for goto if implements import instanceof lambda namespace new package private \
    protected public return sizeof static struct switch throw throws try typename using while with";
/// The reach of the name of an argument or a field, which binds nothing and reads nothing.
const LABEL: Range<usize> = 0..0;

/// The tokens of a source, and how they nest.
pub struct Source<'a> {
    pub syntax: Syntax,
    pub tokens: &'a [&'a str],
    text: &'a str,
    /// The innermost bracket around each token.
    brackets: Vec<Option<usize>>,
    /// The innermost brace around each token, or in Python its `def` or `class`.
    scopes: Vec<Option<usize>>,
    /// Where each bracket and each scope ends.
    ends: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(syntax: Syntax, text: &'a str, tokens: &'a [&'a str]) -> Self {
        let (mut brackets, mut scopes) = (Vec::new(), Vec::new());
        let mut ends = vec![tokens.len(); tokens.len()];
        let (mut open, mut blocks) = (Vec::<usize>::new(), Vec::<(usize, usize)>::new());
        let mut indent = 0;
        for (at, &token) in tokens.iter().enumerate() {
            let before = &text[..offset(text, token)];
            let line = before.trim_end_matches([' ', '\t']);
            if syntax == Syntax::Python && open.is_empty() && line.ends_with('\n') {
                indent = before.len() - line.len();
                while let Some((start, _)) = blocks.pop_if(|block| block.1 >= indent) {
                    ends[start] = at;
                }
            }
            if let Some(start) = open.pop_if(|_| [")", "]", "}"].contains(&token)) {
                ends[start] = at;
                blocks.pop_if(|block| block.0 == start);
            }
            brackets.push(open.last().copied());
            scopes.push(blocks.last().map(|block| block.0));
            open.extend(["(", "[", "{"].contains(&token).then_some(at));
            let openers: &[_] = if syntax == Syntax::Python { &["def", "class"] } else { &["{"] };
            blocks.extend(openers.contains(&token).then_some((at, indent)));
        }
        Self { syntax, tokens, text, brackets, scopes, ends }
    }

    /// Where `name` is called, is another's member, or is read where no variable of that name is bound.
    pub fn uses(&self, name: &str) -> Vec<usize> {
        let tokens = self.tokens;
        let mut places = Vec::from_iter((0..tokens.len()).filter(|&at| tokens[at] == name));
        if places.is_empty() || is_keyword(name) || NUMBER_TYPES.contains(&name) {
            return places;
        }
        // This is first how many bindings begin at each token, less those that end there.
        let (mut in_force, count) = (vec![0_i32; tokens.len() + 1], places.len());
        places.retain(|&at| {
            let reach = self.binding(at);
            if let Some(reach) = reach.as_ref().filter(|it| !it.is_empty()) {
                in_force[reach.start] += 1;
                in_force[reach.end] -= 1;
            }
            reach.is_none()
        });
        (1..in_force.len()).for_each(|at| in_force[at] += in_force[at - 1]);
        let has_field = places.len() < count;
        let is_bound = |at| in_force[at] > 0 || (has_field && self.is_field(at));
        places.retain(|&at| self.is_plain_use(at) || !is_bound(at));
        places
    }

    /// Whether it is a member that can only be the program's own, unless it is called.
    fn is_field(&self, at: usize) -> bool {
        match self.tokens[..at] {
            [.., "self" | "this", "."] => true,
            [.., "."] | [.., "-", ">"] => self.syntax == Syntax::C,
            _ => false,
        }
    }

    /// Whether it is called, or is a member that may be a library's function.
    fn is_plain_use(&self, at: usize) -> bool {
        let is_foreign = match self.tokens[..at] {
            [.., ".", "."] => false,
            [.., "."] => !self.is_field(at),
            [.., ":", ":"] => self.syntax != Syntax::Python,
            _ => false,
        };
        is_foreign || matches!(self.tokens[at + 1..], ["(", ..] | ["<", _, ">", "(", ..])
    }

    /// The tokens in which the name at `at` is a variable, if it is bound there.
    fn binding(&self, at: usize) -> Option<Range<usize>> {
        match self.syntax {
            _ if self.is_plain_use(at) => None,
            _ if self.is_field(at) => is_assignment(&self.tokens[at + 1..]).then_some(LABEL),
            Syntax::Python => self.in_python(at),
            Syntax::C | Syntax::Java => self.is_declared(at).then(|| self.reach(at)),
            Syntax::JavaScript | Syntax::Rust | Syntax::Go => self.by_keyword(at),
            Syntax::Other => self.is_target(at).then(|| self.value_end(at)..self.tokens.len()),
        }
    }

    fn in_python(&self, at: usize) -> Option<Range<usize>> {
        let (before, after) = (&self.tokens[..at], &self.tokens[at + 1..]);
        let (call, outer, scope_end) = (self.inside("(", at), self.pattern(at), self.scope_end(at));
        if let Some(list) = call.filter(|&it| matches!(self.tokens[..it], [.., "def", _])) {
            return matches!(before, [.., "(" | "," | "*"]).then(|| self.ends[list]..scope_end);
        }
        match (self.before_list(outer), self.lead(at), after) {
            ("lambda", ..) => {
                let body = self.find(at, |it| self.tokens[it] == ":");
                Some(body..self.find(body, |it| self.tokens[it] == "," || self.begins_line(it)))
            }
            ("for", ..) => {
                let body = self.find(outer, |it| [":", "if", "for"].contains(&self.tokens[it]));
                Some(body..self.brackets[outer].map_or(scope_end, |it| self.ends[it]))
            }
            ("global" | "nonlocal", ..) | (_, ["with" | "except", .., "as"], _) => {
                Some(at..scope_end)
            }
            _ if call.is_some() && is_assignment(after) => Some(LABEL),
            (_, [], [":", ..]) if self.brackets[at].is_none() => {
                Some(self.value_end(at)..scope_end)
            }
            _ => self.is_target(at).then(|| self.value_end(outer)..scope_end),
        }
    }

    /// Whether a type stands before the name, or before the list that it is in.
    fn is_declared(&self, at: usize) -> bool {
        let is_type = |word: &str| is_word(word) && !is_keyword(word);
        let after = &self.tokens[at + 1..];
        let ends_declarator = is_assignment(after)
            || (matches!(after, [";" | "," | ")" | "[" | "{" | ":", ..])
                && !after.starts_with(&[":", ":"]));
        ends_declarator
            && match self.lead(at) {
                [.., "[", "]"] => true,
                [.., ">"] | [.., ">", "&"] => is_assignment(after),
                [.., kind, "*" | "&"] => NUMBER_TYPES.contains(kind) || is_assignment(after),
                [kind, name, .., ","] => is_type(kind) && is_word(name),
                [.., kind] => is_type(kind),
                [] => false,
            }
    }

    /// The same as [`Self::binding`], in the languages that declare with `let` or `var`.
    fn by_keyword(&self, at: usize) -> Option<Range<usize>> {
        let (after, outer) = (&self.tokens[at + 1..], self.pattern(at));
        let is_item = matches!(self.tokens[..at], [.., "(" | "{" | "," | "mut"]);
        let has_colon = matches!(after, [":", next, ..] if ![":", "="].contains(next));
        let is_parameter = self.inside("(", at).filter(|_| is_item).is_some_and(|list| {
            let tail = self.tokens.get(self.ends[list] + 1..).unwrap_or_default();
            match (self.syntax, &self.tokens[..list], tail) {
                (Syntax::JavaScript, _, ["=", ">", ..]) => true,
                (Syntax::JavaScript, [.., name], ["{", ..]) => !is_keyword(name),
                (Syntax::Rust, ..) => has_colon,
                (Syntax::Go, [.., "func"] | [.., "func", _], _) => true,
                _ => false,
            }
        });
        let braces = self.inside("{", at);
        match (self.syntax, self.before_list(outer), after) {
            _ if is_parameter => Some(self.reach(at)),
            // This may take the name out of a module.
            _ if braces.is_some_and(|it| self.tokens[self.ends[it]..].starts_with(&["}", "="])) => {
                None
            }
            (_, "let" | "var" | "const", _) => Some(self.reach(outer)),
            (Syntax::Rust, "for", _) | (Syntax::Rust, "|", ["|" | "," | ":" | ")", ..]) => {
                Some(at..self.scope_end(at))
            }
            (Syntax::JavaScript, _, ["=", ">", ..]) => Some(at..self.value_end(at)),
            _ if braces.is_some() && is_item && has_colon => Some(LABEL),
            _ => self.is_target(at).then(|| self.reach(outer)),
        }
    }

    /// Whether the name is assigned to, alone or in a list.
    fn is_target(&self, at: usize) -> bool {
        let outer = self.pattern(at);
        let last = if outer == at { at } else { self.ends[outer] };
        let is_listed = |it: usize| self.tokens[it] == "," || self.tokens[it - 1] == ",";
        let end = self.find(last, |it| !is_listed(it) || self.begins_line(it));
        let rest = &self.tokens[end..];
        let is_argument = end > last + 1 && self.inside("(", outer).is_some();
        !is_argument && is_assignment(rest.strip_prefix(&[":"]).unwrap_or(rest))
    }

    /// The bracket of a list such as `(a, b)` that holds the name, or else the name itself.
    fn pattern(&self, at: usize) -> usize {
        const LEADS: [&str; 7] = ["let", "var", "const", "for", ",", ";", "|"];
        let is_list = |&open: &usize| {
            self.tokens[open] != "{"
                && (self.begins_line(open) || LEADS.contains(&self.tokens[open - 1]))
                && self.lead(at).iter().all(|it| is_word(it) || *it == ",")
                && matches!(self.tokens[at + 1..], ["," | ")" | "]", ..])
        };
        self.brackets[at].filter(is_list).unwrap_or(at)
    }

    /// The token before the list of plain names that `at` is in.
    fn before_list(&self, at: usize) -> &'a str {
        let is_listed = |it: usize| {
            [",", "mut"].contains(&self.tokens[it])
                || (self.tokens[it + 1] == "," && is_word(self.tokens[it]))
        };
        (0..at)
            .rev()
            .take(MAX_STATEMENT)
            .find(|&it| !is_listed(it))
            .map_or("", |it| self.tokens[it])
    }

    /// What stands before `at` in its statement, and within its bracket.
    fn lead(&self, at: usize) -> &'a [&'a str] {
        let is_start = |&it: &usize| {
            it == 0
                || self.brackets[at] == Some(it - 1)
                || (self.brackets[it] == self.brackets[at]
                    && (self.follows_statement(it) || self.begins_line(it)))
        };
        &self.tokens[(0..=at).rev().take(MAX_STATEMENT).find(is_start).unwrap_or(at)..at]
    }

    /// From the end of the declaration at `at` to the end of its block. What is declared in
    /// parentheses holds in the block that follows them.
    fn reach(&self, at: usize) -> Range<usize> {
        let follows = |it: usize| ["{", ";"].contains(&self.tokens[it]);
        let next = self.inside("(", at).map(|list| self.find(list, follows));
        let body = next.filter(|&it| self.tokens.get(it) == Some(&"{"));
        self.value_end(at)..body.map_or(self.scope_end(at), |it| self.ends[it])
    }

    /// Where the value ends that is assigned at `at`. Until then, the name means what it did.
    fn value_end(&self, at: usize) -> usize {
        let has_lists = [Syntax::Python, Syntax::Go, Syntax::Other].contains(&self.syntax);
        self.find(at, |it| match self.tokens[it] {
            ";" => true,
            // The body of `for x := range a {` begins within the statement.
            "{" if self.syntax == Syntax::Go => true,
            "," => !has_lists,
            _ => self.begins_line(it) && !["=", "\\"].contains(&self.tokens[it - 1]),
        })
    }

    fn scope_end(&self, at: usize) -> usize {
        self.scopes[at].map_or(self.tokens.len(), |it| self.ends[it])
    }

    /// The innermost bracket around `at`, if it is of this kind.
    fn inside(&self, bracket: &str, at: usize) -> Option<usize> {
        self.brackets[at].filter(|&it| self.tokens[it] == bracket)
    }

    /// The first token after `at` that is in the same bracket and `is_it`, or else where the search ends.
    fn find(&self, at: usize, is_it: impl Fn(usize) -> bool) -> usize {
        let Some(&bracket) = self.brackets.get(at) else { return self.tokens.len() };
        let end = bracket.map_or(self.tokens.len(), |it| self.ends[it]).min(at + MAX_STATEMENT);
        (at + 1..end).find(|&it| self.brackets[it] == bracket && is_it(it)).unwrap_or(end)
    }

    /// A brace before a comma ends an initialiser, and the declaration goes on.
    fn follows_statement(&self, at: usize) -> bool {
        self.tokens[at - 1] == ";" || (self.tokens[at - 1] == "}" && self.tokens[at] != ",")
    }

    fn begins_line(&self, at: usize) -> bool {
        let start = |at: usize| offset(self.text, self.tokens[at]);
        at == 0 || self.text[start(at - 1)..start(at)].contains('\n')
    }
}

fn is_keyword(word: &str) -> bool {
    lists(KEYWORDS, word)
}

fn is_assignment(tokens: &[&str]) -> bool {
    tokens.starts_with(&["="]) && !matches!(tokens, [_, "=" | ">", ..])
}
