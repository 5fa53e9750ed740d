//! A statement as its readers see it: without comments, and with its pictures.

use std::path::PathBuf;

use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::Regex;

use super::latex;

/// The text to hand out, and the files that it refers to, relative to its own folder.
#[derive(Debug)]
pub struct Statement {
    pub text: String,
    pub pictures: Vec<PathBuf>,
    pub links: Vec<PathBuf>,
    /// Whether some of the text may never be typeset, which only LaTeX could tell.
    pub has_conditional: bool,
}

impl Statement {
    pub fn of(markdown: &str) -> Self {
        let comment = Regex::new(r"(?s)<!--.*?(-->|\z)").expect("a valid pattern");
        let img = Regex::new(r#"(?i)<img\s[^>]*?src\s*=\s*["']([^"']+)"#).expect("a valid pattern");
        let (mut text, mut done) = (String::new(), 0);
        let (mut pictures, mut links) = (Vec::new(), Vec::new());
        for (event, span) in Parser::new(markdown).into_offset_iter() {
            match event {
                Event::Start(Tag::Image { dest_url, .. }) => pictures.extend(local(&dest_url)),
                Event::Start(Tag::Link { dest_url, .. }) => links.extend(local(&dest_url)),
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if span.start >= done => {
                    let html = comment.replace_all(&markdown[span.clone()], "");
                    pictures.extend(img.captures_iter(&html).filter_map(|it| local(&it[1])));
                    text.extend([&markdown[done..span.start], &html]);
                    done = span.end;
                }
                _ => {}
            }
        }
        Self { text: text + &markdown[done..], pictures, links, has_conditional: false }
    }

    pub fn of_latex(source: &str) -> Self {
        let (text, has_conditional) = latex::typeset(source);
        let named_by = |command: &str| {
            let use_of = Regex::new(&format!(r"\\(?:{command})\s*\{{([^}}]+)\}}"));
            let use_of = use_of.expect("a valid pattern");
            use_of.captures_iter(&text).filter_map(|it| local(it[1].trim())).collect()
        };
        let pictures = named_by(r"includegraphics\*?\s*(?:\[[^\]]*\])?|illustration\s*\{[^}]*\}");
        Self { pictures, links: named_by("input|include"), text, has_conditional }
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
    fn latex_loses_what_is_not_typeset() {
        let statement = Statement::of_latex(
            "5\\% a\\\\% b \\includegraphics{b}\n\\iffalse c \\fi\\begin{comment}\nd\\end{comment}\\verb|%|\n\
             \\illustration{0.3}{e.jpg}{f} \\includegraphics[width=2cm]{g} \\input{h}",
        );
        assert!(statement.text.starts_with("5\\% a\\\\\n\\verb|%|\n\\illus"), "{statement:?}");
        assert_eq!(statement.pictures, ["e.jpg", "g"].map(PathBuf::from));
        assert_eq!(statement.links, [PathBuf::from("h")]);
    }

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
