//! Grading again: after a change, after a kill, and beside another judge.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::class::{HALF, RIGHT, zip};
use crate::support::{Course, Output};

/// `judge grade` with a cache and a temporary folder that no other test shares.
fn grade(course: &Course) -> Command {
    fs::create_dir_all(course.path("tmp")).unwrap();
    let mut command = course.command();
    command
        .arg("grade")
        .env("JUDGE_CACHE_DIR", course.path("cache"))
        .env("TMPDIR", course.path("tmp"));
    command
}

fn start(command: &mut Command) -> Child {
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Each case that was run and not taken from the cache, as `student case`.
fn ran(course: &Course) -> Vec<String> {
    let mut ran = Vec::new();
    for result in course.report()["results"].as_array().unwrap() {
        let fresh =
            result["cases"].as_array().unwrap().iter().filter(|case| case["cached"] == false);
        ran.extend(
            fresh.map(|case| format!("{} {}", result["student"], case["name"]).replace('"', "")),
        );
    }
    ran
}

/// A class of different programs, each of which begins with `first`, and its scores.
fn crowd(first: &str) -> (Course, Vec<String>) {
    let (course, mut entries, mut scores) = (Course::class(), Vec::new(), Vec::new());
    for number in 0..8 {
        let (source, score) = [(RIGHT, 100), (HALF, 50)][number % 2];
        entries.push((format!("s{number}/sum.sh"), format!("{first} # {number}\n{source}")));
        scores.push(format!("s{number},{score},{score}"));
    }
    let entries: Vec<_> = entries.iter().map(|(name, source)| (name.as_str(), source)).collect();
    course.write("class.zip", zip(&entries));
    (course, scores)
}

#[test]
fn only_what_changed_runs_again_and_the_changes_are_told() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", HALF).write("submissions/cy/sum.sh", "echo 30");
    Output::of(&mut grade(&course)).exits(0).never_says("changed");
    course.write("submissions/bo/sum.sh", RIGHT);
    Output::of(&mut grade(&course)).exits(0).says("bo: new, with 100").never_says("ada:");
    assert_eq!(ran(&course), ["bo sample/1", "bo basic/1", "bo secret/1"]);
    course.case("sum", "basic/1", "10 20\n", "30\n");
    fs::remove_dir_all(course.path("submissions/cy")).unwrap();
    Output::of(&mut grade(&course))
        .exits(0)
        .says("ada: sum 50 -> 100")
        .says("cy: no longer listed");
    assert_eq!(ran(&course), ["ada basic/1", "bo basic/1"]);
}

#[test]
fn a_killed_judge_resumes() {
    let (course, scores) = crowd("sleep 0.1");
    let mut judge = start(grade(&course).args(["class.zip", "-j1"]));
    let has_result = || {
        let mut entries = walkdir::WalkDir::new(course.path("cache")).into_iter().flatten();
        let is_result = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains("secret/1");
        entries.any(|entry| {
            entry.path().parent().is_some_and(|folder| folder.ends_with("results"))
                && fs::read(entry.path()).is_ok_and(is_result)
        })
    };
    while !has_result() {
        assert!(judge.try_wait().unwrap().is_none(), "it ended and stored no result");
        std::thread::sleep(Duration::from_millis(10));
    }
    judge.kill().unwrap();
    judge.wait().unwrap();
    Output::of(grade(&course).args(["class.zip", "-j4"])).exits(0);
    assert_eq!(course.scores(), scores);
    assert!(ran(&course).len() < 3 * scores.len());
    let left = fs::read_dir(course.path("tmp")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.filter(|name| name.to_string_lossy().contains("unpacked")).count(), 0);
}

#[test]
fn two_judges_share_a_cache_and_even_a_folder_of_results() {
    let (course, scores) = crowd("");
    let mut other = start(grade(&course).arg("class.zip"));
    Output::of(grade(&course).arg("class.zip")).exits(0).never_says("edited");
    assert!(other.wait().unwrap().success());
    assert_eq!(course.scores(), scores);
    Output::of(grade(&course).arg("class.zip")).exits(0).never_says("edited");
    assert_eq!(ran(&course), [""; 0]);
}

#[test]
fn files_that_judge_did_not_write_are_safe() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", RIGHT).write("results/gradebook.csv", "mine");
    course.grade("").exits(2).says("judge did not write: gradebook.csv");
    fs::rename(course.path("results/gradebook.csv"), course.path("results/mine.csv")).unwrap();
    course.write("export.csv", "username,score\nada,\n").grade("--gradebook export.csv").exits(0);
    course.write("results/gradebook.csv", "edited").grade("").exits(0).says("had been edited");
    assert_eq!(
        [course.read("results/mine.csv"), course.read("results/gradebook.edited-1.csv")],
        ["mine", "edited"]
    );
    assert!(!course.path("results/upload.csv").exists());
    // Results that were copied without hidden files are still known.
    fs::remove_file(course.path("results/.judge-files")).unwrap();
    course.grade("").exits(0).says("No score changed");
}

#[test]
fn the_results_are_never_a_student() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", RIGHT).write("submissions/bo/sum.sh", RIGHT);
    for _ in 0..2 {
        course.grade("--out submissions/out").exits(0).says("2 students");
    }
    course.grade("--out submissions").exits(2).says("a folder each");
}
