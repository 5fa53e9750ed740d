//! Tar archives, which can only be read from start to end.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use tar::EntryType;

use super::{Sink, names};
use crate::error::Result;
use crate::units::{MIB, show_size};

pub fn unpack(stream: impl Read, sink: &mut Sink) -> Result<()> {
    let allowance = Cell::new(MIB);
    let mut archive = tar::Archive::new(Metered(BufReader::new(stream), &allowance));
    // What is skipped takes no room, but it takes time to read past.
    let most = sink.budget.most_bytes.saturating_mul(4);
    let mut passed = 0_u64;
    for entry in archive.entries().map_err(|error| sink.damaged(error))? {
        let mut entry = entry.map_err(|error| sink.damaged(error))?;
        let (size, kind) = (entry.size(), entry.header().entry_type());
        passed = passed.saturating_add(size).saturating_add(512);
        if passed > most {
            return Err(sink.refusal(format!("it is larger than the limit of {}", show_size(most))));
        }
        allowance.set(size + MIB);
        if kind == EntryType::XGlobalHeader {
            continue;
        }
        match sink.place(&names::decode(&entry.path_bytes()), kind.is_dir())? {
            Some(name) if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() => {
                sink.write(name, size, &mut entry)?;
            }
            Some(name) if kind.is_symlink() || kind.is_hard_link() => {
                // A hard link names its file from the top of the archive.
                let up = if kind.is_hard_link() { name.iter().count() - 1 } else { 0 };
                let target = entry.link_name_bytes().unwrap_or_default();
                let target = ["../".repeat(up).as_bytes(), &target].concat();
                sink.link(name, &target, "is a link or a device: not followed")?;
            }
            Some(name) => sink.fail(name, "is a link or a device: not followed")?,
            None => {}
        }
        io::copy(&mut entry, &mut io::sink()).map_err(|error| sink.damaged(error))?;
        allowance.set(MIB);
    }
    // The checksum of a compressed stream comes at its end.
    let mut rest = archive.into_inner().0.take(MIB);
    match io::copy(&mut rest, &mut io::sink()) {
        Err(error) => Err(sink.damaged(error)),
        Ok(_) if passed == 0 => Err(sink.damaged("it is empty")),
        Ok(_) => Ok(()),
    }
}

/// Stops a header from claiming a name of gigabytes, which would be read into memory.
struct Metered<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        let left = self.1.get().checked_sub(read as u64);
        self.1.set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(read)
    }
}
