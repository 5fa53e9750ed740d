//! A sample program that misbehaves on request, within bounds.

use std::hint::black_box;

fn down(left: u32) -> u32 {
    if left == 0 { 0 } else { black_box(down(left - 1)) + 1 }
}

fn main() {
    match std::io::read_to_string(std::io::stdin()).unwrap().trim() {
        "deep" => drop(black_box(vec![down(1_000_000)])),
        "endless" => drop(black_box(vec![down(100_000_000)])),
        "hog" => drop(black_box(vec![vec![1u8; 1 << 20]; 1000])),
        _ => {}
    }
    println!("好");
}
