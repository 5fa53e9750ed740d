//! A term of several assignments: free days, totals, and grading a part again.

use std::collections::BTreeMap;
use std::fs;

use crate::marks::{HEADER, MANUAL};
use crate::support::class::{HALF, RIGHT, SHELL, WRONG};
use crate::support::{Course, Output};

/// Three assignments of one problem each, which are not written in the order of their dates.
fn course(top: &str, term: &str) -> Course {
    let course = Course::class().with_problem("add").with_problem("plus");
    let assignments = [("hw1", "sum", 10, 1), ("hw3", "plus", 30, 1), ("hw2", "add", 20, 2)];
    let tables = assignments.map(|(id, problem, day, weight)| {
        format!("[assignment.{id}]\nproblems = ['{problem}']\ndue = 2026-10-{day}T12:00:00\nlate.per_day = '10%'\nweight = {weight}\n")
    });
    course.write("judge.toml", format!("{top}\n{}[term]\n{term}\n{SHELL}", tables.concat()));
    course
}

fn hand_in(course: &Course, assignment: &str, work: &[(&str, &str)]) {
    let problem =
        [("hw1", "sum"), ("hw2", "add"), ("hw3", "plus")].into_iter().find(|it| it.0 == assignment);
    for (student, source) in work {
        course
            .write(format!("submissions/{assignment}/{student}/{}.sh", problem.unwrap().1), source);
    }
}

fn term(course: &Course) -> Output {
    course.judge(&["term"])
}

fn files(course: &Course, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(course.path(folder)).into_iter().flatten();
    entries
        .map(|it| (it.path().display().to_string(), fs::read(it.path()).unwrap_or_default()))
        .collect()
}

#[test]
fn the_total_is_a_weighted_mean_without_the_lowest() {
    let course = course("roster = 'roster.csv'", "drop_lowest = 1");
    course.write("roster.csv", "name,username\nAda Example,ada\nBo Sample,bo\nCy Sample,cy\n");
    term(&course).exits(2).says("holds no assignment's results");
    hand_in(&course, "hw1", &[("ada", HALF), ("bo", HALF), ("Cy Sample", HALF)]);
    hand_in(&course, "hw2", &[("Ada Example", RIGHT), ("Bo Sample", WRONG)]);
    hand_in(&course, "hw3", &[("ada", WRONG), ("bo", WRONG), ("cy", RIGHT)]);
    course.grade("--assignment hw1").exits(0);
    term(&course).exits(0).says("Not graded yet, and so not in the total: hw3, hw2.");
    assert_eq!(
        course.read("results/term.csv"),
        "student,hw1,hw3,hw2,total\nada,50,,,50\nbo,50,,,50\nCy Sample,50,,,50\n"
    );
    course.write("m.csv", "student,problem,score\ncy,hw2,EX\n");
    ["hw2", "hw3"]
        .iter()
        .for_each(|id| _ = course.grade(&format!("--assignment {id} --adjust m.csv")).exits(0));
    let json = course.judge(&["term", "--format=json"]).exits(0).json();
    assert_eq!(json["students"][1]["dropped"], serde_json::json!(["hw2"]));
    let table =
        "student,hw1,hw3,hw2,total\nada,50,0,100,83.33\nbo,50,0,0,25\nCy Sample,50,100,EX,100\n";
    assert_eq!(course.read("results/term.csv"), table);
    course.write("results/term.csv", "mine");
    term(&course).exits(0).says("term.edited-1.csv");
}

#[test]
fn free_days_are_spent_in_the_order_of_the_due_dates() {
    let course = course("", "free_days = 3");
    ["hw1", "hw2", "hw3"].iter().for_each(|id| hand_in(&course, id, &[("ada", RIGHT)]));
    let times = "student,assignment,submitted\nada,hw1,2026-10-12 9:00\nada,hw2,2026-10-22 9:00\nada,hw3,2026-10-31 9:00\n";
    course.write("t.csv", times);
    let grade = |id: &str| course.grade(&format!("--assignment {id} --times t.csv")).exits(0);
    grade("hw2").says("no results of hw1");
    grade("hw1").says("2 days late, 2 free");
    term(&course).exits(0).says("hw2 was graded with another deadline or other free days");
    assert!(course.read("results/term.csv").ends_with("ada,100,,90,93.33\n"));
    grade("hw2").says("ada: total 100 -> 90");
    grade("hw3");
    term(&course).exits(0).never_says("warning");
    assert!(course.read("results/term.csv").ends_with("ada,100,90,90,92.5\n"));
    assert!(course.read("results/hw2/feedback/ada.txt").contains("1 free day, which leaves 0"));
}

#[test]
fn a_zero_for_absence_needs_all_work_to_be_others() {
    let course = course("", "");
    hand_in(&course, "hw1", &[("ada", RIGHT), ("bob", RIGHT), ("cy", RIGHT)]);
    hand_in(&course, "hw2", &[("ada", RIGHT), ("cy", RIGHT)]);
    ["hw1", "hw2"].iter().for_each(|id| _ = course.grade(&format!("--assignment {id}")).exits(0));
    term(&course).exits(0);
    assert!(course.read("results/term.csv").contains("\nbob,100,,0,33.33\n"));
    hand_in(&course, "hw2", &[("robert", RIGHT)]);
    course.grade("--assignment hw2").exits(0);
    term(&course).exits(2).says("hw2 lacks these students, unless under other names: bob");
    assert!(course.read("results/term.csv").contains("\nbob,100,,,\n"));
    course.grade("--assignment hw1 --case basic").exits(0);
    term(&course).exits(2).says("only some of the cases");
}

#[test]
fn namesakes_keep_their_own_scores_through_a_term() {
    let course = course("roster = 'roster.csv'", "");
    course.write("roster.csv", "name,email\nJane Doe,a@example.org\nJane Doe,b@example.org\n");
    for (id, a, b) in [("hw1", 1, 2), ("hw2", 8, 7)] {
        let folder = |number| format!("Jane Doe_{number}_assignsubmission_file");
        hand_in(&course, id, &[(&folder(a), RIGHT), (&folder(b), WRONG)]);
        let row = |number, user| {
            format!("Participant {number},Jane Doe,{user}@example.org,Submitted,,100,Yes,-\n")
        };
        let header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade)\n";
        course.write("w.csv", [header, &row(a, "a"), &row(b, "b")].concat());
        course.grade(&format!("--assignment {id} --gradebook w.csv")).exits(0);
    }
    term(&course).exits(0);
    assert!(
        course.read("results/term.csv").ends_with("\nJane Doe_1,100,,100,100,Jane Doe,a@example.org\nJane Doe_2,0,,0,0,Jane Doe,b@example.org\n")
    );
}

#[test]
fn a_dry_run_writes_nothing_and_one_student_is_graded_alone() {
    let course = Course::class();
    ["ada", "bo", "cy"]
        .iter()
        .for_each(|it| _ = course.write(format!("submissions/{it}/sum.sh"), HALF));
    course.write(
        "r.csv",
        "name,username\nAda Example,ada\nBo Sample,bo\nCy Sample,cy\nEve Sample,eve\n",
    );
    course.write("m.csv", "student,problem,score\ncy,sum,+5\n");
    course.grade("--dry-run --report json=out/r.json").exits(0).says("ada: 50");
    course.grade("--student ada").exits(2).says("holds no results to keep");
    assert!(!course.path("results").exists() && !course.path("out").exists());
    course.grade("--roster r.csv --adjust m.csv").exits(0);
    course.write("submissions/ada/sum.sh", RIGHT).write("submissions/bo/sum.sh", RIGHT);
    let before = files(&course, "results");
    let dry = course.grade("--roster r.csv --student 'Ada Example' --dry-run").exits(0);
    dry.says("would change for 1 student:\n  ada: sum 50 -> 100\n").never_says("bo");
    assert!(files(&course, "results") == before);
    course.grade("--roster r.csv --student ada").exits(0).never_says("--adjust");
    assert_eq!(course.scores(), ["ada,100,100", "bo,50,50", "cy,55,55", "eve,0,0"]);
    let kept = course.path("results/feedback/cy.html").display().to_string();
    assert_eq!(files(&course, "results")[&kept], before[&kept]);

    course
        .write("mailed/Eve Sample/sum.sh", RIGHT)
        .write("m.csv", "student,problem,score\ncy,sum,+6\n");
    course
        .grade("mailed --roster r.csv --student eve --adjust m.csv")
        .exits(0)
        .says("something else of cy");
    assert_eq!(course.scores(), ["ada,100,100", "bo,50,50", "cy,55,55", "eve,100,100"]);
    course.grade("--student adda").exits(2).says("did you mean `ada`?");
    course.write("problems/sum/problem.toml", "points = 10");
    course.grade("--student ada").exits(2).says("their points differ");
}

#[test]
#[ignore = "slow"]
fn shards_give_the_files_of_one_run_whoever_is_given_the_tables() {
    let course = course("roster = 'roster.csv'", "free_days = 1");
    course.write("problems/sum/problem.toml", MANUAL);
    course.write(
        "roster.csv",
        "username,email\nada,a@example.org\nbo,b@example.org\ncy,c@example.org\n",
    );
    hand_in(&course, "hw1", &[("ada", RIGHT), ("bo", HALF), ("cy", HALF)]);
    course.write("t.csv", "ada,2026-10-12 9:00\nbo,2026-10-12 9:00\ncy,2026-10-01 9:00\n");
    course.write("e.csv", "bo,hw1,2026-10-13\n");
    course
        .write("a.csv", format!("{HEADER}ada,sum,design,8\nbo,sum,design,3\nbo,sum,,-2,,1,Why?\n"));
    course.write("other/a.csv", format!("{HEADER}bo,sum,,-1\ncy,sum,,EX\n"));
    let tables = "--times t.csv --extensions e.csv --adjust a.csv --adjust other/a.csv";
    course.grade(&format!("--assignment hw1 {tables} --out whole")).exits(0);
    assert!(course.read("whole/gradebook.csv").contains("\nada,98,88,yes,"));
    for (to_shards, to_merge) in [
        (tables, ""),
        ("", tables),
        (tables, tables),
        ("--times t.csv --adjust a.csv", "--extensions e.csv --adjust other/a.csv"),
    ] {
        (1..=2).for_each(|it| {
            _ = course.grade(&format!("--assignment hw1 {to_shards} --shard {it}/2 --out {it}"))
        });
        course.judge(&Vec::from_iter(format!("merge 1 2 {to_merge}").split_whitespace())).exits(0);
        for name in ["gradebook.csv", "marks.csv", "feedback/mail.csv"] {
            assert_eq!(
                course.read(format!("results/hw1/{name}")),
                course.read(format!("whole/{name}"))
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn the_course_names_the_tables_and_the_term_notices_when_they_change() {
    let course = course("roster = 'r.csv'\nextensions = 'e.csv'", "");
    let files = "[assignment.hw1]\nsource = 'week1'\ntimes = 't.csv'\nmarks = ['m.csv']\n";
    course.write("judge.toml", course.read("judge.toml").replace("[assignment.hw1]\n", files));
    course
        .write("week1/exampleada_4021_901_sum.sh", RIGHT)
        .write("r.csv", "name,username\nAda Example,ada\n");
    course
        .write("t.csv", "ada,2026-10-12 9:00\n")
        .write("m.csv", "ada,sum,-5\n")
        .write("e.csv", "student,assignment,due\n");
    course.grade("--assignment hw1").exits(0);
    term(&course).exits(0).never_says("warning");
    let table = |total| {
        format!(
            "student,hw1,hw3,hw2,total,name,login\nexampleada,{total},,,{total},Ada Example,ada\n"
        )
    };
    assert_eq!(course.read("results/term.csv"), table(75));
    for (file, rows, total) in [
        ("e.csv", "ada,hw1,2026-10-12\n", 95),
        ("m.csv", "ada,sum,-6\nada,sum,-6\n", 88),
        ("m.csv", "ada,sum,-6\n", 94),
        ("m.csv", "student,problem,score\n", 100),
        ("e.csv", "ada,hw2,2026-10-22\n", 80),
        ("t.csv", "ada,2026-10-11 9:00\n", 90),
    ] {
        term(course.write(file, rows)).exits(2).says("hw1 was graded before its marks, times or");
        assert!(course.read("results/term.csv").contains("\nexampleada,,,,,"));
        course.grade("--assignment hw1").exits(0);
        term(&course).exits(0).never_says("warning");
        assert_eq!(course.read("results/term.csv"), table(total));
    }
    for (flag, rows) in [("times", "ada,2026-10-09 9:00"), ("extensions", "ada,hw1,2026-10-12")] {
        course.write("e.csv", "ada,hw1,2026-10-10 13:00\n").write("other.csv", rows);
        course.grade(&format!("--assignment hw1 --{flag} other.csv")).exits(0);
        term(&course).exits(0).says("another table of dates than judge.toml names");
        assert_eq!(course.read("results/term.csv"), table(100));
    }
}

#[test]
fn the_term_notices_an_extension_that_has_left_the_worksheet() {
    let course = course("", "");
    let keys = "[assignment.hw1]\ngradebook = 'w.csv'\n";
    course.write("judge.toml", course.read("judge.toml").replace("[assignment.hw1]\n", keys));
    hand_in(&course, "hw1", &[("ada_1_assignsubmission_file", RIGHT)]);
    let worksheet = |status: &str| {
        let header = "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission)";
        course.write(
            "w.csv",
            format!("{header}\nParticipant 1,ada,{status},,100,Yes,2026-10-12 9:00\n"),
        )
    };
    worksheet("Submitted - Extension granted until: 2026-10-13 9:00")
        .grade("--assignment hw1")
        .exits(0);
    term(&course).exits(0).never_says("warning");
    term(worksheet("Submitted")).exits(2).says("extensions changed for ada");
}

#[test]
fn someone_whom_only_an_assignments_roster_lacks_has_not_left() {
    let course = course("roster = 'r.csv'", "");
    let keys = "[assignment.hw2]\nroster = 'g.csv'\n";
    course.write("judge.toml", course.read("judge.toml").replace("[assignment.hw2]\n", keys));
    course
        .write("r.csv", "username\nada\nbo\ncy\n")
        .write("g.csv", "username,group\nada,red\nbo,red\n");
    hand_in(&course, "hw1", &[("ada", RIGHT), ("bo", RIGHT), ("cy", RIGHT)]);
    hand_in(&course, "hw2", &[("red", RIGHT)]);
    ["hw1", "hw2"].iter().for_each(|id| _ = course.grade(&format!("--assignment {id}")).exits(0));
    term(&course).exits(2).says("hw2 has a roster of its own that lacks cy");
    term(course.write("r.csv", "username\nada\nbo\n")).exits(0).says("they get no total");
}

#[test]
fn rows_for_someone_who_has_joined_do_not_stop_the_term() {
    let course = course("roster = 'r.csv'\nextensions = 'e.csv'", "");
    let keys = "[assignment.hw1]\nmarks = ['m.csv']\n";
    course.write("judge.toml", course.read("judge.toml").replace("[assignment.hw1]\n", keys));
    hand_in(&course, "hw1", &[("ada", RIGHT)]);
    course.write("r.csv", "username\nada\n").write("e.csv", "student,assignment,due\n");
    course.write("m.csv", "student,problem,score\n").grade("--assignment hw1").exits(0);
    course.write("r.csv", "username\nada\ndi\n").write("e.csv", "di,hw1,2026-10-30\n");
    term(course.write("m.csv", "di,hw1,EX\n"))
        .exits(2)
        .says("not in its results: `di` (m.csv:1)")
        .says("(e.csv:1)");
    assert!(course.read("results/term.csv").ends_with("\nada,100,,,100\n"));
}

#[test]
fn someone_who_leaves_gets_no_total_and_someone_who_joins_no_zero() {
    let course = course("roster = 'r.csv'", "");
    for (id, students) in [("hw1", ["ada", "bo"]), ("hw2", ["ada", "cy"])] {
        hand_in(&course, id, &students.map(|it| (it, RIGHT)));
        course
            .write("r.csv", format!("username\n{}\n", students.join("\n")))
            .grade(&format!("--assignment {id}"))
            .exits(0);
    }
    term(&course)
        .exits(2)
        .says("hw1 was graded before the roster had cy")
        .says("hw2 has a roster without bo");
    assert!(
        course.read("results/term.csv").ends_with("\nada,100,,100,100\nbo,100,,,\ncy,,,100,\n")
    );
}

#[test]
fn grading_one_student_loses_no_other_and_no_work() {
    let course = Course::class();
    let work =
        |folder: &str, number| format!("{folder}/Jane Doe_{number}_assignsubmission_file/sum.sh");
    course.write(work("submissions", 71), HALF).write(work("again", 72), RIGHT).grade("").exits(0);
    course.grade("again --student 'Jane Doe'").exits(2).says("cannot tell");
    course.write(work("submissions", 72), HALF).grade("").exits(0);
    course.grade("again --student 'Jane Doe_72'").exits(0).never_says("warning");
    assert_eq!(course.scores(), ["Jane Doe_71,50,50", "Jane Doe_72,100,100"]);
    course.case("sum", "basic/1", "1 1\n", "2\n");
    course.grade("--student 'Jane Doe_71'").exits(0).says("as after a corrected case");

    let course = Course::class();
    course
        .write("submissions/ada/sum.sh", RIGHT)
        .write("again/bo/sum.sh", RIGHT)
        .write("r.csv", "username\nada\nbo\n");
    course.write("m.csv", "ada,sum,-1\n").grade("--roster r.csv --adjust m.csv").exits(0);
    course.grade("again --roster r.csv --student ada").exits(2).says("ada had work");
    course.grade("again --roster r.csv --adjust m.csv --student bo").exits(0).never_says("warning");
}
