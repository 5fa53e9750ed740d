//! Folders and files whose names could be read as more than one person, group or section.

use crate::people::class;
use crate::support::Course;
use crate::support::class::{HALF, RIGHT, WRONG, zip};

const ROSTER: &str = "--format json --roster table.csv";
const THREE: &str = "name,id\nAda Example,2025001\nBob Sample,2025002\nCy Sample,2025003\n";

fn scores(course: &Course) -> String {
    course.grade(ROSTER);
    course.scores().join(" ")
}

fn graded(files: &[(&str, &str)], roster: &str) -> String {
    scores(&class(files, roster))
}

#[test]
fn a_sections_number_is_no_groups_and_no_students() {
    let teams = "name,id,team\nAda,1,1\nBob,2,2\nCy,3,3\nDi,4,3\n";
    for section in ["Section ", "section-", "Group ", ""] {
        let paths = ["1/Team 2", "1/Team 3"].map(|it| format!("{section}{it}/sum.sh"));
        let found = graded(&[(&paths[0], RIGHT), (&paths[1], HALF)], teams);
        assert_eq!(found, "Ada,0,0 Bob,100,100 Cy,50,50 Di,50,50", "{section}");
    }
    let files = [("Section 1/Team 2/sum.sh", RIGHT), ("Section 2/Team 3/sum.sh", HALF)];
    assert_eq!(graded(&files, teams), "Ada,0,0 Bob,100,100 Cy,50,50 Di,50,50");
    let files = [("Section 1/Team_1/sum.sh", RIGHT), ("Section 1/Team_2/sum.sh", HALF)];
    assert_eq!(
        graded(&files, "name,id\nAda,1\nBob,2\n"),
        "Ada,, Bob,, Team_1,100,100 Team_2,50,50"
    );
    let files = [("1/2/sum.sh", RIGHT), ("1/3/sum.sh", HALF), ("4/sum.sh", HALF)];
    let found = graded(&files, "id,section\n1,2\n2,1\n3,1\n4,2\n");
    assert_eq!(found, "1,0,0 2,100,100 3,50,50 4,50,50");
}

#[test]
fn a_groups_folder_that_holds_its_members_is_a_section() {
    let roster = "login,group\nada,T1\nbob,T1\ncy,T2\ndi,T2\n";
    for [first, second] in [["ada/sum", "bob/sum"], ["ada_sum", "bob"], ["ada_hw1/a", "bob_hw1/a"]]
    {
        let paths = [first, second].map(|it| format!("T1/{it}.sh"));
        let course =
            class(&[(&paths[0], RIGHT), (&paths[1], HALF), ("T2/T2/sum.sh", HALF)], roster);
        course.write("submissions/T1/cy.pdf", "").grade(ROSTER);
        let totals: Vec<_> = course.gradebook().into_iter().map(|row| row[2].clone()).collect();
        assert_eq!(totals, ["100", "50", "50", "50"], "{first}");
    }
    let files = [("T1/ada/sum.sh", RIGHT), ("T2/solver.sh", HALF), ("T2/cy.pdf", "")];
    assert_eq!(graded(&files, roster), "ada,100,100 bob,100,100 cy,50,50 di,50,50");
    let files = [("T1/ada/sum.sh", RIGHT), ("T2/cy/sum.sh", HALF), ("T2/di/sum.sh", RIGHT)];
    assert_eq!(graded(&files, roster), "ada,100,100 bob,, cy,50,50 di,100,100");
}

#[test]
fn the_whole_class_tells_whether_numbers_are_students_or_groups() {
    let roster = "name,id,group\nAda,1,1\nBob,2,1\nCy,3,2\nDi,4,2\n";
    let files = [("1/sum.sh", RIGHT), ("3/sum.sh", HALF), ("4/sum.sh", RIGHT)];
    assert_eq!(graded(&files, roster), "1,100,100 2,, 3,, 4,100,100");
    assert_eq!(graded(&files[..1], roster), "1,100,100 Ada,, Bob,, Cy,0,0 Di,0,0");
    let roster = "name,group\nAda,1\nBob,1\n";
    assert_eq!(graded(&files[..1], roster), "Ada,100,100 Bob,100,100");
    assert_eq!(graded(&files, roster), "1,100,100 3,50,50 4,100,100 Ada,, Bob,,");
}

#[test]
fn a_loose_document_holds_back_the_zero_for_the_problem_that_it_names() {
    for (name, bob) in [
        ("2025002_add.docx", "Bob Sample,,50,"),
        ("Bob Sample add.docx", "Bob Sample,,50,"),
        ("2025002_report.docx", "Bob Sample,0,50,50"),
    ] {
        let files = [("Ada Example/sum.sh", RIGHT), ("Bob Sample/sum.sh", HALF), (name, "")];
        let expected = format!("Ada Example,0,100,100 {bob} Cy Sample,0,0,0");
        assert_eq!(scores(&class(&files, THREE).with_problem("add")), expected);
    }
}

#[test]
fn a_table_holds_back_a_zero_only_under_someones_own_name() {
    for (name, mark) in [("marks.xlsx", "0,0"), ("mark sheet.csv", "0,0"), ("mark_roe.xlsx", ",")] {
        let found = graded(&[("Ada/sum.sh", RIGHT), (name, "")], "name\nAda\nMark Roe\n");
        assert_eq!(found, format!("Ada,100,100 Mark Roe,{mark}"));
    }
}

#[test]
fn a_folder_within_another_students_counts_for_neither() {
    let inner = "Ada Example/Bob Sample";
    let course = class(&[(&format!("{inner}/sum.sh"), RIGHT), ("Cy Sample/sum.sh", HALF)], THREE);
    let rest = format!("{inner},100,100 Bob Sample,, Cy Sample,50,50");
    assert_eq!(scores(&course), format!("Ada Example,, {rest}"));
    course.write("submissions/Ada Example/sum.sh", HALF).grade(ROSTER).exits(2).says("lies in");
    assert_eq!(scores(&course), format!("Ada Example,, {rest}"));
    course.write("table.csv", format!("name,alias\nAda Example\nBob Sample,{inner}\nCy Sample\n"));
    assert_eq!(scores(&course), "Ada Example,50,50 Bob Sample,100,100 Cy Sample,50,50");

    let files = [("Ada Example/2025001/sum.sh", HALF), ("Cy Sample/sum.sh", HALF)];
    let course = class(&files, THREE);
    assert_eq!(scores(&course), "Ada Example,50,50 Bob Sample,0,0 Cy Sample,50,50");
    course.write("submissions/Cy Sample/2025002.zip", zip(&[("sum.sh", RIGHT)]));
    assert!(scores(&course).contains("Bob Sample,, Cy Sample,,"));
}

#[test]
fn a_folder_that_several_students_have_is_the_assignments() {
    let files = [("ada/max/sum.sh", RIGHT), ("bob/max/sum.sh", HALF)];
    assert_eq!(graded(&files, "ada\nbob\nmax\n"), "ada,100,100 bob,50,50 max,0,0");
}

#[test]
fn a_second_repository_casts_doubt_on_the_score_of_the_first() {
    for (starter, second, ada) in [
        (WRONG, "ada-1", ","),
        (HALF, "ada-1", ","),
        (WRONG, "ada-new", ","),
        (RIGHT, "ada-1", "100,100"),
    ] {
        let second = format!("hw1-{second}/sum.sh");
        let files = [("hw1-ada/sum.sh", starter), (&second, RIGHT), ("hw1-bob/sum.sh", WRONG)];
        let course = class(&files, "github\nada\nbob\n");
        course.grade(ROSTER);
        let found = course.scores();
        assert_eq!([&found[0], &found[2]], [&format!("hw1-ada,{ada}"), "hw1-bob,0,0"]);
        for kind in ["txt", "html"] {
            assert!(!course.read(format!("results/feedback/hw1-ada.{kind}")).contains("alias"));
        }
    }
}

#[test]
fn a_number_tells_those_of_one_family_name_apart() {
    let roster = "name,id\nAda Kim,2025001\nBob Kim,2025002\nCy Kim,2025003\nx\ny\nz\n";
    let course = class(&["Kim_2025002.sh", "x.sh", "y.sh", "z.sh"].map(|it| (it, HALF)), roster);
    course.write("submissions/Kim_2025001.sh", RIGHT);
    assert!(scores(&course).starts_with("Cy Kim,0,0 Kim_2025001,100,100 Kim_2025002,50,50"));
    // One of two who give the same number has mistyped it.
    course.write("submissions/2025002_Kim.sh", RIGHT);
    assert!(scores(&course).contains("Bob Kim,, Cy Kim,, Kim_2025001,100,100"));
}

#[test]
fn what_most_names_start_or_end_with_is_the_assignments() {
    for form in ["NAME_hw1", "NAME hw1", "NAME - Linked List", "cs101-NAME-lists"] {
        let [ada, bob] = ["Ada Example", "Bob Sample"].map(|name| form.replace("NAME", name));
        let paths = [&ada, &bob].map(|name| format!("{name}/sum.sh"));
        let files = [(&*paths[0], RIGHT), (&paths[1], HALF), ("2025003/sum.sh", HALF)];
        let found = graded(&files, THREE);
        assert_eq!(found, format!("2025003,50,50 {ada},100,100 {bob},50,50"));
    }
    let files = [("ada_kim/sum.sh", RIGHT), ("bob_kim/sum.sh", HALF)];
    let found = graded(&files, "name,login\nAda Kim,ak\nBob Roe,bob\n");
    assert_eq!(found, "ada_kim,100,100 bob,, bob_kim,50,50");
}

#[test]
fn a_section_may_be_called_like_a_student() {
    let roster = "ada\nbob\nfrida\n";
    let files = [("friday/ada/sum.sh", RIGHT), ("friday/bob/sum.sh", HALF), ("frida/sum.sh", HALF)];
    assert_eq!(graded(&files, roster), "ada,100,100 bob,50,50 frida,50,50");
    let files = [("friday/ada/sum.sh", RIGHT), ("monday/bob/sum.sh", HALF)];
    assert_eq!(graded(&files, roster), "ada,, bob,, frida,, friday,100,100 monday,50,50");
    let files = [("friday/ada/sum.sh", RIGHT), ("bob/sum.sh", HALF)];
    assert_eq!(graded(&files, roster), "ada,, bob,50,50 frida,, friday,100,100");
    let parts = [("fridaa/1/sum.sh", RIGHT), ("fridaa/2/notes.txt", ""), ("late/1/sum.sh", HALF)];
    let found = graded(&parts, "name,id\nAda,1\nBob,2\nFrida,3\n");
    assert_eq!(found, "1,50,50 2,, 3,, fridaa,100,100");
    let roster = "login,section\nada,Friday\nbob,\nfrida,\n";
    assert_eq!(graded(&files, roster), "ada,100,100 bob,50,50 frida,0,0");
}

#[test]
fn a_class_that_is_sorted_by_problem_has_a_row_for_each_student() {
    for form in ["PROBLEM/NAME/main.sh", "PROBLEM/NAME.sh", "hw1-PROBLEM/NAME_PROBLEM.sh"] {
        let work = [
            ("sum", "ada", HALF),
            ("sum", "bob", WRONG),
            ("add", "ada", RIGHT),
            ("add", "cy", RIGHT),
        ];
        let course = class(&[], "ada\nbob\ncy\n").with_problem("add");
        for (problem, name, source) in work {
            let path = form.replace("PROBLEM", problem).replace("NAME", name);
            course.write(format!("submissions/{path}"), source);
        }
        for flags in ["", ROSTER] {
            course.grade(flags).exits(0);
            let expected = ["ada,100,50,150", "bob,0,0,0", "cy,100,0,100"];
            assert_eq!(course.scores(), expected, "{form} {flags}");
        }
    }
    let course = class(&[("add/ada.sh", WRONG)], "").with_problem("add");
    course.write("submissions/sum.zip", zip(&[("sum/ada/a.sh", RIGHT), ("sum/bob/a.sh", HALF)]));
    course.grade("").exits(0);
    assert_eq!(course.scores(), ["ada,0,100,100", "bob,0,50,50"]);
    let course = class(&[("17_sum/solver.sh", RIGHT), ("18_sum/mine.sh", HALF)], "");
    course.grade("").exits(0);
    assert_eq!(course.scores(), ["17_sum,100,100", "18_sum,50,50"]);
}

#[test]
fn a_folder_of_loose_programs_among_such_programs_gets_no_members_score() {
    let monday = [("monday/ada.sh", RIGHT), ("monday/bob.sh", WRONG)];
    for (others, expected) in [
        ([("friday/cy.sh", RIGHT), ("friday/dee.sh", RIGHT)], "friday,, monday,,"),
        ([("cy.sh", RIGHT), ("dee.sh", HALF)], "cy,100,100 dee,50,50 monday,,"),
    ] {
        let course = class(&[monday, others].concat(), "").with_problem("add");
        let graded = course.grade("--format json --problem sum");
        graded.exits(2).says("`monday` may hold several students (ada, bob)");
        assert_eq!(course.scores().join(" "), expected);
    }
    let own = [("ada/bfs.sh", RIGHT), ("ada/dfs.sh", RIGHT)];
    for others in [
        [("bob/bfs.sh", RIGHT), ("bob/dfs.sh", RIGHT)],
        [("bob/sum.sh", RIGHT), ("bob/brute.sh", WRONG)],
    ] {
        let course = class(&[own, others].concat(), "");
        course.grade("").exits(0);
        assert_eq!(course.scores(), ["ada,100,100", "bob,100,100"]);
    }
}

#[test]
fn an_archive_is_known_by_its_content() {
    let (course, work) = (class(&[("zed/sum.sh", WRONG)], ""), zip(&[("sum.sh", RIGHT)]));
    let names = ["a/hw1", "b/hw1.zip.txt", "c/hw1.zip (1)", "d/hw1.zipx", "e/hw1.pdf", "f.zip.txt"];
    names.iter().for_each(|name| _ = course.write(format!("submissions/{name}"), &work));
    course.write("submissions/g/hw1.zip.001", &work[..work.len() / 2]);
    course.write("submissions/h/hw1", b"Rar!\x1A\x07\x00");
    course.write("submissions/i/hw1.docx", zip(&[("[Content_Types].xml", ""), ("sum.sh", RIGHT)]));
    course.grade("").exits(2);
    let mut expected = ["a", "b", "c", "d", "e", "f"].map(|it| format!("{it},100,100")).to_vec();
    expected.extend(["g,,", "h,,", "i,0,0", "zed,0,0"].map(String::from));
    assert_eq!(course.scores(), expected);
}

#[test]
fn text_beside_a_wrong_program_holds_back_its_zero_if_it_may_be_the_program() {
    let typed = format!("<p>{}</p>", RIGHT.replace('&', "&amp;").replace('\n', "<br>"));
    let files = [
        ("Ada_11_assignsubmission_file/sum.sh", WRONG),
        ("Ada_11_assignsubmission_onlinetext/onlinetext.html", &typed),
        ("Bob_12_assignsubmission_file/sum.sh", WRONG),
        ("Bob_12_assignsubmission_onlinetext/onlinetext.html", "<p>Sorry that it is late.</p>"),
    ];
    let course = class(&files, "");
    course.grade("--format json").exits(2).says("typed into the LMS would earn 100");
    assert_eq!(course.scores(), ["Ada,,", "Bob,0,0"]);
    let files = [
        ("2025001/sum.sh", WRONG),
        ("Ada Example_sum.txt", RIGHT),
        ("2025002/sum.sh", WRONG),
        ("Bob Sample_sum.docx", ""),
    ];
    assert_eq!(graded(&files, THREE), "2025001,, 2025002,0,0 2025003,0,0");
}

#[test]
fn a_section_within_or_around_the_problems_folders_is_no_student() {
    for layout in ["PROBLEM/DAY", "DAY/PROBLEM"] {
        let course = Course::class().with_problem("twice");
        for (day, name) in
            [("monday", "ada"), ("monday", "bob"), ("friday", "dee"), ("friday", "eve")]
        {
            for problem in ["sum", "twice"] {
                let folder = layout.replace("PROBLEM", problem).replace("DAY", day);
                course.write(format!("submissions/{folder}/{name}.sh"), RIGHT);
            }
        }
        course.grade("").exits(2).says("may hold several students");
        assert_eq!(course.scores(), ["friday,,,", "monday,,,"], "{layout}");
    }
    let files =
        [("ada/sum/solver.sh", RIGHT), ("ada/twice/game.sh", RIGHT), ("bob/sum/bfs.sh", HALF)];
    let course = class(&files, "").with_problem("twice");
    course.grade("").exits(0);
    assert_eq!(course.scores(), ["ada,100,100,200", "bob,50,0,50"]);
}

#[test]
fn unclaimed_work_holds_back_the_score_of_whoever_is_named_in_it() {
    for late in ["late/sum/bob.sh", "sum/late/bob.sh", "emailed/sum/bob/main.sh"] {
        let files = [
            ("sum/ada.sh", HALF),
            ("sum/bob.sh", HALF),
            ("sum/cy.sh", HALF),
            ("twice/ada.sh", HALF),
            (late, RIGHT),
        ];
        let course = class(&files, "login\nada\nbob\ncy\n").with_problem("twice");
        course.grade(ROSTER).exits(2);
        let rows = course.gradebook();
        assert_eq!(Vec::from_iter(rows[..3].iter().map(|it| &*it[1])), ["50", "", "50"], "{late}");
    }
}

#[test]
fn a_data_file_among_loose_programs_goes_to_those_that_name_it() {
    let opens = format!("read k < \"k.txt\" || exit 1\n{RIGHT}");
    let files = [("ada.sh", RIGHT), ("bob.sh", &opens), ("cy.sh", &opens), ("k.txt", "0\n")];
    let course = class(&files, "");
    course.grade("").exits(0);
    assert_eq!(course.scores(), ["ada,100,100", "bob,100,100", "cy,100,100"]);
}

#[test]
fn a_link_or_code_among_sentences_holds_back_the_zero_of_an_upload() {
    let code = "<p>a = int(input())</p><p>print(a)</p>";
    let course = Course::class();
    for (name, text) in [
        ("Ada_11", &*format!("<p>Sorry, wrong file. Here is my code:</p>{code}")),
        ("Bob_12", "<p>https://example.org/bob/hw1</p>"),
        ("Cy_13", "<p>I could not finish it.</p>"),
        ("Di_14", "<p>one() (echo 2)</p><p>two() (one)</p><p>two</p>"),
        ("Ed_15", code),
    ] {
        course.write(format!("submissions/{name}_assignsubmission_file/sum.sh"), WRONG);
        course
            .write(format!("submissions/{name}_assignsubmission_onlinetext/onlinetext.html"), text);
    }
    course.grade("").exits(2);
    assert_eq!(course.scores(), ["Ada,,", "Bob,,", "Cy,0,0", "Di,0,0", "Ed,,"]);
}

#[test]
fn the_folder_of_a_problem_has_sections_as_a_class_has() {
    for [one, other] in [["Section 1", "Section 2"], ["monday", "friday"]] {
        let course = class(&[], "login\nada\nbob\ncyt\ndee\n").with_problem("twice");
        for (section, name, source) in
            [(one, "ada", RIGHT), (one, "bob", WRONG), (other, "cyt", HALF), (other, "dee", RIGHT)]
        {
            course.write(format!("submissions/sum/{section}/{name}/main.sh"), source);
            let section = if name == "dee" && one != "monday" { "late" } else { section };
            course.write(format!("submissions/twice/{section}/{name}/main.sh"), RIGHT);
        }
        for flags in ["", "--roster table.csv"] {
            course.grade(flags).exits(0);
            let expected = "ada,100,100,200 bob,0,100,100 cyt,50,100,150 dee,100,100,200";
            assert_eq!(course.scores().join(" "), expected, "{one} {flags}");
        }
    }
}

#[test]
fn a_problems_folder_that_stays_closed_holds_back_the_zeros_for_it() {
    let files = [
        ("sum/ada.sh", RIGHT),
        ("sum/bob.sh", HALF),
        ("twice/Ada_1_assignsubmission_file/main.sh", RIGHT),
        ("twice/Bob_2_assignsubmission_file/main.sh", RIGHT),
    ];
    let course = class(&files, "").with_problem("twice");
    course.grade("").exits(2);
    assert_eq!(course.scores(), ["ada,100,,", "bob,50,,", "twice,,,"]);
    let files = [files[0], files[1], ("twice/ada.sh", RIGHT), ("twice/friday/bob/main.sh", RIGHT)];
    let course = class(&files, "").with_problem("twice");
    course.grade("").exits(2).says("`friday` may hold their program");
    assert_eq!(course.scores()[..2], ["ada,100,100,200", "bob,50,,"]);
}

#[test]
fn a_label_that_stands_for_a_folders_problem_is_no_part_of_a_name() {
    for names in
        [["sum-@/main.sh", "twice-@/main.sh"], ["hw1-@.sh", "hw2-@.sh"], ["@_q1.sh", "@_q2.sh"]]
    {
        let course = class(&[], "login\nada\nbob\n").with_problem("twice");
        for (student, source) in [("ada", RIGHT), ("bob", HALF)] {
            for (problem, name) in ["sum", "twice"].into_iter().zip(names) {
                course
                    .write(format!("submissions/{problem}/{}", name.replace('@', student)), source);
            }
        }
        for flags in ["", "--roster table.csv"] {
            course.grade(flags).exits(0);
            assert_eq!(course.scores(), ["ada,100,100,200", "bob,50,100,150"], "{names:?} {flags}");
        }
    }
}

#[test]
fn teams_whose_members_upload_the_same_files_work_together() {
    let names = ["ada", "bob", "cyt", "dee", "eve", "fay", "gus", "hal"];
    let rows = names.iter().enumerate().map(|(row, name)| format!("{name},Team {}\n", row / 2 + 1));
    let course = class(&[], &format!("login,group\n{}", String::from_iter(rows)));
    for name in names {
        course
            .write(format!("submissions/{name}/sum.sh"), if name == "bob" { HALF } else { RIGHT });
    }
    course.grade("--roster table.csv").exits(2);
    assert_eq!(course.scores()[..3], ["ada,100,100", "bob,,", "cyt,100,100"]);
}
