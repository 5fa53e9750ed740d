//! Rosters and exports as people keep them: loosely spelt, out of date, and with words for scores.

use crate::people::{CANVAS, class, uploaded};
use crate::support::Course;
use crate::support::class::{RIGHT, WRONG};

const ROSTER: &str = "--format json --roster table.csv";
const BOTH: &str = "--format json --roster table.csv --gradebook table.csv";

fn totals(course: &Course) -> String {
    let total = |row: &String| row.rsplit(',').next().unwrap().to_owned();
    let totals = course.scores().iter().map(total).collect::<Vec<_>>();
    Vec::from_iter(totals.iter().map(|it| if it.is_empty() { "JE" } else { it })).join(" ")
}

#[test]
fn the_row_of_a_student_with_two_submissions_takes_only_the_settled_score() {
    let course = class(&[("smithbob_4022_1_sum.sh", WRONG), ("Bob Smith/sum.sh", RIGHT)], CANVAS);
    course.grade(BOTH).exits(2);
    assert_eq!(uploaded(&course, 0)[1], "");
    course.write("marks.csv", "student,problem,score\n\"Smith, Bob\",sum,90\n");
    course.grade(&format!("{BOTH} --adjust marks.csv"));
    assert_eq!(uploaded(&course, 0)[1], "90");
}

#[test]
fn work_that_two_downloads_have_alike_counts_once() {
    let files = ["", "late/"].map(|it| format!("{it}smithbob_4022_1_sum.sh"));
    let course = class(&[(&files[0], RIGHT), (&files[1], RIGHT)], CANVAS);
    course.grade(BOTH).exits(0);
    assert_eq!(uploaded(&course, 0), ["0", "100", "0"]);
}

#[test]
fn a_group_that_is_spelt_otherwise_has_its_score_or_a_review() {
    let work = [("Team 1/sum.sh", RIGHT), ("Red Pandas/sum.sh", RIGHT)];
    let cells = "a,Team 1\nb,team-01\nc,1\nd,T1\ne,Team 1 (lead)\nf,Red Pandas\ng,Red-Pandas\n\
        h,Red Pandsa\ni,Team 2\nj,Team 11\nk,\n";
    let course = class(&work, &format!("login,team\n{cells}"));
    course.grade(ROSTER);
    assert_eq!(totals(&course), "100 100 JE JE JE 100 100 JE 0 0 0");

    let merged = "login,team\na,Team 1\nb,Team 1\nc,\nd,Team 2\ne,\n";
    course.write("table.csv", merged.replace("Team 2", "Blue") + "f,Red Pandas\n").grade(ROSTER);
    assert_eq!(totals(&course), "100 100 JE 0 0 100");
}

#[test]
fn a_second_column_of_groups_that_fits_the_work_gives_nobody_a_score() {
    let work = [("Team 1/sum.sh", RIGHT), ("Team 2/sum.sh", WRONG)];
    let course = class(&work, "login,Group,Project team\na,1,1\nb,1,2\nc,2,1\nd,2,2\n");
    course.grade(ROSTER).says("`Project team`");
    assert_eq!(totals(&course), "JE JE JE JE 100 0");
    course.write("table.csv", "login,Group,Lab group\na,1,A\nb,1,B\nc,2,A\nd,2,B\n").grade(ROSTER);
    assert_eq!(totals(&course), "100 100 0 0");
}

#[test]
fn a_zero_for_absence_replaces_no_word_of_the_export() {
    let table = "Username,Last Access,Lab [Total Pts: 100 Score] |1\nada,,Bewertung nötig\n\
        bob,,Bewertung nötig\ncy,,Exempt\ndi,,In Progress\ned,,\n";
    let course = class(&[("Lab_ada_attempt_2025-10-10-09-05-00_sum.sh", RIGHT)], table);
    course.grade(BOTH).exits(2).says("says that they submitted");
    assert_eq!(totals(&course), "100 JE 0 0 0");
    assert_eq!(uploaded(&course, 0), ["100", "Bewertung nötig", "Exempt", "In Progress", "0"]);
}

#[test]
fn a_time_in_a_translated_worksheet_shows_that_work_was_handed_in() {
    let time = "\"Freitag, 10. Oktober 2025, 09:00\"";
    let table = format!(
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet\n\
         Teilnehmer1,Ada,Abgegeben,,100,Ja,{time},-\nTeilnehmer2,Bob,Abgegeben,,100,Ja,{time},-\n\
         Teilnehmer3,Cy,Keine Abgabe,,100,Ja,-,-\n"
    );
    let course = class(&[("Ada_1_assignsubmission_file/sum.sh", RIGHT)], &table);
    course.grade(BOTH);
    assert_eq!(totals(&course), "100 JE 0");
}

#[test]
fn a_wide_sheet_with_letters_in_its_ids_is_no_moodle_worksheet() {
    let table = "ID,Name,Email,Programme,Quiz,Year,Sum\ns1234501,Ada,a@example.org,CS,7,1,\n\
        s1234502,Bob,b@example.org,CS,8,1,\n";
    let course = class(&[("s1234501/sum.sh", RIGHT)], table);
    course.grade(BOTH).exits(0);
    assert_eq!([uploaded(&course, 0), uploaded(&course, 2)], [["100", "0"], ["7", "8"]]);
}

#[test]
fn a_column_that_may_be_another_or_have_another_maximum_is_warned_of() {
    for (titles, warning) in [
        ("Sum report,Assignment 1", "if another column is meant"),
        ("Assignment: Sum (Real)", "no maximum"),
    ] {
        let course = class(&[("ada/sum.sh", RIGHT)], &format!("login,{titles}\nada\n"));
        course.grade(BOTH).says(warning);
    }
}

#[test]
fn a_namesake_whom_only_the_export_has_may_have_done_the_work() {
    let work = [("3-5 - Wei Wang - Oct 1, 2025 900 AM/sum.sh", RIGHT)];
    let course = class(&work, "name,username\nWei Wang,ww1\n");
    let export = "Username,Last Name,First Name,Sum Points Grade,End-of-Line Indicator\n\
        #ww1,Wang,Wei,,#\n#ww2,Wang,Wei,,#\n";
    course.write("export.csv", export).grade(&format!("{ROSTER} --gradebook export.csv")).exits(2);
    assert_eq!(uploaded(&course, 1), ["", ""]);
}

#[test]
fn two_files_of_one_canvas_attempt_are_both_tried() {
    let course = class(&[("ada_4021_1_sum.sh", RIGHT), ("ada_4021_2_sum (1).sh", WRONG)], "");
    course.grade("--format json").exits(2).says("would earn 100");
}

#[test]
fn a_possible_teammates_own_work_holds_back_a_zero() {
    let work = ["a", "c", "e", "j"].map(|it| format!("{it}/sum.sh"));
    let work = Vec::from_iter(work.iter().map(|it| (it.as_str(), RIGHT)));
    let cells = "a,Team 1\nb,1\nc,Team 2 (lead)\nd,Team 2\ne,Red Pandas\nf,Red Panda\n\
        h,Team 3\ni,Team 3\nj,T3\nk,Team 4\n";
    let course = class(&work, &format!("login,team\n{cells}"));
    course.grade(ROSTER);
    assert_eq!(totals(&course), "100 JE 100 JE 100 JE JE JE 100 0");

    let course = class(&[work[0], ("b/add.sh", RIGHT)], "login,team\na,Team 1\nb,1\n");
    let course = course.with_problem("add");
    course.grade(ROSTER);
    assert_eq!(totals(&course), "JE JE");
}

#[test]
fn no_way_of_naming_a_partner_gives_them_a_zero() {
    let course = class(&[("Ada Example/sum.sh", RIGHT)], "");
    for (title, ada, bob, expected, is_unclear) in [
        ("Partner", "Bob Sample (bsample)", "", "100 JE 0", false),
        ("Partner", "Bob Sample and Cy Roe", "", "100 JE JE", false),
        ("Partner", "\"Sample, Bob; Roe, Cy\"", "", "100 JE JE", false),
        ("Partner", "Robert Sample", "", "100 JE 0", true),
        ("Partner", "Bob Sample & Cy", "", "100 JE JE", true),
        ("Partner", "", "Ada", "100 JE 0", true),
        ("Partner", "Zed", "", "100 0 0", true),
        ("Partner", "none", "N/A", "100 0 0", false),
        ("Partner", "TBD", "individual", "100 0 0", false),
        ("Pair", "1", "1", "100 JE 0", false),
        ("Pair", "Bob Sample", "Ada Example", "100 JE 0", false),
    ] {
        let table = format!("Name,{title}\nAda Example,{ada}\nBob Sample,{bob}\nCy Roe,\n");
        let warnings = course.write("table.csv", &table).grade(ROSTER).json()["warnings"].take();
        assert_eq!(totals(&course), expected, "{table}");
        assert_eq!(warnings.to_string().contains("partners are not found"), is_unclear, "{table}");
    }
}

#[test]
fn a_column_of_pairs_holds_partners_if_it_names_people() {
    let course = class(&[("ada/sum.sh", RIGHT), ("dee/sum.sh", RIGHT)], "");
    for (rows, expected) in [
        ("1,ada,bob\n2,bob,ada\n3,cy,solo\n4,dee,solo\n", "100 JE 0 100"),
        ("1,ada,\n2,bob,ada\n3,cy,ada\n4,dee,\n", "100 JE JE 100"),
        ("1,ada,1\n2,bob,1\n3,cy,2\n4,dee,2\n", "100 JE JE 100"),
        ("1,ada,2\n2,bob,1\n3,cy,4\n4,dee,3\n", "100 JE JE 100"),
        ("1,ada,red\n2,bob,\n3,cy,\n4,dee,blue\n", "100 JE JE 100"),
    ] {
        course.write("table.csv", format!("id,login,Pair\n{rows}")).grade(ROSTER);
        assert_eq!(totals(&course), expected, "{rows}");
    }
}

#[test]
fn those_below_a_teams_heading_get_no_zero_while_it_has_work() {
    let course = class(&[("Team 1/sum.sh", RIGHT)], "Name\nTeam 1\nAda\nBob\n\nTeam 2\nCy\n");
    course.grade(ROSTER).says("if they are headings");
    assert_eq!(totals(&course), "JE JE 0 100 0");
    course.write("table.csv", "Name\nTeam 1\nTeam 2\nCy\n").grade(ROSTER).never_says("headings");
    assert_eq!(totals(&course), "0 100 0");
}

#[test]
fn a_column_about_groups_is_no_rival_of_theirs() {
    let course = class(&[("Group 1/sum.sh", RIGHT), ("Group 2/sum.sh", WRONG)], "");
    for title in ["Group size", "canvas_group_id", "Pair programming"] {
        course.write("table.csv", format!("login,group,{title}\na,1,2\nb,1,2\nc,2,1\n"));
        course.grade(ROSTER).exits(0).never_says("is not read");
        assert_eq!(totals(&course), "100 100 0");
    }
}

#[test]
fn a_worksheets_group_with_a_newcomer_still_disputes_the_rosters() {
    let course = class(&[("Team 1_5_assignsubmission_file/sum.sh", RIGHT)], "");
    let export = "Identifier,Full name,Status,Group,Grade,Maximum Grade\n\
        Participant 71,Ada,Submitted,Team 1,,100\nParticipant 72,Bob,No submission,Team 2,,100\n\
        Participant 73,Newcomer,Submitted,Team 1,,100\n";
    course.write("export.csv", export);
    let grade = |groups: [&str; 2]| {
        course.write("table.csv", format!("name,group\nAda,{}\nBob,{}\n", groups[0], groups[1]));
        course.grade(&format!("{ROSTER} --gradebook export.csv"))
    };
    grade(["Team 1", "Team 1"]).exits(2).never_says("download the submissions");
    assert_eq!(totals(&course), "JE JE 100");
    assert_eq!(uploaded(&course, 1)[..2], ["", ""]);
    for agreeing in [["Team 1", "Team 2"], ["1", "2"]] {
        grade(agreeing).exits(0);
        assert_eq!(totals(&course), "100 0");
    }
}

#[test]
fn a_pair_may_be_named_after_its_members() {
    let rows = "login,Pair\nada,ada-bob\nbob,ada-bob\ncyd,cyd-dee\ndee,cyd-dee\n";
    let course = class(&[("ada-bob/sum.sh", RIGHT), ("cyd-dee/sum.sh", WRONG)], rows);
    course.grade(ROSTER).exits(0);
    assert_eq!(totals(&course), "100 100 0 0");
}
