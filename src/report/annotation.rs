//! What a code host should point out in a result, and at which line of the program.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::{plain, wording};
use crate::results::{CaseResult, ProgramResult, Redacted};
use crate::verdict::Verdict;

pub struct Annotation {
    pub title: String,
    pub message: String,
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// As the compiler or the trace names it.
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}

/// How compilers begin an error, each tried only if those before it found none.
static ERRORS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"(?m)^error.*\n *--> (?<file>.+?):(?<line>\d+):(?<column>\d+)$",
        r"(?m)^(?<file>\S.*?):(?<line>\d+):(?:(?<column>\d+):)? (?:fatal )?error\b",
        r#"(?m)^ *File "(?<file>.+)", line (?<line>\d+)"#,
        // Go and Node do not say "error".
        r"(?m)^(?<file>\S.*?\.(?:go|[cm]?js)):(?<line>\d+)(?::(?<column>\d+): |$)",
    ]
    .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
});

/// The weightiest first; none for an accepted program.
pub fn of(result: &Redacted<ProgramResult>) -> Vec<Annotation> {
    let note = |message, place| Annotation { title: wording::headline(result), message, place };
    let message = result.message.as_deref().unwrap_or_default();
    let mut found: Vec<_> = match result.verdict {
        Verdict::Ac => return Vec::new(),
        Verdict::Je => vec![note(format!("{message}\n{}", wording::NOT_A_ZERO), None)],
        Verdict::Ce => {
            compile_errors(message).into_iter().map(|(at, it)| note(it.into(), Some(at))).collect()
        }
        _ => {
            let crashes = result.cases.iter().filter_map(|case| Some((case, crash(case)?)));
            crashes.map(|(case, at)| note(explain(case), Some(at))).collect()
        }
    };
    found.dedup_by(|a, b| a.place == b.place);
    if found.is_empty() {
        let failed = result.cases.iter().find(|case| case.verdict.is_failure());
        let message = result.shown_failure().or(failed).map(explain);
        found.push(note(message.unwrap_or_else(|| plain::program(result)), None));
    }
    found
}

fn explain(case: &CaseResult) -> String {
    let hint = case.hint.as_ref().map(|hint| format!("\nHint: {}", hint.text));
    format!("{}: {}{}", case.name, wording::reason(case), hint.unwrap_or_default())
}

fn crash(case: &CaseResult) -> Option<Place> {
    let source = case.detail.as_ref()?.source.as_ref()?;
    Some(Place { file: source.file.clone(), line: source.line, column: source.column })
}

/// Each with the compiler's words from there to the next error.
fn compile_errors(message: &str) -> Vec<(Place, &str)> {
    let Some(pattern) = ERRORS.iter().find(|pattern| pattern.is_match(message)) else {
        return Vec::new();
    };
    let start = |found: &Captures| found.get(0).map_or(0, |all| all.start());
    let found: Vec<_> = pattern.captures_iter(message).collect();
    let ends = found.iter().skip(1).map(start).chain([message.len()]);
    let error = |(found, end): (&Captures, usize)| {
        let number = |name| found.name(name)?.as_str().parse().ok();
        let place =
            Place { file: found["file"].into(), line: number("line")?, column: number("column") };
        Some((place, message[start(found)..end].trim_end()))
    };
    found.iter().zip(ends).filter_map(error).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_errors_are_found_and_its_warnings_are_not() {
        let rust = "warning: w\n --> a.rs:1:1\n\nerror[E0308]: no\n  --> src/a b.rs:12:5\n   |";
        let gcc = "a.c: In function 'f':\na.c:1:2: warning: w\na.c:3:7: error: x\n 3 | y\nb.h:4:1: fatal error: z";
        for (message, places) in [
            (rust, "src/a b.rs:12:5"),
            (gcc, "a.c:3:7 b.h:4:1"),
            ("Main.java:9: error: ';' expected", "Main.java:9:0"),
            ("  File \"a.py\", line 2\n    x(\nSyntaxError: no", "a.py:2:0"),
            ("# command-line-arguments\n./a.go:5:2: undefined: x", "./a.go:5:2"),
            ("a.js:3\nlet let\n\nSyntaxError: no", "a.js:3:0"),
            ("a.c:1:2: warning: w\nld: undefined reference to `f'", ""),
        ] {
            let show = |(at, _): &(Place, _)| {
                format!("{}:{}:{}", at.file, at.line, at.column.unwrap_or(0))
            };
            let found: Vec<_> = compile_errors(message).iter().map(show).collect();
            assert_eq!(found.join(" "), places);
        }
        assert_eq!(compile_errors(gcc)[0].1, "a.c:3:7: error: x\n 3 | y");
    }
}
