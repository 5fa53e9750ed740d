//! `generator SEED SIZE` prints one input: a nearly finished board at size 1, and one with up
//! to 5,000 ways to finish it from size 100 on.

use std::collections::HashMap;
use std::env;
use std::process::ExitCode;

fn generate(random: &mut Random, size: usize) -> String {
    let mut board = finished_board(random);
    // Lift stones in a random order, but leave those without which there are too many boards.
    let most_boards = (size * size).div_ceil(2) as u32;
    let mut cells: Vec<usize> = (0..36).collect();
    for _ in 0..(8 + size).min(36) {
        let cell = cells.swap_remove(random.below(cells.len()));
        let mut lifted = board;
        lifted[cell / 6] &= !(1 << (cell % 6));
        if lifted != board && count_boards(&lifted) <= most_boards {
            board = lifted;
        }
    }
    // Stray stones often leave no way to finish.
    match random.below(10) {
        0 => board[random.below(6)] |= 0b1111 << random.below(3),
        1 | 2 => board[random.below(6)] |= 1 << random.below(6),
        _ => {}
    }
    let line = |row: u8| [0, 1, 2, 3, 4, 5].map(|c| ((row >> c) & 1).to_string()).join(" ") + "\n";
    board.map(line).concat()
}

/// Two rows trade a stone in each direction, many times, which keeps every row and column at 3.
fn finished_board(random: &mut Random) -> [u8; 6] {
    let mut board = [0b000111, 0b000111, 0b000111, 0b111000, 0b111000, 0b111000];
    for _ in 0..500 {
        let (a, b) = (random.below(6), random.below(6));
        let columns: u8 = (1 << random.below(6)) | (1 << random.below(6));
        if (board[a] & columns).count_ones() == 1
            && (board[b] & columns).count_ones() == 1
            && (board[a] ^ board[b]) & columns == columns
        {
            board[a] ^= columns;
            board[b] ^= columns;
        }
    }
    board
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

/// SplitMix64, so that a seed gives the same input on every machine.
struct Random(u64);

impl Random {
    /// A number from 0 to `bound - 1`.
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut z = self.0;
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) % bound as u64) as usize
    }
}

fn main() -> ExitCode {
    let args: Vec<_> = env::args().skip(1).map(|arg| arg.parse::<u64>()).collect();
    let [Ok(seed), Ok(size)] = args[..] else {
        eprintln!("usage: generator SEED SIZE (two whole numbers)");
        return ExitCode::FAILURE;
    };
    let input = generate(&mut Random(seed), size.clamp(1, 100) as usize);
    print!("{input}");
    ExitCode::SUCCESS
}
