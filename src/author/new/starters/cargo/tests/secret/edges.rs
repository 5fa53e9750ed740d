use starter::mean;

#[test]
fn no_values() {
    assert_eq!(mean(&[]), None);
}

#[test]
fn large_values() {
    assert_eq!(mean(&[i32::MAX, i32::MAX]), Some(f64::from(i32::MAX)));
}
