//! Tells whether a cloned repository may hold work that is not checked out.

use std::collections::BTreeMap;
use std::path::Path;

use walkdir::WalkDir;

use crate::disk;
use crate::units::MIB;

/// How many of a clone's branches, and of its files and folders, are looked at.
const MAX_ENTRIES: usize = 1000;
/// GitHub Classroom keeps the template on this branch, and `HEAD` only stands for another.
const NO_WORK: [&str; 2] = ["feedback", "HEAD"];

/// Why a person must look before the work in `folder` gets a zero, if they must. Git is not run,
/// since a student may have written its settings.
pub fn unseen_work(folder: &Path) -> Option<String> {
    let git = folder.join(".git");
    git.symlink_metadata().ok().filter(|it| it.is_dir())?;
    let other_branch = || {
        let branch = other_branch(&git)?;
        Some(format!("the work may be on the branch `{branch}`: check that out, or set the score"))
    };
    let nested = || {
        let name = nested_repository(folder, &git)?;
        Some(format!("{name}/ is a repository of its own, whose files were never pushed here"))
    };
    nested().or_else(other_branch)
}

/// A link or a pipe is not read.
fn read(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(|it| it.is_file())?;
    disk::read_prefix(path, MIB).ok()
}

/// A branch that is at another commit than the one that is checked out.
fn other_branch(git: &Path) -> Option<String> {
    let read = |path: &Path| Some(String::from_utf8_lossy(&read(path)?).trim().to_owned());
    let packed = read(&git.join("packed-refs")).unwrap_or_default();
    let packed = packed.lines().filter_map(|line| line.split_once(' '));
    let mut commits =
        BTreeMap::from_iter(packed.map(|(id, name)| (name.to_owned(), id.to_owned())));
    let loose = WalkDir::new(git.join("refs")).follow_root_links(false).into_iter().flatten();
    commits.extend(loose.take(MAX_ENTRIES).filter_map(|it| {
        Some((it.path().strip_prefix(git).ok()?.to_str()?.to_owned(), read(it.path())?))
    }));
    // Whoever checks out one commit, as at a deadline, means that one.
    let head = read(&git.join("HEAD"))?;
    let head = head.strip_prefix("ref: ")?;
    let mut others = commits.iter().filter(|(_, id)| Some(*id) != commits.get(head));
    others.find_map(|(name, _)| {
        let branch = name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/remotes/"))?;
        let own = branch.rsplit('/').next()?;
        (!NO_WORK.contains(&own) && !Path::new(head).ends_with(own)).then(|| branch.to_owned())
    })
}

/// Git keeps no empty folders, so one that its index names stands for another repository.
fn nested_repository(folder: &Path, git: &Path) -> Option<String> {
    let index = read(&git.join("index"))?;
    let entries = WalkDir::new(folder).min_depth(1).into_iter();
    let entries = entries.filter_entry(|it| it.file_type().is_dir() && it.path() != git);
    entries.flatten().take(MAX_ENTRIES).find_map(|entry| {
        let name = entry.path().strip_prefix(folder).ok()?;
        // In the index, a name follows its length and ends in a zero.
        let bytes = name.as_os_str().as_encoded_bytes();
        let listed = [&[bytes.len() as u8], bytes, &[0]].concat();
        let is_empty = entry.path().read_dir().ok()?.next().is_none();
        (is_empty && memchr::memmem::find(&index, &listed).is_some())
            .then(|| name.display().to_string())
    })
}
