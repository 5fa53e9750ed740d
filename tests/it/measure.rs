//! Limits hold, and usage is what the program used. docs/results.md has the measured figures.

use serde_json::Value;

use crate::sandbox_rig::{Rig, Setting, UNCONFINED, also_forked, confined, levels};
use crate::support::{Output, assert_verdict};

fn number(case: &Value, key: &str) -> f64 {
    case[key].as_f64().unwrap()
}

fn mib(case: &Value) -> f64 {
    number(case, "memory_kib") / 1024.0
}

fn says(case: &Value, words: &str) -> bool {
    case["summary"].as_str().unwrap().contains(words)
}

fn each_user_and_level() -> impl Iterator<Item = Setting> {
    also_forked(
        confined().into_iter().filter(|setting| setting.pretend.is_empty()).chain(levels().pop()),
    )
}

#[test]
#[ignore = "slow"]
fn cpu_time_covers_threads_and_children() {
    for setting in levels() {
        let mut rig = Rig::new(setting, "");
        for way in ["burn", "burn-in-threads", "burn-in-children", "burn-unwaited"] {
            rig.case(format!("{way} 100"), "done");
        }
        for case in rig.check() {
            assert!((100.0..=110.0).contains(&number(&case, "cpu_ms")), "{setting}: {case}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn too_much_cpu_and_too_much_sleep_are_told_apart() {
    for setting in levels() {
        let mut rig = Rig::new(setting, "time = '100ms'\nwall = '400ms'");
        rig.failing("burn 20000", "TLE").failing("burn-in-children 20000", "TLE");
        // No one child passes the limit, and the kernel keeps no total of them.
        rig.failing("burn-ignoring 320", "TLE").failing("sleep 20000", "TLE");
        let cases = rig.check();
        assert!(
            cases[..3].iter().all(|case| (100.0..2000.0).contains(&number(case, "cpu_ms"))),
            "{cases:?}"
        );
        assert!(number(&cases[3], "cpu_ms") < 100.0 && number(&cases[3], "wall_ms") >= 400.0);
    }
}

#[test]
#[ignore = "slow"]
fn waiting_for_a_processor_is_not_wall_time() {
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
    // Eight runs share one processor, so each takes about 800 ms by the clock.
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    let Some(&setting) = levels().first() else { return };
    let mut rig = Rig::new(setting, "time = '200ms'\nwall = '400ms'");
    for unique in 0..8 {
        rig.case(format!("burn 100 {unique}"), "done");
    }
    let crowded = || {
        sched_setaffinity(None, &one).unwrap();
        rig.verify(&Output::of(rig.command().args(["run", "--format=json", "-j8", "p", "probe"])))
    };
    std::thread::scope(|scope| scope.spawn(crowded).join().unwrap());
}

#[test]
#[ignore = "slow"]
fn peak_memory_is_the_programs_alone() {
    // What the judge's parent holds, `exec` passes on as the judge's own peak.
    let ballast = std::hint::black_box(vec![1_u8; 100 << 20]);
    for setting in levels() {
        let mut rig = Rig::new(setting, "memory = '64MiB'");
        rig.case("nothing", "done").case("fill 40", "done").case("fill-shared 40", "done");
        rig.case("fill-and-fork 40", "done").case("fill-and-spawn 40", "done");
        let cases = rig.case("fill-and-fork-often 40", "done").check();
        assert!(mib(&cases[0]) < 4.0, "{setting}: {}", cases[0]);
        assert!(
            cases[1..].iter().all(|case| (40.0..46.0).contains(&mib(case))),
            "{setting}: {cases:?}"
        );
    }
    drop(ballast);
}

#[test]
#[ignore = "slow"]
fn a_memory_hog_is_stopped_wherever_it_keeps_the_memory() {
    for setting in each_user_and_level() {
        let mut rig = Rig::new(setting, "memory = '32MiB'\nwall = 5");
        for way in ["fill", "hog", "hog-in-children", "hog-without-main", "hog-in-sockets"] {
            rig.failing(format!("{way} 96"), "MLE");
        }
        if setting.level != "none" {
            rig.failing("hog-unmapped 96", "MLE");
        }
        // Each sleeps once it has its memory, so one that is only found out at its end is late.
        assert!(rig.check().iter().all(|case| number(case, "wall_ms") < 5000.0), "{setting}");
    }
}

#[test]
#[ignore = "slow"]
fn the_stack_may_use_the_memory_limit_and_is_blamed_when_it_takes_more() {
    for setting in also_forked(levels()) {
        let mut rig = Rig::new(setting, "memory = '128MiB'");
        // Python takes up some of the memory.
        let crash = if setting.forked { "fill-and-crash 108" } else { "fill-and-crash 120" };
        rig.case("recurse 1000000", "done").failing("recurse 5000000", "RE").failing(crash, "RE");
        let cases = rig.check();
        assert!(says(&cases[1], "stack") && !says(&cases[2], "stack"), "{setting}: {cases:?}");
    }
}

#[test]
#[ignore = "slow"]
fn the_working_folder_is_bounded() {
    for setting in each_user_and_level() {
        let mut rig = Rig::new(setting, "wall = 5");
        rig.case("write-files 8", "done").failing("write-files 72", "OLE");
        rig.failing("write-unnamed 72", "OLE").failing("write-hole 72", "OLE");
        rig.case("write-files 8", "done").check();
    }
}

#[test]
#[ignore = "slow"]
fn full_pipes_and_unread_input_block_nothing() {
    for setting in also_forked(levels()) {
        let mut rig = Rig::new(setting, "output = '8MiB'");
        rig.case("flood-both 2", "done")
            .case("flood-stderr 16", "done")
            .failing("flood-both 9", "OLE");
        rig.case(format!("nothing{}", "\n".repeat(4 << 20)), "done").check();
    }
}

#[test]
fn the_portable_code_keeps_every_limit() {
    let setting = Setting { pretend: "posix", ..UNCONFINED };
    if setting.is_available() {
        let mut rig = Rig::new(setting, "time = '100ms'\nwall = 2\nmemory = 32\noutput = 1");
        rig.case("own-files", "done").failing("burn 200", "TLE").failing("sleep 20000", "TLE");
        rig.failing("fill 40", "MLE").failing("flood-both 2", "OLE").failing("abort", "RE").check();
    }
}

#[test]
#[ignore = "slow"]
fn a_compiler_that_reads_without_end_is_stopped() {
    let Some(setting) = levels().into_iter().find(|setting| setting.level != "none") else {
        return;
    };
    let mut rig = Rig::new(setting, "");
    rig.case("nothing", "done")
        .course
        .write("endless.c", "#include \"/dev/zero\"\nint main(void) {}\n");
    // The address space is capped as well, so that a guard which fails harms nothing.
    rig.course.write(
        "judge.toml",
        "[language.c]\nbuild = ['sh', '-c', 'ulimit -v 6000000; cc -o $0 $1', '{exe}', '{main}']",
    );
    let result = Output::of(rig.judge().arg("endless.c")).says("The build was stopped").result();
    assert_verdict(&result, "CE");
}
