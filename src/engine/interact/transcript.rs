//! Keeps both ends of a dialogue, in bounded memory, while it streams past.

use std::collections::VecDeque;

use crate::results::{Dialogue, Said, Speaker};
use crate::text::Excerpt;

const FIRST_LINES: usize = 8;
const LAST_LINES: usize = 12;
/// More than an excerpt shows of a line, so that it can tell that the line was cut.
const LINE_BYTES: usize = 1024;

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
                self.begin_line(by);
            }
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend_from_slice(&piece[..piece.len().min(LINE_BYTES - line.len())]);
            }
            self.unfinished = (!piece.ends_with(b"\n")).then_some(by);
        }
    }

    fn begin_line(&mut self, by: Speaker) {
        let full = self.lines.len() == FIRST_LINES + LAST_LINES;
        let dropped = full.then(|| self.lines.remove(FIRST_LINES)).flatten();
        let mut line = dropped.map(|(_, line)| line).unwrap_or_default();
        line.clear();
        self.omitted += u64::from(full);
        self.lines.push_back((by, line));
    }

    /// Whether the last words are the program's, and lack a line end.
    pub fn program_left_a_line_open(&self) -> bool {
        self.unfinished == Some(Speaker::Program)
    }

    pub fn dialogue(&self) -> Dialogue {
        let said = |(by, line): &(Speaker, Vec<u8>)| Said {
            by: *by,
            text: Excerpt::head(line, 0, 1).lines.concat(),
        };
        let mut start: Vec<_> = self.lines.iter().map(said).collect();
        let end = start.split_off(start.len().min(FIRST_LINES));
        Dialogue { start, omitted: self.omitted, end }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(part: &[Said]) -> Vec<&str> {
        part.iter().map(|said| said.text.as_str()).collect()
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
        let Dialogue { start, omitted, end } = transcript.dialogue();
        assert_eq!((texts(&start)[7], omitted, texts(&end)[0]), ("8", 81, "90"));
        assert!(end[11].text.ends_with('…'));
    }
}
