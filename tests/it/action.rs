//! The GitHub action and the workflows: linted, and run here from checkout to score.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::actions::{GitHub, yaml};
use crate::support::{Course, Output, SUM_C, have, repository, skip};

const COURSE: &str = "my-course/private";
const HANDOUT: &str = "my-course/handout";
const JUDGE: &str = "my-course/judge";
const STUDENT: &str = "my-course/sample-student";

/// The instructor's three repositories, and a student's copy of the handout with these flags.
fn course(flags: &[&str]) -> Option<GitHub> {
    if !have("git") {
        return None;
    }
    let (github, course) = (GitHub::new(), Course::sum(""));
    // Build folders have this name too.
    course.case("sum", "target/1", "3 4\n", "7\n");
    course.case("sum", "secret/2", "700002 77775\n", "777777\n");
    course.write("problems/sum/include/default/data.txt", "ends as on Windows\r\n");
    for name in [HANDOUT, STUDENT] {
        let mut export = course.command();
        export.args(["export", "student", "--language=c", "--out"]).arg(github.remote(name));
        Output::of(export.args(flags.iter().filter(|_| name == STUDENT))).exits(0);
    }
    let mut copy = github.bash(&format!(
        "tar -xzf {HANDOUT}/.github/judge.tar.gz -C my-course && cp -R \"$0\" {COURSE}"
    ));
    Output::of(copy.arg(course.root()).current_dir(github.remote(""))).exits(0);
    write(&github, COURSE, ".gitignore", "!*.out\n");
    [HANDOUT, JUDGE, STUDENT].iter().for_each(|name| github.push(name));
    Some(github)
}

/// Changes one file of a repository, and pushes.
fn write(github: &GitHub, repository: &str, name: &str, content: &str) {
    github.scratch.write(github.remote(repository).join(name), content);
    github.push(repository);
}

fn example(name: &str) -> PathBuf {
    repository().join("examples/ci").join(name)
}

fn outputs(github: &GitHub) -> [&str; 3] {
    ["score", "max-score", "verdict"].map(|name| github.outputs[name].as_str())
}

/// This program fails the hidden cases alone.
fn half_right() -> String {
    SUM_C.replace("a + b", "a > 1000 ? 0 : a + b")
}

/// The starter fails, and then a solution passes with the judge that the failing job built.
fn fails_and_then_passes(github: &mut GitHub, workflow: &Path) {
    github.run(STUDENT, workflow, &[], false);
    assert_eq!(outputs(github), ["0", "50", "WA"], "{}", github.log);
    assert!(github.log.contains("::error ") && github.scratch.read("job/summary").contains("0/50"));
    write(github, STUDENT, "sum.c", SUM_C);
    github.run(STUDENT, workflow, &[], true);
    assert_eq!((outputs(github), github.builds()), (["50", "50", "AC"], 1));
}

#[test]
#[ignore = "slow"]
fn the_workflow_of_a_handout_runs_from_its_own_copy_of_the_judge() {
    let Some(mut github) = course(&[]) else { return };
    let workflow = github.remote(STUDENT).join(".github/workflows/judge.yml");
    fails_and_then_passes(&mut github, &workflow);
}

#[test]
fn a_clone_of_a_handout_has_every_file_byte_for_byte() {
    let Some(github) = course(&[]) else { return };
    github.checkout(HANDOUT, ".");
    let mut diff = github.bash("diff -r -x .git . \"$0\"");
    Output::of(diff.arg(github.remote(HANDOUT))).exits(0);
}

#[test]
#[ignore = "slow"]
fn the_students_settings_for_cargo_have_no_say_in_building_the_judge() {
    let Some(mut github) = course(&[]) else { return };
    write(&github, STUDENT, "sum.c", SUM_C);
    write(&github, STUDENT, "Cargo.toml", "[workspace]\n");
    write(&github, STUDENT, ".cargo/config.toml", "not TOML\n");
    github.run(STUDENT, &github.remote(STUDENT).join(".github/workflows/judge.yml"), &[], true);
    assert_eq!(outputs(&github), ["50", "50", "AC"]);
    gitlab_job(&github).exits(0);
    let readme = fs::read_to_string(github.workspace().join("README.md")).unwrap();
    let install = readme.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let install = install.replace("cargo install", "cargo install --root \"$RUNNER_TEMP\"");
    Output::of(github.bash(&install).env("TMPDIR", github.scratch.path("job/temp"))).exits(0);
}

#[test]
#[ignore = "slow"]
fn the_workflow_of_a_handout_runs_the_instructors_copy_and_follows_its_changes() {
    let Some(mut github) = course(&["--action=my-course/judge@v1"]) else { return };
    let workflow = github.remote(STUDENT).join(".github/workflows/judge.yml");
    fails_and_then_passes(&mut github, &workflow);
    write(&github, JUDGE, "src/lib.rs", "// Another judge.\n");
    github.run(STUDENT, &workflow, &[], true);
    assert_eq!(github.builds(), 2);
}

#[test]
#[ignore = "slow"]
fn the_feedback_example_takes_its_cases_from_the_public_handout() {
    let Some(mut github) = course(&[]) else { return };
    fails_and_then_passes(&mut github, &example("github-feedback.yml"));
    write(&github, HANDOUT, "problems/sum/cases/basic/1.out", "31\n0\n");
    github.run(STUDENT, &example("github-feedback.yml"), &[], false);
    assert_eq!(outputs(&github), ["25", "50", "WA"]);
}

#[test]
#[ignore = "slow"]
fn the_grading_example_keeps_its_report_whatever_the_outcome() {
    if Course::sum("").judge(&["run", "--format=json"]).json()["sandbox"] != "namespaces" {
        skip("user namespaces are not allowed");
        return;
    }
    let Some(mut github) = course(&[]) else { return };
    write(&github, STUDENT, "problems/sum/problem.toml", "points = 1000\n");
    let grade = |github: &mut GitHub, succeeds| {
        let inputs = [("inputs.repository", STUDENT)];
        github.run(COURSE, &example("github-grading.yml"), &inputs, succeeds);
        assert!(!github.log.contains("77777"));
        assert!(github.scratch.path("artifacts/results/feedback.html").exists());
        let report = github.scratch.read("artifacts/results/report.json");
        serde_json::from_str::<Value>(&report).unwrap()["results"][0]["score"].take()
    };
    for (source, score) in [(&*half_right(), 50), (SUM_C, 100)] {
        write(&github, STUDENT, "sum.c", source);
        assert_eq!(grade(&mut github, true), score);
    }
    write(&github, COURSE, "judge.toml", "language.c.build = ['no-such-compiler']\n");
    assert_eq!(grade(&mut github, false), Value::Null);
}

#[test]
#[ignore = "slow"]
fn the_matrix_example_grades_a_class_in_any_number_of_shards() {
    if crate::support::sandbox_flags().is_some() {
        skip("there is no sandbox");
        return;
    }
    let Some(mut github) = course(&[]) else { return };
    write(&github, COURSE, "submissions/sample-a/sum.c", SUM_C);
    write(&github, COURSE, "submissions/sample-b/sum.c", &half_right());
    let (text, judge) =
        (fs::read_to_string(example("github-matrix.yml")).unwrap(), github.remote(JUDGE));
    assert!(text.contains("[1, 2, 3, 4]"));
    for shards in ["[1, 2, 3, 4]", "[1]"] {
        github.scratch.write("workflow.yml", text.replace("[1, 2, 3, 4]", shards));
        let variables = [("vars.JUDGE_REPOSITORY", judge.to_str().unwrap())];
        github.run(COURSE, &github.scratch.path("workflow.yml"), &variables, true);
        let grades = github.scratch.read("artifacts/results/gradebook.csv");
        assert!(grades.contains("sample-a,100,") && grades.contains("sample-b,50,"), "{grades}");
    }
}

#[test]
#[ignore = "slow"]
fn the_instructors_problems_decide_and_inputs_are_never_code() {
    let Some(mut github) = course(&[]) else { return };
    write(&github, STUDENT, "a b/sum.c", &half_right());
    write(&github, STUDENT, "a b/judge.toml", "language.c.run = ['echo', '777777']");
    let mut with = json!({
        "binary": env!("CARGO_BIN_EXE_judge"),
        "path": "a b",
        "problems": github.remote(COURSE).join("problems"),
        "problem": "sum\n",
        "time-factor": 2,
        "reports": "junit=out/$(id) 1.xml\njson=out/a=b.json\n",
    });
    for succeeds in [false, true] {
        let steps = json!([{"uses": "actions/checkout@v5"}, {"uses": JUDGE, "with": with}]);
        github.scratch.write("workflow.yml", json!({"jobs": {"a": {"steps": steps}}}).to_string());
        github.run(STUDENT, &github.scratch.path("workflow.yml"), &[], succeeds);
        assert_eq!((outputs(&github), github.builds()), (["50", "100", "WA"], 0));
        assert!(!github.log.contains("77777"));
        with["min-score"] = 50.into();
    }
    assert!(github.scratch.read("job/work/out/$(id) 1.xml").contains("<testsuites"));
    assert!(github.scratch.read("job/work/out/a=b.json").contains("\"time_factor\":2"));
}

/// GitLab clones the repository, and runs all the lines of a script in one shell.
pub fn gitlab_job(github: &GitHub) -> Output {
    github.start_job();
    github.checkout(STUDENT, ".");
    let job = &yaml(&example("gitlab-ci.yml"))["judge"];
    let lines = job["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    let mut bash = github.bash(&lines.collect::<Vec<_>>().join("\n"));
    let output = Output::of(&mut bash);
    let report = job["artifacts"]["reports"]["junit"].as_str().unwrap();
    let report = fs::read_to_string(github.workspace().join(report)).expect(&output.stderr);
    assert_eq!(report.contains("<failure"), output.code != Some(0));
    assert!(github.workspace().join(job["cache"]["paths"][0].as_str().unwrap()).exists());
    output
}

#[test]
#[ignore = "slow"]
fn the_gitlab_job_leaves_its_report_whether_or_not_cases_fail() {
    let Some(github) = course(&[]) else { return };
    gitlab_job(&github).exits(1).says("0/50");
    write(&github, STUDENT, "sum.c", SUM_C);
    gitlab_job(&github).exits(0).says("50/50");
}

#[test]
fn no_action_is_older_than_its_first_version_on_node_24() {
    let first = |name: &str| match name {
        "actions/checkout" | "actions/cache/restore" | "actions/cache/save" => 5,
        "actions/upload-artifact" => 6,
        "actions/download-artifact" => 7,
        "PyO3/maturin-action" => 1,
        _ => panic!("look up which version of {name} runs on Node 24"),
    };
    let places = ["action.yml", ".github", "examples/ci", "src/export/templates", "docs/ci.md"];
    let files = places.iter().flat_map(|place| walkdir::WalkDir::new(repository().join(place)));
    let text: String = files.flatten().flat_map(|file| fs::read_to_string(file.path())).collect();
    let uses = regex::Regex::new(r"uses: (\S+)@v(\d+)").unwrap();
    assert!(uses.is_match(&text));
    for found in uses.captures_iter(&text) {
        assert!(found[2].parse::<u32>().unwrap() >= first(&found[1]), "{}", &found[0]);
    }
}

#[test]
fn every_workflow_and_script_passes_its_linter() {
    if !have("actionlint") || !have("shellcheck") {
        return;
    }
    // In a repository with the action at its top, actionlint checks the inputs that are passed.
    let scratch = Course::sum("");
    scratch.judge(&["export", "student", "--out=work"]).exits(0);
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
