//! A large class: how grading grows, and what a regrade costs.

use std::fs;
use std::time::Duration;

use crate::measure::{self, Measured, race};
use crate::rig::{Rig, have};
use crate::table::{self, Target};

const PROBLEMS: [&str; 5] = ["alpha", "beta", "gamma", "delta", "epsilon"];

pub fn run(rig: &Rig) {
    let (few, many) = (rig.size(100), rig.size(1000));
    PROBLEMS.iter().zip(0..).for_each(|(id, seed)| problem(rig, id, seed));
    let failing = [hand_in(rig, "few", few), hand_in(rig, "many", many)];
    let grade = |class: &str, failing: usize| {
        let measured =
            measure::command(rig, rig.judge(&format!("grade {class} --out {class}-results")), 0);
        let gradebook = rig.read(&format!("{class}-results/gradebook.csv"));
        let scores = gradebook.lines().skip(1).flat_map(|row| row.split(',').skip(1).take(5));
        assert_eq!(scores.filter(|&score| score != "100").count(), failing, "{gradebook}");
        measured
    };
    let first = |class: &str, failing| {
        rig.remove("cache");
        rig.remove(&format!("{class}-results"));
        // Else the disk would still be busy with that while the next is timed.
        rustix::fs::sync();
        grade(class, failing)
    };
    let [small, large, again] = race(
        rig.rounds(3),
        [&|| first("few", failing[0]), &|| first("many", failing[1]), &|| {
            grade("many", failing[1])
        }],
    );
    let work = format!("{many} students against {few}, first grading");
    table::ratio(rig, &work, large, small, Target::AtMostIn(11.0, 300));
    table::ratio(
        rig,
        "Regrading them against the first grading",
        again,
        large,
        Target::AtMost(0.05),
    );
    open_page(rig, &format!("file://{}", rig.path("many-results/index.html").display()));
}

/// From the browser's start until it has drawn the page.
fn open_page(rig: &Rig, page: &str) {
    let work = "Starting Chromium on their index.html";
    if !have("chromium", work) {
        return;
    }
    let open = |address: &str| {
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
            --disable-background-networking --disable-component-update \
            --user-data-dir=profile --screenshot=page.png";
        let mut chromium = rig.command("chromium", flags);
        // As root it does not start otherwise.
        chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox")).arg(address);
        Measured { memory: None, ..measure::command(rig, chromium, 0) }
    };
    let [blank, full] = race(rig.rounds(7), [&|| open("about:blank"), &|| open(page)]);
    table::absolute(rig, work, full, Duration::from_secs(2));
    table::ratio(rig, "The same, against a blank page", full, blank, Target::None);
}

/// Twenty cases, half of them hidden. Every other one has numbers beyond 32 bits.
fn problem(rig: &Rig, id: &str, seed: u64) {
    rig.write(format!("problems/{id}/problem.toml"), "");
    for case in 0..20 {
        let group = if case < 10 { "basic" } else { "secret" };
        rig.sum_case(id, format!("{group}/{case}"), case << (case % 2 * 33), seed);
    }
}

/// Returns how many scores will not be full. Of 20 programs, 4 are wrong on half of the cases, 1
/// crashes on half, and 1 is missing.
fn hand_in(rig: &Rig, class: &str, students: usize) -> usize {
    let [right, wrong, crashing] = ["", "-DNUMBER=int", "-DCRASH"].map(|flags| {
        rig.build_sum("built", flags);
        fs::read(rig.path("built")).unwrap()
    });
    let mut failing = 0;
    for student in 0..students {
        for (at, problem) in PROBLEMS.iter().enumerate() {
            let lot = (student * 7 + at * 3) % 20;
            failing += usize::from(lot < 6);
            let program = match lot {
                0 => continue,
                1 => &crashing,
                2..6 => &wrong,
                _ => &right,
            };
            // Bytes after an executable's end make it distinct, so that it shares no stored result.
            let name = format!("{class}/s{student}/{problem}");
            rig.write(&name, [program, name.as_bytes()].concat());
        }
    }
    failing
}
