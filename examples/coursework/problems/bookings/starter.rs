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

pub fn parse(text: &str) -> Result<Booking, Error> {
    todo!("read {text}")
}

pub fn merge(bookings: &[Booking]) -> Vec<Booking> {
    todo!("merge {bookings:?}")
}
