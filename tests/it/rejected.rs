//! What a student is shown of an output that a checker rejects.

use crate::support::{Course, Output};

/// The screen for a program that prints `output`, where the checker says `message`.
fn screen(case: &str, message: &str, answer: &str, output: &str) -> Output {
    let course = Course::class();
    course.write("problems/p/problem.toml", "[check]\nprogram = \"checker.sh\"\n");
    let checker = format!("printf %s '{message}' > \"$3/teammessage.txt\"; exit 43\n");
    course.write("problems/p/checker.sh", checker).case("p", case, "1\n", answer);
    course.write("p.sh", format!("cat <<'END'\n{output}END\n"));
    Output::of(course.command().env("COLUMNS", "80").args(["run", "p", "p.sh"])).exits(1)
}

fn lines(line: impl Fn(u32) -> String) -> String {
    (1..=60).map(|number| line(number) + "\n").collect()
}

#[test]
fn a_cited_line_is_shown_beside_that_of_the_answer() {
    let (answer, output) = (lines(|n| format!("a{n}")), lines(|n| format!("b{n}")));
    let shown = screen("1", "line 41: too large", &answer, &output).says("> 41 │ b41");
    shown.says("  41 │ a41").says("other answers may be right too").never_says("│ b1\n");
    screen("secret/1", "line 41: too large", &answer, &output).never_says("a41").never_says("b41");
}

#[test]
fn a_cited_board_is_shown_without_an_unrelated_one() {
    let boards = |name| lines(|n| format!("{name}{n} top\n{name}{n} bottom\n"));
    let shown = screen("1", "In board 12, row 2 is full.", &boards("a"), &boards("b"));
    shown.says("> 34 │ b12 top\n  > 35 │ b12 bottom\n    36 │\n").never_says("a12");
}

#[test]
fn a_wrong_word_at_the_end_of_a_long_line_is_in_view() {
    for length in [90, 5000] {
        let start = "x ".repeat(length / 2);
        let (answer, output) = (format!("{start}it is hot\n"), format!("{start}it is warm\n"));
        screen("1", "", &answer, &output).says("warm").says("hot").says("may be right too");
        screen("1", "", &answer, &format!("{output}and some more words\n"))
            .says("warm")
            .says("hot");
    }
}
