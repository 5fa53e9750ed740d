use std::collections::BTreeMap;
use std::io;

fn read() -> Vec<String> {
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    line.split_whitespace().map(String::from).collect()
}

fn main() {
    let first = read();
    let mut tickets: u32 = first[0].parse().unwrap();
    let n: u32 = first[1].parse().unwrap();
    let mut owned: BTreeMap<String, u32> = BTreeMap::new();
    let mut line: Vec<(String, u32)> = Vec::new();

    for _ in 0..n {
        let event = read();
        let name = event[1].clone();
        let k: u32 = event[2].parse().unwrap();
        if event[0] == "BOOK" && line.is_empty() && k <= tickets {
            tickets -= k;
            println!("{name} gets {k}");
            *owned.entry(name).or_default() += k;
        } else if event[0] == "BOOK" {
            println!("{name} waits");
            line.push((name, k));
        } else if *owned.get(&name).unwrap_or(&0) < k {
            println!("{name} cannot return {k}");
        } else {
            tickets += k;
            println!("{name} returns {k}");
            *owned.entry(name).or_default() -= k;
            // next in line
            while !line.is_empty() && line[line.len() - 1].1 <= tickets {
                let (name, k) = line.pop().unwrap();
                tickets -= k;
                println!("{name} gets {k}");
                *owned.entry(name).or_default() += k;
            }
        }
    }
    println!("left {} waiting {}", tickets, line.len());
}
