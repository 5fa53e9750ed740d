//! The unprivileged account that programs get when the judge is root.

use std::io;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::sandbox::sys;

/// A uid and gid that nothing else uses, if this process is root and can take one on. It follows
/// from the helper's pid, so that runs side by side share no files, signals or process count.
pub fn choose() -> Option<u32> {
    if !rustix::process::geteuid().is_root() {
        return None;
    }
    #[cfg(target_os = "linux")]
    if !crate::sandbox::linux::can_change_user() {
        return None;
    }
    let pid = sys::own_pid() as u32;
    let (uids, gids) = (mapped("uid_map"), mapped("gid_map"));
    let exists = |id: &u32| {
        [&uids, &gids].iter().all(|map| map.iter().any(|range| range.contains(&u64::from(*id))))
    };
    // A rootless container has only the first 65,536.
    [0x7100_0000 + pid, 61_184 + pid % 4096, 65_534].into_iter().find(exists)
}

/// Fails unless a program can do with `account` alone, and none of root's rights, to use `paths`.
pub fn insist<'a>(
    account: Option<u32>,
    mut paths: impl Iterator<Item = &'a Path>,
) -> io::Result<()> {
    let obstacle = match (account, paths.find(|path| !is_reachable(path))) {
        (None, _) => "the judge cannot change to another user".to_owned(),
        (_, Some(path)) => format!("only root can use {}", path.display()),
        _ => return Ok(()),
    };
    Err(io::Error::other(format!(
        "there is no sandbox, JUDGE_SANDBOX_STRICT is set, and {obstacle}"
    )))
}

/// The ids that exist in this user namespace.
pub fn mapped(map: &str) -> Vec<Range<u64>> {
    let text = std::fs::read_to_string(Path::new("/proc/self").join(map));
    let range = |line: &str| {
        let mut numbers = line.split_whitespace().flat_map(str::parse::<u64>);
        let first = numbers.next()?;
        Some(first..first + numbers.nth(1)?)
    };
    text.as_deref().unwrap_or("0 0 4294967295").lines().filter_map(range).collect()
}

/// Whether any user can get to `path` and use it.
pub fn is_reachable(path: &Path) -> bool {
    let passable = |path: &Path| path.ancestors().skip(1).all(|folder| mode(folder) & 1 != 0);
    is_public(path) && passable(path) && path.canonicalize().ok().is_none_or(|real| passable(&real))
}

/// Whether any user who gets to `path` can use it. A folder need only let them through.
pub fn is_public(path: &Path) -> bool {
    path.metadata().map_or(true, |metadata| {
        let needed = if metadata.is_dir() { 1 } else { (metadata.mode() >> 6) & 0o5 };
        metadata.mode() & needed == needed
    })
}

fn mode(path: &Path) -> u32 {
    path.metadata().map_or(0o777, |metadata| metadata.mode())
}
