//! What is taken from a `Cargo.toml`. The problem's decides much, and a student's little.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::framework::Code;
use crate::language::CARGO_LANGUAGE;
use crate::language::cargo::{BUILD_SCRIPT, MANIFEST};

const FOR_CODE: [&str; 1] = ["dependencies"];
const FOR_ALL: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

#[derive(Default)]
pub struct Manifest {
    table: Table,
    /// Whether it is the problem's.
    pub is_given: bool,
}

/// `name` as code spells a crate's.
pub fn crate_name(name: &str) -> String {
    let name = name.replace(|it: char| !it.is_alphanumeric(), "_");
    if name.starts_with(char::is_numeric) { format!("_{name}") } else { name }
}

impl Manifest {
    /// A student's that cannot be read counts as absent, since their code may well build without it.
    pub fn of(code: Code<'_>) -> Result<Self> {
        let name = Path::new(MANIFEST);
        let Some(content) = code.files.get(name) else { return Ok(Self::default()) };
        let is_given = code.given.contains(name);
        match toml::from_slice(content) {
            Ok(table) => Ok(Self { table, is_given }),
            Err(why) if is_given => {
                Err(Error::new(format!("the {MANIFEST} of {} cannot be read", code.problem))
                    .cause(why)
                    .hint("mend it in the problem's include/ folder"))
            }
            Err(_) => Ok(Self::default()),
        }
    }

    fn get(&self, path: &[&str]) -> Option<&Value> {
        let (first, rest) = path.split_first()?;
        rest.iter().try_fold(self.table.get(*first)?, |value, key| value.get(key))
    }

    /// The same for a setting that only the problem may make.
    fn given(&self, path: &[&str]) -> Option<&Value> {
        self.get(path).filter(|_| self.is_given)
    }

    /// The library's name.
    pub fn name(&self) -> Option<String> {
        let name = self.get(&["lib", "name"]).or(self.get(&["package", "name"]));
        name?.as_str().map(crate_name)
    }

    pub fn version(&self) -> &str {
        self.get(&["package", "version"]).and_then(Value::as_str).unwrap_or("0.1.0")
    }

    pub fn root(&self) -> Option<PathBuf> {
        Some(self.get(&["lib", "path"])?.as_str()?.trim_start_matches("./").into())
    }

    /// The source that it names for the binary `name`.
    pub fn binary(&self, name: &str) -> Option<PathBuf> {
        let mut all = self.get(&["bin"])?.as_array()?.iter();
        let own = all.find(|it| it.get("name").and_then(Value::as_str) == Some(name))?;
        Some(own.get("path")?.as_str()?.trim_start_matches("./").into())
    }

    pub fn edition(&self) -> Option<&str> {
        self.get(&["package"])?;
        match self.get(&["package", "edition"]) {
            Some(own) => own.as_str().or(self.get(&["workspace", "package", "edition"])?.as_str()),
            None => Some("2015"),
        }
    }

    /// Such a crate runs inside the compiler, with the tests in sight.
    pub fn is_macro(&self) -> bool {
        let is_set = |key| self.given(&["lib", key]).and_then(Value::as_bool) == Some(true);
        is_set("proc-macro") || is_set("proc_macro")
    }

    /// The default features. A problem that names no default has them all, so that every test runs.
    pub fn features(&self) -> BTreeSet<&str> {
        let Some(all) = self.get(&["features"]).and_then(Value::as_table) else {
            return BTreeSet::new();
        };
        let wants_all = self.is_given && !all.contains_key("default");
        let mut pending: Vec<_> = all.keys().map(String::as_str).collect();
        pending.retain(|name| wants_all || *name == "default");
        let mut enabled = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if let Some(more) = all.get(name).filter(|_| enabled.insert(name)) {
                pending.extend(more.as_array().into_iter().flatten().filter_map(Value::as_str));
            }
        }
        enabled
    }

    pub fn optimisation(&self) -> Option<&Value> {
        ["test", "dev"].iter().find_map(|name| self.given(&["profile", name, "opt-level"]))
    }

    /// The options for the lints that the problem makes errors.
    pub fn lints(&self) -> Vec<String> {
        let all = self.given(&["lints", CARGO_LANGUAGE]).and_then(Value::as_table);
        let option = |(name, it): (&String, &Value)| {
            let level = it.get("level").unwrap_or(it).as_str()?;
            ["deny", "forbid"].contains(&level).then(|| format!("--{level}={name}"))
        };
        all.into_iter().flatten().filter_map(option).collect()
    }

    /// The tables of the dependencies that count, for every platform or for some, with their keys.
    fn dependencies(&self) -> Vec<(Vec<&str>, &Table)> {
        let platforms = self.get(&["target"]).and_then(Value::as_table).into_iter().flatten();
        let places = platforms.map(|(name, _)| vec!["target", name]).chain([Vec::new()]);
        let kinds: &[&str] = if self.is_given { &FOR_ALL } else { &FOR_CODE };
        let keys = places.flat_map(|at| kinds.iter().map(move |it| [&at[..], &[it]].concat()));
        let tables = keys.filter_map(|keys| Some((keys.clone(), self.get(&keys)?.as_table()?)));
        tables.filter(|(_, table)| !table.is_empty()).collect()
    }

    /// The folders of the crates that the problem has beside the library.
    pub fn folders(&self) -> Vec<&Path> {
        let all = self.dependencies().into_iter().flat_map(|(_, table)| table.values());
        let paths = all.filter_map(|it| it.get("path")?.as_str()).filter(|_| self.is_given);
        paths.map(|it| Path::new(it.trim_start_matches("./"))).collect()
    }

    /// A manifest with only what Cargo has to build, if there is any of that. It is the same for all
    /// who want the same crates.
    pub fn for_crates(&self, code: Code<'_>) -> Option<String> {
        let script = self.given(&["package", "build"]).and_then(Value::as_str);
        let script = script.unwrap_or(BUILD_SCRIPT);
        let has_script = self.is_given && code.given.contains(Path::new(script));
        if self.dependencies().is_empty() && !has_script {
            return None;
        }
        let mut made: Table = include_str!("crates.toml").parse().expect("a valid manifest");
        if has_script {
            insert(&mut made, &["package", "build"], &script.into());
        }
        if let Some(edition) = self.edition().filter(|_| self.is_given) {
            insert(&mut made, &["package", "edition"], &edition.into());
        }
        let mut copied: Vec<_> = self.dependencies().into_iter().map(|(keys, _)| keys).collect();
        copied.extend([vec!["features"], vec!["workspace", "dependencies"]]);
        for keys in copied {
            self.get(&keys).into_iter().for_each(|it| insert(&mut made, &keys, it));
        }
        for keys in [&["patch"][..], &["workspace", "package"], &["profile", "dev", "package"]] {
            self.given(keys).into_iter().for_each(|it| insert(&mut made, keys, it));
        }
        if let Some(level) = self.optimisation() {
            insert(&mut made, &["profile", "dev", "opt-level"], level);
        }
        Some(made.to_string())
    }
}

fn insert(table: &mut Table, keys: &[&str], value: &Value) {
    match keys {
        [] => {}
        [last] => drop(table.insert((*last).into(), value.clone())),
        [first, rest @ ..] => {
            if let Value::Table(inner) = table.entry(*first).or_insert(Table::new().into()) {
                insert(inner, rest, value);
            }
        }
    }
}
