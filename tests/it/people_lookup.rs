//! A name means the same people wherever it lies, and an archive holds what a folder would.

use crate::people::class;
use crate::support::Course;
use crate::support::class::{HALF, RIGHT, WRONG, zip};

const ROSTER: &str = "--format json --roster table.csv";
const LOGINS: &str = "name,login\nAda Example,ada\nBob Sample,bob\nCy Tester,cyt\n";
const TUTORIALS: &str = "login,group\nada,T1\nbob,T1\ncyt,T2\ndee,T2\neve,T1\n";

/// A class in which the files below a `.zip/` are packed.
pub fn packed(files: &[(impl AsRef<str>, &str)], roster: &str) -> Course {
    let course = class(&[], roster);
    for (path, source) in files {
        let Some((archive, _)) = path.as_ref().split_once(".zip/") else {
            course.write(format!("submissions/{}", path.as_ref()), source);
            continue;
        };
        let prefix = format!("{archive}.zip/");
        let held = files.iter().filter_map(|it| Some((it.0.as_ref().strip_prefix(&prefix)?, it.1)));
        course.write(format!("submissions/{archive}.zip"), zip(&Vec::from_iter(held)));
    }
    course
}

/// The scores of those on the roster, in the order of its first column. A review is `JE`.
pub fn graded(files: &[(impl AsRef<str>, &str)], roster: &str) -> String {
    let course = packed(files, roster);
    course.grade(ROSTER);
    let (report, rows) = (course.report(), course.gradebook());
    let score = |line: &str| {
        let name = line.split(',').next().unwrap();
        let is_theirs = |(student, row): &(&serde_json::Value, &Vec<String>)| {
            let known = ["names", "handles"].map(|it| &student["identity"][it][0]);
            known.iter().any(|it| *it == name) && !row.concat().contains("not found on")
        };
        let students = report["students"].as_array().unwrap();
        let (_, row) = students.iter().zip(&rows).find(is_theirs).unwrap();
        if row[1].is_empty() { "JE" } else { &row[1] }
    };
    Vec::from_iter(roster.lines().skip(1).map(score)).join(" ")
}

#[test]
fn a_tag_that_tells_groups_apart_is_not_ignored() {
    let sections = "name,group,section\nAda,Team 1,A\nBob,Team 2,A\nEve,Team 3,A\nCy,Team 1,B\n";
    let plain = "name,group\nAda,Team 1\nBob,Team 2\nEve,Team 3\nCy,Team 1\n";
    for form in ["TeamN_S", "S-TeamN", "hw1-TeamN-S", "Team N_secS"] {
        let file = |(team, section)| {
            (format!("{}/sum.sh", form.replace('N', team).replace('S', section)), HALF)
        };
        let files = [("1", "A"), ("2", "A"), ("3", "A"), ("1", "B")].map(file);
        assert_eq!(graded(&files, sections), "JE 50 50 JE", "{form}");
        assert_eq!(graded(&files, plain), "JE 50 50 JE", "{form}");
    }
    let files = ["Team1_A/sum.sh", "Team2_A/sum.sh"].map(|it| (it, HALF));
    assert_eq!(graded(&files, sections), "JE 50 0 JE");
    let files = ["lab-1-red/sum.sh", "lab-1-blue/sum.sh"].map(|it| (it, HALF));
    assert_eq!(graded(&files, "name,group,section\nAda,red,1\nBob,red,2\nCy,blue,2\n"), "50 50 50");
    let files = ["ada_A/sum.sh", "bob_A/sum.sh"].map(|it| (it, HALF));
    assert_eq!(graded(&files, "login,section\nada,A\nbob,A\ncyt,B\n"), "50 50 0");
}

#[test]
fn a_classmates_folder_is_known_in_any_form_of_their_name() {
    for [ada, bob, cy] in [
        ["hw1-ada", "hw1-bob", "hw1-cyt"],
        ["lists-ada", "lists-bob.zip", "lists-cyt"],
        ["lists-submissions/lists-ada", "lists-bob", "lists-submissions/lists-cyt"],
        ["ada", "bob_final", "cyt"],
        ["ada", "bob_sum", "cyt"],
        ["ada.zip", "bob (1)", "cyt.zip"],
        ["Ada Example_71_assignsubmission_file", "Bob Sample_72_assignsubmission_file", "cyt"],
    ] {
        let files = [
            (format!("{ada}/sum.sh"), WRONG),
            (format!("{ada}/{bob}/sum.sh"), RIGHT),
            (format!("{cy}/sum.sh"), HALF),
        ];
        assert_eq!(graded(&files, LOGINS), "JE JE 50", "{ada}/{bob}");
    }
    let files = [("hw1-ada/hw1-bob/sum.sh", RIGHT), ("hw1-cyt/hw1-cyt/sum.sh", HALF)];
    assert_eq!(graded(&files, LOGINS), "JE JE 50");
}

#[test]
#[ignore = "slow"]
fn a_section_may_be_packed_or_wrapped() {
    for form in ["G.zip", "G/G", "G/hw1", "G.zip/G", "G/all.zip", "G.zip/Linked List/G", "hw1-G"] {
        for (names, roster, expected) in [
            (["T1", "T2"], TUTORIALS, "100 0 50 JE JE"),
            (["monday", "friday"], LOGINS, "100 0 50"),
        ] {
            let [one, other] = names.map(|it| form.replace('G', it));
            let files = [
                (format!("{one}/ada/sum.sh"), RIGHT),
                (format!("{one}/bob/sum.sh"), WRONG),
                (format!("{other}/cyt/sum.sh"), HALF),
            ];
            assert_eq!(graded(&files, roster), expected, "{one}");
        }
    }
    let files = [("monday.zip/Jo/sum.sh", RIGHT), ("friday.zip/Jo/sum.sh", HALF)];
    let course = packed(&files, "name,id,section\nJo,1,monday\nJo,2,friday\n");
    course.grade(ROSTER).exits(0);
    assert_eq!(course.scores(), ["friday/Jo,50,50", "monday/Jo,100,100"]);
    let files =
        [("monday.zip/xena/sum.sh", RIGHT), ("monday.zip/yuri/sum.sh", HALF), ("ada/sum.sh", HALF)];
    packed(&files, LOGINS).grade(ROSTER).says("several students").never_says("give a --roster");
}

#[test]
fn members_versions_deep_in_a_groups_work_count_for_nobody() {
    for (bob, other) in
        [("T1/b/bob/solver.sh", "T1/notes.txt"), ("T1/b/bob/sum.sh", "T1/a/util.sh")]
    {
        let files = [("T1/a/ada/sum.sh", RIGHT), (bob, HALF), (other, ""), ("T2/sum.sh", HALF)];
        assert_eq!(graded(&files, TUTORIALS), "JE JE 50 50 JE", "{bob}");
    }
}

#[test]
fn one_name_deep_in_a_strangers_work_pairs_nobody() {
    let files = [("zed.zip/hw/src/bob/sum.sh", RIGHT), ("ada/sum.sh", HALF)];
    assert_eq!(graded(&files, LOGINS), "50 JE JE");
}

#[test]
fn a_lone_member_is_known_with_what_the_others_add_to_their_names() {
    for end in ["_hw1.sh", "_lists.sh", "-lists/sum.sh"] {
        let files = [("T1/ada", RIGHT), ("T1/bob", WRONG), ("T2/cyt", HALF)];
        let files = files.map(|(name, source)| (format!("{name}{end}"), source));
        assert_eq!(graded(&files, TUTORIALS), "100 0 50 JE JE", "{end}");
    }
    let files = [("T1/sum.sh", RIGHT), ("T2/cyt_hw1.sh", HALF)];
    assert_eq!(graded(&files, TUTORIALS), "100 100 50 50 100");
}

#[test]
fn ordinary_archives_need_no_review() {
    let files = [("ada.zip/hw1/sum.sh", RIGHT), ("bob.zip/bob/src/sum.sh", HALF)];
    assert_eq!(graded(&files, LOGINS), "100 50 0");
    for [program, first, second] in [
        ["sum.sh", "report/ada.pdf", "report/bob.pdf"],
        ["solver.sh", "ada/report.pdf", "bob/report.pdf"],
        ["T1/code/sum.sh", "T1/ada.txt", "T1/Report ada bob.pdf"],
        ["solver.sh", "test_ada.sh", "bob.pdf"],
        ["ada_bob_sum.sh", "README.md", "ada.pdf"],
    ] {
        let [program, first, second] = [program, first, second].map(|it| format!("T1.zip/{it}"));
        let files =
            [(&*program, RIGHT), (&first, "by ada"), (&second, ""), ("T2.zip/sum.sh", HALF)];
        assert_eq!(graded(&files, TUTORIALS), "100 100 50 50 100", "{program}");
    }
}

#[test]
#[ignore = "slow"]
fn a_copy_casts_doubt_on_a_group_an_alias_or_a_person() {
    let roster = "name,login,group,alias\nAda,ada,red,octo\nBob,bob,red,\nCy,cyt,blue,\n";
    for (first, copy, expected) in [
        ("red.zip", "red (1).zip", "JE JE 50"),
        ("red", "red - Kopie (2)", "JE JE 50"),
        ("red", "Copy of red", "JE JE 50"),
        ("red", "redLate", "JE JE 50"),
        ("red", "red_late", "JE JE 50"),
        ("red", "redFinal", "JE JE 50"),
        ("red", "redv2", "JE JE 50"),
        ("red", "red2", "JE JE 50"),
        ("red", "redfixed", "JE JE 50"),
        ("red", "redPanda", "50 50 50"),
        ("octo", "octo-1", "JE JE 50"),
        ("ada", "ada - Copy", "JE JE 50"),
        ("ada", "ada copy 2", "JE JE 50"),
        ("ada", "ada 2", "JE JE 50"),
        ("ada", "ada_v2", "JE JE 50"),
        ("red", "green (1)", "50 50 50"),
        ("red", "red panda", "50 50 50"),
    ] {
        for start in ["", "lists-"].into_iter().filter(|it| it.is_empty() || !copy.contains("of")) {
            let files = [(first, HALF), (copy, RIGHT), ("blue", HALF)];
            let files = files.map(|(name, source)| (format!("{start}{name}/sum.sh"), source));
            assert_eq!(graded(&files, roster), expected, "{start}{copy}");
        }
    }
    for (own, other, expected) in
        [(RIGHT, "red (1)", "100 100 50"), (WRONG, "red panda", "JE JE 50")]
    {
        let files =
            [("red/sum.sh", own), (&format!("{other}/sum.sh"), RIGHT), ("blue/sum.sh", HALF)];
        assert_eq!(graded(&files, roster), expected);
    }
}

#[test]
fn a_blackboard_login_with_a_slip_is_no_strangers() {
    for (listed, real, expected) in [
        ("jlli", "jli", "JE"),
        ("2025013", "2025031", "JE"),
        ("xq7", "qx7", "JE"),
        ("s2025013", "2025031", "JE"),
        ("jli", "zed", "0"),
        ("2025013", "2019777", "0"),
    ] {
        let file = |login| (format!("Lab_{login}_attempt_2025-10-10-09-05-00_sum.sh"), RIGHT);
        let roster = format!("name,username\nAda,ada\nJo Li,{listed}\n");
        assert_eq!(graded(&["ada", real].map(file), &roster), format!("100 {expected}"), "{real}");
    }
}
