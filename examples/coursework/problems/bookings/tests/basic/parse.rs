use bookings::{Booking, Error, parse};

#[test]
fn a_morning() {
    assert_eq!(parse("09:30-11:00"), Ok(Booking { start: 570, end: 660 }));
}

macro_rules! refused {
    ($($name:ident: $text:literal => $expected:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(parse($text), Err($expected));
        }
    )*};
}

refused! {
    one_time: "09:30" => Error::Form,
    no_such_minute: "09:60-11:00" => Error::Form,
    backwards: "11:00-09:30" => Error::Backwards,
}
