//! Code that was handed in and never ran holds back a zero.

use super::SUM_PY;
use super::lost_files::docx;
use crate::support::class::{HALF, RIGHT, WRONG};
use crate::support::{Course, have};

const STARTER: &str = "import sys\nfor line in sys.stdin: print(0)\n";

/// The score of each student, where a review is `JE`.
pub fn totals(course: &Course) -> String {
    course.grade("");
    let rows = course.gradebook();
    Vec::from_iter(rows.iter().map(|row| if row[1].is_empty() { "JE" } else { &row[1] })).join(" ")
}

#[test]
#[ignore = "slow"]
fn a_document_with_code_that_no_source_has_is_for_review() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("");
    let notebook = serde_json::json!({"cells": [{"cell_type": "code", "source": [SUM_PY]}]});
    for (name, content, has_starter) in [
        ("a/hw1.txt", format!("Ada Example\n{SUM_PY}").into(), false),
        ("b/hw1.md", format!("```python\n{SUM_PY}```").into(), false),
        ("c/hw1.pages", Vec::new(), false),
        ("d/sum.py", docx(SUM_PY), false),
        ("e/sum.docx", docx(SUM_PY), true),
        ("f/sum.ipynb", notebook.to_string().into(), true),
        ("g/my answer.txt", SUM_PY.into(), true),
        ("h/notes.docx", docx(&format!("{STARTER}{STARTER}")), true),
        ("i/README.md", SUM_PY.into(), true),
        ("j/sum.txt", SUM_PY.replace("sum(", "min(").into(), false),
        ("k/hw1.docx", docx("def add(a, b):\n  t = a + b\n  return t"), true),
        ("l/settings.txt", "mode = fast\nsize = large\n".into(), true),
        ("m/solution.md", format!("```python\n{SUM_PY}```").into(), true),
        ("n/docs/usage.md", SUM_PY.into(), true),
        ("o/DESIGN.md", "- read_numbers()\n    - add(a, b)\nI changed main()\n".into(), true),
        ("p/hw1.Smith", SUM_PY.into(), false),
        ("q/.py", SUM_PY.into(), false),
        ("r/retrospective.md", SUM_PY.into(), false),
        ("s/sum.py.save", SUM_PY.into(), true),
        ("t/hw1.Smith", "I ran out of time.".into(), false),
    ] {
        course.write(format!("submissions/{name}"), content);
        if has_starter {
            course.write(format!("submissions/{}/sum.py", &name[..1]), STARTER);
        }
    }
    assert_eq!(totals(&course), "JE JE JE JE JE JE JE 0 0 0 JE 0 JE 0 0 JE JE JE JE 0");
}

#[test]
fn a_problem_that_names_its_files_has_documents_read_too() {
    let course = Course::sum("submit = ['sum.py']");
    course.write("submissions/a/sum.py", "").write("submissions/a/hw1.pdf", pdf(SUM_PY));
    course.write("submissions/b/sum.py", "").write("submissions/b/notes.md", "No time.");
    assert_eq!(totals(&course), "JE 0");
}

#[test]
fn a_starter_that_was_edited_among_the_problems_is_for_review() {
    let course = Course::sum("");
    course.write("problems/sum/starter.py", STARTER);
    for (student, source) in [("a", SUM_PY), ("b", &STARTER.replace('\n', "\r\n"))] {
        course.write(format!("submissions/{student}/problems/sum/problem.toml"), "");
        course.write(format!("submissions/{student}/problems/sum/starter.py"), source);
    }
    assert_eq!(totals(&course), "JE 0");
}

#[test]
fn later_work_under_a_students_name_is_tried_for_them_without_a_roster() {
    let course = Course::class();
    for (name, source) in [
        ("ada", HALF),
        ("resubmissions/ada", RIGHT),
        ("bob", RIGHT),
        ("resubmissions/bob", HALF),
        ("cyd", WRONG),
        ("cyd_late", HALF),
        ("dee", WRONG),
        ("regrades/dee", RIGHT),
        ("eve", WRONG),
    ] {
        course.write(format!("submissions/{name}/sum.sh"), source);
    }
    course.grade("").exits(2).says("resubmissions/ada");
    let scores = course.scores();
    assert_eq!(
        scores[..6],
        ["ada,,", "bob,100,100", "cyd,,", "cyd_late,50,50", "dee,,", "eve,0,0"]
    );
}

#[test]
fn later_work_may_lack_the_label_of_the_class_or_add_to_a_name() {
    let course = Course::class();
    let first = ["hw1-ada", "hw1-bob", "hw1-dee", "hw1-eve", "hw1-fay", "hw1-student1"];
    let later = ["hw1-ada-1", "late/bob", "dee_resub", "hw1-eve - Copy", "hw1-student10"];
    for (names, source) in [(&first[..], WRONG), (&later, RIGHT)] {
        for name in names {
            course.write(format!("submissions/{name}/sum.sh"), source);
        }
    }
    course.grade("").exits(2);
    let mut scores = course.scores();
    scores.retain(|row| !row.ends_with(",100,100"));
    let expected = "hw1-ada,, hw1-bob,, hw1-dee,, hw1-eve,, hw1-fay,0,0 hw1-student1,0,0";
    assert_eq!(scores.join(" "), expected);
}

#[test]
fn a_document_that_was_handed_out_holds_back_no_zero() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("");
    for (student, source) in [("a", SUM_PY), ("b", STARTER), ("c", STARTER)] {
        course.write(format!("submissions/{student}/sum.py"), source);
        course.write(format!("submissions/{student}/hw1.docx"), docx("x = int(input())\nprint(x)"));
    }
    assert_eq!(totals(&course), "100 0 0");
}

#[test]
#[ignore = "slow"]
fn code_or_a_link_that_was_typed_into_any_lms_is_for_review() {
    if !have("python3") {
        return;
    }
    let (course, link) = (Course::sum(""), "It is at https://example.org/sum");
    for (student, comment, file) in [
        ("a", SUM_PY, "report.pdf"),
        ("b", SUM_PY, "sum.py"),
        ("c", link, "report.pdf"),
        ("d", "Thanks to https://stackoverflow.com/q/1", "sum.py"),
    ] {
        let start = format!("submissions/Lab_{student}_attempt_2025-10-10-09-05-00");
        course.write(
            format!("{start}.txt"),
            format!("Name: X ({student})\n\nComments:\n{comment}\n"),
        );
        course.write(format!("{start}_{file}"), "");
    }
    assert_eq!(totals(&course), "JE JE JE 0");

    let (course, half) = (Course::sum(""), "print(sum(map(int, input().split())))\n");
    for (student, text, source) in [
        ("A_1", format!("Use this:\n{SUM_PY}"), half),
        ("B_2", SUM_PY.into(), half),
        ("C_3", half.into(), half),
        ("D_4", "def add(a, b):\n  return a + b\n".into(), STARTER),
    ] {
        course.write(format!("submissions/{student}_assignsubmission_file/sum.py"), source);
        course.write(
            format!("submissions/{student}_assignsubmission_onlinetext/onlinetext.html"),
            text,
        );
    }
    assert_eq!(totals(&course), "JE JE 50 JE");

    let course = Course::sum("");
    let rows = [("Example, Ada", SUM_PY), ("Sample, Bob", "Thanks"), ("Tester, Cy", link)].map(
        |(name, text)| {
            format!("<tr><td><b>{name}</b></td></tr><tr><td><b>Comments:</b><br>{text}</td></tr>")
        },
    );
    course.write("submissions/index.html", rows.concat());
    for name in ["1-5 - Ada Example", "2-5 - Bob Sample"] {
        course.write(format!("submissions/{name} - Oct 1, 2025 900 AM/sum.py"), STARTER);
    }
    assert_eq!(totals(&course), "JE 0 JE");
}

#[test]
#[ignore = "slow"]
fn a_program_for_a_later_java_is_never_a_zero() {
    if !have("javac") {
        return;
    }
    let course = Course::sum("[limits]\ntime = '20s'");
    let body = "var in = new java.util.Scanner(System.in);\n\
        while (in.hasNextLong()) System.out.println(in.nextLong() + in.nextLong());";
    course.write(
        "submissions/a/Sum.java",
        format!("class Sum {{ static void main() {{ {body} }} }}"),
    );
    course.write(
        "submissions/b/Sum.java",
        format!("class Sum {{ static void main() {{ {body} f() }} }}"),
    );
    let totals = totals(&course);
    assert!(["JE 0", "100 0"].contains(&&*totals), "{totals}");
}

/// A PDF of one page, which shows `text` without marking its line ends.
fn pdf(text: &str) -> Vec<u8> {
    let escaped = text.replace('(', "\\(").replace(')', "\\)");
    let lines = String::from_iter(escaped.lines().map(|line| format!("0 -14 Td ({line}) Tj ")));
    let content = format!("BT /F1 12 Tf 72 720 Td {lines}ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>"
            .into(),
        format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>".into(),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let end = format!("trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len());
    format!("{file}xref\n0 6\n0000000000 65535 f \n{table}{end}").into()
}

#[test]
fn code_in_a_pdf_is_for_review_and_prose_is_not() {
    if !have("python3") {
        return;
    }
    let course = Course::sum("");
    let in_c = "#include <stdio.h>\nint main(void) {\n  puts(\"3\");\n}";
    for (name, content, has_starter) in [
        ("a/hw1.pdf", pdf(SUM_PY), false),
        ("b/sum.pdf", pdf(in_c), true),
        (
            "c/hw1.pdf",
            pdf("My main() reads the input with scanf();\nI ran out of time (sorry)."),
            false,
        ),
        ("d/sum.pdf", pdf(STARTER), true),
        ("e/hw1.pdf", pdf(SUM_PY)[..90].to_vec(), true),
    ] {
        course.write(format!("submissions/{name}"), content);
        if has_starter {
            course.write(format!("submissions/{}/sum.py", &name[..1]), STARTER);
        }
    }
    assert_eq!(totals(&course), "JE JE 0 0 0");
}
