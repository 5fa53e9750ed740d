//! What explaining its failures adds to the grading of a class.

use crate::measure::{self, Measured, race};
use crate::rig::{Rig, have};
use crate::table::{self, Target};

/// A right program, and the edits that make the wrong ones of every twenty.
struct Course {
    language: &'static str,
    tool: &'static str,
    file: &'static str,
    comment: &'static str,
    right: &'static str,
    mistakes: [(&'static str, &'static str); 8],
}

const COURSES: [Course; 2] = [
    Course {
        language: "C",
        tool: "cc",
        file: "total.c",
        comment: "//",
        right: "#include <stdio.h>
int main(void) {
    int n, x, seen[100], total = 0;
    scanf(\"%d\", &n);
    for (int i = 0; i < n; i++) { scanf(\"%d\", &x); seen[i] = x; total += seen[i]; }
    printf(\"Total: %d\\n\", total);
}
",
        mistakes: [
            ("total +=", "total -="),
            ("total +=", "total ="),
            ("= x;", "= x % 7;"),
            ("i < n", "i < n - 1"),
            ("Total:", "Total"),
            ("    scanf(\"%d\", &n)", "    puts(\"How many?\"); scanf(\"%d\", &n)"),
            ("total = 0", "total"),
            ("&n", "n = 0"),
        ],
    },
    Course {
        language: "Python",
        tool: "python3",
        file: "total.py",
        comment: "#",
        right: "n = int(input())
values = [int(input()) for _ in range(n)]
print('Total:', sum(values))
",
        mistakes: [
            ("sum(", "max("),
            ("sum(", "min("),
            ("(values)", "(values) % 7"),
            ("range(n)", "range(n - 1)"),
            ("Total:", "Total"),
            ("n = int(input())", "n = int(input('How many? '))"),
            ("sum(values)", "values.sort()"),
            ("[int(input())", "[input()"),
        ],
    },
];

pub fn run(rig: &Rig) {
    rig.write("problems/total/problem.toml", "");
    for count in 2..22_u64 {
        let values = Vec::from_iter((1..=count).map(|it| it * it + 10));
        let lines = String::from_iter(values.iter().map(|it| format!("{it}\n")));
        let case =
            format!("problems/total/cases/{}/{count}", ["basic", "secret"][count as usize % 2]);
        rig.write(format!("{case}.in"), format!("{count}\n{lines}"));
        rig.write(format!("{case}.out"), format!("Total: {}\n", values.iter().sum::<u64>()));
    }
    COURSES.iter().for_each(|course| class(rig, course));
}

fn class(rig: &Rig, Course { language, tool, file, comment, right, mistakes }: &Course) {
    let students = rig.size(100).max(mistakes.len());
    let work = format!("{students} students in {language}, against `--no-hints`");
    if !have(tool, &work) {
        return;
    }
    for student in 0..students {
        let mistake = mistakes.get(student % 20);
        let source = mistake.map_or(right.to_string(), |(old, new)| right.replacen(old, new, 1));
        rig.write(format!("{tool}/s{student}/{file}"), format!("{source}{comment} {student}\n"));
    }
    let grade = |flags: &str, has_hints: bool| {
        let measured = measure::command(rig, rig.judge(&format!("grade {tool} {flags}")), 0);
        assert_eq!(rig.read("results/report.json").contains("\"wording\""), has_hints);
        // The largest process here may be a compiler.
        Measured { memory: None, ..measured }
    };
    let cold = |flags: &str, has_hints: bool| {
        rig.remove("cache");
        grade(flags, has_hints)
    };
    let [plain, hinted, again] = race(
        rig.rounds(5),
        [&|| cold("--no-hints", false), &|| cold("", true), &|| grade("", true)],
    );
    table::ratio(rig, &work, hinted, plain, Target::AtMost(1.1));
    table::ratio(rig, "Grading them again, against the first time", again, hinted, Target::None);
}
