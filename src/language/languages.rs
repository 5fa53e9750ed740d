//! The languages of a course: the built-in ones, and those that its `judge.toml` adds or changes.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::c;
use super::definition::Language;
use super::python::{PYPY_ID, PYTHON2_ID, PYTHON2_TOML};
use super::quirks::Commands;
use crate::error::{Error, Result};

const BUILTIN: &str = include_str!("builtin.toml");

/// The languages that programs may be written in, with the built-in ones first.
#[derive(Clone)]
pub struct Languages {
    all: Arc<Vec<Language>>,
    /// The keys of each language that a spec has added or changed, over which a problem's go.
    changed: Arc<BTreeMap<String, toml::Table>>,
}

/// Shards compare digests of this text, so it holds nothing that a language has cached.
impl fmt::Debug for Languages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changed.fmt(f)
    }
}

impl Languages {
    /// The id of the language whose libraries a problem may need.
    pub const PYTHON: &str = "python";

    pub fn builtin() -> Self {
        let table: BTreeMap<String, Language> = toml::from_str(BUILTIN).expect("valid built-ins");
        let all = table.into_iter().map(|(id, language)| Language { id, ..language });
        Self { all: Arc::new(all.collect()), changed: Arc::default() }
    }

    /// Adds a language, or overrides these keys of a known one.
    pub fn extend(&mut self, id: &str, keys: toml::Table) -> Result<&Language, toml::de::Error> {
        let mut builtin: BTreeMap<String, toml::Table> = toml::from_str(BUILTIN)?;
        let was_optional = self.get(id).is_some_and(|language| language.optional);
        // An optional language gives way to a course's own of that name, and to its extensions.
        let claims = was_optional && keys.contains_key("extensions");
        let base = builtin.remove(id).filter(|_| !(claims && keys.contains_key("run")));
        let mut table = self.changed.get(id).cloned().or(base).unwrap_or_default();
        // To configure a language is to ask for it.
        table.remove("optional");
        // These two repeat the built-in build command, so they go with it.
        if keys.contains_key("build") {
            table.remove("fallback");
            table.remove("warm");
        }
        let mut own_env = self.get(id).map(|it| it.own_env.clone()).unwrap_or_default();
        let env = keys.get("env").and_then(toml::Value::as_table);
        own_env.extend(env.into_iter().flat_map(|it| it.keys().cloned()));
        for (key, value) in keys {
            match (table.get_mut(&key), value) {
                (Some(toml::Value::Table(old)), toml::Value::Table(new)) => old.extend(new),
                (_, value) => drop(table.insert(key, value)),
            }
        }
        table.entry("name").or_insert_with(|| id.into());
        let mut language = Language { id: id.to_owned(), own_env, ..table.clone().try_into()? };
        Arc::make_mut(&mut self.changed).insert(id.to_owned(), table);
        for extension in language.extensions.iter_mut().chain(&mut language.headers) {
            *extension = extension.trim_start_matches(['*', '.']).to_owned();
        }
        if let Some(follow) = language.quirks().follow_flags {
            let Language { flags, build, fallback, run, .. } = &mut language;
            follow(flags, Commands { build, fallback, run });
        }
        let all = Arc::make_mut(&mut self.all);
        all.retain(|known| !(claims && known.id == id));
        let index = all.iter().position(|known| known.id == id).unwrap_or(all.len());
        match all.get_mut(index) {
            Some(known) => *known = language,
            None => all.push(language),
        }
        Ok(&all[index])
    }

    /// Has the sources of `other`'s languages recognised too, where no language claims them yet.
    pub fn recognise(&mut self, other: &Self) {
        for language in other.iter().filter(|it| other.changed.contains_key(&it.id)) {
            let is_new = |it: &&String| {
                let known = self.of(&Path::new("a").with_extension(it));
                known.is_none_or(|known| known.optional && known.id != language.id)
            };
            let new: Vec<_> = language.extensions.iter().filter(is_new).cloned().collect();
            if new.is_empty() {
                continue;
            }
            let all = Arc::make_mut(&mut self.all);
            match all.iter_mut().find(|known| known.id == language.id) {
                Some(known) => known.extensions.extend(new),
                None => all.push(Language { extensions: new, ..language.clone() }),
            }
        }
    }

    /// The name of the program that runs Python.
    pub fn python_interpreter(&self) -> &str {
        self.get(Self::PYTHON).and_then(|it| it.run.first()).map_or("python3", String::as_str)
    }

    /// Keeps every build from adding a header that is among these forbidden `names`.
    pub fn forbid(&mut self, names: &[String]) {
        if !names.is_empty() {
            Arc::make_mut(&mut self.all).iter_mut().for_each(|it| it.forbid(names));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Language> + Clone {
        self.all.iter()
    }

    /// The languages that a text may be guessed to be in. An optional one whose extension is
    /// another's, as PyPy's is, has to be asked for.
    pub fn guessable(&self) -> impl Iterator<Item = &Language> + Clone {
        let owner = |it: &Language| self.of(&Path::new("a").with_extension(it.extensions.first()?));
        self.iter().filter(move |it| !it.optional || owner(it).is_some_and(|own| own.id == it.id))
    }

    /// The language that serves where a package names `id`: PyPy for Python, if the course has given
    /// it the extension, and else `id` itself.
    pub fn in_place_of<'a>(&self, id: &'a str) -> &'a str {
        let has_pypy = || self.of(Path::new("a.py")).is_some_and(|it| it.id == PYPY_ID);
        if id == Self::PYTHON && has_pypy() { PYPY_ID } else { id }
    }

    pub fn get(&self, id: &str) -> Option<&Language> {
        self.iter().find(|language| language.id == id)
    }

    /// The language `id`, which may also be Python 2, as a program's dialect may ask.
    pub fn require(&self, id: &str) -> Result<Language> {
        match self.get(id) {
            Some(language) => Ok(language.clone()),
            None if id == PYTHON2_ID => {
                let language = toml::from_str(PYTHON2_TOML).expect("a valid language");
                Ok(Language { id: id.to_owned(), ..language })
            }
            None => Err(Error::new(format!("unknown language `{id}`"))
                .hint("judge.toml can add a language")),
        }
    }

    /// The id of the language of `name`, where `.C` means C++ and `.py2` means Python 2.
    pub fn dialect_of(&self, name: &Path) -> Option<&str> {
        let python2 = (name.extension() == Some("py2".as_ref())).then_some(PYTHON2_ID);
        let dialect = c::dialect_by_extension(name).or(python2);
        dialect.or_else(|| self.of(name).map(|language| language.id.as_str()))
    }

    /// The language whose source this is, by its extension. The course's own come first.
    pub fn of(&self, file: &Path) -> Option<&Language> {
        self.claiming(file).next()
    }

    /// Whether `file` holds code in any of the languages.
    pub fn is_code(&self, file: &Path) -> bool {
        self.iter().any(|language| language.is_code(file))
    }

    /// Every language whose source this could be, in the order of [`Languages::of`].
    pub fn claiming(&self, file: &Path) -> impl Iterator<Item = &Language> {
        self.all.iter().rev().filter(move |language| language.is_source(file))
    }
}
