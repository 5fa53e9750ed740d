use bookings::Booking;

/// Bookings that start and end on the hour.
pub fn hours(spans: &[(u32, u32)]) -> Vec<Booking> {
    spans.iter().map(|&(start, end)| Booking { start: 60 * start, end: 60 * end }).collect()
}
