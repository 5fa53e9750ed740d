//! `generator SEED SIZE` prints one input: a text of about 10 bytes at size 1, and of about
//! 500,000 from size 100 on.

use std::env;
use std::process::ExitCode;

/// Among them are the ASCII neighbours of the letters, and what a regular expression's `\w` takes.
const GAPS: [&str; 20] = [
    " ", " ", " ", " ", "\n", "\n", "  ", ", ", ".", "\n\n", "\t", "-", "'", "_", "7", "@", "[",
    "`", "{", "%",
];

fn generate(random: &mut Random, size: usize) -> String {
    let longest = (2 + size / 2).min(20);
    let word = random_word(random, longest);
    let replacement = match random.below(8) {
        0 => word.clone(),
        1 if word.len() <= 10 => word.repeat(2),
        _ => random_word(random, longest),
    };
    let bytes = match random.below(30) {
        0 => 0,
        _ => (6 + 4 * size + size.pow(3) / 2).min(500_000),
    };

    let mut text = String::new();
    while text.len() < bytes {
        if !text.is_empty() || random.below(4) == 0 {
            text += GAPS[random.below(GAPS.len())];
        }
        text += &match random.below(12) {
            0..=4 => word.clone(),
            5 => word.to_ascii_uppercase(),
            6 => word.clone() + &random_word(random, 2),
            7 => random_word(random, 2) + &word,
            8 => word[..word.len() - 1].to_string(),
            9 => replacement.clone(),
            _ => random_word(random, longest),
        };
    }
    // Half of the texts end in the middle of a line, right after a word.
    if random.below(2) == 0 && !text.is_empty() {
        text.push('\n');
    }
    text.truncate(500_000);
    format!("{word} {replacement}\n{text}")
}

/// Few letters, so that words often resemble one another.
fn random_word(random: &mut Random, longest: usize) -> String {
    const LETTERS: [char; 8] = ['a', 'a', 'b', 'b', 'c', 'z', 'A', 'Z'];
    (0..=random.below(longest)).map(|_| LETTERS[random.below(LETTERS.len())]).collect()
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
