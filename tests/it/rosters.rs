//! Rosters that could be read in more than one way.

use crate::people::class;
use crate::support::Course;
use crate::support::class::{HALF, RIGHT};

const FLAGS: &str = "--format json --roster table.csv";

fn with_roster(roster: &str) -> Course {
    class(&[("ada/sum.sh", RIGHT)], roster)
}

#[test]
fn a_column_of_groups_is_read_or_named() {
    for title in ["Groups", "Group Number", "team_id", "组号"] {
        let course = with_roster(&format!("login,{title}\nada,1\nbob,1\n,1\ncy,2\n"));
        course.grade(FLAGS).exits(2);
        assert_eq!(course.scores(), ["ada,100,100", "bob,,", "cy,0,0"], "{title}");
    }
    let course = with_roster("login,Groups\nada,\"red, early\"\nbob,red\n");
    course.grade(FLAGS).exits(2).says("teammate");
    with_roster("login,Lab group\nada,1\n")
        .grade(FLAGS)
        .says("`Lab group` of table.csv is not read");
    with_roster("login,team\nada,red\nbob,\n").grade(FLAGS).says("has two members");
}

#[test]
fn two_lists_side_by_side_are_refused() {
    let course = with_roster("Name,Username,Name,Username\nAda,ada,Bob,bob\n");
    course.grade(FLAGS).exits(2).says("two columns called").says("a row of their own");
}

#[test]
fn a_repeated_header_and_its_title_are_no_students() {
    let course = with_roster("Monday\nName,Username\nAda,ada\nFriday\nName,Username\nBob,bob\n");
    course.grade(FLAGS).exits(0).says("no students: Friday");
    assert_eq!(course.scores(), ["ada,100,100", "bob,0,0"]);
}

#[test]
fn rows_are_one_person_only_if_they_share_an_id() {
    for roster in ["name,login,section\nAda,ada,Lecture\nAda,ada,Lab\n", "ada\nada\n"] {
        let course = with_roster(roster);
        course.grade(FLAGS).exits(0);
        assert_eq!(course.scores(), ["ada,100,100"]);
    }
    let course = class(&[("Jane Doe/sum.sh", RIGHT)], "name\nJane Doe\nJane Doe\n");
    course.grade(FLAGS).exits(2).says("lists these twice");
    assert_eq!(course.scores().len(), 3);
}

#[test]
fn github_classrooms_roster_is_read_as_it_comes() {
    let files = [("hw1-ada/sum.sh", RIGHT), ("hw1-bob-s/sum.sh", HALF)];
    for ids in [
        ["Ada Example", "Bob Sample", "Cy Young"],
        ["s2025001", "s2025002", "s2025003"],
        ["a@example.edu", "b@example.edu", "c@example.edu"],
    ] {
        let [ada, bob, cy] = ids;
        let roster = format!(
            "\"identifier\",\"github_username\",\"github_id\",\"name\"\n\
             \"{ada}\",\"ada\",\"11\",\"\"\n\"{bob}\",\"bob-s\",\"12\",\"Bobby\"\n\"{cy}\",\"\",\"\",\"\"\n"
        );
        let course = class(&files, &roster);
        course.grade(FLAGS).exits(0);
        let mut scores = course.scores();
        scores.retain(|row| *row != format!("{cy},0,0"));
        assert_eq!(scores, ["hw1-ada,100,100", "hw1-bob-s,50,50"]);
        assert_eq!(course.scores().len(), 3);
        // The repository of an account that is not linked yet may be Cy's.
        course.write("submissions/hw1-octo/sum.sh", RIGHT).grade(FLAGS).exits(2);
        assert!(course.scores().contains(&format!("{cy},,")), "{:?}", course.scores());
    }
}

#[test]
fn several_titles_may_have_one_role() {
    for roster in [
        "identifier,username\n2025001,ada\n",
        "identifier,first name,last name,login\n2025001,Ada,Example,ada\n",
        "student,name,username,github\nAda Example,Ada,aexample,ada\n",
        "Identifier,Username,Grade\nParticipant 7,ada,\n",
    ] {
        let course = with_roster(roster);
        course.grade(FLAGS).exits(0);
        assert_eq!(course.scores(), ["ada,100,100"], "{roster}");
    }
}
