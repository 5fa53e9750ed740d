use std::io;

fn main() {
    let mut maze: Vec<Vec<u8>> = Vec::new();
    for line in io::stdin().lines().skip(1) {
        maze.push(line.unwrap().into_bytes());
    }
    let h = maze.len();
    let w = maze[0].len();

    // every cell we reach, with the whole path that gets there
    let mut paths: Vec<Vec<(usize, usize)>> = Vec::new();
    if maze[0][0] == b'0' {
        maze[0][0] = b'x';
        paths.push(vec![(1, 1)]);
    }
    let mut i = 0;
    while i < paths.len() {
        let (y, x) = paths[i][paths[i].len() - 1];
        if y == h && x == w {
            println!("{}", paths[i].len());
            for p in &paths[i] {
                println!("{} {}", p.0, p.1);
            }
            return;
        }
        for (ny, nx) in [(y + 1, x), (y, x + 1), (y - 1, x), (y, x - 1)] {
            if ny >= 1 && ny <= h && nx >= 1 && nx <= w && maze[ny - 1][nx - 1] == b'0' {
                maze[ny - 1][nx - 1] = b'x';
                let mut longer = paths[i].clone();
                longer.push((ny, nx));
                paths.push(longer);
            }
        }
        i += 1;
    }
    println!("-1");
}
