//! The five problems and the sample class that the repository ships.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Course, Output, assert_verdict, command, have, repository};

const PROBLEMS: [&str; 5] = ["knight-tour", "maze", "stones", "ticket-queue", "word-stats"];

fn path(problem: &str, name: &str) -> PathBuf {
    repository().join("problems").join(problem).join(name)
}

fn read(problem: &str, name: &str) -> String {
    fs::read_to_string(path(problem, name)).unwrap()
}

fn files(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

fn judge(args: &[&str]) -> Output {
    Output::of(command(repository()).args(args).arg("--format=json"))
}

/// Builds a checker, validator or generator, with overflow checks, once for each version of it.
fn tool(problem: &str, name: &str) -> PathBuf {
    let source = format!("{name}.rs");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let hash = blake3::hash(read(problem, &source).as_bytes());
    let program = folder.join(format!("{name}-{hash}"));
    if !program.exists() {
        let scratch = tempfile::tempdir_in(folder).unwrap();
        let built = scratch.path().join(name);
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "-Dwarnings", "-o"]).arg(&built).arg(path(problem, &source));
        Output::of(&mut rustc).exits(0);
        fs::rename(built, &program).unwrap();
    }
    program
}

fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    Output::of(command.stdin(file))
}

fn validate(problem: &str, input: impl AsRef<[u8]>) -> Output {
    feed(&mut Command::new(tool(problem, "validator")), input)
}

fn generate(problem: &str, seed: u64, size: u64) -> String {
    let args = [seed.to_string(), size.to_string()];
    Output::of(Command::new(tool(problem, "generator")).args(args)).exits(0).stdout
}

/// The checker's exit code, and its message for the student.
fn check(problem: &str, input: &str, answer: &str, output: impl AsRef<[u8]>) -> (i32, String) {
    let scratch = Course::empty();
    scratch.write("in", input).write("ans", answer).write("teammessage.txt", "");
    let mut checker = Command::new(tool(problem, "checker"));
    let ended = feed(checker.current_dir(scratch.root()).args(["in", "ans", "./"]), output);
    (ended.code.expect("the checker exits"), scratch.read("teammessage.txt"))
}

#[track_caller]
fn assert_rejected((code, message): (i32, String), reason: &str) {
    assert!(code == 43 && message.contains(reason), "{code}: {message:?} lacks {reason:?}");
}

/// Rows such as `"110100 101010"` as the stones problem writes them.
fn board(rows: &str) -> String {
    let spaced = |row: &str| row.chars().map(String::from).collect::<Vec<_>>().join(" ") + "\n";
    rows.split(' ').map(spaced).collect()
}

#[test]
fn every_reference_earns_full_marks() {
    let report = judge(&["run", "--reference"]).exits(0).json();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.iter().map(|result| &result["problem"]).collect::<Vec<_>>(), PROBLEMS);
    for result in results {
        assert_verdict(result, "AC");
        assert_eq!(result["score"].as_f64(), Some(100.0), "{result:#}");
    }
}

#[test]
#[ignore = "slow"]
fn every_wrong_solution_gets_its_declared_verdict() {
    for problem in PROBLEMS {
        let spec: toml::Table = toml::from_str(&read(problem, "problem.toml")).unwrap();
        let declared = spec["solutions"].as_table().unwrap();
        let shipped = files(path(problem, "solutions")).count();
        assert_eq!(declared.len() + 1, shipped, "{problem} has an undeclared solution");
        for (name, verdict) in declared {
            let program = format!("problems/{problem}/solutions/{name}");
            let result = judge(&["run", "--fail-fast", problem, &program]).exits(1).result();
            assert_verdict(&result, verdict.as_str().unwrap());
        }
    }
}

#[test]
#[ignore = "slow"]
fn expected_files_agree_with_solutions_written_another_way() {
    if !have("python3") {
        return;
    }
    for problem in PROBLEMS {
        let program = format!("tests/data/second/{problem}.py");
        assert_verdict(&judge(&["run", problem, &program]).result(), "AC");
    }
}

/// The references pass the samples, so these answers hold for them too.
#[test]
fn samples_hold_the_known_answers() {
    let knight = "e2 e4\na1 b2\nb2 c3\na1 h8\na1 h7\nb1 c3\nf6 f6\n";
    let tickets = "3 4\nBOOK BoyA 3\nBOOK BoyB 3\nRETURN BoyA 3\nBOOK BoyC 1\n";
    let sold =
        "BoyA gets 3\nBoyB waits\nBoyA returns 3\nBoyB gets 3\nBoyC waits\nleft 0 waiting 1\n";
    let text = "world you\nHello,world.This is a new world for you.\n";
    for (problem, input, output) in [
        ("knight-tour", knight, "2\n4\n2\n6\n5\n1\n0\n"),
        ("ticket-queue", tickets, sold),
        ("word-stats", text, "2\nHello,you.This is a new you for you.\n"),
    ] {
        assert_eq!(read(problem, "cases/sample/1.in"), input);
        assert_eq!(read(problem, "cases/sample/1.out"), output);
    }

    let given = board("100000 001010 001101 010010 000100 101001");
    assert_eq!(read("stones", "cases/sample/1.in"), given);
    let boards = read("stones", "cases/sample/1.out");
    assert!(boards.contains(&board("110100 101010 001101 010011 010110 101001")));
    assert!(boards.ends_with("\n\n16\n"));
}

#[test]
fn the_shortest_path_through_the_sample_maze_has_17_cells() {
    let maze = read("maze", "cases/sample/1.in");
    let rows = "00100010 00100010 00001100 01110000 00010000 01000100 01110110 00001000";
    assert_eq!(maze, format!("8 8\n{}\n", rows.replace(' ', "\n")));
    if have("python3") {
        let mut search = Command::new("python3");
        let path = feed(search.arg(repository().join("tests/data/second/maze.py")), &maze).stdout;
        assert!(path.starts_with("17\n"), "{path}");
        assert_eq!(check("maze", &maze, "17\n", path).0, 42);
    }
}

#[test]
fn the_empty_stones_board_can_be_finished_in_297200_ways() {
    let spec = "[limits]\ntime = \"20s\"\n[check]\nprogram = \"checker.rs\"\n";
    let course = Course::single(spec, "0 0 0 0 0 0\n".repeat(6), "297200\n");
    course.write("problems/p/checker.rs", read("stones", "checker.rs"));
    let reference = read("stones", "solutions/reference.rs");
    assert_verdict(&course.result("p", "reference.rs", reference), "AC");
}

#[test]
fn one_case_holds_every_pair_of_squares() {
    let pairs = read("knight-tour", "cases/large/all-pairs.in");
    assert_eq!(pairs.lines().collect::<HashSet<_>>().len(), 4096);
}

#[test]
fn each_problem_is_under_3_mb() {
    for problem in PROBLEMS {
        let bytes: u64 = files(path(problem, "")).map(|file| file.metadata().unwrap().len()).sum();
        assert!(bytes < 3_000_000, "{problem} has {bytes} bytes");
    }
}

#[test]
fn the_stones_checker_takes_any_order_and_spacing_and_names_each_mistake() {
    let given = board("111000 111000 110000 000011 000111 000111");
    let one = "111000 111000 111000 000111 000111 000111";
    let two = "111000 111000 110100 001011 000111 000111";
    let check = |output: String| check("stones", &given, "2\n", output);
    assert_eq!(check(format!("{two}\n\n{one}\n\n2")).0, 42);
    assert_eq!(check(format!("{}\n{}\n2\n", board(one), board(two)).replace('\n', "\r\n")).0, 42);

    let moved = "000111 111000 111000 111000 000111 000111";
    let crowded = "111000 111000 111000 001011 000111 000111";
    let sparse = "111000 111000 110000 000111 000111 000111";
    for (output, reason) in [
        ("0".into(), "no board"),
        (format!("{one} 1"), "only 1 of the 2"),
        (format!("{one} {one} 2"), "Board 2 is the same as board 1"),
        (format!("{one} {moved} 2"), "In board 2, the given stone in row 1, column 1 is gone"),
        (format!("{crowded} {one} 2"), "column 3 should hold 3 stones, but holds 4"),
        (format!("{sparse} {one} 2"), "row 3 should hold 3 stones, but holds 2"),
        (format!("{one} {two} 3"), "ends with `3`"),
        (format!("{one} {two}"), "number of boards is missing"),
        (format!("{one} 111000 2"), "Board 2 has only 6 of its 36 cells"),
        (format!("2 {one} {two}"), "Found `2`"),
    ] {
        assert_rejected(check(output), reason);
    }
}

#[test]
fn the_maze_checker_takes_any_path_and_names_the_first_bad_step() {
    let open = |output| check("maze", "2 3\n001\n000\n", "4\n", output);
    assert_eq!(open("4\n1 1\n1 2\n2 2\n2 3\n").0, 42);
    assert_eq!(open("4\r\n1 1\r\n2 1\r\n2 2\r\n2 3").0, 42);
    for (output, reason) in [
        ("-1", "there is a path"),
        ("0", "starts with `0`"),
        ("4 0 0 0 1 1 1 1 2", "Step 1, `0 0`, is not the top-left cell"),
        ("4 1 1 1 2 1 3 2 3", "Step 3, `1 3`, is a wall"),
        ("3 1 1 2 2 2 3", "Step 2, `2 2`, is not one move"),
        ("3 1 1 2 1 3 1", "Step 3, `3 1`, is outside"),
        ("2 1 1 -9223372036854775808 1", "is outside"),
        ("6 1 1 1 2 1 1 2 1 2 2 2 3", "Step 3, `1 1`, enters the cell of step 1 again"),
        ("3 1 1 1 2 2 2", "ends at `2 2`"),
        ("3 1 1 1 2 2 2 2 3", "as 3, but print 4"),
        ("4 1 1 1 2 2 2 2", "Step 4 has `2` but no column"),
    ] {
        assert_rejected(open(output), reason);
    }

    let walled = |output| check("maze", "1 1\n1\n", "-1\n", output);
    assert_eq!(walled("-1\n").0, 42);
    assert_rejected(walled("1\n1 1\n"), "There is no path");
    assert_rejected(walled("-1\n1 1\n"), "Nothing may follow -1");
}

#[test]
fn checkers_reject_malformed_output_with_a_short_printable_reason() {
    let outputs: [&[u8]; 10] = [
        b"",
        b" \r\n\t",
        b"\xff\xfe1\x006\x00",
        b"\x1b[2J\x07 1",
        b"18446744073709551615 1 1",
        b"2 1 1 99999999999999999999999 -0",
        &"\u{8ff7}\u{5bab}".repeat(50).into_bytes(),
        &b"1 ".repeat(100_000),
        &vec![b'0'; 1 << 20],
        &vec![b'\n'; (64 << 20) + 1],
    ];
    for problem in ["maze", "stones"] {
        let input = read(problem, "cases/sample/1.in");
        let answer = read(problem, "cases/sample/1.out");
        for output in outputs {
            let (code, message) = check(problem, &input, &answer, output);
            assert_eq!(code, 43, "{problem}: {message}");
            assert!((10..200).contains(&message.len()), "{message}");
            assert!(!message.trim_end().contains(char::is_control), "{message:?}");
        }
    }
}

#[test]
fn a_wrong_expected_file_is_not_blamed_on_the_student() {
    let full = board("111000 111000 111000 000111 000111 000111");
    assert_eq!(check("stones", &full, "0\n", format!("{full}\n1\n")).0, 1);
    assert_eq!(check("maze", "1 1\n0\n", "-1\n", "1\n1 1\n").0, 1);
}

#[test]
fn validators_accept_every_case() {
    for problem in PROBLEMS {
        let is_input = |file: &PathBuf| file.extension() == Some(OsStr::new("in"));
        for input in files(path(problem, "cases")).filter(is_input) {
            let ended = validate(problem, fs::read(&input).unwrap());
            assert_eq!(ended.code, Some(42), "{}: {}", input.display(), ended.stderr);
        }
    }
}

#[test]
fn validators_reject_what_the_statements_rule_out() {
    for problem in PROBLEMS {
        validate(problem, "").exits(43);
        validate(problem, b"\xff\n").exits(43).says("UTF-8");
        validate(problem, read(problem, "cases/sample/1.in").replace('\n', "\r\n")).exits(43);
    }
    for (problem, input, reason) in [
        ("knight-tour", "a1 a1\na1 a9\n", "line 2"),
        ("knight-tour", &"a1 a1\n".repeat(100_001), "more than 100,000"),
        ("maze", "301 1\n", "from 1 to 300"),
        ("maze", "01 1\n0\n", "line 1"),
        ("maze", "2 1\n0\n", "expected 2 rows"),
        ("maze", "1 2\n02\n", "line 2"),
        ("stones", &"1 1 1 1 1 1\n".repeat(5), "expected 6 lines"),
        ("stones", &"0 0 0 0 0 0\n".repeat(6), "297200 finished boards"),
        ("ticket-queue", "1000000001 1\nBOOK a 1\n", "line 1"),
        ("ticket-queue", "1 2\nBOOK a 1\n", "expected 2 events"),
        ("ticket-queue", "1 1\nBOOK a 0\n", "k is a number"),
        ("ticket-queue", "1 1\nBOOK a_b 1\n", "a name is"),
        ("word-stats", "a b2\n", "line 1"),
        ("word-stats", "a b\ncaf\u{e9}", "line 2"),
        ("word-stats", &format!("a b\n{}", "a".repeat(500_001)), "500001 bytes"),
    ] {
        validate(problem, input).exits(43).says(reason);
    }
}

#[test]
#[ignore = "slow"]
fn generators_are_valid_repeatable_and_start_small() {
    for problem in PROBLEMS {
        for (seed, size) in (0..).zip([1, 1, 1, 2, 2, 3, 4, 5, 7, 10, 15, 25, 50]) {
            let input = generate(problem, seed, size);
            validate(problem, &input).exits(42);
            assert!(size > 1 || input.len() < 200, "{problem} at size 1:\n{input}");
        }
        assert_ne!(generate(problem, 1, 10), generate(problem, 2, 10), "{problem}");
        let largest = generate(problem, u64::MAX, 100);
        validate(problem, &largest).exits(42);
        assert!(largest == generate(problem, u64::MAX, u64::MAX), "{problem} grows past size 100");
    }
}

#[test]
fn the_sample_class_shows_every_common_verdict() {
    // A column for each of `PROBLEMS`. A number is the score, where no limit has a say in it.
    let class = [
        ("ada", ["AC 100", "AC 100", "AC 100", "AC 100", "AC 100"]),
        ("alan", ["AC 100", "TLE", "AC 100", "AC 100", "AC 100"]),
        ("blaise", ["WA 50", "MLE", "AC 100", "WA 30", "WA 60"]),
        ("edsger", ["AC 100", "AC 100", "WA 90", "RE 70", "AC 100"]),
        ("grace", ["AC 100", "WA 70", "AC 100", "CE 0", "RE 60"]),
        ("hedy", ["WA 0", "AC 100", "MISSING 0", "MISSING 0", "WA 40"]),
    ];
    // From a scratch folder, so that no results are written into the checkout.
    let scratch = Course::empty();
    let mut grade = scratch.command();
    grade.args(["grade", "--format=json"]).arg(repository().join("submissions"));
    grade.arg("--problems").arg(repository().join("problems"));
    grade.args(crate::support::sandbox_flags());
    let report = Output::of(&mut grade).exits(0).json();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), class.len() * PROBLEMS.len());
    for (student, row) in class {
        for (problem, cell) in PROBLEMS.into_iter().zip(row) {
            let theirs = |r: &&Value| r["student"] == student && r["problem"] == problem;
            let result = results.iter().find(theirs).unwrap();
            let mut expected = cell.split(' ');
            assert_verdict(result, expected.next().unwrap());
            if let Some(score) = expected.next() {
                assert_eq!(result["score"].as_f64(), score.parse().ok(), "{student}, {problem}");
            }
        }
    }
}
