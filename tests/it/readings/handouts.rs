//! A program that came with the assignment earns nobody any points.

use super::{ADD, BAD_ADD, CALLS_ADD, WRONG_C, assert_graded};
use crate::support::class::{HALF, RIGHT, WRONG};
use crate::support::{Course, SUM_C};

/// The scores of a class that all have `helper`: one solved the problem, one failed, one did nothing.
fn scores_with(helper: &str) -> Vec<String> {
    let course = Course::class();
    for student in ["ada", "bob", "cy"] {
        course.write(format!("submissions/{student}/{helper}"), HALF);
    }
    course.write("submissions/ada/sum.sh", RIGHT).write("submissions/bob/sum.sh", WRONG).grade("");
    let scores = course.scores();
    course.write("roster.csv", "login\nada\nbob\ncy\n").grade("--roster roster.csv");
    assert_eq!(course.scores(), scores, "with a roster");
    scores
}

#[test]
fn a_test_or_an_example_that_everyone_has_is_nobodys_program() {
    for helper in ["tests/brute.sh", "examples/sum.sh", "slow_example.sh", "starter/main.sh"] {
        assert_eq!(scores_with(helper), ["ada,100,100", "bob,0,0", "cy,0,0"], "{helper}");
    }
}

#[test]
fn any_other_program_that_everyone_has_is_for_review() {
    assert_eq!(scores_with("tools/brute.sh"), ["ada,100,100", "bob,,", "cy,,"]);
}

#[test]
fn a_handout_hides_no_file_that_may_be_the_program() {
    let course = Course::class();
    for student in ["ada", "bob", "cy"] {
        course.write(format!("submissions/{student}/starter/main.sh"), HALF);
    }
    course.write("submissions/ada/sum.sh", RIGHT).write("submissions/bob/sum.pdf", "");
    course.grade("").exits(2).says("sum.pdf may be the program").says("was handed out");
    assert_eq!(course.scores(), ["ada,100,100", "bob,,", "cy,0,0"]);
}

#[test]
fn a_main_file_that_everyone_has_still_starts_each_students_own_code() {
    let course = Course::sum("");
    for (student, name, own) in
        [("a", "sum.c", SUM_C), ("b", "add.c", ADD), ("c", "add.c", BAD_ADD)]
    {
        course.write(format!("submissions/{student}/starter/main.c"), CALLS_ADD);
        course.write(format!("submissions/{student}/starter/{name}"), own);
    }
    course.grade("").exits(0);
    assert_eq!(course.scores(), ["a,100,100", "b,100,100", "c,0,0"]);
}

#[test]
fn a_program_among_the_tests_counts_only_by_its_name_or_after_a_review() {
    let review = "JE: decide which program counts: `tests/brute.c` (which may have been handed out) would earn 100; no program at all earns 0";
    assert_graded(
        &Course::sum(""),
        &[
            (&[("tests/brute.c", SUM_C)], review),
            (&[("tests/sum.c", SUM_C)], "AC 100"),
            (&[("test.c", SUM_C)], "AC 100"),
            (&[("examples/hello.c", WRONG_C)], "MISSING 0"),
        ],
    );
}

#[test]
fn white_space_does_not_make_a_handout_the_students_own() {
    let course = Course::class().with_problem("twice");
    let copies = [HALF, HALF, &HALF.replace('\n', "\r\n"), HALF.trim_end(), &format!("{HALF}\n")];
    for (student, copy) in ["a", "b", "c", "d", "e"].into_iter().zip(copies) {
        course.write(format!("submissions/{student}/examples/sum.sh"), copy);
    }
    course.write("submissions/a/sum.sh", RIGHT).grade("--problem sum").exits(0);
    assert_eq!(course.scores(), ["a,100,100", "b,0,0", "c,0,0", "d,0,0", "e,0,0"]);
}

#[test]
fn white_space_that_changes_a_program_makes_it_the_students_own() {
    if !crate::support::have("python3") {
        return;
    }
    let course = Course::sum("");
    let given = "import sys\nfor line in sys.stdin:\n  t = 0\n  for x in line.split():\n    t += int(x)\n    print(t)\n";
    for student in ["a", "b", "c"] {
        course.write(format!("submissions/{student}/starter/sum.py"), given);
    }
    course.write("submissions/d/starter/sum.py", given.replace("    print", "  print"));
    course.write("submissions/e/starter/sum.py", given.replace("  ", "\t"));
    course.write("submissions/a/sum.c", SUM_C).grade("").exits(0).says("was handed out");
    assert_eq!(course.scores(), ["a,100,100", "b,0,0", "c,0,0", "d,100,100", "e,0,0"]);
}

#[test]
fn a_repair_that_most_have_made_is_for_review_and_a_continued_line_is_none() {
    if !crate::support::have("python3") {
        return;
    }
    let mended = "import sys\nfor line in sys.stdin:\n  t = 0\n  for x in map(int,\n      line.split()):\n    t += x\n  print(t % 1000)\n";
    for (other, expected) in [
        (mended.replace("  print", "    print"), "a,100,100 b,, c,, d,0,0"),
        (mended.replace("      line", " line"), "a,100,100 b,0,0 c,0,0 d,0,0"),
    ] {
        let course = Course::sum("");
        for (student, source) in [("a", mended), ("b", mended), ("c", mended), ("d", &other)] {
            course.write(format!("submissions/{student}/starter/sum.py"), source);
        }
        course.write("submissions/a/sum.c", SUM_C).grade("");
        assert_eq!(course.scores().join(" "), expected);
    }
}

#[test]
fn a_starter_may_be_the_repair_that_most_have_made() {
    for (common, other, expected) in [
        (RIGHT, RIGHT, "a,100,100 b,, c,, d,,"),
        (HALF, WRONG, "a,100,100 b,, c,, d,0,0"),
        (WRONG, RIGHT, "a,100,100 b,0,0 c,0,0 d,100,100"),
    ] {
        let course = Course::class();
        for (student, source) in [("a", common), ("b", common), ("c", common), ("d", other)] {
            course.write(format!("submissions/{student}/starter.sh"), source);
        }
        course.write("submissions/a/sum.sh", format!("{RIGHT}# Mine.\n")).grade("");
        assert_eq!(course.scores().join(" "), expected);
    }
}

#[test]
fn an_earlier_version_of_a_common_answer_makes_it_no_handout() {
    for copy in ["old/main.sh", "v1/main.sh"] {
        let course = Course::class();
        course
            .write("submissions/a/sum/main.sh", RIGHT)
            .write(format!("submissions/a/{copy}"), HALF);
        course.write("submissions/b/main.sh", HALF).write("submissions/c/main.sh", HALF);
        course.grade("").exits(0);
        assert_eq!(course.scores(), ["a,100,100", "b,50,50", "c,50,50"]);
    }
}

#[test]
fn a_handout_earns_nothing_whichever_program_the_names_prefer() {
    for (given, own) in [
        ("naive/sum.sh", "sum.sh"),
        ("demo/main.sh", "sum/main.sh"),
        ("sum/brute.sh", "sum/mine.sh"),
        ("sum_naive.sh", "hw3.sh"),
        ("sum.sh", "hw3.sh"),
        ("brute.sh", "NAME_hw.sh"),
        ("old_sum.sh", "sum.sh"),
    ] {
        let course = Course::class();
        for (student, source) in [("ada", Some(RIGHT)), ("bob", Some(WRONG)), ("cyd", None)] {
            course.write(format!("submissions/{student}/{given}"), format!("{HALF}# A sum.\n"));
            if let Some(source) = source {
                course.write(
                    format!("submissions/{student}/{}", own.replace("NAME", student)),
                    source,
                );
            }
        }
        course.grade("").never_says("several students");
        let rest = if given == "old_sum.sh" { "0,0" } else { "," };
        assert_eq!(
            course.scores().join(" "),
            format!("ada,100,100 bob,{rest} cyd,{rest}"),
            "{given}"
        );
    }
}

#[test]
fn one_students_spare_script_makes_no_handout_of_a_common_answer() {
    let course = Course::class();
    for student in ["a", "b", "c"] {
        course.write(format!("submissions/{student}/sum.sh"), RIGHT);
    }
    course.write("submissions/a/scratch.sh", WRONG).grade("").exits(0);
    assert_eq!(course.scores(), ["a,100,100", "b,100,100", "c,100,100"]);
}

#[test]
fn a_starter_or_a_base_needs_no_majority() {
    for (folder, flags) in [("problems/sum/starter", ""), ("base", "--base base")] {
        let course = Course::class();
        for folder in [folder, "submissions/a", "submissions/b"] {
            course.write(format!("{folder}/naive/sum.sh"), RIGHT);
        }
        course.write("submissions/a/sum.sh", WRONG).grade(flags);
        assert_eq!(course.scores(), ["a,0,0", "b,,"], "{folder}");
    }
}

#[test]
fn one_students_draft_makes_no_handout_of_a_common_answer() {
    for (answer, draft) in [("sum.sh", "sum (1).sh"), ("add.sh", "scratch.sh")] {
        let course = Course::class();
        for student in ["a", "b", "c"] {
            course.write(format!("submissions/{student}/{answer}"), RIGHT);
        }
        course.write(format!("submissions/a/{draft}"), WRONG).grade("");
        assert_eq!(course.scores(), ["a,100,100", "b,100,100", "c,100,100"], "{answer}");
    }
}

#[test]
fn an_untouched_starter_hides_neither_its_own_points_nor_an_edited_part() {
    let course = Course::class();
    course.write("problems/sum/starter/sum.sh", HALF).write("submissions/a/sum.sh", HALF).grade("");
    assert_eq!(course.scores(), ["a,,"]);

    let course = Course::sum("");
    let main =
        "import sys, calc\nfor line in sys.stdin: print(calc.add(*map(int, line.split())))\n";
    for folder in ["problems/sum/starter", "submissions/a"] {
        course.write(format!("{folder}/main.py"), main);
        course.write(format!("{folder}/calc.py"), "def add(a, b): return 'no'\n");
    }
    course.write("submissions/a/calc (1).py", "def add(a, b): return a + b\n").grade("");
    assert_eq!(course.scores(), ["a,,"]);
}
