//! Cuts the text into pieces: runs of letters, which are the words, and runs of everything else.
//! Every byte is in exactly one piece, so nothing is lost and the text's end is no special case.

use std::error::Error;
use std::io::{self, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    let (first_line, text) = input.split_once('\n').ok_or("no first line")?;
    let (word, replacement) = first_line.split_once(' ').ok_or("no replacement")?;

    // The count is printed first but known last, so the new text has to be kept until then.
    let mut count = 0;
    let mut replaced = Vec::with_capacity(text.len());
    let same_kind = |a: &u8, b: &u8| a.is_ascii_alphabetic() == b.is_ascii_alphabetic();
    for piece in text.as_bytes().chunk_by(same_kind) {
        if piece == word.as_bytes() {
            count += 1;
            replaced.extend_from_slice(replacement.as_bytes());
        } else {
            replaced.extend_from_slice(piece);
        }
    }

    let mut out = io::stdout().lock();
    writeln!(out, "{count}")?;
    out.write_all(&replaced)?;
    Ok(out.flush()?)
}
