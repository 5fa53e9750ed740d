fn main() {
    for line in std::io::stdin().lines().skip(1) {
        let pair: Vec<i64> = line.unwrap().split(' ').map(|it| it.parse().unwrap()).collect();
        println!("{} {}", pair[0] * pair[1], pair[0] as f64 / pair[1] as f64);
    }
}
