//! Threads, deep recursion, /dev/stdin, a temporary file and a child process.

use std::{env, fs, hint, process, thread};

fn depth(n: u64) -> u64 {
    if n == 0 { 0 } else { hint::black_box(depth(n - 1)) + 1 }
}

fn main() {
    let input = thread::spawn(|| fs::read_to_string("/dev/stdin").unwrap()).join().unwrap();
    let file = env::temp_dir().join("depth");
    fs::write(&file, depth(input.trim().parse().unwrap()).to_string()).unwrap();
    println!("{}", fs::read_to_string(file).unwrap());
    process::Command::new("echo").arg("child").status().unwrap();
}
