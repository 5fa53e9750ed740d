//! Checks an input on stdin. Exits 42 if it is valid, or 43 with the reason on stderr.

use std::io;
use std::process::ExitCode;

fn validate(input: &str) -> Result<(), String> {
    let body = input.strip_suffix('\n').ok_or("the input must end with a line end")?;
    for (number, line) in (1..).zip(body.split('\n')) {
        if number > 100_000 {
            return Err("there are more than 100,000 lines".into());
        }
        if !matches!(line.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b' ', b'a'..=b'h', b'1'..=b'8']) {
            return Err(format!("line {number}: expected two squares, as in `e2 e4`"));
        }
    }
    Ok(())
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
