//! No command replaces an input, or another assignment's results.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::support::class::{HALF, RIGHT, zip};
use crate::support::{Course, Output, command};

const KINDS: [&str; 7] = ["json", "csv", "junit", "html", "markdown", "gradescope", "classroom50"];

/// Every file below `folder`, with its content.
fn snapshot(course: &Course, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let root = course.path(folder);
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let files = entries.map(|entry| entry.into_path()).filter(|path| path.is_file());
    files.map(|path| (path.strip_prefix(&root).unwrap().into(), fs::read(&path).unwrap())).collect()
}

#[test]
#[ignore = "slow"]
fn no_report_replaces_any_file_of_a_course() {
    let course = Course::class();
    course.case("sum", "sample/empty", "", "").write("problems/sum/statement.md", "## Sum\n");
    course.write("submissions/ada/sum.sh", RIGHT).write("submissions/ada/__init__.py", "");
    course.write("submissions/ada/grid.h", "int n;").write("submissions/ada/data.json", "{}");
    course.write("class.zip", zip(&[("ada/sum.sh", RIGHT)]));
    symlink("1.in", course.path("problems/sum/cases/basic/2.in")).unwrap();
    symlink("1.out", course.path("problems/sum/cases/basic/2.out")).unwrap();
    let before = snapshot(&course, "");
    for file in before.keys() {
        for kind in KINDS {
            let report = format!("--report={kind}={}", file.display());
            course.judge(&["run", "sum", "submissions/ada", &report]).exits(2).says("not replace");
        }
    }
    assert_eq!(snapshot(&course, ""), before);
}

#[test]
fn the_current_folder_is_a_submission_where_no_other_is_named() {
    let course = Course::class();
    course.write("ada/sum.sh", RIGHT).write("ada/README.md", "essay").write("other.md", "notes");
    let run = |words: &[&str]| {
        Output::of(command(&course.path("ada")).args(["run", "--problems=../problems"]).args(words))
    };
    run(&["--report=markdown=README.md"]).exits(2).says("will not replace");
    run(&["sum", "--report=markdown=README.md"]).exits(2).says("will not replace");
    assert_eq!(course.read("ada/README.md"), "essay");
    for file in ["../other.md", "report.md", "report.md"] {
        run(&[&format!("--report=markdown={file}")]).exits(0);
    }
}

#[test]
fn a_report_replaces_a_file_that_is_no_input() {
    let course = Course::class();
    course.write("submissions/张三/sum.sh", RIGHT).write("out/csv", "");
    let flags = KINDS.map(|kind| format!("--report={kind}=out/{kind}"));
    for (source, code) in [(RIGHT, 0), (HALF, 1)] {
        let words = ["run", "sum.sh"].into_iter().chain(flags.iter().map(String::as_str));
        course.write("sum.sh", source).judge(&words.collect::<Vec<_>>()).exits(code);
    }
    assert!(course.read("out/csv").contains(",50,50,"));
    for _ in 0..2 {
        course.grade(&flags[..5].join(" ")).exits(0);
    }
    course.write("out/other", "from another tool").grade("--report json=out/other").exits(0);
    assert!(course.read("out/other").contains("张三"));
}

#[test]
fn an_earlier_output_is_safe_once_it_is_an_input_however_it_is_spelled() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", RIGHT).write("export.csv", "username,score\nada,\n");
    course.grade("--report csv=class.csv --gradebook export.csv").exits(0);
    course.grade("--shard 1/1 --out shard").exits(0);
    symlink("class.csv", course.path("soft.csv")).unwrap();
    symlink(".", course.path("here")).unwrap();
    fs::hard_link(course.path("class.csv"), course.path("hard.csv")).unwrap();
    let before = snapshot(&course, "");
    let spellings =
        ["class.csv", "problems/../class.csv", "here/class.csv", "soft.csv", "hard.csv"];
    for name in spellings {
        for (read, written) in [(name, "class.csv"), ("class.csv", name)] {
            let flags = format!("--roster {read} --report csv={written}");
            course.grade(&flags).exits(2).says("it is an input");
        }
    }
    for flags in [
        "--gradebook results/upload.csv",
        "--roster here/results/upload.csv",
        "--roster results/gradebook.csv",
    ] {
        course.grade(flags).exits(2).says("it is an input");
    }
    for flag in ["--out=shard", "--out=here/shard", "--report=json=shard/report.json"] {
        course.judge(&["merge", "shard", flag]).exits(2).says("it is an input");
    }
    assert_eq!(snapshot(&course, ""), before);
}

#[test]
fn an_export_replaces_only_an_earlier_export() {
    let course = Course::class();
    course.write("class.zip", zip(&[("ada/sum.sh", RIGHT)]));
    let export = |out| course.judge(&["export", "student", "--action=a/b@v1", "--out", out]);
    export("handout.zip").exits(0);
    export("handout.zip").exits(0);
    let before = snapshot(&course, "");
    export("class.zip").exits(2).says("will not replace class.zip");
    assert_eq!(snapshot(&course, ""), before);
}

#[test]
fn a_saved_input_replaces_no_spec_or_case_of_another_problem() {
    let course = Course::class().with_problem("add");
    course.write("sum.sh", HALF);
    let before = snapshot(&course, "");
    for file in ["judge.toml", "problems/add/cases/1.in"] {
        course.judge(&["stress", "sum.sh", "--save", file]).exits(2).says("will not replace");
    }
    assert_eq!(snapshot(&course, ""), before);
    course.write("small.txt", "old").judge(&["stress", "sum.sh", "--save=small.txt"]).exits(1);
    assert_ne!(course.read("small.txt"), "old");
}

#[test]
fn another_assignments_results_are_kept_whole() {
    let course = Course::class().with_problem("add");
    course.write("w1/ada/sum.sh", RIGHT).write("w2/ada/add.sh", RIGHT);
    course.write("adjust.csv", "student,problem,score\nada,sum,7\n");
    course.grade("w1 --problem sum --adjust adjust.csv").exits(0);
    course.write("results/gradebook.csv", "edited");
    let first = snapshot(&course, "results");
    let next = course.grade("w2 --problem add").exits(0).never_says("changed");
    next.says("of sum for 1 student, are kept in results/earlier/sum.").never_says("--adjust");
    assert_eq!(snapshot(&course, "results/earlier/sum"), first);
    assert_eq!(course.scores(), ["ada,100,100"]);
    course.grade("w2 --problem add").exits(0).says("No score changed").never_says("kept");
    course.grade("w1 --problem sum").exits(0).says("kept in results/earlier/add.");
    course.grade("w2 --problem add").exits(0).says("kept in results/earlier/sum-2.");
    assert_eq!(snapshot(&course, "results/earlier/sum"), first);
}

#[test]
fn results_are_kept_when_problems_students_or_cases_go_missing() {
    let course = Course::class().with_problem("add");
    for student in ["all/ada", "all/bo", "all/cy", "one/ada", "other/di"] {
        course.write(format!("{student}/sum.sh"), RIGHT).write(format!("{student}/add.sh"), RIGHT);
    }
    let fewer =
        ["all --problem sum", "one", "other", "all --case 1 --case basic", "all --fail-fast"];
    for (flags, number) in fewer.into_iter().zip(1..) {
        course.grade("all --out fresh").exits(0);
        fs::rename(course.path("fresh"), course.path(number.to_string())).unwrap();
        let before = snapshot(&course, &number.to_string());
        course.grade(&format!("{flags} --out {number}")).exits(0).says("are kept in");
        assert_eq!(snapshot(&course, &format!("{number}/earlier/add+sum")), before, "{flags}");
        assert!(course.path(format!("{number}/feedback")).read_dir().unwrap().count() >= 2);
    }
    course.grade("all --out 1").exits(0).says("No score in sum changed").never_says("kept");
}

#[test]
fn results_are_kept_when_another_assignment_has_the_same_ids() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", RIGHT).grade("").exits(0);
    course.case("sum", "secret/1", "1 1\n", "2\n").case("sum", "secret/2", "2 2\n", "4\n");
    course.write("problems/sum/problem.toml", "points = 20");
    course.grade("").exits(0).says("100 -> 20").never_says("kept");

    course.write("problems/sum/problem.toml", "name = 'Week 2'");
    course.grade("").says("kept in results/earlier/sum.");
    course.write("judge.toml", format!("title = 'Week 3'\n{}", course.read("judge.toml")));
    course.grade("").says("kept in results/earlier/sum-2.");
    course.write("submissions/ada/sum.sh", HALF).grade("").says("kept in results/earlier/sum-3.");
}

#[test]
fn scores_and_adjustments_are_compared_only_for_the_same_work() {
    let course = Course::class();
    for student in ["ada", "bo", "cy"] {
        course.write(format!("w1/{student}/sum.sh"), format!("{RIGHT} # {student}"));
        course.write(format!("w2/{student}/sum.sh"), format!("{HALF} # {student}"));
    }
    course.write("adjust.csv", "student,problem,score\nada,sum,7\n");
    course.grade("w1 --adjust adjust.csv").exits(0);
    course.grade("w2").says("are kept in").never_says("changed").never_says("--adjust");

    // A new name and one new upload make no other assignment.
    course.grade("w1 --adjust adjust.csv").exits(0);
    course.write("problems/sum/problem.toml", "name = 'Add'").write("w1/bo/sum.sh", HALF);
    course.grade("w1").says("bo: sum 100 -> 50").says("give --adjust FILE again");
}

#[test]
fn an_adjustment_is_kept_and_missed_when_most_hand_in_one_problem_again() {
    for flags in ["", "--problem sum"] {
        let course = Course::class().with_problem("add");
        for student in ["ada", "bo", "cy"] {
            course.write(format!("submissions/{student}/sum.sh"), format!("{HALF} # {student}"));
            course.write(format!("submissions/{student}/add.sh"), format!("{RIGHT} # {student}"));
        }
        course.write("adjust.csv", "student,problem,score\ncy,sum,7\n");
        course.grade(&format!("--adjust adjust.csv {flags}")).exits(0);
        let before = snapshot(&course, "results");
        course.write("submissions/ada/sum.sh", RIGHT).write("submissions/bo/sum.sh", RIGHT);
        course.grade(flags).says("are kept in").says("give --adjust FILE again");
        let kept = if flags.is_empty() { "add+sum" } else { "sum" };
        assert_eq!(snapshot(&course, &format!("results/earlier/{kept}")), before);
    }
}

#[test]
fn no_report_replaces_a_table_of_another_assignment() {
    let course = Course::class();
    let assignments = "[assignment.hw1]\nproblems = ['sum']\n\
        [assignment.hw2]\nproblems = ['sum']\nmarks = ['m.csv']\n";
    course.write("judge.toml", course.read("judge.toml") + assignments);
    course.write("submissions/ada/sum.sh", RIGHT).write("m.csv", "student,problem,score\n");
    course.grade("--assignment hw1 --report csv=m.csv").exits(2).says("will not replace");
    let run = ["run", "sum", "submissions/ada", "--report=csv=m.csv"];
    course.judge(&run).exits(2).says("will not replace");
    assert_eq!(course.read("m.csv"), "student,problem,score\n");
}

#[test]
fn last_weeks_form_never_passes_for_this_weeks() {
    let course = Course::class();
    course.write("w1/ada/sum.sh", HALF).write("w2/ada/sum.sh", RIGHT);
    let filled = "student,problem,score\nada,sum,40\n";
    course.grade("w1").says("index.html, marks.csv, feedback/");
    course.write("results/marks.csv", filled).grade("w1 --fail-fast").says("has been filled in");
    course.grade("w2").says("has been filled in");
    assert_eq!(course.read("results/earlier/sum/marks.csv"), filled);
    course
        .grade("w2 --adjust results/marks.csv")
        .says("judged score has moved")
        .says("made for other work");

    course.grade("w1 --out next").exits(0);
    course.write("next/marks.csv", filled);
    for _ in 0..2 {
        course.grade("w2 --out next --adjust next/marks.csv").says("judged score has moved");
    }
    assert_eq!(course.read("next/marks.csv"), filled);
}

#[test]
fn a_filled_form_outlasts_a_run_on_other_work() {
    let course = Course::class();
    course.write("all/ada/sum.sh", HALF).write("all/bob/sum.sh", HALF);
    course.write("resent/ada/sum.sh", RIGHT).grade("all").exits(0);
    course.write("results/marks.csv", "student,problem,score\nbob,sum,70\n");
    course.grade("resent").says("are kept in");
    course.write("all/ada/sum.sh", RIGHT);
    course
        .grade("all --adjust results/marks.csv")
        .never_says("change its note")
        .never_says("other work");
    assert_eq!(course.scores(), ["ada,100,100", "bob,70,70"]);
}

#[test]
fn results_replace_neither_another_assignments_nor_a_problem() {
    let course = Course::class();
    let assignments = "[assignment.m1]\nproblems = ['sum']\n[assignment.m2]\nproblems = ['sum']\n";
    course.write("judge.toml", course.read("judge.toml") + assignments);
    course.write("all/ada/sum.sh", RIGHT).grade("all --assignment m1 --out graded").exits(0);
    let first = snapshot(&course, "graded");
    course.grade("all --assignment m2 --out graded").says("kept in graded/earlier/m1");
    assert_eq!(snapshot(&course, "graded/earlier/m1"), first);
    course.grade("all --out problems/sum").exits(2).says("is a problem's folder");
}
