//! The text of a web page, in which form an LMS keeps what a student typed.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The headings that an LMS adds, a tag, or a character reference.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)<head>.*?(</head>|$)|<h1>.*?(</h1>|$)|(?<line><br[^<>]*>|</p>|</div>)\r?\n?|</?[a-zA-Z!][^<>]*>|&(?<character>#?\w+);";
    Regex::new(pattern).expect("a valid pattern")
});

static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"https?://|\w\.(com|org|io|edu)/\w").expect("a valid pattern"));

/// A link to a site that students cite, and where none keeps their work.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(https?://)?([\w.]+\.)?\b((stackoverflow|stackexchange|cppreference|w3schools|docs\.oracle)\.com|(wikipedia|geeksforgeeks|docs\.python)\.org)/[^\s"<]*"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether `html` leads to something elsewhere, such as a repository.
pub fn has_link(html: &str) -> bool {
    let html = CITATION.replace_all(html, "");
    LINK.is_match(&without_markup(&html)) || html.contains("<a href=\"http")
}

pub fn without_markup(html: &str) -> String {
    let plain = |found: &Captures<'_>| match found.name("character") {
        Some(name) => character(name.as_str()).map_or_else(|| found[0].to_owned(), String::from),
        None => found.name("line").map_or("", |_| "\n").to_owned(),
    };
    // An editor keeps indentation as spaces that do not break.
    MARKUP.replace_all(html, plain).replace('\u{A0}', " ").trim_start().to_owned()
}

fn character(reference: &str) -> Option<char> {
    let named =
        [("lt", '<'), ("gt", '>'), ("amp", '&'), ("quot", '"'), ("apos", '\''), ("nbsp", ' ')];
    match reference.strip_prefix('#') {
        Some(number) => match number.strip_prefix('x') {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?),
            None => char::from_u32(number.parse().ok()?),
        },
        None => named.iter().find(|(name, _)| *name == reference).map(|it| it.1),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_page_gives_the_lines_that_were_typed() {
        let page = "<!DOCTYPE html><head><title>Lab</title></head><h1>Lab: Ada</h1>\n \
            <p>if a &lt; b &amp;&#x26; c:</p>\n<p>&nbsp;\u{A0}f(&#39;&x;&#39;)<br />g()</p>";
        assert_eq!(super::without_markup(page), "if a < b && c:\n  f('&x;')\ng()\n");
    }
}
