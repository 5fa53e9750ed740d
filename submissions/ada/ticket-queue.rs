use std::collections::{HashMap, VecDeque};
use std::io;

fn main() {
    let lines: Vec<String> = io::stdin().lines().map(|l| l.unwrap()).collect();
    let mut left: i64 = lines[0].split(' ').next().unwrap().parse().unwrap();
    let mut has: HashMap<&str, i64> = HashMap::new();
    let mut queue: VecDeque<(&str, i64)> = VecDeque::new();

    for line in &lines[1..] {
        let parts: Vec<&str> = line.split(' ').collect();
        let name = parts[1];
        let k: i64 = parts[2].parse().unwrap();
        let mine = has.entry(name).or_insert(0);
        if parts[0] == "BOOK" {
            if !queue.is_empty() || k > left {
                println!("{} waits", name);
            }
            // everybody joins the queue, the loop below serves them
            queue.push_back((name, k));
        } else if *mine < k {
            println!("{} cannot return {}", name, k);
        } else {
            *mine -= k;
            left += k;
            println!("{} returns {}", name, k);
        }
        while !queue.is_empty() && queue[0].1 <= left {
            let (who, n) = queue.pop_front().unwrap();
            left -= n;
            *has.get_mut(who).unwrap() += n;
            println!("{} gets {}", who, n);
        }
    }
    println!("left {} waiting {}", left, queue.len());
}
