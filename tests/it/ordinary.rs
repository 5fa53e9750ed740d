//! Files as people really save them give what clean ones give.

use std::os::unix::process::CommandExt;
use std::process::Command;

use encoding_rs::{GBK, WINDOWS_1252};
use serde_json::json;

use crate::support::class::{HALF, RIGHT, zip};
use crate::support::{Course, Output, SUM_C, assert_verdict, have, utf16};

const CHINESE: &str = "迷宫问题，从左上角走到右下角";
const FRENCH: &str = "café crème à emporter";

fn crlf(text: &str) -> String {
    text.replace('\n', "\r\n")
}

/// `template` as each editor saves it, and the words that stand for its `@` there.
fn saved(template: &str) -> [(&'static str, Vec<u8>); 5] {
    let [chinese, french] = [CHINESE, FRENCH].map(|words| crlf(&template.replace('@', words)));
    [
        (CHINESE, format!("\u{FEFF}{chinese}").into()),
        (CHINESE, GBK.encode(&chinese).0.into()),
        (FRENCH, WINDOWS_1252.encode(french.trim_end()).0.into()),
        (CHINESE, utf16(&chinese)),
        (FRENCH, french.trim_end().encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
}

#[test]
fn specs_arguments_and_statements_are_read_in_any_encoding() {
    for (name, template) in [
        ("problem.toml", "name = \"@\"\npoints = 7\n"),
        ("cases/sample/1.ARGS", "-n \\\n'@'\n"),
        ("Statement.MD", "# @\n\nAdd.\n"),
        ("../../judge.toml", "title = \"@\"\n[limits]\ntime = 3\n"),
    ] {
        let course = Course::sum("");
        let read = |content: &[u8]| {
            course.write(format!("problems/sum/{name}"), content);
            let shown = course.judge(&["show", "sum"]).exits(0).stdout;
            shown + &course.judge(&["list"]).exits(0).stdout
        };
        for (words, content) in saved(template) {
            let clean = read(template.replace('@', words).as_bytes());
            assert!(clean.contains(words), "{clean}");
            assert_eq!(read(&content), clean, "{name}");
        }
    }
}

#[test]
fn names_of_specs_and_cases_may_be_in_upper_case_or_end_in_txt() {
    for (spec, settings) in [("problem.TOML", "Judge.toml"), ("problem.toml.txt", "judge.toml.txt")]
    {
        let course = Course::empty();
        course.write(format!("problems/p/{spec}"), "points = 7").write(settings, "limits.time = 9");
        course.write("problems/p/cases/1.IN", "1 2").write("problems/p/cases/1.ANS", "3");
        let result = course.result("p", "sum.c", SUM_C);
        assert_eq!((&result["score"], &result["limits"]["cpu_ms"]), (&json!(7), &json!(9000.0)));
        course.judge(&["export", "student", "--out", "handout"]).exits(0);
        assert!(course.read("handout/judge.toml").contains("time = 9"));
    }
}

#[test]
fn a_strange_space_or_line_end_in_a_spec_is_named() {
    for (spec, words) in [
        ("points =\u{A0}7", "no-break or full-width space"),
        ("points\u{3000}= 7", "no-break or full-width space"),
        ("name = \"é\"\rpoints = 7\r", "LF or CRLF"),
        ("points ＝ 7", "key = value"),
    ] {
        Course::sum(spec).judge(&["list"]).exits(2).says("problem.toml:1:").says(words);
    }
}

#[test]
#[ignore = "slow"]
fn sources_of_every_language_are_read_in_any_encoding() {
    // Each way of saving gives one of two texts, so a language costs two builds.
    for (tool, file, template) in [
        ("cc", "a.C", "// @\nint puts(const char *);\nint main(void) { puts(\"@\"); }\n"),
        ("c++", "a.CPP", "// @\n#include <cstdio>\nint main() { std::puts(\"@\"); }\n"),
        ("rustc", "a.RS", "// @\nfn main() { println!(\"@\"); }\n"),
        ("python3", "a.PY", "#!/usr/bin/env python3\n# @\nprint('@')\n"),
        ("node", "a.JS", "#!/usr/bin/env node\n// @\nconsole.log('@')\n"),
        (
            "go",
            "a.GO",
            "// @\npackage main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"@\") }\n",
        ),
        (
            "javac",
            "A.JAVA",
            "// @\nclass A { public static void main(String[] a) { System.out.print(\"@\"); } }\n",
        ),
    ] {
        for (words, source) in saved(template).into_iter().filter(|_| have(tool)) {
            let course = Course::single("limits.time = 20", "", words);
            course.write(file, source).judge(&["run", "p", file]).exits(0);
        }
    }
}

#[test]
fn a_pasted_comment_or_a_stale_declaration_does_not_garble_a_source() {
    if !have("python3") {
        return;
    }
    let course = Course::single("", "", "2\n");
    let pasted = [&GBK.encode("# 求和\n").0, "print(len('你好'))\n".as_bytes()].concat();
    assert_verdict(&course.result("p", "a.py", pasted), "AC");
    assert_verdict(&course.result("p", "a.py", utf16("# coding: gbk\r\nprint(2)\r\n")), "AC");
}

#[cfg(target_os = "linux")]
#[test]
fn executables_in_a_zip_run_or_are_named_as_foreign_and_never_score_zero() {
    let course = Course::sum("");
    course.write("sum.c", SUM_C);
    assert!(Command::new("cc").arg("sum.c").current_dir(course.root()).status().unwrap().success());
    let native = std::fs::read(course.path("a.out")).unwrap();
    let mut for_mips = native.clone();
    for_mips[18] = 8;
    let class = zip(&[
        ("ada/sum", native),
        ("bo/sum", crlf(&format!("\u{FEFF}#!/bin/sh\n{RIGHT}")).into()),
        ("cy/sum", b"\xCF\xFA\xED\xFE\x0C\0\0\x01".into()),
        ("di/sum.EXE", b"MZ\x90\0\x03\0\0\0".into()),
        ("ed/sum", for_mips),
    ]);
    let graded = course.write("CLASS.ZIP", class).grade("CLASS.ZIP").exits(2);
    graded.says("macOS").says("Windows").says("another kind of processor");
    assert_eq!(course.scores(), ["ada,100,100", "bo,100,100", "cy,,", "di,,", "ed,,"]);
}

#[cfg(target_os = "linux")]
#[test]
fn cases_named_in_gbk_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let course = Course::sum("");
    for name in ["样例.in", "样例.out", "边界.in", "边界.out"] {
        let path = format!("problems/sum/cases/{name}");
        course.write(std::ffi::OsStr::from_bytes(&GBK.encode(&path).0), "");
    }
    course
        .write("sum.c", SUM_C)
        .judge(&["run", "--case=样例", "--case=边界"])
        .exits(0)
        .says("2 of 2");
}

#[test]
fn a_read_only_course_in_a_chinese_path_with_spaces_is_judged() {
    let (outer, course) = (Course::empty(), "数据 结构 (秋)");
    outer.write(format!("{course}/problems/求 和/problem.toml"), "");
    outer.write(format!("{course}/problems/求 和/cases/样例 1.in"), "1 2\n");
    outer.write(format!("{course}/problems/求 和/cases/样例 1.out"), "3\n");
    outer.write(format!("{course}/problems/求 和/solutions/reference.c"), SUM_C);
    outer.write(format!("{course}/submissions/张 三/求 和.c"), SUM_C);
    // Root may write anywhere, and an ordinary user may not reach the binary where it was built.
    std::fs::copy(env!("CARGO_BIN_EXE_judge"), outer.path("judge")).unwrap();
    let chmod = |mode, path| {
        assert!(Command::new("chmod").args(["-R", mode]).arg(path).status().unwrap().success());
    };
    chmod("a+rwX", outer.path(""));
    chmod("a-w", outer.path(course));
    let outputs = ["run --reference", "verify", "grade", "grade --out ../成绩"].map(|words| {
        let mut judge = Command::new(outer.path("judge"));
        judge.args(words.split(' ')).current_dir(outer.path(course)).env_remove("GITHUB_ACTIONS");
        judge.env("JUDGE_CACHE_DIR", outer.path("缓 存")).env("HOME", outer.root());
        if rustix::process::geteuid().is_root() {
            judge.uid(65534).gid(65534);
        }
        Output::of(&mut judge)
    });
    chmod("u+w", outer.path(course));
    let [run, verify, refused, graded] = outputs;
    run.exits(0).says("样例 1");
    verify.exits(0);
    refused.exits(2).says("cannot create results").says("--out");
    graded.exits(0);
    assert!(outer.read("成绩/gradebook.csv").contains("张 三,100,100"));
}

#[test]
fn tables_are_read_in_any_encoding_and_an_export_comes_back_in_its_own() {
    let course = Course::class();
    let export = |score| format!("Term 1;;\n;;\nNAME;id;SUM\n\n@;007;{score}\nBo Sample;008;3,5\n");
    let rosters = saved("Class list\t\n\nname\tID\n@\t007\n");
    let adjustments = saved("STUDENT;PROBLEM;SCORE;NOTE\n;;;\n007;sum;72,5;@\n");
    let exports = saved(&export("")).into_iter().zip(saved(&export("72,5")));
    course.write("submissions/007/sum.sh", HALF);
    for (((words, roster), (_, adjust)), ((_, export), (_, filled))) in
        rosters.into_iter().zip(adjustments).zip(exports)
    {
        course.write("r.TSV", roster).write("a.CSV", adjust).write("e.CSV", export);
        course.grade("--roster r.TSV --adjust a.CSV --gradebook e.CSV").exits(0);
        let note = format!("sum: adjusted from 50 ({words})");
        assert_eq!(course.gradebook(), [["'007", "72.5", "72.5", "", &note]]);
        assert_eq!(std::fs::read(course.path("results/upload.csv")).unwrap(), filled);
    }
}
