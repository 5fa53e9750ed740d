//! A ready-made program: machine code, or a script with a `#!` line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compile::write_file;
use super::stage::as_utf8;
use super::{Build, Recipe, Runnable, Start, Steps};
use crate::disk;
use crate::engine::cache::{Cache, Key};
use crate::engine::toolchain::Toolchain;
use crate::error::{At, Error, Result};
use crate::language::Tool;
use crate::units::{MIB, show_size};

const SIZE_LIMIT: u64 = 256 * MIB;

pub struct Executable {
    name: PathBuf,
    content: Vec<u8>,
    toolchain: Toolchain,
    /// The interpreter and its arguments, for a script.
    interpreter: Vec<OsString>,
}

/// It is run from a copy in the cache, which has its run bit whatever the original lost.
pub fn recipe(path: &Path, label: &str) -> Result<Recipe> {
    let mut content = disk::start(path, SIZE_LIMIT + 1).at("read", path)?;
    if content.len() as u64 > SIZE_LIMIT {
        return Err(Error::new(format!("{label} is larger than {}", show_size(SIZE_LIMIT)))
            .hint("hand in the source instead"));
    }
    if let Some(system) = foreign_system(&content) {
        return Err(Error::new(format!("{label} was built for {system}, and cannot run here"))
            .hint("hand in the source instead"));
    }
    let (mut toolchain, mut interpreter) = Default::default();
    if content.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&content).starts_with(b"#!") {
        content = as_utf8(content);
        (toolchain, interpreter) = interpreter_of(&content, label)?;
    }
    let name = PathBuf::from(path.file_name().unwrap_or_default());
    let fingerprint = Key::new("program").bytes(&content).finish();
    let key = Key::new("executable").value((&name, &fingerprint, &toolchain)).finish();
    let steps = Steps::Executable(Executable { name, content, toolchain, interpreter });
    Ok(Recipe { key: Some(key), fingerprint: Some(fingerprint), steps })
}

impl Executable {
    pub fn install(&self, cache: &Cache, key: &str) -> Result<Build> {
        cache.ensure_build(key, |folder| {
            write_file(&mut &self.content[..], &folder.join(&self.name))
        })?;
        let folder = cache.build_folder(key);
        let argv =
            self.interpreter.iter().cloned().chain([folder.join(&self.name).into()]).collect();
        let start = Start::Fixed { toolchain: self.toolchain.clone(), argv, readable: Vec::new() };
        Ok(Build::Ready(Arc::new(Runnable {
            key: Some(key.to_owned()),
            folder: Some(folder),
            start,
        })))
    }
}

/// The `#!` line names a path on its author's machine. Outside the system's own folders only the
/// name counts, so that a script cannot have any file that it likes exposed as its interpreter.
fn interpreter_of(script: &[u8], label: &str) -> Result<(Toolchain, Vec<OsString>)> {
    let line = script.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let line = String::from_utf8_lossy(line);
    let mut words = line.trim_start_matches("#!").split_whitespace().peekable();
    if words.next_if(|word| word.ends_with("/env")).is_some() {
        words.next_if_eq(&"-S");
    }
    let written = words.next().unwrap_or_default();
    let (folder, bare) = written.rsplit_once('/').unwrap_or(("", written));
    let in_system = ["/bin", "/usr/bin"].contains(&folder) && Tool::on_path(written).is_some();
    let name = if in_system { written } else { bare };
    let toolchain = Toolchain::find(&[name]).map_err(|name| {
        Error::new(format!("{label} needs `{name}`, which is not installed here"))
            .hint("install it, or correct the script's #! line")
    })?;
    Ok((toolchain, [name].into_iter().chain(words).map(OsString::from).collect()))
}

fn foreign_system(content: &[u8]) -> Option<&'static str> {
    let on_mac = cfg!(target_os = "macos");
    match content {
        [b'M', b'Z', ..] => Some("Windows"),
        [0xCE | 0xCF, 0xFA, 0xED, 0xFE, ..] | [0xCA, 0xFE, 0xBA, 0xBE, ..] if !on_mac => {
            Some("macOS")
        }
        [0x7F, b'E', b'L', b'F', ..] if on_mac => Some("Linux"),
        [0x7F, b'E', b'L', b'F', ..] => match (content.get(18)?, std::env::consts::ARCH) {
            (0x3E, "x86_64") | (0xB7, "aarch64") => None,
            (_, "x86_64" | "aarch64") => Some("another kind of processor"),
            _ => None,
        },
        _ => None,
    }
}
