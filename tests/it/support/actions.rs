//! As much of GitHub Actions as our workflows need: real clones, and each step in its own shell.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{Course, Output};

/// The values of expressions, such as `inputs.path`.
pub type Context = HashMap<String, String>;

/// Reads the package and its lock file as a build would, and then installs the judge under test.
const CARGO: &str = r#"#!/bin/bash -e
echo >>"@TOP@/builds"
while (($#)); do
  case $1 in
    --path) sources=$2 ;;
    --git) sources=$(mktemp -d "$RUNNER_TEMP/git-XXX") && git clone --quiet "$2" "$sources" ;;
    --root) root=$2 ;;
  esac
  shift
done
(cd "$sources" && '@CARGO@' tree --locked --offline --depth 0 && test -f src/main.rs)
mkdir -p "$root/bin"
printf '#!/bin/sh\nexec "%s" "$@"\n' '@JUDGE@' >"$root/bin/judge"
chmod +x "$root/bin/judge"
"#;

/// A scratch folder with the repositories in `remote/`, and the current job's files in `job/`.
pub struct GitHub {
    pub scratch: Course,
    /// What the steps of the last workflow printed.
    pub log: String,
    /// What the last action gave as its outputs.
    pub outputs: Context,
}

pub fn yaml(path: &Path) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// `value` as text, with each expression in it replaced.
fn expand(value: &Value, context: &Context) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let lookup = |found: &Captures| context.get(&found[1]).cloned().unwrap_or_default();
    Regex::new(r"\$\{\{ (\S+) \}\}").unwrap().replace_all(&text, lookup).into_owned()
}

/// Whether a job or a step runs, given whether all before it has succeeded.
fn is_due(condition: &Value, all_well: bool, context: &Context) -> bool {
    let value = |name: &str| context.get(name).map_or("", String::as_str);
    let holds = |part: &str| match part.split(' ').collect::<Vec<_>>()[..] {
        [name, "==", text] => value(name) == text.trim_matches('\''),
        [name, "!=", text] => value(name) != text.trim_matches('\''),
        _ => panic!("unknown condition {part}"),
    };
    match condition.as_str() {
        Some("${{ !cancelled() }}") => true,
        condition => all_well && condition.is_none_or(|it| it.split(" && ").all(holds)),
    }
}

/// Copies a file into the folder `to`, or else a folder's content. An artifact loses its modes.
fn copy(from: &Path, to: &Path, keeps_modes: bool) {
    let top = if from.is_dir() { from } else { from.parent().unwrap() };
    let files = walkdir::WalkDir::new(from).into_iter().flatten();
    for file in files.filter(|it| it.file_type().is_file()) {
        let copy = to.join(file.path().strip_prefix(top).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file.path(), &copy).unwrap();
        if !keeps_modes {
            fs::set_permissions(copy, fs::Permissions::from_mode(0o644)).unwrap();
        }
    }
}

impl GitHub {
    pub fn new() -> Self {
        let scratch = Course::empty();
        let cargo = CARGO
            .replace("@TOP@", scratch.root().to_str().unwrap())
            .replace("@CARGO@", &std::env::var("CARGO").unwrap_or(env!("CARGO").into()))
            .replace("@JUDGE@", env!("CARGO_BIN_EXE_judge"));
        // No step may change this machine's settings, so `sudo` does nothing.
        for (name, script) in [("tools/cargo", &*cargo), ("tools/sudo", "#!/bin/sh\n")] {
            scratch.write(name, script);
            fs::set_permissions(scratch.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        // These are common personal settings, and each can damage a handout.
        scratch.write("ignored", "*.out\n*.gz\n").write("builds", "");
        let ignored = scratch.path("ignored");
        let settings = format!("[core]\nautocrlf = input\nexcludesFile = {}\n", ignored.display());
        scratch.write("gitconfig", settings + "[user]\nname = Sample\nemail = a@example.com\n");
        fs::create_dir_all(scratch.path("job/work")).unwrap();
        Self { scratch, log: String::new(), outputs: Context::new() }
    }

    pub fn remote(&self, repository: &str) -> PathBuf {
        self.scratch.path("remote").join(repository)
    }

    /// Commits all that is in the repository's folder, as its owner would.
    pub fn push(&self, repository: &str) {
        let mut git = self.bash("git init --quiet && git add --all && git commit --quiet -m Work");
        git.env("GIT_CONFIG_GLOBAL", self.scratch.path("gitconfig"));
        Output::of(git.current_dir(self.remote(repository))).exits(0);
    }

    /// How many times the judge has been built.
    pub fn builds(&self) -> usize {
        self.scratch.read("builds").len()
    }

    pub fn workspace(&self) -> PathBuf {
        self.scratch.path("job/work")
    }

    /// Gives the next job an empty machine.
    pub fn start_job(&self) {
        let _ = fs::remove_dir_all(self.scratch.path("job"));
        fs::create_dir_all(self.workspace()).unwrap();
        fs::create_dir(self.scratch.path("job/temp")).unwrap();
    }

    pub fn checkout(&self, repository: &str, folder: &str) {
        let mut git = self.bash("git clone --quiet \"$0\" \"$1\"");
        Output::of(git.arg(self.remote(repository)).arg(folder)).exits(0);
    }

    pub fn bash(&self, script: &str) -> Command {
        let tools = self.scratch.path("tools");
        let mut bash = Command::new("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script])
            .current_dir(self.workspace())
            .env("PATH", format!("{}:{}", tools.display(), std::env::var("PATH").unwrap()))
            .env("JUDGE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
            .env("XDG_CACHE_HOME", self.scratch.path("job/cache"))
            .env("RUNNER_TEMP", self.scratch.path("job/temp"))
            .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")])
            .env_remove("GITHUB_ACTIONS");
        bash
    }

    /// Runs a workflow for `repository`, and asserts whether all its jobs succeed.
    #[track_caller]
    pub fn run(&mut self, repository: &str, file: &Path, given: &[(&str, &str)], succeeds: bool) {
        let _ = fs::remove_dir_all(self.scratch.path("artifacts"));
        (self.log, self.outputs) = Default::default();
        let temp = self.scratch.path("job/temp");
        let known = [("github.repository", repository), ("runner.temp", temp.to_str().unwrap())];
        let context: Context =
            known.iter().chain(given).map(|&(name, value)| (name.into(), value.into())).collect();
        let (workflow, mut ended) = (yaml(file), HashMap::<String, bool>::new());
        while let Some((name, job)) = members(&workflow["jobs"]).find(|(name, job)| {
            !ended.contains_key(*name)
                && job["needs"].as_str().is_none_or(|it| ended.contains_key(it))
        }) {
            let all_well = job["needs"].as_str().is_none_or(|needed| ended[needed]);
            let succeeded =
                is_due(&job["if"], all_well, &context) && self.job(job, context.clone());
            ended.insert(name.clone(), succeeded);
        }
        assert_eq!(ended.values().all(|&succeeded| succeeded), succeeds, "{ended:?}\n{}", self.log);
    }

    fn job(&mut self, job: &Value, mut context: Context) -> bool {
        let once = (&String::new(), &Value::from(vec![0]));
        let (axis, values) = members(&job["strategy"]["matrix"]).next().unwrap_or(once);
        let (values, mut all_well) = (values.as_array().unwrap(), true);
        context.insert("strategy.job-total".into(), values.len().to_string());
        for value in values {
            context.insert(format!("matrix.{axis}"), value.to_string());
            self.start_job();
            all_well &= self.steps(job, &mut context.clone());
        }
        all_well
    }

    /// Runs the steps of a job or of a composite action.
    fn steps(&mut self, owner: &Value, context: &mut Context) -> bool {
        let mut all_well = true;
        for step in owner["steps"].as_array().unwrap() {
            if !is_due(&step["if"], all_well, context) {
                continue;
            }
            let (succeeded, outputs) = match step["uses"].as_str() {
                Some(name) => self.action(name, &step["with"], context),
                None => self.script(owner, step, context),
            };
            let id = step["id"].as_str().unwrap_or_default();
            let named = |(name, value)| (format!("steps.{id}.outputs.{name}"), value);
            context.extend(outputs.into_iter().map(named));
            let outcome = if succeeded { "success" } else { "failure" };
            context.insert(format!("steps.{id}.outcome"), outcome.into());
            all_well &= succeeded;
        }
        all_well
    }

    fn script(&mut self, owner: &Value, step: &Value, context: &Context) -> (bool, Context) {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an expression would be read as code:\n{script}");
        self.scratch.write("job/output", "");
        let mut bash = self.bash(script);
        let variables = members(&owner["env"]).chain(members(&step["env"]));
        bash.envs([("GITHUB_ACTIONS", "true"), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
            .envs(context.get("github.action_path").map(|path| ("GITHUB_ACTION_PATH", path)))
            .env("GITHUB_WORKSPACE", self.workspace())
            .env("GITHUB_OUTPUT", self.scratch.path("job/output"))
            .env("GITHUB_STEP_SUMMARY", self.scratch.path("job/summary"))
            .envs(variables.map(|(name, value)| (name, expand(value, context))));
        let output = Output::of(&mut bash);
        self.log += &(output.stdout + &output.stderr);
        let written = self.scratch.read("job/output");
        let pairs = written.lines().filter_map(|line| line.split_once('='));
        (output.code == Some(0), pairs.map(|(name, value)| (name.into(), value.into())).collect())
    }

    fn action(&mut self, uses: &str, with: &Value, context: &Context) -> (bool, Context) {
        let with: Context = members(with).map(|(k, v)| (k.clone(), expand(v, context))).collect();
        let path = with.get("path").map_or(".", String::as_str);
        let (place, artifacts) = (self.workspace().join(path), self.scratch.path("artifacts"));
        let cached = || self.scratch.path("cache").join(&with["key"]);
        let mut outputs = Context::new();
        match uses.split('@').next().unwrap() {
            "actions/checkout" => {
                self.checkout(with.get("repository").unwrap_or(&context["github.repository"]), path)
            }
            "actions/cache/save" => copy(&place, &cached(), true),
            "actions/cache/restore" => {
                outputs.insert("cache-hit".into(), cached().exists().to_string());
                copy(&cached(), &place, true);
            }
            "actions/upload-artifact" => copy(&place, &artifacts.join(&with["name"]), false),
            "actions/download-artifact" => {
                let wanted = with.get("name").or(with.get("pattern")).map_or("*", String::as_str);
                let wanted = globset::Glob::new(wanted).unwrap().compile_matcher();
                let names = fs::read_dir(&artifacts).unwrap().map(|it| it.unwrap().file_name());
                let names: Vec<_> = names.filter(|name| wanted.is_match(name)).collect();
                // A lone artifact gets no folder of its own, however it was asked for.
                let is_flat = names.len() == 1 || with.contains_key("merge-multiple");
                for name in names {
                    let to = if is_flat { place.clone() } else { place.join(&name) };
                    copy(&artifacts.join(name), &to, false);
                }
            }
            local if local.starts_with("./") => {
                return self.composite(&self.workspace().join(local), &with, context);
            }
            // Another repository's action arrives as files outside the workspace, with no `.git`.
            other => {
                self.checkout(other, "../action");
                fs::remove_dir_all(self.scratch.path("job/action/.git")).unwrap();
                return self.composite(&self.scratch.path("job/action"), &with, context);
            }
        }
        (true, outputs)
    }

    fn composite(&mut self, folder: &Path, with: &Context, outer: &Context) -> (bool, Context) {
        let (action, mut context) = (yaml(&folder.join("action.yml")), outer.clone());
        assert!(with.keys().all(|name| action["inputs"][name].is_object()), "{with:?}");
        context.insert("github.action_path".into(), folder.to_str().unwrap().into());
        for (name, input) in members(&action["inputs"]) {
            let value = with.get(name).map(String::as_str).or(input["default"].as_str());
            context.insert(format!("inputs.{name}"), value.unwrap_or_default().into());
        }
        let succeeded = self.steps(&action["runs"], &mut context);
        let outputs = members(&action["outputs"]);
        self.outputs = outputs.map(|(k, v)| (k.clone(), expand(&v["value"], &context))).collect();
        (succeeded, self.outputs.clone())
    }
}
