//! Due dates, times, extensions and what lateness costs.

use crate::support::class::{HALF, RIGHT, SHELL, zip};
use crate::support::{Course, Output};

pub const LATE: &str = "late = { per_day = '10%', grace = '15m', max_days = 3 }";

/// A course whose `hw1` is `sum`, with these keys. The clocks go back in the night after it is due.
pub fn course(keys: &str) -> Course {
    let course = Course::class();
    let hw1 = format!("[assignment.hw1]\nproblems = ['sum']\ndue = 2026-10-31T23:59:00\n{keys}");
    course.write("judge.toml", format!("timezone = 'America/New_York'\n{hw1}\n{SHELL}"));
    course
}

fn class(students: &str) -> Course {
    let course = course(LATE);
    students.split(' ').for_each(|it| _ = course.write(format!("submissions/{it}/sum.sh"), RIGHT));
    course
}

pub fn grade(course: &Course, flags: &str) -> Output {
    course.grade(&format!("--assignment hw1 --out results {flags}"))
}

/// The student's feedback, without its line breaks.
pub fn feedback(course: &Course, student: &str) -> String {
    let text = course.read(format!("results/feedback/{student}.txt"));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn one_penalty_reaches_the_gradebook_the_upload_and_the_feedback() {
    let course = class("ada bo cy dee eve");
    course.write("submissions/fay/sum.sh", HALF).write(
        "times.csv",
        "student,submitted\nada,2026-11-01 00:14\nbo,2026-11-02T04:59:00Z\ncy,2026-11-02 00:15\n\
         dee,2026-11-04 08:00\neve,2026-11-04 08:00\nfay,2026-11-03 12:00\n",
    );
    course.write("extensions.csv", "student,assignment,due\neve,hw1,2026-11-03\n");
    course.write(
        "export.csv",
        "Student,ID,Section,HW 1 (7),Quiz (8)\nPoints Possible,,,20,5\nbo,2,A,,\n",
    );
    let flags = "--times times.csv --extensions extensions.csv --gradebook export.csv";
    for _ in 0..2 {
        grade(&course, flags).exits(0).says("bo: lateness is already counted");
        let totals =
            ["ada,100,100", "bo,100,90", "cy,100,80", "dee,100,0", "eve,100,90", "fay,50,20"];
        assert_eq!(course.scores(), totals);
    }
    assert!(course.read("results/upload.csv").ends_with("bo,2,A,18,\n"));
    assert_eq!(course.report()["results"][1]["score"], 100);
    assert_eq!(course.report()["students"][1]["grade"]["total"], 90);
    assert_eq!(course.gradebook()[0][3], "");
    assert_eq!(course.gradebook()[1][3..], ["yes", "1 day late: -10"]);
    for (student, sentence) in [
        ("ada", "That is on time."),
        ("bo", "handed in Sun 2026-11-01 23:59 EST. It was due Sat 2026-10-31 23:59 EDT."),
        ("bo", "Late penalty: 1 day × 10% of 100 points = 10. Total: 100 - 10 = 90."),
        ("dee", "over 3 days late earns nothing"),
        ("eve", "It was due Tue 2026-11-03 23:59 EST, by an extension."),
    ] {
        let text = feedback(&course, student);
        assert!(text.contains(sentence), "{text}");
    }
    grade(&course, "")
        .exits(0)
        .says("give --times FILE again")
        .says("give --extensions FILE again");
}

#[test]
fn a_penalty_stops_at_zero_and_columns_share_it() {
    let course = Course::class().with_problem("add");
    let hw1 = "problems = ['sum', 'add']\ndue = 2026-10-10\nlate.per_day = '30 points'";
    course.write("judge.toml", format!("[assignment.hw1]\n{hw1}\n{SHELL}"));
    course.write("submissions/ada/sum.sh", HALF).write("submissions/ada/add.sh", RIGHT);
    course.write("submissions/bo/sum.sh", HALF).write("submissions/cy/sum.sh", HALF);
    course.write("t.csv", "ada,2026-10-11\nbo,2026-10-12 0:00\ncy,2026-10-10 23:59:59\n");
    course.write("export.csv", "username,sum,add\nada,,\nbo,,\n");
    grade(&course, "--times t.csv --gradebook export.csv").exits(0);
    assert_eq!(course.scores(), ["ada,100,50,120", "bo,0,50,0", "cy,0,50,50"]);
    assert_eq!(course.read("results/upload.csv"), "username,sum,add\nada,40,80\nbo,0,0\n");
    assert!(feedback(&course, "bo").contains("50 - 60, which counts as 0"));
}

#[test]
fn each_download_gives_its_times() {
    let blackboard = "Lab_ada_attempt_2026-11-02-09-00-00_sum.sh Lab_ada_attempt_2026-10-30-09-00-00_sum.sh Lab_bo_attempt_2026-10-31-23-59-00_sum.sh";
    let brightspace =
        ["1-5 - ada - Nov 2, 2026 900 AM/sum.sh", "2-5 - bo - Oct 31, 2026 1159 PM/sum.sh"];
    for files in [Vec::from_iter(blackboard.split(' ')), brightspace.to_vec()] {
        let course = course(LATE);
        files.iter().for_each(|name| _ = course.write(format!("submissions/{name}"), RIGHT));
        grade(&course, "").exits(0).never_says("warning");
        assert_eq!(course.scores(), ["ada,100,80", "bo,100,100"]);
    }
}

#[test]
fn a_worksheet_gives_times_and_extensions_in_any_language() {
    let english = "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,\
        Last modified (submission),Last modified (grade),Feedback comments\n\
        Participant 1,ada,Submitted for grading - 1 day 9 hours late,,100,Yes,\"Monday, 2 November 2026, 9:00 AM\",-,\n\
        Participant 2,bo,\"Submitted for grading - Extension granted until: Monday, 2 November 2026, 11:59 PM\",,100,Yes,\"Monday, 2 November 2026, 9:00 AM\",-,\n";
    let german = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Geändert,Feedback als Kommentar\n\
        Teilnehmer/in1,ada,Abgegeben,,\"100,00\",Ja,\"Montag, 2. November 2026, 09:00\",-,\n\
        Teilnehmer/in2,bo,Abgegeben,,\"100,00\",Ja,\"Freitag, 30. Oktober 2026, 09:00\",\"Montag, 9. November 2026, 09:00\",\n";
    for (worksheet, flag) in [(english, "--gradebook"), (german, "--roster"), (german, "--times")] {
        let course = class("ada_1_assignsubmission_file bo_2_assignsubmission_file");
        grade(course.write("w.csv", worksheet), &format!("{flag} w.csv")).exits(0);
        assert_eq!(course.scores(), ["ada,100,80", "bo,100,100"]);
    }
}

#[test]
fn a_gradescope_export_says_whose_work_it_is_and_when_it_came() {
    let course = class("export/submission_11 export/submission_12");
    let metadata = "---\nsubmission_11:\n  :submitters:\n  - :name: Jane Doe\n    :sid: 2025001\n    :email: jd1@example.org\n  \
        - :name: Bo Sample\n    :sid:\n    :email: bo@example.org\n  :created_at: 2026-11-01 20:00:00.123456000 Z\n  :score: 0.0\n  \
        :results:\n    output: !binary |-\n      /w==\n  :history: []\n\
        submission_12:\n  :submitters:\n  - :name: Jane Doe\n    :sid: '2025002'\n    :email: jd2@example.org\n  \
        :created_at: 2026-10-31 20:58:00.000000000 -07:00\n";
    course.write("submissions/export/submission_metadata.yml", metadata);
    grade(&course, "").exits(0).says("(Gradescope)");
    let scores = ["Bo Sample,100,90", "Jane Doe_2025001,100,90", "Jane Doe_2025002,100,100"];
    assert_eq!(course.scores(), scores);
    course.write("roster.csv", "name,email\nJane Doe,jd2@example.org\nJane Doe,jd1@example.org\nBo Sample,bo@example.org\n");
    grade(&course, "--roster roster.csv").exits(0).never_says("not found");
    assert_eq!(course.scores(), scores);
    course.write("m.csv", "submission_11,sum,-5\n");
    grade(&course, "--roster roster.csv --adjust m.csv").exits(0);
    assert_eq!(course.scores()[..2], ["Bo Sample,95,85", "Jane Doe_2025001,95,85"]);
}

#[test]
fn work_that_is_late_by_an_unknown_time_goes_to_review() {
    let course = course(LATE);
    for name in ["ada_LATE_4021_901_sum.sh", "bo_4022_902_sum.sh"] {
        course.write(format!("submissions/{name}"), RIGHT);
    }
    grade(&course, "").exits(2).says("late by an unknown time").never_says("counts as on time");
    assert_eq!(course.scores(), ["ada,100,", "bo,100,100"]);
    assert!(feedback(&course, "ada").contains("no total until"));
    grade(course.write("t.csv", "ada,2026-11-02\n"), "--times t.csv").exits(2).says("time of day");
    grade(course.write("t.csv", "ada,2026-11-02 9:00\n"), "--times t.csv").exits(0);
    assert_eq!(course.scores(), ["ada,100,80", "bo,100,100"]);

    let course = class("ada bo late/cy late/dee");
    grade(&course, "").exits(2).says("as it has no time; give one with --times: ada, bo");
    assert_eq!(course.scores(), ["ada,100,100", "bo,100,100", "cy,100,", "dee,100,"]);
}

#[test]
fn an_attempt_in_time_is_not_lost_to_one_that_is_too_late() {
    let course = course(LATE);
    for name in ["ada_attempt_2026-10-30", "ada_attempt_2026-11-09", "bo_attempt_2026-11-09"] {
        course.write(format!("submissions/Lab_{name}-09-00-00_sum.sh"), RIGHT);
    }
    grade(&course, "").exits(2).says("too late to count");
    assert_eq!(course.scores(), ["ada,100,", "bo,100,0"]);
}

#[test]
fn a_time_or_an_extension_of_a_group_counts_for_its_members() {
    let course = class("red blue");
    course.write("r.csv", "username,group\nada,red\nbo,red\ncy,blue\ndee,blue\n");
    course.write("t.csv", "student,submitted\nada,2026-11-01 9:00\nblue,2026-11-02 9:00\n");
    course.write("e.csv", "student,assignment,due\ndee,hw1,2026-11-02 9:00\n");
    grade(&course, "--roster r.csv --times t.csv --extensions e.csv").exits(0);
    assert_eq!(course.scores(), ["ada,100,90", "bo,100,90", "cy,100,80", "dee,100,100"]);
}

#[test]
fn a_date_that_could_mean_two_days_needs_its_order() {
    let course = class("ada bo");
    course.write("t.csv", "student;submitted\nada;11/2/2026 9:00 AM\n");
    grade(&course, "--times t.csv").exits(2).says("t.csv:2").says("2 November 2026 or 11 February");
    assert!(!course.path("results").exists());
    course.write("both.csv", course.read("t.csv") + "bo;10/30/2026 9:00 AM\n");
    grade(&course, "--times both.csv").exits(0);
    assert_eq!(course.scores(), ["ada,100,80", "bo,100,100"]);
    course.write("judge.toml", format!("date_order = 'month/day'\n{}", course.read("judge.toml")));
    grade(&course, "--times t.csv").exits(0).says("No score changed");
}

#[test]
fn faulty_times_and_extensions_name_their_rows() {
    let course = class("ada bo");
    course.write("r.csv", "username\nada\nbo\n");
    for (flag, rows, message) in [
        ("times", "ada,soon", "t.csv:1: `soon` is not a date"),
        ("times", "ada,2025-11-01 9:00", "far from the due date"),
        ("times", "ada,2026-11-01 9:00\nAda,2026-11-02 9:00", "t.csv:2: this contradicts t.csv:1"),
        ("times", "student,when\nada,2026-11-01", "no column of dates"),
        ("extensions", "adda,hw1,2026-11-02", "did you mean `ada`?"),
        ("extensions", "ada,hw9,2026-11-02", "there is no assignment `hw9`"),
    ] {
        grade(course.write("t.csv", rows), &format!("--roster r.csv --{flag} t.csv"))
            .exits(2)
            .says(message);
    }
    course.grade("--times t.csv").exits(2).says("give --assignment");
    course.write("t.csv", "cy,hw1,2026-11-02\nbo,hw1,2026-10-02\n");
    grade(&course, "--extensions t.csv").exits(0).says("`cy` (t.csv:1)").says("is not used: bo");
}

#[test]
fn a_faulty_assignment_is_a_spec_error() {
    for (settings, message) in [
        ("timezone = 'New York'", "did you mean `America/New_York`?"),
        ("timezone = 'EST'", "not the time zone of a place"),
        ("assignment.'../x'.problems = ['sum']", "cannot name"),
        ("assignment.hw1 = { problems = ['sum'], due = 'Friday' }", "not a date and a time"),
        ("assignment.hw1 = { problems = ['sum'], due = 2026-10-10T23:59:00Z }", "has no zone"),
        ("assignment.hw1 = { problems = ['sum'], late = {} }", "no `due`"),
        ("assignment.hw1 = { problems = ['sum'], due = 2026-10-10, late.per_day = 10 }", "\"10%\""),
        (
            "assignment.hw1 = { problems = ['sum'], due = 2026-10-10, late.grace = '15M' }",
            "\"15m\"",
        ),
        ("assignment.hw1 = { problems = ['sum'], per_day = '1%' }", "in an assignment's late"),
        ("assignment.hw1.problems = ['sun']", "did you mean `sum`?"),
        ("assignment.hw2.problems = ['sum']", "no assignment `hw1`"),
    ] {
        grade(Course::class().write("judge.toml", settings), "").exits(2).says(message);
    }
}

const WORKSHEET: &str = "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed";
const ITALIAN: &str = "Identificativo,Nome completo,Stato,Voto,Voto massimo,Modificabile";

#[test]
fn a_worksheet_never_gives_the_date_of_the_grade_and_hides_no_fault() {
    let (early, graded) = ("\"venerdì, 30 ottobre 2026, 09:00\"", "\"9 November 2026, 9:00\"");
    let extended = "\"Consegnato - Proroga concessa fino al: lunedì, 9 novembre 2026, 23:59\"";
    for (header, row, total) in [
        (
            format!("{WORKSHEET},Last modified (grade),Feedback comments"),
            format!("Submitted,,100,Yes,{graded},"),
            "100",
        ),
        (
            format!("{WORKSHEET},Last modified (grade)"),
            "Submitted - 2 days late,,100,Yes,-".into(),
            "",
        ),
        (
            format!("{ITALIAN},Modifica (voto),Commenti"),
            format!("Consegnato,,100,Sì,{graded},-"),
            "100",
        ),
        (
            format!("{ITALIAN},Consegna,Modifica (voto),Commenti"),
            format!("Consegnato,,100,Sì,{early},{graded},"),
            "100",
        ),
        (
            format!("{ITALIAN},Consegna,Modifica (voto)"),
            format!("{extended},,100,Sì,{graded},-"),
            "100",
        ),
        (
            format!("{ITALIAN},Consegna,Modifica (voto)"),
            format!("Consegnato,,100,Sì,{graded},-"),
            "0",
        ),
    ] {
        let course = class("ada_1_assignsubmission_file");
        grade(
            course.write("w.csv", format!("{header}\nParticipant 1,ada,{row}\n")),
            "--gradebook w.csv",
        );
        assert_eq!(course.scores(), [format!("ada,100,{total}")], "{row}");
    }
    let course = class("ada_1_assignsubmission_file");
    course.write("w.csv", format!("{WORKSHEET},Last modified (submission)\nParticipant 1,ada,Submitted,,100,Yes,11/12/2026 9:00\n"));
    grade(&course, "--gradebook w.csv").exits(2).says("w.csv:2").says("ambiguous");
    course.write("t.csv", "ada,2026-11-01 9:00\n");
    for worksheet in [course.read("w.csv"), course.read("w.csv").replace("11/12", "11/13")] {
        course.write("w.csv", worksheet);
        course
            .grade("--assignment hw1 --gradebook w.csv --times t.csv --shard 1/1 --out 1")
            .exits(0);
        course.judge(&["merge", "1", "--gradebook=w.csv", "--out=results"]).exits(0);
        assert_eq!(course.scores(), ["ada,100,90"]);
    }
}

#[test]
fn the_column_and_the_rows_that_are_meant_are_read() {
    let course = class("ada");
    course.write(
        "judge.toml",
        format!(
            "date_order = 'month/day'\nassignment.hw2.problems = ['sum']\n{}",
            course.read("judge.toml")
        ),
    );
    course.write(
        "t.csv",
        "student,homework,date,time\nada,hw2,11/20/2026,9:00\nada,hw1,11/3/2026,9:00\n",
    );
    course.write(
        "e.csv",
        "student,assignment,due date,new due date\nada,HW 1,10/31/2026,11/2/2026\n",
    );
    grade(&course, "--times t.csv --extensions e.csv").exits(0);
    assert_eq!(course.scores(), ["ada,100,90"]);
    grade(course.write("t.csv", "ada,31/10/2026 9:00\n"), "--times t.csv")
        .exits(2)
        .says("against `date_order`");
}

#[test]
fn a_later_attempt_without_code_makes_nothing_late() {
    let course = course(LATE);
    course.write("submissions/1-5 - ada - Oct 30, 2026 900 AM/sum.sh", RIGHT);
    course.write("submissions/1-5 - ada - Nov 2, 2026 900 AM/report.pdf", "%PDF-1.4");
    grade(&course, "").exits(0);
    assert_eq!(course.scores(), ["ada,100,100"]);
}

#[test]
fn an_attempt_counts_if_it_supplies_a_file_to_the_judged_program() {
    let name =
        |day: &str, file: &str| format!("submissions/Lab_ada_attempt_2026-{day}-09-00-00_{file}");
    let (early, late) = (|file| name("10-30", file), |file| name("11-02", file));
    let c = "#include <stdio.h>\n#include \"k.h\"\nint main(void) { long a, b; \
        while (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", a + b + K); }";
    let script =
        "k=$(cat \"$(dirname \"$0\")/k.txt\"); while read a b; do echo $((a + b + k)); done";
    for (spec, (main, source), (part, wrong, right)) in [
        ("", ("sum.c", c), ("k.h", "#define K 1\n", "#define K 0\n")),
        ("submit = ['sum.sh', 'k.txt']", ("sum.sh", script), ("k.txt", "1", "0")),
    ] {
        let course = course(LATE);
        course.write("problems/sum/problem.toml", spec);
        course.write(early(main), source).write(early(part), wrong).write(late(part), right);
        grade(&course, "").exits(0);
        assert_eq!(course.scores(), ["ada,100,80"], "{part}");
    }
    let course = course(LATE);
    course.write(early("hw1.zip"), zip(&[("sum.sh", RIGHT)]));
    course.write(late("report.zip"), zip(&[("report.pdf", "%PDF-1.4")]));
    grade(&course, "").exits(0);
    assert_eq!(course.scores(), ["ada,100,100"]);
}

#[test]
#[ignore = "slow"]
fn an_extension_is_found_by_what_the_columns_hold() {
    let course = class("ada");
    course.write(
        "judge.toml",
        format!("assignment.hw2.problems = ['sum']\n{}", course.read("judge.toml")),
    );
    course.write("t.csv", "ada,2026-11-02 9:00\n");
    let extend = |titles: &str, cells: &str| {
        course.write("e.csv", format!("student,{titles}\nada,{cells}\n"));
        grade(&course, "--times t.csv --extensions e.csv")
    };
    for (titles, cells, total) in [
        ("assignment,due,extended due", "hw1,2026-10-31,2026-11-02", 100),
        ("assignment,due date,extension date", "hw1,2026-10-31,2026-11-02", 100),
        ("assignment,deadline,extended deadline", "hw1,2026-10-31,2026-11-02", 100),
        ("assignment,due,extension", "hw1,2026-10-31,2026-11-02", 100),
        ("assignment,due,asked on", "hw1,2026-11-02,2026-10-29", 100),
        ("assignment,new due date,extension", "hw1,2026-11-02,2 days", 100),
        ("assignment title,due", "hw2,2026-11-20", 80),
        ("lab,due", "HW 2,2026-11-20", 80),
        ("lab,due", "hw1,2026-11-02", 100),
    ] {
        extend(titles, cells).exits(0).never_says("warning");
        assert_eq!(course.scores(), [format!("ada,100,{total}")], "{titles}");
    }
    for (titles, cells, code, message) in [
        ("assignment,due,granted", "hw1,2026-10-31,2026-11-02", 2, "two that could be meant"),
        ("assignment,due,extended due", "hw1,2026-11-01,2026-11-02", 2, "two that could be meant"),
        ("assignment,due,extension", "hw1,2026-10-31,2 days", 2, "`2 days` is not a date"),
        ("homework,due", "Homework 2,2026-11-20", 2, "no assignment `Homework 2`"),
        ("assignment title,due", "Homework 2,2026-11-20", 2, "no assignment `Homework 2`"),
        ("assignment,due,days", "hw1,2026-10-31,2", 0, "no later than the due date"),
        ("due", "2026-11-02", 0, "has no column `assignment`"),
    ] {
        extend(titles, cells).exits(code).says(message);
    }
}

#[test]
fn a_table_of_extensions_replaces_an_ambiguous_one_in_the_times() {
    let course = class("ada_1_assignsubmission_file");
    let row = "Participant 1,ada,\"Submitted - Extension granted until: 11/12/2026, 11:59 PM\",,100,Yes,2026-11-02 9:00";
    course.write("w.csv", format!("{WORKSHEET},Last modified (submission)\n{row}\n"));
    grade(&course, "--times w.csv").exits(2).says("ambiguous");
    grade(course.write("e.csv", "ada,hw1,2026-11-01\n"), "--times w.csv --extensions e.csv")
        .exits(0);
    assert_eq!(course.scores(), ["ada,100,90"]);
}
