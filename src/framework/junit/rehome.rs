//! Moves a student's classes to the package in which the tests look for them.

use std::collections::{BTreeMap, BTreeSet};

use super::source::{Source, is_reserved, tokens};
use crate::language::scan::offset;

/// The new name of each package that must move.
pub type Moves = BTreeMap<String, String>;

/// `tests` begins with the test file. `given` are the problem's sources, and `own` the student's.
pub fn moves(tests: &[Source], given: &[Source], own: &[Source]) -> Moves {
    let (mut named, mut unnamed, mut settled) = (Moves::new(), Moves::new(), BTreeSet::new());
    for test in tests {
        for (prefix, class) in test.names.iter().filter_map(|name| class_in(name)) {
            let has_it = |it: &&Source| it.classes.iter().any(|it| it == class);
            let imports = test.names.iter().filter_map(|name| class_in(name));
            let is_imported = imports.clone().any(|it| it.1 == class && !it.0.is_empty());
            if is_reserved(prefix) || (prefix.is_empty() && is_imported) {
                continue;
            }
            let is_seen = |it: &&Source| match prefix {
                "" => it.namespace == test.namespace || test.wildcards().any(|p| p == it.namespace),
                _ => it.namespace == prefix,
            };
            if let Some(found) = own.iter().filter(has_it).find(is_seen) {
                settled.insert(found.namespace.clone());
            } else if !tests.iter().chain(given).any(|it| has_it(&it))
                && let Some(found) = own.iter().find(has_it)
            {
                match prefix {
                    "" => unnamed.insert(found.namespace.clone(), test.namespace.clone()),
                    _ => named.insert(found.namespace.clone(), prefix.into()),
                };
            }
        }
    }
    // Where the tests find some of the student's classes, a bare name is more likely a library's.
    let mut moves = if settled.is_empty() { unnamed } else { Moves::new() };
    moves.extend(named);
    // No other package can use the unnamed one, so they all follow.
    if moves.values().any(String::is_empty) {
        for source in own.iter().filter(|it| !it.namespace.is_empty()) {
            moves.entry(source.namespace.clone()).or_default();
        }
    }
    moves.retain(|from, _| !settled.contains(from));
    moves
}

/// The package and the class in a name such as `edu.lab.Stats.mean`. Only a class has a capital.
fn class_in(name: &str) -> Option<(&str, &str)> {
    let class = name.split('.').find(|part| part.starts_with(char::is_uppercase))?;
    let at = offset(name, class);
    (!name.starts_with('@')).then(|| (name[..at].trim_end_matches('.'), class))
}

/// `source` as it reads after the moves. Every line keeps its number.
pub fn moved(source: &Source, moves: &Moves) -> Source {
    let (text, tokens) = (&source.text, tokens(&source.text));
    let mut new = match moves.get(&source.namespace) {
        Some(to) if source.namespace.is_empty() => format!("package {to}; "),
        _ => String::new(),
    };
    let mut copied = 0;
    for (at, (place, token)) in tokens.iter().enumerate().skip(1) {
        let (before, keyword) = &tokens[at - 1];
        let from = match *keyword {
            "package" => Some(*token),
            _ => class_in(token).map(|it| it.0).or(token.strip_suffix(".*")),
        };
        let from = from.filter(|it| !it.is_empty());
        let Some((from, to)) = from.and_then(|it| moves.get_key_value(it)) else { continue };
        let rest = &token[from.len()..];
        let is_statement = ["package", "import"].contains(keyword);
        let (place, replacement) = match tokens.get(at + 1) {
            Some((end, ";")) if to.is_empty() && is_statement => {
                let whole = before.start..end.end;
                (whole.clone(), text[whole].replace(|c| c != '\n', ""))
            }
            _ => (place.clone(), format!("{to}{rest}").trim_start_matches('.').to_owned()),
        };
        new.extend([&text[copied..place.start], &replacement]);
        copied = place.end;
    }
    Source::new(&source.name, new + &text[copied..])
}

/// An empty class for each package that the tests import whole, since that must exist even where
/// the student's classes are elsewhere.
pub fn placeholders(tests: &[Source]) -> Vec<Source> {
    let imported: BTreeSet<_> = tests.iter().flat_map(Source::wildcards).collect();
    let source = |name| {
        let text = format!("package {name}; class $Placeholder {{}}");
        Source::new(format!(".judge/{name}.java").as_ref(), text)
    };
    imported.into_iter().filter(|it| !is_reserved(it)).map(source).collect()
}
