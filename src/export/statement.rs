//! A statement as its readers see it: without comments, and with its pictures.

use std::path::PathBuf;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::Regex;

static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<!--.*?(-->|\z)").expect("a valid pattern"));
static PICTURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)<img\s[^>]*?src\s*=\s*["']([^"']+)"#).expect("a valid pattern")
});

#[derive(Debug, Default, PartialEq)]
pub struct Statement {
    pub text: String,
    /// Relative to the statement, as are the links.
    pub pictures: Vec<PathBuf>,
    pub links: Vec<PathBuf>,
}

impl Statement {
    pub fn of(markdown: &str) -> Self {
        let (mut statement, mut done) = (Self::default(), 0);
        for (event, span) in Parser::new(markdown).into_offset_iter() {
            match event {
                Event::Start(Tag::Image { dest_url, .. }) => {
                    statement.pictures.extend(local(&dest_url));
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    statement.links.extend(local(&dest_url))
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if span.start >= done => {
                    let html = COMMENT.replace_all(&markdown[span.clone()], "");
                    let pictures = PICTURE.captures_iter(&html).filter_map(|it| local(&it[1]));
                    statement.pictures.extend(pictures);
                    statement.text.extend([&markdown[done..span.start], &html]);
                    done = span.end;
                }
                _ => {}
            }
        }
        statement.text += &markdown[done..];
        statement
    }
}

fn local(address: &str) -> Option<PathBuf> {
    let path = address.split(['#', '?']).next()?;
    let is_local = !path.is_empty() && !path.contains(':') && !path.starts_with('/');
    is_local.then(|| path.replace("%20", " ").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_code_stays() {
        let statement = Statement::of(
            "a <!-- b --> `<!-- c -->`\n\n<!-- d\n\n![](d.png) -->\n\n![](e%20f.png) \
             ![](https://example.org/g.png) <img src='h.svg'> [i](i.txt#top)\n",
        );
        assert!(statement.text.starts_with("a  `<!-- c -->`\n\n\n\n![](e"), "{statement:?}");
        assert_eq!(statement.pictures, ["e f.png", "h.svg"].map(PathBuf::from));
        assert_eq!(statement.links, [PathBuf::from("i.txt")]);
    }
}
