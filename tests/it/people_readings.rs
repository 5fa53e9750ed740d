//! A layout with two readings gets a review, and one with a single reading gets none.

use crate::people_lookup::{graded, packed};
use crate::support::class::{HALF, RIGHT, WRONG};

const TEAMS: &str = "login,group\nada,Team 1\nbob,Team 1\ncyt,Team 2\n";
const BY_DAY: &str = "login,group,section\nada,Team 1,monday\nbob,Team 2,monday\n\
    eve,Team 3,monday\ncyt,Team 1,friday\nfay,Team 3,friday\n";

fn halves(names: &[&str], roster: &str) -> String {
    graded(&Vec::from_iter(names.iter().map(|it| (format!("{it}/sum.sh"), HALF))), roster)
}

#[test]
#[ignore = "slow"]
fn a_groups_own_program_beside_members_drafts_is_joint_work() {
    for top in ["Team 1", "Team 1.zip"] {
        for names in [
            ["sum", "sum_ada", "sum_bob"],
            ["sum_final", "sum_ada", "sum_bob"],
            ["sum", "ada", "bob"],
            ["sum", "ada/sum", "bob/sum"],
            ["src/sum", "ada/sum", "bob/sum"],
        ] {
            let [joint, ada, bob] = names.map(|it| format!("{top}/{it}.sh"));
            let files = [(&*joint, RIGHT), (&ada, WRONG), (&bob, WRONG), ("Team 2/sum.sh", HALF)];
            assert_eq!(graded(&files, TEAMS), "100 100 50", "{joint} {ada}");
        }
    }
    let files =
        [("Team 1/sum.sh", HALF), ("Team 1/ada/sum.sh", RIGHT), ("Team 1/bob/sum.sh", WRONG)];
    assert_eq!(graded(&files, TEAMS), "JE JE 0");
}

#[test]
fn a_name_that_may_be_a_program_or_a_student_leaves_a_groups_folder_to_review() {
    for other in ["Team 1/solver.sh", "Team 1/merged/sum.sh"] {
        let files = [
            (other, RIGHT),
            ("Team 1/ada/sum.sh", WRONG),
            ("Team 1/bob/sum.sh", HALF),
            ("Team 2/sum.sh", HALF),
        ];
        assert_eq!(graded(&files, TEAMS), "JE JE 50", "{other}");
        packed(&files, TEAMS).grade("--format json --roster table.csv").says("if it is joint");
        let settled = "login,group,alias\nada,Team 1,Team 1\nbob,Team 1,Team 1\ncyt,Team 2,\n";
        assert_eq!(graded(&files, settled), "100 100 50", "{other}");
    }
}

#[test]
fn a_name_within_does_not_overrule_an_unknown_name_around_it() {
    let roster = "name,login\nAlex Kim,alex\nAlex Jones,ajones\nEve Sample,eve\nCy Sample,cyt\n";
    for file in [
        "AJ.zip/alex_sum.sh",
        "alex_eve.zip/alex_sum.sh",
        "alex_and_eve/alex/sum.sh",
        "Zed Quux.zip/eve.sh",
    ] {
        let files = [(file, RIGHT), ("cyt.zip/sum.sh", HALF)];
        assert_eq!(graded(&files, roster), "JE JE JE 50", "{file}");
    }
    assert_eq!(
        halves(&["alex_ajones_eve/alex", "alex_ajones_eve/eve", "cyt"], roster),
        "JE JE JE 50"
    );
    assert_eq!(halves(&["AJ/alex", "late/cyt"], roster), "JE JE JE 50");
}

#[test]
fn a_group_of_one_section_gives_no_score_to_its_namesake_in_another() {
    assert_eq!(halves(&["Team1_Mon", "Team2_Mon", "Team3_Mon"], BY_DAY), "JE 50 JE JE JE");
    for (own, other) in [("Mon", "Fri"), ("early", "noon")] {
        let names = [1, 2, 3].map(|it| format!("Team{it}_{own}"));
        let names = [&*names[0], &names[1], &names[2], &format!("Team1_{other}")];
        assert_eq!(halves(&names, BY_DAY), "JE 50 JE JE JE", "{own}");
    }
    let names = ["hw1_monday.zip/monday/Team 2", "hw1_monday.zip/monday/Team 3", "Team 1"];
    assert_eq!(halves(&names, BY_DAY), "50 50 JE 50 JE");
    assert_eq!(halves(&["Team 1", "Team 2", "late/Team 3"], BY_DAY), "50 50 50 50 50");
}

#[test]
fn what_every_group_has_in_its_name_is_no_section() {
    for (start, one, other) in [
        ("pa-2", "1", "2"),
        ("milestone-1", "1", "2"),
        ("project-part-a", "A", "B"),
        ("lab-1", "Lab 1", "Lab 2"),
    ] {
        let roster = format!("login,group,section\nada,Team 1,{one}\nbob,Team 2,{other}\n");
        let names = [1, 2].map(|it| format!("{start}-team-{it}"));
        assert_eq!(halves(&[&names[0], &names[1]], &roster), "50 50", "{start}");
    }
}

#[test]
fn slides_cast_no_doubt_on_a_groups_program() {
    for (tag, other, expected) in
        [("hw1", "slides", "100 100 50"), ("lists", "slides", "100 100 50"), ("A", "B", "JE JE 50")]
    {
        let files = [
            (format!("Team1_{tag}/sum.sh"), RIGHT),
            (format!("Team1_{other}.zip/talk.pdf"), ""),
            (format!("Team2_{tag}/sum.sh"), HALF),
        ];
        assert_eq!(graded(&files, TEAMS), expected, "{tag}");
    }
}

#[test]
fn a_part_of_ones_own_name_is_no_classmates_login() {
    let roster = "name,login\nAlex Kim,alex\nAlex Jones,ajones\n";
    let upload = ("jonesalex_4002_94002_Alex_hw1.zip/sum.sh", RIGHT);
    assert_eq!(graded(&[upload, ("kimalex_4001_94001_sum.sh", HALF)], roster), "50 100");
    assert_eq!(graded(&[upload], roster), "0 100");
    assert_eq!(halves(&["ajones/alex", "alex"], roster), "50 50");
    assert_eq!(halves(&["ajones/alex"], roster), "JE JE");
}

#[test]
fn a_student_who_is_listed_in_another_section_may_still_be_in_the_group() {
    let names = ["monday/Team 2", "monday/Team 3", "monday/Team 1", "friday.zip/Team 1"];
    assert_eq!(halves(&names, BY_DAY), "50 50 50 50 JE");
    assert_eq!(halves(&names[..2], BY_DAY), "0 50 50 0 JE");
    for top in ["Mon", "hw1-monday"] {
        let names = [1, 2].map(|it| format!("{top}/Team {it}"));
        assert!(halves(&[&names[0], &names[1]], BY_DAY).starts_with("JE 50 0 JE"), "{top}");
    }
}

#[test]
fn joint_work_may_have_the_name_of_whoever_uploaded_it() {
    for file in ["Team 1/ada_sum.sh", "Team 1.zip/bob/sum.sh"] {
        assert_eq!(
            graded(&[(file, RIGHT), ("Team 2/sum.sh", HALF)], TEAMS),
            "100 100 50",
            "{file}"
        );
    }
}

#[test]
fn an_empty_repository_does_not_show_that_a_folder_of_its_name_is_anothers() {
    let roster = "name,login\nAlex Kim,alex\nAlex Jones,ajones\n";
    let files = [("ajones/sum.sh", HALF), ("ajones/alex/sum.sh", RIGHT), ("alex/README.md", "")];
    assert_eq!(graded(&files, roster), "JE JE");
    // Here nothing shows that `Team 3` is two groups, and not one with a member in each section.
}

#[test]
fn a_members_better_upload_may_be_the_whole_groups() {
    for other in ["bob", "bob_late"] {
        let files = [("Team 1/sum.sh".into(), HALF), (format!("{other}/sum.sh"), RIGHT)];
        assert!(graded(&files, TEAMS).starts_with("JE JE"), "{other}");
    }
    let files = [("ada/sum.sh", WRONG), ("bob/sum.sh", HALF), ("cyt/sum.sh", RIGHT)];
    assert_eq!(graded(&files, TEAMS), "JE 50 100");
    let names = ["ada", "bob", "cyt", "dee", "eve", "fay"];
    let roster = format!("login,group\n{}", names.map(|it| format!("{it},T1\n")).concat());
    let files = names.map(|it| (format!("{it}/sum.sh"), if it == "ada" { RIGHT } else { HALF }));
    assert_eq!(graded(&files, &roster), "100 50 50 50 50 50");
}

#[test]
fn a_group_is_known_with_a_padded_number_or_beside_a_member() {
    assert_eq!(halves(&["Team 01"], TEAMS), "50 50 0");
    assert_eq!(halves(&["7-5 - Team 1 - bob - Oct 1, 2025 900 AM"], TEAMS), "50 50 0");
    assert_eq!(halves(&["Team 1-bob_7_assignsubmission_file"], TEAMS), "JE 50 0");
    assert_eq!(halves(&["Team 1-cyt_7_assignsubmission_file"], TEAMS), "JE JE JE");
    let files =
        ["ada", "Team 2"].map(|it| (format!("Lab_{it}_attempt_2025-10-10-09-05-00_sum.sh"), HALF));
    assert_eq!(graded(&files, "username\nada\nbob\n"), "50 JE");
}

#[test]
fn accents_may_be_left_out_but_not_changed() {
    let roster = "name\nVăn Hưng\nThị Thủy\nΝίκος Δείγμα\n";
    assert_eq!(halves(&["Văn Hùng", "Thị Thúy", "ΔΕΙΓΜΑ ΝΙΚΟΣ"], roster), "JE JE 50");
    assert_eq!(halves(&["Van Hưng", "Thi Thuy"], roster), "50 50 0");
    let roster = "name\nThị Hòa\nȘtefan Test\nGergő Test\nJosé Munoz\nVăn Dung\n";
    let names = ["Thị Hoà", "Ştefan Test", "Gergö Test", "Jose Muñoz", "Văn Dũng"];
    assert_eq!(halves(&names, roster), "50 50 50 50 JE");
}

#[test]
fn a_roster_may_name_partners_or_count_its_rows() {
    assert_eq!(halves(&["ada"], "login,partner\nada,bob\nbob,\ncyt,\n"), "50 JE 0");
    let course = packed(&[("Иван Пример/sum.sh", HALF)], "№,ФИО\n1,Иван Пример\n2,Анна Пример\n");
    course.grade("--roster table.csv").exits(0);
    assert_eq!(course.scores(), ["Анна Пример,0,0", "Иван Пример,50,50"]);
    course.write("table.csv", "Team,Member 1,Member 2\nred,Ada,Bob\n");
    course.grade("--roster table.csv").exits(2).says("a row may hold two students");
}
