//! Gives another name to each helper of the tests whose name the student's package has too.

use std::collections::HashSet;
use std::ops::Range;

use crate::language::scan::{identifiers, offset};
use crate::language::{GoDeclaration, GoSource};

#[derive(Default)]
pub struct Renaming {
    names: HashSet<String>,
    /// Those that the tests also give to a field or a method, which keeps its name.
    members: HashSet<String>,
    /// Those that a struct embeds, so that a field is renamed with its type.
    embedded: HashSet<String>,
}

/// How a word stands where it is.
#[derive(PartialEq)]
enum Use {
    /// It declares a field or a method.
    Member,
    Embedded,
    /// It follows a dot.
    Selector,
    /// It is a literal's key, which in a map is a value and in a struct a field.
    Key,
    Plain,
}

impl Renaming {
    /// `sources` are those of the tests, without their comments and literals.
    pub fn new<'a>(names: HashSet<String>, sources: impl Iterator<Item = &'a str>) -> Self {
        let mut renaming = Self::default();
        for code in sources {
            for word in identifiers(code).filter(|word| names.contains(*word)) {
                match use_of(code, word) {
                    Use::Member => renaming.members.insert(word.into()),
                    Use::Embedded => renaming.embedded.insert(word.into()),
                    _ => false,
                };
            }
        }
        Self { names, ..renaming }
    }

    pub fn changes(
        &self,
        source: &GoSource<'_>,
        of: &GoDeclaration,
    ) -> Vec<(Range<usize>, String)> {
        let code = &source.code;
        let is_renamed = |word: &&str| match use_of(code, word) {
            Use::Member => false,
            Use::Selector => self.embedded.contains(*word),
            Use::Key => !self.members.contains(*word),
            Use::Embedded | Use::Plain => true,
        };
        let words = identifiers(&code[of.range.clone()]).filter(|word| self.names.contains(*word));
        let ends = words.filter(is_renamed).map(|word| offset(code, word) + word.len());
        ends.map(|end| (end..end, "_".into())).collect()
    }
}

/// `word` is a slice of `code`.
fn use_of(code: &str, word: &str) -> Use {
    let at = offset(code, word);
    let before = code[..at].trim_end_matches([' ', '\t', '*']);
    let after = code[at + word.len()..].trim_start_matches([' ', '\t']);
    let mut depth = 0;
    let opener = before.rfind(|c| {
        depth += i32::from(")]}".contains(c)) - i32::from("([{".contains(c));
        depth < 0
    });
    let head = opener.filter(|&at| code[at..].starts_with('{')).map(|at| code[..at].trim_end());
    let is_first = head.is_some() && before.ends_with(['{', ',', ';', '\n']);
    let is_in_type = head.is_some_and(|it| it.ends_with("struct") || it.ends_with("interface"));
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_method = line.starts_with("func (") && line.find(')') == Some(line.len() - 1);
    match () {
        _ if before.ends_with('.') && !before.ends_with("...") => Use::Selector,
        _ if is_first && is_in_type && after.starts_with(['\n', '\r', '}', ';']) => Use::Embedded,
        _ if is_method || (is_first && is_in_type) => Use::Member,
        _ if is_first && after.starts_with(':') && !after.starts_with(":=") => Use::Key,
        _ => Use::Plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_renamed_with_what_it_names() {
        let text = "package a\nconst want = 1\ntype pair struct{ size int }\ntype row struct{ pair }\n\
            func size() int { return row{pair: pair{size: map[int]int{want: 1}[1]}}.pair.size }\n\
            func (r row) other() {}\n";
        let source = GoSource::read(text);
        let names = ["want", "pair", "size", "other"].map(String::from).into();
        let renaming = Renaming::new(names, [source.code.as_str()].into_iter());
        let changes = source.declarations.iter().flat_map(|it| renaming.changes(&source, it));
        let wanted = "package a\nconst want_ = 1\ntype pair_ struct{ size int }\ntype row struct{ pair_ }\n\
            func size_() int { return row{pair_: pair_{size: map[int]int{want_: 1}[1]}}.pair_.size }\n\
            func (r row) other() {}\n";
        assert_eq!(source.with(changes.collect()), wanted);
    }
}
