//! Syntax colours for the pages, from which similar programs are read too. A wrong one changes no score.

mod builtin;
mod foreign;
mod ink;

use std::path::Path;
use std::sync::LazyLock;

use super::definition::Language;
use super::languages::Languages;
use super::python::PYTHON2_ID;
use super::scan::Syntax;
use foreign::Family;
pub use ink::{Ink, Line};

static BUILTIN: LazyLock<Languages> = LazyLock::new(Languages::builtin);

/// The lines of one file of a program, as [`str::lines`] cuts them, each in its colours. A stored
/// report has only the id of the program's `language`, so the file's name tells the rest.
pub fn lines<'a>(
    language: Option<&str>,
    file: &str,
    is_main: bool,
    text: &'a str,
) -> Vec<Line<'a>> {
    let family = || Family::of(Path::new(file), text).or(is_main.then_some(&foreign::UNKNOWN));
    let spans = match builtin_for(language, file, is_main) {
        Some(language) => builtin::spans(language, text),
        None => family().map_or(Vec::new(), |family| family.spans(text)),
    };
    ink::lines(text, spans)
}

/// The built-in language that [`lines`] reads this file in, if the judge has a lexer for it.
pub(super) fn builtin_for(
    language: Option<&str>,
    file: &str,
    is_main: bool,
) -> Option<&'static Language> {
    let file = Path::new(file);
    let lexed = || BUILTIN.iter().filter(|it| Syntax::of(it) != Syntax::Other);
    let id = language.map(|id| if id == PYTHON2_ID { "python" } else { id });
    let own = lexed().find(|it| Some(&*it.id) == id);
    // C and C++ share the ending of their headers, so the program's language comes first.
    (own.filter(|own| own.is_code(file)))
        .or_else(|| lexed().find(|it| it.is_source(file) || it.is_header(file)))
        .or(own.filter(|_| is_main))
}

#[cfg(test)]
mod tests;
