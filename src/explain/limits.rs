//! What a program was doing when a limit stopped it.

use super::busy::{self, Signs};
use super::failed_run::{FailedRun, quote};
use super::findings::hinting;
use crate::engine::{Effort, Findings, describe};
use crate::results::HintKind;
use crate::sandbox::Stop;
use crate::units::show_time;
use crate::verdict::Verdict;

/// The most lines that one iteration of a loop is taken to print.
const MAX_PERIOD_LINES: usize = 8;
/// The same, in bytes, for a loop that prints no line ends.
const MAX_PERIOD_BYTES: usize = 200;
/// Fewer repeats than this may be chance.
const MIN_REPEATS: usize = 16;
const MAX_CHAR_BYTES: usize = 4;

/// Explains a `TLE` or an `OLE`. `thorough` allows a second run more time than its limit.
pub fn explain(run: &FailedRun<'_>, thorough: bool) -> Findings {
    let execution = &run.attempt.execution;
    if execution.stopped == Some(Stop::Disk) {
        return Findings::default();
    }
    let is_timeout = run.attempt.verdict() == Verdict::Tle;
    let printed_the_answer = is_timeout && execution.stopped.is_some() && run.printed_the_answer();
    let flood = flood(run).filter(|_| !printed_the_answer);
    let signs = Signs { floods: flood.is_some(), printed_the_answer };
    let mut findings = match run.effort {
        _ if describe::is_idle(execution) => idle(run),
        Effort::Rebuild => busy::explain(run, signs, thorough),
        _ => Findings::default(),
    };
    let unended = "Your program had printed the right answer, but did not end.";
    findings.notes.extend(printed_the_answer.then(|| unended.into()));
    findings.notes.extend(flood.map(|it| format!("Your program prints {it} over and over.")));
    findings
}

fn idle(run: &FailedRun<'_>) -> Findings {
    let execution = &run.attempt.execution;
    // In an interactive run, the engine has seen which side was waiting for the other.
    let seen = run.attempt.notes.first().filter(|_| run.subject.problem.is_interactive());
    let usual = "Look for a sleep, a pause, or a wait for a thread that never ends.";
    let advice = seen.map_or(usual, String::as_str);
    let (cpu, wall) = (show_time(execution.cpu), show_time(execution.wall));
    let text = format!(
        "Your program was not slow but waiting: it worked for only {cpu} of {wall}. {advice}"
    );
    hinting(HintKind::Idle, text)
}

/// What the output repeats. A right output may repeat itself too, so only one that is too long counts.
fn flood(run: &FailedRun<'_>) -> Option<String> {
    let (_, expected) = run.test.answer().prefix(0).ok()?;
    repetition(&Some(&run.attempt.output).filter(|output| output.bytes > 2 * expected)?.tail)
}

/// `bytes` as text, with `\xff` for a byte that is no part of UTF-8.
fn escaped(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii())).collect()
}

/// Describes what `tail` repeats. Its first and last lines may be cut off anywhere.
fn repetition(bytes: &[u8]) -> Option<String> {
    let tail = escaped(bytes);
    let lines: Vec<_> = tail.lines().collect();
    let Some(lines @ [_, _, ..]) = lines.get(1..lines.len().saturating_sub(1)) else {
        let length = period(bytes, MAX_PERIOD_BYTES)?;
        // The tail may begin in the middle of a character.
        let unit = bytes.windows(length).take(MAX_CHAR_BYTES).find(|it| str::from_utf8(it).is_ok());
        return Some(match unit.unwrap_or(&bytes[..length]) {
            [0xFF] => "the byte 0xFF, which is `EOF` as a character,".into(),
            [byte] if !byte.is_ascii_graphic() && *byte != b' ' => format!("the byte {byte:#04X}"),
            unit => quote(&escaped(unit)),
        });
    };
    let shown = |length| lines[lines.len() - length..].iter().find(|it| !it.trim().is_empty());
    if let Some(length) = period(lines, MAX_PERIOD_LINES) {
        return Some(match (length, shown(length)) {
            (_, None) => "empty lines".into(),
            (1, Some(line)) => format!("the line {}", quote(line)),
            (_, Some(line)) => format!("the same {length} lines, among them {},", quote(line)),
        });
    }
    let without_digits = |line: &&str| line.replace(|c: char| c.is_ascii_digit() || c == '-', "");
    let forms: Vec<_> = lines.iter().map(without_digits).collect();
    Some(format!("lines like {}", quote(shown(period(&forms, MAX_PERIOD_LINES)?)?)))
}

fn period<T: PartialEq>(items: &[T], max: usize) -> Option<usize> {
    (1..=max.min(items.len() / MIN_REPEATS))
        .find(|&length| items[length..] == items[..items.len() - length])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_repeats_is_found_wherever_the_text_was_cut() {
        assert_eq!(repetition(&b"a\xFF".repeat(99)).unwrap(), "`a\\xff`");
        assert_eq!(repetition(&[0; 99]).unwrap(), "the byte 0x00");
        assert_eq!(repetition(&"é".repeat(99).as_bytes()[1..]).unwrap(), "`é`");
        let repetition = |text: &str| repetition(text.as_bytes());
        let of = |unit: &str| repetition(&format!("x{}y", unit.repeat(100)));
        assert_eq!(of("again\n").unwrap(), "the line `again`");
        assert_eq!(of("a\n\n").unwrap(), "the same 2 lines, among them `a`,");
        assert_eq!(of("\n").unwrap(), "empty lines");
        assert_eq!(repetition(&"n? ".repeat(99)).unwrap(), "`n? `");
        let counting: String = (0..99).map(|step| format!("step {step}\n")).collect();
        assert_eq!(repetition(&counting).unwrap(), "lines like `step 97`");
        assert_eq!(repetition("one\ntwo\nthree\nfour\nfive\n"), None);
    }
}
