//! The first error in a compiler's message, and whether two are the same mistake.

use std::sync::LazyLock;

use regex::Regex;

use super::gist::gist;
use crate::language::scan::identifiers;
use crate::results::ProgramResult;
use crate::text::pattern;

/// Where an error's own words stand. Each is tried only if those before it found none.
static ERRORS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        // The linker says more than the compiler that reports its failure.
        r"(?m)\b((?:undefined reference to|multiple definition of) `[^']*'|(?:undefined|duplicate) symbol: .*)",
        r"(?m)^((?:Syntax|Indentation|Tab)Error: .*)",
        r"(?m)^(?:\S.*?: )??(?:fatal )?error(?:\[\w+\])?: (.*)",
        r"(?m)^\S+:\d+(?::\d+)?: (.*)",
        r"(?m)^([^#\s].*)",
    ]
    .map(pattern)
});
/// What a compiler adds about the surroundings: a suggestion, an alias, or the token that follows.
static ASIDES: LazyLock<Regex> = LazyLock::new(|| {
    let following = r"^(?<kept>expected .*?)(?: before | after | at end of |, found ).*";
    pattern(&format!(r"[;.] [Dd]id you mean.*\?| [{{(]aka .*?[}})]|{following}"))
});

/// The first error of a program that does not compile.
pub struct FirstError<'a> {
    /// The compiler's words, without their file and line.
    pub text: &'a str,
    words: Vec<String>,
    program: &'a ProgramResult,
}

impl<'a> FirstError<'a> {
    pub fn of(program: &'a ProgramResult) -> Self {
        let message = program.trimmed_message();
        let found = ERRORS.iter().find_map(|pattern| pattern.captures(message)?.get(1));
        let text = found.map_or(message, |found| found.as_str().trim_end());
        let gist = gist(&ASIDES.replace_all(text, "$kept"));
        Self { text, words: gist.split_whitespace().map(str::to_owned).collect(), program }
    }

    /// Not every compiler quotes names, so words may also differ if each is its program's own.
    pub fn is_like(&self, other: &Self) -> bool {
        let pairs = || self.words.iter().zip(&other.words).filter(|(a, b)| a != b);
        self.words.len() == other.words.len()
            && 2 * pairs().count() <= self.words.len()
            && pairs().all(|(a, b)| self.is_own(a) && other.is_own(b))
    }

    /// Whether the first name in `word`, such as `total` in `total(int)`, is in the program.
    fn is_own(&self, word: &str) -> bool {
        let is_telling = word.contains(['\'', '*']);
        let Some(name) = identifiers(word).next().filter(|_| !is_telling) else { return false };
        let mut texts = self.program.sources.iter().map(|file| &file.text);
        name == "_" || texts.any(|text| identifiers(text).any(|it| it == name))
    }
}
