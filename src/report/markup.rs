//! How every value in an HTML or XML template is made text.

use std::fmt::{self, Write};

use crate::text;

/// Besides markup, it disarms what XML forbids and what would reorder a page: see askama.toml.
#[derive(Debug, Clone, Copy, Default)]
pub struct Escaper;

impl askama::filters::Escaper for Escaper {
    fn write_escaped_str<W: Write>(&self, mut to: W, raw: &str) -> fmt::Result {
        let mut start = 0;
        for (at, c) in raw.char_indices().filter(|&(_, c)| needs_escape(c)) {
            to.write_str(&raw[start..at])?;
            start = at + c.len_utf8();
            match c {
                '<' => to.write_str("&lt;")?,
                '>' => to.write_str("&gt;")?,
                '&' => to.write_str("&amp;")?,
                '"' => to.write_str("&quot;")?,
                '\'' => to.write_str("&#39;")?,
                '\u{FFFE}' | '\u{FFFF}' => to.write_char(char::REPLACEMENT_CHARACTER)?,
                _ => {
                    self.write_escaped_str::<&mut dyn Write>(&mut to, &text::safe(&raw[at..start]))?
                }
            }
        }
        to.write_str(&raw[start..])
    }
}

fn needs_escape(c: char) -> bool {
    match c {
        '<' | '>' | '&' | '"' | '\'' | '\u{FFFE}' | '\u{FFFF}' => true,
        ' '..='~' | '\n' | '\t' => false,
        _ => text::is_unsafe(c),
    }
}

#[cfg(test)]
mod tests {
    use askama::filters::Escaper as _;

    #[test]
    fn markup_and_controls_become_text() {
        let mut shown = String::new();
        super::Escaper
            .write_escaped_str(&mut shown, "<a b='\"'>&\0\t\n\u{202E}\u{FFFF}迷")
            .unwrap();
        assert_eq!(shown, "&lt;a b=&#39;&quot;&#39;&gt;&amp;␀\t\n&lt;U+202E&gt;\u{FFFD}迷");
    }
}
