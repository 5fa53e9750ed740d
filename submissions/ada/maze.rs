use std::collections::VecDeque;
use std::io;

fn main() {
    let mut grid: Vec<Vec<char>> = Vec::new();
    for line in io::stdin().lines().skip(1) {
        grid.push(line.unwrap().chars().collect());
    }
    let rows = grid.len();
    let cols = grid[0].len();

    // BFS, remembering where we came from
    let mut from = vec![vec![None; cols]; rows];
    let mut queue = VecDeque::new();
    if grid[0][0] == '0' {
        from[0][0] = Some((0, 0));
        queue.push_back((0, 0));
    }
    while let Some((r, c)) = queue.pop_front() {
        for (dr, dc) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
            let nr = r as i32 + dr;
            let nc = c as i32 + dc;
            if nr < 0 || nc < 0 || nr >= rows as i32 || nc >= cols as i32 {
                continue;
            }
            let (nr, nc) = (nr as usize, nc as usize);
            if grid[nr][nc] == '0' && from[nr][nc].is_none() {
                from[nr][nc] = Some((r, c));
                queue.push_back((nr, nc));
            }
        }
    }

    let mut at = (rows - 1, cols - 1);
    if from[at.0][at.1].is_none() {
        println!("-1");
        return;
    }
    let mut path = vec![at];
    while at != (0, 0) {
        at = from[at.0][at.1].unwrap();
        path.push(at);
    }
    println!("{}", path.len());
    for (r, c) in path.iter().rev() {
        println!("{} {}", r + 1, c + 1);
    }
}
