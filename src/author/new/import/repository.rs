//! Divides an assignment's repository between the instructor, whose tests are laid over every
//! submission, and the students.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::shell;
use super::source::{Source, extension, is_hidden};
use crate::author::new::draft::{CANDIDATE, Content, Draft};
use crate::language::Languages;
use crate::submission::{SourceFile, is_makefile, without_build_products};
use crate::{layout, text};

const GIVEN: &str = "include/default";
/// So many of a repository's folders are enough to tell its top.
const MAX_GLOBS: usize = 8;
const STATEMENTS: [&str; 4] = [".docs/instructions.md", "README.md", "Readme.md", "readme.md"];

/// Whether its name says that a file is a test, or a test's data.
pub fn is_test(name: &Path) -> bool {
    let is_marked = |part: &std::ffi::OsStr| {
        let part = part.to_string_lossy();
        let stem = part.split('.').next().unwrap_or_default();
        let lower = stem.to_lowercase();
        ["test", "expected", "catch", "doctest", "conftest", "__tests__"]
            .iter()
            .any(|it| lower.starts_with(it))
            || ["_test", "-test", "_tests", "Test", "Tests", "Tester"]
                .iter()
                .any(|it| stem.ends_with(it))
            || part.contains(".test.")
    };
    name.iter().any(is_marked) || layout::is_case_data(&extension(name))
}

/// Takes from `source` what `commands` need. Each of them is all that one test runs.
pub fn add_tests(
    draft: &mut Draft,
    source: &Source,
    languages: &Languages,
    commands: &[String],
    is_public: bool,
) {
    let named = BTreeSet::from_iter(commands.iter().flat_map(|it| shell::names(it)));
    let is_script = |name: &Path| extension(name) == "sh" || languages.of(name).is_some();
    let is_program = |name: &Path| {
        // Where a student's only source is called `test.py`, it is no test.
        let mut code = source.written().filter(|it| languages.of(it).is_some());
        languages.of(name).is_some()
            && code.all(|it| it == name)
            && commands.iter().all(|it| !it.contains("pytest") && !it.contains("unittest"))
            && name.parent() == Some(Path::new(""))
    };
    let tests_by_make = commands.iter().any(|it| shell::is_make_test(it));
    let is_given = |name: &&PathBuf| {
        let is_tool = tests_by_make && is_makefile(name);
        (is_test(name) || is_tool)
            && !is_program(name)
            && ((is_public && !source.is_used(name)) || named.contains(*name))
    };
    let given = handed_in(source, source.written().filter(is_given));
    for SourceFile { name, path } in &given {
        draft.add_file(Path::new(GIVEN).join(name), Content::Copy(path.clone()));
    }
    if !given.is_empty() {
        let names = text::list(given.iter().map(|it| it.name.display()));
        draft.advice.push(format!("The files in {GIVEN}/ replace a student's own: {names}. Delete any that students write."));
    }
    // Hidden files are dropped from submissions, so every run gets them from the problem.
    for name in named.iter().filter(|name| is_hidden(name)) {
        if let Some(content) = source.copy(name) {
            draft.add_data(name, content);
        }
    }
    let is_absent = |name: &&PathBuf| {
        is_script(name)
            && !source.has(name)
            && (is_hidden(name) || (is_test(name) && !is_program(name) && !source.files.is_empty()))
    };
    for name in named.iter().filter(is_absent) {
        draft.losses.push(format!(
            "{} is not among the imported files; put it in {GIVEN}/, unless students write it",
            name.display()
        ));
    }
    let stays_at_top = commands.iter().all(|it| !it.contains("cd ") && !it.contains(" -C"));
    let own = named.iter().filter(|name| {
        stays_at_top
            && is_script(name)
            && !is_hidden(name)
            && given.iter().all(|it| it.name != **name)
            && name.iter().all(|part| part.to_str().is_some_and(|it| !it.contains(['[', '{'])))
            && (!is_test(name) || is_program(name))
    });
    let is_always_needed =
        |name: &&PathBuf| commands.iter().all(|it| shell::names(it).any(|it| it == **name));
    let (needed, others): (Vec<_>, Vec<_>) = own.partition(is_always_needed);
    let layout =
        source.written().filter(|it| is_public && languages.of(it).is_some() && !is_test(it));
    set_submit(draft, &needed, others.into_iter().chain(layout));
    let is_given = |name: &Path| given.iter().any(|it| it.name == name);
    if is_public {
        add_candidate(draft, source, languages, |name| !is_given(name));
    }
}

/// The whole submission counts. The `needed` files, or else globs like the `others`, tell its top.
pub fn set_submit<'a>(
    draft: &mut Draft,
    needed: &[&PathBuf],
    others: impl Iterator<Item = &'a PathBuf>,
) {
    let glob = |name: &PathBuf| name.with_file_name(format!("*.{}", extension(name)));
    let is_plain =
        |name: &&PathBuf| needed.is_empty() && !name.to_string_lossy().contains(['[', '{']);
    let globs = BTreeSet::from_iter(others.filter(is_plain).map(glob));
    let names = needed.iter().copied().chain(globs.iter().take(MAX_GLOBS));
    draft.extend("", "submit", names.map(|name| name.to_string_lossy()).chain(["**".into()]));
}

/// Keeps the `wanted` files as a solution to try, if there is code among them.
pub fn add_candidate(
    draft: &mut Draft,
    source: &Source,
    languages: &Languages,
    wanted: impl Fn(&Path) -> bool,
) {
    let files = handed_in(source, source.written().filter(|name| wanted(name)));
    if files.iter().any(|it| languages.of(&it.name).is_some()) {
        for SourceFile { name, path } in files {
            draft.add_file(Path::new(CANDIDATE).join(name), Content::Copy(path));
        }
    }
}

pub fn add_statement(draft: &mut Draft, source: &Source) {
    let listed =
        STATEMENTS.iter().filter(|name| source.files.iter().any(|it| it == Path::new(name)));
    let texts = listed.filter_map(|name| source.text(name).ok());
    draft.statement =
        texts.map(|text| text.replace("\r\n", "\n")).find(|text| !text.trim().is_empty());
}

/// Has the problem need the libraries that `requirements` name, each by itself or as a file of them.
pub fn add_libraries<'a>(
    draft: &mut Draft,
    source: &Source,
    requirements: impl IntoIterator<Item = &'a str>,
) {
    for word in requirements {
        let is_file = extension(word.as_ref()) == "txt";
        let lines = if is_file { source.peek(word) } else { word.to_owned() };
        draft.extend("needs", Languages::PYTHON, lines.lines().filter_map(shell::library));
    }
}

fn handed_in<'a>(source: &Source, names: impl Iterator<Item = &'a PathBuf>) -> Vec<SourceFile> {
    let files =
        names.filter_map(|name| Some(SourceFile { path: source.take(name)?, name: name.clone() }));
    without_build_products(&Vec::from_iter(files))
}
