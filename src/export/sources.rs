//! The sources of this very program, so that an export depends on no published release.

use std::io;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::error::{Error, Result};

/// Written by build.rs.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// A gzipped tar file that unpacks into `judge/`. The same sources give the same bytes.
pub fn archive() -> Result<Vec<u8>> {
    pack().map_err(|error| Error::new("cannot pack the judge's own sources").cause(error))
}

fn pack() -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for &(name, content) in FILES {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        // GNU tar complains of a time of zero.
        header.set_mtime(1_000_000_000);
        tar.append_data(&mut header, format!("judge/{name}"), content)?;
    }
    tar.into_inner()?.finish()
}
