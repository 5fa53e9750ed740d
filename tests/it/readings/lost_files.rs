//! A program whose files lost their folders or their names on the way.

use super::{ADD, BAD_ADD, CALLS_ADD, SUM_PY, assert_graded};
use crate::support::class::zip;
use crate::support::{Course, SUM_C, have};

const ADD_PY: &str = "def add(a, b): return a + b\n";
const BESIDE: &str = "with the files that were handed in beside it";

fn including(header: &str) -> String {
    format!("#include \"{header}\"\n{CALLS_ADD}")
}

fn opening(path: &str, mode: &str) -> String {
    SUM_C.replace("{ long", &format!("{{ if (!fopen(\"{path}\", \"{mode}\")) return 1; long"))
}

pub fn docx(text: &str) -> Vec<u8> {
    let lines = text.lines().map(|it| format!("<w:p><w:t>{}</w:t></w:p>", it.replace('<', "&lt;")));
    zip(&[("[Content_Types].xml", String::new()), ("word/document.xml", lines.collect())])
}

fn importing(statement: &str) -> String {
    format!("{statement}\nimport sys\nfor line in sys.stdin: print(add(*map(int, line.split())))\n")
}

#[test]
#[ignore = "slow"]
fn a_header_or_a_data_file_is_found_without_its_folder() {
    let (above, below) = (including("../include/calc.h"), including("lib/calc.h"));
    let moved = |path: &str| {
        format!("judged `sum.c` (with `{}` as `{path}`)", path.rsplit('/').next().unwrap())
    };
    let once = "#pragma once\nstruct once { int a; };";
    assert_graded(
        &Course::sum(""),
        &[
            (
                &[("sum.c", &above), ("calc.h", ADD)],
                &format!("AC 100: {}", moved("../include/calc.h")),
            ),
            (
                &[
                    ("sum.c", &below),
                    ("calc.h", once),
                    ("calc.c", &format!("#include \"calc.h\"\n{ADD}")),
                ],
                &format!("AC 100: {}", moved("lib/calc.h")),
            ),
            (
                &[("sum.c", &opening("../../data/k.txt", "r")), ("k.txt", "")],
                &format!("AC 100: {}, {BESIDE}", moved("../../data/k.txt")),
            ),
            (&[("sum.c", &below), ("calc.h", BAD_ADD)], &format!("WA 0: {}", moved("lib/calc.h"))),
            (&[("sum.c", &below), ("other.h", ADD)], "CE 0"),
            (&[("sum.c", &opening("data/1.out", "r")), ("1.out", "")], "RE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_file_that_fits_only_with_another_ending_or_from_elsewhere_is_for_review() {
    let review = |change: &str| {
        format!(
            "JE: decide which program counts: `sum.c` (with {change}) would earn 100; `sum.c` earns 0"
        )
    };
    assert_graded(
        &Course::sum(""),
        &[
            (
                &[("sum.c", &including("calc.h")), ("calc.h.txt", ADD)],
                &review("`calc.h.txt` as `calc.h`"),
            ),
            (
                &[("sum.c", &including("../new/calc.h")), ("old/calc.h", ADD)],
                &review("`old/calc.h` as `../new/calc.h`"),
            ),
            (&[("sum.c", &including("calc.h")), ("calc.h.txt", BAD_ADD)], "CE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_python_module_is_found_without_its_folder() {
    if !have("python3") {
        return;
    }
    let packaged = importing("from utils.calc import add");
    let found = |changes: &str| format!("AC 100: judged `sum.py` (with {changes})");
    let opens = |path: &str| format!("import os\nname = 'k'\nopen({path})\n{SUM_PY}");
    let data = format!("{}, {BESIDE}", found("`k.txt` as `data/k.txt`"));
    let guessed = format!("{}, {BESIDE}", found("its data in each folder that it may name"));
    assert_graded(
        &Course::sum(""),
        &[
            (&[("sum.py", &packaged), ("calc.py", ADD_PY)], &found("`calc.py` as `utils/calc.py`")),
            (
                &[
                    ("sum.py", &packaged),
                    ("calc.py", "from utils.core import add"),
                    ("core.py", ADD_PY),
                ],
                &found("`calc.py` as `utils/calc.py`, `core.py` as `utils/core.py`"),
            ),
            (
                &[("sum.py", &packaged), ("calc.py", "from .core import add"), ("core.py", ADD_PY)],
                &found("`calc.py` as `utils/calc.py`, `core.py` as `utils/core.py`"),
            ),
            (
                &[
                    ("sum.py", &format!("import random\nrandom.seed()\n{packaged}")),
                    ("calc.py", ADD_PY),
                    ("__init__.py", ""),
                ],
                &found("`__init__.py` as `utils/__init__.py`, `calc.py` as `utils/calc.py`"),
            ),
            (&[("sum.py", &opens("os.path.join('data', 'k.txt')")), ("k.txt", "")], &data),
            (&[("sum.py", &opens("f'data/{name}.txt'")), ("k.txt", "")], &guessed),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn the_modules_of_other_languages_are_found_without_their_folders() {
    let js = "const { add } = require('./lib/calc');
for (const line of require('fs').readFileSync(0, 'utf8').trim().split('\\n')) console.log(add(...line.split(' ').map(Number)));";
    let rust = "mod utils;\nfn main() { for line in std::io::stdin().lines() { println!(\"{}\", utils::calc::sum(&line.unwrap())); } }";
    let calc_rs = "pub fn sum(line: &str) -> i64 { line.split(' ').map(|it| it.parse::<i64>().unwrap()).sum() }";
    let go = "package main\nimport \"fmt\"\nimport \"hw/calc\"\nfunc main() { var a, b int64; for { if n, _ := fmt.Scan(&a, &b); n < 2 { return }; fmt.Println(calc.Add(a, b)) } }";
    let calc_go = "package calc\nfunc Add(a, b int64) int64 { return a + b }";
    let java = "package app;\nimport util.Calc;\npublic class Sum { public static void main(String[] a) { var in = new java.util.Scanner(System.in); while (in.hasNextLong()) System.out.println(Calc.add(in.nextLong(), in.nextLong())); } }";
    let calc_java = "package util;\npublic class Calc { public static long add(long a, long b) { return a + b; } }";
    let all: [(&str, (super::Files, &str)); 6] = [
        (
            "node",
            (
                &[("sum.js", js), ("calc.js", "exports.add = (a, b) => a + b;")],
                "AC 100: judged `sum.js` (with `calc.js` as `lib/calc.js`)",
            ),
        ),
        (
            "rustc",
            (
                &[("main.rs", rust), ("mod.rs", "pub mod calc;"), ("calc.rs", calc_rs)],
                "AC 100: judged `main.rs` (with `calc.rs` as `utils/calc.rs`, `mod.rs` as `utils/mod.rs`)",
            ),
        ),
        (
            "rustc",
            (
                &[("main.rs", rust), ("utils.rs", "pub mod calc;"), ("calc.rs", calc_rs)],
                "AC 100: judged `main.rs` (with `calc.rs` as `utils/calc.rs`)",
            ),
        ),
        (
            "go",
            (
                &[("sum.go", go), ("go.mod", "module hw\n"), ("add.go", calc_go)],
                "AC 100: judged `sum.go` (with `add.go` as `calc/add.go`)",
            ),
        ),
        ("javac", (&[("Sum.java", java), ("Calc.java", calc_java)], "AC 100")),
        (
            "javac",
            (
                &[
                    ("app/Sum.java", &java.replace("util.Calc", "target.Calc")),
                    ("target/Calc.java", &calc_java.replace("util", "target")),
                ],
                "AC 100",
            ),
        ),
    ];
    let installed = all.iter().filter(|(tool, _)| have(tool)).map(|(_, submission)| *submission);
    assert_graded(&Course::sum(""), &Vec::from_iter(installed));
}

#[test]
fn a_name_is_found_however_its_accents_are_composed() {
    assert_graded(
        &Course::sum(""),
        &[
            (&[("sum.c", &including("größe.h")), ("gro\u{308}ße.h", ADD)], "AC 100"),
            (
                &[
                    ("sum.c", &opening("données/Été.txt", "r")),
                    ("donne\u{301}es/e\u{301}te\u{301}.txt", ""),
                ],
                &format!("AC 100: judged `sum.c`, {BESIDE}"),
            ),
        ],
    );
}

#[test]
fn a_program_keeps_the_empty_folder_that_it_names() {
    let (course, source) = (Course::sum(""), opening("logs/run.log", "w"));
    let kept = format!("AC 100: judged `sum.c` (with the empty folder `logs`), {BESIDE}");
    let made = format!("AC 100: judged `sum.c` (with each folder that it may name), {BESIDE}");
    assert_graded(
        &course,
        &[(&[("sum.c", &source), ("logs/.gitkeep", "")], &kept), (&[("sum.c", &source)], &made)],
    );
}

#[test]
fn a_student_keeps_the_hidden_file_that_a_source_names() {
    let (course, source) = (Course::sum(""), opening(".config", "r"));
    course.write("submissions/a/sum.c", &source).write("submissions/a/.config", "");
    course.write(
        "submissions/b.zip",
        zip(&[("sum.c", &*source), (".config", ""), (".git/sum.c", "")]),
    );
    course.write("submissions/c.c", &source).write("submissions/.config", "");
    course.write("submissions/d/sum.c", SUM_C).write("submissions/d/.env", "");
    let screen = course.grade("").exits(0).stdout;
    assert_eq!(course.scores(), ["a,100,100", "b,100,100", "c,0,0", "d,100,100"]);
    assert!(!screen.contains(".env") && !screen.contains(".git"), "{screen}");
}

#[test]
fn a_lone_document_or_backup_with_source_in_it_is_for_review() {
    let course = Course::sum("");
    course.write("submissions/a/hw1.docx", docx(SUM_C));
    course.write("submissions/b/hw1.docx", docx("a = int(input())\nprint(a + a)"));
    course
        .write("submissions/c/hw1.c.bak", SUM_C)
        .write("submissions/d.zip", zip(&[("hw1.c~", SUM_C)]));
    course.write("submissions/e/hw1.docx", docx("It would take O(n)\nI had no time (sorry)"));
    course.write("submissions/f/sum.c", "int main(").write("submissions/f/sum.c.bak", SUM_C);
    course.write("submissions/g/notes.bak", "to do");
    course.grade("").exits(2).says("hw1.docx may be the program");
    assert_eq!(course.scores(), ["a,,", "b,,", "c,,", "d,,", "e,0,0", "f,0,0", "g,0,0"]);
}

#[test]
fn an_old_document_or_an_archive_under_any_name_is_for_review() {
    let course = Course::sum("");
    course.write("submissions/a/hw1.rtf", r"{\rtf1\f0 a = int(input())\par print(a + a)\par}");
    course.write("submissions/b/hw1.doc", b"\xD0\xCF\x11\xE0a = int(input())\rprint(a + a)\r\x01");
    course.write("submissions/c/hw1.tbz", "BZh91AY&SY").write("submissions/d/hw1", b"\xFD7zXZ\0");
    course.write("submissions/e/hw1.rtf", r"{\rtf1 I had no time (sorry)\par}").grade("").exits(2);
    assert_eq!(course.scores(), ["a,,", "b,,", "c,,", "d,,", "e,0,0"]);
}

#[test]
fn a_document_beside_another_answer_is_for_review_unless_it_tells_of_that_one() {
    if !have("python3") {
        return;
    }
    let (course, greeting) = (super::two_problems(), "word = str('hello')\nprint(word)\n");
    for (student, name, content) in [
        ("a", "q2.docx", docx(greeting)),
        ("b", "q2.txt", greeting.into()),
        ("c", "greet/mine.pdf", Vec::new()),
        ("d", "greet/statement.pdf", Vec::new()),
        ("e", "notes.docx", docx(SUM_C)),
    ] {
        course.write(format!("submissions/{student}/sum.c"), SUM_C);
        course.write(format!("submissions/{student}/{name}"), content);
    }
    course.grade("").exits(2);
    assert_eq!(course.scores(), ["a,,100,", "b,,100,", "c,,100,", "d,0,100,100", "e,0,100,100"]);
}

#[test]
#[ignore = "slow"]
fn a_lost_folder_is_found_in_a_variable_or_by_its_package_file() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("");
    for (student, start) in [
        ("a", "import os\nDATA = 'data'\nopen(os.path.join(DATA, 'k.txt'))"),
        (
            "b",
            "import pathlib\nDATA = pathlib.Path(__file__).parent / 'data'\nopen(DATA / 'k.txt')",
        ),
        ("c", "DATA = 'data'\nopen(f'{DATA}/k.txt')"),
    ] {
        course.write(format!("submissions/{student}/sum.py"), format!("{start}\n{SUM_PY}"));
        course.write(format!("submissions/{student}/k.txt"), "");
    }
    for (student, start) in
        [("d", "from tools import add"), ("e", "import os, tools\nadd = tools.add")]
    {
        course.write(format!("submissions/{student}/sum.py"), importing(start));
        course.write(format!("submissions/{student}/__init__.py"), "from .calc import add\n");
        course.write(format!("submissions/{student}/calc.py"), ADD_PY);
    }
    course.grade("").exits(0);
    assert_eq!(course.scores(), ["a", "b", "c", "d", "e"].map(|it| format!("{it},100,100")));
}

#[test]
#[ignore = "slow"]
fn a_data_file_is_found_however_its_path_is_put_together() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("");
    let starts = [
        ("a", "import os\nopen('maps/' + os.listdir('maps')[0])", "k.txt"),
        ("b", "import os\nos.chdir('data')\nopen('k.txt')", "k.txt"),
        (
            "c",
            "import pathlib\nD = pathlib.Path(__file__).resolve().parent.parent / 'data'\nopen(D / 'k.txt')",
            "k.txt",
        ),
        ("d", "D = ['src', 'main', 'resources']\nopen('/'.join(D + ['k.txt']))", "k.txt"),
        ("e", "D = '..\\\\data\\\\'\nopen(D + 'k.txt')", "../data/k.txt"),
        ("f", "D = 'data'\nopen(D + '/k.txt')", "other.txt"),
        ("g", "D = 'Input Files'\nopen(D + '/k.txt')", "k.txt"),
        ("h", "D = 'data.v2'\nopen(D + '/k.txt')", "k.txt"),
        ("i", "import json\nopen(json.load(open('config.json'))['path'])", "k.txt"),
    ];
    course.write("submissions/i/hw/config.json", r#"{"path": "data/k.txt"}"#);
    for (student, start, data) in starts {
        course.write(format!("submissions/{student}/hw/sum.py"), format!("{start}\n{SUM_PY}"));
        course.write(format!("submissions/{student}/hw/{data}"), "");
    }
    course.grade("").exits(0);
    assert_eq!(
        course.scores().join(" "),
        "a,100,100 b,100,100 c,100,100 d,100,100 e,100,100 f,0,0 g,100,100 h,100,100 i,100,100"
    );
}
