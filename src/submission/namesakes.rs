//! Tells apart the files that only their folders did, as a crate's `mod.rs` and `mod (1).rs`.

use std::collections::HashSet;
use std::path::Path;

use crate::language::scan::identifiers;

/// How well the file `name` with this `text` fits the folder `package`, going by what the program's
/// `sources` take from there. A later copy fits better than an earlier one that has as much.
pub fn fit(package: &str, sources: &str, name: &Path, text: &str) -> impl Ord + use<> {
    let own = HashSet::<_>::from_iter(identifiers(text));
    let supplied = members(package, sources).filter(|it| own.contains(it)).count();
    // A file that takes something from the package lies outside it.
    let is_inside = members(package, text).next().is_none();
    (is_inside, supplied, name.as_os_str().len(), name.to_owned())
}

/// The names that `text` takes from `package`.
pub fn members<'a>(package: &str, text: &'a str) -> impl Iterator<Item = &'a str> {
    let starts = [format!("{package}::"), format!("{package}."), format!("from {package} import")];
    let mut found = Vec::new();
    for (at, start) in starts.iter().flat_map(|it| text.match_indices(it.as_str())) {
        let rest = &text[at + start.len()..];
        let is_list = rest.starts_with(['{', ' ']);
        let line = rest.split(['\n', ';']).next().unwrap_or_default();
        if !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_') {
            found.extend(identifiers(line).take(if is_list { usize::MAX } else { 1 }));
        }
    }
    found.into_iter().filter(|it| *it != "as")
}
