//! `judge stress`, and `judge run --input`.

use std::fs::{self, File};

use serde_json::Value;

use crate::kattis::{CURRENT, add, package};
use crate::support::{Course, Output, SUM_C, have, repository};

/// Time is no object here, so that a busy machine finds what an idle one does.
const PATIENT: [&str; 3] = ["--time=300s", "--inputs=200", "--format=json"];

fn stress(problem: &str, source: &str) -> Output {
    let course = Course::empty();
    course.write("program.c", source);
    let mut command = course.command();
    command.arg("stress").arg(repository().join("problems").join(problem));
    Output::of(command.arg("program.c").args(PATIENT))
}

fn smallest(output: Output) -> String {
    output.exits(1).json()["stress"]["input"].as_str().unwrap().to_owned()
}

fn source(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn wrong_on_negatives() -> String {
    SUM_C.replace("a + b", "a < 0 ? 77 : a + b")
}

#[test]
#[ignore = "slow"]
fn one_wrong_pair_of_squares_gives_that_line() {
    if have("cc") {
        let slip = r#"printf("%d\n", 2 * (from[0] == 'c' && from[1] == '5' && to[0] == 'g' && to[1] == '2') +"#;
        let program =
            source("tests/data/mistakes/knight-tour.c").replace(r#"printf("%d\n","#, slip);
        assert_eq!(smallest(stress("knight-tour", &program)), "c5 g2\n");
    }
}

#[test]
#[ignore = "slow"]
fn a_stack_for_a_queue_gives_at_most_five_events_and_the_same_each_time() {
    if have("cc") {
        let program = source("problems/ticket-queue/solutions/last-first.c");
        let input = smallest(stress("ticket-queue", &program));
        let events = input.lines().count() - 1;
        assert!(
            events <= 5 && input.lines().next().unwrap().ends_with(&format!(" {events}")),
            "{input}"
        );
        assert_eq!(smallest(stress("ticket-queue", &program)), input);
    }
}

#[test]
#[ignore = "slow"]
fn a_lost_last_word_gives_under_twenty_bytes() {
    if have("cc") {
        let input = smallest(stress(
            "word-stats",
            &source("problems/word-stats/solutions/loses-last-word.c"),
        ));
        assert!(input.len() < 20, "{input:?}");
    }
}

#[test]
#[ignore = "slow"]
fn another_right_path_passes_through_the_checker() {
    if have("node") {
        let args = ["stress", "maze", "tests/data/mistakes/maze.js", "--inputs=6", "--time=300s"];
        let output = Output::of(crate::support::command(repository()).args(args));
        output.exits(0).says("No failure found: 15 inputs tried").says("6 were generated");
    }
}

#[test]
fn without_a_generator_a_visible_case_is_shrunk_and_saved() {
    if !have("cc") {
        return;
    }
    let course = Course::sum("");
    course.write("sum.c", wrong_on_negatives());
    course
        .judge(&["stress", "sum.c"])
        .exits(1)
        .says("the case basic/1.")
        .says("no reference solution");
    course.write("problems/sum/solutions/reference.c", SUM_C);
    let found = course.judge(&["stress", "sum.c", "--save=small.txt", "--time=300s"]).exits(1);
    found.says("no generator").says("no validator").says("judge run sum sum.c --input=small.txt");
    assert_eq!(course.read("small.txt"), "-1 1\n");
    course.judge(&["run", "sum", "sum.c", "--input=small.txt"]).exits(1).says("you print `77`");
    course.judge(&["stress", "sum.c", "--save=sum.c"]).exits(2).says("will not replace sum.c");
    assert_eq!(course.read("sum.c"), wrong_on_negatives());
}

#[test]
fn a_hidden_case_is_never_tried() {
    if have("cc") {
        let course = Course::sum("");
        course.write("sum.c", SUM_C.replace("a + b", "(a + b) % 1000"));
        course.judge(&["stress", "sum.c"]).exits(0).says("2 inputs tried").never_says("700001");
    }
}

#[test]
fn without_a_reference_a_crash_is_found_and_stays_the_same_crash() {
    if !have("python3") {
        return;
    }
    let course = Course::single("", "5\n", "20\n");
    course.write("problems/p/generator.py", "print('4 5 0 7')");
    course.write("problems/p/validator.py", "[int(word) for word in input().split()]");
    // On an empty line it would crash too, but elsewhere.
    course.write(
        "p.py",
        "numbers = input().split()\nnumbers[0]\nprint(*[100 // int(n) for n in numbers])\n",
    );
    let report = course.judge(&[&["stress", "p.py"], &PATIENT[..]].concat()).exits(1).json();
    assert!(
        report["stress"]["input"] == "0\n" && report["stress"]["checked"] == false,
        "{report:#}"
    );
    assert_eq!(report["results"][0]["cases"][0]["detail"]["source"]["line"], 3);

    course.write("problems/p/validator.py", "raise SystemExit('too long')");
    course.judge(&["stress", "p.py", "--inputs=2"]).exits(2).says("rejects every").says("too long");
    course.write("p.py", "print(");
    course.judge(&["stress", "p.py"]).exits(1).says("could not be built");
}

#[test]
fn an_input_of_ones_own_is_checked_where_there_is_a_reference() {
    if !have("cc") {
        return;
    }
    let course = Course::sum("");
    course.write("sum.c", wrong_on_negatives()).write("mine.txt", b"\xEF\xBB\xBF40 2\r\n");
    let run = |file| course.judge(&["run", "sum.c", "--input", file]);
    run("mine.txt").exits(0).says("42").says("not checked").never_says("AC");
    run("absent.txt").exits(2).says("cannot read absent.txt");
    course.write("problems/sum/solutions/reference.c", SUM_C).write("negative.txt", "-3 4\n");
    run("mine.txt").exits(0).says("42").says("Your output is right");

    let mut piped = course.command();
    piped.args(["run", "sum.c", "--input=-", "--format=json"]);
    let report: Value =
        Output::of(piped.stdin(File::open(course.path("negative.txt")).unwrap())).exits(1).json();
    assert!(
        report["results"][0]["verdict"] == "WA" && report["input"]["output"] == "77\n",
        "{report:#}"
    );

    course.write(
        "problems/sum/validator.c",
        "#include <stdio.h>\nint main(void) { puts(\"no minus\"); return 43; }",
    );
    run("negative.txt").exits(0).says("77").says("no minus");
}

#[test]
fn with_reveal_a_hidden_case_is_tried_too() {
    let course = Course::class();
    course.write("sum.sh", "while read a b; do echo $(((a + b) % 1000)); done");
    course.judge(&["stress", "sum.sh", "--reveal"]).exits(1).says("700001");
}

#[test]
fn a_packages_case_keeps_its_files_while_it_shrinks() {
    if !have("python3") {
        return;
    }
    let course =
        package(CURRENT, &[("sample/1", "a\nb\nc\n", "xa\nxb\nxc\n"), ("secret/1", "", "")]);
    let source = "import sys\nfor line in sys.stdin: print(open('x.txt').read() + line.strip())";
    add(&course, "data/sample/1.files/x.txt", "x");
    add(&course, "submissions/accepted/right.py", source);
    course.write("p.py", source.replace("strip()", "strip('b\\n')"));
    assert_eq!(smallest(course.judge(&[&["stress", "p.py"], &PATIENT[..]].concat())), "b\n");
}

#[test]
fn partial_credit_is_not_called_right() {
    let course = Course::class();
    let checker = "echo 0.5 >feedback/score.txt; exit 42";
    course.write("problems/sum/problem.toml", "check.program = 'checker.sh'");
    course.write("problems/sum/checker.sh", checker).write("mine.txt", "1 2\n");
    course.write("problems/sum/solutions/reference.sh", "echo 1").write("sum.sh", "echo 1");
    course.judge(&["run", "sum.sh", "--input=mine.txt"]).says("earns 50%").never_says("is right");
    course.judge(&["stress", "sum.sh"]).says("only a part of the points");
}
