//! Each framework in `new`, `doctor` and the exports, and the coursework that uses one.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::export::{export, files};
use crate::support::{Course, Output, command, repository, skip};
use crate::unit_authoring::{BASIC, RIGHT};
use crate::unit_tests::{hand_in, stats};

/// Whether `doctor` finds all that the course in `folder` needs.
pub fn has_needs(folder: &Path) -> bool {
    let doctor = Output::of(command(folder).args(["doctor", "--needs", "--format=json"])).json();
    let absent = doctor["needs"].as_array().unwrap().iter().find(|it| it["found"].is_null());
    absent.is_none_or(|need| skip(&format!("{} is not installed", need["name"])))
}

/// The example verifies with no finding. In its handout, the reference earns all that is assessed.
fn starts_and_is_handed_out(framework: &str, file: &str) {
    let course = Course::empty();
    let created = course.judge(&["new", "mean-marks", "--tests", framework, "--format=json"]);
    let created = created.exits(0).json();
    if !has_needs(course.root()) {
        return;
    }
    assert_eq!(created["warnings"], json!([]));
    let verified = course.judge(&["verify", "--format=json"]).exits(0).json();
    assert_eq!(verified["findings"], json!([]));
    assert_eq!(verified["verified"][0]["solutions"][1]["declared"], "WA");

    export(&course, &[]).exits(0).says("no hidden case");
    let handed_out = files(&course.path("out/problems"));
    assert!(!format!("{handed_out:?}").to_lowercase().contains("edge"), "{handed_out:#?}");
    let reference = format!("problems/mean-marks/{}", created["reference"].as_str().unwrap());
    course.write(format!("out/mean-marks/{file}"), course.read(reference));
    let result = Output::of(command(&course.path("out")).args(["run", "--format=json"]));
    let result = result.exits(0).result();
    assert!(result["score"] == result["max_score"] && result["unassessed"] != 0, "{result:#}");
}

macro_rules! examples {
    ($($framework:ident: $file:literal,)*) => {
        mod the_example_starts_and_is_handed_out {$(
            #[test]
            #[ignore = "slow"]
            fn $framework() {
                super::starts_and_is_handed_out(stringify!($framework), $file);
            }
        )*}
    };
}

examples! {
    cargo: "mean_marks.rs",
    pytest: "mean_marks.py",
    unittest: "mean_marks.py",
    junit: "MeanMarks.java",
    gtest: "mean_marks.cpp",
    go: "mean_marks.go",
    node: "mean-marks.js",
}

#[test]
fn an_id_that_cannot_name_the_code_is_refused() {
    let course = Course::empty();
    for (id, cause) in [("2sum", "a letter"), ("a b", "a letter"), ("lambda", "a keyword")] {
        course.judge(&["new", id, "--tests=unittest"]).exits(2).says(id).says(cause);
        assert!(!course.path("problems").exists());
    }
    course.judge(&["new", "stats", "--tests=nose"]).exits(2).says("use one of").says("pytest");
}

#[test]
#[ignore = "slow"]
fn existing_tests_are_imported_without_the_solution_beside_them() {
    for folder in ["old/tests", "old"] {
        let course = Course::empty();
        course.write("old/stats.py", RIGHT).write(format!("{folder}/test_mean.py"), BASIC);
        let output = course.judge(&["new", "stats", "--from=old", "--tests=unittest"]);
        output.exits(0).says("1 test file").says("not imported: stats.py");
        let imported = files(&course.path("problems/stats/tests")).into_keys();
        assert_eq!(Vec::from_iter(imported), ["test_mean.py"]);
        course.write("problems/stats/solutions/reference.py", RIGHT);
        course.judge(&["verify"]).exits(0).says("2 unit tests");

        // Without `--tests`, the solution comes too, but never among the tests.
        course.judge(&["new", "whole", "--from=old"]).exits(0).says("from pytest, with 2 cases");
        let imported = files(&course.path("problems/whole/tests")).into_keys();
        assert_eq!(Vec::from_iter(imported), ["test_mean.py"]);
        assert_eq!(course.read("problems/whole/solutions/reference/stats.py"), RIGHT);
    }
}

#[test]
fn a_courses_own_framework_is_handed_out_and_its_absence_is_no_zero() {
    let test = "echo 1..1\n. ./stats.sh\n[ \"$(twice 2)\" = 4 ] && echo 'ok 1 - two [x]' || echo 'not ok 1 - two [x]'\n";
    let right = "twice() { echo $(($1 * 2)); }\n";
    let course = stats(
        "submit = ['stats.sh']\n[tests]\nframework = 'tap'",
        &[
            ("solutions/reference.sh", right),
            ("tests/basic/twice.t", test),
            ("tests/secret/large.t", &test.replace("2)\" = 4", "77777)\" = 155554")),
        ],
    );
    let settings = "language.sh = { extensions = ['sh'], run = ['sh', '{main}'] }\n\
        [framework.tap]\nfiles = '*.t'\nrun = ['sh', '{file}']\nformat = 'tap'\n";
    export(course.write("judge.toml", settings), &[]).exits(0);
    assert!(!format!("{:?}", files(&course.path("out"))).contains("77777"));
    course.write("out/stats/stats.sh", right);
    let in_handout = |args: &[&str]| Output::of(command(&course.path("out")).args(args));
    in_handout(&["run", "--case=two [x]"]).exits(0).says("50/50");

    let absent = format!("{settings}programs = ['no-such-runner']\n");
    course.write("judge.toml", &absent).write("out/judge.toml", &absent);
    let graded = hand_in(&course, &[("stats.sh", right)], &["--format=json"]);
    for result in [graded, in_handout(&["run", "--format=json"])].map(|it| it.exits(2).result()) {
        assert_eq!((&result["verdict"], &result["score"]), (&json!("JE"), &Value::Null));
    }
    course.judge(&["verify"]).exits(2).says("install -y no-such-runner");
    in_handout(&["doctor", "--needs"]).exits(0).says("install -y no-such-runner");
    let needs = &in_handout(&["doctor", "--needs", "--format=json"]).json()["needs"][0];
    assert_eq!(
        json!([needs["kind"], needs["name"], needs["found"]]),
        json!(["frameworks", "tap", null])
    );
}

#[test]
fn doctor_tells_how_to_fetch_a_problems_crates() {
    let manifest = |name: &str| {
        format!(
            "[package]\nname = 'stats'\n[dependencies]\nown.path = 'own'\n[dev-dependencies]\n{name} = '*'\n"
        )
    };
    let files = [
        ("tests/a.rs", "#[test]\nfn a() {}\n"),
        ("include/default/Cargo.toml", &manifest("shlex")),
    ];
    let course = stats("tests.framework = 'cargo'", &files);
    // The judge itself is built with this crate.
    if !has_needs(course.root()) {
        return;
    }
    course.write("problems/stats/include/default/Cargo.toml", manifest("judge-absent-crate"));
    let mut doctor = course.command();
    let script = Output::of(doctor.args(["doctor", "--needs"]).env("TMPDIR", course.root())).stdout;
    let path =
        script.strip_prefix("cargo fetch --manifest-path ").expect(&script).split(' ').next();
    let fetched: toml::Table = course.read(path.unwrap()).parse().unwrap();
    let names = BTreeSet::from_iter(fetched["dependencies"].as_table().unwrap().keys());
    assert_eq!(json!(names), json!(["judge-absent-crate"]));
}

#[test]
#[ignore = "slow"]
fn the_coursework_with_unit_tests_verifies_and_has_starters() {
    let (example, scratch) = (repository().join("examples/coursework"), Course::empty());
    if !has_needs(&example) {
        return;
    }
    let ids = ["--problem=bookings", "--problem=fraction", "--problem=stock"];
    let judge = |args: &[&str]| Output::of(command(&example).args(args).args(ids)).exits(0);
    assert_eq!(judge(&["verify", "--format=json"]).json()["findings"], json!([]));
    let out = format!("--out={}", scratch.path("out").display());
    judge(&["export", "student", "--action=a/b@v1", &out]).never_says("warning");
    let run =
        Output::of(command(&scratch.path("out")).args(["run", "--format=json", "--fail-fast"]));
    let results = run.exits(1).json()["results"].take();
    let outcome = |it: &Value| json!([it["verdict"], it["max_score"], it["unassessed"]]);
    let outcomes = Vec::from_iter(results.as_array().unwrap().iter().map(outcome));
    assert_eq!(outcomes, vec![json!(["RE", 60, 40]); 3]);
}
