//! The parts of the machine that every confined program sees, without its job asking for them.

use std::ffi::OsStr;
use std::path::Path;

const SYSTEM_TREES: [&str; 9] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"];

/// The folders of a program's `PATH`, unless its job sets another.
pub const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// Toolchains need the entries of /etc whose names begin with these. The rest can hold passwords.
const LANGUAGE_SETTINGS: [&str; 9] =
    ["clang", "fpc", "java", "mono", "perl", "php", "pypy", "python", "R"];
const SYSTEM_SETTINGS: [&str; 6] =
    ["alternatives", "crypto-policies", "ld-musl", "ld.so.c", "localtime", "timezone"];

/// Node refuses to start if it finds one of these and cannot read it.
const OPENSSL_SETTINGS: [&str; 2] = ["/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf"];

/// Each device that a program finds, and the host's device behind it. /dev/full reads as zeroes
/// too, but unlike /dev/zero it cannot be mapped as memory that nothing would count.
pub const DEVICES: [(&str, &str); 5] = [
    ("/dev/null", "/dev/null"),
    ("/dev/zero", "/dev/full"),
    ("/dev/full", "/dev/full"),
    ("/dev/urandom", "/dev/urandom"),
    ("/dev/random", "/dev/urandom"),
];

/// Each link to a program's own descriptors, and its target.
pub const DESCRIPTOR_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

/// The host's files and trees that every confined program may read. Some may not exist.
#[cfg(target_os = "linux")]
pub fn readable_trees() -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = entries.filter(|entry| is_toolchain_setting(&entry.file_name()));
    let fixed = SYSTEM_TREES.iter().chain(&OPENSSL_SETTINGS).map(Into::into);
    fixed.chain(settings.map(|entry| entry.path())).collect()
}

fn is_toolchain_setting(name: &OsStr) -> bool {
    let mut prefixes = LANGUAGE_SETTINGS.iter().chain(&SYSTEM_SETTINGS);
    prefixes.any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// Whether a confined program sees this absolute path without its job asking for it.
///
/// This is for diagnostics, and enforces nothing. It goes by the spelling alone, without regard to
/// links, `..` or secrets. The `landlock` level shows less of /proc, and no /dev/full.
pub fn shows_system_path(path: &Path) -> bool {
    let trees = SYSTEM_TREES.into_iter().chain(OPENSSL_SETTINGS).chain(["/proc"]);
    let devices = DEVICES.into_iter().chain(DESCRIPTOR_LINKS).map(|(device, _)| device);
    let etc_entry = path.strip_prefix("/etc").ok().and_then(|rest| rest.iter().next());
    trees.chain(devices).any(|tree| path.starts_with(tree))
        || etc_entry.is_some_and(is_toolchain_setting)
        || is_temp_folder(path)
}

/// Whether `path` is or contains a tree that every program needs, so that it cannot be a secret.
pub fn holds_system_tree(path: &Path) -> bool {
    let below_usr = ["/usr/bin", "/usr/lib", "/usr/lib64", "/usr/include", "/usr/local/bin"];
    let mut essential = below_usr.iter().chain(&["/bin", "/lib", "/lib64", "/etc"]);
    essential.any(|tree| Path::new(tree).starts_with(path))
}

/// Whether this is a folder where a program may make files, but never sees the host's.
pub fn is_temp_folder(path: &Path) -> bool {
    path == Path::new("/tmp") || path == Path::new("/dev/shm")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn system_trees_devices_and_toolchain_settings_are_shown() {
        let trees = ["/usr", "/usr/local/include/testlib.h", "/bin/sh", "/sbin/ldconfig"];
        let libraries = ["/lib/jvm", "/lib64/ld-linux-x86-64.so.2"];
        let stores = ["/nix/store/abc-gcc/lib", "/gnu/store/abc-gcc/lib"];
        let own = ["/proc/self/status", "/dev/stdin", "/dev/fd/1"];
        let devices = ["/dev/null", "/dev/./urandom", "/dev/shm"];
        let settings = ["/etc/java-17-openjdk/security/java.policy", "/etc/ssl/openssl.cnf"];
        for path in [&trees[..], &libraries, &stores, &own, &devices, &settings].concat() {
            assert!(shows_system_path(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn other_paths_are_hidden() {
        let trees = ["/", "/opt/lib", "/usr2/lib", "usr/lib", "/nix/var/nix", "/dev/tty"];
        let settings = ["/etc/passwd", "/etc/ssl/private", "/etc/apt/python"];
        let temporary = ["/dev/shm/answers", "/tmp/answers"];
        for path in [&trees[..], &settings, &temporary].concat() {
            assert!(!shows_system_path(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn only_an_essential_tree_and_the_folders_above_it_hold_one() {
        for path in ["/", "/bin", "/usr", "/usr/lib", "/usr/local", "/usr/local/bin", "/etc"] {
            assert!(holds_system_tree(Path::new(path)), "{path}");
        }
        for path in ["/home", "/us", "/usr/src/app", "/usr/lib/course", "/etc/course"] {
            assert!(!holds_system_tree(Path::new(path)), "{path}");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn every_tree_that_is_made_readable_is_reported_as_shown() {
        for tree in readable_trees() {
            assert!(shows_system_path(&tree), "{}", tree.display());
        }
    }
}
