//! Tells by its extension and first bytes whether a file is data, an archive or an executable.

use std::path::{Path, PathBuf};

use super::names::{extension, stem};
use super::program::SourceFile;
use crate::error::{At, Error, Result};
use crate::language::{Languages, Tool, source_as_utf8};
use crate::units::{MIB, show_size};
use crate::{disk, layout};

/// Extensions of files whose content may show an executable.
pub const EXECUTABLES: [&str; 6] = ["", "exe", "out", "bin", "elf", "sh"];
/// Extensions of files that nobody hands in as a program, besides those of cases.
const DATA: [&str; 16] = [
    "txt", "md", "csv", "json", "toml", "lock", "yaml", "yml", "xml", "log", "o", "d", "png",
    "jpg", "jpeg", "svg",
];
/// Extensions of files that may hold any program, whatever they are called.
pub const CONTAINERS: [&str; 11] =
    ["rar", "7z", "zip", "tar", "gz", "tgz", "bz2", "xz", "zst", "jar", "ipynb"];
/// Extensions of sources in languages that a course could add.
pub const OTHER_LANGUAGES: [&str; 16] = [
    "rb", "kt", "cs", "ts", "swift", "hs", "ml", "php", "pl", "lua", "pas", "scala", "r", "jl",
    "zig", "dart",
];

/// Whether nobody would hand in a program under this lower-case extension.
pub fn is_data(extension: &str) -> bool {
    layout::is_case_file(extension) || DATA.contains(&extension)
}

/// Whether a program could have a use for the file, which was not compiled. So no
/// program that was built earlier can stand in for its sources.
pub fn is_plain_content(path: &Path) -> bool {
    const COMPILED: [&str; 7] = ["o", "obj", "a", "so", "dll", "class", "pyc"];
    let extension = extension(path);
    let is_machine_code = || system_of(&disk::read_prefix(path, 8).unwrap_or_default()).is_some();
    !(COMPILED.contains(&&*extension) || (EXECUTABLES.contains(&&*extension) && is_machine_code()))
}

/// `files`, without what is left from a build on their author's machine.
pub fn without_build_products(files: &[SourceFile]) -> Vec<SourceFile> {
    const CMAKE_CACHE: &str = "CMakeCache.txt";
    let has_sources =
        |folder: &Path| files.iter().any(|it| it.name == folder.join("CMakeLists.txt"));
    let caches = files.iter().filter(|it| it.name.ends_with(CMAKE_CACHE));
    let built: Vec<_> = caches
        .filter_map(|it| it.name.parent())
        .filter(|it| it != &"" && !has_sources(it))
        .collect();
    let is_product = |SourceFile { name, path }: &SourceFile| {
        let start = disk::read_prefix(path, 4096).unwrap_or_default();
        let is_compiled = match &*extension(name) {
            "gch" | "pch" | "rlib" | "dylib" => true,
            // A list of dependencies names the headers of another machine.
            "d" => memchr::memmem::find(&start, b".o:").is_some(),
            _ => start.starts_with(b"\x7FELF") || !is_plain_content(path),
        };
        is_compiled || name.ends_with(CMAKE_CACHE) || built.iter().any(|it| name.starts_with(it))
    };
    files.iter().filter(|file| !is_product(file)).cloned().collect()
}

/// Whether a file of this name tells make or CMake what to do.
pub fn is_makefile(name: &Path) -> bool {
    let own = disk::name_of(name).to_lowercase();
    own.contains("makefile")
        || own == "cmakelists.txt"
        || ["mk", "cmake"].contains(&&*extension(name))
}

/// Whether a file may be a program, or hold one.
pub fn may_be_program(path: &Path, languages: &Languages) -> bool {
    let is_source = |path: &Path| languages.of(path).is_some();
    match extension(path).as_str() {
        _ if is_source(path) => true,
        "txt" => is_source(Path::new(&stem(path))),
        extension if EXECUTABLES.contains(&extension) => path.is_file() && is_executable(path),
        extension => CONTAINERS.contains(&extension) || OTHER_LANGUAGES.contains(&extension),
    }
}

/// The content of a ready-made program that can run on this machine.
pub struct Executable {
    /// The file's name, without its folders.
    pub name: PathBuf,
    pub content: Vec<u8>,
    /// The name of a script's interpreter, and its arguments. Machine code has none.
    pub interpreter: Vec<String>,
}

impl Executable {
    /// Fails for a program that cannot run here, which the error calls `label`.
    pub fn read(path: &Path, label: &str) -> Result<Self> {
        const MAX_SIZE: u64 = 256 * MIB;
        let mut content = disk::read_prefix(path, MAX_SIZE + 1).at("read", path)?;
        let refuse = |why| Error::new(format!("{label} {why}")).hint("hand in the source instead");
        if content.len() as u64 > MAX_SIZE {
            return Err(refuse(format!("is larger than {}", show_size(MAX_SIZE))));
        }
        if let Some(system) = foreign_system(&content) {
            return Err(refuse(format!("was built for {system}, and cannot run here")));
        }
        let mut interpreter = Vec::new();
        if has_shebang(&content) {
            content = source_as_utf8(content);
            interpreter = interpreter_of(&content, label)?;
        }
        Ok(Self { name: path.file_name().unwrap_or_default().into(), content, interpreter })
    }
}

/// Whether the file is machine code for any system or a script, whatever its name and its run bit.
pub fn is_executable(path: &Path) -> bool {
    // Each magic number that is looked for fits in eight bytes.
    let start = disk::read_prefix(path, 8).unwrap_or_default();
    // A class file begins like a Mach-O file for several processors.
    extension(path) != "class" && (has_shebang(&start) || system_of(&start).is_some())
}

fn has_shebang(content: &[u8]) -> bool {
    content.starts_with(b"#!") || content.starts_with("\u{FEFF}#!".as_bytes())
}

/// The system whose machine code begins as `content` does.
fn system_of(content: &[u8]) -> Option<&'static str> {
    match content {
        [0x7F, b'E', b'L', b'F', ..] => Some("Linux"),
        [0xCE | 0xCF, 0xFA, 0xED, 0xFE, ..] | [0xCA, 0xFE, 0xBA, 0xBE, ..] => Some("macOS"),
        [b'M', b'Z', ..] => Some("Windows"),
        _ => None,
    }
}

/// What `content` was built for, if that is not this machine.
fn foreign_system(content: &[u8]) -> Option<&'static str> {
    /// Where an ELF header names its processor.
    const E_MACHINE: usize = 18;
    match (system_of(content)?, cfg!(target_os = "macos")) {
        ("macOS", true) => None,
        ("Linux", false) => match (content.get(E_MACHINE)?, std::env::consts::ARCH) {
            (0x3E, "x86_64") | (0xB7, "aarch64") => None,
            (_, "x86_64" | "aarch64") => Some("another kind of processor"),
            _ => None,
        },
        (system, _) => Some(system),
    }
}

/// The `#!` line names a path on its author's machine. Outside the system's own folders only the
/// name counts, so that a script cannot have any file that it likes exposed as its interpreter.
fn interpreter_of(script: &[u8], label: &str) -> Result<Vec<String>> {
    let line = script.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let line = String::from_utf8_lossy(line);
    let mut words = line.trim_start_matches("#!").split_whitespace().peekable();
    if words.next_if(|word| word.ends_with("/env")).is_some() {
        words.next_if_eq(&"-S");
    }
    let path = words.next().unwrap_or_default();
    let (folder, file_name) = path.rsplit_once('/').unwrap_or(("", path));
    let in_system = ["/bin", "/usr/bin"].contains(&folder) && Tool::on_path(path).is_some();
    let name = if in_system { path } else { file_name };
    if Tool::find(name).is_none() {
        return Err(Error::new(format!("{label} needs `{name}`, which is not installed here"))
            .hint("install it, or correct the script's #! line"));
    }
    Ok([name].into_iter().chain(words).map(str::to_owned).collect())
}
