//! Languages, which are data, and the toolchains behind them.

pub mod java;
mod template;
mod tool;
mod warm;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

pub use template::{Values, unknown_placeholder};
pub use tool::{Tool, stamp};
pub use warm::Warm;

const BUILTIN: &str = include_str!("builtin.toml");

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    /// Extensions of files that sources include, and that are never programs.
    pub headers: Vec<String>,
    /// A pattern that a source with an entry point matches.
    pub entry: Option<String>,
    pub build: Vec<String>,
    /// Tried when `build` fails.
    pub fallback: Vec<String>,
    pub run: Vec<String>,
    pub flags: Vec<String>,
    pub version: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub time_factor: Option<f64>,
    /// What the runtime writes to stderr when it dies for want of memory.
    pub out_of_memory: Vec<String>,
    /// Further `flags`, for a build that reports undefined behaviour. It only explains a failure.
    pub sanitize: Vec<String>,
    /// Further `env`, for that build.
    pub sanitize_env: BTreeMap<String, String>,
    /// The remedy when the toolchain is absent.
    pub install: Option<String>,
    /// Programs that the commands start in their turn, such as a linker.
    pub needs: Vec<String>,
    /// Only the sources beside the main one are named to the compiler, which finds the rest.
    pub one_folder: bool,
    /// Sources of our own to build with every program, by name.
    pub files: BTreeMap<String, String>,
    /// A program that prints `ok`. Where even this fails, the fault is not a student's.
    pub trial: Option<String>,
    pub warm: Warm,
    /// What `export student` gives students to begin from.
    pub starter: Option<String>,
    /// The Ubuntu packages that an autograder installs for it.
    pub packages: Vec<String>,
    #[serde(skip)]
    entry_pattern: OnceLock<Option<Regex>>,
}

impl Language {
    /// The programs that this language's commands start by name.
    pub fn tools(&self) -> Vec<&str> {
        let commands = [&self.build, &self.fallback, &self.run, &self.version];
        let names = commands.into_iter().filter_map(|command| command.first()).chain(&self.needs);
        let ours = |name: &&str| name.contains('{') || name.starts_with("./");
        let mut tools: Vec<_> = names.map(String::as_str).filter(|name| !ours(name)).collect();
        tools.sort_unstable();
        tools.dedup();
        tools
    }

    pub fn is_source(&self, file: &Path) -> bool {
        has_extension(file, &self.extensions)
    }

    pub fn is_header(&self, file: &Path) -> bool {
        has_extension(file, &self.headers)
    }

    /// Whether `source` shows an entry point. A script can be run without one.
    pub fn has_entry(&self, source: &str) -> bool {
        let compile = || self.entry.as_ref().and_then(|entry| Regex::new(entry).ok());
        let pattern = self.entry_pattern.get_or_init(compile);
        pattern.as_ref().is_some_and(|pattern| pattern.is_match(source))
    }
}

fn has_extension(file: &Path, extensions: &[String]) -> bool {
    let ending = file.extension().unwrap_or_default();
    extensions.iter().any(|extension| ending.eq_ignore_ascii_case(extension))
}

#[derive(Debug, Clone)]
pub struct Languages(Vec<Language>);

impl Languages {
    pub fn builtin() -> Self {
        let table: BTreeMap<String, Language> = toml::from_str(BUILTIN).expect("valid built-ins");
        Self(table.into_iter().map(|(id, language)| Language { id, ..language }).collect())
    }

    /// Adds a language, or overrides these keys of a built-in one.
    pub fn extend(&mut self, id: &str, keys: toml::Table) -> Result<&Language, toml::de::Error> {
        let mut builtin: BTreeMap<String, toml::Table> = toml::from_str(BUILTIN)?;
        let mut table = builtin.remove(id).unwrap_or_default();
        if keys.contains_key("build") {
            table.remove("fallback");
            table.remove("warm");
        }
        for (key, value) in keys {
            match (table.get_mut(&key), value) {
                (Some(toml::Value::Table(old)), toml::Value::Table(new)) => old.extend(new),
                (_, value) => drop(table.insert(key, value)),
            }
        }
        table.entry("name").or_insert_with(|| id.into());
        let mut language = Language { id: id.to_owned(), ..table.try_into()? };
        for extension in language.extensions.iter_mut().chain(&mut language.headers) {
            *extension = extension.trim_start_matches(['*', '.']).to_owned();
        }
        let known = self.0.iter().position(|old| old.id == id);
        let place = known.unwrap_or(self.0.len());
        self.0.splice(place..place + usize::from(known.is_some()), [language]);
        Ok(&self.0[place])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Language> {
        self.0.iter()
    }

    pub fn get(&self, id: &str) -> Option<&Language> {
        self.iter().find(|language| language.id == id)
    }

    /// The language whose source this is, by its extension. The course's own come first.
    pub fn of(&self, file: &Path) -> Option<&Language> {
        self.0.iter().rev().find(|language| language.is_source(file))
    }
}
