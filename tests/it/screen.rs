//! What a student and an instructor see in the terminal.

use std::process::Command;

use unicode_width::UnicodeWidthStr;

use crate::support::{Course, Output, SUM_C};

/// Wrong on `basic/1` and `secret/1`, and talkative on stderr.
const SMALL_SUMS_C: &str = r#"#include <stdio.h>
int main(void) {
    long a, b;
    while (scanf("%ld %ld", &a, &b) == 2) {
        fprintf(stderr, "adding %ld\n", a);
        printf("%ld\n", a > 9 ? 55 : a + b);
    }
}
"#;

fn course_with(source: &str) -> Course {
    let course = Course::sum("");
    course.write("sum.c", source);
    course
}

fn at_width(course: &Course, width: usize, args: &[&str]) -> Output {
    Output::of(course.command().env("COLUMNS", width.to_string()).args(args))
}

#[test]
fn the_first_failure_is_shown_in_full_and_in_order() {
    let screen = at_width(&course_with(SMALL_SUMS_C), 80, &["run", "sum.c"]).exits(1);
    let mut rest = screen.stdout.as_str();
    for part in [
        "Limits: 2 s of CPU time, 256 MiB of memory",
        "✓ AC  sample/1",
        "✗ WA  basic/1",
        "✗ WA  secret/1",
        "Wrong answer on basic/1",
        "for 10 20 you print 55, expected 30",
        "problems/sum/cases/basic/1.in",
        "1 │ 10 20",
        "- 1 │ 30\n  + 1 │ 55\n",
        "adding -1",
        "judge run",
        "1 of 3 cases passed · 0/100 points",
        "Sandbox: ",
    ] {
        let Some((_, after)) = rest.split_once(part) else { panic!("no {part:?} in {screen:#?}") };
        rest = after;
    }
    assert!(screen.stdout.lines().all(|line| line.width() <= 80), "{}", screen.stdout);
    screen.never_says("700001").never_says("777777").never_says("\x1B");
}

#[test]
fn the_command_on_the_screen_repeats_that_case_alone() {
    let course = Course::sum("");
    course.write("my 作业's.c", SMALL_SUMS_C);
    let screen = course.judge(&["run", "sum", "my 作业's.c"]).exits(1).stdout;
    let command = screen.lines().find_map(|line| line.trim().strip_prefix("judge run")).unwrap();
    let judge = course.command();
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("\"$0\" run {command}")).arg(judge.get_program());
    shell.envs(judge.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let again = Output::of(shell.current_dir(course.root())).exits(1);
    again.says("Wrong answer on basic/1").never_says("sample/1");
}

#[test]
fn a_wide_terminal_gets_the_diff_side_by_side() {
    let screen = at_width(&course_with(SMALL_SUMS_C), 160, &["run", "sum.c"]).stdout;
    assert!(
        screen.lines().any(|line| line.contains("- 1 │ 30") && line.contains("+ 1 │ 55")),
        "{screen}"
    );
}

#[test]
fn colour_adds_no_words() {
    let course = course_with(SMALL_SUMS_C);
    course.judge(&["run", "sum.c"]);
    let [plain, coloured] = ["--color=never", "--color=always"]
        .map(|flag| course.judge(&["run", flag, "sum.c"]).stdout);
    assert!(coloured.contains("\x1B[31m"));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
}

#[test]
fn programs_that_cannot_run_and_hidden_failures_are_explained() {
    let broken = course_with("int main(void) { return nothing; }").judge(&["run", "sum.c"]);
    broken.exits(1).says("could not be built").says("sum.c:1").says("0/100 points");

    let course = course_with(SUM_C);
    course.case("sum", "secret/2", "1 1\n", "424242\n");
    course.judge(&["run", "sum.c"]).exits(1).says("Only hidden cases fail").never_says("424242");
    course.judge(&["run", "--reveal", "sum.c"]).says("expected `424242`").never_says("Only hidden");
}

#[test]
fn a_time_factor_is_shown_with_the_limit_that_results() {
    let course = course_with(SUM_C);
    course.write("judge.toml", "[language.c]\ntime_factor = 2.5\n");
    course.judge(&["run", "sum.c"]).exits(0).says("5 s of CPU time (2 s × time factor 2.5)");
}

#[test]
fn escapes_and_workflow_commands_are_shown_as_text() {
    let course = Course::single("", "::error::in\n", "##[right]\n");
    let name = "::error::\x1B[2J##[error].c";
    course.write(
        name,
        r###"#include <stdio.h>
int main(void) {
    const char *text = "##[error]x\n::error::y\n\x1b[2J\a<script>\n";
    fputs(text, stdout);
    fputs(text, stderr);
}"###,
    );
    let screen = course.judge(&["run", "p", name]).exits(1).says("␛[2J␇<script>");
    for line in screen.stdout.split('\n').chain(screen.stderr.split('\n')) {
        assert!(!line.contains(char::is_control), "{line:?}");
        assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{line:?}");
    }
}

#[test]
fn the_class_table_lines_up_with_chinese_names() {
    let course = Course::sum("");
    course.write("submissions/欧阳示例/sum.c", SUM_C).write("submissions/bo/sum.c", SMALL_SUMS_C);
    let table = at_width(&course, 80, &["grade"]).exits(0).stdout;
    let column = |name: &str, verdict: &str| {
        let row = table.lines().find(|line| line.starts_with(name)).unwrap();
        row[..row.find(verdict).unwrap()].width()
    };
    assert_eq!(column("欧阳示例", "AC"), column("bo", "WA"), "{table}");
}
