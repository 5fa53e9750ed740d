//! One large output: what comparing costs. The program is `cat`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::time::{Duration, SystemTime};

use crate::measure::{self, race};
use crate::rig::{Rig, have};
use crate::table::{self, Target};

pub fn run(rig: &Rig) {
    let megabytes = rig.size(60);
    let bytes = megabytes * 1_000_000;
    numbers(rig, "expected", bytes, 0, "\n");
    numbers(rig, "right", bytes, 0, "\n");
    numbers(rig, "wrong", bytes, 1, "\n");
    numbers(rig, "crlf", bytes, 0, "\r\n");
    problem(rig, "lines", "right", "");
    problem(rig, "tokens", "right", "mode = 'tokens'");
    problem(rig, "wrong", "wrong", "");
    // Input is converted to LF unless it is judged exactly, so this program reads its own file.
    problem(rig, "crlf", "right", "");

    let judge = |words: &str, exit| measure::command(rig, rig.judge(words), exit);
    let right = |problem: &str| judge(&format!("run {problem} -- cat"), 0);
    let cmp = || {
        let mut shell = rig.command("sh", "-c");
        shell.arg("cat < right | cmp - expected");
        measure::command(rig, shell, 0)
    };
    let wrong = || {
        let measured = judge("run wrong -- cat", 1);
        assert!(rig.read("log").contains("line 1"), "no diff in:\n{}", rig.read("log"));
        measured
    };
    let crlf = || judge("run crlf -- cat crlf", 0);
    let unseen = || {
        rig.remove("cache");
        right("lines")
    };
    // The judge remembers the encoding and digest of a large case file from its first run.
    race(1, [&|| right("lines"), &|| right("tokens"), &wrong, &crlf]);
    let rounds = rig.rounds(15);
    let [bare, lines, tokens, wrong, crlf] =
        race(rounds, [&cmp, &|| right("lines"), &|| right("tokens"), &wrong, &crlf]);
    let [bare_again, unseen] = race(rounds, [&cmp, &unseen]);

    let target = Target::AtMostIn(2.0, 32);
    table::ratio(rig, &format!("{megabytes} MB of output, `lines`"), lines, bare, target);
    table::ratio(rig, "The same, `tokens`", tokens, bare, target);
    table::ratio(rig, "The same, every line wrong", wrong, bare, Target::AtMostIn(3.0, 32));
    table::ratio(rig, "The same, CRLF on every line", crlf, bare, Target::None);
    table::ratio(rig, "The same, `lines`, with an empty cache", unseen, bare_again, Target::None);
    if have("oj", "The same, `oj test`") {
        let oj =
            || measure::command(rig, rig.command("oj", "test -c cat -d problems/lines/cases"), 0);
        let [bare, oj] = race(rig.rounds(3), [&cmp, &oj]);
        table::ratio(rig, "The same, `oj test`", oj, bare, Target::None);
    }
}

/// Lines of two numbers, each `offset` from the expected one. They take `bytes` with LF ends.
fn numbers(rig: &Rig, name: &str, bytes: usize, offset: usize, end: &str) {
    let mut file = BufWriter::new(rig.create(name));
    for line in 0..bytes / 16 {
        let number = |step: usize| 1_000_000 + line * step % 8_000_000 + offset;
        write!(file, "{} {}{end}", number(7919), number(104_729)).unwrap();
    }
    // The judge keeps nothing that it has learnt of a file written this very moment.
    let file: File = file.into_inner().unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    file.sync_all().unwrap();
}

fn problem(rig: &Rig, id: &str, input: &str, check: &str) {
    let spec = format!("limits = {{ time = 20, output = 128 }}\n[check]\n{check}");
    rig.write(format!("problems/{id}/problem.toml"), spec);
    let cases = rig.path(format!("problems/{id}/cases"));
    fs::create_dir(&cases).unwrap();
    fs::hard_link(rig.path(input), cases.join("1.in")).unwrap();
    fs::hard_link(rig.path("expected"), cases.join("1.out")).unwrap();
}
