//! Makes each folder that a program may look in or write to, with its data files in it.
//!
//! A path that is put together while the program runs cannot be read from its source. But the name of
//! each folder in it stands in some string, so the files are copied to every folder that those make.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::document;
use super::edit::EMPTY_FILE;
use super::file_type::{CONTAINERS, is_makefile};
use super::imports::Imports;
use super::names::{extension, folder_of, stem};
use super::program::SourceFile;
use super::source_tree::join;
use super::surroundings::may_be_given;
use crate::language::scan::quoted_names;
use crate::units::MIB;

/// How many folders above its own a program may look.
pub const LEVELS: usize = 2;
/// How many strings in a row are read as one path, as in `Paths.get("src", "main", "resources")`.
pub const MAX_PIECES: usize = 3;
/// Single strings are tried apart from rows of them, whose folders would show in a listing of theirs.
pub const LENGTHS: [RangeInclusive<usize>; 2] = [1..=1, 2..=MAX_PIECES];
const MAX_STRINGS: usize = 200;
/// The copies are made for every case, and stay within what a program may have around it.
const MAX_COPIES: usize = 400;
const MAX_BYTES: u64 = 24 * MIB;
/// A longer word is a message or a table, and no file system takes just any length.
const MAX_NAME_BYTES: usize = 40;
const MAX_NAME_WORDS: usize = 3;
/// The endings of the files in which a program may keep its paths.
const SETTINGS: [&str; 5] = ["json", "toml", "yaml", "yml", "xml"];
/// Those in which a value needs no quotes.
const BARE_SETTINGS: [&str; 6] = ["ini", "cfg", "conf", "properties", "yaml", "yml"];

/// A program consists of files, so an empty one stands for its `folder`.
pub fn folder_mark(folder: &Path) -> SourceFile {
    SourceFile { name: folder.join(".keep"), path: EMPTY_FILE.into() }
}

/// Whether a string in `text` seems to be the path of a file, which needs its folder to be written.
pub fn names_a_file(text: &str) -> bool {
    let has_ending = |name: &Path| {
        let ending = extension(name);
        ending.starts_with(char::is_alphabetic) && ending.chars().all(char::is_alphanumeric)
    };
    let is_in_folder = |name: &Path| name.iter().count() > 1 && !name.starts_with("dev");
    text.lines().filter(|line| !line.trim_start().starts_with("#include")).any(|line| {
        quoted_names(line).any(|it| has_ending(it) || (is_in_folder(it) && line.contains("open")))
    })
}

/// Whether the strings in the data file `name` count as the program's own.
pub fn holds_settings(name: &Path) -> bool {
    SETTINGS.iter().chain(&BARE_SETTINGS).any(|it| extension(name) == *it)
}

/// The `text` of such a file, with every value in quotes.
pub fn settings(name: &Path, text: &str) -> String {
    let is_bare = BARE_SETTINGS.contains(&&*extension(name));
    let in_quotes = |line: &str| match line.split_once(['=', ':']) {
        Some((_, value)) if is_bare && !value.contains(['"', '\'']) => {
            format!("\"{}\"\n", value.trim())
        }
        _ => format!("{line}\n"),
    };
    text.lines().map(in_quotes).collect()
}

/// The files of a submission that a program may have been written to read.
pub fn data_files(Imports { tree, .. }: Imports<'_>) -> Vec<PathBuf> {
    let mut files = tree.all(|name| {
        let extension = extension(name);
        !tree.languages.iter().any(|it| it.is_code(name))
            && !document::FORMATS
                .iter()
                .chain(&CONTAINERS)
                .chain(&["md"])
                .any(|it| extension == *it)
            && !is_makefile(name)
            && !stem(name).eq_ignore_ascii_case("readme")
    });
    files.truncate(MAX_COPIES);
    files.retain(|name| may_be_given(tree, name));
    files
}

/// The copies of `data` that a program with these `texts` may miss as it lies `now`, the likeliest
/// first. `original` is the program as it was handed in. A folder is made of `lengths` strings.
pub fn copies(
    now: Imports<'_>,
    texts: &[String],
    original: Imports<'_>,
    data: &[PathBuf],
    lengths: RangeInclusive<usize>,
) -> Vec<SourceFile> {
    let lines = texts.iter().flat_map(|text| text.lines());
    let strings =
        lines.filter(|it| !it.trim_start().starts_with("#include")).flat_map(quoted_names);
    let strings = strings.map(|it| it.to_string_lossy().replace("\\\\", "\\"));
    let strings = strings.filter(|it| folder_in(it) != Path::new("")).take(MAX_STRINGS);
    let (strings, home) = (Vec::from_iter(strings), folder_of(now.main));
    let within = |folder: PathBuf| data.iter().filter(move |it| folder_of(it) == folder);
    let beside = || within(folder_of(original.main).into());
    let copy = |name, real: &Path| SourceFile { name, path: original.tree.path(real) };
    let mut places = Vec::new();
    // Here a backslash parts no folders, so a path from Windows is the name of one file.
    for string in strings.iter().filter(|it| it.contains('\\') && !it.contains('/')) {
        let open = string.rsplit_once('\\').filter(|(_, end)| end.contains(['{', '%']));
        let start = open.map_or(string.trim_end_matches('\\'), |(start, _)| start);
        let folder = folder_in(start);
        let kept = folder_of(original.main).ancestors().filter_map(|it| join(it, &folder));
        let files = kept.flat_map(within).chain(beside()).take(MAX_COPIES);
        let named = |real: &Path| home.join(format!("{start}\\{}", own_name(real).display()));
        let is_folder = start.len() <= MAX_NAME_BYTES && start.split('\\').all(is_folder_name);
        places.extend(files.filter(|_| is_folder).map(|real| copy(named(real), real)));
    }
    // A string with a slash is surely a path, and any other may be a word of the output.
    let paths = strings.iter().filter(|it| it.contains('/')).map(|it| folder_in(it));
    let runs = lengths.flat_map(|length| strings.windows(length));
    let runs = runs.map(|run| PathBuf::from_iter(run.iter().map(|it| folder_in(it))));
    let folders = paths.chain(runs).flat_map(|it| [join(home, &it), join(folder_of(home), &it)]);
    let taken = HashSet::<_>::from_iter(now.tree.names().flat_map(Path::ancestors));
    let is_file = |name: &Path| {
        now.tree.resolve(Path::new(""), name).is_some()
            || beside().any(|it| own_name(it) == own_name(name))
    };
    let mut seen = HashSet::new();
    let is_lost = |it: &PathBuf| {
        !taken.contains(&**it) && seen.insert(it.clone()) && !it.ancestors().any(is_file)
    };
    let lost = folders.flatten().filter(is_lost);
    let needs_mark = beside().next().is_none() && texts.iter().any(|it| names_a_file(it));
    let lost = lost.flat_map(|folder| {
        let mark = needs_mark.then(|| folder_mark(&folder));
        beside().map(move |real| copy(folder.join(own_name(real)), real)).chain(mark)
    });
    let (mut names, mut bytes) = (HashSet::new(), 0);
    let all = places.into_iter().chain(lost);
    let all = all.filter(|it| !taken.contains(&*it.name) && names.insert(it.name.clone()));
    let fits = |file: &SourceFile| {
        bytes += file.path.metadata().map_or(0, |it| it.len());
        bytes <= MAX_BYTES
    };
    all.take(MAX_COPIES).take_while(fits).collect()
}

/// The parts of `string` that could name folders: `data/maps` in `{}/data/maps/%d.txt`.
fn folder_in(string: &str) -> PathBuf {
    let parts = string.split(['/', '\\']).filter(|it| is_folder_name(it) && *it != ".");
    parts.take(2 * MAX_PIECES).filter(|_| !string.contains(':')).collect()
}

fn is_folder_name(part: &str) -> bool {
    // `data.v2` may be a folder, but `out.txt` is a file that the program may have to write.
    let is_file = part.rsplit_once('.').is_some_and(|(_, end)| !end.contains(char::is_numeric));
    let is_plain = part.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c))
        && part.trim() == part
        && part.split(' ').count() <= MAX_NAME_WORDS
        && !is_file;
    [".", ".."].contains(&part) || (is_plain && (1..=MAX_NAME_BYTES).contains(&part.len()))
}

fn own_name(name: &Path) -> &Path {
    name.file_name().unwrap_or_default().as_ref()
}
