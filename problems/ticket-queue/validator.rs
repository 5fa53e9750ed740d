//! Checks an input on stdin. Exits 42 if it is valid, or 43 with the reason on stderr.

use std::io;
use std::ops::RangeInclusive;
use std::process::ExitCode;

const MAX_TICKETS: usize = 1_000_000_000;

fn validate(input: &str) -> Result<(), String> {
    let body = input.strip_suffix('\n').ok_or("the input must end with a line end")?;
    let lines: Vec<&str> = body.split('\n').collect();
    let events = lines[0]
        .split_once(' ')
        .and_then(|(t, n)| number(t, 0..=MAX_TICKETS).and(number(n, 1..=50_000)))
        .ok_or("line 1: expected `T N`, with T from 0 to 10^9 and N from 1 to 50,000")?;
    if lines.len() - 1 != events {
        return Err(format!("expected {events} events, found {}", lines.len() - 1));
    }
    for (at, line) in (2..).zip(&lines[1..]) {
        validate_event(line).map_err(|reason| format!("line {at}: {reason}"))?;
    }
    Ok(())
}

fn validate_event(line: &str) -> Result<(), &'static str> {
    let words: Vec<&str> = line.split(' ').collect();
    let ["BOOK" | "RETURN", name, count] = words[..] else {
        return Err("expected `BOOK name k` or `RETURN name k`");
    };
    if !(1..=20).contains(&name.len()) || !name.bytes().all(|c| c.is_ascii_alphanumeric()) {
        return Err("a name is 1 to 20 letters and digits");
    }
    number(count, 1..=MAX_TICKETS).ok_or("k is a number from 1 to 10^9")?;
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
