/// The mean of `values`, or `None` if there are none.
pub fn mean(values: &[i32]) -> Option<f64> {
    let sum: f64 = values.iter().map(|&value| f64::from(value)).sum();
    (!values.is_empty()).then(|| sum / values.len() as f64)
}
