//! Programs without a language: a folder with its own scripts, an executable, answers, or a command.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compile::{compile_error, run_build, write_files};
use super::recipe::{Recipe, Scripts, Steps};
use super::runnable::{Build, CommandLine, Runnable};
use super::stage::Staged;
use super::toolchain::Toolchain;
use crate::engine::Key;
use crate::engine::host::Host;
use crate::error::{At, Error, Result};
use crate::language::source_as_utf8;
use crate::model::Constants;
use crate::sandbox::{Content, Job};
use crate::submission::{Executable, SourceFile};
use crate::units::{MIB, show_size};
use crate::{disk, text};

/// A script may count on these, where they are installed.
const TOOLS: [&str; 4] = ["sh", "python3", "cc", "c++"];

/// Scripts look for their neighbours in the working folder as often as beside themselves.
const START: &str = r#"ln -s "${0%/*}"/* . 2>/dev/null; exec "$0" "$@""#;

/// This takes the folder of the answers, and the name of one.
const PRINT_ANSWER: &str = r#"if [ -f "$0/$1" ]; then exec cat "$0/$1"; fi"#;
/// One submission's answers are held in memory.
const MAX_ANSWERS: u64 = 256 * MIB;

/// The recipe of a folder that its `build` script builds and its `run` script starts.
pub fn folder(host: &Host, files: &[SourceFile], constants: &Constants) -> Result<Recipe> {
    let mut staged = Staged { main: "run".into(), ..Staged::default() };
    for SourceFile { name, path } in files {
        let content = fs::read(path).at("read", path)?;
        let content = if content.starts_with(b"#!") { source_as_utf8(content) } else { content };
        staged.files.insert(name.clone(), constants.fill(&content));
    }
    let scripts = Scripts {
        toolchain: Toolchain::of_installed(&TOOLS).into(),
        launcher: ["sh", "-c", START].map(String::from).into(),
        has_build_script: staged.files.contains_key(Path::new("build")),
        staged,
    };
    Ok(recipe(Key::new("scripts").value(host.sandbox.level()), scripts, None))
}

/// An executable runs from a copy in the cache, which has its run bit whatever the original lost.
pub fn executable(path: &Path, label: &str) -> Result<Recipe> {
    let Executable { name, content, interpreter: launcher } = Executable::read(path, label)?;
    let fingerprint = Key::new("program").bytes(&content).finish();
    let interpreter = launcher.first().map(String::as_str);
    let toolchain = Toolchain::of_installed(interpreter.as_slice()).into();
    let staged = Staged::lone(name, content);
    let scripts = Scripts { staged, toolchain, launcher, has_build_script: false };
    Ok(recipe(Key::new("executable"), scripts, Some(fingerprint)))
}

/// The recipe of a file for an installed `interpreter`, which may itself be a script of Python's.
pub fn interpreted(interpreter: &str, path: &Path, constants: &Constants) -> Result<Recipe> {
    let content = source_as_utf8(fs::read(path).at("read", path)?);
    let staged = Staged::lone(disk::name_of(path).into(), constants.fill(&content));
    let toolchain = Toolchain::of_programs([interpreter]).with_user_libraries().into();
    let launcher = vec![interpreter.to_owned()];
    let scripts = Scripts { staged, toolchain, launcher, has_build_script: false };
    Ok(recipe(Key::new("interpreted"), scripts, None))
}

/// Answers are run as a program that prints the one which it is asked for, so that limits, checks
/// and the cache treat them like any output.
pub fn answers(files: &[SourceFile]) -> Result<Recipe> {
    let (mut staged, mut remaining) = (Staged::default(), MAX_ANSWERS);
    for SourceFile { name, path } in files {
        let content = disk::read_prefix(path, remaining + 1).at("read", path)?;
        remaining = remaining.checked_sub(content.len() as u64).ok_or_else(|| {
            Error::new(format!("the answers are larger than {}", show_size(MAX_ANSWERS)))
                .hint("hand in a program that prints them")
        })?;
        // An editor or a shell may have saved it as UTF-16, or with a BOM or CRLF.
        let is_text = str::from_utf8(&content).is_ok() || text::marked_encoding(&content).is_some();
        staged.files.insert(name.clone(), if is_text { source_as_utf8(content) } else { content });
    }
    let fingerprint = staged.add_to(Key::new("program")).finish();
    let launcher = ["sh", "-c", PRINT_ANSWER].map(String::from).into();
    let toolchain = Toolchain::of_installed(&["sh"]).into();
    let scripts = Scripts { staged, toolchain, launcher, has_build_script: false };
    Ok(recipe(Key::new("answers"), scripts, Some(fingerprint)))
}

fn recipe(key: Key, scripts: Scripts, fingerprint: Option<String>) -> Recipe {
    let key = scripts.staged.add_to(key.value(&scripts.toolchain)).finish();
    Recipe::new(key, fingerprint, Steps::Scripts(Box::new(scripts)))
}

/// Fills `folder`. Every file gets a run bit, which archives and version control tend to lose.
pub fn build(host: &Host, scripts: &Scripts, folder: &Path) -> Result<Build<()>> {
    let Scripts { staged, toolchain, .. } = scripts;
    if !scripts.has_build_script {
        return write_files(staged, folder).map(Ok);
    }
    let copy = host.cache.scratch_folder()?;
    write_files(staged, copy.path())?;
    let paths: Vec<PathBuf> = staged.files.keys().map(|name| copy.path().join(name)).collect();
    let files = staged.files.keys().cloned().zip(paths.iter().map(|path| Content::File(path)));
    let argv = ["sh", "-c", "./build"].map(Into::into).into();
    let job = Job { files: files.collect(), ..toolchain.job(argv, host.options.build_limits()) };
    let (stdout, finished) = run_build(host, job)?;
    if let Some(message) = compile_error(host, &finished.execution, &stdout, staged)? {
        return Ok(Err(message));
    }
    finished.save(Path::new("."), folder)?;
    Ok(match folder.join("run").is_file() {
        true => Ok(()),
        false => Err("its build script leaves no file named run".into()),
    })
}

/// A command runs in an empty folder, so arguments that name files become absolute, and are
/// exposed. A folder is exposed only if it holds none of `secrets`.
pub fn command(argv: &[OsString], secrets: &[PathBuf]) -> Result<Recipe> {
    let name = argv.first().map(|name| name.to_string_lossy()).unwrap_or_default();
    let toolchain = Arc::new(Toolchain::of_installed(&[&name]));
    if !toolchain.has(&name) {
        let hint =
            "check its spelling and its run bit; one in the current folder is written ./name";
        return Err(Error::new(format!("there is no command `{name}`")).hint(hint));
    }
    let (mut argv, mut named_paths) = (argv.to_vec(), Vec::new());
    for arg in &mut argv[1..] {
        let Ok(real) = Path::new(arg).canonicalize() else { continue };
        let holds_secret = secrets.iter().any(|secret| secret.starts_with(&real));
        if real.is_file() || (real.is_dir() && !holds_secret) {
            *arg = real.clone().into();
            named_paths.push(real);
        }
    }
    let command =
        Runnable { named_paths, ..Runnable::new(None, None, toolchain, CommandLine::Fixed(argv)) };
    Ok(Recipe::uncached(Steps::Command(Arc::new(command))))
}
