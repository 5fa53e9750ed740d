//! Checks an input on stdin. Exits 42 if it is valid, or 43 with the reason on stderr.

use std::collections::HashMap;
use std::io;
use std::process::ExitCode;

fn validate(input: &str) -> Result<(), String> {
    let body = input.strip_suffix('\n').ok_or("the input must end with a line end")?;
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(body.split('\n')) {
        let cells: Vec<&str> = line.split(' ').collect();
        if cells.len() != 6 || !cells.iter().all(|&cell| matches!(cell, "0" | "1")) {
            return Err(format!("line {number}: expected 6 digits, 0 or 1, with single spaces"));
        }
        rows.push(cells.iter().fold(0, |row, &cell| row * 2 + u8::from(cell == "1")));
    }
    if rows.len() != 6 {
        return Err(format!("expected 6 lines, found {}", rows.len()));
    }
    match count_boards(&rows) {
        0..=5000 => Ok(()),
        boards => Err(format!("there are {boards} finished boards, and 5000 is the most")),
    }
}

/// How many finished boards keep the given stones. A row is 6 bits, one for each column.
fn count_boards(given: &[u8]) -> u32 {
    // For each tally of stones by column, the number of ways that the rows so far reach it.
    let mut ways = HashMap::from([([0u8; 6], 1)]);
    for &stones in given {
        let mut next = HashMap::new();
        for row in (0..64u8).filter(|row| row.count_ones() == 3 && row & stones == stones) {
            for (before, count) in &ways {
                let after: [u8; 6] = std::array::from_fn(|c| before[c] + ((row >> c) & 1));
                if after.iter().all(|&stones| stones <= 3) {
                    *next.entry(after).or_default() += count;
                }
            }
        }
        ways = next;
    }
    ways.values().sum()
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
