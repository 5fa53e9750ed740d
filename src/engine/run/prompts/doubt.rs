//! Warns an author of lines that may have been taken for prompts, or for answers, by mistake.

use std::collections::HashSet;

use crate::model::AnswerLines;
use crate::text::shorten;

/// How many doubtful lines one warning names.
pub const MAX_DOUBTS_SHOWN: usize = 20;
const MAX_LINE_CHARS: usize = 60;

/// A line of an author's solution that may have been misjudged.
#[derive(Debug)]
pub struct Doubt {
    pub(super) is_left_out: bool,
    pub(super) line: String,
}

impl Doubt {
    /// One warning of the lines that were left out and one of those that were kept, if there are any.
    /// Each doubt comes with the label of its case.
    pub fn warnings(all: &[(String, &Doubt)]) -> Vec<String> {
        let warning = |is_left_out: bool| {
            let mut seen = HashSet::new();
            let alike = all.iter().filter(|(_, it)| it.is_left_out == is_left_out);
            let doubts = Vec::from_iter(alike.filter(|(_, it)| seen.insert(it.form())));
            let (case, _) = doubts.first()?;
            let shown = doubts.iter().take(MAX_DOUBTS_SHOWN);
            let shown = shown.map(|(_, it)| format!("`{}`", shorten(&it.line, MAX_LINE_CHARS)));
            let lines = Vec::from_iter(shown).join(", ");
            let more = if doubts.len() > MAX_DOUBTS_SHOWN { " and more" } else { "" };
            let (others, subject) =
                if doubts.len() > 1 { (" or later", "and each") } else { ("", "which") };
            let outcome = match is_left_out {
                true => {
                    "left out as a prompt. If it is an answer, write it into the expected output"
                }
                false => {
                    "kept as an answer. If it is a prompt, end it with a colon, and see that no expected output has it"
                }
            };
            Some(format!(
                "on {case}{others}, the reference prints {lines}{more} before a read, {subject} is {outcome}"
            ))
        };
        [true, false].into_iter().filter_map(warning).collect()
    }

    /// What lines share that differ only in their numbers.
    fn form(&self) -> Option<[u8; 32]> {
        AnswerLines::digest(self.line.as_bytes())
    }
}
