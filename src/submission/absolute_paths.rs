//! Leads a path such as `C:/Users/ada/k.txt`, which exists on one machine alone, into the submission.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::edit::Edit;
use super::names::{folder_of, is_auxiliary, spelling};
use super::source_tree::{Names, SourceTree};
use crate::disk;

/// How many of a program's absolute paths are changed.
const MAX_PATHS: usize = 20;
/// Any Unix has these, so a path in one of them is not its author's own.
const SYSTEM_FOLDERS: [&str; 8] = ["bin", "dev", "etc", "lib", "proc", "sys", "tmp", "usr"];

/// A string that begins with a drive, a home or two folders, and the mark of a raw string before it.
static ABSOLUTE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?<raw>[rR@][fF]?)?(?<literal>["'`](?<path>([A-Za-z]:[/\\]|~/|/(?<top>\w+)/)[^"'`\n]*)["'`])"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// The edits after which `sources` work when started in `home`, each with how a message names it.
pub fn edits(tree: &SourceTree, sources: &Names, home: &Path) -> Vec<(Edit, String)> {
    let mut edits = BTreeMap::new();
    for text in sources.iter().map(|name| tree.text(name)) {
        for found in ABSOLUTE.captures_iter(&text).filter(is_authors).take(MAX_PATHS) {
            let (from, path) = (&found["literal"], &found["path"]);
            if edits.len() < MAX_PATHS {
                let local = within(tree, path, home);
                let edit = Edit::Literal { from: from.into(), to: from.replace(path, &local) };
                edits.insert(from.to_owned(), (edit, format!("`{path}` as `{local}`")));
            }
        }
    }
    edits.into_values().collect()
}

fn is_authors(found: &Captures<'_>) -> bool {
    // `"C:\Users"` begins a Unicode escape, so it did not compile on its author's machine either.
    let is_broken = found.name("raw").is_none() && found["path"].replace(r"\\", "").contains(r"\U");
    !is_broken && found.name("top").is_none_or(|top| !SYSTEM_FOLDERS.contains(&top.as_str()))
}

/// `path` from `home`, in the folder that has its file, or whose own path ends most like it.
fn within(tree: &SourceTree, path: &str, home: &Path) -> String {
    let mut parts = Vec::from_iter(path.split(['/', '\\']).filter(|it| !it.is_empty()));
    let holders = |last: &str| {
        let files = tree.all(|name| spelling(&disk::name_of(name)) == spelling(last));
        Names::from_iter(files.iter().map(|name| folder_of(name).to_owned()))
    };
    let has_slash = path.ends_with(['/', '\\']);
    let is_file = |last: &mut &str| !has_slash && (last.contains('.') || !holders(last).is_empty());
    let file = parts.pop_if(is_file);
    let holders = file.map(holders).unwrap_or_default();
    let likeness = |folder: &Path| {
        let pairs = folder.iter().rev().zip(parts.iter().rev());
        pairs.take_while(|(own, part)| own.eq_ignore_ascii_case(part)).count()
    };
    let rank = |folder: &&Path| {
        let place = (*folder != home, is_auxiliary(folder));
        (!holders.contains(*folder), Reverse(likeness(folder)), place)
    };
    let folders = tree.names().flat_map(|name| name.ancestors().skip(1));
    let folder = folders.min_by_key(rank).unwrap_or(home);
    let shared = folder.iter().zip(home).take_while(|(a, b)| a == b).count();
    let up = home.iter().skip(shared).map(|_| "..".as_ref());
    let local =
        PathBuf::from_iter(up.chain(folder.iter().skip(shared)).chain(file.map(AsRef::as_ref)));
    let local = if local == Path::new("") { ".".into() } else { local.to_string_lossy() };
    format!("{local}{}", if has_slash { "/" } else { "" })
}
