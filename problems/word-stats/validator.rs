//! Checks an input on stdin. Exits 42 if it is valid, or 43 with the reason on stderr.

use std::io;
use std::process::ExitCode;

fn validate(input: &str) -> Result<(), String> {
    let (first_line, text) = input.split_once('\n').ok_or("line 1 must end with a line end")?;
    if !first_line
        .split_once(' ')
        .is_some_and(|(word, replacement)| is_word(word) && is_word(replacement))
    {
        return Err("line 1: expected `word replacement`, each of 1 to 20 letters".into());
    }
    if text.len() > 500_000 {
        return Err(format!("the text has {} bytes, and 500,000 is the most", text.len()));
    }
    for (at, line) in (2..).zip(text.split('\n')) {
        if let Some(c) = line.chars().find(|c| !matches!(c, ' '..='~' | '\t')) {
            return Err(format!("line {at}: {c:?} is neither printable ASCII nor a tab"));
        }
    }
    Ok(())
}

fn is_word(word: &str) -> bool {
    (1..=20).contains(&word.len()) && word.bytes().all(|c| c.is_ascii_alphabetic())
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
