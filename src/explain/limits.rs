//! What a program was doing when a limit stopped it.

use super::{Run, quote};
use crate::engine::{Findings, describe};
use crate::results::{Hint, HintKind};
use crate::sandbox::Stop;
use crate::units::show_time;

/// The most lines that one turn of a loop is taken to print.
const LONGEST_TURN: usize = 8;
const LEAST_TURNS: usize = 16;

pub fn time(run: &Run<'_>) -> Findings {
    let (execution, mut findings) = (&run.attempt.execution, Findings::default());
    if describe::is_idle(execution) {
        // Of a dialogue, the engine has seen who was waiting for whom.
        let advice = match run.attempt.notes.first().filter(|_| run.of.problem.is_interactive()) {
            Some(advice) => advice,
            None => "Look for a sleep, a pause, or a wait for a thread that never ends.",
        };
        let (cpu, wall) = (show_time(execution.cpu), show_time(execution.wall));
        let text = format!(
            "Your program was not slow but waiting: it worked for only {cpu} of {wall}. {advice}"
        );
        findings.hint = Some(Hint { kind: HintKind::Idle, text });
    }
    if execution.stopped.is_some() && run.printed_the_answer() {
        findings.notes.push(
            "Your program had printed the right answer, but did not end. Does it stop at the end \
             of the input?"
                .into(),
        );
    } else {
        findings.notes.extend(endless(run));
    }
    findings
}

pub fn output(run: &Run<'_>) -> Findings {
    let is_stdout = run.attempt.execution.stopped != Some(Stop::Disk);
    Findings {
        notes: endless(run).filter(|_| is_stdout).into_iter().collect(),
        ..Findings::default()
    }
}

/// A right output may repeat itself too, so only one that is too long is blamed on a loop.
fn endless(run: &Run<'_>) -> Option<String> {
    let (_, expected) = run.test.expected.start(0).ok()?;
    let output = Some(&run.attempt.output).filter(|output| output.bytes > 2 * expected)?;
    let repeated = repetition(&String::from_utf8_lossy(&output.tail))?;
    Some(format!(
        "Your program prints {repeated} over and over. Look for a loop that never ends, such as \
         one that does not stop at the end of the input."
    ))
}

/// Words for what `tail` repeats. It is cut off anywhere, at both ends.
fn repetition(tail: &str) -> Option<String> {
    let lines: Vec<_> = tail.lines().collect();
    let Some(lines @ [_, _, ..]) = lines.get(1..lines.len().saturating_sub(1)) else {
        let letters: Vec<_> = tail.trim_matches(char::REPLACEMENT_CHARACTER).chars().collect();
        let turn = period(&letters, 200)?;
        return Some(quote(&String::from_iter(&letters[..turn])));
    };
    let shown = |turn: usize| lines[lines.len() - turn..].iter().find(|it| !it.trim().is_empty());
    if let Some(turn) = period(lines, LONGEST_TURN) {
        return Some(match (turn, shown(turn)) {
            (_, None) => "empty lines".into(),
            (1, Some(line)) => format!("the line {}", quote(line)),
            (_, Some(line)) => format!("the same {turn} lines, among them {},", quote(line)),
        });
    }
    let without_digits = |line: &&str| line.replace(|c: char| c.is_ascii_digit() || c == '-', "");
    let forms: Vec<_> = lines.iter().map(without_digits).collect();
    Some(format!("lines like {}", quote(shown(period(&forms, LONGEST_TURN)?)?)))
}

fn period<T: PartialEq>(items: &[T], most: usize) -> Option<usize> {
    (1..=most.min(items.len() / LEAST_TURNS))
        .find(|&turn| items[turn..] == items[..items.len() - turn])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_repeats_is_found_wherever_the_text_was_cut() {
        let of = |turn: &str| repetition(&format!("x{}y", turn.repeat(100)));
        assert_eq!(of("again\n").unwrap(), "the line `again`");
        assert_eq!(of("a\n\n").unwrap(), "the same 2 lines, among them `a`,");
        assert_eq!(of("\n").unwrap(), "empty lines");
        assert_eq!(repetition(&"n? ".repeat(99)).unwrap(), "`n? `");
        let counting: String = (0..99).map(|step| format!("step {step}\n")).collect();
        assert_eq!(repetition(&counting).unwrap(), "lines like `step 97`");
        assert_eq!(repetition("one\ntwo\nthree\nfour\nfive\n"), None);
    }
}
