//! The content of a case file, free of what editors add: a BOM, UTF-16, CRLF.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use crate::error::{At, Result};
use crate::sandbox::{Content, Stdin};
use crate::text::{self, Excerpt};

const CHUNK: usize = 64 * 1024;
/// Files up to this size stay in memory, which spares a tiny case most of its system calls.
const MAX_IN_MEMORY: u64 = 512;

/// The input or the expected output of a case.
#[derive(Debug, Clone)]
pub enum CaseFile {
    Bytes(Vec<u8>),
    OnDisk(PathBuf),
    /// A cleaned copy of a large file, which is deleted once nothing uses it.
    Converted(Arc<TempPath>),
}

/// A reader of a case file, whether that is in memory or on disk.
pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// What one pass over a file finds out. It is cached for large files, to spare the next pass.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileScan {
    pub digest: String,
    /// Whether the file has a BOM or a CR, or is UTF-16.
    pub needs_cleaning: bool,
}

impl FileScan {
    pub fn of(path: &Path) -> Result<Self> {
        let mut file = BufReader::with_capacity(CHUNK, File::open(path).at("read", path)?);
        let mut hasher = blake3::Hasher::new();
        let mut needs_cleaning = text::marked_encoding(file.fill_buf().at("read", path)?).is_some();
        while let chunk @ [_, ..] = file.fill_buf().at("read", path)? {
            needs_cleaning |= memchr::memchr(b'\r', chunk).is_some();
            hasher.update(chunk);
            file.consume(file.buffer().len());
        }
        Ok(Self { digest: hasher.finalize().to_string(), needs_cleaning })
    }
}

impl Default for CaseFile {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

impl CaseFile {
    /// Where the author saved it, if it is that very file.
    pub fn path(&self) -> Option<&Path> {
        if let Self::OnDisk(path) = self { Some(path) } else { None }
    }

    /// Returns the file's content, cleaned unless `exact`, and its digest. A file too large for
    /// memory is cleaned into `scratch`, and only then is `scan` called, with the size.
    pub fn load(
        path: &Path,
        exact: bool,
        scratch: &Path,
        scan: impl FnOnce(u64) -> Result<FileScan>,
    ) -> Result<(Self, String)> {
        let file = File::open(path).at("read", path)?;
        let size = file.metadata().at("read", path)?.len();
        if size <= MAX_IN_MEMORY {
            let mut bytes = Vec::with_capacity(size as usize + 1);
            // Without `take`, `File` would ask the system for its size a second time.
            file.take(u64::MAX).read_to_end(&mut bytes).at("read", path)?;
            let digest = blake3::hash(&bytes).to_string();
            return Ok((if exact { Self::Bytes(bytes) } else { Self::cleaned(&bytes) }, digest));
        }
        let FileScan { digest, needs_cleaning } = scan(size)?;
        if exact || !needs_cleaning {
            return Ok((Self::OnDisk(path.to_owned()), digest));
        }
        let mut copy = BufWriter::new(NamedTempFile::new_in(scratch).at("write in", scratch)?);
        // The name may have been given to another file before the scan, whose digest this must be.
        clean(&mut File::open(path).at("read", path)?, &mut copy).at("convert", path)?;
        let copy = copy.into_inner().map_err(io::Error::from).at("write in", scratch)?;
        Ok((Self::Converted(Arc::new(copy.into_temp_path())), digest))
    }

    /// The first lines of the file at `path`, of which at most `max_bytes` are read.
    pub fn excerpt_of(path: &Path, max_bytes: u64, lines: usize) -> Result<Excerpt> {
        let (start, size) = Self::OnDisk(path.to_owned()).prefix(max_bytes)?;
        let excerpt = Self::cleaned(&start).excerpt(lines)?;
        Ok(Excerpt { cut: excerpt.cut || size > max_bytes, bytes: size, ..excerpt })
    }

    pub fn cleaned(mut bytes: &[u8]) -> Self {
        let mut cleaned = Vec::with_capacity(bytes.len());
        clean(&mut bytes, &mut cleaned).expect("memory is always readable and writable");
        Self::Bytes(cleaned)
    }

    pub fn content(&self) -> Content<'_> {
        match self {
            Self::Bytes(bytes) => Content::Bytes(bytes),
            Self::OnDisk(path) => Content::File(path),
            Self::Converted(path) => Content::File(path),
        }
    }

    pub fn stdin(&self) -> Stdin<'_> {
        match self {
            Self::Bytes(bytes) => Stdin::Bytes(bytes),
            Self::OnDisk(path) => Stdin::File(path),
            Self::Converted(path) => Stdin::File(path),
        }
    }

    pub fn open(&self) -> Result<Box<dyn ReadSeek + '_>> {
        Ok(match self {
            Self::Bytes(bytes) => Box::new(Cursor::new(bytes)),
            Self::OnDisk(path) => Box::new(File::open(path).at("read", path)?),
            Self::Converted(path) => Box::new(File::open(&**path).at("read", path)?),
        })
    }

    /// The first `max_bytes` bytes, and the size of the whole.
    pub fn prefix(&self, max_bytes: u64) -> Result<(Vec<u8>, u64)> {
        let (mut file, mut start) = (self.open()?, Vec::new());
        let read = (&mut file).take(max_bytes).read_to_end(&mut start);
        let size = read.and_then(|_| file.seek(io::SeekFrom::End(0)));
        Ok((start, size.at("read", Path::new("a case file"))?))
    }

    /// The whole content, if that is text of at most `max_bytes`.
    pub fn text(&self, max_bytes: u64) -> Option<String> {
        let (_, size) = self.prefix(0).ok()?;
        let (content, _) = (size <= max_bytes).then(|| self.prefix(size))?.ok()?;
        String::from_utf8(content).ok()
    }

    pub fn excerpt(&self, lines: usize) -> Result<Excerpt> {
        let (start, size) = self.prefix(CHUNK as u64)?;
        Ok(Excerpt::head(&start, size, lines))
    }
}

/// Copies without a BOM, with UTF-16 as UTF-8, and with CRLF as LF. A CR alone becomes LF only in
/// a file that has no other line ends. All other bytes stay.
fn clean(from: &mut dyn Read, to: &mut dyn Write) -> io::Result<()> {
    let mut first_chunk = Vec::new();
    from.take(CHUNK as u64).read_to_end(&mut first_chunk)?;
    let cr_ends_lines = has_cr_line_ends(text::without_bom(&first_chunk));
    let mut utf8 = text::utf8_reader(&first_chunk, from);
    let mut pending = Vec::new();
    loop {
        let has_ended = (&mut utf8).take(CHUNK as u64).read_to_end(&mut pending)? == 0;
        if cr_ends_lines {
            pending.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        // A CR at the end of a chunk stays pending until the next shows whether an LF follows.
        let end = pending.len() - usize::from(!has_ended && pending.ends_with(b"\r"));
        let mut start = 0;
        for cr_index in memchr::memmem::find_iter(&pending, b"\r\n") {
            to.write_all(&pending[start..cr_index])?;
            start = cr_index + 1;
        }
        to.write_all(&pending[start..end])?;
        pending.drain(..end);
        if has_ended {
            return Ok(());
        }
    }
}

/// Whether a file's lines end in CR alone: its first chunk has no LF, but two CRs or a final one.
fn has_cr_line_ends(first_chunk: &[u8]) -> bool {
    let ends_in_cr = first_chunk.len() < CHUNK && first_chunk.ends_with(b"\r");
    !first_chunk.contains(&b'\n')
        && (ends_in_cr || memchr::memchr_iter(b'\r', first_chunk).nth(1).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8]) -> Vec<u8> {
        CaseFile::cleaned(bytes).prefix(u64::MAX).unwrap().0
    }

    #[test]
    fn only_what_editors_add_is_removed() {
        assert_eq!(cleaned(b"\xEF\xBB\xBFa\r\nb\rc\xFF\r"), b"a\nb\rc\xFF\r");
        assert_eq!(cleaned(b"\xFF\xFEa\0\r\0\n\0\xF7\x8F"), "a\n迷".as_bytes());
        assert_eq!(cleaned(b"\xFE\xFF\0a\0\r\0\n"), b"a\n");
        assert_eq!(cleaned(b"\xEF\xBB\xBF"), b"");
        assert_eq!([cleaned(b"a\rb\r"), cleaned(b"a\rb")], [&b"a\nb\n"[..], b"a\rb"]);
    }

    #[test]
    fn utf16_is_converted_across_chunks_with_or_without_a_bom() {
        // With its BOM, the first chunk ends between the two halves of the emoji.
        let text = format!("{}😀\r\n\u{FEFF}y", "x".repeat(CHUNK / 2 - 2));
        for bom in ["", "\u{FEFF}"] {
            let units = bom.encode_utf16().chain(text.encode_utf16());
            let utf16: Vec<_> = units.flat_map(u16::to_le_bytes).collect();
            assert!(cleaned(&utf16) == text.replace('\r', "").as_bytes());
        }
        assert_eq!(cleaned(b"\xFF\xFE\xFF\xFEa\0b"), "\u{FEFF}a\u{FFFD}".as_bytes());
    }

    #[test]
    fn a_line_end_may_straddle_two_chunks() {
        let line = vec![b'x'; CHUNK - 1];
        assert_eq!(cleaned(&[&line, &b"\r\ny"[..]].concat()), [&line, &b"\ny"[..]].concat());
    }
}
