//! `--report KIND=PATH`.

use std::fs;

use roxmltree::{Document, Node};
use serde_json::{Value, json};

use crate::support::class::{HALF, RIGHT, WRONG};
use crate::support::{Course, Output};

const KINDS: [&str; 7] = ["json", "csv", "junit", "html", "markdown", "gradescope", "classroom50"];
const GROUPS: &str =
    "[[group]]\nname = \"basic\"\npoints = 2.5\n[[group]]\nname = \"secret\"\npoints = 7.5\n";

/// `judge run` with these words, which writes each kind to `out/KIND`.
fn run(course: &Course, words: &str) -> Output {
    let mut command = course.command();
    command.arg("run").args(KINDS.map(|kind| format!("--report={kind}=out/{kind}")));
    command.envs([("CLASSROOM", "cs1"), ("COMMIT_URL", "the-commit")]).env_remove("REVIEW_URL");
    Output::of(command.args(words.split(' ')))
}

fn document(course: &Course, kind: &str) -> Value {
    serde_json::from_str(&course.read(format!("out/{kind}"))).unwrap()
}

fn column(document: &Value, key: &str) -> Value {
    document["tests"].as_array().unwrap().iter().map(|test| test[key].clone()).collect()
}

/// Checks what Jenkins's schema demands, and returns each test as `class name element`.
fn junit(xml: &str) -> Vec<String> {
    let xml = Document::parse(xml).unwrap();
    for node in xml.descendants().filter(Node::is_element) {
        let (parent, needed, optional) = match node.tag_name().name() {
            "testsuites" => ("", "", "name time tests failures errors"),
            "testsuite" => ("testsuites", "name tests failures errors", "time skipped"),
            "properties" => ("testsuite", "", ""),
            "property" => ("properties", "name value", ""),
            "testcase" => ("testsuite", "name", "time classname"),
            "failure" | "error" | "skipped" => ("testcase", "", "type message"),
            other => panic!("the schema has no {other}"),
        };
        assert_eq!(node.parent().unwrap().tag_name().name(), parent);
        assert!(needed.split_whitespace().all(|name| node.has_attribute(name)), "{node:?}");
        let is_allowed = |name| needed.split(' ').chain(optional.split(' ')).any(|it| it == name);
        assert!(node.attributes().all(|it| is_allowed(it.name())), "{node:?}");
        for (count, element) in
            [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]
        {
            let found = node.descendants().filter(|it| it.has_tag_name(element)).count();
            assert!(node.attribute(count).is_none_or(|count| count == found.to_string()));
        }
        let decimals = node.attribute("time").and_then(|time| time.split('.').nth(1));
        assert!(decimals.is_none_or(|decimals| decimals.len() <= 3));
        // GitLab shows the text, and not the message.
        assert!(parent != "testcase" || node.text().is_some());
    }
    let show = |test: Node| {
        let element = test.first_element_child().map_or("passed", |it| it.tag_name().name());
        let [class, name] = ["classname", "name"].map(|key| test.attribute(key).unwrap());
        format!("{class} {name} {element}")
    };
    xml.descendants().filter(|it| it.has_tag_name("testcase")).map(show).collect()
}

#[test]
fn every_kind_is_written_at_once_and_they_agree() {
    let course = Course::class();
    course.write("problems/sum/problem.toml", GROUPS).write("sum.sh", HALF);
    run(&course, "sum.sh").exits(1).says("7.5/10");
    assert_eq!(document(&course, "json")["results"][0]["score"], 7.5);
    assert!(course.read("out/csv").contains(",7.5,7.5,"));
    assert!(course.read("out/html").contains("<b>7.5</b> / 10"));
    assert!(course.read("out/markdown").contains("2 of 3 cases passed | 7.5/10 |"));
    assert_eq!(
        junit(&course.read("out/junit")),
        ["sum sample/1 passed", "sum basic/1 failure", "sum secret/1 passed"]
    );
    let gradescope = document(&course, "gradescope");
    assert_eq!(gradescope["score"], 7.5);
    assert_eq!(column(&gradescope, "score"), json!([0, 0, 7.5]));
    assert_eq!(column(&gradescope, "status"), json!(["passed", "failed", "passed"]));
    assert_eq!(column(&gradescope, "visibility"), json!(["visible", "visible", "visible"]));
    let classroom = document(&course, "classroom50");
    assert_eq!([&classroom["score"], &classroom["max-score"]], [8, 10]);
    assert_eq!(column(&classroom, "score"), json!([0, 0, 8]));
    assert_eq!([&classroom["classroom"], &classroom["review"]], ["cs1", "the-commit"]);
    assert_eq!(classroom["datetime"].as_str().unwrap().len(), "2030-01-01T00:00:00Z".len());
}

#[test]
fn hidden_cases_show_only_with_reveal() {
    let course = Course::class();
    course.case("sum", "sample/1", "1\n", "1\n").case("sum", "basic/1", "2\n", "2\n");
    course.write("sum.sh", "cat; printf '\\0\\033]]>' >&2");
    let telling = || {
        let tells = |kind: &&str| course.read(format!("out/{kind}")).contains("700001");
        KINDS.into_iter().filter(tells).collect::<Vec<_>>()
    };
    run(&course, "sum.sh").exits(1);
    assert_eq!(telling(), [""; 0]);
    run(&course, "sum.sh --reveal").exits(1);
    assert_eq!(telling(), ["json", "junit", "html", "markdown", "gradescope", "classroom50"]);
    assert_eq!(junit(&course.read("out/junit"))[2], "sum secret/1 failure");
    for test in document(&course, "gradescope")["tests"].as_array().unwrap() {
        assert_eq!(test["visibility"] == "after_published", test.to_string().contains("700001"));
    }
}

#[test]
fn a_failed_build_and_a_missing_program_score_zero() {
    let course = Course::class();
    course.write("sum.c", "int main(void) { return nothing; }\n");
    for (program, test, reason) in [("sum.c", "build", "undeclared"), ("no.c", "program", "no.c")] {
        run(&course, &format!("sum {program}")).exits(1);
        assert_eq!(junit(&course.read("out/junit")), [format!("sum {test} failure")]);
        for kind in KINDS.into_iter().filter(|&kind| kind != "csv") {
            assert!(course.read(format!("out/{kind}")).contains(reason), "{kind}");
        }
        for (kind, most) in [("gradescope", "max_score"), ("classroom50", "max-score")] {
            let document = document(&course, kind);
            assert_eq!((&document["score"], column(&document, most)), (&json!(0), json!([100])));
        }
    }
}

#[test]
fn a_judge_error_is_no_zero_anywhere() {
    let course = Course::class();
    course.write("judge.toml", "[language.x]\nextensions = [\"x\"]\nrun = [\"no-such-tool\"]\n");
    course.write("sum.x", "text").write("out/classroom50", "{\"score\": 100}");
    run(&course, "sum.x").exits(2).says("a JE has no score").says("no-such-tool");
    assert!(!course.path("out/classroom50").exists());
    let gradescope = document(&course, "gradescope");
    assert!(gradescope.get("score").is_none() && gradescope.get("tests").is_none());
    assert!(gradescope["output"].as_str().unwrap().contains("had a fault"));
    assert_eq!(junit(&course.read("out/junit")), ["sum program error"]);
    assert!(course.read("out/csv").contains("\n,,,"));
    for kind in ["html", "markdown"] {
        assert!(course.read(format!("out/{kind}")).contains("not a zero"));
    }
}

#[test]
fn a_planted_grade_does_not_outlive_a_spec_error() {
    let course = Course::sum("no_such_key = 1");
    course.write("out/gradescope", "{\"score\": 100}");
    run(&course, "sum").exits(2);
    assert_eq!(fs::read_dir(course.path("out")).unwrap().count(), 0);
}

#[test]
fn a_class_gets_the_kinds_that_suit_it() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", RIGHT).write("submissions/b|b/sum.sh", WRONG);
    course.grade("--report gradescope=g").exits(2).says("no gradescope report of a whole class");
    course.grade("--report json=results/report.json").exits(2).says("a file of its own");
    assert!(!course.path("results/report.json").exists());
    let flags = KINDS[..5].iter().map(|kind| format!("--report {kind}=out/{kind} "));
    course.grade(&(flags.collect::<String>() + "--shard 1/1")).exits(0);
    assert_eq!(course.read("out/csv"), course.read("results/gradebook.csv"));
    assert_eq!(junit(&course.read("out/junit"))[3], "b|b.sum sample/1 failure");
    assert!(course.read("out/markdown").contains("| b\\|b | 0 WA | 0/100 |"));
    assert!(KINDS[..5].iter().all(|kind| !course.read(format!("out/{kind}")).contains("700001")));
    course.judge(&["merge", "results", "--out=all", "--report=junit=merged.xml"]).exits(0);
    assert_eq!(course.read("merged.xml"), course.read("out/junit"));
}

#[test]
fn in_verify_a_solution_passes_by_failing_as_declared() {
    let course = Course::class();
    course.write("problems/sum/problem.toml", "[solutions]\n'a.sh' = 'WA'\n'b.sh' = 'WA'\n");
    for (name, source) in [("reference", RIGHT), ("a", WRONG), ("b", RIGHT)] {
        course.write(format!("problems/sum/solutions/{name}.sh"), source);
    }
    course.judge(&["verify", "--report=csv=c"]).exits(2).says("the kinds here are json, junit");
    course.judge(&["verify", "--report=junit=x", "--report=json=j"]).exits(1);
    let mut tests = junit(&course.read("x"));
    tests.sort();
    assert_eq!(
        tests,
        [
            "sum a.sh passed",
            "sum all checks failure",
            "sum b.sh failure",
            "sum reference.sh passed"
        ]
    );
    assert!(course.read("j").contains("secret/1") && !course.read("j").contains("777777"));
}

#[test]
fn a_bad_request_is_refused_before_anything_runs() {
    let course = Course::class();
    course.write("sum.sh", RIGHT);
    for (flags, reason) in [
        ("--report=xml=a", "the kinds are json, csv, junit"),
        ("--report=junit", "junit=PATH"),
        ("--report=json=-", "--format json"),
        ("--report=html=problems", "it is a folder"),
        ("--report=html=sum.sh/a", "cannot write sum.sh/a"),
        ("--report=html=sum.sh", "it is an input"),
        ("--report=html=a --report=csv=./a", "already writes"),
    ] {
        let words: Vec<_> = ["run", "sum.sh"].into_iter().chain(flags.split(' ')).collect();
        course.judge(&words).exits(2).says(reason).never_says("Accepted");
    }
    assert_eq!(course.read("sum.sh"), RIGHT);
}

#[test]
fn a_link_is_replaced_and_not_followed() {
    let course = Course::class();
    course.write("sum.sh", RIGHT).write("precious", "kept");
    std::os::unix::fs::symlink("precious", course.path("report")).unwrap();
    course.judge(&["run", "sum.sh", "--report=csv=report"]).exits(0);
    assert_eq!(course.read("precious"), "kept");
    assert!(course.read("report").starts_with("student,sum"));
}

#[test]
fn a_report_never_replaces_a_program_that_is_found_by_its_name() {
    let course = Course::sum("");
    course.write("sum.c", "// mine").judge(&["run", "--report", "json=sum.c"]).exits(2);
    assert_eq!(course.read("sum.c"), "// mine");
}
