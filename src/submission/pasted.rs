//! Tells code from prose, in a text into which a program may have been pasted.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::Languages;

/// How many lines of a document are sought in the sources.
const MAX_STATEMENTS: usize = 200;
/// A script has no entry point, but it reads and it prints.
const MIN_CALLS: usize = 2;
/// On a single line it takes more, as `sqrt(n) * log(n)` is none.
const MIN_CALLS_ON_ONE_LINE: usize = 3;

/// A line that ends in a call. A name of one letter is more likely that of `O(n)`.
static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)\w\w\(.*\)[;: \r]*$").expect("a valid pattern"));

static CALL_START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w\w\(").expect("a valid pattern"));

/// A line that begins a function, a loop or a branch.
static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?m)^[ \t]*(def|for|while|if|elif) .*[(=<>\[].*:[ \r]*$|^.*\w ?\(.*\) ?\{[ \r]*$";
    Regex::new(pattern).expect("a valid pattern")
});
/// A line that returns, counts or assigns. With only a number, as in `sum = 5`, it may be output.
static STEP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^[ \t]*(return (\S+[ \r]*|.*[-+*/%<>=(\[].*)|\w+(\+\+|--);?[ \r]*|([\w<>*]+,? ){0,2}[\w.\[\]]+ ?([-+*/%]=|= ?[^=\n]*[a-zA-Z]).*)$";
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether `text` seems to be source, or to hold some.
pub fn reads_as_source(text: &str, languages: &Languages) -> bool {
    languages.iter().any(|language| language.has_entry(text))
        || CALL.find_iter(text).enumerate().any(|(index, line)| {
            index + 1 >= MIN_CALLS
                || CALL_START.find_iter(line.as_str()).count() >= MIN_CALLS_ON_ONE_LINE
        })
}

/// Whether `text` seems to hold source that it does not just quote from `sources`.
pub fn has_other_code(text: &str, sources: impl FnOnce() -> String, languages: &Languages) -> bool {
    // Settings are assignments too, so those count only beside other code.
    let is_code = reads_as_source(text, languages) || (BLOCK.is_match(text) && STEP.is_match(text));
    if !is_code {
        return false;
    }
    // A word processor changes the spaces, the quotes, the dashes and the first letter of a line.
    let bare = |text: &str| {
        let text = text.to_ascii_lowercase().replace(['–', '—'], "-");
        text.replace(|c: char| !c.is_ascii_graphic() || "\"'".contains(c), "")
    };
    let known = bare(&sources());
    let is_known = |line: &str| {
        // A listing may number its lines.
        known.contains(bare(line).trim_start_matches(|c: char| c.is_ascii_digit()))
    };
    let is_new =
        |kind: &Regex| kind.find_iter(text).take(MAX_STATEMENTS).any(|it| !is_known(it.as_str()));
    known.is_empty() || [&*CALL, &*BLOCK, &*STEP].into_iter().any(is_new)
}
