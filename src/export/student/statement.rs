//! A statement as its readers see it: without comments, and with its pictures.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use super::handout::{Handout, MAX_TEXT_BYTES};
use super::latex;
use crate::error::Result;
use crate::export::parts;
use crate::model::Problem;
use crate::text;

const PICTURES: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif"];

impl Handout<'_> {
    /// Adds the statement at `path` as `name`, with its pictures.
    pub fn add_statement(&mut self, problem: &Problem, path: &Path, name: &Path) -> Result<()> {
        let shown = text::path(path);
        if let Some(why) = self.secrets.objection(path, &self.released) {
            self.warnings.push(format!("{shown} is left out: {why}"));
            return Ok(());
        }
        let (source, folder) = (text::read(path, MAX_TEXT_BYTES)?, path.parent().unwrap_or(path));
        let is_latex = path.extension().is_some_and(|it| it == "tex");
        let Statement { text, pictures, links, has_conditional } =
            if is_latex { Statement::of_latex(&source) } else { Statement::of(&source) };
        self.bundle.write(name, text)?;
        self.warnings.extend(has_conditional.then(|| {
            format!("{shown} goes out with a conditional; check that it hides nothing secret")
        }));
        for path in pictures.iter().map(|name| folder.join(name)) {
            // LaTeX adds the extension, and takes drawings as PDF too.
            let known = || PICTURES.into_iter().chain(is_latex.then_some("pdf"));
            let mut whole = known().map(|it| PathBuf::from(format!("{}.{it}", path.display())));
            let path = whole.find(|it| is_latex && it.is_file()).unwrap_or(path.clone());
            let real = path.canonicalize().unwrap_or_default();
            let extension = real.extension().unwrap_or_default();
            if known().any(|known| extension.eq_ignore_ascii_case(known)) {
                self.add_optional(&path, &[parts::file(problem, &path)])?;
            } else {
                self.warnings.push(format!("{shown} shows {}: no picture", text::path(&path)));
            }
        }
        let absent = |link: &&PathBuf| !self.bundle.has(&name.with_file_name(link));
        let absent = text::list(links.iter().filter(absent).map(|link| link.display()));
        if !absent.is_empty() {
            self.warnings.push(format!("{shown} links to what is not handed out: {absent}"));
        }
        Ok(())
    }
}

/// The text to hand out, and the files that it refers to, relative to its own folder.
#[derive(Debug)]
struct Statement {
    text: String,
    pictures: Vec<PathBuf>,
    links: Vec<PathBuf>,
    /// Whether some of the text may never be typeset, which only LaTeX could tell.
    has_conditional: bool,
}

impl Statement {
    fn of(markdown: &str) -> Self {
        let comment = Regex::new(r"(?s)<!--.*?(-->|\z)").expect("a valid pattern");
        let img = Regex::new(r#"(?i)<img\s[^>]*?src\s*=\s*["']([^"']+)"#).expect("a valid pattern");
        let markdown = &*without_notes(markdown);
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

    fn of_latex(source: &str) -> Self {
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

/// A link's definition that leads nowhere, as `[//]: # (note)` does, is a comment too.
fn without_notes(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    // The parser reports only the first definition of each label.
    loop {
        let parser = Parser::new(&text);
        let all = parser.reference_definitions().iter().map(|(_, it)| it);
        let notes = all.filter(|it| matches!(&*it.dest, "" | "#") || it.dest.starts_with("#("));
        let Some(span) = notes.map(|it| it.span.clone()).min_by_key(|it| it.start) else {
            return text;
        };
        drop(parser);
        text.replace_range(span, "");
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
        assert_eq!(Statement::of("a\n\n[//]: # (b)\n[c]: #top\n").text, "a\n\n\n[c]: #top\n");
        let notes = "[//]: # (b\nb)\n[//]: #(b)\n\n- a\n\n  [c]: <> (b)\n\n```\n[1-9]: #\n```\n";
        assert_eq!(Statement::of(notes).text, "\n\n\n- a\n\n  \n\n```\n[1-9]: #\n```\n");
    }
}
