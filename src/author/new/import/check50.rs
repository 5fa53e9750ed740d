//! Reads the simple checks of a `.cs50.yaml`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::commands;
use super::repository;
use super::shell::{self, Installs};
use super::shell_test::{Expected, Site, Test};
use super::source::{Source, extension};
use crate::author::new::draft::Draft;
use crate::error::Result;
use crate::load::Settings;

/// check50 waits 3 s for the output, and then 5 s for the end.
const SECONDS: f64 = 8.0;

#[derive(Deserialize)]
struct File {
    check50: Value,
}

pub fn is_marker(source: &Source, name: &Path) -> bool {
    ["yml", "yaml"].contains(&&*extension(name))
        && source.peek(name).lines().any(|line| line.starts_with("check50:"))
}

pub fn read(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let (File { check50 }, text, mut draft) =
        (source.yaml(name)?, source.peek(name), Draft::default());
    let Some(checks) = check50["checks"].as_object() else {
        draft.losses.push("its checks are written in Python".into());
        return Ok(vec![draft]);
    };
    // A map forgets the order of its keys.
    let mut checks = Vec::from_iter(checks);
    checks.sort_by_key(|(name, _)| text.find(&format!(" {name}:")));
    let mut tests = Vec::new();
    for (check, steps) in checks {
        let steps = steps.as_array().filter(|all| !all.is_empty() && all.iter().all(is_step)).ok_or_else(|| {
            source.malformed(name, format!("the check `{check}` is not a list of steps with `run`, `stdin`, `stdout` and `exit`"))
        })?;
        tests.extend(check_tests(check, steps));
    }
    let libraries = check50["dependencies"].as_array().into_iter().flatten();
    repository::add_libraries(&mut draft, source, libraries.filter_map(Value::as_str));
    if !check50["files"].is_null() {
        draft.losses.push(
            "its rules for `files` are not imported; `submit` says what students hand in".into(),
        );
    }
    commands::add(
        &mut draft,
        Site { source, settings, is_public: false, shares_files: false },
        tests,
    );
    repository::add_statement(&mut draft, source);
    Ok(vec![draft])
}

fn is_step(step: &Value) -> bool {
    let is_known = |key: &String| ["run", "stdin", "stdout", "exit"].contains(&&**key);
    step.as_object().is_some_and(|keys| keys.keys().all(is_known)) && !step["run"].is_null()
}

/// One test for the last step, and for each that expects more than success. Each repeats those before.
fn check_tests(name: &str, steps: &[Value]) -> Vec<Test> {
    let (mut tests, mut before) = (Vec::<Test>::new(), Vec::<String>::new());
    for (step, number) in steps.iter().zip(1..) {
        let (stdout, exit) = (step.get("stdout").map(text), text(&step["exit"]).parse().ok());
        let mut test = Test {
            name: name.into(),
            setup: before.join(" && "),
            run: shell::from_bash(&Installs::of(&text(&step["run"])).rest),
            input: step.get("stdin").map(|it| text(it) + "\n").unwrap_or_default(),
            exit,
            seconds: SECONDS,
            continues: !tests.is_empty(),
            ..Test::default()
        };
        let replayed = shell::enclosed(&test.replayed());
        before.push(if exit == Some(0) { replayed } else { format!("({replayed} || true)") });
        if let Some(stdout) = stdout {
            // A terminal shows both streams.
            (test.run, test.expected) =
                (shell::enclosed(&test.run) + " 2>&1", Expected::Contains(stdout));
        }
        if test.expected != Expected::Nothing
            || exit.is_some_and(|code| code != 0)
            || number == steps.len()
        {
            tests.push(test);
        }
    }
    tests
}

/// A value as check50 reads it, which is as the inside of a Python string.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => {
            let parts = text.split(r"\\").map(|it| {
                it.replace(r"\n", "\n")
                    .replace(r"\t", "\t")
                    .replace("\\\"", "\"")
                    .replace(r"\'", "'")
            });
            Vec::from_iter(parts).join("\\")
        }
        Value::Array(lines) => Vec::from_iter(lines.iter().map(text)).join("\n"),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Null => "None".into(),
        other => other.to_string(),
    }
}
