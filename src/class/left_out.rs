//! Tells a program that lacks a part from one whose part we failed to find.

use std::path::Path;

use crate::language::Languages;
use crate::results::ProgramResult;
use crate::units::Points;
use crate::verdict::Verdict;

/// What compilers and runtimes say, in lower case, in a line that names a file or a module.
const LACKS: [&str; 8] = [
    "no such file",
    "file not found",
    "no module named",
    "cannot find module",
    "symbol:",
    "does not exist",
    "is not in ",
    "couldn't read",
];

/// Why `result` may be our fault: it lacks what may be among the student's `unmatched` files.
pub fn missed_part(
    result: &ProgramResult,
    unmatched: &[String],
    languages: &Languages,
) -> Option<String> {
    let stderr = result.cases.iter().filter_map(|case| case.detail.as_ref()?.stderr.as_ref());
    let words = match result.verdict {
        Verdict::Ce => result.message.clone()?,
        Verdict::Re if result.score == Some(Points::ZERO) => {
            stderr.take(1).flat_map(|it| it.lines.clone()).collect::<Vec<_>>().join("\n")
        }
        _ => return None,
    };
    let words = words.to_lowercase();
    let is_unlinked =
        |line: &str| line.contains("undefined reference") && !line.ends_with("`main'");
    let may_be_it = |name: &&String| {
        let path = Path::new(name);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let names_it = |line: &str| {
            LACKS.iter().any(|lack| line.contains(lack))
                && line
                    .split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
                    .any(|it| it == stem)
        };
        let is_linked = languages.of(path).is_some_and(|language| !language.headers.is_empty());
        let is_code = languages.iter().any(|it| it.is_source(path) || it.is_header(path));
        is_code && words.lines().any(|line| names_it(line) || (is_linked && is_unlinked(line)))
    };
    let name = unmatched.iter().find(may_be_it)?;
    let compiler = result.message.as_deref().unwrap_or_default();
    Some(format!(
        "the program lacks a part, which may be {name}: that was not built with it\n{compiler}"
    ))
}
