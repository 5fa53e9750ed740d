//! Zip archives, in which each entry stands or falls alone.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use super::{LONGEST_LINK, Sink, names};
use crate::error::Result;

const UTF8_FLAG: u16 = 1 << 11;

/// The names of the entries, if `path` is a sound zip archive.
pub fn names(path: &Path) -> Option<Vec<String>> {
    let archive = ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
    Some(archive.file_names_raw().map(names::decode).collect())
}

pub fn unpack(file: File, sink: &mut Sink) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(|error| sink.damaged(error))?;
    if archive.has_duplicate_names() {
        sink.unpacked.notes.push("some names occur twice: the later entries count".into());
    }
    let has_gbk = archive.file_names_raw().any(names::is_gbk);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(|error| sink.damaged(error))?;
        let is_gbk = has_gbk && entry.flags().as_u16() & UTF8_FLAG == 0;
        let name = match names::from_gbk(entry.name_raw()).filter(|_| is_gbk) {
            Some(name) => name,
            // UTF-8 where it is that, or else CP437.
            None => entry.name().map_err(|error| sink.damaged(error))?.into_owned(),
        };
        let (size, is_link, is_locked) = (entry.size(), entry.is_symlink(), entry.encrypted());
        // Whether it is a folder shows in the decoded name: a GBK character may end in a backslash.
        let Some(name) = sink.place(&name, false)? else { continue };
        match archive.by_index(index) {
            content if is_link => {
                let mut target = Vec::new();
                // A damaged link leads nowhere.
                _ = content.map(|it| it.take(LONGEST_LINK as u64).read_to_end(&mut target));
                sink.link(name, &target, "is a link: not followed")?;
            }
            _ if is_locked => sink.fail(name, "is locked with a password")?,
            Ok(mut content) => sink.write(name, size, &mut content)?,
            Err(error) => sink.fail(name, format!("cannot be unpacked: {error}"))?,
        }
    }
    Ok(())
}
