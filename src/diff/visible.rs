//! Turns the bytes of a line into spans in which every difference can be seen.

use unicode_width::UnicodeWidthChar;

use super::emphasis::Emphasis;
use super::window::RawLine;
use super::{LegendEntry, Line, is_space};
use crate::text::safe;

/// How many characters of a long line are kept before and after its first difference.
const BEFORE: usize = 100;
const AFTER: usize = 140;
const LEGEND_ENTRIES: usize = 8;

/// A character, or a byte that is part of none.
type Unit = Result<char, u8>;

/// Makes lines, and collects the symbols that it used in them.
#[derive(Default)]
pub struct Painter {
    pub legend: Vec<LegendEntry>,
}

impl Painter {
    /// With `dotted`, spaces are shown too.
    pub fn line(&mut self, raw: &RawLine, emphasis: &Emphasis, dotted: bool) -> Line {
        let units = units(raw.bytes);
        let focus = units.partition_point(|(index, _)| *index < emphasis.focus);
        let start = focus.saturating_sub(BEFORE);
        let end = units.len().min(start + BEFORE + AFTER);

        let mut line = Line { number: raw.number, ..Line::default() };
        line.cut_if(raw.cut_start || start > 0);
        for (place, &(index, unit)) in units.iter().enumerate().take(end).skip(start) {
            let emphasised = emphasis.covers(index);
            match unit {
                Ok('\n') if !emphasised => {}
                Ok(' ') if !dotted => line.push(" ", emphasised, false),
                _ => self.add(&mut line, unit, emphasised),
            }
            if place + 1 == focus {
                line.focus = line.text().chars().count();
            }
        }
        line.cut_if(raw.cut_end || end < units.len());
        line
    }

    fn add(&mut self, line: &mut Line, unit: Unit, emphasised: bool) {
        let entry = match unit {
            Ok(character) => match stand_in(character, emphasised) {
                Some(entry) => entry,
                None => return line.push(character.encode_utf8(&mut [0; 4]), emphasised, false),
            },
            Err(byte) => entry(format!("<{byte:02X}>"), "a byte that is not UTF-8"),
        };
        line.push(&entry.symbol, emphasised, true);
        if self.legend.len() < LEGEND_ENTRIES && !self.legend.contains(&entry) {
            self.legend.push(entry);
        }
    }
}

/// Each with the index of its first byte.
fn units(bytes: &[u8]) -> Vec<(usize, Unit)> {
    let mut index = 0;
    let units = bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err))
    });
    let place = |unit: Unit| {
        let start = index;
        index += unit.map_or(1, char::len_utf8);
        (start, unit)
    };
    units.map(place).collect()
}

/// Whether a changed line must show its spaces: some end it, or one is itself a difference rather
/// than the gap beside an extra word.
pub fn needs_dots(raw: &RawLine, emphasis: &Emphasis) -> bool {
    let is_word = |index| emphasis.covers(index) && !is_space(raw.bytes[index]);
    let alone = |index: usize| !is_word(index + 1) && !index.checked_sub(1).is_some_and(is_word);
    let mut emphasised = emphasis.ranges.iter().cloned().flatten();
    let mut trailing = raw.bytes.iter().rev().take_while(|&&byte| is_space(byte));
    emphasised.any(|index| raw.bytes[index] == b' ' && alone(index))
        || (!raw.cut_end && trailing.any(|&byte| byte == b' '))
}

/// The symbol for a character that cannot be seen, or be told from another.
fn stand_in(character: char, emphasised: bool) -> Option<LegendEntry> {
    let code = || format!("<U+{:04X}>", character as u32);
    Some(match character {
        ' ' => entry("·", "a space"),
        '!'..='~' => return None,
        '\t' => entry("→", "a tab"),
        '\n' => entry("␊", "a line end"),
        '\r' => entry("␍", "a carriage return"),
        '\0' => entry("␀", "a NUL character"),
        '\x1B' => entry("␛", "an escape character"),
        '\u{A0}' => entry("⍽", "a no-break space"),
        '\u{FEFF}' => entry(code(), "a byte order mark"),
        '\u{200B}' => entry(code(), "a zero-width space"),
        _ if safe(&character.to_string()) != character.to_string() => {
            entry(safe(&character.to_string()), "a control character")
        }
        // The rest belong to ordinary writing, and are left alone unless they are at fault.
        _ if !emphasised => return None,
        '\u{3000}' => entry(code(), "a full-width space"),
        '\u{FF01}'..='\u{FF5E}' => {
            let plain = char::from((character as u32 - 0xFEE0) as u8);
            entry(character, &format!("a full-width `{plain}`"))
        }
        _ if character.is_whitespace() => entry(code(), "a Unicode space"),
        _ if character.width() == Some(0) => entry(code(), "a combining or invisible character"),
        _ => return None,
    })
}

fn entry(symbol: impl Into<String>, name: &str) -> LegendEntry {
    LegendEntry { symbol: symbol.into(), name: name.to_owned() }
}
