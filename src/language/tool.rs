//! Finds the real program behind a name, and the files that it needs.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::disk;

/// Wrappers that need a cache or a network of their own; the compiler lies further along PATH.
const WRAPPERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

/// An installed compiler, interpreter or other program that a sandboxed job may start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub program: PathBuf,
    /// What must be readable for the program to work, besides the system's own trees.
    pub trees: Vec<PathBuf>,
}

impl Tool {
    /// The programs that Debian and Ubuntu have in a package of another name.
    pub const APT_NAMES: [(&str, &str); 14] = [
        ("ninja", "ninja-build"),
        ("mvn", "maven"),
        ("cc", "gcc"),
        ("c++", "g++"),
        ("clang++", "clang"),
        ("ctest", "cmake"),
        ("javac", "default-jdk-headless"),
        ("java", "default-jdk-headless"),
        ("node", "nodejs"),
        ("gofmt", "golang-go"),
        ("dot", "graphviz"),
        ("lex", "flex"),
        ("yacc", "bison"),
        ("pytest", "python3-pytest"),
    ];

    /// Where the user's shell would find `name`.
    pub fn on_path(name: &str) -> Option<PathBuf> {
        if name.contains('/') {
            return std::path::absolute(name).ok().filter(|path| is_executable(path));
        }
        let path = env::var_os("PATH")?;
        let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
        let mut files = folders.map(|folder| folder.join(name));
        files.find(|file| is_executable(file) && !WRAPPERS.contains(&real_name(file).as_str()))
    }

    /// Looks through the shim of a version manager, such as rustup or pyenv, which would cost time
    /// on each run and need the user's home. This may start the manager.
    pub fn find(name: &str) -> Option<Self> {
        let found = Self::on_path(name)?;
        // Only the user's own PATH is trusted to name a manager: it runs unconfined.
        match manager_of(&found).filter(|_| !name.contains('/')) {
            Some(manager) => Some(Self::at(&ask_manager(&manager, name)?)),
            None => Some(Self::at(&found)),
        }
    }

    /// The same for a program that commands will look up on PATH, where it must keep its name. A
    /// script comes with the name of its interpreter, if `env` has to find that.
    pub fn find_for_path(name: &str) -> Option<(Self, Option<String>)> {
        // Linux reads no more of a `#!` line.
        const MAX_SHEBANG_BYTES: u64 = 256;
        let mut tool = Self::find(name)?;
        let start = disk::read_prefix(&tool.program, MAX_SHEBANG_BYTES).unwrap_or_default();
        if !tool.program.ends_with(name) {
            tool.trees.extend(tool.program.parent().and_then(module_of));
            tool.program = Self::on_path(name)?;
            tool.trees.extend(trees_of(&tool.program));
        }
        let start = String::from_utf8_lossy(&start);
        let line = start.lines().next().and_then(|line| line.strip_prefix("#!"));
        let mut words = line.unwrap_or_default().split_whitespace();
        let interpreter = match words.next() {
            Some(first) if first.ends_with("/env") => words.find(|word| !word.starts_with('-')),
            first => {
                let path = first.map(Path::new).filter(|path| path.is_absolute());
                tool.trees.extend(path.into_iter().flat_map(|path| Self::at(path).trees));
                None
            }
        };
        Some((tool, interpreter.map(str::to_owned)))
    }

    /// Text that changes whenever [`Tool::find`] might answer differently. This starts nothing.
    pub fn selection(name: &str) -> Option<String> {
        let found = Self::on_path(name)?;
        let home = env::home_dir().unwrap_or_default();
        let rustup = env::var_os("RUSTUP_HOME").map_or(home.join(".rustup"), PathBuf::from);
        let settings = [
            rustup.join("settings.toml"),
            found.with_file_name("../version"),
            home.join(".tool-versions"),
            home.join(".config/mise/config.toml"),
            home.join(".volta/tools/user/platform.json"),
        ];
        let selects_version =
            |name: &str| name.ends_with("ENV_VERSION") || name == "RUSTUP_TOOLCHAIN";
        let variables: Vec<_> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(selects_version)).collect();
        let stamps = settings.map(|file| stamp(&file));
        Some(format!("{found:?} {:?} {stamps:?} {variables:?}", stamp(&found)))
    }

    fn at(found: &Path) -> Self {
        let mut program = follow_links(found);
        let mut trees = trees_of(&program);
        // Python finds a virtual environment's packages by the path that it was started with.
        if found.with_file_name("../pyvenv.cfg").is_file() {
            trees.extend(trees_of(found));
            program = found.to_owned();
        }
        Self { program, trees }
    }
}

/// Text that changes when the file at `path` is replaced or written to.
pub fn stamp(path: &Path) -> Option<String> {
    let file = fs::metadata(path).ok()?;
    let times = (file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec());
    Some(format!("{} {} {} {times:?}", file.dev(), file.ino(), file.len()))
}

/// The folder of Node's modules that `folder` lies in, if it does.
fn module_of(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().filter(|it| it.ends_with("node_modules")).last().map(Path::to_owned)
}

fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

fn real_name(path: &Path) -> String {
    disk::name_of(&path.canonicalize().unwrap_or_default())
}

/// The version manager that `shim` stands in for, if it is a shim.
fn manager_of(shim: &Path) -> Option<PathBuf> {
    let rustup = shim.with_file_name("rustup");
    let size = |path: &Path| fs::metadata(path).map(|file| file.len()).ok();
    // rustup's shims are links to it, or copies of it.
    if size(&rustup) == size(shim) && rustup != shim {
        return Some(rustup);
    }
    if real_name(shim) == "volta-shim" {
        return Tool::on_path("volta");
    }
    let root = shim.parent().filter(|folder| folder.ends_with("shims"))?.parent()?;
    let name = root.file_name()?.to_str()?.trim_start_matches('.');
    Some(root.join("bin").join(name)).filter(|own| own.is_file()).or_else(|| Tool::on_path(name))
}

/// The manager runs in `/`, so that no file in a submission can choose the version.
fn ask_manager(manager: &Path, name: &str) -> Option<PathBuf> {
    let mut command = Command::new(manager);
    command.args(["which", name]).current_dir("/").env("PWD", "/").stdin(Stdio::null());
    let answer = String::from_utf8(command.output().ok()?.stdout).ok()?;
    Some(PathBuf::from(answer.trim())).filter(|path| is_executable(path))
}

/// Follows links into the program's own folder and no further: `clang++` is a link to `clang`,
/// and acts by its name.
fn follow_links(found: &Path) -> PathBuf {
    let (mut current, mut named) = (found.to_owned(), PathBuf::new());
    // Linux itself gives up after 40 links in a row.
    for _ in 0..40 {
        let folder = current.parent().and_then(|folder| folder.canonicalize().ok());
        let (Some(folder), Some(name)) = (folder, current.file_name()) else { break };
        if named.parent() != Some(&folder) {
            named = folder.join(name);
        }
        match fs::read_link(&current) {
            Ok(target) => current = folder.join(target),
            Err(_) => return named,
        }
    }
    found.to_owned()
}

/// The installation that `PREFIX/bin/program` belongs to, but never a folder of the user's own.
fn trees_of(program: &Path) -> Vec<PathBuf> {
    if ["/usr", "/bin", "/sbin"].iter().any(|system| program.starts_with(system)) {
        return Vec::new();
    }
    let home = env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let prefix = program.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    let is_shared = |prefix: &Path| {
        home.starts_with(prefix) || prefix.ends_with(".local") || prefix.ends_with(".cargo")
    };
    match prefix {
        Some(prefix) if !is_shared(prefix) && prefix.parent().is_some() => vec![prefix.to_owned()],
        Some(prefix) if prefix.join("lib").is_dir() => vec![program.into(), prefix.join("lib")],
        _ => vec![program.to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_keeps_the_name_it_has_in_the_real_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("llvm/bin")).unwrap();
        fs::write(root.join("llvm/bin/clang"), "").unwrap();
        symlink("clang", root.join("llvm/bin/clang++")).unwrap();
        symlink("llvm/bin/clang++", root.join("c++")).unwrap();
        let Tool { program, trees } = Tool::at(&root.join("c++"));
        assert_eq!((program, trees), (root.join("llvm/bin/clang++"), vec![root.join("llvm")]));
    }

    #[test]
    fn a_program_in_the_home_folder_does_not_expose_it() {
        let home = env::home_dir().unwrap().canonicalize().unwrap();
        assert!(!trees_of(&home.join("bin/cc")).contains(&home));
        assert!(!trees_of(&home.join(".local/bin/cc")).contains(&home.join(".local")));
    }
}
