//! Languages, which are data, and the toolchains behind them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use regex_lite::Regex;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize)]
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
    /// The remedy when the toolchain is absent.
    pub install: Option<String>,
    #[serde(skip)]
    entry_pattern: OnceLock<Option<Regex>>,
}

impl Language {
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
        let table: BTreeMap<String, Language> =
            toml::from_str(include_str!("builtin.toml")).expect("builtin.toml is valid");
        Self(table.into_iter().map(|(id, language)| Language { id, ..language }).collect())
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
