//! `checker INPUT ANSWER FEEDBACK_DIR/ < OUTPUT` exits 42 for a right output, or 43 with the
//! reason in `teammessage.txt`. Of the answer file it uses only whether a path exists.

use std::error::Error;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

const MAX_OUTPUT: usize = 64 << 20;

/// What is wrong with the output, if anything. An error is a fault in the problem's own files.
fn find_mistake(input: &str, answer: &str, output: &str) -> Result<Option<String>, Box<dyn Error>> {
    let maze: Vec<&[u8]> = input.split_ascii_whitespace().skip(2).map(str::as_bytes).collect();
    if maze.is_empty() || maze.iter().any(|row| row.len() != maze[0].len()) {
        return Err("the input is not a maze".into());
    }
    let has_path =
        answer.split_ascii_whitespace().next().ok_or("the answer file is empty")? != "-1";

    let mut words = output.split_ascii_whitespace();
    let mistake = match words.next() {
        None => "The output is empty. If there is no path, print -1.".into(),
        Some("-1") if has_path => "You print -1, but there is a path.".into(),
        Some("-1") => match words.next() {
            Some(word) => format!("Nothing may follow -1, but {} does.", quote(word)),
            None => return Ok(None),
        },
        Some(length) => match check_path(&maze, length, words) {
            Ok(()) if has_path => return Ok(None),
            Ok(()) => return Err("the answer file says -1, but this path is valid".into()),
            Err(mistake) if has_path => mistake,
            Err(mistake) => format!("There is no path, so the answer is -1. {mistake}"),
        },
    };
    Ok(Some(mistake))
}

/// Walks the printed path, and names its first bad step.
fn check_path<'a>(
    maze: &[&[u8]],
    length: &str,
    mut words: impl Iterator<Item = &'a str>,
) -> Result<(), String> {
    let Ok(length @ 1..) = length.parse::<usize>() else {
        return Err(format!(
            "The output starts with {}, not with the number of cells on a path.",
            quote(length)
        ));
    };
    let mut walk =
        Walk { maze, entered: vec![vec![0; maze[0].len()]; maze.len()], steps: 0, at: (1, 1) };
    while let Some(row) = words.next() {
        let step = walk.steps + 1;
        let column =
            words.next().ok_or_else(|| format!("Step {step} has {} but no column.", quote(row)))?;
        let number = |word: &str| {
            word.parse::<i64>()
                .map_err(|_| format!("Step {step} has {} for a row or column.", quote(word)))
        };
        let (row, column) = (number(row)?, number(column)?);
        walk.enter(row, column).map_err(|why| format!("Step {step}, `{row} {column}`, {why}."))?;
    }
    let (rows, columns) = (maze.len() as i64, maze[0].len() as i64);
    if walk.steps != length {
        Err(format!("You give the number of cells as {length}, but print {}.", walk.steps))
    } else if walk.at != (rows, columns) {
        let (row, column) = walk.at;
        Err(format!(
            "The path ends at `{row} {column}`, not at the bottom-right cell `{rows} {columns}`."
        ))
    } else {
        Ok(())
    }
}

struct Walk<'a> {
    maze: &'a [&'a [u8]],
    /// The step that entered each cell, or 0.
    entered: Vec<Vec<usize>>,
    steps: usize,
    at: (i64, i64),
}

impl Walk<'_> {
    fn enter(&mut self, row: i64, column: i64) -> Result<(), String> {
        let (rows, columns) = (self.maze.len() as i64, self.maze[0].len() as i64);
        if self.steps == 0 && (row, column) != (1, 1) {
            return Err("is not the top-left cell `1 1`, where the path must start".into());
        }
        if !(1..=rows).contains(&row) || !(1..=columns).contains(&column) {
            return Err(format!("is outside the {rows} x {columns} maze"));
        }
        let (r, c) = (row as usize - 1, column as usize - 1);
        if self.maze[r][c] != b'0' {
            return Err("is a wall".into());
        }
        if self.entered[r][c] != 0 {
            return Err(format!("enters the cell of step {} again", self.entered[r][c]));
        }
        let (from_row, from_column) = self.at;
        if self.steps > 0 && row.abs_diff(from_row) + column.abs_diff(from_column) != 1 {
            return Err(format!(
                "is not one move up, down, left or right from `{from_row} {from_column}`"
            ));
        }
        self.steps += 1;
        self.entered[r][c] = self.steps;
        self.at = (row, column);
        Ok(())
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, answer, feedback, ..] = &args[..] else {
        return Err("usage: checker INPUT ANSWER FEEDBACK_DIR/ < OUTPUT".into());
    };
    let mut output = Vec::new();
    io::stdin().take(MAX_OUTPUT as u64 + 1).read_to_end(&mut output)?;
    let mistake = if output.len() > MAX_OUTPUT {
        Some("The output is far longer than any right answer.".to_string())
    } else {
        let (input, answer) = (fs::read_to_string(input)?, fs::read_to_string(answer)?);
        find_mistake(&input, &answer, &String::from_utf8_lossy(&output))?
    };
    let Some(mistake) = mistake else {
        return Ok(ExitCode::from(42));
    };
    fs::write(feedback.join("teammessage.txt"), mistake + "\n")?;
    Ok(ExitCode::from(43))
}

/// The start of something that the program printed, made safe to show.
fn quote(text: &str) -> String {
    let start: String = text.chars().take(20).collect();
    let rest = if start.len() < text.len() { "..." } else { "" };
    format!("`{}{rest}`", start.escape_debug())
}
