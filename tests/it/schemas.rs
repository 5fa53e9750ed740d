//! The JSON Schemas, against real specs and reports.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Course, Output, SUM_C, have, repository};

fn validate(kind: &str, documents: &[Value]) -> Output {
    let scratch = Course::empty();
    scratch.write("schema", scratch.judge(&["schema", kind]).exits(0).stdout);
    let mut validator = Command::new("jsonschema");
    for (at, document) in documents.iter().enumerate() {
        scratch.write(at.to_string(), document.to_string());
        validator.arg(format!("--instance={at}"));
    }
    Output::of(validator.arg("schema").current_dir(scratch.root()))
}

fn from_toml(text: &str) -> Value {
    toml::from_str(text).unwrap()
}

#[test]
fn the_files_are_what_the_types_give() {
    for kind in ["problem", "cases", "judge", "report"] {
        let name = format!("schemas/{kind}.schema.json");
        let kept = fs::read_to_string(repository().join(&name)).unwrap();
        let fresh = Course::empty().judge(&["schema", kind]).exits(0).stdout;
        assert!(kept == fresh, "run: cargo run -- schema {kind} > {name}");
    }
}

#[test]
fn real_specs_are_valid_and_faulty_ones_are_not() {
    if !have("jsonschema") {
        return;
    }
    let read = |path| from_toml(&fs::read_to_string(repository().join(path)).unwrap());
    let problems = fs::read_dir(repository().join("problems")).unwrap();
    let mut specs: Vec<_> =
        problems.map(|it| read(it.unwrap().path().join("problem.toml"))).collect();
    specs.push(from_toml("withheld = 2.5\nlimits = { time = 0.5, memory = 64 }\nio.input = 'a'"));
    validate("problem", &specs).exits(0);
    let faulty = "memroy = 1\npoints = -1\nlimits.time = true\ncheck.mode = 'kattis'\ngroup = [{}]";
    let refused = validate("problem", &[from_toml(faulty)]).exits(1);
    refused.says("memroy").says("-1").says("True").says("kattis").says("'name' is a required");

    let builtin = json!({"language": read("src/language/builtin.toml".into())});
    validate("judge", &[read("judge.toml".into()), builtin]).exits(0);
    validate("judge", &[from_toml("language.c.time_facter = 2")]).exits(1).says("time_facter");
}

#[test]
#[ignore = "slow"]
fn real_reports_are_valid_and_a_faulty_one_is_not() {
    if !have("jsonschema") {
        return;
    }
    let course = Course::sum("");
    course.write("submissions/right/sum.c", SUM_C).write("submissions/broken/sum.c", "int");
    course.write("submissions/wrong/sum.c", SUM_C.replace("a + b", "a + b + 1"));
    course.write("submissions/crash/sum.c", "int main(void) { return *(volatile int *)0; }");
    course.write("submissions/unknown/sum.rb", "puts 3");
    let class = course.judge(&["grade", "--format=json"]).json();
    let mut run = course.judge(&["run", "--format=json", "submissions/wrong/sum.c"]).json();
    validate("report", &[class, run.clone()]).exits(0);
    run["results"][0]["cases"][0]["verdict"] = "FINE".into();
    validate("report", &[run]).exits(1).says("FINE");
}
