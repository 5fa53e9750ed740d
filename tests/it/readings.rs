//! A score stands only if no other reading of the submission would earn more.

mod authors_machine;
mod handouts;
mod lost_files;
mod own_builds;
mod rivals;
mod unread;
mod wanted;

use serde_json::Value;

use crate::support::class::zip;
use crate::support::{Course, SUM_C, have, sandbox_flags};

const WRONG_C: &str = "#include <stdio.h>\nint main(void) { puts(\"wrong\"); }\n";
/// This passes `sample/1` and `basic/1`, and fails `secret/1`.
const HALF_C: &str = "#include <stdio.h>
int main(void) { short a, b; while (scanf(\"%hd %hd\", &a, &b) == 2) printf(\"%d\\n\", a + b); }\n";
const CALLS_ADD: &str = "#include <stdio.h>\nlong add(long a, long b);
int main(void) { long a, b; while (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", add(a, b)); }\n";
const ADD: &str = "long add(long a, long b) { return a + b; }\n";
const BAD_ADD: &str = "long add(long a, long b) { return a * b + 9; }\n";
const SUM_PY: &str = "import sys\nfor line in sys.stdin: print(sum(map(int, line.split())))\n";

type Files<'a> = &'a [(&'a str, &'a str)];

/// The verdict and the score, with any note or reason for review.
fn summary(result: &Value) -> String {
    let words = if result["verdict"] == "JE" { &result["message"] } else { &result["note"] };
    let words = words.as_str().map(|words| format!(": {words}")).unwrap_or_default();
    let score = result["score"].as_f64().map(|score| format!(" {score}")).unwrap_or_default();
    format!("{}{score}{words}", result["verdict"].as_str().unwrap())
}

/// Grades each submission as a student of `course`, and holds `judge run` to the same result.
#[track_caller]
fn assert_graded(course: &Course, submissions: &[(Files, &str)]) {
    for (index, (files, _)) in submissions.iter().enumerate() {
        for (name, content) in *files {
            course.write(format!("submissions/s{index}/{name}"), content);
        }
    }
    let grade = ["grade", "--format=json"].into_iter().chain(sandbox_flags());
    let report = course.judge(&grade.collect::<Vec<_>>()).json();
    let results = report["results"].as_array().unwrap().iter();
    let results: Vec<_> = results.filter(|result| result["problem"] == "sum").collect();
    assert_eq!(results.len(), submissions.len());
    for (index, ((files, expected), result)) in submissions.iter().zip(results).enumerate() {
        assert_eq!(summary(result), *expected, "{files:?}\n{result:#}");
        let run = course.judge(&["run", "--format=json", &format!("submissions/s{index}")]);
        let run = run.json()["results"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["problem"] == "sum")
            .cloned();
        assert_eq!(summary(&run.unwrap()), *expected, "run on {files:?}");
    }
}

fn two_problems() -> Course {
    let course = Course::sum("");
    course.write("problems/greet/problem.toml", "").case("greet", "sample/1", "", "hello\n");
    course.case("greet", "secret/1", "", "hello\n");
    course
}

#[test]
fn a_program_that_would_earn_more_is_for_review_with_both_scores() {
    assert_graded(
        &Course::sum(""),
        &[
            (
                &[("main.c", WRONG_C), ("lab1.c", SUM_C)],
                "JE: decide which program counts: `lab1.c` would earn 100; `main.c` earns 0",
            ),
            (
                &[("sum.c", HALF_C), ("sum最终版.c", SUM_C)],
                "JE: decide which program counts: `sum最终版.c` would earn 100; `sum.c` earns 50",
            ),
            (
                &[("sum.c", "int main("), ("old/sum.c", HALF_C)],
                "JE: decide which program counts: `old/sum.c` would earn 50; `sum.c` earns 0",
            ),
            (&[("sum.c", SUM_C), ("sum_fixed.c", WRONG_C)], "AC 100"),
            (&[("sum.c", HALF_C), ("sum2.c", WRONG_C), ("draft.c", "int main(")], "WA 50"),
            (&[("sum.c", WRONG_C), ("hello.c", "int main(void) { return 0; }")], "WA 0"),
            (&[("sum.c", "int main("), ("sum", "#!/bin/sh\necho 3")], "CE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn where_names_do_not_decide_the_samples_do() {
    let greet = ("greet.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }");
    assert_graded(
        &two_problems(),
        &[
            (
                &[greet, ("迷宫.c", SUM_C), ("b.c", WRONG_C)],
                "AC 100: judged `迷宫.c`, which passes the samples",
            ),
            (
                &[("q1.c", greet.1), ("q2.c", HALF_C)],
                "WA 50: judged `q2.c`, which passes the samples",
            ),
            (
                &[("sum.c", WRONG_C), ("sum (1).c", SUM_C)],
                "AC 100: judged `sum (1).c`, which passes the samples",
            ),
            (
                &[greet, ("old/sum.c", WRONG_C), ("lab1.c", SUM_C)],
                "AC 100: judged `lab1.c`, which passes the samples",
            ),
            (
                &[greet, ("sum_old.c", HALF_C), ("lab1.c", SUM_C)],
                "JE: decide which program counts: `lab1.c` would earn 100; `sum_old.c` earns 50",
            ),
            (&[greet, ("sum_old.c", HALF_C), ("lab1.c", WRONG_C)], "WA 50"),
            (
                &[("a.c", HALF_C), ("b.c", SUM_C)],
                "JE: decide which program counts: `b.c` would earn 100; `a.c` would earn 50; no program at all earns 0",
            ),
            (
                &[("sum.c", HALF_C), ("sum-1.c", SUM_C)],
                "JE: decide which program counts: `sum-1.c` would earn 100; `sum.c` would earn 50",
            ),
            (&[("sum.c", WRONG_C), ("sum-1.c", "int main(void) { return 0; }")], "WA 0"),
            (
                &[greet, ("q2.c", WRONG_C)],
                "MISSING 0: tried as the program, and earned nothing: `q2.c`",
            ),
            (&[greet], "MISSING 0"),
        ],
    );
}

#[test]
fn a_program_under_another_problems_name_is_for_review_unless_it_answers_that_one() {
    let hello = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }";
    let review = "JE: decide which program counts: `greet.c` would earn 100";
    let course = two_problems();
    assert_graded(
        &course,
        &[
            (&[("greet.c", SUM_C)], &format!("{review}; no program at all earns 0")),
            (&[("greet.c", SUM_C), ("sum.c", hello)], &format!("{review}; `sum.c` earns 0")),
            (&[("greet.c", WRONG_C)], "MISSING 0"),
        ],
    );
    course.grade("--problem sum").exits(2);
    assert_eq!(course.scores(), ["s0,,", "s1,,", "s2,0,0"]);
}

#[test]
fn no_reading_gives_a_program_a_problems_answers() {
    let course = Course::empty();
    course
        .case("p", "secret/1", "", "k\n")
        .write("problems/p/problem.toml", "")
        .write("kept/1.out", "k\n");
    for path in ["problems/p/cases/secret/1.out", "kept/1.out"] {
        let source = format!(
            "#include <stdio.h>\nint main(void) {{ putchar(fgetc(fopen(\"{path}\", \"r\"))); }}"
        );
        course.write("src/p.c", source).write("kept/notes.txt", "");
        for arguments in [&["run", "--format=json"][..], &["run", "--format=json", "src/p.c"]] {
            assert_eq!(summary(&course.judge(arguments).result()), "RE 0", "{path}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn the_compiler_finds_which_sources_a_program_needs() {
    let with_header = format!("#include \"calc.h\"\n{CALLS_ADD}");
    let mock = "int scanf(const char *format, ...) { return 0; }";
    assert_graded(
        &Course::sum(""),
        &[
            (
                &[
                    ("sum.c", CALLS_ADD),
                    ("funcs.c", ADD),
                    ("notes.c", "not C"),
                    ("todo.c", "nor this"),
                ],
                "AC 100",
            ),
            (&[("src/main.c", CALLS_ADD), ("lib/a.c", ADD), ("tests/mock.c", mock)], "AC 100"),
            (&[("sum.c", SUM_C), ("mock.c", mock)], "AC 100"),
            (&[("sum.c", &with_header), ("Calc.h", ""), ("Calc.c", ADD)], "AC 100"),
            (&[("sum.c", &with_header), ("headers/calc.h", ""), ("calc.c", ADD)], "AC 100"),
            (&[("sum.c", ADD), ("driver.c", CALLS_ADD)], "AC 100: judged `driver.c`"),
            (
                &[("sum.c", CALLS_ADD), ("a.c", BAD_ADD), ("b.c", ADD)],
                "JE: decide which program counts: `sum.c` with `b.c` would earn 100; `sum.c` earns 0",
            ),
            (
                &[("sum.c", &with_header), ("calc.h", ""), ("calc.c", BAD_ADD), ("calc2.c", ADD)],
                "JE: decide which program counts: `sum.c` with `calc2.c` would earn 100; `sum.c` earns 0",
            ),
            (
                &[("sum.c", CALLS_ADD), ("funcs.c", "long add("), ("funcs_old.c", ADD)],
                "JE: decide which program counts: `sum.c` with `funcs_old.c` would earn 100; `sum.c` earns 0",
            ),
            (&[("sum.c", CALLS_ADD), ("funcs.c", BAD_ADD)], "WA 0"),
            (&[("sum.c", CALLS_ADD)], "CE 0"),
        ],
    );
}

#[test]
fn a_compile_error_shows_the_mistake_in_a_source_that_is_not_named() {
    let course = Course::sum("");
    let result = course
        .write("funcs.c", "long add(long a, long b) { oops }")
        .result("sum", "sum.c", CALLS_ADD);
    let message = result["message"].as_str().unwrap();
    assert!(message.contains("Together with funcs.c:") && message.contains("oops"), "{message}");
}

#[test]
#[ignore = "slow"]
fn cpp_takes_a_helper_in_c() {
    let source = CALLS_ADD.replace("long add(", "extern \"C\" long add(");
    let helper = "long add(long a, long b) { long new = a + b; return new; }";
    assert_graded(&Course::sum(""), &[(&[("sum.cpp", &source), ("add.c", helper)], "AC 100")]);
}

#[test]
#[ignore = "slow"]
fn a_program_finds_its_data_files_from_where_it_was_started() {
    let reads = |name: &str| {
        let open = format!("{{ if (!fopen({name}, \"r\")) return 1; long");
        SUM_C.replace("{ long", &open)
    };
    let redirects = SUM_C.replace(
        "{ long",
        "{ if (fopen(\"in.txt\", \"r\")) freopen(\"in.txt\", \"r\", stdin); long",
    );
    let beside =
        |name| format!("AC 100: judged `{name}`, with the files that were handed in beside it");
    assert_graded(
        &Course::sum(""),
        &[
            (&[("sum.c", &reads("\"k.txt\"")), ("k.txt", "")], &beside("sum.c")),
            (&[("sum.c", &reads("\"level\" \"1.dat\"")), ("level1.dat", "")], &beside("sum.c")),
            (&[("p/src/sum.c", &reads("\"data/k\"")), ("p/data/k", "")], &beside("p/src/sum.c")),
            (&[("src/sum.c", &reads("\"../k.txt\"")), ("k.txt", "")], &beside("src/sum.c")),
            (&[("sum.c", &redirects), ("in.txt", "5 5")], "AC 100"),
            (&[("sum.c", &reads("\"k.txt\"")), ("notes.txt", "")], "RE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_students_files_replace_neither_the_input_nor_the_output() {
    let course = Course::single("[io]\ninput = 'in.txt'\noutput = 'out.txt'", "7\n", "7\n");
    let copies = "#include <stdio.h>\nint main(void) { if (!fopen(\"k.txt\", \"r\")) return 0;
        fputc(fgetc(fopen(\"in.txt\", \"r\")), fopen(\"out.txt\", \"w\")); }";
    course.write("a/lab/p.c", copies).write("a/lab/k.txt", "").write("a/lab/in.txt", "8\n");
    course.judge(&["run", "p", "a"]).exits(0);
    course.write("c/p.c", copies.replace("in.txt", "In.txt"));
    course.write("c/k.txt", "").write("c/In.txt", "8\n").judge(&["run", "p", "c"]).exits(0);
    course.write("b/p.c", "int main(void) { return !\"out.txt\"; }").write("b/out.txt", "7\n");
    assert_eq!(summary(&course.judge(&["run", "--format=json", "p", "b"]).result()), "WA 0");
}

#[test]
fn a_makefile_is_one_more_reading_but_no_way_round_the_courses_flags() {
    if !have("make") {
        return;
    }
    let source = SUM_C.replace("a + b", "a OP b");
    let files = [
        ("sum.c", &*source),
        ("Makefile", "all: sum\r\nsum: sum.c\r\n\tcc -DOP=+ -o sum sum.c\r\n"),
    ];
    let broken = [("sum.c", "int main("), ("Makefile", "sum: sum.c\n\tcc -o sum sum.c\n")];
    let made = "AC 100: judged `sum.c`, built by `Makefile`";
    let course = Course::sum("");
    assert_graded(&course, &[(&files, made), (&broken, "CE 0")]);
    course.judge(&["run", "sum", "submissions/s0/sum.c"]).exits(0);
    let strict = Course::sum("");
    strict.write("judge.toml", "[language.c]\nflags = ['-Werror']");
    let review = "JE: decide which program counts: `sum.c`, built by `Makefile` would earn 100; `sum.c` earns 0";
    assert_graded(&strict, &[(&files, review)]);
}

#[test]
#[ignore = "slow"]
fn a_script_is_found_behind_its_library_in_a_package_or_in_a_text_file() {
    if !have("python3") {
        return;
    }
    let library =
        "import sys\ndef run():\n    for line in sys.stdin: print(sum(map(int, line.split())))\n";
    assert_graded(
        &Course::sum(""),
        &[
            (&[("sum.py", library), ("go.py", "import sum\nsum.run()")], "AC 100: judged `go.py`"),
            (
                &[("pkg/__main__.py", "from .core import run\nrun()"), ("pkg/core.py", library)],
                "AC 100: judged `pkg/__main__.py`, run as a module",
            ),
            (
                &[("__main__.py", "from . import core\ncore.run()"), ("core.py", library)],
                "AC 100: judged `__main__.py`, run as a module",
            ),
            (
                &[("v1.2/sum.py", "from .core import run\nrun()"), ("v1.2/core.py", library)],
                "AC 100: judged `v1.2/sum.py`, run as a module",
            ),
            (
                &[("app/main.py", "from app.core import run\nrun()"), ("app/core.py", library)],
                "AC 100: judged `app/main.py`, run as a module",
            ),
            (
                &[("sum.py", "__import__('core').run()"), ("core.py", library)],
                "AC 100: judged `sum.py`, with the files that were handed in beside it",
            ),
            (
                &[("sum.txt", SUM_PY)],
                "JE: decide which program counts: `sum.txt` as Python would earn 100; no program at all earns 0",
            ),
            (&[("sum.txt", "I ran out of time.")], "MISSING 0"),
        ],
    );
}

#[test]
fn what_cannot_be_tried_keeps_a_zero_from_standing() {
    let reason = "may be the program, but it has to be unpacked first";
    assert_graded(
        &Course::sum(""),
        &[
            (
                &[("sum.c", WRONG_C), ("stuff.rar", "")],
                &format!("JE: stuff.rar {reason}; `sum.c` earns 0"),
            ),
            (
                &[("sum.c", HALF_C), ("sum_v2.rar", "")],
                &format!("JE: sum_v2.rar {reason}; `sum.c` earns 50"),
            ),
            (&[("sum.c", HALF_C), ("stuff.rar", "")], "WA 50"),
            (&[("sum.c", SUM_C), ("sum_v2.rar", "")], "AC 100"),
            (&[("sum.c", WRONG_C), ("lib/junit.jar", "")], "WA 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_library_with_tests_beside_it_answers_a_driver_in_run_as_in_grade() {
    let course = Course::sum("");
    let driver = "mod solution;\nfn main() { for line in std::io::stdin().lines() { println!(\"{}\", solution::sum(&line.unwrap())); } }";
    let library = "pub fn sum(line: &str) -> i64 { line.split(' ').map(|n| n.parse::<i64>().unwrap()).sum() }";
    course.write("problems/sum/include/rust/driver.rs", driver);
    let files = [
        ("sum/Cargo.toml", "[package]\nname = \"sum\""),
        ("sum/src/lib.rs", library),
        ("sum/tests/sum.rs", "#[test] fn one() { assert_eq!(sum::sum(\"1\"), 1); }"),
    ];
    let manifest = ("Cargo.toml", "[package]\nname = \"sum\"\n[[example]]\nname = \"demo\"");
    let (demo, tester) =
        (("examples/demo.rs", "fn main() {}"), ("src/main.rs", "mod sum;\nfn main() {}"));
    let with_helper = "mod util;\npub fn sum(line: &str) -> i64 { util::sum(line) }\nfn main() {}";
    assert_graded(
        &course,
        &[
            (&files, "AC 100"),
            (&[manifest, demo, tester, ("src/sum.rs", library)], "AC 100: judged `src/sum.rs`"),
            (&[manifest, demo, ("src/main.rs", with_helper), ("src/util.rs", library)], "AC 100"),
            (
                &[
                    ("solution.rs", &with_helper.replace("{ util", "{ crate::util")),
                    ("util.rs", library),
                ],
                "AC 100",
            ),
            (
                &[("sum.rs", "fn ("), ("sum_old.rs", library)],
                "JE: decide which program counts: `sum_old.rs` would earn 100; `sum.rs` earns 0",
            ),
        ],
    );
    course.judge(&["run", "sum", "submissions/s0/sum"]).exits(0);

    let course = Course::sum("");
    course.write(
        "problems/sum/include/rust/driver.rs",
        format!("{driver}\nfn own() -> Result<(), ()> {{ Ok(()) }}"),
    );
    let tested =
        format!("{library}\npub struct Result;\n#[cfg(test)]\nmod tests {{ use crate::sum; }}");
    let private =
        "use std::cell::Cell;\nmod util;\ntype Text = str;\nfn one() {}\npub use util::sum;";
    let reaches = format!("use crate::{{Cell, Text, one}};\n{library}");
    assert_graded(
        &course,
        &[
            (&[("solution.rs", &tested)], "AC 100"),
            (&[("solution.rs", private), ("util.rs", &reaches)], "AC 100"),
        ],
    );

    let course = Course::sum("");
    let own =
        "use std::io;\nconst BASE: i64 = 5;\nstruct Given;\nfn own() -> Result<(), ()> { Ok(()) }";
    course.write("problems/sum/include/rust/driver.rs", format!("{driver}\n{own}"));
    let roots = [
        "#[cfg(test)]\nmod tests;\nmod io; mod other;\npub use crate::io::sum;",
        "mod io;\npub struct Result;\nconst BASE: i64 = 0;\n\
         pub fn sum(line: &'_ str) -> i64 { let _ = crate::Result; io::sum(line) + crate::BASE }",
        "mod io;\nconst BASE: i64 = 0;\npub use inner::sum;\n\
         mod inner { use crate::*; pub fn sum(line: &str) -> i64 { io::sum(line) + BASE } }",
        "mod other; use crate::{io::sum as add, other::*};\nmod io;\nuse inner::*;\n\
         #[macro_export] macro_rules! zero { () => { 0 } }\nmod inner { pub fn one() {} }\n\
         pub fn sum(line: &str) -> i64 { let _ = crate::one; add(line) + crate::zero!() }",
        "mod io;\npub use crate::inner::*;\n\
         mod inner { pub const BASE: i64 = 0; pub fn sum(line: &str) -> i64 { crate::io::sum(line) + crate::BASE } }",
        "mod io;\nfn own() {}\npub use inner::sum;\n\
         mod inner { use crate::*; pub fn sum(line: &str) -> i64 { let _ = Given; super::io::sum(line) } }",
    ];
    let submissions = roots.map(|it| [("solution.rs", it), ("io.rs", library), ("other.rs", "")]);
    let siblings = [
        ("main.rs", "mod solution;\nmod util;\nfn main() {}"),
        ("solution.rs", "pub use crate::util::sum;"),
        ("util.rs", library),
    ];
    let mut expected = Vec::from_iter(submissions.iter().map(|files| (&files[..], "AC 100")));
    let by_glob = "use crate::*;\npub fn sum(line: &str) -> i64 { util::sum(line) }";
    let by_glob = [siblings[0], ("solution.rs", by_glob), siblings[2]];
    let scratch = [
        (
            "solution.rs",
            "use crate::util::sum as parse;\npub fn sum(line: &str) -> i64 { parse(line) }\n\
             #[cfg(test)] mod tests { use super::parse; }",
        ),
        siblings[2],
        ("parse.rs", "mod util;\nfn main() {}"),
    ];
    let renamed =
        [siblings[0], ("solution.rs", "use super::util as u;\npub use u::sum;"), siblings[2]];
    expected.extend([&siblings, &by_glob, &renamed].map(|files| (&files[..], "AC 100")));
    let tried_alone = format!("{library}\nfn main() {{}}");
    let tried_alone = [siblings[0], siblings[1], ("util.rs", &tried_alone)];
    let namesake = format!("{}\npub fn util() {{}}", tried_alone[2].1);
    let namesake = [siblings[0], siblings[1], ("util.rs", &namesake)];
    expected.push((&namesake, "AC 100"));
    let aliased = [siblings[0], renamed[1], tried_alone[2]];
    let timer = ("time.rs", "mod util;\nuse std::time::Instant;\nfn main() {}");
    let timed = [
        siblings[0],
        ("solution.rs", "use std::time::Instant;\npub use crate::util::sum;"),
        siblings[2],
        timer,
    ];
    expected.extend([&tried_alone[..], &aliased, &timed].map(|files| (files, "AC 100")));
    expected.push((
        &scratch,
        "AC 100: judged `solution.rs`, with the files that were handed in beside it",
    ));
    assert_graded(&course, &expected);

    let uses_paths = format!(
        "use crate::{{node::Node, Sign::*}};\nenum Sign {{ Plus }}\npub fn top(_: *const Node) {{ let _ = Plus; }}\n{library}"
    );
    let own_copy = format!("mod node;\n{uses_paths}");
    let node = ("node.rs", "pub struct Node;");
    for (start, answer) in
        [("mod solution;", &own_copy), ("include!(\"solution.rs\");", &uses_paths)]
    {
        let course = Course::sum("");
        let top = if answer == &own_copy { "solution::" } else { "" };
        let rest = driver.replace("mod solution;", "").replace("solution::", top);
        let calls = format!("fn check() {{ {top}top(&node::Node) }}");
        course.write(
            "problems/sum/include/rust/driver.rs",
            format!("mod node;\n{start}{rest}{calls}"),
        );
        course.write("problems/sum/include/rust/node.rs", node.1);
        assert_graded(&course, &[(&[("solution.rs", answer), node], "AC 100")]);
    }
}

#[test]
#[ignore = "slow"]
fn a_program_is_found_in_an_editors_folder_and_with_its_owners_name_on_each_file() {
    let includes = CALLS_ADD.replace("long add(long a, long b);", "#include \"calc.h\"");
    let quotes_stdio = SUM_C.replace("<stdio.h>", "\"stdio.h\"");
    assert_graded(
        &Course::sum(""),
        &[
            (
                &[
                    ("dee_sum.c", &includes),
                    ("dee_calc.h", "long add(long a, long b) { return -7; }"),
                    ("dee_calc (1).h", ADD),
                ],
                "JE: decide which program counts: `dee_sum.c` (without the `dee_` in names) with `calc (1).h` \
                 would earn 100; `dee_sum.c` (without the `dee_` in names) earns 0",
            ),
            (
                &[("main.c", CALLS_ADD), ("dee_impl.c", "#include \"vec.h\""), ("dee_vec.h", ADD)],
                "AC 100: judged `main.c` (without the `dee_` in names)",
            ),
            (
                &[("sum.c", &includes), ("Calc.h", "#error"), ("calc_v1.h", ADD), ("sum_v1.c", "")],
                "JE: decide which program counts: `sum.c` with `calc_v1.h` would earn 100; `sum.c` earns 0",
            ),
            (
                &[("bak_sum.c", &includes), ("bak_calc.h", ADD)],
                "AC 100: judged `bak_sum.c` (without the `bak_` in names)",
            ),
            (
                &[
                    ("sum.c", &includes),
                    ("include/calc.h", "#error"),
                    ("calc_v1.h", ADD),
                    ("io_v1.c", ""),
                ],
                "JE: decide which program counts: `sum.c` with `calc_v1.h` would earn 100; `sum.c` earns 0",
            ),
            (&[("hw1/.vscode/sum.c", SUM_C), ("hw1/.vscode/tasks.json", "{}")], "AC 100"),
            (&[(".idea/hw1/src/sum.c", SUM_C), (".idea/fileTemplates/main.c", WRONG_C)], "AC 100"),
            (
                &[("my_sum.c", &quotes_stdio), ("my_stdio.h", "#error"), ("my_stdio.c", "")],
                "AC 100",
            ),
            (
                &[("calc_dee.c", &includes), ("calc_dee.h", ADD)],
                "AC 100: judged `calc_dee.c` (without the `_dee` in names)",
            ),
            (
                &[("dee_sum.c", &includes.replace("calc.h", "time.h")), ("dee_time.h", ADD)],
                "AC 100: judged `dee_sum.c` (without the `dee_` in names)",
            ),
            (
                &[("sum_dee.c", &includes), ("include/calc_dee.h", ADD)],
                "AC 100: judged `sum_dee.c` (without the `_dee` in names)",
            ),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_driver_replaces_the_students_file_of_its_name_only_if_the_answer_is_elsewhere() {
    let course = Course::sum("");
    course.write("problems/sum/include/c/main.c", format!("int shared = 1;\n{CALLS_ADD}"));
    let answer = "long plus(long, long);\nlong add(long a, long b) { return plus(a, b); }\nint main(void) {}";
    let (helper, copy) = (ADD.replace("add", "plus"), format!("int shared = 1;\n{CALLS_ADD}"));
    assert_graded(
        &course,
        &[
            (
                &[("main.c", answer), ("util.c", &helper)],
                "AC 100: judged `main.c`, with the sources beside it",
            ),
            (&[("main.c", &copy), ("util.c", ADD)], "AC 100"),
        ],
    );
    let course = Course::sum("");
    course.write("problems/sum/include/c/main.c", format!("#include \"api.h\"\n{CALLS_ADD}"));
    assert_graded(
        &course,
        &[(
            &[("src/sum.c", ADD), ("inc/api.h", "")],
            "AC 100: judged `src/sum.c`, with the sources beside it",
        )],
    );
    course.write("submissions/s1/api.h", ADD);
    let report = course.judge(&["grade", "--format=json"]).json();
    assert_eq!(
        summary(&report["results"][1]),
        "JE: api.h may be the program, but a header cannot be built by itself"
    );
}

#[test]
#[ignore = "slow"]
fn a_module_with_the_problems_name_answers_a_driver_though_its_tester_has_the_entry_point() {
    let course = Course::sum("");
    let driver =
        "import sys, solution\nfor line in sys.stdin: print(solution.add(*map(int, line.split())))";
    course.write("problems/sum/include/python/driver.py", driver);
    let tester = |module| {
        format!("from {module} import *\nif __name__ == '__main__': pass\nprint(add(1, 1))")
    };
    let add = "def add(a, b): return a + b";
    assert_graded(
        &course,
        &[
            (&[("sum.py", add), ("main.py", &tester("sum"))], "AC 100: judged `sum.py`"),
            (
                &[
                    ("sum.py", "import naive\ndef add(a, b): raise NotImplementedError"),
                    ("naive.py", add),
                ],
                "JE: decide which program counts: `naive.py` would earn 100; `sum.py` earns 0",
            ),
            (
                &[("sum_old.py", add), ("solution.py", &tester("sum_old"))],
                "JE: decide which program counts: `sum_old.py` would earn 100; `solution.py` earns 0",
            ),
            (
                &[("lib.py", add), ("main.py", &tester("lib"))],
                "JE: decide which program counts: `lib.py` would earn 100; `main.py` earns 0",
            ),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_driver_finds_a_module_that_the_students_program_does_not_import() {
    let course = Course::sum("");
    let driver = "import sys, solution, parse_line\nfor line in sys.stdin: print(solution.add(*parse_line.read(line)))";
    course.write("problems/sum/include/python/driver.py", driver);
    let reader = ("parse_line.py", "def read(line): return map(int, line.split())");
    let (right, wrong) =
        ("def add(a, b): return a + b", "from sum_old import add as a\ndef add(a, b): return -1");
    assert_graded(
        &course,
        &[
            (
                &[("sum.py", "def add(a, b): return -1"), ("solution.py", right), reader],
                "JE: decide which program counts: `solution.py`, with the sources beside it would earn 100; `sum.py`, with the sources beside it earns 0",
            ),
            (
                &[("solution.py", right), reader],
                "AC 100: judged `solution.py`, with the sources beside it",
            ),
            (
                &[("solution.py", wrong), ("sum_old.py", right), reader],
                "WA 0: judged `solution.py`, with the sources beside it",
            ),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_script_that_was_saved_in_its_python_environment_is_not_lost() {
    let course = Course::sum("");
    course.write(
        "submissions/s3/work.zip",
        zip(&[(".venv/sum.py", SUM_PY), (".venv/lib/python3/sum.py", "")]),
    );
    assert_graded(
        &course,
        &[
            (
                &[
                    ("venv/hw.py", SUM_PY),
                    ("venv/Lib/python3/sum.py", ""),
                    ("venv/bin/sum", "#!/bin/sh"),
                ],
                "AC 100",
            ),
            (
                &[
                    ("venv/Scripts/hw.py", SUM_PY),
                    ("venv/pyvenv.cfg", ""),
                    ("venv/Scripts/activate_this.py", ""),
                ],
                "AC 100",
            ),
            (&[("hw.py", SUM_PY), ("venv/bin/main.py", ""), ("venv/lib64/sum.py", "")], "AC 100"),
            (&[], "AC 100"),
        ],
    );
    course.write("a/venv/sum.py", "open('k.txt')\nimport util.calc").write("a/venv/k.txt", "");
    course.write("a/venv/util/calc.py", SUM_PY).judge(&["run", "sum", "a"]).exits(0);
    course
        .write("c/venv/sum.py", SUM_PY)
        .write("c/main.py", "print('Hi')")
        .judge(&["run", "sum", "c"])
        .exits(0);
    course.write("b/venv/Include/sum.py", SUM_PY).judge(&["run", "sum", "b"]).exits(0);
    course.write("submissions/s4/Scripts/sum.py", SUM_PY).write("submissions/s4/pyvenv.cfg", "");
    let report = course.judge(&["grade", "--format=json"]).json();
    let result = summary(&report["results"][4]);
    assert!(result.starts_with("JE: Scripts/sum.py lies in a Python environment"), "{result}");
}

#[test]
fn the_result_says_which_rule_chose() {
    let course = Course::sum("");
    for (name, rule) in [
        ("sum.c", "name"),
        ("sum/x.c", "folder"),
        ("my_sum.c", "similar-name"),
        ("main.c", "main-file"),
        ("x.c", "only-program"),
    ] {
        course.write(format!("{rule}/{name}"), SUM_C);
        assert_eq!(
            course.judge(&["run", "--format=json", "sum", rule]).result()["chosen_by"],
            rule
        );
    }
}

#[test]
fn trying_an_own_input_takes_the_reading_that_run_takes() {
    let course = Course::sum("");
    let source = SUM_C.replace("{ long", "{ if (!fopen(\"k.txt\", \"r\")) return 1; long");
    course.write("sum.c", source).write("k.txt", "").write("my.in", "20 22\n");
    course.judge(&["run", "sum.c", "--input", "my.in"]).exits(0).says("42");
}

#[test]
#[ignore = "slow"]
fn a_header_is_found_as_on_its_authors_machine_and_hides_none_of_the_systems() {
    let with = |includes: &str| format!("{includes}\n{CALLS_ADD}");
    let own_time = with("#include <time.h>\n#include \"util/time.h\"\nclock_t ticks;");
    let own_string = with("#include <string.h>\nsize_t (*length)(const char *) = strlen;");
    let (nested, windows) = (with("#include <sum/calc.h>"), with("#include \"lib\\Calc.h\""));
    let (plain, marked) = (with("#include \"Calc.h\""), with("#include \"calc.h\""));
    let commented = with("/*\n#include \"calc.c\"\n*/\n#ifdef UNITY\n#include \"calc.c\"\n#endif");
    let self_testing = format!("{ADD}#define TESTING 0\n#if TESTING\nint main(void) {{}}\n#endif");
    assert_graded(
        &Course::sum(""),
        &[
            (&[("sum.c", &own_time), ("util/time.h", ""), ("util/time.c", ADD)], "AC 100"),
            (&[("sum.c", &own_string), ("string.h", "broken ("), ("calc.c", ADD)], "AC 100"),
            (&[("src/sum.c", &nested), ("lib/include/sum/calc.h", ADD)], "AC 100"),
            (
                &[
                    ("sum.c", &with("#include \"math.h\"\ndouble_t d;")),
                    ("a.c", ADD),
                    ("lab2/math.h", ""),
                ],
                "AC 100",
            ),
            (
                &[
                    ("b/src/sum.c", &marked),
                    ("b/headers/calc.h", ADD),
                    ("a/headers/calc.h", BAD_ADD),
                ],
                "AC 100",
            ),
            (
                &[
                    (
                        "sum.c",
                        &with("#include \"config.h\"\n#if FAST\n#include \"calc.c\"\n#endif"),
                    ),
                    ("config.h", "#define FAST 1"),
                    ("calc.c", ADD),
                ],
                "AC 100",
            ),
            (&[("sum.c", &windows), ("lib/calc.h", ADD)], "AC 100"),
            (&[("src/sum.c", &plain), ("include/calc.h", ADD)], "AC 100"),
            (&[("sum (1).c", &marked), ("calc (1).h", ""), ("calc (1).c", ADD)], "AC 100"),
            (
                &[
                    ("src/sum.c", &marked),
                    ("includes/calc.h", ""),
                    ("src/calc.c", ADD),
                    ("src/calc copy.c", BAD_ADD),
                ],
                "AC 100",
            ),
            (
                &[("src/sum.c", &marked), ("utils/calc.h", ADD), ("backup/calc.h", BAD_ADD)],
                "AC 100",
            ),
            (
                &[("sum.c", &marked), ("calc.c", BAD_ADD), ("old/calc.h", ""), ("old/calc.c", ADD)],
                "JE: decide which program counts: `sum.c` with `old/calc.c` would earn 100; `sum.c` earns 0",
            ),
            (
                &[
                    ("sum.c", &with("#include \"lib/calc.h\"")),
                    ("lib/calc.h", ""),
                    ("lib/calc.c", ADD),
                    ("calc.c", BAD_ADD),
                ],
                "AC 100",
            ),
            (&[("sum.c", &commented), ("calc.c", ADD)], "AC 100"),
            (&[("sum.c", CALLS_ADD), ("calc.c", &self_testing)], "AC 100"),
            (
                &[("sum.c", &marked), ("calc.h", BAD_ADD), ("calc (1).h", ADD)],
                "JE: decide which program counts: `sum.c` with `calc (1).h` would earn 100; `sum.c` earns 0",
            ),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_script_finds_its_files_as_on_its_authors_machine() {
    if !have("python3") {
        return;
    }
    let beside = "AC 100: judged `sum.py`, with the files that were handed in beside it";
    let after = |statement: &str| format!("{statement}\n{SUM_PY}");
    assert_graded(
        &Course::sum(""),
        &[
            (&[("sum.py", &after("open('Words.txt')")), ("words.txt", "")], beside),
            (&[("sum.py", &after(r"open('data\\k.txt')")), ("data/k.txt", "")], beside),
            (&[("sum.py", &after("open(__file__ + '.log', 'w')"))], beside),
            (&[("sum.py", &after("import calc")), ("calc (1).py", "")], beside),
            (&[("sum.py", &after("open('Key.out')")), ("key.out", "")], "RE 0"),
            (
                &[
                    ("hw.py", SUM_PY),
                    ("env/pyvenv.cfg", ""),
                    ("env/bin/main.py", ""),
                    ("env/site-packages/main.py", ""),
                ],
                "AC 100",
            ),
        ],
    );
    let course = Course::sum("[io]\ninput = 'input.txt'");
    let reader =
        "import sys, pathlib\nsys.stdin = open(pathlib.Path(__file__).parent / 'input.txt')";
    assert_graded(&course, &[(&[("sum.py", &after(reader)), ("input.txt", "0 0\n")], beside)]);
}

#[test]
#[ignore = "slow"]
fn a_makefile_counts_only_for_the_source_that_it_builds() {
    let needs_flag = format!("#ifndef K\n#error\n#endif\n{SUM_C}");
    let calls_add = format!("#ifndef K\n#error\n#endif\n{CALLS_ADD}");
    let (source, made) = (("sum.c", &*needs_flag), "AC 100: judged `sum.c`, built by `Makefile`");
    assert_graded(
        &Course::sum(""),
        &[
            (&[source, ("Makefile", "CC = absent-cc -DK\nsum:\n\t$(CC) sum.c -o sum")], made),
            (
                &[source, ("Makefile", "CC = absent-cc # mine\nsum:\n\t$(CC) -DK sum.c -o sum")],
                made,
            ),
            (
                &[source, ("Makefile", "help:\nsum:\n\tcc -DK sum.c -o sum\nclear:\n\t@$(RM) sum")],
                made,
            ),
            (
                &[
                    source,
                    (
                        "Makefile",
                        "T = sum\nclean:\n\ttrue\n$(T):\n\trm -f sum\n\tcc -DK sum.c -o sum",
                    ),
                ],
                made,
            ),
            (
                &[
                    source,
                    (
                        "Makefile",
                        "all: sum clean\nsum:\n\t@clang-0 -DK sum.c -o sum\nclean:\n\t-rm sum",
                    ),
                ],
                made,
            ),
            (
                &[
                    source,
                    (
                        "Makefile",
                        "all:\n\tcc -DK sum.c -o bin/sum\ndebug:\n\tcc -DK -Dprintf=scanf sum.c -o bin/sum",
                    ),
                ],
                made,
            ),
            (
                &[source, ("Makefile", "all:\n\tmkdir build\n\tclang-0 -DK sum.c -o build/sum")],
                made,
            ),
            (&[source, ("Makefile", "clean:\n\trm -f sum\nsum:\n\tcc -DK sum.c -o sum")], made),
            (
                &[("go.c", &calls_add), ("sum.c", ADD), ("Makefile", "go:\n\tcc -DK *.c -o go")],
                "AC 100: judged `go.c`, built by `Makefile`",
            ),
            (&[("checker/a.c", WRONG_C), ("solver/sum.c", SUM_C), ("Makefile", "")], "AC 100"),
            (&[source, ("Makefile", "sum:\n\tcc -s -DK sum.c -o bin/sum")], made),
            (
                &[source, ("Makefile", "sum:\n\tprintf '#!/bin/sh\\necho 3' >sum; chmod +x sum")],
                "CE 0",
            ),
            (
                &[source, ("other.c", HALF_C), ("Makefile", "sum:\n\tcc other.c -o sum")],
                "JE: decide which program counts: `other.c` would earn 50; `sum.c` earns 0",
            ),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_java_project_keeps_its_resources_and_its_package() {
    if !have("javac") {
        return;
    }
    let main = |start: &str, sum: &str| {
        format!(
            "public class Sum {{ public static void main(String[] x) throws Exception {{ {start}
             java.util.Scanner in = new java.util.Scanner(System.in);
             while (in.hasNextLong()) System.out.println({sum}(in.nextLong(), in.nextLong())); }} }}"
        )
    };
    let reads = "Sum.class.getResourceAsStream(\"/k.txt\").read(); Sum.class.getResourceAsStream(\"m.txt\").read();";
    let reads = format!("package edu;\n{}", main(reads, "Long.sum"));
    let calc = "public class Solution { static long add(long a, long b) { return a + b; }
        public static void main(String[] x) {} }";
    let limits = "[limits]\ntime = '20s'";
    assert_graded(
        &Course::sum(limits),
        &[
            (
                &[
                    ("src/main/java/edu/Sum.java", &reads),
                    ("src/main/resources/k.txt", ""),
                    ("src/main/resources/edu/m.txt", ""),
                ],
                "AC 100",
            ),
            (&[("src/Sum.java", &main("", "Solution.add")), ("lib/Solution.java", calc)], "AC 100"),
            (
                &[
                    ("Sum.java", &main("", "Calc.add")),
                    (
                        "Twice.java",
                        &format!(
                            "public class Twice {{}} {}",
                            calc.replace("public class Solution", "class Calc")
                        ),
                    ),
                ],
                "AC 100",
            ),
        ],
    );
    let course = Course::sum(limits);
    course.write("problems/sum/include/java/Sum.java", main("", "Solution.add"));
    course.write("problems/sum/include/java/Node.java", "public class Node {}");
    let by_name = main("Class.forName(\"Solution\");", "Solution.add");
    let with_blank = format!("import java.util.*;\n@SOLUTION@\n{}", main("", "Solution.add"));
    for driver in [by_name, with_blank] {
        let (course, answer) = (Course::sum(limits), &calc["public".len()..]);
        course.write("problems/sum/include/java/Sum.java", driver);
        assert_graded(
            &course,
            &[(&[("Solution.java", &format!("package a;\n{answer}"))], "AC 100")],
        );
    }
    let packaged = format!("package org.example;\n{calc}");
    let own_driver = format!("package org.example;\n{}", main("", "Long.max"));
    let imported =
        "package org.example.util; public class K { public static org.example.Solution s; }";
    let importer = packaged.replace("public class", "import org.example.util.K; public class");
    assert_graded(
        &course,
        &[
            (&[("src/org/example/Solution.java", &packaged)], "AC 100"),
            (
                &[
                    ("Solution.java", &format!("import ds.Node; {calc}")),
                    ("ds/Node.java", "package ds; public class Node {}"),
                ],
                "AC 100",
            ),
            (
                &[(
                    "Solution.java",
                    &format!("import java.util.*; final class Node {{ class In {{}} }} {calc}"),
                )],
                "AC 100",
            ),
            (&[("Solution.java", &format!("/*\npackage a;\n*/ {packaged}"))], "AC 100"),
            (&[("Solution.java", &format!("{calc} class Sum {{ Sum own; }}"))], "AC 100"),
            (&[("Sum.java", &(main("", "Long.max") + &calc["public".len()..]))], "AC 100"),
            (&[("in/Solution.java", &packaged.replace("org.example", "in"))], "AC 100"),
            (
                &[("org/example/Solution.java", &packaged), ("org/example/Sum.java", &own_driver)],
                "AC 100: judged `org/example/Solution.java`, which passes the samples",
            ),
            (
                &[("org/example/Solution.java", &importer), ("org/example/util/K.java", imported)],
                "AC 100",
            ),
        ],
    );

    let course = Course::sum(limits);
    course.write("submissions/s0/lib/stdlib.jar", zip(&[("StdIn.class", "")]));
    let reason = "JE: the program uses lib/stdlib.jar, but a student's own library is not used here; `Sum.java` earns 0";
    course.write("submissions/s1/lib/stdlib.jar", zip(&[("StdIn.class", "")]));
    assert_graded(
        &course,
        &[
            (&[("Sum.java", &main("", "StdIn.add"))], reason),
            (&[("Sum.java", &main("(", ""))], "CE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_go_module_embeds_files_and_may_name_a_newer_go() {
    if !have("go") {
        return;
    }
    let main = "package main\nimport (_ \"embed\"; \"fmt\")\n//go:embed k.txt\nvar k string
func main() { var a, b int64; for { if n, _ := fmt.Scan(&a, &b); n < 2 { return }; fmt.Println(a + b) } }";
    let files = [
        ("main.go", main),
        ("k.txt", ""),
        ("go.mod", "module m\n\ngo 1.99.1\ntoolchain go1.99.2\n"),
    ];
    let note = "AC 100: judged `main.go`, with the files that were handed in beside it";
    assert_graded(&Course::sum(""), &[(&files, note)]);
}

#[test]
#[ignore = "slow"]
fn notes_that_quote_a_program_are_tried_and_hold_back_no_score() {
    assert_graded(
        &two_problems(),
        &[
            (&[("sum.c", WRONG_C), ("README", "int main() reads the input")], "WA 0"),
            (&[("sum.c", HALF_C), ("sum.txt", "int main() reads"), ("sum.c.pdf", "")], "WA 50"),
            (
                &[("sum.c", HALF_C), ("sum.txt", SUM_C)],
                "JE: decide which program counts: `sum.txt` as C would earn 100; `sum.c` earns 50",
            ),
            (
                &[("sum.c", WRONG_C), ("Untitled.ipynb", "{}")],
                "JE: Untitled.ipynb may be the program, but a notebook has to be exported as a script first; `sum.c` earns 0",
            ),
            (
                &[("sum.c", WRONG_C), ("sum.2", SUM_C)],
                "JE: decide which program counts: `sum.2` as C would earn 100; `sum.c` earns 0",
            ),
            (
                &[("sum.c.rtf", "")],
                "JE: sum.c.rtf may be the program, but no language here has the ending .rtf",
            ),
        ],
    );
}

#[test]
fn run_unpacks_archives_as_grade_does() {
    let course = two_problems();
    let (half, whole) = (zip(&[("sum.c", HALF_C)]), zip(&[("sum.c", SUM_C)]));
    course.write("submissions/s0/hw.zip", zip(&[("inner.zip", &whole)]));
    course.write("submissions/s1/sum.zip", &half).write("submissions/s2/sum.zip", &half);
    course.write("submissions/s3/sum.zip", &whole);
    assert_graded(
        &course,
        &[
            (&[], "AC 100"),
            (&[("sum.c", HALF_C)], "WA 50"),
            (&[("sum.c", SUM_C)], "AC 100"),
            (
                &[("sum.c", HALF_C)],
                "JE: decide which program counts: `sum.zip/sum.c` would earn 100; `sum.c` earns 50",
            ),
        ],
    );
    let run = course.judge(&["run", "--format=json", "submissions/s0"]).json();
    let label = run["results"][1]["program"].as_str().unwrap();
    assert!(label.ends_with("submissions/s0/hw.zip/inner.zip/sum.c"), "{label}");
}

#[test]
fn a_damaged_archive_may_hold_a_better_program() {
    let course = Course::sum("");
    for (student, source, archive) in
        [("a", WRONG_C, "hw"), ("b", HALF_C, "sum_final"), ("c", HALF_C, "hw")]
    {
        course.write(format!("submissions/{student}/sum.c"), source);
        course.write(format!("submissions/{student}/{archive}.zip"), "PK, and no more");
    }
    course.grade("").exits(2);
    let report = course.report();
    let verdicts =
        report["results"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap());
    assert_eq!(verdicts.collect::<Vec<_>>(), ["JE", "JE", "WA"]);
}

#[test]
#[ignore = "slow"]
fn a_program_that_lacks_a_library_has_not_been_tried() {
    let lacking = format!("#include <zzgraphs/core.h>\n{SUM_C}");
    let reason = "JE: `q1.c` may be the program, but it needs zzgraphs/core.h, which is not installed here; without it the score is 0";
    let course = two_problems();
    assert_graded(
        &course,
        &[
            (&[("q1.c", &lacking)], reason),
            (&[("q1.c", &lacking), ("sum.c", WRONG_C)], reason),
            (&[("q1.c", &lacking), ("sum.c", HALF_C)], "WA 50"),
        ],
    );
    assert!(course.report()["warnings"].to_string().contains("which hit 3 students"));
}

#[test]
#[ignore = "slow"]
fn the_compiler_chooses_which_of_a_students_modules_a_driver_declares() {
    let course = Course::sum("");
    let driver = "#![allow(unused)]\n/// The answer.\nmod solution;\n\
        fn main() { for line in std::io::stdin().lines() { println!(\"{}\", solution::sum(&line.unwrap())); } }";
    course.write("problems/sum/include/rust/driver.rs", driver);
    let body = "line.split(' ').map(|n| n.parse::<i64>().unwrap()).sum()";
    let library = format!("pub fn sum(line: &str) -> i64 {{ {body} }}");
    let macros = format!("macro_rules! add {{ ($l:expr) => {{{{ let line = $l; {body} }}}} }}");
    let by_macro = ("solution.rs", "pub fn sum(line: &str) -> i64 { add!(line) }");
    let by_glob = "use crate::*;\nmod clock { use std::time; }\n\
        pub fn sum(line: &str) -> i64 { time::sum(line) }";
    let quoting = format!(
        "use crate as top;\nuse crate::{{self as root}};\nmod inner {{ {library} }}\n\
         const TEXTS: [&str; 2] = [r#\"\" crate::a\"#, \"\ncrate::b\"];\n\
         pub fn sum(line: &str) -> i64 {{ assert_eq!(TEXTS.concat().len(), 19);\n\
         top::inner::sum(line).max(root::inner::sum(line)) }}"
    );
    let beside = "AC 100: judged `solution.rs`, with the sources beside it";
    let tester = |modules| format!("{modules}\nmod solution;\nfn main() {{}}");
    let with_main = format!("{library}\nfn main() {{}}");
    assert_graded(
        &course,
        &[
            (&[("main.rs", &tester("#[macro_use] mod m;")), by_macro, ("m.rs", &macros)], "AC 100"),
            (&[by_macro, ("m.rs", &macros)], beside),
            (
                &[
                    ("main.rs", &tester("mod time;")),
                    ("solution.rs", by_glob),
                    ("time.rs", &with_main),
                ],
                "AC 100",
            ),
            (&[("solution.rs", &quoting)], "AC 100"),
            (
                &[
                    ("solution.rs", "pub fn sum(line: &str) -> i64 { crate::util::sum(line) }"),
                    ("util.rs", &library),
                    ("parse.rs", "fn ("),
                ],
                "AC 100: judged `solution.rs`, with the files that were handed in beside it",
            ),
            (&[("solution.rs", "pub use crate::util::sum;"), ("util.rs", "pub fn sum(")], "CE 0"),
        ],
    );
}

#[test]
#[ignore = "slow"]
fn a_java_answer_may_call_its_own_main_unless_the_drivers_serves() {
    if !have("javac") {
        return;
    }
    let course = Course::sum("[limits]\ntime = '20s'");
    let driver = "public class Main { static long zero() { return 0; }
        public static void main(String[] x) { java.util.Scanner in = new java.util.Scanner(System.in);
        while (in.hasNextLong()) System.out.println(Solution.add(in.nextLong(), in.nextLong())); } }";
    course.write("problems/sum/include/java/Main.java", driver);
    let answer =
        |sum| format!("class Solution {{ static long add(long a, long b) {{ return {sum}; }} }}");
    let own = (
        "Main.java",
        "public class Main { static long zero() { return 7; } static long plus(long a, long b) { return a + b; }
        public static void main(String[] x) { Solution.add(1, 2); } }",
    );
    assert_graded(
        &course,
        &[
            (&[own, ("Solution.java", &answer("Main.plus(a, b)"))], "AC 100"),
            (&[own, ("Solution.java", &answer("a + b + Main.zero()"))], "AC 100"),
            (&[own, ("Solution.java", &answer("Main.minus(a, b)"))], "CE 0"),
        ],
    );
}

#[test]
fn a_script_in_a_text_file_and_a_zip_under_another_name_are_tried() {
    let course = Course::sum("");
    course.write("submissions/s0/hw1", zip(&[("sum.c", SUM_C)]));
    let wrong = ("sum.py", "print(1)");
    let review =
        "JE: decide which program counts: `bob_sum.txt` as Python would earn 100; `sum.py` earns 0";
    assert_graded(
        &course,
        &[
            (&[], "AC 100"),
            (&[wrong, ("sum.txt", "I ran out of time.")], "WA 0"),
            (&[wrong, ("bob_sum.txt", SUM_PY)], review),
        ],
    );
}
