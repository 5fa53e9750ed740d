//! A time or a size that is accepted is in range, and is read back as it is shown.
#![no_main]

use judge_fuzz::units::{GIB, parse_size, parse_time, show_size, show_time};

/// Within what rounding to one decimal can change.
fn assert_near(shown: f64, read: f64) {
    assert!((shown - read).abs() <= read * 0.051, "{read} is shown as {shown}");
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(time) = parse_time(text) {
        assert!((0.001..=86_400.0).contains(&time.as_secs_f64()));
        assert_near(parse_time(&show_time(time)).unwrap().as_secs_f64(), time.as_secs_f64());
    }
    if let Ok(size) = parse_size(text) {
        assert!((1..=1024 * GIB).contains(&size));
        assert_near(parse_size(&show_size(size)).unwrap() as f64, size as f64);
    }
});
