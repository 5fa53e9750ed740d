//! Keeps both ends of a dialogue, in bounded memory, while it streams past.

use std::collections::VecDeque;

use crate::results::{Dialogue, DialogueLine, Speaker};
use crate::text::Excerpt;

const FIRST_LINES: usize = 8;
const LAST_LINES: usize = 12;
/// This is more than an excerpt shows of a line, so the excerpt can tell that the line was cut.
const LINE_BYTES: usize = 1024;

/// The first and the last lines of a dialogue so far.
#[derive(Default)]
pub struct Transcript {
    lines: VecDeque<(Speaker, Vec<u8>)>,
    omitted: u64,
    /// Who has left the last line without its end.
    unfinished: Option<Speaker>,
}

impl Transcript {
    pub fn add(&mut self, by: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.unfinished != Some(by) {
                if self.lines.len() == FIRST_LINES + LAST_LINES {
                    self.lines.remove(FIRST_LINES);
                    self.omitted += 1;
                }
                self.lines.push_back((by, Vec::new()));
            }
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend_from_slice(&piece[..piece.len().min(LINE_BYTES - line.len())]);
            }
            self.unfinished = (!piece.ends_with(b"\n")).then_some(by);
        }
    }

    /// Whether the last output is the program's, and lacks a line end.
    pub fn program_left_a_line_open(&self) -> bool {
        self.unfinished == Some(Speaker::Program)
    }

    pub fn dialogue(&self) -> Dialogue {
        let to_line = |(by, line): &(Speaker, Vec<u8>)| DialogueLine {
            by: *by,
            text: Excerpt::head(line, 0, 1).lines.concat(),
            is_open: line.len() < LINE_BYTES && !line.ends_with(b"\n"),
        };
        let mut start: Vec<_> = self.lines.iter().map(to_line).collect();
        let end = start.split_off(start.len().min(FIRST_LINES));
        Dialogue { start, omitted: self.omitted, end, is_terminal: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(part: &[DialogueLine]) -> Vec<&str> {
        part.iter().map(|line| line.text.as_str()).collect()
    }

    #[test]
    fn a_line_may_arrive_in_pieces_and_ends_when_the_other_speaks() {
        let mut transcript = Transcript::default();
        transcript.add(Speaker::Program, b"? ");
        transcript.add(Speaker::Program, b"5\n\n? 6");
        assert!(transcript.program_left_a_line_open());
        transcript.add(Speaker::Interactor, b"no\n");
        assert_eq!(texts(&transcript.dialogue().start), ["? 5", "", "? 6", "no"]);
    }

    #[test]
    fn the_middle_of_a_long_dialogue_is_counted() {
        let mut transcript = Transcript::default();
        (1..=100).for_each(|n| transcript.add(Speaker::Program, format!("{n}\n").as_bytes()));
        transcript.add(Speaker::Interactor, &[b'x'; 5000]);
        let Dialogue { start, omitted, end, .. } = transcript.dialogue();
        assert_eq!((texts(&start)[7], omitted, texts(&end)[0]), ("8", 81, "90"));
        assert!(end[11].text.ends_with('…'));
    }
}
