//! What a handout holds, for its author to look over before students do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{parts, spec};
use crate::error::Result;
use crate::language::Languages;
use crate::model::Problem;
use crate::submission::SourceFile;
use crate::units::MIB;
use crate::{disk, layout, text};

/// A file or a folder with one of these in its name was probably not meant for students.
const SECRET_STEMS: [&str; 9] =
    ["hidden", "secret", "private", "geheim", "oculto", "privé", "скрыт", "隐藏", "非公開"];
/// The same goes for one of these words, except in a header: `solution.h` only declares one.
const STAFF_WORDS: [&str; 10] = [
    "solution",
    "solutions",
    "answers",
    "staff",
    "instructor",
    "teacher",
    "grading",
    "hide",
    "holdout",
    "unseen",
];

/// A warning for the parts of `problem` among `files` whose names suggest a secret.
pub fn secret_looking<'a>(
    problem: &Problem,
    languages: &Languages,
    files: impl Iterator<Item = &'a Path>,
) -> Result<Option<String>> {
    let top = parts::folder_of(problem);
    let shown = if problem.spec.is_some() { spec::shown_folders(problem)? } else { Vec::new() };
    let mut suspects = BTreeSet::new();
    for file in files {
        // A problem may be called `secret-santa`, and its reference goes out only when asked for.
        let below = file.strip_prefix(&top).unwrap_or(file);
        // A group may be named after a test file.
        let own = disk::name_of(below);
        let stem = below.with_file_name(own.split('.').next().unwrap_or_default());
        let is_reference = layout::SOLUTION_FOLDERS.iter().any(|it| below.starts_with(it));
        if is_reference || shown.iter().any(|folder| stem.starts_with(folder)) {
            continue;
        }
        let suspect = below.ancestors().filter(|path| looks_secret(path, languages)).last();
        let shown_as = |path: &Path| {
            let base = if below == file { Path::new("") } else { &top };
            format!("{}{}", base.join(path).display(), if path == below { "" } else { "/" })
        };
        suspects.extend(suspect.map(shown_as));
    }
    let (what, folder) = match problem.tests {
        Some(_) => ("tests", layout::TESTS),
        None => ("cases", "cases"),
    };
    let hiding = problem.spec.as_ref().map(|_| {
        format!(
            ". To hide {what}, move them to {folder}/secret/ or give their [[group]] \
             `hidden = true`; `hidden = false` ends this warning"
        )
    });
    Ok((!suspects.is_empty()).then(|| {
        format!(
            "handed out, though the name looks secret: {}; move out of the problem what students \
             must not have{}",
            text::list(suspects),
            hiding.unwrap_or_default()
        )
    }))
}

/// A warning for the visible files of `tests/` that a hidden file names, and no other visible one.
pub fn only_for_hidden_tests(problem: &Problem) -> Option<String> {
    let files = &problem.tests.as_ref()?.files;
    let read = |(file, hidden): &(SourceFile, bool)| {
        let is_code = problem.known_languages.iter().any(|it| it.is_code(&file.name));
        Some((file.name.clone(), *hidden, text::read(&file.path, MIB).ok().filter(|_| is_code)?))
    };
    let sources = Vec::from_iter(files.iter().filter_map(read));
    let is_named = |name: &Path, by_hidden: bool| {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let mut others =
            sources.iter().filter(|(own, hidden, _)| own != name && *hidden == by_hidden);
        let is_source = sources.iter().any(|(own, ..)| own == name);
        let wanted = if is_source { stem.into_owned() } else { disk::name_of(name).to_string() };
        others.any(|(.., text)| {
            text.match_indices(&wanted).any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
        })
    };
    let is_test = |name: &Path| {
        problem.cases.iter().any(|it| it.test.unit().is_some_and(|it| it.file.name == name))
    };
    let visible = files.iter().filter(|(_, hidden)| !hidden).map(|(file, _)| &*file.name);
    let suspects = visible.filter(|it| !is_test(it) && is_named(it, true) && !is_named(it, false));
    let suspects = text::list(suspects.map(Path::display));
    (!suspects.is_empty()).then(|| {
        format!(
            "{} hands out what only hidden tests name: {suspects}; to hide it, move it beside them",
            problem.id
        )
    })
}

fn looks_secret(path: &Path, languages: &Languages) -> bool {
    let name = disk::name_of(path).to_lowercase();
    let is_header = languages.iter().any(|language| language.is_header(path));
    let mut words = name.split(|c: char| !c.is_alphabetic());
    SECRET_STEMS.iter().any(|stem| name.contains(stem))
        || (!is_header && words.any(|word| STAFF_WORDS.contains(&word)))
}

/// Each folder of `files` with what it holds. Cases are counted, and all else is named.
pub fn by_folder(files: &[PathBuf]) -> Vec<(String, String)> {
    let mut folders = BTreeMap::<&Path, (BTreeSet<_>, Vec<_>)>::new();
    for file in files {
        let (cases, others) = folders.entry(file.parent().unwrap_or(file)).or_default();
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let is_among_cases =
            layout::CASE_FOLDERS.iter().any(|it| file.iter().nth(2) == Some(it.as_ref()));
        match is_among_cases && layout::is_case_file(&extension) {
            true => _ = cases.insert(file.file_stem()),
            false => others.push(disk::name_of(file)),
        }
    }
    let line = |(folder, (cases, mut names)): (&Path, (BTreeSet<_>, Vec<_>))| {
        names.extend((!cases.is_empty()).then(|| text::count(cases.len(), "case")));
        let folder = if folder == Path::new("") { Path::new(".") } else { folder };
        (format!("{}/", folder.display()), names.join(", "))
    };
    folders.into_iter().map(line).collect()
}
