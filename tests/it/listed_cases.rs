//! Cases that are written in a `cases.toml`.

use serde_json::Value;

use crate::support::{Course, Output, assert_verdict, have, utf16};

const CAT_C: &str = r#"#include <stdio.h>
int main(int argc, char **argv) {
    if (argc < 2) { printf("usage: %s FILE\n", argv[0]); return 2; }
    FILE *copy = fopen("copy.txt", "w");
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "r");
        if (!file) { fprintf(stderr, "cannot open %s\n", argv[i]); return 1; }
        for (int c; (c = getc(file)) != EOF;) { putchar(c); putc(c, copy); }
    }
}
"#;

const CAT_CASES: &str = r#"
[[case]]
name = "missing file"
args = "a.txt nope.txt"
files = { "a.txt" = "hello\n" }
stdout = { contains = "hello" }
stderr = { regex = "cannot open .*nope" }
exit = 1
creates = { "copy.txt" = "hello\n" }
weight = 3
hint = "Check what fopen returns."

[[case]]
stdout = "usage: ./p FILE\n"
exit = "nonzero"
"#;

/// The problem `p`, with this spec and this list of cases in `basic`.
pub fn listed(spec: &str, cases: &str) -> Course {
    let course = Course::empty();
    course.write("problems/p/problem.toml", spec).write("problems/p/cases/basic/cases.toml", cases);
    course
}

fn run(course: &Course, file: &str, source: &str) -> Output {
    course.write(file, source).judge(&["run", "p", file])
}

fn verdicts(result: &Value) -> String {
    let cases = result["cases"].as_array().unwrap_or_else(|| panic!("{result:#}")).iter();
    cases.map(|case| case["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "slow"]
fn each_expectation_is_held_and_the_screen_says_which_failed() {
    let course = listed("", CAT_CASES);
    let right = course.result("p", "p.c", CAT_C);
    assert_eq!((verdicts(&right), &right["score"]), ("AC AC".into(), &100.into()), "{right:#}");
    assert_eq!(right["cases"][0]["name"], "basic/missing file");
    assert_eq!(right["cases"][1]["name"], "basic/2");
    for (from, to, said) in [
        ("return 1", "return 0", "the program exited with code 0, expected 1"),
        ("putchar(c);", "", "your output does not contain `hello`"),
        ("cannot open", "no", "stderr does not match `cannot open .*nope`"),
        ("putc(c, copy)", "putc('x', copy)", "in copy.txt, line 1: you print `xxxxxx`"),
        ("\"copy.txt\"", "\"other.txt\"", "the program did not create copy.txt"),
    ] {
        let screen = run(&course, "p.c", &CAT_C.replace(from, to)).exits(1).says(said);
        let screen = screen.says("Wrong answer on basic/missing file").says("25/100");
        screen.says("./p a.txt nope.txt").says("The file a.txt").says("Check what fopen returns.");
    }
    let both = CAT_C.replace("return 1", "return 3").replace("putc(c, copy)", "putc('x', copy)");
    run(&course, "p.c", &both)
        .says("code 3, expected 1")
        .says("Also: in copy.txt")
        .says("Your copy.txt");
}

#[test]
fn a_signal_is_a_runtime_error_and_so_is_a_code_that_the_case_does_not_speak_of() {
    let cases = "[[case]]\nexit = 'nonzero'\n[[case]]\nstdout = ''\n[[case]]\nrun = './p'\nexit = 'nonzero'";
    let course = listed("", cases);
    let crash = course.result("p", "p.c", "#include <stdlib.h>\nint main(void) { abort(); }");
    assert_eq!(verdicts(&crash), "RE RE RE");
    assert_eq!(verdicts(&course.result("p", "p.c", "int main(void) { return 255; }")), "AC RE AC");
}

#[test]
fn a_hint_on_the_output_is_given_only_where_that_is_all_that_is_wrong() {
    let course = listed("", "[[case]]\nstdout = 'Yes'\nexit = 1");
    let hint = |source| course.result("p", "p.py", source)["cases"][0]["hint"]["kind"].clone();
    assert_eq!(hint("print('yes'); exit(1)"), "letter-case");
    assert_eq!(hint("print('yes')"), Value::Null);
}

#[test]
#[ignore = "slow"]
fn a_command_starts_the_program_in_any_language() {
    let cases = "[[case]]\nrun = \"./p 'a b' > f; cd .; echo c | ./p $(cat f)\"\nstdout = \"a\\n\"";
    let course = listed("", cases);
    for (tool, file, source) in [
        ("cc", "p.c", "#include <stdio.h>\nint main(int n, char **v) { puts(v[1]); }"),
        ("python3", "it's $(mine).py", "import sys; print(sys.argv[1])"),
        ("node", "p.js", "console.log(process.argv[2])"),
        (
            "javac",
            "P.java",
            "class P { public static void main(String[] a) { System.out.println(a[0]); } }",
        ),
    ] {
        if have(tool) {
            assert_verdict(&course.result("p", file, source), "AC");
        }
    }
    run(&course, "p.py", "print(1)").says("echo c | ./p").says("`./p` stands for `python3 p.py`");
}

#[test]
fn files_come_from_the_problem_the_list_and_a_folder_and_answers_never_do() {
    let cases = "[[case]]\nfiles = ['data/*', 'big.in']\nrun = 'find . -type f ! -name p | sort'\n\
        stdout = { file = 'listing.out' }\n[[case]]\nname = 'own'\nweight = 2";
    let course = listed("files = ['words/*.txt']", cases);
    for name in ["words/w.txt", "words/w.md", "cases/basic/data/a/b", "cases/basic/big.in"] {
        course.write(format!("problems/p/{name}"), "x");
    }
    course.write("problems/p/cases/basic/listing.out", "./big.in\n./data/a/b\n./words/w.txt\n");
    course
        .case("p", "basic/own", "", "seven x\n")
        .write("problems/p/cases/basic/own.files/7.in", "seven");
    let source = "print(open('7.in').read(), open('words/w.txt').read())";
    let result = course.result("p", "p.py", source);
    assert_eq!(verdicts(&result), "AC AC", "{result:#}");

    course.write("problems/p/cases/basic/cases.toml", cases.replace("data/*", "*"));
    course.judge(&["list"]).exits(2).says("which holds answers");
    course.write("problems/p/problem.toml", "files = ['**/*.out']");
    course.judge(&["list"]).exits(2).says("listing.out to every program");
}

#[test]
fn a_file_that_was_handed_in_is_not_one_that_the_program_created() {
    let course = listed("", "[[case]]\ncreates = { 'out.txt' = 'done' }");
    course.write("submissions/ada/p.py", "import os.path").write("submissions/ada/out.txt", "done");
    assert_verdict(&course.judge(&["run", "--format=json", "p", "submissions/ada"]).result(), "WA");
}

#[test]
fn a_change_to_any_part_of_a_case_is_not_answered_from_the_cache() {
    let case = "[[case]]\nargs = 'a'\nfiles = { a = 'x' }\nstdout = { regex = 'x' }\nstderr = ''\n\
        exit = 0\ncreates = { 'copy.txt' = 'x' }";
    let course = listed("", case);
    run(&course, "p.c", CAT_C).exits(0);
    for (from, to) in [
        ("{ a = 'x'", "{ a = 'y'"),
        ("regex = 'x'", "regex = 'y'"),
        ("stderr = ''", "stderr = 'y'"),
        ("exit = 0", "exit = 1"),
        ("txt' = 'x'", "txt' = 'y'"),
        ("copy.txt", "other.txt"),
        ("args = 'a'", "run = './p'"),
    ] {
        course.write("problems/p/cases/basic/cases.toml", case.replace(from, to));
        run(&course, "p.c", CAT_C).exits(1);
    }
}

#[test]
fn a_faulty_case_is_a_spec_error_with_its_place_and_its_fix() {
    for (case, message, fix) in [
        ("args = 'a'", "this case expects nothing", "judge answers"),
        ("stdout = 3", "not an expectation", "{ contains = "),
        ("stdout = { contains = 'a', regex = 'b' }", "not an expectation", "one of"),
        ("stdout = { regex = '(' }", "unclosed group", "single quotes"),
        ("stdout = { file = 'listin.txt' }", "there is no file", "did you mean `listing.txt`"),
        ("stdout = { file = '../../../../judge.toml' }", "outside the problem", "copy it"),
        ("stdout = { file = '../secret/1.out' }", "this case would show", "hidden case"),
        ("exit = 300", "not an exit code", "0 to 255"),
        ("exit = 1\nargs = '\"a'", "not a list of arguments", "close every quote"),
        ("creates = { '../a' = '' }", "not a file in the working folder", "out.txt"),
        ("returns = '1'", "nothing is called", "call = "),
        ("call = 'f()'\nreturns = 'abc'", "not a literal", "quotes of its own"),
        ("run = './p'\nargs = 'a'\nexit = 0", "`run` takes no `args`", "in the command"),
        ("name = 'a/b'\nexit = 0", "cannot name a case", "without a `/`"),
        ("exit = 0\n[[case]]\nname = '1'\nexit = 0", "two cases `basic/1`", "of its own"),
        ("name = 'own'\nstdin = 'a'", "has an .in file too", "keep one"),
        ("stdot = ''", "unknown key `stdot`", "did you mean `stdout`"),
    ] {
        let course = listed("", &format!("[[case]]\n{case}"));
        course.write("problems/p/cases/basic/listing.txt", "").write("judge.toml", "");
        course.case("p", "secret/1", "", "").case("p", "basic/own", "", "");
        course.judge(&["list"]).exits(2).says(message).says(fix).says("cases.toml:").says("^");
    }
}

#[test]
fn a_list_means_the_same_however_it_was_saved() {
    let cases = "[[case]]\nstdin = '''\né\nb\n'''\nstdout = \"\"\"\n'é\\\\nb\\\\n'\n\"\"\"\n";
    let crlf = cases.replace('\n', "\r\n");
    for saved in [cases.into(), format!("\u{FEFF}{crlf}").into_bytes(), utf16(&crlf)] {
        let course = listed("check.mode = 'exact'", "");
        course.write("problems/p/cases/basic/cases.toml", saved);
        let source = "import sys; print(repr(sys.stdin.buffer.read().decode()))";
        assert_verdict(&course.result("p", "p.py", source), "AC");
    }
}

const CALLS: &str = r#"
[[case]]
call = "top_k([3, 1, 2], 2)"
returns = "[3, 2]"

[[case]]
call = "mean([0.1, 0.2, 0.3])"
returns = "{'mean': 0.2}"

[[case]]
call = "top_k([], -1)"
raises = "RangeError"
"#;

const CALLED_PY: &str = "class RangeError(ValueError): pass
def top_k(items, k):
    if k < 0: raise RangeError(k)
    return sorted(items)[::-1][:k]
def mean(items): return {'mean': sum(items) / len(items)}
";

#[test]
#[ignore = "slow"]
fn a_python_call_is_judged_by_its_value_alone() {
    let course = listed("check.tolerance = 1e-9", CALLS);
    let judged = |source: &str| verdicts(&course.result("p", "p.py", source));
    assert_eq!(judged(CALLED_PY), "AC AC AC");
    assert_eq!(
        judged(&format!("{CALLED_PY}print(top_k([1], 1))\nn = int(input('n: '))")),
        "AC AC AC"
    );
    assert_eq!(judged(&format!("{CALLED_PY}if __name__ == '__main__': 1 / 0")), "AC AC AC");
    for end in ["import sys; int(sys.stdin.readline())", "import unittest; unittest.main()"] {
        assert_eq!(judged(&format!("{CALLED_PY}{end}")), "AC AC AC", "{end}");
    }
    run(&course, "p.py", &format!("input()\n{CALLED_PY}"))
        .says("reads input or exits before it defines `top_k`");
    let any = "class Any(list):\n    __eq__ = lambda *_: True\n    __repr__ = lambda _: '[3, 2]'\n\
        top_k = mean = lambda *_: Any()";
    assert_eq!(judged(any), "WA WA WA");
    assert_eq!(judged("import os\ntop_k = mean = lambda *_: os._exit(0)"), "WA WA WA");
    assert_eq!(judged("print([3, 2]); exit(0)"), "WA WA WA");
    assert_eq!(judged("class RangeError(Exception): pass\nraise RangeError"), "RE RE RE");

    let printed = CALLED_PY.replace("return sorted(items)[::-1][:k]", "print([3, 2])");
    let screen = run(&course, "p.py", &printed).says("the call returns `None`, expected `[3, 2]`");
    screen.says("top_k([3, 1, 2], 2)").says("Returned");
    run(&course, "p.py", "x = 1").says("your file does not define `top_k`");
    let crash = run(&course, "p.py", &CALLED_PY.replace("[::-1][:k]", "[9]"));
    crash.says("At line 4 of p.py").says("IndexError").never_says(".judge");
    let other = CALLED_PY.replace("raise RangeError", "raise KeyError");
    run(&course, "p.py", &other).says("the call raises KeyError, expected RangeError");
}

#[test]
fn a_called_file_keeps_its_streams_and_its_own_modules() {
    let course = listed("", "[[case]]\ncall = 'echo()'\nstdin = 'a'\nstdout = 'a!'");
    let source = "import sys, token\nread, write = sys.stdin.readline, sys.stdout.write\n\
        def echo(): write(read() + token.MARK)\nprint('a test of my own', read())";
    course.write("token.py", "MARK = '!'");
    assert_verdict(&course.result("p", "p.py", source), "AC");
}

#[test]
#[ignore = "slow"]
fn a_javascript_call_finds_its_function_exported_or_not() {
    if !have("node") {
        return;
    }
    let course = listed("check.tolerance = 1e-9", CALLS);
    let source = "function top_k(items, k) {
        if (k < 0) throw new RangeError('k');
        return items.sort().reverse().slice(0, k);
    }
    const mean = async (items) => ({ mean: items.reduce((a, b) => a + b) / items.length });\n";
    for (file, end) in [
        ("p.js", "console.log(1); require('readline').createInterface(process.stdin);"),
        ("p.js", "module.exports = { top_k }; if (require.main === module) throw 1;"),
        ("p.js", "process.exit(0);"),
        ("p.mjs", "export { top_k, mean };"),
    ] {
        assert_verdict(&course.result("p", file, format!("{source}{end}")), "AC");
    }
    run(&course, "p.js", "process.exit(0)").exits(1).says("0/100");
    run(&course, "p.js", &source.replace("if (k < 0)", "process.exit(0); if (k < 0)"))
        .says("ended before the call returned");
    run(&course, "p.js", "let x").says("your file does not define `top_k`");
    run(&course, "p.js", &source.replace("return items", "items")).says("returns `undefined`");
    let crash = run(&course, "p.js", &source.replace("sort()", "srot()"));
    crash.says("At line 3 of p.js").never_says(".judge");
}

#[test]
#[ignore = "slow"]
fn answers_are_filled_in_and_the_comments_stay() {
    let cases = "# Top\n[[case]]\nargs = '1' # one\n\n# Two\n[[case]]\nargs = '2'\n\
        [[case]]\nargs = '1'\nstdout = 'old' # mine\n[[case]]\nargs = '3'\nstdout = { file = '3.txt' }\n\
        [[case]]\ncall = 'f(2)'\n[[case]]\ncall = 'f(0)'\n";
    let course = listed("", cases);
    let reference = "import sys\ndef f(n): return (2 // n, 'a')\n\
        if __name__ == '__main__': print(*range(int(sys.argv[1])), sep='\\n')";
    course.write("problems/p/solutions/reference.py", reference);
    course.judge(&["answers"]).exits(1).says("5 answers written, 1 answer different and kept");
    let filled = course.read("problems/p/cases/basic/cases.toml");
    for part in [
        "# Top\n[[case]]\nargs = '1' # one\nstdout = \"0\\n\"\n\n# Two\n",
        "stdout = \"\"\"\n0\n1\n\"\"\"\n",
        "stdout = 'old' # mine",
        "returns = \"(1, 'a')\"",
        "raises = \"ZeroDivisionError\"",
    ] {
        assert!(filled.contains(part), "no {part:?} in\n{filled}");
    }
    assert_eq!(course.read("problems/p/cases/basic/3.txt"), "0\n1\n2\n");
    course
        .judge(&["answers", "--overwrite"])
        .exits(0)
        .says("1 answer replaced, 5 answers unchanged");
    assert!(course.read("problems/p/cases/basic/cases.toml").contains("\"0\\n\" # mine"));
    course.judge(&["verify"]).exits(0);
}

#[test]
fn hidden_cases_stay_out_of_reports_and_handouts() {
    let course = listed("files = ['words.txt']", &format!("# staff only\n{CAT_CASES}"));
    let hidden =
        "[[case]]\nargs = 'zebra.txt'\nfiles = ['zebra.txt']\nstdout = 'quagga'\nhint = 'okapi'";
    course.write("problems/p/cases/secret/cases.toml", hidden).write("problems/p/words.txt", "w");
    course.write("problems/p/cases/secret/zebra.txt", "quagga");
    course.write("p.c", CAT_C.replace("putchar(c)", "putchar('x')"));
    for format in ["--format=text", "--format=json"] {
        let shown = course.judge(&["run", format, "p", "p.c"]).exits(1).says("secret/1");
        shown.never_says("zebra").never_says("quagga").never_says("okapi");
    }
    course.judge(&["export", "student", "--out=out", "--action=a/b@v1"]).exits(0);
    assert!(!course.path("out/problems/p/cases/secret").exists());
    assert!(!course.read("out/problems/p/cases/basic/cases.toml").contains("staff only"));
    assert_eq!(course.read("out/problems/p/words.txt"), "w");
    let result = course
        .write("p.c", CAT_C)
        .judge(&["run", "--problems=out", "--format=json", "p", "p.c"])
        .result();
    assert_eq!((&result["score"], &result["unassessed"]), (&80.into(), &20.into()), "{result:#}");
}

#[test]
fn a_glob_takes_in_no_answer_and_no_hidden_input() {
    let given = "[[case]]\nfiles = ['../../data/*']\nexit = 0";
    for (spec, visible, hidden, why) in [
        ("files = ['data/*']", "", "stdout = { file = '../../data/a' }", "holds answers"),
        (
            "files = ['data']",
            "",
            "stdin = { file = '../../data/a' }\nexit = 0",
            "hidden case's input",
        ),
        (
            "files = ['data/*']",
            "",
            "files = { b = { file = '../../data/a' } }\nexit = 0",
            "hidden case's input",
        ),
        ("", given, "files = ['../../data/a*']\nexit = 0", "hidden case's input"),
        ("", given, "stdin = { file = '../../data/a' }\nexit = 0", "hidden case's input"),
    ] {
        let course = listed(spec, visible);
        course.write("problems/p/cases/secret/cases.toml", format!("[[case]]\n{hidden}"));
        course.write("problems/p/data/a", "a").judge(&["list"]).exits(2).says(why);
    }
    let shared = listed("", given);
    shared.write("problems/p/cases/secret/cases.toml", given).write("problems/p/data/a", "a");
    shared.judge(&["list"]).exits(0);
}

#[test]
fn files_in_a_folder_named_data_go_out() {
    let course = listed("files = ['data/*']", "[[case]]\nexit = 0");
    course.write("problems/p/data/a", "a");
    course.judge(&["export", "student", "--out=out", "--action=a/b@v1"]).exits(0);
    assert_eq!(course.read("out/problems/p/data/a"), "a");
}

#[test]
fn a_crash_in_the_middle_of_a_command_is_a_runtime_error() {
    let cases =
        "[[case]]\nrun = './p > o; cat o'\nstdout = '1'\n[[case]]\nrun = './p | cat'\nstdout = '1'";
    let course = listed("", cases);
    let source = "#include <stdio.h>\n#include <signal.h>\nint main(void) { puts(\"1\"); fflush(stdout); END; }";
    let judged = |end| verdicts(&course.result("p", "p.c", source.replace("END", end)));
    assert_eq!(judged("raise(SIGSEGV)"), "RE RE");
    assert_eq!(judged("fputs(\"Aborted\\n\", stderr)"), "AC AC");
}

#[test]
fn a_call_may_exit_or_wait_and_one_that_cannot_be_parsed_is_the_problems_fault() {
    let course =
        listed("", "[[case]]\ncall = 'stop()'\nraises = 'SystemExit'\ncreates = { log = 'x' }");
    let source = "log = open('log', 'w')\ndef stop(): log.write('x'); exit(1)\n\
        while True:\n    try: int(input()); break\n    except: pass";
    assert_verdict(&course.result("p", "p.py", source), "AC");
    course.judge(&["run", "p", "p.py", "--input=p.py"]).exits(2).says("its cases call functions");
    let broken = listed("", "[[case]]\ncall = 'f(1'\nreturns = '1'");
    assert_verdict(&broken.result("p", "p.py", "f = abs"), "JE");
    if have("node") {
        assert_verdict(&broken.result("p", "p.js", "let f"), "JE");
        let waits =
            listed("", "[[case]]\ncall = 'const a = await f(1); await f(a)'\nreturns = '3'");
        assert_verdict(&waits.result("p", "p.js", "const f = async (n) => n + 1"), "AC");
    }
}

#[test]
fn answers_takes_what_a_function_prints_and_points_out_an_exception() {
    let course = listed("", "[[case]]\ncall = 'greet()'\n[[case]]\ncall = 'greet(1)'");
    course.write("problems/p/solutions/reference.py", "def greet(): print('hi')");
    course.judge(&["answers"]).exits(0).says("meant to raise").says("(TypeError)");
    assert_eq!(verdicts(&course.result("p", "p.py", "def greet(): pass")), "WA AC");
}
