//! Finds the line of the input that a wrong line of the output answers.

use super::output::Texts;
use super::{QUOTED, quote};
use crate::check::Difference;

/// How an input has one line for each line of the output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pairing {
    Plain,
    /// After a line that holds just their number.
    Counted,
}

impl Pairing {
    pub fn of(input: &str, expected: &str) -> Option<Self> {
        let (mut input, mut answers) = (lines(input), lines(expected));
        let pairing = match input.first()?.parse::<usize>() {
            Ok(count) if answers.len() == count && input.len() == count + 1 => Self::Counted,
            _ if input.len() == answers.len() => Self::Plain,
            _ => return None,
        };
        let queries = &mut input[pairing.skipped()..];
        let width = |line: &&str| line.split_whitespace().count();
        let is_even = |lines: &[&str]| lines.windows(2).all(|two| width(&two[0]) == width(&two[1]));
        if pairing == Self::Plain && !is_even(queries) {
            return None;
        }
        // As many lines come out of sorting or reversing them, and none answers its neighbour.
        queries.sort_unstable();
        answers.sort_unstable();
        (*queries != answers).then_some(pairing)
    }

    fn skipped(self) -> usize {
        usize::from(self == Self::Counted)
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim).collect()
}

/// Such as `line 317: for h8 g7 you print 2, expected 4`.
pub fn summary(texts: &Texts<'_>, difference: &Difference) -> Option<String> {
    let line = difference.position.line;
    let count = |text: &str| text.trim_end().lines().count();
    let answers = count(texts.expected);
    // The one line of an input is in plain view, and a line too many or too few shifts the rest.
    if line != difference.expected_position.line || answers < 2 || count(texts.output) != answers {
        return None;
    }
    let pairing = Pairing::of(texts.input, texts.expected).filter(|it| texts.manner.pairs(*it))?;
    let at = usize::try_from(line - 1).ok()?;
    let query = texts.input.lines().nth(at + pairing.skipped())?.trim();
    let (printed, wanted) = (texts.output.lines().nth(at)?, texts.expected.lines().nth(at)?);
    // The usual summary is better at long lines and at what cannot be seen.
    let is_legible = |text: &str| {
        let is_seen = |c: char| c.is_alphanumeric() || c.is_ascii_graphic() || c == ' ';
        (1..=QUOTED).contains(&text.len()) && text.chars().all(is_seen)
    };
    let (printed, wanted) = (printed.trim_end(), wanted.trim_end());
    let show = |text: &str| if text.contains(' ') { quote(text) } else { text.to_owned() };
    [query, printed, wanted].into_iter().all(is_legible).then(|| {
        format!("line {line}: for {query} you print {}, expected {}", show(printed), show(wanted))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_numbers_of_lines_are_not_enough() {
        assert_eq!(Pairing::of("a1 b2\nh8 g7\n", "4\n4\n"), Some(Pairing::Plain));
        assert_eq!(Pairing::of("2\n1 2\n3 4 5\n", "3\n12\n"), Some(Pairing::Counted));
        assert_eq!(Pairing::of("3\n1 2\n3 4\n", "3\n7\n"), None, "the count is another's");
        assert_eq!(Pairing::of("3\n9\n5\n7\n", "5\n7\n9\n"), None, "sorted");
        assert_eq!(Pairing::of("3 1\nBOOK Al 3\n", "Al gets 3\nleft 0\n"), None, "a header");
    }
}
