//! `judge export student` on Kattis packages.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::export::{export, files};
use crate::kattis::{CURRENT, ECHO_C, add, each, package};
use crate::support::{Course, Output, command, have};

/// It is in every secret of these tests.
const SECRET: &str = "77777";
const CASES: [(&str, &str, &str); 2] =
    [("sample/1", "1\n", "1\n"), ("secret/1", "777770\n", "777771\n")];
const VALIDATOR: &str = "import sys\nfrom close import same\n\
    sys.exit(42 if same(sys.stdin.read(), open(sys.argv[2]).read()) else 43)\n";
const CLOSE: &str = "def same(a, b):\n    return abs(int(a) - int(b)) <= {{slack}}\n";

/// The names of the files of `p` that went out, none of which holds a secret.
fn handed_out(course: &Course) -> String {
    let files = files(&course.path("out/problems/p"));
    assert!(files.values().all(|content| !content.contains(SECRET)), "{files:#?}");
    Vec::from_iter(files.into_keys()).join(" ")
}

fn run(course: &Course, file: &str, source: &str, format: &str) -> Output {
    course.write(format!("out/{file}"), source);
    Output::of(command(&course.path("out")).args(["run", "p", file, "--format", format]))
}

fn outcome(result: &Value) -> Value {
    json!([result["verdict"], result["score"], result["max_score"], result["unassessed"]])
}

fn link(course: &Course, name: &str, target: &str) {
    symlink(target, course.path("problems/p").join(name)).unwrap();
}

#[test]
fn only_the_public_parts_go_out_and_the_validator_still_works() {
    if !have("python3") {
        return;
    }
    let course = package(&format!("{CURRENT}constants: {{slack: 1}} # 77777\n"), &CASES);
    for (name, content) in [
        ("output_validator/main.py", VALIDATOR),
        ("output_validator/close.py", CLOSE),
        ("input_validators/valid.py", "exit(42)\n"),
        ("data/sample/test_group.yaml", "# 77777\nargs: [007]\n"),
        ("data/sample/1.out", "2\n"),
        ("data/sample/1.files/given.txt", "given\n"),
        ("data/sample/2.interaction", ">1\n"),
        ("data/sample/3.yaml", "full_feedback: false\n"),
        ("data/secret/test_group.yaml", "full_feedback: true\n"),
        ("statement/problem.en.tex", "The solution. % 77777\n\\includegraphics{map}\n"),
        ("statement/problem.sv.md", "Se. <!-- 77777 -->\n"),
        ("statement/map.png", "a picture"),
        ("attachments/tool.py", "print('try')\n"),
        ("include/c/help.h", "#define HELP 1\n"),
        ("submissions/accepted/echo.c", &format!("{ECHO_C}// 77777")),
    ] {
        add(&course, name, content);
    }
    let strays = "output_validator/answers.txt output_validator/solve.py input_validators/1.ans \
        generators/gen.py solution/solution.en.tex statement/solution.en.tex statement/proof.png \
        problem.editorial.md statement/problem.en.notes.md statement/problem.sol.tex \
        data/sample/notes.txt data/sample/3.in data/sample/3.ans data/invalid_input/1.in notes.md";
    for (number, name) in strays.split_whitespace().enumerate() {
        add(&course, name, &format!("{SECRET}{number}"));
    }
    add(&course, "attachments/start.c", &format!("{ECHO_C}\n// 77777\n"));
    link(&course, "attachments/gen.py", "../generators/gen.py");
    link(&course, "data/sample/1.hint", "../secret/1.ans");
    link(&course, "data/sample/4.in", "../secret/1.in");
    link(&course, "data/sample/4.ans", "../secret/1.ans");

    export(&course, &[])
        .exits(0)
        .says("problem.editorial.md is left out")
        .says("sample/4 of p is withheld")
        .says("start.c is a copy of");
    let expected = "attachments/tool.py data/sample/1.ans data/sample/1.files/given.txt \
        data/sample/1.in data/sample/1.out data/sample/2.interaction data/sample/test_group.yaml \
        handout.yaml include/c/help.h input_validators/valid.py output_validator/close.py \
        output_validator/main.py problem.yaml statement/map.png statement/problem.en.tex \
        statement/problem.sv.md";
    assert_eq!(handed_out(&course), expected);
    let adds = |slack: u8| format!("import sys\nassert sys.argv[1] == '007'\nprint(1 + {slack})");
    assert_eq!(outcome(&run(&course, "p.py", &adds(1), "json").result()), json!(["AC", 0, 0, 100]));
    assert_eq!(outcome(&run(&course, "p.py", &adds(2), "json").result()), json!(["WA", 0, 0, 100]));
}

#[test]
fn a_validator_that_needs_a_secret_or_an_unnamed_file_stops_the_export() {
    if !have("python3") {
        return;
    }
    let course = package(CURRENT, &CASES);
    add(&course, "submissions/accepted/echo.c", ECHO_C);
    add(&course, "output_validator/table.txt", CASES[1].2);
    let reading = |name: &str| {
        format!("import os\nopen(os.path.dirname(__file__) + '/' + {name})\nexit(42)\n")
    };
    add(&course, "output_validator/main.py", &reading("'table.txt'"));
    export(&course, &[]).exits(2).says("holds a secret").says("data/secret/1.ans");
    add(&course, "output_validator/main.py", &reading("'table' + '.txt'"));
    export(&course, &[]).exits(2).says("does not work in the handout");
    assert!(!course.path("out").exists());
}

#[test]
fn a_measured_limit_is_fixed_and_no_score_is_shown() {
    let course = package("type: scoring\nlimits: {time_resolution: 3, memory: 99}", &CASES);
    fs::remove_file(course.path("problems/p/.timelimit")).unwrap();
    add(&course, "data/testdata.yaml", "accept_score: 20\nrange: 40 40\n");
    export(&course, &[]).exits(2).says("no accepted submission runs here");
    add(&course, "data/secret/1.ans", CASES[1].1);
    add(&course, "submissions/accepted/echo.c", ECHO_C);
    export(&course, &["--with-reference"]).exits(0).says("measured here, 3 s");
    let listed = Output::of(command(&course.path("out")).args(["list", "--format=json"])).json();
    let limits = ["cpu_ms", "memory_kib"].map(|key| listed["problems"][0][key].as_f64().unwrap());
    assert_eq!(limits, [3000.0, 99.0 * 1024.0]);
    assert!(handed_out(&course).ends_with("submissions/accepted/echo.c"));
    let shown = run(&course, "p.c", ECHO_C, "text").exits(0);
    shown.says("40 points are unassessed").never_says("20/").never_says("score");
}

#[test]
fn an_archive_keeps_its_secrets_and_its_interactor() {
    if !have("python3") {
        return;
    }
    let course = package("validation: custom interactive\nvalidator_flags: hello", &CASES);
    let interactor =
        "import sys\nprint(sys.argv[4], flush=True)\nexit(42 if input() == 'hello' else 43)\n";
    add(&course, "output_validators/talk.py", interactor);
    add(&course, "submissions/accepted/a.py", "print(input()) # 77777\n");
    add(&course, "attachments/a.py", "print(input())   # 77777\n");
    let mut tar = std::process::Command::new("sh");
    tar.args(["-c", "tar -cf p.tar p && rm -r p"]).current_dir(course.path("problems"));
    Output::of(&mut tar).exits(0);
    export(&course, &[]).exits(0).says("is a copy of");
    let expected =
        "data/sample/1.ans data/sample/1.in handout.yaml output_validators/talk.py problem.yaml";
    assert_eq!(handed_out(&course), expected);
    for (source, verdict) in [("print(input())", "AC"), ("print('no')", "WA")] {
        assert_eq!(each(&run(&course, "p.py", source, "json").result(), "verdict"), verdict);
    }
}

#[test]
fn a_package_without_samples_goes_out_with_a_warning() {
    let course = package("", &CASES[1..]);
    export(&course, &[]).exits(0).says("has no sample to run");
    assert_eq!(handed_out(&course), "handout.yaml problem.yaml");
    run(&course, "p.c", ECHO_C, "text")
        .says("nothing is judged here")
        .says("100 points are unassessed")
        .never_says("100/");
    course.write("out/problems/p/handout.yaml", "withheld: 0\ntime_limit: 1\n");
    run(&course, "p.c", ECHO_C, "text").exits(2).says("handout.yaml");
}

#[test]
fn a_grader_stays_behind_and_the_inputs_of_answers_may_be_attached() {
    let course = package("type: scoring", &CASES);
    add(&course, "data/testdata.yaml", "grading: custom\ngrader_flags: own\n");
    add(&course, "graders/grader.py", "print('AC 77777')\n");
    export(&course, &[]).exits(0);
    assert!(!handed_out(&course).contains("grader"));
    assert_eq!(outcome(&run(&course, "p.c", ECHO_C, "json").result()), json!(["AC", 0, 0, 100]));

    let course =
        package(&format!("{CURRENT}type: submit-answer"), &[CASES[0], ("secret/a", "5\n", SECRET)]);
    add(&course, "attachments/a.in", "5\n");
    add(&course, "attachments/a.ans", SECRET);
    export(&course, &[]).exits(0).says("a.ans is a copy of");
    assert!(handed_out(&course).starts_with("attachments/a.in data/"));
    assert_eq!(outcome(&run(&course, "1.ans", "2\n", "json").result()), json!(["WA", 0, 0, 100]));
}

#[test]
fn an_answer_to_a_secret_case_is_neither_handed_out_nor_judged() {
    let course = package(&format!("{CURRENT}type: submit-answer"), &CASES);
    add(&course, "submissions/accepted/best/1.ans", "another answer\n");
    export(&course, &["--with-reference"]).exits(2).says("holds the answers");
    export(&course, &[]).exits(0);
    for (file, verdict) in [("1.ans", "AC"), ("secret/1.ans", "AC"), ("sample/1.ans", "WA")] {
        let result = run(&course, file, "5\n", "json").result();
        assert_eq!(outcome(&result), json!([verdict, 0, 0, 100]), "{file}");
    }
    run(&course, "1.ans", "5\n", "text").says("only answers to its samples are judged");
}
