//! `judge new` and `judge answers`

use std::fs;
use std::io::Write;

use crate::support::{Course, SUM_C, have};

#[test]
fn a_new_problem_verifies_at_once_and_is_never_overwritten() {
    if !have("cc") {
        return;
    }
    let course = Course::empty();
    course.judge(&["new", "迷 宫"]).exits(0).says("judge verify '迷 宫'");
    course.judge(&["verify"]).exits(0).never_says("warning");
    course.write("problems/迷 宫/statement.md", "mine");
    course.judge(&["new", "迷 宫"]).exits(2).says("already exists");
    assert_eq!(course.read("problems/迷 宫/statement.md"), "mine");
    course.judge(&["new", "../out"]).exits(2).says("cannot be a problem's id");
}

#[test]
#[ignore = "slow"]
fn the_example_is_right_in_every_language() {
    let course = Course::empty();
    let tools = ["cc", "c++", "rustc", "python3", "javac", "go", "node"];
    for (tool, id) in tools.iter().zip(["c", "cpp", "rust", "python", "java", "go", "javascript"]) {
        if have(tool) {
            course.judge(&["new", id, "--language", id]).exits(0);
            course.judge(&["run", "--reference", id]).exits(0);
        }
    }
}

#[test]
fn a_polygon_zip_brings_its_samples_and_limits() {
    let course = Course::empty();
    let xml = r#"<testset name="tests"><time-limit>1500</time-limit><memory-limit>67108864</memory-limit>
        <tests><test method="manual" sample="true"/><test/><test cmd="gen 1"/></tests></testset>"#;
    let mut zip = zip::ZipWriter::new(fs::File::create(course.path("p.zip")).unwrap());
    for (name, content) in [
        ("p/problem.xml", xml),
        ("p/check.cpp", ""),
        ("p/tests/01", "1 2\r\n"),
        ("p/tests/01.a", "3\r\n"),
        ("p/tests/02", "3 4\n"),
        ("p/files/tests/validator-tests/01", "bad"),
        ("__MACOSX/p/tests/03", ""),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    let output = course.judge(&["new", "p", "--from", "p.zip"]).exits(0);
    output
        .says("2 cases (1 sample)")
        .says("1 generated test")
        .says("check.cpp")
        .says("judge answers");
    assert_eq!(course.read("problems/p/cases/sample/01.out"), "3\r\n");
    assert_eq!(course.read("problems/p/cases/secret/02.in"), "3 4\n");
    assert!(
        course.read("problems/p/problem.toml").contains("\ntime = \"1.5s\"\nmemory = \"64MiB\"")
    );
}

#[test]
fn an_import_names_every_file_that_it_leaves_behind() {
    let course = Course::empty();
    let mut dropped: Vec<_> = (1..=12).map(|number| format!("{number}.rc")).collect();
    dropped.extend(["1.cmd", "1.err", ".timelimit", "notes/read.md"].map(String::from));
    for name in
        dropped.iter().map(String::as_str).chain(["1.in", "1.out", ".DS_Store", ".old/2.in"])
    {
        course.write(format!("t/{name}"), "1\n");
    }
    let created = course.judge(&["new", "p", "--from=t", "--format=json"]).exits(0).json();
    let [warning] = &created["warnings"].as_array().unwrap()[..] else { panic!("{created}") };
    let mut named: Vec<_> =
        warning.as_str().unwrap().split_once(": ").unwrap().1.split(", ").collect();
    dropped.push(".old".into());
    named.sort();
    dropped.sort();
    assert_eq!(named, dropped);
    assert_eq!(created["cases"], 1);
}

#[test]
fn a_source_without_cases_leaves_nothing_behind() {
    let course = Course::empty();
    course.write("notes/read.md", "").write("broken.zip", "no zip");
    course.judge(&["new", "p", "--from", "notes"]).exits(2).says("no cases in notes");
    course.judge(&["new", "p", "--from", "broken.zip"]).exits(2).says("broken.zip");
    assert!(!course.path("problems").exists());
}

#[test]
fn answers_fills_gaps_and_changes_a_file_only_when_told_to() {
    if !have("cc") {
        return;
    }
    let course = Course::sum("");
    let case = |name: &str| format!("problems/sum/cases/{name}");
    course.write("problems/sum/solutions/reference.c", SUM_C).write(case("basic/2.in"), "4 5\n");
    course.write(case("sample/1.out"), "\u{feff}3\r\n").write(case("basic/1.out"), "31\n0\n");
    let output = course.judge(&["answers"]).exits(1);
    output.says("31").says("30").says("--overwrite").never_says("sample/1");
    assert_eq!(course.read(case("basic/2.out")), "9\n");
    assert_eq!(course.read(case("basic/1.out")), "31\n0\n");
    course.judge(&["answers", "sum", "--overwrite"]).exits(0).says("1 file replaced");
    assert_eq!(course.read(case("basic/1.out")), "30\n0\n");
    course.judge(&["answers"]).exits(0).says("4 files unchanged");
}

#[test]
fn a_reference_that_fails_on_one_case_writes_nothing() {
    if !have("python3") {
        return;
    }
    let course = Course::single("", "5\n", "old\n");
    course.write("problems/p/cases/2.in", "2\n").write("problems/p/cases/3.in", "0\n");
    course.judge(&["answers"]).exits(2).says("no reference solution");
    course.write("problems/p/solutions/reference.py", "print(10 // int(input()))");
    course.judge(&["answers", "--overwrite"]).exits(2).says("3.in").says("ZeroDivisionError");
    assert_eq!(course.read("problems/p/cases/1.out"), "old\n");
    assert_eq!(fs::read_dir(course.path("problems/p/cases")).unwrap().count(), 4);
}

#[test]
fn answers_may_come_from_a_language_that_students_may_not_use() {
    let course = Course::class();
    course.write("problems/sum/problem.toml", "languages = ['c']");
    course.write("problems/sum/solutions/reference.sh", crate::support::class::RIGHT);
    course.write("problems/sum/cases/new.in", "4 5\n").judge(&["answers"]).exits(0);
    assert_eq!(course.read("problems/sum/cases/new.out"), "9\n");
}

#[test]
fn a_handout_of_the_example_has_points_to_earn() {
    let course = Course::empty();
    course.judge(&["new", "sum", "--language=python"]).exits(0);
    course.judge(&["export", "student", "--out=handout"]).exits(0);
    let reference = "problems/sum/solutions/reference.py";
    let run = ["run", "--problems=handout/problems", "--format=json", "sum", reference];
    let result = course.judge(&run).exits(0).result();
    assert_eq!((&result["score"], &result["unassessed"]), (&50.into(), &50.into()));
}
