//! Programs that ask for their input.
#![cfg(target_os = "linux")]

use std::sync::LazyLock;

use serde_json::Value;

use crate::sandbox_rig::{Rig, Setting, confined, levels};
use crate::support::{Course, Output, assert_verdict, have};

const IGNORE: &str = "[limits]\ntime = 10\n[check]\nprompts = 'ignore'\n";
const REQUIRED: &str = "[limits]\ntime = 10\n[check]\nprompts = 'required'\n";

/// Each case is a count, and that many pairs to add.
fn pairs(spec: &str) -> Course {
    let course = Course::single(spec, "2\n1\n2\n30\n40\n", "3\n70\n");
    course.case("p", "2", "0\n", "").case("p", "3", "1\n5\n6", "11\n");
    course
}

/// The same, for a program that reads values and not lines.
fn pairs_on_lines(spec: &str) -> Course {
    let course = pairs(spec);
    course.case("p", "4", "2 1 2\n30 40\n", "3\n70\n");
    course
}

/// Tries `source` with each of `prints` in place of `ASK`, at every level.
#[track_caller]
fn passes(course: &Course, file: &str, source: &str, prints: &[&str]) {
    static LEVELS: LazyLock<Vec<Setting>> = LazyLock::new(levels);
    for print in prints {
        course.write(file, source.replace("ASK", print));
        for Setting { level, .. } in &*LEVELS {
            let result = course.judge(&["run", "--format=json", "--sandbox", level, "p", file]);
            let result = result.result();
            assert_eq!(result["verdict"], "AC", "{print} at {level}: {result:#}");
        }
    }
}

const C: &str = r#"#include <stdio.h>
static int get(const char *name) { int n = 0; ASK; return scanf("%d", &n) == 1 ? n : 0; }
int main(void) {
    puts("*** Adder ***");
    for (int n = get("count"); n--;) { int a = get("a"); printf("%d\n", a + get("b")); }
}
"#;

#[test]
#[ignore = "slow"]
fn c_asks_without_a_flush() {
    let prints = [r#"printf("%s? ", name)"#, r#"printf("Enter %s:\n", name)"#];
    passes(&pairs_on_lines(REQUIRED), "p.c", C, &prints);
}

#[test]
#[ignore = "slow"]
fn cpp_asks_tied_or_untied() {
    const SOURCE: &str = r#"#include <iostream>
using namespace std;
int get(const char *name) { int n = 0; cout << name << ": "; cin >> n; return n; }
int main() { ASK; for (int n = get("count"); n--;) { int a = get("a"), b = get("b"); cout << a + b << "\n"; } }
"#;
    let set_ups = ["", "ios::sync_with_stdio(false)", "ios::sync_with_stdio(false); cin.tie(0)"];
    if have("c++") {
        passes(&pairs_on_lines(REQUIRED), "p.cpp", SOURCE, &set_ups);
    }
}

#[test]
#[ignore = "slow"]
fn rust_asks_with_or_without_a_flush() {
    const SOURCE: &str = r#"#[allow(unused)] use std::io::{self, Write};
fn get(name: &str) -> i32 {
    ASK;
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    line.trim().parse().unwrap()
}
fn main() { for _ in 0..get("count") { let sum = get("a") + get("b"); println!("{sum}"); } }
"#;
    let prints = [r#"print!("{name}: ")"#, r#"print!("{name}: "); io::stdout().flush().unwrap()"#];
    if have("rustc") {
        passes(&pairs(REQUIRED), "p.rs", SOURCE, &prints);
    }
}

const PYTHON: &str = "import sys
def get(name): return int(ASK)
for _ in range(get('count')): print(get('a') + get('b'))
";

#[test]
#[ignore = "slow"]
fn python_asks() {
    let reads = [
        "input(name + ': ')",
        "print('Enter', name) or input()",
        "print('Enter', name) or sys.stdin.readline()",
        "print(name, end='? ') or sys.stdin.readline()",
    ];
    if have("python3") {
        passes(&pairs(REQUIRED), "p.py", PYTHON, &reads);
    }
}

#[test]
#[ignore = "slow"]
fn java_asks() {
    const SOURCE: &str = r#"import java.io.*;
import java.util.*;
class Main {
    static Scanner words = new Scanner(System.in);
    static BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
    static int get(String name) throws IOException { ASK; }
    public static void main(String[] args) throws IOException {
        for (int n = get("count"); n > 0; n--) System.out.println(get("a") + get("b"));
    }
}"#;
    let scanner = r#"System.out.print(name + ": "); return words.nextInt()"#;
    let reader =
        r#"System.out.println("Enter " + name); return Integer.parseInt(lines.readLine())"#;
    if have("javac") {
        passes(&pairs_on_lines(REQUIRED), "Main.java", SOURCE, &[scanner]);
        passes(&pairs(REQUIRED), "Main.java", SOURCE, &[reader]);
    }
}

#[test]
#[ignore = "slow"]
fn go_asks() {
    const SOURCE: &str = r#"package main
import ("bufio"; "fmt"; "os")
var in = bufio.NewReader(os.Stdin)
func get(name string) (n int) { fmt.Print(name, ": "); ASK; return }
func main() { for n := get("count"); n > 0; n-- { fmt.Println(get("a") + get("b")) } }
"#;
    if have("go") {
        passes(&pairs_on_lines(REQUIRED), "p.go", SOURCE, &["fmt.Scan(&n)", "fmt.Fscan(in, &n)"]);
    }
}

#[test]
#[ignore = "slow"]
fn javascript_asks() {
    const QUESTIONS: &str = "const lines = require('readline').createInterface(process.stdin, process.stdout);
const get = name => new Promise(done => lines.question(name + ': ', line => done(+line)));
(async () => { for (let n = await get('count'); n--;) console.log(await get('a') + await get('b')); lines.close(); })();";
    const AT_ONCE: &str = "console.log('Enter the numbers:');
const [n, ...v] = require('fs').readFileSync(ASK, 'utf8').trim().split(/\\s+/).map(Number);
for (let i = 0; i < n; i++) console.log(v[2 * i] + v[2 * i + 1]);";
    if have("node") {
        // A question never gets a line that lacks its end.
        let course = pairs(REQUIRED);
        passes(course.case("p", "3", "1\n5\n6\n", "11\n"), "p.js", QUESTIONS, &[""]);
        passes(&pairs_on_lines(REQUIRED), "p.js", AT_ONCE, &["0", "'/dev/stdin'"]);
    }
}

#[test]
#[ignore = "slow"]
fn a_program_need_not_ask_unless_that_is_required() {
    const SOURCE: &str = "import os, select, sys
n, *v = map(int, (ASK).split())
for i in range(n): print(v[2 * i] + v[2 * i + 1])
";
    let reads = [
        "sys.stdin.read()",
        "os.read(0, os.fstat(0).st_size)",
        "select.select([0], [], []) and ' '.join(open('/dev/stdin'))",
    ];
    if have("python3") {
        passes(&pairs_on_lines(IGNORE), "p.py", SOURCE, &reads);
        let result = pairs(REQUIRED).result("p", "p.py", SOURCE.replace("ASK", reads[0]));
        assert_verdict(&result, "WA");
        assert!(result["cases"][0]["summary"].to_string().contains("must ask"), "{result:#}");
    }
}

const DOUBLER: &str = r#"#include <stdio.h>
int main(void) { int n; while (printf("n? "), scanf("%d", &n) == 1) printf("%d\n", 2 * n); }
"#;

#[test]
#[ignore = "slow"]
fn a_last_prompt_is_left_out_for_every_user_and_under_a_shell() {
    for setting in confined() {
        let mut rig = Rig::new(setting, "[check]\nprompts = 'required'");
        rig.case("1\n2 3", "2\n4\n6").course.write("p.c", DOUBLER);
        rig.verify(&Output::of(rig.judge().arg("p.c")));
        let mut cc = std::process::Command::new("cc");
        Output::of(cc.current_dir(rig.course.root()).args(["-odoubler", "p.c"])).exits(0);
        let script = r#"echo 9 | "$0" >/dev/null; "$0"; exit"#;
        rig.verify(&Output::of(rig.judge().args(["--", "sh", "-c", script, "./doubler"])));
    }
}

fn verdicts(result: &Value) -> Vec<&str> {
    result["cases"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "slow"]
fn several_candidates_earn_nothing() {
    let course = Course::single(IGNORE, "1\n2\n", "YES\n");
    course.case("p", "2", "1\n3\n", "NO\n");
    let tries = [
        ("print('YES', flush=True); input(); print('NO', flush=True); input()", ["WA", "WA"]),
        ("input('YES'); input('NO')", ["WA", "WA"]),
        ("input('n: '); input('YES? '); print('NO')", ["WA", "AC"]),
        ("for s in 'YES', 'NO': sys.stdin.read(); print(s, flush=True); os.read(0, 1)", ["WA"; 2]),
        (
            "for s in 'YES', 'NO': sys.stdin.read(); os.write(1, s.encode()); os.read(0, 1)",
            ["WA"; 2],
        ),
    ];
    for (source, wanted) in tries.into_iter().filter(|_| have("python3")) {
        let result = course.result("p", "p.py", format!("import os, sys\n{source}"));
        assert_eq!(verdicts(&result), wanted, "{source}");
    }
}

#[test]
fn a_message_that_another_case_expects_counts_and_is_in_the_cache_key() {
    const SOURCE: &str = "input('n: '); print('Wrong, enter it again'); print(input())";
    if !have("python3") {
        return;
    }
    let course = Course::single(IGNORE, "0\n4\n", "4\n");
    assert_eq!(verdicts(&course.result("p", "p.py", SOURCE)), ["AC"]);
    course.case("p", "2", "-1\n4\n", "Wrong, enter it again\r\n4\r\n");
    assert_eq!(verdicts(&course.result("p", "p.py", SOURCE)), ["WA", "AC"]);
}

#[test]
fn answers_warns_of_a_line_that_may_be_a_prompt_or_an_answer() {
    if !have("python3") {
        return;
    }
    let course = Course::empty();
    course.write("problems/p/problem.toml", IGNORE).write("problems/p/cases/1.in", "1\n2\n");
    let source = "print(int(input('First: ')) + int(input('Second number ')))";
    course.write("problems/p/solutions/reference.py", source);
    course.judge(&["answers", "p"]).exits(0).says("`Second number`");
    assert_eq!(course.read("problems/p/cases/1.out"), "3\n");
    course.write("problems/p/cases/1.out", "Second number 3\n");
    course.judge(&["answers", "p"]).exits(0).says("kept");
}

#[test]
fn answers_names_every_line_that_it_leaves_out_on_a_guess() {
    const SOURCE: &str =
        "print('Factors')\nwhile input('n: ') != '0': print('Type: prime\\nDivisors:')";
    if !have("python3") {
        return;
    }
    let course = Course::empty();
    course.write("problems/p/problem.toml", IGNORE).write("problems/p/cases/1.in", "7\n5\n0\n");
    course.write("problems/p/solutions/reference.py", SOURCE);
    course.judge(&["answers", "p"]).exits(0).says("`Factors`, `Divisors:`");
    assert_eq!(course.read("problems/p/cases/1.out"), "Type: prime\nType: prime\n");
}

#[test]
#[ignore = "slow"]
fn a_last_pause_gets_its_key_and_no_other_read_does() {
    const TO_THE_END: &str = "try:
    while True: n = int(input('Type n and press Enter: ')); print(n)
except EOFError: pass";
    let course = Course::single(IGNORE, "1\n", "1\n");
    course.case("p", "2", "2", "2\n");
    let tries = [
        ("print(input('n: ')); input('Press Enter to exit')", "AC"),
        ("print(input()); print('\\nPress any key...'); input()", "AC"),
        ("print(input('n: ') * 2); input('Press Enter to exit')", "WA"),
        ("print(input('n: ')); input('Press Enter to exit'); 1 / 0", "RE"),
        ("print(input('n: ')); input('m: ')", "RE"),
        (TO_THE_END, "AC"),
    ];
    for (source, wanted) in tries.into_iter().filter(|_| have("python3")) {
        assert_eq!(verdicts(&course.result("p", "p.py", source)), [wanted; 2], "{source}");
    }
}

#[test]
fn a_failure_shows_the_answers_diff_and_the_terminal() {
    let course = Course::single(IGNORE, "1\n2\n", "2\n5\n");
    let result = course.result("p", "p.c", DOUBLER);
    let case = &result["cases"][0];
    assert_eq!(case["summary"], "line 2: for 2 you print 4, expected 5");
    let lines = case["detail"]["dialogue"]["start"].as_array().unwrap().iter();
    let shown = lines.map(|it| match it["text"].as_str().unwrap() {
        text if it["by"] == "program" => text.to_owned(),
        text => format!("<{text}>"),
    });
    assert_eq!(Vec::from_iter(shown), ["n? ", "<1>", "2", "n? ", "<2>", "4", "n? "]);
    assert!(case["detail"]["diff"].is_object());
}

#[test]
fn a_checker_and_the_reference_give_the_answers_alone() {
    const CHECKER: &str =
        "import sys\nsys.exit(42 if sys.stdin.read() == open(sys.argv[2]).read() else 43)";
    if !have("python3") {
        return;
    }
    let course = Course::empty();
    course.write("problems/p/problem.toml", format!("{IGNORE}program = 'checker.py'"));
    course.write("problems/p/checker.py", CHECKER).write("problems/p/cases/1.in", "1\n2\n");
    course.write("problems/p/solutions/reference.c", DOUBLER);
    course.judge(&["answers", "p"]).exits(0);
    assert_eq!(course.read("problems/p/cases/1.out"), "2\n4\n");
    let source = "print('Doubler')\nfor _ in 'ab': print(2 * int(input('\\nnumber: ')))";
    assert_verdict(&course.result("p", "p.py", source), "AC");
    assert_verdict(&course.result("p", "p.py", source.replace('2', "3")), "WA");
}

#[test]
#[ignore = "slow"]
fn a_long_input_is_typed_and_the_limits_still_hold() {
    const SUM: &str = r#"#include <stdio.h>
int main(void) {
    long n, x, sum = 0;
    for (printf("count? "), scanf("%ld", &n); n-- && scanf("%ld", &x);) sum += x;
    printf("factor? "), scanf("%ld", &x), printf("%ld\n", sum * x);
}"#;
    let spec = "[limits]\ntime = 0.5\noutput = '1 MiB'\n[check]\nprompts = 'ignore'";
    let input = format!("500000\n{}3\n", "2\n".repeat(500_000));
    assert_verdict(&Course::single(spec, input, "3000000\n").result("p", "p.c", SUM), "AC");
    let course = Course::single(spec, "1\n".repeat(50_000), "2\n".repeat(50_000));
    assert_verdict(&course.result("p", "p.c", DOUBLER), "AC");
    let course = Course::single(spec, "1\n", "2\n");
    for (body, verdict) in [
        ("for (char c;;) read(0, &c, 1);", "TLE"),
        ("sleep(20);", "TLE"),
        ("for (;;) printf(\"%999s\", \"n? \");", "OLE"),
    ] {
        let source =
            format!("#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ {body} }}");
        assert_verdict(&course.result("p", "p.c", source), verdict);
    }
}

#[test]
fn without_a_way_to_watch_reads_the_wording_decides() {
    let course = Course::single(IGNORE, "1\n2\n", "2\n4\n");
    course.write("p.c", DOUBLER);
    let mut judge = course.command();
    judge.args(["run", "--no-cache", "--sandbox=none", "p", "p.c"]);
    Output::of(judge.env("JUDGE_SANDBOX_PRETEND", "posix")).exits(0);
    course.case("p", "1", "1\n", "3\n");
    Output::of(&mut judge).exits(1).says("cannot tell when a program reads");
}

#[test]
fn a_visible_verdict_does_not_tell_what_a_hidden_case_expects() {
    let course = Course::single("check.prompts = 'ignore'", "1\n", "1\n");
    course.case("p", "secret/1", "2\n", "Please enter a zebra:\n2\n");
    let result = course.result("p", "p.py", "print('Please enter a zebra:'); print(input())");
    assert_eq!(result["cases"][0]["verdict"], "AC");
}

#[test]
fn a_line_of_words_may_ask_for_each_of_a_counted_number_of_items() {
    let course = Course::single("check.prompts = 'ignore'", "3\n1\n2\n4\n", "7\n");
    let source = "n = int(input('How many?\\n'))\nprint(sum(int(input('Student mark\\n')) for _ in range(n)))";
    assert_eq!(course.result("p", "p.py", source)["verdict"], "AC");
}
