//! Unpacks zip and tar archives within limits, and never outside the folder given.
//!
//! Only folders and ordinary files are made, never a link, so no entry can redirect a later one.

mod names;
mod scratch;
mod tar;
#[cfg(test)]
mod tests;
mod zip;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

pub use scratch::Scratch;
pub use zip::names as zip_names;

use crate::disk;
use crate::error::{At, Error, Result};
use crate::text;
use crate::units::{MIB, show_size};

const ENDINGS: [&str; 4] = [".zip", ".tar", ".tar.gz", ".tgz"];
const LONGEST_LINK: usize = 1024;
const LARGEST_FILE: u64 = 256 * MIB;

/// The name without its ending, if it is an archive's.
pub fn stem(name: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|ending| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// The name of a file as text, also where another tool unpacked it in a legacy encoding.
pub fn file_name(name: &std::ffi::OsStr) -> String {
    name.to_str().map_or_else(|| names::decode(name.as_encoded_bytes()), Into::into)
}

/// What may be unpacked. Archives within archives draw on one budget.
#[derive(Debug, Clone)]
pub struct Budget {
    most_bytes: u64,
    most_entries: usize,
    bytes: u64,
    entries: usize,
}

impl Budget {
    pub const fn new(most_bytes: u64, most_entries: usize) -> Self {
        Self { most_bytes, most_entries, bytes: 0, entries: 0 }
    }

    fn spend(&mut self, bytes: u64) -> Result<(), String> {
        (self.bytes, self.entries) = (self.bytes.saturating_add(bytes), self.entries + 1);
        if self.bytes > self.most_bytes {
            Err(format!("it unpacks to more than the limit of {}", show_size(self.most_bytes)))
        } else if self.entries > self.most_entries {
            Err(format!("it holds more than the limit of {} entries", self.most_entries))
        } else {
            Ok(())
        }
    }
}

#[derive(Debug, Default)]
pub struct Unpacked {
    /// Entries that could not be made, with the reason: damaged, too large, a link.
    pub failed: Vec<(PathBuf, String)>,
    /// Entries that were ignored, a sentence each.
    pub notes: Vec<String>,
    /// Where each of the links in `failed` would lead, for a caller that can vouch for them.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

/// Unpacks `archive`, whose kind its content tells, into the folder `into`. Files and folders
/// whose names `skip` accepts are left out. An error says why the archive as a whole is of no use.
pub fn unpack(
    archive: &Path,
    into: &Path,
    budget: &mut Budget,
    skip: fn(&str) -> bool,
) -> Result<Unpacked> {
    fs::create_dir_all(into).at("create", into)?;
    let open = || File::open(archive).at("read", archive);
    let start = disk::start(archive, 262).at("read", archive)?;
    let mut sink = Sink { archive, into, budget, skip, unpacked: Unpacked::default() };
    if start.starts_with(b"\x1F\x8B") {
        tar::unpack(flate2::read::MultiGzDecoder::new(open()?), &mut sink)?;
    } else if start.ends_with(b"ustar") || names::ending_is(archive, "tar") {
        tar::unpack(open()?, &mut sink)?;
    } else {
        zip::unpack(open()?, &mut sink)?;
    }
    Ok(sink.unpacked)
}

/// Where the entries of either kind of archive go.
struct Sink<'a> {
    archive: &'a Path,
    into: &'a Path,
    budget: &'a mut Budget,
    skip: fn(&str) -> bool,
    unpacked: Unpacked,
}

impl Sink<'_> {
    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(format!("cannot unpack {}", text::path(self.archive))).cause(cause)
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        self.refusal(format!("it is damaged, or is no zip or tar archive ({cause})"))
    }

    /// Makes the folders of an entry, and returns its name if it is a file to keep.
    fn place(&mut self, entry: &str, is_folder: bool) -> Result<Option<PathBuf>> {
        let Some(parts) = names::parts(entry) else {
            self.spend(0)?;
            self.unpacked.notes.push(format!("{entry} leads out of the archive: ignored"));
            return Ok(None);
        };
        // The folders above a skipped entry are still made: one of them may be a student's.
        let kept = parts.iter().take_while(|part| !(self.skip)(part)).count();
        let is_file =
            kept > 0 && kept == parts.len() && !is_folder && !entry.ends_with(['/', '\\']);
        let name: PathBuf = parts[..kept].iter().collect();
        let folder =
            self.into.join(parts[..kept - usize::from(is_file)].iter().collect::<PathBuf>());
        for _ in folder.ancestors().take_while(|folder| !folder.is_dir()) {
            self.spend(0)?;
        }
        match fs::create_dir_all(&folder) {
            Ok(()) => Ok(is_file.then_some(name)),
            Err(error) => self.cannot_make(name, &error).map(|()| None),
        }
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.budget.spend(bytes).map_err(|cause| self.refusal(cause))
    }

    fn fail(&mut self, name: PathBuf, why: impl Into<String>) -> Result<()> {
        self.unpacked.failed.push((name, why.into()));
        self.spend(0)
    }

    fn link(&mut self, name: PathBuf, target: &[u8], why: &str) -> Result<()> {
        let target = &target[..target.len().min(LONGEST_LINK)];
        self.unpacked.links.insert(name.clone(), names::decode(target).into());
        self.fail(name, why)
    }

    /// A full disk ends the work; an impossible name loses one entry.
    fn cannot_make(&mut self, name: PathBuf, error: &std::io::Error) -> Result<()> {
        use std::io::ErrorKind::{QuotaExceeded, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded => Err(Error::io("write to", self.into, error)),
            _ => self.fail(name, format!("cannot be unpacked: {error}")),
        }
    }

    /// Writes no more than the `size` that the entry declares, which is checked first.
    fn write(&mut self, name: PathBuf, size: u64, content: &mut dyn Read) -> Result<()> {
        if size > LARGEST_FILE {
            return self.fail(name, format!("is over the limit of {}", show_size(LARGEST_FILE)));
        }
        self.spend(size)?;
        let path = self.into.join(&name);
        let mut file = match File::create_new(&path) {
            Ok(file) => file,
            Err(_) if path.is_file() => return self.fail(name, "is in the archive twice"),
            Err(error) => return self.cannot_make(name, &error),
        };
        let (mut buffer, mut left) = ([0; 32 * 1024], size);
        let why = loop {
            match content.read(&mut buffer) {
                Ok(0) if left == 0 => return Ok(()),
                Ok(read) if read > 0 && read as u64 <= left => {
                    file.write_all(&buffer[..read]).at("write to", self.into)?;
                    left -= read as u64;
                }
                Ok(_) => break "its size is wrong".to_owned(),
                Err(error) => break error.to_string(),
            }
        };
        fs::remove_file(&path).at("write to", self.into)?;
        self.fail(name, format!("is damaged in the archive ({why})"))
    }
}
