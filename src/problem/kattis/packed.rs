//! A package in an archive.

use std::path::{Path, PathBuf};

use super::{files, is_package};
use crate::archive::{self, Budget};
use crate::error::{At, Error, Result};
use crate::text;
use crate::units::GIB;

const BUDGET: Budget = Budget::new(8 * GIB, 500_000);

/// The problem's id, if `name` is that of an archive.
pub fn archive_id(name: &str) -> Option<&str> {
    let own = name.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("kpp"));
    own.map(|(stem, _)| stem).or_else(|| archive::stem(name))
}

/// An archive that cannot be looked into counts, so that its fault is reported.
pub fn is_archive(path: &Path) -> bool {
    let names_a_spec = |name: &String| {
        let mut parts = name.trim_start_matches("./").split(['/', '\\']).take(2);
        parts.any(|part| super::SPECS.contains(&part))
    };
    archive_id(&files::name_of(path)).is_some()
        && path.is_file()
        && archive::zip_names(path).is_none_or(|names| names.iter().any(names_a_spec))
}

/// Unpacks into the new folder `into`, and returns the package's own folder there.
pub fn unpack(path: &Path, into: &Path) -> Result<PathBuf> {
    let skip = |name: &str| name == "__MACOSX" || name == ".git";
    let unpacked = archive::unpack(path, into, &mut BUDGET.clone(), skip)?;
    let is_link = |name: &PathBuf| unpacked.links.contains_key(name);
    let lost = unpacked.failed.iter().filter(|(name, _)| !is_link(name));
    let refusal = |cause: String| {
        let error = Error::new(format!("cannot unpack all of {}", text::path(path)));
        error.cause(cause).hint("unpack it yourself, or pack it again")
    };
    let lost = lost.map(|(name, why)| format!("{} {why}", name.display()));
    Error::all(lost.chain(unpacked.notes.iter().cloned()).map(refusal).collect())?;
    // Links come last, and their folders exist by now, so nothing is written through one.
    for (name, target) in &unpacked.links {
        let link = into.join(name);
        std::os::unix::fs::symlink(target, &link).at("create", &link)?;
    }
    let inner = files::entries(into)?.into_iter().filter(|inner| !inner.is_symlink());
    match &inner.filter(|inner| is_package(inner)).collect::<Vec<_>>()[..] {
        _ if is_package(into) => Ok(into.to_owned()),
        [only] => Ok(only.clone()),
        _ => Err(Error::new(format!("{} does not hold one problem package", text::path(path)))
            .hint("pack one folder with its problem.yaml; unpack a whole contest first")),
    }
}
