//! Wrong: looks at a neighbour without asking whether it is inside the grid, and so panics.

use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut grid: Vec<Vec<u8>> = input.lines().skip(1).map(Vec::from).collect();
    let goal = (grid.len() as i32 - 1, grid[0].len() as i32 - 1);
    let mut path = if grid[0][0] == b'0' { vec![(0, 0)] } else { vec![] };
    while let Some(&(r, c)) = path.last() {
        if (r, c) == goal {
            println!("{}", path.len());
            for (r, c) in path {
                println!("{} {}", r + 1, c + 1);
            }
            return;
        }
        grid[r as usize][c as usize] = b'*';
        let around = [(r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c)];
        if let Some(&next) = around.iter().find(|&&(r, c)| grid[r as usize][c as usize] == b'0') {
            path.push(next);
        } else {
            path.pop();
        }
    }
    println!("-1");
}
