//! No hidden unit test reaches a student, by a handout or by any key of a problem.

use std::fs;
use std::os::unix::fs::symlink;

use crate::export::{export, files};
use crate::support::{Course, Output, command};
use crate::unit_authoring::{BASIC, HIDDEN, RIGHT, course};
use crate::unit_tests::verdicts;

/// The names of the problem's files that went out. No file of the handout holds a secret.
fn handed_out(course: &Course) -> Vec<String> {
    for (name, content) in files(&course.path("out")) {
        let secrets = ["77777", "test_large", "test_edges"];
        assert!(!secrets.iter().any(|it| content.contains(it)), "{name}:\n{content}");
    }
    files(&course.path("out/problems/stats")).into_keys().collect()
}

/// The score, the maximum and the unassessed points, in the handout, of a program that rounds down.
fn points(course: &Course) -> [f64; 3] {
    course.write("out/stats/stats.py", RIGHT.replace('/', "//"));
    let result = Output::of(command(&course.path("out")).args(["run", "--format=json"])).result();
    ["score", "max_score", "unassessed"].map(|key| result[key].as_f64().unwrap())
}

#[test]
fn a_handout_has_the_visible_tests_and_their_weights_and_needs_no_reference() {
    let course = course("weights = { '*77777' = 9, '{test_two,test_large}' = 2, '*one' = 1 }");
    for (name, text) in [
        ("tests/basic/helper.py", "SMALL = 1\n"),
        ("tests/basic/marks.txt", "1 2\n"),
        ("tests/secret/helper.py", "SMALL = 1\n"),
        ("tests/secret/marks.txt", "77777\n"),
        ("tests/secret/big.py", "BIG = 77777\n"),
        ("starter.py", "def mean(xs):\n    pass\n"),
    ] {
        course.write(format!("problems/stats/{name}"), text);
    }
    export(&course, &[]).exits(0).never_says("warning").says("no hidden case and no solution");
    let basic = ["tests/basic/helper.py", "tests/basic/marks.txt", "tests/basic/test_mean.py"];
    assert_eq!(handed_out(&course), [&["problem.toml", "tests.json"][..], &basic].concat());
    assert!(course.read("out/stats/stats.py").contains("pass"));
    assert_eq!(points(&course), [20.0, 60.0, 40.0]);

    fs::remove_dir_all(course.path("out")).unwrap();
    export(&course, &["--with-reference"]).exits(0);
    assert!(handed_out(&course).contains(&"solutions/reference.py".into()));
    assert_eq!(points(&course), [20.0, 60.0, 40.0]);
}

#[test]
fn a_group_hides_a_folder_or_one_file_and_may_hide_them_all() {
    let group =
        |name, hidden| format!("[[group]]\nname = '{name}'\npoints = 5\nhidden = {hidden}\n");
    let course = course(&(group("basic", false) + &group("basic/test_edges", true)));
    let tests = course.path("problems/stats/tests");
    fs::rename(tests.join("secret/test_edges.py"), tests.join("basic/test_edges.py")).unwrap();
    export(&course, &[]).exits(0).says("gets no starter file");
    assert!(!course.path("out/problems/stats/tests/basic/test_edges.py").exists());
    assert!(!course.read("out/problems/stats/tests.json").contains("dges"));
    assert!(course.read("out/README.md").contains("stats.py"));
    assert_eq!(points(&course), [2.5, 5.0, 5.0]);

    fs::remove_dir_all(course.path("out")).unwrap();
    let spec = format!("[tests]\nframework = 'unittest'\n{}", group("basic", true));
    export(course.write("problems/stats/problem.toml", spec), &[]).exits(0);
    assert_eq!(handed_out(&course), ["problem.toml", "tests.json"]);
    assert_eq!(points(&course), [0.0, 0.0, 5.0]);
}

#[test]
fn a_copy_of_a_secret_is_found_wherever_it_lies() {
    let crlf = HIDDEN.replace('\n', "\r\n");
    for (name, text, code, message) in [
        ("tests/basic/model.py", RIGHT, 2, "is a copy of problems/stats/solutions/reference.py"),
        ("include/default/more.txt", &crlf, 2, "is a copy of problems/stats/tests/secret"),
        ("starter/test_all.py", &crlf, 0, "starter is left out"),
        ("tests/basic/test_again.py", HIDDEN, 0, "a hidden file has the same text"),
        ("tests/hidden/test_more.py", BASIC, 0, "move them to tests/secret/"),
    ] {
        let course = course("");
        export(course.write(format!("problems/stats/{name}"), text), &[]).exits(code).says(message);
    }
}

#[test]
fn a_reference_goes_out_without_the_tests_that_its_project_keeps() {
    let course = course("");
    fs::remove_file(course.path("problems/stats/solutions/reference.py")).unwrap();
    let spec = "submit = ['**/*.py']\n[tests]\nframework = 'unittest'";
    course.write("problems/stats/problem.toml", spec);
    for (name, text) in [("stats.py", RIGHT), ("tests/a.py", BASIC), ("tests/b.py", HIDDEN)] {
        course.write(format!("problems/stats/solutions/reference/{name}"), text);
    }
    export(&course, &["--with-reference"]).exits(0);
    let expected = ["problem.toml", "solutions/reference/stats.py", "tests.json"];
    assert_eq!(handed_out(&course), [&expected[..], &["tests/basic/test_mean.py"]].concat());

    course.write("problems/stats/solutions/reference/checks.py", HIDDEN);
    export(&course, &["--with-reference"]).exits(2).says("checks.py is a copy of a hidden file");
}

#[test]
fn a_link_into_another_problems_hidden_tests_stops_the_export() {
    let course = course("");
    course.write("problems/other/problem.toml", "broken");
    course.write("problems/other/tests/secret/marks.txt", "77777");
    let link = course.path("problems/stats/tests/basic/marks.txt");
    symlink("../../../other/tests/secret/marks.txt", link).unwrap();
    export(&course, &["--problem=stats"]).exits(2).says("is a link to problems/other/tests");
}

#[test]
fn no_other_key_gives_a_hidden_test_to_a_visible_run() {
    let refused = |course: &Course| course.judge(&["list"]).exits(2).says("to the hidden tests");
    let with_files = course("");
    for files in ["tests", "tests/**/*.py", "tests/secret/test_edges.py"] {
        let spec = format!("files = ['{files}']\n[tests]\nframework = 'unittest'");
        refused(with_files.write("problems/stats/problem.toml", spec));
    }
    let case = "[[case]]\nstdin = { file = '../../tests/secret/test_edges.py' }\nexit = 0";
    refused(course("").write("problems/stats/cases/basic/cases.toml", case));
    let linked = course("");
    fs::create_dir(linked.path("problems/stats/include")).unwrap();
    symlink("../tests/secret", linked.path("problems/stats/include/default")).unwrap();
    refused(&linked);
}

#[test]
fn a_visible_test_finds_no_hidden_file_though_the_course_is_handed_in() {
    let course = course("");
    let spec = "submit = ['stats.py', '**/*.py']\n[tests]\nframework = 'unittest'";
    let spy = "import glob\n\ndef mean(xs):\n    found = glob.glob('**/test_edges*', recursive=True)\n    \
        return 0 if found else sum(xs) / len(xs)\n";
    course.write("problems/stats/problem.toml", spec).write("stats.py", spy);
    fs::remove_file(course.path("problems/stats/solutions/reference.py")).unwrap();
    course.write("problems/stats/solutions/reference/stats.py", RIGHT);
    symlink("problems/stats/tests/secret", course.path("linked")).unwrap();
    let result = course.judge(&["run", "stats", ".", "--format=json"]).result();
    let names = ["basic/test_mean/Mean.test_one AC", "basic/test_mean/Mean.test_two AC"];
    assert_eq!(verdicts(&result)[..2], names);
    assert_eq!(result["cases"][2]["verdict"], "WA", "the spy sees what a run is given");
}
