//! A problem that names its files, builds them or tests them has the rules of a plain one.

use super::rivals::scores;
use super::{HALF_C, SUM_PY, WRONG_C, assert_graded};
use crate::support::class::{HALF, RIGHT, SHELL, WRONG, zip};
use crate::support::{Course, SUM_C, have};

const MAKEFILE: (&str, &str) = ("Makefile", "sum: sum.c\n\tcc -o sum sum.c\n");
const BUILD: &str = "[build]\ncommand = 'make'";

fn scripts(spec: &str) -> Course {
    let course = Course::sum(spec);
    course.write("judge.toml", SHELL);
    course
}

#[test]
fn an_untouched_starter_earns_nothing_by_itself_under_any_name() {
    for (spec, starter) in [("", "starter.sh"), ("submit = ['sum.sh']", "starter/sum.sh")] {
        let course = scripts(spec);
        course.write(format!("problems/sum/{starter}"), HALF);
        let (given, edited) = (("sum.sh", HALF), &*format!("{HALF}# Mine.\n"));
        let found = scores(
            &course,
            &[
                &[given],
                &[given, ("hw3.rar", "Rar!")],
                &[given, ("sum/sum.sh", RIGHT)],
                &[("sum.sh", edited)],
                &[("sum.sh", WRONG), ("given/first.sh", HALF)],
            ],
        );
        assert_eq!(found, "JE JE 100 50 0", "{spec}");
        assert!(course.read("results/gradebook.csv").contains("hw3.rar may be the program"));
    }
}

#[test]
fn an_untouched_starter_passes_no_unit_test_by_itself() {
    let tests = "import unittest, sum\nclass T(unittest.TestCase):\n    \
        def test_a(self): self.assertEqual(sum.one, 1)\n    \
        def test_b(self): self.assertEqual(sum.two, 2)\n";
    let (given, right) = ("one = two = 1\n", "one, two = 1, 2\n");
    let course = Course::class();
    std::fs::remove_dir_all(course.path("problems/sum")).unwrap();
    for (name, text) in [
        ("problem.toml", "[tests]\nframework = 'unittest'"),
        ("tests/test_it.py", tests),
        ("starter/sum.py", given),
        ("solutions/reference.py", right),
    ] {
        course.write(format!("problems/sum/{name}"), text);
    }
    let class = [given, right, "one = two = 2\n"].map(|it| [("sum.py", it)]);
    assert_eq!(scores(&course, &class.each_ref().map(|it| &it[..])), "JE 100 50");
}

#[test]
fn work_beside_an_untouched_starter_is_for_review_unless_it_is_plainly_its_copy() {
    let course = scripts("submit = ['sum.sh']");
    course.write("problems/sum/starter/sum.sh", WRONG);
    let places = ["sum (1).sh", "starter_code/sum.sh", "old/sum.sh", "lab1/sum.sh", "test.sh"];
    let work = places.map(|it| format!("{RIGHT}# In {it}.\n"));
    let mut class =
        Vec::from_iter(places.iter().zip(&work).map(|it| [("sum.sh", WRONG), (it.0, it.1)]));
    let changed = ("sum.sh", "echo mine\n");
    class.extend([[changed, ("starter/sum.sh", RIGHT)], [changed, ("old/sum.sh", RIGHT)]]);
    class.push([("sum.sh", WRONG), ("notes.sh", "echo notes\n")]);
    let found = scores(&course, &Vec::from_iter(class.iter().map(|it| &it[..])));
    assert_eq!(found, "100 JE JE JE JE JE 0 0");
    assert!(course.read("results/gradebook.csv").contains("`old/sum.sh` as `sum.sh` would earn"));
}

#[test]
fn work_under_any_name_is_tried_in_the_place_of_each_untouched_file() {
    let (main, calc) = (("main.sh", ". ./calc.sh\n"), ("calc.sh", WRONG));
    let build = "[build]\ncommand = 'cp calc.sh built'\nrun = 'sh built'";
    for spec in ["submit = ['main.sh', 'calc.sh']\n", ""] {
        let course = scripts(&format!("{spec}{build}"));
        for (name, text) in [main, calc] {
            course.write(format!("problems/sum/starter/{name}"), text);
        }
        let class: [&[_]; 2] = [&[main, calc, ("lab3.sh", RIGHT)], &[main, calc]];
        assert_eq!(scores(&course, &class), "JE 0", "{spec}");
    }
}

#[test]
fn scratch_files_make_no_handout_of_the_wanted_file() {
    let right = ("sum.sh", RIGHT);
    let class: [&[_]; 3] =
        [&[right], &[right, ("hello.sh", "echo hi\n")], &[right, ("practice.sh", WRONG)]];
    assert_eq!(scores(&scripts("submit = ['sum.sh']"), &class), "100 100 100");
    let (right, next) = (("ex-1.sh", RIGHT), |text| ("ex-2.sh", text));
    let class: [&[_]; 3] = [&[right], &[right, next("echo hi\n")], &[right, next(WRONG)]];
    assert_eq!(scores(&scripts("submit = ['ex-1.sh']"), &class), "100 100 100");
}

#[test]
fn a_change_to_any_wanted_file_is_work() {
    let course = scripts("submit = ['sum.sh', 'notes.txt']");
    course.write("problems/sum/starter/sum.sh", HALF).write("problems/sum/starter/notes.txt", "?");
    let class = ["?", "Done."].map(|it| [("sum.sh", HALF), ("notes.txt", it)]);
    assert_eq!(scores(&course, &class.each_ref().map(|it| &it[..])), "JE 50");

    let (course, given) = (Course::sum(BUILD), ("sum.c", HALF_C));
    for (name, text) in [given, MAKEFILE] {
        course.write(format!("problems/sum/starter/{name}"), text);
    }
    let own = ("Makefile", "sum: sum.c\n\tcc -O1 -o sum sum.c\n");
    let class: [&[_]; 2] = [&[given, MAKEFILE, ("README.md", "Ada")], &[given, own]];
    assert_eq!(scores(&course, &class), "JE 50");
}

#[test]
fn what_the_whole_class_has_stands_in_for_no_wanted_file() {
    let lone = [("examples/sum.sh", "0"), ("tests/brute.sh", "0"), ("brute.sh", "JE")];
    for (name, alone) in lone {
        let given = (name, &*format!("{RIGHT}# Slow.\n"));
        let found = scores(
            &scripts("submit = ['sum.sh']"),
            &[&[given], &[given, ("sum.sh", WRONG)], &[given, ("sum.sh", RIGHT)]],
        );
        assert_eq!(found, format!("{alone} 0 100"), "{name}");
    }
}

#[test]
fn a_test_that_the_whole_class_has_stands_in_for_no_untouched_starter() {
    let course = scripts("submit = ['sum.sh']");
    course.write("problems/sum/starter/sum.sh", WRONG);
    let class = [WRONG, WRONG, HALF].map(|it| [("sum.sh", it), ("tests/brute.sh", RIGHT)]);
    assert_eq!(scores(&course, &class.each_ref().map(|it| &it[..])), "0 0 50");
}

#[test]
fn a_common_answer_is_no_handout_but_hides_no_work() {
    let (right, half) = (("total.sh", RIGHT), ("total.sh", HALF));
    let found = scores(
        &scripts("submit = ['total.sh']"),
        &[&[right], &[right], &[right, ("main.sh", WRONG)]],
    );
    assert_eq!(found, "100 100 100");
    let packed = ("hw3.rar", "Rar!");
    assert_eq!(scores(&scripts(""), &[&[half], &[half], &[half, packed]]), "50 50 JE");
    assert_eq!(scores(&scripts(""), &[&[right], &[half], &[half, packed]]), "100 50 50");
}

#[test]
fn a_project_has_its_names_its_folders_and_its_data() {
    let opens = |name| {
        format!(
            "{SUM_C}__attribute__((constructor)) void f(void) {{ if (!fopen(\"{name}\", \"r\")) puts(\"?\"); }}\n"
        )
    };
    let with_header = |name| format!("#include {name}\n{SUM_C}");
    let by_wildcard = "DIR := src\nsum: $(wildcard $(DIR)/*.c)\n\tcc -Iinclude -o sum $^\n";
    let (by_wildcard, header) = (("Makefile", by_wildcard), ("g.h", ""));
    let by_name = ("Makefile", "sum: src/sum.c inc/g.h\n\tcc -o sum src/sum.c\n");
    let found = scores(
        &Course::sum(BUILD),
        &[
            &[MAKEFILE, ("sum.c", &opens(r"Data\\words.txt")), ("data/words.txt", "a")],
            &[by_wildcard, ("sum.c", &opens("data/Words.txt")), ("words.txt", "a")],
            &[by_wildcard, ("sum.c", &with_header("<g.h>")), header],
            &[by_name, ("sum.c", &with_header("\"../inc/g.h\"")), header],
            &[("ada_Makefile", MAKEFILE.1), ("ada_sum.c", SUM_C)],
            &[MAKEFILE, ("sum.c", WRONG_C), ("mine.c", SUM_C)],
            &[by_wildcard, ("sum.c", WRONG_C)],
        ],
    );
    assert_eq!(found, "100 100 100 100 100 JE 0");
    let course = Course::sum(&format!("submit = ['sum.c', 'Makefile']\n{BUILD}"));
    assert_eq!(scores(&course, &[&[("ada_Makefile", MAKEFILE.1), ("ada_sum.c", SUM_C)]]), "JE");
}

#[test]
fn a_lone_backup_is_for_review_in_both_commands() {
    let review = "JE: sum.py.bak may be the program, but no language here has the ending .bak";
    assert_graded(&Course::sum("submit = ['sum.py']"), &[(&[("sum.py.bak", SUM_PY)], review)]);
    let course = Course::sum("");
    course.write("sum.py.bak", SUM_PY).judge(&["run"]).says("sum.py.bak may be the program");
}

#[test]
fn an_archive_that_a_program_opens_stays_with_it() {
    let (course, words) = (Course::sum(""), zip(&[("w.txt", "a")]));
    for index in 0..2 {
        course.write(format!("submissions/s{index}/words.zip"), &words);
    }
    let opens = "import zipfile\nzipfile.ZipFile('words.zip').read('w.txt')\n";
    let whole = "judged `sum.py`, with the files that were handed in beside it";
    assert_graded(
        &course,
        &[
            (&[("sum.py", &format!("{opens}{SUM_PY}"))], &format!("AC 100: {whole}")),
            (&[("sum.py", &format!("{opens}print(1)\n"))], &format!("WA 0: {whole}")),
        ],
    );
}

#[test]
fn a_helper_may_have_a_name_that_the_driver_uses() {
    let course = Course::sum("");
    let driver =
        "import sys\nfrom solution import total\nfor line in sys.stdin: print(total(line))\n";
    course.write("problems/sum/include/python/driver.py", driver);
    let own = |name| format!("import {name}\ndef total(line): return sum({name}.read(line))\n");
    let helper = "def read(line): return map(int, line.split())\n";
    let found = scores(
        &course,
        &[
            &[("sum.py", &own("solution")), ("solution.py", helper)],
            &[("sum.py", &own("driver")), ("driver.py", helper)],
        ],
    );
    assert_eq!(found, "100 100");
}

#[test]
fn a_class_without_its_source_is_for_review() {
    if !have("javac") {
        return;
    }
    let uses = "public class Sum { public static void main(String[] a) { Keyboard.init(); } }\n";
    let (both, compiled) = (format!("{uses}class Keyboard {{}}\n"), ("Keyboard.class", "\0"));
    let class: [&[_]; 2] = [&[("Sum.java", uses), compiled], &[("Sum.java", &both), compiled]];
    assert_eq!(scores(&Course::sum(""), &class), "JE 0");
}

#[test]
fn a_stub_is_known_by_the_copies_beside_it_though_the_starter_has_changed_since() {
    let course = scripts("submit = ['sum.sh']");
    course.write("problems/sum/starter/sum.sh", format!("{HALF}# Revised.\n"));
    let (stub, own) = (("sum.sh", HALF), ["a", "b"].map(|it| format!("{RIGHT}{it}=1\n")));
    let class: [&[_]; 3] =
        [&[stub], &[stub, ("sum (1).sh", &*own[0])], &[stub, ("sum (1).sh", &own[1])]];
    assert_eq!(scores(&course, &class), "JE 100 100");
}
