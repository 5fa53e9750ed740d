//! Keeps the beginning and the end of what a program writes to stderr.

use std::collections::VecDeque;

const PART: usize = 32 << 10;

#[derive(Default)]
pub struct Stderr {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Stderr {
    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(PART - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(PART);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str) -> String {
        let mut stderr = Stderr::default();
        text.as_bytes().chunks(5000).for_each(|chunk| stderr.push(chunk));
        String::from_utf8(stderr.into_bytes()).unwrap()
    }

    #[test]
    fn only_the_middle_of_long_text_is_cut() {
        let (head, tail) = ("a".repeat(PART), "z".repeat(PART));
        assert_eq!(kept(&format!("{head}{tail}")), format!("{head}{tail}"));
        assert_eq!(
            kept(&format!("{head}123{tail}")),
            format!("{head}\n[3 bytes left out]\n{tail}")
        );
    }
}
