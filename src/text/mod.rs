//! Decoding, and the one way in which untrusted text is made safe to show.

mod decode;
mod excerpt;
mod safe;
mod words;

pub use decode::{decode, encoding_of, marked_encoding, read};
pub use excerpt::Excerpt;
pub use safe::{is_unsafe, markdown, safe, safe_lines, shell_words};
pub use words::{count, list, natural_order, nearest, shorten};

pub use crate::error::show_path as path;
