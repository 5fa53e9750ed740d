use std::collections::{HashMap, VecDeque};
use std::io;

fn main() {
    let mut lines = io::stdin().lines();
    let header = lines.next().unwrap().unwrap();
    let mut available: u64 = header.split(' ').next().unwrap().parse().unwrap();
    let mut holders: HashMap<String, u64> = HashMap::new();
    let mut waiting: VecDeque<(String, u64)> = VecDeque::new();

    for line in lines {
        let line = line.unwrap();
        let fields: Vec<&str> = line.split(' ').collect();
        let person = fields[1].to_string();
        let amount: u64 = fields[2].parse().unwrap();
        if fields[0] == "RETURN" {
            let held = holders.entry(person.clone()).or_insert(0);
            if *held < amount {
                println!("{} cannot return {}", person, amount);
                continue;
            }
            *held -= amount;
            available += amount;
            println!("{} returns {}", person, amount);
        } else if waiting.is_empty() && amount <= available {
            waiting.push_back((person, amount));
        } else {
            waiting.push_back((person, amount));
            println!("{} waits", person);
        }
        while waiting.len() > 0 && waiting[0].1 <= available {
            let (person, amount) = waiting.pop_front().unwrap();
            println!("{} gets {}", person, amount);
            available -= amount;
            *holders.entry(person).or_insert(0) += amount;
        }
    }
    println!("left {} waiting {}", available, waiting.len());
}
