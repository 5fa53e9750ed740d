//! Gives out the files that imported tests need. What only hidden cases need goes to those alone,
//! so that no handout has it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::regex;
use toml_edit::Value;

use super::shell;
use super::source::{extension, naming};
use crate::author::new::draft::{CANDIDATE, Case, Content, Draft};
use crate::language::Languages;
use crate::submission::{is_data, is_makefile};
use crate::units::MIB;
use crate::{disk, layout, text};

/// The stems of the files and folders that a problem has by convention.
const RESERVED: [&str; 10] = [
    "problem",
    "statement",
    "cases",
    "solutions",
    "include",
    "starter",
    "checker",
    "interactor",
    "validator",
    "generator",
];

/// Files by the names that the tests know them by.
pub type Files = BTreeMap<PathBuf, Content>;

/// A text that may name files, either from the top or from its own `folder`.
#[derive(Default)]
struct Text {
    folder: PathBuf,
    content: String,
}

/// Gives `files` to the runs. Each lies at the top of the problem, unless its name means something there.
pub fn add(draft: &mut Draft, files: Files) {
    for (name, content) in give_to_hidden_cases(draft, files) {
        let top = name.iter().next().unwrap_or_default().to_string_lossy().to_lowercase();
        if RESERVED.contains(&top.split('.').next().unwrap_or_default()) {
            let why = "a problem has its own use for that name";
            draft.losses.push(format!("{} is not imported, as {why}", name.display()));
        } else {
            draft.extend("", "files", [name.to_string_lossy()]);
            draft.add_file(name, content);
        }
    }
}

/// Makes those of `files` that only hidden cases lead to the files of these cases. Returns the rest.
pub fn give_to_hidden_cases(draft: &mut Draft, mut files: Files) -> Files {
    let (hidden, visible): (Vec<_>, Vec<_>) = draft.cases.iter().partition(|it| it.is_hidden());
    let wants = Vec::from_iter(hidden.iter().map(|case| reached(&files, texts_of(case))));
    let mut secret = Files::from_iter(wants.iter().flatten().map(|(a, b)| (a.clone(), b.clone())));
    if secret.is_empty() {
        return files;
    }
    // The build, a solution or a file that every run gets may open a file in any case.
    let keys = draft.keys.iter().filter(|key| key.table == "build");
    let keys = keys.flat_map(|key| strings(&key.value)).chain(draft.statement.as_deref());
    // A solution's folder may also hold the grader's settings, which name every test.
    let languages = Languages::builtin();
    let opens_files = |name: &Path| match name.starts_with(CANDIDATE) {
        true => languages.is_code(name) || is_makefile(name),
        false => !name.starts_with("cases"),
    };
    let own = draft.files.iter().filter(|(name, _)| opens_files(name));
    let others = own.chain(files.iter().filter(|(name, _)| !secret.contains_key(*name)));
    let others = others.map(|(name, content)| Text::of_file(name, content));
    let texts = visible.into_iter().flat_map(texts_of).chain(keys.flat_map(Text::of)).chain(others);
    let common = reached(&files, texts);
    let shared = secret.keys().filter(|it| common.contains_key(*it) && is_data(&extension(it)));
    let warning =
        naming("a hidden test reads these, and students get them; take out any answers", shared);
    draft.losses.extend(warning.filter(|it| !draft.losses.contains(it)));
    secret.retain(|name, _| !common.contains_key(name));
    for (case, wanted) in hidden.into_iter().zip(wants) {
        let folder =
            PathBuf::from(format!("cases/{}/{}.{}", case.folder, case.name, layout::FILES));
        let own = wanted.into_iter().filter(|(name, _)| secret.contains_key(name));
        draft.files.extend(own.map(|(name, content)| (folder.join(name), content)));
    }
    for name in secret.keys() {
        files.remove(name);
        let advice = format!("Only the hidden cases that name {} get that file.", name.display());
        draft.advice.push(advice);
    }
    files
}

/// Those of `files` that `commands` lead to.
pub fn reached_by(files: &Files, commands: &[String]) -> Files {
    reached(files, commands.iter().flat_map(|it| Text::of(it)))
}

/// Those of `files` that `texts` name, and those that these name in turn.
fn reached(files: &Files, texts: impl IntoIterator<Item = Text>) -> Files {
    let mut found = Files::new();
    for first in texts {
        let mut pending = vec![first];
        while let Some(text) = pending.pop() {
            let imported = text.imported(files);
            let is_named = |name: &PathBuf| text.names(name) || imported.contains(&name);
            for (name, content) in files.iter().filter(|(name, _)| is_named(name)) {
                if found.insert(name.clone(), content.clone()).is_none() {
                    pending.push(Text::of_file(name, content));
                }
            }
        }
    }
    found
}

fn texts_of(case: &Case) -> impl Iterator<Item = Text> {
    let keys = case.keys.iter().filter(|(key, _)| *key != "hint");
    let input = case.files.iter().filter(|(extension, _)| *extension == layout::INPUT);
    let input = input.map(|(_, content)| Text::of_file(Path::new(""), content));
    keys.flat_map(|(_, value)| strings(value)).flat_map(Text::of).chain(input)
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::InlineTable(table) => table.iter().flat_map(|(_, it)| strings(it)).collect(),
        _ => Vec::from_iter(value.as_str()),
    }
}

impl Text {
    /// The parts of `command`, each in the folder to which the `cd` before it leads. One to a variable
    /// or to `-` is taken to lead back to the top.
    fn of(command: &str) -> Vec<Self> {
        let (mut folder, mut outer) = (PathBuf::new(), Vec::new());
        let (mut parts, mut start) = (Vec::new(), 0);
        let marks = regex!(r"(?-u)\bcd |[()]").find_iter(command);
        for mark in marks.filter(|_| command.contains("cd ")) {
            parts.push(Self {
                folder: folder.clone(),
                content: command[start..mark.start()].into(),
            });
            start = mark.end();
            match (mark.as_str(), shell::first_name(&command[start..])) {
                ("(", _) => outer.push(folder.clone()),
                (")", _) => folder = outer.pop().unwrap_or(folder),
                (_, Some(target)) => target.iter().for_each(|step| match step == ".." {
                    true => _ = folder.pop(),
                    false => folder.push(step),
                }),
                (_, None) => folder.clear(),
            }
        }
        parts.push(Self { folder, content: command[start..].into() });
        parts
    }

    /// Only the start of a large file is read, since a source is shorter than that.
    fn of_file(name: &Path, content: &Content) -> Self {
        let bytes = match content {
            Content::Bytes(bytes) => bytes,
            Content::Copy(path) => &disk::read_prefix(path, MIB).unwrap_or_default(),
            Content::Template(_) | Content::Generated(..) => return Self::default(),
        };
        Self { folder: name.with_file_name(""), content: text::decode(bytes).into_owned() }
    }

    /// The paths by which it may know `file`.
    fn paths<'a>(&self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        [file].into_iter().chain(file.strip_prefix(&self.folder).ok())
    }

    fn names(&self, file: &Path) -> bool {
        self.paths(file).any(|it| has_name(&self.content, &it.to_string_lossy()))
    }

    /// Those of `files` that it imports as modules. One that is not at its path may be in any folder.
    fn imported<'a>(&self, files: &'a Files) -> Vec<&'a PathBuf> {
        let scripts = files.keys().filter(|it| it.extension().is_some_and(|it| it == "py"));
        let find = |module: PathBuf| {
            let is_at = |path: &Path| module.starts_with(path.with_extension(""));
            let exact = Vec::from_iter(scripts.clone().filter(|it| self.paths(it).any(is_at)));
            let has_stem = |file: &&PathBuf| module.iter().any(|it| Some(it) == file.file_stem());
            if exact.is_empty() { scripts.clone().filter(has_stem).collect() } else { exact }
        };
        self.content.lines().flat_map(modules).flat_map(find).collect()
    }
}

/// The modules that a line of Python or a command may import, as paths that may end in a member.
fn modules(line: &str) -> Vec<PathBuf> {
    let Some(found) = regex!(r"(?:from\s+(\S+)\s+)?(?:import| -m )(.*)").captures(line) else {
        return Vec::new();
    };
    let parent = found.get(1).map_or("", |it| it.as_str());
    let words = found[2].split(|c: char| !c.is_alphanumeric() && !"_./".contains(c));
    let words = words.filter(|it| !it.is_empty() && !it.contains('/') && !it.ends_with(".py"));
    let path = |word: &str| parent.split('.').chain(word.split('.')).collect();
    words.chain([""]).map(path).collect()
}

/// Whether `name` stands in `text`, and not only as a part of a longer name or path. A folder that
/// is not spelt out, as in `$DIR/name` or `f"{here}/name"`, may be the right one.
fn has_name(text: &str, name: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let joins = |c: char| is_in_word(c) || c == '/';
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let starts = match before.strip_suffix('/') {
            Some(path) => {
                !path.ends_with(is_in_word) || path.trim_end_matches(is_in_word).ends_with('$')
            }
            None => !before.ends_with(is_in_word),
        };
        starts && !after.strip_prefix('.').unwrap_or(after).starts_with(joins)
    })
}
