use starter::mean;

#[test]
fn one_value() {
    assert_eq!(mean(&[4]), Some(4.0));
}

#[test]
fn two_values() {
    assert_eq!(mean(&[1, 2]), Some(1.5));
}
