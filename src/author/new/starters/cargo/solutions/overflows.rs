/// This is wrong, since the sum may not fit in an `i32`.
pub fn mean(values: &[i32]) -> Option<f64> {
    let sum = values.iter().fold(0_i32, |sum, &value| sum.wrapping_add(value));
    (!values.is_empty()).then(|| f64::from(sum) / values.len() as f64)
}
