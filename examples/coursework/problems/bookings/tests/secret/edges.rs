mod common;

use bookings::{Error, merge, parse};
use common::hours;

#[test]
fn no_time_at_all() {
    assert_eq!(parse("10:00-10:00"), Err(Error::Backwards));
}

#[test]
fn one_inside_another() {
    assert_eq!(merge(&hours(&[(8, 17), (12, 13)])), hours(&[(8, 17)]));
}

#[test]
fn a_whole_day() {
    let day: Vec<_> = include_str!("day.txt").lines().map(|line| parse(line).unwrap()).collect();
    assert_eq!(merge(&day), hours(&[(8, 12), (13, 18), (20, 21)]));
}
