//! Landlock's rule for /proc covers only a run's first process. A sanitizer or valgrind may start
//! in a later one, under a shell, so the helper opens for it the few files that it needs.

use std::fs::File;
use std::path::Path;

use super::notification::{Notification, Response};
use super::procfs;
use crate::sandbox::sys::Pid;

/// None of these is a link, and none shows more than the process knows of itself.
const ENTRIES: [&str; 7] = ["auxv", "cmdline", "environ", "maps", "statm", "status", "task"];

/// Answers a call that opens the path in argument `index` for reading. Unless that is one of the
/// `ENTRIES` of a process in `group`, Landlock decides.
pub fn open(call: &Notification<'_>, index: usize, group: Pid) -> Response {
    let file = call.path(index).ok().and_then(|path| open_entry(&path, call.thread, group));
    file.map_or(Response::Proceed, |file| Response::Opened(file.into()))
}

fn open_entry(path: &Path, caller: Pid, group: Pid) -> Option<File> {
    let (process, entry) = path.to_str()?.strip_prefix("/proc/")?.split_once('/')?;
    let entry = entry.trim_end_matches('/');
    let is_listed = match entry.split('/').collect::<Vec<_>>()[..] {
        ["task", thread, "status"] => thread.parse::<u32>().is_ok(),
        _ => ENTRIES.contains(&entry),
    };
    if !is_listed {
        return None;
    }
    let pid = if process == "self" { caller } else { process.parse().ok()? };
    // The open folder stays with its process, even if the id passes to another after the check.
    let folder = File::open(format!("/proc/{pid}")).ok()?;
    let within = procfs::path_of(&folder);
    let stat = procfs::read(&format!("{within}/stat")).and_then(|it| procfs::Stat::parse(&it))?;
    if stat.group == group { File::open(format!("{within}/{entry}")).ok() } else { None }
}
