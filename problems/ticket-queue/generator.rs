//! `generator SEED SIZE` prints one input: 4 events at size 1, and 50,000 from size 100 on.

use std::collections::VecDeque;
use std::env;
use std::process::ExitCode;

const MAX_TICKETS: usize = 1_000_000_000;
const NAMES: [&str; 8] = ["Al", "Bo", "Cy", "al", "Al2", "7", "BOOK", "abcdefghijklmnopqrst"];

fn generate(random: &mut Random, size: usize) -> String {
    let events = (3 + size + size.pow(3) / 20).min(50_000);
    let people = 1 + random.below(events.min(size * size + 2));
    // Few tickets and small requests make a queue form and move. `unit` scales them all up.
    let units = random.below(3 + size);
    let most = 1 + random.below(units + 1);
    let unit = if random.below(5) == 0 { MAX_TICKETS / units.max(most) } else { 1 };

    let mut input = format!("{} {events}\n", units * unit);
    let mut booked = VecDeque::new();
    for _ in 0..events {
        let stranger = (random.below(people), 1 + random.below(most));
        let (action, (person, count)) = match random.below(10) {
            0 => ("RETURN", stranger),
            // The oldest bookings are the likeliest to have been served, and so to be returnable.
            1..=4 if booked.len() > 1 => {
                let (person, count) = booked.pop_front().unwrap_or(stranger);
                let part = if random.below(4) == 0 { random.below(count) } else { 0 };
                if part > 0 {
                    booked.push_front((person, part));
                }
                ("RETURN", (person, count - part))
            }
            _ => {
                booked.push_back(stranger);
                ("BOOK", stranger)
            }
        };
        let name = NAMES.get(person).map_or(format!("P{person}"), |name| name.to_string());
        input += &format!("{action} {name} {}\n", count * unit);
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
