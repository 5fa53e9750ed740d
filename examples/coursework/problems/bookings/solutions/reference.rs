#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Booking {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    Form,
    Backwards,
}

fn minutes(time: &str) -> Option<u32> {
    let (hour, minute) = time.split_once(':')?;
    let (hour, minute): (u32, u32) = (hour.parse().ok()?, minute.parse().ok()?);
    (hour < 24 && minute < 60).then(|| 60 * hour + minute)
}

pub fn parse(text: &str) -> Result<Booking, Error> {
    let (start, end) = text.split_once('-').ok_or(Error::Form)?;
    let (start, end) = minutes(start).zip(minutes(end)).ok_or(Error::Form)?;
    if start < end { Ok(Booking { start, end }) } else { Err(Error::Backwards) }
}

pub fn merge(bookings: &[Booking]) -> Vec<Booking> {
    let mut sorted = bookings.to_vec();
    sorted.sort();
    let mut merged: Vec<Booking> = Vec::new();
    for next in sorted {
        match merged.last_mut() {
            Some(last) if next.start <= last.end => last.end = last.end.max(next.end),
            _ => merged.push(next),
        }
    }
    merged
}
