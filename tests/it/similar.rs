//! `judge similar`, and the same pairs in `grade`.

use serde_json::{Value, json};

use crate::similar_disguises::original;
use crate::support::browser::Browser;
use crate::support::class::{RIGHT, SHELL, zip};
use crate::support::{Course, Output, utf16};

type Pairs = Vec<(String, String, f64)>;

fn similar(course: &Course, flags: &str) -> Output {
    Output::of(course.command().arg("similar").args(shlex::split(flags).unwrap()))
}

fn document(course: &Course, flags: &str) -> Value {
    similar(course, &format!("--format json {flags}")).exits(0).json()
}

fn pairs_in(document: &Value) -> Pairs {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let pair = |it: &Value| (text(&it["a"]), text(&it["b"]), it["similarity"].as_f64().unwrap());
    document["pairs"].as_array().unwrap().iter().map(pair).collect()
}

pub fn pairs(course: &Course, flags: &str) -> Pairs {
    pairs_in(&document(course, flags))
}

pub fn similarity(pairs: &Pairs, a: &str, b: &str) -> f64 {
    pairs.iter().find(|it| it.0 == a && it.1 == b).map_or(0.0, |it| it.2)
}

/// A shell program that shares no run of tokens with that of another `seed`.
fn own(seed: usize) -> String {
    let line = |it| format!("a=$(({0} + {0} * {0} - {0} / {0}))\n", seed * 100 + it + 1);
    String::from_iter((0..4).map(line))
}

fn class(programs: &[(&str, String)]) -> Course {
    let course = Course::class();
    for (student, text) in programs {
        course.write(format!("submissions/{student}/sum.sh"), text);
    }
    course
}

#[test]
#[ignore = "slow"]
fn it_ranks_the_pairs_and_says_what_it_left_out() {
    let course =
        class(&[("ada", own(1)), ("bo", own(1)), ("cy", own(1) + &own(2)), ("di", own(3))]);
    course.write("submissions/ed/sum.sh", "echo 3\n").write("submissions/flo/notes.txt", "Sorry");
    course.write("submissions/gus/sum.sh", own(4).repeat(3000));
    let all = document(&course, "--top 0");
    assert_eq!(all["schema"], 1);
    assert_eq!(
        all["pairs"][0],
        json!({"problem": "sum", "a": "ada", "b": "bo", "similarity": 1.0})
    );
    let found = pairs_in(&all);
    assert!(found.len() == 3 && (0.4..0.7).contains(&similarity(&found, "bo", "cy")), "{found:?}");
    assert_eq!(pairs(&course, "--top 1"), found[..1]);
    assert_eq!(all["left_out"].as_array().unwrap().len(), 3);
    let screen = similar(&course, "").exits(0).says("100%").says("ed: too short to tell");
    screen.says("flo: no program").says("gus: `sum.sh` takes the program over 256 KiB");
    assert!(!course.path("results").exists());
}

#[test]
fn a_program_need_not_build_and_may_be_saved_in_any_way() {
    let (course, text) = (Course::class(), original("c"));
    course.write("submissions/ada/sum.c", &text).write("submissions/bo/sum.c", utf16(&text));
    course.write("submissions/cy/sum.c", text.replace('\n', "\r"));
    course.write("submissions/di/sum.c", text.replacen("}\n", "\n", 1).replacen(");", ";", 1));
    course.write("submissions/ed/sum.sh", own(1));
    let found = pairs(&course, "");
    assert_eq!(["bo", "cy"].map(|it| similarity(&found, "ada", it)), [1.0, 1.0]);
    assert!(similarity(&found, "ada", "di") > 0.6, "{found:?}");
}

#[test]
fn what_was_given_does_not_count_even_after_a_light_edit() {
    let given = original("c");
    let edited = given.replace("best = 0", "best = -1").replace("* 7", "* 8").replace(">=", ">");
    for place in ["problems/sum/starter.c", "problems/sum/include/c/a.h", "lecture/week1/a.c"] {
        let course = Course::class();
        course.write("submissions/ada/sum.c", &edited).write("submissions/bo/sum.c", &edited);
        assert_eq!(pairs(&course, "").len(), 1);
        course.write(place, &given);
        let all =
            document(&course, if place.starts_with("lecture") { "--base lecture" } else { "" });
        assert_eq!((&all["pairs"], &all["left_out"][1]["student"]), (&json!([]), &json!("bo")));
    }
    let course = class(&[("ada", own(1))]);
    course.write("slides/a.pdf", "%PDF");
    similar(&course, "--base slides").exits(2).says("slides holds no source files");
    similar(&course, "--base nowhere").exits(2).says("nowhere");
    similar(&course, "--past submissions").exits(2).says("a folder each");
}

#[test]
fn what_most_of_the_class_writes_does_not_count() {
    let course = Course::class();
    for student in 1..=12 {
        let common = if student > 3 { own(50).repeat(2) + &own(51) } else { String::new() };
        let text = format!("{}{common}", own(student.min(11)));
        course.write(format!("submissions/s{student}/sum.sh"), text);
    }
    // Neither stubs nor programs in another language make the twelve a minority.
    for student in 1..=8 {
        course.write(format!("submissions/stub{student}/sum.sh"), format!("echo {student}\n"));
        course.write(
            format!("submissions/py{student}/sum.py"),
            own(20 + student).replace("a=$", "print"),
        );
    }
    let found = pairs(&course, "--top 0");
    assert_eq!(found[0], ("s11".into(), "s12".into(), 1.0));
    assert!(found[1..].iter().all(|it| it.2 < 0.05), "{found:?}");
}

#[test]
fn a_large_cluster_is_whole_and_hides_no_other_pair() {
    let course = Course::class();
    for student in 0..220 {
        course.write(format!("submissions/s{student}/sum.sh"), own(student.max(99)));
    }
    course.write("submissions/zoe/sum.sh", own(200) + "echo $((a * 2))\n");
    let all = document(&course, "");
    assert_eq!(all["problems"][0]["clusters"][0].as_array().unwrap().len(), 100);
    assert!((0.8..1.0).contains(&similarity(&pairs_in(&all), "s200", "zoe")));
}

#[test]
fn nobody_is_paired_with_themselves_or_a_teammate() {
    let students = ["red", "cy", "di", "ed"];
    let course = class(&students.map(|it| (it, own(if it == "red" { 1 } else { 2 }))));
    course.write("submissions/flo/sum.sh", own(1)).write("submissions/flo/old/sum.sh", own(1));
    course.write("roster.csv", "username,group\nada,red\nbo,red\ncy,blue\ndi,blue\ned,\nflo,\n");
    let names =
        |pairs: Pairs| Vec::from_iter(pairs.into_iter().map(|it| format!("{} {}", it.0, it.1)));
    assert_eq!(names(pairs(&course, "--roster roster.csv")), ["ada flo", "cy ed", "di ed"]);
}

#[test]
fn past_terms_are_compared_with_this_one_only() {
    let course = class(&[("ada", own(1)), ("bo", own(2))]);
    let past = [("Bo/sum.sh", 2), ("vi/sum.sh", 1), ("wu/sum.sh", 3), ("xi/sum.sh", 3)];
    course.write("2025.zip", zip(&past.map(|(name, seed)| (name, own(seed)))));
    let expected = [("ada".to_owned(), "2025.zip/vi".to_owned(), 1.0)];
    assert_eq!(pairs(&course, "--past 2025.zip"), expected);
    course.grade("--past 2025.zip").exits(0);
    assert_eq!(pairs_in(&course.report()["similar"]), expected);
    course.grade("--student bo").exits(0);
    assert_eq!(pairs_in(&course.report()["similar"]), expected);
    similar(&course, "--past 2025.zip").says("2 programs of this term and 4 from the past");
}

/// `ada` and `bo` share their first lines and a wrong output, which `cy` does not.
fn graded(flags: &str) -> Course {
    let markup = "echo '<img src=x>'\n";
    let course = class(&[
        ("ada", format!("{}{markup}", own(1))),
        ("bo", format!("# Mine\n{}{markup}", own(1))),
        ("cy", own(1) + &own(2) + "echo 7\n"),
        ("di", own(3)),
        ("ed", own(4)),
    ]);
    course.grade(flags).exits(0);
    course
}

#[test]
fn grade_and_merge_have_the_same_pairs_and_no_student_sees_them() {
    let course = graded("--report html=class.html --report json=class.json");
    let whole = course.report()["similar"].take();
    assert_eq!(pairs_in(&whole), pairs(&course, ""));
    assert_eq!(whole["pairs"][0]["passages"][0]["b"]["lines"], json!([2, 3, 4, 5, 6]));
    for file in ["results/feedback/ada.html", "results/feedback/ada.txt", "results/gradebook.csv"] {
        assert!(!course.read(file).to_lowercase().contains("similar"), "{file}");
    }
    assert!(course.read("results/index.html").contains("ada and bo"));
    assert!(!course.read("class.html").contains("ada and bo"));
    assert!(!course.read("class.json").contains("similarity"));
    course.grade("--shard 1/2 --out one").exits(0);
    course.grade("--shard 2/2 --out two").exits(0);
    course.judge(&["merge", "two", "one"]).exits(0);
    assert_eq!(course.report()["similar"], whole);
}

#[test]
fn a_regrade_compares_again_only_if_it_has_the_whole_class() {
    let course = graded("");
    course.write("submissions/di/sum.sh", own(1)).write("late/di/sum.sh", own(1));
    course.grade("late --student di").exits(0);
    assert_eq!(pairs_in(&course.report()["similar"]).len(), 3);
    assert!(course.read("results/index.html").contains("from an earlier run"));
    course.grade("--student di").exits(0);
    assert_eq!(pairs_in(&course.report()["similar"]).len(), 6);
    assert!(!course.read("results/index.html").contains("from an earlier run"));
}

#[test]
#[ignore = "slow"]
fn a_pair_opens_side_by_side_and_prints_alone() {
    let Some(mut browser) = Browser::start() else { return };
    let course = graded("");
    browser.resize(1200, 800);
    browser.open(&course.path("results/index.html"));
    browser.click("#tabs [href='#similar']");
    assert_eq!(browser.texts(".pair")[0], "100% ada and bo the same rare wrong output on 3 cases");
    browser.click(".pair summary");
    browser.wait_for("document.querySelector('.sides') != null");
    assert_eq!(browser.texts(".sides h3"), ["ada", "bo"]);
    assert_eq!(browser.texts(".sides li:not([data-passage])"), ["# Mine"]);
    assert_eq!(browser.ask("document.images.length"), 0);
    assert!(
        browser.edge(".sides > :first-child", "right") < browser.edge(".sides > * + *", "left")
    );
    browser.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    let printed = browser.ask("document.body.innerText").to_string();
    assert!(printed.contains("# Mine") && !printed.contains(" cy"), "{printed}");
    browser.assert_no_complaints();
}

#[test]
fn another_problems_file_is_no_part_of_a_program() {
    let course = Course::class().with_problem("add");
    let text = original("c");
    course.write(
        "problems/sum/include/c/driver.c",
        "int widest(), f(); int main() { f(); widest(); }",
    );
    for (student, seed) in [("ada", 1), ("bo", 2)] {
        let own = format!(
            "int f() {{ int a;\n{} return a; }}",
            own(seed).replace('$', "").replace('\n', ";")
        );
        course.write(format!("submissions/{student}/sum.c"), own);
        course
            .write(format!("submissions/{student}/add.c"), text.split("int main").next().unwrap());
    }
    assert!(similarity(&pairs(&course, "--problem sum"), "ada", "bo") < 0.1);
    assert_eq!(similarity(&pairs(&course, "--problem add"), "ada", "bo"), 1.0);
}

#[test]
fn a_student_whose_folder_is_the_base_is_still_graded() {
    let course = class(&[("ada", own(1)), ("bo", own(1))]);
    course.grade("--base submissions/ada").exits(0);
    assert_eq!(course.scores(), ["ada,0,0", "bo,0,0"]);
}

#[test]
fn no_program_reads_past_terms_or_the_base_within_its_toolchain() {
    use std::os::unix::fs::PermissionsExt;
    if crate::support::sandbox_flags().is_some() {
        return;
    }
    // Programs see the tree that their interpreter lies in, as `open.sh` shows.
    let (course, tools) = (Course::sum(""), Course::empty());
    let shell = tools.write("bin/decoy-sh", "#!/bin/sh\nexec sh \"$1\"\n").path("bin/decoy-sh");
    std::fs::set_permissions(&shell, std::fs::Permissions::from_mode(0o755)).unwrap();
    course.write("judge.toml", SHELL.replace("[\"sh\", ", &format!("[{shell:?}, ")));
    for (student, decoy) in [("a", "open.sh"), ("b", "past/old/sum.sh"), ("c", "base/given.sh")] {
        let source = format!(". {:?}\n", tools.write(decoy, RIGHT).path(decoy));
        course.write(format!("submissions/{student}/sum.sh"), source);
    }
    course
        .grade(&format!("--past {:?} --base {:?}", tools.path("past"), tools.path("base")))
        .exits(0);
    assert_eq!(course.scores(), ["a,100,100", "b,0,0", "c,0,0"]);
}

#[test]
fn a_later_shard_says_that_it_compares_nothing() {
    let course = Course::class();
    course.write("submissions/a/sum.sh", RIGHT).write("given.sh", RIGHT);
    let warning = "only the first shard compares";
    course.grade("--shard 2/2 --base given.sh --out two").says(warning);
    course.grade("--shard 1/2 --base given.sh --out one").never_says(warning);
}
