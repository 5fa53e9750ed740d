//! Leads a path such as `C:/Users/ada/k.txt`, which exists on one machine alone, into the submission.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::edit::Edit;
use super::lost_folders::holds_settings;
use super::names::{extension, folder_of, is_auxiliary, spelling};
use super::source_tree::{Names, SourceTree};
use crate::disk;

/// How many of a program's absolute paths are changed.
const MAX_PATHS: usize = 20;
/// Any Unix has these, so a path in one of them is not its author's own.
const SYSTEM_FOLDERS: [&str; 8] = ["bin", "dev", "etc", "lib", "proc", "sys", "tmp", "usr"];

/// A string that begins with a drive, a home or two folders, and ends at the quote that opened it.
static ABSOLUTE: LazyLock<Regex> = LazyLock::new(|| {
    let path = |quote| format!(r"((?:[A-Za-z]:[/\\]|~/|/[[:word:]]+/)[^{quote}\n]*)");
    let [double, single, back] = ['"', '\'', '`'].map(path);
    let pattern = format!(r#""\({double}\)"|"{double}"|'{single}'|`{back}`"#);
    Regex::new(&pattern).expect("a valid pattern")
});
/// The end of a path from Windows, which is added to a folder as in `BASE + "\\k.txt"`.
static WINDOWS_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'](\\[[:word:]\\ -]+\.[[:word:]]+)["']"#).expect("a valid pattern")
});

/// The edits after which `sources` work when started in `home`, each with how a message names it.
pub fn edits(tree: &SourceTree, sources: &Names, home: &Path) -> Vec<(Edit, String)> {
    let mut texts = Vec::from_iter(sources.iter().map(|name| tree.text(name)));
    let is_named = |name: &Path| texts.iter().any(|text| text.contains(&*disk::name_of(name)));
    let settings = tree.all(|name| holds_settings(name) && is_named(name));
    texts.extend(settings.iter().take(MAX_PATHS).map(|name| tree.text(name)));
    let mut edits = BTreeMap::new();
    for text in &texts {
        let paths = ABSOLUTE.captures_iter(text).filter_map(|found| {
            let (literal, path) = (found.get(0)?, found.iter().skip(1).flatten().next()?.as_str());
            is_authors(&text[..literal.start()], path).then_some((literal, path))
        });
        for (literal, path) in paths.take(MAX_PATHS.saturating_sub(edits.len())) {
            let local = within(tree, path, is_continued(&text[literal.end()..]), home);
            let (literal, change) = (literal.as_str().to_owned(), describe(path, &local));
            edits.insert(
                literal.clone(),
                (Edit::Path { literal, path: path.into(), local }, change),
            );
        }
        for found in WINDOWS_END.captures_iter(text).take(MAX_PATHS.saturating_sub(edits.len())) {
            let (from, end, parts) = (&found[0], &found[1], split(&found[1]).0);
            if tree.names().any(|name| likeness(name, &parts) > 0) {
                let local = format!("/{}", parts.join("/"));
                let edit = Edit::Literal { from: from.into(), to: from.replace(end, &local) };
                edits.insert(from.to_owned(), (edit, describe(end, &local)));
            }
        }
    }
    edits.into_values().collect()
}

/// How a message names the change of `path`.
pub fn describe(path: &str, local: &str) -> String {
    format!("`{path}` as `{local}`")
}

/// Whether `path`, whose string follows the text `before`, worked on its author's machine alone.
fn is_authors(before: &str, path: &str) -> bool {
    let is_raw = before.trim_end_matches(['f', 'F']).ends_with(['r', 'R', '@'])
        || before.trim_end().ends_with("include");
    // `"C:\Users"` begins a Unicode escape, so it did not compile on its author's machine either.
    let is_broken = !is_raw && path.replace(r"\\", "").contains(r"\U");
    let top = path.strip_prefix('/').and_then(|rest| rest.split('/').next());
    !is_broken && top.is_none_or(|top| !SYSTEM_FOLDERS.contains(&top))
}

/// Whether the text `after` a string adds to its last part, as `+ str(n)` does and `+ "/k"` does not.
fn is_continued(after: &str) -> bool {
    let added = after.trim_start().strip_prefix('+');
    added.is_some_and(|it| !it.trim_start_matches([' ', 'r', '"', '\'']).starts_with(['/', '\\']))
}

/// The fixed parts of `path`, and any end that is filled in later: `{name}`, `%d.txt`, or nothing
/// after a last slash.
fn split(path: &str) -> (Vec<&str>, Option<String>) {
    let mut parts = Vec::from_iter(path.split(['/', '\\']).filter(|it| !it.is_empty()));
    let open = parts.iter().rposition(|it| it.contains(['{', '%']));
    // What stands before a file's fixed name is its folder, however that is filled in.
    let end = open.filter(|at| at + 1 == parts.len()).map(|at| parts.remove(at).to_owned());
    match path.ends_with(['/', '\\']) {
        true => (parts, Some(String::new())),
        false => (parts, end),
    }
}

/// `k.txt` and `.config` are files, unlike `Lab 3.1`.
fn has_ending(part: &str) -> bool {
    part.starts_with('.') || extension(part.as_ref()).starts_with(char::is_alphabetic)
}

/// How many of the last `parts` are those of `name`.
fn likeness(name: &Path, parts: &[&str]) -> usize {
    let pairs = name.iter().rev().zip(parts.iter().rev());
    pairs.take_while(|(own, part)| own.eq_ignore_ascii_case(part)).count()
}

fn joined(folder: &Path, end: Option<&str>) -> String {
    match (&*folder.to_string_lossy(), end) {
        ("", None) => ".".into(),
        ("", Some("")) => "./".into(),
        (only, None) | ("", Some(only)) => only.into(),
        (folder, Some(end)) => format!("{folder}/{end}"),
    }
}

/// `path` from `home`, in the folder that has its file, or whose own path ends most like it. If it
/// `is_continued`, its last part may be the start of a file's name.
fn within(tree: &SourceTree, path: &str, is_continued: bool, home: &Path) -> String {
    let (mut parts, end) = split(path);
    let holders = |last: &str| {
        let files = tree.all(|name| {
            let (own, last) = (spelling(&disk::name_of(name)), spelling(last));
            own == last
                || (is_continued && own.starts_with(&last) && tree.languages.of(name).is_none())
        });
        Names::from_iter(files.iter().map(|name| folder_of(name).to_owned()))
    };
    let is_file =
        |last: &mut &str| end.is_none() && (has_ending(last) || !holders(last).is_empty());
    let file = parts.pop_if(is_file);
    let holders = file.map(holders).unwrap_or_default();
    let rank = |folder: &&Path| {
        let place = (*folder != home, is_auxiliary(folder));
        (!holders.contains(*folder), Reverse(likeness(folder, &parts)), place)
    };
    let folders = tree.names().flat_map(|name| name.ancestors().skip(1));
    let folder = folders.min_by_key(rank).unwrap_or(home);
    let shared = folder.iter().zip(home).take_while(|(a, b)| a == b).count();
    let up = home.iter().skip(shared).map(|_| "..".as_ref());
    joined(&PathBuf::from_iter(up.chain(folder.iter().skip(shared))), file.or(end.as_deref()))
}

/// The one of the working folder's `files` that `path` ends most like. `with_folders` leads a path
/// that names no file to the likeliest of their folders too.
pub fn among(files: &Names, path: &str, with_folders: bool) -> Option<String> {
    let (parts, end) = split(path);
    let rank = |name: &&Path| (likeness(name, &parts), Reverse(name.iter().count()));
    let file = files.iter().map(PathBuf::as_path).max_by_key(rank)?;
    if end.is_none() && likeness(file, &parts) > 0 {
        return Some(joined(file, None));
    }
    let is_folder = end.is_some() || !has_ending(parts.last()?);
    let folder = files.iter().flat_map(|name| name.ancestors().skip(1)).max_by_key(rank)?;
    (with_folders && is_folder).then(|| joined(folder, end.as_deref()))
}
