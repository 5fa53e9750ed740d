//! No work is done twice. Each program here notes its runs in a file, which takes an open sandbox.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::Course;
use crate::support::rig::Rig;

const SETTINGS: &str = r#"
[limits]
time = "500ms"
[language.shell]
extensions = ["shell"]
run = ["sh", "{main}"]
"#;
/// The pause keeps a run in flight while other workers come to its twins.
const WRONG: &str = r#"sleep 0.2; echo "The sum is $((a + b))""#;
const CRASH: &str = "sleep 0.2; exit 1";
const ENDLESS: &str = "while :; do :; done";

/// The course, with the file for the notes.
fn noting(course: Course) -> Rig {
    course.write("runs", "");
    for (name, mode) in [("", 0o755), ("runs", 0o666)] {
        fs::set_permissions(course.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    Rig::new(course, SETTINGS)
}

/// Writes a program that reads `a` and `b`, notes `label`, `a` and whether the input lacked a line
/// end, and then does `rest`.
fn program(rig: &Rig, file: &str, label: &str, rest: &str) {
    let runs = rig.course.path("runs");
    rig.course.write(file, format!("read a b; echo {label} $a $? >> {runs:?}\n{rest}\n"));
}

/// The results, and the runs that they took, in the order of their notes' text.
fn judge(rig: &Rig, words: &str) -> (Vec<Value>, Vec<String>) {
    rig.course.write("runs", "");
    let jobs = (!words.contains("-j")).then_some("-j4");
    let report =
        rig.judge(&Vec::from_iter(words.split(' ').chain(jobs).chain(["--sandbox=none"]))).json();
    let mut runs = Vec::from_iter(rig.course.read("runs").lines().map(str::to_owned));
    runs.sort();
    (report["results"].as_array().unwrap().clone(), runs)
}

fn case<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["cases"].as_array().unwrap().iter().find(|case| case["name"] == name).unwrap()
}

#[test]
fn identical_programs_run_once_and_each_result_names_only_its_own_student() {
    let rig = noting(Course::sum(""));
    let students = ["ada", "bob", "cyd", "dot", "eve"];
    for student in students {
        program(&rig, &format!("submissions/{student}/sum.shell"), "twin", CRASH);
    }
    for words in ["grade", "grade --no-cache"] {
        let (results, runs) = judge(&rig, words);
        assert_eq!(runs, ["twin 1 0", "twin 10 0", "twin 700001 0"], "{words}");
        assert_eq!(results.len(), students.len());
        for (result, student) in results.iter().zip(students) {
            assert_eq!(
                (&result["verdict"], &result["cases"]),
                (&"RE".into(), &results[0]["cases"])
            );
            let named =
                students.into_iter().filter(|it| result.to_string().contains(&format!("/{it}/")));
            assert_eq!(Vec::from_iter(named), [student]);
        }
    }
    assert_eq!(judge(&rig, "grade").1, [""; 0]);
}

/// Where much of a class has wrong answers, other ways to check them are tried.
#[test]
fn further_twins_add_no_run_to_the_search_for_a_milder_check() {
    let runs = |students: usize| {
        let rig = noting(Course::single("", "1 2\n", "3\n"));
        for student in 0..students {
            program(&rig, &format!("submissions/s{student}/p.shell"), "twin", "echo no");
        }
        judge(&rig, "grade").1.len()
    };
    let few = runs(2);
    assert!(few > 1 && runs(6) == few);
}

#[test]
fn the_same_text_under_another_name_is_another_program() {
    let rig = noting(Course::single("", "1 2\n", "3\n"));
    for name in ["first_draft", "last_draft"] {
        program(
            &rig,
            &format!("submissions/{}/{name}.shell", &name[..4]),
            "same",
            "echo $0 >&2; exit 1",
        );
    }
    let results = Vec::from_iter(judge(&rig, "grade").0.iter().map(Value::to_string));
    assert!(results[0].contains("first_draft") && !results[0].contains("last_draft"));
    assert!(results[1].contains("last_draft") && !results[1].contains("first_draft"));
}

#[test]
fn a_fault_is_not_passed_on_to_a_twin() {
    let rig = noting(Course::single("[check]\nprogram = \"checker.sh\"", "1 2\n", "3\n"));
    rig.course.write("problems/p/checker.sh", "#!/bin/sh\nexit 1\n");
    for student in ["ada", "bob", "cyd"] {
        program(&rig, &format!("submissions/{student}/p.shell"), "twin", WRONG);
    }
    let (results, runs) = judge(&rig, "grade");
    assert_eq!(Vec::from_iter(results.iter().map(|it| &it["verdict"])), ["JE"; 3]);
    assert_eq!(runs.len(), 3);
}

#[test]
fn identical_cases_run_once_and_each_is_shown_or_hidden_as_its_own_group_says() {
    for (hidden, visible) in [("a", "b"), ("b", "a")] {
        let course = Course::empty();
        let group = |name: &str| {
            format!("[[group]]\nname = \"{name}\"\npoints = 50\nhidden = {}\n", name == hidden)
        };
        course.write("problems/p/problem.toml", group("a") + &group("b"));
        for name in ["a/1", "a/2", "b/1"] {
            course.case("p", name, "1 2\n", "3\n");
        }
        let rig = noting(course);
        program(&rig, "p.shell", "p", WRONG);
        for words in ["run p p.shell", "run --no-cache p p.shell"] {
            let (results, runs) = judge(&rig, words);
            assert_eq!(runs, ["p 1 0"], "{words}");
            let [secret, open] = [hidden, visible].map(|it| case(&results[0], &format!("{it}/1")));
            assert_eq!([&secret["verdict"], &open["verdict"]], ["WA"; 2]);
            assert!(secret["hint"].is_null() && secret["detail"].is_null(), "{secret:#}");
            assert!(open["hint"].is_object() && open["cached"] == false, "{open:#}");
            let shown = open["detail"].to_string();
            assert!(shown.contains(&format!("cases/{visible}/1.in")), "{shown}");
            assert!(!results[0].to_string().contains(&format!("cases/{hidden}/")));
        }
    }
}

#[test]
fn a_case_that_fails_does_not_run_again_for_a_memory_checker() {
    let spec = "[[group]]\nname = \"basic\"\npoints = 50
        [[group]]\nname = \"memory\"\npoints = 50\nrerun = \"basic\"";
    let course = Course::empty();
    course.write("problems/p/problem.toml", spec).case("p", "basic/1", "1 2\n", "3\n");
    let rig = noting(course);
    program(&rig, "p.shell", "p", WRONG);
    let (results, runs) = judge(&rig, "run -j1 p p.shell");
    assert_eq!(case(&results[0], "memory/basic/1")["verdict"], "WA");
    assert_eq!(runs, ["p 1 0"]);
}

/// To explain a time-out, the judge runs the program on the input with a line end.
#[test]
#[ignore = "slow"]
fn a_time_out_is_explained_once_for_twins_and_not_for_a_reading_that_is_thrown_away() {
    let rig = noting(Course::single("[limits]\ntime = \"1s\"", "1 2", "3\n"));
    for student in ["ada", "bob"] {
        program(
            &rig,
            &format!("submissions/{student}/p.shell"),
            "p",
            &format!("test -f data.txt; {ENDLESS}"),
        );
        rig.course.write(format!("submissions/{student}/data.txt"), "");
    }
    let (results, runs) = judge(&rig, "grade");
    assert_eq!([&results[0]["verdict"], &results[1]["verdict"]], ["TLE"; 2]);
    let count = |note: &str| runs.iter().filter(|it| *it == note).count();
    // A busy machine may have either reading run again.
    assert!(count("p 1 1") >= 2 && count("p 1 0") == 1, "{runs:?}");
}

#[test]
#[ignore = "slow"]
fn a_reading_that_counts_is_explained_in_full() {
    let rig = noting(Course::single("[limits]\ntime = \"1s\"", "1 2", "3\n"));
    let rest = format!("test -f data.txt || exit 1\ntest $ended = 0 || {ENDLESS}\necho 3");
    rig.course.write("submissions/ada/p.shell", format!("read a b; ended=$?\n{rest}\n"));
    rig.course.write("submissions/ada/data.txt", "");
    let (results, _) = judge(&rig, "grade");
    let failure = case(&results[0], "1");
    assert_eq!((&failure["verdict"], &failure["cached"]), (&"TLE".into(), &false.into()));
    assert!(failure["hint"]["text"].as_str().unwrap().contains("line"), "{failure:#}");
}

#[test]
fn another_problems_program_is_tried_once_even_where_other_checks_are_weighed() {
    let course = Course::single("[check]\nmode = \"exact\"", "1 2\n", "3\n");
    course.write("problems/q/problem.toml", "").case("q", "1", "5 5\n", "25\n");
    let rig = noting(course);
    for (student, sum) in [("ada", 3), ("bob", 3), ("cyd", 4)] {
        program(&rig, &format!("submissions/{student}/p.shell"), "p", &format!("echo '{sum} '"));
        program(&rig, &format!("submissions/{student}/q.shell"), student, "echo 0");
    }
    let (_, runs) = judge(&rig, "grade --no-cache");
    assert!(rig.course.read("results/report.json").contains("would accept 2 more"));
    assert_eq!(runs.iter().filter(|it| *it == "cyd 1 0").count(), 1, "{runs:?}");
}
