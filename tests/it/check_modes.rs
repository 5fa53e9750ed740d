//! The comparisons that look at a part of the output.

use serde_json::json;

use crate::support::class::{RIGHT, WRONG};
use crate::support::{Course, Output, assert_verdict, utf16};

/// Judges a program that prints `output`.
fn run(check: &str, output: &str, expected: impl AsRef<[u8]>, format: &str) -> Output {
    let course = Course::single(&format!("[check]\n{check}"), output, expected);
    course.judge(&["run", "--format", format, "p", "--", "cat"])
}

#[test]
fn the_keys_combine() {
    for (check, expected, right, wrong) in [
        ("mode = 'numbers'", "3 -4", "a: 3.0, b: -4.", "a: 3, b: 4"),
        ("mode = 'numbers'\ntolerance = 0.01", "2.5", "Mean: 2.501", "Mean: 2.6"),
        ("mode = 'numbers'", "1 .5", "\x1b[1;32m1 \x1b[4m.5\x1b[0m", "\x1b[1m.5"),
        ("mode = 'contains'", "1", "\x1b[32m1\x1b[0m", "\x1b[1;32m2"),
        ("mode = 'contains'", "5\nok", "Sum: 5, ok", "Sum: 15, ok"),
        ("mode = 'contains'\nignore_case = true\ntolerance = 0.01", "x 2.5", "X 2.501!", "y 2.5"),
        (r"extract = 'is (-?\d+)'", "It is 5", "n? Sum is 5.", "It is 5, or is 6"),
        ("extract = 'is (\\w+)'\nignore_case = true", "is odd", "IS ODD", "is even"),
        ("extract = '=(.*)'\nmode = 'numbers'", "x1=5", "2 = 5.0 m", "2 = 6 m"),
        ("ignore_blank_lines = true", "a\nb", "\na\n\nb\n", "a b"),
        ("ignore_blank_lines = true\nmode = 'tokens'", "a\nb", "a b", "ab"),
    ] {
        assert_verdict(&run(check, right, expected, "json").result(), "AC");
        assert_verdict(&run(check, wrong, expected, "json").result(), "WA");
    }
}

#[test]
fn a_failure_shows_the_lines_that_the_program_printed() {
    for check in ["mode = 'numbers'", "mode = 'contains'", r"extract = 'is (\d+)'"] {
        let (output, expected) = ("Welcome!\n\nYour sum is 75.\n", "sum is 5\n");
        let result = run(check, output, expected, "json").result();
        assert_eq!(result["cases"][0]["first_difference"], json!({"line": 3, "column": 13}));
        let screen = run(check, output, expected, "text").exits(1).says("line 3: you print");
        screen.says("1 │ Welcome!").says("- 1 │ sum is 5").says("+ 3 │ Your sum is 75.");
    }
}

#[test]
fn a_setting_that_cannot_work_is_a_spec_error() {
    let long_line = "1.5 ".repeat(101);
    for (check, expected, message) in [
        ("extract = '(a'", "a", "not a usable regular expression"),
        (r"extract = 'is (\d+)'", "five", "matches nothing in the expected output of case 1"),
        ("mode = 'tokens'\nextract = 'is( )'", "is 5", "picks only white space"),
        ("mode = 'numbers'", "five", "no number to compare"),
        ("mode = 'contains'", "\n", "no line to look for"),
        ("mode = 'contains'\ntolerance = 0.1", &long_line, "more than 100 tokens"),
        ("mode = 'exact'\nignore_blank_lines = true", "a", "ignores no line"),
        ("program = 'c.py'\nextract = 'a'", "a", "no effect beside `program`"),
        ("program = 'c.py'\nignore_blank_lines = true", "a", "no effect beside `program`"),
    ] {
        run(check, "", expected, "text").exits(2).says(message).says("^").never_says("five");
    }
}

#[test]
fn an_answer_is_checked_as_it_will_be_read() {
    let check = r"extract = '^is (\d+)\n'";
    run(check, "is 5\n", utf16("is 5\r\n"), "text").exits(0);
    run("mode = 'numbers'", "no primes\n", "", "text").exits(0);
}

#[test]
fn a_changed_pattern_is_not_answered_from_the_cache() {
    let course = Course::class();
    course.write("sum.sh", "while read a b; do echo $((a + b))x; done\n");
    for (pattern, code) in [(r"\d+", 0), (r"\w+", 1)] {
        course.write("problems/sum/problem.toml", format!("[check]\nextract = '{pattern}'"));
        course.judge(&["run", "sum", "sum.sh"]).exits(code);
    }
}

const SPACED: &str = "while read a b; do echo; echo $((a + b)); done\n";
const INDENTED: &str = "while read a b; do echo \"  $((a + b))\"; done\n";
const ASKING: &str = "printf 'Two numbers: '; while read a b; do echo $((a + b)); done\n";

fn class(spec: &str, programs: &[&str]) -> Course {
    let course = Course::class();
    course.write("problems/sum/problem.toml", spec);
    for (index, program) in programs.iter().enumerate() {
        course.write(format!("submissions/s{index}/sum.sh"), format!("# {index}\n{program}"));
    }
    course
}

fn advice(course: &Course) -> Vec<String> {
    course.grade("").exits(0);
    serde_json::from_value(course.report()["warnings"].take()).unwrap()
}

fn accepted(course: &Course) -> usize {
    let report = course.report();
    report["results"].as_array().unwrap().iter().filter(|it| it["verdict"] == "AC").count()
}

/// Asserts that `line` is advised, and that following the advice accepts `count` more students.
#[track_caller]
fn assert_advises(course: &Course, line: &str, count: usize) {
    let warnings = advice(course);
    let lines = line.replace('\n', "` and `");
    let sentence =
        format!("`{lines}` under [check] in problems/sum/problem.toml would accept {count} more");
    assert!(matches!(&warnings[..], [only] if only.contains(&sentence)), "{warnings:?}");
    let before = accepted(course);
    course.write("problems/sum/problem.toml", format!("[check]\n{line}"));
    assert_eq!((advice(course), accepted(course)), (Vec::new(), before + count));
}

#[test]
#[ignore = "slow"]
fn the_instructor_is_told_the_mildest_line_that_accepts_the_most() {
    assert_advises(&class("", &[SPACED, SPACED, RIGHT, WRONG]), "ignore_blank_lines = true", 2);
    assert_advises(&class("", &[SPACED, SPACED, INDENTED, RIGHT]), "mode = \"tokens\"", 3);
    let trailing = "while read a b; do echo \"$((a + b)) \"; done\n";
    assert_advises(&class("[check]\nmode = 'exact'", &[trailing; 2]), "mode = \"lines\"", 2);
    let course = class("", &["echo yes", "echo Yes", "echo YES"]);
    for case in ["sample/1", "basic/1", "secret/1"] {
        course.case("sum", case, "", "YES\n");
    }
    assert_advises(&course, "ignore_case = true", 2);
}

#[test]
fn a_class_that_prompts_is_advised_to_ignore_prompts() {
    assert_advises(&class("", &[ASKING, ASKING, RIGHT]), "prompts = \"ignore\"", 2);
}

#[test]
fn two_lines_are_advised_where_one_would_not_do() {
    let course = class("", &["printf 'n: '; read n; echo yes"; 2]);
    for case in ["sample/1", "basic/1", "secret/1"] {
        course.case("sum", case, "1\n", "YES\n");
    }
    assert_advises(&course, "ignore_case = true\nprompts = \"ignore\"", 2);
}

#[test]
fn advice_counts_what_was_tried_and_reaches_no_student_and_no_score() {
    let half = "read a b; echo; echo $((a + b))\n";
    let course = class("", &[SPACED, SPACED, half]);
    course.grade("").exits(0).says("ignore_blank_lines");
    let counts =
        "accept 2 more of the 3 students who handed it in, and give more points to 1 other";
    assert!(advice(&course)[0].contains(counts));
    assert_eq!(course.scores(), ["s0,0,0", "s1,0,0", "s2,0,0"]);
    assert!(course.read("results/index.html").contains("ignore_blank_lines"));
    for page in ["s0.txt", "s0.html"] {
        assert!(!course.read(format!("results/feedback/{page}")).contains("ignore_blank_lines"));
    }
}

#[test]
#[ignore = "slow"]
fn no_advice_is_given_unless_it_would_accept_half_of_the_class() {
    let wrong_in_the_middle = "read a b; echo; echo $((a + b))\n";
    for programs in [
        &[SPACED, SPACED, RIGHT, RIGHT, RIGHT][..],
        &[WRONG, WRONG, WRONG, SPACED],
        &[wrong_in_the_middle; 3],
        &[SPACED],
    ] {
        assert_eq!(advice(&class("", programs)), [""; 0], "{programs:?}");
    }
}

#[test]
fn no_line_is_advised_that_the_spec_would_refuse() {
    let to_file = format!("{{ {} }} > out.txt", ASKING.replace('\n', ";"));
    assert_eq!(advice(&class("[io]\noutput = 'out.txt'", &[to_file.as_str(); 2])), [""; 0]);
    let course = class("[check]\nprogram = 'same.sh'", &[INDENTED; 2]);
    course.write("problems/sum/same.sh", "cmp -s - \"$2\" && exit 42; exit 43\n");
    assert_eq!((advice(&course), accepted(&course)), (Vec::new(), 0));
}
