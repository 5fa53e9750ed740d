//! Packs a few files in memory. The same files always give the same bytes.

use std::io::{self, Cursor, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub fn zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

pub fn tar<'a>(
    files: impl IntoIterator<Item = (impl AsRef<Path>, &'a [u8])>,
) -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        // GNU tar complains of a time of zero.
        header.set_mtime(1_000_000_000);
        tar.append_data(&mut header, name, content)?;
    }
    tar.into_inner()
}

pub fn tar_gz<'a>(
    files: impl IntoIterator<Item = (impl AsRef<Path>, &'a [u8])>,
) -> io::Result<Vec<u8>> {
    // Without optimisation, compressing the judge's sources would be most of the work of an export.
    gzip(
        &tar(files)?,
        if cfg!(debug_assertions) { Compression::none() } else { Compression::default() },
    )
}

pub fn gzip(content: &[u8], level: Compression) -> io::Result<Vec<u8>> {
    let mut packed = GzEncoder::new(Vec::new(), level);
    packed.write_all(content)?;
    packed.finish()
}
