//! `checker INPUT ANSWER FEEDBACK_DIR/ < OUTPUT` exits 42 for a right output, or 43 with the
//! reason in `teammessage.txt`. Of the answer file it uses only the number of boards.

use std::collections::HashMap;
use std::error::Error;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

const MAX_OUTPUT: usize = 64 << 20;

/// The digits `0` and `1`, row by row.
type Board = [u8; 36];

/// What is wrong with the output, if anything. An error is a fault in the problem's own files.
fn find_mistake(input: &str, answer: &str, output: &str) -> Result<Option<String>, Box<dyn Error>> {
    let given: Vec<u8> = input.bytes().filter(u8::is_ascii_digit).collect();
    let given = Board::try_from(given).map_err(|_| "the input is not a 6 x 6 board")?;
    let expected =
        answer.split_ascii_whitespace().next_back().and_then(|word| word.parse::<usize>().ok());
    let expected = expected.ok_or("the answer file does not end with the number of boards")?;
    match count_boards(&given, output) {
        Err(mistake) => Ok(Some(mistake)),
        Ok(found) if found == expected => Ok(None),
        Ok(0) => Ok(Some(format!("You find no board, but the right number is {expected}."))),
        Ok(found) if found < expected => {
            Ok(Some(format!("Your boards are valid, but you find only {found} of the {expected}.")))
        }
        Ok(found) => {
            Err(format!("the answer file says {expected} boards, but {found} are valid").into())
        }
    }
}

/// The number of boards printed, if all are valid, all differ and their number follows them.
fn count_boards(given: &Board, output: &str) -> Result<usize, String> {
    let mut words = output.split_ascii_whitespace();
    let last = words.next_back().ok_or("The output is empty. If there is no board, print 0.")?;
    let mut seen = HashMap::new();
    let (mut board, mut filled) = ([0; 36], 0);
    for word in words {
        if !word.bytes().all(|cell| matches!(cell, b'0' | b'1')) {
            return Err(format!(
                "Found {} where a cell of board {} should be. The number of boards comes last.",
                quote(word),
                seen.len() + 1
            ));
        }
        for cell in word.bytes() {
            board[filled] = cell;
            filled = (filled + 1) % 36;
            if filled == 0 {
                let number = seen.len() + 1;
                check_board(given, &board).map_err(|why| format!("In board {number}, {why}."))?;
                if let Some(first) = seen.insert(board, number) {
                    return Err(format!("Board {number} is the same as board {first}."));
                }
            }
        }
    }
    let boards = seen.len();
    if filled + last.len() == 36 && last.bytes().all(|cell| matches!(cell, b'0' | b'1')) {
        Err("The number of boards is missing from the end, or the last board is cut short.".into())
    } else if filled > 0 {
        Err(format!("Board {} has only {filled} of its 36 cells.", boards + 1))
    } else if last.parse() != Ok(boards) {
        Err(format!(
            "The output ends with {}, but the number of boards that you print is {boards}.",
            quote(last)
        ))
    } else {
        Ok(boards)
    }
}

fn check_board(given: &Board, board: &Board) -> Result<(), String> {
    if let Some(cell) = (0..36).find(|&cell| given[cell] > board[cell]) {
        let (row, column) = (cell / 6 + 1, cell % 6 + 1);
        return Err(format!("the given stone in row {row}, column {column} is gone"));
    }
    for (kind, apart, step) in [("row", 6, 1), ("column", 1, 6)] {
        for line in 0..6 {
            let stones = (0..6).filter(|i| board[line * apart + i * step] == b'1').count();
            if stones != 3 {
                return Err(format!(
                    "{kind} {} should hold 3 stones, but holds {stones}",
                    line + 1
                ));
            }
        }
    }
    Ok(())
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
