//! Builds a Cargo project, offline, with the crates that the user has already downloaded.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use super::compile::write_file;
use super::{EXE, Record, Sources};
use crate::engine::Engine;
use crate::error::{At, Error, Result};
use crate::language::{Language, Values};
use crate::sandbox::Job;
use crate::text;
use crate::units::MIB;

const BUILD: [&str; 7] = [
    "cargo",
    "build",
    "--release",
    "--offline",
    "--quiet",
    "--target-dir=target",
    "--message-format=json-render-diagnostics",
];

/// How Cargo begins an error that means "that crate is not on this machine".
const NO_CRATE: [&str; 7] = [
    "no matching package",
    "failed to download",
    "failed to get",
    "failed to select a version",
    "failed to load source",
    "failed to unpack",
    "failed to parse lock file",
];

#[derive(Deserialize)]
struct Message {
    executable: Option<PathBuf>,
}

/// Rust, built by Cargo.
pub fn language(rust: &Language) -> Language {
    let mut language = rust.clone();
    language.build = BUILD.map(String::from).to_vec();
    language.run = vec!["{exe}".into()];
    language.needs.push("rustc".into());
    language.env.insert("CARGO_ENCODED_RUSTFLAGS".into(), rust.flags.join("\x1f"));
    language
}

impl Engine {
    pub(super) fn compile_project(
        &self,
        sources: &Sources,
        bin: Option<&str>,
        folder: &Path,
    ) -> Result<Record> {
        let Sources { language, toolchain, staged, .. } = sources;
        let mut job =
            toolchain.command(language, &language.build, &Values::default(), self.build_limits());
        job.argv.extend(
            bin.iter().flat_map(|bin| ["--workspace".into(), format!("--bin={bin}").into()]),
        );
        let home = self.cargo_home(&mut job.readable)?;
        job.env.push(("CARGO_HOME".into(), home.into()));
        let (stdout, finished) = self.capture(&Job { files: staged.contents(), ..job })?;
        if let Some(words) = self.complaint(&finished.execution, &[], staged)? {
            let first =
                words.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or_default();
            if first.starts_with("failed to ") && words.contains("failed to read `") {
                return Err(Error::new("the project needs a package from outside its folder")
                    .cause(first)
                    .hint("put both in one workspace, and judge the folder of that"));
            }
            if NO_CRATE.iter().any(|start| first.starts_with(start)) {
                return Err(Error::new("the project needs a crate that is not on this machine")
                    .cause(first)
                    .hint(
                        "builds are offline: run `cargo fetch` in the project, then judge it again",
                    ));
            }
            return Ok(Record::Failed(words));
        }
        let messages = stdout.split(|&byte| byte == b'\n');
        let built: Vec<_> = messages
            .filter_map(|line| serde_json::from_slice::<Message>(line).ok()?.executable)
            .collect();
        let names: Vec<_> = built.iter().filter_map(|path| path.file_name()).collect();
        let name = match names[..] {
            [] => {
                return Ok(Record::Failed(
                    "The project has no binary: add src/main.rs, with a `fn main`.".into(),
                ));
            }
            [name] => Path::new("target/release").join(name),
            _ => {
                let names = text::list(names.iter().map(|name| name.display()));
                return Err(Error::new(format!("the project has several binaries: {names}"))
                    .hint("name the one to judge after the problem"));
            }
        };
        let missing = || Error::new(format!("Cargo did not leave {}", name.display()));
        write_file(&mut finished.open(&name)?.ok_or_else(missing)?, &folder.join(EXE))?;
        Ok(Record::Built)
    }

    /// A Cargo home with the user's downloads and mirrors, and none of their credentials.
    fn cargo_home(&self, readable: &mut Vec<PathBuf>) -> Result<PathBuf> {
        let theirs = env::var_os("CARGO_HOME").map(PathBuf::from);
        let theirs = theirs.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
        let downloads =
            ["registry", "git"].map(|name| (name, theirs.join(name).canonicalize().ok()));
        let mirrors = mirrors(&theirs.join("config.toml")).unwrap_or_default();
        let key =
            crate::engine::cache::Key::new("cargo home").value((&downloads, &mirrors)).finish();
        self.cache.ensure_build(&key, |folder| {
            for (name, real) in &downloads {
                real.iter()
                    .try_for_each(|real| symlink(real, folder.join(name)))
                    .at("write in", folder)?;
            }
            write_file(&mut mirrors.as_bytes(), &folder.join("config.toml"))?;
            // Cargo would create these, which an unconfined one can, and so spoil the entry.
            [".package-cache", ".package-cache-mutate"]
                .iter()
                .try_for_each(|lock| fs::write(folder.join(lock), "").at("write in", folder))
        })?;
        let home = self.cache.build_folder(&key);
        readable.extend(downloads.into_iter().filter_map(|(_, real)| real).chain([home.clone()]));
        Ok(home)
    }
}

/// The `[source]` tables of a Cargo configuration: downloads are filed under their mirror's name.
fn mirrors(config: &Path) -> Option<String> {
    let mut config: toml::Table = text::read(config, MIB).ok()?.parse().ok()?;
    config.retain(|key, _| key == "source");
    toml::to_string(&config).ok()
}
