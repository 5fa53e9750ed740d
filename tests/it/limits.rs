//! What is too large, too deep or absurd is refused with its limit, and nothing ends in a panic.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use crate::support::class::{RIGHT, zip};
use crate::support::{Course, Output};

const MIB: u64 = 1 << 20;

/// A class of one, whose program is also the reference and lies in the current folder.
fn course() -> Course {
    let course = Course::class();
    for file in ["sum.sh", "submissions/ada/sum.sh", "problems/sum/solutions/reference.sh"] {
        course.write(file, RIGHT);
    }
    course
}

fn judge(course: &Course, words: &str) -> Output {
    Output::of(course.command().args(words.split(' ')))
}

#[test]
#[ignore = "slow"]
fn a_file_past_its_limit_is_refused_without_being_read_whole() {
    for (file, words, limit) in [
        ("judge.toml", "list", "1 MiB"),
        ("problems/sum/problem.toml", "list", "1 MiB"),
        ("problems/sum/cases/sample/1.args", "list", "1 MiB"),
        ("problems/k/problem.yaml", "list", "1 MiB"),
        ("problems/sum/statement.md", "show sum", "4 MiB"),
        ("big.csv", "grade --roster big.csv", "16 MiB"),
        ("big.csv", "grade --adjust big.csv", "16 MiB"),
        ("big.csv", "grade --gradebook big.csv", "16 MiB"),
        ("big.sh", "run sum big.sh", "64 MiB"),
        ("big.txt", "run sum sum.sh --input big.txt", "256 MiB"),
    ] {
        let course = course();
        // A sparse file: it takes no room on the disk, and more than any memory.
        File::create(course.write(file, "").path(file)).unwrap().set_len(500_000 * MIB).unwrap();
        judge(&course, words).exits(2).says(file).says(&format!("larger than {limit}"));
    }
}

#[test]
fn a_row_wider_than_any_spreadsheet_is_refused() {
    let course = course();
    let grade = |columns: usize| {
        let roster = format!("name,id\nada{}\n", ",".repeat(columns - 1));
        course.write("roster.csv", roster).grade("--roster roster.csv")
    };
    grade(16_384).exits(0);
    grade(16_385).exits(2).says("roster.csv:2: a row has more than 16384 columns");
}

#[test]
fn deep_nesting_is_refused() {
    let deep = |start: &str, level: &str| start.to_owned() + &level.repeat(20_000);
    for spec in [deep("a = ", "["), deep("a = ", "{a = "), deep("", "a.") + "a = 1"] {
        Course::sum(&spec).judge(&["list"]).exits(2).says("problem.toml:1:").says("depth");
    }
    for spec in [deep("name: ", "["), deep("name: ", "{a: "), deep("source:\n", "- ")] {
        let course = Course::empty();
        course.write("problems/k/problem.yaml", spec).judge(&["list"]).exits(2).says("too deeply");
    }
    let course = course();
    course.write("report.json", deep("{\"a\":", "["));
    judge(&course, "merge report.json --out merged").exits(2).says("not a whole report");
    course.write("problems/sum/statement.md", deep("", "> ") + "deep");
    judge(&course, "show sum").exits(0).says("deep");
}

#[test]
fn a_student_past_a_limit_has_no_score_and_costs_nobody_else_theirs() {
    let course = course();
    let nested = |depth| (1..depth).fold(zip(&[("sum.sh", RIGHT)]), |it, _| zip(&[("a.zip", it)]));
    course.write("submissions/bo/a.zip", nested(3)).write("submissions/cy/a.zip", nested(4));
    course.write(format!("submissions/di/{}sum.sh", "a/".repeat(16)), RIGHT);
    course.write(format!("submissions/ed/{}sum.sh", "a/".repeat(18)), RIGHT);
    course.grade("").exits(2).says("nested deeper than the limit").says("16 levels");
    assert_eq!(course.scores(), ["ada,100,100", "bo,100,100", "cy,,", "di,100,100", "ed,,"]);
}

#[test]
fn a_named_pipe_for_a_spec_or_a_case_is_refused_and_not_waited_for() {
    for file in ["judge.toml", "problems/sum/problem.toml", "problems/sum/cases/basic/1.in"] {
        let course = course();
        std::fs::remove_file(course.path(file)).unwrap();
        assert!(Command::new("mkfifo").arg(course.path(file)).status().unwrap().success());
        judge(&course, "list").exits(2).says("not a regular file");
    }
}

#[test]
fn absurd_numbers_are_refused_with_the_range_or_just_work() {
    let (course, most) = (course(), u64::MAX);
    course.write("problems/sum/generator.sh", "echo 1 2");
    for (words, range) in [
        ("run --time-limit=1e300", "24 hours"),
        ("run --memory-limit=1e300", "1024 GiB"),
        ("run --time-factor=inf", "0.01 to 1000"),
        ("run --min-score=nan", "0 to 100"),
        (&format!("grade --shard=1/{most}"), "10000"),
    ] {
        judge(&course, words).exits(2).says(range);
    }
    for words in [
        format!("grade --no-cache -j{most}"),
        format!("stress sum sum.sh --inputs=3 --seed={most} --max-size={most}"),
        "run --time-limit=86400 --time-factor=1000 --memory-limit=1024G".into(),
    ] {
        judge(&course, &words).exits(0);
    }
    for columns in ["1", "65535"] {
        Output::of(course.command().env("COLUMNS", columns).arg("grade")).exits(0);
    }
    for spec in ["points = 1e308", "points = nan", "check.tolerance = inf"] {
        Course::sum(spec).judge(&["list"]).exits(2).says("0 to 1000000000");
    }
}

#[test]
fn no_command_minds_a_closed_pipe() {
    let course = course();
    for (words, code) in [
        ("--help", 0),
        ("--version", 0),
        ("man", 0),
        ("completions zsh", 0),
        ("schema report", 0),
        ("cache", 0),
        ("grade", 0),
        ("grade --format=json --shard=1/1 --out=shard", 0),
        ("merge shard --out=merged", 0),
        ("verify", 0),
        ("answers", 0),
        ("stress sum sum.sh --inputs=1", 0),
        ("export student --out=handout", 0),
        ("new other", 0),
        ("run nothing", 2),
        ("--nothing", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut judge = course.command();
        judge.args(words.split(' ')).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(judge.status().unwrap().code(), Some(code), "{words}");
    }
    assert_eq!(course.scores(), ["ada,100,100"]);
}

#[test]
fn arguments_need_not_be_utf8() {
    let course = course();
    let judge = |words: &[u8]| {
        Output::of(course.command().args(words.split(|&byte| byte == b' ').map(OsStr::from_bytes)))
    };
    judge(b"run \xFF").exits(2).says("no problem");
    judge(b"run --case \xFF").exits(2).says("invalid UTF-8");
    // macOS has no such files.
    if cfg!(target_os = "linux") {
        course.write(OsStr::from_bytes(b"\xFF.sh"), RIGHT);
        assert_eq!(judge(b"run --format=json sum \xFF.sh").result()["verdict"], "AC");
        judge(b"run sum -- sh \xFF.sh").exits(0);
        judge(b"grade --out \xFE").exits(0);
        assert!(course.read(OsStr::from_bytes(b"\xFE/gradebook.csv")).contains("ada,100"));
    }
}
