//! What a code host should point out in a result, and at which line of the program.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{plain, wording};
use crate::results::{CaseResult, ProgramResult, Redacted, SourceLine};
use crate::text::pattern;
use crate::verdict::Verdict;

/// A remark that a code host shows on a run, beside a line of the program if it has one.
#[derive(Debug)]
pub struct Annotation {
    pub title: String,
    pub message: String,
    /// Its file is as the compiler or the stack trace names it.
    pub location: Option<SourceLine>,
    /// Whether it is about a likely bug, and not about a failure.
    pub is_warning: bool,
}

/// How compilers begin an error, each tried only if those before it found none.
static ERROR_PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"(?m)^error.*\n *--> (?<file>.+?):(?<line>\d+):(?<column>\d+)$",
        r"(?m)^(?<file>\S.*?):(?<line>\d+):(?:(?<column>\d+):)? (?:fatal )?error\b",
        r#"(?m)^ *File "(?<file>.+)", line (?<line>\d+)"#,
        // Go and Node do not say "error".
        r"(?m)^(?<file>\S.*?\.(?:go|[cm]?js)):(?<line>\d+)(?::(?<column>\d+): |$)",
    ]
    .map(pattern)
});

/// The annotations for a result, the most important first. An accepted program has only warnings.
pub fn of(result: &Redacted<ProgramResult>) -> Vec<Annotation> {
    let warn = |message: &String, location| Annotation {
        title: format!("{}: a likely bug", result.problem),
        message: message.clone(),
        location,
        is_warning: true,
    };
    let mut annotations = errors(result);
    if let Some(hint) = result.hint.as_ref().filter(|_| result.verdict != Verdict::Je) {
        match annotations.first_mut() {
            Some(first) if first.message.contains(&hint.text) => {}
            // It comes first, since a host cuts a long message.
            Some(first) => first.message = format!("Hint: {}\n{}", hint.text, first.message),
            None => annotations.push(warn(&hint.text, None)),
        }
    }
    annotations.extend(result.warnings.iter().map(|it| warn(&it.text, it.source.clone())));
    annotations
}

fn errors(result: &Redacted<ProgramResult>) -> Vec<Annotation> {
    let title = wording::headline(result);
    let annotate = |message, location| Annotation {
        title: title.clone(),
        message,
        location,
        is_warning: false,
    };
    let message = result.message.as_deref().unwrap_or_default();
    let mut annotations: Vec<_> = match result.verdict {
        Verdict::Ac => return Vec::new(),
        Verdict::Je => vec![annotate(format!("{message}\n{}", wording::NOT_A_ZERO), None)],
        _ if result.is_unbuilt() => {
            let errors = compile_errors(message).into_iter();
            errors.map(|(location, error)| annotate(error.into(), Some(location))).collect()
        }
        _ => {
            let crash = |case: &CaseResult| {
                let location = case.detail.as_ref()?.source.clone()?;
                Some(annotate(describe(case), Some(location)))
            };
            result.cases.iter().filter_map(crash).collect()
        }
    };
    annotations.dedup_by(|a, b| a.location == b.location);
    if annotations.is_empty() {
        let message = result.main_failure().map(describe);
        let unbuilt = result.is_unbuilt().then(|| result.trimmed_message().to_owned());
        let message = message.or(unbuilt).unwrap_or_else(|| plain::program(result));
        annotations.push(annotate(message, None));
    }
    annotations
}

fn describe(case: &CaseResult) -> String {
    let hint = case.hint.as_ref().map(|hint| format!("\nHint: {}", hint.text));
    wording::named_reason(case) + &hint.unwrap_or_default()
}

/// The location of each error in a compiler's `message`, with its text up to the next error.
pub(super) fn compile_errors(message: &str) -> Vec<(SourceLine, &str)> {
    let Some(pattern) = ERROR_PATTERNS.iter().find(|pattern| pattern.is_match(message)) else {
        return Vec::new();
    };
    let start = |found: &Captures| found.get(0).map_or(0, |all| all.start());
    let found: Vec<_> = pattern.captures_iter(message).collect();
    let ends = found.iter().skip(1).map(start).chain([message.len()]);
    let error = |(found, end): (&Captures, usize)| {
        let number = |name| found.name(name)?.as_str().parse().ok();
        let (line, column) = (number("line")?, number("column"));
        let location = SourceLine { file: found["file"].into(), line, column, context: Vec::new() };
        Some((location, message[start(found)..end].trim_end()))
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
        for (message, locations) in [
            (rust, "src/a b.rs:12:5"),
            (gcc, "a.c:3:7 b.h:4:1"),
            ("Main.java:9: error: ';' expected", "Main.java:9:0"),
            ("  File \"a.py\", line 2\n    x(\nSyntaxError: no", "a.py:2:0"),
            ("# command-line-arguments\n./a.go:5:2: undefined: x", "./a.go:5:2"),
            ("a.js:3\nlet let\n\nSyntaxError: no", "a.js:3:0"),
            ("a.c:1:2: warning: w\nld: undefined reference to `f'", ""),
        ] {
            let show = |(location, _): &(SourceLine, _)| {
                format!("{}:{}:{}", location.file, location.line, location.column.unwrap_or(0))
            };
            let found: Vec<_> = compile_errors(message).iter().map(show).collect();
            assert_eq!(found.join(" "), locations);
        }
        assert_eq!(compile_errors(gcc)[0].1, "a.c:3:7: error: x\n 3 | y");
    }
}
