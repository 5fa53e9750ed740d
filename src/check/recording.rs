//! Keeps both ends of an output while it streams past.

use std::io::{self, Read, Write};

const HEAD: usize = 4 << 20;
const TAIL: usize = 8 << 10;

/// What is kept of an output that has streamed past.
#[derive(Debug, Clone, Default)]
pub struct Recording {
    /// The first 4 MiB at most.
    pub head: Vec<u8>,
    /// The last few KiB.
    pub tail: Vec<u8>,
    pub bytes: u64,
}

impl Recording {
    /// Reads `output` to its end, passing all of it on to `copy`.
    pub fn of(output: &mut dyn Read, copy: &mut dyn Write) -> io::Result<Self> {
        Recorder::new(output).finish(copy)
    }

    fn add(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        self.head.extend_from_slice(&bytes[..bytes.len().min(HEAD - self.head.len())]);
        let end = &bytes[bytes.len().saturating_sub(TAIL)..];
        self.tail.drain(..(self.tail.len() + end.len()).saturating_sub(TAIL));
        self.tail.extend_from_slice(end);
    }
}

/// A reader that records what is read through it.
pub(super) struct Recorder<'a> {
    source: &'a mut dyn Read,
    recording: Recording,
    ended: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { source, recording: Recording::default(), ended: false }
    }

    /// Reads whatever is left into `copy`.
    pub fn finish(mut self, copy: &mut dyn Write) -> io::Result<Recording> {
        if !self.ended {
            io::copy(&mut io::BufReader::with_capacity(128 << 10, &mut self), copy)?;
        }
        Ok(self.recording)
    }
}

impl Read for Recorder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.ended = length == 0 && !buffer.is_empty();
        self.recording.add(&buffer[..length]);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_are_kept_and_everything_is_passed_on() {
        let output = [b"first", &vec![b'-'; HEAD][..], b"last"].concat();
        let mut copy = Vec::new();
        let recording = Recording::of(&mut &output[..], &mut copy).unwrap();
        assert!(copy == output);
        assert!(recording.head == output[..HEAD]);
        assert!(recording.tail == output[output.len() - TAIL..]);
        assert_eq!(recording.bytes, output.len() as u64);
    }
}
