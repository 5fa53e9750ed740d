//! Builds a Cargo project, offline, with the crates that the user has already downloaded.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use super::compile::{compile_error, run_build, write_file};
use super::recipe::Sources;
use super::runnable::Build;
use super::stage::EXE;
use crate::engine::Key;
use crate::engine::host::Host;
use crate::error::{At, Error, Result};
use crate::language::cargo::{first_error, lacks_crate, lacks_local_crate};
use crate::language::{Language, Values, flags_for_cargo};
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
const FLAGS_VARIABLE: &str = "CARGO_ENCODED_RUSTFLAGS";
const FLAG_SEPARATOR: &str = "\x1f";

/// One line of what Cargo prints with `--message-format=json`.
#[derive(Deserialize)]
struct Message {
    executable: Option<PathBuf>,
}

/// The language Rust, with Cargo in place of its own build command.
pub fn language(rust: &Language) -> Language {
    let mut language = rust.clone();
    language.build = BUILD.map(String::from).to_vec();
    language.run = vec!["{exe}".into()];
    language.needs.push("rustc".into());
    language.env.insert(FLAGS_VARIABLE.into(), String::new());
    pass_flags(&mut language, &flags_for_cargo(&rust.flags));
    language
}

/// Has Cargo give rustc further `flags`, if it is Cargo that builds `language`.
pub fn pass_flags(language: &mut Language, flags: &[String]) {
    if let Some(value) = language.env.get_mut(FLAGS_VARIABLE) {
        let earlier = value.split_terminator(FLAG_SEPARATOR);
        *value =
            Vec::from_iter(earlier.chain(flags.iter().map(String::as_str))).join(FLAG_SEPARATOR);
    }
}

/// Builds the binary `bin`, or else the only one, and saves it `into` a folder.
pub fn build(host: &Host, sources: &Sources, bin: Option<&str>, into: &Path) -> Result<Build<()>> {
    let Sources { language, toolchain, staged, .. } = sources;
    let limits = host.options.build_limits();
    let mut job = toolchain.command(language, &language.build, &Values::default(), limits);
    if let Some(bin) = bin {
        job.argv.extend(["--workspace".into(), format!("--bin={bin}").into()]);
    }
    go_offline(host, &mut job)?;
    let (stdout, finished) = run_build(host, Job { files: staged.contents(), ..job })?;
    if let Some(message) = compile_error(host, &finished.execution, &[], staged)? {
        let first = first_error(&message);
        if lacks_local_crate(&message) {
            return Err(Error::new("the project needs a package from outside its folder")
                .cause(first)
                .hint("put both in one workspace, and judge the folder of that"));
        }
        if lacks_crate(&message) {
            let hint = "builds are offline: run `cargo fetch` in the project, then judge it again";
            let error = Error::new("the project needs a crate that is not on this machine");
            return Err(error.cause(first).hint(hint));
        }
        return Ok(Err(message));
    }
    let lines = stdout.split(|&byte| byte == b'\n');
    let built: Vec<_> =
        lines.filter_map(|line| serde_json::from_slice::<Message>(line).ok()?.executable).collect();
    let names: Vec<_> = built.iter().filter_map(|path| path.file_name()).collect();
    let name = match names[..] {
        [] => {
            return Ok(Err("The project has no binary: add src/main.rs, with a `fn main`.".into()));
        }
        [name] => Path::new("target/release").join(name),
        _ => {
            let names = text::list(names.iter().map(|name| name.display()));
            return Err(Error::new(format!("the project has several binaries: {names}"))
                .hint("name the one to judge after the problem"));
        }
    };
    let missing = || Error::new(format!("Cargo did not leave {}", name.display()));
    write_file(&mut finished.open(&name)?.ok_or_else(missing)?, &into.join(EXE))?;
    Ok(Ok(()))
}

/// Lets Cargo find the crates that are on this machine, and look for no others.
pub fn go_offline(host: &Host, job: &mut Job<'_>) -> Result<()> {
    let home = cargo_home(host, &mut job.readable)?;
    job.env.push(("CARGO_HOME".into(), home.into()));
    job.env.push(("CARGO_NET_OFFLINE".into(), "true".into()));
    Ok(())
}

/// A Cargo home with the user's downloads and mirrors, and none of their credentials.
fn cargo_home(host: &Host, readable: &mut Vec<PathBuf>) -> Result<PathBuf> {
    let users_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let users_home =
        users_home.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
    let real = |name| Some((name, users_home.join(name).canonicalize().ok()?));
    let downloads: Vec<_> = ["registry", "git"].into_iter().filter_map(real).collect();
    let mirrors = mirrors(&users_home.join("config.toml")).unwrap_or_default();
    let key = Key::new("cargo home").value((&downloads, &mirrors)).finish();
    let home = host.cache.ensure_build(&key, |folder| {
        for (name, real) in &downloads {
            symlink(real, folder.join(name)).at("write in", folder)?;
        }
        write_file(&mut mirrors.as_bytes(), &folder.join("config.toml"))?;
        // Cargo would create these, which an unconfined one can, and so spoil the entry.
        [".package-cache", ".package-cache-mutate"]
            .iter()
            .try_for_each(|lock| fs::write(folder.join(lock), "").at("write in", folder))
    })?;
    readable.extend(downloads.into_iter().map(|(_, real)| real).chain([home.clone()]));
    Ok(home)
}

/// The `[source]` tables of a Cargo configuration: downloads are filed under their mirror's name.
fn mirrors(config: &Path) -> Option<String> {
    let mut config: toml::Table = text::read(config, MIB).ok()?.parse().ok()?;
    config.retain(|key, _| key == "source");
    toml::to_string(&config).ok()
}
