//! The crates that a problem's manifests name. Builds are offline, so they are fetched beforehand.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use toml::{Table, Value};

use crate::engine::Need;
use crate::error::{At, Error, Result};
use crate::language::CARGO_LANGUAGE;
use crate::language::cargo::{LOCK_FILE, MANIFEST};
use crate::model::Problem;
use crate::submission::list_given;
use crate::text;
use crate::units::MIB;

const KINDS: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// A project with no code, for which `cargo fetch` gets what one of a problem's manifests needs.
pub struct Crates {
    names: String,
    pub files: Vec<(&'static str, String)>,
}

impl Crates {
    /// Those of `include/`, of the starter and of the reference.
    pub fn of(problem: &Problem) -> Result<Vec<Self>> {
        let mut files = problem.overlay(Some(CARGO_LANGUAGE))?;
        let reference = problem.reference().map(|it| it.path.clone());
        for folder in reference.into_iter().chain([problem.dir.join("starter")]) {
            files.extend(
                folder.is_dir().then(|| list_given(&folder)).transpose()?.unwrap_or_default(),
            );
        }
        let manifests = files.iter().filter(|file| file.name.ends_with(MANIFEST));
        manifests.filter_map(|file| Self::in_manifest(&file.path).transpose()).collect()
    }

    fn in_manifest(path: &Path) -> Result<Option<Self>> {
        let unreadable = |why| Error::about(path, "is no manifest").cause(why);
        let manifest = Value::Table(text::read(path, MIB)?.parse().map_err(unreadable)?);
        let wanted = dependencies(&manifest);
        if wanted.is_empty() {
            return Ok(None);
        }
        let names = text::list(wanted.keys());
        let made = toml::toml! {
            dependencies = wanted
            [package]
            name = "crates"
            edition = "2021"
            version = "0.0.0"
            [lib]
            path = "empty.rs"
            [workspace]
        };
        let lock = text::read(&path.with_file_name(LOCK_FILE), 16 * MIB).map(|it| (LOCK_FILE, it));
        let files = [(MANIFEST, made.to_string())].into_iter().chain(lock).collect();
        Ok(Some(Self { names, files }))
    }

    /// Whether this machine has them. If not, the project is left for the command that fetches them.
    pub fn need(&self) -> Result<Need> {
        let temp = std::env::temp_dir();
        let folder =
            tempfile::Builder::new().prefix("judge-crates-").tempdir().at("write in", &temp)?;
        for (name, content) in &self.files {
            fs::write(folder.path().join(name), content).at("write in", &temp)?;
        }
        let manifest: PathBuf = folder.path().join(MANIFEST);
        // This runs none of the crates' code, and from the root folder it reads nobody's settings.
        let mut cargo = Command::new("cargo");
        cargo.args(["tree", "--offline", "--all-features", "--manifest-path"]).arg(&manifest);
        let is_here = cargo.current_dir("/").output().is_ok_and(|it| it.status.success());
        let install = (!is_here).then(|| {
            drop(folder.keep());
            text::shell_words(["cargo", "fetch", "--manifest-path", &manifest.to_string_lossy()])
        });
        let found = is_here.then(|| "downloaded".to_owned());
        Ok(Need { kind: "crates", name: self.names.clone(), found, install })
    }
}

/// The crates of every kind and platform that lie in no folder, with each feature that may be asked for.
fn dependencies(manifest: &Value) -> Table {
    let table =
        |value: Option<&Value>| value.and_then(Value::as_table).cloned().unwrap_or_default();
    let mut places =
        Vec::from_iter(manifest.get("workspace").into_iter().chain([manifest]).cloned());
    places.extend(table(manifest.get("target")).into_iter().map(|(_, it)| it));
    let (mut wanted, mut features) = (Table::new(), Vec::new());
    let strings =
        |list: Option<&Value>| list.and_then(Value::as_array).cloned().unwrap_or_default();
    for (name, own) in places.iter().flat_map(|it| KINDS.map(|kind| table(it.get(kind)))).flatten()
    {
        features.extend(strings(own.get("features")).into_iter().map(|it| (name.clone(), it)));
        if own.get("path").is_none() && own.get("workspace").is_none() {
            let own = if own.is_table() { own } else { toml::toml! { version = own }.into() };
            wanted.entry(name).or_insert(own);
        }
    }
    for enabled in table(manifest.get("features")).values().flat_map(|it| strings(Some(it))) {
        let parts = enabled.as_str().and_then(|it| it.split_once('/'));
        features.extend(parts.map(|(name, it)| (name.trim_end_matches('?').into(), it.into())));
    }
    for (name, own) in &mut wanted {
        let all = features.iter().filter(|it| it.0 == *name).map(|it| it.1.clone());
        own.as_table_mut().map(|it| it.insert("features".into(), Value::Array(all.collect())));
    }
    wanted
}
