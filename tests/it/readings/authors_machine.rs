//! A program that fails for want of something that its author's machine had is tried with it.

use super::{SUM_PY, assert_graded};
use crate::support::{Course, SUM_C, have};

const BESIDE: &str = "with the files that were handed in beside it";
const ADD_RS: &str =
    "pub fn add(line: &str) -> i64 { line.split(' ').map(|it| it.parse::<i64>().unwrap()).sum() }";

fn main_rs(start: &str, call: &str) -> String {
    format!(
        "{start}\nuse std::io;\nfn main() {{ for line in io::stdin().lines() {{ println!(\"{{}}\", {call}(&line.unwrap())); }} }}"
    )
}

/// Grades a class of these submissions, and gives each score, or `JE`.
fn totals(course: &Course, submissions: &[&[(&str, &str)]]) -> String {
    for (files, student) in submissions.iter().zip('a'..) {
        for (name, text) in *files {
            course.write(format!("submissions/{student}/{name}"), text);
        }
    }
    super::unread::totals(course)
}

#[test]
#[ignore = "slow"]
fn an_absolute_path_leads_into_the_submission() {
    let opening = |path: &str| {
        SUM_C.replace("{ long", &format!("{{ if (!fopen(\"{path}\", \"r\")) return 1; long"))
    };
    let (windows, unix) = (opening(r"C:\\Users\\ada\\k.txt"), opening("/home/ada/hw/data/k.txt"));
    assert_graded(
        &Course::sum(""),
        &[
            (
                &[("sum.c", &windows), ("k.txt", "")],
                &format!(
                    r"AC 100: judged `sum.c` (with `C:\\Users\\ada\\k.txt` as `k.txt`), {BESIDE}"
                ),
            ),
            (
                &[("src/sum.c", &unix), ("data/k.txt", "")],
                &format!(
                    "AC 100: judged `src/sum.c` (with `/home/ada/hw/data/k.txt` as `../data/k.txt`), {BESIDE}"
                ),
            ),
            (&[("sum.c", &unix)], "RE 0"),
            (&[("sum.c", &opening("/home/ada/1.out")), ("1.out", "")], "RE 0"),
        ],
    );
    let named = Course::sum("submit = ['sum.c', 'k.txt']");
    assert_eq!(totals(&named, &[&[("sum.c", &unix), ("k.txt", "")]]), "100");
}

#[test]
#[ignore = "slow"]
fn a_script_has_its_home_and_the_folders_that_it_writes_to() {
    if !have("python3") {
        return;
    }
    let sources = [
        "import os\nos.chdir(r'D:\\Users\\ada\\hw')\nopen('k.txt')",
        "HOME = '/Users/ada/hw/'\nopen(HOME + 'data/k.txt')",
        "open('/content/drive/run.log', 'w')",
        "OUT = 'out'\nopen(f'{OUT}/run.log', 'w')",
        "import os\nopen(os.path.join('out', 'logs', 'run.log'), 'w')",
        "open('C:\\Users\\ada\\run.log', 'w')",
        "open('out/k.txt')",
    ];
    let sources = sources.map(|start| format!("{start}\n{SUM_PY}"));
    let mut class = sources.each_ref().map(|source| vec![("sum.py", &**source)]);
    class[..2].iter_mut().for_each(|files| files.push(("k.txt", "")));
    let class = class.each_ref().map(Vec::as_slice);
    assert_eq!(totals(&Course::sum(""), &class), "100 100 100 100 100 0 0");
}

#[test]
#[ignore = "slow"]
fn an_absolute_path_may_be_put_together_or_kept_in_settings() {
    if !have("python3") {
        return;
    }
    let sources = [
        "name = 'k1.txt'\nopen(f'/Users/ada/hw/{name}').read()",
        "open('/Users/ada/hw/%s' % 'k1.txt').read()",
        "open('/Users/ada/hw/k' + str(1) + '.txt')",
        r"open('C:\\Users\\ada' + '\\k1.txt')",
        "open(\"/Users/ada/Ada's work/k1.txt\")",
        "import json\nopen(json.load(open('a.json'))['k'])",
        "open(open('a.ini').read().split()[-1], 'w')",
    ];
    let sources = sources.map(|start| format!("{start}\n{SUM_PY}"));
    let mut class = sources.each_ref().map(|source| vec![("sum.py", &**source), ("k1.txt", "")]);
    class[5].push(("a.json", r#"{"k": "/Users/ada/hw/k1.txt"}"#));
    class[6].push(("a.ini", "[a]\nlog = logs/run.log\n"));
    let includes = format!("#include \"C:\\Users\\ada\\grid.h\"\n{SUM_C}");
    let mut class = Vec::from_iter(class.iter().map(Vec::as_slice));
    let in_c = [("sum.c", &*includes), ("grid.h", "")];
    class.push(&in_c);
    assert_eq!(totals(&Course::sum(""), &class), ["100"; 8].join(" "));
}

#[test]
#[ignore = "slow"]
fn a_cases_file_goes_before_the_students_copy_and_its_folder_is_not_supplied() {
    if !have("python3") {
        return;
    }
    let course = Course::class();
    std::fs::remove_dir_all(course.path("problems/sum/cases")).unwrap();
    let case = "[[case]]\nfiles = { 'data/n.txt' = '7' }\ncreates = { 'out/r.txt' = '7' }\n";
    course.write("problems/sum/cases/basic/cases.toml", case);
    let copy = |start: &str, path: &str| {
        format!("import os\n{start}\nopen('out/r.txt', 'w').write(open({path}).read())")
    };
    let file = copy("os.mkdir('out')", "'/Users/ada/hw/data/n.txt'");
    let folder = copy("os.mkdir('out')", "'/Users/ada/hw/data/' + 'n.txt'");
    let (forgot, stale) = (copy("", "'data/n.txt'"), ("data/n.txt", "1"));
    let class: [&[_]; 5] = [
        &[("sum.py", &*file)],
        &[("src/sum.py", &*file), stale],
        &[("src/sum.py", &*folder), stale],
        &[("sum.py", &*forgot)],
        &[("sum.py", &*forgot), ("r.txt", "7")],
    ];
    assert_eq!(totals(&course, &class), "100 100 100 0 0");
}

#[test]
#[ignore = "slow"]
fn a_go_module_needs_no_manifest() {
    if !have("go") {
        return;
    }
    let main = "package main\nimport \"fmt\"\nimport \"example.org/hw/internal/calc\"\nfunc main() { var a, b int64; for { if n, _ := fmt.Scan(&a, &b); n < 2 { return }; fmt.Println(calc.Add(a, b)) } }";
    let calc = "package calc\nfunc Add(a, b int64) int64 { return a + b }";
    let (root, runs) = (main.replace("/hw/internal", ""), main.replace("main()", "run()"));
    let start = ("main.go", "package main\nfunc main() { run() }");
    let class: [&[_]; 5] = [
        &[("cmd/sum/main.go", &*root), ("add.go", calc), ("go.mod", "module example.org/calc\n")],
        &[("cmd/sum/main.go", &*root), ("add.go", calc)],
        &[start, ("run.go", &*runs.replace("l/calc", "l/util")), ("internal/util/add.go", calc)],
        &[("cmd/main.go", main), ("internal/calc/add.go", calc)],
        &[("main.go", main), ("add.go", calc), ("go (1).mod", "module example.org/hw\n")],
    ];
    assert_eq!(totals(&Course::sum(""), &class), "100 100 100 100 100");
}

#[test]
#[ignore = "slow"]
fn a_crate_needs_neither_its_manifest_nor_its_folders() {
    if !have("cargo") {
        return;
    }
    let (library, modules) = (main_rs("", "hw1::add"), main_rs("mod calc;\nmod log;", "log::show"));
    let show = "pub fn show(line: &str) -> i64 { crate::calc::add(line) }";
    let (start, run) =
        ("mod cli;\nfn main() { cli::run() }", library.replace("fn main", "pub fn run"));
    let class: [&[_]; 4] = [
        &[("src/bin/sum.rs", &*library), ("src/lib.rs", ADD_RS)],
        &[("main.rs", start), ("cli.rs", &*run), ("lib.rs", ADD_RS)],
        &[("main.rs", &*library), ("lib.rs", ADD_RS)],
        &[("main.rs", &*modules), ("mod.rs", show), ("mod (1).rs", ADD_RS)],
    ];
    assert_eq!(totals(&Course::sum(""), &class), "100 100 100 100");

    let canvas = Course::sum("");
    for (upload, (name, text)) in (901..).zip([
        ("Cargo.toml", "[package]\nname = 'hw1'\nedition = '2021'\n"),
        ("main.rs", &*main_rs("", "hw1::log::show")),
        ("lib.rs", "mod calc;\npub mod log;"),
        ("mod.rs", ADD_RS),
        ("mod-1.rs", show),
    ]) {
        canvas.write(format!("submissions/exampleada_4021_{upload}_{name}"), text);
    }
    assert_eq!(totals(&canvas, &[]), "100");
}

#[test]
#[ignore = "slow"]
fn a_library_that_only_the_students_build_names_is_for_review() {
    if !have("cmake") || !have("make") {
        return;
    }
    let lists = ("CMakeLists.txt", "project(a NONE)\nfind_package(zzfmt REQUIRED)\n");
    let review = |name| {
        format!(
            "JE: `sum.c` may be the program, but it needs {name}, which is not installed here; without it the score is 0"
        )
    };
    let calls = format!("int zz(void);\nint f(void) {{ return zz(); }}\n{SUM_C}");
    assert_graded(
        &Course::sum(""),
        &[
            (&[("sum.c", &format!("#include \"zz.h\"\n{SUM_C}")), lists], &review("zzfmt")),
            (&[("sum.c", &calls), ("Makefile", "sum:\n\tcc sum.c -o sum -lzz")], &review("-lzz")),
            (&[("sum.c", "int main("), lists], "CE 0"),
            (&[("sum.c", "int main(void) { total = 0; }"), lists], "CE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_dependency_of_maven_or_gradle_is_for_review_if_the_program_uses_it() {
    if !have("javac") {
        return;
    }
    let class = |start: &str, statement: &str| {
        format!(
            "package org.example;\n{start}\nclass Sum {{ public static void main(String[] x) throws Exception {{ {statement} }} }}"
        )
    };
    let pom = "<project><dependency><groupId>org.xerial</groupId>\n<artifactId>sqlite-jdbc</artifactId></dependency></project>";
    let (pom, gradle) =
        (("pom.xml", pom), ("build.gradle", "implementation 'org.example:course:1'"));
    let submissions: [&[_]; 3] = [
        &[("Sum.java", &*class("", "Class.forName(\"org.sqlite.JDBC\");")), pom],
        &[("Sum.java", &*class("import org.example.course.In;", "")), gradle],
        &[("Sum.java", &*class("import java.utils.*;", "")), pom, gradle],
    ];
    let course = Course::sum("[limits]\ntime = '20s'");
    assert_eq!(totals(&course, &submissions), "JE JE 0");
    assert!(course.report()["warnings"].to_string().contains("org.xerial:sqlite-jdbc is not"));
}

#[test]
fn data_is_found_and_read_as_on_windows() {
    let opening = |path: &str| format!("import os\nn = 'words'\nopen({path})\n{SUM_PY}");
    let paths =
        ["os.path.join('Data', 'Words.txt')", "'data/' + n.title() + 'X'", r"f'data\\{n}.txt'"];
    let [joined, absent, filled] = paths.map(opening);
    let (by_stem, words) = (opening("n + '.txt'"), ("data/words.txt", ""));
    let reads_line = SUM_C.replace(
        "{ long",
        "{ char w[9]; fgets(w, 9, fopen(\"op.txt\", \"r\")); if (w[1] != '\\n') return 1; long",
    );
    let course = Course::sum("");
    let reads = |more| format!("assert open('w.csv'{more}).read() == 'café'\n{SUM_PY}");
    for (student, more) in [("x", ""), ("y", ", encoding='cp1252'")] {
        course.write(format!("submissions/{student}/sum.py"), reads(more));
        course.write(format!("submissions/{student}/w.csv"), b"caf\xE9");
    }
    let class: [&[_]; 6] = [
        &[("sum.py", &*joined), words],
        &[("sum.py", &absent), words],
        &[("sum.py", &filled), words],
        &[("sum.py", &by_stem), ("Words.txt", "")],
        &[("sum.c", &reads_line), ("op.txt", "+\r\n")],
        &[("sum.c", &reads_line), ("op.txt", "++\r\n")],
    ];
    assert_eq!(totals(&course, &class), "100 0 100 100 100 0 100 100");
    let by_path = reads_line.replace("op.txt", "C:/Users/ada/op.txt");
    let built =
        [[("sum.c", &*by_path), ("op.txt", "+\r\n")], [("sum.c", &by_path), ("op.txt", "++")]];
    let course = Course::sum("[build]\ncommand = 'cc sum.c -o sum'");
    assert_eq!(totals(&course, &built.each_ref().map(|it| &it[..])), "100 0");
}
