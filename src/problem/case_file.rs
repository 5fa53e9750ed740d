//! The content of a case file, free of what editors add: a BOM, UTF-16, CRLF.

use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{CoderResult, Encoding, UTF_8};
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use crate::check::ReadSeek;
use crate::error::{At, Result};
use crate::sandbox::{Content, Stdin};
use crate::text::{self, Excerpt};

const CHUNK: usize = 64 * 1024;

/// Files up to this size stay in memory, which spares a tiny case most of its system calls.
const SMALL: u64 = 512;

#[derive(Debug, Clone)]
pub enum CaseFile {
    Bytes(Vec<u8>),
    OnDisk(PathBuf),
    Converted(Arc<TempPath>),
}

/// What one pass over a file shows. For a large file it is worth remembering.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Survey {
    pub digest: String,
    pub needs_cleaning: bool,
}

impl Survey {
    pub fn of(path: &Path) -> Result<Self> {
        let mut survey = Surveyor::default();
        io::copy(
            &mut io::BufReader::with_capacity(CHUNK, File::open(path).at("read", path)?),
            &mut survey,
        )
        .at("read", path)?;
        Ok(survey.finish())
    }
}

#[derive(Default)]
struct Surveyor {
    hasher: blake3::Hasher,
    needs_cleaning: bool,
}

impl Surveyor {
    fn finish(self) -> Survey {
        Survey { digest: self.hasher.finalize().to_string(), needs_cleaning: self.needs_cleaning }
    }
}

impl Write for Surveyor {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        self.needs_cleaning |= self.hasher.count() == 0 && text::marked_encoding(chunk).is_some();
        self.needs_cleaning |= memchr::memchr(b'\r', chunk).is_some();
        self.hasher.update(chunk);
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl CaseFile {
    /// The file's content and its digest. It is cleaned, into `scratch` if it is large, unless
    /// `exact`. `survey` is asked about files that are not small, and is told their size.
    pub fn load(
        path: &Path,
        exact: bool,
        scratch: &Path,
        survey: impl FnOnce(u64) -> Result<Survey>,
    ) -> Result<(Self, String)> {
        let mut file = File::open(path).at("read", path)?;
        let size = file.metadata().at("read", path)?.len();
        if size <= SMALL {
            let mut bytes = Vec::with_capacity(size as usize + 1);
            file.take(u64::MAX).read_to_end(&mut bytes).at("read", path)?;
            let digest = blake3::hash(&bytes).to_string();
            return Ok((if exact { Self::Bytes(bytes) } else { Self::cleaned(&bytes) }, digest));
        }
        let Survey { digest, needs_cleaning } = survey(size)?;
        if exact || !needs_cleaning {
            return Ok((Self::OnDisk(path.to_owned()), digest));
        }
        let mut copy = BufWriter::new(NamedTempFile::new_in(scratch).at("write in", scratch)?);
        clean(&mut file, &mut copy).at("convert", path)?;
        let copy = copy.into_inner().map_err(io::Error::from).at("write in", scratch)?;
        Ok((Self::Converted(Arc::new(copy.into_temp_path())), digest))
    }

    /// The first lines of the file at `path`, of which at most `bytes` are read.
    pub fn start_of(path: &Path, bytes: u64, lines: usize) -> Result<Excerpt> {
        let (start, size) = Self::OnDisk(path.to_owned()).start(bytes)?;
        let excerpt = Self::cleaned(&start).excerpt(lines)?;
        Ok(Excerpt { cut: excerpt.cut || size > bytes, bytes: size, ..excerpt })
    }

    pub fn cleaned(mut bytes: &[u8]) -> Self {
        let mut cleaned = Vec::with_capacity(bytes.len());
        clean(&mut bytes, &mut cleaned).expect("memory is always readable and writable");
        Self::Bytes(cleaned)
    }

    pub fn content(&self) -> Content<'_> {
        match self.stdin() {
            Stdin::File(path) => Content::File(path),
            Stdin::Bytes(bytes) => Content::Bytes(bytes),
            Stdin::Pipe => Content::Bytes(&[]),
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

    /// The first `most` bytes, and the size of the whole.
    pub fn start(&self, most: u64) -> Result<(Vec<u8>, u64)> {
        let (mut file, mut start) = (self.open()?, Vec::new());
        let read = (&mut file).take(most).read_to_end(&mut start);
        let size = read.and_then(|_| file.seek(io::SeekFrom::End(0)));
        Ok((start, size.at("read", Path::new("a case file"))?))
    }

    pub fn excerpt(&self, lines: usize) -> Result<Excerpt> {
        let (start, size) = self.start(CHUNK as u64)?;
        Ok(Excerpt::head(&start, size, lines))
    }
}

/// Copies without a BOM, with UTF-16 as UTF-8, and with CRLF as LF. All other bytes stay, but for
/// the CRs of a file that has no other line ends.
fn clean(from: &mut dyn Read, to: &mut dyn Write) -> io::Result<()> {
    let mut chunk = Vec::new();
    from.take(CHUNK as u64).read_to_end(&mut chunk)?;
    let encoding = text::marked_encoding(&chunk);
    chunk.drain(..Encoding::for_bom(&chunk).map_or(0, |(_, length)| length));
    let wide = encoding.filter(|encoding| *encoding != UTF_8);
    let mut decoder = wide.map(Encoding::new_decoder_without_bom_handling);
    // A CR at the end of a chunk waits here until the next shows whether an LF follows.
    let mut pending = Vec::new();
    let ends_in_cr = chunk.len() < CHUNK && chunk.ends_with(b"\r");
    let only_crs = !chunk.contains(&b'\n')
        && (ends_in_cr || memchr::memchr_iter(b'\r', &chunk).nth(1).is_some());
    loop {
        let last = chunk.is_empty();
        match &mut decoder {
            Some(decoder) => {
                let mut decoded = String::with_capacity(chunk.len() * 3 + 16);
                let (result, ..) = decoder.decode_to_string(&chunk, &mut decoded, last);
                debug_assert_eq!(result, CoderResult::InputEmpty);
                pending.extend(decoded.bytes());
            }
            None => pending.extend(&chunk),
        }
        if only_crs {
            pending.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        let end = pending.len() - usize::from(!last && pending.ends_with(b"\r"));
        let mut start = 0;
        for at in memchr::memmem::find_iter(&pending, b"\r\n") {
            to.write_all(&pending[start..at])?;
            start = at + 1;
        }
        to.write_all(&pending[start..end])?;
        pending.drain(..end);
        if last {
            return Ok(());
        }
        chunk.clear();
        from.take(CHUNK as u64).read_to_end(&mut chunk)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8]) -> Vec<u8> {
        CaseFile::cleaned(bytes).start(u64::MAX).unwrap().0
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
    fn a_line_end_may_straddle_two_chunks() {
        let line = vec![b'x'; CHUNK - 1];
        assert_eq!(cleaned(&[&line, &b"\r\ny"[..]].concat()), [&line, &b"\ny"[..]].concat());
    }
}
