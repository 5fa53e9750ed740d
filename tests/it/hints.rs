//! Hints: how often they are right, and what they may never do.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Course, Output, SUM_C, have, repository};

const PROMPTS: &str = "import sys
for line in sys.stdin: print('Sum:', sum(map(int, line.split())))
";

fn first_failure(result: &Value) -> &Value {
    let failed = |case: &&Value| case["verdict"] != "AC" && case["verdict"] != "SKIP";
    result["cases"].as_array().unwrap().iter().find(failed).unwrap_or(&Value::Null)
}

/// Hands in each mistake as a student of its own. Returns their labels, by that student's name.
fn hand_in_mistakes(course: &Course) -> BTreeMap<String, (String, String)> {
    let folder = repository().join("tests/data/mistakes");
    let set = fs::read_to_string(folder.join("mistakes.toml")).unwrap();
    let mut labels = BTreeMap::new();
    for (file, rows) in toml::from_str::<BTreeMap<String, Vec<Vec<String>>>>(&set).unwrap() {
        let (path, name) = (folder.join(&file), file.rsplit('/').next().unwrap());
        for row in rows {
            let mut source = fs::read_to_string(&path).unwrap();
            for edit in row[2..].chunks(2) {
                assert_eq!(source.matches(&edit[0]).count(), 1, "{name}: {row:?}");
                source = source.replace(&edit[0], &edit[1]);
            }
            let student = format!("mistake{}", labels.len());
            let class = if name.starts_with("ratios") { "own" } else { "five" };
            course.write(format!("{class}/{student}/{name}"), source);
            labels.insert(student, (row[0].clone(), format!("{name} {}", row[1])));
        }
    }
    labels
}

#[test]
#[ignore = "slow"]
fn nine_in_ten_mistakes_get_their_hint_and_none_gets_a_false_one() {
    if !["cc", "c++", "python3", "node", "javac", "go", "rustc"].into_iter().all(have) {
        return;
    }
    let course = Course::empty();
    let labels = hand_in_mistakes(&course);
    let (mut right, mut missed, mut false_hints, mut judged) = (0, Vec::new(), Vec::new(), 0);
    for (class, problems) in [("five", "problems"), ("own", "tests/data/mistakes/problems")] {
        let mut grade = course.command();
        grade.args(["grade", class, "--format=json", "--fail-fast", "--case={sample,basic}/*"]);
        grade
            .arg(format!("--out={class}-results"))
            .arg("--problems")
            .arg(repository().join(problems));
        let report = Output::of(&mut grade).exits(0).json();
        for result in
            report["results"].as_array().unwrap().iter().filter(|it| it["verdict"] != "MISSING")
        {
            let (label, name) = &labels[result["student"].as_str().unwrap()];
            let case = first_failure(result);
            assert!(!case.is_null(), "{name} fails no case: {result:#}");
            let seen = format!("{name}: {} {}", case["verdict"], case["hint"]);
            judged += 1;
            match case["hint"]["kind"].as_str() {
                Some(kind) if kind == label => right += 1,
                Some(_) => false_hints.push(seen),
                None if label != "none" => missed.push(seen),
                None => {}
            }
        }
    }
    let due = labels.values().filter(|(label, _)| label != "none").count();
    println!("{judged} mistakes: {right} of {due} hints given, {} false", false_hints.len());
    println!("missed: {missed:#?}");
    assert!(judged == labels.len() && judged >= 60 && 3 * (judged - due) >= judged);
    assert!(false_hints.is_empty(), "{false_hints:#?}");
    assert!(10 * right >= 9 * due);
}

#[test]
fn a_hidden_case_is_explained_only_once_it_is_revealed() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("");
    course.write("class/sample/sum.py", format!("{PROMPTS}# {}", course.root().display()));
    let grade = |flags: &[&str]| {
        let args = [&["grade", "class", "--format=json"], flags].concat();
        course.judge(&args).exits(0).result()["cases"].take()
    };
    let cases = grade(&[]);
    assert_eq!((&cases[0]["hint"]["kind"], &cases[2]["hint"]), (&json!("prompt"), &Value::Null));
    assert!(course.read("results/feedback/sample.txt").contains("you also print `Sum: `"));
    assert!(course.read("results/feedback/sample.html").contains("Print only the answers"));
    let revealed = grade(&["--reveal"]);
    assert_eq!(
        (&revealed[2]["hint"]["kind"], &revealed[2]["cached"]),
        (&json!("prompt"), &json!(true))
    );
    let again = grade(&[]);
    assert_eq!((&again[0]["hint"], &again[2]["hint"]), (&cases[0]["hint"], &Value::Null));
}

#[test]
fn a_regrade_starts_neither_the_program_nor_the_checker() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("[check]\nprogram = \"checker.py\"");
    let log = format!("open({:?}, 'a').write('.')\n", course.path("log"));
    let same = "import sys\nsys.exit(42 if sys.stdin.read() == open(sys.argv[2]).read() else 43)\n";
    course
        .write("problems/sum/checker.py", format!("{log}{same}"))
        .write("sum.py", format!("{log}{PROMPTS}"));
    // Without a sandbox, so that they can count their runs in a file.
    for path in [course.root(), &course.write("log", "").path("log")] {
        fs::set_permissions(path, fs::Permissions::from_mode(0o777)).unwrap();
    }
    let run =
        || course.judge(&["run", "sum.py", "--sandbox=none", "--format=json"]).exits(1).result();
    let first = run();
    assert_eq!(first["cases"][1]["hint"]["kind"], "prompt");
    assert_eq!(course.read("log").len(), 3 + 3 + 2, "each case, its check, and each visible hint");
    assert_eq!(run()["cases"][1]["hint"], first["cases"][1]["hint"]);
    assert_eq!(course.read("log").len(), 8);
}

#[test]
fn a_checker_that_crashes_on_a_mended_output_costs_only_the_hint() {
    if !have("python3") {
        return;
    }
    let course = Course::single("[check]\nprogram = \"checker.py\"", "1 2\n", "3\n");
    course.write(
        "problems/p/checker.py",
        "import os, sys\nsys.exit(43) if 'Sum' in input() else os.abort()\n",
    );
    let result = course.result("p", "p.py", PROMPTS);
    assert_eq!((&result["verdict"], &result["cases"][0]["hint"]), (&json!("WA"), &Value::Null));
}

#[test]
fn a_wrong_line_is_shown_with_its_query_only_where_lines_pair_up() {
    if !have("python3") {
        return;
    }
    let summary = |input: &str, expected: &str, output: &str| {
        let course = Course::single("", input, expected);
        course.result("p", "p.py", format!("print({output:?})"))["cases"][0]["summary"].take()
    };
    assert_eq!(
        summary("a1 a1\nh8 g7\n", "0\n4\n", "0\n2"),
        "line 2: for h8 g7 you print 2, expected 4"
    );
    assert_eq!(summary("2\n9\n5\n", "5\n9\n", "5\n2"), "line 2: you print `2`, expected `9`");
}

#[test]
fn a_loop_that_prints_for_ever_is_quoted_and_a_large_output_gets_no_hint() {
    if !have("cc") {
        return;
    }
    let course = Course::single("[limits]\noutput = \"1MiB\"", "1 2\n", "3\n");
    course.write("p.c", SUM_C.replace("== 2", "!= 0"));
    course
        .judge(&["run", "p.c"])
        .exits(1)
        .says("limit of 1")
        .says("prints the line `3` over and over");

    let course = Course::single("", "", "3\n".repeat(1 << 20));
    let source =
        "#include <stdio.h>\nint main(void) { for (int i = 0; i < 1 << 20; i++) puts(\"4\"); }";
    let result = course.result("p", "p.c", source);
    assert_eq!((&result["verdict"], &result["cases"][0]["hint"]), (&json!("WA"), &Value::Null));
}
