//! `generator SEED SIZE` prints one input: 1 line at size 1, and 100,000 from size 100 on.

use std::env;
use std::process::ExitCode;

/// The corners and their diagonal neighbours, where the edge of the board matters most.
const AWKWARD: [&str; 8] = ["a1", "b2", "a8", "b7", "h1", "g2", "h8", "g7"];

fn generate(random: &mut Random, size: usize) -> String {
    let squares: Vec<String> = if random.below(8) == 0 {
        AWKWARD.map(String::from).to_vec()
    } else {
        ('a'..='h').flat_map(|file| (1..=8).map(move |rank| format!("{file}{rank}"))).collect()
    };
    // Pairs are dealt like cards, so that none comes twice before all have come once.
    let mut deck = Vec::new();
    let mut input = String::new();
    for _ in 0..(size as u64).pow(5).isqrt() {
        if deck.is_empty() {
            deck.extend(0..squares.len() * squares.len());
        }
        let pair = deck.swap_remove(random.below(deck.len()));
        let (from, to) = (pair / squares.len(), pair % squares.len());
        input += &format!("{} {}\n", squares[from], squares[to]);
    }
    input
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
