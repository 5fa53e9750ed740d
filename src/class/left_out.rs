//! Tells a program that lacks a part from one whose part we failed to find.

use std::path::Path;

use crate::language::{Language, Languages};
use crate::results::ProgramResult;
use crate::submission::{SourceFile, is_aside};
use crate::text;
use crate::units::{MIB, Points};
use crate::verdict::Verdict;

/// What comes before the name of a module that a compiler or a runtime cannot find.
const NO_MODULE: [&str; 5] = [
    "No module named",
    "Cannot find module",
    "file not found for module",
    "symbol:",
    "error: package",
];

/// Why `result` may be our fault: it lacks what one of the student's `spare` files has.
pub fn missed_part(
    result: &ProgramResult,
    spare: &[SourceFile],
    languages: &Languages,
) -> Option<String> {
    // What a program says on a hidden case must not choose the words of its feedback.
    let visible = result.cases.iter().filter(|case| !case.hidden);
    let mut stderr = visible.filter_map(|case| case.detail.as_ref()?.stderr.as_ref());
    let said = match result.verdict {
        Verdict::Ce => result.message.clone()?,
        Verdict::Re if result.score == Some(Points::ZERO) => stderr.next()?.lines.join("\n"),
        _ => return None,
    };
    let symbols: Vec<_> = said.lines().filter_map(unlinked).collect();
    let may_be_it = |file: &&SourceFile| {
        let language = languages.of(&file.name);
        let is_module =
            language.is_some() && said.lines().any(|line| lacks_module(line, &file.name));
        let is_linked = language.is_some_and(|language| {
            !language.headers.is_empty() && has_any(&file.path, language, &symbols)
        });
        is_module || is_linked || said.lines().any(|line| lacks_header(line, &file.name))
    };
    let name =
        spare.iter().filter(|file| !is_aside(&file.name)).take(200).find(may_be_it)?.name.display();
    let compiler = result.message.as_deref().unwrap_or_default();
    Some(format!(
        "the program lacks a part, which may be {name}: that was not built with it\n{compiler}"
    ))
}

/// Whether the source at `path` is a helper, and has one of `symbols` in it.
fn has_any(path: &Path, language: &Language, symbols: &[&str]) -> bool {
    if symbols.is_empty() {
        return false;
    }
    let source = text::read(path, MIB).unwrap_or_default();
    !language.has_entry(&source) && words(&source).any(|word| symbols.contains(&word))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn lacks_module(line: &str, file: &Path) -> bool {
    let mut named =
        NO_MODULE.iter().filter_map(|start| line.split_once(start)).flat_map(|it| words(it.1));
    named.any(|word| file.file_stem().is_some_and(|stem| stem == word))
}

/// On Windows and macOS, `grid.h` finds `Grid.h`.
fn lacks_header(line: &str, file: &Path) -> bool {
    let wanted =
        line.split_once("fatal error: ").and_then(|(_, rest)| rest.split_once(": No such file"));
    let names = wanted.and_then(|(wanted, _)| Path::new(wanted).file_name()).zip(file.file_name());
    names.is_some_and(|(wanted, own)| wanted.eq_ignore_ascii_case(own))
}

/// `add` from ``undefined reference to `maths::add(int)'``.
fn unlinked(line: &str) -> Option<&str> {
    words(line.split_once("undefined reference to ")?.1.split('(').next()?).next_back()
}
