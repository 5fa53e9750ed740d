//! Backtracking, a row at a time. A row is 6 bits, and only 20 rows hold exactly 3 stones.
//! A board is given up as soon as one of its columns holds 4.

use std::io::{self, BufWriter, Write};

const SIDE: usize = 6;
const STONES: usize = 3;

/// Bit `c` of a row is set if column `c` holds a stone.
type Row = u8;

fn has_stone(row: Row, column: usize) -> bool {
    row & (1 << column) != 0
}

/// Every full row that keeps the stones of this line of the input.
fn ways_to_fill(line: &str) -> Vec<Row> {
    let mut given: Row = 0;
    for (column, cell) in line.split_whitespace().enumerate() {
        if cell == "1" {
            given |= 1 << column;
        }
    }
    (0..1 << SIDE)
        .filter(|row: &Row| row.count_ones() as usize == STONES && row & given == given)
        .collect()
}

fn columns_fit(board: &[Row]) -> bool {
    (0..SIDE).all(|column| board.iter().filter(|&&row| has_stone(row, column)).count() <= STONES)
}

/// Adds to `finished` every board that begins with the rows in `board`.
fn search(choices: &[Vec<Row>], board: &mut Vec<Row>, finished: &mut Vec<Vec<Row>>) {
    if board.len() == SIDE {
        // 18 stones lie in 6 columns and no column holds more than 3, so each holds exactly 3.
        finished.push(board.clone());
        return;
    }
    for &row in &choices[board.len()] {
        board.push(row);
        if columns_fit(board) {
            search(choices, board, finished);
        }
        board.pop();
    }
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let choices: Vec<Vec<Row>> = input.lines().map(ways_to_fill).collect();
    let mut finished = Vec::new();
    search(&choices, &mut Vec::new(), &mut finished);

    let mut out = BufWriter::new(io::stdout().lock());
    for board in &finished {
        for &row in board {
            let cells: [&str; SIDE] =
                std::array::from_fn(|column| if has_stone(row, column) { "1" } else { "0" });
            writeln!(out, "{}", cells.join(" "))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", finished.len())?;
    out.flush()
}
