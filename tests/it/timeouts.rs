//! Time-outs and floods: the line at which a program was busy, and whether it is stuck or slow.

use serde_json::{Value, json};

use crate::support::{Course, have};
use crate::unit_frameworks::has_needs;

const QUICK: &str = "[limits]\ntime = \"400ms\"\n";

/// The number of the line of `source` that has the mark `HERE`.
fn marked(source: &str) -> usize {
    1 + source.lines().position(|line| line.contains("HERE")).unwrap()
}

/// Asserts that `case` has a hint of this kind at the marked line of `file`, and returns its text.
#[track_caller]
fn hinted<'a>(case: &'a Value, kind: &str, file: &str, source: &str) -> &'a str {
    let (text, line) = (case["hint"]["text"].as_str().unwrap_or_default(), marked(source));
    assert_eq!(case["hint"]["kind"], kind, "{file}: {case:#}");
    assert!(text.contains(&format!("line {line} of {file}")), "{file}: {text}");
    assert_eq!(case["detail"]["source"]["line"], line, "{file}: {text}");
    text
}

/// The first case of each program whose tool is installed, with its file and its source.
fn first_cases<'a>(
    course: &'a Course,
    programs: &'a [(&str, &'a str, &'a str)],
) -> impl Iterator<Item = (Value, &'a str, &'a str)> {
    let installed = programs.iter().filter(|(tool, ..)| have(tool));
    installed.map(|&(_, file, source)| {
        (course.result("p", file, source)["cases"][0].take(), file, source)
    })
}

const STUCK_C: &str = "#include <stdio.h>
int main(void) {
    int low = 0, high;
    if (scanf(\"%d\", &high) != 1) return 1;
    while (low < high) { /* HERE */
        int middle = (low + high) / 2;
        if (middle * middle < 50) low = middle;
        else high = middle;
    }
    printf(\"%d\\n\", low);
}";

const STUCK_PYTHON: &str = "n = int(input())
while n > 0:  # HERE
    total = 0
    for step in range(n):
        total += step
print(total)";

#[test]
#[ignore = "slow"]
fn a_loop_that_never_ends_is_named_in_every_language() {
    let programs = [
        ("cc", "p.c", STUCK_C),
        (
            "c++",
            "p.cpp",
            "#include <cstdio>\nint main() {\n  volatile unsigned n = 0;\n  while (1) { // HERE\n    n = n + 1;\n  }\n}",
        ),
        (
            "rustc",
            "p.rs",
            "fn main() {\n    let mut n = 1u64;\n    while n != 0 { // HERE\n        n = std::hint::black_box(n + 2);\n    }\n}",
        ),
        ("python3", "p.py", "n = 0\nwhile True:  # HERE\n    n += 1\n"),
        (
            "javac",
            "P.java",
            "class P {\n  public static void main(String[] a) {\n    long n = 1;\n    while (n != 0) { // HERE\n      n += 2;\n    }\n  }\n}",
        ),
        ("node", "p.js", "let n = 1;\nwhile (n !== 0) { // HERE\n  n = (n + 2) % 1000;\n}"),
        (
            "go",
            "p.go",
            "package main\n\nfunc main() {\n\tn := 1\n\tfor n != 0 { // HERE\n\t\tn += 2\n\t}\n}",
        ),
    ];
    for (case, file, source) in first_cases(&Course::single(QUICK, "20\n", "8\n"), &programs) {
        let text = hinted(&case, "endless-loop", file, source);
        assert_eq!(
            text.contains("will never end"),
            source == STUCK_C,
            "only that state repeats: {text}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_state_repeats_only_if_nothing_moves_out_of_sight() {
    let programs = [
        ("python3", "p.py", STUCK_PYTHON),
        (
            "python3",
            "p.py",
            "import itertools\nfor a in itertools.repeat(0, 10**12):\n    while a:\n        pass",
        ),
        ("python3", "p.py", "import random\nwhile random.random() < 2:\n    pass"),
        (
            "python3",
            "p.py",
            "def more(calls=[0]):\n    calls[0] += 1\n    return True\nwhile more():\n    pass",
        ),
        ("python3", "p.py", "take = iter(range(10**12)).__next__\nwhile take() >= 0:\n    pass"),
        (
            "cc",
            "p.c",
            "#include <time.h>\nint main(void) {\n  time_t end = time(0) + 60;\n  while (time(0) < end);\n}",
        ),
        (
            "cc",
            "p.c",
            "#include <stdlib.h>\nint slow_to_hash[2000000];\nint main(void) {\n  while (rand() >= 0);\n}",
        ),
    ];
    for (case, file, source) in first_cases(&Course::single(QUICK, "20\n", "8\n"), &programs) {
        let text = case["hint"]["text"].as_str().unwrap();
        assert_eq!(text.contains("will never end"), source == STUCK_PYTHON, "{source}\n{text}");
        if source == STUCK_PYTHON {
            hinted(&case, "endless-loop", file, source);
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_slow_program_is_shown_its_own_line_even_inside_a_library() {
    let programs = [
        (
            "cc",
            "p.c",
            "#include <stdio.h>\n#include <string.h>\nchar text[4000001];\nint main(void) {\n  memset(text, 'a', 4000000);\n  for (int i = 0; i < 4000000; i++)\n    text[i] += strlen(text) % 2; /* HERE */\n  puts(text);\n}",
        ),
        (
            "c++",
            "p.cpp",
            "#include <algorithm>\n#include <vector>\nint main() {\n  std::vector<int> all;\n  for (int i = 0; i < 1000000; i++) {\n    all.push_back(i * 7 % 1000);\n    std::sort(all.begin(), all.end()); // HERE\n  }\n  return all[0];\n}",
        ),
        (
            "rustc",
            "p.rs",
            "fn main() {\n    let mut all = Vec::new();\n    for i in 0..9_000_000 {\n        all.insert(0, i); // HERE\n    }\n    println!(\"{}\", all[0]);\n}",
        ),
        (
            "python3",
            "p.py",
            "seen = []\nfor i in range(10**6):\n    if i not in seen:  # HERE\n        seen.append(i)\n",
        ),
        ("python3", "p.py", "n = 10**12\nprint(sum(range(n)))  # HERE\n"),
        (
            "javac",
            "P.java",
            "class P {\n  public static void main(String[] a) {\n    var all = new java.util.ArrayList<Integer>();\n    for (int i = 0; i < 1000000; i++) {\n      if (!all.contains(i)) all.add(i); // HERE\n    }\n  }\n}",
        ),
    ];
    for (case, file, source) in
        first_cases(&Course::single(QUICK, "7 ".repeat(5000), "8\n"), &programs)
    {
        let text = hinted(&case, "too-slow", file, source);
        assert!(text.contains("may be too slow or never end"), "nothing has decided it: {text}");
    }
}

#[test]
#[ignore = "slow"]
fn a_program_that_passes_with_more_time_is_slow_and_not_stuck() {
    let source = "import time\nwhile time.process_time() < 0.6: sum(range(999))  # HERE\nprint(8)";
    for (case, file, source) in
        first_cases(&Course::single(QUICK, "", "8\n"), &[("python3", "p.py", source)])
    {
        assert!(hinted(&case, "too-slow", file, source).contains("slow, not stuck"));
    }
}

#[test]
#[ignore = "slow"]
fn a_loop_that_reads_on_at_the_end_of_the_input_is_told_so() {
    let programs = [
        (
            "cc",
            "p.c",
            "#include <stdio.h>\nint main(void) {\n  int n = 1;\n  while (n != 0) /* HERE */\n    scanf(\"%d\", &n);\n}",
        ),
        (
            "cc",
            "p.c",
            "#include <stdio.h>\nint main(void) {\n  char text[9];\n  int c, n = 0;\n  while ((c = getchar()) != '.') /* HERE */\n    text[n++] = c;\n  puts(text);\n}",
        ),
        (
            "c++",
            "p.cpp",
            "#include <iostream>\nint main() {\n  int n = 1;\n  while (n != 0) { // HERE\n    std::cin >> n;\n  }\n}",
        ),
        (
            "rustc",
            "p.rs",
            "fn main() {\n    let mut line = String::new();\n    while std::io::stdin().read_line(&mut line).is_ok() {} // HERE\n}",
        ),
        ("python3", "p.py", "import sys\nwhile sys.stdin.readline() != '0':  # HERE\n    pass"),
        (
            "javac",
            "P.java",
            "class P {\n  public static void main(String[] a) throws Exception {\n    while (System.in.read() != 0) {} // HERE\n  }\n}",
        ),
    ];
    for (case, file, source) in first_cases(&Course::single(QUICK, "1 2\n", "3\n"), &programs) {
        let text = hinted(&case, "endless-loop", file, source);
        assert!(
            text.contains("your program keeps reading") && !text.contains("line end"),
            "{text}"
        );
    }
}

#[test]
fn a_flood_is_blamed_on_a_loop_only_if_it_does_not_end() {
    if !have("cc") {
        return;
    }
    let course = Course::single("[limits]\noutput = \"1MiB\"", "abc", "abc\n");
    let echo = "#include <stdio.h>\nint main(void) {\n  for (int c; (c = getchar()) != '\\n';) putchar(c); /* HERE */\n  puts(\"\");\n}";
    let case = &course.result("p", "p.c", echo)["cases"][0];
    assert!(hinted(case, "endless-loop", "p.c", echo).contains("with one your program passes"));
    assert!(case["detail"]["notes"][0].as_str().unwrap().contains("the byte 0xFF"), "{case:#}");

    let counts = "#include <stdio.h>\nint main(void) {\n  for (long i = 1; i > 0; i++) /* HERE */\n    printf(\"%ld\\n\", i);\n}";
    hinted(&course.result("p", "p.c", counts)["cases"][0], "endless-loop", "p.c", counts);
    let case = &course.result("p", "p.c", counts.replace("i > 0", "i < 200000"))["cases"][0];
    assert_eq!((&case["verdict"], &case["hint"]), (&json!("OLE"), &Value::Null));
}

#[test]
#[ignore = "slow"]
fn every_visible_time_out_has_the_hint_at_every_sandbox_level() {
    if !have("cc") {
        return;
    }
    let course = Course::sum(QUICK);
    course.write("sum.c", STUCK_C.replace("50", "5000"));
    for level in ["none", "landlock", "namespaces"] {
        let output =
            course.judge(&["run", "sum.c", "--format=json", "--no-cache", "--sandbox", level]);
        // This machine may lack a level.
        if level != "none" && output.code != Some(1) {
            continue;
        }
        let result = output.result();
        hinted(&result["cases"][0], "endless-loop", "sum.c", STUCK_C);
        let second = hinted(&result["cases"][1], "endless-loop", "sum.c", STUCK_C);
        assert!(second.starts_with("On case sample/1:"), "it says which run was watched: {second}");
        assert_eq!((&result["cases"][2]["hint"], &result["hint"]), (&Value::Null, &Value::Null));
    }
}

#[test]
#[ignore = "slow"]
fn a_call_and_a_driver_show_the_students_line() {
    if !have("python3") || !have("cc") {
        return;
    }
    let course = Course::empty();
    course.write("problems/p/problem.toml", QUICK);
    course.write("problems/p/cases/cases.toml", "[[case]]\ncall = \"fib(90)\"\nreturns = \"1\"");
    let source = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)  # HERE\n";
    let case = &course.result("p", "p.py", source)["cases"][0];
    assert!(hinted(case, "too-slow", "p.py", source).contains("in a recursion"));

    let course = Course::single(QUICK, "", "1\n");
    course.write(
        "problems/p/include/c/main.c",
        "#include <stdio.h>\n\n@SOLUTION@\nint main(void) { printf(\"%d\", f(getchar())); }",
    );
    let source = "int f(int n) {\n  while (n % 2) /* HERE */\n    n = n * 3;\n  return n;\n}";
    hinted(&course.result("p", "p.c", source)["cases"][0], "endless-loop", "p.c", source);
}

#[test]
fn a_stack_overflow_names_the_recursive_call() {
    let threaded = "fn depth(n: u64) -> u64 {\n    std::hint::black_box(depth(n + 1)) + 1 // HERE\n}\nfn main() {\n    std::thread::spawn(|| depth(0)).join().unwrap();\n}";
    let plain = &threaded.replace("std::thread::spawn(|| depth(0)).join().unwrap()", "depth(0)");
    let programs = [("rustc", "p.rs", threaded), ("rustc", "p.rs", plain)];
    for (case, file, source) in
        first_cases(&Course::single("[limits]\nmemory = \"32MiB\"", "", "1\n"), &programs)
    {
        hinted(&case, "stack-overflow", file, source);
    }
}

#[test]
#[ignore = "slow"]
fn a_unit_test_shows_the_line_of_the_code_that_it_calls() {
    let (stuck, deep) = ("endless-loop", "stack-overflow");
    let python = "def mean(values):\n    while True:  # HERE\n        pass\n";
    let programs = [
        ("pytest", "mean.py", stuck, python),
        ("unittest", "mean.py", stuck, python),
        (
            "junit",
            "Mean.java",
            stuck,
            "public class Mean {\n  public static double mean(int[] values) {\n    while (true) {} // HERE\n  }\n}",
        ),
        ("node", "mean.js", stuck, "exports.mean = () => {\n  while (true) {} // HERE\n};"),
        (
            "gtest",
            "mean.cpp",
            stuck,
            "#include \"mean.h\"\ndouble mean(const std::vector<int>&) {\n  volatile int n = 1;\n  while (n) {} // HERE\n  return 0;\n}",
        ),
        (
            "gtest",
            "mean.cpp",
            deep,
            "#include \"mean.h\"\ndouble mean(const std::vector<int>& all) {\n  return all.size() == 99 ? 0 : 1 / mean(all); // HERE\n}",
        ),
        (
            "cargo",
            "mean.rs",
            stuck,
            "pub fn mean(_: &[i32]) -> Option<f64> {\n    while std::hint::black_box(true) {} // HERE\n    None\n}",
        ),
        (
            "cargo",
            "mean.rs",
            deep,
            "pub fn mean(all: &[i32]) -> Option<f64> {\n    std::hint::black_box(mean(all)).map(f64::abs) // HERE\n}",
        ),
    ];
    for (framework, file, kind, source) in programs {
        let course = Course::empty();
        course.judge(&["new", "mean", "--tests", framework]).exits(0);
        if has_needs(course.root()) {
            course.write(file, source);
            // Filling the stack can take longer than a short limit.
            let limit = if kind == deep { "--time-limit=5s" } else { "--time-limit=400ms" };
            let flags = ["--format=json", "--fail-fast", limit];
            let result = course.judge(&[&["run", "mean", file], &flags[..]].concat()).result();
            hinted(&result["cases"][0], kind, file, source);
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_time_out_on_hidden_cases_is_explained_on_generated_inputs() {
    if !have("python3") {
        return;
    }
    let course = Course::empty();
    let hidden = Vec::from_iter((0..60_000).map(|it| it.to_string())).join(" ");
    course.case("p", "sample/1", "1 1\n", "1\n").case("p", "secret/1", hidden, "60000\n");
    course.write("problems/p/problem.toml", QUICK);
    course.write("problems/p/generator.py", "import sys\nprint(*range(int(sys.argv[2]) ** 3))");
    let source = "seen = []\nfor word in input().split():\n    if word not in seen:  # HERE\n        seen.append(word)\nprint(len(seen))";
    let result = course.result("p", "p.py", source);
    let text = result["hint"]["text"].as_str().unwrap_or_default();
    assert_eq!(
        (&result["hint"]["kind"], &result["cases"][1]["hint"]),
        (&json!("too-slow"), &Value::Null)
    );
    assert!(text.contains("generated input") && text.contains("line 3 of p.py"), "{text}");

    // What only a hidden input brings about stays untold.
    let source = "words = input().split()\nwhile len(words) == 60000: pass\nprint(len(set(words)))";
    course
        .write("problems/p/generator.py", "import sys\nprint(*range(min(int(sys.argv[2]), 100)))");
    let result = course.result("p", "p.py", source);
    assert_eq!((&result["verdict"], &result["hint"]), (&json!("TLE"), &Value::Null));
}
