//! Which warnings to ask a compiler of C or C++ for, and which of them point at bugs.

use regex::{Captures, regex};

use super::definition::Language;
use super::trace::Location;

/// gcc and clang both know these. In gcc, `-Wuninitialized` includes `-Wmaybe-uninitialized`.
const FLAGS: [&str; 7] = [
    "-Wformat",
    "-Wuninitialized",
    "-Wreturn-type",
    "-Wparentheses",
    "-Wempty-body",
    "-Wmisleading-indentation",
    "-Waddress",
];

/// The families of warnings that gcc finds only, or far more often, when it optimises.
const OF_THE_OPTIMISER: [&str; 14] = [
    "uninitialized",
    "array-bounds",
    "stringop",
    "format-overflow",
    "format-truncation",
    "aggressive-loop",
    "strict-",
    "null",
    "use-after-free",
    "dangling-pointer",
    "-larger-than",
    "restrict",
    "return-local-addr",
    "unused-result",
];

const NEEDS_TEXT: &str =
    "The format needs the address of a text here. For one character, use `%c`.";
const NEEDS_ADDRESS: &str = "`scanf` needs the variable's address. Is a `&` missing?";
pub const ENDS_AT_ONCE: &str = "The `;` ends this statement, so the code after it is not its body.";

/// How surely a warning points at a bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// It is a bug even in a program that passes.
    High,
    /// Correct programs draw it too, so it is worth a look only in one that fails.
    Fair,
}

/// A compiler's warning that points at a bug.
#[derive(Debug, Clone)]
pub struct BugWarning {
    pub location: Location,
    /// The compiler's own words.
    pub words: String,
    /// The line of code that the compiler quotes, if it does.
    pub code: Option<String>,
    /// What the warning means, for a beginner and in whole sentences.
    pub meaning: String,
    pub likelihood: Likelihood,
    /// The variable, if the warning is that one is not set.
    pub unset: Option<String>,
}

impl BugWarning {
    /// Whether a format will take a plain value for an address, as when `scanf` lacks a `&`.
    pub fn lacks_address(&self) -> bool {
        [NEEDS_TEXT, NEEDS_ADDRESS].contains(&&*self.meaning)
    }
}

impl Language {
    /// Further `flags` that have the compiler warn of likely bugs.
    pub fn warning_flags(&self) -> &'static [&'static str] {
        let has = |flag: &str| self.flags.iter().any(|it| it == flag);
        // Under `-Wall -Werror`, a program that builds has no such warning.
        let is_needless = has("-w") || (has("-Wall") && has("-Werror"));
        if self.is_c_family() && !is_needless { &FLAGS } else { &[] }
    }
}

/// Whether this word of a command makes errors of some warnings.
pub fn is_strict(word: &str) -> bool {
    word.contains("-Werror") || word.contains("-pedantic-errors")
}

/// Whether a compiler's `output` has a warning, an error that was one, or a complaint of a flag.
pub fn mentions_warning(output: &str) -> bool {
    output.contains("warning") || output.contains("-W")
}

/// If all the errors in `message` are warnings under `-Werror`, their options.
pub fn promoted(message: &str) -> Option<Vec<&str>> {
    let errors = message.lines().filter(|line| line.contains(": error: "));
    let options = errors.map(|line| Some(line.rsplit_once(" [-Werror")?.1));
    options.collect::<Option<Vec<_>>>().filter(|options| !options.is_empty())
}

/// Whether the warning with this `option` is one that often comes of optimising.
pub fn is_of_the_optimiser(option: &str) -> bool {
    OF_THE_OPTIMISER.iter().any(|family| option.contains(family))
}

/// The warnings in the `output` of gcc or clang that point at bugs.
pub fn bug_warnings(output: &str) -> Vec<BugWarning> {
    let (mut found, mut is_in_main) = (Vec::new(), false);
    // A warning or an error has its place, its words and its option.
    let headline = regex!(
        r"^(.+?:[0-9]+:[0-9]+): (?:warning|error): (.*?)(?: \[-W(?:error[=,]?)?(?:-W)?(.*)\])?$"
    );
    let mut lines = output.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some((_, function)) = line.split_once(": In ") {
            let function = with_backticks(function);
            is_in_main = function.contains("`main`") || function.contains(" main(");
        }
        let Some(parts) = headline.captures(line) else { continue };
        let Some(location) = Location::parse(&parts[1]) else { continue };
        let quoted = lines.peek().and_then(|next| next.split_once(" | "));
        let code = quoted.filter(|it| it.0.trim().parse() == Ok(location.line)).map(|it| it.1);
        let (words, option) =
            (with_backticks(&parts[2]), parts.get(3).map_or("", |it| it.as_str()));
        // In C90, a `main` without `return` draws this, and its exit code is explained elsewhere.
        if is_in_main && option == "return-type" {
            continue;
        }
        let unset = words.split('`').nth(1).filter(|_| option.ends_with("uninitialized"));
        let judged = match unset {
            Some(name) => of_unset(name, option),
            None => of_other(option, &words, code.unwrap_or_default().trim()),
        };
        if let Some((meaning, likelihood)) = judged {
            let (unset, code) = (unset.map(Into::into), code.map(Into::into));
            found.push(BugWarning { location, words, code, meaning, likelihood, unset });
        }
    }
    found
}

/// The compiler's quotation marks depend on the locale.
fn with_backticks(words: &str) -> String {
    words.replace(['\'', '‘', '’'], "`")
}

fn of_unset(name: &str, option: &str) -> Option<(String, Likelihood)> {
    let (is, likelihood) = match option {
        "uninitialized" => ("is", Likelihood::High),
        _ => ("may be", Likelihood::Fair),
    };
    // A name such as `<anonymous>` or `*(int*)((char*)&a + 4)` is the optimiser's own.
    let is_students = !name.contains(['<', '(', '$']);
    is_students.then(|| (format!("`{name}` {is} used before it has a value."), likelihood))
}

fn of_other(option: &str, words: &str, code: &str) -> Option<(String, Likelihood)> {
    use Likelihood::{Fair, High};
    let says = |text| words.contains(text);
    let (meaning, likelihood) = match option {
        "format=" | "format" if format_types(words).is_some() => return of_format(words),
        "format=" | "format-insufficient-args" if says("a matching") || says("conversions") => {
            ("The format asks for more values than it is given.", High)
        }
        "format-extra-args" => ("The format has no `%` for one of the values.", Fair),
        "return-type" if says("non-void") => {
            ("This function can end without returning a value. Give every path a `return`.", High)
        }
        // In a loop, as in `while (c = next())`, it is often meant.
        "parentheses" if says("assignment") => (
            "`=` assigns, and does not compare. Did you mean `==`?",
            if code.contains("while") || code.starts_with("for") { Fair } else { High },
        ),
        "parentheses" if says("X<=Y<=Z") => {
            ("Comparisons cannot be chained. Write `a < b && b < c`.", High)
        }
        "empty-body" | "misleading-indentation" if ends_at_once(option, words, code) => {
            (ENDS_AT_ONCE, High)
        }
        "address" | "string-compare" if says("string literal") => {
            ("This compares addresses, and not texts. Use `strcmp`.", High)
        }
        "" | "pointer-integer-compare" if says("between pointer and integer") => (
            match compares_literal(code) {
                true => {
                    "This compares an address with a number. A single character is written as 'a', not \"a\"."
                }
                false => "This compares an address, such as a whole array, with a number.",
            },
            High,
        ),
        "int-conversion" => ("An address and a plain value are mixed up here.", Fair),
        "return-local-addr" | "return-stack-address" => {
            ("This returns the address of a variable that ends with the function.", High)
        }
        _ => return None,
    };
    Some((meaning.into(), likelihood))
}

/// Whether a string is on either side of a comparison in `code`.
fn compares_literal(code: &str) -> bool {
    let code = String::from_iter(code.split_whitespace());
    ["==\"", "!=\"", "\"==", "\"!="].iter().any(|it| code.contains(it))
}

/// Whether the warning is about `if (…);`, or a loop of that form.
fn ends_at_once(option: &str, words: &str, code: &str) -> bool {
    match option {
        "empty-body" => !words.contains("`else`") && !words.contains("`do`"),
        _ => {
            let mut depth = 0;
            let closes = |c: char| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                c == ')' && depth == 0
            };
            let after = code.find(closes).map_or("", |end| code[end + 1..].trim_start());
            after.starts_with(';') && !words.contains("`else`")
        }
    }
}

/// The type that a format wants, the one that it gets, and what that is another name for.
fn format_types(words: &str) -> Option<Captures<'_>> {
    regex!("type `([^`]*)`.* has type `([^`]*)`(?: .aka `([^`]*)`)?").captures(words)
}

fn of_format(words: &str) -> Option<(String, Likelihood)> {
    let types = format_types(words)?;
    let (wanted, given) = (&types[1], types.get(3).or(types.get(2))?.as_str());
    let is_scanned = wanted.ends_with('*');
    let kinds = [wanted, given].map(|it| integer_bits(it.trim_end_matches(['*', ' '])));
    let likelihood = match kinds {
        // An array and its address are the same address, so `scanf("%s", &word)` works.
        _ if given.starts_with("char (*)[") || wanted.starts_with("void") => return None,
        _ if is_scanned && !given.contains('*') => {
            let remedy = match wanted.starts_with("char") && !words.contains("%c") {
                true => NEEDS_TEXT,
                false => NEEDS_ADDRESS,
            };
            return Some((remedy.into(), Likelihood::High));
        }
        _ if is_scanned != given.contains('*') => Likelihood::High,
        [Some(wanted), Some(given)] if wanted == given => return None,
        // That is what `strlen` and `size` give, and it fits.
        [Some(_), _] if ["long unsigned int", "unsigned long"].contains(&given) => return None,
        [Some(_), Some(_)] if !is_scanned => Likelihood::Fair,
        _ => Likelihood::High,
    };
    Some(("The format does not fit the type of its value.".into(), likelihood))
}

fn integer_bits(name: &str) -> Option<u32> {
    let words = name.split(' ').filter(|it| !["const", "signed", "unsigned"].contains(it));
    match words.collect::<Vec<_>>()[..] {
        ["char"] => Some(8),
        ["short"] | ["short", "int"] => Some(16),
        [] | ["int"] => Some(32),
        ["long"] | ["long", "int" | "long"] | ["long", "long", "int"] => Some(64),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Likelihood::{Fair, High};
    use super::*;

    #[test]
    fn the_words_of_clang_are_read_too() {
        let likelihood = |warning: &str| {
            bug_warnings(&format!("p.c:3:5: {warning}")).first().map(|it| it.likelihood)
        };
        for (warning, wanted) in [
            ("warning: variable 'n' is uninitialized when used here [-Wuninitialized]", Some(High)),
            (
                "error: variable 'n' is used uninitialized whenever 'if' condition is false [-Werror,-Wsometimes-uninitialized]",
                Some(Fair),
            ),
            (
                "warning: format specifies type 'int *' but the argument has type 'int' [-Wformat]",
                Some(High),
            ),
            (
                "warning: format specifies type 'int' but the argument has type 'size_t' (aka 'unsigned long') [-Wformat]",
                None,
            ),
            (
                "warning: non-void function does not return a value in all control paths [-Wreturn-type]",
                Some(High),
            ),
            (
                "warning: using the result of an assignment as a condition without parentheses [-Wparentheses]",
                Some(High),
            ),
            ("warning: if statement has empty body [-Wempty-body]", Some(High)),
            ("warning: unused variable 'n' [-Wunused-variable]", None),
        ] {
            assert_eq!(likelihood(warning), wanted, "{warning}");
        }
    }
}
