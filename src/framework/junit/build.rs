//! Chooses the sources of each build: the student's code, and one test file with its helpers.

use std::collections::BTreeSet;
use std::path::Path;

use super::jvm::Jvm;
use super::rehome;
use super::source::{Source, distinct, is_source, with_used};
use crate::error::{At, Result};
use crate::framework::beside::distance;
use crate::framework::contract::{Built, Code, Files, Suite};

const NO_CLASS: &str = "No class was handed in that the tests could use.";
/// The packages from which a wildcard imports `@Test`.
const TEST_HOMES: [&str; 2] = ["org.junit", "org.junit.jupiter.api"];

/// Builds all that can be built, since no test may need the rest.
pub fn code(jvm: &Jvm<'_>, code: Code<'_>) -> Result<Built> {
    let (given, own) = code_sources(code);
    if own.is_empty() {
        return Ok(Err(NO_CLASS.into()));
    }
    let all = distinct(given.into_iter().chain(own));
    let (given, own): (Vec<_>, Vec<_>) =
        all.iter().cloned().partition(|it| code.given.contains(&it.name));
    let built = jvm.compile(code, [&given, &own], None)?;
    match built {
        // One of the problem's sources may need what the student has not written yet.
        Err(message) if !given.is_empty() => {
            Ok(jvm.compile(code, [&[], &all], None)?.map_err(|_| message))
        }
        built => Ok(built),
    }
}

pub fn tests(jvm: &Jvm<'_>, suite: Suite<'_>) -> Result<Built> {
    let (given, own) = code_sources(suite.code);
    let tests = test_sources(suite, &own);
    let moves = rehome::moves(&tests, &given, &own);
    let index = suite.built_code.join("index");
    let index = std::fs::read_to_string(&index).at("read", &index)?;
    let built: BTreeSet<_> = index.lines().filter_map(|it| it.splitn(3, '\t').nth(2)).collect();
    let own = own.iter().map(|it| rehome::moved(it, &moves));
    let code = distinct(tests.iter().cloned().chain(given).chain(own)).split_off(tests.len());
    let (sound, broken): (Vec<_>, Vec<_>) =
        code.into_iter().partition(|it| built.contains(&*it.name.to_string_lossy()));
    let mut sources = [tests.clone(), rehome::placeholders(&tests)].concat();
    if !moves.is_empty() {
        sources.extend(sound.iter().cloned());
    }
    let classes = moves.is_empty().then_some(suite.built_code);
    let message = match jvm.compile(suite.code, [&sources, &[]], classes)? {
        Err(message) => message,
        built => return Ok(built),
    };
    // A class that is missing since it does not build is explained by its own errors.
    let is_missed = |source: &Source| {
        let words = message.split(|c: char| !c.is_alphanumeric() && !"_@".contains(c));
        let mut named = words.filter(|word| source.classes.iter().any(|it| it == word));
        named.any(|word| !sound.iter().flat_map(|it| &it.classes).any(|it| it == word))
    };
    let (missed, others): (Vec<_>, Vec<_>) = broken.into_iter().partition(is_missed);
    if missed.is_empty() {
        return Ok(Err(message));
    }
    sources.extend(with_used(missed, others));
    jvm.compile(suite.code, [&sources, &[]], classes)
}

/// The sources that declare a class, which a `module-info.java` does not.
fn sources(files: &Files) -> impl Iterator<Item = Source> {
    let is_info = |name: &Path| name.to_string_lossy().ends_with("-info.java");
    let files = files.iter().filter(move |(name, _)| is_source(name) && !is_info(name));
    files.map(|(name, text)| Source::new(name, String::from_utf8_lossy(text).into()))
}

/// The problem's sources and the student's. Of `Cell.java`, `Cell-1.java` and `old/Cell.java`, the
/// one that is meant comes first.
fn code_sources(code: Code<'_>) -> (Vec<Source>, Vec<Source>) {
    let (given, mut own): (Vec<_>, Vec<_>) =
        sources(code.files).partition(|it| code.given.contains(&it.name));
    own.retain(|it| !it.is_impostor());
    own.sort_by_key(|it| (it.name.iter().count(), it.name.as_os_str().len()));
    (given, own)
}

/// The test file, and then the helpers that it leads to. Of two with one name, the nearer counts.
fn test_sources(suite: Suite<'_>, own: &[Source]) -> Vec<Source> {
    let mut others: Vec<_> = sources(suite.beside).filter(|it| it.name != suite.file).collect();
    others.sort_by_key(|it| distance(suite, &it.name));
    let mut all = distinct([Source::new(suite.file, suite.text.into())].into_iter().chain(others));
    let others = all.split_off(1);
    let mut used = with_used(all, others);
    // Students often have a class `Test`, which would come before one from a wildcard.
    if own.iter().flat_map(|it| &it.classes).any(|it| it == "Test") {
        for source in used.iter_mut().filter(|it| it.names.contains("@Test")) {
            if !source.names.iter().any(|it| it.ends_with(".Test")) {
                for home in TEST_HOMES {
                    let whole = format!("import {home}.*;");
                    source.text =
                        source.text.replace(&whole, &format!("{whole} import {home}.Test;"));
                }
            }
        }
    }
    used
}
