//! One tiny case of a source that is already built: what a student waits for.

use std::time::Duration;

use crate::measure::{self, race};
use crate::rig::{JUDGE, Rig, SUM_C, have};
use crate::table::{self, Target};

const SUM_RS: &str = r#"fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", input.split_whitespace().map(|word| word.parse::<i64>().unwrap()).sum::<i64>());
}
"#;
const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

pub fn run(rig: &Rig) {
    rig.write("problems/sum/problem.toml", "");
    rig.sum_case("sum", 1, 1, 2);
    for (name, tool, file, source) in [
        ("C", "cc", "sum.c", SUM_C),
        ("Rust", "rustc", "sum.rs", SUM_RS),
        ("Python", "python3", "sum.py", SUM_PY),
    ] {
        let work = format!("One tiny case, {name}, already built");
        if !have(tool, &work) {
            continue;
        }
        rig.write(file, source);
        let words = format!("run sum {file} --no-cache");
        if have("strace", "Programs that it starts") {
            let (cold, warm) = (started(rig, &words), started(rig, &words));
            assert!(cold.len() > 1, "strace does not see the build: {cold:?}");
            assert!(warm.len() == 1, "more than the student's program was started: {warm:?}");
            let counts = format!("{} at first, then {}", cold.len(), warm.len());
            table::remark(&format!("Programs started for {name}"), &counts);
        }
        let judge = || measure::command(rig, rig.judge(&words), 0);
        judge();
        let [measured] = race(rig.rounds(41), [&judge]);
        table::absolute(rig, &work, measured, Duration::from_millis(25));
        if tool == "python3" {
            let python = interpreter(rig);
            let bare = || measure::command(rig, rig.command(&python, "-c pass"), 0);
            let [bare, measured] = race(rig.rounds(41), [&bare, &judge]);
            table::ratio(rig, "The same, against starting Python", measured, bare, Target::None);
        }
    }
}

/// The real Python, behind any shim.
fn interpreter(rig: &Rig) -> String {
    let mut python = rig.command("python3", "-c");
    python.arg("import sys; print(sys.executable)");
    measure::command(rig, python, 0);
    rig.read("log").trim().to_owned()
}

/// Every program that the judge and its sandbox execute, besides the judge itself.
fn started(rig: &Rig, words: &str) -> Vec<String> {
    let mut strace = rig.command("strace", "-f -z -qq -e trace=execve,execveat -o trace");
    strace.arg(JUDGE).args(words.split(' '));
    measure::command(rig, strace, 0);
    let trace = rig.read("trace");
    let calls = trace.lines().filter(|line| line.contains(" execve"));
    // An ordinary user's strace cannot read a path in the sandbox, and shows its address.
    let programs = calls.map(|call| call.split('"').nth(1).unwrap_or(call));
    programs
        .filter(|program| ![JUDGE, "/proc/self/exe"].contains(program))
        .map(Into::into)
        .collect()
}
