use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let (header, text) = input.split_once('\n').unwrap();
    let (word, replacement) = header.split_once(' ').unwrap();
    let chars: Vec<char> = text.chars().collect();

    let mut total = 0;
    let mut output = String::new();
    let mut i = 0;
    while i < chars.len() {
        let mut token = String::new();
        while chars[i].is_alphabetic() {
            token.push(chars[i]);
            i += 1;
        }
        if token == word {
            total += 1;
            token = replacement.to_string();
        }
        output.push_str(&token);
        output.push(chars[i]);
        i += 1;
    }
    println!("{}", total);
    print!("{}", output);
}
