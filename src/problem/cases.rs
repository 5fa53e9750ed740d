//! Finds the cases below `cases/`, and pairs each input with its expected output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Case;
use crate::error::{Error, Result};
use crate::units::MIB;
use crate::{archive, text};

const MOST_CASES: usize = 200_000;
const EXPECTED: [&str; 3] = ["out", "ans", "expected"];

/// The files that share one name.
#[derive(Default)]
struct Files {
    inputs: Vec<PathBuf>,
    expected: Vec<PathBuf>,
    args: Vec<PathBuf>,
}

pub fn is_sample(name: &str) -> bool {
    name.split_once('/').is_some_and(|(folder, _)| folder.eq_ignore_ascii_case("sample"))
}

/// The cases in order, not yet in their groups. Faults are added to `errors`.
pub fn discover(folder: &Path, needs_expected: bool, errors: &mut Vec<Error>) -> Vec<Case> {
    let mut cases = Vec::new();
    match gather(folder) {
        Err(error) => errors.push(error),
        Ok(gathered) => {
            for (name, files) in gathered {
                match pair(name, files, needs_expected) {
                    Ok(case) => cases.push(case),
                    Err(error) => errors.push(error),
                }
            }
        }
    }
    cases.sort_by(|a, b| {
        b.is_sample().cmp(&a.is_sample()).then_with(|| text::natural_order(&a.name, &b.name))
    });
    cases
}

fn gather(folder: &Path) -> Result<BTreeMap<String, Files>> {
    let mut gathered = BTreeMap::<String, Files>::new();
    if !folder.exists() {
        return Ok(gathered);
    }
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|error| {
            let path = text::path(error.path().unwrap_or(folder));
            Error::new(format!("cannot read {path}")).cause(&error).hint("mend or remove it")
        })?;
        if entry.file_type().is_dir() {
            continue;
        }
        let below = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let below = below.iter().map(archive::file_name).collect::<Vec<_>>().join("/");
        let Some((name, ending)) = below.rsplit_once('.') else { continue };
        let ending = ending.to_ascii_lowercase();
        if ending == "txt" && name.rsplit_once('.').is_some_and(|(_, inner)| is_case_ending(inner))
        {
            return Err(Error::new(format!(
                "{} has `.txt` after its ending",
                text::path(entry.path())
            ))
            .hint(format!("rename it to {name}; some editors add `.txt` unasked")));
        }
        if !is_case_ending(&ending) {
            continue;
        }
        if !entry.file_type().is_file() {
            return Err(Error::new(format!("{} is not a regular file", text::path(entry.path())))
                .hint("replace it with one"));
        }
        let files = gathered.entry(name.to_owned()).or_default();
        match ending.as_str() {
            "in" => files.inputs.push(entry.into_path()),
            "args" => files.args.push(entry.into_path()),
            _ => files.expected.push(entry.into_path()),
        }
        if gathered.len() > MOST_CASES {
            return Err(Error::new(format!(
                "{} holds more than {MOST_CASES} cases",
                text::path(folder)
            ))
            .hint("put several queries in each case, or split the problem"));
        }
    }
    Ok(gathered)
}

fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

fn is_case_ending(ending: &str) -> bool {
    EXPECTED.iter().chain(&["in", "args"]).any(|known| ending.eq_ignore_ascii_case(known))
}

fn pair(name: String, mut files: Files, needs_expected: bool) -> Result<Case> {
    for same in [&mut files.inputs, &mut files.expected, &mut files.args] {
        same.sort();
        if let [a, b, ..] = &same[..] {
            let (a, b) = (text::path(a), text::path(b));
            return Err(Error::new(format!("{a} and {b} are the same part of one case"))
                .hint("keep one of them"));
        }
    }
    let (expected, args) = (files.expected.pop(), files.args.pop());
    let Some(input) = files.inputs.pop() else {
        let orphan = expected.or(args).unwrap_or_default();
        let wanted = text::path(&orphan.with_extension("in"));
        return Err(Error::new(format!("{} has no input", text::path(&orphan)))
            .hint(format!("add {wanted} (it may be empty), or remove this file")));
    };
    if expected.is_none() && needs_expected {
        let wanted = text::path(&input.with_extension("out"));
        return Err(Error::new(format!("{} has no expected output", text::path(&input)))
            .hint(format!("add {wanted}, or have `judge answers` write it from the reference")));
    }
    let args = args.map(|path| read_args(&path)).transpose()?.unwrap_or_default();
    Ok(Case { name, input, expected, args, group: 0, hidden: false, extras: None })
}

fn read_args(path: &Path) -> Result<Vec<String>> {
    let written = text::read(path, MIB)?.replace("\r\n", "\n");
    shlex::split(&written).filter(|_| !written.contains('\0')).ok_or_else(|| {
        Error::new(format!("{} is not a list of arguments", text::path(path)))
            .hint("quote them as in a shell, and close every quote")
    })
}
