//! The course in this repository, with nothing cached: grading its class, and `judge stress`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::measure::{self, Measured, race};
use crate::rig::Rig;
use crate::table;

pub fn run(rig: &Rig) {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cold = |work: &str, words: &str, inputs: &str, exit, seconds| {
        let judge = || {
            rig.remove("cache");
            let mut judge = rig.judge(words);
            judge.arg(repository.join(inputs)).arg("--problems").arg(repository.join("problems"));
            // The largest process here is a compiler.
            Measured { memory: None, ..measure::command(rig, judge, exit) }
        };
        let [measured] = race(rig.rounds(3), [&judge]);
        table::absolute(rig, work, measured, Duration::from_secs(seconds));
    };
    cold("The sample class, cold", "grade --out results", "submissions", 0, 30);

    let right = fs::read_to_string(repository.join("tests/data/mistakes/knight-tour.c")).unwrap();
    let print = r#"printf("%d\n","#;
    let slip = "2 * (from[0] == 'c' && from[1] == '5' && to[0] == 'g' && to[1] == '2') +";
    rig.write("one-pair.c", right.replace(print, &format!("{print} {slip}")));
    for (problem, program) in [
        ("knight-tour", rig.path("one-pair.c").to_str().unwrap()),
        ("ticket-queue", "problems/ticket-queue/solutions/last-first.c"),
        ("word-stats", "problems/word-stats/solutions/loses-last-word.c"),
    ] {
        cold(&format!("`stress` on {problem}, cold"), &format!("stress {problem}"), program, 1, 10);
    }
}
