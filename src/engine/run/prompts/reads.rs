//! When a program read, and what it had printed by then.

use std::ops::Range;

use super::wording::{self, is_blank};
use crate::engine::run::transcript::Transcript;
use crate::results::{Dialogue, Speaker};
use crate::sandbox::Typing;

/// A longer line is no prompt.
pub const MAX_PROMPT_BYTES: usize = 1024;

/// How much a program had printed, and how much it had read, when it asked to read.
#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub printed: usize,
    pub taken: usize,
}

/// A run at a terminal: its input and output, and the places at which it read.
pub struct Reads {
    pub input: Vec<u8>,
    pub output: Vec<u8>,
    /// How much of the input was read. This is unknown where the requests are guesses.
    pub taken: Option<usize>,
    pub requests: Vec<Request>,
    /// Where each text ends that was still in the program's buffer when it read.
    pub unflushed: Vec<usize>,
}

impl Reads {
    /// Without `typing`, the places are guessed from the wording.
    pub fn new(input: Vec<u8>, output: Vec<u8>, typing: Option<&Typing>) -> Self {
        let taken = typing.map(|typing| input.len().min(typing.taken as usize));
        let mut reads = Self { input, output, taken, requests: Vec::new(), unflushed: Vec::new() };
        match typing {
            Some(typing) => reads.take_requests(typing),
            None => reads.requests = guessed_requests(&reads.output),
        }
        reads
    }

    fn take_requests(&mut self, typing: &Typing) {
        let mut last = Request { printed: 0, taken: 0 };
        for request in &typing.requests {
            let flushed = self.output.len().min(request.printed as usize);
            let held = request.held.and_then(|held| held.length_in(&self.output[flushed..]));
            last = Request {
                printed: last.printed.max(flushed + held.unwrap_or(0)),
                taken: (request.taken as usize).clamp(last.taken, self.input.len()),
            };
            self.unflushed.extend(held.map(|_| last.printed));
            self.requests.push(last);
        }
        // A last line without its end shows the end of the input early, and need not be read again.
        let end = self.input.len();
        if !self.input.ends_with(b"\n") && self.taken == Some(end) && last.taken < end {
            self.requests.push(Request { printed: self.output.len(), taken: end });
        }
    }

    pub fn text(&self, range: &Range<usize>) -> &[u8] {
        &self.output[range.clone()]
    }

    /// The lines in `range` that are not blank, last first. The first given may be unfinished.
    pub fn last_lines(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut end = range.end;
        let lines = std::iter::from_fn(move || {
            let body = self.output[range.start..end].split_last()?.1;
            let start = range.start + memchr::memrchr(b'\n', body).map_or(0, |at| at + 1);
            Some(start..std::mem::replace(&mut end, start))
        });
        lines.filter(|line| !is_blank(self.text(line)))
    }

    /// The output with the input between its prompts, where the program's reads are known.
    pub fn dialogue(&self) -> Option<Dialogue> {
        let end = Request { printed: self.output.len(), taken: self.taken? };
        let (mut transcript, mut last) = (Transcript::default(), Request { printed: 0, taken: 0 });
        for &request in self.requests.iter().chain([&end]) {
            let typed = &self.input[last.taken..request.taken.max(last.taken)];
            transcript.add(Speaker::Interactor, typed);
            transcript.add(Speaker::Program, &self.output[last.printed..request.printed]);
            last = request;
        }
        Some(Dialogue { is_terminal: true, ..transcript.dialogue() })
    }
}

/// The places where a program would seem to have read, by the wording of its output alone.
fn guessed_requests(output: &[u8]) -> Vec<Request> {
    let (mut ends, mut offset) = (Vec::new(), 0);
    for line in output.split_inclusive(|&byte| byte == b'\n') {
        let mut start = 0;
        for end in
            (1..=line.len().min(MAX_PROMPT_BYTES)).filter(|&end| b" \n".contains(&line[end - 1]))
        {
            let text = &line[start..end];
            let Some(mark) = text.trim_ascii_end().last() else { continue };
            // `Sum: 3` is more likely an answer, unless the output begins so.
            let is_label = b":=".contains(mark) && !output.starts_with(text);
            let is_prompt = match wording::ends_in_mark(text) {
                true => !is_label || wording::has_asking_word(text),
                false => start == 0 && text.ends_with(b"\n") && wording::has_asking_word(text),
            };
            if is_prompt {
                ends.push(offset + end);
                start = end;
            }
        }
        offset += line.len();
    }
    // A question at the very end does not make a banner of all that precedes it.
    if ends.first().is_some_and(|&end| is_blank(&output[end..])) {
        ends.insert(0, 0);
    }
    ends.into_iter().map(|printed| Request { printed, taken: 0 }).collect()
}
