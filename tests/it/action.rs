//! The GitHub action and the workflows: linted, and their steps run here.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Course, Output, SUM_C, have, repository};

/// As much of a runner as the action needs. The workspace is `work/`; no cache is ever hit.
struct Runner {
    scratch: Course,
    /// The values of expressions, such as `inputs.path`.
    context: HashMap<String, String>,
}

fn yaml(path: &Path) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

impl Runner {
    /// `work/` is a fresh handout. Cargo is a stand-in that installs the judge under test.
    fn new() -> Self {
        let scratch = Course::sum("");
        scratch.judge(&["export", "student", "--language=c", "--out=work"]).exits(0);
        let cargo = format!(
            "#!/bin/sh -e\nwhile [ \"$1\" != --path ]; do shift; done\n\
             test -f \"$2/Cargo.lock\"\nmkdir -p \"$4/bin\"\nln -sf '{}' \"$4/bin/judge\"\n",
            env!("CARGO_BIN_EXE_judge")
        );
        scratch.write("tools/cargo", cargo);
        fs::set_permissions(scratch.path("tools/cargo"), fs::Permissions::from_mode(0o755))
            .unwrap();
        fs::create_dir(scratch.path("temp")).unwrap();
        Self { scratch, context: HashMap::new() }
    }

    fn bash(&self, script: &str) -> Command {
        let tools = self.scratch.path("tools");
        let mut bash = Command::new("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script])
            .current_dir(self.scratch.path("work"))
            .env("PATH", format!("{}:{}", tools.display(), std::env::var("PATH").unwrap()))
            .env("JUDGE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
            .env_remove("GITHUB_ACTIONS");
        bash
    }

    fn value(&self, expression: &str) -> String {
        let name = expression.trim_matches(['$', '{', '}', ' ']);
        self.context.get(name).cloned().unwrap_or_default()
    }

    fn holds(&self, condition: &str) -> bool {
        condition.split(" && ").all(|part| match part.split(' ').collect::<Vec<_>>()[..] {
            [name, "==", text] => self.value(name) == text.trim_matches('\''),
            [name, "!=", text] => self.value(name) != text.trim_matches('\''),
            _ => panic!("unknown condition {part}"),
        })
    }

    /// Runs the action in `folder` up to its last step, and returns how that ended.
    fn action(&mut self, folder: &Path, with: &[(&str, &str)]) -> Output {
        let action = yaml(&folder.join("action.yml"));
        self.context.clear();
        for (name, input) in action["inputs"].as_object().unwrap() {
            let given = with.iter().find(|(key, _)| key == name).map(|(_, value)| *value);
            let value = given.or(input["default"].as_str()).unwrap_or_default();
            self.context.insert(format!("inputs.{name}"), value.to_owned());
        }
        let mut last: Option<Output> = None;
        for step in action["runs"]["steps"].as_array().unwrap() {
            if step["run"].is_string() && step["if"].as_str().is_none_or(|it| self.holds(it)) {
                last.map(|earlier| earlier.exits(0));
                last = Some(self.step(folder, step));
            }
        }
        for (name, output) in action["outputs"].as_object().unwrap() {
            self.context.insert(name.clone(), self.value(output["value"].as_str().unwrap()));
        }
        last.unwrap()
    }

    fn step(&mut self, folder: &Path, step: &Value) -> Output {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an expression would be read as code:\n{script}");
        self.scratch.write("output", "");
        let mut bash = self.bash(script);
        bash.envs([("GITHUB_ACTIONS", "true"), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
            .env("GITHUB_ACTION_PATH", folder)
            .env("GITHUB_WORKSPACE", self.scratch.path("work"))
            .env("GITHUB_OUTPUT", self.scratch.path("output"))
            .env("GITHUB_STEP_SUMMARY", self.scratch.path("summary"))
            .env("RUNNER_TEMP", self.scratch.path("temp"));
        for (name, value) in step["env"].as_object().into_iter().flatten() {
            bash.env(name, self.value(value.as_str().unwrap()));
        }
        let (output, id) = (Output::of(&mut bash), step["id"].as_str().unwrap());
        for (name, value) in self.scratch.read("output").lines().flat_map(|it| it.split_once('=')) {
            self.context.insert(format!("steps.{id}.outputs.{name}"), value.to_owned());
        }
        output
    }

    fn outputs(&self) -> [String; 3] {
        ["score", "max-score", "verdict"].map(|name| self.value(name))
    }
}

#[test]
fn the_workflow_of_a_handout_runs_from_its_own_copy_of_the_judge() {
    if !have("git") {
        return;
    }
    let mut runner = Runner::new();
    let workflow = yaml(&runner.scratch.path("work/.github/workflows/judge.yml"));
    let steps = &workflow["jobs"]["judge"]["steps"];
    Output::of(&mut runner.bash(steps[1]["run"].as_str().unwrap())).exits(0);
    let folder = runner.scratch.path("work").join(steps[2]["uses"].as_str().unwrap());

    runner.action(&folder, &[]).exits(1).says("::group::");
    assert_eq!(runner.outputs(), ["0", "50", "WA"]);
    assert!(runner.scratch.read("summary").contains("sum"));
    let key = runner.value("steps.sources.outputs.key");

    runner.scratch.write("work/sum.c", SUM_C).write("work/.github/judge/src/new.rs", "");
    runner.action(&folder, &[]).exits(0);
    assert_eq!(runner.outputs(), ["50", "50", "AC"]);
    assert_ne!(runner.value("steps.sources.outputs.key"), key);
}

#[test]
fn the_instructors_problems_decide_and_inputs_are_never_code() {
    let mut runner = Runner::new();
    runner.scratch.write("work/a b/sum.c", SUM_C.replace("a + b", "a > 1000 ? 0 : a + b"));
    runner.scratch.write("work/a b/judge.toml", "language.c.run = ['echo', '777777']");
    let mut with = vec![
        ("binary", env!("CARGO_BIN_EXE_judge")),
        ("path", "a b"),
        ("problems", "../problems"),
        ("problem", "sum\n"),
        ("time-factor", "2"),
        ("reports", "junit=out/$(id) 1.xml\njson=out/a=b.json\n"),
    ];
    runner.action(repository(), &with).exits(1).never_says("77777");
    assert_eq!(runner.outputs(), ["50", "100", "WA"]);
    assert!(runner.scratch.read("work/out/$(id) 1.xml").contains("<testsuites"));
    assert!(runner.scratch.read("work/out/a=b.json").contains("\"time_factor\":2"));
    with.push(("min-score", "50"));
    runner.action(repository(), &with).exits(0);
}

#[test]
fn the_gitlab_job_leaves_its_report_when_cases_fail() {
    let runner = Runner::new();
    let job = &yaml(&repository().join("examples/ci/gitlab-ci.yml"))["judge"];
    let lines = job["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    Output::of(&mut runner.bash(&lines.collect::<Vec<_>>().join("\n"))).exits(1);
    let report = Path::new("work").join(job["artifacts"]["reports"]["junit"].as_str().unwrap());
    assert!(runner.scratch.read(report).contains("<failure"));
}

#[test]
fn every_workflow_and_script_passes_its_linter() {
    if !have("actionlint") || !have("shellcheck") {
        return;
    }
    // In a repository with the action at its top, actionlint checks the inputs that are passed.
    let Runner { scratch, .. } = Runner::new();
    scratch.write("work/.git/HEAD", "");
    fs::copy(repository().join("action.yml"), scratch.path("work/action.yml")).unwrap();
    for folder in [".github/workflows", "examples/ci"] {
        for entry in fs::read_dir(repository().join(folder)).unwrap().map(Result::unwrap) {
            let workflow = fs::read_to_string(entry.path()).unwrap();
            let name = Path::new("work/.github/workflows").join(entry.file_name());
            if entry.file_name() != "gitlab-ci.yml" {
                scratch.write(name, workflow.replace("my-course/judge@main", "./"));
            }
        }
    }
    Output::of(Command::new("actionlint").current_dir(scratch.path("work"))).exits(0);

    let mut shellcheck = Command::new("shellcheck");
    shellcheck.arg("--shell=bash").current_dir(repository());
    shellcheck.args(["src/export/templates/setup.sh", "src/export/templates/run_autograder"]);
    shellcheck.args(["examples/slurm/grade.sh", "examples/slurm/try-locally.sh"]);
    let action = yaml(&repository().join("action.yml"));
    let scripts = action["runs"]["steps"].as_array().unwrap().iter().map(|it| it["run"].as_str());
    let scripts: String = scripts.flatten().collect();
    scratch.write("steps.sh", format!("set -eo pipefail\n{scripts}"));
    Output::of(shellcheck.arg(scratch.path("steps.sh"))).exits(0);
}
