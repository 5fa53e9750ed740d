//! No process outlives its run or the judge, and none is one too many.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::sandbox_rig::{Rig, Setting, UNCONFINED, also_forked, confined};
use crate::support::Output;

fn settings() -> impl Iterator<Item = Setting> {
    also_forked(confined().into_iter().chain(Some(UNCONFINED).filter(Setting::is_available)))
}

/// A process name that no other test uses.
fn mark(rig: &Rig) -> String {
    format!("p{}", rig.home.root().file_name().unwrap().display())
}

/// The pid and the parent of each live process with this name.
fn named(name: &str) -> Vec<(i32, i32)> {
    let read = |entry: fs::DirEntry| {
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let (pid, rest) = stat.split_once(&format!(" ({name}) "))?;
        let parent = rest.split(' ').nth(1).filter(|_| !rest.starts_with('Z'))?;
        pid.parse().ok().zip(parent.parse().ok())
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
}

/// Waits for what is bound to happen, for less time than a probe lingers.
#[track_caller]
fn eventually<T>(what: impl fmt::Display, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(15), "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Starts the judge, and waits until its first case has a detached child.
fn start_lingering(rig: &Rig) -> Child {
    let mut judge = rig.judge();
    let judge = judge
        .arg(rig.program())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .unwrap();
    eventually("the program runs", || (named(&mark(rig)).len() == 2).then_some(()));
    judge
}

#[test]
#[ignore = "slow"]
fn a_detached_child_that_holds_stdout_ends_with_its_run() {
    for setting in settings() {
        let mut rig = Rig::new(setting, "");
        let name = mark(&rig);
        rig.case(format!("detach {name}"), "reached").check();
        assert_eq!(named(&name), [], "{setting}");
    }
}

#[test]
#[ignore = "slow"]
fn nothing_outlives_a_judge_that_is_interrupted_or_killed() {
    for (setting, signal) in
        settings().flat_map(|setting| [(setting, Signal::INT), (setting, Signal::KILL)])
    {
        let mut rig = Rig::new(setting, "wall = 60");
        let name = mark(&rig);
        let mut judge = start_lingering(rig.failing(format!("stay {name}"), "TLE"));
        kill_process_group(Pid::from_child(&judge), signal).unwrap();
        judge.wait().unwrap();
        let tidy =
            || named(&name).is_empty() && fs::read_dir(rig.home.path("tmp")).unwrap().count() == 0;
        eventually(format!("all is gone at {setting}"), || tidy().then_some(()));
    }
}

#[test]
#[ignore = "slow"]
fn a_run_sees_neither_the_folder_nor_the_processes_of_another() {
    for setting in settings() {
        let (mut first, mut second) = (Rig::new(setting, "wall = 60"), Rig::new(setting, ""));
        let name = mark(&first);
        let mut judge = start_lingering(first.failing(format!("stay {name}"), "TLE"));
        let outcome = if setting.level == "none" { "reached" } else { "blocked" };
        let (pid, _) = named(&name)[0];
        second.case(format!("list /proc/{pid}/cwd"), outcome);
        second.case(format!("inspect {pid}"), outcome).case(format!("signal {pid}"), outcome);
        for place in fs::read_dir(first.home.path("tmp")).unwrap() {
            second.case(format!("list {}/work", place.unwrap().path().display()), outcome);
        }
        let output = Output::of(second.judge().arg(second.program()));
        judge.kill().unwrap();
        judge.wait().unwrap();
        second.verify(&output);
    }
}

#[test]
#[ignore = "slow"]
fn a_killed_helper_is_our_fault_and_is_replaced() {
    for setting in settings() {
        let mut rig = Rig::new(setting, "wall = 60");
        let name = mark(&rig);
        let judge =
            start_lingering(rig.failing(format!("stay {name}"), "JE").case("nothing", "done"));
        let probes = named(&name);
        let is_probe = |pid| probes.iter().any(|probe| probe.0 == pid);
        let (_, helper) = probes.iter().find(|(_, parent)| !is_probe(*parent)).unwrap();
        kill_process(Pid::from_raw(*helper).unwrap(), Signal::KILL).unwrap();
        let output = judge.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let output = Output { code: output.status.code(), stdout, stderr: String::new() };
        rig.verify(&output.exits(2).says("its helper process was killed"));
        assert_eq!(named(&name), [], "{setting}");
    }
}

#[test]
#[ignore = "slow"]
fn forks_are_refused_or_stopped_long_before_the_machine_suffers() {
    for setting in also_forked(confined()).filter(|setting| setting.pretend.is_empty()) {
        let mut rig = Rig::new(setting, "time = 20");
        rig.case("forks 50", "reached").case("forks 1000", "blocked").case("nothing", "done");
        let result = Output::of(rig.judge().arg(rig.program())).result();
        let verdict = |case: usize| result["cases"][case]["verdict"].as_str().unwrap();
        let stopped = result["cases"][1].to_string().contains("stopped at over 512 processes");
        assert!(verdict(1) == "AC" || stopped, "{setting}: {result:#}");
        assert_eq!([verdict(0), verdict(2)], ["AC", "AC"], "{setting}");
    }
}
