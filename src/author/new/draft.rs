//! A new problem before it is written: its spec, its cases and its other files.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use toml_edit::Value;

use crate::author::toml_value::string;
use crate::model::is_sample_folder;
use crate::{layout, text};

/// The folder of the visible cases that have points.
pub const VISIBLE: &str = "basic";
/// A folder of this name hides its cases, at any depth.
pub const HIDDEN: &str = "secret";
/// Where the code that came with the tests lies, until a trial has shown whether it passes them.
pub const CANDIDATE: &str = "solutions/reference";
/// This stands for the problem's id in a draft's keys and in its texts of our own, since that is known last.
pub const OWN_ID: &str = "@ID@";
/// A longer text goes in a file of its own, which keeps `cases.toml` readable and within its limit.
const MAX_INLINE_BYTES: usize = 4096;
const MAX_NAME_CHARS: usize = 80;

#[derive(Default)]
pub struct Draft {
    /// What tells it from the others, if its source holds several problems.
    pub label: String,
    pub title: Option<String>,
    pub statement: Option<String>,
    pub time: Option<Duration>,
    pub wall: Option<Duration>,
    pub memory: Option<u64>,
    pub(super) keys: Vec<Key>,
    pub groups: Vec<Group>,
    /// Text for the end of `problem.toml`.
    pub tail: String,
    pub(super) cases: Vec<Case>,
    names: HashSet<String>,
    pub files: BTreeMap<PathBuf, Content>,
    /// How many of `files` hold unit tests.
    pub test_files: Option<usize>,
    /// What was not carried over, or only in part.
    pub losses: Vec<String>,
    /// What is amiss on this machine, and is no part of the problem.
    pub warnings: Vec<String>,
    /// What its author should do next, though nothing was lost.
    pub advice: Vec<String>,
}

/// A key of `problem.toml`.
pub struct Key {
    /// The top level is `""`.
    pub table: &'static str,
    pub name: String,
    pub value: Value,
}

#[derive(Clone)]
pub enum Content {
    Bytes(Vec<u8>),
    Copy(PathBuf),
    /// A text in which [`OWN_ID`] is still to be filled in.
    Template(String),
    /// What this program prints when it is given these arguments.
    Generated(PathBuf, Vec<String>),
}

#[derive(Default)]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub scoring: Option<&'static str>,
    pub requires: Vec<String>,
    /// The test that a person must run, since the sandbox cannot.
    pub manual: Option<String>,
}

#[derive(Default)]
pub struct Case {
    /// Its folder below `cases/`.
    pub folder: String,
    pub name: String,
    /// Its keys in `cases.toml`.
    pub keys: Vec<(&'static str, Value)>,
    /// Its own files, by their extensions.
    pub files: Vec<(&'static str, Content)>,
}

/// How many cases of each kind a new problem has.
#[derive(Default, Serialize)]
pub struct CaseCounts {
    pub cases: usize,
    pub samples: usize,
    /// How many cases lack their expected output.
    pub unanswered: usize,
    #[serde(skip)]
    pub visible: usize,
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::Bytes(text.into())
    }
}

impl Case {
    pub fn new(folder: &str, name: &str) -> Self {
        Self { folder: folder.into(), name: name.into(), ..Self::default() }
    }

    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.keys.push((key, value.into()));
    }

    /// Sets `stdin`, `stdout` or `stderr` to a whole text.
    pub fn set_text(&mut self, key: &'static str, content: &[u8]) {
        let extension = if key == "stdin" { layout::INPUT } else { layout::ANSWERS[0] };
        match str::from_utf8(content) {
            // A file would lose its carriage returns when it is read.
            Ok(text)
                if text.len() <= MAX_INLINE_BYTES || text.contains('\r') || key == "stderr" =>
            {
                self.set(key, string(text));
            }
            Err(_) if key == "stderr" => self.set(key, string(&String::from_utf8_lossy(content))),
            _ => self.files.push((extension, Content::Bytes(content.into()))),
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.folder.split('/').any(|part| part == HIDDEN)
    }

    pub fn has(&self, extension: &str) -> bool {
        self.files.iter().any(|(own, _)| *own == extension)
    }
}

impl Draft {
    /// Sets a key of `problem.toml`.
    pub fn set(&mut self, table: &'static str, key: &str, value: impl Into<Value>) {
        self.keys.retain(|own| (own.table, &*own.name) != (table, key));
        self.keys.push(Key { table, name: key.into(), value: value.into() });
    }

    /// Adds to a list of `problem.toml` those items that it lacks.
    pub fn extend(
        &mut self,
        table: &'static str,
        key: &str,
        items: impl IntoIterator<Item: Into<String>>,
    ) {
        let known = self.keys.iter().find(|own| (own.table, &*own.name) == (table, key));
        let mut list = known.and_then(|own| own.value.as_array()).cloned().unwrap_or_default();
        for item in items.into_iter().map(Into::into) {
            if list.iter().all(|known| known.as_str() != Some(&item)) {
                list.push(item);
            }
        }
        if !list.is_empty() {
            self.set(table, key, list);
        }
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.keys.iter().any(|own| own.table == table)
    }

    pub fn add_file(&mut self, name: impl Into<PathBuf>, content: impl Into<Content>) {
        self.files.insert(name.into(), content.into());
    }

    /// A name like `wanted` that a case or a group in `folder` can have, and that none has yet.
    pub fn free_name(&mut self, folder: &str, wanted: &str) -> String {
        let is_unfit = |c: char| "/\\".contains(c) || text::is_unsafe(c);
        let plain = wanted.replace(is_unfit, " ");
        let plain = Vec::from_iter(plain.split_whitespace()).join(" ");
        let plain = String::from_iter(plain.trim_start_matches('.').chars().take(MAX_NAME_CHARS));
        let plain = if plain.is_empty() { "test" } else { &plain };
        first_free(plain, |name| self.names.insert(format!("{folder}/{name}").to_lowercase()))
    }

    pub fn add_case(&mut self, mut case: Case) {
        case.name = self.free_name(&case.folder, &case.name);
        self.cases.push(case);
    }

    /// Keeps the cases for which `settle` returns true. It may change them first.
    pub fn retain_cases(&mut self, settle: impl FnMut(&mut Case) -> bool) {
        self.cases.retain_mut(settle);
    }

    pub fn names_own_id(&self) -> bool {
        let of_cases = self.cases.iter().flat_map(|case| &case.keys).map(|(_, value)| value);
        of_cases
            .chain(self.keys.iter().map(|own| &own.value))
            .any(|it| it.to_string().contains(OWN_ID))
    }

    pub fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.test_files.is_none()
    }

    pub fn counts(&self) -> CaseCounts {
        let count =
            |is_one: &dyn Fn(&Case) -> bool| self.cases.iter().filter(|it| is_one(it)).count();
        let expects =
            |case: &Case| case.keys.iter().any(|(key, _)| ["stdout", "exit"].contains(key));
        let is_interactive = self.keys.iter().any(|own| own.name == "interactive");
        CaseCounts {
            cases: self.cases.len(),
            samples: count(&|it| it.folder.split('/').next().is_some_and(is_sample_folder)),
            unanswered: count(&|it| !is_interactive && !it.has(layout::ANSWERS[0]) && !expects(it)),
            visible: count(&|it| !it.is_hidden()),
        }
    }
}

/// The first of `name`, `name-2` and so on that `take` accepts.
pub fn first_free(name: &str, mut take: impl FnMut(&str) -> bool) -> String {
    let mut names = (1..).map(|n| if n == 1 { name.into() } else { format!("{name}-{n}") });
    names.find(|name| take(name)).unwrap_or_default()
}

/// The nearest time limit to `seconds` that a spec may have, from a millisecond to a day.
pub fn time_limit(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds.clamp(0.001, 24.0 * 3600.0))
}
