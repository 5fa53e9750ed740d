//! How code declares the names that a test uses, so that a student can be told what theirs lacks.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::language::scan::{Item, Kind, Syntax, code_tokens, offset, outline};
use crate::text::shorten;

const MAX_SIGNATURE_CHARS: usize = 200;

/// The declarations of each name.
pub type Signatures = BTreeMap<String, Vec<Signature>>;

/// A declaration without its body or its value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Signature {
    pub text: String,
    /// The type of which it is a member.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub owner: String,
    pub is_function: bool,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.owner.as_str() {
            "" => write!(f, "`{}`", self.text),
            owner => write!(f, "`{}` in `{owner}`", self.text),
        }
    }
}

/// How `sources` declare the names that occur in `test`. A handout carries the reference's, so what
/// is private is left out.
pub fn signatures<'a>(
    syntax: Syntax,
    sources: impl IntoIterator<Item = &'a str>,
    test: &str,
) -> Signatures {
    let tokens = code_tokens(syntax, test);
    let used = HashSet::<_>::from_iter(tokens.iter().copied());
    let own = outline(syntax, test).into_iter().filter(|item| item.kind == Kind::Function);
    let is_bound =
        |it: &&[&str]| ["for", "let", "as"].contains(&it[0]) || (it[2] == "=" && it[3] != "=");
    let bound =
        tokens.windows(4).filter(is_bound).map(|it| it[1]).chain(own.flat_map(|it| it.head));
    let calls = tokens.windows(3).filter(|it| it[2] == "(" || [".", ":"].contains(&it[0]));
    // A test's own variable may well have the name of a function that it knows nothing of.
    let mut reached = &used - &HashSet::from_iter(bound);
    reached.extend(calls.map(|it| it[1]));
    let mut found = Signatures::new();
    for source in sources {
        let items = outline(syntax, source);
        for item in &items {
            let (parent, is_function) =
                (item.parent.map(|at| &items[at]), item.kind == Kind::Function);
            let is_used = if is_function { &reached } else { &used }.contains(item.name);
            if !is_used || !is_offered(syntax, item, parent) {
                continue;
            }
            let qualifier = item.head.windows(4).find(|it| it[1..] == [":", ":", item.name]);
            let owner = parent.filter(|it| it.kind == Kind::Type).map(|it| it.name);
            let owner = owner.or(qualifier.map(|it| it[0])).unwrap_or_default().into();
            let signature = Signature { text: head_text(source, item), owner, is_function };
            let known = found.entry(item.name.into()).or_default();
            // C++ declares a method in its class, and once more where it defines it.
            let plain = |it: &Signature| it.text.replace(&format!("{}::", it.owner), "");
            known.retain(|it| (plain(it), &it.owner) != (plain(&signature), &signature.owner));
            known.push(Signature { text: plain(&signature), ..signature });
        }
    }
    found
}

/// Whether code outside its file may use the item.
fn is_offered(syntax: Syntax, item: &Item<'_>, parent: Option<&Item<'_>>) -> bool {
    let has = |item: &Item<'_>, words: &[&str]| words.iter().any(|it| item.head.contains(it));
    match syntax {
        Syntax::Rust => {
            has(item, &["pub", "macro_rules"])
                || parent.is_some_and(|it| has(it, &["trait", "enum", "for"]))
        }
        Syntax::C => parent.is_some() || !has(item, &["static"]),
        _ => !has(item, &["private"]),
    }
}

/// The item's head on one line, without its comments.
fn head_text(source: &str, item: &Item<'_>) -> String {
    let (mut text, mut end) = (String::new(), None);
    for token in &item.head {
        let gap = end.map_or("", |end| &source[end..offset(source, token)]);
        let is_literal = gap.trim_start().starts_with(['"', '\'']) && !gap.contains('\n');
        let is_tight = text.ends_with('(') || *token == ")";
        match gap {
            _ if is_literal => text += gap,
            _ if *token == ")" => text.truncate(text.trim_end_matches(',').len()),
            _ if gap.is_empty() || is_tight => {}
            _ => text.push(' '),
        }
        text += token;
        end = Some(offset(source, token) + token.len());
    }
    shorten(&text, MAX_SIGNATURE_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_has_no_body_value_or_comment() {
        let source = "pub const ANSWER: u8 = 42;\nfn unused() {}\npub struct Set<T>(T);\n\
            fn default(trick: u8) {}\npub fn local() {}\npub struct Table { secret: u8 }\n\
            impl<T> Set<T> {\n  pub fn add<'a>(\n    &'a self, // by hash\n    x: T,\n  ) -> bool { true }\n}";
        let found =
            signatures(Syntax::Rust, [source], "let local: u8 = Set::default().add(ANSWER).secret");
        let shown = Vec::from_iter(found.values().flatten().map(ToString::to_string));
        let add = "`pub fn add<'a>(&'a self, x: T) -> bool` in `Set`";
        assert_eq!(shown, ["`pub const ANSWER: u8`", "`pub struct Set<T>(T)`", add]);
    }
}
