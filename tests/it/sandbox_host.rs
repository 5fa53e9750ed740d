//! Ordinary programs work at every level, and the level is the one that the machine allows.

use std::process::Command;

use serde_json::Value;

use crate::sandbox_rig::{Rig, Setting, confined, levels};
use crate::support::{Course, Output, assert_verdict, have, repository, skip};

fn works_at_every_level(file: &str, tool: &str) {
    let course = Course::single("[limits]\ntime = 20", "100000\n", "100000\nchild\n");
    course.write(
        file,
        std::fs::read(repository().join("tests/data/sandbox/ordinary").join(file)).unwrap(),
    );
    for Setting { level, .. } in levels().into_iter().filter(|_| have(tool)) {
        let output =
            course.judge(&["run", "--format=json", "--no-cache", "--sandbox", level, "p", file]);
        assert_eq!(output.json()["sandbox"], level);
        assert_eq!(output.result()["verdict"], "AC", "{level}: {:#}", output.result());
    }
}

#[test]
fn ordinary_c_works() {
    works_at_every_level("main.c", "cc");
}

#[test]
#[ignore = "slow"]
fn ordinary_cpp_works() {
    works_at_every_level("main.cpp", "c++");
}

#[test]
#[ignore = "slow"]
fn ordinary_rust_works() {
    works_at_every_level("main.rs", "rustc");
}

#[test]
#[ignore = "slow"]
fn ordinary_python_works() {
    works_at_every_level("main.py", "python3");
}

/// Python 3.14 starts its workers from a fork server, which it reaches by a Unix socket.
#[test]
#[ignore = "slow"]
fn pythons_workers_start_in_every_way() {
    for setting in confined().into_iter().filter(|_| have("/usr/bin/python3")) {
        let mut rig = Rig::new(setting, "time = 30");
        rig.course.write("p.py", include_str!("../data/sandbox/ordinary/workers.py"));
        for method in ["default", "forkserver", "spawn"] {
            rig.case(method, "1 7 1");
        }
        rig.verify(&Output::of(rig.judge().arg("p.py")));
    }
}

#[test]
fn a_home_among_the_systems_folders_is_not_hidden() {
    for Setting { level, .. } in levels() {
        let course = Course::single("", "", "ok\n");
        let mut judge = course.write("p.sh", "#!/bin/sh\necho ok | cat").command();
        judge.env("HOME", "/bin").args(["run", "--no-cache", "--sandbox", level, "p", "p.sh"]);
        Output::of(&mut judge).exits(0);
    }
}

#[test]
#[ignore = "slow"]
fn ordinary_java_works() {
    works_at_every_level("Main.java", "javac");
}

#[test]
#[ignore = "slow"]
fn ordinary_go_works() {
    works_at_every_level("main.go", "go");
}

#[test]
#[ignore = "slow"]
fn ordinary_javascript_works() {
    works_at_every_level("main.js", "node");
}

#[test]
fn a_program_has_its_streams_and_its_own_files() {
    for setting in confined().into_iter().chain(levels().pop()) {
        let mut rig = Rig::new(setting, "");
        for size in [100, 2 << 20] {
            let order = format!("open-streams {size}");
            rig.case(format!("{order}{}", "\n".repeat(size - order.len() - 1)), "done");
        }
        rig.case("own-files", "done").case("own-files", "done").failing("abort", "RE").check();
    }
}

/// From the ninth run in a row, the helper that starts the program keeps to one processor.
#[test]
#[cfg(target_os = "linux")]
fn a_program_may_use_every_processor() {
    let processors = rustix::thread::sched_getaffinity(None).unwrap().count().to_string();
    for setting in levels() {
        let mut rig = Rig::new(setting, "");
        for case in 0..16 {
            rig.case(case, &processors);
        }
        rig.verify(&Output::of(rig.judge().args(["--", "nproc"])));
    }
}

#[test]
fn a_sanitized_build_runs() {
    let course = Course::sum("");
    course
        .write("judge.toml", "[language.c]\nflags = ['-fsanitize=address']")
        .write("sum.c", crate::support::SUM_C);
    for Setting { level, .. } in levels() {
        let result = course
            .judge(&[
                "run",
                "--format=json",
                "--no-cache",
                "--case=sample",
                "--sandbox",
                level,
                "sum.c",
            ])
            .result();
        if !result["message"].to_string().contains("asan") || skip("libasan is not installed") {
            assert_verdict(&result, "AC");
        }
    }
}

/// A course whose only installed languages are C and three made up, so that `doctor` is quick.
fn small_course() -> Course {
    let course = Course::sum("");
    let absent = |id| format!("[language.{id}]\nneeds = ['no-such-tool']\n");
    let others = "cpp rust python java go javascript csharp kotlin pypy";
    let absent: String = others.split(' ').map(absent).collect();
    course.write(
        "judge.toml",
        format!("{absent}[language.shell]\nextensions = ['sh']\nrun = ['sh', '{{main}}']\n"),
    );
    course
}

#[test]
fn doctor_tries_each_language() {
    let (course, true) = (small_course(), have("cc")) else { return };
    let language = |findings: &Value, id: &str| {
        findings["languages"]
            .as_array()
            .unwrap()
            .iter()
            .find(|trial| trial["id"] == id)
            .unwrap()
            .clone()
    };
    let findings = course.judge(&["doctor", "--format=json"]).exits(0).json();
    assert_eq!(language(&findings, "c")["status"], "ok");
    assert!(language(&findings, "c")["version"].as_str().unwrap().contains('.'));
    assert_eq!(language(&findings, "go")["status"], "missing");
    assert_eq!(language(&findings, "shell")["status"], "untried");

    course.write("judge.toml", course.read("judge.toml") + "trial = 'echo broken >&2; exit 3'");
    let text = course.judge(&["doctor", "--sandbox=none"]).exits(1);
    text.says("Sandbox: none").says("can use the network").says("broken").says("install Go");
}

/// Runs `judge` in a user namespace of the test's own, after `prelude` has restricted that.
fn restricted(course: &Course, prelude: &str, args: &[&str]) -> Output {
    let mut command = Command::new("unshare");
    command.args([
        "-Urm",
        "sh",
        "-c",
        &format!("{prelude} && exec \"$@\""),
        "sh",
        env!("CARGO_BIN_EXE_judge"),
    ]);
    Output::of(
        command.args(args).current_dir(course.root()).env("JUDGE_CACHE_DIR", course.path("cache")),
    )
}

#[test]
fn a_level_that_fails_at_any_step_gives_way_and_says_why() {
    if levels().len() < 3 || !have("unshare") {
        return;
    }
    let course = small_course();
    let refusals = [
        ("echo 0 > /proc/sys/user/max_user_namespaces", "max_user_namespaces allows no more"),
        // As in Docker, where part of /proc is covered: the namespaces are made, and a mount fails.
        ("mount --bind /dev/null /proc/version", "cannot mount /proc"),
    ];
    for (prelude, reason) in refusals {
        let findings =
            restricted(&course, prelude, &["doctor", "--format=json"]).exits(0).says(reason).json();
        assert_eq!(findings["sandbox"], "landlock");
        assert_eq!(findings["unavailable"][0]["level"], "namespaces");
        let forced = restricted(&course, prelude, &["doctor", "--sandbox=namespaces"]);
        forced
            .exits(2)
            .says("`namespaces` sandbox is not available")
            .says(reason)
            .says("allow user namespaces");
    }
}

#[test]
fn with_no_sandbox_to_be_had_grade_refuses_unless_told() {
    let (course, true) = (Course::sum(""), have("cc")) else { return };
    course.write("submissions/ada/sum.c", crate::support::SUM_C);
    let posix = |args: &[&str]| {
        Output::of(course.command().env("JUDGE_SANDBOX_PRETEND", "posix").args(args))
    };
    posix(&["grade"]).exits(2).says("--sandbox none");
    assert_verdict(&posix(&["grade", "--sandbox=none", "--format=json"]).exits(0).result(), "AC");
}
