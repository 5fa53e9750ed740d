//! The text of a document, into which a program may have been pasted.

use std::fs::File;
use std::io::Read;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::LazyLock;

use lopdf::LoadOptions;
use regex::{Captures, Regex};
use serde_json::Value;

use super::names::extension;
use super::pasted::{has_other_code, reads_as_source};
use super::web_page::without_markup;
use crate::disk;
use crate::language::Languages;
use crate::units::{KIB, MIB};

pub const FORMATS: [&str; 6] = ["rtf", "doc", "docx", "odt", "pdf", "pages"];
pub const MARKDOWN: [&str; 4] = ["md", "markdown", "rmd", "qmd"];
/// How the files of word processors begin.
const SIGNATURES: [&[u8]; 4] = [b"PK\x03\x04", b"{\\rtf", b"\xD0\xCF\x11\xE0", b"%PDF-"];
/// A longer text is data, and a program in a shorter one shows within this much.
const MAX_TEXT_BYTES: u64 = 64 * KIB;
/// This much of a file tells source from data.
const MAX_DATA_BYTES: u64 = 8 * KIB;
/// Binary data has shorter runs of text by chance.
const MIN_LINE_BYTES: usize = 8;
/// Where Word and LibreOffice keep the text, within their zip.
const BODIES: [&str; 2] = ["word/document.xml", "content.xml"];
const MAX_BODY_BYTES: u64 = 4 * MIB;
/// A PDF can be read only whole, and its fonts and pictures make it large.
const MAX_PDF_BYTES: u64 = 16 * MIB;
const MAX_PDF_PAGES: u32 = 20;
/// Code has no run of this many words without a sign or one of the keywords.
const MIN_SENTENCE_WORDS: usize = 4;
const KEYWORDS: &str = "class def for from if import in int long namespace return static void";

static LINE_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"</(w|text):p>|<(w:br|text:line-break)\b[^>]*>").expect("a valid pattern")
});
static STATEMENT_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\) ?[;:{]|\.h>").expect("a valid pattern"));
/// The end of a line in RTF, a character that it escapes, or other markup.
static RTF: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?<line>\\(par\b|line\b|\r?\n) ?)|\\(?<kept>[{}\\])|\\[a-z]+-?\d* ?|[{}]")
        .expect("a valid pattern")
});

/// Whether `path` is an ordinary file that is neither a document nor source under another name.
pub fn is_plain_data(path: &Path, languages: &Languages) -> bool {
    let is_source = |start: Vec<u8>| reads_as_source(&crate::text::decode(&start), languages);
    path.symlink_metadata().is_ok_and(|it| it.is_file())
        && path.extension().is_some()
        && !FORMATS.contains(&&*extension(path))
        && !disk::read_prefix(path, MAX_DATA_BYTES).is_ok_and(is_source)
}

/// Whether a word processor wrote the file at `path`, whatever it is called.
pub fn is_formatted(path: &Path) -> bool {
    disk::read_prefix(path, 8).is_ok_and(|start| SIGNATURES.iter().any(|it| start.starts_with(it)))
}

/// Whether the file at `path` is text, whatever it is called.
pub fn is_text(path: &Path) -> bool {
    disk::read_prefix(path, MAX_DATA_BYTES)
        .is_ok_and(|start| crate::text::decode_unless_binary(&start).is_some())
}

/// Whether the document at `path` seems to hold source that it does not just quote from `sources`.
/// Markdown beside a source tells of that, so only what it sets as code is read.
pub fn holds_source(path: &Path, sources: impl FnOnce() -> String, languages: &Languages) -> bool {
    let Some(text) = text(path) else { return false };
    if !MARKDOWN.contains(&&*extension(path)) {
        return has_other_code(&text, sources, languages);
    }
    let sources = sources();
    let text = if sources.trim().is_empty() { text } else { code_blocks(&text) };
    has_other_code(&text, || sources, languages)
}

/// The lines of `markdown` that are fenced, or indented and no items of a list.
fn code_blocks(markdown: &str) -> String {
    let mut is_fenced = false;
    let is_code = |line: &&str| {
        let begins = |marks: &[&str]| marks.iter().any(|it| line.trim_start().starts_with(it));
        let is_indented = line.starts_with("    ") || line.starts_with('\t');
        is_fenced ^= begins(&["```", "~~~"]);
        is_fenced || (is_indented && !begins(&["- ", "* ", "+ "]))
    };
    Vec::from_iter(markdown.lines().filter(is_code)).join("\n")
}

fn text(path: &Path) -> Option<String> {
    if !is_formatted(path) {
        return plain_text(path);
    }
    let bytes = disk::read_prefix(path, MAX_BODY_BYTES).ok()?;
    if bytes.starts_with(b"PK") {
        return zipped_text(path);
    } else if bytes.starts_with(b"%PDF-") {
        // One student's damaged file must not end the grading of a class.
        return catch_unwind(|| pdf_text(path)).ok()?;
    } else if bytes.starts_with(b"{\\rtf") {
        let plain = |found: &Captures<'_>| match found.name("kept") {
            Some(kept) => kept.as_str().to_owned(),
            None => found.name("line").map_or("", |_| "\n").to_owned(),
        };
        return Some(RTF.replace_all(&String::from_utf8_lossy(&bytes), plain).into_owned());
    }
    // The old format of Word has its text among binary data, in one or two bytes a character.
    let text = String::from_utf8_lossy(&bytes).replace('\0', "");
    let is_binary = |c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && c != '\t');
    let lines = text.split(['\r', '\n']).filter_map(|line| line.rsplit(is_binary).next());
    Some(Vec::from_iter(lines.filter(|it| it.len() >= MIN_LINE_BYTES)).join("\n"))
}

fn plain_text(path: &Path) -> Option<String> {
    let read =
        |limit| Some(crate::text::decode(&disk::read_prefix(path, limit).ok()?).into_owned());
    match &*extension(path) {
        "ipynb" => {
            let notebook: Value = serde_json::from_str(&read(MAX_BODY_BYTES)?).ok()?;
            let cells = notebook["cells"].as_array()?.iter().filter(|it| it["cell_type"] == "code");
            let lines = cells.flat_map(|cell| match &cell["source"] {
                Value::Array(lines) => &lines[..],
                whole => std::slice::from_ref(whole),
            });
            Some(Vec::from_iter(lines.filter_map(Value::as_str)).join("\n"))
        }
        // Javadoc and Doxygen list the functions of a library too.
        "html" | "htm" => read(MAX_TEXT_BYTES)
            .filter(|it| !it.contains("<!-- Generated by"))
            .map(|it| without_markup(&it)),
        _ => read(MAX_TEXT_BYTES),
    }
}

fn pdf_text(path: &Path) -> Option<String> {
    let (bytes, limit) = (disk::read_prefix(path, MAX_PDF_BYTES).ok()?, MAX_BODY_BYTES as usize);
    let options = LoadOptions { max_decompressed_size: Some(limit), ..LoadOptions::default() };
    let pdf = lopdf::Document::load_mem_with_options(&bytes, options).ok()?;
    let pieces = pdf.extract_text_chunks_with_limit(&Vec::from_iter(1..=MAX_PDF_PAGES), limit);
    let text = String::from_iter(pieces.into_iter().flatten());
    // A PDF places its words, and need not mark where a line ends.
    let text = STATEMENT_END.replace_all(&text, "$0\n");
    // So a report's "my main() reads the input with scanf()" is told by its run of plain words.
    let is_code = |line: &&str| line.split(['"', '\'']).step_by(2).all(|it| !is_sentence(it));
    Some(Vec::from_iter(text.lines().filter(is_code)).join("\n"))
}

fn is_sentence(text: &str) -> bool {
    let is_plain = |word: &str| {
        word.trim_end_matches(',').chars().all(char::is_alphabetic)
            && !KEYWORDS.split(' ').any(|it| it == word)
    };
    let words = Vec::from_iter(text.split_whitespace().map(is_plain));
    words.windows(MIN_SENTENCE_WORDS).any(|run| run.iter().all(|&is_plain| is_plain))
}

fn zipped_text(path: &Path) -> Option<String> {
    let mut zip = zip::ZipArchive::new(File::open(path).ok()?).ok()?;
    let (index, mut xml) = (BODIES.iter().find_map(|name| zip.index_for_name(name))?, Vec::new());
    zip.by_index(index).ok()?.take(MAX_BODY_BYTES).read_to_end(&mut xml).ok()?;
    let xml = String::from_utf8_lossy(&xml);
    Some(without_markup(&LINE_END.replace_all(&xml, "\n")))
}
