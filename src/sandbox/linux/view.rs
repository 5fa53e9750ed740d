//! Which parts of the file system a confined program may read.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const SYSTEM: [&str; 9] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"];

/// How the names begin of the things in /etc that toolchains need. The rest can hold passwords.
const SETTINGS: [&str; 15] = [
    "alternatives",
    "clang",
    "crypto-policies",
    "fpc",
    "java",
    "ld-musl",
    "ld.so.c",
    "localtime",
    "mono",
    "perl",
    "php",
    "pypy",
    "python",
    "R",
    "timezone",
];

/// Node refuses to start if it finds this and cannot read it.
const OPENSSL: [&str; 2] = ["/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf"];

pub fn system() -> Vec<PathBuf> {
    let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = entries.filter(|entry| {
        let name = entry.file_name();
        SETTINGS.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
    });
    let fixed = SYSTEM.iter().chain(&OPENSSL).map(PathBuf::from);
    fixed.chain(settings.map(|entry| entry.path())).collect()
}

/// A job's trees, with the files behind them: a path can come to mean another file.
#[derive(PartialEq, Default)]
pub struct Wanted(Vec<(PathBuf, u64, u64)>);

impl Wanted {
    /// Leaves out what does not exist.
    pub fn new(paths: &[OsString]) -> Self {
        let identify =
            |path: &OsString| fs::metadata(path).ok().map(|is| (path.into(), is.dev(), is.ino()));
        Self(paths.iter().filter_map(identify).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        self.0.iter().map(|(path, ..)| path.as_path())
    }
}

/// The real trees that together make up `tree` without the secrets in it.
pub fn without_secrets(tree: &Path, secrets: &[PathBuf]) -> Vec<PathBuf> {
    let mut parts = Vec::new();
    let mut pending = Vec::from_iter(tree.canonicalize());
    while let Some(tree) = pending.pop() {
        if !secrets.iter().any(|secret| secret.starts_with(&tree) && *secret != tree) {
            parts.push(tree);
            continue;
        }
        let entries = fs::read_dir(&tree).into_iter().flatten().flatten();
        let real = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        pending.extend(real.map(|entry| entry.path()).filter(|path| !secrets.contains(path)));
    }
    parts
}

/// The real path of `path`. Each link on the way is added to `links`, with its text.
pub fn resolve(path: &Path, links: &mut Vec<(PathBuf, PathBuf)>) -> Option<PathBuf> {
    fn walk(
        mut at: PathBuf,
        rest: &Path,
        links: &mut Vec<(PathBuf, PathBuf)>,
        fuel: &mut u32,
    ) -> Option<PathBuf> {
        for part in rest.components() {
            if part == std::path::Component::ParentDir {
                at.pop();
                continue;
            }
            let next = at.join(part);
            if !fs::symlink_metadata(&next).ok()?.is_symlink() {
                at = next.components().collect();
                continue;
            }
            *fuel = fuel.checked_sub(1)?;
            let text = fs::read_link(&next).ok()?;
            at = walk(at, &text, links, fuel)?;
            links.push((next, text));
        }
        Some(at)
    }
    walk("/".into(), path, links, &mut 40)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn a_secret_is_cut_out_of_its_tree_and_no_link_brings_it_back() {
        let place = tempfile::tempdir().unwrap();
        let tree = place.path().canonicalize().unwrap();
        for folder in ["bin", "src/app/cases", "src/linux"] {
            fs::create_dir_all(tree.join(folder)).unwrap();
        }
        symlink("src/app", tree.join("course")).unwrap();
        let mut parts = without_secrets(&tree, &[tree.join("src/app")]);
        parts.sort();
        assert_eq!(parts, [tree.join("bin"), tree.join("src/linux")]);

        let mut links = Vec::new();
        assert_eq!(
            resolve(&tree.join("course/../linux"), &mut links),
            Some(tree.join("src/linux"))
        );
        assert_eq!(links, [(tree.join("course"), "src/app".into())]);
    }
}
