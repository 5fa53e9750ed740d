//! The text of a word processor's file, into which a program may have been pasted.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::language::Languages;
use crate::units::MIB;

/// Where Word and LibreOffice keep the text, within their zip.
const BODIES: [&str; 2] = ["word/document.xml", "content.xml"];
const MAX_BODY_BYTES: u64 = 4 * MIB;
/// A script has no entry point, but it reads and it prints.
const MIN_CALLS: usize = 2;

static LINE_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"</(w|text):p>|<(w:br|text:line-break)\b[^>]*>").expect("a valid pattern")
});
static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<[^>]*>").expect("a valid pattern"));
/// A line that ends in a call. A name of one letter is more likely that of `O(n)`.
static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)\w\w\(.*\)[;: ]*$").expect("a valid pattern"));

/// Whether the `.docx` or `.odt` at `path` seems to hold source.
pub fn holds_source(path: &Path, languages: &Languages) -> bool {
    text(path).is_some_and(|text| {
        languages.iter().any(|language| language.has_entry(&text))
            || CALL.find_iter(&text).nth(MIN_CALLS - 1).is_some()
    })
}

fn text(path: &Path) -> Option<String> {
    let mut zip = zip::ZipArchive::new(File::open(path).ok()?).ok()?;
    let (index, mut xml) = (BODIES.iter().find_map(|name| zip.index_for_name(name))?, Vec::new());
    zip.by_index(index).ok()?.take(MAX_BODY_BYTES).read_to_end(&mut xml).ok()?;
    let xml = String::from_utf8_lossy(&xml);
    Some(TAG.replace_all(&LINE_END.replace_all(&xml, "\n"), "").into_owned())
}
