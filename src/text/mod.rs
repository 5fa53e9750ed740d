//! Decoding, and the one way in which untrusted text is made safe to show.

mod decode;
mod excerpt;
mod safe;
mod words;

pub use decode::{decode, encoding_of, marked_encoding, read};
pub use excerpt::Excerpt;
pub use safe::{is_unsafe, path, safe, safe_lines};
pub use words::{count, list, natural_order, nearest};
