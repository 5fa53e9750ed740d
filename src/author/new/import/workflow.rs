//! Reads the tests of GitHub Classroom that are steps of a workflow.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::commands;
use super::regexes::Dialect;
use super::shell::{self, Installs};
use super::shell_test::{Expected, Site, Test, unknown_comparison};
use super::source::{Source, extension};
use crate::author::new::draft::Draft;
use crate::error::Result;
use crate::load::Settings;
use crate::text;

const IO_GRADER: &str = "autograding-io-grader";
const PYTHON_GRADER: &str = "autograding-python-grader";
const GRADERS: [&str; 3] = [IO_GRADER, "autograding-command-grader", PYTHON_GRADER];
const REPORTER: &str = "autograding-grading-reporter";
const DEFAULT_MINUTES: f64 = 10.0;
const MAX_LABEL_CHARS: usize = 100;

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

pub fn is_marker(source: &Source, name: &Path) -> bool {
    ["yml", "yaml"].contains(&&*extension(name)) && {
        let text = source.peek(name);
        text.contains("steps:") && GRADERS.iter().any(|grader| text.contains(&format!("{grader}@")))
    }
}

pub fn read(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let (workflow, mut draft) = (source.yaml::<Workflow>(name)?, Draft::default());
    if workflow.jobs.values().any(|job| job.container.is_some() || job.services.is_some()) {
        draft.losses.push("the workflow's container and services are not carried over".into());
    }
    if workflow.env.is_some() || workflow.jobs.values().any(|job| job.env.is_some()) {
        let loss = "the workflow's `env` is not carried over; set those variables in each `run`";
        draft.losses.push(loss.into());
    }
    let tests = workflow.tests(&mut draft.losses);
    commands::add(
        &mut draft,
        Site { source, settings, is_public: true, shares_files: true },
        tests,
    );
    Ok(vec![draft])
}

impl Workflow {
    /// A test for each grader that counts. The commands since the grader before it are its setup.
    fn tests(&self, losses: &mut Vec<String>) -> Vec<Test> {
        let steps = Vec::from_iter(self.jobs.values().flat_map(|job| &job.steps));
        let reporters = steps.iter().filter(|step| step.uses.contains(REPORTER));
        let counted = reporters.flat_map(|step| step.value("runners").split(','));
        let counted = Vec::from_iter(counted.map(|id| id.trim().to_lowercase()));
        let mut defaults = self.jobs.values().map(|job| &job.defaults).chain([&self.defaults]);
        let usual_folder = defaults.find_map(|it| it["run"]["working-directory"].as_str());
        let last_grader = steps.iter().rposition(|step| step.is_grader()).unwrap_or(0);
        let (mut tests, mut setup) = (Vec::new(), Vec::new());
        for step in steps.into_iter().take(last_grader + 1) {
            let (label, run) = (step.label(), step.run.trim());
            let is_counted = counted.is_empty() || counted.contains(&step.id.to_lowercase());
            let is_simplified = !step.is_unconditional();
            let simplified =
                is_simplified.then(|| "is imported without its `if` and `env`".to_owned());
            let loss = if step.is_grader() && !is_counted {
                Some("is left out, since the reporter did not count it".into())
            } else if step.is_grader() {
                losses.extend(unknown_comparison(
                    &label,
                    step.value("comparison-method"),
                    "contains",
                ));
                let test = step.test(&label);
                setup.extend(Some(test.setup).filter(|it| !it.is_empty()));
                tests.push(Test { setup: std::mem::take(&mut setup).join("\n"), ..test });
                simplified
            } else if let Some(why) = shell::obstacle(&Installs::of(&step.run).rest) {
                Some(format!("is not run: {why}"))
            } else if !run.is_empty() {
                setup.push(match step.folder.as_deref().or(usual_folder) {
                    Some(folder) => {
                        format!("(cd {} || exit\n{run}\n)", text::shell_words([folder]))
                    }
                    None => run.to_owned(),
                });
                simplified
            } else {
                (!step.uses.starts_with("actions/"))
                    .then(|| "is not run, since it is an action".into())
            };
            losses.extend(loss.map(|loss| format!("the step `{label}` {loss}")));
        }
        tests
    }
}

impl Step {
    fn label(&self) -> String {
        let names = [self.value("test-name"), &self.name, &self.id, &self.uses, &self.run];
        text::shorten(
            names.into_iter().find(|it| !it.is_empty()).unwrap_or_default(),
            MAX_LABEL_CHARS,
        )
    }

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
            (self.value("expected-output").to_owned(), self.uses.contains(PYTHON_GRADER));
        Test {
            name: name.into(),
            setup: self.value("setup-command").into(),
            run: if is_shared { "pytest *_test.py" } else { self.value("command") }.into(),
            input: self.value("input").into(),
            expected: match self.value("comparison-method") {
                _ if !self.uses.contains(IO_GRADER) => Expected::Nothing,
                "exact" => Expected::Trimmed(expected),
                "regex" => Expected::Regex(expected, Dialect::JavaScript),
                _ => Expected::Contains(expected),
            },
            exit: Some(0),
            seconds: amount("timeout").unwrap_or(DEFAULT_MINUTES) * 60.0,
            points: amount("max-score").unwrap_or(0.0).trunc(),
            is_shared,
            ..Test::default()
        }
    }
}
