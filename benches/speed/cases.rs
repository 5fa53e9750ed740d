//! Many tiny cases: what the judge adds to each run.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use crate::measure::{self, Measured, race};
use crate::rig::{Rig, have};
use crate::table::{self, Target};

pub fn run(rig: &Rig) {
    let count = rig.size(2000);
    rig.write("problems/sum/problem.toml", "");
    (0..count as u64).for_each(|case| rig.sum_case("sum", case, case, 7 * case));
    rig.build_sum("sum", "");
    let judge = |flags: &str| {
        measure::command(rig, rig.judge(&format!("run sum ./sum --no-cache {flags}")), 0)
    };
    judge("");
    let has_landlock = rig.judge("run sum ./sum --sandbox landlock").status().unwrap().success();
    let other = if has_landlock { "landlock" } else { "none" };

    let [bare, one, weaker, bare_two, two] = race(
        rig.rounds(5),
        [
            &|| bare_loop(rig, count, 1),
            &|| judge("-j 1"),
            &|| judge(&format!("-j 1 --sandbox {other}")),
            &|| bare_loop(rig, count, 2),
            &|| judge("-j 2"),
        ],
    );
    table::ratio(rig, &format!("{count} tiny cases, `-j 1`"), one, bare, Target::AtMost(1.5));
    table::ratio(rig, &format!("The same, `--sandbox {other}`"), weaker, bare, Target::None);
    if have("oj", "The same, `oj test`") {
        let oj = measure::command(rig, rig.command("oj", "test -c ./sum -d problems/sum/cases"), 0);
        table::ratio(rig, "The same, `oj test`", oj, bare, Target::None);
    }
    table::ratio(rig, "The same, `-j 2` against `-j 1`", two, one, Target::Faster(1.7));
    table::ratio(rig, "The bare loop, two threads against one", bare_two, bare, Target::None);
}

fn bare_loop(rig: &Rig, count: usize, threads: usize) -> Measured {
    let (program, cases) = (rig.path("sum"), rig.path("problems/sum/cases"));
    measure::each(count, threads, |case| {
        let input = File::open(cases.join(format!("{case}.in"))).unwrap();
        let mut command = Command::new(&program);
        let output = command.env_clear().stdin(input).stderr(Stdio::inherit()).output().unwrap();
        assert_eq!(output.stdout, fs::read(cases.join(format!("{case}.out"))).unwrap());
    })
}
