//! `generator SEED SIZE` prints one input: up to 3 x 3 at size 1, and up to 300 x 300 from size
//! 100 on.

use std::env;
use std::process::ExitCode;

/// True for a wall.
type Grid = Vec<Vec<bool>>;

fn generate(random: &mut Random, size: usize) -> String {
    let most = (2 + size + size * size / 50).min(300);
    let mut side = || match random.below(8) {
        0 => 1,
        1..=3 => 1 + random.below(most),
        _ => most,
    };
    let (rows, columns) = (side(), side());
    let mut grid = match random.below(6) {
        0 => corridor(rows, columns),
        1 | 2 => passages(random, rows, columns),
        _ => scattered(random, rows, columns),
    };
    match random.below(16) {
        0 => grid[0][0] = true,
        1 => grid[rows - 1][columns - 1] = true,
        2 => grid[random.below(rows)].fill(true),
        _ => {}
    }
    let mut input = format!("{rows} {columns}\n");
    for row in grid {
        input.extend(row.iter().map(|&wall| if wall { '1' } else { '0' }));
        input.push('\n');
    }
    input
}

/// One corridor that winds right and left through the whole grid.
fn corridor(rows: usize, columns: usize) -> Grid {
    let mut grid = vec![vec![false; columns]; rows];
    for row in (1..rows - 1).step_by(2) {
        grid[row].fill(true);
        grid[row][if row % 4 == 1 { columns - 1 } else { 0 }] = false;
    }
    grid
}

/// A maze without loops: a random walk digs from each even cell to those not yet reached.
fn passages(random: &mut Random, rows: usize, columns: usize) -> Grid {
    let mut grid = vec![vec![true; columns]; rows];
    let mut stack = vec![(0usize, 0usize)];
    while let Some(&(row, column)) = stack.last() {
        grid[row][column] = false;
        let mut around = vec![
            (row, column + 2),
            (row + 2, column),
            (row, column.wrapping_sub(2)),
            (row.wrapping_sub(2), column),
        ];
        around.retain(|&(r, c)| r < rows && c < columns && grid[r][c]);
        if around.is_empty() {
            stack.pop();
        } else {
            let (r, c) = around[random.below(around.len())];
            grid[(row + r) / 2][(column + c) / 2] = false;
            stack.push((r, c));
        }
    }
    // With an even side, the goal lies beyond the last cell that was dug.
    grid[rows - 1][(columns - 1) / 2 * 2..].fill(false);
    grid
}

/// Up to 40% of the cells are walls, which is about where paths stop getting through.
fn scattered(random: &mut Random, rows: usize, columns: usize) -> Grid {
    let tenths = random.below(5);
    let mut grid: Grid =
        (0..rows).map(|_| (0..columns).map(|_| random.below(10) < tenths).collect()).collect();
    grid[0][0] = false;
    grid[rows - 1][columns - 1] = false;
    grid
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
