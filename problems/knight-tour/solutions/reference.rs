//! Breadth-first search from each of the 64 squares fills a table of 4,096 bytes.
//! After that, a question costs one look-up, and no more than a line of input is kept.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufWriter, Write};

const JUMPS: [(i32, i32); 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
const UNSEEN: u8 = u8::MAX;

/// Numbers the squares from 0 (`a1`) to 63 (`h8`).
fn square(name: &str) -> usize {
    let name = name.as_bytes();
    usize::from(name[0] - b'a') * 8 + usize::from(name[1] - b'1')
}

/// The squares that a knight on `square` can jump to.
fn neighbours(square: usize) -> impl Iterator<Item = usize> {
    let (file, rank) = (square as i32 / 8, square as i32 % 8);
    JUMPS
        .into_iter()
        .map(move |(across, up)| (file + across, rank + up))
        .filter(|(file, rank)| (0..8).contains(file) && (0..8).contains(rank))
        .map(|(file, rank)| (file * 8 + rank) as usize)
}

/// The fewest moves from `start` to every square.
///
/// The queue hands out near squares before far ones, so the first way found is a shortest one.
fn moves_from(start: usize) -> [u8; 64] {
    let mut moves = [UNSEEN; 64];
    moves[start] = 0;
    let mut queue = VecDeque::from([start]);
    while let Some(here) = queue.pop_front() {
        for next in neighbours(here) {
            if moves[next] == UNSEEN {
                moves[next] = moves[here] + 1;
                queue.push_back(next);
            }
        }
    }
    moves
}

fn main() -> io::Result<()> {
    let moves: [[u8; 64]; 64] = std::array::from_fn(moves_from);
    // Without a buffer, every line printed would be a separate call to the operating system.
    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lock().lines() {
        if let Some((from, to)) = line?.split_once(' ') {
            writeln!(out, "{}", moves[square(from)][square(to)])?;
        }
    }
    out.flush()
}
