//! Backtracking with an explicit stack. The stack is the path so far: a step pushes a cell, and
//! a dead end pops one. A path may be tens of thousands of cells long, too deep for recursion.

use std::io::{self, BufWriter, Write};

/// A row and a column, counted from 1.
type Cell = (usize, usize);

/// Which cells are open. A border of walls goes all round, so that no step can leave the grid.
fn read_maze(input: &str) -> Vec<Vec<bool>> {
    let lines: Vec<&str> = input.lines().skip(1).collect();
    let mut open = vec![vec![false; lines[0].len() + 2]; lines.len() + 2];
    for (row, line) in lines.iter().enumerate() {
        for (column, cell) in line.chars().enumerate() {
            open[row + 1][column + 1] = cell == '0';
        }
    }
    open
}

fn find_path(mut open: Vec<Vec<bool>>) -> Option<Vec<Cell>> {
    let goal = (open.len() - 2, open[0].len() - 2);
    if !open[1][1] {
        return None;
    }
    let mut path = vec![(1, 1)];
    while let Some(&(row, column)) = path.last() {
        if (row, column) == goal {
            return Some(path);
        }
        // The cell stays closed even after we back out of it: a dead end is a dead end from
        // every side. So each cell is entered at most once.
        open[row][column] = false;
        let around = [(row, column + 1), (row + 1, column), (row, column - 1), (row - 1, column)];
        if let Some(next) = around.into_iter().find(|&(r, c)| open[r][c]) {
            path.push(next);
        } else {
            path.pop();
        }
    }
    None
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let mut out = BufWriter::new(io::stdout().lock());
    match find_path(read_maze(&input)) {
        Some(path) => {
            writeln!(out, "{}", path.len())?;
            for (row, column) in path {
                writeln!(out, "{row} {column}")?;
            }
        }
        None => writeln!(out, "-1")?,
    }
    out.flush()
}
