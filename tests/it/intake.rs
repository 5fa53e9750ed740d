//! Classes as they arrive: folders, archives and the downloads of four LMSs.

use std::os::unix::fs::symlink;

use crate::support::class::{HALF, RIGHT, WRONG, zip};
use crate::support::{Course, Output, SUM_C, have};

/// The scores of a class of one problem that comes as a zip of `entries`.
#[track_caller]
fn download(entries: &[(&str, &str)], code: i32) -> Course {
    let course = Course::class();
    course.write("class.zip", zip(entries)).grade("class.zip").exits(code);
    course
}

#[test]
fn canvas_keeps_namesakes_apart_and_counts_the_newest_upload() {
    let entries = [
        ("doejane_4021_900_sum.sh", WRONG),
        ("doejane_LATE_4021_950_sum-1.sh", RIGHT),
        ("doejane_4022_901_homework.sh", HALF),
        ("张三_4023_902_sum.sh", RIGHT),
        ("roerob_4024_link.html", "<a>"),
    ];
    let course = download(&entries, 2);
    assert_eq!(
        course.scores(),
        ["doejane_4021,100,100", "doejane_4022,50,50", "roerob,,", "张三,100,100"]
    );
    assert_eq!(
        course.gradebook().iter().map(|row| &row[3]).collect::<Vec<_>>(),
        ["yes", "", "", ""]
    );
    assert_eq!(
        course.report()["results"][0]["program"],
        "class.zip/doejane_LATE_4021_950_sum-1.sh"
    );
}

#[test]
fn moodle_with_and_without_folders() {
    let entries = [
        ("Ada Example_11_assignsubmission_file_/sum.sh", RIGHT),
        ("Ada Example_11_assignsubmission_onlinetext_/onlinetext.html", "Hello"),
        ("Bo Sample_12_assignsubmission_file_main.sh", HALF),
        ("Participant_13_assignsubmission_file/sum.sh", WRONG),
    ];
    assert_eq!(
        download(&entries, 0).scores(),
        ["Ada Example,100,100", "Bo Sample,50,50", "Participant_13,0,0"]
    );
}

#[test]
fn blackboard_usernames_may_hold_underscores() {
    let entries = [
        ("Lab_1_ada_x_attempt_2025-10-09-23-00-00_old.sh", WRONG),
        ("Lab_1_ada_x_attempt_2025-10-10-08-00-00_new.sh", RIGHT),
        ("Lab_1_bo_x_attempt_2025-10-10-08-00-00_sum.sh", HALF),
        ("Lab_1_cy_attempt_2025-10-10-08-00-00.txt", "Name: Cy Sample (cy)\n"),
    ];
    assert_eq!(download(&entries, 0).scores(), ["ada_x,100,100", "bo_x,50,50", "cy,0,0"]);
    assert_eq!(download(&entries[..3], 0).scores(), ["ada_x,100,100", "bo_x,50,50"]);
}

#[test]
fn brightspace_attempts_are_ordered_by_date_and_not_by_name() {
    let entries = [
        ("10-50 - Ada Example - Sep 30, 2025 1122 PM/sum.sh", WRONG),
        ("10-50 - Ada Example - Oct 1, 2025 1222 AM/sum.sh", HALF),
        ("10-50 - Ada Example - Oct 1, 2025 105 PM/sum.sh", RIGHT),
        ("11-50 - Bo Sample - Oct 1, 2025 905 AM - sum.sh", HALF),
        ("index.html", ""),
    ];
    assert_eq!(download(&entries, 0).scores(), ["Ada Example,100,100", "Bo Sample,50,50"]);
}

#[test]
fn a_wrapped_zip_of_zips_has_stable_labels() {
    let course = Course::class();
    let inner = zip(&[
        ("work/sum.sh", RIGHT),
        ("__MACOSX/work/._sum.sh", ""),
        ("work/target/sum.sh", WRONG),
    ]);
    let entries = [
        ("week1/ada.zip", inner),
        ("week1/target/sum.sh", HALF.into()),
        ("week1/cy/.git/HEAD", vec![]),
    ];
    course
        .write("class.zip", zip(&entries))
        .grade("class.zip")
        .exits(0)
        .never_says("judge-unpacked");
    assert_eq!(course.scores(), ["ada,100,100", "cy,0,0", "target,50,50"]);
    assert_eq!(course.report()["results"][0]["program"], "class.zip/week1/ada.zip/work/sum.sh");
    assert_eq!(course.report()["results"][0]["sources"][0]["text"], RIGHT);
}

#[test]
fn a_flat_folder_is_split_by_student_and_problem() {
    let course = Course::class().with_problem("add-up");
    for (name, source) in [
        ("ada_sum.sh", RIGHT),
        ("AddUp-ada.sh", RIGHT),
        ("bo_x_sum (2).sh", HALF),
        ("-cy's sum.sh", RIGHT),
        ("dee.pdf", ""),
        ("README.md", ""),
    ] {
        course.write(format!("submissions/{name}"), source);
    }
    course.grade("").exits(0).says("no student's: README.md");
    assert_eq!(course.scores(), ["ada,100,100,200", "bo_x,0,50,50", "cy's,0,100,100", "dee,0,0,0"]);
}

#[test]
fn numbered_names_do_not_merge_students() {
    let entries = [
        ("hw_1_2_ada.sh", RIGHT),
        ("hw_1_2_bo.sh", HALF),
        ("hw1_sum_1.sh", RIGHT),
        ("hw1_sum_2.sh", HALF),
    ];
    assert_eq!(download(&entries, 0).scores().len(), 4);
}

#[test]
fn a_class_of_one_is_not_taken_for_a_wrapper() {
    for files in [
        &["sum.sh", "notes.sh"][..],
        &["sum/main.sh", "extra/x.sh"],
        &["week1/sum.sh"],
        &["code/sum.sh", "docs/report.md"],
    ] {
        let course = Course::class();
        files.iter().for_each(|file| _ = course.write(format!("submissions/ada/{file}"), RIGHT));
        course.grade("").exits(0);
        assert_eq!(course.scores(), ["ada,100,100"]);
    }
}

#[test]
fn a_program_saved_among_the_problems_is_for_review_and_not_a_zero() {
    for place in ["problems/sum/sum.sh", "problems/sum/solutions/sum.sh", "problems/sum.sh"] {
        let course = Course::class();
        course.write("submissions/ada/problems/sum/problem.toml", "");
        course
            .write(format!("submissions/ada/{place}"), RIGHT)
            .write("submissions/bo/sum.sh", RIGHT);
        course.grade("").exits(2).says(place);
        assert_eq!(course.scores(), ["ada,,", "bo,100,100"]);
    }
}

#[test]
fn cloned_repositories_cannot_change_how_they_are_graded() {
    let course = Course::class();
    course.write("in/hw1-submissions/hw1-ada/sum.sh", RIGHT);
    for (name, content) in [
        ("judge.toml", "[language.shell]\nrun = [\"true\"]"),
        ("problems/sum/problem.toml", "points = 1000"),
        ("problems/sum/solutions/sum.sh", RIGHT),
        ("sum.sh", HALF),
    ] {
        course.write(format!("in/hw1-submissions/hw1-bo/{name}"), content);
    }
    course.grade("in").exits(0);
    assert_eq!(course.scores(), ["ada,100,100", "bo,50,50"]);
}

#[test]
fn doubt_and_damage_leave_an_empty_cell_for_that_student_alone() {
    let course = Course::class();
    let nested = (0..4).fold(RIGHT.into(), |inner: Vec<u8>, _| zip(&[("in.zip", inner)]));
    course.write("decoy/sum.sh", RIGHT).write("submissions/ada/sum.sh", RIGHT);
    course.write("submissions/corrupt/work.zip", &zip(&[("sum.sh", RIGHT)])[..40]);
    course.write("submissions/deep.zip", nested).write("submissions/ruby/sum.rb", "");
    course.write("submissions/two/sum.sh", RIGHT).write("submissions/two/sum (1).sh", HALF);
    course.write("submissions/link/notes.txt", "");
    symlink("../../decoy/sum.sh", course.path("submissions/link/sum.sh")).unwrap();
    symlink("../decoy", course.path("submissions/outside")).unwrap();
    course.grade("").exits(2);
    let causes = ["damaged", "limit of 3", "link", "link", ".rb", "`sum.sh` would earn 100"];
    assert_eq!(course.scores()[0], "ada,100,100");
    assert_eq!(course.gradebook().len(), 1 + causes.len());
    for (row, cause) in course.gradebook()[1..].iter().zip(causes) {
        assert!(row[1].is_empty() && row[2].is_empty() && row[4].contains(cause), "{row:?}");
    }
}

#[test]
fn a_damaged_entry_of_the_download_costs_one_cell() {
    let course = Course::class().with_problem("add");
    let mut bytes = zip(&[("ada/sum.sh", "# marker"), ("ada/add.sh", RIGHT), ("bo/sum.sh", RIGHT)]);
    let at = memchr::memmem::find(&bytes, b"marker").unwrap();
    bytes[at] = b'M';
    course.write("class.zip", bytes).grade("class.zip").exits(2).says("damaged");
    assert_eq!(course.scores(), ["ada,100,,", "bo,0,100,100"]);
}

#[test]
fn one_problem_of_a_course_takes_the_only_program_but_not_anothers() {
    let course = Course::class().with_problem("add");
    course.write("submissions/ada/week3.sh", RIGHT).write("submissions/bo/add.sh", RIGHT);
    course.write("submissions/ada/essay.pdf", "").grade("--problem sum").exits(0).says("essay.pdf");
    assert_eq!(course.scores(), ["ada,100,100", "bo,0,0"]);
}

#[test]
fn what_is_no_class_is_refused() {
    let course = Course::class();
    course
        .write("class.zip", "<html>Please log in</html>")
        .write("mine/sum.sh", RIGHT)
        .write("empty/.keep", "");
    course.grade("class.zip").exits(2).says("cannot unpack class.zip");
    course.grade("mine").exits(2).says("not a class");
    course.grade("empty").exits(2).says("no submissions in empty");
    assert!(!course.path("results").exists());
}

#[test]
fn downloads_side_by_side_are_not_graded_as_two_students() {
    let course = Course::class();
    let section = zip(&[("ada_401_901_sum.sh", RIGHT), ("bo_402_902_week1.sh", WRONG)]);
    course.write("submissions/a.zip", &section).write("submissions/b.zip", &section);
    course.grade("").exits(2).says("grade it by itself");
    assert_eq!(course.scores(), ["a,,", "b,,"]);
}

#[test]
fn canvas_renames_break_no_include() {
    let add = "long add(long a, long b) { return a + b; }\n";
    let main =
        |include: &str| format!("#include \"{include}\"\n{}", SUM_C.replace("a + b", "add(a, b)"));
    let entries = [
        ("ada_401_901_sum-1.c", &main("add.h")[..]),
        ("ada_401_902_add-1.h", "long add(long, long);"),
        ("ada_401_903_add-1.c", add),
        ("bo_402_904_main.c", &main("add.c")),
        ("bo_402_905_add-2.c", add),
    ];
    assert_eq!(download(&entries, 0).scores(), ["ada,100,100", "bo,100,100"]);
}

#[test]
fn a_failed_build_or_a_missing_compiler_touches_one_row() {
    let course = Course::class();
    let absent =
        "[language.absent]\nextensions = [\"abs\"]\nrun = [\"no-such-tool\", \"{main}\"]\n";
    course.write("judge.toml", course.read("judge.toml") + absent);
    let entries = [("ada/sum.sh", RIGHT), ("bo/sum.c", "int main( {"), ("cy\x1B[2J/sum.abs", "")];
    let output = course.write("class.zip", zip(&entries)).grade("class.zip").exits(2);
    output.says("no-such-tool").never_says("\x1B");
    assert_eq!(course.scores(), ["ada,100,100", "bo,0,0", "cy␛[2J,,"]);
    assert!(!course.read("results/report.json").contains("judge-unpacked"));
}

#[test]
fn names_that_only_look_like_canvas_merge_nobody() {
    for [first, second] in [
        ["lab_3_2025001_ada/sum.sh", "lab_3_2025002_bo/main.sh"],
        ["lab_3_2025001_ada_sum.sh", "lab_3_2025002_bo_sum.sh"],
        ["cs_101_2025001_ada.sh", "cs_101_2025002_bo.sh"],
        ["cs_101_2025001_sum.sh", "cs_101_2025002_sum.sh"],
    ] {
        let rows = download(&[(first, RIGHT), (second, HALF)], 0).gradebook();
        assert_eq!(rows.iter().map(|row| &row[1]).collect::<Vec<_>>(), ["100", "50"], "{first}");
    }
    let alone = [("ada_4021_901_work.sh", RIGHT), ("ada_4021_902_notes.txt", "")];
    assert_eq!(download(&alone, 0).scores(), ["ada,100,100"]);
}

#[test]
fn a_date_in_a_name_is_no_number_from_canvas() {
    let course = Course::class();
    course
        .write("submissions/ada_2025_10_sum.sh", RIGHT)
        .write("submissions/bo_2025_11_sum.sh", HALF);
    course.write("roster.csv", "Student,ID,SIS Login ID,Section\nAda E,1,ada,A\nBo S,2,bo,A\n");
    course.grade("--roster roster.csv").exits(0);
    assert_eq!(course.scores(), ["ada,100,100", "bo,50,50"]);
}

#[test]
fn a_judge_toml_in_a_submission_hides_no_folder() {
    let course = Course::class();
    course.write("submissions/ada/judge.toml", "").write("submissions/bo/sum.sh", HALF);
    course.write("submissions/ada/submissions/sum.sh", RIGHT).grade("").exits(0);
    assert_eq!(course.scores(), ["ada,100,100", "bo,50,50"]);
}

#[test]
fn a_strangers_work_holds_a_zero_until_the_stranger_is_on_the_roster() {
    let course = Course::class();
    course.write("submissions/x9/sum.sh", RIGHT).write("roster.csv", "ada\n");
    course.grade("--roster roster.csv").exits(2).says("may be theirs");
    assert_eq!(course.scores(), ["ada,,", "x9,100,100"]);
    course.write("roster.csv", "ada\nx9\n").grade("--roster roster.csv").exits(0);
    assert_eq!(course.scores(), ["ada,0,0", "x9,100,100"]);
}

#[test]
fn feedback_on_a_settled_review_does_not_say_that_there_is_no_score() {
    let course = Course::class();
    course.write("submissions/ada/sum.rar", "").write("adjust.csv", "ada,sum,50\n");
    course.grade("--adjust adjust.csv").exits(0);
    let feedback = course.read("results/feedback/ada.txt");
    assert!(feedback.contains("50/100") && !feedback.contains("not a zero"), "{feedback}");
}

#[test]
fn no_program_can_read_the_unpacked_class() {
    let course = Course::class();
    let temporary = course.path("tmp");
    std::fs::create_dir(&temporary).unwrap();
    // It hands in nothing of its own: it passes only by running its neighbour's program.
    let copies = format!("sh {}/judge-unpacked-*/0/ada/sum.sh", temporary.display());
    course.write("class.zip", zip(&[("ada/sum.sh", RIGHT), ("bo/sum.sh", &copies)]));
    // From elsewhere, or the folder would be hidden as a part of the current one.
    let (inner, elsewhere) = (Course::class(), course.path("class.zip"));
    for (sandbox, score) in [("auto", "bo,0,0"), ("none", "bo,100,100")] {
        let mut command = inner.command();
        command.args(["grade", "--no-cache", "--sandbox", sandbox]).arg(&elsewhere);
        Output::of(command.env("TMPDIR", &temporary)).exits(0);
        if sandbox == "auto" || !rustix::process::geteuid().is_root() {
            assert_eq!(inner.scores(), ["ada,100,100", score]);
        }
    }
}

#[test]
fn sections_are_opened_but_the_parts_of_students_are_not() {
    let sections = [
        ("monday/ada/sum.sh", RIGHT),
        ("monday/bo/sum.sh", RIGHT),
        ("friday/cy/sum.sh", HALF),
        ("friday/dee/main.sh", WRONG),
        ("eve.sh", RIGHT),
    ];
    let scores = ["ada,100,100", "bo,100,100", "cy,50,50", "dee,0,0", "eve,100,100"];
    assert_eq!(download(&sections, 0).scores(), scores);
    let parts = ["ada/new/sum.sh", "ada/old/sum.sh", "bo/new/sum.sh", "bo/old/sum.sh"];
    assert_eq!(download(&parts.map(|it| (it, RIGHT)), 0).scores(), ["ada,100,100", "bo,100,100"]);
}

#[test]
fn a_folder_for_late_work_or_a_small_section_is_no_student() {
    let late = [("ada/sum.sh", HALF), ("Late/di/sum.sh", RIGHT), ("Late/ada/sum.sh", RIGHT)];
    assert_eq!(download(&late, 2).scores(), ["ada,,", "di,100,100", "Late/ada,100,100"]);
    let small = ["a/ada/sum.sh", "a/bo/sum.sh", "section 2/cy/sum.sh"].map(|it| (it, HALF));
    assert_eq!(download(&small, 0).scores(), ["ada,50,50", "bo,50,50", "cy,50,50"]);
    let people = ["sunday/hw/sum.sh", "late/sum.sh", "张三1班/作业/sum.sh"].map(|it| (it, HALF));
    assert_eq!(download(&people, 0).scores(), ["late,50,50", "sunday,50,50", "张三1班,50,50"]);
    let beside = ["ada/sum.sh", "2班/bo/sum.sh", "2班/cy/sum.sh"].map(|it| (it, HALF));
    assert_eq!(download(&beside, 0).scores(), ["ada,50,50", "bo,50,50", "cy,50,50"]);
    let loose = ["ada.sh", "bo.sh", "late/cy.sh"].map(|it| (it, HALF));
    assert_eq!(download(&loose, 0).scores(), ["ada,50,50", "bo,50,50", "cy,50,50"]);
}

#[test]
fn a_blackboard_attempt_without_a_file_is_for_review() {
    let entries = [
        ("Lab_ada_attempt_2025-10-10-09-05-00_sum.sh", RIGHT),
        ("Lab_bo_attempt_2025-10-10-09-05-00.txt", "Name: Bo (bo)\nSubmission Field:\necho 1"),
    ];
    assert_eq!(download(&entries, 2).scores(), ["ada,100,100", "bo,,"]);
}

#[test]
fn canvas_uploads_that_look_like_copies_cost_no_points() {
    let (sum, add) = (zip(&[("sum.sh", RIGHT)]), zip(&[("add.sh", RIGHT)]));
    let entries: [(&str, &[u8]); 4] = [
        ("ada_4001_91_sum.sh", WRONG.as_bytes()),
        ("ada_4001_92_sum-8f14e45f-ceea-467f-a0e6-2d5a1b2c3d4e.sh", RIGHT.as_bytes()),
        ("bo_4002_93_hw-1.zip", &sum),
        ("bo_4002_94_hw-2.zip", &add),
    ];
    let course = Course::class().with_problem("add");
    course.write("class.zip", zip(&entries)).grade("class.zip").exits(0);
    assert_eq!(course.scores(), ["ada,0,100,100", "bo,100,100,200"]);
}

#[test]
fn a_header_is_found_in_any_letter_case() {
    if have("cc") {
        let source = format!("#include \"grid.h\"\n{SUM_C}");
        let entries = [("ada/sum.c", &source[..]), ("ada/Grid.h", ""), ("bo/sum.c", &source)];
        assert_eq!(download(&entries, 0).scores(), ["ada,100,100", "bo,0,0"]);
    }
}

#[test]
fn a_stray_file_excuses_no_mistake_and_tells_nothing_of_a_hidden_case() {
    if have("cc") {
        let entries = [("ada/sum.c", "int main() { prinf(); }"), ("ada/hello.c", "int hello;")];
        assert_eq!(download(&entries, 0).scores(), ["ada,0,0"]);
    }
    let course = Course::class();
    course.write("problems/p/problem.toml", "").case("p", "secret/1", "k4711\n", "1\n");
    course.write("submissions/ada/p.sh", "echo No module named $(cat) >&2; exit 1");
    course.write("submissions/ada/k4711.sh", "").write("submissions/bo/p.sh", "");
    course.grade("--problem p").exits(0);
}
