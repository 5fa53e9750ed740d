//! Scores that an LMS would skip, misapply or spread over a group.

use crate::support::Course;
use crate::support::class::{HALF, RIGHT, WRONG};

const CANVAS: [(&str, &str); 2] = [("poeann_11_91_sum.sh", RIGHT), ("roebob_12_92_sum.sh", HALF)];
const MOODLE: [(&str, &str); 2] =
    [("Ada_71_assignsubmission_file/sum.sh", RIGHT), ("Bo_72_assignsubmission_file/sum.sh", HALF)];

fn class(files: &[(&str, &str)], export: &str) -> Course {
    let course = Course::class();
    files.iter().for_each(|(name, source)| _ = course.write(format!("submissions/{name}"), source));
    course.write("export.csv", export);
    course
}

fn canvas(title: &str, maximum: &str, cell: &str) -> String {
    format!(
        "Student,ID,SIS Login ID,Section,{title}\nPoints Possible,,,,{maximum}\n\
         \"Poe, Ann\",11,ann,A,{cell}\n\"Roe, Bob\",12,bob,A,\n"
    )
}

/// The report's warnings after grading with the export and `flags`.
fn warnings(course: &Course, flags: &str) -> Vec<String> {
    let mut report = course.grade(&format!("--gradebook export.csv --format json {flags}")).json();
    serde_json::from_value(report["warnings"].take()).unwrap()
}

fn last_cells(course: &Course) -> Vec<String> {
    let upload = course.read("results/upload.csv");
    upload.lines().skip(2).map(|row| row.rsplit(',').next().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "slow"]
fn a_column_that_will_not_take_points_is_named_and_an_ordinary_one_is_not() {
    let blackboard =
        |title: &str, cell: &str| format!("Username,Last Access,{title}\nann,,{cell}\n");
    let brightspace = |title: &str| format!("Username,{title},End-of-Line Indicator\n#ann,,#\n");
    for (export, flags, expected) in [
        (canvas("Final project (55)", "10", "EX"), "", None),
        (canvas("Final Grade Calculator (55)", "10", ""), "", Some("rename the assignment")),
        (canvas("Current Points (55)", "10", ""), "", Some("has `Current Points` in its title")),
        (canvas("Lab", "10", ""), "", Some("offer to make a new one")),
        (canvas("Lab (55)", "10", "complete"), "", Some("grades such as `complete`")),
        (canvas("Lab (55)", "10", "B+"), "", Some("grades such as `B+`")),
        (canvas("Lab (55)", "10", "80%"), "", Some("grades such as `80%`")),
        (canvas("Lab (55)", "0.00", ""), "", Some("no maximum")),
        (blackboard("Lab [Total Pts: 10 Score] |2", "Needs Grading"), "", None),
        (blackboard("Lab [Total Pts: 10 Score]", ""), "", Some("a new column of text")),
        (blackboard("Lab [Total Pts: 10 Percentage] |2", ""), "", Some("not in points")),
        (brightspace("Lab Points Grade <Numeric MaxPoints:20>"), "", None),
        (brightspace("Lab Points Grade"), "", Some("no maximum")),
        (brightspace("Lab Text Grade"), "--column 'Lab Text Grade'", Some("only from a `Points")),
    ] {
        let mut found = warnings(&class(&[("ann/sum.sh", RIGHT)], &export), flags);
        found.retain(|it| !it.contains("no submission is theirs") && !it.contains("excused"));
        assert_eq!(found.len(), usize::from(expected.is_some()), "{export}{found:?}");
        assert!(expected.is_none_or(|text| found[0].contains(text)), "{export}{found:?}");
    }
}

#[test]
fn columns_of_one_name_are_offered_by_their_whole_titles() {
    let course = class(&CANVAS, &canvas("Lab (55),Quiz (57),Lab (56)", "10,5,20", ""));
    course
        .grade("--gradebook export.csv --column Lab")
        .exits(2)
        .says("`Lab (55)`, `Quiz`, `Lab (56)`");
    let output = course.grade("--gradebook export.csv --column 'Lab (56)'").exits(0);
    output.says("column `Lab (56)` takes sum");
    assert_eq!(last_cells(&course), ["20", "10"]);
}

#[test]
fn last_weeks_column_is_filled_only_when_it_is_named() {
    let course = class(&CANVAS, &canvas("Add (55)", "10", "3")).with_problem("add");
    course.grade("--problem sum --gradebook export.csv").exits(2).says("looks meant for add");
    course.grade("--problem sum --gradebook export.csv --column Add").exits(0);
    assert_eq!(last_cells(&course), ["10", "5"]);
}

#[test]
fn a_moodle_scale_is_refused_in_any_language() {
    let row = "Participant 71,Ada,Sent,,\"Fail\nPass\",Yes,-\n";
    for header in [
        "Identifier,Full name,Status,Grade,Scale,Grade can be changed,Last modified (grade)",
        "ID,Vollständiger Name,Status,Bewertung,Skala,Änderbar,Zuletzt geändert",
    ] {
        let course = class(&MOODLE, &format!("{header}\n{row}"));
        course.grade("--gradebook export.csv").exits(2).says("on a scale").says("type to Point");
        assert!(!course.path("results").exists());
    }
}

#[test]
fn grades_that_moodle_will_skip_or_keep_are_named() {
    let others = [
        ("Cy_73_assignsubmission_file/sum.rb", "puts 3"),
        ("Di_74_assignsubmission_file/sum.sh", WRONG),
    ];
    let export = "Identifier,Full name,Grade,Maximum Grade,Grade can be changed\n\
        Participant 71,Ada,,10,Yes\nParticipant 72,Bo,,10,No\nParticipant 73,Cy,4,10,Yes\n\
        Participant 74,Di,,10,Yes\n";
    let course = class(&[MOODLE, others].concat(), export);
    assert_eq!(
        warnings(&course, ""),
        [
            "Cy (4 in `Grade`): there is no score now, but Moodle will keep the old one: clear it there",
            "Bo: Moodle will skip a locked grade: unlock it before you upload",
            "Di: some versions of Moodle skip a grade of 0: check it after you upload",
        ]
    );
    course.grade("--gradebook export.csv").says("download it again for a second upload");
}

#[test]
fn scores_from_some_of_the_cases_are_never_uploaded() {
    let course = class(&CANVAS, &canvas("Lab (55)", "10", ""));
    for flags in ["--case secret", "--fail-fast"] {
        let refused = course.grade(&format!("--gradebook export.csv {flags}")).exits(2);
        refused.says("only some of the cases");
        course.grade(&format!("--shard 1/1 --out shard {flags}")).exits(0);
        let refused = course.judge(&["merge", "shard", "--gradebook=export.csv"]).exits(2);
        refused.says("only some of the cases");
    }
    course.write("problems/sum/problem.toml", "withheld = 40");
    course.grade("--gradebook export.csv").exits(2).says("only some of the cases");
    assert!(!course.path("results").exists());
}

#[test]
fn no_cell_of_a_possible_teammate_changes_in_canvas() {
    let files = [("teamred_11_91_sum.sh", HALF), ("othercy_13_93_sum.sh", RIGHT)];
    // Canvas gave an earlier upload's 7 to the whole group, and would clear it for all as well.
    for old in ["", "7"] {
        let export = format!(
            "Student,ID,SIS Login ID,Section,Lab (55)\nPoints Possible,,,,10\n\"Poe, Ann\",11,ann,A,{old}\n\
             \"Roe, Bob\",12,bob,A,{old}\n\"Other, Cy\",13,cy,A,\n"
        );
        for flags in ["", "--roster export.csv"] {
            let course = class(&files, &export);
            let found = warnings(&course, flags).join("\n");
            assert!(found.contains("teamred: this looks like a group's work"), "{found}");
            assert_eq!(last_cells(&course), ["5", old, "10"]);
        }
    }
}

#[test]
fn an_absent_student_has_a_zero_where_canvas_has_no_groups() {
    let course = class(&CANVAS[..1], &canvas("Lab (55)", "10", ""));
    assert_eq!(warnings(&course, "--roster export.csv"), [""; 0]);
    assert_eq!(last_cells(&course), ["10", "0"]);
}

#[test]
fn different_scores_within_a_canvas_group_are_named() {
    let course = class(&[("red_11_91_sum.sh", RIGHT)], &canvas("Lab (55)", "10", ""));
    course.write("roster.csv", "login,name,group\nann,Ann Poe,red\nbob,Bob Roe,red\n");
    course.write("adjust.csv", "student,problem,score\nbob,sum,50\n");
    assert_eq!(warnings(&course, "--roster roster.csv"), [""; 0]);
    let found = warnings(&course, "--roster roster.csv --adjust adjust.csv").join("\n");
    assert!(found.contains("one group has different scores"), "{found}");
    assert_eq!(last_cells(&course), ["10", "5"]);
}

#[test]
fn a_column_with_a_rival_or_another_assignments_name_is_not_chosen() {
    let course = class(&CANVAS[..1], "");
    let assignment = |id| format!("[assignment.{id}]\nproblems = ['sum']\n");
    course.write(
        "judge.toml",
        course.read("judge.toml") + &["hw1", "hw1-redo", "hw2"].map(assignment).concat(),
    );
    for (id, titles, outcome) in [
        ("hw1", "Sum (54),Sum Resubmission (55)", "cannot tell which column"),
        ("hw1", "HW1 (54),HW1 Programming (55)", "cannot tell which column"),
        ("hw2", "HW1: Sum (54),Homework 2 (55)", "cannot tell which column"),
        ("hw2", "HW1: Sum (54),Current Score", "looks meant for hw1"),
        ("hw2", "HW1: Sum (54),HW2: Sum (55)", "column `HW2: Sum` takes"),
        ("hw1-redo", "HW1 (54),HW1 Redo (55)", "column `HW1 Redo` takes"),
    ] {
        course.write("export.csv", canvas(titles, "5,10", ","));
        course.grade(&format!("--assignment {id} --gradebook export.csv")).says(outcome);
    }
}

#[test]
fn a_title_that_says_more_is_a_guess() {
    let course = class(&CANVAS[..1], "");
    course
        .write("judge.toml", course.read("judge.toml") + "[assignment.hw1]\nproblems = ['sum']\n");
    for (other, chosen, is_guess) in [
        ("HW1 Written", "Sum", true),
        ("Homework 1", "HW1 Reflection", true),
        ("Homework 1", "HW1 part 2", true),
        ("Assignment 1", "Week 3 Sum report", true),
        ("HW2: Lists", "HW1: Recursion", false),
        ("Homework 01", "HW1 - Reflection", true),
        ("HW1 Written", "HW1: Sum", false),
        ("HW2 - Lists", "HW1 - Recursion", false),
        ("Sum report", "HW1: Recursion", true),
        ("Sum", "HW1", false),
        ("Quiz 1", "Programming Assignment 3: Sum", false),
    ] {
        course.write("export.csv", canvas(&format!("{other} (54),{chosen} (55)"), "5,10", ","));
        let output = course.grade("--assignment hw1 --gradebook export.csv --out results").exits(0);
        output.says(&format!("column `{chosen}` takes"));
        assert_eq!(
            course.report()["warnings"].to_string().contains("a guess"),
            is_guess,
            "{chosen}"
        );
    }
}
