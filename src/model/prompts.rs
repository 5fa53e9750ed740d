//! What becomes of the text by which a program asks for input.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::case_file::CaseFile;

// Whether prompts count as output. A doc comment here would appear in the JSON schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prompts {
    #[default]
    Compare,
    Ignore,
    Required,
}

/// The lines with words that a problem's cases expect, numbers, spacing and letter case aside.
/// What is an answer in one case is no prompt in another.
#[derive(Clone, Default)]
pub struct AnswerLines(Option<Arc<Digests>>);

struct Digests {
    lines: BTreeSet<[u8; 32]>,
    is_complete: bool,
    /// It stands for all the lines in a cache key, which is made for every case.
    of_all: blake3::Hash,
}

impl AnswerLines {
    /// How much of each expected output is worth reading for its lines.
    const MAX_TEXT_BYTES: u64 = 64 << 10;
    const MAX_LINES: usize = 4096;

    /// An answer that is absent or cannot be read leaves the lines incomplete.
    pub fn of_files<'a>(answers: impl IntoIterator<Item = Option<&'a CaseFile>>) -> Self {
        let start = |answer: &CaseFile| {
            let (saved, size) = answer.prefix(Self::MAX_TEXT_BYTES).ok()?;
            let (text, _) = CaseFile::cleaned(&saved).prefix(u64::MAX).ok()?;
            Some((text, size <= Self::MAX_TEXT_BYTES))
        };
        Self::of(answers.into_iter().map(|answer| answer.and_then(start).unwrap_or_default()))
    }

    /// Each text comes with whether it is all of its expected output.
    pub fn of<T: AsRef<[u8]>>(texts: impl IntoIterator<Item = (T, bool)>) -> Self {
        let (mut lines, mut is_complete) = (BTreeSet::new(), true);
        for (text, is_whole) in texts {
            let found = text.as_ref().split(|&byte| byte == b'\n').filter_map(Self::digest);
            for line in found {
                if lines.len() == Self::MAX_LINES {
                    is_complete = false;
                    break;
                }
                lines.insert(line);
            }
            is_complete &= is_whole;
        }
        let of_all = blake3::hash(Vec::from_iter(lines.iter().copied()).as_flattened());
        Self(Some(Arc::new(Digests { lines, is_complete, of_all })))
    }

    /// What two lines share if they differ only in numbers, spacing and letter case. A line
    /// without words has none.
    pub fn digest(line: &[u8]) -> Option<[u8; 32]> {
        let line = String::from_utf8_lossy(line);
        line.contains(char::is_alphabetic).then_some(())?;
        let mut form = String::new();
        for c in line.chars().filter(|c| !c.is_whitespace()) {
            if c.is_ascii_digit() {
                // The sign and the point go with the digits.
                form.truncate(form.trim_end_matches(['0', '-', '.']).len());
                form.push('0');
            } else {
                form.extend(c.to_lowercase());
            }
        }
        Some(blake3::hash(form.as_bytes()).into())
    }

    pub fn has(&self, line: &[u8]) -> bool {
        let has = |it: &Digests| Self::digest(line).is_some_and(|line| it.lines.contains(&line));
        self.0.as_deref().is_some_and(|it| !it.lines.is_empty() && has(it))
    }

    /// Whether a line that it lacks is expected in no case.
    pub fn is_complete(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.is_complete)
    }
}

impl fmt::Debug for AnswerLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map(|it| (it.of_all, it.is_complete)).fmt(f)
    }
}
