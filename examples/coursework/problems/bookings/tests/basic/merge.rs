mod common;

use bookings::merge;
use common::hours;

#[test]
fn apart() {
    assert_eq!(merge(&hours(&[(14, 15), (9, 10)])), hours(&[(9, 10), (14, 15)]));
}

#[test]
fn overlapping() {
    assert_eq!(merge(&hours(&[(9, 11), (10, 12)])), hours(&[(9, 12)]));
}
