//! Reads the tests of GitHub Classroom in `autograding.json`, and those of Classroom 50.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::commands;
use super::regexes::Dialect;
use super::repository::{BUNDLE as FOLDER, is_test};
use super::shell;
use super::shell_test::{Expected, Site, Test, unknown_comparison};
use super::source::{Source, extension, naming};
use crate::author::new::draft::{Draft, HIDDEN, VISIBLE};
use crate::disk;
use crate::error::Result;
use crate::language::Languages;
use crate::load::Settings;

/// By this variable a test of Classroom 50 finds the instructor's files.
const BUNDLE: &str = "CLASSROOM50_BUNDLE_DIR";
/// These are the time limits of a test that states none.
const GITHUB_MINUTES: f64 = 1.0;
const CLASSROOM50_SECONDS: f64 = 10.0;

pub fn is_marker(source: &Source, name: &Path) -> bool {
    let has_keys = |text: String| text.contains("\"run\"") && text.contains("\"name\"");
    let stem = disk::name_of(name).to_lowercase();
    // A file that was named on the command line may be called anything.
    let is_named = source.files.is_empty()
        || ["autograding", "tests", "assignments"].iter().any(|it| stem.starts_with(it));
    extension(name) == "json"
        && is_named
        && (stem.starts_with("autograding") || has_keys(source.peek(name)))
}

pub fn read(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let document: Value =
        serde_json::from_str(&source.text(name)?).map_err(|why| source.malformed(name, why))?;
    let Some(assignments) = document["assignments"].as_array() else {
        return Ok(vec![assignment(source, &document, settings, true)]);
    };
    let read = |entry: &Value| {
        let slug = string(entry, "slug");
        let folder = Path::new("autograders").join(disk::name_of(slug.as_ref()));
        let mut draft = assignment(&source.below(&folder), entry, settings, false);
        (draft.label, draft.title) = (slug, entry["name"].as_str().map(Into::into));
        draft
    };
    Ok(assignments.iter().map(read).collect())
}

fn assignment(source: &Source, entry: &Value, settings: &Settings, is_public: bool) -> Draft {
    let mut draft = Draft::default();
    let listed = entry.as_array().or(entry["tests"].as_array()).map_or(&[][..], Vec::as_slice);
    let mut tests = Vec::new();
    for (written, number) in listed.iter().zip(1..) {
        let mut test = match written.get("type") {
            Some(_) => classroom50_test(source, written, &entry["defaults"]),
            None => github_test(written),
        };
        let name = string(written, "name");
        test.name = if name.trim().is_empty() { format!("{number}") } else { name };
        let comparison = string(written, "comparison");
        draft.losses.extend(unknown_comparison(&test.name, &comparison, "included"));
        (test.setup, test.run) = (string(written, "setup"), string(written, "run"));
        test.points = amount(written, "points").unwrap_or(0.0);
        test.obstacle =
            test.obstacle.or(test.run.trim().is_empty().then(|| "it has no command".into()));
        tests.push(test);
    }
    if tests.is_empty() {
        draft
            .losses
            .push("it lists no tests; an autograder that is a script cannot be imported".into());
    }
    let uses_bundle = |test: &Test| test.run.contains(BUNDLE) || test.setup.contains(BUNDLE);
    let has_bundle = tests.iter().any(uses_bundle);
    for test in tests.iter_mut().filter(|test| uses_bundle(test)) {
        for command in [&mut test.setup, &mut test.run] {
            *command = command
                .replace(&format!("${{{BUNDLE}}}"), FOLDER)
                .replace(&format!("${BUNDLE}"), FOLDER);
        }
        // Students never saw those files, and they are not there during a build.
        test.hidden = true;
        if !test.setup.is_empty() && !test.is_shared {
            test.run = format!(
                "{} >&2 && {}",
                shell::enclosed(&std::mem::take(&mut test.setup)),
                shell::enclosed(&test.run)
            );
        }
    }
    let is_github = listed.iter().all(|test| test.get("type").is_none());
    let is_public = is_public
        && tests.iter().all(|test| !test.hidden)
        && (is_github || source.has_code(&settings.languages));
    commands::add(&mut draft, Site { source, settings, is_public, shares_files: true }, tests);
    if has_bundle {
        add_bundle(&mut draft, source);
    }
    let is_left =
        |name: &&PathBuf| is_test(name) && !source.is_used(name) && !is_marker(source, name);
    let what = "no test names these, so they are not imported; add any that a test opens";
    draft.losses.extend(naming(what, source.written().filter(|it| !is_public && is_left(it))));
    draft
}

fn add_bundle(draft: &mut Draft, source: &Source) {
    let folder = format!("{VISIBLE}/{HIDDEN}");
    let files = Vec::from_iter(source.written().filter(|name| !is_marker(source, name)));
    if files.is_empty() {
        draft.losses.push(format!("put the files of {BUNDLE} in cases/{folder}/bundle/"));
    }
    for name in files {
        let new = Path::new("cases").join(&folder).join(FOLDER).join(name);
        source.copy_to(draft, name, &new);
    }
    draft.retain_cases(|case| {
        if case.folder == folder {
            case.set("files", toml_edit::Value::from_iter([FOLDER]));
        }
        true
    });
}

fn string(test: &Value, key: &str) -> String {
    match &test[key] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn amount(test: &Value, key: &str) -> Option<f64> {
    string(test, key).trim().parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0)
}

fn github_test(test: &Value) -> Test {
    let (input, output) = (string(test, "input"), string(test, "output"));
    let trimmed = output.replace("\r\n", "\n").trim().to_owned();
    let expected = match test["comparison"].as_str() {
        _ if input.is_empty() && output.is_empty() => Expected::Nothing,
        Some("exact") => Expected::Trimmed(trimmed),
        Some("regex") => Expected::Regex(output, Dialect::JavaScript),
        _ => Expected::Contains(trimmed),
    };
    let seconds = amount(test, "timeout").unwrap_or(GITHUB_MINUTES) * 60.0;
    Test { input, expected, exit: Some(0), seconds, ..Test::default() }
}

fn classroom50_test(source: &Source, test: &Value, defaults: &Value) -> Test {
    let mut obstacle = None;
    let mut text = |key: &str| {
        let Some(name) = test[format!("{key}-file")].as_str() else { return string(test, key) };
        let elsewhere = source.files.iter().find(|file| file.ends_with(name) && !source.has(name));
        let read = source.text(elsewhere.map_or(Path::new(name), |it| it));
        read.inspect_err(|_| obstacle = Some(format!("{name} is not among the imported files")))
            .unwrap_or_default()
            .replace("\r\n", "\n")
    };
    let (input, expected, kind) = (text("input"), text("expected"), string(test, "type"));
    let details = test.get("failure-details").unwrap_or(&defaults["failure-details"]);
    Test {
        input,
        expected: match test["comparison"].as_str() {
            _ if kind != "io" => Expected::Nothing,
            Some("exact") => Expected::Trimmed(expected),
            Some("regex") => Expected::Regex(expected, Dialect::Python),
            _ => Expected::Contains(expected),
        },
        exit: (kind != "io").then(|| test["exit-code"].as_i64().unwrap_or(0)),
        seconds: amount(test, "timeout").unwrap_or(CLASSROOM50_SECONDS),
        hidden: details.as_str().is_some_and(|it| it != "full"),
        is_shared: kind == Languages::PYTHON,
        obstacle,
        ..Test::default()
    }
}
