fn main() {
    let mut n: i64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    @SOLUTION@
    println!("{}", n);
}
