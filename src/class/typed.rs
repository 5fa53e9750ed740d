//! Makes a source of the text that a student typed into the LMS, so that it can be tried.

use std::fs;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::entry::ClassEntry;
use super::unpacker::Unpacker;
use crate::language::{Language, Languages};
use crate::submission::{SourceFile, reads_as_source};
use crate::text;
use crate::units::MIB;

/// The headings that an LMS adds, a tag, or a character reference.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)<head>.*?(</head>|$)|<h1>.*?(</h1>|$)|(?<line><br[^<>]*>|</p>|</div>)\r?\n?|</?[a-zA-Z!][^<>]*>|&(?<character>#?\w+);";
    Regex::new(pattern).expect("a valid pattern")
});

/// A statement that begins with one of these may look like a sentence.
const KEYWORDS: [&str; 7] = ["elif", "for", "from", "if", "import", "while", "with"];
static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"https?://|\w\.(com|org|io|edu)/\w").expect("a valid pattern"));
/// A line without the signs of code that has three words, or does not begin as a keyword does.
static SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^([^\sa-z=;{}#/@]|[\w']+,? [\w',]+ \w)[^=;{}\n]*$").expect("a valid pattern")
});

/// The text of `entry` as a source in each language whose entry point it shows, and in each script
/// language of the uploaded `files`.
pub fn as_sources(
    entry: &ClassEntry,
    files: &[SourceFile],
    languages: &Languages,
    unpacker: &mut Unpacker,
) -> Vec<SourceFile> {
    // Typed text alone is for review, whatever it earns.
    let used: Vec<_> = files.iter().filter_map(|file| languages.of(&file.name)).collect();
    let Some(html) = page(entry).filter(|_| !used.is_empty()) else {
        return Vec::new();
    };
    let (source, folder) = (without_markup(&html), unpacker.folder_for(&entry.path));
    let fits = |it: &&Language| {
        it.has_entry(&source) || (it.is_script() && used.iter().any(|own| own.id == it.id))
    };
    let write = |language: &Language| {
        let name = format!("typed-text.{}", language.extensions.first()?);
        let path = folder.join(&name);
        fs::create_dir_all(&folder).and_then(|()| fs::write(&path, &source)).ok()?;
        Some(SourceFile { name: name.into(), path })
    };
    languages.iter().filter(fits).filter_map(write).collect()
}

/// Whether the text of `entry` has a link, or has code among sentences, which keep it from running.
pub fn hides_program(entry: &ClassEntry, languages: &Languages) -> bool {
    let Some(html) = page(entry) else { return false };
    let text = without_markup(&html);
    let is_statement = |line: &str| line.split(' ').next().is_some_and(|it| KEYWORDS.contains(&it));
    LINK.is_match(&text)
        || html.contains("<a href=")
        || (reads_as_source(&text, languages)
            && SENTENCE.find_iter(&text).any(|it| !is_statement(it.as_str())))
}

fn page(entry: &ClassEntry) -> Option<String> {
    let page =
        if entry.is_folder { entry.path.join("onlinetext.html") } else { entry.path.clone() };
    let is_ordinary =
        !entry.path.is_symlink() && page.symlink_metadata().is_ok_and(|it| it.is_file());
    is_ordinary.then(|| text::read(&page, MIB).ok())?
}

fn without_markup(html: &str) -> String {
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
