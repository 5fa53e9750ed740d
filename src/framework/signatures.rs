//! How code declares the names that a test uses, so that a student can be told what theirs lacks.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::language::scan::{Item, Kind, Syntax, identifiers, offset, outline};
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
/// is marked as private is left out.
pub fn signatures<'a>(
    syntax: Syntax,
    sources: impl IntoIterator<Item = &'a str>,
    test: &str,
) -> Signatures {
    let (used, mut found) = (HashSet::<_>::from_iter(identifiers(test)), Signatures::new());
    for source in sources {
        let items = outline(syntax, source);
        for item in items.iter().filter(|item| used.contains(item.name)) {
            let parent = item.parent.map(|at| &items[at]);
            if item.head.contains(&"private") || item.head[0] == "impl" {
                continue;
            }
            let owner = parent.filter(|it| it.kind == Kind::Type).map_or("", |it| it.name).into();
            let is_function = item.kind == Kind::Function;
            let signature = Signature { text: head_text(source, item), owner, is_function };
            let known = found.entry(item.name.into()).or_default();
            if !known.contains(&signature) {
                known.push(signature);
            }
        }
    }
    found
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
            impl<T> Set<T> {\n  pub fn add<'a>(\n    &'a self, // by hash\n    x: T,\n  ) -> bool { true }\n}";
        let found = signatures(Syntax::Rust, [source], "Set::default().add(ANSWER)");
        let shown = Vec::from_iter(found.values().flatten().map(ToString::to_string));
        let add = "`pub fn add<'a>(&'a self, x: T) -> bool` in `Set`";
        assert_eq!(shown, ["`pub const ANSWER: u8`", "`pub struct Set<T>(T)`", add]);
    }
}
