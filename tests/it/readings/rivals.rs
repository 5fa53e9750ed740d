//! Work that lies beside a starter, in another folder or on another branch is never lost in silence.

use std::process::Command;

use super::{SUM_PY, WRONG_C};
use crate::support::class::zip;
use crate::support::{Course, SUM_C, have, sandbox_flags};

const STUB: &str = "pass\n";
const MAKEFILE: &str = "sum: sum.c\n\tcc -o sum sum.c\n";

/// The score of each of `submissions` on `sum`, or `JE`.
pub fn scores(course: &Course, submissions: &[&[(&str, &str)]]) -> String {
    for (files, student) in submissions.iter().zip('a'..) {
        for (name, text) in *files {
            course.write(format!("submissions/s{student}/{name}"), text);
        }
    }
    let grade = ["grade", "--format=json"].into_iter().chain(sandbox_flags());
    let report = course.judge(&Vec::from_iter(grade)).json();
    let results = report["results"].as_array().unwrap().iter().filter(|it| it["problem"] == "sum");
    let score =
        |it: &serde_json::Value| it["score"].as_f64().map_or("JE".into(), |it| it.to_string());
    Vec::from_iter(results.map(score)).join(" ")
}

#[test]
fn a_starter_under_the_wanted_name_hides_no_work() {
    let found = scores(
        &Course::sum("submit = ['sum.py']"),
        &[
            &[("sum.py", STUB), ("sum copy.py", SUM_PY)],
            &[("sum.py", "0\n"), ("mine.py.txt", SUM_PY)],
            &[("sum.py", "1\n"), ("sum.rar", "Rar!")],
            &[("sum.py", "2\n"), ("notes.py", "print(1)\n")],
        ],
    );
    assert_eq!(found, "JE JE JE 0");
}

#[test]
#[ignore = "slow"]
fn every_folder_of_a_project_may_be_its_top() {
    if !have("make") {
        return;
    }
    let (own, right, wrong) = (("Makefile", MAKEFILE), ("sum.c", SUM_C), ("sum.c", WRONG_C));
    let both_have_it = "sum: sum.c u.c\n\tcc -arch arm64 -o sum sum.c u.c\n";
    let found = scores(
        &Course::sum("[build]\ncommand = 'make'"),
        &[
            &[own, right, ("sum_tests/t.c", WRONG_C)],
            &[own, wrong, ("mine/Makefile", MAKEFILE), ("mine/sum.c", SUM_C)],
            &[own, wrong, ("sum_final.c", SUM_C)],
            &[own, wrong, ("old/sum.c", WRONG_C)],
            &[
                ("Makefile", both_have_it),
                ("sum.c", &format!("int g;\n{SUM_C}")),
                ("u.c", "int g;"),
            ],
        ],
    );
    assert_eq!(found, "100 JE JE 0 100");
}

#[test]
fn a_copied_project_that_kept_its_files_name_is_tried_on_the_other_problem() {
    let course = Course::sum("");
    course.write("problems/one/problem.toml", "").case("one", "1", "", "1\n");
    let copied = [("part1/one.py", "print(1)\n"), ("part2/one.py", SUM_PY)];
    assert_eq!(scores(&course, &[&copied, &[("one.py", "print(1)\n")]]), "JE 0");
}

#[test]
fn a_folder_is_not_clutter_by_the_end_of_its_name() {
    let found = scores(
        &Course::sum(""),
        &[
            &[("Intro to C#/sum.py", SUM_PY)],
            &[("target/sum.py", SUM_PY)],
            &[("hw.bak/sum.py", SUM_PY)],
        ],
    );
    assert_eq!(found, "100 100 100");
}

#[test]
#[ignore = "slow"]
fn a_module_that_was_sent_beside_the_zip_is_tried() {
    let course = Course::sum("");
    let source = SUM_PY.replace("sum(", "util.add(").replace("sys\n", "sys, util\n");
    course.write("submissions/sa/hw.zip", zip(&[("sum.py", source)]));
    assert_eq!(scores(&course, &[&[("util.py", "add = sum\n")], &[("sum.py", SUM_PY)]]), "JE 100");
}

#[test]
fn an_executable_that_several_have_earns_nothing_by_itself() {
    let demo = ("sum_demo", "#!/bin/sh\nwhile read a b; do echo $((a + b)); done\n");
    let own = ("sum.py", SUM_PY);
    assert_eq!(scores(&Course::sum(""), &[&[demo], &[demo, own], &[demo, own]]), "JE 100 100");
    assert_eq!(scores(&Course::sum(""), &[&[demo], &[own]]), "100 100");
}

#[test]
fn the_problems_header_is_found_however_it_is_spelt() {
    let course = Course::sum("submit = ['add.c']");
    course.write("problems/sum/include/c/main.c", super::CALLS_ADD);
    course.write("problems/sum/include/c/add.h", "typedef long number;\n");
    let source =
        |header| format!("#include {header}\nnumber add(long a, long b) {{ return a + b; }}\n");
    let sources = ["\"Add.h\"", "\"../include/add.h\"", "\"other.h\""].map(source);
    let files = sources.each_ref().map(|it| [("add.c", &**it)]);
    assert_eq!(scores(&course, &files.each_ref().map(|it| &it[..])), "100 100 0");
}

#[test]
#[ignore = "slow"]
fn a_program_is_built_in_any_standard_that_gcc_takes_by_default_unless_the_course_has_one() {
    let with_bool = format!("bool is_done = false;\n{SUM_C}");
    let with_numbers = format!(
        "#include <cmath>\n#include <string>\nusing namespace std;\nint byte;\nint f() {{ return byte; }}\n{SUM_C}"
    );
    let class: [&[_]; 2] = [&[("sum.c", &*with_bool)], &[("sum.cpp", &*with_numbers)]];
    assert_eq!(scores(&Course::sum(""), &class), "100 100");
    assert_eq!(scores(&Course::sum("language.c.flags = ['-std=c99']"), &class[..1]), "0");
}

#[test]
fn python_for_a_later_release_or_another_locale_is_never_a_zero() {
    let sources = [
        format!("x = f\"{{\"a\"}}\"\n{SUM_PY}"),
        format!("from itertools import batched\n{SUM_PY}"),
        format!("class Node:\n    def link(self, to: Node): pass\n{SUM_PY}"),
        format!("import locale\nlocale.setlocale(locale.LC_ALL, 'en_US.UTF-8')\n{SUM_PY}"),
        format!("from itertools import nothing\n{SUM_PY}"),
        format!("x = f\"{{a\"\n{SUM_PY}"),
    ];
    let files = sources.each_ref().map(|it| [("sum.py", &**it)]);
    let found = scores(&Course::sum(""), &files.each_ref().map(|it| &it[..]));
    assert_eq!(found.replace("JE", "100"), "100 100 100 100 0 0", "{found}");
}

#[test]
fn a_clone_with_work_that_is_not_checked_out_is_no_zero() {
    if !have("git") {
        return;
    }
    let course = Course::sum("");
    let script = "git() { command git -c user.name=a -c user.email=a@example.org \"$@\"; }
        set -e; mkdir submissions
        for s in sa sb sc; do
            git init -qb main $s; echo \"# $s\" > $s/sum.py; git -C $s add .; git -C $s commit -qm 1
        done
        git -C sa checkout -qb work; git -C sa commit -qm 2 --allow-empty; git -C sa checkout -q main
        git init -q sb/hw; git -C sb/hw commit -qm 1 --allow-empty; git -C sb add .; git -C sb commit -qm 2
        git -C sc branch feedback; git -C sc commit -qm 2 --allow-empty
        for s in sa sb sc; do git clone -q $s submissions/$s; done";
    let made = Command::new("sh").args(["-c", script]).current_dir(course.root()).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    assert_eq!(scores(&course, &[]), "JE JE 0");
    assert!(course.read("results/report.json").contains("on the branch `origin/work`"));
}

#[test]
fn run_takes_the_zip_that_will_be_handed_in() {
    let course = Course::sum("");
    course.write("hw.zip", zip(&[("hw/sum.py", SUM_PY)]));
    course.judge(&["run", "sum", "hw.zip"]).exits(0).says("hw.zip/hw/sum.py").says("100/100");
}
