//! Holds a whole output of any size, for a check that needs all of it.

use std::io::{self, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use crate::sandbox::Stdin;
use crate::units::MIB;

const MAX_IN_MEMORY: u64 = MIB;

/// An output on its way to a checker: in memory while it is small, and in a file after that.
pub struct Spool {
    bytes: Vec<u8>,
    file: Option<NamedTempFile>,
    scratch: PathBuf,
}

impl Spool {
    pub fn new(scratch: PathBuf) -> Self {
        Self { bytes: Vec::new(), file: None, scratch }
    }

    pub fn stdin(&self) -> Stdin<'_> {
        self.file.as_ref().map_or(Stdin::Bytes(&self.bytes), |file| Stdin::File(file.path()))
    }
}

impl Write for Spool {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        if self.file.is_none() && (self.bytes.len() + chunk.len()) as u64 > MAX_IN_MEMORY {
            let file = self.file.insert(NamedTempFile::new_in(&self.scratch)?);
            file.write_all(&std::mem::take(&mut self.bytes))?;
        }
        match &mut self.file {
            Some(file) => file.write(chunk),
            None => self.bytes.write(chunk),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
