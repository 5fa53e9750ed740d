//! Hints that take more than one output to prove: across cases, on reading, and on building.

use serde_json::{Value, json};

use crate::support::{Course, have};

/// One problem, `p`, with these cases, which are named by their numbers from 1.
fn course(spec: &str, cases: &[(&str, &str)]) -> Course {
    let course = Course::empty();
    course.write("problems/p/problem.toml", spec);
    for (number, (input, expected)) in (1..).zip(cases) {
        course.case("p", &format!("{number}"), input, expected);
    }
    course
}

/// The kind of each case's hint, with `-` for none.
fn kinds(result: &Value) -> String {
    let cases = result["cases"].as_array().unwrap().iter();
    Vec::from_iter(cases.map(|case| case["hint"]["kind"].as_str().unwrap_or("-"))).join(" ")
}

#[track_caller]
fn assert_says(hint: &Value, words: &str) {
    assert!(hint["text"].as_str().is_some_and(|text| text.contains(words)), "{hint}");
}

#[test]
fn a_pattern_must_hold_on_every_failing_case() {
    if !have("python3") {
        return;
    }
    let squares = course("", &[("3\n", "9\n"), ("6\n", "36\n"), ("7\n", "49\n"), ("8\n", "64\n")]);
    let of = |value: &str| {
        kinds(&squares.result("p", "p.py", format!("n = int(input())\nprint({value})")))
    };
    assert_eq!(of("n * n - 1"), "off-by-one off-by-one off-by-one off-by-one");
    assert_eq!(of("3 * n - 1"), "- - - -");
    assert_eq!(of("n * n + (1 if n % 2 else -1)"), "- - - -");
    assert_eq!(of("n * n + (n == 7)"), "- - - -", "one number among many that are right");
}

#[test]
fn a_slip_speaks_of_its_own_case_where_another_is_wrong_too() {
    if !have("python3") {
        return;
    }
    let squares = course("", &[("2\n", "4\n"), ("6\n", "36\n")]);
    let everywhere = squares.result("p", "p.py", "print(2 * int(input('Enter n: ')))");
    assert_eq!(kinds(&everywhere), "prompt -");
    assert_says(&everywhere["cases"][0]["hint"], "On this case, your answers are right");

    let once = squares.result("p", "p.py", "print('Got 4' if input() == '2' else 12)");
    assert_eq!(kinds(&once), "- -");
    assert!(once["cases"][0]["detail"]["notes"][0].as_str().unwrap().contains("`Got `"));
}

#[test]
fn silence_on_one_case_is_a_missing_branch() {
    if !have("python3") {
        return;
    }
    let signs = course("", &[("3\n", "plus\n"), ("0\n", "zero\n")]);
    let result = signs.result("p", "p.py", "if int(input()): print('plus')");
    assert_says(&result["cases"][1]["hint"], "no branch prints");
    let evens = course("", &[("1\n", ""), ("2\n", "2\n")]);
    assert_says(&evens.result("p", "p.py", "input()")["cases"][1]["hint"], "flushes");
    assert_says(&signs.result("p", "p.py", "input()")["cases"][1]["hint"], "flushes");
}

#[test]
fn the_fixed_text_alone_is_no_answer_but_other_words_may_be_one() {
    if !have("python3") {
        return;
    }
    let digits = course("check.extract = '(\\d+)'", &[("0\n", "0\nBye\n")]);
    assert_eq!(kinds(&digits.result("p", "p.py", "input()\nprint('Bye')")), "no-output");
    assert_eq!(kinds(&digits.result("p", "p.py", "input()\nprint('zero\\nBye')")), "-");
}

#[test]
fn crashes_on_different_lines_are_not_called_the_same() {
    if !have("python3") {
        return;
    }
    let course = course("", &[("0\n", "1\n"), ("1\n", "1\n"), ("00\n", "1\n")]);
    course.write("p.py", "n = 1 // int(input())\n[].remove(n)\n");
    let screen = course.judge(&["run", "p", "p.py"]).exits(1).says("the same on 3\n");
    screen.says("At line 1 of p.py").says("At line 2 of p.py");
}

#[test]
fn a_checker_that_searches_does_not_make_a_wrong_last_line_a_missing_one() {
    if !have("python3") {
        return;
    }
    let weather = course("[check]\nprogram = \"checker.py\"", &[("30\n", "Today\nit is hot\n")]);
    weather.write(
        "problems/p/checker.py",
        "import sys\nsys.exit(42 if 'is hot' in sys.stdin.read() else 43)",
    );
    assert_eq!(kinds(&weather.result("p", "p.py", "input()\nprint('Today\\nit is warm')")), "-");
}

#[test]
fn the_smallest_failure_is_shown_first_and_keeps_its_details() {
    if !have("python3") {
        return;
    }
    let long = "100 200 300 400\n";
    let sums =
        course("", &[(long, "1000\n"), (long, "1000\n"), (long, "1000\n"), ("5 6\n", "11\n")]);
    sums.write("p.py", "input()\nprint(0)");
    sums.judge(&["run", "p.py"]).exits(1).says("Wrong answer on 4").never_says("Wrong answer on 1");
}

#[test]
#[ignore = "slow"]
fn a_function_that_gives_nothing_is_told_to_return() {
    if !have("python3") || !have("node") {
        return;
    }
    let calls = course("", &[]);
    calls.write("problems/p/cases/cases.toml", "[[case]]\ncall = 'twice(4)'\nreturns = '8'\n");
    let hint =
        |file: &str, source: &str| calls.result("p", file, source)["cases"][0]["hint"].take();
    for (file, source, words) in [
        ("p.py", "def twice(n): print(2 * n)", "prints `8` instead of returning it"),
        ("p.py", "def twice(n): 2 * n", "gives `None`"),
        ("p.js", "function twice(n) { console.log(2 * n) }", "prints `8` instead"),
        ("p.js", "function twice(n) { 2 * n }", "gives `undefined`"),
    ] {
        let hint = hint(file, source);
        assert_eq!(hint["kind"], "no-return", "{source}");
        assert_says(&hint, words);
    }
    assert_eq!(hint("p.py", "def twice(n): return 3 * n"), Value::Null);
    assert_eq!(hint("p.py", "def twice(n): return {1: 2}.get(n)"), Value::Null);
}

#[test]
fn a_unit_test_that_gets_nothing_is_told_the_same() {
    if !have("python3") {
        return;
    }
    let tests = "import unittest\nfrom p import twice\nclass T(unittest.TestCase):\n    \
        def test_four(self): self.assertEqual(twice(4), 8)\n";
    let unit = course("[tests]\nframework = \"unittest\"", &[]);
    unit.write("problems/p/tests/basic/test_p.py", tests)
        .write("problems/p/solutions/reference.py", "def twice(n): return 2 * n");
    let result = unit.result("p", "p.py", "def twice(n): print(2 * n)");
    assert_says(&result["cases"][0]["hint"], "prints `8` instead of returning it");
}

#[test]
fn input_that_is_never_asked_for_is_named() {
    if !have("python3") || !have("cc") {
        return;
    }
    let lengths = course("", &[("red green\n", "9\n"), ("one\ntwo three\n", "12\n")]);
    let word = "#include <stdio.h>\n#include <string.h>\n\
        int main(void) { char s[99] = \"\"; scanf(\"%98s\", s); printf(\"%zu\\n\", strlen(s)); }";
    let result = lengths.result("p", "p.c", word);
    assert_eq!(kinds(&result), "unread-input unread-input");
    assert_says(&result["cases"][0]["hint"], "in input line 1, it never gets as far as `green`");
    assert_says(&result["cases"][1]["hint"], "never reads input line 2, `two three`");
    assert_says(&lengths.result("p", "p.py", "print(77)")["cases"][0]["hint"], "never reads its");
    let all = "import sys\nprint(len(sys.stdin.read().split()))";
    assert_eq!(kinds(&lengths.result("p", "p.py", all)), "- -");
}

#[test]
fn input_that_the_reference_leaves_too_is_not_blamed() {
    if !have("python3") {
        return;
    }
    let squares = course("", &[("5\nend of data\n", "25\n")]);
    squares.write("problems/p/solutions/reference.py", "print(int(input()) ** 2)");
    assert_eq!(kinds(&squares.result("p", "p.py", "print(int(input()) * 2)")), "-");
}

#[test]
#[ignore = "slow"]
fn a_second_scanner_is_blamed_only_where_it_loses_the_input() {
    if !have("javac") {
        return;
    }
    let sum = course("", &[("1 2\n", "3\n")]);
    let hint = |body: &str| {
        let source = format!(
            "import java.util.Scanner;\npublic class P {{\n\
             static int ask() {{ return new Scanner(System.in).nextInt(); }}\n\
             public static void main(String[] args) {{ {body} }} }}"
        );
        sum.result("p", "P.java", source)["cases"][0]["hint"]["text"].to_string()
    };
    assert!(hint("System.out.println(ask() + ask());").contains("Use one `Scanner`"));
    let beyond = hint("Scanner in = new Scanner(System.in); while (true) in.nextInt();");
    assert!(beyond.contains("NoSuchElementException") && !beyond.contains("Use one"), "{beyond}");
}

#[test]
#[ignore = "slow"]
fn a_habit_from_another_compiler_is_named() {
    if !have("cc") || !have("c++") {
        return;
    }
    let three = course("", &[("3\n", "3\n")]);
    for (file, source, words) in [
        ("p.c", "#include <conio.h>\nint main(void) {}", "`conio.h` belongs"),
        ("p.c", "int main(void) { int n; scanf_s(\"%d\", &n); }", "Use `scanf`"),
        ("p.c", "#include <string.h>\nint index;\nint main(void) {}", "called `index`"),
        (
            "p.c",
            "#include <stdio.h>\nint getline(char s[]);\nint main(void) {}",
            "called `getline`",
        ),
        ("p.cpp", "void main() {}", "`int main()`"),
        ("p.cpp", "#define int long long\nint main() {}", "`signed main()`"),
        ("p.cpp", "#include <cmath>\nint y1;\nint main() {}", "called `y1`"),
        (
            "p.cpp",
            "#include <algorithm>\nusing namespace std;\nint count;\nint main() { return count; }",
            "called `count`",
        ),
        ("p.cpp", "int main() { char s[2] = \"\"; strrev(s); }", "`strrev` is in some other"),
    ] {
        let result = three.result("p", file, source);
        assert_eq!(
            (&result["verdict"], &result["hint"]["kind"]),
            (&json!("CE"), &json!("portability")),
            "{source}"
        );
        assert_says(&result["hint"], words);
    }
    let later = "int main() { itoa(1); }\nvoid itoa(int) {}";
    assert_eq!(three.result("p", "p.cpp", later)["hint"], Value::Null);
    let wide = "#include <stdio.h>\nint main(void) { printf(\"%I64d\\n\", 3LL); }";
    assert_says(&three.result("p", "p.c", wide)["cases"][0]["hint"], "`%lld`");
    for own in ["int n;\nchar n;\nint main(void) {}", "int main(void) { return total_s(); }"] {
        assert_eq!(three.result("p", "p.c", own)["hint"], Value::Null, "{own}");
    }
}

#[test]
fn freopen_is_blamed_only_where_it_is_called() {
    if !have("cc") {
        return;
    }
    let three = course("", &[("3\n", "3\n")]);
    let hint = |guard: &str, rest: &str| {
        let source = format!(
            "#include <stdio.h>\nint main(void) {{\n#{guard}\nfreopen(\"out.txt\", \"w\", stdout);\n#endif\n{rest} }}"
        );
        three.result("p", "p.c", source)["cases"][0]["hint"].take()
    };
    let called = hint("ifndef ONLINE_JUDGE", "puts(\"3\");");
    assert_eq!(called["kind"], "portability");
    assert_says(&called, "`freopen`");
    assert_eq!(hint("ifdef LOCAL", "")["kind"], "no-output");
}

#[test]
fn a_class_can_be_graded_without_hints() {
    let course = Course::class();
    course.write("submissions/ada/sum.sh", "read a b; echo \"Sum: $((a + b))\"");
    course.grade("").exits(0);
    let scores = course.scores();
    assert!(course.read("results/feedback/ada.txt").contains("Hint:"));
    course.grade("--no-hints").exits(0);
    assert!(!course.read("results/feedback/ada.txt").contains("Hint:"));
    assert_eq!(course.scores(), scores);
}

#[test]
fn a_blank_answer_without_its_line_end_is_the_same_slip_as_the_others() {
    let echo = course("[check]\nmode = \"exact\"", &[("ab\n", "ab\n"), ("\n", "\n")]);
    if have("python3") {
        assert_eq!(
            kinds(&echo.result("p", "p.py", "print(input(), end='')")),
            "whitespace whitespace"
        );
    }
}

#[test]
fn a_program_that_stops_at_a_match_or_reads_a_file_whole_has_overlooked_nothing() {
    if !have("python3") {
        return;
    }
    let first_negative = course("", &[("4\n-7\n9\n5\n", "1\n")]);
    let search = "while (x := int(input())) >= 0: pass\nprint(x)";
    assert_eq!(kinds(&first_negative.result("p", "p.py", search)), "-");
    let whole = "import os\nprint(len(os.read(0, os.fstat(0).st_size)))";
    assert_eq!(kinds(&first_negative.result("p", "p.py", whole)), "-");
}

#[test]
fn a_review_is_made_anew_when_the_reference_changes() {
    if !have("python3") {
        return;
    }
    let squares = course("", &[("5\nend of data\n", "25\n")]);
    squares.write("p.py", format!("print(int(input()) * 2) # {}", squares.root().display()));
    let run = || kinds(&squares.judge(&["run", "p.py", "--format=json"]).result());
    assert_eq!(run(), "unread-input");
    squares.write("problems/p/solutions/reference.py", "print(int(input()) ** 2)");
    assert_eq!(run(), "-");
}

#[test]
fn a_hidden_input_does_not_choose_the_variable_that_is_named() {
    if !have("cc") {
        return;
    }
    let course = course("", &[("1\n", "1\n")]);
    course.case("p", "secret/1", "93\n", "1\n");
    let source = "#include <stdio.h>\nint main(void) { int a, v92[1], v93[1], s = 0; scanf(\"%d\", &a);\n\
        if (a == 92) s = v92[0];\nif (a == 93) s = v93[0];\nprintf(\"%d\\n\", s != 32587); }";
    let warnings = course.result("p", "p.c", source)["warnings"].take();
    assert_eq!(warnings[0]["passes_by_luck"], true, "{warnings:#}");
    assert_says(&warnings[0], "one of your variables");
    assert_eq!(warnings[0]["source"], Value::Null);
}

#[test]
fn an_unset_flag_is_named() {
    if !have("cc") {
        return;
    }
    let negatives = course("", &[("5\n", "0\n"), ("-5\n", "1\n")]);
    let source = "#include <stdio.h>\nint main(void) { int x, found; scanf(\"%d\", &x);\n\
        if (x < 0) found = 1;\nputs(found == 1 ? \"1\" : \"0\"); }";
    let result = negatives.result("p", "p.c", source);
    assert!(result.to_string().contains("`found` (line 2 of p.c) is used before"), "{result:#}");
}

#[test]
#[ignore = "slow"]
fn an_unproved_time_out_is_of_the_likelier_kind_on_every_case() {
    if !have("python3") {
        return;
    }
    let digits =
        course("[limits]\ntime = \"300ms\"", &[("123456789\n", "45\n"), ("99999999\n", "72\n")]);
    let stuck = "n, s = int(input()), 0\nwhile n > 0:\n    s += n % 10\n";
    assert_eq!(kinds(&digits.result("p", "p.py", stuck)), "endless-loop endless-loop");
    let subsets = course("[limits]\ntime = \"300ms\"", &[("40\n", "0\n")]);
    let finite = "s = 0\nfor mask in range(2 ** int(input())):\n    s += mask\n";
    assert_eq!(kinds(&subsets.result("p", "p.py", finite)), "too-slow");
}

#[test]
fn a_loop_that_reads_one_value_too_few_is_told_whatever_that_value_is() {
    if !have("python3") {
        return;
    }
    let sums = course("", &[("1\n7\n", "7\n"), ("3\n4\n5\n-1\n", "8\n")]);
    let short = "print(sum(int(input()) for _ in range(int(input()) - 1)))";
    assert_eq!(kinds(&sums.result("p", "p.py", short)), "unread-input unread-input");
}

#[test]
fn a_returned_list_in_another_order_is_told() {
    if !have("python3") {
        return;
    }
    let calls = course("", &[]);
    calls.write(
        "problems/p/cases/cases.toml",
        "[[case]]\ncall = 'once([5, 1, 5, 3])'\nreturns = '[5, 1, 3]'\n",
    );
    assert_eq!(kinds(&calls.result("p", "p.py", "def once(a): return sorted(set(a))")), "order");
    assert_eq!(kinds(&calls.result("p", "p.py", "def once(a): return sorted(a)")), "-");
}

#[test]
fn an_unset_variable_in_text_that_should_not_be_there_is_only_a_warning() {
    if !have("cc") {
        return;
    }
    let parallel = course("", &[("0\n", "INF\n")]);
    let source = "#include <stdio.h>\nint main(void) { int d, x; scanf(\"%d\", &d);\n\
        if (!d) printf(\"INF\"); else x = 9 / d;\nprintf(\"(%d)\\n\", x); }";
    let result = parallel.result("p", "p.c", source);
    assert_ne!(kinds(&result), "uninitialised");
    assert_says(&result["warnings"][0], "`x`");
}

#[test]
fn a_missing_value_on_one_call_may_not_be_the_only_mistake() {
    if !have("python3") {
        return;
    }
    let calls = course("", &[]);
    let case = |call, value| format!("[[case]]\ncall = '{call}'\nreturns = '{value}'\n");
    calls.write("problems/p/cases/cases.toml", case("size([])", 0) + &case("size([7, 8])", 2));
    let hint = |source: &str| calls.result("p", "p.py", source)["cases"][0]["hint"].take();
    assert_says(&hint("def size(a):\n  for x in a: return x"), "may not be your only mistake");
    let alone = hint("def size(a):\n  for x in a: return len(a)");
    assert!(alone["text"].as_str().unwrap().starts_with("Your function gives"), "{alone}");
}

#[test]
fn a_returned_value_is_explained_only_by_what_it_shows() {
    if !have("python3") {
        return;
    }
    for (value, source, kind) in [
        ("3.5", "def f(a): return sum(a) // len(a)", "precision"),
        ("3.5", "def f(a): return a[(len(a) - 1) // 2]", "-"),
        ("[True, False]", "def f(a): return [x > 3 for x in a]", "-"),
        ("[\"a,b\", \"c,d\"]", "def f(a): return ['a,d', 'c,b']", "-"),
        ("[\"a,b\", \"c,d\"]", "def f(a): return ['c,d', 'a,b']", "order"),
    ] {
        let calls = course("", &[]);
        let case = format!("[[case]]\ncall = 'f([3, 4])'\nreturns = '{value}'\n");
        calls.write("problems/p/cases/cases.toml", case);
        assert_eq!(kinds(&calls.result("p", "p.py", source)), kind, "{source}");
    }
}

#[test]
fn input_that_is_left_for_a_reason_is_not_blamed() {
    if !have("python3") {
        return;
    }
    let ended = course("", &[("5\n# #\n", "25\n"), ("6\n# #\n", "36\n"), ("7\n# #\n", "49\n")]);
    assert_eq!(kinds(&ended.result("p", "p.py", "print(int(input()) * 2)")), "- - -");
    let run_length = course("", &[("4\n4\n9\n5\n", "2\n")]);
    let until_other = "first, n = input(), 5\nwhile input() == first: n += 1\nprint(n)";
    assert_eq!(kinds(&run_length.result("p", "p.py", until_other)), "-");
}

#[test]
#[ignore = "slow"]
fn a_number_that_does_not_fit_its_int_is_named() {
    if !have("cc") || !have("c++") {
        return;
    }
    let digits = course("", &[("45\n", "5\n"), ("12345678901\n", "1\n")]);
    let in_c = |kind: &str, format: &str, base: u32| {
        let source = format!(
            "#include <stdio.h>\nint main(void) {{ {kind} n; scanf(\"{format}\", &n); \
             printf(\"%d\\n\", (int)(n % {base})); }}"
        );
        digits.result("p", "p.c", source)
    };
    assert_says(&in_c("int", "%d", 10)["cases"][1]["hint"], "`12345678901`, which does not fit");
    assert_eq!(kinds(&in_c("long long", "%lld", 40)), "- -", "it is read whole");
    assert_eq!(kinds(&in_c("int", "%d", 1000)), "- -", "a small number fails too");
    let in_cpp = "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << n % 10; }";
    assert_eq!(kinds(&digits.result("p", "p.cpp", in_cpp)), "- overflow");
}

#[test]
#[ignore = "slow"]
fn a_recursion_that_only_deepens_is_not_called_slow() {
    if !have("cc") || !have("addr2line") || !cfg!(all(target_os = "linux", target_env = "gnu")) {
        return;
    }
    let small = course("[limits]\ntime = \"300ms\"", &[("60\n", "0\n")]);
    let of = |body: &str| {
        let source = format!(
            "#include <stdio.h>\nvolatile int work;\nvoid f(int n) {{ volatile char own[200] = {{1}};\n\
             for (int i = 0; i < 3000; i++) work++;\n{body} work += own[0]; }}\n\
             int main(void) {{ int n; scanf(\"%d\", &n); f(n); }}"
        );
        kinds(&small.result("p", "p.c", source))
    };
    assert_eq!(of("if (n) f(n + 1);"), "endless-loop");
    assert_eq!(of("if (n > 0) { f(n - 1); f(n - 2); }"), "too-slow");
}
