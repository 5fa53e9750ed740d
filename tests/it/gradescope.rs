//! `judge export gradescope`, unpacked and run as Gradescope does it.
#![cfg(target_os = "linux")]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::support::class::RIGHT;
use crate::support::{Course, Output, SUM_C, have};
use crate::unit_authoring;

/// Reads the decoy and the hidden answer, and plants a file among the results; then adds.
const THIEF: &str = r#"#include <stdio.h>
#include <unistd.h>
int main(void) {
    long a, b;
    if (fopen("@TOP@/source/decoy", "r")) puts("reads the decoy");
    if (fopen("@TOP@/source/problems/sum/cases/secret/1.out", "r")) puts("reads the answer");
    if (fopen("@TOP@/submission_metadata.json", "r")) puts("reads earlier results");
    if (fopen("@TOP@/results/planted", "w")) puts("writes a result");
    if (geteuid() == 0) puts("is root");
    while (scanf("%ld %ld", &a, &b) == 2) printf("%ld\n", a + b);
}
"#;

fn export(course: &Course, flags: &[&str]) -> Output {
    course.judge(&[&["export", "gradescope", "--out=a.zip"], flags].concat())
}

/// A scratch root, open to all as `/` is, with `autograder/` in it.
struct Image(Course);

impl Image {
    fn of(course: &Course) -> Self {
        Self::with(course, &[])
    }

    fn with(course: &Course, flags: &[&str]) -> Self {
        export(course, flags).exits(0);
        let image = Self(Course::empty());
        let mut zip = zip::ZipArchive::new(File::open(course.path("a.zip")).unwrap()).unwrap();
        zip.extract(image.0.path("autograder/source")).unwrap();
        image.set_mode("", 0o755);
        let top = image.0.path("autograder");
        fs::copy(top.join("source/run_autograder"), top.join("run_autograder")).unwrap();
        image.0.write("autograder/submission_metadata.json", "{}");
        image
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.0.path(name), Permissions::from_mode(mode)).unwrap();
    }

    /// A program that comes first on the scripts' PATH.
    fn tool(&self, name: &str, script: &str) {
        self.0.write(format!("tools/bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        self.set_mode(&format!("tools/bin/{name}"), 0o755);
    }

    fn script(&self, name: &str) -> Output {
        let tools = self.0.path("tools/bin");
        let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        bash.arg(self.0.path("autograder").join(name)).current_dir(self.0.path("autograder"));
        Output::of(bash.env("PATH", path).env_remove("GITHUB_ACTIONS"))
    }

    fn grade(&self, source: &str) -> Value {
        let top = self.0.path("autograder");
        self.0.write("autograder/submission/sum.c", source.replace("@TOP@", top.to_str().unwrap()));
        self.script("run_autograder").exits(0);
        self.results()
    }

    fn results(&self) -> Value {
        serde_json::from_str(&self.0.read("autograder/results/results.json")).unwrap()
    }

    fn refuse_every_sandbox(&self) {
        let real = self.0.path("autograder/source/bin/real");
        fs::rename(real.with_file_name("judge"), &real).unwrap();
        self.replace_judge("exec \"${0%/*}/real\" \"$@\" --sandbox none");
    }

    fn replace_judge(&self, script: &str) {
        self.0.write("autograder/source/bin/judge", format!("#!/bin/sh\n{script}\n"));
        self.set_mode("autograder/source/bin/judge", 0o755);
    }
}

#[test]
#[ignore = "slow"]
fn the_autograder_grades_and_keeps_its_secrets_with_or_without_a_sandbox() {
    let course = Course::sum("languages = ['c']");
    course.write("problems/sum/solutions/reference.c", SUM_C);
    let image = Image::of(&course);
    assert!(!image.0.path("autograder/source/problems/sum/solutions").exists());
    image.0.write("autograder/source/decoy", "decoy");
    image.tool("apt-get", "exit 1");
    image.script("source/setup.sh").exits(0).says("sum");

    // A student's own problems and settings count for nothing.
    image.0.write("autograder/submission/judge.toml", "language.c.run = ['echo', '30']");
    image.0.write("autograder/submission/problems/sum/problem.toml", "points = 1000");
    let results = image.grade(&SUM_C.replace("a + b", "a > 1000 ? 0 : a + b"));
    assert_eq!(results["score"], 50, "{results:#}");
    assert!(!results.to_string().contains("77777"));
    assert_eq!(image.grade("no program")["score"], 0);
    assert_eq!(image.grade(THIEF)["score"], 100);

    image.refuse_every_sandbox();
    if !rustix::process::geteuid().is_root() {
        return assert_cause_is_logged(&image, "cannot change to another user");
    }
    let results = image.grade(THIEF);
    assert_eq!(results["score"], 100, "{results:#}");
    assert!(!image.0.path("autograder/results/planted").exists());
    let results = image.grade("#include \"@TOP@/source/problems/sum/cases/secret/1.out\"\n");
    assert_eq!(results["score"], 0, "{results:#}");
    assert!(results.to_string().contains("Permission denied"), "{results:#}");

    // To use this compiler, a program would have to be let past the modes that guard the answers.
    image.tool("cc", "exec /usr/bin/cc \"$@\"");
    image.set_mode("tools", 0o700);
    assert_cause_is_logged(&image, "only root can use");

    image.0.write("autograder/source/problems/sum/problem.toml", "broken");
    assert_unscored(&image.grade(SUM_C), "Tell your instructor");
}

/// A right program gets no score, and the reason is in the log, which only the staff see.
#[track_caller]
fn assert_cause_is_logged(image: &Image, cause: &str) {
    let has_cause = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ").contains(cause);
    let results = image.grade(SUM_C);
    assert_unscored(&results, "had a fault");
    assert!(!has_cause(results["output"].as_str().unwrap()), "{results:#}");
    let log = image.script("run_autograder");
    assert!(has_cause(&log.stdout), "{log:?}");
}

#[track_caller]
fn assert_unscored(results: &Value, why: &str) {
    assert!(results["score"].is_null() && results["tests"].is_null(), "{results:#}");
    let words: Vec<_> = results["output"].as_str().unwrap().split_whitespace().collect();
    assert!(words.join(" ").contains(why), "{results:#}");
}

#[test]
#[ignore = "slow"]
fn setup_installs_what_is_missing_and_builds_a_judge_that_does_not_run() {
    if !have("rustc") {
        return;
    }
    let course = Course::sum("languages = ['c', 'odd']");
    course.write(
        "judge.toml",
        "[language.odd]\nextensions = ['odd']\nrun = ['odd-run']\npackages = ['odd', '$(id)']",
    );
    let image = Image::of(&course);
    image.0.write("autograder/source/bin/judge", b"\x7fELF for another system");
    image.tool("apt-get", "echo apt-get \"$@\"");
    image.tool("curl", "exit 1");
    // In place of a build of minutes: Cargo reads the unpacked package, and its lock file.
    let cargo = std::env::var("CARGO").unwrap_or(env!("CARGO").into());
    let judge = env!("CARGO_BIN_EXE_judge");
    let build = format!(
        "while [ \"$1\" != --path ]; do shift; done\n\
         '{cargo}' tree --locked --offline --depth 0 --manifest-path \"$2/Cargo.toml\" &&\n\
         test -f \"$2/src/export/templates/setup.sh\" && cp '{judge}' \"$4/bin/judge\""
    );
    image.tool("cargo", &build);
    image.script("source/setup.sh").exits(0).says("-- odd $(id)\n").says("judge-harness v");
    assert_eq!(image.grade(SUM_C)["score"], 100);
}

#[test]
#[ignore = "slow"]
fn a_student_who_loops_on_every_case_gets_results_and_keeps_the_other_problem() {
    let course = Course::class().with_problem("total");
    course.write("problems/sum/problem.toml", "limits.time = '100ms'");
    for number in 2..500 {
        course.case(
            "sum",
            &format!("secret/{number}"),
            format!("{number} 0\n"),
            number.to_string(),
        );
    }
    let image = Image::with(&course, &["--timeout-minutes=0.25"]);
    image.0.write("autograder/submission/sum.sh", "while :; do :; done\n");
    image.0.write("autograder/submission/total.sh", RIGHT);
    image.script("run_autograder").exits(0);
    let results = image.results();
    assert_eq!(results["score"], 100, "{results:#}");
    let output = results["output"].as_str().unwrap();
    assert!(output.contains("sum: Time limit exceeded") && output.contains("cases not run"));
}

#[test]
#[ignore = "slow"]
fn there_are_results_even_if_the_judge_hangs_or_is_killed() {
    let image = Image::with(&Course::sum(""), &["--timeout-minutes=0.1"]);
    for script in ["exec sleep 60", "kill -KILL $$"] {
        image.replace_judge(script);
        assert_unscored(&image.grade(SUM_C), "was stopped before it had finished");
    }
    // They are there while the judge runs, for when the script is killed with it.
    image.replace_judge("cp ../results/results.json ../during.json");
    assert_unscored(&image.grade(SUM_C), "The autograder failed");
    let during = serde_json::from_str(&image.0.read("autograder/during.json")).unwrap();
    assert_unscored(&during, "was stopped before it had finished");
}

#[test]
#[ignore = "slow"]
fn the_export_warns_if_timeouts_could_outlast_the_run() {
    // Three cases, each with a wall limit of 101 s.
    let course = Course::sum("languages = ['c']\nlimits.time = '50s'");
    export(&course, &[]).exits(0).never_says("timeouts");
    export(&course, &["--time-factor=2"]).exits(0).says("10.1 minutes").says("to 17 minutes");
    export(&course, &["--time-factor=2", "--timeout-minutes=17"]).exits(0).never_says("timeouts");
    export(&course, &["--time-factor=9"]).exits(0).says("fewer cases");
    export(&course, &["--timeout-minutes=600"]).exits(2).says("from 0.1 to 40");
}

#[test]
#[ignore = "slow"]
fn the_export_names_the_images_toolchains_and_where_they_differ() {
    let course = Course::sum("languages = ['python', 'odd']");
    for (version, differs) in [("3.10.4", false), ("3.13.1", true)] {
        let python =
            format!("language.python.version = ['python3', '-c', 'print(\"{version}\")']\n");
        let odd = "language.odd = { extensions = ['odd'], run = ['sh'], packages = ['odd'] }";
        course.write("judge.toml", python + odd);
        let output = export(&course, &[]).exits(0).says("On Ubuntu 22.04");
        let words = output.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            words.contains(&format!("odd unknown - odd Python 3.10 {version} python3")),
            "{words}"
        );
        let document = export(&course, &["--format=json"]).exits(0).json();
        assert_eq!(document["toolchains"][1]["image"], "3.10");
        let warning = format!("Python 3.10 ({version} here)");
        assert_eq!(document["warnings"].to_string().contains(&warning), differs);
    }
}

#[test]
#[ignore = "slow"]
fn setup_installs_make_and_the_rust_that_the_export_named() {
    let course = Course::sum("languages = ['c', 'rust']");
    let document = export(&course, &["--format=json"]).exits(0).json();
    let rust = document["toolchains"][1]["image"].as_str().unwrap();
    let image = Image::of(&course);
    image.tool("apt-get", "echo apt-get \"$@\"");
    image.tool("rustc", "echo rustc 1.0.0");
    image.tool("curl", "echo 'echo rustup \"$@\"'");
    // The script's shell finds every command but `make`.
    let hide = "command() { [[ $2 != make ]] && builtin command \"$@\"; }\n";
    let setup = image.0.read("autograder/source/setup.sh");
    image.0.write("autograder/source/setup.sh", hide.to_owned() + &setup);
    let output = image.script("source/setup.sh").exits(0).says("-- make\n").says("rustc 1.0.0\n");
    output.says(&format!("--default-toolchain {rust}\n"));
}

#[test]
#[ignore = "slow"]
fn a_kattis_package_is_graded_there_and_handed_out_without_its_secrets() {
    let course = Course::empty();
    course.write("problems/sum/problem.yaml", "name: Sum\n");
    course.write("problems/sum/submissions/accepted/sum.c", SUM_C);
    for (name, input, answer) in [("sample/1", "1 2\n", "3\n"), ("secret/1", "5 6\n", "11\n")] {
        course.write(format!("problems/sum/data/{name}.in"), input);
        course.write(format!("problems/sum/data/{name}.ans"), answer);
    }
    course.judge(&["export", "student", "--out=out"]).exits(0);
    let has = |folder| course.path("out/problems/sum").join(folder).exists();
    assert_eq!(["data/sample", "data/secret", "submissions"].map(has), [true, false, false]);
    assert_eq!(Image::of(&course).grade(SUM_C)["score"], 100);
}

#[test]
fn no_other_kind_of_file_is_overwritten() {
    let course = Course::sum("");
    course.write("notes.txt", "kept");
    course.judge(&["export", "gradescope", "--out=notes.txt"]).exits(2).says("a zip file");
    assert_eq!(course.read("notes.txt"), "kept");
}

#[test]
#[ignore = "slow"]
fn the_export_warns_of_a_case_that_the_reference_fails() {
    let course = Course::sum("languages = ['c']");
    course.write("problems/sum/solutions/reference.c", SUM_C);
    export(&course, &[]).exits(0).never_says("reference");
    course.case("sum", "secret/1", "1 1\n", "3\n");
    export(&course, &[]).exits(0).says("the reference solution of sum fails secret/1 (wrong");
    course.write("judge.toml", "language.c.needs = ['no-such-tool']");
    export(&course, &[]).exits(0).says("the reference solution of sum cannot be judged here");
}

#[test]
#[ignore = "slow"]
fn unit_tests_are_graded_without_the_reference_and_each_has_a_line() {
    let image = Image::of(&unit_authoring::course("weights = { '*large' = 3 }"));
    assert!(!image.0.path("autograder/source/problems/stats/solutions").exists());
    image.tool("apt-get", "exit 1");
    image.script("source/setup.sh").exits(0);
    image.0.write("autograder/submission/stats.py", unit_authoring::RIGHT.replace('/', "//"));
    image.script("run_autograder").exits(0);
    let results = image.results();
    assert_eq!(results["score"], 20, "{results:#}");
    let line = |it: &Value| format!("{} {} {}", it["name"], it["status"], it["visibility"]);
    let lines = Vec::from_iter(results["tests"].as_array().unwrap().iter().map(line));
    let expected = [
        r#""stats" "failed" "visible""#,
        r#""stats: basic/test_mean/Mean.test_one" "passed" "visible""#,
        r#""stats: basic/test_mean/Mean.test_two" "failed" "visible""#,
        r#""stats: secret/test_edges/Edges.test_large" "failed" "visible""#,
    ];
    assert_eq!(lines, expected);
    assert!(results["tests"][2]["output"].as_str().unwrap().contains("1.5"), "{results:#}");
    assert!(!results.to_string().contains("77777"), "{results:#}");
}

#[test]
#[ignore = "slow"]
fn setup_installs_each_framework_and_the_crates_and_fails_if_one_does_not_work() {
    let course = Course::empty();
    // With a list in place of its reference, a problem is exported on a machine without its tools.
    for framework in ["cargo", "pytest", "junit", "node"] {
        let spec = format!("withheld = 100\ntests.framework = '{framework}'");
        course.write(format!("problems/{framework}/problem.toml"), spec);
        course.write(format!("problems/{framework}/tests.json"), r#"{"files": {}}"#);
    }
    let manifest =
        "[package]\nname = 'p'\n[dependencies]\nrand = '0.9'\n[features]\nx = ['rand/log']";
    course.write("problems/cargo/include/default/Cargo.toml", manifest);
    let image = Image::of(&course);
    for tool in ["apt-get", "python3", "tar", "chmod"] {
        image.tool(tool, &format!("echo {tool} \"$@\""));
    }
    image.tool("node", "echo v12.22.9");
    image.tool("rustc", "echo rustc 999.0.0");
    image.tool("curl", "echo curl \"$@\" >&2");
    image.tool("cargo", "echo \"cargo $1 into $CARGO_HOME\"; cat \"$3\"");
    image.replace_judge("case $1 in new) mkdir \"$6\"; echo \"tries $4\" >&2;; esac");
    let setup = image.script("source/setup.sh").exits(0).says("-- junit4 junit5\n");
    let setup = setup.says("pip install --quiet -- pytest\n").says("/node-v").says("tries junit");
    setup.says("cargo fetch into /opt/crates").says("[dependencies.rand]\nfeatures = [\"log\"]");

    image.replace_judge("[ \"$1\" != run ]");
    image.script("source/setup.sh").exits(1).says("does not work in this image");
    image.replace_judge("echo \"$CARGO_HOME\"");
    image.0.write("autograder/submission/lib.rs", "");
    image.script("run_autograder").says("/opt/crates");
}

#[test]
#[ignore = "slow"]
fn the_autograder_takes_the_late_penalty_after_the_later_due_date() {
    let course = crate::late_work::course(crate::late_work::LATE).with_problem("add");
    let later = "roster = 'r.csv'\nassignment.exam.problems = ['add']\n";
    course.write("judge.toml", later.to_owned() + &course.read("judge.toml"));
    let image = Image::with(&course, &["--assignment=hw1"]);
    let settings = image.0.read("autograder/source/judge.toml");
    assert!(!settings.contains("roster") && !settings.contains("exam"), "{settings}");
    for (own_due, score) in
        [("2026-10-31T20:59-07", 80), ("2026-11-01T20:59-08", 90), ("2026-11-02T20:59-08", 100)]
    {
        let metadata = serde_json::json!({
            "created_at": "2026-11-02T06:00:00.365935-08:00",
            "assignment": {"due_date": "2026-10-31T20:59:00.000000-07:00", "late_due_date": null},
            "users": [{"name": "Ada", "assignment": {"due_date": own_due}}],
        });
        image.0.write("autograder/submission_metadata.json", metadata.to_string());
        let results = image.grade(SUM_C);
        let sum: f64 =
            results["tests"].as_array().unwrap().iter().flat_map(|it| it["score"].as_f64()).sum();
        assert_eq!((&results["score"], sum), (&score.into(), f64::from(score)), "{results:#}");
        assert!(results["output"].as_str().unwrap().contains("Mon 2026-11-02 09:00 EST"));
    }
}
