use std::io::{self, Read};

fn main() {
    let mut first = String::new();
    io::stdin().read_line(&mut first).unwrap();
    let words: Vec<&str> = first.split_whitespace().collect();
    let mut text = String::new();
    io::stdin().read_to_string(&mut text).unwrap();
    text.push('\n'); // so the last word gets finished too

    let mut count = 0;
    let mut result = String::new();
    let mut current = String::new();
    for c in text.chars() {
        if c.is_ascii_alphabetic() {
            current.push(c);
            continue;
        }
        if current == words[0] {
            count += 1;
            result += words[1];
        } else {
            result += &current;
        }
        current.clear();
        result.push(c);
    }
    result.pop();
    print!("{}\n{}", count, result);
}
