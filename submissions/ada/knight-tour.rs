use std::io::{self, Read};

fn main() {
    // dist[a][b] = moves from square a to square b
    let mut dist = [[99; 64]; 64];
    for a in 0..64 {
        for b in 0..64 {
            let dx = (a as i32 / 8 - b as i32 / 8).abs();
            let dy = (a as i32 % 8 - b as i32 % 8).abs();
            if dx * dy == 2 {
                dist[a][b] = 1;
            }
        }
        dist[a][a] = 0;
    }
    for k in 0..64 {
        for a in 0..64 {
            for b in 0..64 {
                dist[a][b] = dist[a][b].min(dist[a][k] + dist[k][b]);
            }
        }
    }

    let mut input = String::new();
    io::stdin().read_to_string(&mut input).unwrap();
    let mut answers = String::new();
    for line in input.lines() {
        let s = line.as_bytes();
        let a = (s[0] - b'a') * 8 + (s[1] - b'1');
        let b = (s[3] - b'a') * 8 + (s[4] - b'1');
        answers += &format!("{}\n", dist[a as usize][b as usize]);
    }
    print!("{}", answers);
}
