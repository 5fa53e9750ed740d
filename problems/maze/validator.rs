//! Checks an input on stdin. Exits 42 if it is valid, or 43 with the reason on stderr.

use std::io;
use std::ops::RangeInclusive;
use std::process::ExitCode;

fn validate(input: &str) -> Result<(), String> {
    let body = input.strip_suffix('\n').ok_or("the input must end with a line end")?;
    let lines: Vec<&str> = body.split('\n').collect();
    let (rows, columns) = lines[0]
        .split_once(' ')
        .and_then(|(r, c)| number(r, 1..=300).zip(number(c, 1..=300)))
        .ok_or("line 1: expected `R C`, each from 1 to 300")?;
    if lines.len() - 1 != rows {
        return Err(format!("expected {rows} rows, found {}", lines.len() - 1));
    }
    for (at, line) in (2..).zip(&lines[1..]) {
        if line.len() != columns || !line.bytes().all(|cell| matches!(cell, b'0' | b'1')) {
            return Err(format!("line {at}: expected {columns} characters, 0 or 1"));
        }
    }
    Ok(())
}

/// A number in the range, written plainly: no sign and no leading zero.
fn number(word: &str, range: RangeInclusive<usize>) -> Option<usize> {
    let value = word.parse().ok()?;
    (range.contains(&value) && value.to_string() == word).then_some(value)
}

fn main() -> ExitCode {
    let input = io::read_to_string(io::stdin()).map_err(|error| error.to_string());
    match input.and_then(|input| validate(&input)) {
        Ok(()) => ExitCode::from(42),
        Err(reason) => {
            eprintln!("{reason}");
            ExitCode::from(43)
        }
    }
}
