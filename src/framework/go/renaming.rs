//! Gives another name to each helper of the tests whose name the student's package has too.
//!
//! A literal's key is a value in a map and a field in a struct, and only types tell which. So every
//! key is renamed, and the tests' own fields and methods with them.

use std::collections::HashSet;
use std::ops::Range;

use crate::language::scan::{identifiers, offset};
use crate::language::{GoDeclaration, GoSource};

pub struct Renaming {
    names: HashSet<String>,
    /// Those that the tests also give to a field or a method.
    members: HashSet<String>,
}

impl Renaming {
    /// `sources` are those of the tests, without their comments and literals.
    pub fn new<'a>(names: HashSet<String>, sources: impl Iterator<Item = &'a str>) -> Self {
        let words = sources.flat_map(|code| identifiers(code).map(move |word| (code, word)));
        let members = words.filter(|(code, word)| names.contains(*word) && is_member(code, word));
        Self { members: members.map(|(_, word)| word.into()).collect(), names }
    }

    pub fn changes(
        &self,
        source: &GoSource<'_>,
        of: &GoDeclaration,
    ) -> Vec<(Range<usize>, String)> {
        let code = &source.code;
        let is_renamed = |word: &&str| {
            let before = &code[..offset(code, word)];
            let is_selected = before.ends_with('.') && !before.ends_with("...");
            if is_selected { &self.members } else { &self.names }.contains(*word)
        };
        let words = identifiers(&code[of.range.clone()]).filter(is_renamed);
        let ends = words.map(|word| offset(code, word) + word.len());
        ends.map(|end| (end..end, "_".into())).collect()
    }
}

/// Whether `word`, which is a slice of `code`, declares a field or a method.
fn is_member(code: &str, word: &str) -> bool {
    let before = code[..offset(code, word)].trim_end_matches([' ', '\t', '*']);
    let mut depth = 0;
    let opener = before.rfind(|c| {
        depth += i32::from(")]}".contains(c)) - i32::from("([{".contains(c));
        depth < 0
    });
    let head = opener.filter(|&at| code[at..].starts_with('{')).map(|at| code[..at].trim_end());
    let is_in_type = head.is_some_and(|it| it.ends_with("struct") || it.ends_with("interface"));
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_method = line.starts_with("func (") && line.find(')') == Some(line.len() - 1);
    is_method || (is_in_type && before.ends_with(['{', ',', ';', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_member_of_the_students_keeps_its_name() {
        let wanted = "package a\nconst want_ = 1\ntype pair_ struct{ size_ int }\ntype row struct{ pair_ }\n\
            func size_() int { return row{pair_: pair_{size_: map[int]int{want_: 1}[1]}}.pair_.size_ }\n\
            func (r row) other_() { r.other_(); New().want() }\n";
        let text = wanted.replace('_', "");
        let source = GoSource::read(&text);
        let names = ["want", "pair", "size", "other"].map(String::from).into();
        let renaming = Renaming::new(names, [source.code.as_str()].into_iter());
        let changes = source.declarations.iter().flat_map(|it| renaming.changes(&source, it));
        assert_eq!(source.with(changes.collect()), wanted);
    }
}
