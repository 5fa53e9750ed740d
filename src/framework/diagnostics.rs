//! Cuts a compiler's message on a test file into its errors, each with the line that it blames.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// The first line of an error or a warning, as rustc, gcc, javac, Go and the linker write it.
static HEADLINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(error|warning)\b|^\S.*: (fatal )?(error|warning): |^\S+\.go:\d+:\d+: |undefined reference",
    )
});
/// The lines with which gcc and the linker lead up to an error.
static PREAMBLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^In file included from|^\S.*: ([Ii]n |At global)"));
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"([^\s:]+):(\d+)(?::(\d+))?"));

/// One error.
#[derive(Debug, Clone, Default)]
pub struct Diagnostic {
    pub text: String,
    /// The line of `text` that says what is wrong.
    pub headline: String,
    /// The first line of the test file that it names, or else the first of a helper.
    pub place: Option<Place>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    /// The index of its file.
    pub file: usize,
    pub line: u32,
    pub column: Option<u32>,
}

/// The errors in `message`, which is about `files`: a test file, and then its helpers.
pub fn diagnostics(message: &str, files: &[&Path]) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    for line in message.lines() {
        let is_headline = HEADLINE.is_match(line);
        let begins = is_headline || PREAMBLE.is_match(line);
        if found.last().is_none_or(|last| begins && !last.headline.is_empty()) {
            found.push(Diagnostic::default());
        }
        let last = found.last_mut().expect("there is one");
        last.text += &format!("{line}\n");
        if is_headline {
            last.headline = line.to_owned();
        }
        // The line that includes a faulty header is not at fault itself.
        if !line.trim_start().trim_start_matches("In file included ").starts_with("from ") {
            let both = last.place.into_iter().chain(place(line, files));
            last.place = both.min_by_key(|it| it.file > 0);
        }
    }
    let is_warning = |it: &str| it.starts_with("warning") || it.contains(": warning: ");
    found.retain(|it| !it.headline.is_empty() && !is_warning(&it.headline));
    found
}

fn place(line: &str, files: &[&Path]) -> Option<Place> {
    PLACE.captures_iter(line).find_map(|found| {
        // A framework may build a file in another folder, but a module's name is that of its folder.
        let named = Path::new(&found[1]);
        let parts = if named.ends_with("mod.rs") { 2 } else { 1 };
        let is_it = |own: &&Path| own.iter().rev().take(parts).eq(named.iter().rev().take(parts));
        let column = found.get(3).and_then(|it| it.as_str().parse().ok());
        Some(Place { file: files.iter().position(is_it)?, line: found[2].parse().ok()?, column })
    })
}

impl Diagnostic {
    /// What is wrong, without the place and the word "error".
    pub fn reason(&self) -> &str {
        let after_word = self.headline.split_once("error").and_then(|(_, it)| it.split_once(": "));
        let after_place = self.headline.split_once(": ");
        after_word.or(after_place).map_or(&*self.headline, |(_, reason)| reason).trim()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_belongs_to_the_first_line_of_the_test_file_that_it_names() {
        let gcc = "In file included from tests/t.cpp:1:\ns.h: In instantiation of 'f':\n\
            tests/t.cpp:9:4:   required from here\ns.h:2:1: error: no match\n    2 | x\n\
            tests/t.cpp:3:1: warning: unused\ntests/t.cpp: In function 'g':\n\
            tests/t.cpp:12:7: error: 'm' was not declared\ntests/t.cpp:2:1: note: see here\n\
            /usr/bin/ld: t.o: in function `h':\n/w/tests/t.cpp:15: undefined reference to `k()'\n\
            collect2: error: ld returned 1 exit status";
        let found = diagnostics(gcc, &["tests/t.cpp", "tests/s.h"].map(Path::new));
        let found = Vec::from_iter(
            found.iter().map(|it| (it.place.map(|it| (it.line, it.column)), it.reason())),
        );
        let wanted = [
            (Some((9, Some(4))), "no match"),
            (Some((12, Some(7))), "'m' was not declared"),
            (Some((15, None)), "undefined reference to `k()'"),
            (None, "ld returned 1 exit status"),
        ];
        assert_eq!(found, wanted);
    }
}
