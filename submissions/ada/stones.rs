use std::io;

fn solve(board: &mut Vec<Vec<u32>>, cell: usize) -> u32 {
    let (r, c) = (cell / 6, cell % 6);
    // the row above is finished, so it must have 3
    if c == 0 && r > 0 && board[r - 1].iter().sum::<u32>() != 3 {
        return 0;
    }
    if r == 6 {
        for row in board.iter() {
            let digits: Vec<String> = row.iter().map(|x| x.to_string()).collect();
            println!("{}", digits.join(" "));
        }
        println!();
        return 1;
    }
    let in_row: u32 = board[r].iter().sum();
    let in_col: u32 = board.iter().map(|row| row[c]).sum();
    if in_col > 3 {
        return 0;
    }
    let mut found = solve(board, cell + 1);
    if board[r][c] == 0 && in_row < 3 && in_col < 3 {
        board[r][c] = 1;
        found += solve(board, cell + 1);
        board[r][c] = 0;
    }
    found
}

fn main() {
    let mut board = Vec::new();
    for line in io::stdin().lines() {
        let line = line.unwrap();
        board.push(line.split(' ').map(|x| x.parse().unwrap()).collect());
    }
    println!("{}", solve(&mut board, 0));
}
