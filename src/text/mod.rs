//! Decodes bytes, makes untrusted text safe to show, and words small parts of messages.

mod decode;
mod excerpt;
mod order;
mod safe;
mod search;
mod wording;

pub use decode::{
    FileEncoding, decode, decode_gbk_name, decode_name, decode_unless_binary, is_gbk_name,
    marked_encoding, read, read_bytes, utf8_reader, without_bom,
};
pub use excerpt::Excerpt;
pub use order::natural_order;
pub use safe::{is_unsafe, markdown, safe, safe_lines, shell_words};
pub use search::{line_at, pattern, without_colours};
pub use wording::{capitalised, count, list, nearest, shorten};

pub use crate::error::show_path as path;
