//! The sanitizers and valgrind work in the sandbox, and what lets them opens nothing else.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::sandbox_rig::{Rig, Setting, UNCONFINED, confined, probe};
use crate::support::{Course, Output, have};

/// Line 9 leaks, line 10 writes past a block, and line 11 holds 120 MiB. A second thread lives on.
const FAULTY: &str = r#"#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static char *volatile block, order[16], *blocks[1 << 19];
static void *idle(void *nothing) { sleep(20); return nothing; }
static void obey(void) {
    if (!strcmp(order, "leak")) for (int i = 0; i < 9; i++) block = malloc(40);
    if (!strcmp(order, "overflow")) block = malloc(8), block[8] = 1;
    if (!strcmp(order, "hold")) for (int i = 0; i < 1 << 19; i++) blocks[i] = memset(malloc(200), 1, 200);
}
int main(void) {
    pthread_t thread;
    if (scanf("%15s", order) != 1) return 2;
    if (strcmp(order, "alone")) pthread_create(&thread, 0, idle, 0), pthread_detach(thread);
    obey();
    return puts("done") < 0;
}
"#;

fn build(flags: &[&str]) -> Vec<u8> {
    let folder = Course::empty();
    folder.write("faulty.c", FAULTY);
    let mut cc = Command::new("cc");
    cc.current_dir(folder.root()).args(["-g", "-pthread", "-ofaulty", "faulty.c"]).args(flags);
    Output::of(&mut cc).exits(0);
    std::fs::read(folder.path("faulty")).unwrap()
}

/// Runs `command` as the first process, and as a child of a shell.
fn finds_both_lines(setting: Setting, executable: &[u8], command: &[&str], clean: &str) {
    let mut rig = Rig::new(setting, "time = 20");
    rig.failing("leak", "RE").failing("overflow", "RE").case(clean, "done");
    rig.course.write("faulty", executable).write("start.sh", "\"$@\"\nexit $?\n");
    crate::sandbox_rig::set_mode(&rig.course.path("faulty"), 0o755);
    for shell in [&[][..], &["sh", "start.sh"]] {
        let cases = rig.verify(&Output::of(rig.judge().arg("--").args(shell).args(command)));
        for (case, line) in cases.iter().zip(["faulty.c:9", "faulty.c:10"]) {
            let report = case["detail"]["stderr"].to_string();
            assert!(report.contains(line), "{setting} {shell:?}: no {line} in {report}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn the_sanitizers_name_the_line_of_a_leak_and_of_an_overflow() {
    let settings = confined();
    // Older sanitizers cannot start a PIE on a kernel that randomises more address bits.
    let bits = std::fs::read_to_string("/proc/sys/vm/mmap_rnd_bits").unwrap_or_default();
    let layouts = [["-fno-pie", "-no-pie"], ["-fpie", "-pie"]];
    let count = if bits.trim() == "28" { 2 } else { 1 };
    for [compile, link] in layouts.into_iter().take(count).filter(|_| !settings.is_empty()) {
        let executable = build(&["-fsanitize=address,undefined", compile, link]);
        for &setting in &settings {
            // With its legend, a report is too long for the excerpt of stderr.
            let options = "ASAN_OPTIONS=detect_leaks=1:print_legend=0";
            finds_both_lines(setting, &executable, &["env", options, "./faulty"], "hold");
        }
    }
}

#[test]
#[ignore = "slow"]
fn valgrind_names_the_line_of_a_leak_and_of_an_overflow() {
    let is_plain = |it: &Setting| !it.root && it.pretend.is_empty() && have("valgrind");
    for setting in confined().into_iter().filter(is_plain) {
        let flags = ["-q", "--leak-check=full", "--error-exitcode=1"];
        let command = [&["valgrind"], &flags[..], &["./faulty"]].concat();
        finds_both_lines(setting, &build(&[]), &command, "alone");
    }
}

#[test]
fn a_later_process_reads_its_own_entries_of_proc_and_no_others() {
    let control = UNCONFINED.is_available().then_some((UNCONFINED, "reached"));
    for (setting, outcome) in confined().into_iter().map(|it| (it, "blocked")).chain(control) {
        let mut decoy = setting.command(probe());
        let mut decoy = decoy.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        writeln!(decoy.stdin.take().unwrap(), "sleep 20000").unwrap();
        let pid = decoy.id();
        let mut rig = Rig::new(setting, "");
        rig.course.write("start.sh", "\"$@\"\nexit $?\n");
        for entry in ["maps", "environ", "cmdline", "status", "task"] {
            rig.case(format!("read /proc/self/{entry}"), "reached");
            rig.case(format!("read /proc/{pid}/{entry}"), outcome);
        }
        let answer = rig.course.path("problems/p/cases/1.out");
        rig.case(format!("read /proc/self/root{}", answer.display()), outcome);
        rig.case(format!("read /proc/self/task/../../{pid}/status"), outcome);
        rig.case(format!("read /proc/{pid}/task/{pid}/status"), outcome);
        if outcome == "blocked" {
            rig.case(format!("read /proc/self/task/{pid}/status"), outcome);
            rig.case("variable DECOY_TOKEN", outcome);
        }
        let mut judge = rig.judge();
        let output =
            Output::of(judge.args(["--", "sh", "start.sh", "./probe"]).env("DECOY_TOKEN", "decoy"));
        decoy.kill().unwrap();
        decoy.wait().unwrap();
        rig.verify(&output);
    }
}
