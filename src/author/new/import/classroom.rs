//! Reads the tests of GitHub Classroom, in JSON or in a workflow, and those of Classroom 50.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::commands;
use super::regexes::Dialect;
use super::repository::BUNDLE as FOLDER;
use super::shell::{self, Installs};
use super::shell_test::{Expected, Site, Test};
use super::source::{Source, extension};
use crate::author::new::draft::{Draft, HIDDEN, VISIBLE};
use crate::error::Result;
use crate::language::Languages;
use crate::load::Settings;
use crate::{disk, text};

const GRADERS: [&str; 3] =
    ["autograding-io-grader", "autograding-command-grader", "autograding-python-grader"];
const REPORTER: &str = "autograding-grading-reporter";
/// By this variable a test of Classroom 50 finds the instructor's files.
const BUNDLE: &str = "CLASSROOM50_BUNDLE_DIR";

#[derive(Deserialize)]
struct Workflow {
    jobs: BTreeMap<String, Job>,
    env: Option<Value>,
    #[serde(default)]
    defaults: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Job {
    steps: Vec<Step>,
    container: Option<Value>,
    services: Option<Value>,
    env: Option<Value>,
    defaults: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    id: String,
    name: String,
    uses: String,
    run: String,
    #[serde(rename = "working-directory")]
    folder: Option<String>,
    /// The values are read as text, so that `007` and `no` stay as they were written.
    with: BTreeMap<String, Option<String>>,
    #[serde(rename = "if")]
    condition: Option<Value>,
    env: Option<Value>,
}

pub fn is_workflow(source: &Source, name: &Path) -> bool {
    ["yml", "yaml"].contains(&&*extension(name)) && {
        let text = source.peek(name);
        text.contains("steps:") && GRADERS.iter().any(|grader| text.contains(&format!("{grader}@")))
    }
}

pub fn is_json(source: &Source, name: &Path) -> bool {
    let has_keys = |text: String| text.contains("\"run\"") && text.contains("\"name\"");
    let stem = disk::name_of(name).to_lowercase();
    // A file that was named on the command line may be called anything.
    let is_named = source.files.is_empty()
        || ["autograding", "tests", "assignments"].iter().any(|it| stem.starts_with(it));
    extension(name) == "json"
        && is_named
        && (stem.starts_with("autograding") || has_keys(source.peek(name)))
}

pub fn read_workflow(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let Workflow { jobs, env, defaults } = source.yaml(name)?;
    let (mut draft, mut tests, mut setup) = (Draft::default(), Vec::new(), Vec::new());
    let steps = jobs.values().flat_map(|job| &job.steps);
    let counted = steps.clone().filter(|step| step.uses.contains(REPORTER));
    let counted = Vec::from_iter(
        counted
            .flat_map(|step| step.value("runners").split(',').map(|it| it.trim().to_lowercase())),
    );
    if jobs.values().any(|job| job.container.is_some() || job.services.is_some()) {
        draft.losses.push("the workflow's container and services are not carried over".into());
    }
    if env.is_some() || jobs.values().any(|job| job.env.is_some()) {
        draft.losses.push(
            "the workflow's `env` is not carried over; set those variables in each `run`".into(),
        );
    }
    let mut all_defaults = jobs.values().map(|job| &job.defaults).chain([&defaults]);
    let usual_folder = all_defaults.find_map(|it| it["run"]["working-directory"].as_str());
    let last_grader =
        Vec::from_iter(steps.clone()).iter().rposition(|step| step.is_grader()).unwrap_or(0);
    for step in steps.take(last_grader + 1) {
        let label = [step.value("test-name"), &step.name, &step.id, &step.uses, &step.run]
            .into_iter()
            .find(|it| !it.is_empty());
        let label = text::shorten(label.unwrap_or_default(), 100);
        let obstacle = shell::obstacle(&Installs::of(&step.run).rest);
        let loss = if step.is_grader()
            && !counted.is_empty()
            && !counted.contains(&step.id.to_lowercase())
        {
            "is left out, since the reporter did not count it".into()
        } else if step.is_grader() {
            let mut test = step.test(&label);
            let method = step.value("comparison-method");
            draft.losses.extend(unknown_comparison(&label, method, "contains"));
            setup.extend(Some(std::mem::take(&mut test.setup)).filter(|it| !it.is_empty()));
            test.setup = std::mem::take(&mut setup).join("\n");
            tests.push(test);
            if step.is_unconditional() {
                continue;
            }
            "is imported without its `if` and `env`".into()
        } else if let Some(why) = obstacle {
            format!("is not run: {why}")
        } else if !step.run.trim().is_empty() {
            let run = step.run.trim();
            setup.push(match step.folder.as_deref().or(usual_folder) {
                Some(folder) => format!("(cd {} || exit\n{run}\n)", text::shell_words([folder])),
                None => run.to_owned(),
            });
            if step.is_unconditional() {
                continue;
            }
            "is imported without its `if` and `env`".into()
        } else if step.uses.starts_with("actions/") {
            continue;
        } else {
            "is not run, since it is an action".into()
        };
        draft.losses.push(format!("the step `{label}` {loss}"));
    }
    commands::add(
        &mut draft,
        Site { source, settings, is_public: true, shares_files: true },
        tests,
    );
    Ok(vec![draft])
}

impl Step {
    fn is_grader(&self) -> bool {
        GRADERS.iter().any(|grader| self.uses.contains(grader))
    }

    /// Whether it always runs, and with no variables of its own.
    fn is_unconditional(&self) -> bool {
        self.env.is_none() && self.condition.iter().all(|it| it.to_string().contains("always()"))
    }

    /// An action gets each value without the white space at its ends.
    fn value(&self, key: &str) -> &str {
        self.with.get(key).and_then(Option::as_deref).unwrap_or_default().trim()
    }

    fn test(&self, name: &str) -> Test {
        let amount =
            |key| self.value(key).parse::<f64>().ok().filter(|it| it.is_finite() && *it > 0.0);
        let (expected, is_shared) =
            (self.value("expected-output").to_owned(), self.uses.contains(GRADERS[2]));
        Test {
            name: name.into(),
            setup: self.value("setup-command").into(),
            run: if is_shared { "pytest *_test.py" } else { self.value("command") }.into(),
            input: self.value("input").into(),
            expected: match self.value("comparison-method") {
                _ if !self.uses.contains(GRADERS[0]) => Expected::Nothing,
                "exact" => Expected::Trimmed(expected),
                "regex" => Expected::Regex(expected, Dialect::JavaScript),
                _ => Expected::Contains(expected),
            },
            exit: Some(0),
            seconds: amount("timeout").unwrap_or(10.0) * 60.0,
            points: amount("max-score").unwrap_or(0.0).trunc(),
            is_shared,
            ..Test::default()
        }
    }
}

pub fn read_json(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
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
    draft
}

/// Names a comparison that is none of the format's three, of which `search` is the one that is taken.
fn unknown_comparison(test: &str, written: &str, search: &str) -> Option<String> {
    (!["", "exact", "regex", search].contains(&written)).then(|| {
        format!(
            "the test `{test}` has the unknown comparison `{written}`, which is read as `{search}`"
        )
    })
}

fn add_bundle(draft: &mut Draft, source: &Source) {
    let folder = format!("{VISIBLE}/{HIDDEN}");
    let files = Vec::from_iter(source.written().filter(|name| !is_json(source, name)));
    if files.is_empty() {
        draft.losses.push(format!("put the files of {BUNDLE} in cases/{folder}/bundle/"));
    }
    for name in files {
        let new = Path::new("cases").join(&folder).join(FOLDER).join(name);
        source.copy(name).into_iter().for_each(|content| draft.add_file(&new, content));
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
    let seconds = amount(test, "timeout").unwrap_or(1.0) * 60.0;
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
        seconds: amount(test, "timeout").unwrap_or(10.0),
        hidden: details.as_str().is_some_and(|it| it != "full"),
        is_shared: kind == Languages::PYTHON,
        obstacle,
        ..Test::default()
    }
}
