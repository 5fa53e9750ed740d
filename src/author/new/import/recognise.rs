//! Recognises the cases among files that another judge has named.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::archive;
use crate::author::new::draft::first_free;
use crate::layout::{ANSWERS, ARGUMENTS, INPUT};

const ANSWER: &str = ANSWERS[0];

const INPUT_FOLDERS: [&str; 3] = ["in", "input", "inputs"];
const OUTPUT_FOLDERS: [&str; 5] = ["out", "output", "outputs", "ans", "expected"];
/// Folders whose names add nothing to `sample/` and `secret/`.
const GENERIC_FOLDERS: [&str; 9] =
    ["test", "tests", "data", "cases", "testcases", "testdata", "secret", "sample", "samples"];

/// A case in one of these is no sample, even if it is called `counter-example`.
const SECRET_FOLDERS: [&str; 3] = ["secret", "hidden", "private"];
/// A Kattis package tests its validators on these.
const VALIDATOR_TEST_FOLDERS: [&str; 3] = ["invalid_input", "invalid_output", "valid_output"];

/// The ways to name a case's file. The group `side` tells input from output, and `name` is the
/// case's. The first pattern that matches decides.
static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        r"^(?<name>.+)\.(?<side>in|out|ans|expected|args)(\.txt)?$",
        // Polygon's inputs have no extension.
        r"^(?<name>[0-9]+)(\.(?<side>a))?$",
        // CMS has input0.txt and input.NAME.
        r"^(?<side>input|output)(?<name>[0-9]*|[._-]?[0-9]+|[_-].+)\.txt$",
        r"^(?<side>input|output)\.(?<name>.+)$",
        r"^(?<side>in|out)(?<name>[._-]?[0-9]+)\.txt$",
        // Older USACO problems have I.1 and O.1.
        r"^(?<side>i|o)\.(?<name>[0-9]+)$",
    ]
    .map(|pattern| Regex::new(&format!("(?i){pattern}")).expect("a valid pattern"))
});

/// The cases among a list of files.
#[derive(Default)]
pub struct Recognised {
    /// Each case's name below `cases/`, with its files.
    pub cases: Vec<(String, CaseFiles)>,
    /// Files that look like part of a case, but belong to none.
    pub left_out: Vec<PathBuf>,
}

/// The files of one case, by the extension that each will get.
pub type CaseFiles = BTreeMap<&'static str, PathBuf>;

/// `files` are relative and sorted.
pub fn recognise(files: &[PathBuf]) -> Recognised {
    let mut found = Recognised::default();
    let mut cases = BTreeMap::<Vec<String>, CaseFiles>::new();
    for file in files {
        let Some((key, extension)) = classify(file) else { continue };
        let parts = cases.entry(key).or_default();
        if parts.entry(extension).or_insert(file.clone()) != file {
            found.left_out.push(file.clone());
        }
    }
    let orphans = cases.values().filter(|parts| !parts.contains_key(INPUT));
    found.left_out.extend(orphans.flat_map(|parts| parts.values().cloned()));
    cases.retain(|_, parts| parts.contains_key(INPUT));

    let (shared, mut taken) = (shared_folders(&cases), HashSet::new());
    for (key, parts) in cases {
        // A folder around everything, such as `sample-problem/`, makes no samples.
        let own = &key[shared..];
        let is_secret = key[..key.len() - 1].iter().any(|it| is_one_of(it, &SECRET_FOLDERS));
        let is_sample = !is_secret && own.iter().any(|part| names_a_sample(part));
        let (name, folders) = own.split_last().map_or(("", own), |(name, rest)| (name, rest));
        let folders = folders.iter().filter(|folder| !is_one_of(folder, &GENERIC_FOLDERS));
        let path: Vec<_> = folders.map(String::as_str).chain([name]).collect();
        let name = format!("{}/{}", if is_sample { "sample" } else { "secret" }, path.join("/"));
        let name = first_free(&name, |name| taken.insert(name.to_lowercase()));
        found.cases.push((name, parts));
    }
    found
}

/// The folders and the name that a file shares with the rest of its case, and its new extension.
fn classify(file: &Path) -> Option<(Vec<String>, &'static str)> {
    let mut key: Vec<_> = file.iter().map(archive::file_name).collect();
    let own = key.pop().filter(|_| !key.iter().any(|it| is_one_of(it, &VALIDATOR_TEST_FOLDERS)))?;
    let parts = PATTERNS.iter().find_map(|pattern| pattern.captures(&own))?;
    let in_outputs = key.last().is_some_and(|folder| is_one_of(folder, &OUTPUT_FOLDERS));
    let extension = match parts.name("side").map(|side| side.as_str().to_lowercase()).as_deref() {
        // A bare number is an input, unless it lies in a folder of outputs.
        None if in_outputs => ANSWER,
        None | Some("in" | "input" | "i") => INPUT,
        Some("args") => ARGUMENTS,
        Some(_) => ANSWER,
    };
    key.retain(|folder| !is_one_of(folder, &INPUT_FOLDERS) && !is_one_of(folder, &OUTPUT_FOLDERS));
    match parts["name"].trim_start_matches(['.', '_', '-']) {
        // In `3/input.txt`, the folder is the case.
        "" if !key.is_empty() => {}
        "" => key.push("1".into()),
        name => key.push(name.into()),
    }
    Some((key, extension))
}

fn shared_folders(cases: &BTreeMap<Vec<String>, CaseFiles>) -> usize {
    let Some(first) = cases.keys().next() else { return 0 };
    let shared = |key: &Vec<String>| {
        let same = first.iter().zip(key).take_while(|(a, b)| a == b && *a != "sample");
        same.count().min(key.len() - 1)
    };
    cases.keys().map(shared).min().unwrap_or(0)
}

fn is_one_of(folder: &str, names: &[&str]) -> bool {
    names.iter().any(|name| folder.eq_ignore_ascii_case(name))
}

fn names_a_sample(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| ["sample", "samples", "example", "examples"].contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_names(files: &str) -> String {
        let files: Vec<_> = files.split(' ').map(PathBuf::from).collect();
        let found = recognise(&files).cases;
        let new_name = |file| {
            let mut parts =
                found.iter().flat_map(|(name, parts)| parts.iter().map(move |it| (name, it)));
            let own = parts.find(|(_, (_, own))| *own == file);
            own.map_or("-".into(), |(name, (extension, _))| format!("{name}.{extension}"))
        };
        files.iter().map(new_name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_known_layout_pairs_its_files() {
        for (files, name) in [
            ("test/sample-1.in test/sample-1.out", "sample/sample-1"),
            ("input/input0.txt output/output0.txt", "secret/0"),
            ("input.big output.big", "secret/big"),
            ("input.001 output.001", "secret/001"),
            ("tests/1-02.in tests/1-02.out", "secret/1-02"),
            ("tests/01 tests/01.a", "secret/01"),
            ("I.1 O.1", "secret/1"),
            ("in3.txt out3.txt", "secret/3"),
            ("secret/an-example.in secret/an-example.ans", "secret/an-example"),
            ("GAME001.IN GAME001.ANS", "secret/GAME001"),
            ("data/1000/a[30].in data/1000/a[30].out", "secret/a[30]"),
            ("data/1000/sample.in data/1000/sample.out", "sample/sample"),
            ("sample-problem/3/input.txt sample-problem/3/output.txt", "secret/3"),
            ("data/sample/迷宫.in data/sample/迷宫.ans", "sample/迷宫"),
        ] {
            assert_eq!(new_names(files), format!("{name}.in {name}.out"));
        }
    }

    #[test]
    fn no_case_takes_the_place_of_another() {
        let files = "data/1.in tests/1.in tests/big/1.in a.out notes.md invalid_input/1.in";
        assert_eq!(new_names(files), "secret/1.in secret/1-2.in secret/big/1.in - - -");
    }
}
