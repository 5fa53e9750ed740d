//! Keeps both ends of an output while it streams past.

use std::io::{self, Read, Write};

const HEAD_BYTES: usize = 4 * 1024 * 1024;
const TAIL_BYTES: usize = 8 * 1024;
/// What no comparison has read is drained in pieces of this size.
const READ_BYTES: usize = 128 * 1024;

/// What is kept of an output that has streamed past.
#[derive(Debug, Clone, Default)]
pub struct Recording {
    /// The first [`HEAD_BYTES`] at most.
    pub head: Vec<u8>,
    /// The last [`TAIL_BYTES`] at most.
    pub tail: Vec<u8>,
    /// The size of the whole output.
    pub bytes: u64,
}

impl Recording {
    /// Reads `output` to its end, passing all of it on to `copy`.
    pub fn of(output: &mut dyn Read, copy: &mut dyn Write) -> io::Result<Self> {
        Recorder::new(output).finish(copy)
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
            io::copy(&mut io::BufReader::with_capacity(READ_BYTES, &mut self), copy)?;
        }
        Ok(self.recording)
    }
}

impl Read for Recorder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.ended = length == 0 && !buffer.is_empty();
        let (Recording { head, tail, bytes }, piece) = (&mut self.recording, &buffer[..length]);
        *bytes += length as u64;
        head.extend_from_slice(&piece[..length.min(HEAD_BYTES - head.len())]);
        let end = &piece[length.saturating_sub(TAIL_BYTES)..];
        tail.drain(..(tail.len() + end.len()).saturating_sub(TAIL_BYTES));
        tail.extend_from_slice(end);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_are_kept_and_everything_is_passed_on() {
        let output = [b"first", &vec![b'-'; HEAD_BYTES][..], b"last"].concat();
        let mut copy = Vec::new();
        let recording = Recording::of(&mut &output[..], &mut copy).unwrap();
        assert!(copy == output);
        assert!(recording.head == output[..HEAD_BYTES]);
        assert!(recording.tail == output[output.len() - TAIL_BYTES..]);
        assert_eq!(recording.bytes, output.len() as u64);
    }
}
